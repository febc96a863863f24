package placement

import (
	"cmp"
	"slices"
)

// Bound returns an upper bound on the pods of type k that can run, whichever nodes are added. from must have placed no pod,
// but may have drained or lost nodes. Spread constraints tighten the bound only if it has not, since the pods that survive a
// loss may break them.
//
// A bound above the sum of all Demand.Most means only "enough", because the model rounds such room away.
func (m *Model) Bound(from *Trace, k int) int {
	b := &bound{model: m, cycle: m.At(from), k: k, perNode: cmp.Or(m.podTypes[k].spreadPerNode, manyPods)}
	var zoneSpreads []*spreadFilter
	for _, f := range m.podTypes[k].filters {
		f, ok := f.(*spreadFilter)
		switch {
		case !ok || f.matching.weight[k] == 0 || from != m.start:
		case f.matching.topology.perNode:
			b.perNode = min(b.perNode, b.globalMin(f, byDomain(from.state, f.matching, b.on))+f.maxSkew)
			b.hostSpreads = append(b.hostSpreads, f)
		default:
			zoneSpreads = append(zoneSpreads, f)
		}
	}
	total := b.within(func(*labelView) bool { return true })
	for _, f := range m.podTypes[k].filters {
		if f, ok := f.(*antiAffinityFilter); ok && f.matching.weight[k] > 0 && !f.matching.topology.perNode {
			pods := b.within(func(v *labelView) bool { return v.domain[f.matching.topology.number] == none })
			for _, d := range b.domains(f.matching) {
				pods += min(1, d.places)
			}
			total = min(total, pods)
		}
	}
	for _, f := range zoneSpreads {
		// Only a domain that has a node from the start is sure to count toward the global minimum.
		var sure []domainPlaces
		domains := b.domains(f.matching)
		for domain, count := range b.cycle.countsOf(f.matching).byDomain {
			if count != none {
				sure = append(sure, domains[domain])
			}
		}
		total = min(total, spreadCapacity(f, domains, b.globalMin(f, sure)))
	}
	return total
}

// A bound holds what Bound has worked out so far.
type bound struct {
	model *Model
	cycle *CycleState
	k     int
	// perNode is the most matching pods on one node that hostSpreads allow.
	perNode     int
	hostSpreads []*spreadFilter
}

// on returns the most pods that an empty node takes.
func (b *bound) on(s *nodeState) int { return b.allowedOn(s, s.podsThatFit[b.k]) }

// allowedOn lowers the pods that a node has room for to what the constraints on its host allow.
func (b *bound) allowedOn(s *nodeState, pods int) int {
	for _, f := range b.model.podTypes[b.k].filters {
		if f, ok := f.(*antiAffinityFilter); ok && b.cycle.countInDomain(f.matching, s) > 0 {
			return 0
		}
	}
	if b.model.onePerNode(b.k, s.class.labelView) {
		pods = min(pods, 1)
	}
	if len(b.hostSpreads) == 1 {
		return max(0, min(pods, b.perNode-s.count[b.hostSpreads[0].matching.number]))
	}
	return min(pods, b.perNode)
}

// within returns the most pods on the nodes with some labelViews, those that could be added included.
func (b *bound) within(includes func(*labelView) bool) int {
	m, k, total := b.model, b.model.podTypes[b.k], 0
	for _, entry := range b.cycle.state {
		if includes(entry.class.labelView) {
			total += b.on(entry.nodeState) * entry.nodes
		}
	}
	lost := m.lostZone(b.cycle.state)
	for p := range m.snapshot.pools {
		var offers []int
		perNode := 0
		for _, s := range k.sites {
			if s.pool == &m.snapshot.pools[p] && includes(s.view) && (lost == none || s.view.domain[m.zones().number] != lost) {
				if allowed := b.allowedOn(m.emptyAt(s), manyPods); allowed > 0 {
					offers, perNode = append(offers, s.offers...), max(perNode, allowed)
				}
			}
		}
		pods := func(offer int) int64 { return int64(min(perNode, m.podsOn(offer, k.request, nil))) }
		total += int(min(manyPods, m.snapshot.mostAdded(&m.snapshot.pools[p], offers, pods)))
	}
	return total
}

// domains returns an entry for each domain of a counter's topology. One with no node or offer that counts stands for none.
func (b *bound) domains(c *counter) []domainPlaces {
	domains := make([]domainPlaces, c.topology.domains)
	for domain := range domains {
		includes := func(v *labelView) bool { return v.counted[c.number] && v.domain[c.topology.number] == domain }
		count := b.cycle.countsOf(c).byDomain[domain]
		if count != none || slices.ContainsFunc(b.model.sites, func(s *site) bool { return includes(s.view) }) {
			domains[domain] = domainPlaces{places: b.within(includes), count: max(0, count), domains: 1}
		}
	}
	return domains
}

// globalMin returns an upper bound on a spread's global minimum, given some domains that always count.
func (b *bound) globalMin(f *spreadFilter, domains []domainPlaces) int {
	m := b.model
	if f.matching.topology.perNode && !m.Grows() && b.cycle.countsOf(f.matching).domains < f.minDomains {
		return 0
	}
	least := leastWhenFull(domains)
	for j, other := range m.podTypes {
		if j != b.k && (other.Owner != m.podTypes[b.k].Owner || !m.Alike(j, b.k)) {
			least += f.matching.weight[j] * other.Most // they raise the global minimum and use none of k's room
		}
	}
	if slices.ContainsFunc(m.sites, func(s *site) bool { return s.existing.count[f.matching.number] > 0 }) {
		return manyPods // so does each new node's DaemonSet
	}
	return least
}

// BoundAfterZoneLoss returns an upper bound on how many of some installed pods of type k run again after the loss of the
// zone that holds the most. It applies if their volumes hold them to their zones, or if a spread keeps counting the lost
// zone: its global minimum is then 0, and no other zone gets more than maxSkew.
func (m *Model) BoundAfterZoneLoss(k, pods int) int {
	usable := map[int]bool{}
	for _, c := range m.classes {
		if c.usable[k] {
			usable[m.zoneOf(c)] = true
		}
	}
	zones := len(usable)
	if usable[none] || zones == 0 {
		return pods
	}
	fewestLost := (pods + zones - 1) / zones
	if m.podTypes[k].pinnedToZones() {
		return pods - fewestLost
	}
	most := pods
	for _, f := range m.podTypes[k].filters {
		f, ok := f.(*spreadFilter)
		if !ok || f.matching.topology != m.zones() || f.matching.weight[k] == 0 || !f.admits(lossTaints) ||
			slices.ContainsFunc(m.classes, func(c *equivalenceClass) bool { return c.existing.count[f.matching.number] > 0 }) {
			continue
		}
		balanced, best := m.countsOwnPods(f, k) && !m.opensDomainAtStart(f.matching), 0
		for lost := fewestLost; lost <= pods; lost++ {
			fewest := 0
			if balanced {
				fewest = max(0, lost-f.maxSkew)
			}
			// The other zones take the most replacements if they are as uneven as can be.
			left, after := pods-lost-fewest*(zones-1), 0
			if left < 0 {
				break
			}
			for range zones - 1 {
				more := min(left, lost-fewest)
				left, after = left-more, after+max(fewest+more, f.maxSkew)
			}
			best = max(best, after)
		}
		most = min(most, best)
	}
	return most
}
