package placement

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models an autoscaler that adds one node at a time, for a Pending pod that would pass the filters on it. That is
// what Cluster Autoscaler does. With Options.Size it also stands in for a Karpenter that is lucky in its choice of sizes.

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
		growing.batches = p.Autoscaler == cluster.Karpenter && !s.cluster.Assumed
		first, examples := len(s.nodes), map[uintptr]*cluster.Node{}
		s.nodes = slices.Grow(s.nodes, len(p.Offers))
		for i := range p.Offers {
			// A catalog gives all the sizes of one site the same map of labels, and one example node serves for them all.
			offer := &p.Offers[i]
			labels := reflect.ValueOf(offer.Labels).Pointer()
			if examples[labels] == nil || p.Catalog == nil && !differOnlyInSize(examples[labels].Shape, offer.Shape) {
				examples[labels] = newNode(p, offer, "(new)")
			}
			s.nodes = append(s.nodes,
				node{Node: examples[labels], offer: offer, pool: len(s.pools), cost: growing.costOf(offer), price: estimatedPrice(offer)})
		}
		// Of types with one price, the one that takes the fewest pods comes first, so that no verdict counts on a better one.
		slices.SortStableFunc(s.nodes[first:], func(a, b node) int {
			if a.price != b.price {
				return cmp.Compare(a.price, b.price)
			}
			return cmp.Compare(a.offer.Allocatable[corev1.ResourcePods], b.offer.Allocatable[corev1.ResourcePods])
		})
		s.pools = append(s.pools, growing)
	}
}

// differOnlyInSize reports whether two shapes with the same labels are also alike in all else but their resources.
func differOnlyInSize(a, b cluster.Shape) bool {
	a.Labels, a.Allocatable = b.Labels, b.Allocatable
	return reflect.DeepEqual(a, b)
}

func newNode(p *cluster.Pool, offer *cluster.Offer, name string) *cluster.Node {
	n := &cluster.Node{Name: name, Shape: offer.Shape, Pool: p, At: p.At}
	n.Labels = map[string]string{corev1.LabelHostname: name}
	maps.Copy(n.Labels, offer.Labels)
	return n
}

// CanGrow reports whether the cluster has an autoscaler.
func (s *Snapshot) CanGrow() bool { return len(s.pools) > 0 }

// HasNodePools reports whether Karpenter can add nodes to the cluster.
func (s *Snapshot) HasNodePools() bool {
	return slices.ContainsFunc(s.pools, func(p pool) bool { return p.batches })
}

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

// Sizes lists the values of Options.Size that are worth a try, from the smallest: each CPU count of a NodePool's offers.
func (s *Snapshot) Sizes() []int64 {
	sizes := map[int64]bool{}
	for _, p := range s.pools {
		for i := 0; p.batches && i < len(p.Offers); i++ {
			if size := max(1, p.Offers[i].Capacity[corev1.ResourceCPU]); countFitting(p.left, p.costOf(&p.Offers[i])) > 0 {
				sizes[size] = true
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
// beside those that exist. The stand-in for Karpenter sees every domain in which it could add one.
func (cycle *CycleState) newNodeRefusal(k int, c *equivalenceClass, offered [][]*equivalenceClass) Refusal {
	m := cycle.model
	m.withOffers = append(m.withOffers[:0], cycle.state...)
	for _, sizes := range offered {
		other := sizes[0]
		if other.labelView == c.labelView && other.pool == c.pool ||
			c.pool.Autoscaler == cluster.Karpenter && other.pool.Autoscaler == cluster.Karpenter {
			m.withOffers = append(m.withOffers, nodeStateCount{m.empty(other), 1})
		}
	}
	return m.withNewNodes.load(m, m.withOffers).refusal(k, m.empty(c))
}

// growth appends the ways to add a node for a pod of type k that no node takes.
func (cycle *CycleState) growth(moves []Move, k int) []Move {
	before, heaviest, offered := len(moves), 0, cycle.offered(k)
	for _, sizes := range offered {
		if slices.Contains(cycle.model.nodePools, sizes[0].pool) {
			continue
		}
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
