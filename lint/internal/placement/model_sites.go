package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A site is the offers of one pool that have the same labels, such as its on-demand amd64 nodes in one zone. They differ
// only in size. A NodePool can have thousands of offers, so an offer gets an equivalence class only once it is picked.
type site struct {
	number int
	pool   *pool
	// offers are nodes of the snapshot, from the cheapest to the most expensive.
	offers   []int
	view     *labelView
	existing *existingCounts
	// viewIndex is the position of view in Model.siteViews.
	viewIndex int
	// takes says, by pod type, that the autoscaler would add a node here for one such pod, were there no limit or other pod.
	takes []bool
	// reserved, by resource, and portReserved, by pod type, are what Karpenter sets aside for DaemonSets that will not run here.
	reserved     []int64
	portReserved []bool
	classes      map[int]*equivalenceClass // by offer
	// first caches emptyAt.
	first *nodeState
}

func (m *Model) addSite(offers []int, view *labelView, existing *existingCounts) {
	s := &site{
		number: len(m.sites), pool: &m.snapshot.pools[m.snapshot.nodes[offers[0]].pool], offers: offers, view: view, existing: existing,
		takes: make([]bool, len(m.podTypes)), reserved: make([]int64, len(m.resources)), portReserved: make([]bool, len(m.podTypes)),
		classes: map[int]*equivalenceClass{},
	}
	m.sites, m.sitesOf[s.pool] = append(m.sites, s), append(m.sitesOf[s.pool], s)
}

// nodeOf returns a node with the labels and taints of a site.
func (m *Model) nodeOf(s *site) *cluster.Node { return m.snapshot.nodes[s.offers[0]].Node }

// classOf returns the equivalence class of the nodes that are made from an offer.
func (m *Model) classOf(s *site, offer int) *equivalenceClass {
	if s.classes[offer] == nil {
		s.classes[offer] = m.addClass(&equivalenceClass{
			labelView: s.view, existing: s.existing, free: m.roundedFree(s.view, offer, nil), pool: s.pool, offer: offer,
		})
	}
	return s.classes[offer]
}

// emptyAt returns an empty node of a site, for the filters that do not look at its size.
func (m *Model) emptyAt(s *site) *nodeState {
	if s.first == nil {
		class := &equivalenceClass{labelView: s.view, existing: s.existing, pool: s.pool, offer: s.offers[0]}
		s.first = &nodeState{class: class, pods: make([]int, m.width), count: make([]int, len(m.counters))}
	}
	return s.first
}

// offerFits reports whether an offer has room for requests, and costs no more than limit. limit may be nil.
func (m *Model) offerFits(s *site, offer int, requests, limit []int64) bool {
	for i, left := range limit {
		if m.snapshot.nodes[offer].cost[i] > max(0, left) {
			return false
		}
	}
	for r, amount := range requests {
		if amount > 0 && amount > m.columns[r][offer]-s.reserved[r] {
			return false
		}
	}
	return true
}

func (m *Model) someOfferFits(s *site, requests, limit []int64) bool {
	for _, n := range slices.Backward(s.offers) { // the largest are the most likely to fit
		if m.offerFits(s, n, requests, limit) {
			return true
		}
	}
	return false
}

// cheapestOffer returns the first offer for which offerFits is true, or none.
func (m *Model) cheapestOffer(s *site, requests, limit []int64) int {
	for _, n := range s.offers {
		if m.offerFits(s, n, requests, limit) {
			return n
		}
	}
	return none
}

// podsOn returns how many pods with a request fit on a node or an offer of the snapshot, less some reserved resources.
func (m *Model) podsOn(node int, request, reserved []int64) int {
	pods := int64(manyPods)
	for r, amount := range request {
		if amount == 0 {
			continue
		}
		free := m.columns[r][node]
		if reserved != nil {
			free -= reserved[r]
		}
		pods = min(pods, max(0, free)/amount)
	}
	return int(pods)
}

