package languages

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

const onDeployments = `matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: ["*"], resources: ` +
	`[deployments]}]}`

const onPods = `matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}`

// admissionPolicy returns a ValidatingAdmissionPolicy and its binding, each with the given fields in its spec.
func admissionPolicy(spec, binding string) string {
	return `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec: {` + spec + `}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec: {policyName: p, ` + cmp.Or(binding, deny) + "}\n"
}

const deny = "validationActions: [Deny]"

func validation(expression string) string {
	return ", validations: [{expression: " + strconv.Quote(expression) + ", message: never}]"
}

func withPolicy(t *testing.T, text string) *policy.Engine {
	t.Helper()
	opts := files{"policy/p.yaml": text}.options(t)
	opts.Rules = map[string]catalog.Setting{fault.AdmissionDenied: {}}
	return mustLoad(t, opts)
}

// expectStart checks that there is at most one fault, and how its description starts.
func expectStart(t *testing.T, e *policy.Engine, in policy.Input, want string) {
	t.Helper()
	got := describeFaults(t, e, in)
	if len(got) != min(1, len(want)) || want != "" && !strings.HasPrefix(got[0], want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAdmissionPolicy(t *testing.T) {
	const (
		denied  = "error admission-denied web"
		refuses = ": the ValidatingAdmissionPolicy p refuses it: "
		open    = "warning policy-not-run policy/p.yaml:3:18: the ValidatingAdmissionPolicy p is not run to an outcome, which depends on "
		limits  = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: ops, labels: {a: b}}, data: {most: '2'}}"
	)
	takesParams := onDeployments + ", paramKind: {apiVersion: v1, kind: ConfigMap}" + validation("object.spec.replicas <= "+
		"int(params.data.most)")
	never := onDeployments + validation("false")
	condition := func(expression string) string {
		return ", matchConditions: [{name: c, expression: " + strconv.Quote(expression) + "}]"
	}
	costly := strings.Repeat("[1,2,3,4,5,6,7,8,9,10].all(i, ", 7) + "true" + strings.Repeat(")", 7)
	for _, test := range []struct{ name, spec, binding, beside, want string }{
		{name: "passes", spec: onDeployments + validation("object.spec.replicas == 3")},
		{name: "the field that it reads", spec: onDeployments + validation("has(object.spec) && object.spec.replicas < 3"),
			want: denied + " spec.replicas" + refuses + "never"},
		{name: "the server's defaults", spec: onDeployments + validation("object.spec.strategy.type == 'RollingUpdate'")},
		{name: "a pod, through a variable and a computed message", spec: onPods + `,
			variables: [{name: c, expression: object.spec.containers}],
			validations: [{expression: "variables.c.all(c, c.imagePullPolicy != 'Always')",
				messageExpression: "'not ' + string(variables.c[0].image)"}]`,
			want: denied + " spec.template.spec.containers[0].image: the ValidatingAdmissionPolicy p refuses its pods: not web:latest"},
		{name: "an error fails closed", spec: onDeployments + validation("object.spec.nothing == 1"),
			want: denied + " spec.nothing" + refuses + "`object.spec.nothing == 1` fails with an error: no such key: nothing"},
		{name: "or open", spec: onDeployments + ", failurePolicy: Ignore" + validation("object.spec.nothing == 1")},
		{name: "the cost limit", spec: onDeployments + validation(costly), want: denied + refuses + "`[1,2,3"},
		{name: "only a warning", spec: never, binding: "validationActions: [Warn, Audit]",
			want: "note admission-denied web: the ValidatingAdmissionPolicy p warns of it: never"},
		{name: "a false condition", spec: never + condition("request.name != 'web'")},
		{name: "another object selector", spec: never, binding: deny + ", matchResources: {objectSelector: {matchLabels: {tier: low}}}"},
		{name: "an excluded name", spec: never, binding: deny + `, matchResources: {excludeResourceRules: [
			{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"], resourceNames: [web]}]}`},
		{name: "params by name", spec: takesParams, binding: deny + ", paramRef: {name: limits, namespace: ops}", beside: limits,
			want: denied},
		{name: "params by labels", spec: takesParams, binding: deny + ", paramRef: {selector: {matchLabels: {a: b}}, namespace: ops}",
			beside: limits, want: denied},
		{name: "params that are elsewhere", spec: takesParams, binding: deny + ", paramRef: {name: limits}", beside: limits,
			want: open + "its params, ConfigMap/limits,"},
		{name: "the user", spec: never + condition("request.userInfo.username != 'admin'"), want: open + "who applies it"},
		{name: "a user who does not matter",
			spec: onDeployments + validation("'ops' in request.userInfo.groups || object.spec.replicas == 3")},
		{name: "the user is no node", spec: never + condition("!('system:nodes' in request.userInfo.groups)"), want: denied},
		{name: "what admission adds to a pod", spec: onPods + validation("object.metadata.ownerReferences[0].kind == 'ReplicaSet' && "+
			"object.spec.priority == 0 && "+
			"size(object.spec.tolerations) == 2 && object.metadata.name.startsWith('web-')")},
		{name: "an audit annotation that fails", want: denied + refuses + "the audit annotation k fails with an error",
			spec: onDeployments + validation("true") + ", auditAnnotations: [{key: k, valueExpression: string(object.spec.nothing)}]"},
		{name: "the authorizer", spec: onDeployments + validation("authorizer.group('').resource('pods').check('get').allowed()"),
			want: open + "what the user who applies it is allowed to do"},
		{name: "an expression that does not compile", spec: onDeployments + validation("object.spec.replicas +"),
			want: "error policy-failed policy/p.yaml:4:"},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := withPolicy(t, admissionPolicy(test.spec, test.binding)+test.beside)
			expectStart(t, e, policy.Input{Objects: objects(t, shop)}, test.want)
		})
	}
}

