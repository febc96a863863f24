package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Part is one group of pod types in a Packing. No filter relates its pods to those of another part.
type Part struct {
	packing *Packing
	// demands are those of all parts, and Types lists the ones that belong to this part. The part's model numbers its pod
	// types as Types does, but Transitions go on using the indices of demands.
	demands  []Demand
	Types    []int
	model    *Model
	requests []request // by pod type of the model
	counts   []int     // by pod type of the model: the pods that run
	state    clusterState
	// stateNumbers has the nodeState.number of each node of the packing. With a pointer for every part and node, the garbage
	// collector would take longer than the packing.
	stateNumbers []int32
	// seen is how many of the packing's changes the part reflects.
	seen int
	// moves is the history of the part, for Replay.
	moves []packedMove
	// moveFrom is scratch: by nodeState.number, the index of the move that starts from that state.
	moveFrom []int
	// viewHasMove is scratch too: by labelView.number, whether a move starts from a node with that view.
	viewHasMove []bool
	// shapeViews caches the labelView.number of each of the packing's shapes.
	shapeViews []int
}

type packedMove struct {
	action        Action
	podType, node int
}

// NewPart adds a group to the packing, with no pods yet.
func (p *Packing) NewPart(demands []Demand, types []int) *Part {
	part := &Part{packing: p, demands: demands, Types: types, counts: make([]int, len(types))}
	for _, k := range types {
		part.requests = append(part.requests, p.requestOf(demands[k].Pod))
	}
	part.model = p.snapshot.Compile(part.ownDemands(), Options{Zones: true, Grow: p.snapshot.CanGrow(), withoutResources: true})
	part.model.packedTypes, part.state = types, part.model.start.state
	part.stateNumbers = make([]int32, p.firstAdded)
	for _, entry := range part.state {
		for _, nodes := range entry.class.nodeSets {
			for _, n := range nodes {
				part.stateNumbers[p.indexOf[n]] = int32(entry.number)
			}
		}
	}
	return part
}

// stateOf returns the state of node n of the packing.
func (part *Part) stateOf(n int) *nodeState { return part.model.numberedStates[part.stateNumbers[n]] }

// ownDemands returns the part's demands, with their owners numbered among them.
func (part *Part) ownDemands() []Demand {
	demands := make([]Demand, len(part.Types))
	for i, k := range part.Types {
		demands[i] = part.demands[k]
		demands[i].Owner = slices.Index(part.Types, demands[i].Owner)
	}
	return demands
}

// Cost returns the work of adding the part, in the unit of StepLimit.
func (part *Part) Cost() int { return part.model.Cost() }

// Freedom orders parts from the most restricted: by the fewest nodes and offers that one of their pod types can use, and
// then by whether a filter reads other pods. A spread over hosts comes before all, since one full node would hold it up.
func (part *Part) Freedom() int {
	freedom := manyPods
	for i, k := range part.model.podTypes {
		if slices.ContainsFunc(k.counters(), func(c *counter) bool { return c.spread != nil && c.topology.perNode }) {
			return 0
		}
		nodes := len(k.sites)
		for _, entry := range part.model.start.state {
			if entry.class.usable[i] {
				nodes += entry.nodes
			}
		}
		freedom = min(freedom, 2*nodes+1-min(1, len(k.filters)))
	}
	return freedom
}

// End returns a trace with the part's state. Its pod types are numbered as Types is.
func (part *Part) End() *Trace { return &Trace{state: part.state} }

// Count is End().Count, but quicker.
func (part *Part) Count(k int) int { return part.counts[k] }

