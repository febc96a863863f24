// Package checker pairs objects with a cluster, and takes them through admission and the scenarios.
package checker

import (
	"cmp"
	"context"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// An Input is what is checked together: the objects of a unit or a target, and their cluster. It is passed by value, so
// that a changed copy can be tried beside it.
type Input struct {
	Objects []*manifest.Object
	// Namespaces has, for each of Objects, the namespace that it is installed in if it names none.
	Namespaces []string
	// Cluster is nil when there is no inventory.
	Cluster *cluster.Cluster
	// Mappings and MaxReplicas are as in workload.Options.
	Mappings    []workload.Mapping
	MaxReplicas int
	// Steps is the step limit of each search.
	Steps int

	// simulator is reused for as long as Cluster is the same as simulated.
	simulator *scenario.Simulator
	simulated *cluster.Cluster
	cache     workload.Cache
}

// ForSearch returns an input whose copies decode each object only once between them. They must not be used concurrently.
func (in Input) ForSearch() Input {
	if in.cache == nil {
		in.cache = workload.Cache{}
	}
	return in
}

// On returns the input with c as its cluster. Copies of the result share one snapshot of c.
func (in Input) On(c *cluster.Cluster) Input {
	in.Cluster, in.simulated, in.simulator = c, c, scenario.NewSimulator(c)
	return in
}

// DefaultNamespace returns the function that gives each object's entry in Namespaces.
func (in Input) DefaultNamespace() func(*manifest.Object) string {
	namespaces := make(map[*manifest.Object]string, len(in.Objects))
	for i, object := range in.Objects {
		namespaces[object] = in.Namespaces[i]
	}
	return func(object *manifest.Object) string { return namespaces[object] }
}

// Admit returns the workloads as the API server would let them in, and the cluster to place them on.
func (in Input) Admit() *Result {
	set := workload.Build(in.Objects, in.Cluster,
		workload.Options{Namespace: in.DefaultNamespace(), Mappings: in.Mappings, MaxReplicas: in.MaxReplicas, Cache: in.cache})
	result := &Result{Set: set, Objects: len(in.Objects), Cluster: cmp.Or(set.Cluster, in.Cluster), simulator: in.simulator,
		steps: in.Steps}
	if in.Cluster == nil {
		var pods []*cluster.Pod
		for _, placed := range result.Placed() {
			pods = append(pods, placed.Pod)
		}
		result.Cluster = cluster.Assume(pods)
	}
	if result.Cluster != in.simulated {
		result.simulator = scenario.NewSimulator(result.Cluster)
	}
	return result
}

// A Result holds the admitted workloads of an Input and, once Simulate returns, their outcomes.
type Result struct {
	Set *workload.Set
	// Objects is the number of objects that Set was built from.
	Objects int
	// Cluster is the input's cluster, or an assumed one if the input has none.
	Cluster *cluster.Cluster
	scenario.Result
	simulator *scenario.Simulator
	steps     int
}

// Placed returns the workloads that the checker places.
func (r *Result) Placed() []*workload.Workload {
	return slices.DeleteFunc(slices.Clone(r.Set.Workloads), func(w *workload.Workload) bool { return w.Unplaced != "" })
}

// Simulate runs the scenarios, and stores what they find in r. It fails only if ctx is done. opts.Steps can lower the
// input's step limit, but not raise it.
func (r *Result) Simulate(ctx context.Context, opts scenario.Options) error {
	limit := cmp.Or(r.steps, scenario.DefaultSteps)
	opts.Steps = min(cmp.Or(opts.Steps, limit), limit)
	result, err := r.simulator.Simulate(ctx, r.Set, opts)
	if err != nil {
		return err
	}
	r.Result = *result
	for i, f := range r.Faults {
		if w := f.Workload; w != nil && w.Group != "" && f.Object == w.Object && f.Budget == nil {
			r.Faults[i].Message = w.Group + ": " + f.Message
		}
	}
	return nil
}
