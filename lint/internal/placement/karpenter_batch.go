package placement

import (
	"cmp"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// This file models the scheduling loop of Karpenter 1.14 (Scheduler.Solve in pkg/controllers/provisioning/scheduling).
//
// Karpenter takes all Pending pods as one batch, largest first. It plans each pod onto an existing node, or onto a
// NodeClaim that it has already opened, or onto a new one. It then launches the cheapest instance type for each NodeClaim.
// The plan is not binding: kube-scheduler places the pods on the new nodes as it likes.

// A nodeClaim is a node that Karpenter plans to launch, with the pods that it expects there.
type nodeClaim struct {
	// sites are the zones, capacity types and so on that are still open. All are of one pool.
	sites []*site
	// limit is what was left of the pool's limits when the claim was opened. No instance type may cost more.
	limit    []int64
	requests []int64
	pods     []int // by pod type
	podCount int
	// full marks the pod types for which no instance type has more room.
	full []bool
}

// A provisioner plans one batch.
type provisioner struct {
	model *Model
	cycle *CycleState
	// state has the existing nodes, with the pods that are planned onto them.
	state clusterState
	// By counter: counts has the count of each domain, and totals the sum. Both include the pods that are planned.
	counts [][]int
	totals []int
	claims []*nodeClaim
	// left is what the pools' limits still allow.
	left     map[*pool][]int64
	lostZone int
	// favourite is the index of the labelView that wins a tie between sites. tied records that there was one.
	favourite int
	tied      bool
	// work counts the nodes and claims that were tried.
	work int
}

func (cycle *CycleState) newProvisioner(favourite int) *provisioner {
	m := cycle.model
	p := &provisioner{
		model: m, cycle: cycle, state: cycle.state, favourite: favourite, left: map[*pool][]int64{}, lostZone: m.lostZone(cycle.state),
	}
	for _, c := range m.counters {
		counts := cycle.countsOf(c)
		p.counts, p.totals = append(p.counts, slices.Clone(counts.byDomain)), append(p.totals, counts.total)
	}
	for _, pool := range m.nodePools {
		p.left[pool] = m.limitsLeft(cycle.state, pool)
	}
	return p
}

// launches appends a move for each set of nodes that Karpenter could launch for the Pending pods. If random is set, it
// appends only one of them.
//
// Karpenter breaks ties between zones at random. Each zone in turn gets all the ties, and then the zones take turns.
// With gradual, the pods may also arrive one by one, or in halves.
func (cycle *CycleState) launches(moves []Move, gradual bool, random *rand.Rand) []Move {
	m := cycle.model
	if m.launchedEnough(cycle.state) {
		return moves
	}
	largest := slices.Max(cycle.pending)
	batchSizes := []int{largest}
	if gradual {
		batchSizes = slices.Compact([]int{largest, (largest + 1) / 2, 1})
	}
	firstFavourite, firstSize := 0, 0
	if random != nil {
		firstFavourite, firstSize = random.IntN(2*len(m.siteViews)), random.IntN(len(batchSizes))
	}
	seen := map[string]bool{}
	for _, size := range slices.Concat(batchSizes[firstSize:], batchSizes[:firstSize]) {
		for i := range 2 * len(m.siteViews) {
			variant := (firstFavourite + i) % (2 * len(m.siteViews))
			p := cycle.newProvisioner(variant / 2)
			p.plan(size)
			launched := p.launch(variant%2 == 1)
			m.unchargedWork += p.work
			if key := string(launched.sign(nil)); len(launched) > 0 && !seen[key] {
				seen[key] = true
				moves = append(moves, Move{Action: Launch, from: launched[0].nodeState, launched: launched})
			}
			if random != nil && len(seen) > 0 {
				return moves
			}
			if !p.tied {
				break
			}
		}
	}
	return moves
}

// launchedEnough ends a trace in which Karpenter goes on launching nodes that kube-scheduler does not use.
func (m *Model) launchedEnough(state clusterState) bool {
	const nodesPerPod = 4 // a pod and its replacement may each be planned twice
	left := 0
	for _, k := range m.podTypes {
		left += nodesPerPod * k.Most
	}
	for _, entry := range state {
		if entry.class.pool != nil {
			left -= entry.nodes
		}
	}
	return left <= 0
}

// plan goes through the Pending pods, at most batchSize of each type, until no more can be planned (queue.go).
func (p *provisioner) plan(batchSize int) {
	m := p.model
	var queue []int
	for k, pods := range p.cycle.pending {
		if pods > 0 {
			queue = append(queue, k)
		}
	}
	slices.SortStableFunc(queue, func(a, b int) int {
		first, second := m.podTypes[a].Requests, m.podTypes[b].Requests
		return cmp.Or(cmp.Compare(second[corev1.ResourceCPU], first[corev1.ResourceCPU]),
			cmp.Compare(second[corev1.ResourceMemory], first[corev1.ResourceMemory]))
	})
	planned := make([]int, len(m.podTypes))
	for progress := true; progress; {
		progress = false
		for _, k := range queue {
			for planned[k] < min(batchSize, p.cycle.pending[k]) && p.add(k, planned[k]) {
				planned[k]++
				progress = true
			}
		}
	}
}

// add plans the pod of type k that has a number in its batch, and reports whether it could.
func (p *provisioner) add(k, number int) bool {
	reaches := p.volumesOf(k, number)
	relaxations := p.model.relaxationsOf(k)
	for i := range relaxations {
		r := &relaxations[i]
		if p.addToExistingNode(k, r, reaches) || p.addToOpenClaim(k, r, reaches) || p.addToNewClaim(k, r, reaches) {
			return true
		}
	}
	return false
}

// volumesOf returns a function that says whether a pod can have its volumes on a node. Of a StatefulSet's Pending pods, the
// first ones take the claims that are already bound.
func (p *provisioner) volumesOf(k, number int) func(*nodeState) bool {
	var tests []func(*nodeState) bool
	for _, f := range p.model.podTypes[k].filters {
		f, ok := f.(*volumeFilter)
		switch {
		case !ok:
		case f.Claim != "" || f.topology.perNode || !f.reuses(p.cycle):
			tests = append(tests, func(s *nodeState) bool { return f.refusal(p.cycle, s).Reason == Fits })
		default:
			if domain := f.unusedClaimDomain(p.cycle, number); domain != none {
				tests = append(tests, func(s *nodeState) bool { return s.class.domain[f.topology.number] == domain })
			}
		}
	}
	return func(s *nodeState) bool {
		return !slices.ContainsFunc(tests, func(passes func(*nodeState) bool) bool { return !passes(s) })
	}
}

// unusedClaimDomain returns the domain of one of the bound claims that no pod uses, or none if there are not that many.
func (f *volumeFilter) unusedClaimDomain(cycle *CycleState, number int) int {
	attached := cycle.countsOf(f.attached).byDomain
	for domain, bound := range cycle.countsOf(f.bound).byDomain {
		number -= max(0, bound) - max(0, attached[domain])
		if number < 0 {
			return domain
		}
	}
	return none
}

func (p *provisioner) addToExistingNode(k int, r *relaxation, reaches func(*nodeState) bool) bool {
	p.work += len(p.state) / entriesPerStep
	for _, entry := range p.state {
		refuses := func(rule topologyRule) bool {
			if t := rule.counter.topology; !t.perNode {
				return !p.allowsDomain(&rule, entry.class.domain[t.number])
			}
			return !p.allowsHost(&rule, entry.count[rule.counter.number])
		}
		if entry.podsThatFit[k] > 0 && reaches(entry.nodeState) && !slices.ContainsFunc(r.rules, refuses) {
			p.state = p.state.after(Move{from: entry.nodeState, to: p.model.with(entry.nodeState, k), nodes: 1})
			p.record(k, []*labelView{entry.class.labelView})
			return true
		}
	}
	return false
}

// addToOpenClaim takes the claim with the fewest pods, of those that can take one more (addToInflightNode).
func (p *provisioner) addToOpenClaim(k int, r *relaxation, reaches func(*nodeState) bool) bool {
	p.work += len(p.claims) / entriesPerStep
	for i, claim := range p.claims {
		if sites := p.sitesWith(claim, k, r, reaches); len(sites) > 0 {
			p.commit(claim, k, sites)
			for ; i+1 < len(p.claims) && p.claims[i+1].podCount < claim.podCount; i++ {
				p.claims[i], p.claims[i+1] = p.claims[i+1], claim
			}
			return true
		}
	}
	return false
}

// addToNewClaim opens a claim in the first NodePool that can take the pod.
func (p *provisioner) addToNewClaim(k int, r *relaxation, reaches func(*nodeState) bool) bool {
	for _, pool := range p.model.nodePools {
		claim := p.newClaim(pool, p.left[pool])
		if sites := p.sitesWith(claim, k, r, reaches); len(sites) > 0 {
			p.commit(claim, k, sites)
			p.claims = slices.Insert(p.claims, 0, claim)
			p.subtractMax(pool, claim)
			return true
		}
	}
	return false
}

func (p *provisioner) newClaim(pool *pool, limit []int64) *nodeClaim {
	m := p.model
	return &nodeClaim{
		sites: m.sitesOf[pool], limit: limit,
		requests: make([]int64, len(m.resources)), pods: make([]int, len(m.podTypes)), full: make([]bool, len(m.podTypes)),
	}
}

// subtractMax charges a pool for the largest instance type that a new claim could become. Karpenter does not plan around
// its limits: one claim can so use them up for the rest of the batch, and then be launched small.
func (p *provisioner) subtractMax(pool *pool, claim *nodeClaim) {
	left := slices.Clone(claim.limit)
	for _, s := range claim.sites {
		p.work += len(s.offers) * min(1, len(left)) / entriesPerStep
		for _, n := range s.offers {
			if len(left) > 0 && p.model.offerFits(s, n, claim.requests, claim.limit) {
				for i, cost := range p.model.snapshot.nodes[n].cost {
					left[i] = min(left[i], claim.limit[i]-cost)
				}
			}
		}
	}
	p.left[pool] = left
}

// sitesWith returns the sites that are left to a claim if it takes a pod of type k, or none if it cannot (NodeClaim.CanAdd).
func (p *provisioner) sitesWith(claim *nodeClaim, k int, r *relaxation, reaches func(*nodeState) bool) []*site {
	m := p.model
	if claim.full[k] || slices.ContainsFunc(m.podTypes[k].clashes, func(j int) bool { return claim.pods[j] > 0 }) {
		return nil
	}
	for i := range r.rules {
		if rule := &r.rules[i]; rule.counter.topology.perNode && !p.allowsHost(rule, claim.count(rule.counter)) {
			return nil
		}
	}
	p.work += 1 + len(claim.sites)
	var candidates []*site
	for _, s := range claim.sites {
		if r.allowed[s.number] && reaches(m.emptyAt(s)) {
			candidates = append(candidates, s)
		}
	}
	sites, _ := p.withinRules(candidates, r)
	requests, tried := claim.requestsWith(m.podTypes[k]), len(sites)
	sites = slices.DeleteFunc(sites, func(s *site) bool {
		return p.lostZone != none && s.view.domain[m.zones().number] == p.lostZone || !m.someOfferFits(s, requests, claim.limit)
	})
	claim.full[k] = len(sites) == 0 && tried == len(claim.sites)
	if _, unmet := m.unmetMinValues(sites, requests, claim.limit); unmet {
		return nil
	}
	return sites
}

func (claim *nodeClaim) requestsWith(k *podType) []int64 {
	requests := slices.Clone(claim.requests)
	for r, amount := range k.request {
		requests[r] += amount
	}
	return requests
}

func (claim *nodeClaim) count(c *counter) int {
	count := 0
	for j, pods := range claim.pods {
		count += pods * c.weight[j]
	}
	return count
}

// withinRules returns the candidates that every rule allows. A spread allows only the emptiest of the candidates' domains.
// If no site is left, it also returns the rule that removed the last.
func (p *provisioner) withinRules(candidates []*site, r *relaxation) ([]*site, *topologyRule) {
	sites := slices.Clone(candidates)
	for i := range r.rules {
		rule := &r.rules[i]
		t, counts := rule.counter.topology, p.counts[rule.counter.number]
		if t.perNode || len(sites) == 0 {
			continue
		}
		emptiest := manyPods
		for _, s := range candidates {
			if domain := s.view.domain[t.number]; rule.spread != nil && domain != none {
				emptiest = min(emptiest, max(0, counts[domain]))
			}
		}
		sites = slices.DeleteFunc(sites, func(s *site) bool {
			domain := s.view.domain[t.number]
			return !p.allowsDomain(rule, domain) || counts[domain] > emptiest
		})
		if len(sites) == 0 {
			return nil, rule
		}
	}
	return sites, nil
}

// allowsHost applies a rule on the hostname. For a spread, Karpenter takes the global minimum to be 0: it can always
// launch an empty node.
func (p *provisioner) allowsHost(rule *topologyRule, count int) bool {
	return p.allowsCount(rule, count, 0)
}

func (p *provisioner) allowsDomain(rule *topologyRule, domain int) bool {
	if domain == none || !rule.selected[domain] {
		return false
	}
	globalMin := 0
	if rule.spread != nil {
		globalMin, _ = p.globalMin(rule)
	}
	return p.allowsCount(rule, max(0, p.counts[rule.counter.number][domain]), globalMin)
}

func (p *provisioner) allowsCount(rule *topologyRule, count, globalMin int) bool {
	switch {
	case rule.spread != nil:
		return count+rule.spread.self-globalMin <= rule.spread.maxSkew
	case rule.attracts:
		return count > 0 || rule.self && p.totals[rule.counter.number] == 0
	}
	return count == 0
}

// globalMin returns the count of a spread's emptiest domain, and that domain (domainMinCount in topologygroup.go). With
// fewer domains than minDomains, it returns 0 and none.
func (p *provisioner) globalMin(rule *topologyRule) (count, domain int) {
	count, domain = manyPods, none
	domains := 0
	for d, n := range p.counts[rule.counter.number] {
		if !rule.selected[d] || n == none && !rule.registered[d] {
			continue
		}
		domains++
		if max(0, n) < count {
			count, domain = max(0, n), d
		}
	}
	if domains < rule.spread.minDomains {
		return 0, none
	}
	return count, domain
}

// commit adds a pod to a claim. A spread, and the first pod of an affinity, settle the claim's domain.
func (p *provisioner) commit(claim *nodeClaim, k int, sites []*site) {
	m := p.model
	for _, rule := range m.relaxationsOf(k)[0].rules {
		t := rule.counter.topology
		if !t.perNode && (rule.spread != nil || rule.self && p.totals[rule.counter.number] == 0) {
			domain := p.pick(sites).view.domain[t.number]
			sites = slices.DeleteFunc(sites, func(s *site) bool { return s.view.domain[t.number] != domain })
		}
	}
	claim.sites, claim.requests = sites, claim.requestsWith(m.podTypes[k])
	claim.pods[k]++
	claim.podCount++
	views := make([]*labelView, len(sites))
	for i, s := range sites {
		views[i] = s.view
	}
	p.record(k, views)
}

// pick breaks a tie between sites.
func (p *provisioner) pick(sites []*site) *site {
	views := len(p.model.siteViews)
	p.tied = p.tied || slices.ContainsFunc(sites, func(s *site) bool { return s.view != sites[0].view })
	return slices.MinFunc(sites, func(a, b *site) int {
		return cmp.Compare((a.viewIndex+views-p.favourite)%views, (b.viewIndex+views-p.favourite)%views)
	})
}

// record counts a planned pod, on a node that will have one of some views (Topology.Record). While its domain is open, the
// pod counts in every possible domain for an anti-affinity, and in none for the other rules.
func (p *provisioner) record(k int, views []*labelView) {
	for i, c := range p.model.counters {
		if c.weight[k] == 0 || c.selects == nil {
			continue
		}
		var domains []int
		for _, v := range views {
			if domain := v.domain[c.topology.number]; v.counted[i] && !slices.Contains(domains, domain) {
				domains = append(domains, domain)
			}
		}
		if len(domains) == 0 || len(domains) > 1 && !c.excludes {
			continue
		}
		p.totals[i]++
		for _, domain := range domains {
			if !c.topology.perNode {
				p.counts[i][domain] = max(0, p.counts[i][domain]) + 1
			}
		}
	}
}

// launch returns the node of each claim: the cheapest instance type that holds its pods. With inTurns, the labelViews take
// turns to win ties.
func (p *provisioner) launch(inTurns bool) clusterState {
	m := p.model
	var launched clusterState
	for _, claim := range p.claims {
		price := func(s *site) float64 { return m.snapshot.nodes[m.cheapestOffer(s, claim.requests, claim.limit)].price }
		lowest := price(slices.MinFunc(claim.sites, func(a, b *site) int { return cmp.Compare(price(a), price(b)) }))
		s := p.pick(slices.DeleteFunc(slices.Clone(claim.sites), func(s *site) bool { return price(s) > lowest }))
		node := m.empty(m.classOf(s, m.cheapestOffer(s, claim.requests, claim.limit)))
		launched = launched.after(Move{Grows: true, to: node, nodes: 1})
		if inTurns {
			p.favourite = (s.viewIndex + 1) % len(m.siteViews)
		}
	}
	return launched
}
