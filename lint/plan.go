package lint

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A PlanReport shows where the pods go, and what each scenario leaves running.
type PlanReport struct {
	Version int `json:"version"`
	// Layouts has an entry for each unit that is checked alone, and for each target.
	Layouts []Layout `json:"layouts"`
	// Skipped lists what could not be rendered.
	Skipped []manifest.Skip `json:"skipped,omitempty"`
}

// A Layout is one way in which the install of a unit or a target can settle.
type Layout struct {
	Units   []string `json:"units"`
	Target  string   `json:"target,omitempty"`
	Cluster Cluster  `json:"cluster"`
	// Zones are in order of name. Nodes with no zone label are in one that has no name.
	Zones     []Zone     `json:"zones"`
	Pending   []Pods     `json:"pending,omitempty"`
	Workloads []Workload `json:"workloads"`
}

// A Zone holds nodes.
type Zone struct {
	Name  string `json:"name,omitempty"`
	Nodes []Node `json:"nodes"`
}

// A Node is a node with what runs on it.
type Node struct {
	Name string `json:"name"`
	Pool string `json:"pool,omitempty"`
	// Added marks a node that an autoscaler added.
	Added    bool     `json:"added,omitempty"`
	Cordoned bool     `json:"cordoned,omitempty"`
	Taints   []string `json:"taints,omitempty"`
	Pods     []Pods   `json:"pods,omitempty"`
	// OtherPods counts the inventory's pods.
	OtherPods int `json:"otherPods,omitempty"`
	// Usage has cpu, memory and pods, then the other resources that are requested. Unbounded ones are left out.
	Usage []Usage `json:"usage,omitempty"`
}

// Pods are some of a workload's replicas.
type Pods struct {
	Object finding.Object `json:"object"`
	Count  int            `json:"count"`
	// Reason says why Pending pods wait.
	Reason string `json:"reason,omitempty"`
}

// Usage says how full a node is of one resource. Amounts are written as Kubernetes writes them.
type Usage struct {
	Resource    string `json:"resource"`
	Requested   string `json:"requested"`
	Allocatable string `json:"allocatable"`
	Percent     int    `json:"percent"`
}

// Plan simulates the scenarios, and returns one way in which each install can settle. Units and targets that have no
// workload are left out. It runs no rule, so of opts it reads only Inventory, Targets, Kinds, MaxReplicas, Steps,
// Skipped and Progress.
func Plan(ctx context.Context, units []*manifest.Unit, opts Options) (*PlanReport, error) {
	layouts, skipped, err := forEachJob(ctx, units, opts, func(ctx context.Context, j *job, run *checker.Result) (Layout, error) {
		if err := run.Simulate(ctx, scenario.Options{Layout: true}); err != nil {
			return Layout{}, err
		}
		if err := run.FindAssumptions(ctx, scenario.Options{}); err != nil {
			return Layout{}, err
		}
		return j.layout(run), nil
	})
	if err != nil {
		return nil, err
	}
	return &PlanReport{Version: reportVersion, Layouts: layouts, Skipped: skipped}, nil
}

func (j *job) layout(run *checker.Result) Layout {
	layout := Layout{Units: j.unitNames(), Target: j.target, Cluster: j.describeCluster(), Zones: []Zone{}, Workloads: j.table(run)}
	if run.Layout == nil {
		return layout
	}
	inZone := map[string][]Node{}
	for _, node := range run.Layout.Nodes {
		zone := node.Node.Labels[corev1.LabelTopologyZone]
		inZone[zone] = append(inZone[zone], j.node(node))
	}
	for _, zone := range slices.Sorted(maps.Keys(inZone)) {
		layout.Zones = append(layout.Zones, Zone{Name: zone, Nodes: inZone[zone]})
	}
	reasons := map[*workload.Workload]string{}
	for _, f := range run.Faults {
		if f.Scenario == finding.Install && f.Fit != nil && reasons[f.Workload] == "" {
			reasons[f.Workload] = cmp.Or(f.Event, f.Message)
		}
	}
	for _, w := range run.Set.Workloads {
		if count := run.Layout.Pending[w]; count > 0 {
			reason := cmp.Or(reasons[w], "other workloads' pods came first")
			layout.Pending = append(layout.Pending, Pods{Object: j.describe(w.Object), Count: count, Reason: reason})
		}
	}
	return layout
}

func (j *job) node(placed scenario.LayoutNode) Node {
	node := Node{
		Name: placed.Node.Name, Added: placed.Added, Cordoned: placed.Node.Cordoned, Taints: taintsOf(placed.Node.Shape),
		OtherPods: placed.Others, Usage: usage(placed.Requested, placed.Node.Allocatable),
	}
	if placed.Node.Pool != nil {
		node.Pool = placed.Node.Pool.Name
	}
	for w, count := range placed.Pods {
		if count > 0 {
			node.Pods = append(node.Pods, Pods{Object: j.describe(w.Object), Count: count})
		}
	}
	slices.SortFunc(node.Pods, func(a, b Pods) int {
		return cmp.Or(cmp.Compare(a.Object.Name, b.Object.Name), cmp.Compare(a.Object.Kind, b.Object.Kind),
			cmp.Compare(a.Object.Namespace, b.Object.Namespace), cmp.Compare(a.Count, b.Count))
	})
	return node
}

// taintsOf leaves out the taint that comes with a cordon.
func taintsOf(shape cluster.Shape) []string {
	var taints []string
	for _, taint := range shape.Taints {
		if taint.Key != corev1.TaintNodeUnschedulable {
			taints = append(taints, taint.ToString())
		}
	}
	return taints
}

func usage(requested, allocatable cluster.Resources) []Usage {
	names := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourcePods}
	for _, name := range slices.Sorted(maps.Keys(requested)) {
		if requested[name] > 0 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var usages []Usage
	for _, name := range names {
		if room := allocatable[name]; room > 0 && room < cluster.Unlimited {
			usages = append(usages, Usage{
				Resource: string(name), Requested: cluster.Format(name, requested[name]), Allocatable: cluster.Format(name, room),
				Percent: int(100 * requested[name] / room),
			})
		}
	}
	return usages
}
