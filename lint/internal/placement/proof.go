package placement

import "slices"

// Competitors is an upper bound on the pods that run while one more pod is Pending, with what is known about them.
type Competitors struct {
	// Pods is, by Demand.Owner, the most pods of all its revisions together.
	Pods []int
	// SureToRun marks the owners that have all their pods running at the end of every trace.
	SureToRun []bool
	// Installed is, by owner, how many pods are known to have run before the scenario began.
	Installed []int
	// Surge is how many more pods than Pods the Pending pod's owner may have had earlier.
	Surge int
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
	p, ok := m.newProof(from, k, competitors)
	if !ok {
		return false
	}
	p.addNodes()
	return slices.ContainsFunc(p.measures(), p.holds)
}

// newProof returns false if the proof cannot handle one of the pod's filters.
func (m *Model) newProof(from *Trace, k int, competitors Competitors) (*proof, bool) {
	p := &proof{model: m, from: from, k: k, competitors: competitors, cycle: m.At(from), lostZone: m.lostZone(from.state)}
	for j := range m.podTypes {
		p.shared = append(p.shared, p.sharesNodes(j))
	}
	return p, p.sortFilters()
}

type proof struct {
	model       *Model
	from        *Trace
	cycle       *CycleState
	k           int
	competitors Competitors
	lostZone    int
	// shared caches sharesNodes.
	shared []bool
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
			if !p.targetsEverywhere(f) {
				p.crossNode = append(p.crossNode, f)
			}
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

func (p *proof) holds(measure measure) bool {
	room := measure(p.perNode)
	if p.volumeBound {
		return p.boundVolumesFit(room)
	}
	var (
		spreads    []*spreadFilter
		affinities []*affinityFilter
	)
	for _, f := range p.crossNode {
		switch f := f.(type) {
		case *spreadFilter:
			spreads = append(spreads, f)
		case *affinityFilter:
			affinities = append(affinities, f)
		}
	}
	switch {
	case len(p.crossNode) == 0:
		return p.enoughCapacity(room, nil) || p.someHostSpread(measure, p.spreadHolds)
	case len(spreads)+len(affinities) == 0:
		return p.antiAffinityHolds(room)
	case len(spreads) > 1 || len(affinities) > 1 || len(spreads)+len(affinities) < len(p.crossNode):
		return false
	case len(affinities) == 1:
		return p.affinityHolds(affinities[0], spreads, room)
	}
	return p.spreadHolds(spreads[0], room) ||
		p.someHostSpread(measure, func(host *spreadFilter, room capacity) bool { return p.nestedSpreadsHold(spreads[0], host, room) })
}

// someHostSpread tries a proof for each spread over hosts, with a capacity that leaves that spread out. A measure can only
// simplify such a spread to at most maxSkew pods on a node.
func (p *proof) someHostSpread(measure measure, holds func(*spreadFilter, capacity) bool) bool {
	for i, f := range p.perNode {
		if f, ok := f.(*spreadFilter); ok && !p.model.Grows() && holds(f, measure(slices.Delete(slices.Clone(p.perNode), i, i+1))) {
			return true
		}
	}
	return false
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
	if among == nil {
		total += p.unitsWithinLimits(room)
	}
	return total > p.sum(func(j int) int { return room.consumed[j] })
}
