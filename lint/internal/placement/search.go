package placement

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
)

// Transitions gives the moves that a scenario allows in each state. A trace has ended when there are none.
type Transitions struct {
	// Moves appends the moves that are possible in a state.
	Moves func(moves []Move, p *CycleState) []Move
	// Length is about the number of pods that a trace places.
	Length int
	// Merged says that it never matters, in this scenario or after it, which node of a domain holds a pod. Explore then
	// fills the nodes of a domain in one fixed order, which leaves far fewer states.
	Merged bool
	// Gradual says that the pods may be created in several steps, as by a HorizontalPodAutoscaler.
	Gradual bool
}

// A StepLimit bounds a search by its steps, so that the same input gets the same answer on any machine.
type StepLimit struct {
	cancelled <-chan struct{}
	left      int
	total     *atomic.Int64
	// whole is set for a part of another limit.
	whole *StepLimit
}

// entriesPerStep is how many entries of a state can be copied or compared in about the time of one step.
const entriesPerStep = 8

// NewStepLimit returns a limit of a number of steps. It also counts as spent once ctx is done. The steps that are taken are
// added to total.
func NewStepLimit(ctx context.Context, steps int, total *atomic.Int64) *StepLimit {
	return &StepLimit{cancelled: ctx.Done(), left: steps, total: total}
}

// Part returns a limit of a fraction of the steps that are left. What it spends is spent of l too.
func (l *StepLimit) Part(numerator, denominator int) *StepLimit {
	return &StepLimit{cancelled: l.cancelled, left: l.left / denominator * numerator, total: l.total, whole: l}
}

// Spent reports whether no step is left.
func (l *StepLimit) Spent() bool {
	select {
	case <-l.cancelled:
		l.left = 0
	default:
	}
	return l.left <= 0
}

// charge spends some steps, and more for each node state that the model has created since the last charge. Creating one
// costs about half a step for each number that it stores.
func (l *StepLimit) charge(m *Model, steps int) {
	steps, m.chargedNodeStates = steps+(len(m.nodeStates)-m.chargedNodeStates)*(m.width+len(m.counters))/2, len(m.nodeStates)
	steps, m.unchargedWork = steps+m.unchargedWork, 0
	for part := l; part != nil; part = part.whole {
		part.left -= steps
	}
	l.total.Add(int64(steps))
}

// An Explorer is the exact search. It visits each reachable state once, from any number of starts.
type Explorer struct {
	model       *Model
	transitions Transitions
	limit       *StepLimit
	seen        map[string]struct{}
	key         signature // a reused buffer
}

// NewExplorer returns an Explorer for some transitions.
func (m *Model) NewExplorer(transitions Transitions, limit *StepLimit) *Explorer {
	return &Explorer{model: m, transitions: transitions, limit: limit, seen: map[string]struct{}{}}
}

// Explore calls settled with a trace to each final state that can be reached from a trace, except for states that the
// Explorer has already visited. It returns false if it stopped early: the step limit was spent, or settled returned false.
func (e *Explorer) Explore(from *Trace, settled func(*Trace) bool) bool {
	var (
		stack []*Trace
		moves []Move
		next  clusterState
	)
	if e.firstVisit(from.state) {
		stack = append(stack, from)
	}
	for len(stack) > 0 {
		if e.limit.Spent() {
			return false
		}
		r := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		p := e.model.At(r)
		p.merged = e.transitions.Merged
		moves = p.moves(moves[:0], e.transitions, nil)
		// Each move builds a state, which costs a step, and more for a long one.
		e.limit.charge(e.model, 1+e.model.width/entriesPerStep+(1+len(moves))*(entriesPerStep+len(r.state))/entriesPerStep)
		if len(moves) == 0 && !settled(r) {
			return false
		}
		for _, move := range moves {
			// Most moves lead to a state that has been seen, so a trace is made only for a new one.
			if move.launched != nil {
				if launched := r.then(move); e.firstVisit(launched.state) {
					stack = append(stack, launched)
				}
			} else if next = r.state.appendAfter(next[:0], move); e.firstVisit(next) {
				stack = append(stack, &Trace{r, move, slices.Clone(next)})
			}
		}
	}
	return true
}

// firstVisit marks a state as seen, and reports whether it was not before.
func (e *Explorer) firstVisit(state clusterState) bool {
	e.key = state.sign(e.key[:0])
	if _, ok := e.seen[string(e.key)]; ok {
		return false
	}
	e.seen[string(e.key)] = struct{}{}
	return true
}