// chooseSites works out where an autoscaler would add a node for each pod type, and in which sizes.
func (m *Model) chooseSites() {
	m.reserveForDaemons()
	for i, k := range m.podTypes {
		for p := range m.snapshot.pools {
			sites := m.sitesFor(i, &m.snapshot.pools[p])
			if _, unmet := m.unmetMinValues(sites, k.request, nil); !unmet {
				k.sites = append(k.sites, sites...)
			}
		}
		for _, s := range k.sites {
			s.takes[i] = true
		}
		m.chooseSizes(k)
	}
	for _, s := range m.sites {
		if !s.pool.batches || m.options.Size > 0 || m.options.withoutResources || !slices.Contains(s.takes, true) {
			continue
		}
		if !slices.Contains(m.nodePools, s.pool) {
			m.nodePools = append(m.nodePools, s.pool)
		}
		if !slices.Contains(m.siteViews, s.view) {
			m.siteViews = append(m.siteViews, s.view)
		}
		s.viewIndex = slices.Index(m.siteViews, s.view)
	}
	// This is Karpenter's order (OrderByWeight).
	slices.SortStableFunc(m.nodePools, func(a, b *pool) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(b.Name, a.Name)) })
}

// sitesFor returns the sites of a pool that have a node for a pod of type i.
func (m *Model) sitesFor(i int, pool *pool) []*site {
	k := m.podTypes[i]
	if k.daemon || pool.batches && k.ignoredByKarpenter() {
		return nil
	}
	var sites []*site
	for _, s := range m.sitesOf[pool] {
		if s.view.usable[i] && !s.existing.portTaken[i] && !s.portReserved[i] && m.someOfferFits(s, k.request, nil) {
			sites = append(sites, s)
		}
	}
	return sites
}

// A siteOffer is one offer of a site.
type siteOffer struct {
	site  *site
	offer int
}

// chooseSizes sets a pod type's growth. Sites that no filter tells apart share an entry.
func (m *Model) chooseSizes(k *podType) {
	type look struct {
		pool           *pool
		view, existing int
	}
	var offers [][]siteOffer
	numbers := map[look]int{}
	for _, s := range k.sites {
		i := intern(numbers, look{s.pool, s.view.number, s.existing.number})
		if i == len(offers) {
			offers = append(offers, nil)
		}
		cheapest := m.cheapestOffer(s, k.request, nil)
		offers[i] = append(offers[i], siteOffer{s, cheapest})
		for _, n := range s.offers {
			if m.options.Size > 0 && n != cheapest && m.offerFits(s, n, k.request, nil) {
				offers[i] = append(offers[i], siteOffer{s, n})
			}
		}
	}
	for _, alike := range offers {
		var sizes []*equivalenceClass
		for _, o := range m.preferredSizes(alike, k) {
			sizes = append(sizes, m.classOf(o.site, o.offer))
		}
		k.growth = append(k.growth, sizes)
	}
}

// preferredSizes returns, for each CPU count up to Options.Size, the offer that fits the most pods, largest first. The
// cheapest offer of all comes last.
func (m *Model) preferredSizes(offers []siteOffer, k *podType) []siteOffer {
	price := func(o siteOffer) float64 { return m.snapshot.nodes[o.offer].price }
	cpu := func(o siteOffer) int64 { return m.snapshot.nodes[o.offer].offer.Capacity[corev1.ResourceCPU] }
	cheapest := slices.MinFunc(offers, func(a, b siteOffer) int { return cmp.Compare(price(a), price(b)) })
	if m.options.Size == 0 {
		return []siteOffer{cheapest}
	}
	roomiest := map[int64]siteOffer{}
	for _, o := range offers {
		if best, ok := roomiest[cpu(o)]; cpu(o) <= m.options.Size && (!ok || m.roomier(o, best, k)) {
			roomiest[cpu(o)] = o
		}
	}
	offers = offers[:0]
	for _, o := range roomiest {
		offers = append(offers, o)
	}
	slices.SortFunc(offers, func(a, b siteOffer) int { return cmp.Compare(cpu(b), cpu(a)) })
	if len(offers) > 0 && offers[len(offers)-1] == cheapest {
		return offers
	}
	return append(offers, cheapest)
}

// roomier reports whether offer a takes more pods of type k than b, or as many for less.
func (m *Model) roomier(a, b siteOffer, k *podType) bool {
	pods := func(o siteOffer) int { return min(m.allPods(), m.podsOn(o.offer, k.request, nil)) }
	return pods(a) > pods(b) || pods(a) == pods(b) && m.snapshot.nodes[a.offer].price < m.snapshot.nodes[b.offer].price
}
