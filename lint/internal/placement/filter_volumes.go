package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
)

// This file models kube-scheduler 1.34's VolumeBinding plugin (volumebinding/binder.go), and the check of ReadWriteOncePod
// in its VolumeRestrictions plugin.

// A claim is one PersistentVolumeClaim, or all the claims of one volumeClaimTemplate.
//
// When a pod binds a claim, that is counted in the node's state. The count stays when the pod is deleted, and so restricts
// the pod's replacement to the volume's zone or node.
type claim struct {
	workload.Volume
	users []int // pod types
	// boundEntry is the index in nodeState.pods at which bindings are counted, or none if their place never matters.
	boundEntry int
}

type claimKey struct {
	name          string
	owner, volume int
}

// constrains reports whether a volume can keep a pod off any node.
func constrains(v workload.Volume) bool {
	return v.Mode == corev1.ReadWriteOncePod || !slices.ContainsFunc(v.Supplies, func(s *workload.Supply) bool {
		return s.Count == workload.Provisioned && s.Nodes == nil && !s.Zonal
	})
}

func (c *claim) provisioned() bool {
	return slices.ContainsFunc(c.Supplies, func(s *workload.Supply) bool { return s.Count == workload.Provisioned })
}

func (c *claim) zonal() bool {
	return slices.ContainsFunc(c.Supplies, func(s *workload.Supply) bool { return s.Zonal })
}

// bindsWithin reports whether other could bind to every volume that c could bind to.
func (c *claim) bindsWithin(other *claim) bool {
	return len(c.Supplies) > 0 &&
		!slices.ContainsFunc(c.Supplies, func(s *workload.Supply) bool { return !slices.Contains(other.Supplies, s) })
}

// addClaims collects the claims of all pod types. A claim whose volume could be in several places gets a boundEntry.
func (m *Model) addClaims() {
	byKey := map[claimKey]*claim{}
	for i, k := range m.podTypes {
		k.claims = make([]*claim, len(k.volumes))
		for v, volume := range k.volumes {
			key := claimKey{name: volume.Claim}
			if volume.Claim == "" {
				key.owner, key.volume = k.Owner, v
			}
			if !constrains(volume) {
				continue
			}
			if byKey[key] == nil {
				byKey[key] = &claim{Volume: volume, boundEntry: none}
				m.claims = append(m.claims, byKey[key])
			}
			k.claims[v] = byKey[key]
			k.claims[v].users = append(k.claims[v].users, i)
		}
	}
	for _, c := range m.claims {
		contested := slices.ContainsFunc(m.claims, func(other *claim) bool { return other != c && c.bindsWithin(other) })
		settled := c.Claim != "" && len(c.Supplies) == 1 && !contested
		if !c.Ephemeral && (c.zonal() || !c.provisioned() && !settled) {
			c.boundEntry = m.width
			m.width++
		}
	}
}

type volumeFilter struct {
	*claim
	index    int
	topology *topology
	// bound counts the bound claims in each domain, and attached counts the pods that use them. Both are nil for a claim
	// with no boundEntry.
	bound, attached *counter
	// For pre-provisioned volumes: volumes is their number in each domain, and taken counts those that are bound.
	taken   *counter
	volumes []int
}

func (m *Model) addVolumes(k *podType) {
	for v, c := range k.claims {
		if c == nil {
			continue
		}
		if c.Mode == corev1.ReadWriteOncePod && c.Claim != "" {
			anywhere := m.addTopology(&topology{domainOf: func(int) int { return 0 }, domains: 1})
			k.filters = append(k.filters, &antiAffinityFilter{m.countOf(anywhere, c.users...), Refusal{Reason: VolumeInUse, Index: v}})
		}
		f := &volumeFilter{claim: c, index: v}
		if c.provisioned() {
			f.topology = m.provisionedTopology(c)
		} else {
			f.topology, f.volumes = m.existingVolumesTopology(c)
			f.taken = m.takenFrom(c, f.topology)
		}
		if c.boundEntry != none {
			f.bound, f.attached = m.countOf(f.topology, c.boundEntry), m.countOf(f.topology, c.users...)
			k.binds = append(k.binds, f)
		}
		k.needs = append(k.needs, f.topology)
		k.filters = append(k.filters, f)
	}
}

// takenFrom returns a counter of the claims that use up the pre-provisioned volumes of c. It is nil if no claim can.
func (m *Model) takenFrom(c *claim, t *topology) *counter {
	var takers []int
	for _, other := range m.claims {
		switch {
		case !other.bindsWithin(c):
		case other.Ephemeral:
			takers = append(takers, other.users...)
		case other.boundEntry != none:
			takers = append(takers, other.boundEntry)
		}
	}
	if len(takers) == 0 {
		return nil
	}
	return m.countOf(t, takers...)
}

// reuses reports whether the next pod takes a claim that is already bound.
func (f *volumeFilter) reuses(cycle *CycleState) bool {
	switch {
	case f.bound == nil:
		return false
	case f.Claim != "":
		return cycle.countsOf(f.bound).total > 0
	}
	return cycle.countsOf(f.bound).total > cycle.countsOf(f.attached).total
}

func (f *volumeFilter) reads() []*counter {
	return slices.DeleteFunc([]*counter{f.bound, f.attached, f.taken}, func(c *counter) bool { return c == nil })
}

func (f *volumeFilter) refusal(cycle *CycleState, s *nodeState) Refusal {
	reason := Fits
	switch reachable := f.topology.has(s.class); {
	case f.reuses(cycle):
		if bound := cycle.countInDomain(f.bound, s); bound == 0 || f.Claim == "" && bound <= cycle.countInDomain(f.attached, s) {
			reason = VolumeElsewhere
		}
	case !reachable && f.Claim != "" && len(f.Supplies) == 1 && !f.provisioned():
		reason = VolumeElsewhere
	case !reachable || f.taken != nil && cycle.countInDomain(f.taken, s) >= f.volumesNear(s.class):
		reason = NoVolume
		if f.AllBound { // the replica that waits has its volume, in another place
			reason = VolumeElsewhere
		}
	}
	return Refusal{Reason: reason, Index: f.index}
}

// volumesNear returns the number of volumes in a node's domain.
func (f *volumeFilter) volumesNear(c *equivalenceClass) int {
	if f.topology.perNode {
		return c.domain[f.topology.number]
	}
	return f.volumes[c.domain[f.topology.number]]
}

// UnreachableVolume checks a claim with volumeBindingMode Immediate, which is bound with no regard for the pod. If the
// volume could end up where the pod cannot run, it returns a node there.
func (s *Snapshot) UnreachableVolume(p *Pod, volume int) (where *cluster.Node, ok bool) {
	usable := s.eligible(p)
	for _, supply := range p.volumes[volume].Supplies {
		selector := nodeSelectorOf(supply.Nodes)
		reached, candidates := map[string]bool{}, map[string]*cluster.Node{}
		domain := func(n *cluster.Node) string {
			if supply.Zonal {
				return n.Labels[corev1.LabelTopologyZone]
			}
			return ""
		}
		for _, n := range usable {
			if node := s.nodes[n].Node; selector.matches(node) {
				reached[domain(node)] = true
			}
		}
		for _, n := range slices.Backward(s.nodes) {
			if n.offer == nil && !reached[domain(n.Node)] && selector.matches(n.Node) {
				candidates[domain(n.Node)] = n.Node
			}
		}
		if len(candidates) > 0 {
			return candidates[slices.Min(slices.Collect(maps.Keys(candidates)))], true
		}
	}
	return nil, false
}
