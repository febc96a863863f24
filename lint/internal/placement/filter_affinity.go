package placement

import "slices"

// This file models the Filter of kube-scheduler 1.34's InterPodAffinity plugin (interpodaffinity/filtering.go).

// affinityFilter is all of a pod's required pod affinity. Only a pod that matches every term counts as a target.
type affinityFilter struct {
	terms    []term
	matching []*counter // by term
	// matchesItself says that the pod is its own target. The first such pod may then go to any node that has the keys.
	matchesItself bool
}

func selectsAll(terms []term, p *Pod, known namespaces) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !t.selects(p, known) })
}

func (m *Model) addAffinity(k *podType) {
	isTarget := func(p *Pod) bool { return selectsAll(k.affinity, p, m.snapshot.namespaces) }
	f := &affinityFilter{matchesItself: isTarget(k.Pod)}
	for _, t := range k.affinity {
		if m.snapshot.knows(t.key) {
			topology := m.labelTopology(t.key)
			f.terms, f.matching = append(f.terms, t), append(f.matching, m.addCounter(topology, isTarget))
			k.needs = append(k.needs, topology)
		}
	}
	if len(f.terms) > 0 {
		k.filters = append(k.filters, f)
	}
}

func (f *affinityFilter) reads() []*counter { return f.matching }

func (f *affinityFilter) refusal(cycle *CycleState, s *nodeState) Refusal {
	first := f.matchesItself && !slices.ContainsFunc(f.matching, func(c *counter) bool { return cycle.countsOf(c).total > 0 })
	for i, c := range f.matching {
		if !c.topology.has(s.class) || !first && cycle.countInDomain(c, s) == 0 {
			return Refusal{Reason: PodAffinityMismatch, Index: f.terms[i].index, Key: f.terms[i].key}
		}
	}
	return Refusal{}
}

// antiAffinityFilter refuses the domains that hold a matching pod. A node that lacks the key is in no domain, so it passes.
type antiAffinityFilter struct {
	matching *counter
	why      Refusal
}

func (f *antiAffinityFilter) reads() []*counter { return []*counter{f.matching} }

func (f *antiAffinityFilter) refusal(cycle *CycleState, s *nodeState) Refusal {
	if cycle.countInDomain(f.matching, s) > 0 {
		return f.why
	}
	return Refusal{}
}

// addAntiAffinity adds filters for both directions: the pod type's own terms, and other pods' terms that select it.
func (m *Model) addAntiAffinity(k *podType, others []*Pod) {
	if k.Spec.NodeName != "" {
		return
	}
	known := m.snapshot.namespaces
	for _, t := range k.antiAffinity {
		if m.snapshot.knows(t.key) {
			matching := m.addCounter(m.labelTopology(t.key), func(p *Pod) bool { return t.selects(p, known) })
			matching.excludes = true
			k.filters = append(k.filters, &antiAffinityFilter{matching, Refusal{Reason: AntiAffinityMismatch, Index: t.index, Key: t.key}})
		}
	}
	var keys []string
	for _, other := range others {
		for _, t := range other.antiAffinity {
			if !slices.Contains(keys, t.key) && m.snapshot.knows(t.key) && t.selects(k.Pod, known) {
				keys = append(keys, t.key)
			}
		}
	}
	for _, key := range keys {
		matching := m.addCounter(m.labelTopology(key), func(p *Pod) bool { return m.snapshot.AntiAffinityExcludes(p, k.Pod, key) })
		matching.excludes = true
		k.filters = append(k.filters, &antiAffinityFilter{matching, Refusal{Reason: ExistingAntiAffinity, Key: key}})
	}
}

// AntiAffinityExcludes reports whether p has a required anti-affinity term with this topology key that selects other.
func (s *Snapshot) AntiAffinityExcludes(p, other *Pod, key string) bool {
	return slices.ContainsFunc(p.antiAffinity, func(t term) bool { return t.key == key && t.selects(other, s.namespaces) })
}
