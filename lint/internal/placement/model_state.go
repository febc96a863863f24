package placement

import (
	"encoding/binary"
	"slices"
)

// A nodeState describes a node by its equivalence class and by the pods that have been placed on it. Node states are
// interned, so pointers to them can be compared.
type nodeState struct {
	number int
	class  *equivalenceClass
	pods   []int // by pod type, then by claim.boundEntry
	// podCount is the number of pods, and count what the node adds to each counter.
	podCount int
	count    []int
	// podsThatFit says, by pod type, how many more pods the node has room for. It is 0 if the node refuses the pod type for
	// its labels, taints, ports or condition.
	podsThatFit []int
	// more and fewer cache the node states that have one more, or one less, in an entry of pods.
	more, fewer []*nodeState
}

func (m *Model) empty(c *equivalenceClass) *nodeState {
	if c.empty == nil {
		c.empty = m.nodeStateOf(c, make([]int, m.width))
	}
	return c.empty
}

func (m *Model) nodeStateOf(c *equivalenceClass, pods []int) *nodeState {
	key := string(signature(nil).with(c.number).with(pods...))
	if s := m.nodeStates[key]; s != nil {
		return s
	}
	s := &nodeState{
		number: len(m.nodeStates), class: c, pods: pods, count: make([]int, len(m.counters)), podsThatFit: make([]int, len(m.podTypes)),
		more: make([]*nodeState, m.width), fewer: make([]*nodeState, m.width),
	}
	m.nodeStates[key], m.numberedStates = s, append(m.numberedStates, s)
	room := slices.Clone(c.free)
	for i, k := range m.podTypes {
		s.podCount += pods[i]
		for r, amount := range k.request {
			room[r] -= amount * int64(pods[i])
		}
	}
	for i, k := range m.podTypes {
		if c.condition == Ready && c.usable[i] && !m.clashes(s, i) {
			s.podsThatFit[i] = countFitting(room, k.request)
		}
	}
	for i, counter := range m.counters {
		if c.counted[i] {
			s.count[i] = c.existing.count[i]
			for j, n := range pods {
				s.count[i] += n * counter.weight[j]
			}
		}
	}
	return s
}

func (m *Model) with(s *nodeState, entry int) *nodeState    { return m.step(s, s.more, entry, 1) }
func (m *Model) without(s *nodeState, entry int) *nodeState { return m.step(s, s.fewer, entry, -1) }

func (m *Model) step(s *nodeState, known []*nodeState, entry, by int) *nodeState {
	if known[entry] == nil {
		pods := slices.Clone(s.pods)
		pods[entry] += by
		known[entry] = m.nodeStateOf(s.class, pods)
	}
	return known[entry]
}

// A clusterState says how many nodes are in each node state. It is sorted by nodeState.number.
type clusterState []nodeStateCount

type nodeStateCount struct {
	*nodeState
	nodes int
}

// after returns the state that a move leads to.
func (s clusterState) after(move Move) clusterState {
	return s.appendAfter(make(clusterState, 0, len(s)+1), move)
}

// appendAfter appends to next the state that a move leads to.
func (s clusterState) appendAfter(next clusterState, move Move) clusterState {
	arriving := nodeStateCount{move.to, move.nodes}
	for _, c := range s {
		if c.nodeState == move.from && !move.Grows {
			c.nodes -= move.nodes
		}
		switch {
		case arriving.nodeState == c.nodeState:
			c.nodes += arriving.nodes
			arriving.nodeState = nil
		case arriving.nodeState != nil && arriving.number < c.number:
			next = append(next, arriving)
			arriving.nodeState = nil
		}
		if c.nodes > 0 {
			next = append(next, c)
		}
	}
	if arriving.nodeState != nil {
		next = append(next, arriving)
	}
	return next
}

func (s clusterState) sign(key signature) signature {
	for _, c := range s {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(c.number)), uint64(c.nodes))
	}
	return key
}

// An Action is what a move does.
type Action int

// The actions.
const (
	Place Action = iota
	Remove
	// Disrupt changes the condition of nodes.
	Disrupt
	// Launch is Karpenter's: it adds empty nodes.
	Launch
)

// A Move is one event in a trace: a pod is placed or deleted, or nodes are drained or lost. It takes some nodes, most often
// one, from one node state to another.
type Move struct {
	Action  Action
	PodType int
	// Grows marks a placement on a node that an autoscaler adds for the pod.
	Grows    bool
	from, to *nodeState
	nodes    int
	// launched has the nodes of a Launch. A trace stores it as one move for each node.
	launched clusterState
}

// A Trace is a series of moves from a model's start, with the state that they lead to. It is a linked list, so traces share
// their common beginning.
type Trace struct {
	before *Trace
	move   Move
	state  clusterState
}

func (r *Trace) then(move Move) *Trace {
	if move.launched == nil {
		return &Trace{r, move, r.state.after(move)}
	}
	for _, entry := range move.launched {
		for range entry.nodes {
			r = r.then(Move{Action: Launch, Grows: true, from: entry.nodeState, to: entry.nodeState, nodes: 1})
		}
	}
	return r
}

// Count returns the number of pods of type k that run at the end.
func (r *Trace) Count(k int) int {
	pods := 0
	for _, c := range r.state {
		pods += c.pods[k] * c.nodes
	}
	return pods
}

// Key returns a text that is the same for traces of one model that end in the same state.
func (r *Trace) Key() string { return string(r.state.sign(nil)) }
