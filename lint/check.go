package lint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/release"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/upgrade"
	"github.com/speclint/speclint/lint/internal/validate/custom"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// A result is what came of one job.
type result struct {
	*job
	// run is nil if the checker was not needed.
	run *checker.Result
	// previous is what runs before the change, if there is one.
	previous     *workload.Set
	policyFaults []fault.Fault
	entries      []*entry
	// updates has the earlier revision's object for each object that would be sent as an update.
	updates upgrade.Pairs
	// definitions are the CRDs that apply to the job. They are nil if it has no objects.
	definitions *custom.Definitions
	// gaps are the custom resources and definitions that were not validated.
	gaps []*custom.Gap
	// crashed marks a job that was cut short, so that the lack of a finding says nothing.
	crashed bool
}

// lint checks a job, and traces the findings whose lines will be wanted.
func (l *linter) lint(ctx context.Context, j *job) (r *result, err error) {
	err = guarded(func() error {
		before, err := l.checkPrevious(ctx, j)
		if err != nil {
			return err
		}
		if r, err = l.check(ctx, j, before); err != nil {
			return err
		}
		for _, unit := range j.units {
			l.ignores.Collect(unit)
		}
		for _, e := range r.entries {
			if e.Severity.AtLeast(l.Detail) || l.overlapping[e.unit] || l.ignores.NeedsLines(e.Rule, j.units) {
				e.trace(l.Since)
			}
		}
		return nil
	})
	if crash, ok := errors.AsType[*panicError](err); ok {
		return l.crashed(j, crash), nil
	}
	return r, err
}

// check finds a job's faults. before is the result of the job's previous revision, if there is one.
func (l *linter) check(ctx context.Context, j *job, before *result) (*result, error) {
	r := &result{job: j, updates: l.updatesOf(j)}
	for _, unit := range j.units {
		for _, problem := range unit.Problems {
			l.addProblem(r, unit, problem)
		}
	}
	if len(j.input.Objects) > 0 {
		l.addCustomResources(ctx, r)
		l.addReleaseFaults(r)
		if err := l.place(ctx, r, before); err != nil {
			return nil, err
		}
		l.checkUpdates(r)
		input := r.policyInput(j.input, r.run)
		input.Combined = j.combined
		faults, err := l.engine.Check(ctx, input)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", j.name(), err)
		}
		r.policyFaults = append(r.policyFaults, faults...)
		for _, f := range faults {
			l.addFault(r, foundFault{Fault: f})
		}
		r.entries = l.withoutOverlaps(r.entries)
	}
	if before != nil {
		markOld(r.entries, before.entries)
	}
	return r, nil
}

// place takes a job through admission and the scenarios, as far as any rule needs.
func (l *linter) place(ctx context.Context, r, before *result) error {
	if !l.admits {
		return nil
	}
	r.run = r.input.Admit()
	for _, f := range r.run.Set.Faults {
		l.addFault(r, foundFault{Fault: f})
	}
	if !l.simulates {
		return nil
	}
	var opts scenario.Options
	if before != nil && before.run != nil {
		opts.Previous = before.run.Set
	}
	if err := r.run.Simulate(ctx, opts); err != nil {
		return err
	}
	if err := r.run.FindAssumptions(ctx, opts); err != nil {
		return err
	}
	r.previous = opts.Previous
	for i, f := range r.run.Faults {
		l.addFault(r, foundFault{Fault: f.Fault, simulated: &r.run.Faults[i]})
	}
	return nil
}

// checkerWanted reports whether the rules that are on need admission, and whether they need the scenarios.
func checkerWanted(engine *policy.Engine) (admits, simulates bool) {
	on := func(id string) bool {
		rule, _ := engine.Catalog.Rule(id)
		// The rules that every preset has only tell of the checker's own limits.
		return rule.Enabled && rule.Preset != catalog.None
	}
	simulates = engine.ReadsVerdicts() || slices.ContainsFunc(scenario.Rules(), on)
	return simulates || slices.ContainsFunc(workload.Rules(), on), simulates
}

func (r *result) policyInput(w checker.Input, run *checker.Result) policy.Input {
	input := policy.Input{Objects: w.Objects, Namespace: w.DefaultNamespace(), Cluster: w.Cluster, Incomplete: r.incomplete()}
	input.Previous, input.Definitions, input.Units = r.updates, r.definitions, r.unitOf
	if run != nil {
		input.Cluster, input.Outcomes = run.Cluster, run.Outcomes
	}
	return input
}

