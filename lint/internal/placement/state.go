package placement

import "slices"

// A slot is a node of some class with some pods on it. A model makes each slot once.
type slot struct {
	number int
	class  *class
	pods   []int // by kind, then by mark
	// crowd is the number of pods, and count what the node adds to each counter.
	crowd int
	count []int
	// spare is, by kind, how many more pods the node has room for; it is 0 if the node refuses the kind by itself.
	spare []int
	// more and fewer lead to the slots that differ by one entry of pods.
	more, fewer []*slot
}

func (m *Model) empty(c *class) *slot { return m.slot(c, make([]int, m.width)) }

func (m *Model) slot(c *class, pods []int) *slot {
	key := string(signature(nil).with(c.number).with(pods...))
	if s := m.slots[key]; s != nil {
		return s
	}
	s := &slot{
		number: len(m.slots), class: c, pods: pods, count: make([]int, len(m.counters)), spare: make([]int, len(m.kinds)),
		more: make([]*slot, m.width), fewer: make([]*slot, m.width),
	}
	m.slots[key] = s
	room := slices.Clone(c.room)
	for i, k := range m.kinds {
		s.crowd += pods[i]
		for r, amount := range k.request {
			room[r] -= amount * int64(pods[i])
		}
	}
	for i, k := range m.kinds {
		if c.condition == Ready && c.usable[i] && !m.clashes(s, i) {
			s.spare[i] = capacity(room, k.request)
		}
	}
	for i, counter := range m.counters {
		if c.counted[i] {
			s.count[i] = c.residents.count[i]
			for j, n := range pods {
				s.count[i] += n * counter.weight[j]
			}
		}
	}
	return s
}

func (m *Model) with(s *slot, entry int) *slot    { return m.step(s, s.more, entry, 1) }
func (m *Model) without(s *slot, entry int) *slot { return m.step(s, s.fewer, entry, -1) }

func (m *Model) step(s *slot, known []*slot, entry, by int) *slot {
	if known[entry] == nil {
		pods := slices.Clone(s.pods)
		pods[entry] += by
		known[entry] = m.slot(s.class, pods)
	}
	return known[entry]
}

// A state says how many nodes are in each slot, in the order of the slots' numbers.
type state []cell

type cell struct {
	*slot
	nodes int
}

// after returns the state that a move leads to.
func (s state) after(move Move) state {
	next := make(state, 0, len(s)+1)
	arriving := cell{move.to, move.nodes}
	for _, c := range s {
		if c.slot == move.from && !move.Grows {
			c.nodes -= move.nodes
		}
		switch {
		case arriving.slot == c.slot:
			c.nodes += arriving.nodes
			arriving.slot = nil
		case arriving.slot != nil && arriving.number < c.number:
			next = append(next, arriving)
			arriving.slot = nil
		}
		if c.nodes > 0 {
			next = append(next, c)
		}
	}
	if arriving.slot != nil {
		next = append(next, arriving)
	}
	return next
}

func (s state) sign(key signature) signature {
	for _, c := range s {
		key = key.with(c.number, c.nodes)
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
)

// A Move takes some nodes, most often one, from one slot to another.
type Move struct {
	Action Action
	Kind   int
	// Grows marks a placement on a node that an autoscaler adds for the pod.
	Grows    bool
	from, to *slot
	nodes    int
}

// A Trace is a series of moves from a model's start. Runs share what they have in common.
type Trace struct {
	before *Trace
	move   Move
	state  state
}

func (r *Trace) then(move Move) *Trace { return &Trace{r, move, r.state.after(move)} }

// Count returns the number of pods of kind k that run at the end.
func (r *Trace) Count(k int) int {
	pods := 0
	for _, c := range r.state {
		pods += c.pods[k] * c.nodes
	}
	return pods
}

// Key is the same for runs of a model that end alike.
func (r *Trace) Key() string { return string(r.state.sign(nil)) }