// occupiedNodes returns the nodes on which the part has a pod, in order.
func (part *Part) occupiedNodes() []int {
	var nodes []int
	for _, move := range part.moves {
		if part.stateOf(move.node).podCount > 0 {
			nodes = append(nodes, move.node)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// Release gives back the room that the part's pods take. The part must not run again until that is rolled back.
func (part *Part) Release() {
	occupied := part.occupiedNodes()
	give := func(sign int) {
		for _, n := range occupied {
			for k, request := range part.requests {
				part.packing.nodes[n].take(request, -sign*part.stateOf(n).pods[k])
			}
		}
	}
	give(1)
	part.packing.undo = append(part.packing.undo, func() { give(-1) })
}

// Run makes moves until none is left. It deletes pods as early as it may, and adds a node only if no pod can be placed.
func (part *Part) Run(transitions Transitions, limit *StepLimit) {
	var moves []Move
	for {
		part.catchUp()
		cycle := part.model.cycle.load(part.model, part.state)
		moves = transitions.Moves(moves[:0], cycle)
		limit.charge(part.model, 2+2*(len(moves)+len(part.state)+len(part.packing.shapes))/entriesPerStep)
		if !part.remove(moves) && !part.place(moves) && !part.grow(cycle) {
			return
		}
	}
}

// catchUp adds to the part's state the nodes that have been added, drained or lost since it last ran.
func (part *Part) catchUp() {
	p, m := part.packing, part.model
	if part.seen == len(p.changes) {
		return
	}
	seen, nodes, state := part.seen, len(part.stateNumbers), part.state
	p.undo = append(p.undo, func() { part.seen, part.stateNumbers, part.state = seen, part.stateNumbers[:nodes], state })
	for _, n := range p.changes[seen:] {
		if n < len(part.stateNumbers) {
			part.apply(m.disruption(part.stateOf(n), 1, p.nodes[n].condition), n)
			continue
		}
		shape, pool := p.snapshot.nodes[p.nodes[n].source].shape, &p.snapshot.pools[p.snapshot.nodes[p.nodes[n].source].pool]
		sites := m.sitesOf[pool]
		s := sites[slices.IndexFunc(sites, func(s *site) bool { return p.snapshot.nodes[s.offers[0]].shape == shape })]
		empty := m.empty(m.classOf(s, s.offers[0]))
		part.stateNumbers = append(part.stateNumbers, int32(empty.number))
		part.state = part.state.after(Move{Grows: true, to: empty, nodes: 1})
	}
	part.seen = len(p.changes)
}

// apply makes a move on node n.
func (part *Part) apply(move Move, n int) {
	p, state, pods := part.packing, part.state, 0
	switch move.Action {
	case Place:
		pods = 1
	case Remove:
		pods = -1
	}
	part.state = state.after(move)
	part.setStateOf(n, move.to)
	part.moves = append(part.moves, packedMove{move.Action, move.PodType, n})
	request, from := part.requests[move.PodType], move.from
	p.nodes[n].take(request, pods)
	p.undo = append(p.undo, func() {
		part.state, part.moves = state, part.moves[:len(part.moves)-1]
		part.setStateOf(n, from)
		p.nodes[n].take(request, -pods)
	})
}

func (part *Part) setStateOf(n int, s *nodeState) {
	before := part.stateOf(n)
	for k := range part.counts {
		part.counts[k] += s.pods[k] - before.pods[k]
	}
	part.stateNumbers[n] = int32(s.number)
}

func (part *Part) remove(moves []Move) bool {
	at := slices.IndexFunc(moves, func(move Move) bool { return move.Action == Remove })
	if at >= 0 {
		part.apply(moves[at], part.firstOccupiedIn(moves[at].from))
	}
	return at >= 0
}

// firstOccupiedIn returns the first node that is in a state with pods. Only a node on which the part has made a move can be.
func (part *Part) firstOccupiedIn(s *nodeState) int {
	first := len(part.stateNumbers)
	for _, move := range part.moves {
		if move.node < first && int(part.stateNumbers[move.node]) == s.number {
			first = move.node
		}
	}
	return first
}

// place places a pod of the first type for which some node has room. The moves of one pod type are next to each other.
func (part *Part) place(moves []Move) bool {
	for len(moves) > 0 {
		end := slices.IndexFunc(moves, func(move Move) bool { return move.PodType != moves[0].PodType })
		if end < 0 {
			end = len(moves)
		}
		if part.placeOne(moves[:end]) {
			return true
		}
		moves = moves[end:]
	}
	return false
}

// placeOne takes one of the moves that place a pod type. It picks the shape with the largest share of room left, so that no
// zone or pool fills up before the others, and then one of its nodes by the packing's strategy.
func (part *Part) placeOne(moves []Move) bool {
	p, r := part.packing, part.requests[moves[0].PodType]
	part.moveFrom = slices.Grow(part.moveFrom[:0], len(part.model.nodeStates))[:len(part.model.nodeStates)]
	clear(part.moveFrom)
	clear(part.viewHasMove)
	for i, move := range moves {
		part.moveFrom[move.from.number] = i + 1
		view := move.from.class.labelView.number
		for len(part.viewHasMove) <= view {
			part.viewHasMove = append(part.viewHasMove, false)
		}
		part.viewHasMove[view] = true
	}
	best, bestShare := none, -1.0
	for i, shape := range p.shapes {
		if len(shape.nodes) == 0 || !part.model.namesNodes && !part.shapeHasMove(i) {
			continue
		}
		share := r.freeShare(shape)
		if share <= bestShare {
			continue
		}
		if n := part.nodeIn(shape, r); n != none {
			best, bestShare = n, share
		}
	}
	if best != none {
		part.apply(moves[part.moveFrom[part.stateNumbers[best]]-1], best)
	}
	return best != none
}

// shapeHasMove reports whether viewHasMove marks the view of the packing's shape i, which must have a node.
func (part *Part) shapeHasMove(i int) bool {
	for len(part.shapeViews) <= i {
		part.shapeViews = append(part.shapeViews, none)
	}
	if part.shapeViews[i] == none {
		part.shapeViews[i] = part.stateOf(part.packing.shapes[i].nodes[0]).class.labelView.number
	}
	view := part.shapeViews[i]
	return view < len(part.viewHasMove) && part.viewHasMove[view]
}

// nodeIn picks a node of a shape that has a move in moveFrom and room for a request, or returns none.
func (part *Part) nodeIn(shape *packedShape, r request) int {
	best, most := none, 0.0
	for _, n := range shape.nodes {
		if part.moveFrom[part.stateNumbers[n]] == 0 {
			continue
		}
		if pods := r.podsIn(part.packing.nodes[n].free); pods > most {
			best, most = n, pods
			if part.packing.strategy.Tight {
				break
			}
		}
	}
	return best
}

// grow adds a node for a Pending pod, in the site with the fewest nodes among those of the heaviest pools.
func (part *Part) grow(cycle *CycleState) bool {
	p, m := part.packing, part.model
	for k, pending := range cycle.pending {
		if pending == 0 {
			continue
		}
		sites := slices.Clone(m.podTypes[k].sites)
		nodes := func(s *site) int {
			if shape := p.shapeOf[p.snapshot.nodes[s.offers[0]].shape]; shape != nil {
				return len(shape.nodes)
			}
			return 0
		}
		slices.SortStableFunc(sites, func(a, b *site) int { return cmp.Or(cmp.Compare(b.pool.Weight, a.pool.Weight), nodes(a)-nodes(b)) })
		for _, s := range sites {
			if zone, ok := p.zoneOf(s.offers[0]); ok && zone == p.lostZone ||
				cycle.newNodeRefusal(k, m.classOf(s, s.offers[0]), cycle.offered(k)).Reason != Fits {
				continue
			}
			if offer := part.sizeFor(s, k, pending); offer != none {
				p.grow(offer)
				return true
			}
		}
	}
	return false
}

// sizeFor picks the offer of a site for some Pending pods, or returns none. It looks for the fewest CPUs that hold one zone's
// share of the pods, and then for the roomiest type of that size. Unless no smaller node holds the pod, a node takes only a part
// of what the limits still allow, which keeps some for the other zones and groups.
func (part *Part) sizeFor(s *site, k, pending int) int {
	const partsOfLimit, usualCPU = 4, 16_000
	p, perNode := part.packing, max(1, part.model.podTypes[k].perNode)
	left, parts := p.limitsLeft[p.snapshot.nodes[s.offers[0]].pool], partsOfLimit+2*(pending/perNode)
	wanted, leastCPU := float64(min((pending+cluster.UsualZones-1)/cluster.UsualZones, perNode)), int64(usualCPU)
	if p.strategy.SmallNodes {
		leastCPU = 0
	}
	columns, free := make([][]int64, len(p.resources)), make([]int64, len(p.resources))
	for r, name := range p.resources {
		columns[r] = p.snapshot.free[name]
	}
	cpuOf := func(n int) int64 { return p.snapshot.nodes[n].offer.Capacity[corev1.ResourceCPU] }
	best, most, bestAffordable := none, 0.0, 0
	for _, n := range s.offers {
		for r, column := range columns {
			free[r] = column[n]
		}
		pods, affordable := part.requests[k].podsIn(free), countFitting(left, p.snapshot.nodes[n].cost)
		switch {
		case pods == 0 || affordable == 0:
			continue
		case best == none:
		case cpuOf(n) == cpuOf(best): // a higher price buys more memory, as a rule
			if pods < most || affordable < bestAffordable {
				continue
			}
		case pods <= most || affordable < parts || most >= wanted && cpuOf(best) >= leastCPU:
			continue
		}
		best, most, bestAffordable = n, pods, affordable
	}
	return best
}

// Replay returns the part's history as a trace of an ordinary model, whose snapshot has the pods of all other parts. That
// model can explain why a pod is Pending.
func (part *Part) Replay() (*Model, *Trace) {
	p := part.packing
	mark := p.Mark()
	part.catchUp()
	part.Release()
	s, numbers := p.snapshot.Clone(), make([]int, len(p.nodes))
	for n, node := range p.nodes {
		numbers[n] = node.source
		if s.nodes[node.source].offer != nil {
			numbers[n] = len(s.nodes)
			s.grow(node.source)
		}
		for r, name := range p.resources {
			s.free[name][numbers[n]] = node.free[r]
		}
	}
	s.regroupNodes(nil)
	moves := slices.Clone(part.moves)
	p.Rollback(mark)

	m := s.Compile(part.ownDemands(), Options{Zones: true, Grow: s.CanGrow(), Size: 1})
	stateOf, trace := map[int]*nodeState{}, m.start
	for _, entry := range trace.state {
		for _, n := range slices.Concat(entry.class.nodeSets...) {
			stateOf[n] = entry.nodeState
		}
	}
	for _, packed := range moves {
		n := numbers[packed.node]
		var move Move
		switch packed.action {
		case Place:
			move = m.At(trace).placement(packed.podType, stateOf[n])
		case Remove:
			move = m.At(trace).removal(packed.podType, stateOf[n])
		default:
			move = m.disruption(stateOf[n], 1, p.nodes[packed.node].condition)
		}
		trace, stateOf[n] = trace.then(move), move.to
	}
	return m, trace
}
