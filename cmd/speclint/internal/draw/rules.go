package draw

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

// SeverityStyle returns the colour of a severity.
func SeverityStyle(severity finding.Severity) term.Style {
	switch severity {
	case finding.Error:
		return term.BoldRed
	case finding.Warning:
		return term.BoldYellow
	}
	return term.BoldCyan
}

// Rules lists rules by category.
func Rules(w io.Writer, rules []lint.Rule, opts Options) error {
	c := &canvas{Options: opts}
	rules = slices.SortedStableFunc(slices.Values(rules), func(a, b lint.Rule) int { return cmp.Compare(a.Category, b.Category) })
	on, widest := 0, 0
	for _, rule := range rules {
		widest = max(widest, term.Width(term.Escape(rule.ID)))
	}
	for i, rule := range rules {
		if i == 0 || rule.Category != rules[i-1].Category {
			c.paragraph(c.paint(term.Bold, term.Escape(rule.Category)))
		}
		severity := c.paint(term.Faint, "off")
		if rule.Enabled {
			severity = c.paint(SeverityStyle(rule.Severity), string(rule.Severity))
			on++
		}
		columns := "  " + term.Pad(term.Escape(rule.ID), widest+2) + term.Pad(severity, len(finding.Warning)+2)
		c.print(term.Hang(columns, term.Escape(rule.Title), term.Width(columns), c.Columns))
	}
	c.paragraph(fmt.Sprintf("%d of %s are on. For more about one: speclint explain RULE", on, term.Count(len(rules), "rule")))
	return c.finish(w, nil)
}

// Explanation prints a rule's page.
func Explanation(w io.Writer, page *lint.Explanation, opts Options) error {
	c := &canvas{Options: opts}
	label := term.Escape(string(page.Severity) + "[" + page.ID + "]")
	c.print(c.paint(SeverityStyle(page.Severity), label) + c.paint(term.Bold, ": "+term.Escape(page.Title)))
	facts := []string{"category: " + page.Category}
	switch {
	case page.Source.File != "":
		facts = append(facts, "defined in "+page.Source.File)
	case page.Preset != "none":
		facts = append(facts, "preset: "+page.Preset)
	}
	if !page.Enabled {
		facts = append(facts, "off")
	}
	if len(page.KubeLinter) > 0 {
		facts = append(facts, "in kube-linter: "+strings.Join(page.KubeLinter, ", "))
	}
	c.print(c.paint(term.Faint, term.Escape(strings.Join(facts, "; "))))
	for paragraph := range strings.SplitSeq(strings.TrimSpace(page.Text), "\n\n") {
		c.prose(paragraph)
	}

	var parameters strings.Builder
	for _, name := range slices.Sorted(maps.Keys(page.Parameters)) {
		value, err := json.Marshal(page.Parameters[name])
		if err != nil {
			return err
		}
		fmt.Fprintf(&parameters, "%s: %s\n", name, value)
	}
	c.block(term.Bold, "Parameters", parameters.String())
	c.block(term.BoldRed, "Reported", page.Bad)
	c.block(term.BoldGreen, "Put right", page.Good)
	return c.finish(w, nil)
}

// prose prints a paragraph of Markdown. It is wrapped afresh unless its lines matter, as in code, a list or a table.
func (c *canvas) prose(paragraph string) {
	switch {
	case paragraph == "":
	case regexp.MustCompile("(?m)^(\\s|```|[-*|]|\\d+\\. )").MatchString(paragraph):
		c.paragraph(term.EscapeLines(paragraph))
	default:
		c.print("")
		c.hanging("", paragraph)
	}
}

// block prints YAML under a heading, if there is any. The lines that an example marks as wrong stand out.
func (c *canvas) block(style term.Style, heading, yaml string) {
	if yaml == "" {
		return
	}
	c.paragraph(c.paint(style, heading))
	for line := range strings.SplitSeq(strings.TrimRight(yaml, "\n"), "\n") {
		if code, _, marked := strings.Cut(line, "# want"); marked {
			c.print(c.paint(term.Red, "> "+term.Escape(code)))
		} else {
			c.print("  " + term.Escape(line))
		}
	}
}

// Tests prints the Rego tests that failed, and a count.
func Tests(w io.Writer, report *lint.TestReport, opts Options) error {
	c := &canvas{Options: opts}
	for _, test := range report.Tests {
		name := term.Escape(test.Package + "." + test.Name)
		switch {
		case test.Failure != "":
			c.print(c.paint(term.BoldRed, "FAIL ")+name, "  "+term.Escape(fmt.Sprintf("%s:%d: %s", test.File, test.Line, test.Failure)))
		case !c.Verbose:
			continue
		case test.Skipped:
			c.print(c.paint(term.Yellow, "SKIP ") + name)
		default:
			c.print(c.paint(term.Green, "PASS ") + name)
		}
		for _, line := range test.Output {
			c.print("  " + term.Escape(line))
		}
	}
	count := fmt.Sprintf("%d passed, %d failed", report.Passed, report.Failed)
	if report.Skipped > 0 {
		count += fmt.Sprintf(", %d skipped", report.Skipped)
	}
	c.paragraph(count)
	return c.finish(w, nil)
}
