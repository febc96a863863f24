package scenario

import (
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A packing is one install of all groups on particular nodes.
type packing struct {
	board *placement.Snapshot
	// nodes has the node of each pod, and missing counts the pods that have none, of members that can be installed.
	nodes   map[*member][]int
	missing int
}

// sampleInstall returns the fullest of a few installs, the first of which has a seed's habit.
func (c *cast) sampleInstall(model *placement.Model, seed int) *placement.Trace {
	counts := c.running()
	var best *placement.Trace
	for most, last := -1, seed+firstSeeds; most < sum(counts) && seed < last; seed++ {
		end, pods := model.Sample(model.Start(), c.fill(counts, false), seed, c.budget()), 0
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
func (p *play) pack(board *placement.Snapshot, groups []*cast, seed int) packing {
	result := packing{board: board.Clone(), nodes: map[*member][]int{}}
	for _, c := range groups {
		if p.ctx.Err() != nil {
			break
		}
		model := p.compile(result.board, c.demands(c.running()), placement.Options{Zones: seed == placement.LeastAllocated, Grow: board.CanGrow()})
		layout := model.Lay(c.sampleInstall(model, seed), seed == placement.LeastAllocated)
		for i, m := range c.members {
			if result.nodes[m] = layout.Placed(i); !m.failed {
				result.missing += m.running - len(result.nodes[m])
			}
		}
		result.board.Occupy(layout)
	}
	return result
}

// layout returns an install that is as even as the default scheduler's, unless only a tighter one has room for all.
func (p *play) layout(groups []*cast) *Layout {
	all := &cast{play: p, board: p.board, members: p.members}
	all.preemptFor(func(m *member) bool { return m.preempts })
	groups = largestFirst(groups)
	best := p.pack(all.board, groups, placement.LeastAllocated)
	for seed := placement.MostAllocated; best.missing > 0 && seed < firstSeeds; seed++ {
		if other := p.pack(all.board, groups, seed); other.missing < best.missing {
			best = other
		}
	}

	layout, at := &Layout{Pending: map[*workload.Workload]int{}}, map[int]int{}
	for i, use := range best.board.Nodes() {
		at[use.Number] = i
		layout.Nodes = append(layout.Nodes, LayoutNode{
			Node: *use.Node, Added: use.Added, Pods: map[*workload.Workload]int{}, Others: int(use.Requested["pods"]), Requested: use.Requested,
		})
	}
	for _, m := range p.where(func(m *member) bool { return m.Phase == workload.Release }) {
		nodes := best.nodes[m]
		if m.placedFirst() && !m.refused {
			nodes = append(best.board.AddedFor(m.pod), m.nodes...)
		}
		for _, n := range nodes {
			layout.Nodes[at[n]].Pods[m.Workload]++
			layout.Nodes[at[n]].Others--
		}
		if len(nodes) < m.want {
			layout.Pending[m.Workload] = m.want - len(nodes)
		}
	}
	return layout
}
