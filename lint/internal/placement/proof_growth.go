package placement

import (
	"math"
	"slices"
)

// This file says which new nodes a proof may count on. If a pool cannot reach its limits, its offers stand for endlessly
// many nodes. If it can, a pod is stuck only once the limits are used up, and by then the pool has many nodes.

// endless stands for an unlimited number of nodes. It is small enough to be multiplied by manyPods.
const endless = 1 << 20

// addNodes sets nodes and limited.
func (p *proof) addNodes() {
	m := p.model
	p.nodes = slices.Clone(p.from.state)
	offered := p.cycle.offered(p.k)
	karpenterHelps, unlimited := m.Launches() && p.karpenterFollowsScheduler(offered), map[*pool]bool{}
	for _, sizes := range offered {
		c := sizes[len(sizes)-1]
		if slices.Contains(m.nodePools, c.pool) && !karpenterHelps {
			continue
		}
		if _, known := unlimited[c.pool]; !known {
			unlimited[c.pool] = p.staysWithinLimits(c.pool, offered)
		}
		if unlimited[c.pool] {
			p.nodes = append(p.nodes, nodeStateCount{m.empty(c), endless})
		} else {
			p.limited = append(p.limited, c)
		}
	}
	if m.Launches() && p.karpenterCountsOtherDomain() {
		p.nodes = slices.DeleteFunc(p.nodes, func(n nodeStateCount) bool {
			return slices.Contains(m.nodePools, n.class.pool) &&
				n.nodes == endless
		})
	}
}

// karpenterFollowsScheduler reports whether Karpenter, once it has given up all preferences, launches a node wherever the
// scheduler's filters would take the pod, and expects the pod on no existing node that those refuse.
func (p *proof) karpenterFollowsScheduler(offered [][]*equivalenceClass) bool {
	k := p.model.podTypes[p.k]
	rules := k.hardRules()
	preferences := len(k.soft.spreads) + len(k.soft.affinity) + len(k.soft.antiAffinity) + len(k.preferences().nodeTerms)
	if len(k.NodeTerms()) > 1 && len(rules)+preferences > 0 {
		return false // it tries one term at a time, and all but the last only with the preferences
	}
	// Karpenter tries only the emptiest domain of a spread, even of one that could never refuse a node. Another rule may refuse that.
	spreads := 0
	for _, rule := range rules {
		if rule.spread != nil && !rule.counter.topology.perNode {
			spreads++
		}
	}
	otherRule := slices.ContainsFunc(p.crossNode, func(f filter) bool { _, isSpread := f.(*spreadFilter); return !isSpread })
	if spreads > 1 || spreads == 1 && otherRule {
		return false
	}
	return !slices.ContainsFunc(rules, func(rule topologyRule) bool {
		lacksKey := func(sizes []*equivalenceClass) bool { return !rule.counter.topology.has(sizes[0]) }
		// A lost zone is the emptiest domain.
		return rule.spread != nil && (!rule.spread.honorsAffinity && k.selectsNodes() || p.lostZone != none &&
			!rule.counter.topology.perNode) ||
			slices.ContainsFunc(offered, lacksKey)
	})
}

func (p *Pod) selectsNodes() bool { return len(p.nodes.selector) > 0 || p.nodes.affinity != nil }

// karpenterCountsOtherDomain reports whether a spread has, for Karpenter, a domain that the proof does not know of. Such a
// domain stays empty, and Karpenter then refuses the others.
func (p *proof) karpenterCountsOtherDomain() bool {
	relaxations := p.model.relaxationsOf(p.k)
	for _, rule := range relaxations[len(relaxations)-1].rules {
		if rule.spread == nil || p.countedBy(rule.counter)+p.cycle.countsOf(rule.counter).total+rule.spread.self <= rule.spread.maxSkew {
			continue
		}
		for domain, registered := range rule.registered {
			known := func(n nodeStateCount) bool {
				return n.class.counted[rule.counter.number] && n.class.domain[rule.counter.topology.number] == domain
			}
			if registered && rule.selected[domain] && !slices.ContainsFunc(p.nodes, known) {
				return true
			}
		}
	}
	return false
}

// created returns an upper bound on the pods of type j that are ever created.
func (p *proof) created(j int) int {
	k := p.model.podTypes[j]
	switch {
	case !p.competitors.Outage:
		return k.Most
	case p.lostZone == none:
		return k.Most + k.perNode
	}
	return 2 * k.Most
}

