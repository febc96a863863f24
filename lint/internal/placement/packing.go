package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Packing places the pods of many unrelated groups on named nodes, greedily, to show that they fit together. One model of
// all groups would have a state for every mix of their pods on a node. Here each group keeps a small model of its own for the
// filters, in which resources play no part, and the packing alone counts resources.
//
// It is not safe for concurrent use.
type Packing struct {
	snapshot *Snapshot
	strategy Strategy
	// resources names the entries of packedNode.free.
	resources []corev1.ResourceName
	nodes     []*packedNode
	// indexOf has the index in nodes of each node of the snapshot.
	indexOf []int
	// firstAdded is the index in nodes from which on they are an autoscaler's.
	firstAdded int
	shapes     []*packedShape
	shapeOf    map[int]*packedShape
	// limitsLeft is what the limits of each pool still allow.
	limitsLeft [][]int64
	lostZone   string
	// changes lists each node that has been added, drained or lost. A Part catches up with them when it next runs.
	changes []int
	// undo has a function for each change since the packing was made.
	undo []func()
}

// A Strategy is a way to pick nodes for a Packing.
type Strategy struct {
	// Tight fills one node before the next, which keeps room for large pods. Otherwise each pod goes to the emptiest node,
	// which keeps room on every node.
	Tight bool
	// SmallNodes sizes a NodePool's new node for the pods that it is added for. Otherwise it leaves room for other groups too.
	SmallNodes bool
}

type packedNode struct {
	// source is the node of the snapshot, or the offer from which the node was added.
	source    int
	shape     *packedShape
	free      []int64
	condition Condition
}

// A packedShape is the nodes that have the same labels and taints, with the sums of their resources.
type packedShape struct {
	nodes       []int
	free, total []int64
}

// NewPacking returns a packing that has no pods yet.
func (s *Snapshot) NewPacking(strategy Strategy) *Packing {
	p := &Packing{
		snapshot: s, strategy: strategy, resources: slices.Sorted(maps.Keys(s.free)),
		indexOf: make([]int, len(s.nodes)), shapeOf: map[int]*packedShape{},
	}
	for n := range s.nodes {
		if s.nodes[n].offer == nil {
			p.indexOf[n] = p.addNode(n)
		}
	}
	p.firstAdded = len(p.nodes)
	for _, pool := range s.pools {
		p.limitsLeft = append(p.limitsLeft, pool.left)
	}
	return p
}

func (p *Packing) addNode(source int) int {
	number := p.snapshot.nodes[source].shape
	if p.shapeOf[number] == nil {
		p.shapeOf[number] = &packedShape{free: make([]int64, len(p.resources)), total: make([]int64, len(p.resources))}
		p.shapes = append(p.shapes, p.shapeOf[number])
	}
	node := &packedNode{source: source, shape: p.shapeOf[number]}
	for _, name := range p.resources {
		node.free = append(node.free, max(0, p.snapshot.left(name, source)))
	}
	node.shape.nodes = append(node.shape.nodes, len(p.nodes))
	node.shape.add(node.free, 1)
	p.nodes = append(p.nodes, node)
	return len(p.nodes) - 1
}

// add adds an empty node's resources to the sums, or with a sign of -1 takes them away.
func (s *packedShape) add(free []int64, sign int64) {
	const most = 1 << 44 // more than any real node has, and small enough for the sum of many nodes
	for r, amount := range free {
		s.free[r] += sign * min(amount, most)
		s.total[r] += sign * min(amount, most)
	}
}

// Mark returns a number to which Rollback can return.
func (p *Packing) Mark() int { return len(p.undo) }

// Rollback undoes all that has happened to the packing and to its parts since Mark returned mark.
func (p *Packing) Rollback(mark int) {
	for _, undo := range slices.Backward(p.undo[mark:]) {
		undo()
	}
	p.undo = p.undo[:mark]
}

// Commit makes all changes so far final, and frees what a Rollback of them would need. Earlier marks are no longer valid.
func (p *Packing) Commit() { p.undo = slices.Delete(p.undo, 0, len(p.undo)) }

