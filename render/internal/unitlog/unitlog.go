// Package unitlog collects what went wrong, or was left out, while a unit was made.
package unitlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Log lists a unit's problems, what was left out of it, and the files that it was made from.
type Log struct {
	Problems []manifest.Problem
	Skips    []manifest.Skip
	Files    []string
}

// Fail records that the unit cannot be rendered as it is written.
func (l *Log) Fail(at manifest.Span, format string, args ...any) {
	l.Problems = append(l.Problems, manifest.Problem{Rule: manifest.RenderFailed, Message: fmt.Sprintf(format, args...), At: at})
}

// FailWith records an error of package yamlfile.
func (l *Log) FailWith(err error) {
	located := yamlfile.AsError(err)
	l.Fail(located.Span, "%s", located.Cause)
}

// Duplicates records keys that are set twice.
func (l *Log) Duplicates(duplicates []yamlfile.Duplicate) {
	for _, duplicate := range duplicates {
		l.Problems = append(l.Problems, manifest.Problem{
			Rule: manifest.DuplicateKey, Message: duplicate.String(), At: duplicate.At, Via: []manifest.Span{duplicate.Earlier},
		})
	}
}

// LeaveOut records that something the unit needs is not at hand, through no fault of its author.
func (l *Log) LeaveOut(at manifest.Span, format string, args ...any) {
	l.LeaveOutRemote(at, manifest.Remote{}, format, args...)
}

// LeaveOutRemote is LeaveOut for something that can be pulled.
func (l *Log) LeaveOutRemote(at manifest.Span, missing manifest.Remote, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	l.Problems = append(l.Problems, manifest.Problem{Rule: manifest.MissingDependency, Message: message, At: at})
	l.Skips = append(l.Skips, manifest.Skip{Path: at.File, Reason: message, Unchecked: true, Missing: missing})
}

// Add appends another log.
func (l *Log) Add(other Log) {
	l.Problems = append(l.Problems, other.Problems...)
	l.Skips = append(l.Skips, other.Skips...)
	l.Files = append(l.Files, other.Files...)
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
	return l.Skips
}

// Failed reports whether any of problems keeps a unit from rendering.
func Failed(problems []manifest.Problem) bool {
	return slices.ContainsFunc(problems, func(problem manifest.Problem) bool { return problem.Rule == manifest.RenderFailed })
}

// PullAdvice says how to get a chart that is not at hand. A repository that is not a web address is taken for an OCI registry,
// as Argo CD takes it.
func PullAdvice(repository, chart, version string) string {
	command := "helm pull " + chart + " --repo " + cmp.Or(repository, "URL")
	if repository != "" && !strings.HasPrefix(repository, "http://") && !strings.HasPrefix(repository, "https://") {
		command = "helm pull oci://" + strings.Trim(strings.TrimPrefix(repository, "oci://"), "/") + "/" + chart
	}
	if version != "" && version != "*" {
		command += " --version '" + version + "'"
	}
	return "run `" + command + " --destination DIR`, and pass --chart-dir DIR"
}
