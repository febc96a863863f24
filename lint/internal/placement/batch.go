package placement

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"
)

// batches are the sets of nodes that have one shape and the same room. Models are compiled a batch at a time, so that
// a pool of thousands costs no more than one of three. Each offer is a batch of its own.
type batches struct {
	nodes [][]int
	of    []int // by node
}

// rebatch is called after each change to the board, and the work waits until a model needs it. unchanged may give, for
// each node, a number that it shares only with nodes that are sure to be in its batch, or none.
func (b *Snapshot) rebatch(unchanged []int) {
	b.batches = sync.OnceValue(func() batches {
		batchOf, known := b.batchNumbers(), slices.Repeat([]int{none}, len(unchanged))
		of := make([]int, len(b.nodes))
		for n := range of {
			if n >= len(unchanged) || unchanged[n] == none {
				of[n] = batchOf(n)
				continue
			}
			if known[unchanged[n]] == none {
				known[unchanged[n]] = batchOf(n)
			}
			of[n] = known[unchanged[n]]
		}
		return batches{nodes: membersOf(of), of: of}
	})
}

// batchNumbers returns the function that numbers batches, in the order in which it is first asked for their nodes.
func (b *Snapshot) batchNumbers() func(node int) int {
	var (
		columns [][]int64
		key     signature
	)
	for _, name := range slices.Sorted(maps.Keys(b.free)) {
		columns = append(columns, b.free[name])
	}
	numbers := map[string]int{}
	return func(n int) int {
		node := &b.nodes[n]
		if key = key[:0].with(node.shape, none); node.offer != nil || node.like != n {
			key = key.with(node.like, min(1, n-node.like))
		}
		for _, column := range columns {
			key = binary.AppendVarint(key, column[n])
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

// split returns the batches, with those that the model can tell apart broken into single nodes: all of them if a pod
// names nodes, and else those that have a resident that it sees.
func (m *Model) split(presences map[int]*presence) [][]int {
	all := m.board.batches()
	mixed := map[int]bool{}
	for n := range presences {
		mixed[all.of[n]] = true
	}
	var split [][]int
	for i, nodes := range all.nodes {
		switch {
		case m.board.nodes[nodes[0]].offer != nil && !m.options.Grow:
		case m.namesNodes || mixed[i]:
			split = slices.AppendSeq(split, slices.Chunk(nodes, 1))
		default:
			split = append(split, nodes)
		}
	}
	return split
}
