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
	if len(k.NodeTerms()) > 1 && len(rules)+len(k.soft.spreads)+len(k.soft.affinity)+len(k.soft.antiAffinity)+len(k.preferences().nodeTerms) > 0 {
		return false // it tries one term at a time, and all but the last only with the preferences
	}
	return !slices.ContainsFunc(rules, func(rule topologyRule) bool {
		lacksKey := func(sizes []*equivalenceClass) bool { return !rule.counter.topology.has(sizes[0]) }
		return rule.spread != nil && !rule.spread.honorsAffinity && k.selectsNodes() || slices.ContainsFunc(offered, lacksKey)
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
	if m.podTypes[j].Owner != m.podTypes[p.k].Owner || p.volumeBound || !m.Alike(j, p.k) && j != p.k &&
		m.podTypes[j].Spec != m.podTypes[p.k].Spec {
		return p.created(j)
	}
	if j != p.k { // the install added those, and there is room for them in the bound for the new revision
		return 0
	}
	room, perNode := p.inPods(p.perNode, manyPods), manyPods
	for _, sizes := range offered {
		if c := sizes[len(sizes)-1]; c.pool == pool {
			perNode = min(perNode, room.units(m.empty(c)))
		}
	}
	fallback := 0
	for i, k := range m.podTypes {
		if k.Owner == m.podTypes[p.k].Owner && k.Spec == m.podTypes[p.k].Spec {
			fallback += p.created(i)
		}
	}
	if perNode == 0 || len(p.crossNode) > 1 {
		return fallback
	}
	peak := *p
	peak.competitors.Pods = slices.Clone(p.competitors.Pods)
	peak.competitors.Pods[m.podTypes[p.k].Owner] += p.competitors.Surge
	nodes := 0
	if p.competitors.Outage {
		nodes++ // an added node may be the one that is out of use
	}
	addFor := func(consumed, units int) {
		nodes += (max(0, consumed+1-units) + perNode - 1) / perNode
	}
	if len(p.crossNode) == 0 {
		units := 0
		for _, n := range p.from.state {
			units += room.units(n.nodeState) * n.nodes
		}
		addFor(peak.sum(room.of), units)
		if p.lostZone != none {
			nodes *= 2 // all that were added for the install may be lost
		}
		return min(nodes, fallback)
	}
	f, ok := p.crossNode[0].(*spreadFilter)
	if !ok || m.opensDomainAtStart(f.matching) {
		return fallback
	}
	consumed := peak.inOneDomain(f.matching.topology, room.of)
	for _, d := range byDomain(p.from.state, f.matching, room.units) {
		addFor(consumed, d.places)
	}
	if p.lostZone != none {
		addFor(consumed, 0)
	}
	return min(nodes, fallback)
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
