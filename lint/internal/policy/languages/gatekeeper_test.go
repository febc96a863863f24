package languages

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/policy"
)

// echoPolicy returns a template whose message is an expression, and a constraint with the given spec.
func echoPolicy(expression, spec string) files {
	return files{"policy/g.yaml": `apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: echo}
spec:
  crd:
    spec:
      names: {kind: Echo}
      validation: {openAPIV3Schema: {properties: {ports: {items: {properties: {protocol: {default: TCP}}}}}}}
  targets:
  - code:
    - engine: K8sNativeValidation
    - engine: Rego
      source:
        libs: ["package lib.text\nof(x) = json.marshal(x)"]
        rego: |
          package echo
          violation[{"msg": msg}] { msg := data.lib.text.of(` + expression + `) }
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: Echo
metadata: {name: c}
spec: ` + spec}
}

func TestGatekeeperMatch(t *testing.T) {
	in := policy.Input{Objects: objects(t, shop+"---\n{apiVersion: v1, kind: Namespace, metadata: {name: edge, labels: {open: 'yes'}}}")}
	findings := map[string]string{"D": `web: "web"`, "P": `web spec.template: "web-pod"`, "S": `front: "front"`, "N": `edge: "edge"`}
	for match, matched := range map[string]string{
		`{}`: "DPSN",
		`{kinds: [{apiGroups: [""], kinds: [Pod]}]}`:                       "P",
		`{kinds: [{apiGroups: [apps], kinds: ["*"]}, {kinds: [Service]}]}`: "DS",
		`{kinds: [{apiGroups: [batch], kinds: [Deployment]}]}`:             "",
		`{scope: Cluster}`:                                                           "N",
		`{namespaces: ["ed*"]}`:                                                      "SN",
		`{excludedNamespaces: ["*ge"]}`:                                              "DP",
		`{labelSelector: {matchLabels: {app: web}}}`:                                 "P",
		`{namespaceSelector: {matchLabels: {open: "yes"}}}`:                          "SN",
		`{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}}`: "DP",
		`{name: "web*", source: Original}`:                                           "D",
	} {
		t.Run(match, func(t *testing.T) {
			var want []string
			for _, letter := range matched {
				want = append(want, "error gatekeeper/Echo/c "+findings[string(letter)])
			}
			expect(t, mustLoad(t, echoPolicy("input.review.name", "{match: "+match+"}").options(t)), in, want...)
		})
	}
}

func TestGatekeeperTemplateSees(t *testing.T) {
	for _, test := range []struct{ name, expression, spec, severity, want string }{
		{"the request", `[input.review.kind, input.review.operation, input.review.object.metadata.namespace]`, "", "error",
			`[{"group":"apps","kind":"Deployment","version":"v1"},"CREATE","default"]`},
		{"the namespace", `input.review.namespaceObject`, "", "error",
			`{"apiVersion":"v1","kind":"Namespace","metadata":{"labels":{"kubernetes.io/metadata.name":"default"},"name":"default"}}`},
		{"parameters with defaults", `input.parameters`, "parameters: {ports: [{}]}, enforcementAction: warn", "warning",
			`{"ports":[{"protocol":"TCP"}]}`},
		{"other objects", `data.inventory.namespace[_].v1.Service[_].metadata.name`, "enforcementAction: dryrun", "note", `"front"`},
		{"the strongest action at admission", `1`, `enforcementAction: scoped, scopedEnforcementActions: [
			{action: deny, enforcementPoints: [{name: audit.gatekeeper.sh}]},
			{action: warn, enforcementPoints: [{name: "*"}]}]`, "warning", `1`},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := mustLoad(t, echoPolicy(test.expression, "{match: {kinds: [{kinds: [Deployment]}]}, "+test.spec+"}").options(t))
			expect(t, e, policy.Input{Objects: objects(t, shop)}, test.severity+" gatekeeper/Echo/c web: "+test.want)
		})
	}
}

func TestGatekeeperPolicyThatIsNotRun(t *testing.T) {
	sound := echoPolicy("1", "{}")["policy/g.yaml"]
	template, constraint, _ := strings.Cut(sound, "---\n")
	for text, want := range map[string]string{
		strings.Replace(sound, "engine: Rego", "engine: Other", 1): "warning policy-not-run policy/g.yaml:3:18: " +
			"the template for Echo is not run: it has neither Rego nor CEL",
		template:   "note policy-not-run policy/g.yaml:3:18: the template for Echo is not run: no constraint is of that kind",
		constraint: "warning policy-not-run policy/g.yaml:3:18: the constraint c is not run: no template among the policies defines Echo",
	} {
		expect(t, mustLoad(t, files{"policy/g.yaml": text}.options(t)), policy.Input{Objects: objects(t, shop)}, want)
	}
}

func TestPoliciesThatWouldPassInSilence(t *testing.T) {
	const nothing = "match: {namespaces: [none]}"
	beside := func(apiVersion, kind string) files {
		all := echoPolicy("1", "{"+nothing+"}")
		all["policy/other.yaml"] = "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: x}"
		return all
	}
	for _, test := range []struct {
		written files
		want    string
	}{
		{echoPolicy("1", "{"+nothing+", parameters: {prots: 1}}"),
			`policy/g.yaml:22:57: the template for Echo has no parameter "prots"; did you mean ports?`},
		{echoPolicy("1", "{"+nothing+", parameters: {ports: [{size: 1}]}}"),
			`policy/g.yaml:22:65: the template for Echo has no parameter "size"; it has protocol`},
		{beside("kyverno.io/v1", "ClusterPolicy"),
			"policy/other.yaml:3:18: the ClusterPolicy x is not run: speclint runs Kyverno's ValidatingPolicy, and not its older kinds"},
		{beside("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy"),
			"policy/other.yaml:3:18: the ValidatingAdmissionPolicy x is not run: no ValidatingAdmissionPolicyBinding names it"},
	} {
		expect(t, mustLoad(t, test.written.options(t)), policy.Input{Objects: objects(t, shop)}, "warning policy-not-run "+test.want)
	}
}

func TestGatekeeperErrorsHaveTheLineOfTheFile(t *testing.T) {
	for want, written := range map[string]files{
		"policy/g.yaml:17: undefined function nothing":                echoPolicy("nothing(1)", "{}"),
		"policy/g.yaml:17: a policy may not call http.send":           echoPolicy("http.send({})", "{}"),
		`policy/g.yaml:22:27: enforcementAction is "block"; use deny`: echoPolicy("1", "{enforcementAction: block}"),
		"policy/g.yaml:22:28: ":                                       echoPolicy("1", "{match: {namespaces: shop}}"),
	} {
		if _, err := Load(t.Context(), written.options(t)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
