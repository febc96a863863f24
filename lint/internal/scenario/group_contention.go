package scenario

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/placement"
)

// jointShare divides the step limit for the joint searches that follow the install. They get less because an exact joint
// search ends soon or never: a few groups have few packings, and twenty have too many for any limit.
const jointShare = 8

// contention is the groups of a release that share nothing but node resources. It is a fault only if no packing of them
// is found; an unlucky packing is not reported.
type contention struct {
	// all is the joint group. It is nil if no group competes.
	all    *group
	groups []*group
}

// contentionOf returns the groups that compete for resources, and those in kept, which a hook's constraints refer to.
func (sim *simulation) contentionOf(groups []*group, kept ...*group) *contention {
	if sim.cluster.Assumed {
		return &contention{}
	}
	c := &contention{groups: largestFirst(sim.competing(groups, kept))}
	if len(c.groups) == 0 {
		return c
	}
	c.all = sim.joined(c.groups)
	c.all.preemptFor(func(w *workloadState) bool { return !w.NeverPreempts })
	return c
}

// competing leaves out the groups that ask only for resources of which each node has enough for all pods at once. Where
// an autoscaler can add nodes, all groups compete for its limits.
func (sim *simulation) competing(groups, kept []*group) []*group {
	if sim.snapshot.CanGrow() {
		return groups
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool {
		return !slices.Contains(kept, g) && !slices.ContainsFunc(g.workloads, func(w *workloadState) bool {
			return slices.ContainsFunc(sim.scarce(), func(name corev1.ResourceName) bool { return w.Pod.Requests[name] > 0 })
		})
	})
}

// findScarce returns the resources of which a node could run short, once the DaemonSets are placed.
func (sim *simulation) findScarce() []corev1.ResourceName {
	var demands []placement.Demand
	for _, w := range sim.workloads {
		if w.placedFirst() { // its pod is on the snapshot, but not one that surges
			demands = append(demands, placement.Demand{Pod: w.pod, Most: 1})
			continue
		}
		demands = append(demands, placement.Demand{Pod: w.pod, Most: 2 * w.most()}) // a rollout can double the pods
		if old := w.previous; old != nil {
			demands = append(demands, placement.Demand{Pod: revision(old, "previous"), Most: old.Replicas})
		}
	}
	return sim.snapshot.Scarce(demands)
}

// joined combines groups into a joint group.
func (sim *simulation) joined(groups []*group) *group {
	all := &group{sim: sim, snapshot: sim.snapshot, parts: [][]int{}}
	for _, g := range groups {
		var part []int
		for _, w := range g.workloads {
			// A workload that cannot be installed already has its finding. It stays only if others in its group may need it.
			if !w.failed || len(g.workloads) > 1 {
				part, all.workloads = append(part, len(all.workloads)), append(all.workloads, w)
			}
		}
		all.parts = append(all.parts, part)
	}
	return all
}

// tiers returns a joint group for each priority. The workloads of that priority get their verdict in it, without the groups
// that they can preempt.
func (c *contention) tiers() []*group {
	if c.all == nil || len(c.groups) < 2 || len(c.all.workloads) == 0 {
		return nil
	}
	lowest := c.all.workloads[0].Pod.Priority
	for _, w := range c.all.workloads {
		lowest = min(lowest, w.Pod.Priority)
	}
	tierOf := func(w *workloadState) int32 {
		if w.NeverPreempts {
			return lowest
		}
		return w.Pod.Priority
	}
	tiers := map[int32]*group{}
	for _, w := range c.all.workloads {
		tier := tierOf(w)
		if tiers[tier] != nil {
			continue
		}
		g := c.tier(tier)
		g.bystanders, tiers[tier] = map[*workloadState]bool{}, g
		for _, other := range g.workloads {
			g.bystanders[other] = tierOf(other) != tier
		}
	}
	var groups []*group
	for _, tier := range slices.Sorted(maps.Keys(tiers)) {
		if len(tiers[tier].parts) > 1 {
			groups = append(groups, tiers[tier])
		}
	}
	return groups
}

// tier combines the groups that a priority cannot preempt into a joint group.
func (c *contention) tier(priority int32) *group {
	g := c.all.sim.joined(notBelow(c.groups, priority))
	g.snapshot = g.sim.withoutBelow(c.all.snapshot, priority, false)
	return g
}

func notBelow(groups []*group, priority int32) []*group {
	return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool {
		return !slices.ContainsFunc(g.workloads, func(w *workloadState) bool { return w.Pod.Priority >= priority })
	})
}

// largestFirst orders groups by their largest pod, which packs best.
func largestFirst(groups []*group) []*group {
	largest := func(g *group, name corev1.ResourceName) int64 {
		most := int64(0)
		for _, w := range g.workloads {
			most = max(most, w.Pod.Requests[name])
		}
		return most
	}
	return slices.SortedStableFunc(slices.Values(groups), func(a, b *group) int {
		return cmp.Or(cmp.Compare(largest(b, corev1.ResourceCPU), largest(a, corev1.ResourceCPU)),
			cmp.Compare(largest(b, corev1.ResourceMemory), largest(a, corev1.ResourceMemory)))
	})
}

func (c *contention) install() {
	if len(c.groups) > 1 {
		c.all.install()
	}
}

func (c *contention) afterInstall() {
	for _, g := range c.tiers() {
		g.afterInstall()
	}
}
