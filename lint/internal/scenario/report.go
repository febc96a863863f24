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

// Rules returns the IDs of the rules that Play reports.
func Rules() []string {
	return []string{
		fault.Unschedulable, fault.RolloutDeadlock, fault.ScaleOutBlocked, fault.DrainBlocked, fault.ZoneLoss, fault.NodeLoss, fault.SingleZone,
		fault.SingleNode, fault.QuotaExceeded, fault.Preempts, fault.DaemonSetStarved, fault.DaemonSetNoNodes, fault.Undecided,
	}
}

var ruleOf = map[finding.Scenario]string{
	finding.Install: fault.Unschedulable, finding.Rollout: fault.RolloutDeadlock, finding.Scale: fault.ScaleOutBlocked, finding.Drain: fault.DrainBlocked,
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

func (m *member) fault(rule string, name finding.Scenario, severity finding.Severity, message string, causes ...fault.Cause) *Fault {
	return &Fault{
		Fault:    fault.Fault{Rule: rule, Severity: severity, Object: m.Object, Message: message, Causes: causes},
		Workload: m.Workload, Scenario: name,
	}
}

// report notes a ruling as its member's outcome, and returns the fault if it has one. That comes with why the next pod
// stays Pending; describe gives it its message, and the causes that are the scenario's own.
func (c *cast) report(name finding.Scenario, r ruling, describe func(*Fault, *story)) *Fault {
	m := c.members[r.member]
	outcome := Outcome{Scenario: name, Verdict: r.verdict, Fit: r.fit, Want: r.want}
	var f *Fault
	switch {
	case r.verdict == finding.Undecided && r.jointly:
		if m.verdict(name) != finding.Holds {
			return nil
		}
		f = c.undecided(m, name, fmt.Sprintf("the %s scenario beside the other workloads; no packing of them all was found", name))
	case r.verdict == finding.Undecided && !r.excused:
		f = c.undecided(m, name, fmt.Sprintf("the %s scenario; no run that was tried fails", name))
	case r.failed():
		s := c.tell(r)
		if r.verdict == finding.Possible && c.options.Layout {
			outcome.Steps = s.steps()
		}
		if !r.excused {
			f = c.failure(name, r, s, describe)
		}
	}
	m.note(outcome, f)
	return f
}

func (c *cast) failure(name finding.Scenario, r ruling, s *story, describe func(*Fault, *story)) *Fault {
	m := c.members[r.member]
	f := m.fault(ruleOf[name], name, severityOf(name, r.verdict), "", s.causes()...)
	f.Certainty, f.Fit, f.Want = r.verdict, &r.fit, &r.want
	f.Event, f.Details, f.Limits = s.why.Event(), s.details(), s.limits()
	describe(f, s)
	f.Causes = slices.Concat(f.Causes, s.crowdingCauses(), s.inventoryCauses())
	if r.verdict == finding.Possible {
		f.Details = append(f.Details, "one way there: "+s.summary())
	}
	if r.shortage != nil {
		f.Details = append(f.Details, describeShortage(*r.shortage))
	}
	if r.mightPreempt && f.Severity == finding.Error {
		f.Severity = finding.Warning
		f.Details = append(f.Details, "the inventory does not list its PriorityClass, which may let it preempt running pods")
	}
	return f
}

func (p *play) undecided(m *member, name finding.Scenario, question string) *Fault {
	return m.fault(fault.Undecided, name, finding.Note, fmt.Sprintf("%d steps were not enough to decide %s", p.options.Steps, question),
		fault.Cause{Object: m.Object, Path: []string{"metadata", "name"}})
}

// rivals returns the members with which one cannot succeed.
func (c *cast) rivals(m *member, shortage *placement.Shortage) []*member {
	var rivals []*member
	for i, other := range c.members {
		if other != m && (shortage == nil || slices.Contains(shortage.Kinds, i)) {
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

// most says how many can run, of a ruling that is Always.
func (r *ruling) most() string {
	if r.limit > 0 {
		return fmt.Sprintf("at most %d", r.limit)
	}
	return only(r.fit)
}

// will says how sure a failure is.
func (r *ruling) will() string {
	if r.verdict == finding.Possible {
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

// pods returns a number of the member's pods, by the name that its controller has for them.
func (m *member) pods(n int) string {
	if m.Controller == workload.DaemonSet || !m.scales() {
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

func names(members []*member) string {
	all := make([]string, len(members))
	for i, m := range members {
		all[i] = m.String()
	}
	return suggest.AllOf(all, 3)
}

func beside(others []*member) string {
	if len(others) == 0 {
		return ""
	}
	return " beside " + names(others)
}
