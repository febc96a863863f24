// Package unitlog collects what went wrong, or was left out, while a unit was made.
package unitlog

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Log lists a unit's problems, what was left out of it, and the files that it was made from.
type Log struct {
	Problems []manifest.Problem
	Skips    []manifest.Skip
	Files    []string
	Remotes  []manifest.Remote

	pulled pulledSources
}

// Fail records that the unit cannot be rendered as it is written.
func (l *Log) Fail(at manifest.Span, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	l.Problems = append(l.Problems, manifest.Problem{Rule: manifest.RenderFailed, Message: redact.URLs(message), At: at})
	if redact.URLs(message) != message {
		l.Formerly(message)
	}
}

// FailWith records an error of package yamlfile.
func (l *Log) FailWith(err error) {
	located := yamlfile.AsError(err)
	l.Fail(manifest.Span(located.Span), "%s", located.Cause)
}

// Duplicates records keys that are set twice.
func (l *Log) Duplicates(duplicates []yamlfile.Duplicate) {
	for _, duplicate := range duplicates {
		l.Problems = append(l.Problems, manifest.Problem{
			Rule: manifest.DuplicateKey, Message: duplicate.String(),
			At: manifest.Span(duplicate.At), Via: []manifest.Span{manifest.Span(duplicate.Earlier)},
			Labels: map[manifest.Span]string{manifest.Span(duplicate.Earlier): yamlfile.OtherDuplicate},
		})
	}
}

// LeaveOut records that something the unit needs is not at hand, through no fault of its author.
func (l *Log) LeaveOut(at manifest.Span, format string, args ...any) {
	l.LeaveOutRemote(at, manifest.Remote{}, format, args...)
}

// Add appends another log.
func (l *Log) Add(other Log) {
	l.Problems = append(l.Problems, other.Problems...)
	l.Skips = append(l.Skips, other.Skips...)
	l.Files = append(l.Files, other.Files...)
	l.Remotes = append(l.Remotes, other.Remotes...)
	l.pulled = append(l.pulled, other.pulled...)
}

// AddUnit appends the log of a unit that has become part of this one.
func (l *Log) AddUnit(unit *manifest.Unit, skips []manifest.Skip) {
	l.Add(Log{Problems: unit.Problems, Skips: skips, Files: unit.Files, Remotes: unit.Remotes})
}

// Into adds the log to a unit, with each problem and file once, and returns the skips.
func (l *Log) Into(unit *manifest.Unit) []manifest.Skip {
	type identity struct {
		at      manifest.Span
		message string
	}
	seen := map[identity]bool{}
	unit.Problems = slices.DeleteFunc(append(unit.Problems, l.Problems...), func(problem manifest.Problem) bool {
		id := identity{problem.At, problem.Message}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
	unit.Files = append(unit.Files, l.Files...)
	slices.Sort(unit.Files)
	unit.Files = slices.Compact(unit.Files)
	unit.Remotes = append(unit.Remotes, l.Remotes...)
	if len(l.pulled) > 0 {
		l.moveOutOfPulled(unit)
	}
	return l.Skips
}

// Failed reports whether any of problems keeps a unit from rendering.
func Failed(problems []manifest.Problem) bool {
	return slices.ContainsFunc(problems, func(problem manifest.Problem) bool { return problem.Rule == manifest.RenderFailed })
}
