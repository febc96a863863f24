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

// A quotaRoom is how many more pods of a member its quotas admit, with the bound that refuses the next.
type quotaRoom struct {
	pods     int
	quota    *workload.Quota
	resource corev1.ResourceName
	// cost is that of one pod, and used what is taken when the next is refused.
	cost, used int64
}

// counted returns the resource of a pod that the bound counts, and whether among its requests or its limits.
func (room quotaRoom) counted() (list string, name corev1.ResourceName) {
	if limited, ok := strings.CutPrefix(string(room.resource), "limits."); ok {
		return "limits", corev1.ResourceName(limited)
	}
	return "requests", corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(room.resource), "requests."), "count/"))
}

type quotaUse map[*workload.Quota]cluster.Resources

func (p *play) unusedQuotas() quotaUse {
	use := quotaUse{}
	for _, q := range p.set.Quotas {
		use[q] = cluster.Resources{}
		maps.Copy(use[q], q.Used)
	}
	return use
}

func (use quotaUse) add(m *member, pods int) {
	for q, used := range use {
		for name, cost := range q.Cost[m.Workload] {
			used[name] += min(cost, cluster.Unlimited/int64(max(1, pods, -pods))) * int64(pods)
		}
	}
}

func (p *play) roomIn(use quotaUse, m *member) quotaRoom {
	room := quotaRoom{pods: math.MaxInt32}
	for _, q := range p.set.Quotas {
		for _, name := range slices.Sorted(maps.Keys(q.Cost[m.Workload])) {
			hard, bounded := q.Hard[name]
			if cost := q.Cost[m.Workload][name]; bounded && cost > 0 {
				if pods := max(0, hard-use[q][name]) / cost; pods < int64(room.pods) {
					room = quotaRoom{int(pods), q, name, cost, use[q][name] + pods*cost}
				}
			}
		}
	}
	return room
}

// quotaRoom is the room beside all that is installed.
func (p *play) quotaRoom(m *member) quotaRoom { return p.roomIn(p.quotaUsed, m) }

// admit refuses the members that their quotas cannot hold: each that is too large by itself, then one of those that are
// too large together. DaemonSets come first, and hooks last.
func (p *play) admit() {
	p.quotaUsed = p.unusedQuotas()
	if len(p.set.Quotas) == 0 {
		return
	}
	admitAlone := func(use quotaUse, m *member) bool {
		if room := p.roomIn(use, m); room.pods < m.want {
			m.noteQuotaExceeded(room, nil)
		}
		return !m.refused
	}
	for _, m := range p.daemons() {
		admitAlone(p.quotaUsed, m)
		p.quotaUsed.add(m, min(m.want, p.quotaRoom(m).pods))
	}
	release := p.where(func(m *member) bool {
		return m.Phase == workload.Release && !m.placedFirst() && admitAlone(p.quotaUsed, m)
	})
	p.overdraw(p.quotaUsed, release, func(m *member) int { return m.want }, func(m *member, room quotaRoom, others []*member) {
		f := m.noteQuotaExceeded(room, others)
		_, name := room.counted()
		f.Causes = append(f.Causes, p.growthCauses(others, name)...)
	})
	for _, m := range p.members {
		switch m.Phase {
		case workload.PreInstall:
			admitAlone(p.unusedQuotas(), m)
		case workload.Beside:
			admitAlone(p.quotaUsed, m)
		}
	}
}

// overdraw adds pods of all the members to a use. For each quota that is then overdrawn, it blames the member that takes
// most of it, with the room that the others leave.
func (p *play) overdraw(use quotaUse, members []*member, pods func(*member) int, blame func(m *member, room quotaRoom, others []*member)) {
	for _, m := range members {
		use.add(m, pods(m))
	}
	for _, q := range p.set.Quotas {
		for _, name := range slices.Sorted(maps.Keys(q.Hard)) {
			takes := func(m *member) float64 { return float64(q.Cost[m.Workload][name]) * float64(pods(m)) }
			takers := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return takes(m) == 0 })
			if use[q][name] <= q.Hard[name] || len(takers) == 0 {
				continue
			}
			largest := slices.MaxFunc(takers, func(a, b *member) int { return cmp.Compare(takes(a), takes(b)) })
			isLargest := func(m *member) bool { return m == largest }
			use.add(largest, -pods(largest))
			members = slices.DeleteFunc(members, isLargest)
			blame(largest, p.roomIn(use, largest), slices.DeleteFunc(takers, isLargest))
			break
		}
	}
}

