package placement

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A CycleState is a cluster state with the counts by domain that the filters look up, like what kube-scheduler's PreFilter
// plugins store for a scheduling cycle. It is valid until the next call of Model.At.
type CycleState struct {
	model *Model
	state clusterState
	// merged is Transitions.Merged: Placements offers only one of the nodes that share a labelView, where it can.
	merged bool
	// pending is, by pod type, the number of Pending pods that Placements has found no node for.
	pending []int
	// only, if set, marks the pod types that Placements places.
	only   []bool
	counts []domainCounts
	fresh  []bool // by counter
	chosen []int  // by labelView: the index of its move
}

// domainCounts holds the counts of one counter in one state.
type domainCounts struct {
	byDomain []int // none for a domain with no node that counts
	// globalMin is the count of the emptiest of the domains.
	globalMin, total, domains int
}

// At returns the CycleState at the end of a trace.
func (m *Model) At(r *Trace) *CycleState { return m.cycle.load(m, r.state) }

func (cycle *CycleState) load(m *Model, s clusterState) *CycleState {
	if cycle.model == nil {
		cycle.model, cycle.counts, cycle.fresh = m, make([]domainCounts, len(m.counters)), make([]bool, len(m.counters))
		cycle.pending = make([]int, len(m.podTypes))
	}
	cycle.state, cycle.merged, cycle.only = s, false, nil
	clear(cycle.fresh)
	clear(cycle.pending)
	return cycle
}

func (cycle *CycleState) countsOf(c *counter) *domainCounts {
	t := &cycle.counts[c.number]
	if cycle.fresh[c.number] {
		return t
	}
	cycle.fresh[c.number] = true
	*t = domainCounts{byDomain: t.byDomain[:0], globalMin: math.MaxInt}
	for range c.topology.domains {
		t.byDomain = append(t.byDomain, none)
	}
	for _, entry := range cycle.state {
		if !entry.class.counted[c.number] {
			continue
		}
		count := entry.count[c.number]
		t.total += count * entry.nodes
		if c.topology.perNode {
			t.globalMin, t.domains = min(t.globalMin, count), t.domains+entry.nodes
		} else {
			domain := entry.class.domain[c.topology.number]
			t.byDomain[domain] = max(0, t.byDomain[domain]) + count*entry.nodes
		}
	}
	for _, count := range t.byDomain {
		if count != none {
			t.globalMin, t.domains = min(t.globalMin, count), t.domains+1
		}
	}
	return t
}

// countInDomain returns a counter's count in a node's domain.
func (cycle *CycleState) countInDomain(c *counter, s *nodeState) int {
	switch domain := s.class.domain[c.topology.number]; {
	case domain == none:
		return 0
	case c.topology.perNode:
		return s.count[c.number]
	default:
		return max(0, cycle.countsOf(c).byDomain[domain])
	}
}

// PackedTypes returns the pod types of the Part that is being run, or nil if this is not a Packing.
func (cycle *CycleState) PackedTypes() []int { return cycle.model.packedTypes }

// ownType turns the pod type that Transitions name into the model's. The two differ only in a Part.
func (cycle *CycleState) ownType(k int) int {
	if types := cycle.model.packedTypes; types != nil {
		return slices.Index(types, k)
	}
	return k
}

// Count returns the number of pods of type k that run.
func (cycle *CycleState) Count(k int) int {
	k = cycle.ownType(k)
	if k == none {
		return 0
	}
	return (&Trace{state: cycle.state}).Count(k)
}

// refusal runs a pod type's filters on a node, and returns the first that refuses.
func (cycle *CycleState) refusal(k int, s *nodeState) Refusal {
	for _, f := range cycle.model.podTypes[k].filters {
		if r := f.refusal(cycle, s); r.Reason != Fits {
			return r
		}
	}
	return Refusal{}
}

func (cycle *CycleState) fits(k int, s *nodeState) bool {
	return s.podsThatFit[k] > 0 && cycle.refusal(k, s).Reason == Fits
}

