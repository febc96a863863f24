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
			return s.writeNeed(w, needs, result.Rendered)
		}
		return draw.Needs(w, needs, look)
	})
	if err != nil {
		return err
	}
	return s.reportProblems(result.Rendered.AllUnits())
}

func (s *session) writeNeed(w io.Writer, needs *lint.NeedsReport, rendered *project.Rendered) error {
	sizings := needs.Sizings
	// Beside an environment, what is linted alone goes to no cluster: it is mostly the same charts with their defaults.
	if slices.ContainsFunc(rendered.Targets, func(target lint.Target) bool { return target.Releases > 0 }) {
		deployed := slices.DeleteFunc(slices.Clone(sizings), func(sizing lint.Sizing) bool { return sizing.Target == "" })
		if len(deployed) == 1 && len(sizings) > 1 {
			s.warn("this is the cluster for environment %s; what it does not deploy is left out", term.Escape(deployed[0].Target))
		}
		if len(deployed) > 0 {
			sizings = deployed
		}
	}
	if n := len(sizings); n != 1 {
		return fmt.Errorf("an inventory is one cluster, and these manifests are for %d; choose one with --target or a PATH", n)
	}
	sizing := sizings[0]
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
