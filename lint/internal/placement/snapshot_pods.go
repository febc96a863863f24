package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// existingPods is a set of identical pods that already run. They stay where they are in every scenario.
type existingPods struct {
	*Pod
	owner cluster.Owner
	nodes []int // one entry for each pod
}

// An existingPodIndex holds the inventory's pods, indexed by the ways in which they can affect another pod.
type existingPodIndex struct {
	all []*existingPods
	// index finds the entries of all by label.
	index labelIndex
	// excluding has the entries with an anti-affinity or a host port.
	excluding []*existingPods
	// daemonSets has the entries of the inventory's DaemonSets.
	daemonSets []*existingPods
}

func (s *Snapshot) addExistingPods() {
	type identity struct {
		pod   *cluster.Pod
		owner cluster.Owner
	}
	type daemonPod struct {
		namespace, name string
		node            int
	}
	s.existing = &existingPodIndex{}
	byName := make(map[string]int, len(s.cluster.Nodes))
	for i, n := range s.cluster.Nodes {
		byName[n.Name] = i
	}
	known, listed := map[identity]*existingPods{}, map[daemonPod]bool{}
	for _, bound := range s.cluster.Pods {
		n, ok := byName[bound.Node]
		if !ok {
			continue
		}
		id := identity{bound.Pod, cmp.Or(bound.Owner, cluster.Owner{Kind: "Pod", Name: bound.Name})}
		if known[id] == nil {
			known[id] = s.existing.add(NewPod(bound.Pod, nil, false), id.owner)
		}
		s.bind(known[id], n)
		if bound.Owner.Kind == "DaemonSet" {
			listed[daemonPod{bound.Namespace, bound.Owner.Name, n}] = true
		}
	}
	for _, set := range s.cluster.DaemonSets {
		r := s.existing.add(NewPod(set.Pod, nil, true), cluster.Owner{Kind: "DaemonSet", Name: set.Name})
		s.existing.daemonSets = append(s.existing.daemonSets, r)
		for _, n := range s.eligible(r.Pod) {
			// A pod with no room is Pending, but an autoscaler still subtracts its requests from a new node.
			if !listed[daemonPod{set.Namespace, set.Name, n}] && (s.nodes[n].offer != nil || s.roomFor(r.Requests, n) > 0) {
				s.bind(r, n)
			}
		}
	}
}

func (rs *existingPodIndex) add(p *Pod, owner cluster.Owner) *existingPods {
	r := &existingPods{Pod: p, owner: owner}
	rs.all = append(rs.all, r)
	rs.index.add(p.Labels)
	if len(p.antiAffinity) > 0 || len(p.ports) > 0 {
		rs.excluding = append(rs.excluding, r)
	}
	return r
}

func (s *Snapshot) bind(r *existingPods, node int) {
	r.nodes = append(r.nodes, node)
	s.take(node, r.Requests, 1)
}

// Without returns a Clone that lacks the existing pods for which gone is true, or s itself if there are none. A bare pod is
// its own owner, and the pods that WithDaemon added have no owner.
func (s *Snapshot) Without(gone func(pod *cluster.Pod, owner cluster.Owner) bool) *Snapshot {
	without := s
	for _, r := range slices.Concat(s.existing.all, s.daemons) {
		if s.evicted[r] || len(r.nodes) == 0 || !gone(r.Pod.Pod, r.owner) {
			continue
		}
		if without == s {
			without = s.Clone()
			without.regroupNodes(nil)
		}
		without.evicted[r] = true
		for _, n := range r.nodes {
			without.take(n, r.Requests, -1)
		}
	}
	return without
}

// WithDaemon returns a Clone with a DaemonSet's pod on these nodes, and on each eligible node that is added.
func (s *Snapshot) WithDaemon(p *Pod, nodes []int) *Snapshot {
	s = s.Clone()
	r := &existingPods{Pod: p}
	for _, n := range nodes {
		s.bind(r, n)
	}
	for _, n := range s.eligible(p) {
		if s.nodes[n].offer != nil {
			s.bind(r, n)
		}
	}
	s.daemons = append(s.daemons, r)
	s.regroupNodes(nil)
	return s
}

// Wanted returns the number of nodes on which the DaemonSet controller wants a pod, and whether it would on a new one.
func (s *Snapshot) Wanted(p *Pod) (nodes int, onNew bool) {
	for _, n := range s.eligible(p) {
		if s.nodes[n].offer == nil {
			nodes++
		} else {
			onNew = true
		}
	}
	return nodes, onNew
}

// relevantPods returns the existing pods that could affect where the given pods go, other than by their requests.
func (s *Snapshot) relevantPods(pods []*Pod) []*existingPods {
	selected := map[int]bool{}
	for _, p := range pods {
		terms := p.terms
		if s.HasNodePools() {
			terms = slices.Concat(terms, p.preferences().terms())
		}
		for _, t := range terms {
			for _, i := range s.existing.index.candidates(t.selector) {
				selected[i] = true
			}
		}
	}
	var found []*existingPods
	for _, i := range slices.Sorted(maps.Keys(selected)) {
		if r := s.existing.all[i]; len(r.antiAffinity) == 0 && len(r.ports) == 0 {
			found = append(found, r)
		}
	}
	return slices.DeleteFunc(slices.Concat(found, s.existing.excluding, s.daemons), func(r *existingPods) bool { return s.evicted[r] })
}

// HasAffinityTarget reports whether any pod of the inventory, or any of others, meets the pod's required affinity.
func (s *Snapshot) HasAffinityTarget(p *Pod, others []*Pod) bool {
	isTarget := func(other *Pod) bool { return selectsAll(p.affinity, other, s.namespaces) }
	return slices.ContainsFunc(others, isTarget) ||
		slices.ContainsFunc(s.relevantPods([]*Pod{p}), func(r *existingPods) bool { return isTarget(r.Pod) })
}

// AddedFor lists the nodes that Occupy has added and on which a DaemonSet has a pod.
func (s *Snapshot) AddedFor(p *Pod) []int {
	return slices.DeleteFunc(s.eligible(p), func(n int) bool { return s.nodes[n].like == n })
}
