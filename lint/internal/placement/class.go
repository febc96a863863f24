package placement

import (
	"cmp"
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A view is what the kinds see of a node's labels and taints.
type view struct {
	number  int
	usable  []bool // by kind: no filter refuses it for good
	domain  []int  // by topology
	counted []bool // by counter
	nodes   int
	gauge   gauge
}

// A presence is what the kinds see of a node's residents.
type presence struct {
	number int
	// count is by counter, and daemons is the part of it that outlasts the loss of the node.
	count, daemons []int
	portTaken      []bool // by kind
}

func (m *Model) nobody() *presence {
	return &presence{count: make([]int, len(m.counters)), daemons: make([]int, len(m.counters)), portTaken: make([]bool, len(m.kinds))}
}

// A class is a set of nodes that the kinds cannot tell apart.
type class struct {
	number int
	*view
	residents *presence
	room      []int64
	// roomy says that the kinds can never ask for more than room.
	roomy     bool
	condition Condition
	// batches are the members. A class that an autoscaler adds has none, but a pool and the node that is its offer.
	batches [][]int
	pool    *pool
	offer   int
	// variants has the class's nodes in each other condition.
	variants [conditions]*class
}

// A signature is a key made of numbers.
type signature []byte

func (s signature) with(numbers ...int) signature {
	for _, n := range numbers {
		s = binary.AppendVarint(s, int64(n))
	}
	return s
}

func (s signature) withFlags(flags []bool) signature {
	for _, flag := range flags {
		if flag {
			s = append(s, 1)
		} else {
			s = append(s, 0)
		}
	}
	return s
}

// classify sorts the nodes into classes, and makes the start of all runs.
func (m *Model) classify(neighbours []*resident) {
	nobody := m.nobody()
	presences := m.presences(neighbours)
	batches := m.split(presences)
	viewOf, views := m.views(batches)
	m.boundPerNode(views, presences)
	for _, v := range views {
		v.gauge = m.gaugeFor(v)
	}
	columns := make([][]int64, len(m.resources))
	for r, name := range m.resources {
		columns[r] = m.board.free[name]
	}

	byKey, room := map[string]*class{}, make([]int64, len(m.resources))
	var key signature
	for i, batch := range batches {
		v, node := viewOf[i], &m.board.nodes[batch[0]]
		residents := cmp.Or(presences[node.like], nobody)
		for r, column := range columns {
			if room[r] = 0; column != nil {
				room[r] = column[batch[0]]
			}
		}
		v.gauge.round(room)
		if node.offer != nil {
			m.offers = append(m.offers, &class{view: v, residents: residents, room: slices.Clone(room), pool: &m.board.pools[node.pool], offer: batch[0]})
			continue
		}
		key = key[:0].with(v.number, residents.number)
		for _, amount := range room {
			key = binary.AppendVarint(key, amount)
		}
		c := byKey[string(key)]
		if c == nil {
			c = m.addClass(&class{view: v, residents: residents, room: slices.Clone(room)})
			byKey[string(key)] = c
		}
		c.batches = append(c.batches, batch)
	}

	m.start = &Trace{}
	for _, c := range m.classes {
		nodes := 0
		for _, batch := range c.batches {
			nodes += len(batch)
		}
		m.start.state = append(m.start.state, cell{m.empty(c), nodes})
	}
	m.chooseOffers()
}

func (m *Model) addClass(c *class) *class {
	c.number, c.roomy = len(m.classes), slices.Equal(c.room, c.gauge.enough)
	m.classes = append(m.classes, c)
	return c
}

// views returns the view of each batch, and the distinct views.
func (m *Model) views(batches [][]int) (viewOf, distinct []*view) {
	viewOf = make([]*view, len(batches))
	byShape, byKey := make([]*view, m.board.shapes), map[string]*view{}
	for i, batch := range batches {
		node := &m.board.nodes[batch[0]]
		v := byShape[node.shape]
		if v == nil || m.namesNodes {
			v = m.viewOf(batch[0])
			key := string(signature(nil).withFlags(v.usable).with(v.domain...).withFlags(v.counted))
			if byKey[key] == nil {
				v.number, byKey[key], distinct = len(distinct), v, append(distinct, v)
			}
			v = byKey[key]
			byShape[node.shape] = v
		}
		if viewOf[i] = v; node.offer == nil {
			v.nodes += len(batch)
		}
	}
	return viewOf, distinct
}

func (m *Model) viewOf(n int) *view {
	node := m.board.nodes[n].Node
	v := &view{usable: make([]bool, len(m.kinds)), domain: make([]int, len(m.topologies)), counted: make([]bool, len(m.counters))}
	for i, t := range m.topologies {
		v.domain[i] = t.domainOf(n)
	}
	for i, c := range m.counters {
		v.counted[i] = v.domain[c.topology.number] != none && (c.eligible == nil || c.eligible(node))
	}
	for i, k := range m.kinds {
		v.usable[i] = m.board.nodeRefusal(k.Pod, node) == Fits &&
			!slices.ContainsFunc(k.needs, func(t *topology) bool { return v.domain[t.number] == none })
	}
	return v
}

// presences returns, by node, the residents that any filter sees. Equal ones have equal numbers, from 1.
func (m *Model) presences(neighbours []*resident) map[int]*presence {
	on := map[int]*presence{}
	at := func(n int) *presence {
		if on[n] == nil {
			on[n] = m.nobody()
		}
		return on[n]
	}
	for _, r := range neighbours {
		for i, c := range m.counters {
			if c.selects != nil && c.selects(r.Pod) {
				for _, n := range r.nodes {
					if at(n).count[i]++; r.daemon || r.owner.Kind == "DaemonSet" {
						at(n).daemons[i]++
					}
				}
			}
		}
		for i, k := range m.kinds {
			if portsClash(k.Pod, r.Pod) {
				for _, n := range r.nodes {
					at(n).portTaken[i] = true
				}
			}
		}
	}
	numbers := map[string]int{}
	for _, p := range on {
		p.number = 1 + intern(numbers, string(signature(nil).with(p.count...).with(p.daemons...).withFlags(p.portTaken)))
	}
	return on
}

// boundPerNode works out the most pods of each kind that one node can come to hold. Room beyond that is all the same.
func (m *Model) boundPerNode(views []*view, presences map[int]*presence) {
	for i, k := range m.kinds {
		k.perNode = k.Most
		if !slices.ContainsFunc(views, func(v *view) bool { return v.usable[i] && !m.alone(i, v) }) {
			k.perNode = min(k.Most, 1)
		}
		for _, c := range k.counters() {
			if c.spread == nil || !c.topology.perNode || c.weight[i] == 0 {
				continue
			}
			pods := 0
			for j, other := range m.kinds {
				pods += c.weight[j] * other.Most
			}
			for _, p := range presences {
				pods += p.count[c.number]
			}
			// The emptiest node holds no more than the mean, and a pod goes only where it is within maxSkew of that.
			k.perNode = min(k.perNode, pods/max(1, m.lastingNodes(views, c))+c.spread.maxSkew)
		}
	}
}

// lastingNodes returns how many nodes a counter still counts after the worst loss that the model can play.
func (m *Model) lastingNodes(views []*view, c *counter) int {
	all, lost, byZone := 0, 1, map[int]int{}
	for _, v := range views {
		if !v.counted[c.number] {
			continue
		}
		all += v.nodes
		if m.options.Zones {
			zone := v.domain[m.byKey[corev1.LabelTopologyZone].number]
			byZone[zone] += v.nodes
			lost = max(lost, byZone[zone])
		}
	}
	return all - lost
}
