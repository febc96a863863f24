package placement

import (
	"math"
	"slices"
)

// A CycleState is a state with the counts that the filters look up. It is valid until the model is asked for another.
type CycleState struct {
	model *Model
	state state
	// merged offers one node of each family, which is enough for a game that does not ask which node holds a pod.
	merged  bool
	tallies []tally
	fresh   []bool // by counter
	chosen  []int  // by family: a cell
}

// A tally is a counter's counts in a state.
type tally struct {
	byDomain []int // none for a domain with no node that counts
	// least is the count of the emptiest of the domains.
	least, total, domains int
}

// At returns the position at the end of a run.
func (m *Model) At(r *Trace) *CycleState { return m.position.load(m, r.state) }

func (p *CycleState) load(m *Model, s state) *CycleState {
	if p.model == nil {
		p.model, p.tallies, p.fresh = m, make([]tally, len(m.counters)), make([]bool, len(m.counters))
	}
	p.state, p.merged = s, false
	clear(p.fresh)
	return p
}

func (p *CycleState) tally(c *counter) *tally {
	t := &p.tallies[c.number]
	if p.fresh[c.number] {
		return t
	}
	p.fresh[c.number] = true
	*t = tally{byDomain: t.byDomain[:0], least: math.MaxInt}
	for range c.topology.domains {
		t.byDomain = append(t.byDomain, none)
	}
	for _, cell := range p.state {
		if !cell.class.counted[c.number] {
			continue
		}
		count := cell.count[c.number]
		t.total += count * cell.nodes
		if c.topology.perNode {
			t.least, t.domains = min(t.least, count), t.domains+cell.nodes
		} else {
			domain := cell.class.domain[c.topology.number]
			t.byDomain[domain] = max(0, t.byDomain[domain]) + count*cell.nodes
		}
	}
	for _, count := range t.byDomain {
		if count != none {
			t.least, t.domains = min(t.least, count), t.domains+1
		}
	}
	return t
}

// near returns a counter's count in a node's domain.
func (p *CycleState) near(c *counter, s *slot) int {
	switch domain := s.class.domain[c.topology.number]; {
	case domain == none:
		return 0
	case c.topology.perNode:
		return s.count[c.number]
	default:
		return max(0, p.tally(c).byDomain[domain])
	}
}

// Count returns the number of pods of kind k that run.
func (p *CycleState) Count(k int) int { return (&Trace{state: p.state}).Count(k) }

// refusal runs a kind's filters on a node, and returns the first that refuses.
func (p *CycleState) refusal(k int, s *slot) Refusal {
	for _, f := range p.model.kinds[k].filters {
		if r := f.refusal(p, s); r.Reason != Fits {
			return r
		}
	}
	return Refusal{}
}

func (p *CycleState) fits(k int, s *slot) bool {
	return s.spare[k] > 0 && p.refusal(k, s).Reason == Fits
}

// Placements appends the ways to place a pod of kind k: on each node that takes it, or else on a new one.
func (p *CycleState) Placements(moves []Move, k int) []Move {
	before := len(moves)
	p.chosen = p.chosen[:0]
	for _, c := range p.state {
		if !p.fits(k, c.slot) {
			continue
		}
		family := c.class.view.number
		if !p.merged || !p.model.interchangeable(k, c.class) {
			moves = append(moves, p.placement(k, c.slot))
			continue
		}
		for len(p.chosen) <= family {
			p.chosen = append(p.chosen, none)
		}
		if at := p.chosen[family]; at == none {
			p.chosen[family], moves = len(moves), append(moves, p.placement(k, c.slot))
		} else if fillsBefore(c.slot, moves[at].from) {
			moves[at] = p.placement(k, c.slot)
		}
	}
	if len(moves) == before {
		moves = p.growth(moves, k)
	}
	return moves
}

// interchangeable reports whether, for a pod of kind k, a node is as good as any other of its family: those with the
// same view. Nothing may count the pod by node, and the node's room must be ample, or add up with the others'.
func (m *Model) interchangeable(k int, c *class) bool {
	return !m.kinds[k].byNode && (c.roomy || m.oneSize && !slices.ContainsFunc(m.kinds, func(other *kind) bool { return other.byNode }))
}

// fillsBefore orders the nodes of a family so that one is filled before the next is begun, which makes the family's
// state a function of how many pods it holds.
func fillsBefore(a, b *slot) bool {
	if a.class != b.class {
		return a.class.number < b.class.number
	}
	return a.crowd > b.crowd
}

func (p *CycleState) placement(k int, s *slot) Move {
	to := p.model.with(s, k)
	for _, volume := range p.model.kinds[k].binds {
		if !volume.reuses(p) {
			to = p.model.with(to, volume.mark)
		}
	}
	return Move{Action: Place, Kind: k, from: s, to: to, nodes: 1}
}

// Removals appends the ways to delete a pod of kind k. If peers are given, it leaves one of the nodes that hold the
// most pods of those kinds, as when a ReplicaSet scales down.
func (p *CycleState) Removals(moves []Move, k int, peers ...int) []Move {
	before, most := len(moves), 0
	for _, c := range p.state {
		crowd := 0
		for _, j := range peers {
			crowd += c.pods[j]
		}
		if c.pods[k] == 0 || crowd < most {
			continue
		}
		if crowd > most {
			moves, most = moves[:before], crowd
		}
		moves = append(moves, p.removal(k, c.slot))
	}
	return moves
}

func (p *CycleState) removal(k int, s *slot) Move {
	return Move{Action: Remove, Kind: k, from: s, to: p.model.without(s, k), nodes: 1}
}

// Eviction returns the move that evicts a pod of kind k from the cordoned node, if that holds one.
func (p *CycleState) Eviction(k int) (Move, bool) {
	at := slices.IndexFunc(p.state, func(c cell) bool { return c.class.condition == Draining && c.pods[k] > 0 })
	if at < 0 {
		return Move{}, false
	}
	return p.removal(k, p.state[at].slot), true
}

// Joins reports whether a placement is on a node that holds a pod of kind k.
func (move Move) Joins(k int) bool { return move.from.pods[k] > 0 }
