package placement

import "slices"

// A domainPlaces describes one or more identical domains. places is how many pods each has room for, and count is what a
// counter counts in each at the start.
type domainPlaces struct{ places, count, domains int }

// byDomain sums the nodes' room, as on gives it, over each domain of counter c.
func byDomain(nodes []nodeStateCount, c *counter, on func(*nodeState) int) []domainPlaces {
	var sums []domainPlaces
	at := map[int]int{}
	for _, entry := range nodes {
		if !entry.class.counted[c.number] {
			continue
		}
		if c.topology.perNode {
			sums = append(sums, domainPlaces{on(entry.nodeState), entry.count[c.number], entry.nodes})
			continue
		}
		i := intern(at, entry.class.domain[c.topology.number])
		if i == len(sums) {
			sums = append(sums, domainPlaces{domains: 1})
		}
		sums[i].places += on(entry.nodeState) * entry.nodes
		sums[i].count += entry.count[c.number] * entry.nodes
	}
	return sums
}

// spreadCapacity returns how many pods the domains take before each is full or has reached maxSkew, given the global minimum
// at that point.
func spreadCapacity(f *spreadFilter, domains []domainPlaces, least int) int {
	total, known := 0, 0
	for _, d := range domains {
		known += d.domains
	}
	if known < f.minDomains {
		least = 0
	}
	for _, d := range domains {
		total += d.domains * max(0, min(d.places, least+f.maxSkew+1-f.self-d.count))
	}
	return total
}

// leastWhenFull returns the lowest count that any domain has once it is full.
func leastWhenFull(domains []domainPlaces) int {
	least := manyPods
	for _, d := range domains {
		least = min(least, d.count+d.places)
	}
	return least
}

// spreadHolds is the proof for one spread constraint. The emptiest domain always passes the filter, so a pod can stay
// Pending only once that domain is full. The proof shows that there are too few pods for that to happen.
func (p *proof) spreadHolds(f *spreadFilter, room capacity) bool {
	c := f.matching
	if p.opensDomain(c) {
		return false
	}
	uncounted := p.inOneDomain(c.topology, func(j int) int { return (1 - c.weight[j]) * room.consumed[j] })
	largest := 1
	for j, consumed := range room.consumed {
		largest = max(largest, c.weight[j]*consumed)
	}
	domains := byDomain(p.nodes, c, room.units)
	for i, d := range domains {
		domains[i].places = (max(0, d.places-uncounted) + largest - 1) / largest
	}
	return p.countedBy(c) < spreadCapacity(f, domains, leastWhenFull(domains))
}

// opensDomain reports whether a new node could lower or shift a spread's global minimum: it is the first node of a domain,
// in a pool with limits, or its DaemonSets' pods match the spread's selector. No node is added to a lost zone.
func (p *proof) opensDomain(c *counter) bool {
	return slices.ContainsFunc(p.model.classes, func(offer *equivalenceClass) bool {
		known := func(n nodeStateCount) bool {
			return n.class.counted[c.number] && sameDomain(c.topology, n.class, offer)
		}
		return offer.pool != nil && offer.counted[c.number] && !p.inLostZone(offer) &&
			(offer.existing.count[c.number] > 0 || !slices.ContainsFunc(p.nodes, known))
	})
}

// inOneDomain adds up a cost for each competitor that can be in one domain of topology t.
func (p *proof) inOneDomain(t *topology, cost func(j int) int) int {
	m, total := p.model, 0
	for owner, pods := range p.competitors.Pods {
		// Revisions that count each other share one bound. Others each have their own.
		apart, highest, together := 0, 0, pods
		for j, k := range m.podTypes {
			if k.Owner != owner {
				continue
			}
			most := pods
			for _, c := range k.counters() {
				if c.spread == nil || c.topology != t || c.weight[j] == 0 {
					continue
				}
				most = min(most, p.mostInDomain(c))
				if m.countsOwnPods(c.spread, j) {
					together = min(together, most)
				}
			}
			apart, highest = apart+most*cost(j), max(highest, cost(j))
		}
		total += min(apart, together*highest)
	}
	return total
}

// mostInDomain returns the highest count that a domain can have just after a spread has let in a pod that it counts. Each
// other domain then has at least that count less maxSkew.
func (p *proof) mostInDomain(c *counter) int {
	// The pod may have come before an outage or after it.
	before, after := p.model.withNewNodes.load(p.model, p.model.start.state).countsOf(c), p.cycle.countsOf(c)
	pods, domains := p.atPeak().countedBy(c)+1+max(before.total, after.total), max(1, min(before.domains, after.domains))
	return (pods + (domains-1)*c.spread.maxSkew) / domains
}

