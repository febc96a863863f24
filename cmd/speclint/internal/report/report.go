// Package report writes what a run found, in one file for each format. Text from a manifest stays text in all of them.
package report

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// A Format is a way to write a run.
type Format struct {
	Name  string
	Write func(io.Writer, *Run) error
}

// Formats returns all formats, the default first.
func Formats() []Format {
	return []Format{
		{"text", writeText},
		{"json", func(w io.Writer, run *Run) error { return JSON(w, run.Report) }},
		{"sarif", writeSARIF},
		{"github", writeGitHub},
		{"gitlab", writeGitLab},
		{"junit", writeJUnit},
		{"markdown", writeMarkdown},
	}
}

// A Run is a report, with what the formats need to know beside it.
type Run struct {
	*lint.Report
	// Units were linted, and Policies has the rules that they were linted by.
	Units    []*manifest.Unit
	Policies *lint.Policies
	// FailOn is the least severity that fails the run, or empty if none does.
	FailOn finding.Severity
	// Dir is what spans are relative to, and Root is the repository's root. Both are absolute.
	Dir, Root string
	// ReadFile returns a source file by the name that spans give it.
	ReadFile func(name string) ([]byte, error)
	// Version is speclint's.
	Version string
	// Verbose shows notes and skipped files in the text format.
	Verbose bool
	Palette term.Palette
	// Columns is the width of the terminal, at which text wraps, or 0 if it goes elsewhere.
	Columns int
	// Warn tells the user what a format had to leave out.
	Warn func(message string)

	lines map[string][]string
}

// line returns a line of a source file, if the file can be read and has that line.
func (r *Run) line(file string, number int) (string, bool) {
	lines, known := r.lines[file]
	if !known {
		if data, err := r.ReadFile(file); err == nil {
			lines = strings.Split(yamlfile.Text(data), "\n")
		}
		if r.lines == nil {
			r.lines = map[string][]string{}
		}
		r.lines[file] = lines
	}
	if number < 1 || number > len(lines) {
		return "", false
	}
	return lines[number-1], true
}

// firstLine cuts a span down to its first line, and gives it every bound.
// GitHub shows a finding on a pull request only if all of its lines are in the diff.
func (r *Run) firstLine(span manifest.Span) manifest.Span {
	cut := manifest.Span{File: span.File, Line: max(span.Line, 1), Column: max(span.Column, 1), EndColumn: span.EndColumn}
	cut.EndLine = cut.Line
	if span.EndLine != cut.Line || span.EndColumn <= cut.Column {
		text, _ := r.line(span.File, cut.Line)
		cut.EndColumn = max(len([]rune(text))+1, cut.Column)
	}
	return cut
}

// fromRoot returns a file's path from the repository's root, which is how code hosts name it.
func (r *Run) fromRoot(file string) string {
	path := filepath.FromSlash(file)
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.Dir, path)
	}
	if relative, err := filepath.Rel(r.Root, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// fromDir returns a file's path from the working directory, which is how spans name it.
func fromDir(file string) string { return file }

// mostSevereFirst orders findings for a reader that may keep only the first few.
func mostSevereFirst(findings []finding.Finding) []finding.Finding {
	order := []finding.Severity{finding.Error, finding.Warning, finding.Note}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b finding.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}

// details returns a finding's details, and where it arose if its files do not make that plain.
func (r *Run) details(f *finding.Finding) []string {
	lines := slices.Clone(f.Details)
	hasFinding := func(e lint.Environment) bool { return slices.Contains(f.Environments, e.Name) }
	deployed := slices.ContainsFunc(r.Summary.Environments, hasFinding)
	switch {
	case deployed && len(f.Environments) > 1:
		// The environments say where it arose. Each has a unit of its own for the same release.
		return append(lines, "in environments "+firstFew(f.Environments))
	case deployed:
		lines = append(lines, "in environment "+f.Environments[0])
	case f.Target != "":
		lines = append(lines, "in target "+f.Target)
	}
	if n := len(f.Units); n > 1 || n == 1 && !showsUnit(f, f.Units[0]) {
		lines = append(lines, "in "+firstFew(f.Units))
	}
	return lines
}

// firstFew lists the first of names, and counts the rest.
func firstFew(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// showsUnit reports whether one of a finding's places lies under the unit's path.
func showsUnit(f *finding.Finding, unit string) bool {
	within := func(file string) bool { return unit == "." || file == unit || strings.HasPrefix(file, unit+"/") }
	return within(f.File) || slices.ContainsFunc(f.Related, func(r finding.Related) bool { return within(r.File) })
}

func fixes(f *finding.Finding) []string {
	lines := make([]string, len(f.Fixes))
	for i, fix := range f.Fixes {
		lines[i] = fixLabel(fix) + " " + fix.Description
	}
	return lines
}

func fixLabel(fix finding.Fix) string {
	if fix.Checked {
		return "fix (checked):"
	}
	return "fix:"
}

// describe returns all that a finding says, as escaped lines, for a format that has one field for it.
// name gives a file the name that the format has for it.
func (r *Run) describe(f *finding.Finding, name func(file string) string) string {
	lines := []string{f.Message}
	for _, related := range f.Related {
		related.File = name(related.File)
		lines = append(lines, strings.TrimSuffix(related.Position()+": "+related.Message, ": "))
	}
	lines = slices.Concat(lines, r.details(f), fixes(f))
	for i, line := range lines {
		lines[i] = term.Escape(line)
	}
	return strings.Join(lines, "\n")
}
