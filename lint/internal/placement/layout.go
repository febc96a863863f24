package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Layout is a run played on particular nodes. Nodes that it adds are numbered after the board's.
type Layout struct {
	Steps []Step

	model *Model
	end   *Trace
	// piles has the nodes in each slot, in batches of nodes with the same room.
	piles map[*slot][][]int
	// known is the number of the board's nodes.
	known int
	added []addedNode
}

type addedNode struct {
	offer int
	name  string
}

// A Step is a move of some nodes.
type Step struct {
	Move
	Nodes []int
	// Condition is the nodes' after the step.
	Condition Condition
}

// Lay plays a run on particular nodes. Of like nodes it takes the first, or with roomiest those with the most free CPU.
func (m *Model) Lay(end *Trace, roomiest bool) *Layout {
	l := &Layout{model: m, end: end, piles: map[*slot][][]int{}, known: len(m.board.nodes)}
	for _, c := range m.start.state {
		if l.piles[c.slot] = slices.Clone(c.class.batches); roomiest {
			slices.SortStableFunc(l.piles[c.slot], func(a, b []int) int {
				return cmp.Or(cmp.Compare(m.board.left(corev1.ResourceCPU, b[0]), m.board.left(corev1.ResourceCPU, a[0])),
					cmp.Compare(m.board.left(corev1.ResourcePods, b[0]), m.board.left(corev1.ResourcePods, a[0])))
			})
		}
	}
	var moves []Move
	for r := end; r.before != nil; r = r.before {
		moves = append(moves, r.move)
	}
	grown := map[*pool]int{}
	for _, move := range slices.Backward(moves) {
		if c := move.from.class; move.Grows {
			grown[c.pool]++
			l.shift(move, []int{l.known + len(l.added)})
			l.added = append(l.added, addedNode{c.offer, nodeName(c.pool.Pool, c.pool.nodes+grown[c.pool])})
			continue
		}
		for left := move.nodes; left > 0; {
			pile := l.piles[move.from]
			nodes := pile[0][:min(left, len(pile[0]))]
			if pile[0] = pile[0][len(nodes):]; len(pile[0]) == 0 {
				l.piles[move.from] = pile[1:]
			}
			l.shift(move, nodes)
			left -= len(nodes)
		}
	}
	return l
}

func (l *Layout) shift(move Move, nodes []int) {
	l.piles[move.to] = append(l.piles[move.to], nodes)
	l.Steps = append(l.Steps, Step{move, nodes, move.to.class.condition})
}

// batches yields all nodes as they are at the end, with their slots.
func (l *Layout) batches(yield func(*slot, []int) bool) {
	for _, c := range l.end.state {
		for _, nodes := range l.piles[c.slot] {
			if !yield(c.slot, nodes) {
				return
			}
		}
	}
}

// source returns the node of the board that a node is, or was made from.
func (l *Layout) source(n int) int {
	if n >= l.known {
		return l.added[n-l.known].offer
	}
	return n
}

// Node returns the node with a number.
func (l *Layout) Node(n int) *cluster.Node {
	source := l.model.board.nodes[l.source(n)]
	if source.offer == nil {
		return source.Node
	}
	return newNode(source.Pool, source.offer, l.added[n-l.known].name)
}

// Placed returns the node of each pod of kind k, in order.
func (l *Layout) Placed(k int) []int {
	var placed []int
	for s, nodes := range l.batches {
		for range s.pods[k] {
			placed = append(placed, nodes...)
		}
	}
	slices.Sort(placed)
	return placed
}

// Occupy changes the board from which the layout's model was compiled to have its nodes, and to lack the room that its
// pods take. That ends the use of the model.
func (b *Snapshot) Occupy(l *Layout) {
	unchanged := slices.Clone(b.batches().of)
	for _, added := range l.added {
		b.grow(added.offer)
		unchanged = append(unchanged, none)
	}
	for i, k := range l.model.kinds {
		for _, n := range l.Placed(i) {
			b.take(n, k.Requests, 1)
			unchanged[n] = none
		}
	}
	b.rebatch(unchanged)
}

// Crowded returns the first node on which a DaemonSet wants a pod and has no room for it.
func (b *Snapshot) Crowded(p *Pod) (*cluster.Node, bool) {
	for _, n := range b.eligible(p) {
		if b.nodes[n].offer == nil && b.roomFor(p.Requests, n) == 0 {
			return b.nodes[n].Node, true
		}
	}
	return nil, false
}
