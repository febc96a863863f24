package scenario_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

const (
	zone = "topology.kubernetes.io/zone"
	host = "kubernetes.io/hostname"
)

// pools returns an inventory with a pool for each text, which gives its fields beyond a name and 2 CPUs.
func pools(fields ...string) string {
	text := "apiVersion: speclint/v1\nkind: Inventory\npools:\n"
	for i, f := range fields {
		if !strings.Contains(f, "allocatable") {
			f += ", allocatable: {cpu: 2, memory: 8Gi}"
		}
		text += fmt.Sprintf("- {name: pool%d, %s}\n", i, f)
	}
	return text
}

// An app is a workload labelled app=NAME. Its parts are YAML fields in flow style.
type app struct {
	kind, name, meta, spec, pod, container, cpu string
	replicas                                    int
}

func (a app) String() string {
	kind, name, api := cmp.Or(a.kind, "Deployment"), cmp.Or(a.name, "web"), "apps/v1"
	container := fmt.Sprintf("{name: app, image: app, resources: {requests: {cpu: %s}}, %s}", cmp.Or(a.cpu, "100m"), a.container)
	pod := fmt.Sprintf("{containers: [%s], %s}", container, a.pod)
	spec := fmt.Sprintf("selector: {matchLabels: {app: %s}}, replicas: %d", name, a.replicas)
	switch kind {
	case "Pod":
		return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}}, spec: %s}\n", name, pod)
	case "Job":
		api, spec, pod = "batch/v1", fmt.Sprint("parallelism: ", max(1, a.replicas)), "{restartPolicy: Never, "+pod[1:]
	case "DaemonSet":
		spec = fmt.Sprintf("selector: {matchLabels: {app: %s}}", name)
	}
	return fmt.Sprintf(
		"---\n{apiVersion: %s, kind: %s, metadata: {name: %s, %s}, spec: {%s, template: {metadata: {labels: {app: %[3]s}}, "+
			"spec: %[6]s}, %s}}\n",
		api,
		kind,
		name,
		a.meta,
		spec,
		pod,
		a.spec,
	)
}

func term(name, key string) string {
	return fmt.Sprintf(
		"{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}", key, name)
}

func avoids(name, key string) string  { return "affinity: {podAntiAffinity: " + term(name, key) + "}" }
func follows(name, key string) string { return "affinity: {podAffinity: " + term(name, key) + "}" }

// spreads returns hard constraints on app=name, each given as its key and any further fields.
func spreads(name string, constraints ...string) string {
	for i, c := range constraints {
		constraints[i] = fmt.Sprintf(
			"{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: %s}}, topologyKey: %s}", name, c)
	}
	return "topologySpreadConstraints: [" + strings.Join(constraints, ", ") + "]"
}

func object(api, kind, name, rest string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", api, kind, name, rest)
}

func budget(name, bound string) string {
	return object("policy/v1", "PodDisruptionBudget", name, fmt.Sprintf("spec: {selector: {matchLabels: {app: %s}}, %s}", name, bound))
}

func autoscaler(name string, least, most int) string {
	return object(
		"autoscaling/v2",
		"HorizontalPodAutoscaler",
		name,
		fmt.Sprintf("spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, minReplicas: %d, maxReplicas: %d}",
			name, least, most),
	)
}

func readCluster(t testing.TB, text string) *cluster.Cluster {
	t.Helper()
	c, _, err := inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(text)})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func build(t testing.TB, c *cluster.Cluster, documents ...any) *workload.Set {
	t.Helper()
	var text strings.Builder
	for _, document := range documents {
		fmt.Fprint(&text, document)
	}
	objects, err := manifest.Parse("app.yaml", []byte(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	set := workload.Build(objects, c, workload.Options{})
	for _, f := range set.Faults {
		t.Fatalf("%s: %s", f.Rule, f.Message)
	}
	return set
}

func play(t testing.TB, c *cluster.Cluster, set *workload.Set, options scenario.Options) *scenario.Result {
	t.Helper()
	result, err := scenario.NewSimulator(c).Simulate(t.Context(), set, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A row is a cluster and some manifests, with all the faults that they get of the rules that the table is about.
type row struct {
	name, inventory string
	objects         []any
	previous        []any
	// want has a line for each fault: its rule, object, severity, certainty, and fit of want, as far as they apply.
	want []string
	// says is in the message, details or labels of one of them.
	says string
}

func check(t *testing.T, rules []string, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			c := readCluster(t, r.inventory)
			var options scenario.Options
			if r.previous != nil {
				options.Previous = build(t, c, r.previous...)
			}
			var got, said []string
			for _, f := range play(t, c, build(t, c, r.objects...), options).Faults {
				if f.Rule != "undecided" && !slices.Contains(rules, f.Rule) {
					continue
				}
				line := strings.TrimSpace(fmt.Sprintf("%s %s %s %s", f.Rule, f.Object.Name, f.Severity, f.Certainty))
				if f.Fit != nil {
					line += fmt.Sprintf(" %d/%d", *f.Fit, *f.Want)
				}
				got, said = append(got, line), append(append(said, f.Message, f.Event), f.Details...)
				for _, cause := range f.Causes {
					said = append(said, cause.Path.String()+": "+cause.Label)
				}
			}
			if text := strings.Join(said, "\n"); !slices.Equal(got, r.want) || !strings.Contains(text, r.says) {
				t.Errorf("got %q, want %q saying %q; it says:\n%s", got, r.want, r.says, text)
			}
		})
	}
}

func TestCancelledPlayReturnsTheError(t *testing.T) {
	c := readCluster(t, pools("count: 3"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := scenario.NewSimulator(c).Simulate(ctx, build(t, c, app{replicas: 5}), scenario.Options{}); !errors.Is(
		err,
		context.Canceled,
	) {
		t.Errorf("got %v", err)
	}
}

func TestSpentBudgetIsUndecidedAndNeverHolds(t *testing.T) {
	c := readCluster(t, pools("count: 3, zones: [a, b, c], labels: {rack: x}", "count: 3, zones: [a, b, c], labels: {rack: z}"))
	set := build(t, c, app{replicas: 8, pod: spreads("web", zone, "rack")})
	for steps, want := range map[int]finding.Verdict{10: finding.Undecided, 0: finding.Holds} {
		result := play(t, c, set, scenario.Options{Steps: steps, Only: []finding.Scenario{finding.Install}})
		noted := slices.ContainsFunc(result.Faults, func(f scenario.Fault) bool { return f.Rule == "undecided" })
		if got := result.Outcomes[0].Verdict; got != want || noted != (want == finding.Undecided) {
			t.Errorf("with %d steps: got %s, noted %v; want %s", steps, got, noted, want)
		}
	}
}

func TestLayoutShowsWhatRunsAndWhatWaits(t *testing.T) {
	c := readCluster(t, pools("count: 2, max: 3"))
	set := build(t, c, app{replicas: 4, pod: avoids("web", host)}, app{kind: "DaemonSet", name: "agent"})
	layout := play(t, c, set, scenario.Options{Layout: true}).Layout
	var got []string
	for _, n := range layout.Nodes {
		got = append(got,
			fmt.Sprint(n.Node.Name, n.Added, n.Pods[set.Workloads[0]], n.Pods[set.Workloads[1]], n.Others, n.Requested["cpu"]))
	}
	want := []string{"pool0-1false 1 1 0 200", "pool0-2false 1 1 0 200", "pool0-3true 1 1 0 200"}
	if !slices.Equal(got, want) || layout.Pending[set.Workloads[0]] != 1 {
		t.Errorf("got %q with %v pending; want %q with 1", got, layout.Pending, want)
	}
}
