package scenario

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// growTo returns the trial in which the judged members go from the counts of an install, or from nothing, to want.
func (c *cast) growTo(installed, want, judged []int) *trial {
	demands := c.demands(want)
	return &trial{
		demands: demands, goals: goalsOf(judged, want), installed: installed, game: c.fill(want, true), fit: placed,
		holds: func(model *placement.Model, g goal, calm bool) bool {
			return neverStuck(model, model.Start(), g.kind, c.crowd(want)) && (!calm || installsCalmly(model, c.crowd(want)))
		},
		bound:    func(model *placement.Model, g goal) int { return model.Bound(model.Start(), g.kind) },
		shortage: func() (placement.Shortage, bool) { return c.board.Overcommitted(demands) },
	}
}

func (c *cast) install() {
	var judged []int
	for i, m := range c.members {
		if !m.failed {
			judged = append(judged, i)
		}
	}
	for _, r := range c.decide(c.growTo(nil, c.running(), judged)) {
		c.noteInstall(r)
	}
	c.preemptFor(func(m *member) bool { return m.preempts })
}

func (c *cast) noteInstall(r ruling) {
	m := c.members[r.member]
	m.preempts = m.preempts || r.preempts
	if r.verdict == finding.Always {
		m.failed, m.running = true, r.fit
	}
	f := c.report(finding.Install, r, func(f *Fault, s *story) {
		f.Message = installMessage(m, r) + s.because()
		if r.fit > 0 && m.Controller != workload.DaemonSet {
			f.Causes = slices.Insert(f.Causes, 0, labelled(m.ReplicasCause, "asks for %d", r.want))
		}
		m.allowTurns(f)
		if r.fit == 0 && m.pod.WaitsForOthers() && len(c.cluster.Pods) == 0 && !c.board.HasPartner(m.pod, podsOf(c.play.members)) {
			f.Severity = finding.Warning
			f.Details = append(f.Details, "the inventory lists no pods, so one that meets the affinity may already run")
		}
	})
	switch {
	case f != nil || r.verdict != finding.Holds:
	case r.preempts:
		m.records[finding.Install].fault = m.fault(fault.Preempts, finding.Install, finding.Warning,
			"fits only by evicting running pods of a lower priority", m.Field("outranks them", "priorityClassName"))
	default:
		c.checkEarlyBinding(m)
	}
}

// allowTurns makes a warning of a Job's fault if some of its pods run, since that is how a queue is meant to work.
func (m *member) allowTurns(f *Fault) {
	if m.Controller == workload.Job && *f.Fit > 0 {
		f.Severity = finding.Warning
		f.Details = append(f.Details, "the others start as these finish, so the Job ends unless its pods must all run at once")
	}
}

func installMessage(m *member, r ruling) string {
	switch {
	case r.verdict == finding.Possible && r.want == 1:
		return "its pod may stay Pending, depending on the scheduler's choices"
	case r.verdict == finding.Possible:
		return fmt.Sprintf("may stop at %d of %s, depending on the scheduler's choices", r.fit, m.pods(r.want))
	case r.want == 1 && m.Controller != workload.DaemonSet:
		return "its pod cannot be scheduled"
	}
	return fmt.Sprintf("%s of %s can be scheduled", r.most(), m.pods(r.want))
}

// checkEarlyBinding fails a member whose claim can be bound, before the pod is looked at, where the pod cannot run.
func (c *cast) checkEarlyBinding(m *member) {
	for v, volume := range m.Volumes {
		if !volume.Immediate || c.cluster.Assumed {
			continue
		}
		node, ok := c.board.Strands(m.pod, v)
		if !ok {
			continue
		}
		where := "on node " + node.Name
		if zone := node.Labels[corev1.LabelTopologyZone]; zone != "" {
			where = "in " + zone
		}
		f := m.fault(fault.Unschedulable, finding.Install, finding.Warning, "a pod may stay Pending, as its volume can be bound "+where+", where it cannot run",
			labelled(volume.Cause, "binds before the pod is scheduled"))
		f.Certainty, f.Fit, f.Want = finding.Possible, new(m.want-1), new(m.want)
		f.Details = []string{"the claim binds at once; with volumeBindingMode: WaitForFirstConsumer it would follow the pod"}
		m.note(Outcome{Scenario: finding.Install, Verdict: finding.Possible, Fit: m.want - 1, Want: m.want, Steps: []string{"the claim is bound " + where}}, f)
		return
	}
}

// labelled returns a cause with a label.
func labelled(cause fault.Cause, format string, args ...any) fault.Cause {
	cause.Label = fmt.Sprintf(format, args...)
	return cause
}
