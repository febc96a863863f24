package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A group is workloads whose constraints refer to each other, and so must be simulated together. Pod type i of its model is
// workloads[i].
type group struct {
	sim       *simulation
	snapshot  *placement.Snapshot
	workloads []*workloadState
	// parts is set for a joint group, which combines groups that share nothing but node resources. It has the indices of
	// each one's workloads. The only question for a joint group is whether any trace succeeds.
	parts [][]int
	// bystanders marks the workloads of a joint group that only take up room here. They get their verdict in the joint group
	// of their own priority.
	bystanders map[*workloadState]bool
	// before is set if this joint group is another with one more workload, whose pods come later. The two have the same installs.
	before *group
	// lastPartFirst turns round the order in which the parts of a joint group make their moves.
	lastPartFirst bool
	// anyOrder lets all the parts of a joint group make their moves at any time.
	anyOrder bool
}

func (g *group) joint() bool { return g.parts != nil }

// counts applies a function to each workload.
func (g *group) counts(of func(*workloadState) int) []int {
	counts := make([]int, len(g.workloads))
	for i, w := range g.workloads {
		counts[i] = of(w)
	}
	return counts
}

func (g *group) running() []int { return g.counts(func(w *workloadState) int { return w.running }) }

func (g *group) demands(most []int) []placement.Demand {
	demands := make([]placement.Demand, len(g.workloads))
	for i, w := range g.workloads {
		demands[i] = placement.Demand{Pod: w.pod, Most: most[i], Owner: i, OneByOne: w.Ordered}
	}
	return demands
}

// applicable returns the indices of the workloads that get a verdict in a scenario. A joint group leaves out those that
// already fail the scenario alone.
func (g *group) applicable(name finding.Scenario, applies func(*workloadState) bool) []int {
	var applicable []int
	for i, w := range g.workloads {
		if g.sim.simulates(name) && !w.failed && applies(w) && (!g.joint() || w.verdict(name) != finding.Always && !g.bystanders[w]) {
			applicable = append(applicable, i)
		}
	}
	return applicable
}

// inTurn combines the moves that offer gives for each workload. In a joint group, one part makes all its moves before the
// next begins. The parts only compete for resources, so that order loses no packing unless an autoscaler adds nodes.
func (g *group) inTurn(
	offer func(moves []placement.Move, cycle *placement.CycleState, i int) []placement.Move,
) func([]placement.Move, *placement.CycleState) []placement.Move {
	parts := g.parts
	if parts == nil {
		parts = [][]int{nil}
		for i := range g.workloads {
			parts[0] = append(parts[0], i)
		}
	}
	return func(moves []placement.Move, cycle *placement.CycleState) []placement.Move {
		if types := cycle.PackedTypes(); types != nil {
			for _, i := range types {
				if i < len(g.workloads) {
					moves = offer(moves, cycle, i)
				}
			}
			return moves
		}
		for n, part := range parts {
			if g.lastPartFirst {
				part = parts[len(parts)-1-n]
			}
			for _, i := range part {
				moves = offer(moves, cycle, i)
			}
			if len(moves) > 0 && !g.anyOrder {
				break
			}
		}
		return moves
	}
}

// fill returns the transitions that place pods until workload i has counts[i].
func (g *group) fill(counts []int, merged bool) placement.Transitions {
	return placement.Transitions{
		Length: sum(counts), Merged: merged,
		Moves: g.inTurn(func(moves []placement.Move, cycle *placement.CycleState, i int) []placement.Move {
			if pending := counts[i] - cycle.Count(i); pending > 0 {
				return cycle.Placements(moves, i, pending)
			}
			return moves
		}),
	}
}

// competitors describes counts[i] pods of each workload, once all that can be installed are.
func (g *group) competitors(counts []int) placement.Competitors {
	competitors := placement.Competitors{Pods: slices.Clone(counts), Installed: slices.Clone(counts), SureToRun: make([]bool, len(counts))}
	for i, w := range g.workloads {
		competitors.SureToRun[i] = !w.failed && counts[i] > 0
	}
	return competitors
}

// whileGrowing describes the pods of workloads that go from installed to want. installed may be nil. The target of a pod
// affinity is sure to run only if it does not grow, or if its own proof succeeds.
func (g *group) whileGrowing(model *placement.Model, installed, want []int) placement.Competitors {
	competitors := g.competitors(want)
	clear(competitors.Installed)
	copy(competitors.Installed, installed)
	if !slices.ContainsFunc(g.workloads, func(w *workloadState) bool { return w.pod.HasPodAffinity() }) {
		return competitors
	}
	for j, w := range g.workloads {
		runs := installed != nil && installed[j] == want[j] || !w.pod.HasPodAffinity() && neverStuck(model, model.Start(), j, competitors)
		competitors.SureToRun[j] = competitors.SureToRun[j] && runs
	}
	return competitors
}

// neverStuck proves that every pod of workload i is placed. competitors includes those pods.
func neverStuck(model *placement.Model, from *placement.Trace, i int, competitors placement.Competitors) bool {
	competitors.Pods = slices.Clone(competitors.Pods)
	competitors.Pods[i]--
	return competitors.Pods[i] < 0 || model.NeverStuck(from, i, competitors)
}

// installsWithoutPending proves that an install of all the competitors leaves no pod Pending.
func installsWithoutPending(model *placement.Model, competitors placement.Competitors) bool {
	for i := range competitors.Pods {
		if !neverStuck(model, model.Start(), i, competitors) {
			return false
		}
	}
	return true
}

// withoutBelow returns the snapshot without the pods that a priority can preempt, or the same snapshot if it has none.
// During an install the linted DaemonSets stay, since otherwise they would be the ones to fail.
func (sim *simulation) withoutBelow(snapshot *placement.Snapshot, priority int32, installing bool) *placement.Snapshot {
	sim.preemptedLock.Lock()
	defer sim.preemptedLock.Unlock()
	key := preemption{snapshot, priority, installing}
	if sim.preempted[key] == nil {
		sim.preempted[key] = snapshot.Without(func(pod *cluster.Pod, owner cluster.Owner) bool {
			return pod.Priority < priority && (!installing || owner != cluster.Owner{})
		})
	}
	return sim.preempted[key]
}

// A preemption is the arguments of withoutBelow.
type preemption struct {
	snapshot   *placement.Snapshot
	priority   int32
	installing bool
}

// preemptFor removes from the group's snapshot the existing pods that the selected workloads can preempt.
func (g *group) preemptFor(preempts func(*workloadState) bool) {
	if at := slices.IndexFunc(g.workloads, preempts); at >= 0 {
		highest := g.workloads[at].Pod.Priority
		for _, w := range g.workloads {
			if preempts(w) {
				highest = max(highest, w.Pod.Priority)
			}
		}
		g.snapshot = g.sim.withoutBelow(g.snapshot, highest, true)
	}
}

func sum(counts []int) int {
	total := 0
	for _, n := range counts {
		total += n
	}
	return total
}
