package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A cast is some members that are played together. A model's kinds are numbered as its members are.
type cast struct {
	*play
	board   *placement.Snapshot
	members []*member
	// parts is set when the cast is of groups that only compete for room, and has the members of each. Then only one
	// question is asked: whether any run succeeds.
	parts [][]int
	// unjudged marks the members of a joint cast that are judged in another, without those that they can preempt.
	unjudged map[*member]bool
}

func (c *cast) joint() bool { return c.parts != nil }

// counts returns a number for each member.
func (c *cast) counts(of func(*member) int) []int {
	counts := make([]int, len(c.members))
	for i, m := range c.members {
		counts[i] = of(m)
	}
	return counts
}

func (c *cast) running() []int { return c.counts(func(m *member) int { return m.running }) }

func (c *cast) demands(most []int) []placement.Demand {
	demands := make([]placement.Demand, len(c.members))
	for i, m := range c.members {
		demands[i] = placement.Demand{Pod: m.pod, Most: most[i], Owner: i}
	}
	return demands
}

// judged returns the members to which a scenario applies. Of a joint cast, those that already fail it are left out.
func (c *cast) judged(name finding.Scenario, applies func(*member) bool) []int {
	var judged []int
	for i, m := range c.members {
		if c.plays(name) && !m.failed && applies(m) && (!c.joint() || m.verdict(name) != finding.Always && !c.unjudged[m]) {
			judged = append(judged, i)
		}
	}
	return judged
}

// inTurn returns the moves that the members offer. The parts of a joint cast take turns, each until it has settled:
// they only compete for room, so that loses no packing.
func (c *cast) inTurn(offer func(moves []placement.Move, p *placement.CycleState, i int) []placement.Move) func([]placement.Move, *placement.CycleState) []placement.Move {
	parts := c.parts
	if parts == nil {
		parts = [][]int{nil}
		for i := range c.members {
			parts[0] = append(parts[0], i)
		}
	}
	return func(moves []placement.Move, p *placement.CycleState) []placement.Move {
		for _, part := range parts {
			for _, i := range part {
				moves = offer(moves, p, i)
			}
			if len(moves) > 0 {
				break
			}
		}
		return moves
	}
}

// fill returns the game in which each member's pods are placed until it has its count.
func (c *cast) fill(counts []int, merged bool) placement.Transitions {
	return placement.Transitions{
		Length: sum(counts), Merged: merged,
		Moves: c.inTurn(func(moves []placement.Move, p *placement.CycleState, i int) []placement.Move {
			if p.Count(i) < counts[i] {
				return p.Placements(moves, i)
			}
			return moves
		}),
	}
}

// crowd returns the crowd of so many pods of each member. It takes those that can be installed to last, so a proof for
// a member that waits for others is good only with theirs.
func (c *cast) crowd(counts []int) placement.Competitors {
	crowd := placement.Competitors{Pods: slices.Clone(counts), Lasting: make([]bool, len(counts))}
	for i, m := range c.members {
		crowd.Lasting[i] = !m.failed && counts[i] > 0
	}
	return crowd
}

// neverStuck proves that all of member i's pods in a crowd are placed.
func neverStuck(model *placement.Model, from *placement.Trace, i int, crowd placement.Competitors) bool {
	crowd.Pods = slices.Clone(crowd.Pods)
	crowd.Pods[i]--
	return crowd.Pods[i] < 0 || model.NeverStuck(from, i, crowd)
}

// installsCalmly proves that no pod of a crowd waits at the end of an install.
func installsCalmly(model *placement.Model, crowd placement.Competitors) bool {
	for i := range crowd.Pods {
		if !neverStuck(model, model.Start(), i, crowd) {
			return false
		}
	}
	return true
}

// withoutBelow returns the board without the pods that a priority can preempt: itself, if it has none. An install must
// leave the unit's own DaemonSets their room, or they would be the ones to fail.
func withoutBelow(board *placement.Snapshot, priority int32, installing bool) *placement.Snapshot {
	return board.Without(func(pod *cluster.Pod, owner cluster.Owner) bool {
		return pod.Priority < priority && (!installing || owner != cluster.Owner{})
	})
}

// preemptFor gives the cast the room that its members take from the inventory's pods.
func (c *cast) preemptFor(preempts func(*member) bool) {
	if at := slices.IndexFunc(c.members, preempts); at >= 0 {
		highest := c.members[at].Pod.Priority
		for _, m := range c.members {
			if preempts(m) {
				highest = max(highest, m.Pod.Priority)
			}
		}
		c.board = withoutBelow(c.board, highest, true)
	}
}

func sum(counts []int) int {
	total := 0
	for _, n := range counts {
		total += n
	}
	return total
}
