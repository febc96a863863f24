package placement

import (
	"math/bits"
	"slices"
)

// This file works out which domains hold the target of a required pod affinity. A scenario starts only from an install that
// placed every pod, and that rules out the layouts of the target in which its followers would not have fitted.

// FindTargets searches the install for one fact that NeverStuck can use: that whenever all the pods are installed, the target
// of a pod affinity is in every domain that it can use. It reports whether that is so for any target.
//
// The search is small, because it leaves a trace as soon as the target is everywhere, and followers stall while it is not.
func (m *Model) FindTargets(install Transitions, installed []int, limit *StepLimit) bool {
	for j := range installed {
		at := slices.IndexFunc(m.topologies, func(t *topology) bool {
			return !t.perNode && slices.ContainsFunc(m.podTypes, func(k *podType) bool { return k.follows(j, t) })
		})
		if at < 0 {
			continue
		}
		t := m.topologies[at]
		if usable := m.usableDomains(j, t); usable > 1 && m.alwaysReaches(j, t, usable, install, installed, limit) {
			m.podTypes[j].installedIn, m.podTypes[j].installedDomains = t, usable
		}
	}
	return slices.ContainsFunc(m.podTypes, func(k *podType) bool { return k.installedIn != nil })
}

// usableDomains returns the number of domains that have a node or an offer whose labels and taints allow pod type j.
func (m *Model) usableDomains(j int, t *topology) int {
	domains := map[int]bool{}
	for _, c := range m.classes {
		if c.usable[j] && t.has(c) {
			domains[c.domain[t.number]] = true
		}
	}
	return len(domains)
}

// alwaysReaches reports whether every install that places all the pods has those of type j in a number of domains.
func (m *Model) alwaysReaches(j int, t *topology, domains int, install Transitions, installed []int, limit *StepLimit) bool {
	reached := func(state clusterState) bool {
		var seen []int
		for _, entry := range state {
			if domain := entry.class.domain[t.number]; entry.pods[j] > 0 && domain != none && !slices.Contains(seen, domain) {
				seen = append(seen, domain)
			}
		}
		return len(seen) >= domains
	}
	all := install.Moves
	install.Merged, install.Moves = true, func(moves []Move, cycle *CycleState) []Move {
		if reached(cycle.state) {
			return moves
		}
		return all(moves, cycle)
	}
	return m.NewExplorer(install, limit).Explore(m.start, func(end *Trace) bool {
		for i, pods := range installed {
			if end.Count(i) < pods {
				return true
			}
		}
		return reached(end.state)
	})
}

// roomNearTargets is the proof for a required pod affinity whose target has not moved since the install. units has the capacity
// of each domain that could hold the target. Each set of those must have room for the pod, unless it has fewer than covered
// domains, or is too small for the followers that were installed.
func (p *proof) roomNearTargets(t *topology, units map[int]int, covered int, room capacity) bool {
	const mostDomains = 6
	m := p.model
	target := slices.IndexFunc(m.podTypes[p.k].affinityFilter().matching[0].weight, func(weight int) bool { return weight > 0 })
	if t.perNode || t.domains > mostDomains || p.competitors.Outage || target < 0 || !m.podTypes[p.k].follows(target, t) ||
		m.podTypes[target].Owner == m.podTypes[p.k].Owner {
		return false
	}
	if m.snapshot.CanGrow() && !m.options.Grow { // the model lacks the nodes that may have been added for the followers
		return false
	}
	everywhere, inOne := p.sum(room.of), p.inOneDomain(t, room.of)
	for set := uint(1); set < 1<<t.domains; set++ {
		has := func(domain int) bool { return domain != none && set&(1<<domain) != 0 }
		total, domains := 0, 0
		for domain, n := range units {
			if has(domain) {
				total, domains = total+n, domains+1
			}
		}
		if domains == bits.OnesCount(set) && domains >= covered && total <= min(everywhere, domains*inOne) &&
			p.followersFit(target, t, has) {
			return false
		}
	}
	return true
}

// followersFit reports whether some domains could have room for the installed pods of each type that follows a target.
func (p *proof) followersFit(target int, t *topology, has func(domain int) bool) bool {
	m := p.model
	for i, k := range m.podTypes {
		if i != m.firstRevision(k.Owner) || !k.follows(target, t) || m.hasExisting(k.affinityFilter().matching[0]) {
			continue
		}
		b := &bound{model: m, cycle: p.cycle, k: i, perNode: manyPods}
		if b.within(func(v *labelView) bool { return has(v.domain[t.number]) }) < p.competitors.Installed[k.Owner] {
			return false
		}
	}
	return true
}
