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

// affinityHolds is the proof for a required pod affinity, with at most one spread constraint. There must be enough capacity
// in the domains of the existing pods that match. If none match, there must be enough in the smallest domains that the
// matching pods could end in.
func (p *proof) affinityHolds(f *affinityFilter, spreads []*spreadFilter, room capacity) bool {
	m, c := p.model, f.matching[0]
	if p.cycle.countsOf(c).total > 0 {
		return len(spreads) == 0 && p.enoughCapacity(room, func(s *nodeState) bool { return f.refusal(p.cycle, s).Reason == Fits })
	}
	covered := p.domainsWithTarget(f)
	if len(f.matching) > 1 || covered == 0 || c.topology.perNode && m.Launches() {
		return false
	}
	var units []int // of each domain that could hold a target
	unitsOf := map[int]int{}
	for _, class := range m.classes {
		if class.existing.count[c.number] > 0 {
			return false
		}
		if !hostsAny(m.empty(class), c) || p.inLostZone(class) {
			continue
		}
		if !c.topology.has(class) {
			return false
		}
		domain := class.domain[c.topology.number]
		if _, seen := unitsOf[domain]; c.topology.perNode || !seen {
			unitsOf[domain] = p.unitsIn(c.topology, class, room)
			units = append(units, unitsOf[domain])
		}
	}
	// The classes are those of the whole cluster, and an outage may have taken the last node of them all.
	if len(units) < covered || !p.enoughCapacity(room, nil) {
		return false
	}
	slices.Sort(units)
	units = units[:covered]
	if len(spreads) == 0 {
		total := 0
		for _, n := range units {
			total += n
		}
		return total > min(p.sum(room.of), covered*p.inOneDomain(c.topology, room.of)) ||
			p.roomNearTargets(c.topology, unitsOf, covered, room)
	}
	// Whatever the global minimum is, each of those domains takes maxSkew pods.
	spread := spreads[0]
	return spread.matching.topology == c.topology && spread.self == 1 && p.cycle.countsOf(spread.matching).total == 0 &&
		!m.Launches() && units[0] > p.inOneDomain(c.topology, room.of) && p.countedBy(spread.matching) < covered*spread.maxSkew
}

func (p *proof) inLostZone(c *equivalenceClass) bool {
	return p.lostZone != none && p.model.zoneOf(c) == p.lostZone
}

// domainsWithTarget returns a lower bound on the domains that take pods and, at the end of every trace, hold a pod that
// matches an affinity. It is 1 if the Pending pod may be the first of its own kind.
func (p *proof) domainsWithTarget(f *affinityFilter) int {
	m, c := p.model, f.matching[0]
	// A drained node takes no pod, so the matching pods must not all fit on one node.
	mayAllDrain := c.topology.perNode &&
		slices.ContainsFunc(p.from.state, func(n nodeStateCount) bool { return n.class.condition == Draining })
	most := 0
	if f.matchesItself && !mayAllDrain {
		most = 1
	}
	for j, k := range m.podTypes {
		if c.weight[j] == 0 || len(k.affinity) > 0 {
			continue
		}
		if p.competitors.SureToRun[k.Owner] && (!mayAllDrain || m.PerNode(j) < p.competitors.Pods[k.Owner]) {
			most = max(most, 1)
		}
		// The outage of one node cannot take all the pods of a type that need more than one.
		if p.competitors.Outage && p.competitors.Balanced && m.PerNode(j) < p.competitors.Installed[k.Owner] {
			most = max(most, 1)
		}
		most = max(most, p.domainsCoveredBy(j, c.topology))
	}
	return most
}

// domainsCoveredBy returns a lower bound on the domains of a topology that hold a pod of type j at the end of every trace.
func (p *proof) domainsCoveredBy(j int, t *topology) int {
	m, k := p.model, p.model.podTypes[j]
	if t.perNode || k.Owner == m.podTypes[p.k].Owner || m.ownerHasRevisions(j) {
		return 0
	}
	sure, installed := p.competitors.SureToRun[k.Owner], p.competitors.Installed[k.Owner]
	covered, spread := p.domainsReached(j, t, installed)
	covered = max(covered, m.domainsToHold(j, t, installed))
	if k.installedIn == t {
		covered = max(covered, k.installedDomains)
	}
	// A spread pod with an affinity for j is also proof of a pod of type j in each domain that it has reached.
	for i, follower := range m.podTypes {
		if follower.follows(j, t) && !m.hasExisting(follower.affinityFilter().matching[0]) && i == m.firstRevision(follower.Owner) {
			reached, _ := p.domainsReached(i, t, p.competitors.Installed[follower.Owner])
			covered = max(covered, reached)
		}
	}
	if !p.competitors.Outage {
		// The proof that no pod is ever Pending has no autoscaler in its model, and cannot wait for the end of the trace.
		if reached, _ := p.domainsReached(j, t, p.competitors.Pods[k.Owner]); sure && (m.options.Grow || !m.snapshot.CanGrow()) {
			return max(covered, reached)
		}
		return covered
	}
	// A replacement returns to the domain that has lost its pods, if a volume or the skew leaves it no choice.
	returns := k.pinnedToZones() && t == m.zones() || spread != nil && spread.maxSkew == 1 && !m.opensDomainAtStart(spread.matching) &&
		p.cycle.countsOf(spread.matching).domains == m.withNewNodes.load(m, m.start.state).countsOf(spread.matching).domains
	switch {
	case p.lostZone == none && sure && returns && (m.options.Grow || !m.snapshot.CanGrow()):
		return covered
	case p.lostZone == none || t == m.zones():
		return max(0, covered-1)
	}
	return 0
}

