package fix

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// clears is the quick test of an edit: it simulates only the fault's scenario, and asks only whether the fault is gone.
func (p *problem) clears(e edit) bool {
	if !p.finder.work.mayTry() {
		return false
	}
	changed := inOrder(p.before, e, p.after)(p.current.edited)
	options := quickTrial(p.fault.Scenario)
	options.NoAdvice = !p.concentrated()
	after := p.finder.simulate(changed, p.workloadIndex(), options, true)
	return after != nil && p.goneFrom(after)
}

// quickTrial returns the options that ask only whether one scenario holds.
func quickTrial(name finding.Scenario) scenario.Options {
	return scenario.Options{Only: []finding.Scenario{name}, Steps: trialSteps, AnyFailure: true, NoAdvice: true}
}

// confirm makes an edit and simulates all the scenarios that matter. It returns nil unless the fault is gone.
//
// If no search runs out of trialSteps, the verdicts are those of the full step limit. Otherwise a subset's finder takes them
// as they are, since its fixes are verified again. Any other repeats the trial with more steps, or gives the edit up.
func (p *problem) confirm(e edit) *simulated {
	if !p.finder.work.mayTry() {
		return nil
	}
	changed := e(p.current.edited)
	after := p.finder.simulate(changed, p.workloadIndex(), scenario.Options{Only: p.scenarios, Steps: trialSteps}, p.finder.large())
	if after != nil && after.run.OutOfSteps && !p.finder.provisional {
		steps, retry := p.finder.work.stepsForRetry()
		if retry {
			after = p.finder.simulate(changed, p.workloadIndex(), scenario.Options{Only: p.scenarios, Steps: steps}, p.finder.large())
		}
		if !retry || steps > 0 && after != nil && after.run.OutOfSteps {
			p.finder.work.passedOver = true
			return nil
		}
	}
	if after != nil && p.goneFrom(after) {
		return after
	}
	return nil
}

// goneFrom reports whether a simulation proves that the fault is gone. That the fault is not reported is not enough: a
// workload that cannot be installed, or whose search ran out of steps, has no other findings.
func (p *problem) goneFrom(after *simulated) bool {
	w, mine := p.workloadIndex(), p.current.keyOf(p.fault.Fault)
	if after.verdict(w, finding.Install) != finding.Holds && p.current.verdict(w, finding.Install) == finding.Holds ||
		after.verdict(w, p.fault.Scenario) == finding.Undecided {
		return false
	}
	return !slices.ContainsFunc(after.run.Faults, func(f scenario.Fault) bool {
		k := after.keyOf(f.Fault)
		// The same fault may pass from a workload to its budget, or to another that it shares a quota or the nodes with.
		passed := f.Workload != nil && after.index[f.Workload.Object] == w || !p.current.faults[k] && p.fault.Scenario == finding.Install
		moved := k.rule == mine.rule && k.advisory == mine.advisory && passed
		return k == mine || moved || slices.Contains(p.cleared, k)
	})
}

// judge reports whether a simulation has no warning or error that the subject lacks. If the checker found a new one,
// for which there may be a remedy, judge returns it. related has the objects that the edit can affect, or is nil if
// that is not known.
func (p *problem) judge(after *simulated, related []*manifest.Object) (newFault *scenario.Fault, clean bool) {
	for i, f := range after.run.Faults {
		severity := p.finder.subject.Severity(f.Fault, &after.run.Faults[i])
		if severity.AtLeast(finding.Warning) && !p.finder.known[after.keyOf(f.Fault)].severity.AtLeast(severity) {
			return &after.run.Faults[i], false
		}
	}
	var faults []fault.Fault
	if p.finder.subject.Policies != nil {
		only := p.objectsToJudge(after, related)
		p.finder.work.spent += perJudged * cmp.Or(len(only), len(after.objects))
		faults, p.finder.work.err = p.finder.subject.Policies(p.finder.ctx, after.input, after.run, only)
		if p.finder.work.err != nil {
			return nil, false
		}
	}
	found := map[faultKey]severityCount{}
	p.finder.countFaults(found, after, slices.Concat(after.run.Set.Faults, faults))
	for k, now := range found {
		if was := p.finder.known[k]; now.count > was.count || !was.severity.AtLeast(now.severity) {
			return nil, false
		}
	}
	return nil, true
}

// objectsToJudge returns the objects that the policies should see again, or nil for all.
func (p *problem) objectsToJudge(after *simulated, related []*manifest.Object) []*manifest.Object {
	if !p.finder.large() {
		return nil
	}
	if related != nil {
		return related
	}
	var objects []*manifest.Object
	original := p.finder.original.objects
	for i, object := range after.objects {
		if object != nil && (i >= len(original) || object != original[i] || i == p.workloadIndex()) {
			objects = append(objects, object)
		}
	}
	return objects
}

// countFaults adds the warnings and errors among the faults of a simulation to counts.
func (t *finder) countFaults(counts map[faultKey]severityCount, p *simulated, faults []fault.Fault) {
	for _, f := range faults {
		if severity := t.subject.Severity(f, nil); severity.AtLeast(finding.Warning) {
			b := counts[p.keyOf(f)]
			b.count++
			if severity.AtLeast(b.severity) {
				b.severity = severity
			}
			counts[p.keyOf(f)] = b
		}
	}
}

// isCleanAfter reports whether an edit is a whole fix.
func (p *problem) isCleanAfter(e edit) bool {
	after := p.confirm(inOrder(p.before, e, p.after))
	if after == nil {
		return false
	}
	_, clean := p.judge(after, nil)
	return clean
}
