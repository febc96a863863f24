package lint

import (
	"context"
	"errors"
	"slices"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/fix"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// addFixes looks for checked fixes for the findings that will be shown: in each job, for the most severe first.
func (l *linter) addFixes(ctx context.Context, results []*result, entries []*entry) error {
	wanted := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.fault.simulated == nil && !fix.CanSuggest(e.fault.Fault) || e.from.run == nil || !e.Severity.AtLeast(l.Detail)
	})
	if len(wanted) == 0 {
		return nil
	}
	readers := newFileReaders(results)
	slices.SortStableFunc(wanted, compareSeverity)
	var jobs [][]*entry
	position := map[*result]int{}
	for _, e := range wanted {
		if _, ok := position[e.from]; !ok {
			position[e.from], jobs = len(jobs), append(jobs, nil)
		}
		jobs[position[e.from]] = append(jobs[position[e.from]], e)
	}
	_, err := inParallel(ctx, jobs, nil, func(ctx context.Context, entries []*entry) (struct{}, error) {
		err := guarded(func() error { return addFixesOfJob(ctx, l.subject(entries[0].from, readers), entries) })
		if crash, ok := errors.AsType[*panicError](err); ok {
			entries[0].Details, err = append(entries[0].Details, "no fix was found: "+crash.Error()), nil
		}
		return struct{}{}, err
	})
	return err
}

func addFixesOfJob(ctx context.Context, subject fix.Subject, entries []*entry) error {
	var ofScenarios, others []*entry
	var scenarioFaults []*scenario.Fault
	var otherFaults []fault.Fault
	for _, e := range entries {
		if e.fault.simulated != nil {
			ofScenarios, scenarioFaults = append(ofScenarios, e), append(scenarioFaults, e.fault.simulated)
		} else {
			others, otherFaults = append(others, e), append(otherFaults, e.fault.Fault)
		}
	}
	found, err := fix.Find(ctx, subject, scenarioFaults)
	if err != nil {
		return err
	}
	suggested, err := fix.Suggest(ctx, subject, otherFaults)
	if err != nil {
		return err
	}
	results := slices.Concat(found, suggested)
	for i, e := range slices.Concat(ofScenarios, others) {
		e.addFixes(results[i])
	}
	return nil
}

func (e *entry) addFixes(result fix.Result) {
	e.Fixes = result.Fixes
	if result.CutShort && len(e.Fixes) == 0 {
		e.Details = append(e.Details, "no fix is offered, as the search for them reached the bound on its work")
	}
	for _, cause := range result.Blame {
		if !slices.ContainsFunc(e.fault.Causes, func(known fault.Cause) bool { return overlap(known, cause) }) {
			blamed := locate(cause)
			e.relate(blamed.Span, blamed.describe())
		}
	}
}

// overlap reports whether one cause is the other, or a part of it.
func overlap(a, b fault.Cause) bool {
	shared := min(len(a.Path), len(b.Path))
	return a.Object == b.Object && slices.Equal(a.Path[:shared], b.Path[:shared])
}

func (l *linter) subject(r *result, readers *fileReaders) fix.Subject {
	matters := func(loss finding.Scenario) bool {
		return l.severity(foundFault{Fault: fault.Fault{Rule: string(loss)}}, false).AtLeast(finding.Warning)
	}
	return fix.Subject{
		Input: r.input, Run: r.run, Previous: r.previous, PolicyFaults: r.policyFaults,
		LossMatters: l.engine.ReadsVerdicts() || matters(finding.NodeLoss) || matters(finding.ZoneLoss),
		Policies: func(ctx context.Context, w checker.Input, run *checker.Result, only []*manifest.Object) ([]fault.Fault, error) {
			return l.recheck(ctx, r, w, run, only)
		},
		Scope: func(f fault.Fault) writeback.Scope { return readers.scopeOf(r.job, f.Rule, f.Object) },
		Severity: func(f fault.Fault, simulated *scenario.Fault) finding.Severity {
			return l.severity(foundFault{Fault: f, simulated: simulated}, r.inventory == nil)
		},
	}
}
