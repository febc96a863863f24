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
	// PodTypes are the demands that compete.
	PodTypes []int
	// The pods Need more of Resource than their nodes Have. If Resource is empty, Need and Have count pods that request at
	// least Size.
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
func (s *Snapshot) Scarce(demands []Demand) []corev1.ResourceName {
	need := cluster.Resources{}
	for _, d := range demands {
		d.addTo(need)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(need)), func(name corev1.ResourceName) bool {
		return !slices.ContainsFunc(s.identicalNodes().nodes, func(nodes []int) bool { return s.left(name, nodes[0]) < need[name] })
	})
}

// Overcommitted looks for a Shortage when every demand has its Most pods. It checks each set of nodes that some demand is
// restricted to, and all nodes together.
func (s *Snapshot) Overcommitted(demands []Demand) (Shortage, bool) {
	usableOf, usableSets := s.usableNodeSets(demands)
	return s.overcommitted(demands, usableOf, usableSets)
}

// OvercommittedWithout is Overcommitted after a loss: of any one node, or of any one zone. It names the node or zone.
func (s *Snapshot) OvercommittedWithout(demands []Demand, loss Condition) (lost string, one Shortage, ok bool) {
	usableOf, usableSets := s.usableNodeSets(demands)
	for name, nodes := range s.losses(loss) {
		left := make([][]bool, len(usableSets))
		for i, usable := range usableSets {
			left[i] = slices.Clone(usable)
			for _, n := range nodes {
				left[i][n] = false
			}
		}
		if one, ok := s.overcommitted(demands, usableOf, left); ok {
			return name, one, true
		}
	}
	return "", Shortage{}, false
}

// losses yields the name and nodes of each loss to check: each zone, or one node of each of the first few node sets.
func (s *Snapshot) losses(loss Condition) iter.Seq2[string, []int] {
	return func(yield func(string, []int) bool) {
		if loss == Lost {
			const mostNodeSets = 16 // each costs several passes over the nodes
			all := s.identicalNodes().nodes
			for _, nodeSet := range all[:min(len(all), mostNodeSets)] {
				if node := s.nodes[nodeSet[0]]; node.offer == nil && !yield(node.Name, nodeSet[:1]) {
					return
				}
			}
			return
		}
		byZone := map[string][]int{}
		for n, node := range s.nodes {
			zone := node.Labels[corev1.LabelTopologyZone]
			byZone[zone] = append(byZone[zone], n)
		}
		for _, zone := range s.Zones() {
			if !yield(zone, byZone[zone]) {
				return
			}
		}
	}
}

func (s *Snapshot) overcommitted(demands []Demand, usableOf []int, usableSets [][]bool) (Shortage, bool) {
	all := make([]bool, len(s.nodes))
	for _, nodes := range usableSets {
		for n, in := range nodes {
			all[n] = all[n] || in
		}
	}
	sets := append(slices.Clone(usableSets), all)
	slices.SortFunc(sets, func(a, b []bool) int { return bytes.Compare(signature(nil).withFlags(a), signature(nil).withFlags(b)) })
	for _, nodes := range slices.CompactFunc(sets, slices.Equal) {
		within := make([]bool, len(usableSets))
		for i, usable := range usableSets {
			within[i] = subset(usable, nodes)
		}
		var confined []int
		for i, d := range demands {
			if d.Most > 0 && within[usableOf[i]] {
				confined = append(confined, i)
			}
		}
		if shortage, ok := s.shortage(demands, confined, nodes); ok {
			return shortage, true
		}
	}
	return Shortage{}, false
}

// usableNodeSets returns the distinct sets of nodes that the demands can use, and for each demand the index of its set.
func (s *Snapshot) usableNodeSets(demands []Demand) (usableOf []int, usableNodeSets [][]bool) {
	numbers := map[string]int{}
	for _, d := range demands {
		refusal := s.nodeRefusals(d.Pod)
		var key signature
		for _, nodeSet := range s.identicalNodes().nodes {
			if !d.namesNodes() {
				nodeSet = nodeSet[:1]
			}
			for _, n := range nodeSet {
				if refusal(n) == Fits {
					key = key.with(n)
				}
			}
		}
		number := intern(numbers, string(key.withFlags([]bool{d.namesNodes()})))
		usableOf = append(usableOf, number)
		if number == len(usableNodeSets) {
			nodes := make([]bool, len(s.nodes))
			for n := range nodes {
				nodes[n] = refusal(n) == Fits
			}
			usableNodeSets = append(usableNodeSets, nodes)
		}
	}
	return usableOf, usableNodeSets
}

func subset(a, b []bool) bool {
	for i, in := range a {
		if in && !b[i] {
			return false
		}
	}
	return true
}

// shortage first compares the total requests of each resource with what the nodes have free. Then, for each pod size, it
// compares the number of pods of at least that size with the number that fit.
func (s *Snapshot) shortage(demands []Demand, podTypes []int, nodes []bool) (Shortage, bool) {
	need := cluster.Resources{}
	for _, i := range podTypes {
		demands[i].addTo(need)
	}
	for _, name := range slices.Sorted(maps.Keys(need)) {
		if have := s.total(nodes, s.freeOn(name)); need[name] > have {
			asking := slices.DeleteFunc(slices.Clone(podTypes), func(i int) bool { return demands[i].Requests[name] == 0 })
			return Shortage{PodTypes: asking, Resource: name, Need: need[name], Have: have}, true
		}
	}
	const mostSizes = 32 // each costs a pass over the nodes
	var sizes []cluster.Resources
	for _, i := range podTypes {
		size := demands[i].Requests
		if len(sizes) == mostSizes || slices.ContainsFunc(sizes, func(seen cluster.Resources) bool { return maps.Equal(seen, size) }) {
			continue
		}
		sizes = append(sizes, size)
		one := Shortage{Size: size, Have: s.total(nodes, s.podsFitting(size))}
		for _, j := range podTypes {
			if covers(demands[j].Requests, size) {
				one.PodTypes, one.Need = append(one.PodTypes, j), one.Need+int64(demands[j].Most)
			}
		}
		if one.Need > one.Have {
			return one, true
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
func (s *Snapshot) total(nodes []bool, amount func(node int) int64) int64 {
	sum, offers := int64(0), make([][]int, len(s.pools))
	for n, in := range nodes {
		if node := &s.nodes[n]; in && node.offer == nil {
			sum = min(cluster.Unlimited, sum+amount(n))
		} else if in {
			offers[node.pool] = append(offers[node.pool], n)
		}
	}
	for i := range s.pools {
		sum = min(cluster.Unlimited, sum+s.mostAdded(&s.pools[i], offers[i], amount))
	}
	return sum
}

// freeOn returns the function that gives what a node has free of a resource.
func (s *Snapshot) freeOn(name corev1.ResourceName) func(node int) int64 {
	column := s.free[name]
	return func(node int) int64 {
		if column == nil {
			return 0
		}
		return max(0, column[node])
	}
}

// podsFitting is roomFor as a function of the node, for loops over many nodes.
func (s *Snapshot) podsFitting(requests cluster.Resources) func(node int) int64 {
	var (
		free    []func(int) int64
		amounts []int64
	)
	for name, amount := range requests {
		if amount > 0 {
			free, amounts = append(free, s.freeOn(name)), append(amounts, amount)
		}
	}
	return func(node int) int64 {
		pods := int64(manyPods)
		for r, amount := range amounts {
			pods = min(pods, free[r](node)/amount)
		}
		return pods
	}
}
