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

// drain plays the drain of each node: it is cordoned, and its pods are evicted as fast as their budgets allow.
func (p *play) drain() {
	if !p.plays(finding.Drain) {
		return
	}
	for _, m := range p.where(func(m *member) bool {
		return m.Phase == workload.Release && !m.failed && m.want > 0 && m.Controller != workload.DaemonSet
	}) {
		m.noteUnbudgetedDrain()
	}
	budgets := p.budgets()
	guards := map[*member][]*budget{}
	for _, b := range budgets {
		for _, m := range b.members {
			guards[m] = append(guards[m], b)
		}
	}
	guard := map[*member]*budget{}
	for _, b := range budgets {
		if !p.refusesAll(b, guards) {
			for _, m := range b.members {
				guard[m] = b
			}
		}
	}
	casts := p.casts(func(members []*member, groups placement.Partition) {
		first := map[*budget]int{}
		for i, m := range members {
			if b := guard[m]; b != nil {
				if _, ok := first[b]; !ok {
					first[b] = i
				}
				groups.Join(first[b], i)
			}
		}
	})
	p.each(p.focused(casts), func(c *cast) {
		c.preemptFor(func(m *member) bool { return m.preempts })
		c.drain(guard)
	})
	if len(guard) > 0 {
		for _, c := range p.together(casts).tiers() {
			c.drain(guard)
		}
	}
}

// noteUnbudgetedDrain notes what kubectl drain makes of a member's pods, whatever their budgets say.
func (m *member) noteUnbudgetedDrain() {
	m.note(Outcome{Scenario: finding.Drain, Verdict: finding.Holds, Fit: m.want, Want: m.want}, nil)
	if m.Controller == workload.Pod {
		f := m.fault(fault.DrainBlocked, finding.Drain, finding.Warning, "kubectl drain refuses to evict a pod that no controller would replace",
			fault.Cause{Object: m.Object, Path: []string{"kind"}, Label: "has no controller"})
		f.Certainty, f.Event = finding.Always, "cannot delete Pods that declare no controller (use --force to override)"
		m.note(Outcome{Scenario: finding.Drain, Verdict: finding.Always, Want: m.want}, f)
		return
	}
	if i := slices.IndexFunc(m.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }); i >= 0 {
		f := m.fault(fault.DrainBlocked, finding.Drain, finding.Note, "kubectl drain evicts its pods only with --delete-emptydir-data",
			m.Field("is lost with the pod", "volumes", fmt.Sprint(i), "emptyDir"))
		m.advice = append(m.advice, *f)
	}
}

// refusesAll reports a budget that lets no pod go even when all run, and whether it is one.
func (p *play) refusesAll(b *budget, guards map[*member][]*budget) bool {
	evicted := slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool { return m.Controller == workload.DaemonSet })
	if len(evicted) == 0 {
		return true
	}
	f := b.fault(evicted[0], "allows no eviction, so no node that runs "+names(evicted)+" can be drained")
	f.Certainty, f.Severity = finding.Always, finding.Warning
	switch shared := slices.IndexFunc(evicted, func(m *member) bool { return len(guards[m]) > 1 }); {
	case shared >= 0:
		m := evicted[shared]
		other := guards[m][0]
		if other == b { // the later budget has the finding
			return true
		}
		evicted, f.Workload = []*member{m}, m.Workload
		f.Message = fmt.Sprintf("selects the pods of %s, as does PodDisruptionBudget/%s, and a pod under two budgets cannot be evicted", m, other.Object.Name)
		f.Event = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support"
		f.Causes = []fault.Cause{
			{Object: b.Object, Path: []string{"spec", "selector"}, Label: "selects the pods"},
			{Object: other.Object, Path: []string{"spec", "selector"}, Label: "selects them too"},
		}
	case b.unscalable != nil:
		f.Details = append(f.Details, fmt.Sprintf("it selects the pods of %s, which has no scale; only a whole number for minAvailable works with those", b.unscalable))
		f.Causes = append(f.Causes, fault.Cause{Object: b.Object, Path: []string{"spec", "selector"}, Label: "selects " + b.unscalable.String()})
	case b.allowed() > 0:
		return false
	case b.MinAvailable != nil:
		f.Causes = append(f.Causes, labelled(evicted[0].ReplicasCause, "runs %d", evicted[0].want))
	}
	for _, m := range evicted {
		if m.Controller != workload.Pod {
			m.note(Outcome{Scenario: finding.Drain, Verdict: finding.Always, Want: m.want}, nil)
		}
	}
	p.budgetFaults = append(p.budgetFaults, *f)
	return true
}

