package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/pflag"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/render/manifest"
)

func diffFlags(set *pflag.FlagSet, f *flags) {
	outputFlags(set, f, "text", "markdown", "json")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "show every field and every line")
}

// runDiff exits with 1 if something does not render, and with 0 whether or not anything has changed.
func runDiff(ctx context.Context, s *session) error {
	p, err := s.open(s.operands[1:])
	if err != nil {
		return err
	}
	result, err := p.Diff(ctx, s.operands[0])
	if err != nil {
		return err
	}
	err = s.emit(s.flags.outputs.all(), func(w io.Writer, format string, look draw.Options) error {
		switch format {
		case "json":
			return report.JSON(w, result.Report)
		case "markdown":
			return report.DiffMarkdown(w, result.Report)
		}
		return report.DiffText(w, result.Report, look.Palette, look.Verbose)
	})
	if err != nil {
		return err
	}
	failed := slices.DeleteFunc(result.Rendered.AllUnits(), func(unit *manifest.Unit) bool {
		return !slices.ContainsFunc(unit.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed && !p.Warning })
	})
	return s.reportProblems(failed)
}
