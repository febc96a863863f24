package conformance

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A placed pod is one that runs, or one that is tried on a node.
type placed struct{ workload, revision, node int }

func (t term) matches(p placed) bool { return t.selects[p.workload][p.revision] }

func (t term) together(a, b placed) bool {
	return t.domains[a.node] != noDomain && t.domains[a.node] == t.domains[b.node]
}

// A schedulerView is what the scheduler sees at one moment.
type schedulerView struct {
	*run
	state
	running []placed
}

// fits applies the scheduler's filters to p, beside the pods that run.
func (now *schedulerView) fits(p placed) bool {
	return now.workloads[p.workload].selected[p.node] && now.tolerates(p.workload, p.node) && now.hasRoom(p) &&
		now.keepsApart(p) && now.keepsTogether(p) && now.keepsSpread(p)
}

// tolerates knows the one toleration that the generator draws, for a key with any value and effect.
func (r *run) tolerates(workload, node int) bool {
	w := r.workloads[workload]
	return !r.gone[node] && !slices.ContainsFunc(r.nodes[node].Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(w.template.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
	})
}

func (now *schedulerView) hasRoom(p placed) bool {
	w := now.workloads[p.workload]
	cpu, pods := w.cpu, int64(1)
	for _, other := range now.running {
		if neighbour := now.workloads[other.workload]; other.node == p.node {
			if w.hostPort != 0 && neighbour.hostPort == w.hostPort {
				return false
			}
			cpu, pods = cpu+neighbour.cpu, pods+1
		}
	}
	room := now.nodes[p.node].Status.Allocatable
	return (w.cpu == 0 || cpu <= room.Cpu().MilliValue()) && pods <= room.Pods().Value()
}

func (r *run) rulesFor(p placed) *rules { return &r.workloads[p.workload].rules[p.revision] }

func (now *schedulerView) keepsApart(p placed) bool {
	repels := func(a, b placed) bool {
		return slices.ContainsFunc(now.rulesFor(a).antiAffinity, func(t term) bool { return t.matches(b) && t.together(a, b) })
	}
	return !slices.ContainsFunc(now.running, func(other placed) bool { return repels(p, other) || repels(other, p) })
}

// keepsTogether counts only the pods that match every term. The first pod of a group that wants its own kind needs none.
func (now *schedulerView) keepsTogether(p placed) bool {
	terms := now.rulesFor(p).affinity
	matchesAll := func(other placed) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return !t.matches(other) })
	}
	met, first := true, matchesAll(p)
	for _, t := range terms {
		if t.domains[p.node] == noDomain {
			return false
		}
		met = met && slices.ContainsFunc(now.running, func(other placed) bool { return matchesAll(other) && t.together(p, other) })
		first = first &&
			!slices.ContainsFunc(now.running, func(other placed) bool { return matchesAll(other) && t.domains[other.node] != noDomain })
	}
	return met || first
}

func (now *schedulerView) keepsSpread(p placed) bool {
	for _, s := range now.rulesFor(p).spreads {
		if s.domains[p.node] == noDomain {
			return false
		}
		var counted, exists [maxNodes]bool
		var counts [maxNodes]int
		for n := range now.nodes {
			counted[n] = now.counts(p, s, n)
			if counted[n] {
				exists[s.domains[n]] = true
			}
		}
		for _, other := range now.running {
			if counted[other.node] && s.matches(other) {
				counts[s.domains[other.node]]++
			}
		}
		least, domains := math.MaxInt, 0
		for domain, count := range counts {
			if exists[domain] {
				least, domains = min(least, count), domains+1
			}
		}
		if domains < s.minDomains {
			least = 0
		}
		if s.matches(p) {
			counts[s.domains[p.node]]++
		}
		if counts[s.domains[p.node]]-least > s.maxSkew {
			return false
		}
	}
	return true
}

// counts reports whether a node has a part in a spread. It needs the keys of all the pod's spreads.
func (now *schedulerView) counts(p placed, s spread, node int) bool {
	return now.exists(&now.state, node) && !slices.ContainsFunc(now.rulesFor(p).spreads,
		func(each spread) bool { return each.domains[node] == noDomain }) &&
		(!s.honorsAffinity || now.workloads[p.workload].selected[node]) &&
		(!s.honorsTaints || now.tolerates(p.workload, node))
}

// reaches reports whether a pod can have its volume on a node, or, for a DaemonSet's, whether that is its node.
func (now *schedulerView) reaches(workload int, p pod, node int) bool {
	const zone = corev1.LabelTopologyZone
	claims := now.workloads[workload].claims
	switch {
	case p.bound && claims && now.zonal:
		return now.nodes[p.boundTo].Labels[zone] == now.nodes[node].Labels[zone]
	case p.bound:
		return int(p.boundTo) == node
	case !claims || now.zonal:
		return true
	}
	free := now.volumes[now.nodes[node].Name]
	for i, w := range now.workloads {
		for _, other := range now.pods[i] {
			if w.claims && other.bound && int(other.boundTo) == node {
				free--
			}
		}
	}
	return free > 0
}
