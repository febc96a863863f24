package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// addOffers gives the board a node for each offer of a pool that can grow.
func (b *Snapshot) addOffers() {
	sizes := map[*cluster.Pool]int{}
	for _, n := range b.cluster.Nodes {
		sizes[n.Pool]++
	}
	for _, p := range b.cluster.Pools {
		if p.Autoscaler == cluster.NoAutoscaler {
			continue
		}
		growing := newPool(p, sizes[p])
		for i := range p.Offers {
			offer := &p.Offers[i]
			b.nodes = append(b.nodes, node{Node: newNode(p, offer, "(new)"), offer: offer, pool: len(b.pools), cost: growing.costOf(offer)})
		}
		b.pools = append(b.pools, growing)
	}
}

func newNode(p *cluster.Pool, offer *cluster.Offer, name string) *cluster.Node {
	n := &cluster.Node{Name: name, Shape: offer.Shape, Pool: p, At: p.At}
	n.Labels = map[string]string{corev1.LabelHostname: name}
	maps.Copy(n.Labels, offer.Labels)
	return n
}

// CanGrow reports whether the cluster has an autoscaler.
func (b *Snapshot) CanGrow() bool { return len(b.pools) > 0 }

// grow changes the board to have a node made from an offer.
func (b *Snapshot) grow(offer int) {
	from := b.nodes[offer]
	p := &b.pools[from.pool]
	p.add(from.cost)
	b.nodes = append(b.nodes, node{Node: newNode(p.Pool, from.offer, nodeName(p.Pool, p.nodes)), shape: from.shape, like: offer})
	for name, column := range b.free {
		b.free[name] = append(column, column[offer])
	}
}

func nodeName(p *cluster.Pool, number int) string { return fmt.Sprintf("%s-%d", p.Name, number) }

func (m *Model) capacityOf(c *class) cluster.Resources {
	return m.board.nodes[c.offer].offer.Capacity
}

// chooseOffers picks, for each kind and each sort of node that takes it, the sizes that an autoscaler would add.
func (m *Model) chooseOffers() {
	type sort struct {
		pool            *pool
		view, residents int
	}
	added := map[*class]bool{}
	for i, k := range m.kinds {
		numbers := map[sort]int{}
		for _, c := range m.offers {
			if k.daemon || !c.usable[i] || c.residents.portTaken[i] || capacity(c.room, k.request) == 0 {
				continue
			}
			n := intern(numbers, sort{c.pool, c.view.number, c.residents.number})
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

// preferredSizes returns the roomiest offer of each CPU size up to Options.Size, from the largest, then the smallest of all.
func (m *Model) preferredSizes(offers []*class, k *kind) []*class {
	size := func(c *class, name corev1.ResourceName) int64 { return m.capacityOf(c)[name] }
	smallest := slices.MinFunc(offers, func(a, b *class) int {
		return cmp.Or(cmp.Compare(size(a, corev1.ResourceCPU), size(b, corev1.ResourceCPU)),
			cmp.Compare(size(a, corev1.ResourceMemory), size(b, corev1.ResourceMemory)))
	})
	offers = slices.DeleteFunc(offers, func(c *class) bool { return size(c, corev1.ResourceCPU) > m.options.Size })
	slices.SortStableFunc(offers, func(a, b *class) int {
		return cmp.Or(cmp.Compare(size(b, corev1.ResourceCPU), size(a, corev1.ResourceCPU)),
			cmp.Compare(capacity(b.room, k.request), capacity(a.room, k.request)),
			cmp.Compare(size(a, corev1.ResourceMemory), size(b, corev1.ResourceMemory)))
	})
	offers = slices.CompactFunc(offers, func(a, b *class) bool { return size(a, corev1.ResourceCPU) == size(b, corev1.ResourceCPU) })
	if slices.Contains(offers, smallest) {
		return offers
	}
	return append(offers, smallest)
}

// Sizes lists the values of Options.Size that can make a difference: a pool's limits go further with some than others.
func (b *Snapshot) Sizes() []int64 {
	sizes := map[int64]bool{}
	for _, p := range b.pools {
		for _, offer := range p.Offers {
			if !maps.Equal(offer.Capacity, p.Offers[0].Capacity) {
				sizes[offer.Capacity[corev1.ResourceCPU]], sizes[p.Offers[0].Capacity[corev1.ResourceCPU]] = true, true
			}
		}
	}
	return slices.Sorted(maps.Keys(sizes))
}

// offered returns the kind's growth outside a lost zone.
func (p *CycleState) offered(k int) [][]*class {
	growth := p.model.kinds[k].growth
	if len(growth) == 0 {
		return nil
	}
	if lost := p.model.lostZone(p.state); lost != none {
		return slices.DeleteFunc(slices.Clone(growth), func(sizes []*class) bool { return p.model.zoneOf(sizes[0]) == lost })
	}
	return growth
}

// newNodeRefusal runs the filters as an autoscaler does on a node that it might add. Cluster Autoscaler sees that node
// beside those that exist. Karpenter sees every domain in which it could add one, and so fills an empty zone first.
func (p *CycleState) newNodeRefusal(k int, c *class, offered [][]*class) Refusal {
	m := p.model
	imagined := slices.Clone(p.state)
	for _, sizes := range offered {
		other := sizes[0]
		if other.view == c.view && other.pool == c.pool || c.pool.Autoscaler == cluster.Karpenter && other.pool.Autoscaler == cluster.Karpenter {
			imagined = append(imagined, cell{m.empty(other), 1})
		}
	}
	return m.trial.load(m, imagined).refusal(k, m.empty(c))
}

// growth appends the ways to add a node for a pod of kind k that no node takes.
func (p *CycleState) growth(moves []Move, k int) []Move {
	before, heaviest, offered := len(moves), 0, p.offered(k)
	for _, sizes := range offered {
		at := slices.IndexFunc(sizes, func(c *class) bool { nodes, _ := p.model.allowance(p.state, c); return nodes > 0 })
		if at < 0 || sizes[at].pool.Weight < heaviest || p.newNodeRefusal(k, sizes[at], offered).Reason != Fits {
			continue
		}
		if weight := sizes[at].pool.Weight; weight > heaviest {
			moves, heaviest = moves[:before], weight
		}
		move := p.placement(k, p.model.empty(sizes[at]))
		move.Grows = true
		moves = append(moves, move)
	}
	return moves
}