// staysWithinLimits proves that a pool can always add the node that a pod of the proof's type needs.
func (p *proof) staysWithinLimits(pool *pool, offered [][]*equivalenceClass) bool {
	m := p.model
	if len(pool.limits) == 0 {
		return true
	}
	spent := make([]float64, len(pool.limits))
	for j := range m.podTypes {
		pods := float64(p.created(j))
		if !slices.Contains(m.nodePools, pool) {
			pods = float64(p.nodesAddedFor(j, pool, offered))
		} else if !m.oneSize {
			// Pods of several sizes can outgrow an instance type sooner than each size alone, and the scheduler can give one
			// pod's node to others, so that Karpenter plans for it again. Each is therefore charged twice.
			pods *= 2
		}
		for i, cost := range m.costPerPod(j, pool) {
			spent[i] += pods * cost
		}
	}
	if slices.Contains(m.nodePools, pool) {
		for i, other := range p.spentOnFullNodes(pool) {
			spent[i] = min(spent[i], other)
		}
	}
	left := slices.Clone(pool.left)
	for i := range left {
		left[i] -= int64(math.Ceil(min(spent[i], math.MaxInt64/4)))
		if left[i] < 0 && spent[i] > 0 {
			return false
		}
	}
	_, unmet := m.unmetMinValues(m.sitesFor(p.k, pool), m.podTypes[p.k].request, left)
	return !unmet
}

// costPerPod returns, by limit of a pool, the most that a new node costs for each pod of type j that it is added for.
func (m *Model) costPerPod(j int, pool *pool) []float64 {
	most := make([]float64, len(pool.limits))
	for _, b := range m.purchases(j, pool) {
		for i, cost := range m.snapshot.nodes[b.offer].cost {
			most[i] = max(most[i], float64(cost)/float64(b.fewestPods))
		}
	}
	return most
}

// A purchase is an offer that an autoscaler could pick, with the fewest pods for which it would.
type purchase struct {
	siteOffer
	fewestPods int
}

// purchases lists the offers of a pool that could be picked for pods of type j. Karpenter passes over a cheaper instance type
// only for more pods than fit on it, or if that type costs more of some limit.
func (m *Model) purchases(j int, pool *pool) []purchase {
	k := m.podTypes[j]
	if known, ok := k.purchases[pool]; ok {
		return known
	}
	var all []purchase
	for _, s := range k.sites {
		first := len(all)
		for _, n := range s.offers {
			if s.pool != pool {
				break
			}
			fewest := 1
			for _, cheaper := range slices.Backward(all[first:]) {
				if slices.Contains(m.nodePools, pool) && costsNoMore(m.snapshot.nodes[cheaper.offer].cost, m.snapshot.nodes[n].cost) {
					fewest = max(fewest, 1+m.podsOn(cheaper.offer, k.request, s.reserved))
				}
			}
			if fewest <= m.podsOn(n, k.request, s.reserved) && (fewest <= m.allPods() || !m.oneSize) {
				all = append(all, purchase{siteOffer{s, n}, fewest})
			}
		}
	}
	k.purchases[pool] = all
	return all
}

func costsNoMore(a, b []int64) bool {
	for i := range a {
		if a[i] > b[i] {
			return false
		}
	}
	return true
}

// allPods returns the sum of all Demand.Most.
func (m *Model) allPods() int {
	pods := 0
	for _, k := range m.podTypes {
		pods += k.Most
	}
	return pods
}

