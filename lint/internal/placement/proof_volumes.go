package placement

import "slices"

// boundVolumesFit proves that a pod with a bound zonal volume can be scheduled again: each zone that could hold the volume
// must have room for it. A zone spread lets the pod back into its zone if no other zone has lost a pod.
func (p *proof) boundVolumesFit(room capacity) bool {
	m, pending := p.model, p.model.podTypes[p.k]
	zones := m.zones()
	for _, f := range p.crossNode {
		f, ok := f.(*spreadFilter)
		if !ok || f.matching.topology != zones || !p.competitors.Balanced || !m.countsOwnPods(f, p.k) ||
			m.opensDomainAtStart(f.matching) && !m.launchesInBalance(p.k, f.matching) {
			return false
		}
	}
	// A pod's own claims are all bound in one zone, but shared claims may each have been bound for a different pod.
	if len(pending.binds) > 1 && slices.ContainsFunc(pending.binds, func(f *volumeFilter) bool { return f.Claim != "" }) {
		return false
	}
	volume, consumed := pending.binds[0], p.inOneDomain(zones, func(j int) int { return room.consumed[j] })
	return p.enoughCapacity(room, nil) && !slices.ContainsFunc(m.classes, func(c *equivalenceClass) bool {
		return hostsAny(m.empty(c), volume.attached) && p.unitsIn(volume.topology, c, room) <= consumed
	})
}

// countsOwnPods reports whether a spread counts all revisions of k's owner, and no other pod type.
func (m *Model) countsOwnPods(f *spreadFilter, k int) bool {
	for j, other := range m.podTypes {
		if (f.matching.weight[j] > 0) != (other.Owner == m.podTypes[k].Owner) || other.Owner == m.podTypes[k].Owner && !m.Alike(j, k) {
			return false
		}
	}
	return true
}

// opensDomainAtStart reports whether an autoscaler could lower a spread's global minimum by adding a domain.
func (m *Model) opensDomainAtStart(c *counter) bool {
	return c.topology.perNode && m.Grows() || (&proof{model: m, nodes: m.start.state, lostZone: none}).opensDomain(c)
}

// launchesInBalance reports whether Karpenter picks the domain of each pod of type k, among all that a spread could ever count.
// The pods are then within maxSkew of each other even in the domains that open later.
func (m *Model) launchesInBalance(k int, c *counter) bool {
	return m.launchedDomains(k, c.topology) > 0 && !m.hasExisting(c) && !slices.ContainsFunc(m.sites, func(s *site) bool {
		return s.view.counted[c.number] && !s.takes[k]
	})
}

// KeepsBalance reports whether a deleted pod of type k always fits on the node that it left, if all replicas ran and no
// other pod has moved. A spread allows that because its global minimum only rises while pods are added.
func (m *Model) KeepsBalance(k int) bool {
	return !slices.ContainsFunc(m.podTypes[k].filters, func(f filter) bool {
		switch f := f.(type) {
		case *spreadFilter:
			return m.opensDomainAtStart(f.matching) || !m.countsOwnPods(f, k)
		case *affinityFilter:
			return m.countsOwner(f.matching[0], k)
		case *antiAffinityFilter, *volumeFilter:
			return false
		}
		return true
	})
}

// countsOwner reports whether a counter counts any revision of k's owner.
func (m *Model) countsOwner(c *counter, k int) bool {
	for j, other := range m.podTypes {
		if c.weight[j] > 0 && other.Owner == m.podTypes[k].Owner {
			return true
		}
	}
	return false
}

// RefillsPlaces reports whether pods of type k, alone or beside an Alike revision, always reach a number that they have
// reached before, if no other pod has moved. That is so if the number at which they get stuck does not depend on where they
// are: each node takes a fixed number, and at most one constraint spans nodes.
func (m *Model) RefillsPlaces(k int) bool {
	crossNode := 0
	for _, f := range m.podTypes[k].filters {
		switch f := f.(type) {
		case *spreadFilter:
			crossNode++
		case *antiAffinityFilter:
			if !f.matching.topology.perNode && m.countsOwner(f.matching, k) {
				crossNode++
			}
		case *volumeFilter:
			if f.bound != nil || f.taken != nil {
				return false
			}
		}
	}
	return crossNode <= 1 && m.KeepsBalance(k)
}
