package placement

import "slices"

// Influences returns, by pod type, whether its pods can change where a pod of type k goes, directly or through other pod types.
// A database that several Deployments follow is seldom influenced by them, and can be searched without them.
func (m *Model) Influences(k int) []bool {
	influences := make([]bool, len(m.podTypes))
	var visit func(i int)
	visit = func(i int) {
		influences[i] = true
		for j := range m.podTypes {
			if !influences[j] && m.affects(j, i) {
				visit(j)
			}
		}
	}
	visit(k)
	return influences
}

// affects reports whether pods of type j have a direct effect on those of type i.
func (m *Model) affects(j, i int) bool {
	k, other := m.podTypes[i], m.podTypes[j]
	if k.Owner == other.Owner || slices.Contains(k.clashes, j) {
		return true
	}
	counters := k.counters()
	for _, rule := range slices.Concat(k.soft.affinity, k.soft.antiAffinity, k.soft.spreads) {
		counters = append(counters, rule.counter)
	}
	for _, c := range counters {
		bindsCounted := func(f *volumeFilter) bool { return c.weight[f.boundEntry] > 0 }
		// A node that is added for the other pod can be a new domain of a spread, or bring a DaemonSet's pod that counts.
		addsCounted := func(s *site) bool {
			return s.view.counted[c.number] && (c.spread != nil || s.existing.count[c.number] > 0)
		}
		if c.weight[j] > 0 || slices.ContainsFunc(other.binds, bindsCounted) || slices.ContainsFunc(other.sites, addsCounted) {
			return true
		}
	}
	sharesPool := func(s *site) bool {
		return s.view.usable[i] || slices.ContainsFunc(k.sites, func(mine *site) bool { return mine.pool == s.pool })
	}
	return slices.ContainsFunc(other.sites, sharesPool) ||
		slices.ContainsFunc(m.classes, func(c *equivalenceClass) bool { return c.usable[i] && c.usable[j] && !c.unconstrained })
}

// Only returns the transitions without the placements of the pod types for which keep is false.
func (t Transitions) Only(keep []bool) Transitions {
	all := t.Moves
	t.Moves = func(moves []Move, cycle *CycleState) []Move {
		cycle.only = keep
		return all(moves, cycle)
	}
	return t
}