// severity returns how much a fault matters, or nothing if its rule is off. assumed says that there is no inventory.
func (l *linter) severity(f foundFault, assumed bool) finding.Severity {
	rule, known := l.engine.Catalog.Rule(f.Rule)
	severity := f.Severity
	switch {
	case !known:
		// A fault must not vanish because the catalogue lacks its rule.
		severity = cmp.Or(severity, finding.Error)
	case !rule.Enabled:
		return ""
	case rule.SeveritySet || severity == "":
		severity = rule.Severity
	}
	// A unit's own quota or budget stands in the way on any cluster.
	restsOnCluster := f.simulated != nil && f.simulated.Quota == nil && f.simulated.Budget == nil
	if assumed && restsOnCluster && severity == finding.Error {
		return finding.Warning
	}
	return severity
}

func (l *linter) addFault(r *result, f foundFault) {
	f.Severity = l.severity(f, r.inventory == nil)
	if l.Strict && f.Unchecked {
		f.Severity = finding.Error
	}
	if f.Severity == "" {
		return
	}
	r.downgradeIfIncomplete(&f.Fault)
	r.downgradeIfUpdate(&f.Fault)
	if r.inventory != nil && f.simulated != nil && f.simulated.Workload != nil {
		r.inventory.downgradeIfAlreadyRunning(&f.Fault, f.simulated.Workload)
	}
	r.entries = append(r.entries, newEntry(r, f))
}

func (l *linter) addProblem(r *result, unit *manifest.Unit, problem manifest.Problem) {
	if problem.Rule == manifest.ReleaseTooLarge {
		var applies bool
		problem, applies = release.SizeProblem(unit, r.together, problem)
		if !applies {
			return
		}
	}
	f := foundFault{Fault: fault.Fault{Rule: problem.Rule, Message: problem.Message}, formerMessage: problem.FormerMessage}
	f.Severity = l.severity(f, false)
	if problem.Warning && f.Severity == finding.Error {
		f.Severity = finding.Warning
	}
	if l.Strict && f.Rule == manifest.MissingDependency {
		f.Severity = finding.Error
	}
	if f.Severity == "" {
		return
	}
	e := newEntry(r, f)
	e.setUnit(unit)
	if problem.At.File != "" {
		e.setPlaces([]place{{Origin: manifest.Origin{Span: problem.At, Via: problem.Via}, viaLabels: problem.Labels}})
	}
	r.entries = append(r.entries, e)
}

// crashed returns the result of a job that panicked. No setting turns its finding off, since nothing was checked.
func (l *linter) crashed(j *job, crash *panicError) *result {
	r := &result{job: j, crashed: true}
	for _, unit := range j.units {
		e := newEntry(r, foundFault{Fault: fault.Fault{
			Rule: fault.InternalError, Severity: finding.Error,
			Message: fmt.Sprintf("%s was not checked: %v", unit.Name, crash),
		}})
		e.setUnit(unit)
		r.entries = append(r.entries, e)
	}
	return r
}

// inputEntries returns the findings that belong to no unit: on policies, on inventories, and on what was skipped.
func (l *linter) inputEntries(results []*result) []*entry {
	faults := slices.Clone(l.engine.Faults())
	seen := map[*Inventory]bool{nil: true}
	for _, r := range results {
		if !seen[r.inventory] {
			seen[r.inventory] = true
			faults = append(faults, r.inventory.faults...)
		}
	}
	return append(l.looseEntries(faults), l.strictEntries(results)...)
}

// strictEntries returns an error for each unit that was not checked, if Options.Strict asks for that, however the rule
// is configured. One that already has a finding of its own gets no second.
func (l *linter) strictEntries(results []*result) []*entry {
	if !l.Strict {
		return nil
	}
	reported := map[string]bool{}
	for _, r := range results {
		for _, e := range r.entries {
			if e.Rule == manifest.MissingDependency {
				reported[e.Message] = true
			}
		}
	}
	var entries []*entry
	for _, skip := range l.Skipped {
		if skip.Unchecked && !reported[skip.Reason] {
			e := newEntry(&result{job: &job{}}, foundFault{Fault: fault.Fault{
				Rule: fault.NotChecked, Severity: finding.Error, Message: skip.Path + " was not checked: " + skip.Reason,
			}})
			e.File = skip.Path
			e.old = l.Since != nil && !l.Since.touches(e.Span)
			entries = append(entries, e)
		}
	}
	return entries
}

// looseEntries turns faults that belong to no job into traced entries.
func (l *linter) looseEntries(faults []fault.Fault) []*entry {
	r := &result{job: &job{}}
	for _, f := range faults {
		l.addFault(r, foundFault{Fault: f})
	}
	for _, e := range r.entries {
		e.trace(l.Since)
		e.old = l.Since != nil && !l.Since.touches(e.Span)
	}
	return r.entries
}

// incomplete reports whether some of the job's objects may be missing.
func (r *result) incomplete() bool {
	return r.crashed || r.deployment.lacksReleases || slices.ContainsFunc(r.units, func(unit *manifest.Unit) bool {
		return slices.ContainsFunc(unit.Problems, func(p manifest.Problem) bool {
			return p.Rule == manifest.RenderFailed || p.Rule == manifest.MissingDependency
		})
	})
}
