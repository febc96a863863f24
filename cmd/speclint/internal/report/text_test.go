package report

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

func span(file string, line, column int) manifest.Span {
	return manifest.Span{File: file, Line: line, Column: column}
}

func TestTextShowsEachPlaceAndFoldsNotes(t *testing.T) {
	run := runOf(t, map[string]string{
		"shop/values.yaml":   "\ufeff\r\n\r\n\r\nreplicaCount: 5\r\n",
		"shop/template.yaml": strings.Repeat("\n", 30) + "    required:\n",
	}, finding.Finding{
		Rule: "unschedulable", Severity: finding.Error,
		Message: "Deployment/web: only 3 of 5 replicas can be scheduled: 0/4 nodes are available",
		Span:    span("shop/values.yaml", 4, 15), Label: "asks for 5", Units: []string{"shop"},
		Related: []finding.Related{{Span: span("shop/template.yaml", 31, 5), Message: "allows one per node"}},
		Event:   "0/4 nodes are available", Fixes: []finding.Fix{{Description: "grow", Checked: true}, {Description: "hope"}},
	}, finding.Finding{Severity: finding.Note, Message: "folded"})
	run.Units = []*manifest.Unit{{Kind: manifest.Chart}, {Kind: manifest.Chart}, {Kind: manifest.Kustomization}}
	run.Summary = lint.Summary{
		Errors: 1, Notes: 2, Objects: 14, Ignored: 1, Skipped: []manifest.Skip{{}, {Unchecked: true}},
		Clusters: []lint.Cluster{{Nodes: 4, Zones: 3}},
	}

	check(t, "text", string(write(t, "text", run)), `error[unschedulable]: Deployment/web: only 3 of 5 replicas can be scheduled
  --> shop/values.yaml:4:15
   |
 4 | replicaCount: 5
   |               ^ asks for 5
  ::: shop/template.yaml:31:5
   |
31 |     required:
   |     ^ allows one per node
   = 0/4 nodes are available
   = fix (checked): grow
   = fix: hope

1 error, 0 warnings, 2 notes (-v shows them) in 2 charts, 1 kustomization, 14 objects; cluster: 4 nodes in 3 zones
left out: 1 finding ignored, 2 skipped, of which 1 could not be checked (-v shows them)
`)
}

func TestTextHeadsEachSnippetWithItsFirstLine(t *testing.T) {
	run := runOf(t, map[string]string{"a": "one: 1\ntwo: 2\n" + strings.Repeat("\n", 97) + "far: 3\n"}, finding.Finding{
		Rule: "r", Severity: finding.Warning, Message: "m", Span: span("a", 2, 6), Label: "primary", Units: []string{"x", "y"},
		Related: []finding.Related{
			{Span: span("gone", 7, 1), Message: "unreadable"}, {Span: span("a", 100, 1), Message: "far"},
			{Span: span("a", 1, 1), Message: "above"}, {Span: span("a", 2, 1), Message: "same line"},
		},
	})
	got, _, _ := strings.Cut(string(write(t, "text", run)), "\n\n")
	check(t, "text", got, `warning[r]: m
   --> a:2:6
    |
  2 | two: 2
    |      ^ primary
    | ^ same line
    :
100 | far: 3
    | ^ far
   ::: gone:7:1
    = gone:7:1: unreadable
   ::: a:1:1
    |
  1 | one: 1
    | ^ above
    = in x, y`)
}

func TestExcerptKeepsTheCaretUnderItsColumn(t *testing.T) {
	long := strings.Repeat("a", 200) + "X" + strings.Repeat("b", 200)
	for _, test := range []struct {
		name, line string
		column     int
		code       string
		indent     int
	}{
		{"wide characters", "東京: X", 5, "東京: X", 6},
		{"a tab", "\tX", 2, "    X", 4},
		{"an escaped character", "\x1bX", 2, `\x1bX`, 4},
		{"no column", "  X", 0, "  X", 2},
		{"a column past the end", "ab", 9, "ab", 2},
		{"a long line", long, 201, "…" + long[180:258] + "…", 21},
		{"a long line, at its start", long, 3, long[:79] + "…", 2},
		{"a line that just fits", long[:80], 80, long[:80], 79},
	} {
		code, indent := excerpt(test.line, test.column, 80)
		check(t, test.name, code, test.code)
		check(t, test.name, indent, test.indent)
	}
}

func TestTextWrapsAtSpacesOnATerminal(t *testing.T) {
	run := runOf(t, map[string]string{"a": "replicas: 5\n"}, finding.Finding{
		Rule: "r", Severity: finding.Error, Message: "only three of the five replicas fit", Span: span("a", 1, 11),
		Label: "asks for more than there is room for", Details: []string{"this line is just as wide as all ::error::x"},
	})
	run.Columns = 37
	check(t, "text", string(write(t, "text", run)), `error[r]: only three of the five
  replicas fit
  --> a:1:11
   |
 1 | replicas: 5
   |           ^ asks for more than
                 there is room for
   = this line is just as wide as all ::error::x

0 errors, 0 warnings, 0 notes in 0
  units, 0 objects
`)
}
