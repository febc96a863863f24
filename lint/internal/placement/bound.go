package placement

import "slices"

// Bound returns a number that the pods of kind k cannot pass, on the nodes as they are at the end of a run that has
// placed nothing. Spread constraints are heeded only at the model's start: pods that a loss leaves may break them.
// A bound above the sum of the kinds' Most says nothing, as the model keeps no room beyond that.
func (m *Model) Bound(from *Trace, k int) int {
	kind, p := m.kinds[k], m.At(from)
	on := func(s *slot) int {
		for _, f := range kind.filters {
			if f, ok := f.(*exclusionFilter); ok && p.near(f.rivals, s) > 0 {
				return 0
			} else if ok && f.rivals.topology.perNode && m.alone(k, s.class.view) {
				return min(1, s.spare[k])
			}
		}
		if slices.Contains(kind.clashes, k) {
			return min(1, s.spare[k])
		}
		return s.spare[k]
	}
	nodes, total := slices.Clone(from.state), 0
	for _, c := range nodes {
		total += on(c.slot) * c.nodes
	}
	offers, places := map[*pool][]int{}, map[int]int64{}
	for _, c := range slices.Concat(p.offered(k)...) {
		n, _ := m.allowance(nil, c)
		nodes = append(nodes, cell{m.empty(c), min(n, 2*kind.Most)})
		offers[c.pool], places[c.offer] = append(offers[c.pool], c.offer), int64(on(m.empty(c)))
	}
	for pool, offers := range offers {
		total += int(min(plenty, m.board.mostAdded(pool, offers, func(offer int) int64 { return places[offer] })))
	}
	for _, f := range kind.filters {
		switch f := f.(type) {
		case *exclusionFilter:
			if f.rivals.weight[k] > 0 {
				total = min(total, onePerDomain(nodes, f.rivals, on))
			}
		case *spreadFilter:
			if f.matching.weight[k] > 0 && from == m.start && !m.Grows() {
				total = min(total, m.spreadBound(f, k, byDomain(nodes, f.matching, on)))
			}
		}
	}
	return total
}

func onePerDomain(nodes []cell, c *counter, on func(*slot) int) int {
	total := 0
	for _, d := range byDomain(nodes, c, on) {
		total += d.domains * min(1, d.places)
	}
	for _, cell := range nodes {
		if !c.topology.has(cell.class) {
			total += on(cell.slot) * cell.nodes
		}
	}
	return total
}

func (m *Model) spreadBound(f *spreadFilter, k int, domains []domainPlaces) int {
	least := leastWhenFull(domains)
	for j, other := range m.kinds {
		if j != k && (other.Owner != m.kinds[k].Owner || !m.Alike(j, k)) {
			least += f.matching.weight[j] * other.Most // they can lift the least without using k's places
		}
	}
	return spreadCapacity(f, domains, least)
}
