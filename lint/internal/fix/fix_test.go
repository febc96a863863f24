package fix

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

func pools(lines ...string) string {
	return "apiVersion: speclint/v1\nkind: Inventory\npools:\n- {allocatable: {cpu: 2, memory: 8Gi}, " +
		strings.Join(lines, "}\n- {allocatable: {cpu: 2, memory: 8Gi}, ") + "}\n"
}

// deployment returns one with the given fields of its own spec, and of its pod's.
func deployment(own string, pod ...string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  " + own + `
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0", resources: {requests: {cpu: 500m}}}]
      ` + strings.Join(pod, "\n      ") + "\n"
}

const apart = `affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}`

// firstSerious returns the first warning or error of a subject.
func firstSerious(t *testing.T, s Subject) *scenario.Fault {
	t.Helper()
	i := slices.IndexFunc(s.Run.Faults, func(f scenario.Fault) bool { return f.Severity.AtLeast(finding.Warning) })
	if i < 0 {
		t.Fatal("there is nothing to fix")
	}
	return &s.Run.Faults[i]
}

func adviceOn(t *testing.T, s Subject) Result {
	t.Helper()
	return must(Find(t.Context(), s, []*scenario.Fault{firstSerious(t, s)}))[0]
}

// describe gives each fix a line, which starts with "auto" if it is automatic, or "edit" if it only has edits.
func describe(advice Result) string {
	var text string
	for _, fix := range advice.Fixes {
		switch {
		case fix.Automatic:
			text += "auto "
		case len(fix.Edits) > 0:
			text += "edit "
		}
		text += fix.Description + "\n"
	}
	return text
}

func TestFind(t *testing.T) {
	const rollOutWith = "running pods keep their anti-affinity and can hang this change, so roll it out once with "
	const karpenter = `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  limits: {cpu: 8, memory: 32Gi}
  template:
    spec:
      requirements:
      - {key: node.kubernetes.io/instance-type, operator: In, values: [m6i.large]}
      - {key: topology.kubernetes.io/zone, operator: In, values: [a, b, c]}
`
	for _, test := range []struct{ name, inventory, app, want string }{
		{"a rollout, and the way in", pools("name: w, count: 3"), deployment("replicas: 3", apart), `
auto set maxUnavailable: 1
edit add matchLabelKeys: [pod-template-hash] to the anti-affinity on kubernetes.io/hostname; ` + rollOutWith + `maxUnavailable: 1
grow pool "w" from 3 to 4 nodes`},
		{"a spare node for the surge pod", pools("name: w, count: 2"), deployment("replicas: 3", apart), `
edit spread on kubernetes.io/hostname instead, with maxSkew: 1 and nodeTaintsPolicy: Honor; ` + rollOutWith + `strategy: Recreate
grow pool "w" from 2 to 4 nodes (with 3, a rollout could hang)`},
		{"a pool's max", pools("name: w, count: 3, max: 5"), deployment("replicas: 6", apart), `
raise max from 5 to 6 in pool "w"`},
		{"all the limits that are in the way", karpenter, deployment("replicas: 6", apart), `
raise limits.cpu from 8 to 12 and limits.memory from 32Gi to 45Gi in pool "default"`},
		{"a misspelt value", pools("name: w, count: 2, labels: {tier: backend}"), deployment("replicas: 1",
			"nodeSelector: {tier: backnd}"), `
auto select tier: backend in place of tier: backnd`},
		{"a value that is like another, and no typo", pools("name: w, count: 2, labels: {gpu: a100}"), deployment("replicas: 1",
			"nodeSelector: {gpu: v100}"), `
edit select gpu: a100 in place of gpu: v100`},
		{"a key with an old prefix", pools("name: w, count: 2"), deployment("replicas: 1",
			"nodeSelector:\n        beta.example/arch: amd64"), `
