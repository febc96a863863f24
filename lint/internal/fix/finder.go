package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// In a subject of more than manyObjects objects, the scenarios after the install are simulated only for the workloads
// that are coupled with the one being fixed, and the rules run again only on the objects related to it.
const manyObjects = 40

// A finder holds what all the faults of one subject share: the original simulation, and the limit on work.
type finder struct {
	work     *workLimit
	ctx      context.Context // a finder lives for one call of Find
	subject  Subject
	original *simulated
	// known has the faults that the subject already has, and how bad each is.
	known map[faultKey]severityCount
	// provisional is set for the finder of a subset, whose fixes are verified again on all objects.
	provisional bool
	// bySource caches objectsOf.
	bySource map[writeback.Source][]int
}

// simulated is an edited copy together with the result of admitting and simulating it.
type simulated struct {
	edited
	input checker.Input
	run   *checker.Result
	index map[*manifest.Object]int
	// faults has the keys of the checker's faults.
	faults map[faultKey]bool
	// verdicts has how each scenario ends, for the workload of each object.
	verdicts map[verdictKey]finding.Verdict
}

type verdictKey struct {
	object   int
	scenario finding.Scenario
}

// A faultKey identifies a fault, so that it can be recognised in the result of another simulation.
type faultKey struct {
	rule   string
	object int
	// advisory sets a note on emptyDir, say, apart from the failure of a scenario, though both have one rule.
	advisory bool
}

// A severityCount is the number of faults with one key, and the worst severity among them.
type severityCount struct {
	severity finding.Severity
	count    int
}

func newFinder(ctx context.Context, s Subject, limit *workLimit) *finder {
	s.Input = s.Input.ForSearch()
	t := &finder{work: limit, ctx: ctx, subject: s}
	t.original = t.prepare(edited{objects: s.Input.Objects, cluster: s.Input.Cluster})
	t.original.setRun(s.Run)
	t.known = t.countAll(t.original, s.PolicyFaults)
	return t
}

// countAll counts the warnings and errors of a simulation: those of admission, of the scenarios and of the rules.
func (t *finder) countAll(s *simulated, fromRules []fault.Fault) map[faultKey]severityCount {
	counts := map[faultKey]severityCount{}
	t.countFaults(counts, s, slices.Concat(s.run.Set.Faults, fromRules))
	for i, f := range s.run.Faults {
		if severity := t.subject.Severity(f.Fault, &s.run.Faults[i]); severity.AtLeast(finding.Warning) {
			counts[s.keyOf(f.Fault)] = severityCount{severity, 1}
		}
	}
	return counts
}

func (t *finder) prepare(d edited) *simulated {
	p := &simulated{edited: d, input: t.subject.Input, index: make(map[*manifest.Object]int, len(d.objects))}
	p.input.Objects, p.input.Namespaces, p.input.Cluster = nil, nil, d.cluster
	namespaces := slices.Concat(t.subject.Input.Namespaces, d.addedIn)
	for i, object := range d.objects {
		if object != nil {
			p.index[object] = i
			p.input.Objects = append(p.input.Objects, object)
			p.input.Namespaces = append(p.input.Namespaces, namespaces[i])
		}
	}
	return p
}

// simulate admits and simulates an edited copy, for the sake of the workload of the object with the given index. With
// focus, only the workloads that are coupled with it go through the later scenarios. It returns nil if the workload is
// no longer placed.
func (t *finder) simulate(d edited, object int, opts scenario.Options, focus bool) *simulated {
	p := t.prepare(d)
	p.run = p.input.Admit()
	w := p.workloadAt(object)
	if w == nil || w.Unplaced != "" {
		return nil
	}
	// A fix is checked under the comparison that found the fault.
	opts.Previous = cmp.Or(opts.Previous, t.subject.Previous)
	if focus {
		opts.Focus = w
	}
	if !t.work.simulate(t.ctx, p.run, opts) {
		return nil
	}
	p.setRun(p.run)
	return p
}

func (t *finder) large() bool { return len(t.original.objects) > manyObjects }

func (p *simulated) setRun(run *checker.Result) {
	p.run, p.faults = run, make(map[faultKey]bool, len(run.Faults))
	for _, f := range run.Faults {
		p.faults[p.keyOf(f.Fault)] = true
	}
	p.verdicts = make(map[verdictKey]finding.Verdict, len(run.Outcomes))
	for _, outcome := range slices.Backward(run.Outcomes) {
		p.verdicts[verdictKey{p.index[outcome.Workload.Object], outcome.Scenario}] = outcome.Verdict
	}
}

func (p *simulated) workloadAt(object int) *workload.Workload {
	for _, w := range p.run.Set.Workloads {
		if p.index[w.Object] == object {
			return w
		}
	}
	return nil
}

func (p *simulated) keyOf(f fault.Fault) faultKey {
	if object, ok := p.index[f.Object]; ok {
		return faultKey{f.Rule, object, isAdvisory(f)}
	}
	return faultKey{f.Rule, -1, isAdvisory(f)}
}

// verdict returns how a scenario ends for the workload of an object, or nothing if it was not simulated.
func (p *simulated) verdict(object int, name finding.Scenario) finding.Verdict {
	return p.verdicts[verdictKey{object, name}]
}
