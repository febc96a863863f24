package report

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// writeText writes findings with the source lines that they are about, for people.
func writeText(w io.Writer, run *Run) error {
	t := &text{Run: run}
	for i := range run.Findings {
		if f := &run.Findings[i]; f.Severity != finding.Note || run.Verbose {
			t.finding(f)
		}
	}
	if run.Verbose && len(run.Summary.Skipped) > 0 {
		for _, skip := range run.Summary.Skipped {
			t.sentence(t.Palette.Paint(term.Faint, "skipped "), term.Escape(skip.Path+": "+skip.Reason))
		}
		t.print()
	}
	t.sentence(run.tally(t.Palette, !run.Verbose))
	for _, line := range run.omissions(!run.Verbose) {
		t.sentence(t.Palette.Paint(term.Faint, line))
	}
	_, err := t.out.WriteTo(w)
	return err
}

type text struct {
	*Run
	out bytes.Buffer
	// gutter is the width of the current finding's line numbers.
	gutter int
}

// A mark is a place with its part in the problem.
type mark struct {
	manifest.Span
	label string
	style term.Style
}

const frameStyle = term.BoldBlue

func (t *text) print(parts ...string) {
	t.out.WriteString(strings.TrimRight(strings.Join(parts, ""), " "))
	t.out.WriteByte('\n')
}

// framed prints a line that starts at the right edge of the gutter.
func (t *text) framed(frame string, parts ...string) {
	t.print(strings.Repeat(" ", t.gutter), t.Palette.Paint(frameStyle, frame), " ", strings.Join(parts, ""))
}

func (t *text) finding(f *finding.Finding) {
	style := draw.SeverityStyle(f.Severity)
	label := term.Escape(string(f.Severity) + "[" + f.Rule + "]")
	t.sentence(t.Palette.Paint(style, label), t.Palette.Paint(term.Bold, ": "+term.Escape(f.Headline())))

	marks := []mark{{f.Span, f.Label, style}}
	for _, related := range f.Related {
		marks = append(marks, mark{related.Span, related.Message, frameStyle})
	}
	t.gutter = 2
	for _, m := range marks {
		t.gutter = max(t.gutter, len(strconv.Itoa(m.Line)))
	}
	arrow := "-->"
	for _, group := range snippets(marks) {
		t.snippet(arrow, group)
		arrow = ":::"
	}

	if f.Event != "" {
		t.remark(term.Escape(f.Event))
	}
	for _, line := range t.details(f) {
		t.remark(term.Escape(line))
	}
	for _, fix := range f.Fixes {
		t.remark(t.Palette.Paint(term.BoldGreen, fixLabel(fix)) + " " + term.Escape(fix.Description))
	}
	t.print()
}

func (t *text) remark(sentence string) { t.beside(" =", "", sentence) }

// beside prints a sentence that wraps to the right of the frame and of lead.
func (t *text) beside(frame, lead, sentence string) {
	prefix := strings.Repeat(" ", t.gutter) + t.Palette.Paint(frameStyle, frame) + " " + lead
	t.print(term.Hang(prefix, sentence, min(term.Width(prefix), t.Columns/2), t.Columns))
}

// sentence prints a line that starts at the left edge.
func (t *text) sentence(parts ...string) {
	t.print(term.Hang("", strings.Join(parts, ""), 2, t.Columns))
}

// snippets groups marks by file, each group in order of line. The primary mark, which is the first, stays first: what lies
// above it in its file makes a group of its own.
func snippets(marks []mark) [][]mark {
	primary := marks[0]
	above := func(m mark) bool { return m.File == primary.File && m.Line < primary.Line }
	var groups [][]mark
	for _, m := range marks {
		i := slices.IndexFunc(groups, func(group []mark) bool { return group[0].File == m.File && above(group[0]) == above(m) })
		if i >= 0 {
			groups[i] = append(groups[i], m)
		} else if m.File != "" {
			groups = append(groups, []mark{m})
		}
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b mark) int { return a.Line - b.Line })
	}
	return groups
}

// snippet prints marks of one file, under the position of the first.
func (t *text) snippet(arrow string, marks []mark) {
	t.framed(arrow, term.Escape(marks[0].Position()))
	previous, shown := 0, ""
	for _, m := range marks {
		line, ok := t.line(m.File, m.Line)
		if !ok {
			if m.label != "" {
				t.remark(term.Escape(m.Position() + ": " + m.label))
			}
			continue
		}
		code, indent := excerpt(line, m.Column, cmp.Or(t.Columns, 180)-t.gutter-3)
		switch {
		case previous == 0:
			t.framed(" |")
		case m.Line > previous+1:
			t.framed(" :")
		}
		if m.Line != previous || code != shown {
			number := strconv.Itoa(m.Line)
			t.print(t.Palette.Paint(frameStyle, strings.Repeat(" ", t.gutter-len(number))+number+" |"), " ", code)
		}
		t.beside(" |", strings.Repeat(" ", indent)+t.Palette.Paint(m.style, "^")+" ", t.Palette.Paint(m.style, term.Escape(m.label)))
		previous, shown = m.Line, code
	}
}

// excerpt returns a source line as it is shown, and the number of cells before the given column. Without a column, that is
// the line's indentation. A line of more than room characters is cut down to the part around the column.
func excerpt(line string, column, room int) (code string, indent int) {
	room = max(room, 20)
	at := byteOffset(line, column-1)
	if column < 1 {
		at = len(line) - len(strings.TrimLeft(line, " \t"))
	}
	head, tail := line[:at], line[at:]
	before, after := utf8.RuneCountInString(head), utf8.RuneCountInString(tail)
	if before+after > room && before > room/2 {
		head = "…" + head[byteOffset(head, before-room/4):]
	}
	if left := room - utf8.RuneCountInString(head); after > left {
		tail = tail[:byteOffset(tail, left-1)] + "…"
	}
	show := func(s string) string { return term.Escape(strings.ReplaceAll(s, "\t", "    ")) }
	return show(head + tail), term.Width(show(head))
}

// byteOffset returns where a text goes on after some characters. A line can have megabytes, so it is not copied as runes.
func byteOffset(text string, characters int) int {
	for offset := range text {
		if characters <= 0 {
			return offset
		}
		characters--
	}
	return len(text)
}