func TestAdmissionPolicyOnWhatIsUnknown(t *testing.T) {
	const open = "warning policy-not-run policy/p.yaml:3:18: the ValidatingAdmissionPolicy p is not run to an outcome, which depends on "
	const denied, prod = "error admission-denied web",
		"\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {env: prod}}}"
	inProd := admissionPolicy(onDeployments+validation("false"), deny+", matchResources: {namespaceSelector: {matchLabels: {env: prod}}}")
	limited := admissionPolicy(onPods+validation("object.spec.containers.all(c, quantity(c.resources.limits.memory).isInteger())"), "")
	for _, test := range []struct{ name, policy, objects, want string }{
		{"a namespace that is declared", inProd, shop + prod, denied},
		{"one with other labels", inProd, shop + strings.Replace(prod, "prod", "test", 1), ""},
		{"one that is not declared", inProd, shop, open + "the metadata of namespace shop"},
		{"a placeholder", admissionPolicy(onDeployments+validation("object.spec.replicas < 3"), ""),
			strings.Replace(shop, "replicas: 3", "replicas: ${N}", 1), open + "a value that is filled in later"},
		{"no limits", limited, shop, denied},
		{"limits from a LimitRange", limited, shop + "\n---\n{apiVersion: v1, kind: LimitRange, metadata: {name: l}}",
			open + "the defaults of"},
	} {
		t.Run(test.name, func(t *testing.T) {
			in := policy.Input{Objects: objects(t, test.objects), Namespace: func(*manifest.Object) string { return "shop" }}
			expectStart(t, withPolicy(t, test.policy), in, test.want)
		})
	}
}

func TestAdmissionPolicyOnUpdate(t *testing.T) {
	e := withPolicy(t,
		admissionPolicy(onDeployments+validation("oldObject == null || object.spec.replicas >= oldObject.spec.replicas"), ""))
	in := policy.Input{Objects: objects(t, shop)}
	expectStart(t, e, in, "")
	in.Previous = map[*manifest.Object]*manifest.Object{in.Objects[0]: in.Objects[0].With(manifest.Path{"spec", "replicas"}, 4)}
	expectStart(t, e, in, "error admission-denied web spec.replicas")
}

