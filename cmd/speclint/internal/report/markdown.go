package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
)

// markdownTableSize bounds each of the four tables, because GitHub drops a job summary of over 1 MiB.
const markdownTableSize = 240 << 10

// writeMarkdown writes a page for a job summary or a comment.
func writeMarkdown(w io.Writer, run *Run) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## speclint\n\n%s\n", markdownText(run.tally(term.Palette{}, false)))
	for _, line := range run.omissions(false) {
		fmt.Fprintf(&out, "\n%s\n", markdownText(line))
	}

	header := []string{"Severity", "Rule", "Where", "Finding"}
	serious, notes := [][]string{header}, [][]string{header}
	for _, f := range mostSevereFirst(run.Findings) {
		row := []string{string(f.Severity), f.Rule, f.Position(), run.describe(&f, fromDir)}
		if f.Severity == finding.Note {
			notes = append(notes, row)
		} else {
			serious = append(serious, row)
		}
	}
	if len(serious) > 1 {
		fmt.Fprintf(&out, "\n%s", markdownTable(serious))
	}
	if len(notes) > 1 {
		fmt.Fprintf(&out, "\n<details><summary>%s</summary>\n\n%s\n</details>\n", term.Count(len(notes)-1, "note"), markdownTable(notes))
	}
	if unchecked := run.unchecked(); len(unchecked) > 0 {
		rows := [][]string{{"Path", "Reason"}}
		for _, skip := range unchecked {
			rows = append(rows, []string{skip.Path, skip.Reason})
		}
		fmt.Fprintf(&out, "\n### Not checked\n\n%s", markdownTable(rows))
	}
	if len(run.Workloads) > 0 {
		rows := draw.Scenarios(run.Workloads, term.Palette{})
		fmt.Fprintf(&out, "\n### Workloads by scenarios\n\n%s\n%s\n", markdownTable(rows), draw.Legend(term.Palette{}))
		for _, line := range draw.Assumptions(run.Workloads) {
			fmt.Fprintf(&out, "\n%s\n", markdownText(line))
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// markdownTable takes the first row as the header.
func markdownTable(rows [][]string) string {
	var b strings.Builder
	for i, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + markdownText(cell) + " |"
		}
		if b.Len()+len(line) > markdownTableSize {
			fmt.Fprintf(&b, "\nLeft out for size: %s. The JSON format has them all.\n", term.Count(len(rows)-i, "row"))
			break
		}
		b.WriteString(line + "\n")
		if i == 0 {
			b.WriteString(strings.Repeat("| --- ", len(row)) + "|\n")
		}
	}
	return b.String()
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