// scaleQuotas finds the quotas that hold each autoscaled member at its maximum, but not all of them.
func (p *play) scaleQuotas() {
	if len(p.set.Quotas) == 0 {
		return
	}
	use := quotaUse{}
	for q, used := range p.quotaUsed {
		use[q] = maps.Clone(used)
	}
	scaling := p.where(func(m *member) bool {
		return m.verdict(finding.Scale) != "" && m.verdict(finding.Scale) != finding.Always
	})
	p.overdraw(use, scaling, func(m *member) int { return m.Autoscaler.Max - m.want }, (*member).noteQuotaCeiling)
}

// fault returns one that says, in the API server's words, how the quota refuses a pod.
func (room quotaRoom) fault(m *member, rule string, name finding.Scenario, fit, want int, message string, first ...fault.Cause) *Fault {
	format := func(amount int64) string {
		return fmt.Sprintf("%s=%s", room.resource, cluster.Format(room.resource, amount))
	}
	hard := room.quota.Hard[room.resource]
	causes := append(slices.Clone(first), labelled(room.quota.Causes[room.resource], "allows %s in all", cluster.Format(room.resource, hard)))
	if cause, ok := m.quotaCostCause(room); ok {
		causes = append(causes, cause)
	}
	f := m.fault(rule, name, severityOf(name, finding.Always), message, causes...)
	f.Certainty, f.Fit, f.Want, f.Quota = finding.Always, &fit, &want, room.quota
	f.Event = fmt.Sprintf("exceeded quota: %s, requested: %s, used: %s, limited: %s", room.quota.Name, format(room.cost), format(room.used), format(hard))
	m.note(Outcome{Scenario: name, Verdict: finding.Always, Fit: fit, Want: want}, f)
	return f
}

func (m *member) noteQuotaExceeded(room quotaRoom, others []*member) *Fault {
	m.refused, m.failed, m.running = true, true, 0
	var first []fault.Cause
	if cause, ok := m.quotaCostCause(room); room.pods == 0 && ok {
		first = append(first, cause)
	} else if m.Controller != workload.DaemonSet {
		first = append(first, labelled(m.ReplicasCause, "asks for %d", m.want))
	}
	f := room.fault(m, fault.QuotaExceeded, finding.Install, room.pods, m.want,
		fmt.Sprintf("ResourceQuota/%s admits %s of %s%s", room.quota.Name, only(room.pods), m.pods(m.want), beside(others)), first...)
	m.allowTurns(f)
	if room.pods == 0 && len(f.Causes) > 2 {
		f.Causes = f.Causes[:2]
	}
	return f
}

func (m *member) noteQuotaDeadlock(room quotaRoom) {
	lacking := "the surge pod, and maxUnavailable is 0"
	if m.Strategy.KeepsOld {
		lacking = "all the new pods beside the old"
	}
	room.fault(m, fault.RolloutDeadlock, finding.Rollout, room.pods, m.want,
		fmt.Sprintf("the next rollout will hang: ResourceQuota/%s has no room for %s", room.quota.Name, lacking), rollout{member: m}.cause())
}

func (m *member) noteQuotaCeiling(room quotaRoom, others []*member) {
	fit := m.want + room.pods
	room.fault(m, fault.ScaleOutBlocked, finding.Scale, fit, m.Autoscaler.Max,
		fmt.Sprintf("ResourceQuota/%s admits %s of the %d replicas that its autoscaler may ask for%s", room.quota.Name, only(fit), m.Autoscaler.Max, beside(others)),
		m.maxCause())
}

func (m *member) maxCause() fault.Cause {
	return labelled(m.Autoscaler.MaxCause, "allows up to %d", m.Autoscaler.Max)
}
