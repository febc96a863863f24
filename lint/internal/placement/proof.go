package placement

import "slices"

// Competitors is an upper bound on the pods that run while one more pod is Pending, with what is known about them.
type Competitors struct {
	// Pods is, by Demand.Owner, the most pods of all its revisions together.
	Pods []int
	// SureToRun marks the owners that have at least one running pod at the end of every trace.
	SureToRun []bool
	// Displaced says that pods have been deleted, so their replacements may have claims that are already bound.
	Displaced bool
	// Balanced says that the deleted pods were all on one node, and that no other pod has moved since the install.
	Balanced bool
	// Outage says that a node or a zone is out of use. It may be one that an autoscaler added.
	Outage bool
}

// NeverStuck proves that some node takes a pod of type k, wherever the competitors are. from must have placed no pod, but
// may have drained or lost nodes. The proof ignores the order of placements, so false proves nothing.
//
// It counts the room that the empty nodes have for the pod, and subtracts the most that the competitors could use up. It can
// then take account of one constraint that spans nodes. With more of those, the search has to decide.
func (m *Model) NeverStuck(from *Trace, k int, competitors Competitors) bool {
	p := &proof{model: m, from: from, k: k, competitors: competitors, cycle: m.At(from)}
	if !p.sortFilters() {
		return false
	}
	p.addNodes()
	return slices.ContainsFunc(p.measures(), p.holds)
}

type proof struct {
	model       *Model
	from        *Trace
	cycle       *CycleState
	k           int
	competitors Competitors
	// The pod's filters are sorted into three lists. No competitor changes the answer of those in fixed. Those in perNode
	// have the hostname as their topology key. All others are in crossNode.
	fixed, perNode, crossNode []filter
	// volumeBound says that the pod's claim may already be bound, which restricts the pod to that volume's zone.
	volumeBound bool
	// nodes has the nodes that exist, and the offers of pools that cannot reach a limit. limited has the other offers.
	nodes   []nodeStateCount
	limited []*equivalenceClass
}

// sortFilters fills fixed, perNode and crossNode. It returns false if the proof cannot handle one of the filters.
func (p *proof) sortFilters() bool {
	for _, f := range p.model.podTypes[p.k].filters {
		switch f := f.(type) {
		case *volumeFilter:
			if f.taken != nil {
				return false
			}
			if f.bound != nil && (p.competitors.Displaced || f.Claim != "" && p.countedBy(f.attached) > 0) {
				p.volumeBound = true
			}
		case *antiAffinityFilter:
			p.sort(f, f.matching, true)
		case *spreadFilter:
			if p.countedBy(f.matching)+p.cycle.countsOf(f.matching).total+f.self > f.maxSkew && !p.oneDomain(f) {
				p.sort(f, f.matching, !p.model.Grows())
			}
		case *affinityFilter:
			p.crossNode = append(p.crossNode, f)
		default:
			return false
		}
	}
	return true
}

func (p *proof) sort(f filter, c *counter, canBeFixed bool) {
	switch {
	case canBeFixed && !c.moves():
		p.fixed = append(p.fixed, f)
	case c.topology.perNode:
		p.perNode = append(p.perNode, f)
	default:
		p.crossNode = append(p.crossNode, f)
	}
}

func (p *proof) oneDomain(f *spreadFilter) bool {
	return f.minDomains <= 1 && p.cycle.countsOf(f.matching).domains == 1 && !p.model.Grows()
}

// countedBy returns the most competitors that counter c can count.
func (p *proof) countedBy(c *counter) int {
	ever := -c.weight[p.k] // the Pending pod is not one of them
	for j, k := range p.model.podTypes {
		ever += c.weight[j] * k.Most
	}
	return min(ever, p.sum(func(j int) int { return c.weight[j] }))
}

// sum adds up a cost for each competitor. For an owner with several revisions, it takes the highest cost.
func (p *proof) sum(cost func(j int) int) int {
	largest := make([]int, len(p.competitors.Pods))
	for j, k := range p.model.podTypes {
		largest[k.Owner] = max(largest[k.Owner], cost(j))
	}
	total := 0
	for owner, pods := range p.competitors.Pods {
		total += pods * largest[owner]
	}
	return total
}

func (p *proof) addNodes() {
	// endless stands for an unlimited number of nodes. It is small enough to be multiplied by manyPods.
	const endless = 1 << 20
	m, pods := p.model, 0
	for _, k := range m.podTypes {
		pods += 2 * k.Most // each may be placed again
	}
	p.nodes = slices.Clone(p.from.state)
	for _, sizes := range p.cycle.offered(p.k) {
		if c := sizes[len(sizes)-1]; m.sureAllowance(c.pool) >= pods {
			p.nodes = append(p.nodes, nodeStateCount{m.empty(c), endless})
		} else {
			p.limited = append(p.limited, c)
		}
	}
}

// sureAllowance returns how many nodes a pool can gain within its limits, even if all have its largest size.
func (m *Model) sureAllowance(pool *pool) int {
	least := manyPods
	for _, c := range m.classes {
		if c.pool == pool {
			nodes, _ := m.allowance(nil, c)
			least = min(least, nodes)
		}
	}
	return least
}

func (p *proof) holds(measure measure) bool {
	if p.volumeBound {
		return p.boundVolumesFit(measure(p.perNode))
	}
	if len(p.crossNode) == 0 {
		if p.enoughCapacity(measure(p.perNode), nil) {
			return true
		}
		// A spread over hosts was simplified above to at most maxSkew pods on a node. Try the exact argument for it too.
		for i, f := range p.perNode {
			if f, ok := f.(*spreadFilter); ok && !p.model.Grows() &&
				p.spreadHolds(f, measure(slices.Delete(slices.Clone(p.perNode), i, i+1))) {
				return true
			}
		}
		return false
	}
	room := measure(p.perNode)
	switch f := p.crossNode[0].(type) {
	case *spreadFilter:
		return len(p.crossNode) == 1 && p.spreadHolds(f, room)
	case *affinityFilter:
		return len(p.crossNode) == 1 && p.affinityHolds(f, room)
	}
	return p.antiAffinityHolds(room)
}

// enoughCapacity reports whether the nodes have more units of capacity than the competitors can consume. If among is not
// nil, it selects the nodes that count.
func (p *proof) enoughCapacity(room capacity, among func(*nodeState) bool) bool {
	total := 0
	for _, c := range p.nodes {
		if among == nil || among(c.nodeState) {
			total += room.units(c.nodeState) * c.nodes
		}
	}
	if among == nil && len(p.competitors.Pods) == 1 && !p.competitors.Outage { // all of a pool's allowance is there for this pod
		smallest := map[*pool]int{}
		for _, c := range p.limited {
			if n, ok := smallest[c.pool]; !ok || room.units(p.model.empty(c)) < n {
				smallest[c.pool] = room.units(p.model.empty(c))
			}
		}
		for pool, n := range smallest {
			total += n * p.model.sureAllowance(pool)
		}
	}
	return total > p.sum(func(j int) int { return room.consumed[j] })
}
