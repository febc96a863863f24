// Package checker pairs objects with a cluster, and takes them through admission and the scenarios.
package checker

import (
	"context"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A Input is what is checked as one: the objects of a unit or a target, and their cluster. It is passed by value, so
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
	// Steps is the checker's budget for each search.
	Steps int

	// simulator is the layout of staged. It is of use for as long as that is the world's Cluster.
	simulator *scenario.Simulator
	simulated *cluster.Cluster
}

// On returns the world on a cluster. Its copies share the work of laying that cluster out.
func (w Input) On(c *cluster.Cluster) Input {
	w.Cluster, w.simulated, w.simulator = c, c, scenario.NewSimulator(c)
	return w
}

// DefaultNamespace returns the function that gives each object's entry in Namespaces.
func (w Input) DefaultNamespace() func(*manifest.Object) string {
	namespaces := make(map[*manifest.Object]string, len(w.Objects))
	for i, object := range w.Objects {
		namespaces[object] = w.Namespaces[i]
	}
	return func(object *manifest.Object) string { return namespaces[object] }
}

// Admit returns the workloads as the API server would let them in, and the cluster to place them on.
func (w Input) Admit() *Result {
	set := workload.Build(w.Objects, w.Cluster, workload.Options{Namespace: w.DefaultNamespace(), Mappings: w.Mappings, MaxReplicas: w.MaxReplicas})
	run := &Result{Set: set, Objects: len(w.Objects), Cluster: w.Cluster, simulator: w.simulator, steps: w.Steps}
	if w.Cluster == nil {
		var pods []*cluster.Pod
		for _, placed := range run.Placed() {
			pods = append(pods, placed.Pod)
		}
		run.Cluster = cluster.Assume(pods)
	}
	if run.Cluster != w.simulated {
		run.simulator = scenario.NewSimulator(run.Cluster)
	}
	return run
}

// A Result is a world that has been admitted, and once Play returns, what became of it.
type Result struct {
	Set *workload.Set
	// Objects counts those that Set was made from.
	Objects int
	// Cluster is the assumed one if the world has none.
	Cluster *cluster.Cluster
	scenario.Result
	simulator *scenario.Simulator
	steps     int
}

// Placed returns the workloads that the checker places.
func (r *Result) Placed() []*workload.Workload {
	return slices.DeleteFunc(slices.Clone(r.Set.Workloads), func(w *workload.Workload) bool { return w.Unplaced != "" })
}

// Simulate plays the scenarios, and stores their result in the run. Its error is ctx's.
func (r *Result) Simulate(ctx context.Context, opts scenario.Options) error {
	opts.Steps = r.steps
	result, err := r.simulator.Simulate(ctx, r.Set, opts)
	if err != nil {
		return err
	}
	r.Result = *result
	return nil
}
