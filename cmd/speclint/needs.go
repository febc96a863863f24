package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/report"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project"
)

func runNeeds(ctx context.Context, s *session) error {
	p, err := s.open(s.operands)
	if err != nil {
		return err
	}
	inventory := s.flags.outputs.has("inventory")
	if s.flags.scenario != "" && !inventory {
		return errors.New("--scenario chooses the inventory to print; add --format inventory")
	}
	// An inventory is one cluster, so it must hold all the units.
	result, err := p.Needs(ctx, project.PlanOptions{Together: s.flags.together || inventory})
	if err != nil {
		return err
	}
	needs := result.Report
	err = s.emit(s.flags.outputs.all(), func(w io.Writer, format string, look draw.Options) error {
		switch format {
		case "json":
			return report.JSON(w, needs)
		case "inventory":
			return s.writeNeed(w, needs)
		}
		return draw.Needs(w, needs, look)
	})
	if err != nil {
		return err
	}
	return s.reportProblems(result.Rendered.AllUnits())
}

func (s *session) writeNeed(w io.Writer, needs *lint.NeedsReport) error {
	if n := len(needs.Sizings); n != 1 {
		return fmt.Errorf("an inventory is one cluster, and these manifests are for %d; choose one with --target or a PATH", n)
	}
	sizing := needs.Sizings[0]
	need := sizing.All
	if i := slices.IndexFunc(sizing.Scenarios, func(n lint.Need) bool { return string(n.Scenario) == s.flags.scenario }); i >= 0 {
		need = sizing.Scenarios[i]
	}
	if need.Unmet != "" {
		return fmt.Errorf("no cluster will do: %s", term.Escape(need.Unmet))
	}
	for _, other := range sizing.Scenarios {
		if other.Unmet != "" && s.flags.scenario == "" {
			s.warn("%s fails on this cluster, as on any: %s", other.Scenario, term.Escape(other.Unmet))
		}
	}
	_, err := io.WriteString(w, need.Inventory)
	return err
}
