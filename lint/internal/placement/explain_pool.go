package placement

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A PoolRefusing says why an autoscaler adds no node to a pool. If Reason is Fits, a new node would take the pod but the pool
// has reached a limit. Limit then names the limited resource, or is empty for the pool's max.
type PoolRefusing struct {
	NodesRefusing
	Pool  *cluster.Pool
	Limit corev1.ResourceName
	// Detail is set where Karpenter refuses a node that kube-scheduler would accept. It says why, as a clause.
	Detail string
}

// consider keeps the refusal of an offer if it passed more filters than any before it.
func (closest *PoolRefusing) consider(offer NodesRefusing, detail string) {
	if offer.closeness() > closest.closeness() || offer.Refusal == closest.Refusal && offer.MostFree > closest.MostFree {
		closest.NodesRefusing, closest.Detail = offer, detail
	}
}

// explainPool says why a pool adds no node, by the reason of the offer that passed the most filters.
func (m *Model) explainPool(cycle *CycleState, k int, pool *pool, fixed func(int) Reason) PoolRefusing {
	closest := PoolRefusing{Pool: pool.Pool}
	closest.Reason = PreFilterExcluded
	offered := cycle.offered(k)
	for _, sizes := range offered {
		cheapest := sizes[len(sizes)-1]
		if cheapest.pool != pool {
			continue
		}
		var (
			refusal Refusal
			detail  string
		)
		if slices.Contains(m.nodePools, pool) {
			refusal, detail = cycle.karpenterRefusal(k, pool)
		} else {
			refusal = cycle.newNodeRefusal(k, cheapest, offered)
		}
		if refusal.Reason == Fits {
			_, limit := m.allowance(cycle.state, cheapest)
			return PoolRefusing{Pool: pool.Pool, Limit: limit}
		}
		closest.consider(NodesRefusing{Refusal: refusal, Example: m.snapshot.nodes[cheapest.offer].Node}, detail)
	}
	for _, s := range m.sitesOf[pool] {
		if !s.takes[k] {
			m.explainSite(&closest, cycle, k, s, fixed(s.offers[0]))
		}
	}
	return closest
}

// explainSite considers the reasons for which a site has no node for a pod of type k, whatever else runs.
func (m *Model) explainSite(closest *PoolRefusing, cycle *CycleState, k int, s *site, fixed Reason) {
	pod, node, empty := m.podTypes[k], m.nodeOf(s), m.emptyAt(s)
	refuse := func(r Refusal, detail string) { closest.consider(NodesRefusing{Refusal: r, Example: node}, detail) }
	const overhead = "Karpenter counts every DaemonSet that could run on any node of the instance type"

	switch reason := m.nodeReason(k, empty, fixed); {
	case reason != Fits:
		chosen := reason == UntoleratedTaint && pod.nodes.refusal(node) == Fits
		closest.consider(NodesRefusing{Refusal: Refusal{Reason: reason}, Example: node, Chosen: chosen}, "")
	case s.pool.batches && pod.ignoredByKarpenter():
		refuse(Refusal{Reason: IgnoredByKarpenter}, "Karpenter ignores a pod that selects nodes by name or by "+corev1.LabelHostname)
	case s.portReserved[k]:
		refuse(Refusal{Reason: PortTaken}, overhead)
	case !m.someOfferFits(s, pod.request, nil):
		for _, n := range s.offers {
			detail := ""
			if m.podsOn(n, pod.request, nil) > 0 {
				detail = overhead
			}
			for r, name := range m.resources {
				if free := max(0, m.columns[r][n]-s.reserved[r]); pod.request[r] > free {
					short := Refusal{Reason: Insufficient, Resource: name}
					closest.consider(NodesRefusing{Refusal: short, Example: m.snapshot.nodes[n].Node, MostFree: free}, detail)
				}
			}
		}
	case !s.view.usable[k]:
		refuse(cycle.refusal(k, empty), "")
	default:
		key, _ := m.unmetMinValues(m.sitesFor(k, s.pool), pod.request, nil)
		refuse(Refusal{Reason: TooFewInstanceTypes, Key: key},
			fmt.Sprintf("the instance types that suit the pod have fewer values of %s than minValues asks for", key))
	}
}

// karpenterRefusal says why Karpenter opens no NodeClaim for a pod of type k in a pool, were the pool to have no limits.
func (cycle *CycleState) karpenterRefusal(k int, pool *pool) (refusal Refusal, detail string) {
	m, p := cycle.model, cycle.newProvisioner(0)
	reaches, relaxations := p.volumesOf(k, 0), m.relaxationsOf(k)
	for i := range relaxations {
		if len(p.sitesWith(p.newClaim(pool, nil), k, &relaxations[i], reaches)) > 0 {
			return Refusal{}, ""
		}
	}
	last := &relaxations[len(relaxations)-1] // it has only the hard rules
	for i := range last.rules {
		if rule := &last.rules[i]; rule.counter.topology.perNode && !p.allowsHost(rule, 0) {
			return rule.why, ""
		}
	}
	var candidates []*site
	refusal = Refusal{Reason: NodeAffinityMismatch}
	for _, s := range m.sitesOf[pool] {
		if last.allowed[s.number] && reaches(m.emptyAt(s)) {
			candidates = append(candidates, s)
		} else if last.allowed[s.number] {
			refusal = m.podTypes[k].volumeRefusal()
		}
	}
	sites, rule := p.withinRules(candidates, last)
	if len(sites) > 0 { // only the lost zone is left
		at := slices.IndexFunc(last.rules, func(rule topologyRule) bool { return !rule.counter.topology.perNode })
		if at < 0 || len(m.podTypes[k].binds) > 0 {
			return m.podTypes[k].volumeRefusal(), ""
		}
		rule = &last.rules[at]
	}
	switch {
	case rule == nil:
		return refusal, ""
	case rule.spread == nil:
		return rule.why, ""
	}
	refusal = rule.why
	_, domain := p.globalMin(rule)
	refusal.FewDomains = domain == none && rule.spread.minDomains > 1
	if domain != none && p.counts[rule.counter.number][domain] == none {
		detail = fmt.Sprintf("Karpenter counts %s as an empty domain, since a NodePool names it", rule.counter.topology.values[domain])
	}
	return refusal, detail
}

// volumeRefusal blames the pod type's first volume that can keep it off a node. With no such volume it blames nothing.
func (k *podType) volumeRefusal() Refusal {
	for _, f := range k.filters {
		if f, ok := f.(*volumeFilter); ok {
			return Refusal{Reason: VolumeElsewhere, Index: f.index}
		}
	}
	return Refusal{Reason: PreFilterExcluded}
}
