package helm

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// sources turns trails into spans of the files of one unit. It lives as long as the unit's objects.
type sources struct {
	// mu guards what is worked out on first use: documents, and the parsed text within recorder.
	mu        sync.Mutex
	recorder  *trace.Recorder
	stack     *values.Stack
	documents map[*trace.Source]*trace.Document
	readOnly  []readOnlySource
	// trial renders the unit again, to check an edit.
	trial func() (*rendering, error)
	// unreachable holds the changes for which no values were found. Such a search is the most costly, and several fixes repeat it.
	unreachable map[wantedChange]bool
}

// A readOnlySource is a packaged or pulled chart, which nobody edits. Findings in it are shown at the line that asks for it.
type readOnlySource struct {
	name string
	at   manifest.Span
}

func (s *sources) markReadOnly(name string, at manifest.Span) {
	if name != "" {
		s.readOnly = append(s.readOnly, readOnlySource{name, at})
	}
}

// requestedAt returns the line that asks for the read-only source that holds a file, or the zero span if the file can be edited.
func (s *sources) requestedAt(name string) manifest.Span {
	for _, source := range s.readOnly {
		if rest, ok := strings.CutPrefix(name, source.name); ok && (rest == "" || rest[0] == '/') {
			return source.at
		}
	}
	return manifest.Span{}
}

// visible returns a span unchanged, unless it lies in a read-only source. It then returns the line that asks for that source.
func (s *sources) visible(span manifest.Span) manifest.Span {
	if at := s.requestedAt(span.File); at.File != "" {
		return at
	}
	return span
}

func (s *sources) file(name string) manifest.Span { return s.visible(wholeFile(name)) }

func wholeFile(name string) manifest.Span { return manifest.Span{File: name, Line: 1, Column: 1} }

// span returns the span of length bytes at a position, as far as the end of its line.
func (s *sources) span(at trace.Pos, length int) manifest.Span {
	document, ok := s.documents[at.Source]
	if !ok {
		document = trace.NewDocument(at.Source.Text)
		if s.documents == nil {
			s.documents = map[*trace.Source]*trace.Document{}
		}
		s.documents[at.Source] = document
	}
	text, _, _ := strings.Cut(at.Source.Text[at.Offset:], "\n")
	span := manifest.Span{File: at.Source.Name}
	span.Line, span.Column = document.Position(at.Offset)
	span.EndLine, span.EndColumn = span.Line, span.Column+utf8.RuneCountInString(text[:min(length, len(text))])
	return span
}

// action returns the span of the action around a position, from its {{ to its }}.
func (s *sources) action(at trace.Pos) manifest.Span {
	at.Offset = max(0, strings.LastIndex(at.Source.Text[:min(at.Offset+2, len(at.Source.Text))], "{{"))
	inside, _, _ := strings.Cut(at.Source.Text[at.Offset:], "}}")
	return s.span(at, len(inside)+len("}}"))
}

// word returns the span of the name or chain of names around a position.
func (s *sources) word(at trace.Pos) manifest.Span {
	inWord := func(r rune) bool {
		return r == '.' || r == '$' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	before, after := at.Source.Text[:at.Offset], at.Source.Text[at.Offset:]
	end := len(at.Source.Text) - len(strings.TrimLeftFunc(after, inWord))
	at.Offset = len(strings.TrimRightFunc(before, inWord))
	return s.span(at, max(1, end-at.Offset))
}

// printedBy returns where the templates put what a trail leads to: its own text, or the action that printed it.
// length is that of the stretch of output.
func (s *sources) printedBy(trail trace.Trail, length int) (manifest.Span, bool) {
	if at := trail.Text; at.Source != nil {
		text, _, _ := strings.Cut(at.Source.Text[at.Offset:min(at.Offset+length+1, len(at.Source.Text))], "{{")
		return s.span(at, max(1, min(length, len(text)))), true
	}
	if len(trail.Actions) == 0 {
		return manifest.Span{}, false
	}
	// A helper that prints whatever it is handed says less than the action that handed it the key.
	for _, action := range trail.Actions {
		if action.Source == trail.Read.Source || trail.Read.Source == nil {
			return s.action(action), true
		}
	}
	return s.action(trail.Actions[len(trail.Actions)-1]), true
}

// origin returns where a person would change what a trail leads to.
func (s *sources) origin(trail trace.Trail, length int) (manifest.Origin, bool) {
	printed, ok := s.printedBy(trail, length)
	origin := manifest.Origin{Span: s.visible(printed)}
	via := origin.Span
	if place, set := s.stack.Locate(trail.Values); len(trail.Values) > 0 && set {
		origin.Span, origin.Layer = place.Span(trail.Offset), place.Rank
	} else if len(trail.Actions) > 0 {
		via = s.visible(s.action(trail.Actions[len(trail.Actions)-1]))
	}
	if via.File != origin.File || via.Line != origin.Line {
		origin.Via = []manifest.Span{via}
	}
	return origin, ok
}
