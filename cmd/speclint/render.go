package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/render/manifest"
)

func runRender(ctx context.Context, s *session) error {
	var verified verifications
	if s.flags.verify {
		s.flags.project.Verify = verified.add
	}
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	rendered, err := p.Render(ctx)
	if err != nil {
		return err
	}
	s.progress.stop()
	out := bufio.NewWriter(s.stdout)
	write := func(target string, units []*manifest.Unit) {
		for _, unit := range units {
			for _, object := range unit.Objects {
				fmt.Fprintf(out, "---\n# Unit: %s\n%s", term.Escape(unit.Name+target), object.YAML())
			}
		}
	}
	write("", rendered.Units)
	for _, target := range rendered.Targets {
		write(", in target "+target.Name, target.Units)
	}
	if err := out.Flush(); err != nil {
		return err
	}
	for _, skip := range rendered.Skipped {
		if skip.Unchecked {
			s.warn("skipped %s", term.Escape(skip.Path+": "+skip.Reason))
		}
	}
	err = s.reportProblems(rendered.AllUnits())
	if s.flags.verify {
		err = cmp.Or(s.reportVerifications(verified.list), err)
	}
	return err
}

// reportProblems is for the commands that have no findings to carry what went wrong in rendering.
// It returns errFindings if a unit did not render.
func (s *session) reportProblems(units []*manifest.Unit) (err error) {
	for _, unit := range units {
		for _, problem := range unit.Problems {
			s.warn("%s", term.Escape(fmt.Sprintf("%s: %s [%s]", problem.At.Position(), problem.Message, problem.Rule)))
			if problem.Rule == manifest.RenderFailed {
				err = errFindings
			}
		}
	}
	return err
}