// The first two seeds of Sample stand for fixed scorings, which only resemble the NodeResourcesFit strategies of the same
// names. Later seeds draw a scoring at random. A negative seed is LeastAllocated with other ties.
const (
	// LeastAllocated picks the emptiest node, as the default scheduler tends to.
	LeastAllocated = iota
	// MostAllocated picks the node with the least room left.
	MostAllocated
)

// A scoring is how Sample picks a move: it takes the move with the highest weighted sum, plus noise from 0 to 1.
type scoring struct {
	random *rand.Rand
	// The first two weights apply to the number of pods on the node, and to the number that still fit. The other two apply
	// to a random bias, fixed for the whole trace, toward some labelViews and some pod types.
	podCountWeight, roomWeight, viewWeight, podTypeWeight float64
	// removalWeight applies to deletions: if it is negative, they wait until no pod can be placed. Once the trace has
	// placementsBeforeRemovals placements, deletions come first.
	removalWeight            float64
	placementsBeforeRemovals int
	salt                     uint64
}

// The weights differ so much that each outranks all those before it. The noise in a score is below 1.
const (
	nodeWeight    = 2
	viewWeight    = 1e3
	podTypeWeight = 1e6
	removalWeight = 1e9
	// roomThatCounts caps a node's room in a score, to keep it below viewWeight.
	roomThatCounts = 100
)

func scoringOf(seed, length int) scoring {
	s := scoring{random: rand.New(rand.NewPCG(uint64(seed), 0)), placementsBeforeRemovals: manyPods}
	switch max(seed, LeastAllocated) {
	case LeastAllocated:
		s.podCountWeight = -nodeWeight
	case MostAllocated:
		s.podCountWeight, s.roomWeight = nodeWeight, -2*nodeWeight
	default:
		pick := func(weights ...float64) float64 { return weights[s.random.IntN(len(weights))] }
		s.podCountWeight = pick(-nodeWeight, 0, nodeWeight)
		s.roomWeight = pick(-nodeWeight, 0, 0, nodeWeight)
		s.viewWeight = pick(0, viewWeight)
		s.podTypeWeight = pick(0, podTypeWeight)
		s.removalWeight = pick(-removalWeight, -removalWeight, 0, removalWeight)
		s.placementsBeforeRemovals = s.random.IntN(length + 1)
		s.salt = s.random.Uint64()
	}
	return s
}

// bias returns a random number from 0 to 1 that is always the same for one scoring and one thing.
func (s *scoring) bias(thing int) float64 {
	const mantissaBits = 53
	return float64(rand.NewPCG(s.salt, uint64(thing)).Uint64()>>(64-mantissaBits)) / (1 << mantissaBits)
}

func (s *scoring) score(move Move, placed int) float64 {
	score := s.random.Float64() + s.podCountWeight*float64(move.from.podCount)
	if s.viewWeight != 0 {
		score += s.viewWeight * s.bias(move.from.class.labelView.number)
	}
	switch {
	case move.Action == Place:
		score += s.roomWeight * float64(min(move.from.podsThatFit[move.PodType], roomThatCounts))
		return score + s.podTypeWeight*s.bias(manyPods+move.PodType)
	case move.Action == Launch:
		return score
	case placed >= s.placementsBeforeRemovals:
		return score + removalWeight
	}
	return score + s.removalWeight
}

// Sample extends a trace until no move is left, picking moves by the scoring that seed stands for. It charges limit, but
// finishes the trace even if limit is spent.
func (m *Model) Sample(r *Trace, transitions Transitions, seed int, limit *StepLimit) *Trace {
	s := scoringOf(seed, transitions.Length)
	var moves []Move
	for placed := 0; ; {
		moves = m.At(r).moves(moves[:0], transitions, s.random)
		if len(moves) == 0 {
			return r
		}
		// Only one move is taken, so the others cost no more than two entries each.
		limit.charge(m, 1+m.width/entriesPerStep+2*(len(moves)+len(r.state))/entriesPerStep)
		best, highest := moves[0], s.score(moves[0], placed)
		for _, move := range moves[1:] {
			if score := s.score(move, placed); score > highest {
				best, highest = move, score
			}
		}
		r = r.then(best)
		if best.Action == Place {
			placed++
		}
	}
}
