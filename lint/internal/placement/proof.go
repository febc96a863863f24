package placement

import "slices"

// A Competitors bounds the pods that run while another waits.
type Competitors struct {
	// Pods is the most that each owner has, whatever their revisions.
	Pods []int
	// Lasting marks the owners that are sure to have a pod once the run has settled.
	Lasting []bool
	// Displaced says that pods have been deleted, and have left their claims behind.
	Displaced bool
	// Balanced says that the pods that are missing were all on one node, and that no other has moved since the install.
	Balanced bool
	// Outage says that a node or a zone is out of use, which may be one that was added.
	Outage bool
}

// NeverStuck proves that a pod of kind k has a node in every state with that crowd, on the nodes as they are at the end
// of a run that has placed nothing. It looks at no order of placements, so false proves nothing.
//
// It counts the places that empty nodes have for the pod, and takes away the most that the crowd could spoil. One
// constraint across nodes can be weighed against what is left; with more, the search has to decide.
func (m *Model) NeverStuck(from *Trace, k int, crowd Competitors) bool {
	p := &proof{model: m, from: from, k: k, crowd: crowd, position: m.At(from)}
	if !p.sortFilters() {
		return false
	}
	p.addNodes()
	return slices.ContainsFunc(p.measures(), p.holds)
}

type proof struct {
	model    *Model
	from     *Trace
	position *CycleState
	k        int
	crowd    Competitors
	// fixed are filters that no pod of the crowd changes, local those that look at one node, and wide all others.
	fixed, local, wide []filter
	// pinned says that the pod may have to go to the zone of a volume.
	pinned bool
	// nodes are those that exist, and those that can be added without limit. limited are the other sorts on offer.
	nodes   []cell
	limited []*class
}

// sortFilters returns false if the kind has a filter that the proof cannot weigh.
func (p *proof) sortFilters() bool {
	for _, f := range p.model.kinds[p.k].filters {
		switch f := f.(type) {
		case *volumeFilter:
			if f.taken != nil {
				return false
			}
			if f.bound != nil && (p.crowd.Displaced || f.Claim != "" && p.countedBy(f.attached) > 0) {
				p.pinned = true
			}
		case *exclusionFilter:
			p.sort(f, f.rivals, true)
		case *spreadFilter:
			if p.countedBy(f.matching)+p.position.tally(f.matching).total+f.self > f.maxSkew && !p.oneDomain(f) {
				p.sort(f, f.matching, !p.model.Grows())
			}
		case *affinityFilter:
			p.wide = append(p.wide, f)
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
		p.local = append(p.local, f)
	default:
		p.wide = append(p.wide, f)
	}
}

func (p *proof) oneDomain(f *spreadFilter) bool {
	return f.minDomains <= 1 && p.position.tally(f.matching).domains == 1 && !p.model.Grows()
}

// countedBy returns the most pods of the crowd that a counter can count.
func (p *proof) countedBy(c *counter) int {
	ever := -c.weight[p.k] // the pod that waits is not one of them
	for j, k := range p.model.kinds {
		ever += c.weight[j] * k.Most
	}
	return min(ever, p.sum(func(j int) int { return c.weight[j] }))
}

// sum adds up a cost over the crowd, taking each owner's dearest revision.
func (p *proof) sum(cost func(kind int) int) int {
	dearest := make([]int, len(p.crowd.Pods))
	for j, k := range p.model.kinds {
		dearest[k.Owner] = max(dearest[k.Owner], cost(j))
	}
	total := 0
	for owner, pods := range p.crowd.Pods {
		total += pods * dearest[owner]
	}
	return total
}

func (p *proof) addNodes() {
	// No more nodes are added than pods are placed.
	const endless = 1 << 20
	m, pods := p.model, 0
	for _, k := range m.kinds {
		pods += 2 * k.Most // each may be placed again
	}
	p.nodes = slices.Clone(p.from.state)
	for _, sizes := range p.position.offered(p.k) {
		if c := sizes[len(sizes)-1]; m.sureAllowance(c.pool) >= pods {
			p.nodes = append(p.nodes, cell{m.empty(c), endless})
		} else {
			p.limited = append(p.limited, c)
		}
	}
}

// sureAllowance returns how many nodes a pool can gain, whichever of its sizes they have.
func (m *Model) sureAllowance(pool *pool) int {
	least := plenty
	for _, c := range m.classes {
		if c.pool == pool {
			nodes, _ := m.allowance(nil, c)
			least = min(least, nodes)
		}
	}
	return least
}

func (p *proof) holds(measure measure) bool {
	if p.pinned {
		return p.pinsHold(measure(p.local))
	}
	if len(p.wide) == 0 {
		if p.enoughPlaces(measure(p.local), nil) {
			return true
		}
		// A spread over hosts was taken as a limit of maxSkew pods to a node. It can be the one to be weighed instead.
		for i, f := range p.local {
			if f, ok := f.(*spreadFilter); ok && !p.model.Grows() && p.spreadHolds(f, measure(slices.Delete(slices.Clone(p.local), i, i+1))) {
				return true
			}
		}
		return false
	}
	places := measure(p.local)
	switch f := p.wide[0].(type) {
	case *spreadFilter:
		return len(p.wide) == 1 && p.spreadHolds(f, places)
	case *affinityFilter:
		return len(p.wide) == 1 && p.affinityHolds(f, places)
	}
	return p.exclusionsHold(places)
}

// enoughPlaces reports whether the crowd must leave a place on the nodes that pass a test, or on any if there is none.
func (p *proof) enoughPlaces(places places, among func(*slot) bool) bool {
	total := 0
	for _, c := range p.nodes {
		if among == nil || among(c.slot) {
			total += places.on(c.slot) * c.nodes
		}
	}
	if among == nil && len(p.crowd.Pods) == 1 && !p.crowd.Outage { // all of a pool's allowance is there for this pod
		smallest := map[*pool]int{}
		for _, c := range p.limited {
			if n, ok := smallest[c.pool]; !ok || places.on(p.model.empty(c)) < n {
				smallest[c.pool] = places.on(p.model.empty(c))
			}
		}
		for pool, n := range smallest {
			total += n * p.model.sureAllowance(pool)
		}
	}
	return total > p.sum(func(j int) int { return places.spoil[j] })
}
