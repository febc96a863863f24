package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Demand is one pod type to place, such as the pods of one revision of a Deployment. Pod type i of a model is demand i.
type Demand struct {
	*Pod
	// Most is the most pods of this type that ever exist at once.
	Most int
	// Owner is the same for the revisions of one workload, which take over each other's claims.
	Owner int
	// OneByOne says that the controller creates a pod only once the one before it runs, as an ordered StatefulSet does.
	OneByOne bool
}

// Options say what a model must include beyond the pods' own constraints.
type Options struct {
	// Zones keeps nodes of different zones apart, even if no constraint does.
	Zones bool
	// Grow lets autoscalers add nodes.
	Grow bool
	// Size, if set, replaces Karpenter with an autoscaler that adds one node at a time: the largest that the limits allow
	// with no more than this CPU capacity. That shows what Karpenter could do if pods arrived in other batches.
	Size int64
	// withoutResources is for the model of a Part. Its nodes have room for anything, and it adds no node by itself.
	withoutResources bool
}

// A Model is a snapshot reduced to what some pod types can observe, ready to be searched. It is not safe for concurrent use.
type Model struct {
	snapshot *Snapshot
	options  Options
	podTypes []*podType
	claims   []*claim
	// width is the length of nodeState.pods: a count for each pod type, then one for each claim with a boundEntry.
	width     int
	resources []corev1.ResourceName
	// columns has what is free of each of resources, by node of the snapshot.
	columns [][]int64
	// oneSize says that all pod types have the same requests. namesNodes says that one of them selects nodes by name.
	oneSize, namesNodes bool

	topologies []*topology
	byKey      map[string]*topology
	counters   []*counter

	classes    []*equivalenceClass
	nodeStates map[string]*nodeState
	// numberedStates has the same, by nodeState.number.
	numberedStates []*nodeState
	start          *Trace

	// sites is empty unless Options.Grow is set.
	sites   []*site
	sitesOf map[*pool][]*site
	// nodePools has the pools in which Karpenter could launch a node for some pod type, in the order in which it tries them.
	// siteViews has the labelViews of those nodes.
	nodePools []*pool
	siteViews []*labelView

	// packedTypes is Part.Types, for the model of a Part.
	packedTypes []int

	// unchargedWork is the steps that Karpenter's plans have taken since a StepLimit was last charged.
	unchargedWork int
	// chargedNodeStates is how many of nodeStates have been charged to a StepLimit.
	chargedNodeStates int
	// cycle and withNewNodes are reused buffers: for the current state, and for that state with an autoscaler's offers.
	// withOffers is the second one's state.
	cycle, withNewNodes CycleState
	withOffers          clusterState
}

type podType struct {
	Demand
	request []int64
	// perNode is an upper bound on the pods of this type on one node.
	perNode int
	// spreadPerNode is set if a spread over hosts alone limits the pods on one node, because some node that counts stays empty.
	spreadPerNode int
	// clashes lists the pod types that cannot share a node with this one, as their host ports conflict. It may list itself.
	clashes []int
	// byNode says that a constraint with the hostname as its topology key belongs to this pod type, or counts its pods.
	byNode bool
	// needs has the topologies in which a node must have a domain.
	needs   []*topology
	filters []filter
	claims  []*claim // by volume; nil where it does not constrain
	binds   []*volumeFilter
	// growth lists the nodes that an autoscaler could add for this pod type. Each entry has the offers of one pool and
	// labelView, the most preferred size first.
	growth [][]*equivalenceClass
	// sites has the sites of growth.
	sites []*site
	// soft and relaxations are for Karpenter. relaxationsOf fills in the second.
	soft        softRules
	relaxations []relaxation
	// installedIn is set by FindTargets. Every full install has these pods in installedDomains of its domains.
	installedIn      *topology
	installedDomains int
	// purchases caches Model.purchases.
	purchases map[*pool][]purchase
}

