// Package draw lays out for a terminal what the commands other than lint have to say.
package draw

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

// Scenarios returns the cells of the table of workloads by scenarios, the header first.
// It has a column for the unit only if there are several.
func Scenarios(workloads []lint.Workload, p term.Palette) [][]string {
	header := []string{"unit", "workload"}
	for _, scenario := range finding.Scenarios() {
		header = append(header, string(scenario))
	}
	rows := [][]string{paintAll(p, term.Bold, header)}
	for _, w := range workloads {
		row := []string{term.Escape(unitName(w)), workloadName(w)}
		for _, scenario := range finding.Scenarios() {
			row = append(row, outcome(w.Outcomes, scenario, p))
		}
		rows = append(rows, row)
	}
	if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[0] != rows[1][0] }) {
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	return rows
}

// unitName names a workload's target and unit. A release's unit ends with its environment, which is not said twice.
func unitName(w lint.Workload) string {
	if w.Target == "" {
		return w.Unit
	}
	if release, found := strings.CutSuffix(w.Unit, " in "+w.Target+")"); found {
		return w.Target + ": " + release + ")"
	}
	return w.Target + ": " + w.Unit
}

// Legend explains the cells of Scenarios.
func Legend(p term.Palette) string {
	return fmt.Sprintf("%s holds, %s always fails, %s can fail, %s undecided, %s not played; 3/5: three of five replicas run",
		symbol(finding.Holds, "", p), symbol(finding.Always, "", p), symbol(finding.Possible, "", p),
		symbol(finding.Undecided, "", p), symbol("", "", p))
}

func outcome(outcomes []lint.Outcome, scenario finding.Scenario, p term.Palette) string {
	i := slices.IndexFunc(outcomes, func(o lint.Outcome) bool { return o.Scenario == scenario })
	if i < 0 {
		return symbol("", "", p)
	}
	o, replicas := outcomes[i], ""
	if o.Want > 0 && o.Verdict != finding.Undecided {
		replicas = fmt.Sprintf(" %d/%d", o.Fit, o.Want)
	}
	if len(o.Assumes) > 0 && o.Verdict == finding.Holds {
		return p.Paint(term.Yellow, assumedMark+replicas)
	}
	return symbol(o.Verdict, replicas, p)
}

func symbol(verdict finding.Verdict, suffix string, p term.Palette) string {
	switch verdict {
	case finding.Holds:
		return p.Paint(term.Green, "✓"+suffix)
	case finding.Always:
		return p.Paint(term.BoldRed, "✗"+suffix)
	case finding.Possible:
		return p.Paint(term.BoldYellow, "!"+suffix)
	case finding.Undecided:
		return p.Paint(term.Cyan, "?")
	}
	return p.Paint(term.Faint, "-")
}

// Cluster gives a cluster's size in a few words.
func Cluster(c lint.Cluster) string {
	if c.Assumed {
		return "assumed"
	}
	size := term.Count(c.Nodes, "node")
	if c.Zones > 0 {
		size += " in " + term.Count(c.Zones, "zone")
	}
	if c.AutoscaledPools > 0 {
		size += ", " + term.Count(c.AutoscaledPools, "pool") + " can grow"
	}
	return size
}

func objectName(o finding.Object) string { return term.Escape(o.Kind + "/" + o.Name) }

func paintAll(p term.Palette, style term.Style, cells []string) []string {
	painted := make([]string, len(cells))
	for i, cell := range cells {
		painted[i] = p.Paint(style, cell)
	}
	return painted
}

// assumedMark stands in for the tick of a verdict that rests on an assumption.
const assumedMark = "~"

// Assumptions returns a line for each assumption behind the cells of Scenarios, with the workloads that rest on it.
func Assumptions(workloads []lint.Workload) []string {
	const mostNamed = 3
	var sentences []string
	names := map[string][]string{}
	for _, w := range workloads {
		for _, o := range w.Outcomes {
			for _, sentence := range o.Assumes {
				if names[sentence] == nil {
					sentences = append(sentences, sentence)
				}
				if !slices.Contains(names[sentence], workloadName(w)) {
					names[sentence] = append(names[sentence], workloadName(w))
				}
			}
		}
	}
	for i, sentence := range sentences {
		sentences[i] = fmt.Sprintf("%s assumed for %s: %s", assumedMark, suggest.AllOf(names[sentence], mostNamed), term.Escape(sentence))
	}
	return sentences
}

func workloadName(w lint.Workload) string {
	if w.Pods == "" {
		return objectName(w.Object)
	}
	return objectName(w.Object) + " (" + term.Escape(w.Pods) + ")"
}
