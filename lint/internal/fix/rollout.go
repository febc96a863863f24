package fix

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload"
)

func (p *problem) strategyRemedies() []remedy {
	if p.fault.Scenario != finding.Rollout {
		return nil
	}
	var candidates []candidate
	for _, s := range p.strategies() {
		s.text, s.purpose = "set "+s.text, ""
		switch {
		case s.rank == loosens:
			// The stored defaults of rollingUpdate have no field manager, so server-side apply keeps them, and is refused.
			s = s.noting("no replica then runs during a rollout; if it is deployed, apply this change without --server-side")
		case p.fault.Workload.Replicas == 1:
			s = s.noting("no replica then runs during a rollout")
		}
		candidates = append(candidates, s)
	}
	return remediesOn(p.strategy(), candidates...)
}

func (p *problem) strategy() field { return field{p.workloadIndex(), p.fault.Workload.Strategy.Path} }

// strategies proposes the ways to let an old pod go before its successor runs. Their texts name settings.
func (p *problem) strategies() []candidate {
	w, strategy := p.fault.Workload, p.strategy()
	if w.Strategy.Type != workload.RollingUpdate || len(w.Strategy.BoundsPath) == 0 {
		return nil
	}
	rolling := field{strategy.object, w.Strategy.BoundsPath}
	oneDown := rolling.child("maxUnavailable").set(1)
	noSurge := propose(keeps, inOrder(rolling.child("maxSurge").set(0), oneDown), "maxSurge: 0 and maxUnavailable: 1").automaticIf(true)
	if w.Controller == workload.DaemonSet {
		return []candidate{noSurge}
	}
	candidates := []candidate{propose(keeps, oneDown, "maxUnavailable: 1").automaticIf(true), noSurge}
	if w.Object.Kind != "Deployment" {
		return candidates
	}
	recreate := inOrder(strategy.child("type").set(appsv1.RecreateDeploymentStrategyType), rolling.remove())
	return append(candidates, propose(loosens, recreate, "strategy: Recreate"))
}

// rolloutCaveat simulates the rollout that would bring a fix in, from the pods that run now. If that would hang, though later
// rollouts would not, it says so, and what to do.
func (p *problem) rolloutCaveat(solved verified, whole *problem) string {
	fixed := solved.simulated
	object := p.workloadIndex()
	w := fixed.workloadAt(object)
	// With a previous revision, that rollout is among the scenarios that the fix has been checked by.
	if p.finder.subject.Previous != nil || reflect.DeepEqual(w.Pod.Spec, p.fault.Workload.Pod.Spec) ||
		p.noneRuns() || fixed.verdict(object, finding.Rollout) != finding.Holds {
		return ""
	}
	hangs := func(d edited) bool {
		opts := quickTrial(finding.Rollout)
		opts.Previous = p.current.run.Set
		after := p.finder.simulate(d, object, opts, true)
		return after == nil || after.verdict(object, finding.Rollout) == finding.Always ||
			after.verdict(object, finding.Rollout) == finding.Possible
	}
	if !hangs(fixed.edited) {
		return ""
	}
	warning := "running pods can hang this change, so "
	if len(antiAffinityOf(p.fault.Workload)) > 0 {
		warning = "running pods keep their anti-affinity and can hang this change, so "
	}
	for _, strategy := range p.strategies() {
		if hangs(strategy.edit(fixed.edited)) {
			continue
		}
		switch w := whole.finder.writeBack(whole.strategyEdit(strategy.text), writeback.Scope{}); {
		case len(w.settings) > 0:
			return warning + "roll it out once with " + w.settings[0]
		case !w.needsTemplate || solved.writing.needsTemplate:
			return warning + "roll it out once with " + strategy.text
		}
	}
	return warning + "delete them as it rolls out"
}

// noneRuns reports whether the workload, as it stands, has no pod that could be in the way of a new revision.
func (p *problem) noneRuns() bool {
	return p.fault.Scenario == finding.Install && p.fault.Fit != nil && *p.fault.Fit == 0
}

// strategyEdit returns the subject's objects with the strategy that has the given text.
func (p *problem) strategyEdit(text string) edited {
	strategies := p.strategies()
	return strategies[slices.IndexFunc(strategies, func(c candidate) bool { return c.text == text })].edit(p.current.edited)
}
