package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// This file models the ResourceQuota admission plugin of Kubernetes 1.34, as it applies to pods.

// A quotaRoom says how many more pods of a workload its quotas admit, and which hard limit refuses the next one.
type quotaRoom struct {
	pods     int
	quota    *workload.Quota
	resource corev1.ResourceName
	// cost is what one pod takes of resource, and used is the quota's usage when the next pod is refused.
	cost, used int64
}

// counted returns the pod resource that the hard limit counts, and whether it counts "requests" or "limits".
func (room quotaRoom) counted() (list string, name corev1.ResourceName) {
	if limited, ok := strings.CutPrefix(string(room.resource), "limits."); ok {
		return "limits", corev1.ResourceName(limited)
	}
	return "requests", corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(room.resource), "requests."), "count/"))
}

type quotaUse map[*workload.Quota]cluster.Resources

func (sim *simulation) unusedQuotas() quotaUse {
	use := quotaUse{}
	for _, q := range sim.set.Quotas {
		use[q] = cluster.Resources{}
		maps.Copy(use[q], q.Used)
	}
	return use
}

func (use quotaUse) add(w *workloadState, pods int) {
	for q, used := range use {
		for name, cost := range q.Cost[w.Workload] {
			used[name] += min(cost, cluster.Unlimited/int64(max(1, pods, -pods))) * int64(pods)
		}
	}
}

func (sim *simulation) roomIn(use quotaUse, w *workloadState) quotaRoom {
	room := quotaRoom{pods: math.MaxInt32}
	for _, q := range sim.set.Quotas {
		for _, name := range slices.Sorted(maps.Keys(q.Cost[w.Workload])) {
			hard, bounded := q.Hard[name]
			if cost := q.Cost[w.Workload][name]; bounded && cost > 0 {
				if pods := max(0, hard-use[q][name]) / cost; pods < int64(room.pods) {
					room = quotaRoom{int(pods), q, name, cost, use[q][name] + pods*cost}
				}
			}
		}
	}
	return room
}

// quotaRoom returns the room for more pods of a workload once the whole release is installed.
func (sim *simulation) quotaRoom(w *workloadState) quotaRoom { return sim.roomIn(sim.quotaUsed, w) }

// admit refuses the workloads that exceed a quota: first each that does so alone, then one of those that do so together.
// DaemonSets are admitted first, and hooks last.
func (sim *simulation) admit() {
	sim.quotaUsed = sim.unusedQuotas()
	if len(sim.set.Quotas) == 0 {
		return
	}
	admitAlone := func(use quotaUse, w *workloadState) bool {
		if room := sim.roomIn(use, w); room.pods < w.want {
			w.noteQuotaExceeded(room, nil)
		}
		return !w.refused
	}
	for _, w := range sim.daemons() {
		admitAlone(sim.quotaUsed, w)
		sim.quotaUsed.add(w, min(w.want, sim.quotaRoom(w).pods))
	}
	release := sim.where(func(w *workloadState) bool {
		return w.Phase == workload.Release && !w.placedFirst() && admitAlone(sim.quotaUsed, w)
	})
	sim.overdraw(
		sim.quotaUsed,
		release,
		func(w *workloadState) int { return w.want },
		func(w *workloadState, room quotaRoom, others []*workloadState) {
			f := w.noteQuotaExceeded(room, others)
			_, name := room.counted()
			f.Causes = append(f.Causes, sim.growthCauses(others, name)...)
		},
	)
	for _, w := range sim.workloads {
		switch w.Phase {
		case workload.PreInstall:
			admitAlone(sim.unusedQuotas(), w)
		case workload.Beside:
			admitAlone(sim.quotaUsed, w)
		}
	}
}

// overdraw adds the pods of all workloads to use. For each quota that is then exceeded, it calls blame with the workload
// that takes the most, and with the room that the others leave.
func (sim *simulation) overdraw(
	use quotaUse,
	workloads []*workloadState,
	pods func(*workloadState) int,
	blame func(w *workloadState, room quotaRoom, others []*workloadState),
) {
	for _, w := range workloads {
		use.add(w, pods(w))
	}
	for _, q := range sim.set.Quotas {
		for _, name := range slices.Sorted(maps.Keys(q.Hard)) {
			takes := func(w *workloadState) float64 { return float64(q.Cost[w.Workload][name]) * float64(pods(w)) }
			takers := slices.DeleteFunc(slices.Clone(workloads), func(w *workloadState) bool { return takes(w) == 0 })
			if use[q][name] <= q.Hard[name] || len(takers) == 0 {
				continue
			}
			largest := slices.MaxFunc(takers, func(a, b *workloadState) int { return cmp.Compare(takes(a), takes(b)) })
			isLargest := func(w *workloadState) bool { return w == largest }
			use.add(largest, -pods(largest))
			workloads = slices.DeleteFunc(workloads, isLargest)
			blame(largest, sim.roomIn(use, largest), slices.DeleteFunc(takers, isLargest))
			break
		}
	}
}

