package project

import (
	"context"
	"errors"
	"slices"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

// LintOptions tune one call of Lint. The zero value reports every finding, with its position and its fixes.
type LintOptions struct {
	// Since is a git revision. If it is set, only the findings that are new since that revision are reported.
	Since string
	// NoFixes leaves out the search for checked fixes.
	NoFixes bool
	// Detail is the least severity that is worth tracing to a line and finding fixes for. Empty means all.
	Detail finding.Severity
}

// A LintResult is a report, with what it is about.
type LintResult struct {
	Report   *lint.Report
	Rendered *Rendered
	// Policies are the rules that were run.
	Policies *lint.Policies
	// Warnings are about the run itself and not about a manifest, such as that the earlier revision could not be rendered.
	Warnings []string
}

// Lint renders the project and checks it. What is wrong with a manifest is a finding; an error means that Lint could not run.
func (p *Project) Lint(ctx context.Context, opts LintOptions) (*LintResult, error) {
	l, err := p.newLinter(ctx, opts, p.configuredBaseline)
	if err != nil {
		return nil, err
	}
	defer l.close()
	l.once = true
	return l.lint(ctx)
}

// A linter lints the work tree, and can do so again after fixes have changed it.
type linter struct {
	project  *Project
	opts     LintOptions
	policies *lint.Policies
	baseline *lint.Baseline
	// comparison is made by the first run, if LintOptions.Since asks for one.
	comparison *comparison
	// deployed is set by the first run of a hook that has no LintOptions.Since.
	deployed *deployedRevision
	// once says that there will be no second run, so that a comparison needs only what has changed so far.
	once bool
}

// newLinter starts the rules compiling, which goes on in the background while the units are rendered.
func (p *Project) newLinter(ctx context.Context, opts LintOptions, baseline func() (*lint.Baseline, error)) (*linter, error) {
	if opts.Since != "" && slices.Contains(p.paths, "-") {
		return nil, errors.New("standard input has no history; it cannot be used with --since")
	}
	policies, err := p.Policies(ctx)
	if err != nil {
		return nil, err
	}
	known, err := baseline()
	if err != nil {
		return nil, err
	}
	return &linter{project: p, opts: opts, policies: policies, baseline: known}, nil
}

func (l *linter) close() {
	if l.comparison != nil {
		l.comparison.snapshot.Close()
	}
}

// lint renders and lints the work tree, with the fixes that have been made so far.
func (l *linter) lint(ctx context.Context) (*LintResult, error) {
	p := l.project
	rendered, err := l.render(ctx)
	if err != nil {
		return nil, err
	}
	result := &LintResult{Rendered: rendered, Policies: l.policies, Warnings: rendered.warnings}
	var change *lint.Change
	if l.comparison != nil {
		change = l.comparison.narrow(rendered)
		result.Warnings = slices.Concat(result.Warnings, l.comparison.warnings)
	}
	opts := p.checkOptions(rendered)
	opts.Policies, opts.Baseline, opts.Since = l.policies, l.baseline, change
	if l.deployed != nil {
		opts.Deployed, result.Warnings = l.deployed.change, slices.Concat(result.Warnings, l.deployed.warnings)
	}
	opts.Ignores, opts.Strict = p.config.Ignores(p.files.prefix()), p.config.Strict
	opts.NoFixes, opts.Detail = l.opts.NoFixes, l.opts.Detail
	if err := p.addCRDs(ctx, &opts); err != nil {
		return nil, err
	}
	result.Report, err = lint.Lint(ctx, rendered.Units, opts)
	if err != nil {
		return nil, err
	}
	return result, nil
}

// render renders the work tree and, the first time that LintOptions.Since asks for it, the earlier revision.
func (l *linter) render(ctx context.Context) (now *Rendered, err error) {
	p := l.project
	if l.opts.Since == "" && p.opts.Changed {
		return l.renderForHook(ctx)
	}
	if l.opts.Since == "" || l.comparison != nil {
		return p.Render(ctx)
	}
	var only selection
	if l.once {
		only, err = p.changedSince(ctx, l.opts.Since)
		if err != nil {
			return nil, err
		}
	}
	l.comparison, now, err = p.compare(ctx, l.opts.Since, only)
	return now, err
}

// checkOptions returns the options that lint.Lint, lint.Plan and lint.Needs are all given.
func (p *Project) checkOptions(rendered *Rendered) lint.Options {
	return lint.Options{
		Inventory: rendered.Inventory, Targets: rendered.Targets, Skipped: rendered.Skipped, Partial: rendered.partial,
		Kinds: p.config.MappedKinds(), Steps: int(p.config.Limits.Steps), MaxReplicas: int(p.config.Limits.Replicas),
		Prefix: p.files.prefix(), ReadFile: p.files.read, Progress: p.opts.startStage("checking"),
	}
}
