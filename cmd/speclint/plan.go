package main

import (
	"context"
	"io"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/project"
)

func runPlan(ctx context.Context, s *session) error {
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	result, err := p.Plan(ctx, project.PlanOptions{Together: s.flags.together})
	if err != nil {
		return err
	}
	plan := result.Report
	if err := s.emitListing(plan, func(w io.Writer, look draw.Options) error { return draw.Plan(w, plan, look) }); err != nil {
		return err
	}
	s.hintAtInventory(result.Rendered)
	return s.reportProblems(result.Rendered.AllUnits())
}
