package unitlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// Lacks returns the skip for something that is not at hand, with the remedy if it can be pulled. missing may be the zero value.
func Lacks(path string, missing manifest.Remote, reason string) manifest.Skip {
	if missing.Kind != "" {
		reason += "; run `speclint pull`"
	}
	return manifest.Skip{Path: path, Reason: redact.URLs(reason), Unchecked: true, Missing: missing}
}

// LeaveOutRemote is LeaveOut for something that can be pulled.
func (l *Log) LeaveOutRemote(at manifest.Span, missing manifest.Remote, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	skip := Lacks(at.File, missing, message)
	l.Skips = append(l.Skips, skip)
	l.Problems = append(l.Problems, manifest.Problem{Rule: manifest.MissingDependency, Message: skip.Reason, At: at})
	l.Formerly(message)
}

// Formerly says how baselines know the problem that was recorded last.
func (l *Log) Formerly(message string) { l.Problems[len(l.Problems)-1].FormerMessage = message }

// HelmPullAdvice says how to get a chart by hand. It is no longer shown, but is part of the messages that baselines know.
func HelmPullAdvice(repository, chart, version string) string {
	command := "helm pull " + chart + " --repo " + cmp.Or(repository, "URL")
	if repository != "" && !strings.HasPrefix(repository, "http://") && !strings.HasPrefix(repository, "https://") {
		command = "helm pull oci://" + strings.Trim(strings.TrimPrefix(repository, "oci://"), "/") + "/" + chart
	}
	if version != "" && version != "*" {
		command += " --version '" + version + "'"
	}
	return "run `" + command + " --destination DIR`, and pass --chart-dir DIR"
}

// Use records that the unit is made from a remote, or would be if that had been pulled.
func (l *Log) Use(remote manifest.Remote) {
	if remote.Kind != "" {
		l.Remotes = append(l.Remotes, remote)
	}
}

// ShowAt has whatever lies in a pulled file or directory, which nobody edits, shown at the line that asks for it.
func (l *Log) ShowAt(name string, at manifest.Span) {
	l.pulled = append(l.pulled, pulledSource{name, at})
}

type pulledSource struct {
	name string
	at   manifest.Span
}

type pulledSources []pulledSource

// visible returns the line that stands for a span. One pulled source may be asked for by a line of another.
func (sources pulledSources) visible(span manifest.Span) manifest.Span {
	for range sources {
		i := slices.IndexFunc(sources, func(s pulledSource) bool { return strings.HasPrefix(span.File+"/", s.name+"/") })
		if i < 0 {
			break
		}
		span = sources[i].at
	}
	return span
}

// moveOutOfPulled shows the unit's objects and problems, and the log's skips, at lines of the repository.
func (l *Log) moveOutOfPulled(unit *manifest.Unit) {
	visibleFile := func(name string) string { return l.pulled.visible(manifest.Span{File: name}).File }
	unit.Objects = slices.Clone(unit.Objects) // units that are alike share them
	for i, object := range unit.Objects {
		unit.Objects[i] = object.TracedBy(pulledTracer{object, l.pulled})
		unit.Objects[i].File = visibleFile(object.File)
	}
	// A key that someone else's file sets twice is not the user's to mend.
	unit.Problems = slices.DeleteFunc(unit.Problems, func(problem manifest.Problem) bool {
		return tree.IsPulledName(problem.At.File) && (problem.Rule == manifest.DuplicateKey || problem.Rule == manifest.UnusedValue)
	})
	for i := range unit.Problems {
		problem := &unit.Problems[i]
		if at := l.pulled.visible(problem.At); at != problem.At {
			problem.Message += " (in " + problem.At.Position() + ")"
			problem.At = at
		}
		problem.Via = withoutPulled(problem.Via)
	}
	for i := range l.Skips {
		l.Skips[i].Path = visibleFile(l.Skips[i].Path)
	}
}

func withoutPulled(spans []manifest.Span) []manifest.Span {
	return slices.DeleteFunc(slices.Clone(spans), func(span manifest.Span) bool { return tree.IsPulledName(span.File) })
}

// A pulledTracer traces an object that comes, at least in part, from pulled files.
type pulledTracer struct {
	object  *manifest.Object
	sources pulledSources
}

// Locate implements manifest.Tracer.
func (t pulledTracer) Locate(path manifest.Path) manifest.Origin {
	origin := t.object.Locate(path)
	if tree.IsPulledName(origin.File) {
		origin.Span, origin.Layer = t.sources.visible(origin.Span), manifest.Base
	}
	origin.Via = withoutPulled(origin.Via)
	return origin
}

// Edit implements manifest.Tracer.
func (t pulledTracer) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	edits, ok := t.object.Edit(path, value)
	if slices.ContainsFunc(edits, func(edit manifest.Edit) bool { return tree.IsPulledName(edit.File) }) {
		return nil, false
	}
	return edits, ok
}