// PartsOn returns, for each node, the indices of those parts that have a pod on it.
func (p *Packing) PartsOn(parts []*Part) [][]int {
	on := make([][]int, len(p.nodes))
	for i, part := range parts {
		for _, n := range part.occupiedNodes() {
			on[n] = append(on[n], i)
		}
	}
	return on
}

// Outages lists what can be drained or lost: the nodes of each zone for LostWithZone, and otherwise each node by itself.
func (p *Packing) Outages(condition Condition) [][]int {
	var outages [][]int
	numbers := map[string]int{}
	for n := range p.nodes {
		zone, ok := p.zoneOf(p.nodes[n].source)
		switch {
		case condition != LostWithZone:
			outages = append(outages, []int{n})
		case !ok:
		case intern(numbers, zone) == len(outages):
			outages = append(outages, []int{n})
		default:
			outages[numbers[zone]] = append(outages[numbers[zone]], n)
		}
	}
	return outages
}

func (p *Packing) zoneOf(source int) (string, bool) {
	zone, ok := p.snapshot.nodes[source].Labels[corev1.LabelTopologyZone]
	return zone, ok
}

// Disrupt drains or loses some nodes.
func (p *Packing) Disrupt(nodes []int, condition Condition) {
	changes := len(p.changes)
	for _, n := range nodes {
		p.nodes[n].condition = condition
		p.changes = append(p.changes, n)
	}
	if condition == LostWithZone {
		p.lostZone, _ = p.zoneOf(p.nodes[nodes[0]].source)
	}
	p.undo = append(p.undo, func() {
		p.changes, p.lostZone = p.changes[:changes], ""
		for _, n := range nodes {
			p.nodes[n].condition = Ready
		}
	})
}

// grow adds a node that is made from an offer.
func (p *Packing) grow(offer int) {
	from := &p.snapshot.nodes[offer]
	before := p.limitsLeft[from.pool]
	p.limitsLeft[from.pool] = slices.Clone(before)
	for i, cost := range from.cost {
		p.limitsLeft[from.pool][i] -= cost
	}
	n := p.addNode(offer)
	p.changes = append(p.changes, n)
	p.undo = append(p.undo, func() {
		shape := p.nodes[n].shape
		shape.add(p.nodes[n].free, -1)
		shape.nodes, p.nodes, p.changes = shape.nodes[:len(shape.nodes)-1], p.nodes[:n], p.changes[:len(p.changes)-1]
		p.limitsLeft[from.pool] = before
	})
}

// A request is what a pod takes of each resource that it asks for. A resource that no node has is none.
type request []resourceAmount

type resourceAmount struct {
	resource int
	amount   int64
}

func (p *Packing) requestOf(pod *Pod) request {
	var r request
	for _, name := range slices.Sorted(maps.Keys(pod.Requests)) {
		if amount := pod.Requests[name]; amount > 0 {
			r = append(r, resourceAmount{slices.Index(p.resources, name), amount})
		}
	}
	return r
}

// podsIn returns how many such pods fit in free, with a fraction.
func (r request) podsIn(free []int64) float64 {
	pods := float64(manyPods)
	for _, part := range r {
		if part.resource == none || free[part.resource] < part.amount {
			return 0
		}
		pods = min(pods, float64(free[part.resource])/float64(part.amount))
	}
	return pods
}

// freeShare returns how much a shape has left of the scarcest resource that the pod asks for, from 0 to 1.
func (r request) freeShare(s *packedShape) float64 {
	share := 1.0
	for _, part := range r {
		if part.resource != none {
			share = min(share, float64(s.free[part.resource])/float64(max(1, s.total[part.resource])))
		}
	}
	return share
}

// take subtracts the requests of some pods from a node. A negative count gives them back.
func (n *packedNode) take(r request, pods int) {
	for _, part := range r {
		if part.resource != none {
			n.free[part.resource] -= part.amount * int64(pods)
			n.shape.free[part.resource] -= part.amount * int64(pods)
		}
	}
}