// nodesAddedFor returns an upper bound on the nodes that are added one at a time, for pods of type j. Such a node is added
// to a domain only when all nodes of the domain refuse the pod, those added earlier too.
func (p *proof) nodesAddedFor(j int, pool *pool, offered [][]*equivalenceClass) int {
	m := p.model
	if !m.sameTemplate(j, p.k) {
		return p.nodesAddedForOther(j, pool)
	}
	if j != p.k { // the bound for the new revision covers the old
		return 0
	}
	// The new nodes are not among p.nodes yet.
	withOffers := p.atPeak()
	for _, sizes := range offered {
		withOffers.limited = append(withOffers.limited, sizes[len(sizes)-1])
	}
	room, perNode, created := withOffers.inPods(p.perNode, manyPods), manyPods, 0
	for _, c := range withOffers.limited {
		if c.pool == pool {
			perNode = min(perNode, room.units(m.empty(c)))
		}
	}
	for i := range m.podTypes {
		if m.sameTemplate(i, p.k) {
			created += p.created(i)
		}
	}
	c, ok := p.domainCounter()
	if !ok || perNode == 0 || c != nil && (c.topology.perNode || c.spread != nil && m.opensDomainAtStart(c)) {
		return created
	}
	nodes := 0
	if p.competitors.Outage && p.from == m.start {
		nodes++ // it is an added node that is out of use
	}
	needed := func(consumed, units int) int { return (max(0, consumed+1-units) + perNode - 1) / perNode }
	if c == nil {
		units := 0
		for _, n := range p.from.state {
			units += room.units(n.nodeState) * n.nodes
		}
		nodes += needed(withOffers.sum(room.of), units)
		if p.mayLoseNodesEverywhere(c) {
			nodes *= 2
		}
		return min(nodes, created)
	}
	domains := byDomain(p.from.state, c, room.units)
	inAllDomains := func(consumed int) int {
		total := (c.topology.domains - len(domains)) * needed(consumed, 0)
		for _, d := range domains {
			total += needed(consumed, d.places)
		}
		return total
	}
	// The pods of other workloads can be charged to every domain, or each just once for the nodes that it displaces.
	forOthers := 0
	own := func(j int) int {
		if m.podTypes[j].Owner != m.podTypes[p.k].Owner {
			return 0
		}
		return room.of(j)
	}
	for j := range m.podTypes {
		forOthers += p.created(j) * ((room.of(j) - own(j) + perNode - 1) / perNode)
	}
	byOwn := withOffers.inOneDomain(c.topology, own)
	byOthers := withOffers.inOneDomain(c.topology, room.of) - byOwn
	if c.spread != nil && c.weight[p.k] > 0 && m.countsOwnPods(c.spread, p.k) { // the Pending pod must pass the spread too
		byOwn = min(byOwn, (withOffers.mostInDomain(c)-1)*room.of(p.k))
	}
	nodes += min(inAllDomains(byOwn+byOthers), inAllDomains(byOwn)+forOthers)
	if p.mayLoseNodesEverywhere(c) {
		nodes *= 2
	}
	return min(nodes, created)
}

// mayLoseNodesEverywhere reports whether a lost zone can take all the nodes that were added for the install, from every domain of
// the domainCounter c. They must then be added again. If the domains are the zones, only one loses its nodes, and gets no others.
func (p *proof) mayLoseNodesEverywhere(c *counter) bool {
	return p.lostZone != none && (c == nil || c.topology != p.model.zones())
}

// nodesAddedForOther is nodesAddedFor for the pods of another workload, to which the Pending pod is one more competitor.
func (p *proof) nodesAddedForOther(j int, pool *pool) int {
	m := p.model
	if m.ownerHasRevisions(j) || len(m.purchases(j, pool)) == 0 {
		return p.created(j)
	}
	competitors := p.atPeak().competitors
	competitors.Pods[m.podTypes[p.k].Owner]++
	other, ok := m.newProof(p.from, j, competitors)
	if !ok {
		return p.created(j)
	}
	return other.nodesAddedFor(j, pool, other.cycle.offered(j))
}

// sameTemplate reports whether two pod types are revisions of one workload with the same spec.
func (m *Model) sameTemplate(a, b int) bool {
	return m.podTypes[a].Owner == m.podTypes[b].Owner && m.podTypes[a].Spec == m.podTypes[b].Spec
}

// atPeak returns a copy of the proof whose competitors are the most that there have been.
func (p *proof) atPeak() *proof {
	peak := *p
	peak.limited, peak.competitors.Pods = nil, slices.Clone(p.competitors.Pods)
	peak.competitors.Pods[p.model.podTypes[p.k].Owner] += p.competitors.Surge
	peak.competitors.Surge = 0
	return &peak
}

// domainCounter returns a counter of the one topology whose domains can refuse the pod, or nil if there is no such topology.
// It returns false if there are several.
func (p *proof) domainCounter() (*counter, bool) {
	var counters []*counter
	for _, f := range p.crossNode {
		counters = append(counters, f.reads()...)
	}
	// The target of an affinity may be everywhere in the end, but nodes are also added before then.
	if f := p.model.podTypes[p.k].affinityFilter(); f != nil {
		counters = append(counters, f.reads()...)
	}
	if len(counters) == 0 && p.volumeBound {
		binds := p.model.podTypes[p.k].binds
		return binds[0].bound, len(binds) == 1
	}
	if len(counters) == 0 {
		return nil, true
	}
	return counters[0], (!p.volumeBound || counters[0].topology == p.model.zones()) &&
		!slices.ContainsFunc(counters, func(c *counter) bool { return c.topology != counters[0].topology })
}

