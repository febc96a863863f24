package placement

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A pool is a node pool that an autoscaler can grow, with its current size.
type pool struct {
	*cluster.Pool
	nodes int
	// batches says that the pool is a NodePool, for which Karpenter plans many pods at once.
	batches bool
	// limits names each limit of the pool by its resource, or by "" for the most nodes. left is what remains of each.
	limits []corev1.ResourceName
	left   []int64
}

func newPool(p *cluster.Pool, nodes int) pool {
	growing := pool{Pool: p, nodes: nodes}
	if p.Max > 0 {
		growing.limits, growing.left = []corev1.ResourceName{""}, []int64{int64(p.Max - nodes)}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Limits)) {
		growing.limits, growing.left = append(growing.limits, name), append(growing.left, p.Limits[name]-p.Used[name])
	}
	return growing
}

// costOf returns what a new node takes of each limit. Limits count capacity, not allocatable.
func (p *pool) costOf(offer *cluster.Offer) []int64 {
	cost := make([]int64, len(p.limits))
	for i, name := range p.limits {
		cost[i] = offer.Capacity[name]
		if name == "" {
			cost[i] = 1
		}
	}
	return cost
}

// add counts a new node. A Clone of the snapshot shares left, so that is replaced and not changed.
func (p *pool) add(cost []int64) {
	p.nodes, p.left = p.nodes+1, slices.Clone(p.left)
	for i, amount := range cost {
		p.left[i] -= amount
	}
}

// limitsLeft returns what remains of each limit of a pool, after the nodes that a state has added.
func (m *Model) limitsLeft(s clusterState, p *pool) []int64 {
	left := slices.Clone(p.left)
	for _, entry := range s {
		if entry.class.pool == p {
			for i, cost := range m.snapshot.nodes[entry.class.offer].cost {
				left[i] -= times(cost, entry.nodes)
			}
		}
	}
	return left
}

// allowance returns how many more nodes of a class its pool may have, after those that a state has added, and the limit
// that sets that number.
func (m *Model) allowance(s clusterState, c *equivalenceClass) (nodes int, limit corev1.ResourceName) {
	nodes = manyPods
	for i, left := range c.pool.left {
		for _, entry := range s {
			if entry.class.pool == c.pool {
				left -= times(m.snapshot.nodes[entry.class.offer].cost[i], entry.nodes)
			}
		}
		if cost := m.snapshot.nodes[c.offer].cost[i]; cost > 0 && max(0, left)/cost < int64(nodes) {
			nodes, limit = int(max(0, left)/cost), c.pool.limits[i]
		}
	}
	return nodes, limit
}

// mostAdded returns an upper bound on the sum of amount over the nodes that a pool could add, in any mix of some offers. A
// limit goes furthest if all of it is spent on the offer with the highest amount for its cost.
func (s *Snapshot) mostAdded(p *pool, offers []int, amount func(offer int) int64) int64 {
	offers = slices.DeleteFunc(slices.Clone(offers), func(n int) bool {
		return amount(n) == 0 || countFitting(p.left, s.nodes[n].cost) == 0
	})
	if len(offers) == 0 {
		return 0
	}
	most := float64(cluster.Unlimited)
	for i, left := range p.left {
		furthest, cheapest, largest := 0.0, int64(math.MaxInt64), int64(0)
		for _, n := range offers {
			cost := s.nodes[n].cost[i]
			furthest = max(furthest, float64(amount(n))*float64(left)/float64(max(1, cost)))
			cheapest, largest = min(cheapest, cost), max(largest, amount(n))
		}
		if cheapest > 0 {
			most = min(most, math.Floor(furthest*(1+1e-12)), float64(times(largest, int(min(manyPods, left/cheapest)))))
		}
	}
	return int64(most)
}
