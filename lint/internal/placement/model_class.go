package placement

import (
	"cmp"
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A labelView is all that the model's filters read from a node's labels and taints.
type labelView struct {
	number   int
	usable   []bool // by pod type: the labels and taints allow it
	domain   []int  // by topology
	counted  []bool // by counter
	nodes    int
	rounding resourceRounding
}

// existingCounts is all that the model's filters read from the existing pods of one node.
type existingCounts struct {
	number int
	// count is what the pods add to each counter. daemons is the part that comes from DaemonSets, whose pods stay when the
	// node is lost.
	count, daemons []int
	portTaken      []bool // by pod type
}

func (m *Model) noExistingPods() *existingCounts {
	return &existingCounts{
		count:     make([]int, len(m.counters)),
		daemons:   make([]int, len(m.counters)),
		portTaken: make([]bool, len(m.podTypes)),
	}
}

// An equivalenceClass is a set of nodes for which every filter gives the same answer: they have the same labelView, the same
// existingCounts, and the same free resources after rounding.
type equivalenceClass struct {
	number int
	*labelView
	existing *existingCounts
	free     []int64
	// unconstrained says that free is enough for all the pods that could ever be on one of the nodes.
	unconstrained bool
	condition     Condition
	// nodeSets has the nodes of the class. It is empty for nodes that an autoscaler would add; pool and offer are set then.
	nodeSets [][]int
	pool     *pool
	offer    int
	// variants caches the class to which these nodes belong when they are drained or lost.
	variants [conditions]*equivalenceClass
	// empty caches Model.empty.
	empty *nodeState
}

// A signature is a map key that is built from numbers.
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

// classify sorts the nodes into equivalence classes, and builds the state from which every trace starts.
func (m *Model) classify(relevant []*existingPods) {
	empty := m.noExistingPods()
	existingOn := m.countExisting(relevant)
	nodeSets := m.distinguishableNodes(existingOn)
	viewOf, views := m.views(nodeSets)
	m.boundPerNode(views, existingOn)
	for _, v := range views {
		v.rounding = m.roundingFor(v)
	}

	byKey := map[string]*equivalenceClass{}
	var (
		key  signature
		room []int64
	)
	for i, nodeSet := range nodeSets {
		v, node := viewOf[i], &m.snapshot.nodes[nodeSet[0]]
		existing := cmp.Or(existingOn[node.like], empty)
		if node.offer != nil {
			m.addSite(nodeSet, v, existing)
			continue
		}
		room = m.roundedFree(v, nodeSet[0], room[:0])
		key = key[:0].with(v.number, existing.number)
		for _, amount := range room {
			key = binary.AppendVarint(key, amount)
		}
		c := byKey[string(key)]
		if c == nil {
			c = m.addClass(&equivalenceClass{labelView: v, existing: existing, free: slices.Clone(room)})
			byKey[string(key)] = c
		}
		c.nodeSets = append(c.nodeSets, nodeSet)
	}

	m.start = &Trace{}
	for _, c := range m.classes {
		nodes := 0
		for _, nodeSet := range c.nodeSets {
			nodes += len(nodeSet)
		}
		m.start.state = append(m.start.state, nodeStateCount{m.empty(c), nodes})
	}
}

// roundedFree appends what is free of each resource on a node of the snapshot, after rounding.
func (m *Model) roundedFree(v *labelView, node int, free []int64) []int64 {
	for _, column := range m.columns {
		free = append(free, column[node])
	}
	v.rounding.round(free)
	return free
}

func (m *Model) addClass(c *equivalenceClass) *equivalenceClass {
	c.number, c.unconstrained = len(m.classes), slices.Equal(c.free, c.rounding.enough)
	m.classes = append(m.classes, c)
	return c
}

// views returns the labelView of each node set, and the list of distinct views.
func (m *Model) views(nodeSets [][]int) (viewOf, distinct []*labelView) {
	viewOf = make([]*labelView, len(nodeSets))
	byShape, byKey := make([]*labelView, m.snapshot.shapes), map[string]*labelView{}
	var key signature
	unused := m.newView()
	for i, nodeSet := range nodeSets {
		node := &m.snapshot.nodes[nodeSet[0]]
		v := byShape[node.shape]
		if v == nil || m.namesNodes {
			m.fillView(unused, nodeSet[0])
			key = key[:0].withFlags(unused.usable).with(unused.domain...).withFlags(unused.counted)
			if v = byKey[string(key)]; v == nil {
				v, unused = unused, m.newView()
				v.number, byKey[string(key)], distinct = len(distinct), v, append(distinct, v)
			}
			byShape[node.shape] = v
		}
		viewOf[i] = v
		if node.offer == nil {
			v.nodes += len(nodeSet)
		}
	}
	return viewOf, distinct
}

func (m *Model) newView() *labelView {
	return &labelView{usable: make([]bool, len(m.podTypes)), domain: make([]int, len(m.topologies)), counted: make([]bool, len(m.counters))}
}

// fillView makes v the view of node n.
func (m *Model) fillView(v *labelView, n int) {
	node := m.snapshot.nodes[n].Node
	for i, t := range m.topologies {
		v.domain[i] = t.domainOf(n)
	}
	for i, c := range m.counters {
		v.counted[i] = v.domain[c.topology.number] != none && (c.eligible == nil || c.eligible(node))
	}
	for i, k := range m.podTypes {
		v.usable[i] = m.snapshot.nodeRefusal(k.Pod, node) == Fits &&
			!slices.ContainsFunc(k.needs, func(t *topology) bool { return v.domain[t.number] == none })
	}
}

// countExisting returns the existingCounts of each node that has a pod which some filter reads. Equal counts get equal
// numbers, from 1.
func (m *Model) countExisting(relevant []*existingPods) map[int]*existingCounts {
	on := map[int]*existingCounts{}
	at := func(n int) *existingCounts {
		if on[n] == nil {
			on[n] = m.noExistingPods()
		}
		return on[n]
	}
	for _, r := range relevant {
		for i, c := range m.counters {
			if c.selects != nil && c.selects(r.Pod) {
				for _, n := range r.nodes {
					at(n).count[i]++
					if r.daemon || r.owner.Kind == "DaemonSet" {
						at(n).daemons[i]++
					}
				}
			}
		}
		for i, k := range m.podTypes {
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

// boundPerNode sets each pod type's perNode. Free resources beyond what that many pods request are then rounded away.
func (m *Model) boundPerNode(views []*labelView, existingOn map[int]*existingCounts) {
	for i, k := range m.podTypes {
		k.perNode = k.Most
		if !slices.ContainsFunc(views, func(v *labelView) bool { return v.usable[i] && !m.onePerNode(i, v) }) {
			k.perNode = min(k.Most, 1)
		}
		for _, c := range k.counters() {
			if c.spread == nil || !c.topology.perNode || c.weight[i] == 0 {
				continue
			}
			pods := 0
			for _, p := range existingOn {
				pods += p.count[c.number]
			}
			if pods == 0 && m.someNodeStaysEmpty(views, c) {
				k.spreadPerNode = min(cmp.Or(k.spreadPerNode, manyPods), c.spread.maxSkew)
				k.perNode = min(k.perNode, k.spreadPerNode)
			}
			for j, other := range m.podTypes {
				pods += c.weight[j] * other.Most
			}
			// The emptiest node holds no more than the mean, and a pod goes only where it is within maxSkew of that.
			k.perNode = min(k.perNode, pods/max(1, m.nodesAfterLoss(views, c))+c.spread.maxSkew)
		}
	}
}

// someNodeStaysEmpty reports whether a spread over hosts always counts a node that none of its pods can use, such as a
// tainted one. Its global minimum then stays 0.
func (m *Model) someNodeStaysEmpty(views []*labelView, c *counter) bool {
	return !c.spread.honorsTaints && slices.ContainsFunc(views, func(v *labelView) bool {
		for j := range m.podTypes {
			if c.weight[j] > 0 && v.usable[j] {
				return false
			}
		}
		return v.nodes > 0 && v.counted[c.number]
	})
}

// nodesAfterLoss returns how many nodes counter c still counts after the largest loss of a node or zone.
func (m *Model) nodesAfterLoss(views []*labelView, c *counter) int {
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
