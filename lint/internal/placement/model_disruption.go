package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Condition says whether a node is Ready, being drained or lost. A node that is not Ready takes no pod, but may still be a
// domain of a spread constraint.
type Condition int

// The conditions.
const (
	Ready Condition = iota
	Draining
	Lost
	LostWithZone
	conditions
)

// variant returns the class that c's nodes are in once they are in another condition.
func (m *Model) variant(c *equivalenceClass, condition Condition) *equivalenceClass {
	if c.variants[condition] != nil {
		return c.variants[condition]
	}
	v, taints := *c.labelView, cordonTaints
	variant := &equivalenceClass{labelView: &v, existing: c.existing, free: c.free, condition: condition, pool: c.pool, offer: c.offer}
	if condition != Draining {
		taints = lossTaints
		variant.existing = &existingCounts{count: c.existing.daemons, daemons: c.existing.daemons, portTaken: c.existing.portTaken}
	}
	v.counted = slices.Clone(v.counted)
	for i, counter := range m.counters {
		v.counted[i] = v.counted[i] && (counter.spread == nil || counter.spread.admits(taints))
	}
	c.variants[condition] = m.addClass(variant)
	return variant
}

// disruption returns the move that drains or loses some nodes in state s. A lost node keeps only its bound volumes and its
// DaemonSets' pods, which tolerate the unreachable taint.
func (m *Model) disruption(s *nodeState, nodes int, condition Condition) Move {
	pods := slices.Clone(s.pods)
	for i, k := range m.podTypes {
		if condition != Draining && !k.daemon {
			pods[i] = 0
		}
	}
	return Move{Action: Disrupt, from: s, to: m.nodeStateOf(m.variant(s.class, condition), pods), nodes: nodes}
}

// EachNode extends a trace by the drain or loss of one node. It returns a trace for each node state that holds a pod.
func (m *Model) EachNode(r *Trace, condition Condition) []*Trace {
	var runs []*Trace
	for _, c := range r.state {
		if c.podCount > 0 {
			runs = append(runs, r.then(m.disruption(c.nodeState, 1, condition)))
		}
	}
	return runs
}

// EachZone extends a trace by the loss of one zone. It returns a trace for each zone that holds a pod. The model must have
// been compiled with Options.Zones.
func (m *Model) EachZone(r *Trace) []*Trace {
	var runs []*Trace
	for zone := range m.zones().domains {
		if slices.ContainsFunc(r.state, func(c nodeStateCount) bool { return m.zoneOf(c.class) == zone && c.podCount > 0 }) {
			runs = append(runs, m.loseZone(r, zone))
		}
	}
	return runs
}

func (m *Model) loseZone(r *Trace, zone int) *Trace {
	for _, c := range r.state {
		if m.zoneOf(c.class) == zone {
			r = r.then(m.disruption(c.nodeState, c.nodes, LostWithZone))
		}
	}
	return r
}

// Outages is for the proofs. It returns the empty cluster with one node of each of the roomiest classes in turn drained or lost,
// or with each zone in turn lost.
func (m *Model) Outages(condition Condition) []*Trace {
	var runs []*Trace
	if condition == LostWithZone {
		for zone := range m.zones().domains {
			r := m.start
			for _, c := range slices.Clone(m.classes) { // the zone may by then have nodes that were added
				if c.pool != nil && c.condition == Ready && m.zoneOf(c) == zone {
					r = r.then(Move{Action: Disrupt, Grows: true, from: m.empty(c), to: m.empty(c), nodes: 1})
				}
			}
			runs = append(runs, m.loseZone(r, zone))
		}
		return runs
	}
	for _, c := range m.roomiestClasses() {
		runs = append(runs, m.start.then(m.disruption(m.empty(c), 1, condition)))
	}
	return runs
}

// roomiestClasses leaves out each class of the start that differs from another only in having less room. For the proofs,
// the loss of such a node is no worse than the loss of the roomier one.
func (m *Model) roomiestClasses() []*equivalenceClass {
	covers := func(a, b *equivalenceClass) bool {
		for r, free := range b.free {
			if a.free[r] < free {
				return false
			}
		}
		return a.labelView == b.labelView && a.existing.number == b.existing.number
	}
	var roomiest []*equivalenceClass
	for _, entry := range m.start.state {
		if !slices.ContainsFunc(roomiest, func(c *equivalenceClass) bool { return covers(c, entry.class) }) {
			roomiest = slices.DeleteFunc(roomiest, func(c *equivalenceClass) bool { return covers(entry.class, c) })
			roomiest = append(roomiest, entry.class)
		}
	}
	return roomiest
}

// Clear extends a trace by the deletion of all pods of type k.
func (m *Model) Clear(r *Trace, k int) *Trace {
	for _, c := range r.state {
		if c.pods[k] > 0 {
			pods := slices.Clone(c.pods)
			pods[k] = 0
			r = r.then(Move{Action: Remove, PodType: k, from: c.nodeState, to: m.nodeStateOf(c.class, pods), nodes: c.nodes})
		}
	}
	return r
}

func (m *Model) zones() *topology { return m.byKey[corev1.LabelTopologyZone] }

func (m *Model) zoneOf(c *equivalenceClass) int { return c.domain[m.zones().number] }

// lostZone returns the zone that is lost in a state, or none.
func (m *Model) lostZone(s clusterState) int {
	for _, c := range s {
		if c.class.condition == LostWithZone {
			return m.zoneOf(c.class)
		}
	}
	return none
}

// LeftOnDrainedNode returns the number of pods of type k that are still on the node that is being drained.
func (r *Trace) LeftOnDrainedNode(k int) int {
	if at := slices.IndexFunc(r.state, func(c nodeStateCount) bool { return c.class.condition == Draining }); at >= 0 {
		return r.state[at].pods[k]
	}
	return 0
}