// Placements appends the ways to place a pod of type k: on each node that takes it, or else on a new one. pending is
// how many such pods wait, which decides what Karpenter launches.
func (cycle *CycleState) Placements(moves []Move, k, pending int) []Move {
	k = cycle.ownType(k)
	if cycle.only != nil && !cycle.only[k] {
		return moves
	}
	before := len(moves)
	cycle.chosen = cycle.chosen[:0]
	for _, c := range cycle.state {
		if !cycle.fits(k, c.nodeState) {
			continue
		}
		view := c.class.labelView.number
		if !cycle.merged || !cycle.model.interchangeable(k, c.class) {
			moves = append(moves, cycle.placement(k, c.nodeState))
			continue
		}
		for len(cycle.chosen) <= view {
			cycle.chosen = append(cycle.chosen, none)
		}
		if at := cycle.chosen[view]; at == none {
			cycle.chosen[view], moves = len(moves), append(moves, cycle.placement(k, c.nodeState))
		} else if fillsBefore(c.nodeState, moves[at].from) {
			moves[at] = cycle.placement(k, c.nodeState)
		}
	}
	if cycle.model.options.withoutResources { // the Packing may yet find no room on those nodes
		cycle.pending[k] = pending
	} else if len(moves) == before {
		moves = cycle.growth(moves, k)
		cycle.pending[k] = pending
		if cycle.model.podTypes[k].OneByOne {
			cycle.pending[k] = 1
		}
	}
	return moves
}

// moves appends all the moves of a state. Karpenter waits for a batch to fill, so it acts only once the scheduler has placed
// all that it can. random is as for launches.
func (cycle *CycleState) moves(moves []Move, transitions Transitions, random *rand.Rand) []Move {
	moves = transitions.Moves(moves, cycle)
	if !cycle.model.Launches() || slices.Max(cycle.pending) == 0 ||
		slices.ContainsFunc(moves, func(move Move) bool { return move.Action == Place && !move.Grows }) {
		return moves
	}
	return cycle.launches(moves, transitions.Gradual, random)
}

// interchangeable reports whether, for a pod of type k, a node of class c is as good as any other with its labelView. No
// constraint may count the pod by hostname. Also, the node must never run out of resources, or all pods must have one size.
func (m *Model) interchangeable(k int, c *equivalenceClass) bool {
	return !m.podTypes[k].byNode &&
		(c.unconstrained || m.oneSize && !slices.ContainsFunc(m.podTypes, func(other *podType) bool { return other.byNode }))
}

// fillsBefore orders interchangeable nodes so that one is filled before the next is begun. Their state then depends only on
// how many pods they hold.
func fillsBefore(a, b *nodeState) bool {
	if a.class != b.class {
		return a.class.number < b.class.number
	}
	return a.podCount > b.podCount
}

func (cycle *CycleState) placement(k int, s *nodeState) Move {
	to := cycle.model.with(s, k)
	for _, volume := range cycle.model.podTypes[k].binds {
		if !volume.reuses(cycle) {
			to = cycle.model.with(to, volume.boundEntry)
		}
	}
	return Move{Action: Place, PodType: k, from: s, to: to, nodes: 1}
}

// Removals appends the ways to delete a pod of type k. If peers are given, it leaves one of the nodes that hold the
// most pods of those pod types, as when a ReplicaSet scales down.
func (cycle *CycleState) Removals(moves []Move, k int, peers ...int) []Move {
	k = cycle.ownType(k)
	before, most := len(moves), 0
	for _, c := range cycle.state {
		onNode := 0
		for _, j := range peers {
			onNode += c.pods[cycle.ownType(j)]
		}
		if c.pods[k] == 0 || onNode < most {
			continue
		}
		if onNode > most {
			moves, most = moves[:before], onNode
		}
		moves = append(moves, cycle.removal(k, c.nodeState))
	}
	return moves
}

func (cycle *CycleState) removal(k int, s *nodeState) Move {
	return Move{Action: Remove, PodType: k, from: s, to: cycle.model.without(s, k), nodes: 1}
}

// Eviction returns the move that evicts a pod of type k from the cordoned node, if that holds one.
func (cycle *CycleState) Eviction(k int) (Move, bool) {
	k = cycle.ownType(k)
	at := slices.IndexFunc(cycle.state, func(c nodeStateCount) bool { return c.class.condition == Draining && c.pods[k] > 0 })
	if at < 0 {
		return Move{}, false
	}
	return cycle.removal(k, cycle.state[at].nodeState), true
}

// Joins reports whether a placement is on a node that holds a pod of type k.
func (move Move) Joins(k int) bool { return move.from.pods[k] > 0 }
