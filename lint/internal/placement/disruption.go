package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Condition is a node's. One that is not Ready takes no pod, but may still be a domain.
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
func (m *Model) variant(c *class, condition Condition) *class {
	if c.variants[condition] != nil {
		return c.variants[condition]
	}
	v, taints := *c.view, cordonTaints
	variant := &class{view: &v, residents: c.residents, room: c.room, condition: condition, pool: c.pool, offer: c.offer}
	if condition != Draining {
		taints = lossTaints
		variant.residents = &presence{count: c.residents.daemons, daemons: c.residents.daemons, portTaken: c.residents.portTaken}
	}
	v.counted = slices.Clone(v.counted)
	for i, counter := range m.counters {
		v.counted[i] = v.counted[i] && (counter.spread == nil || counter.spread.admits(taints))
	}
	c.variants[condition] = m.addClass(variant)
	return variant
}

// disruption puts nodes in another condition. Those that are lost keep only their volumes, and the pods of DaemonSets,
// which tolerate that.
func (m *Model) disruption(s *slot, nodes int, condition Condition) Move {
	pods := slices.Clone(s.pods)
	for i, k := range m.kinds {
		if condition != Draining && !k.daemon {
			pods[i] = 0
		}
	}
	return Move{Action: Disrupt, from: s, to: m.slot(m.variant(s.class, condition), pods), nodes: nodes}
}

// EachNode returns a run for each sort of node that holds a pod, in which one such node is then Draining or Lost.
func (m *Model) EachNode(r *Trace, condition Condition) []*Trace {
	var runs []*Trace
	for _, c := range r.state {
		if c.crowd > 0 {
			runs = append(runs, r.then(m.disruption(c.slot, 1, condition)))
		}
	}
	return runs
}

// EachZone returns a run for each zone that holds a pod, in which the zone is then lost. The model must tell zones apart.
func (m *Model) EachZone(r *Trace) []*Trace {
	var runs []*Trace
	for zone := range m.zones().domains {
		if slices.ContainsFunc(r.state, func(c cell) bool { return m.zoneOf(c.class) == zone && c.crowd > 0 }) {
			runs = append(runs, m.loseZone(r, zone))
		}
	}
	return runs
}

func (m *Model) loseZone(r *Trace, zone int) *Trace {
	for _, c := range r.state {
		if m.zoneOf(c.class) == zone {
			r = r.then(m.disruption(c.slot, c.nodes, LostWithZone))
		}
	}
	return r
}

// Outages returns the start with each sort of node in turn in a condition, or with each zone in turn lost.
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
	for _, c := range m.start.state {
		runs = append(runs, m.start.then(m.disruption(c.slot, 1, condition)))
	}
	return runs
}

// Clear returns the run in which all pods of kind k are then deleted.
func (m *Model) Clear(r *Trace, k int) *Trace {
	for _, c := range r.state {
		if c.pods[k] > 0 {
			pods := slices.Clone(c.pods)
			pods[k] = 0
			r = r.then(Move{Action: Remove, Kind: k, from: c.slot, to: m.slot(c.class, pods), nodes: c.nodes})
		}
	}
	return r
}

func (m *Model) zones() *topology { return m.byKey[corev1.LabelTopologyZone] }

func (m *Model) zoneOf(c *class) int { return c.domain[m.zones().number] }

// lostZone returns the zone that is lost in a state, or none.
func (m *Model) lostZone(s state) int {
	for _, c := range s {
		if c.class.condition == LostWithZone {
			return m.zoneOf(c.class)
		}
	}
	return none
}

// Stranded returns the number of pods of kind k that are still on the node that is being drained.
func (r *Trace) Stranded(k int) int {
	if at := slices.IndexFunc(r.state, func(c cell) bool { return c.class.condition == Draining }); at >= 0 {
		return r.state[at].pods[k]
	}
	return 0
}
