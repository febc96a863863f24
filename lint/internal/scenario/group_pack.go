package scenario

import (
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A packing is one install of all groups on particular nodes.
type packing struct {
	snapshot *placement.Snapshot
	// nodes has the node of each pod. missing counts the pods with no node, of workloads that can be installed alone.
	nodes   map[*workloadState][]int
	missing int
}

// sampleInstall samples a few installs, starting at seed, and returns the one that places the most pods.
func (g *group) sampleInstall(model *placement.Model, seed int) *placement.Trace {
	counts := g.running()
	var best *placement.Trace
	for most, last := -1, seed+firstSeeds; most < sum(counts) && seed < last; seed++ {
		end, pods := model.Sample(model.Start(), g.fill(counts, false), seed, g.sim.stepLimit()), 0
		for i := range counts {
			pods += end.Count(i)
		}
		if pods > most {
			best, most = end, pods
		}
	}
	return best
}

// pack installs one group after another, each in the room that those before it have left.
func (sim *simulation) pack(snapshot *placement.Snapshot, groups []*group, seed int) packing {
	result := packing{snapshot: snapshot.Clone(), nodes: map[*workloadState][]int{}}
	for _, g := range groups {
		if sim.ctx.Err() != nil {
			break
		}
		model := sim.compile(result.snapshot, g.demands(g.running()),
			placement.Options{Zones: seed == placement.LeastAllocated, Grow: snapshot.CanGrow()})
		layout := model.NewLayout(g.sampleInstall(model, seed), seed == placement.LeastAllocated)
		for i, w := range g.workloads {
			result.nodes[w] = layout.Placed(i)
			if !w.failed {
				result.missing += w.running - len(result.nodes[w])
			}
		}
		result.snapshot.Occupy(layout)
	}
	return result
}

// layout returns an install for drawing. It spreads pods as the default scheduler tends to, unless only a tighter packing
// fits them all.
func (sim *simulation) layout(groups []*group) *Layout {
	all := &group{sim: sim, snapshot: sim.snapshot, workloads: sim.workloads}
	all.preemptFor(func(w *workloadState) bool { return w.preempts })
	groups = largestFirst(groups)
	best := sim.pack(all.snapshot, groups, placement.LeastAllocated)
	for seed := placement.MostAllocated; best.missing > 0 && seed < firstSeeds; seed++ {
		if other := sim.pack(all.snapshot, groups, seed); other.missing < best.missing {
			best = other
		}
	}

	layout, at := &Layout{Pending: map[*workload.Workload]int{}}, map[int]int{}
	for i, use := range best.snapshot.Nodes() {
		at[use.Number] = i
		layout.Nodes = append(layout.Nodes, LayoutNode{
			Node: *use.Node, Added: use.Added, Pods: map[*workload.Workload]int{}, Others: int(use.Requested["pods"]),
			Requested: use.Requested,
		})
	}
	for _, w := range sim.where(func(w *workloadState) bool { return w.Phase == workload.Release }) {
		nodes := best.nodes[w]
		if w.placedFirst() && !w.refused {
			nodes = append(best.snapshot.AddedFor(w.pod), w.nodes...)
		}
		for _, n := range nodes {
			layout.Nodes[at[n]].Pods[w.Workload]++
			layout.Nodes[at[n]].Others--
		}
		if len(nodes) < w.want {
			layout.Pending[w.Workload] = w.want - len(nodes)
		}
	}
	return layout
}
