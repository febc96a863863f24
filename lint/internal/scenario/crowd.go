package scenario

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// packCrowd looks for a packing a group at a time, and failing that for the proof that there is none.
func (t *together) packCrowd() {
	c := t.crowd
	var best packing
	for _, seed := range []int{placement.MostAllocated, placement.LeastAllocated} {
		if best = c.pack(c.board, t.groups, seed); best.missing == 0 {
			return
		}
	}
	demands := c.demands(c.running())
	if shortage, ok := c.board.Overcommitted(demands); ok {
		blamed := c.members[shortage.Kinds[len(shortage.Kinds)-1]]
		for _, i := range shortage.Kinds {
			if m := c.members[i]; len(best.nodes[m]) < m.running {
				blamed = m
			}
		}
		c.noteShortage(finding.Install, blamed, shortage, "cannot all be scheduled", min(len(best.nodes[blamed]), blamed.want-1), blamed.want)
		blamed.failed, blamed.running = true, len(best.nodes[blamed])
	} else if at := slices.IndexFunc(c.members, func(m *member) bool { return !m.failed && len(best.nodes[m]) < m.running }); at >= 0 {
		c.report(finding.Install, ruling{goal: goal{at, at, c.members[at].want}, verdict: finding.Undecided, fit: c.members[at].want, jointly: true}, nil)
	}
}

// weighCrowd holds the sum of the requests against the cluster, at the autoscalers' maximum and without each zone or node.
func (t *together) weighCrowd() {
	c := t.crowd
	blame := func(name finding.Scenario, shortage placement.Shortage, judged []int, what string, want func(*member) int) {
		for _, i := range slices.Backward(shortage.Kinds) {
			if m := c.members[i]; slices.Contains(judged, i) {
				c.noteShortage(name, m, shortage, what, -1, want(m))
				return
			}
		}
	}
	if judged := c.judged(finding.Scale, (*member).autoscaled); len(judged) > 0 {
		want := c.running()
		for _, i := range judged {
			want[i] = c.members[i].Autoscaler.Max
		}
		if shortage, ok := c.board.Overcommitted(c.demands(want)); ok {
			blame(finding.Scale, shortage, judged, "cannot all be scheduled at their autoscalers' maximum", func(m *member) int { return m.Autoscaler.Max })
		}
	}
	for _, name := range []finding.Scenario{finding.ZoneLoss, finding.NodeLoss} {
		judged, want := c.judged(name, (*member).scales), make([]int, len(c.members))
		if len(judged) == 0 || !c.canLose(name) {
			continue
		}
		for _, i := range judged {
			want[i] = c.members[i].running
		}
		if lost, shortage, ok := c.board.OvercommittedWithout(c.demands(want), lossOf(name)); ok {
			blame(name, shortage, judged, "cannot all run with "+lost+" lost", func(m *member) int { return m.want })
		}
	}
}

// noteShortage blames one member for a shortage that has no run to show. A fit below 0 is unknown.
func (c *cast) noteShortage(name finding.Scenario, m *member, shortage placement.Shortage, what string, fit, want int) {
	f := m.fault(ruleOf[name], name, severityOf(name, finding.Always), fmt.Sprintf("its pods and those of %s %s", names(c.rivals(m, &shortage)), what),
		labelled(m.ReplicasCause, "adds to the total"))
	f.Certainty, f.Details = finding.Always, []string{describeShortage(shortage)}
	if fit >= 0 {
		f.Fit, f.Want = &fit, &want
	}
	m.note(Outcome{Scenario: name, Verdict: finding.Always, Fit: max(0, fit), Want: want}, f)
}