func TestAdmissionPolicyOfTheCluster(t *testing.T) {
	e := mustLoad(t, policy.Options{Preset: catalog.None, Rules: map[string]catalog.Setting{fault.AdmissionDenied: {}}})
	refusing, passing := admissionPolicy(onDeployments+validation("false"), ""), admissionPolicy(onDeployments+validation("true"), "")
	const mutator = "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingAdmissionPolicy, " +
		"metadata: {name: m}, spec: {" + onDeployments + "}}"
	for _, test := range []struct{ name, linted, inventory, want string }{
		{"in the unit", refusing, "", "error admission-denied web"},
		{"in the inventory", "", refusing, "error admission-denied web"},
		{"the unit replaces the inventory's", passing, refusing, ""},
		{"one that does not compile", strings.Split(admissionPolicy(onDeployments+validation("nothing"), ""), "---")[0], "",
			"error invalid-manifest p spec.validations[0].expression: spec.validations[0].expression does not compile: undeclared " +
				"reference"},
		{"an older Kyverno policy", "", "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: old}}", "note policy-not-run"},
	} {
		t.Run(test.name, func(t *testing.T) {
			in := policy.Input{Objects: objects(t, shop+"---\n"+test.linted),
				Cluster: &cluster.Cluster{Admission: objects(t, test.inventory)}}
			expectStart(t, e, in, test.want)
		})
	}
	got := describeFaults(t, e, policy.Input{Objects: objects(t, shop+"---\n"+refusing+mutator)})
	if len(got) != 2 || !strings.HasPrefix(got[0], "warning admission-denied web") {
		t.Errorf("with a mutating policy, got %q", got)
	}
}

func TestKyvernoPolicy(t *testing.T) {
	const denied = "error admission-denied web"
	tagged := validation("object.spec.containers.all(c, !c.image.endsWith(':latest') || c.image in exceptions.allowedImages)")
	exception := func(rest string) string {
		return "\n---\n{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: e}, " +
			"spec: {policyRefs: [{name: p, kind: ValidatingPolicy}], " + rest + "}}"
	}
	const teams = "\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: teams, namespace: ops}, data: {a: b}}"
	lookup := onDeployments + validation("object.metadata.name in resource.Get('v1', 'configmaps', 'ops', 'teams').data")
	for _, test := range []struct{ name, spec, beside, want string }{
		{"generated for the workload", onPods + tagged, "",
			denied + " spec.template.spec.containers: the ValidatingPolicy p refuses it: never"},
		{"not generated, so its pods are refused", onPods + tagged + ", autogen: {podControllers: {controllers: []}}", "",
			denied + " spec.template.spec.containers: the ValidatingPolicy p refuses its pods: never"},
		{"audited", onPods + tagged + ", validationActions: [Audit]", "", "note admission-denied web"},
		{"waived", onPods + tagged, exception(`matchConditions: [{name: c, expression: "request.namespace == 'default'"}]`), ""},
		{"an allowed image", onPods + tagged, exception("images: ['web:latest']"), ""},
		{"another allowed image", onPods + tagged, exception("images: ['db:latest']"), denied},
		{"orValue on a plain value", onDeployments + validation("object.spec.replicas.orValue(0) == 3"), "", ""},
		{"the parts of an image",
			onPods + validation("[image(object.spec.containers[0].image)].all(i, isImage('a') && !i.containsDigest() && "+
				"[i.registry(), i.repository(), i.tag()] == ['index.docker.io', 'library/web', 'latest'])"), "", ""},
		{"an object that is at hand", lookup, teams, denied},
		{"one that is not", lookup, "", "warning policy-not-run policy/p.yaml:1:"},
		{"a registry", onPods + validation("image.GetMetadata('a') != null"), "", "warning policy-not-run policy/p.yaml:1:"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := "{apiVersion: policies.kyverno.io/v1, kind: ValidatingPolicy, metadata: {name: p}, spec: {" + test.spec + "}}"
			expectStart(t, withPolicy(t, text+test.beside), policy.Input{Objects: objects(t, shop)}, test.want)
		})
	}
}

