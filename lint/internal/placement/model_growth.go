package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models the scale-up of Cluster Autoscaler and of Karpenter. Both add a node only for a Pending pod that would
// pass the filters on it.

// addOffers gives the snapshot a node for each offer of a pool that can grow.
func (s *Snapshot) addOffers() {
	sizes := map[*cluster.Pool]int{}
	for _, n := range s.cluster.Nodes {
		sizes[n.Pool]++
	}
	for _, p := range s.cluster.Pools {
		if p.Autoscaler == cluster.NoAutoscaler {
			continue
		}
		growing := newPool(p, sizes[p])
		for i := range p.Offers {
			offer := &p.Offers[i]
			s.nodes = append(s.nodes, node{Node: newNode(p, offer, "(new)"), offer: offer, pool: len(s.pools), cost: growing.costOf(offer)})
		}
		s.pools = append(s.pools, growing)
	}
}

func newNode(p *cluster.Pool, offer *cluster.Offer, name string) *cluster.Node {
	n := &cluster.Node{Name: name, Shape: offer.Shape, Pool: p, At: p.At}
	n.Labels = map[string]string{corev1.LabelHostname: name}
	maps.Copy(n.Labels, offer.Labels)
	return n
}

// CanGrow reports whether the cluster has an autoscaler.
func (s *Snapshot) CanGrow() bool { return len(s.pools) > 0 }

// grow changes the snapshot to have a node made from an offer.
func (s *Snapshot) grow(offer int) {
	from := s.nodes[offer]
	p := &s.pools[from.pool]
	p.add(from.cost)
	s.nodes = append(s.nodes, node{Node: newNode(p.Pool, from.offer, nodeName(p.Pool, p.nodes)), shape: from.shape, like: offer})
	for name, column := range s.free {
		s.free[name] = append(column, column[offer])
	}
}

func nodeName(p *cluster.Pool, number int) string { return fmt.Sprintf("%s-%d", p.Name, number) }

func (m *Model) capacityOf(c *equivalenceClass) cluster.Resources {
	return m.snapshot.nodes[c.offer].offer.Capacity
}

// chooseOffers sets each pod type's growth: the offers that take the pod, in the sizes that an autoscaler would add.
func (m *Model) chooseOffers() {
	type sort struct {
		pool           *pool
		view, existing int
	}
	added := map[*equivalenceClass]bool{}
	for i, k := range m.podTypes {
		numbers := map[sort]int{}
		for _, c := range m.offers {
			if k.daemon || !c.usable[i] || c.existing.portTaken[i] || countFitting(c.free, k.request) == 0 {
				continue
			}
			n := intern(numbers, sort{c.pool, c.labelView.number, c.existing.number})
			if n == len(k.growth) {
				k.growth = append(k.growth, nil)
			}
			k.growth[n] = append(k.growth[n], c)
		}
		for n, offers := range k.growth {
			k.growth[n] = m.preferredSizes(offers, k)
			for _, c := range k.growth[n] {
				if !added[c] {
					added[m.addClass(c)] = true
				}
			}
		}
	}
}

// preferredSizes returns, for each CPU count up to Options.Size, the offer that fits the most pods, largest first. The
// smallest offer of all comes last.
func (m *Model) preferredSizes(offers []*equivalenceClass, k *podType) []*equivalenceClass {
	size := func(c *equivalenceClass, name corev1.ResourceName) int64 { return m.capacityOf(c)[name] }
	smallest := slices.MinFunc(offers, func(a, b *equivalenceClass) int {
		return cmp.Or(cmp.Compare(size(a, corev1.ResourceCPU), size(b, corev1.ResourceCPU)),
			cmp.Compare(size(a, corev1.ResourceMemory), size(b, corev1.ResourceMemory)))
	})
	offers = slices.DeleteFunc(offers, func(c *equivalenceClass) bool { return size(c, corev1.ResourceCPU) > m.options.Size })
	slices.SortStableFunc(offers, func(a, b *equivalenceClass) int {
		return cmp.Or(cmp.Compare(size(b, corev1.ResourceCPU), size(a, corev1.ResourceCPU)),
			cmp.Compare(countFitting(b.free, k.request), countFitting(a.free, k.request)),
			cmp.Compare(size(a, corev1.ResourceMemory), size(b, corev1.ResourceMemory)))
	})
	offers = slices.CompactFunc(offers,
		func(a, b *equivalenceClass) bool { return size(a, corev1.ResourceCPU) == size(b, corev1.ResourceCPU) })
	if slices.Contains(offers, smallest) {
		return offers
	}
	return append(offers, smallest)
}

// Sizes lists the values of Options.Size that are worth a try: some node sizes fit more pods within a pool's limits.
func (s *Snapshot) Sizes() []int64 {
	sizes := map[int64]bool{}
	for _, p := range s.pools {
		for _, offer := range p.Offers {
			if !maps.Equal(offer.Capacity, p.Offers[0].Capacity) {
				sizes[offer.Capacity[corev1.ResourceCPU]], sizes[p.Offers[0].Capacity[corev1.ResourceCPU]] = true, true
			}
		}
	}
	return slices.Sorted(maps.Keys(sizes))
}

// offered returns the growth of pod type k, less the offers in a lost zone.
func (cycle *CycleState) offered(k int) [][]*equivalenceClass {
	growth := cycle.model.podTypes[k].growth
	if len(growth) == 0 {
		return nil
	}
	if lost := cycle.model.lostZone(cycle.state); lost != none {
		return slices.DeleteFunc(slices.Clone(growth), func(sizes []*equivalenceClass) bool { return cycle.model.zoneOf(sizes[0]) == lost })
	}
	return growth
}

// newNodeRefusal runs the filters as an autoscaler does on a node that it might add. Cluster Autoscaler sees that node
// beside those that exist. Karpenter sees every domain in which it could add one, and so fills an empty zone first.
func (cycle *CycleState) newNodeRefusal(k int, c *equivalenceClass, offered [][]*equivalenceClass) Refusal {
	m := cycle.model
	withOffers := slices.Clone(cycle.state)
	for _, sizes := range offered {
		other := sizes[0]
		if other.labelView == c.labelView && other.pool == c.pool ||
			c.pool.Autoscaler == cluster.Karpenter && other.pool.Autoscaler == cluster.Karpenter {
			withOffers = append(withOffers, nodeStateCount{m.empty(other), 1})
		}
	}
	return m.withNewNodes.load(m, withOffers).refusal(k, m.empty(c))
}

// growth appends the ways to add a node for a pod of type k that no node takes.
func (cycle *CycleState) growth(moves []Move, k int) []Move {
	before, heaviest, offered := len(moves), 0, cycle.offered(k)
	for _, sizes := range offered {
		at := slices.IndexFunc(sizes,
			func(c *equivalenceClass) bool { nodes, _ := cycle.model.allowance(cycle.state, c); return nodes > 0 })
		if at < 0 || sizes[at].pool.Weight < heaviest || cycle.newNodeRefusal(k, sizes[at], offered).Reason != Fits {
			continue
		}
		if weight := sizes[at].pool.Weight; weight > heaviest {
			moves, heaviest = moves[:before], weight
		}
		move := cycle.placement(k, cycle.model.empty(sizes[at]))
		move.Grows = true
		moves = append(moves, move)
	}
	return moves
}
