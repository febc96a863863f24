package placement

import (
	"bytes"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Shortage proves that some pods cannot all run, however they are packed.
type Shortage struct {
	// Kinds are the demands that compete.
	Kinds []int
	// Resource is what they Need more of than their nodes Have. If it is empty, the numbers are of pods of at least Size.
	Resource   corev1.ResourceName
	Size       cluster.Resources
	Need, Have int64
}

func (d Demand) addTo(need cluster.Resources) {
	for name, amount := range d.Requests {
		need[name] = min(cluster.Unlimited, need[name]+times(amount, d.Most))
	}
}

// Scarce returns the resources of which some node has less than the demands ask for together.
func (b *Snapshot) Scarce(demands []Demand) []corev1.ResourceName {
	need := cluster.Resources{}
	for _, d := range demands {
		d.addTo(need)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(need)), func(name corev1.ResourceName) bool {
		return !slices.ContainsFunc(b.batches().nodes, func(nodes []int) bool { return b.left(name, nodes[0]) < need[name] })
	})
}

// Overcommitted looks for a Shortage among the demands at their Most. It weighs each set of nodes that some demand is
// confined to, and all nodes.
func (b *Snapshot) Overcommitted(demands []Demand) (Shortage, bool) {
	reachOf, reaches := b.reaches(demands)
	return b.overcommitted(demands, reachOf, reaches)
}

// OvercommittedWithout is Overcommitted after a loss: of any one node, or of any one zone. It names the node or zone.
func (b *Snapshot) OvercommittedWithout(demands []Demand, loss Condition) (lost string, s Shortage, ok bool) {
	reachOf, reaches := b.reaches(demands)
	for name, nodes := range b.losses(loss) {
		left := make([][]bool, len(reaches))
		for i, reach := range reaches {
			left[i] = slices.Clone(reach)
			for _, n := range nodes {
				left[i][n] = false
			}
		}
		if s, ok := b.overcommitted(demands, reachOf, left); ok {
			return name, s, true
		}
	}
	return "", Shortage{}, false
}

// losses yields each zone with its nodes and offers, or a node of each of the first few batches.
func (b *Snapshot) losses(loss Condition) iter.Seq2[string, []int] {
	return func(yield func(string, []int) bool) {
		if loss == Lost {
			const mostBatches = 16 // each costs several passes over the nodes
			all := b.batches().nodes
			for _, batch := range all[:min(len(all), mostBatches)] {
				if node := b.nodes[batch[0]]; node.offer == nil && !yield(node.Name, batch[:1]) {
					return
				}
			}
			return
		}
		byZone := map[string][]int{}
		for n, node := range b.nodes {
			zone := node.Labels[corev1.LabelTopologyZone]
			byZone[zone] = append(byZone[zone], n)
		}
		for _, zone := range b.Zones() {
			if !yield(zone, byZone[zone]) {
				return
			}
		}
	}
}

func (b *Snapshot) overcommitted(demands []Demand, reachOf []int, reaches [][]bool) (Shortage, bool) {
	all := make([]bool, len(b.nodes))
	for _, nodes := range reaches {
		for n, in := range nodes {
			all[n] = all[n] || in
		}
	}
	sets := append(slices.Clone(reaches), all)
	slices.SortFunc(sets, func(a, b []bool) int { return bytes.Compare(signature(nil).withFlags(a), signature(nil).withFlags(b)) })
	for _, nodes := range slices.CompactFunc(sets, slices.Equal) {
		within := make([]bool, len(reaches))
		for i, reach := range reaches {
			within[i] = subset(reach, nodes)
		}
		var confined []int
		for i, d := range demands {
			if d.Most > 0 && within[reachOf[i]] {
				confined = append(confined, i)
			}
		}
		if shortage, ok := b.shortage(demands, confined, nodes); ok {
			return shortage, true
		}
	}
	return Shortage{}, false
}

// reaches returns the sets of nodes that the demands can use, and the number of each demand's set.
func (b *Snapshot) reaches(demands []Demand) (reachOf []int, reaches [][]bool) {
	numbers := map[string]int{}
	for _, d := range demands {
		refusal := b.nodeRefusals(d.Pod)
		var key signature
		for _, batch := range b.batches().nodes {
			if !d.namesNodes() {
				batch = batch[:1]
			}
			for _, n := range batch {
				if refusal(n) == Fits {
					key = key.with(n)
				}
			}
		}
		number := intern(numbers, string(key.withFlags([]bool{d.namesNodes()})))
		if reachOf = append(reachOf, number); number == len(reaches) {
			nodes := make([]bool, len(b.nodes))
			for n := range nodes {
				nodes[n] = refusal(n) == Fits
			}
			reaches = append(reaches, nodes)
		}
	}
	return reachOf, reaches
}

func subset(a, b []bool) bool {
	for i, in := range a {
		if in && !b[i] {
			return false
		}
	}
	return true
}

// shortage weighs the sum of each resource, then the number of pods that are at least as large as each demand's.
func (b *Snapshot) shortage(demands []Demand, kinds []int, nodes []bool) (Shortage, bool) {
	need := cluster.Resources{}
	for _, i := range kinds {
		demands[i].addTo(need)
	}
	for _, name := range slices.Sorted(maps.Keys(need)) {
		if have := b.total(nodes, func(n int) int64 { return max(0, b.left(name, n)) }); need[name] > have {
			asking := slices.DeleteFunc(slices.Clone(kinds), func(i int) bool { return demands[i].Requests[name] == 0 })
			return Shortage{Kinds: asking, Resource: name, Need: need[name], Have: have}, true
		}
	}
	const mostSizes = 32 // each costs a pass over the nodes
	var sizes []cluster.Resources
	for _, i := range kinds {
		size := demands[i].Requests
		if len(sizes) == mostSizes || slices.ContainsFunc(sizes, func(seen cluster.Resources) bool { return maps.Equal(seen, size) }) {
			continue
		}
		sizes = append(sizes, size)
		s := Shortage{Size: size, Have: b.total(nodes, func(n int) int64 { return int64(b.roomFor(size, n)) })}
		for _, j := range kinds {
			if covers(demands[j].Requests, size) {
				s.Kinds, s.Need = append(s.Kinds, j), s.Need+int64(demands[j].Most)
			}
		}
		if s.Need > s.Have {
			return s, true
		}
	}
	return Shortage{}, false
}

func covers(a, b cluster.Resources) bool {
	for name, amount := range b {
		if a[name] < amount {
			return false
		}
	}
	return true
}

// total sums an amount over some nodes, with the most that each pool could add.
func (b *Snapshot) total(nodes []bool, amount func(node int) int64) int64 {
	sum, offers := int64(0), make([][]int, len(b.pools))
	for n, in := range nodes {
		if node := &b.nodes[n]; in && node.offer == nil {
			sum = min(cluster.Unlimited, sum+amount(n))
		} else if in {
			offers[node.pool] = append(offers[node.pool], n)
		}
	}
	for i := range b.pools {
		sum = min(cluster.Unlimited, sum+b.mostAdded(&b.pools[i], offers[i], amount))
	}
	return sum
}