// unitsIn returns the capacity of the domain that a class is in.
func (p *proof) unitsIn(t *topology, of *equivalenceClass, room capacity) int {
	if t.perNode {
		return room.units(p.model.empty(of))
	}
	total := 0
	for _, c := range p.nodes {
		if sameDomain(t, of, c.class) {
			total += room.units(c.nodeState) * c.nodes
		}
	}
	return total
}

func sameDomain(t *topology, a, b *equivalenceClass) bool {
	return a.domain[t.number] == b.domain[t.number]
}

// nestedSpreadsHold is the proof for a spread over zones together with a spread over hosts, which count the same pods.
//
// A stuck state has some global minimum over hosts, and an emptiest zone. That zone passes the zone spread, so each of its
// nodes must be full or at the host spread's maxSkew. Every other zone is like that too, or is at the zone spread's maxSkew.
// The proof shows, for each minimum and each zone, that there are too few pods for this, or that no node could be the minimum.
func (p *proof) nestedSpreadsHold(zone, host *spreadFilter, room capacity) bool {
	c := host.matching
	if !slices.Equal(zone.matching.weight, c.weight) || zone.self == 0 || max(zone.minDomains, host.minDomains) > 1 ||
		p.cycle.countsOf(c).total+p.cycle.countsOf(zone.matching).total > 0 {
		return false
	}
	onlyAdded := true // no counted pod is ever deleted from a node that still counts and takes pods
	for j, consumed := range room.consumed {
		if consumed > c.weight[j] {
			return false
		}
		onlyAdded = onlyAdded && (j == p.k || c.weight[j] == 0 || !p.competitors.Displaced || p.competitors.Outage)
	}
	hosts, pods := byDomain(p.nodes, c, room.units), p.countedBy(c)
	nodes := p.cycle.countsOf(c).domains
	for least := 0; nodes > 0 && least*nodes <= pods; least++ {
		perNode := least + host.maxSkew
		if !onlyAdded {
			perNode = (pods+p.competitors.Surge)/nodes + host.maxSkew
		}
		sum := func(perHost func(*nodeState) int) []domainPlaces { return byDomain(p.nodes, zone.matching, perHost) }
		atLeast := func(s *nodeState) int {
			if s.class.counted[c.number] {
				return least
			}
			return 0
		}
		zones := stuckZones{
			fewest:  sum(atLeast),
			refuses: sum(func(s *nodeState) int { return max(atLeast(s), min(room.units(s), least+host.maxSkew)) }),
			maxSkew: zone.maxSkew,
		}
		if leastWhenFull(hosts) > least { // the node with the minimum has room, so only the zone spread can refuse it
			zones.most = sum(func(s *nodeState) int {
				if hostsAnyWhenReady(s.class, c) {
					return perNode
				}
				return 0
			})
			for z := range zones.most {
				zones.most[z].places -= perNode - least
			}
		}
		if zones.fewestPods() <= pods {
			return false
		}
	}
	return nodes > 0
}

// hostsAnyWhenReady reports whether the labels and taints of a class allow any pod type that a counter counts.
func hostsAnyWhenReady(class *equivalenceClass, c *counter) bool {
	for j, usable := range class.usable {
		if usable && c.weight[j] > 0 {
			return true
		}
	}
	return false
}

// stuckZones has bounds on the pods of each zone, in a stuck state with a given global minimum over hosts.
type stuckZones struct {
	// fewest is what the minimum alone implies. refuses is the fewest pods with which each node of the zone refuses another.
	fewest, refuses []domainPlaces
	// most is the most pods of a zone that holds the node with the minimum. It is nil if that node may be anywhere.
	most    []domainPlaces
	maxSkew int
}

// fewestPods returns a lower bound on the pods of such a state, or manyPods if there is none.
func (s stuckZones) fewestPods() int {
	fewest := manyPods
	if len(s.refuses) == 0 {
		return 0
	}
	for emptiest, d := range s.refuses {
		total, extra := 0, manyPods // extra is what it adds to have the minimum in a zone that is at maxSkew
		for z := range s.refuses {
			skewed := max(d.places+s.maxSkew, s.fewest[z].places)
			pods := max(d.places, min(s.refuses[z].places, skewed))
			total += pods
			if s.most == nil {
				extra = 0
			} else if z != emptiest && skewed <= s.most[z].places {
				extra = min(extra, skewed-pods)
			}
		}
		fewest = min(fewest, total+extra)
	}
	return fewest
}