// Compile makes the model of these demands on the snapshot as it is now.
func (s *Snapshot) Compile(demands []Demand, options Options) *Model {
	m := &Model{
		snapshot: s, options: options, width: len(demands),
		byKey: map[string]*topology{}, nodeStates: map[string]*nodeState{}, sitesOf: map[*pool][]*site{},
	}
	pods := make([]*Pod, len(demands))
	for i, d := range demands {
		m.podTypes, pods[i] = append(m.podTypes, &podType{Demand: d, purchases: map[*pool][]purchase{}}), d.Pod
		m.namesNodes = m.namesNodes || d.namesNodes()
	}
	relevant := s.relevantPods(pods)
	for _, r := range relevant {
		pods = append(pods, r.Pod)
	}
	if options.Zones {
		m.labelTopology(corev1.LabelTopologyZone)
	}
	m.addRequests()
	m.addClaims()
	for i, k := range m.podTypes {
		for j, other := range m.podTypes {
			if portsClash(k.Pod, other.Pod) || k.daemon && i == j {
				k.clashes = append(k.clashes, j)
			}
		}
		m.addVolumes(k)
		m.addSpreads(k)
		m.addAffinity(k)
		m.addAntiAffinity(k, pods)
	}
	for i, k := range m.podTypes {
		k.byNode = len(k.clashes) > 0 || slices.ContainsFunc(m.counters, func(c *counter) bool {
			return c.topology.perNode && (c.weight[i] > 0 || slices.Contains(k.counters(), c))
		})
	}
	if options.Grow && options.Size == 0 && !options.withoutResources && s.HasNodePools() {
		for _, k := range m.podTypes {
			m.addPreferences(k)
		}
	}
	m.classify(relevant)
	m.chooseSites()
	return m
}

// Cost returns the work of compiling the model, in the unit of StepLimit.
func (m *Model) Cost() int {
	const perPodType, nodesPerStep = 60, 16 // ratios of time, from profiles
	return len(m.podTypes)*(perPodType+len(m.classes)) + len(m.snapshot.identicalNodes().nodes) + len(m.snapshot.nodes)/nodesPerStep
}

// Start returns the trace in which nothing has been placed.
func (m *Model) Start() *Trace { return m.start }

// Grows reports whether an autoscaler could add a node for any pod type.
func (m *Model) Grows() bool {
	return slices.ContainsFunc(m.podTypes, func(k *podType) bool { return len(k.growth) > 0 })
}

// Launches reports whether Karpenter could launch a node for any pod type.
func (m *Model) Launches() bool { return len(m.nodePools) > 0 }

// LaunchesWithinLimits reports whether one of the pools in which Karpenter could launch a node has a limit.
func (m *Model) LaunchesWithinLimits() bool {
	return slices.ContainsFunc(m.nodePools, func(p *pool) bool { return len(p.limits) > 0 })
}

// onePerNode reports whether a node can hold no second pod of type k.
func (m *Model) onePerNode(k int, v *labelView) bool {
	return slices.Contains(m.podTypes[k].clashes, k) || slices.ContainsFunc(m.podTypes[k].filters, func(f filter) bool {
		exclusion, ok := f.(*antiAffinityFilter)
		return ok && exclusion.matching.weight[k] > 0 && v.counted[exclusion.matching.number]
	})
}

// Alike reports whether pod types a and b are revisions of one template that no filter can tell apart.
func (m *Model) Alike(a, b int) bool {
	return m.podTypes[a].Spec == m.podTypes[b].Spec &&
		!slices.ContainsFunc(m.counters, func(c *counter) bool { return !c.soft && c.weight[a] != c.weight[b] })
}

// Inconsequential reports whether pods of type old, wherever they are, never change where other pods can go.
func (m *Model) Inconsequential(old int) bool {
	if m.Launches() || slices.ContainsFunc(m.classes, func(c *equivalenceClass) bool {
		return !c.unconstrained && countFitting(c.free, m.podTypes[old].request) > 0
	}) {
		return false
	}
	for i, k := range m.podTypes {
		if i != old &&
			(slices.Contains(k.clashes, old) || slices.ContainsFunc(k.counters(), func(c *counter) bool { return c.weight[old] > 0 })) {
			return false
		}
	}
	return true
}

// counters returns the counters that the pod type's filters read.
func (k *podType) counters() []*counter {
	var counters []*counter
	for _, f := range k.filters {
		counters = append(counters, f.reads()...)
	}
	return counters
}
