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

// growTo returns the query in which pods are added until workload i has want[i]. It starts from installed, or from no pods
// if that is nil. Only the applicable workloads get a verdict.
func (g *group) growTo(installed, want, applicable []int) *query {
	demands := g.demands(want)
	return &query{
		scenario: finding.Install, demands: demands, targets: targetsOf(applicable, want), installed: installed,
		transitions: g.fill(want, true), fit: placed,
		holds: func(model *placement.Model, t target, neverPending bool) bool {
			competitors := g.whileGrowing(model, installed, want)
			return neverStuck(model, model.Start(), t.podType, competitors) && (!neverPending || installsWithoutPending(model, competitors))
		},
		bound:    func(model *placement.Model, t target) int { return model.Bound(model.Start(), t.podType) },
		shortage: func() (placement.Shortage, bool) { return g.snapshot.Overcommitted(demands) },
	}
}

func (g *group) install() {
	var applicable []int
	for i, w := range g.workloads {
		if !w.failed {
			applicable = append(applicable, i)
		}
	}
	for _, d := range g.decide(g.growTo(nil, g.running(), applicable)) {
		g.noteInstall(d)
	}
	g.preemptFor(func(w *workloadState) bool { return w.preempts })
}

func (g *group) noteInstall(d decision) {
	w := g.workloads[d.workload]
	w.preempts = w.preempts || d.preempts
	if d.verdict == finding.Always {
		w.failed, w.running = true, d.fit
	}
	f := g.report(finding.Install, d, func(f *Fault, ce *counterexample) {
		f.Message = installMessage(w, d) + ce.because()
		if d.fit > 0 && w.Controller != workload.DaemonSet {
			f.Causes = slices.Insert(f.Causes, 0, labelled(w.ReplicasCause, "asks for %d", d.want))
		}
		w.softenForJob(f)
		if d.fit == 0 && w.pod.HasPodAffinity() && len(g.sim.cluster.Pods) == 0 &&
			!g.snapshot.HasAffinityTarget(w.pod, podsOf(g.sim.workloads)) {
			f.Severity = finding.Warning
			f.Details = append(f.Details, "the inventory lists no pods, so one that meets the affinity may already run")
		}
	})
	switch {
	case f != nil || d.verdict != finding.Holds:
	case d.preempts:
		w.records[finding.Install].fault = w.fault(fault.Preempts, finding.Install, finding.Warning,
			"fits only by evicting running pods of a lower priority", w.Field("outranks them", "priorityClassName"))
	default:
		g.checkEarlyBinding(w)
	}
}

// softenForJob lowers a Job's fault to a warning if some of its pods run, since the others start as those finish.
func (w *workloadState) softenForJob(f *Fault) {
	if w.Controller == workload.Job && *f.Fit > 0 {
		f.Severity = finding.Warning
		f.Details = append(f.Details, "the others start as these finish, so the Job ends unless its pods must all run at once")
	}
}

func installMessage(w *workloadState, d decision) string {
	switch {
	case d.verdict == finding.Possible && d.want == 1:
		return "its pod may stay Pending, depending on " + d.dependsOn()
	case d.verdict == finding.Possible:
		return fmt.Sprintf("may stop at %d of %s, depending on %s", d.fit, w.pods(d.want), d.dependsOn())
	case d.want == 1 && w.Controller != workload.DaemonSet:
		return "its pod cannot be scheduled"
	}
	return fmt.Sprintf("%s of %s can be scheduled", d.most(), w.pods(d.want))
}

// checkEarlyBinding fails a workload if one of its claims has volumeBindingMode Immediate, and can be bound where the pod
// cannot run.
func (g *group) checkEarlyBinding(w *workloadState) {
	for v, volume := range w.Volumes {
		if !volume.Immediate || g.sim.cluster.Assumed {
			continue
		}
		node, ok := g.snapshot.UnreachableVolume(w.pod, v)
		if !ok {
			continue
		}
		where := "on node " + node.Name
		if zone := node.Labels[corev1.LabelTopologyZone]; zone != "" {
			where = "in " + zone
		}
		f := w.fault(fault.Unschedulable, finding.Install, finding.Warning,
			"a pod may stay Pending, as its volume can be bound "+where+", where it cannot run",
			labelled(volume.Cause, "binds before the pod is scheduled"))
		f.Certainty, f.Fit, f.Want = finding.Possible, new(w.want-1), new(w.want)
		f.Details = []string{"the claim binds at once; with volumeBindingMode: WaitForFirstConsumer it would follow the pod"}
		steps := []string{"the claim is bound " + where}
		w.note(Outcome{Scenario: finding.Install, Verdict: finding.Possible, Fit: w.want - 1, Want: w.want, Steps: steps}, f)
		return
	}
}

// labelled returns a cause with a label.
func labelled(cause fault.Cause, format string, args ...any) fault.Cause {
	cause.Label = fmt.Sprintf(format, args...)
	return cause
}
