package fix

import (
	"reflect"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A subset is a problem among only the objects that seem related to its fault. Simulating it costs the same however
// large the subject is. Which objects are related is a guess, so a fix that is found here counts only once it has been
// verified on all objects.
type subset struct {
	part  *problem
	whole *problem
	// indices has the index in whole of each object.
	indices []int
	// misleads is set once a fix that works on the subset has failed on all objects.
	misleads bool
}

// subset returns nil if the fault is not the same without the other objects.
func (p *problem) subset() *subset {
	e := &subset{whole: p}
	whole := p.finder.subject
	s := Subject{Input: p.current.input, Previous: whole.Previous, LossMatters: whole.LossMatters, Severity: whole.Severity}
	s.Input.Objects, s.Input.Namespaces = nil, nil
	related := p.relatedObjects()
	for i, object := range p.current.objects {
		if related[object] || workload.SetsConditions(object) {
			e.indices = append(e.indices, i)
			s.Input.Objects, s.Input.Namespaces = append(s.Input.Objects, object), append(s.Input.Namespaces, p.current.input.Namespaces[i])
		}
	}
	s.Run = s.Input.Admit()
	if !p.finder.work.simulate(p.finder.ctx, s.Run, scenario.Options{Only: p.scenarios, Previous: s.Previous, Steps: trialSteps}) {
		return nil
	}
	i := slices.IndexFunc(s.Run.Faults, func(f scenario.Fault) bool {
		if f.Object != p.fault.Object || f.Rule != p.fault.Rule || f.Certainty != p.fault.Certainty {
			return false
		}
		// A possible failure is one trace of many. With fewer workloads or fewer steps, the search may end on another.
		return f.Certainty == finding.Possible || s.Run.OutOfSteps || f.Message == p.fault.Message && reflect.DeepEqual(f.Fit, p.fault.Fit)
	})
	if i < 0 {
		return nil
	}
	t := newFinder(p.finder.ctx, s, p.finder.work)
	t.provisional = true
	e.part = t.problemOf(&s.Run.Faults[i])
	return e
}

// relatedObjects returns the objects of the fault's workload, of the DaemonSets, and of the workloads that it is tied to by a
// cause, a selector or a budget, with their autoscalers and budgets.
func (p *problem) relatedObjects() map[*manifest.Object]bool {
	own, objects := p.fault.Workload, map[*manifest.Object]bool{p.fault.Object: true}
	for _, cause := range p.fault.Causes {
		objects[cause.Object] = true
	}
	for _, budget := range p.current.run.Set.Budgets {
		if slices.Contains(budget.Selects, own) {
			objects[budget.Object] = true
			for _, w := range budget.Selects {
				objects[w.Object] = true
			}
		}
	}
	for _, w := range p.current.run.Placed() {
		if w == own || objects[w.Object] || w.Controller == workload.DaemonSet || selects(w, own) || selects(own, w) {
			objects[w.Object], objects[w.ReplicasCause.Object], objects[w.Field("").Object] = true, true, true
			objects[w.Parent] = true
		}
	}
	return objects
}

// selects reports whether one of w's spreads or required affinity terms has a selector that matches the other's pods.
func selects(w, other *workload.Workload) bool {
	for _, term := range slices.Concat(affinityOf(w), antiAffinityOf(w)) {
		if selectsPods(term.LabelSelector, other) {
			return true
		}
	}
	for _, spread := range w.Pod.Spec.TopologySpreadConstraints {
		if selectsPods(spread.LabelSelector, other) {
			return true
		}
	}
	return false
}

// verify makes a candidate's edits in all of the subject's objects, and simulates and judges the result.
func (e *subset) verify(solved verified) (edited, bool) {
	d := edited{objects: slices.Clone(e.whole.current.objects), cluster: solved.cluster}
	for i, object := range solved.objects {
		d.objects[e.indices[i]] = object
	}
	if e.whole.defers && e.whole.isSelfContained(d) {
		e.whole.deferred = append(e.whole.deferred, d)
		return d, true
	}
	work := e.whole.finder.work
	after := e.whole.confirm(func(edited) edited { return d })
	if after == nil {
		e.misleads = e.misleads || !work.exhausted && !work.passedOver
		return d, false
	}
	newFault, clean := e.whole.judge(after, solved.input.Objects)
	e.misleads = e.misleads || newFault != nil
	return d, clean
}