auto select kubernetes.io/arch: amd64 in place of beta.example/arch: amd64`},
		{"a label that no node has", pools("name: w, count: 2"), deployment("replicas: 1", "nodeSelector: {team: shop}"), `
label the nodes of pool "w" with team: shop
edit remove team: shop from the nodeSelector`},
		{"two constraints that are to blame together", pools(`name: w, count: 2, labels: {tier: backend}, taints: ["own=yes:NoSchedule"]`),
			deployment("replicas: 1", "nodeSelector: {tier: backnd}"), `
auto select tier: backend in place of tier: backnd, and tolerate own=yes:NoSchedule`},
		{"a fault that the fix brings to light", pools(`name: w, count: 1, taints: ["own:NoSchedule"]`), deployment("replicas: 1", apart), `
auto tolerate own:NoSchedule, and set maxUnavailable: 1 (no replica then runs during a rollout)`},
		{"the control plane is not tolerated", pools(`name: cp, count: 2, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]`,
			"name: w, count: 1"),
			deployment("replicas: 6"), `
grow pool "w" from 1 to 2 nodes
edit lower the cpu request from 500m to 300m`},
		{"the control plane, for a pod that selects it",
			pools(`name: cp, count: 2, labels: {role: cp}, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]`,
				"name: w, count: 1"),
			deployment("replicas: 1", "nodeSelector: {role: cp}"), `
auto tolerate node-role.kubernetes.io/control-plane:NoSchedule`},
		{"the taint of the device that the pod asks for",
			pools("name: w, count: 1") + `- {name: gpu, count: 2, allocatable: {nvidia.com/gpu: 1}, taints: ["nvidia.com/gpu:NoSchedule"]}`,
			strings.Replace(deployment("replicas: 1"), "requests: {cpu: 500m}", "limits: {nvidia.com/gpu: 1}", 1), `
auto tolerate nvidia.com/gpu:NoSchedule`},
		{"room that an unrelated workload takes", pools("name: w, count: 2"),
			deployment("replicas: 3", apart) + "---\n" + strings.ReplaceAll(deployment("replicas: 6\n  strategy: {type: Recreate}"),
				"web", "api"), `
grow pool "w" from 2 to 4 nodes`},
		{"a quota of the inventory", pools("name: w, count: 3") +
			"---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q, namespace: default}, spec: {hard: {pods: 3}}}",
			deployment("replicas: 5"), `
raise pods from 3 to 5 in ResourceQuota/q`},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := cases.Case{Inventory: test.inventory, App: test.app}
			s := subjectOf(t, c)
			advice := adviceOn(t, s)
			if got := describe(advice); !strings.HasPrefix(got, test.want[1:]) {
				t.Fatalf("got\n%swant it to start with%s", got, test.want)
			}
			for i, fix := range advice.Fixes {
				after := subjectOf(t, applied(c, fix, advice.edited[i]))
				if problem := stillWrong(firstSerious(t, s).Fault, s.Run, after.Run); problem != "" {
					t.Errorf("after %q there is %s", fix.Description, problem)
				}
			}
		})
	}
}

func TestWhatIsNotOffered(t *testing.T) {
	const (
		controlPlane = `name: cp, count: 1, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]`
		gpus         = `apiVersion: speclint/v1
