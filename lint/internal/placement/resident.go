package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A resident is a set of like pods that stay where they are, whatever the scenario does to the linted ones.
type resident struct {
	*Pod
	owner cluster.Owner
	nodes []int // one entry for each pod
}

// residents are the inventory's pods, indexed by the ways in which they can affect another.
type residents struct {
	all []*resident
	// index numbers pods as all does.
	index labelIndex
	// repelling have an anti-affinity or a host port.
	repelling []*resident
}

func (b *Snapshot) addResidents() {
	type identity struct {
		pod   *cluster.Pod
		owner cluster.Owner
	}
	type daemonPod struct {
		namespace, name string
		node            int
	}
	b.residents = &residents{}
	byName := make(map[string]int, len(b.cluster.Nodes))
	for i, n := range b.cluster.Nodes {
		byName[n.Name] = i
	}
	known, listed := map[identity]*resident{}, map[daemonPod]bool{}
	for _, bound := range b.cluster.Pods {
		n, ok := byName[bound.Node]
		if !ok {
			continue
		}
		id := identity{bound.Pod, cmp.Or(bound.Owner, cluster.Owner{Kind: "Pod", Name: bound.Name})}
		if known[id] == nil {
			known[id] = b.residents.add(NewPod(bound.Pod, nil, false), id.owner)
		}
		b.settle(known[id], n)
		if bound.Owner.Kind == "DaemonSet" {
			listed[daemonPod{bound.Namespace, bound.Owner.Name, n}] = true
		}
	}
	for _, set := range b.cluster.DaemonSets {
		r := b.residents.add(NewPod(set.Pod, nil, true), cluster.Owner{Kind: "DaemonSet", Name: set.Name})
		for _, n := range b.eligible(r.Pod) {
			// One that has no room is Pending. An autoscaler counts it against a new node all the same.
			if !listed[daemonPod{set.Namespace, set.Name, n}] && (b.nodes[n].offer != nil || b.roomFor(r.Requests, n) > 0) {
				b.settle(r, n)
			}
		}
	}
}

func (rs *residents) add(p *Pod, owner cluster.Owner) *resident {
	r := &resident{Pod: p, owner: owner}
	rs.all = append(rs.all, r)
	rs.index.add(p.Labels)
	if len(p.antiAffinity) > 0 || len(p.ports) > 0 {
		rs.repelling = append(rs.repelling, r)
	}
	return r
}

func (b *Snapshot) settle(r *resident, node int) {
	r.nodes = append(r.nodes, node)
	b.take(node, r.Requests, 1)
}

// Without returns a Clone that lacks the residents for which gone is true, or b itself if there are none.
// A bare pod is its own owner, and the pods of WithDaemon have none.
func (b *Snapshot) Without(gone func(pod *cluster.Pod, owner cluster.Owner) bool) *Snapshot {
	without := b
	for _, r := range slices.Concat(b.residents.all, b.daemons) {
		if b.evicted[r] || len(r.nodes) == 0 || !gone(r.Pod.Pod, r.owner) {
			continue
		}
		if without == b {
			without = b.Clone()
			without.rebatch(nil)
		}
		without.evicted[r] = true
		for _, n := range r.nodes {
			without.take(n, r.Requests, -1)
		}
	}
	return without
}

// WithDaemon returns a Clone with a DaemonSet's pod on these nodes, and on each eligible node that is added.
func (b *Snapshot) WithDaemon(p *Pod, nodes []int) *Snapshot {
	b = b.Clone()
	r := &resident{Pod: p}
	for _, n := range nodes {
		b.settle(r, n)
	}
	for _, n := range b.eligible(p) {
		if b.nodes[n].offer != nil {
			b.settle(r, n)
		}
	}
	b.daemons = append(b.daemons, r)
	b.rebatch(nil)
	return b
}

// Wanted returns the number of nodes on which the DaemonSet controller wants a pod, and whether it would on a new one.
func (b *Snapshot) Wanted(p *Pod) (nodes int, onNew bool) {
	for _, n := range b.eligible(p) {
		if b.nodes[n].offer == nil {
			nodes++
		} else {
			onNew = true
		}
	}
	return nodes, onNew
}

// neighbours returns the residents that could have a say in where the pods go.
func (b *Snapshot) neighbours(pods []*Pod) []*resident {
	selected := map[int]bool{}
	for _, p := range pods {
		for _, t := range p.terms() {
			for _, i := range b.residents.index.candidates(t.selector) {
				selected[i] = true
			}
		}
	}
	var found []*resident
	for _, i := range slices.Sorted(maps.Keys(selected)) {
		if r := b.residents.all[i]; len(r.antiAffinity) == 0 && len(r.ports) == 0 {
			found = append(found, r)
		}
	}
	return slices.DeleteFunc(slices.Concat(found, b.residents.repelling, b.daemons), func(r *resident) bool { return b.evicted[r] })
}

// HasPartner reports whether any pod of the inventory, or any of others, meets the pod's required affinity.
func (b *Snapshot) HasPartner(p *Pod, others []*Pod) bool {
	partner := func(other *Pod) bool { return selectsAll(p.affinity, other, b.namespaces) }
	return slices.ContainsFunc(others, partner) ||
		slices.ContainsFunc(b.neighbours([]*Pod{p}), func(r *resident) bool { return partner(r.Pod) })
}

// AddedFor lists the nodes that Occupy has added and on which a DaemonSet has a pod.
func (b *Snapshot) AddedFor(p *Pod) []int {
	return slices.DeleteFunc(b.eligible(p), func(n int) bool { return b.nodes[n].like == n })
}
