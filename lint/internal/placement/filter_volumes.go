package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A claim is a PersistentVolumeClaim that pods share, or those of one volumeClaimTemplate. Binding one leaves a mark
// on the node that outlasts the pod, and so holds its replacement to the volume's domain.
type claim struct {
	workload.Volume
	users []int // kinds
	// mark is the claim's place in a slot's pods, or none if it does not matter where the claim was bound.
	mark int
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

// drawsOn reports whether each volume that c could bind to is one of other's.
func (c *claim) drawsOn(other *claim) bool {
	return len(c.Supplies) > 0 && !slices.ContainsFunc(c.Supplies, func(s *workload.Supply) bool { return !slices.Contains(other.Supplies, s) })
}

// addClaims finds the kinds' claims, and gives a mark to each that has a choice of places or of volumes.
func (m *Model) addClaims() {
	byKey := map[claimKey]*claim{}
	for i, k := range m.kinds {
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
				byKey[key] = &claim{Volume: volume, mark: none}
				m.claims = append(m.claims, byKey[key])
			}
			k.claims[v] = byKey[key]
			k.claims[v].users = append(k.claims[v].users, i)
		}
	}
	for _, c := range m.claims {
		contested := slices.ContainsFunc(m.claims, func(other *claim) bool { return other != c && c.drawsOn(other) })
		settled := c.Claim != "" && len(c.Supplies) == 1 && !contested
		if !c.Ephemeral && (c.zonal() || !c.provisioned() && !settled) {
			c.mark = m.width
			m.width++
		}
	}
}

type volumeFilter struct {
	*claim
	index    int
	topology *topology
	// bound counts the claim's marks, and attached its pods. They are nil for a claim with no mark.
	bound, attached *counter
	// taken counts the volumes that are gone from a limited stock, of which volumes has the number in each domain.
	taken   *counter
	volumes []int
}

func (m *Model) addVolumes(k *kind) {
	for v, c := range k.claims {
		if c == nil {
			continue
		}
		if c.Mode == corev1.ReadWriteOncePod && c.Claim != "" {
			anywhere := m.addTopology(&topology{domainOf: func(int) int { return 0 }, domains: 1})
			k.filters = append(k.filters, &exclusionFilter{m.countOf(anywhere, c.users...), Refusal{Reason: VolumeInUse, Index: v}})
		}
		f := &volumeFilter{claim: c, index: v}
		if c.provisioned() {
			f.topology = m.provisionedTopology(c)
		} else {
			f.topology, f.volumes = m.stockTopology(c)
			f.taken = m.takenFrom(c, f.topology)
		}
		if c.mark != none {
			f.bound, f.attached = m.countOf(f.topology, c.mark), m.countOf(f.topology, c.users...)
			k.binds = append(k.binds, f)
		}
		k.needs = append(k.needs, f.topology)
		k.filters = append(k.filters, f)
	}
}

// takenFrom counts the claims that use up c's stock. It is nil if none can, c's own included.
func (m *Model) takenFrom(c *claim, t *topology) *counter {
	var takers []int
	for _, other := range m.claims {
		switch {
		case !other.drawsOn(c):
		case other.Ephemeral:
			takers = append(takers, other.users...)
		case other.mark != none:
			takers = append(takers, other.mark)
		}
	}
	if len(takers) == 0 {
		return nil
	}
	return m.countOf(t, takers...)
}

// reuses reports whether the next pod takes a claim that is already bound.
func (f *volumeFilter) reuses(p *CycleState) bool {
	switch {
	case f.bound == nil:
		return false
	case f.Claim != "":
		return p.tally(f.bound).total > 0
	}
	return p.tally(f.bound).total > p.tally(f.attached).total
}

func (f *volumeFilter) reads() []*counter {
	return slices.DeleteFunc([]*counter{f.bound, f.attached, f.taken}, func(c *counter) bool { return c == nil })
}

func (f *volumeFilter) refusal(p *CycleState, s *slot) Refusal {
	reason := Fits
	switch reachable := f.topology.has(s.class); {
	case f.reuses(p):
		if bound := p.near(f.bound, s); bound == 0 || f.Claim == "" && bound <= p.near(f.attached, s) {
			reason = VolumeElsewhere
		}
	case !reachable && f.Claim != "" && len(f.Supplies) == 1 && !f.provisioned():
		reason = VolumeElsewhere
	case !reachable || f.taken != nil && p.near(f.taken, s) >= f.stock(s.class):
		reason = NoVolume
	}
	return Refusal{Reason: reason, Index: f.index}
}

// stock returns the number of volumes in a node's domain.
func (f *volumeFilter) stock(c *class) int {
	if f.topology.perNode {
		return c.domain[f.topology.number]
	}
	return f.volumes[c.domain[f.topology.number]]
}

// Strands returns a node near which one of a pod's claims could be bound, out of the pod's reach, were it bound with no
// regard for the pod.
func (b *Snapshot) Strands(p *Pod, volume int) (where *cluster.Node, ok bool) {
	usable := b.eligible(p)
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
			if node := b.nodes[n].Node; selector.matches(node) {
				reached[domain(node)] = true
			}
		}
		for _, n := range slices.Backward(b.nodes) {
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