kind: Inventory
pools:
- {name: w, count: 1, allocatable: {cpu: 1}}
- {name: gpu, count: 3, allocatable: {cpu: 8, nvidia.com/gpu: 1}, taints: ["nvidia.com/gpu:NoSchedule"]}`
	)
	large := strings.Replace(deployment("replicas: 1"), "500m", "9", 1)
	for _, test := range []struct{ name, inventory, app, never string }{
		{"the control plane, to a pod that selects an operating system", pools(controlPlane, "name: w, count: 1"),
			deployment("replicas: 2", "nodeSelector: {kubernetes.io/os: linux}", apart), "tolerate"},
		{"a GPU node, to a pod that asks for no GPU", gpus, deployment("replicas: 3"), "tolerate"},
		{"a node that is not ready", pools(`name: w, count: 2, taints: ["node.kubernetes.io/not-ready:NoSchedule"]`),
			deployment("replicas: 1"), "tolerate"},
		{"one of two taints, unasked", pools(`name: a, count: 2, taints: ["a:NoSchedule"]`,
			`name: b, count: 2, taints: ["b:NoSchedule"]`), deployment("replicas: 1"), "auto"},
		{"a tenth of the replicas", pools("name: w, count: 1"), deployment("replicas: 40"), "lower replicas"},
		{"fewer replicas, to survive a loss", pools("name: w, count: 3, zones: [a, b, c]"), deployment("replicas: 10"), "lower replicas"},
		{"a fifth of the request", pools("name: w, count: 2"), large, "lower the cpu"},
		{"two units for one amount", pools("name: w, count: 1"), strings.Replace(deployment("replicas: 2"), "500m", "1500m", 1), "to 1;"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := subjectOf(t, cases.Case{Inventory: test.inventory, App: test.app})
			if len(s.Run.Faults) == 0 {
				t.Fatal("there is nothing to fix")
			}
			if got := describe(must(Find(t.Context(), s, []*scenario.Fault{&s.Run.Faults[0]}))[0]); strings.Contains(got, test.never) {
				t.Errorf("got\n%swant nothing with %q", got, test.never)
			}
		})
	}
}

func TestWorkIsBoundedAndTheFirstFaultsAreServed(t *testing.T) {
	var app []string
	for i := range 400 {
		app = append(app, strings.ReplaceAll(strings.Replace(deployment("replicas: 2", apart), "500m", "1m", 1),
			"web", fmt.Sprint("web", i)))
	}
	s := subjectOf(t, cases.Case{Inventory: strings.Replace(pools("name: w, count: 1"), "cpu: 2", "pods: 1000", 1), App: strings.Join(app,
		"---\n")})
	faults := make([]*scenario.Fault, 20)
	for i := range faults {
		faults[i] = &s.Run.Faults[i]
	}
	limit := newWorkLimit(s.Run)
	limit.base = baseWork / 10
	advice := must(findWithin(t.Context(), s, faults, limit))
	// The first faults get a choice of fixes, later ones a single fix, and then the work runs out.
	cut := slices.IndexFunc(advice, func(r Result) bool { return len(r.Fixes) == 0 })
	if cut < 2 || !advice[cut].CutShort || len(advice[0].Fixes) < 2 || len(advice[cut-1].Fixes) != 1 {
		t.Errorf("fault %d is the first with no fix, in %v", cut, advice)
	}
	if limit.spent > limit.allowed+2*limit.wholeCost {
		t.Errorf("spent %d of %d, at %d for each simulation", limit.spent, limit.allowed, limit.wholeCost)
	}
}

func TestBlameIsALeastSet(t *testing.T) {
	advice := adviceOn(t, subjectOf(t, cases.Case{
		Inventory: pools("name: w, count: 3, labels: {a: x}"), App: deployment("replicas: 2", "nodeSelector: {a: x, b: x, c: x}", apart),
	}))
	var blamed []string
	for _, cause := range advice.Blame {
		blamed = append(blamed, cause.Path[len(cause.Path)-1])
	}
	if !slices.Equal(blamed, []string{"b", "c"}) {
		t.Errorf("blamed %v, want b and c", blamed)
	}
}

func TestFixThatAPolicyRefusesIsNotOffered(t *testing.T) {
	s := subjectOf(t, cases.Case{Inventory: pools("name: w, count: 3"), App: deployment("replicas: 3", apart)})
	s.Policies = func(_ context.Context, w checker.Input, _ *checker.Result, _ []*manifest.Object) ([]fault.Fault, error) {
		if w.Objects[0].Lookup("spec", "strategy") == nil {
			return nil, nil
		}
		return []fault.Fault{{Rule: "no-strategy", Severity: finding.Warning, Object: w.Objects[0]}}, nil
	}
	if got := describe(adviceOn(t, s)); got == "" || strings.Contains(got, "set max") || strings.Contains(got, "set strategy") {
		t.Errorf("got\n%swant fixes that leave the strategy alone", got)
	}
}

func TestEditsKeepPlaceholders(t *testing.T) {
	c := cases.Case{Inventory: pools("name: w, count: 2"), App: strings.ReplaceAll(deployment("replicas: 3", apart),
		"app: web", `app: "${APP}"`)}
	advice := adviceOn(t, subjectOf(t, c))
	got := applied(c, advice.Fixes[0], advice.edited[0]).App
	if _, spread, _ := strings.Cut(got, "topologySpreadConstraints"); !strings.Contains(spread, "${APP}") || strings.Contains(got, "xAPP") {
		t.Errorf("got\n%swant a spread that selects ${APP}", got)
	}
}

func TestFollowUpOnAnotherWorkloadNamesIt(t *testing.T) {
	web := strings.Replace(deployment("replicas: 2"), "500m", "1200m", 1)
	advice := adviceOn(t, subjectOf(t,
		cases.Case{Inventory: pools("name: w, count: 3"), App: strings.ReplaceAll(web, "web", "api") + "---\n" + web}))
	if got := describe(advice); !strings.Contains(got, "from 1200m to 1000m, and for Deployment/api set maxUnavailable: 1") {
		t.Errorf("got\n%s", got)
	}
}

func TestNodePoolRemedies(t *testing.T) {
	const spot = `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}, spec: {template: {spec: {requirements: [
		{key: karpenter.sh/capacity-type, operator: In, values: [spot]}, {key: karpenter.k8s.aws/instance-family, operator: In,
			values: [m6i]}]}}}}`
	for selector, want := range map[string]string{
		"karpenter.sh/capacity-type: on-demand": `let pool "default" launch on-demand nodes too`,
		"karpenter.k8s.aws/instance-family: m6j": "select karpenter.k8s.aws/instance-family: m6i " +
			"in place of karpenter.k8s.aws/instance-family: m6j",
	} {
		advice := adviceOn(t, subjectOf(t, cases.Case{Inventory: spot, App: deployment("replicas: 1", "nodeSelector: {"+selector+"}")}))
		if len(advice.Fixes) == 0 || advice.Fixes[0].Description != want {
			t.Errorf("%s: got\n%swant first %s", selector, describe(advice), want)
		}
	}
}

func TestEditsKeepTheRestOfTheText(t *testing.T) {
	const budget = `---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}} # ours
`
	c := cases.Case{Inventory: pools("name: w, count: 3"), App: deployment("replicas: 2") + budget + "  minAvailable: 90%\n# end\n"}
	advice := adviceOn(t, subjectOf(t, c))
	want := deployment("replicas: 2") + budget + "  maxUnavailable: 1\n# end\n"
	if got := applied(c, advice.Fixes[0], edited{}).App; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCountInAnAnnotationStaysAString(t *testing.T) {
	c := cases.Case{Inventory: pools("name: w, count: 1"), App: `apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: web}
spec:
  template:
    metadata:
      annotations: {autoscaling.knative.dev/min-scale: "3"}
    spec: {containers: [{image: "registry.example/app:1.0", resources: {requests: {cpu: 700m}}}]}
`}
	advice := adviceOn(t, subjectOf(t, c))
	i := slices.IndexFunc(advice.Fixes, func(fix finding.Fix) bool { return strings.Contains(fix.Description, "min-scale") })
	if i < 0 || !strings.Contains(applied(c, advice.Fixes[i], advice.edited[i]).App, `min-scale: "2"`) {
		t.Errorf("got %+v, want a min-scale of \"2\"", advice.Fixes)
	}
}
