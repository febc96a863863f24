package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Demand is a kind of pod to be placed. A model numbers its kinds as its demands are.
type Demand struct {
	*Pod
	// Most is the most pods of this kind that ever exist at once.
	Most int
	// Owner is the same for the revisions of one workload, which take over each other's claims.
	Owner int
}

// Options say what a model must be able to tell.
type Options struct {
	// Zones keeps nodes of different zones apart, even if no constraint does.
	Zones bool
	// Grow lets autoscalers add nodes.
	Grow bool
	// Size makes an autoscaler that has a choice of sizes prefer the largest that has no more than this CPU capacity.
	// With 0 it takes the smallest that fits the pod.
	Size int64
}

// A Model is a board as some kinds of pod see it. It is not safe for concurrent use.
type Model struct {
	board   *Snapshot
	options Options
	kinds   []*kind
	claims  []*claim
	// width is the length of a slot's pods: a count for each kind, then one for each claim's mark.
	width     int
	resources []corev1.ResourceName
	// oneSize says that all kinds have the same request, and namesNodes that some can tell apart nodes of one shape.
	oneSize, namesNodes bool

	topologies []*topology
	byKey      map[string]*topology
	counters   []*counter

	classes []*class
	offers  []*class // all, of which classes has those that would be added
	slots   map[string]*slot
	start   *Trace
	// chargedSlots is how many of the slots a budget has paid for.
	chargedSlots int
	// position and trial are scratch: for the state in hand, and for it with new nodes.
	position, trial CycleState
}

type kind struct {
	Demand
	request []int64
	// perNode bounds the pods of this kind on one node.
	perNode int
	// clashes lists the kinds with which this one cannot share a node, itself perhaps among them.
	clashes []int
	// byNode says that a filter counts this kind by node, or that one of its own counts others so.
	byNode bool
	// needs has the topologies in which a node must have a domain.
	needs   []*topology
	filters []filter
	claims  []*claim // by volume; nil where it does not constrain
	binds   []*volumeFilter
	// growth has, for each sort of node that could be added for this kind, its sizes from the most preferred.
	growth [][]*class
}

// Compile makes the model of these demands on the board as it is now.
func (b *Snapshot) Compile(demands []Demand, options Options) *Model {
	m := &Model{board: b, options: options, width: len(demands), byKey: map[string]*topology{}, slots: map[string]*slot{}}
	pods := make([]*Pod, len(demands))
	for i, d := range demands {
		m.kinds, pods[i] = append(m.kinds, &kind{Demand: d}), d.Pod
		m.namesNodes = m.namesNodes || d.namesNodes()
	}
	neighbours := b.neighbours(pods)
	for _, r := range neighbours {
		pods = append(pods, r.Pod)
	}
	if options.Zones {
		m.labelTopology(corev1.LabelTopologyZone)
	}
	m.addRequests()
	m.addClaims()
	for i, k := range m.kinds {
		for j, other := range m.kinds {
			if portsClash(k.Pod, other.Pod) || k.daemon && i == j {
				k.clashes = append(k.clashes, j)
			}
		}
		m.addVolumes(k)
		m.addSpreads(k)
		m.addAffinity(k)
		m.addAntiAffinity(k, pods)
	}
	for i, k := range m.kinds {
		k.byNode = len(k.clashes) > 0 || slices.ContainsFunc(m.counters, func(c *counter) bool {
			return c.topology.perNode && (c.weight[i] > 0 || slices.Contains(k.counters(), c))
		})
	}
	m.classify(neighbours)
	return m
}

// Cost returns the steps that are about as much work as it was to compile the model.
func (m *Model) Cost() int {
	const perKind = 60
	return len(m.kinds)*(perKind+len(m.classes)) + len(m.board.batches().nodes) + len(m.board.nodes)/16
}

// Start returns the run in which nothing has been placed.
func (m *Model) Start() *Trace { return m.start }

// Grows reports whether an autoscaler could add a node for any kind.
func (m *Model) Grows() bool {
	return slices.ContainsFunc(m.kinds, func(k *kind) bool { return len(k.growth) > 0 })
}

// alone reports whether a node can hold no second pod of kind k.
func (m *Model) alone(k int, v *view) bool {
	return slices.Contains(m.kinds[k].clashes, k) || slices.ContainsFunc(m.kinds[k].filters, func(f filter) bool {
		exclusion, ok := f.(*exclusionFilter)
		return ok && exclusion.rivals.weight[k] > 0 && v.counted[exclusion.rivals.number]
	})
}

// Alike reports whether no filter can tell two revisions of one template apart.
func (m *Model) Alike(a, b int) bool {
	return m.kinds[a].Spec == m.kinds[b].Spec &&
		!slices.ContainsFunc(m.counters, func(c *counter) bool { return c.weight[a] != c.weight[b] })
}

// Unseen reports whether pods of kind old, wherever they are, leave the choices of all other kinds as they were.
func (m *Model) Unseen(old int) bool {
	if slices.ContainsFunc(m.classes, func(c *class) bool { return !c.roomy && capacity(c.room, m.kinds[old].request) > 0 }) {
		return false
	}
	for i, k := range m.kinds {
		if i != old && (slices.Contains(k.clashes, old) || slices.ContainsFunc(k.counters(), func(c *counter) bool { return c.weight[old] > 0 })) {
			return false
		}
	}
	return true
}

// counters returns those that the kind's filters read.
func (k *kind) counters() []*counter {
	var counters []*counter
	for _, f := range k.filters {
		counters = append(counters, f.reads()...)
	}
	return counters
}