const evictionRefused = "Cannot evict pod as it would violate the pod's disruption budget"

func (b *budget) fault(m *member, message string) *Fault {
	f := m.fault(fault.DrainBlocked, finding.Drain, "", message, b.cause())
	f.Object, f.Budget, f.Event = b.Object, b.Budget, evictionRefused
	return f
}

// drain plays the drains in which a budget makes evictions wait for replacements.
func (c *cast) drain(guard map[*member]*budget) {
	// A pod that tolerates the cordon can be replaced on the same node, which kubectl drain does not look at again.
	leaves := func(m *member) bool { return m.replaced() && !m.pod.ToleratesCordon() }
	judged := c.judged(finding.Drain, func(m *member) bool { return leaves(m) && guard[m] != nil && guard[m].desired > 0 })
	counts := c.running()
	t := &trial{
		demands: c.demands(counts), goals: goalsOf(judged, counts), installed: counts,
		events: func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return model.EachNode(start, placement.Draining)
		},
		fit: func(_ *placement.Model, end *placement.Trace, g goal) int { return g.want - end.Stranded(g.kind) },
		holds: func(model *placement.Model, g goal, calm bool) bool {
			return c.drains(model, guard[c.members[g.member]], calm)
		},
	}
	t.game.Moves = c.inTurn(func(moves []placement.Move, p *placement.CycleState, i int) []placement.Move {
		m := c.members[i]
		if !leaves(m) || c.joint() && !slices.Contains(judged, i) {
			return moves
		}
		if move, ok := p.Eviction(i); ok && (guard[m] == nil || c.missing(guard[m], p) < guard[m].allowed()) {
			moves = append(moves, move)
		}
		if p.Count(i) < counts[i] {
			moves = p.Placements(moves, i)
		}
		return moves
	})
	c.reportDrains(c.decide(t), guard)
}

// missing returns how many of a budget's pods do not run.
func (c *cast) missing(b *budget, p *placement.CycleState) int {
	missing := 0
	for i, m := range c.members {
		if b.selects(m) {
			missing += m.running - p.Count(i)
		}
	}
	return missing
}

// drains proves that a budget blocks no drain: no node holds more than it lets go, or every replacement finds a node.
func (c *cast) drains(model *placement.Model, b *budget, calm bool) bool {
	perNode, replaced := 0, true
	for i, m := range c.members {
		if b.selects(m) && m.replaced() {
			perNode += model.PerNode(i)
		}
	}
	if perNode <= b.allowed() && !calm {
		return true
	}
	for i, m := range c.members {
		replaced = replaced && (!b.selects(m) || !m.replaced() || c.survivesOutages(model, placement.Draining, i, calm))
	}
	return replaced
}

// reportDrains notes each member's outcome, and gives each budget one finding: that of its member that fares worst.
func (c *cast) reportDrains(rulings []ruling, guard map[*member]*budget) {
	worst := map[*budget]*ruling{}
	for g := range rulings {
		r := &rulings[g]
		if b := guard[c.members[r.member]]; worst[b] == nil || worst[b].betterThan(r) {
			worst[b] = r
		}
	}
	for g, r := range rulings {
		m := c.members[r.member]
		b := guard[m]
		r.excused = r.excused || worst[b] != &rulings[g]
		if r.failed() {
			r.kind = c.waiting(b, r.end)
		}
		c.report(finding.Drain, r, func(f *Fault, s *story) {
			f.Object, f.Budget, f.Fit, f.Want = b.Object, b.Budget, nil, nil
			f.Message = fmt.Sprintf("a drain of %s %s hang: it holds more pods of %s than the %d that may be evicted, and a replacement cannot be scheduled%s",
				s.outage, r.will(), names(b.members), b.allowed(), s.because())
			f.Causes, f.Details = slices.Insert(f.Causes, 0, b.cause()), slices.Insert(f.Details, 0, evictionRefused)
		})
	}
}

// waiting returns a member of a budget whose replacement is Pending at the end of a drain that hangs.
func (c *cast) waiting(b *budget, end *placement.Trace) int {
	for i, m := range c.members {
		if b.selects(m) && end.Count(i) < m.running {
			return i
		}
	}
	return slices.IndexFunc(c.members, b.selects)
}
