package fix

import (
	"context"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// In a subject of more than manyObjects, the later scenarios are played only for the workloads that are coupled with
// the one being fixed, and the policies see only the objects of its excerpt again.
const manyObjects = 40

// trials plays the drafts of one subject.
type trials struct {
	*meter
	ctx     context.Context // trials lives for one call of Find
	subject Subject
	start   *played
	// known has the faults that the subject already has, and how bad each is.
	known map[key]badness
}

// played is a draft with what became of it.
type played struct {
	draft
	world checker.Input
	run   *checker.Result
	index map[*manifest.Object]int
	// faults has the keys of the checker's faults.
	faults map[key]bool
}

// A key tells a fault from the others, in whichever draft.
type key struct {
	rule   string
	object int
	// advice sets a note on emptyDir, say, apart from the failure of a scenario, though both have one rule.
	advice bool
}

type badness struct {
	severity finding.Severity
	count    int
}

func newTrials(ctx context.Context, s Subject, m *meter) *trials {
	t := &trials{meter: m, ctx: ctx, subject: s, known: map[key]badness{}}
	t.start = t.prepare(draft{s.Input.Objects, s.Input.Cluster})
	t.start.setRun(s.Run)
	t.tally(t.known, t.start, slices.Concat(s.Run.Set.Faults, s.PolicyFaults))
	for i := range s.Run.Faults {
		t.known[t.start.keyOf(s.Run.Faults[i].Fault)] = badness{s.Severity(s.Run.Faults[i].Fault, &s.Run.Faults[i]), 1}
	}
	return t
}

func (t *trials) prepare(d draft) *played {
	p := &played{draft: d, world: t.subject.Input, index: make(map[*manifest.Object]int, len(d.objects))}
	p.world.Objects, p.world.Namespaces, p.world.Cluster = nil, nil, d.cluster
	for i, object := range d.objects {
		if object != nil {
			p.index[object] = i
			p.world.Objects = append(p.world.Objects, object)
			p.world.Namespaces = append(p.world.Namespaces, t.subject.Input.Namespaces[i])
		}
	}
	return p
}

// play plays a draft for the sake of the workload that its object of the given index makes. It returns nil if the
// workload is no longer placed.
func (t *trials) play(d draft, object int, opts scenario.Options, focus bool) *played {
	p := t.prepare(d)
	p.run = p.world.Admit()
	w := p.workloadAt(object)
	if w == nil || w.Unplaced != "" {
		return nil
	}
	if focus {
		opts.Focus = w
	}
	if !t.playRun(t.ctx, p.run, opts) {
		return nil
	}
	p.setRun(p.run)
	return p
}

func (t *trials) large() bool { return len(t.start.objects) > manyObjects }

func (p *played) setRun(run *checker.Result) {
	p.run, p.faults = run, make(map[key]bool, len(run.Faults))
	for _, f := range run.Faults {
		p.faults[p.keyOf(f.Fault)] = true
	}
}

func (p *played) workloadAt(object int) *workload.Workload {
	for _, w := range p.run.Set.Workloads {
		if p.index[w.Object] == object {
			return w
		}
	}
	return nil
}

func (p *played) keyOf(f fault.Fault) key {
	if object, ok := p.index[f.Object]; ok {
		return key{f.Rule, object, f.Certainty == ""}
	}
	return key{f.Rule, -1, f.Certainty == ""}
}

// verdict returns how a scenario ends for the workload of an object, or nothing if it was not played.
func (p *played) verdict(object int, name finding.Scenario) finding.Verdict {
	for _, outcome := range p.run.Outcomes {
		if outcome.Scenario == name && p.index[outcome.Workload.Object] == object {
			return outcome.Verdict
		}
	}
	return ""
}
