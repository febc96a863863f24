package project

import (
	"context"

	"github.com/speclint/speclint/lint"
)

// PlanOptions tune one call of Plan or Needs.
type PlanOptions struct {
	// Together puts the units that are in no target on one cluster, as a target with no name. Otherwise each is placed alone.
	Together bool
}

// A PlanResult is a plan, with what it is about.
type PlanResult struct {
	Report   *lint.PlanReport
	Rendered *Rendered
}

// A NeedsResult is the size of the clusters that are needed, with what they are needed for.
type NeedsResult struct {
	Report   *lint.NeedsReport
	Rendered *Rendered
}

// Plan renders the project, and says where its pods go and how each scenario ends.
func (p *Project) Plan(ctx context.Context, opts PlanOptions) (*PlanResult, error) {
	rendered, err := p.renderGrouped(ctx, opts)
	if err != nil {
		return nil, err
	}
	report, err := lint.Plan(ctx, rendered.Units, p.checkOptions(rendered))
	if err != nil {
		return nil, err
	}
	return &PlanResult{Report: report, Rendered: rendered}, nil
}

// Needs renders the project, and finds the smallest cluster on which each scenario holds.
func (p *Project) Needs(ctx context.Context, opts PlanOptions) (*NeedsResult, error) {
	rendered, err := p.renderGrouped(ctx, opts)
	if err != nil {
		return nil, err
	}
	report, err := lint.Needs(ctx, rendered.Units, p.checkOptions(rendered))
	if err != nil {
		return nil, err
	}
	return &NeedsResult{Report: report, Rendered: rendered}, nil
}

func (p *Project) renderGrouped(ctx context.Context, opts PlanOptions) (*Rendered, error) {
	rendered, err := p.Render(ctx)
	if err == nil && opts.Together && len(rendered.Units) > 1 {
		rendered.Targets = append(rendered.Targets, lint.Target{Units: rendered.Units, Inventory: rendered.Inventory})
		rendered.Units = nil
	}
	return rendered, err
}
