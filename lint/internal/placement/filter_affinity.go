package placement

import "slices"

// affinityFilter is all of a pod's required affinity. A partner is a pod that matches every term.
type affinityFilter struct {
	terms    []term
	partners []*counter // by term
	// selfPartner lets the first pod of a group that selects itself start anywhere.
	selfPartner bool
}

func selectsAll(terms []term, p *Pod, known namespaces) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !t.selects(p, known) })
}

func (m *Model) addAffinity(k *kind) {
	partner := func(p *Pod) bool { return selectsAll(k.affinity, p, m.board.namespaces) }
	f := &affinityFilter{selfPartner: partner(k.Pod)}
	for _, t := range k.affinity {
		if m.board.knows(t.key) {
			topology := m.labelTopology(t.key)
			f.terms, f.partners = append(f.terms, t), append(f.partners, m.addCounter(topology, partner))
			k.needs = append(k.needs, topology)
		}
	}
	if len(f.terms) > 0 {
		k.filters = append(k.filters, f)
	}
}

func (f *affinityFilter) reads() []*counter { return f.partners }

func (f *affinityFilter) refusal(p *CycleState, s *slot) Refusal {
	first := f.selfPartner && !slices.ContainsFunc(f.partners, func(c *counter) bool { return p.tally(c).total > 0 })
	for i, c := range f.partners {
		if !c.topology.has(s.class) || !first && p.near(c, s) == 0 {
			return Refusal{Reason: PodAffinityMismatch, Index: f.terms[i].index, Key: f.terms[i].key}
		}
	}
	return Refusal{}
}

// exclusionFilter refuses the domains that hold a rival. A node that lacks the key is in no domain, so it passes.
type exclusionFilter struct {
	rivals *counter
	why    Refusal
}

func (f *exclusionFilter) reads() []*counter { return []*counter{f.rivals} }

func (f *exclusionFilter) refusal(p *CycleState, s *slot) Refusal {
	if p.near(f.rivals, s) > 0 {
		return f.why
	}
	return Refusal{}
}

// addAntiAffinity keeps a kind from the pods that it avoids, and from those that avoid it.
func (m *Model) addAntiAffinity(k *kind, others []*Pod) {
	if k.Spec.NodeName != "" {
		return
	}
	known := m.board.namespaces
	for _, t := range k.antiAffinity {
		if m.board.knows(t.key) {
			rivals := m.addCounter(m.labelTopology(t.key), func(p *Pod) bool { return t.selects(p, known) })
			k.filters = append(k.filters, &exclusionFilter{rivals, Refusal{Reason: AntiAffinityMismatch, Index: t.index, Key: t.key}})
		}
	}
	var keys []string
	for _, other := range others {
		for _, t := range other.antiAffinity {
			if !slices.Contains(keys, t.key) && m.board.knows(t.key) && t.selects(k.Pod, known) {
				keys = append(keys, t.key)
			}
		}
	}
	for _, key := range keys {
		rivals := m.addCounter(m.labelTopology(key), func(p *Pod) bool { return m.board.Repels(p, k.Pod, key) })
		k.filters = append(k.filters, &exclusionFilter{rivals, Refusal{Reason: ExistingAntiAffinity, Key: key}})
	}
}

// Repels reports whether a pod's anti-affinity keeps another out of its domain of a key.
func (b *Snapshot) Repels(p, other *Pod, key string) bool {
	return slices.ContainsFunc(p.antiAffinity, func(t term) bool { return t.key == key && t.selects(other, b.namespaces) })
}
