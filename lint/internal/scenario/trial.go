package scenario

import (
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A trial is one scenario for one cast, as a game with the ways in which it can start.
type trial struct {
	demands []placement.Demand
	// zones says that the game tells zones apart.
	zones bool
	goals []goal

	// installed is the count of each member in the states from which the game starts, or nil if it starts from nothing.
	installed []int
	// partial lets the game start from an install that fell short.
	partial bool
	// events, if set, gives what can happen to an install before the game. All must be survived.
	events func(*placement.Model, *placement.Trace) []*placement.Trace
	game   placement.Transitions
	// fit is how far a goal has come at the end of a run. It is below 0 if the run does not count.
	fit func(model *placement.Model, end *placement.Trace, g goal) int

	// holds proves that a goal is always met, and bound gives a fit that it never passes. Either may be nil.
	// With calm, holds must also prove that no pod ever waits, and so that no autoscaler has cause to act.
	holds func(model *placement.Model, g goal, calm bool) bool
	bound func(model *placement.Model, g goal) int
	// shortage proves that no run meets all goals. It may be nil.
	shortage func() (placement.Shortage, bool)
}

// A goal is what a member wants of a trial.
type goal struct{ member, kind, want int }

func goalsOf(judged, want []int) []goal {
	goals := make([]goal, len(judged))
	for g, i := range judged {
		goals[g] = goal{i, i, want[i]}
	}
	return goals
}

func placed(_ *placement.Model, end *placement.Trace, g goal) int { return end.Count(g.kind) }

// A ruling is the verdict on a goal, with its evidence.
type ruling struct {
	goal
	verdict finding.Verdict
	fit     int
	// limit is set, with Always, if the most that can run is only known to lie between fit and it.
	limit int
	// end is a run that fails, in model.
	model *placement.Model
	end   *placement.Trace
	// jointly says that the member can succeed, but not with all the others, and shortage may say why.
	jointly  bool
	shortage *placement.Shortage
	// excused marks a failure that another member's finding accounts for.
	excused bool
	// preempts says that the verdict is after evicting pods of the inventory, and mightPreempt that it could be better,
	// were the pod's unknown priority high enough.
	preempts, mightPreempt bool
}

func (r *ruling) failed() bool { return r.verdict == finding.Always || r.verdict == finding.Possible }

func (r *ruling) betterThan(other *ruling) bool {
	order := []finding.Verdict{finding.Always, finding.Possible, finding.Undecided, finding.Holds}
	mine, theirs := slices.Index(order, r.verdict), slices.Index(order, other.verdict)
	return mine > theirs || r.verdict == finding.Always && other.verdict == finding.Always && r.fit > other.fit
}

// decide rules on each goal of a trial. It returns nothing if the trial has no start. A pod that fails gets the room of
// the inventory's pods of a lower priority, as it would by preemption.
func (c *cast) decide(t *trial) []ruling {
	if len(t.goals) == 0 {
		return nil
	}
	rulings := c.decideOn(c.board, t)
	byPriority := map[int32][]ruling{}
	for g := range rulings {
		r, m := &rulings[g], c.members[rulings[g].member]
		if !r.failed() || m.NeverPreempts {
			continue
		}
		if c.joint() { // its board has had its preemptions
			r.mightPreempt = m.PriorityUnknown && (t.installed != nil || len(c.cluster.Pods) > 0)
			continue
		}
		priority := m.Pod.Priority
		if m.PriorityUnknown {
			priority = math.MaxInt32
		}
		if _, ok := byPriority[priority]; !ok {
			byPriority[priority] = nil
			if board := withoutBelow(c.board, priority, t.installed == nil); board != c.board {
				byPriority[priority] = c.decideOn(board, t)
			}
		}
		switch relieved := byPriority[priority]; {
		case relieved == nil || !relieved[g].betterThan(r):
		case m.PriorityUnknown:
			r.mightPreempt = true
		default:
			*r = relieved[g]
			r.preempts = true
		}
	}
	return rulings
}

// decideOn goes from cheap to dear: a proof with no new node, a proof with them, then the search.
func (c *cast) decideOn(board *placement.Snapshot, t *trial) []ruling {
	options := placement.Options{Zones: t.zones}
	if board.CanGrow() && t.holds != nil && !c.joint() {
		if s := c.newSearch(t, c.compile(board, t.demands, options)); s.prove(true) {
			return s.rulings()
		}
	}
	options.Grow = board.CanGrow()
	if c.joint() && c.packsInSomeSize(board, t) {
		return nil
	}
	rulings := c.newSearch(t, c.compile(board, t.demands, options)).run()
	if !slices.ContainsFunc(rulings, atLimit) {
		return rulings
	}
	// Karpenter sizes nodes for all the pods that wait, so it gets the benefit of whichever size goes furthest.
	for _, options.Size = range board.Sizes() {
		if other := c.newSearch(t, c.compile(board, t.demands, options)).run(); improves(other, rulings) {
			rulings = other
		}
		if !slices.ContainsFunc(rulings, func(r ruling) bool { return r.verdict != finding.Holds }) {
			break
		}
	}
	return rulings
}

// packsInSomeSize tries a few runs with each size of new node, from the largest, as those waste least of a pool's limits.
func (c *cast) packsInSomeSize(board *placement.Snapshot, t *trial) bool {
	for _, size := range slices.Backward(board.Sizes()) {
		s := c.newSearch(t, c.compile(board, t.demands, placement.Options{Zones: t.zones, Grow: true, Size: size}))
		if s.sample(0, placement.MostAllocated+1, c.budget()); s.seen.won {
			return true
		}
	}
	return false
}

func atLimit(r ruling) bool {
	return r.failed() && r.model.Grows() && slices.ContainsFunc(r.model.Lay(r.end, false).Explain(r.kind).Pools,
		func(p placement.PoolRefusing) bool { return p.Reason == placement.Fits })
}

// improves reports whether some goal fares better and none worse.
func improves(rulings, over []ruling) bool {
	better := false
	for g := range min(len(rulings), len(over)) {
		if over[g].betterThan(&rulings[g]) {
			return false
		}
		better = better || rulings[g].betterThan(&over[g])
	}
	return better
}
