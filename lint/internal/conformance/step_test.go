package conformance

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	maxNodes     = 12
	maxWorkloads = 5
	maxPods      = 16
	nobody       = -1
)

type phase uint8

const (
	absent phase = iota
	pending
	running
)

// A pod is a slot of a workload. A StatefulSet's slots are its ordinals, and the others' are kept sorted.
type pod struct {
	phase          phase
	revision, node uint8
	// boundTo is the node of a DaemonSet's pod, or the one where a volume was bound. It outlasts the pod.
	bound   bool
	boundTo uint8
}

type pods [maxPods]pod

type state struct {
	pods [maxWorkloads]pods
	// added marks the spare nodes that an autoscaler has added.
	added [maxNodes]bool
}

func (all *pods) count(match func(pod) bool) (count int) {
	for _, p := range all {
		if p.phase != absent && match(p) {
			count++
		}
	}
	return count
}

func anyPod(pod) bool      { return true }
func isRunning(p pod) bool { return p.phase == running }
func isOld(p pod) bool     { return p.revision == 0 }
func isNew(p pod) bool     { return p.revision == 1 }

// A run is the conditions under which a scenario is played: what the controllers aim for, and which nodes are gone.
type run struct {
	*model
	want [maxWorkloads]int
	// rolling is the workload that gets a new revision, and draining the node that is emptied; either may be nobody.
	rolling, draining int
	gone              [maxNodes]bool
	// daemonsOnly holds the other workloads back.
	daemonsOnly bool
}

func (r *run) revision(workload int) uint8 {
	if workload == r.rolling {
		return 1
	}
	return 0
}

func (r *run) with(s state, workload, slot int, p pod) state {
	s.pods[workload][slot] = p
	if r.workloads[workload].kind != "StatefulSet" {
		slices.SortFunc(s.pods[workload][:], func(a, b pod) int {
			return cmp.Or(cmp.Compare(b.phase, a.phase), cmp.Compare(a.revision, b.revision), cmp.Compare(a.node, b.node),
				cmp.Compare(a.boundTo, b.boundTo))
		})
	}
	return s
}

// without deletes a pod. Its claim stays.
func (r *run) without(s state, workload, slot int) state {
	if p := s.pods[workload][slot]; r.workloads[workload].claims {
		return r.with(s, workload, slot, pod{bound: p.bound, boundTo: p.boundTo})
	}
	return r.with(s, workload, slot, pod{})
}

// next returns the states that one step of a controller, the scheduler or a drain leads to.
func (r *run) next(s state) (states []state) {
	for i, w := range r.workloads {
		created := r.creations(s, i)
		// Nothing can stop such a pod from being created, nor does it matter to others while it waits, so it may as well be now.
		if len(created) > 0 && r.quota == nil && w.kind == "Deployment" {
			return created
		}
		states = append(states, created...)
		if i == r.rolling {
			states = append(states, r.retirements(s, i)...)
		}
	}
	return slices.Concat(states, r.placements(s), r.evictions(s))
}

func (r *run) placements(s state) (states []state) {
	now := schedulerView{run: r, state: s}
	for i := range r.workloads {
		for _, p := range s.pods[i] {
			if p.phase == running {
				now.running = append(now.running, placed{i, int(p.revision), int(p.node)})
			}
		}
	}
	for i, w := range r.workloads {
		for slot, p := range s.pods[i] {
			if p.phase == pending && (slot == 0 || p != s.pods[i][slot-1] || w.kind == "StatefulSet") {
				states = append(states, now.place(i, slot)...)
			}
		}
	}
	return states
}

// place puts a pod on each node that takes it. Only if there is none does an autoscaler add one.
func (now *schedulerView) place(workload, slot int) (states []state) {
	for n := range now.nodes {
		if now.exists(&now.state, n) {
			states = now.bind(states, workload, slot, n)
		}
	}
	if len(states) > 0 {
		return states
	}
	for n := range now.nodes {
		if now.mayAdd(n) {
			grown := *now
			grown.added[n] = true
			states = grown.bind(states, workload, slot, n)
		}
	}
	return states
}

func (now *schedulerView) bind(states []state, workload, slot, node int) []state {
	p := now.pods[workload][slot]
	if !now.reaches(workload, p, node) || !now.fits(placed{workload, int(p.revision), node}) {
		return states
	}
	p.phase, p.node = running, uint8(node)
	if now.workloads[workload].claims && !p.bound {
		p.bound, p.boundTo = true, uint8(node)
	}
	return append(states, now.with(now.state, workload, slot, p))
}

// mayAdd allows the first spare node of each zone, while the pool is below its max.
func (now *schedulerView) mayAdd(node int) bool {
	const zone = corev1.LabelTopologyZone
	added := 0
	for n := now.firstSpare; n < len(now.nodes); n++ {
		if now.added[n] {
			added++
		} else if n < node && now.nodes[n].Labels[zone] == now.nodes[node].Labels[zone] {
			return false
		}
	}
	return !now.exists(&now.state, node) && added < now.growth
}

