package fix

import (
	"reflect"
	"slices"

	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// An excerpt is a problem among only the objects that seem to bear on it. To play it costs the same however large the
// subject is. What seems to bear is a guess, so what is found in it counts only once it has been verified on the whole.
type excerpt struct {
	*problem
	whole *problem
	// indices has the index in whole of each object.
	indices []int
	// misleads is set once a solution has failed on the whole.
	misleads bool
}

// excerpt returns nil if the fault is not the same without the other objects.
func (p *problem) excerpt() *excerpt {
	e := &excerpt{whole: p}
	s := Subject{Input: p.world, Previous: p.subject.Previous, LossMatters: p.subject.LossMatters, Severity: p.subject.Severity}
	s.Input.Objects, s.Input.Namespaces = nil, nil
	bearing := p.bearing()
	for i, object := range p.objects {
		if bearing[object] || workload.SetsConditions(object) {
			e.indices = append(e.indices, i)
			s.Input.Objects, s.Input.Namespaces = append(s.Input.Objects, object), append(s.Input.Namespaces, p.world.Namespaces[i])
		}
	}
	if s.Run = s.Input.Admit(); !p.playRun(p.ctx, s.Run, scenario.Options{Only: p.scenarios, Previous: s.Previous}) {
		return nil
	}
	i := slices.IndexFunc(s.Run.Faults, func(f scenario.Fault) bool {
		return f.Object == p.fault.Object && f.Message == p.fault.Message && reflect.DeepEqual(f.Fit, p.fault.Fit)
	})
	if i < 0 {
		return nil
	}
	e.problem = newTrials(p.ctx, s, p.meter).problemOf(&s.Run.Faults[i])
	return e
}

// bearing returns the objects of the fault's workload, of the DaemonSets, and of the workloads that it is tied to by a
// cause, a selector or a budget, with their autoscalers and budgets.
func (p *problem) bearing() map[*manifest.Object]bool {
	own, objects := p.fault.Workload, map[*manifest.Object]bool{p.fault.Object: true}
	for _, cause := range p.fault.Causes {
		objects[cause.Object] = true
	}
	for _, budget := range p.run.Set.Budgets {
		if slices.Contains(budget.Selects, own) {
			objects[budget.Object] = true
			for _, w := range budget.Selects {
				objects[w.Object] = true
			}
		}
	}
	for _, w := range p.run.Placed() {
		if w == own || objects[w.Object] || w.Controller == workload.DaemonSet || watches(w, own) || watches(own, w) {
			objects[w.Object], objects[w.ReplicasCause.Object], objects[w.Field("").Object] = true, true, true
		}
	}
	return objects
}

// watches reports whether one of w's spreads or required affinity terms has a selector that matches the other's pods.
func watches(w, other *workload.Workload) bool {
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

// verify makes a solution's changes in the whole subject, and plays and judges that.
func (e *excerpt) verify(solved solution) (draft, bool) {
	d := draft{slices.Clone(e.whole.objects), solved.cluster}
	for i, object := range solved.objects {
		d.objects[e.indices[i]] = object
	}
	after := e.whole.confirm(func(draft) draft { return d })
	if after == nil {
		e.misleads = e.misleads || !e.exhausted
		return d, false
	}
	newFault, clean := e.whole.judge(after, solved.world.Objects)
	e.misleads = e.misleads || newFault != nil
	return d, clean
}
