package helm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/manifest"
)

// A printout is one document of what a template printed.
type printout struct {
	*sources
	output trace.Value
	// file is the template's name, and offset is where in its output the document's text starts.
	file   string
	offset int
	text   string
	// document indexes text, once a position in it is asked for.
	document *trace.Document
}

func (p *printout) positions() *trace.Document {
	if p.document == nil {
		p.document = trace.NewDocument(p.text)
	}
	return p.document
}

// trails returns the trails of a range of bytes in the document.
func (p *printout) trails(from, to int) []trace.Trail {
	return p.recorder.Follow(p.output, p.offset+from, p.offset+to)
}

// traceProblem moves a problem from its place in the output to the line that printed it. It reports false for a
// duplicate key that the user can do nothing about.
func (p *printout) traceProblem(problem manifest.Problem) (manifest.Problem, bool) {
	from := min(p.positions().Offset(problem.At.Line, problem.At.Column), len(p.text)-1)
	if problem.Rule == manifest.DuplicateKey {
		return p.traceDuplicate(problem, from)
	}
	line, _, _ := strings.Cut(p.text[p.positions().Offset(problem.At.Line, 1):], "\n")
	line = strings.TrimSpace(line)
	if problem.At.Line > 0 && line != "" {
		problem.Message += fmt.Sprintf("; the template printed %.120q", line)
	}
	problem.At, problem.Via = wholeFile(p.file), nil
	// The template is to blame for what it makes of a value, so the value's own line is only related.
	for _, trail := range p.trails(from, from+1) {
		if printed, ok := p.printedBy(trail, 1); ok {
			origin, _ := p.origin(trail, 1)
			problem.At, problem.Via = printed, origin.Via
			if origin.Layer > manifest.Base {
				problem.Via = nil
				relate(&problem, origin.Span, "is the value that the template printed")
			}
		}
	}
	return p.moveToEditable(problem), true
}

func (p *printout) traceDuplicate(problem manifest.Problem, from int) (manifest.Problem, bool) {
	length := problem.At.EndColumn - problem.At.Column
	earlier := p.positions().Offset(problem.Via[0].Line, problem.Via[0].Column)
	first, last := p.originOf(earlier, earlier+length), p.originOf(from, from+length)
	if first.Layer > last.Layer {
		first, last = last, first
	}
	problem.At, problem.Via = last.Span, slices.Concat([]manifest.Span{first.Span}, first.Via, last.Via)
	problem.Labels = map[manifest.Span]string{first.Span: yamlfile.OtherDuplicate}
	problem.Via = slices.Compact(slices.DeleteFunc(problem.Via, func(span manifest.Span) bool { return span == last.Span }))
	return problem, last.Layer > manifest.Base || p.requestedAt(p.file).File == ""
}

// originOf returns the origin of some bytes of the document. Where several things went into them, as a repository and a
// tag do into an image, that is the one closest to the user, and of those the last.
func (p *printout) originOf(from, to int) manifest.Origin {
	best, found := manifest.Origin{Span: p.sources.file(p.file)}, false
	for _, trail := range p.trails(from, to) {
		origin, ok := p.origin(trail, to-from)
		if ok && (!found || origin.Layer > best.Layer || origin.Layer == best.Layer && origin.Layer > manifest.Base) {
			best, found = origin, true
		}
	}
	return best
}