// scaleQuotas finds the quotas that have room for each autoscaled workload at its maximum, but not for all at once.
func (sim *simulation) scaleQuotas() {
	if len(sim.set.Quotas) == 0 {
		return
	}
	use := quotaUse{}
	for q, used := range sim.quotaUsed {
		use[q] = maps.Clone(used)
	}
	scaling := sim.where(func(w *workloadState) bool {
		return w.verdict(finding.Scale) != "" && w.verdict(finding.Scale) != finding.Always
	})
	sim.overdraw(use, scaling, func(w *workloadState) int { return w.Autoscaler.Max - w.want }, (*workloadState).noteQuotaCeiling)
}

// fault records and returns a fault that says, in the API server's words, how the quota refuses a pod.
func (room quotaRoom) fault(
	w *workloadState, rule string, name finding.Scenario, fit, want int, message string, first ...fault.Cause,
) *Fault {
	format := func(amount int64) string {
		return fmt.Sprintf("%s=%s", room.resource, cluster.Format(room.resource, amount))
	}
	hard := room.quota.Hard[room.resource]
	causes := append(slices.Clone(first),
		labelled(room.quota.Causes[room.resource], "allows %s in all", cluster.Format(room.resource, hard)))
	if cause, ok := w.quotaCostCause(room); ok {
		causes = append(causes, cause)
	}
	f := w.fault(rule, name, severityOf(name, finding.Always), message, causes...)
	f.Certainty, f.Fit, f.Want, f.Quota = finding.Always, &fit, &want, room.quota
	f.Event = fmt.Sprintf("exceeded quota: %s, requested: %s, used: %s, limited: %s", room.quota.Name, format(room.cost),
		format(room.used), format(hard))
	w.note(Outcome{Scenario: name, Verdict: finding.Always, Fit: fit, Want: want}, f)
	return f
}

func (w *workloadState) noteQuotaExceeded(room quotaRoom, others []*workloadState) *Fault {
	w.refused, w.failed, w.running = true, true, 0
	var first []fault.Cause
	if cause, ok := w.quotaCostCause(room); room.pods == 0 && ok {
		first = append(first, cause)
	} else if w.Controller != workload.DaemonSet {
		first = append(first, labelled(w.ReplicasCause, "asks for %d", w.want))
	}
	f := room.fault(w, fault.QuotaExceeded, finding.Install, room.pods, w.want,
		fmt.Sprintf("ResourceQuota/%s admits %s of %s%s", room.quota.Name, only(room.pods), w.pods(w.want), beside(others)), first...)
	w.softenForJob(f)
	if room.pods == 0 && len(f.Causes) > 2 {
		f.Causes = f.Causes[:2]
	}
	return f
}

func (w *workloadState) noteQuotaDeadlock(room quotaRoom) {
	lacking := "the surge pod, and maxUnavailable is 0"
	if w.Strategy.KeepsOld {
		lacking = "all the new pods beside the old"
	} else if w.Strategy.SurgesFully {
		lacking = "the new pods of its largest step"
	}
	room.fault(w, fault.RolloutDeadlock, finding.Rollout, room.pods, w.want,
		fmt.Sprintf("the next rollout will hang: ResourceQuota/%s has no room for %s", room.quota.Name, lacking),
		rollout{workloadState: w}.cause())
}

func (w *workloadState) noteQuotaCeiling(room quotaRoom, others []*workloadState) {
	fit := w.want + room.pods
	room.fault(
		w,
		fault.ScaleOutBlocked,
		finding.Scale,
		fit,
		w.Autoscaler.Max,
		fmt.Sprintf("ResourceQuota/%s admits %s of the %d replicas that its autoscaler may ask for%s", room.quota.Name, only(fit),
			w.Autoscaler.Max, beside(others)),
		w.maxCause(),
	)
}

func (w *workloadState) maxCause() fault.Cause {
	return labelled(w.Autoscaler.MaxCause, "allows up to %d", w.Autoscaler.Max)
}
