package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Layout replays a trace on named nodes, for messages and drawings: a trace itself knows only equivalence classes. Nodes
// that an autoscaler adds are numbered after the snapshot's nodes.
type Layout struct {
	Steps []Step

	model *Model
	end   *Trace
	// nodesIn lists the nodes that are in each node state, as sets of identical nodes.
	nodesIn map[*nodeState][][]int
	// known is the number of the snapshot's nodes.
	known int
	added []addedNode
}

type addedNode struct {
	offer int
	name  string
}

// A Step is a move together with the nodes that it was applied to.
type Step struct {
	Move
	Nodes []int
	// Condition is the condition of those nodes after the step.
	Condition Condition
}

// NewLayout replays a trace on named nodes. Where several nodes are equivalent it takes the first, or with roomiest the one
// with the most free CPU.
func (m *Model) NewLayout(end *Trace, roomiest bool) *Layout {
	l := &Layout{model: m, end: end, nodesIn: map[*nodeState][][]int{}, known: len(m.snapshot.nodes)}
	for _, c := range m.start.state {
		l.nodesIn[c.nodeState] = slices.Clone(c.class.nodeSets)
		if roomiest {
			slices.SortStableFunc(l.nodesIn[c.nodeState], func(a, b []int) int {
				return cmp.Or(cmp.Compare(m.snapshot.left(corev1.ResourceCPU, b[0]), m.snapshot.left(corev1.ResourceCPU, a[0])),
					cmp.Compare(m.snapshot.left(corev1.ResourcePods, b[0]), m.snapshot.left(corev1.ResourcePods, a[0])))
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
			sets := l.nodesIn[move.from]
			nodes := sets[0][:min(left, len(sets[0]))]
			sets[0] = sets[0][len(nodes):]
			if len(sets[0]) == 0 {
				l.nodesIn[move.from] = sets[1:]
			}
			l.shift(move, nodes)
			left -= len(nodes)
		}
	}
	return l
}

func (l *Layout) shift(move Move, nodes []int) {
	l.nodesIn[move.to] = append(l.nodesIn[move.to], nodes)
	l.Steps = append(l.Steps, Step{move, nodes, move.to.class.condition})
}

// finalNodes yields each node state at the end of the trace, with its nodes.
func (l *Layout) finalNodes(yield func(*nodeState, []int) bool) {
	for _, c := range l.end.state {
		for _, nodes := range l.nodesIn[c.nodeState] {
			if !yield(c.nodeState, nodes) {
				return
			}
		}
	}
}

// source returns the snapshot's number for node n. For an added node, that is the number of its offer.
func (l *Layout) source(n int) int {
	if n >= l.known {
		return l.added[n-l.known].offer
	}
	return n
}

// Node returns node number n.
func (l *Layout) Node(n int) *cluster.Node {
	source := l.model.snapshot.nodes[l.source(n)]
	if source.offer == nil {
		return source.Node
	}
	return newNode(source.Pool, source.offer, l.added[n-l.known].name)
}

// Placed returns the node of each pod of type k, in order.
func (l *Layout) Placed(k int) []int {
	var placed []int
	for s, nodes := range l.finalNodes {
		for range s.pods[k] {
			placed = append(placed, nodes...)
		}
	}
	slices.Sort(placed)
	return placed
}

// Occupy applies a layout to the snapshot that its model was compiled from: it adds the new nodes, and subtracts the
// requests of the placed pods. The model must not be used afterwards.
func (s *Snapshot) Occupy(l *Layout) {
	unchanged := slices.Clone(s.identicalNodes().of)
	for _, added := range l.added {
		s.grow(added.offer)
		unchanged = append(unchanged, none)
	}
	for i, k := range l.model.podTypes {
		for _, n := range l.Placed(i) {
			s.take(n, k.Requests, 1)
			unchanged[n] = none
		}
	}
	s.regroupNodes(unchanged)
}

// NodeWithoutRoom returns the first node on which a DaemonSet wants a pod and has no room for it.
func (s *Snapshot) NodeWithoutRoom(p *Pod) (*cluster.Node, bool) {
	for _, n := range s.eligible(p) {
		if s.nodes[n].offer == nil && s.roomFor(p.Requests, n) == 0 {
			return s.nodes[n].Node, true
		}
	}
	return nil, false
}

// InstanceType returns the instance type of a node that an autoscaler added.
func (l *Layout) InstanceType(n int) string {
	return l.model.snapshot.nodes[l.source(n)].offer.InstanceType
}
