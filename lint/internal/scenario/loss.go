package scenario

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// lossOf returns the condition in which a scenario of loss leaves nodes.
func lossOf(name finding.Scenario) placement.Condition {
	if name == finding.ZoneLoss {
		return placement.LostWithZone
	}
	return placement.Lost
}

// lose plays the loss of each zone, or of each node: its pods are deleted, and their controllers make new ones.
func (c *cast) lose(name finding.Scenario) {
	judged := c.judged(name, func(m *member) bool { return m.scales() && m.want > 0 })
	if len(judged) == 0 || !c.canLose(name) {
		return
	}
	installed, want := c.running(), make([]int, len(c.members))
	for i, m := range c.members {
		if slices.Contains(judged, i) || m.replaced() && !c.joint() || m.scales() && c.unjudged[m] && m.verdict(name) == finding.Holds {
			want[i] = m.running
		}
	}
	condition := lossOf(name)
	t := &trial{
		demands: c.demands(installed), zones: name == finding.ZoneLoss, goals: goalsOf(judged, want),
		installed: installed, game: c.fill(want, name == finding.ZoneLoss), fit: placed,
		events: func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return model.EachNode(start, placement.Lost)
		},
		holds: func(model *placement.Model, g goal, calm bool) bool {
			return c.survivesOutages(model, condition, g.kind, calm)
		},
		bound: func(model *placement.Model, g goal) int {
			bound := g.want
			for _, outage := range model.Outages(condition) {
				bound = min(bound, model.Bound(outage, g.kind))
			}
			return bound
		},
	}
	if name == finding.ZoneLoss {
		t.events = (*placement.Model).EachZone
	}
	t.shortage = func() (placement.Shortage, bool) {
		needed := slices.Clone(want)
		for i := range needed {
			if !c.joint() && !slices.Contains(judged, i) { // a Job's pod is replaced too, but may be the one to wait
				needed[i] = 0
			}
		}
		_, shortage, ok := c.board.OvercommittedWithout(c.demands(needed), condition)
		return shortage, ok
	}
	for _, r := range c.decide(t) {
		c.report(name, r, func(f *Fault, s *story) {
			m := c.members[r.member]
			f.Message = fmt.Sprintf("with %s lost, %s of %s can run%s", s.outage, r.most(), m.pods(r.want), s.because())
			if r.want == 1 && r.verdict == finding.Always {
				f.Message = fmt.Sprintf("with %s lost, its pod cannot be replaced%s", s.outage, s.because())
			} else if r.verdict == finding.Possible {
				f.Message = fmt.Sprintf("with %s lost, it may be left with %d of %s%s", s.outage, r.fit, m.pods(r.want), s.because())
			}
			f.Causes = slices.Insert(f.Causes, min(1, len(f.Causes)), labelled(m.ReplicasCause, "asks for %d", r.want))
		})
	}
}

// canLose reports whether the cluster has two or more of the domains, so that one can be lost.
func (p *play) canLose(name finding.Scenario) bool {
	if name == finding.ZoneLoss {
		return !p.cluster.Assumed && len(p.zones) > 1
	}
	return !p.cluster.Assumed && (len(p.cluster.Nodes) > 1 || p.board.CanGrow())
}

// survivesOutages proves that a member's pods all find a node, whichever node or zone is put in a condition.
func (c *cast) survivesOutages(model *placement.Model, condition placement.Condition, i int, calm bool) bool {
	crowd := c.crowd(c.running())
	if calm && !installsCalmly(model, crowd) {
		return false
	}
	crowd.Displaced, crowd.Outage, crowd.Balanced = true, true, condition != placement.LostWithZone
	outages := model.Outages(condition)
	if model.Grows() { // the node that goes may be one that was added, which leaves the others as they are
		outages = append(outages, model.Start())
	}
	survives := func(j int) bool {
		return !slices.ContainsFunc(outages, func(outage *placement.Trace) bool { return !neverStuck(model, outage, j, crowd) })
	}
	if c.members[i].pod.WaitsForOthers() {
		for j, m := range c.members {
			crowd.Lasting[j] = crowd.Lasting[j] && m.replaced() && !m.pod.WaitsForOthers() && survives(j)
		}
	}
	return survives(i)
}
