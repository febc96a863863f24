package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
)

// none is the domain of a node that is in none, and any other index that is absent.
const none = -1

// A topology divides the nodes into domains: by a label's value, or by the volumes that they can reach.
type topology struct {
	number int
	// perNode says that each node is a domain of its own. Such domains are not numbered, which is what lets identical nodes
	// share a class; domainOf then gives any value but none.
	perNode  bool
	domainOf func(node int) int
	domains  int
	// For a topology by a label: key is the label, and values has the domains' names.
	key    string
	values []string
}

func (t *topology) has(c *equivalenceClass) bool { return c.domain[t.number] != none }

func (m *Model) addTopology(t *topology) *topology {
	t.number = len(m.topologies)
	m.topologies = append(m.topologies, t)
	return t
}

// named returns the number of the domain with this name.
func (t *topology) named(numbers map[string]int, value string) int {
	domain := intern(numbers, value)
	if domain == t.domains {
		t.domains, t.values = domain+1, append(t.values, value)
	}
	return domain
}

func (m *Model) labelTopology(key string) *topology {
	if t := m.byKey[key]; t != nil {
		return t
	}
	t, numbers := &topology{key: key, perNode: key == corev1.LabelHostname}, map[string]int{}
	t.domainOf = func(node int) int {
		switch value, ok := m.snapshot.nodes[node].Labels[key]; {
		case !ok:
			return none
		case t.perNode:
			return 0
		default:
			return t.named(numbers, value)
		}
	}
	m.byKey[key] = m.addTopology(t)
	return t
}

func (m *Model) selectorsOf(supplies []*workload.Supply) []*nodeSelector {
	selectors := make([]*nodeSelector, len(supplies))
	for i, supply := range supplies {
		selectors[i] = nodeSelectorOf(supply.Nodes)
		m.namesNodes = m.namesNodes || selectors[i].namesNodes()
	}
	return selectors
}

// provisionedTopology has the nodes for which a volume can be made, by zone if it then stays in one.
func (m *Model) provisionedTopology(c *claim) *topology {
	t, numbers, selectors, zonal := &topology{}, map[string]int{}, m.selectorsOf(c.Supplies), c.zonal()
	t.domainOf = func(node int) int {
		n := m.snapshot.nodes[node].Node
		switch {
		case !slices.ContainsFunc(selectors, func(s *nodeSelector) bool { return s.matches(n) }):
			return none
		case zonal:
			return t.named(numbers, n.Labels[corev1.LabelTopologyZone])
		}
		return t.named(numbers, "")
	}
	return m.addTopology(t)
}

// existingVolumesTopology has a domain for each set of nodes that share volumes, and returns the number of volumes in each.
// Supplies whose nodes overlap are pooled, which can only let more pods run.
func (m *Model) existingVolumesTopology(c *claim) (*topology, []int) {
	pooled := NewPartition(len(c.Supplies))
	first := slices.Repeat([]int{none}, len(m.snapshot.nodes)) // a supply that each node reaches
	t := &topology{perNode: true, domains: len(c.Supplies)}
	for i, selector := range m.selectorsOf(c.Supplies) {
		reached := 0
		for n, node := range m.snapshot.nodes {
			if !selector.matches(node.Node) {
				continue
			}
			if first[n] == none {
				first[n] = i
			}
			pooled.Join(first[n], i)
			reached++
			t.perNode = t.perNode && reached == 1 && node.offer == nil && selector.namesNodes()
		}
	}
	volumes := make([]int, len(c.Supplies))
	for i, supply := range c.Supplies {
		volumes[pooled.first(i)] += supply.Count
	}
	t.domainOf = func(node int) int {
		switch {
		case first[node] == none:
			return none
		case t.perNode:
			return volumes[pooled.first(first[node])]
		}
		return pooled.first(first[node])
	}
	return m.addTopology(t), volumes
}

// A counter counts some of the pods, or bound claims, in each domain of a topology.
type counter struct {
	number   int
	topology *topology
	// weight is what each entry of a node state's pods counts for.
	weight []int
	// selects is set if existing pods can count too.
	selects func(*Pod) bool
	// eligible and spread are set for a spread constraint's counter, which leaves some nodes out.
	eligible func(*cluster.Node) bool
	spread   *spreadFilter
	// excludes marks the counter of an anti-affinity, and soft that of a preference, which only Karpenter reads.
	excludes, soft bool
}

func (m *Model) addCounter(t *topology, selects func(*Pod) bool) *counter {
	var selected []int
	for i, k := range m.podTypes {
		if selects(k.Pod) {
			selected = append(selected, i)
		}
	}
	c := m.countOf(t, selected...)
	c.selects = selects
	return c
}

func (m *Model) countOf(t *topology, entries ...int) *counter {
	c := &counter{number: len(m.counters), topology: t, weight: make([]int, m.width)}
	for _, i := range entries {
		c.weight[i]++
	}
	m.counters = append(m.counters, c)
	return c
}

// moves reports whether the count can change, or is of existing pods alone.
func (c *counter) moves() bool {
	return slices.ContainsFunc(c.weight, func(w int) bool { return w > 0 })
}