// domainsReached returns a lower bound on the domains of a topology that some pods of type j are in once they are placed, with
// the spread that proves it. While one domain is empty, no other gets more than maxSkew pods.
func (p *proof) domainsReached(j int, t *topology, pods int) (int, *spreadFilter) {
	m := p.model
	for _, f := range m.podTypes[j].filters {
		if f, ok := f.(*spreadFilter); ok && f.matching.topology == t && f.self == 1 && m.countsOnlyOwner(f.matching, j) {
			if start := m.withNewNodes.load(m, m.start.state).countsOf(f.matching); !m.hasExisting(f.matching) {
				return min(max(start.domains, f.minDomains, m.launchedDomains(j, t)), (pods+f.maxSkew-1)/f.maxSkew), f
			}
		}
	}
	return min(1, pods), nil
}

// domainsToHold returns the fewest domains of a topology whose nodes have room for some pods of type j. It returns 0 if an
// autoscaler might add a node for them: if those nodes are too few, or other pod types could fill them.
func (m *Model) domainsToHold(j int, t *topology, pods int) int {
	room, total := make([]int, t.domains), 0
	for _, entry := range m.start.state {
		fitting := entry.podsThatFit[j]
		if fitting == 0 {
			continue
		}
		if !m.onePerNode(j, entry.class.labelView) || !t.has(entry.class) || m.snapshot.CanGrow() && !onlyTrue(entry.class.usable, j) {
			return 0
		}
		room[entry.class.domain[t.number]] += entry.nodes
		total += entry.nodes
	}
	spansNodes := func(rule topologyRule) bool { return !rule.counter.excludes || !rule.counter.topology.perNode }
	shared := func(s *site) bool { return s.view.usable[j] && !onlyTrue(s.view.usable, j) }
	if total < pods || slices.ContainsFunc(m.sites, shared) || m.snapshot.CanGrow() &&
		slices.ContainsFunc(m.podTypes[j].hardRules(), spansNodes) {
		return 0
	}
	slices.Sort(room)
	domains := 0
	for ; pods > 0; domains++ {
		pods -= room[len(room)-1-domains]
	}
	return domains
}

// onlyTrue reports whether flags has no true entry but that at index i.
func onlyTrue(flags []bool, i int) bool {
	return !slices.Contains(flags[:i], true) && !slices.Contains(flags[i+1:], true)
}

// launchedDomains returns the number of domains in which Karpenter launches nodes for a pod type, if each of its pods gets a
// node of its own in turn, and 0 otherwise. Karpenter then decides each pod's domain.
func (m *Model) launchedDomains(j int, t *topology) int {
	k, domains := m.podTypes[j], map[int]bool{}
	for _, s := range k.sites {
		shared := !onlyTrue(s.takes, j)
		if !k.OneByOne || shared || !slices.Contains(m.nodePools, s.pool) || !m.onePerNode(j, s.view) {
			return 0
		}
		domains[s.view.domain[t.number]] = true
	}
	if slices.ContainsFunc(m.start.state, func(n nodeStateCount) bool { return n.podsThatFit[j] > 0 }) {
		return 0
	}
	return len(domains)
}

// countsOnlyOwner reports whether a counter counts no pod type of another owner than j's.
func (m *Model) countsOnlyOwner(c *counter, j int) bool {
	for i, other := range m.podTypes {
		if c.weight[i] > 0 && other.Owner != m.podTypes[j].Owner {
			return false
		}
	}
	return true
}

// hasExisting reports whether a counter counts any existing pod.
func (m *Model) hasExisting(c *counter) bool {
	return slices.ContainsFunc(m.classes, func(class *equivalenceClass) bool { return class.existing.count[c.number] > 0 })
}

// firstRevision returns the pod type with which an owner is installed.
func (m *Model) firstRevision(owner int) int {
	return slices.IndexFunc(m.podTypes, func(k *podType) bool { return k.Owner == owner })
}

// affinityFilter returns the pod type's required affinity, or nil.
func (k *podType) affinityFilter() *affinityFilter {
	for _, f := range k.filters {
		if f, ok := f.(*affinityFilter); ok {
			return f
		}
	}
	return nil
}

// follows reports whether the pod type can be placed only in a domain of a topology that has a pod of type j.
func (k *podType) follows(j int, t *topology) bool {
	f := k.affinityFilter()
	if f == nil || f.matching[0].topology != t {
		return false
	}
	for i, weight := range f.matching[0].weight {
		if (weight > 0) != (i == j) {
			return false
		}
	}
	return !f.matchesItself
}

func (m *Model) ownerHasRevisions(j int) bool {
	return slices.ContainsFunc(m.podTypes, func(other *podType) bool {
		return other != m.podTypes[j] &&
			other.Owner == m.podTypes[j].Owner
	})
}

// pinnedToZones reports whether each pod has a zonal volume of its own, which holds its replacement to the zone.
func (k *podType) pinnedToZones() bool {
	return slices.ContainsFunc(k.binds, func(f *volumeFilter) bool { return f.Claim == "" && f.provisioned() && f.zonal() })
}

// targetsEverywhere reports whether, at the end of every trace, each domain that the pod could use holds a pod that matches
// its affinity. The affinity then refuses no node.
func (p *proof) targetsEverywhere(f *affinityFilter) bool {
	m, c := p.model, f.matching[0]
	for j, k := range m.podTypes {
		if len(f.matching) > 1 || c.weight[j] == 0 || len(k.affinity) > 0 {
			continue
		}
		covered := p.domainsCoveredBy(j, c.topology)
		if covered == 0 {
			continue
		}
		domains := map[int]bool{} // in which either pod could run
		for _, class := range m.classes {
			if (class.usable[p.k] || class.usable[j]) && !p.inLostZone(class) {
				domains[class.domain[c.topology.number]] = true
			}
		}
		if covered >= len(domains) {
			return true
		}
	}
	return false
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
