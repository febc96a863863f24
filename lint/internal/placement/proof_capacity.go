package placement

import (
	"math"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// capacity is a pigeonhole bound. units scores the room that a node has for the Pending pod, and consumed is the most of
// that score that one pod of each type can use up. If the nodes' total score exceeds what all other pods can use up, some
// node still fits the pod.
type capacity struct {
	units    func(*nodeState) int
	consumed []int
}

// of returns the most units that one pod of type j consumes.
func (c capacity) of(j int) int { return c.consumed[j] }

// A measure is one way to score capacity. It takes account of the given per-node filters.
type measure func(local []filter) capacity

// measures returns the ways to score capacity. Each is sound, and the proof needs only one of them to succeed.
func (p *proof) measures() []measure {
	measures := []measure{
		func(local []filter) capacity { return p.inPods(local, manyPods) },
		func(local []filter) capacity { return p.inPods(local, 1) },
	}
	if len(p.model.podTypes) > 1 {
		measures = append(measures,
			func(local []filter) capacity { return p.besideOthers(local, false) },
			func(local []filter) capacity { return p.besideOthers(local, true) })
	}
	for r, amount := range p.model.podTypes[p.k].request {
		if amount > 0 && len(p.competitors.Pods) > 1 {
			measures = append(measures, func(local []filter) capacity { return p.inSlack(local, r) })
		}
	}
	return measures
}

// inPods scores a node by how many pods of the Pending type it takes, up to limit. A limit of 1 suits large competitors,
// because no pod can then consume more than 1.
func (p *proof) inPods(local []filter, limit int) capacity {
	on := func(s *nodeState) int { return min(limit, p.placesOn(s, local)) }
	most, tight := 0, false
	for _, c := range p.classes() {
		n := on(p.model.empty(c))
		most, tight = max(most, n), tight || n > 0 && !c.unconstrained
	}
	consumed := make([]int, len(p.model.podTypes))
	for j := range consumed {
		consumed[j] = min(most, p.placesConsumed(j, local, tight))
	}
	return capacity{on, consumed}
}

// classes returns the classes of the nodes that the proof counts on.
func (p *proof) classes() []*equivalenceClass {
	classes := slices.Clone(p.limited)
	for _, n := range p.nodes {
		classes = append(classes, n.class)
	}
	return classes
}

// besideOthers is inPods on nodes that already hold all that they could of each other pod type that is kept apart by host.
// With all, they also hold all the pods of other owners. Those pods then consume nothing more.
func (p *proof) besideOthers(local []filter, all bool) capacity {
	m := p.model
	room, taken := p.inPods(local, manyPods), make([]int64, len(m.resources))
	for j, other := range m.podTypes {
		few := other.perNode < other.Most || all && other.Owner != m.podTypes[p.k].Owner
		if j == p.k || !few || p.placesConsumed(j, local, false) > 0 || room.consumed[j] == 0 {
			continue
		}
		room.consumed[j] = 0
		for r, amount := range other.request {
			taken[r] = min(cluster.Unlimited, taken[r]+times(amount, other.perNode))
		}
	}
	alone, free := room.units, make([]int64, len(taken))
	room.units = func(s *nodeState) int {
		if s.class.unconstrained {
			return alone(s)
		}
		for r := range free {
			free[r] = s.class.free[r] - taken[r]
		}
		return min(alone(s), countFitting(free, m.podTypes[p.k].request))
	}
	return room
}

// sharesNodes reports whether some node can hold both the Pending pod and a pod of type j.
func (p *proof) sharesNodes(j int) bool {
	return slices.ContainsFunc(p.model.classes, func(c *equivalenceClass) bool { return c.usable[j] && c.usable[p.k] })
}

// inSlack scores a node by how much of one resource it can lose and still take the pod. That suits a pod of which a node
// takes only one, among small competitors that must fill the node to keep the pod off.
func (p *proof) inSlack(local []filter, resource int) capacity {
	m, mine := p.model, p.model.podTypes[p.k].request
	slack := func(c *equivalenceClass, r int) float64 { return float64(c.free[r] - mine[r] + 1) }
	on := func(s *nodeState) int {
		const perRequest = 1000 // units for each request's worth of the resource
		if p.placesOn(s, local) == 0 {
			return 0
		}
		return int(min(manyPods, math.Ceil(perRequest*slack(s.class, resource)/float64(mine[resource]))))
	}
	consumed := make([]int, len(m.podTypes))
	for _, c := range p.classes() {
		units := on(m.empty(c))
		for j, other := range m.podTypes {
			share := float64(min(1, p.placesConsumed(j, local, false)))
			for r, amount := range mine {
				if amount > 0 && units > 0 && !c.unconstrained && c.usable[j] {
					share = max(share, float64(other.request[r])/slack(c, r))
				}
			}
			consumed[j] = max(consumed[j], int(math.Ceil(float64(units)*min(1, share*(1+1e-9)))))
		}
	}
	return capacity{on, consumed}
}

func (p *proof) placesOn(s *nodeState, local []filter) int {
	n := s.podsThatFit[p.k]
	if n == 0 || slices.ContainsFunc(p.fixed, func(f filter) bool { return f.refusal(p.cycle, s).Reason != Fits }) {
		return 0
	}
	if s.class.unconstrained {
		n = manyPods
	}
	if slices.Contains(p.model.podTypes[p.k].clashes, p.k) {
		n = 1
	}
	for _, f := range local {
		// An anti-affinity acts as a spread that allows a count of 0. A spread's global minimum is never below 0.
		c, allowed := localLimit(f)
		if left := allowed - s.count[c.number]; left < 0 {
			return 0
		} else if c.weight[p.k] > 0 {
			n = min(n, left+1)
		}
	}
	return n
}

// localLimit returns the counter of a per-node filter, and the highest count at which a node is sure to pass it.
func localLimit(f filter) (c *counter, allowed int) {
	if f, ok := f.(*spreadFilter); ok {
		return f.matching, f.maxSkew - f.self
	}
	return f.(*antiAffinityFilter).matching, 0 // sortFilters lets in no other
}

// placesConsumed returns by how much one pod of type j can lower the number of Pending pods that its node takes. tight says
// that some node could run out of resources.
func (p *proof) placesConsumed(j int, local []filter, tight bool) int {
	mine, consumed := p.model.podTypes[p.k], 0
	if !p.shared[j] {
		return 0
	}
	if slices.Contains(mine.clashes, j) {
		return manyPods
	}
	for _, f := range local {
		if c, _ := localLimit(f); c.weight[j] > 0 && c.weight[p.k] == 0 {
			return manyPods
		} else if c.weight[j] > 0 {
			consumed = 1
		}
	}
	for r, amount := range mine.request {
		if tight && amount > 0 {
			consumed = max(consumed, int(min(manyPods, (p.model.podTypes[j].request[r]+amount-1)/amount)))
		}
	}
	return consumed
}
