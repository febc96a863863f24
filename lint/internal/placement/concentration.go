package placement

import "slices"

// Confined reports whether the pods of kind k are all in one zone, or with byNode all on one node.
func (p *CycleState) Confined(k int, byNode bool) bool {
	var first *class
	for _, c := range p.state {
		if c.pods[k] == 0 {
			continue
		}
		if byNode && (first != nil || c.nodes > 1) {
			return false
		}
		if first == nil {
			first = c.class
		}
		if !byNode && (p.model.zoneOf(c.class) == none || p.model.zoneOf(c.class) != p.model.zoneOf(first)) {
			return false
		}
	}
	return true
}

// Separates proves that so many pods of kind k are never Confined.
func (m *Model) Separates(k, pods int, byNode bool) bool {
	if byNode && m.PerNode(k) < pods {
		return true
	}
	divides := func(c *counter) bool {
		return c.weight[k] > 0 && (c.topology == m.zones() || byNode && c.topology.perNode) &&
			!slices.ContainsFunc(m.classes, func(class *class) bool { return class.usable[k] && !c.topology.has(class) })
	}
	return slices.ContainsFunc(m.kinds[k].filters, func(f filter) bool {
		switch f := f.(type) {
		case *exclusionFilter:
			return divides(f.rivals)
		case *spreadFilter: // an empty domain keeps the least count at 0, if no other pod counts
			t, counted := m.At(m.start).tally(f.matching), 0
			for _, weight := range f.matching.weight {
				counted += weight
			}
			return divides(f.matching) && counted == 1 && t.total == 0 && max(t.domains, f.minDomains) > 1 && pods > f.maxSkew
		}
		return false
	})
}

// PerNode bounds the pods of kind k that one node can hold.
func (m *Model) PerNode(k int) int {
	most := 0
	for _, c := range m.classes {
		most = max(most, m.empty(c).spare[k])
	}
	return min(most, m.kinds[k].perNode)
}
