package placement

import "slices"

// Bound returns an upper bound on the pods of type k that can run. from must have placed no pod, but may have drained or
// lost nodes. Spread constraints tighten the bound only if it has not, since the pods that survive a loss may break them.
//
// A bound above the sum of all Demand.Most means only "enough", because the model rounds such room away.
func (m *Model) Bound(from *Trace, k int) int {
	pending, p := m.podTypes[k], m.At(from)
	on := func(s *nodeState) int {
		for _, f := range pending.filters {
			if f, ok := f.(*antiAffinityFilter); ok && p.countInDomain(f.matching, s) > 0 {
				return 0
			} else if ok && f.matching.topology.perNode && m.onePerNode(k, s.class.labelView) {
				return min(1, s.podsThatFit[k])
			}
		}
		if slices.Contains(pending.clashes, k) {
			return min(1, s.podsThatFit[k])
		}
		return s.podsThatFit[k]
	}
	nodes, total := slices.Clone(from.state), 0
	for _, c := range nodes {
		total += on(c.nodeState) * c.nodes
	}
	offers, places := map[*pool][]int{}, map[int]int64{}
	for _, c := range slices.Concat(p.offered(k)...) {
		n, _ := m.allowance(nil, c)
		nodes = append(nodes, nodeStateCount{m.empty(c), min(n, 2*pending.Most)})
		offers[c.pool], places[c.offer] = append(offers[c.pool], c.offer), int64(on(m.empty(c)))
	}
	for pool, offers := range offers {
		total += int(min(manyPods, m.snapshot.mostAdded(pool, offers, func(offer int) int64 { return places[offer] })))
	}
	for _, f := range pending.filters {
		switch f := f.(type) {
		case *antiAffinityFilter:
			if f.matching.weight[k] > 0 {
				total = min(total, onePerDomain(nodes, f.matching, on))
			}
		case *spreadFilter:
			if f.matching.weight[k] > 0 && from == m.start && !m.Grows() {
				total = min(total, m.spreadBound(f, k, byDomain(nodes, f.matching, on)))
			}
		}
	}
	return total
}

func onePerDomain(nodes []nodeStateCount, c *counter, on func(*nodeState) int) int {
	total := 0
	for _, d := range byDomain(nodes, c, on) {
		total += d.domains * min(1, d.places)
	}
	for _, entry := range nodes {
		if !c.topology.has(entry.class) {
			total += on(entry.nodeState) * entry.nodes
		}
	}
	return total
}

func (m *Model) spreadBound(f *spreadFilter, k int, domains []domainPlaces) int {
	least := leastWhenFull(domains)
	for j, other := range m.podTypes {
		if j != k && (other.Owner != m.podTypes[k].Owner || !m.Alike(j, k)) {
			least += f.matching.weight[j] * other.Most // they raise the global minimum and use none of k's room
		}
	}
	return spreadCapacity(f, domains, least)
}
