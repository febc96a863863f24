package placement

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"
)

// nodeSets divides a snapshot's nodes into sets of identical nodes: the same shape, and the same free resources. Compile
// looks at one node of each set, so a pool of thousands costs no more than a pool of three. Offers with the same labels are one set,
// whatever their sizes.
type nodeSets struct {
	nodes [][]int
	of    []int // by node
}

// regroupNodes must be called after each change to the snapshot. The sets are computed when a model first needs them.
//
// unchanged saves work, and may be nil. Nodes with the same number in it are known to be still identical; none stands for a
// node that has changed.
func (s *Snapshot) regroupNodes(unchanged []int) {
	s.identicalNodes = sync.OnceValue(func() nodeSets {
		setOf, known := s.nodeSetNumbers(), slices.Repeat([]int{none}, len(unchanged))
		of := make([]int, len(s.nodes))
		for n := range of {
			if n >= len(unchanged) || unchanged[n] == none {
				of[n] = setOf(n)
				continue
			}
			if known[unchanged[n]] == none {
				known[unchanged[n]] = setOf(n)
			}
			of[n] = known[unchanged[n]]
		}
		return nodeSets{nodes: membersOf(of), of: of}
	})
}

// nodeSetNumbers returns a function that gives a node's set. Sets are numbered in the order in which they are first met.
func (s *Snapshot) nodeSetNumbers() func(node int) int {
	var (
		columns [][]int64
		key     signature
	)
	for _, name := range slices.Sorted(maps.Keys(s.free)) {
		columns = append(columns, s.free[name])
	}
	numbers := map[string]int{}
	return func(n int) int {
		node := &s.nodes[n]
		key = key[:0].with(node.shape, none)
		if node.offer != nil {
			key = key[:0].with(node.shape, node.pool)
		} else {
			for _, column := range columns {
				key = binary.AppendVarint(key, column[n])
			}
		}
		if node.like != n {
			key = key.with(node.like)
		}
		if number, ok := numbers[string(key)]; ok {
			return number
		}
		return intern(numbers, string(key))
	}
}

// membersOf lists the indices that have each number. The numbers first appear in order.
func membersOf(numbers []int) [][]int {
	var sizes []int
	for _, number := range numbers {
		if number == len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[number]++
	}
	members, space := make([][]int, len(sizes)), make([]int, len(numbers))
	for number, size := range sizes {
		members[number], space = space[:0:size], space[size:]
	}
	for i, number := range numbers {
		members[number] = append(members[number], i)
	}
	return members
}

// distinguishableNodes returns the sets of identical nodes, split into single nodes where this model can tell them apart.
// That is everywhere if a pod selects nodes by name, and otherwise in sets with an existing pod that a filter reads.
func (m *Model) distinguishableNodes(existingOn map[int]*existingCounts) [][]int {
	all := m.snapshot.identicalNodes()
	mixed := map[int]bool{}
	for n := range existingOn {
		mixed[all.of[n]] = true
	}
	var split [][]int
	for i, nodes := range all.nodes {
		switch isOffer := m.snapshot.nodes[nodes[0]].offer != nil; {
		case isOffer && !m.options.Grow:
		case !isOffer && (m.namesNodes || mixed[i]):
			split = slices.AppendSeq(split, slices.Chunk(nodes, 1))
		default:
			split = append(split, nodes)
		}
	}
	return split
}
