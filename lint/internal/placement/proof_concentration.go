package placement

import "slices"

// Confined reports whether the pods of type k are all in one zone, or with byNode all on one node.
func (cycle *CycleState) Confined(k int, byNode bool) bool {
	var first *equivalenceClass
	for _, c := range cycle.state {
		if c.pods[k] == 0 {
			continue
		}
		if byNode && (first != nil || c.nodes > 1) {
			return false
		}
		if first == nil {
			first = c.class
		}
		if !byNode && (cycle.model.zoneOf(c.class) == none || cycle.model.zoneOf(c.class) != cycle.model.zoneOf(first)) {
			return false
		}
	}
	return true
}

// Separates proves that the constraints of pod type k keep a number of its pods from ever being Confined.
func (m *Model) Separates(k, pods int, byNode bool) bool {
	if byNode && m.PerNode(k) < pods {
		return true
	}
	divides := func(c *counter) bool {
		return c.weight[k] > 0 && (c.topology == m.zones() || byNode && c.topology.perNode) &&
			!slices.ContainsFunc(m.classes, func(class *equivalenceClass) bool { return class.usable[k] && !c.topology.has(class) })
	}
	return slices.ContainsFunc(m.podTypes[k].filters, func(f filter) bool {
		switch f := f.(type) {
		case *antiAffinityFilter:
			return divides(f.matching)
		case *spreadFilter: // an empty domain keeps the least count at 0, if no other pod counts
			t, counted := m.At(m.start).countsOf(f.matching), 0
			for _, weight := range f.matching.weight {
				counted += weight
			}
			return divides(f.matching) && counted == 1 && t.total == 0 && max(t.domains, f.minDomains) > 1 && pods > f.maxSkew
		}
		return false
	})
}

// LaunchesInSeveral reports whether Karpenter could launch nodes for pod type k in two zones, or with byNode at all.
func (m *Model) LaunchesInSeveral(k int, byNode bool) bool {
	zones := map[int]bool{}
	for _, s := range m.podTypes[k].sites {
		if s.pool.batches {
			zones[s.view.domain[m.zones().number]] = true
		}
	}
	return len(zones) > 1 || byNode && len(zones) > 0
}

// ShareNodePool reports whether Karpenter could launch a node whose labels and taints suit both p and one of others.
func (s *Snapshot) ShareNodePool(p *Pod, others []*Pod) bool {
	return slices.ContainsFunc(s.identicalNodes().nodes, func(nodes []int) bool {
		n := &s.nodes[nodes[0]]
		suits := func(p *Pod) bool { return s.nodeRefusal(p, n.Node) == Fits }
		return n.offer != nil && s.pools[n.pool].batches && suits(p) && slices.ContainsFunc(others, suits)
	})
}

// PerNode returns an upper bound on the pods of type k on one node.
func (m *Model) PerNode(k int) int {
	if m.Launches() { // only the sizes that have been picked have a class
		return m.podTypes[k].perNode
	}
	most := 0
	for _, c := range m.classes {
		most = max(most, m.empty(c).podsThatFit[k])
	}
	return min(most, m.podTypes[k].perNode)
}