// spentOnFullNodes returns, by limit, another upper bound on what Karpenter spends in a pool, or nil. It applies to a single
// workload with no rule on hosts. Karpenter then opens a claim in a domain only if its nodes and claims there are all full.
func (p *proof) spentOnFullNodes(pool *pool) []float64 {
	m, k := p.model, p.model.podTypes[p.k]
	c, ok := p.domainCounter()
	for j := range m.podTypes {
		if !m.sameTemplate(j, p.k) && len(m.purchases(j, pool)) > 0 {
			return nil
		}
	}
	relaxations := m.relaxationsOf(p.k)
	if !ok || len(relaxations) > 1 || k.byNode {
		return nil
	}
	own := func(j int) int {
		if m.sameTemplate(j, p.k) {
			return 1
		}
		return 0
	}
	domains, inDomain := 1, p.atPeak().sum(own)+1
	if c != nil {
		domains = c.topology.domains
		inDomain = min(inDomain, p.karpenterShare(c, inDomain))
	}
	if p.mayLoseNodesEverywhere(c) {
		domains *= 2
	} else if p.competitors.Outage { // the nodes that are out of use were bought for one domain
		domains++
	}
	spent := make([]float64, len(pool.limits))
	for i := range spent {
		perPod, lastNode := 0.0, 0.0
		for _, b := range m.purchases(p.k, pool) {
			perPod = max(perPod, float64(m.snapshot.nodes[b.offer].cost[i])/float64(m.podsOn(b.offer, k.request, b.site.reserved)))
		}
		for _, b := range m.purchases(p.k, pool) {
			if b.fewestPods <= inDomain {
				lastNode = max(lastNode, float64(m.snapshot.nodes[b.offer].cost[i])-perPod*float64(b.fewestPods))
			}
		}
		spent[i] = float64(domains) * (perPod*float64(inDomain) + lastNode)
	}
	return spent
}

// karpenterShare returns the most of a workload's pods that a domain has when Karpenter plans one more there. Karpenter holds
// a spread to all the domains of its NodePools.
func (p *proof) karpenterShare(c *counter, pods int) int {
	m := p.model
	for _, rule := range m.relaxationsOf(p.k)[0].rules {
		if rule.counter != c || rule.spread == nil || !m.countsOwnPods(rule.spread, p.k) || m.hasExisting(c) {
			continue
		}
		domains := 0
		for domain, registered := range rule.registered {
			if registered && rule.selected[domain] {
				domains++
			}
		}
		return pods/max(1, domains) + rule.spread.maxSkew
	}
	return pods
}

// unitsWithinLimits returns a lower bound on the capacity that the limited pools have added by the time that they refuse a
// node. It is 0 if other workloads could use up the limits, or a lost zone could take those nodes away.
func (p *proof) unitsWithinLimits(room capacity) int {
	m, k := p.model, p.model.podTypes[p.k]
	if len(p.competitors.Pods) > 1 || p.lostZone != none || !m.oneSize {
		return 0
	}
	total, seen := 0, map[*pool]bool{}
	for _, cheapest := range p.limited {
		pool := cheapest.pool
		if seen[pool] || pool.Catalog != nil && len(pool.Catalog.MinValues) > 0 ||
			slices.ContainsFunc(m.podTypes, func(other *podType) bool { return other.Spec != k.Spec }) {
			continue
		}
		seen[pool] = true
		least := float64(manyPods)
		for i, left := range pool.left {
			// The limit refuses a node once less is left than the cheapest one costs. One node may be out of use.
			perCost, largest, cheapestCost := math.Inf(1), int64(0), int64(0)
			for _, b := range m.purchases(p.k, pool) {
				cost := m.snapshot.nodes[b.offer].cost[i]
				units := min(room.units(m.empty(m.classOf(b.site, b.offer))), m.podsOn(b.offer, k.request, nil))
				perCost, largest = min(perCost, float64(units)/float64(max(1, cost))), max(largest, cost)
				if b.fewestPods == 1 {
					cheapestCost = max(cheapestCost, cost)
				}
			}
			spent := left - cheapestCost + 1
			if p.competitors.Outage {
				spent -= largest
			}
			if largest > 0 {
				least = min(least, math.Ceil(float64(max(0, spent))*perCost*(1-1e-12)))
			}
		}
		total += int(least)
	}
	return total
}
