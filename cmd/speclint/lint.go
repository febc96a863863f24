package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/project"
)

func runLint(ctx context.Context, s *session) error {
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	if err := s.checkLintFlags(); err != nil {
		return err
	}
	if s.flags.writeBaseline {
		return s.recordBaseline(ctx, p)
	}
	result, err := s.lintOrFix(ctx, p)
	if err != nil {
		return err
	}
	if err := s.report(p, result); err != nil {
		return err
	}
	s.hintAtInventory(result.Rendered)
	if level := p.FailOn(); level != "" && result.Report.Fails(level) {
		return errFindings
	}
	return nil
}

// lintOrFix returns the findings to report: with --fix, those that are left once the files are saved.
func (s *session) lintOrFix(ctx context.Context, p *project.Project) (*project.LintResult, error) {
	opts := project.LintOptions{Since: s.flags.since, NoFixes: s.flags.noFixes}
	onlyText := !slices.ContainsFunc(s.flags.outputs.all(), func(out output) bool { return out.format != "text" })
	if onlyText && !s.showsNotesInText(p) {
		opts.Detail = finding.Warning
	}
	if s.flags.fix || s.flags.diff {
		return s.applyFixes(ctx, p, project.FixOptions{Lint: opts, Notes: s.showsNotesInText(p)})
	}
	result, err := p.Lint(ctx, opts)
	if err != nil {
		return nil, err
	}
	s.warnAll(result.Warnings)
	return result, nil
}

func (s *session) warnAll(warnings []string) {
	for _, warning := range warnings {
		s.warn("%s", warning)
	}
}

func (s *session) recordBaseline(ctx context.Context, p *project.Project) error {
	file, findings, err := p.WriteBaseline(ctx)
	if err != nil {
		return err
	}
	s.progress.stop()
	s.warn("recorded %s in %s", term.Count(findings, "finding"), file)
	return nil
}

func (s *session) checkLintFlags() error {
	f := &s.flags
	switch {
	case f.writeBaseline && (f.fix || f.diff || f.since != ""):
		return errors.New("--write-baseline records every finding as it is; it cannot be used with --fix, --diff or --since")
	case f.noFixes && (f.fix || f.diff):
		return errors.New("--no-fixes leaves nothing for --fix or --diff to do")
	case f.diff && slices.ContainsFunc(f.outputs.asked, func(out output) bool { return out.file == "" }):
		return errors.New("--diff prints to standard output; send each format to a file, as NAME=FILE")
	case slices.Contains(s.operands, "-") && (f.fix || f.diff || f.project.Changed || f.since != ""):
		return errors.New("standard input is no file and has no history; it cannot be used with --fix, --diff, --changed or --since")
	}
	return nil
}

// showsNotesInText reports whether the text format lists notes. A note that fails the run is never hidden.
func (s *session) showsNotesInText(p *project.Project) bool {
	return s.flags.verbose || p.FailOn() == finding.Note
}

func (s *session) report(p *project.Project, result *project.LintResult) error {
	run := &report.Run{
		Report: result.Report, Units: result.Rendered.AllUnits(), Policies: result.Policies, FailOn: p.FailOn(),
		Dir: s.dir, Root: p.Root(), ReadFile: p.ReadFile, Version: version(), Verbose: s.showsNotesInText(p),
		Warn: func(message string) { s.warn("%s", message) },
	}
	outputs := s.flags.outputs.all()
	if s.flags.diff { // the patch has taken standard output
		outputs = slices.DeleteFunc(outputs, func(out output) bool { return out.file == "" })
	}
	formats := report.Formats()
	return s.emit(outputs, func(w io.Writer, name string, look draw.Options) error {
		run.Palette, run.Columns = look.Palette, look.Columns
		return formats[slices.IndexFunc(formats, func(f report.Format) bool { return f.Name == name })].Write(w, run)
	})
}
