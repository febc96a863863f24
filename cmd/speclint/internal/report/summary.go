package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/render/manifest"
)

// tally returns the sentence that ends a report. With folded set, it says how to see the notes.
func (r *Run) tally(p term.Palette, folded bool) string {
	s := r.Summary
	count := func(n int, noun string, style term.Style) string {
		if n == 0 {
			return term.Count(n, noun)
		}
		return p.Paint(style, term.Count(n, noun))
	}
	line := count(s.Errors, "error", term.BoldRed) + ", " + count(s.Warnings, "warning", term.BoldYellow) + ", " +
		term.Count(s.Notes, "note")
	if folded && s.Notes > 0 {
		line += showsThem(s.Notes)
	}
	line += " in " + Units(r.Units) + ", " + term.Count(s.Objects, "object")
	return line + r.clusters()
}

func showsThem(n int) string {
	if n == 1 {
		return " (-v shows it)"
	}
	return " (-v shows them)"
}

// Units counts units by their kind, as in "2 charts, 1 kustomization".
func Units(units []*manifest.Unit) string {
	var parts []string
	for _, kind := range []struct {
		kind manifest.UnitKind
		noun string
	}{{manifest.Chart, "chart"}, {manifest.Kustomization, "kustomization"}, {manifest.Manifests, "manifest set"}} {
		n := 0
		for _, unit := range units {
			if unit.Kind == kind.kind {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, term.Count(n, kind.noun))
		}
	}
	if parts == nil {
		return "0 units"
	}
	return strings.Join(parts, ", ")
}

// unchecked returns what was skipped though it is meant to run on the cluster.
func (r *Run) unchecked() []manifest.Skip {
	return slices.DeleteFunc(slices.Clone(r.Summary.Skipped), func(skip manifest.Skip) bool { return !skip.Unchecked })
}

// omissions returns a sentence for each thing that the findings do not show.
func (r *Run) omissions(folded bool) []string {
	s := r.Summary
	var left, lines []string
	for _, part := range []struct {
		n    int
		what string
	}{{s.Ignored, "ignored"}, {s.Baselined, "in the baseline"}, {s.Unchanged, "from before the change"}} {
		if part.n > 0 {
			left = append(left, term.Count(part.n, "finding")+" "+part.what)
		}
	}
	if n := len(s.Skipped); n > 0 {
		skipped := fmt.Sprintf("%d skipped", n)
		if unchecked := len(r.unchecked()); unchecked > 0 {
			skipped += fmt.Sprintf(", of which %d could not be checked", unchecked)
		}
		if folded {
			skipped += showsThem(n)
		}
		left = append(left, skipped)
	}
	if left != nil {
		lines = append(lines, "left out: "+strings.Join(left, ", "))
	}
	// Each skip says this too, but only -v shows those.
	if folded && slices.ContainsFunc(r.unchecked(), func(skip manifest.Skip) bool { return skip.Missing.Kind != "" }) {
		lines = append(lines, "some remote sources are missing; to fetch them, run speclint pull")
	}
	if s.StaleBaseline > 0 {
		lines = append(lines, fmt.Sprintf("the baseline holds %s that no longer occurred; --write-baseline brings it up to date",
			term.Count(s.StaleBaseline, "finding")))
	}
	return slices.Concat(lines, r.assumptions(folded), r.inventoryAdvice(), r.releases())
}

// assumptions says what the verdicts rest on. With folded set, it only counts the assumptions.
func (r *Run) assumptions(folded bool) []string {
	lines := draw.Assumptions(r.Workloads)
	if !folded || len(lines) == 0 {
		return lines
	}
	return []string{"the verdicts rest on " + term.Count(len(lines), "assumption") + showsThem(len(lines))}
}
