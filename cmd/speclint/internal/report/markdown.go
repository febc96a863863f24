package report

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// markdownSectionSize bounds each section. GitHub drops a job summary of over 1 MiB, and one may hold the four sections of a
// report and the three of a diff.
const markdownSectionSize = 130 << 10

// A section gathers the items of a part of a page, and counts those for which there is no room.
type section struct {
	// what names an item. limit is in bytes, and defaults to markdownSectionSize.
	what           string
	limit          int
	text           strings.Builder
	count, leftOut int
}

func (s *section) add(item string) {
	s.count++
	if s.leftOut > 0 || s.text.Len()+len(item) > cmp.Or(s.limit, markdownSectionSize) {
		s.leftOut++
		return
	}
	s.text.WriteString(item)
}

func (s *section) String() string {
	if s.leftOut == 0 {
		return s.text.String()
	}
	return fmt.Sprintf("%s\nLeft out for size: %s. The JSON format has them all.\n", &s.text, term.Count(s.leftOut, s.what))
}

// writeMarkdown writes a page for a job summary or a comment.
func writeMarkdown(w io.Writer, run *Run) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## speclint\n\n%s\n", markdownText(run.tally(term.Palette{}, false)))
	for _, line := range run.omissions(false) {
		fmt.Fprintf(&out, "\n%s\n", markdownText(line))
	}

	serious, notes := section{what: "finding"}, section{what: "note"}
	for _, f := range mostSevereFirst(run.Findings) {
		if f.Severity == finding.Note {
			notes.add(fmt.Sprintf("- %s: %s (%s)\n", markdownText(f.Rule), markdownText(f.Headline()), markdownText(f.Position())))
		} else {
			serious.add(run.markdownFinding(&f))
		}
	}
	out.WriteString(serious.String())
	if notes.count > 0 {
		fmt.Fprintf(&out, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", term.Count(notes.count, "note"), &notes)
	}
	if unchecked := run.unchecked(); len(unchecked) > 0 {
		fmt.Fprintf(&out, "\n<details><summary>Not checked: %d</summary>\n\n%s\n</details>\n", len(unchecked), skipTable(unchecked))
	}
	if len(run.Workloads) > 0 {
		rows := draw.Scenarios(failingFirst(run.Workloads), term.Palette{})
		fmt.Fprintf(&out, "\n<details%s><summary>Workloads by scenarios</summary>\n\n", openIf(len(rows) <= mostOpenRows))
		fmt.Fprintf(&out, "%s\n%s\n", markdownTable(rows), draw.Legend(term.Palette{}))
		for _, line := range draw.Assumptions(run.Workloads) {
			fmt.Fprintf(&out, "\n%s\n", markdownText(line))
		}
		out.WriteString("\n</details>\n")
	}
	_, err := out.WriteTo(w)
	return err
}

// failingFirst moves the workloads with an outcome that does not hold to the top, where a long table shows them.
func failingFirst(workloads []lint.Workload) []lint.Workload {
	var failing, holding []lint.Workload
	for _, w := range workloads {
		if slices.ContainsFunc(w.Outcomes, func(o lint.Outcome) bool { return o.Verdict != finding.Holds }) {
			failing = append(failing, w)
		} else {
			holding = append(holding, w)
		}
	}
	return append(failing, holding...)
}

// mostOpenRows is the length up to which a table is shown unfolded.
const mostOpenRows = 16

func openIf(open bool) string {
	if open {
		return " open"
	}
	return ""
}

// markdownFinding writes a finding as a heading, its message, and a list of its places, details and fixes.
func (r *Run) markdownFinding(f *finding.Finding) string {
	var b strings.Builder
	mark := map[finding.Severity]string{finding.Error: "❌", finding.Warning: "⚠️"}[f.Severity]
	fmt.Fprintf(&b, "\n### %s %s: %s\n\n**%s**\n\n", mark, f.Severity, markdownText(f.Rule), markdownText(strings.TrimSpace(f.Headline())))
	item := func(lead, text string) {
		fmt.Fprintf(&b, "- %s %s\n", lead, markdownText(strings.TrimSuffix(text, ": ")))
	}
	if f.File != "" {
		item("**Where:**", f.Position()+": "+f.Label)
	}
	for _, related := range f.Related {
		item("Also:", related.Position()+": "+related.Message)
	}
	if f.Event != "" {
		item("The cluster would say:", f.Event)
	}
	for _, detail := range r.details(f) {
		item("Note:", detail)
	}
	for _, fix := range f.Fixes {
		item("**F"+strings.TrimPrefix(fixLabel(fix), "f")+"**", fix.Description)
	}
	return b.String()
}

func skipTable(skips []manifest.Skip) string {
	rows := [][]string{{"Path", "Reason"}}
	for _, skip := range skips {
		rows = append(rows, []string{skip.Path, skip.Reason})
	}
	return markdownTable(rows)
}

// markdownTable takes the first row as the header.
func markdownTable(rows [][]string) string {
	table := section{what: "row"}
	for i, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + markdownText(cell) + " |"
		}
		if i == 0 {
			line += "\n" + strings.Repeat("| --- ", len(row)) + "|"
		}
		table.add(line + "\n")
	}
	return table.String()
}

// htmlText escapes s for the inside of an HTML element, where Markdown's escapes do not apply.
func htmlText(s string) string {
	return strings.NewReplacer("@", "@&#8203;", "://", ":&#8203;//").Replace(html.EscapeString(term.Escape(s)))
}

// markdownText escapes s for the inside of a paragraph or a table cell.
func markdownText(s string) string {
	s = term.EscapeLines(strings.ReplaceAll(s, "\r\n", "\n"))
	var b strings.Builder
	for i, r := range s {
		switch {
		case r == '\n':
			b.WriteString("<br>")
		case r == '<':
			b.WriteString("&lt;")
		case r == '@':
			// GitHub finds mentions and addresses after it has undone escapes, so they are broken by a space of no width.
			b.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]|~&#$", r),
			r == ':' && strings.HasPrefix(s[i:], "://"),
			r == '.' && strings.HasSuffix(s[:i], "www"):
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