func TestGatekeeperTemplateInCEL(t *testing.T) {
	template := func(expression string) files {
		return files{"policy/g.yaml": `apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: most}
spec:
  crd: {spec: {names: {kind: Most}}}
  targets:
  - code:
    - engine: K8sNativeValidation
      source:
        variables: [{name: count, expression: ` + expression + `}]
        validations:
        - expression: variables.count <= variables.params.most
          messageExpression: "'it has ' + string(variables.count)"
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Most
metadata: {name: two}
spec: {match: {kinds: [{kinds: [Deployment]}]}, parameters: {most: 2}, enforcementAction: warn}`}
	}
	in := policy.Input{Objects: objects(t, shop)}
	expect(t, mustLoad(t, template("variables.anyObject.spec.replicas").options(t)), in, "warning gatekeeper/Most/two web: it has 3")
	expectStart(t, mustLoad(t, template("nothing").options(t)), in,
		"error policy-failed web: rule gatekeeper/Most/two could not be run: policy/g.yaml:10:47: variables[0].expression does not compile")
}

func TestConftestFindingPointsAtTheValueThatItNames(t *testing.T) {
	for message, want := range map[string]string{
		"container app of web must not run web:latest.": " spec.template.spec.containers[0].image",
		"the tier is 'critical'":                        " metadata.labels.tier",
		"Deployment web has 3 replicas":                 "",
		"uncritical, or critical-ish":                   "",
	} {
		e := mustLoad(t, files{"policy/p.rego": "package main\ndeny contains " + strconv.Quote(message) + " if input.spec"}.options(t))
		expect(t, e, policy.Input{Objects: objects(t, shop)}, "error conftest/main/deny web"+want+": "+message)
	}
}

func TestAdmissionPolicySeesWhatTheToolAdds(t *testing.T) {
	const denied = "error admission-denied web"
	hasLabel := func(key string) string {
		return "has(object.metadata.labels) && '" + key + "' in object.metadata.labels"
	}
	for _, test := range []struct {
		name       string
		unit       manifest.Unit
		expression string
		want       string
	}{
		{"a Flux Kustomization", manifest.Unit{Tool: manifest.Flux}, hasLabel("kustomize.toolkit.fluxcd.io/name"), ""},
		{"a HelmRelease", manifest.Unit{Tool: manifest.Flux, Kind: manifest.Chart}, hasLabel("helm.toolkit.fluxcd.io/name"), ""},
		{"Helm", manifest.Unit{Tool: manifest.Helmfile, Kind: manifest.Chart},
			"object.metadata.labels['app.kubernetes.io/managed-by'] == 'Helm'", ""},
		{"Argo CD", manifest.Unit{Tool: manifest.ArgoCD}, "'argocd.argoproj.io/tracking-id' in object.metadata.annotations", ""},
		{"Argo CD only renders with Helm", manifest.Unit{Tool: manifest.ArgoCD, Kind: manifest.Chart},
			hasLabel("app.kubernetes.io/managed-by"), denied},
		{"another label", manifest.Unit{Tool: manifest.Flux}, hasLabel("team"), denied},
	} {
		t.Run(test.name, func(t *testing.T) {
			objects, err := manifest.Parse("web.yaml", []byte("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"))
			if err != nil {
				t.Fatal(err)
			}
			in := policy.Input{Objects: objects, Units: map[*manifest.Object]*manifest.Unit{objects[0]: &test.unit}}
			expectStart(t, withPolicy(t, admissionPolicy(onDeployments+validation(test.expression), "")), in, test.want)
		})
	}
}
