package placement

import (
	"slices"

	"github.com/speclint/speclint/lint/internal/workload"
)

// A Partition sorts numbered things into sets that are joined to each other.
type Partition []int

// NewPartition returns n things, each alone.
func NewPartition(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = i
	}
	return p
}

// Join merges the sets of a and b.
func (p Partition) Join(a, b int) {
	a, b = p.first(a), p.first(b)
	p[max(a, b)] = min(a, b)
}

// first returns the lowest member of i's set.
func (p Partition) first(i int) int {
	for p[i] != i {
		p[i] = p[p[i]]
		i = p[i]
	}
	return i
}

// Sets lists the sets, in the order of their lowest members.
func (p Partition) Sets() [][]int {
	var sets [][]int
	position := make([]int, len(p))
	for i := range p {
		first := p.first(i)
		if first == i {
			position[i] = len(sets)
			sets = append(sets, nil)
		}
		sets[position[first]] = append(sets[position[first]], i)
	}
	return sets
}

// Links calls link for each two pods that affect each other by a selector, a host port or a volume.
// All others only compete for room.
func (s *Snapshot) Links(pods []*Pod, link func(a, b int)) {
	var index labelIndex
	for _, p := range pods {
		index.add(p.Labels)
	}
	byPort, byClaim, bySupply := map[int32][]int{}, map[string][]int{}, map[*workload.Supply][]int{}
	for i, p := range pods {
		for _, t := range p.terms {
			for _, j := range index.candidates(t.selector) {
				if j != i && t.selects(pods[j], s.namespaces) {
					link(i, j)
				}
			}
		}
		for _, port := range p.ports {
			for _, j := range addUser(byPort, port.number, i) {
				if portsClash(p, pods[j]) {
					link(i, j)
				}
			}
		}
		for _, volume := range p.volumes {
			var sharers []int
			if volume.Claim != "" && constrains(volume) {
				sharers = addUser(byClaim, volume.Claim, i)
			}
			for _, supply := range volume.Supplies {
				if supply.Count != workload.Provisioned {
					sharers = append(sharers, addUser(bySupply, supply, i)...)
				}
			}
			for _, j := range sharers {
				link(i, j)
			}
		}
	}
}

// addUser adds a pod to the users of a thing, and returns those before it.
func addUser[K comparable](users map[K][]int, thing K, pod int) []int {
	before := users[thing]
	users[thing] = append(before, pod)
	return before[:len(before):len(before)]
}

// Linked reports whether Links would link two pods.
func (s *Snapshot) Linked(a, b *Pod) bool {
	selects := func(p, other *Pod) bool {
		return slices.ContainsFunc(p.terms, func(t term) bool { return t.selects(other, s.namespaces) })
	}
	linked := selects(a, b) || selects(b, a) || portsClash(a, b)
	if !linked && len(a.volumes) > 0 && len(b.volumes) > 0 {
		s.Links([]*Pod{a, b}, func(int, int) { linked = true })
	}
	return linked
}
