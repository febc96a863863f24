package placement

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
)

// A Transitions gives the moves that a scenario allows. A run has settled when there are none.
type Transitions struct {
	// Moves appends the moves of a position.
	Moves func(moves []Move, p *CycleState) []Move
	// Length is about the number of pods that a run places.
	Length int
	// Merged says that it does not matter, in this game or after it, which of a domain's nodes holds a pod.
	Merged bool
}

// A StepLimit bounds a search by its steps, so that the same input gets the same answer on any machine.
type StepLimit struct {
	cancelled <-chan struct{}
	left      int
	meter     *atomic.Int64
}

// NewStepLimit returns a budget of so many steps, which is also spent once ctx is done. What is spent is added to meter.
func NewStepLimit(ctx context.Context, steps int, meter *atomic.Int64) *StepLimit {
	return &StepLimit{ctx.Done(), steps, meter}
}

// Spent reports whether no step is left.
func (b *StepLimit) Spent() bool {
	select {
	case <-b.cancelled:
		b.left = 0
	default:
	}
	return b.left <= 0
}

// charge spends some steps, and those that the model has taken to make slots since it was last charged for.
func (b *StepLimit) charge(m *Model, steps int) {
	steps, m.chargedSlots = steps+(len(m.slots)-m.chargedSlots)*(m.width+len(m.counters))/2, len(m.slots)
	b.left -= steps
	b.meter.Add(int64(steps))
}

// An Explorer visits the states of a game, each once, from any number of starts.
type Explorer struct {
	model  *Model
	game   Transitions
	budget *StepLimit
	seen   map[string]struct{}
}

// Explorer returns one that has visited nothing.
func (m *Model) Explorer(game Transitions, budget *StepLimit) *Explorer {
	return &Explorer{m, game, budget, map[string]struct{}{}}
}

// Explore calls settled for each way in which the game can settle from a run, but for those that it has already met.
// It returns false if it was cut short, by the budget or because settled returned false.
func (e *Explorer) Explore(from *Trace, settled func(*Trace) bool) bool {
	var (
		stack []*Trace
		moves []Move
		key   signature
	)
	visit := func(r *Trace) {
		key = r.state.sign(key[:0])
		if _, ok := e.seen[string(key)]; !ok {
			e.seen[string(key)] = struct{}{}
			stack = append(stack, r)
		}
	}
	for visit(from); len(stack) > 0; {
		if e.budget.Spent() {
			return false
		}
		r := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		p := e.model.At(r)
		p.merged = e.game.Merged
		moves = e.game.Moves(moves[:0], p)
		e.budget.charge(e.model, 1+e.model.width/8+(1+len(moves))*(8+len(r.state))/8) // each move makes a state, at a cost by its size
		if len(moves) == 0 && !settled(r) {
			return false
		}
		for _, move := range moves {
			visit(r.then(move))
		}
	}
	return true
}

// The first seeds of Sample have fixed habits. Later ones draw theirs.
const (
	// LeastAllocated picks the emptiest node, as the default scheduler tends to.
	LeastAllocated = iota
	// MostAllocated picks the node with the least room left.
	MostAllocated
)

// A habit is a way of choosing among moves: the weights of a score.
type habit struct {
	random *rand.Rand
	// crowd and spare weigh a node's pods and its room, class and kind a liking that is fixed for the run.
	crowd, spare, class, kind float64
	// haste is for removals: below 0 they wait until no pod can be placed. After burst placements they come first.
	haste float64
	burst int
	salt  uint64
}

func habitOf(seed, length int) habit {
	h := habit{random: rand.New(rand.NewPCG(uint64(seed), 0)), burst: plenty}
	switch seed {
	case LeastAllocated:
		h.crowd = -2
	case MostAllocated:
		h.crowd, h.spare = 2, -4
	default:
		pick := func(weights ...float64) float64 { return weights[h.random.IntN(len(weights))] }
		h.crowd, h.spare, h.class, h.kind = pick(-2, 0, 2), pick(-2, 0, 0, 2), pick(0, 1e3), pick(0, 1e6)
		h.haste, h.burst, h.salt = pick(-1e9, -1e9, 0, 1e9), h.random.IntN(length+1), h.random.Uint64()
	}
	return h
}

// liking returns a number from 0 to 1 that is fixed for a habit and a thing.
func (h *habit) liking(thing int) float64 {
	return float64(rand.NewPCG(h.salt, uint64(thing)).Uint64()>>11) / (1 << 53)
}

func (h *habit) score(move Move, placed int) float64 {
	score := h.random.Float64() + h.crowd*float64(move.from.crowd)
	if h.class != 0 {
		score += h.class * h.liking(move.from.class.view.number)
	}
	switch {
	case move.Action == Place:
		return score + h.spare*float64(min(move.from.spare[move.Kind], 100)) + h.kind*h.liking(plenty+move.Kind)
	case placed >= h.burst:
		return score + 1e9
	}
	return score + h.haste
}

// Sample plays a game from a run until it settles, with the habit that a seed gives. It charges the budget, but ends
// whatever is left of it.
func (m *Model) Sample(r *Trace, game Transitions, seed int, budget *StepLimit) *Trace {
	h := habitOf(seed, game.Length)
	var moves []Move
	for placed := 0; ; {
		if moves = game.Moves(moves[:0], m.At(r)); len(moves) == 0 {
			return r
		}
		budget.charge(m, 1+m.width/8+(len(moves)+len(r.state))/4)
		best, highest := moves[0], h.score(moves[0], placed)
		for _, move := range moves[1:] {
			if score := h.score(move, placed); score > highest {
				best, highest = move, score
			}
		}
		if r = r.then(best); best.Action == Place {
			placed++
		}
	}
}