func (r *run) creations(s state, workload int) (states []state) {
	w, own := r.workloads[workload], &s.pods[workload]
	if r.daemonsOnly && w.kind != "DaemonSet" || !r.quotaAdmits(&s, w) {
		return nil
	}
	fresh, last := pod{phase: pending, revision: r.revision(workload)}, maxPods-1
	switch w.kind {
	case "Deployment":
		surge, _ := w.bounds(r.want[workload])
		current, total := own.count(func(p pod) bool { return p.revision == fresh.revision }), own.count(anyPod)
		if current < r.want[workload] && total < r.want[workload]+surge || current == total && total < r.want[workload] {
			states = append(states, r.with(s, workload, last, fresh))
		}
	case "StatefulSet":
		for slot, p := range own[:r.want[workload]] {
			if p.phase == absent {
				fresh.bound, fresh.boundTo = p.bound, p.boundTo
				return []state{r.with(s, workload, slot, fresh)}
			}
			if w.ordered && p.phase != running {
				break
			}
		}
	case "DaemonSet":
		for n := range r.nodes {
			fresh.bound, fresh.boundTo = true, uint8(n)
			if r.wantsDaemon(own, workload, fresh) {
				states = append(states, r.with(s, workload, last, fresh))
			}
		}
	}
	return states
}

// bounds gives a Deployment's surge, rounded up, and its unavailable pods, rounded down; they are never both 0.
func (w *modelWorkload) bounds(replicas int) (surge, unavailable int) {
	if w.recreate {
		return -replicas, replicas
	}
	surge, unavailable = scaled(w.maxSurge, replicas, true), scaled(w.unavailable, replicas, w.kind == "DaemonSet")
	if surge == 0 && unavailable == 0 {
		return 0, 1
	}
	return surge, unavailable
}

func scaled(value intstr.IntOrString, total int, roundUp bool) int {
	count, err := intstr.GetScaledValueFromIntOrPercent(&value, total, roundUp)
	if err != nil {
		panic(err)
	}
	return count
}

func (r *run) wantsDaemon(own *pods, workload int, fresh pod) bool {
	onNode := func(boundTo uint8, match func(pod) bool) int {
		return own.count(func(p pod) bool { return p.boundTo == boundTo && match(p) })
	}
	switch node := int(fresh.boundTo); {
	case !r.workloads[workload].selected[node] || !r.tolerates(workload, node):
		return false
	case onNode(fresh.boundTo, anyPod) == 0:
		return true
	}
	surge, _ := r.workloads[workload].bounds(r.want[workload])
	surging := own.count(func(p pod) bool { return isNew(p) && onNode(p.boundTo, isOld) > 0 })
	return workload == r.rolling && onNode(fresh.boundTo, isNew) == 0 && surging < surge
}

func (r *run) quotaAdmits(s *state, w *modelWorkload) bool {
	if r.quota == nil {
		return true
	}
	cpu, count := w.cpu, int64(1)
	for i, other := range r.workloads {
		existing := int64(s.pods[i].count(anyPod))
		cpu, count = cpu+existing*other.cpu, count+existing
	}
	mostCPU, boundsCPU := r.quota[corev1.ResourceRequestsCPU]
	mostPods, boundsPods := r.quota[corev1.ResourcePods]
	return (!boundsCPU || cpu <= mostCPU.MilliValue()) && (!boundsPods || count <= mostPods.Value())
}

// retirements deletes each old pod that the controller could delete next.
func (r *run) retirements(s state, workload int) (states []state) {
	for slot, p := range s.pods[workload] {
		if p.phase == running && isOld(p) && r.mayRetire(&s.pods[workload], workload, slot) {
			states = append(states, r.without(s, workload, slot))
		}
	}
	return states
}

func (r *run) mayRetire(own *pods, workload, slot int) bool {
	w, want, p := r.workloads[workload], r.want[workload], own[slot]
	if w.kind == "StatefulSet" {
		return !slices.ContainsFunc(own[slot+1:want], func(higher pod) bool { return !isRunning(higher) || isOld(higher) })
	}
	podsOn := func(node uint8) int {
		return own.count(func(other pod) bool { return isRunning(other) && other.node == node })
	}
	surge, unavailable := w.bounds(want)
	switch {
	case w.kind == "DaemonSet" && surge > 0:
		return podsOn(p.node) == 2
	case own.count(isRunning) <= want-unavailable:
		return false
	}
	return own.count(func(other pod) bool { return isRunning(other) && isOld(other) && podsOn(other.node) > podsOn(p.node) }) == 0
}

func (r *run) evictions(s state) (states []state) {
	for i, w := range r.workloads {
		for slot, p := range s.pods[i] {
			if p.phase == running && int(p.node) == r.draining && w.kind != "DaemonSet" && r.mayEvict(&s, i) {
				states = append(states, r.without(s, i, slot))
			}
		}
	}
	return states
}

// mayEvict is the eviction API, which refuses a pod that is under two budgets.
func (r *run) mayEvict(s *state, workload int) bool {
	over := slices.DeleteFunc(slices.Clone(r.budgets), func(b budget) bool { return !b.selects[workload][0] })
	if len(over) != 1 {
		return len(over) == 0
	}
	b, healthy, expected, scalable := over[0], 0, 0, true
	for i, w := range r.workloads {
		if b.selects[i][0] && r.want[i] > 0 {
			healthy, expected, scalable = healthy+s.pods[i].count(isRunning), expected+r.want[i], scalable && w.kind != "DaemonSet"
		}
	}
	switch {
	case b.MinAvailable != nil && b.MinAvailable.Type == intstr.Int:
		return healthy > b.MinAvailable.IntValue()
	case !scalable:
		return false
	case b.MinAvailable != nil:
		return healthy > scaled(*b.MinAvailable, expected, true)
	}
	return b.MaxUnavailable != nil && healthy > expected-scaled(*b.MaxUnavailable, expected, true)
}
