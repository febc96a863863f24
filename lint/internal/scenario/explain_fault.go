package scenario

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// Rules returns the IDs of the rules that Simulate reports.
func Rules() []string {
	return []string{
		fault.Unschedulable, fault.RolloutDeadlock, fault.ScaleOutBlocked, fault.DrainBlocked, fault.ZoneLoss, fault.NodeLoss,
		fault.SingleZone,
		fault.SingleNode, fault.QuotaExceeded, fault.Preempts, fault.DaemonSetStarved, fault.DaemonSetNoNodes, fault.Undecided,
	}
}

var ruleOf = map[finding.Scenario]string{
	finding.Install: fault.Unschedulable, finding.Rollout: fault.RolloutDeadlock, finding.Scale: fault.ScaleOutBlocked,
	finding.Drain:    fault.DrainBlocked,
	finding.ZoneLoss: fault.ZoneLoss, finding.NodeLoss: fault.NodeLoss,
}

func severityOf(name finding.Scenario, verdict finding.Verdict) finding.Severity {
	breaks := name == finding.Install || name == finding.Rollout
	switch {
	case breaks && verdict == finding.Always:
		return finding.Error
	case breaks || verdict == finding.Always && (name == finding.Scale || name == finding.Drain):
		return finding.Warning
	}
	return finding.Note
}

func (w *workloadState) fault(rule string, name finding.Scenario, severity finding.Severity, message string, causes ...fault.Cause) *Fault {
	return &Fault{
		Fault:    fault.Fault{Rule: rule, Severity: severity, Object: w.Object, Message: message, Causes: causes},
		Workload: w.Workload, Scenario: name,
	}
}

// report records a decision as its workload's outcome, and returns the fault if there is one. The fault already says why the
// next pod stays Pending; describe adds the message, and the causes that are particular to the scenario.
func (g *group) report(name finding.Scenario, d decision, describe func(*Fault, *counterexample)) *Fault {
	w := g.workloads[d.workload]
	outcome := Outcome{Scenario: name, Verdict: d.verdict, Fit: d.fit, Want: d.want}
	var f *Fault
	switch {
	case d.verdict == finding.Possible && d.jointly && w.verdict(name) != finding.Holds:
		return nil
	case d.verdict == finding.Undecided && !d.reportedElsewhere:
		f = g.sim.undecided(w, name, fmt.Sprintf("the %s scenario; no run that was tried fails", name))
	case d.failed():
		ce := g.newCounterexample(d)
		if d.verdict == finding.Possible && g.sim.options.Layout {
			outcome.Steps = ce.steps()
		}
		if !d.reportedElsewhere {
			f = g.failure(name, d, ce, describe)
		}
	}
	w.note(outcome, f)
	return f
}

func (g *group) failure(name finding.Scenario, d decision, ce *counterexample, describe func(*Fault, *counterexample)) *Fault {
	w := g.workloads[d.workload]
	f := w.fault(ruleOf[name], name, severityOf(name, d.verdict), "", ce.causes()...)
	f.Certainty, f.Fit, f.Want = d.verdict, &d.fit, &d.want
	f.Event, f.Details, f.Limits = ce.why.Event(), ce.details(), ce.limits()
	describe(f, ce)
	f.Causes = slices.Concat(f.Causes, ce.competitorGrowthCauses(), ce.inventoryCauses())
	if d.verdict == finding.Possible {
		f.Details = append(f.Details, "one way there: "+ce.summary())
	}
	if d.verdict == finding.Possible && d.jointly && !d.otherSizesHelp {
		f.Details = append(f.Details, "no packing of all the workloads was found, though their requests alone do not rule one out")
	}
	if d.shortage != nil {
		f.Details = append(f.Details, describeShortage(*d.shortage))
	}
	if d.mightPreempt && f.Severity == finding.Error {
		f.Severity = finding.Warning
		f.Details = append(f.Details, "the inventory does not list its PriorityClass, which may let it preempt running pods")
	}
	return f
}

func (sim *simulation) undecided(w *workloadState, name finding.Scenario, question string) *Fault {
	return w.fault(fault.Undecided, name, finding.Note, fmt.Sprintf("%d steps were not enough to decide %s", sim.options.Steps, question),
		fault.Cause{Object: w.Object, Path: []string{"metadata", "name"}})
}

// competingWith returns the other workloads of the group, or only those that take part in a shortage.
func (g *group) competingWith(w *workloadState, shortage *placement.Shortage) []*workloadState {
	var rivals []*workloadState
	for i, other := range g.workloads {
		if other != w && (shortage == nil || slices.Contains(shortage.PodTypes, i)) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

func describeShortage(s placement.Shortage) string {
	if s.Resource == "" {
		var size []string
		for _, name := range slices.Sorted(maps.Keys(s.Size)) {
			if name != corev1.ResourcePods && s.Size[name] > 0 {
				size = append(size, cluster.Format(name, s.Size[name])+" "+string(name))
			}
		}
		return fmt.Sprintf("together they have %d pods that each request at least %s, and the nodes that they can use have room for %d",
			s.Need, suggest.AllOf(size, len(size)), s.Have)
	}
	return fmt.Sprintf("together they request %s %s, and the nodes that they can use have %s free",
		cluster.Format(s.Resource, s.Need), s.Resource, cluster.Format(s.Resource, s.Have))
}

// most words the number of pods that can run, for a decision that is Always.
func (d *decision) most() string {
	if d.limit > 0 {
		return fmt.Sprintf("at most %d", d.limit)
	}
	return only(d.fit)
}

// dependsOn says what a possible failure depends on.
func (d *decision) dependsOn() string {
	if d.otherSizesHelp {
		return "the nodes that Karpenter launches"
	}
	return "the scheduler's choices"
}

// will returns "will" for a certain failure, and "may" for a possible one.
func (d *decision) will() string {
	if d.verdict == finding.Possible {
		return "may"
	}
	return "will"
}

func only(n int) string {
	if n == 0 {
		return "0"
	}
	return fmt.Sprintf("only %d", n)
}

// pods words a number of the workload's pods, as "3 replicas" or "3 pods".
func (w *workloadState) pods(n int) string {
	if w.Controller == workload.DaemonSet || !w.scales() {
		return plural(n, "pod")
	}
	return plural(n, "replica")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func names(workloads []*workloadState) string {
	all := make([]string, len(workloads))
	for i, w := range workloads {
		all[i] = w.String()
	}
	return suggest.AllOf(all, 3)
}

func beside(others []*workloadState) string {
	if len(others) == 0 {
		return ""
	}
	return " beside " + names(others)
}
