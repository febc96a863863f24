package lint_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

func ExampleReadInventory() {
	const nodes = `{"kind": "NodeList", "items": [
		{"metadata": {"name": "ip-10-0-0-1", "labels": {"topology.kubernetes.io/zone": "a"}},
			"status": {"allocatable": {"cpu": "2", "memory": "8Gi"}}},
		{"metadata": {"name": "ip-10-0-0-2", "labels": {"topology.kubernetes.io/zone": "b"}},
			"status": {"allocatable": {"cpu": "2", "memory": "8Gi"}}}]}`
	inventory, err := lint.ReadInventory(context.Background(), []string{"-"}, lint.InventoryOptions{Stdin: strings.NewReader(nodes)})
	if err != nil {
		log.Fatal(err)
	}
	folded, err := inventory.YAML()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(folded))
	// Output:
	// apiVersion: speclint/v1
	// kind: Inventory
	// pools:
	// - name: nodes
	//   count: 2
	//   zones: [a, b]
	//   allocatable: {cpu: 2, memory: 8Gi}
	//   unknownLabels: []
}

// An inventoryLinter lints manifests against inventories, with the rules compiled once.
type inventoryLinter struct {
	*testing.T
	opts lint.Options
}

func newInventoryLinter(t *testing.T) inventoryLinter {
	policies, err := lint.LoadPolicies(t.Context(), lint.PolicyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return inventoryLinter{t, lint.Options{Policies: policies, Detail: finding.Note}}
}

func (b inventoryLinter) read(text string) *lint.Inventory {
	inventory, err := lint.ReadInventory(b.Context(), []string{"-"}, lint.InventoryOptions{Stdin: strings.NewReader(text)})
	if err != nil {
		b.Fatal(err)
	}
	return inventory
}

func (b inventoryLinter) units(app string) []*manifest.Unit {
	objects, err := manifest.Parse("app.yaml", []byte(app))
	if err != nil {
		b.Fatal(err)
	}
	return []*manifest.Unit{{Name: "app.yaml", Objects: objects}}
}

// verdicts returns the placement findings.
func (b inventoryLinter) verdicts(app string, inventory *lint.Inventory) []finding.Finding {
	b.opts.Inventory = inventory
	report, err := lint.Lint(b.Context(), b.units(app), b.opts)
	if err != nil {
		b.Fatal(err)
	}
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Certainty == "" && f.Rule != "undecided" })
}

func verdictOf(f finding.Finding) string {
	if f.Fit == nil {
		return fmt.Sprint(f.Rule, " ", f.Certainty)
	}
	return fmt.Sprint(f.Rule, " ", f.Certainty, " ", *f.Fit, " of ", *f.Want)
}

