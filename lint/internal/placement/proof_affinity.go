package placement

import "slices"

// antiAffinityHolds is the proof for anti-affinity terms that share one topology key. A matching pod rules out only the
// domain that it is in, so it is enough to have more open domains than matching pods.
func (p *proof) antiAffinityHolds(room capacity) bool {
	var matching []*counter
	for _, f := range p.crossNode {
		f, ok := f.(*antiAffinityFilter)
		if !ok || len(matching) > 0 && f.matching.topology != matching[0].topology {
			return false
		}
		if slices.ContainsFunc(
			p.model.classes,
			func(c *equivalenceClass) bool { return c.pool != nil && c.existing.count[f.matching.number] > 0 },
		) {
			return false
		}
		matching = append(matching, f.matching)
	}
	t := matching[0].topology
	if p.enoughCapacity(room, func(s *nodeState) bool { return !t.has(s.class) }) {
		return true
	}
	open := func(s *nodeState) int {
		if slices.ContainsFunc(matching, func(c *counter) bool { return p.cycle.countInDomain(c, s) > 0 }) {
			return 0
		}
		return room.units(s)
	}
	excludes := func(j int) int {
		if slices.ContainsFunc(matching, func(c *counter) bool { return c.weight[j] > 0 }) {
			return 1
		}
		return 0
	}
	// There are two ways to count. ample is the domains that non-matching pods cannot fill, and is held against the matching
	// pods. some is the domains with any room, and is held against all pods.
	others := p.sum(func(j int) int { return (1 - excludes(j)) * room.consumed[j] })
	ample, some := 0, 0
	for _, d := range byDomain(p.nodes, matching[0], open) {
		ample, some = ample+min(1, max(0, d.places-others)), some+min(1, d.places)
	}
	return ample > p.sum(excludes) || some > p.sum(func(j int) int { return max(excludes(j), min(1, room.consumed[j])) })
}

// affinityHolds is the proof for a required pod affinity. There must be enough capacity in the domains of the existing pods
// that match. If none match, there must be enough in each domain in which a matching pod could be placed.
func (p *proof) affinityHolds(f *affinityFilter, room capacity) bool {
	m, c := p.model, f.matching[0]
	if p.cycle.countsOf(c).total > 0 {
		return p.enoughCapacity(room, func(s *nodeState) bool { return f.refusal(p.cycle, s).Reason == Fits })
	}
	if len(f.matching) > 1 || !p.affinityTargetRuns(f) {
		return false
	}
	consumed, hostClasses := p.sum(func(j int) int { return room.consumed[j] }), 0
	for _, class := range m.classes {
		if class.existing.count[c.number] > 0 {
			return false
		}
		if !hostsAny(m.empty(class), c) || m.options.Zones && m.zoneOf(class) != none && m.zoneOf(class) == m.lostZone(p.from.state) {
			continue
		}
		hostClasses++
		if !c.topology.has(class) || p.unitsIn(c.topology, class, room) <= consumed {
			return false
		}
	}
	// The classes are those of the whole cluster, and an outage may have taken the last node of them all.
	return hostClasses > 0 && p.enoughCapacity(room, nil)
}

// affinityTargetRuns reports whether, at the end of every trace, the pod either matches its own affinity or a matching pod
// runs in a domain that takes pods. A drained node takes none, so the matching pods must not all fit on one node.
func (p *proof) affinityTargetRuns(f *affinityFilter) bool {
	c := f.matching[0]
	mayAllDrain := c.topology.perNode &&
		slices.ContainsFunc(p.from.state, func(n nodeStateCount) bool { return n.class.condition == Draining })
	for j, k := range p.model.podTypes {
		if c.weight[j] > 0 && len(k.affinity) == 0 && p.competitors.SureToRun[k.Owner] &&
			(!mayAllDrain || p.model.PerNode(j) < p.competitors.Pods[k.Owner]) {
			return true
		}
	}
	return f.matchesItself && !mayAllDrain
}

// hostsAny reports whether a node has room for any pod type that a counter counts.
func hostsAny(s *nodeState, c *counter) bool {
	for j, fitting := range s.podsThatFit {
		if fitting > 0 && c.weight[j] > 0 {
			return true
		}
	}
	return false
}