// onePerHost returns a Deployment with host anti-affinity, and more of the pod's spec.
func onePerHost(replicas int, strategy, more string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: %d
  strategy: {rollingUpdate: {%s}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "registry.example/web:1.0", resources: {requests: {cpu: 500m, memory: 256Mi}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]
%s`, replicas, strategy, more)
}

func TestAutoscalersGrowWithinTheirBounds(t *testing.T) {
	nodePool := func(zones string) string {
		return `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: multiaz}
spec:
  limits: {cpu: 8}
  template:
    metadata: {labels: {node: multiaz}}
    spec:
      taints: [{key: node, value: multiaz, effect: NoSchedule}]
      requirements:
      - {key: node.kubernetes.io/instance-type, operator: In, values: [m7i-flex.large, c7i-flex.large, t3.small]}
      - {key: topology.kubernetes.io/zone, operator: In, values: [` + zones + `]}`
	}
	pool := func(most int) string {
		return fmt.Sprintf("{apiVersion: speclint/v1, kind: Inventory, pools: [{name: workers, count: 3, max: %d, allocatable: "+
			"{cpu: 2, memory: 8Gi}}]}", most)
	}
	const (
		inPlace, surging = "maxSurge: 0, maxUnavailable: 1", "maxSurge: 1, maxUnavailable: 0"
		selects          = `      nodeSelector: {node: multiaz}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
`
		tolerates = selects + "      tolerations: [{key: node, value: multiaz, effect: NoSchedule}]\n"
	)
	tests := []struct {
		name, inventory, app string
		// want is the one warning or error, if any. Its text names says, and a checked fix names fix.
		want, says, fix string
	}{
		{"a NodePool holds four replicas", nodePool("a, b, c"), onePerHost(4, inPlace, tolerates), "", "", ""},
		{"its limit stops six", nodePool("a, b, c"), onePerHost(6, inPlace, tolerates), "unschedulable always 4 of 6", "limits.cpu", "12"},
		{"its taint stops all", nodePool("a, b, c"), onePerHost(4, inPlace, selects), "unschedulable always 0 of 4", "taint", "tolerat"},
		{"in one zone it cannot spread", nodePool("a"), onePerHost(4, inPlace, tolerates), "single-zone always", "zone", ""},
		{"a pool grows for an install and a rollout", pool(5), onePerHost(4, surging, ""), "", "", ""},
		{"at its max the rollout deadlocks", pool(4), onePerHost(4, surging, ""), "rollout-deadlock always", "max of 4", "5"},
		{"its max stops six", pool(5), onePerHost(6, inPlace, ""), "unschedulable always 5 of 6", "max", "6"},
	}
	b := newInventoryLinter(t)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := inventoryLinter{t, b.opts}
			found := slices.DeleteFunc(b.verdicts(test.app, b.read(test.inventory)), func(f finding.Finding) bool {
				return f.Rule == "zone-loss" || f.Rule == "node-loss"
			})
			if test.want == "" && len(found) == 0 {
				return
			}
			if test.want == "" || len(found) != 1 || !strings.HasPrefix(verdictOf(found[0]), test.want) {
				t.Fatalf("got %+v, want %q", found, test.want)
			}
			fixed := slices.ContainsFunc(found[0].Fixes, func(fix finding.Fix) bool {
				return fix.Checked && strings.Contains(fix.Description, test.fix)
			})
			if !strings.Contains(fmt.Sprint(found[0].Message, found[0].Details), test.says) || test.fix != "" && !fixed {
				t.Errorf("got %+v, want it to name %q, with a fix that names %q", found[0], test.says, test.fix)
			}
		})
	}

	t.Run("the NodePool's four replicas are in all three zones", func(t *testing.T) {
		b := inventoryLinter{t, b.opts}
		b.opts.Inventory = b.read(nodePool("a, b, c"))
		plan, err := lint.Plan(t.Context(), b.units(onePerHost(4, inPlace, tolerates)), b.opts)
		if err != nil {
			t.Fatal(err)
		}
		// Karpenter adds a node only for a pod, so a zone of the layout has a replica.
		if layout := plan.Layouts[0]; len(layout.Zones) != 3 || len(layout.Pending) > 0 {
			t.Errorf("got %+v", layout)
		}
	})
}

func TestFoldedInventoryGivesTheSameVerdicts(t *testing.T) {
	text := func(files ...string) string {
		var documents []string
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			documents = append(documents, string(data))
		}
		return strings.Join(documents, "\n---\n")
	}
	type pair struct{ source, app string }
	var pairs []pair
	const sources = "internal/inventory/testdata/"
	for _, source := range []string{text(sources + "eks.yaml"), text(sources+"eks.yaml", sources+"karpenter.yaml", sources+"eksctl.yaml")} {
		// Some of the open nodes are too full for such a pod, so the room that bound pods take decides.
		app := strings.Replace(onePerHost(30, "maxSurge: 1", "      tolerations: [{key: burst, operator: Exists}]"), "500m", "1", 1)
		pairs = append(pairs, pair{source, app})
	}
	cases, _ := filepath.Glob("../testdata/cases/*/inventory.yaml")
	for _, file := range cases {
		// Pools fold to themselves, which the inventory's own tests show.
		if source := text(file); strings.Contains(source, "apiVersion: v1") || strings.Contains(source, "kind: DaemonSet") {
			pairs = append(pairs, pair{source, text(filepath.Join(filepath.Dir(file), "app.yaml"))})
		}
	}
	b, compared := newInventoryLinter(t), 0
	b.opts.NoFixes = true
	for _, p := range pairs {
		source := b.read(p.source)
		folded, err := source.YAML()
		if err != nil {
			t.Fatal(err)
		}
		want, got := b.verdicts(p.app, source), b.verdicts(p.app, b.read(string(folded)))
		if compared += len(want); !slices.EqualFunc(got, want, func(a, b finding.Finding) bool { return verdictOf(a) == verdictOf(b) }) {
			t.Errorf("against\n%s\ngot %+v\nwant %+v", folded, got, want)
		}
	}
	if compared < len(pairs)/2 {
		t.Errorf("only %d verdicts were compared, for %d inventories", compared, len(pairs))
	}
}

func TestWhatIsUnknownIsNeitherAnErrorNorSilent(t *testing.T) {
	const pool = "{apiVersion: speclint/v1, kind: Inventory, pools: [{name: w, count: 1, allocatable: {cpu: 800m}}]%s}"
	running := func(owner, namespace string) string {
		return fmt.Sprintf(pool, ", running: [{owner: Deployment/"+owner+", namespace: "+namespace+", pools: [w], spec: "+
			"{containers: [{name: a, resources: {requests: {cpu: 500m}}}]}}]")
	}
	empty, web := fmt.Sprintf(pool, ""), onePerHost(1, "maxUnavailable: 1", "")
	b := newInventoryLinter(t)
	for _, test := range []struct{ name, inventory, app, want string }{
		{"a namesake in another namespace", running("web", "shop"), web, "warning unschedulable pass --namespace shop,"},
		{"a namesake of another release", running("shop-web", "shop"), strings.Replace(web, "name: web", "name: release-name-web", 1),
			"warning unschedulable --release shop,"},
		{"another workload", running("api", "shop"), web, "error unschedulable Insufficient"},
		{"the old name of a label", empty, web + "      nodeSelector: {beta.kubernetes.io/os: linux}", ""},
		{"the old name, with another value", empty, web + "      nodeSelector: {beta.kubernetes.io/arch: arm64}",
			"error unschedulable arm64"},
		{"a misspelt group", empty, strings.Replace(web, "apps/v1", "app/v1", 1), "error invalid-manifest did you mean apps/v1?"},
		{"a version that does not exist", empty, strings.Replace(web, "apps/v1", "apps/v2", 1),
			"error invalid-manifest did you mean apps/v1?"},
		{"an unknown kind with pods", empty, strings.Replace(web, "apps/v1", "apps.example/v1", 1), "note not-checked map it under kinds"},
	} {
		b.opts.Inventory = b.read(test.inventory)
		report, err := lint.Lint(t.Context(), b.units(test.app), b.opts)
		check(t, err)
		found := slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
			return !slices.Contains([]string{"unschedulable", "invalid-manifest", "not-checked"}, f.Rule)
		})
		if test.want == "" && len(found) == 0 {
			continue
		}
		if len(found) == 1 {
			says, ok := strings.CutPrefix(test.want, fmt.Sprint(found[0].Severity, " ", found[0].Rule, " "))
			if ok && strings.Contains(fmt.Sprint(found[0].Message, found[0].Details), says) {
				continue
			}
		}
		t.Errorf("%s: got %+v, want %q", test.name, found, test.want)
	}
}
