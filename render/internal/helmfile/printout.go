package helmfile

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A printout is what a template printed, with the means to trace it to the template's text and to the state values.
type printout struct {
	template.HelmfileResult
	text string
	// source is the template, which starts on firstLine of its file.
	source    *trace.Source
	firstLine int
	// values are the state values that the template was given.
	values tracing.Value

	// mu guards what the recorder parses on first use.
	mu sync.Mutex
}

func (p *printout) trails(from, to int) []trace.Trail {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.Recorder.Follow(p.Output, from, max(to, from+1))
}

// offsets returns the bytes of the printout that a span of it covers.
func (p *printout) offsets(span manifest.Span) (from, to int) {
	positions := trace.NewDocument(p.text)
	return positions.Offset(span.Line, span.Column), positions.Offset(span.EndLine, span.EndColumn)
}

// span returns the span of length bytes of a template, as far as the end of the line.
func (p *printout) span(at trace.Pos, length int) manifest.Span {
	line, _, _ := strings.Cut(at.Source.Text[at.Offset:], "\n")
	span := manifest.Span{File: at.Source.Name}
	span.Line, span.Column = p.position(at)
	span.EndLine, span.EndColumn = span.Line, span.Column+utf8.RuneCountInString(line[:min(length, len(line))])
	return span
}

func (p *printout) position(at trace.Pos) (line, column int) {
	line, column = trace.NewDocument(at.Source.Text).Position(at.Offset)
	if at.Offset == len(at.Source.Text) && strings.HasSuffix(at.Source.Text, "\n") {
		line, column = line+1, 1
	}
	if at.Source == p.source {
		line += p.firstLine - 1
	}
	return line, column
}

// action returns the span of the action around a position, from its {{ to its }}.
func (p *printout) action(at trace.Pos) manifest.Span {
	text := at.Source.Text
	if start := strings.LastIndex(text[:min(at.Offset+len("{{"), len(text))], "{{"); start >= 0 {
		at.Offset = start
	}
	inside, _, _ := strings.Cut(text[at.Offset:], "}}")
	return p.span(at, len(inside)+len("}}"))
}

// written returns the template's text, or the action, that printed some bytes.
func (p *printout) written(from, to int) manifest.Span {
	for _, trail := range p.trails(from, to) {
		if len(trail.Actions) > 0 && (trail.Text.Source == nil || trail.Altered) {
			return p.action(trail.Actions[0])
		}
		if trail.Text.Source != nil {
			return p.span(trail.Text, to-from)
		}
	}
	return manifest.Span{File: p.source.Name, Line: p.firstLine, Column: 1}
}

// stateValue returns the last of the state values that went into some bytes.
func (p *printout) stateValue(from, to int) (tracing.Value, bool) {
	for _, trail := range slices.Backward(p.trails(from, to)) {
		if len(trail.Values) > 0 && yamlfile.Lookup(p.values.Node, trail.Values...) != nil {
			return p.values.Field(trail.Values...), true
		}
	}
	return tracing.Value{}, false
}

// A printedDocument traces the fields of one YAML document in a printout.
type printedDocument struct {
	*printout
	document yamlfile.Document
}

// Locate returns the line of the state value that supplied a field, or else the template's line.
func (d printedDocument) Locate(path manifest.Path) manifest.Origin {
	from, to := d.offsets(manifest.Span(d.document.Locate(path...)))
	written := d.written(from, to)
	value, ok := d.stateValue(from, to)
	if !ok {
		return manifest.Origin{Span: written, Layer: manifest.Override}
	}
	origin := value.Tracer.Locate(nil)
	origin.Layer, origin.Via = manifest.Override, append(slices.Clip(origin.Via), written)
	return origin
}

// Edit changes the state value that a field is printed from, or else the template's own text.
func (d printedDocument) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	key, node, steps := yamlfile.Nearest(d.document.Root, path)
	isNewScalar := steps == len(path) && node.Kind == yaml.ScalarNode && value != nil
	if source, ok := d.copiedFrom(node); ok && isNewScalar && yamlfile.String(d.values.Node, source...) == node.Value {
		return d.values.Tracer.Edit(source, value)
	}
	// A key that comes from the state values was printed by toYaml, and so was all that lies below it.
	if source, ok := d.copiedFrom(key); ok && source[len(source)-1] == key.Value {
		return d.values.Tracer.Edit(source.Field(path[steps:]...), value)
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 && steps < len(path) {
		member := node.Content[0]
		if source, ok := d.copiedFrom(member); ok && source[len(source)-1] == member.Value {
			return d.values.Tracer.Edit(source[:len(source)-1].Field(path[steps:]...), value)
		}
	}
	edit, ok := d.document.Edit(path, value)
	if !ok {
		return nil, false
	}
	span, ok := d.inTemplate(d.offsets(manifest.Span(edit.Span)))
	if !ok {
		return nil, false
	}
	return []manifest.Edit{{Span: span, Text: edit.Text}}, true
}

// copiedFrom returns the path of the one state value that a key or a scalar was printed from.
func (d printedDocument) copiedFrom(node *yaml.Node) (manifest.Path, bool) {
	if node == nil || node.Kind != yaml.ScalarNode {
		return nil, false
	}
	trails := d.trails(trace.NewDocument(d.text).Extent(node))
	if len(trails) != 1 || len(trails[0].Values) == 0 || yamlfile.Lookup(d.values.Node, trails[0].Values...) == nil {
		return nil, false
	}
	return trails[0].Values, true
}

// inTemplate returns where a stretch of the printout stands in the template, if it is the template's own text.
// An empty stretch is placed by the byte before it, or else by the byte after it.
func (p *printout) inTemplate(from, to int) (manifest.Span, bool) {
	for _, before := range []int{min(from, 1), 0} {
		start, end := from, to
		if from == to {
			start, end = from-before, min(from-before+1, len(p.text))
		}
		trails := p.trails(start, end)
		if len(trails) != 1 || trails[0].Text.Source != p.source || len(trails[0].Actions) > 0 {
			continue
		}
		offset := trails[0].Text.Offset + from - start
		span := manifest.Span{File: p.source.Name}
		span.Line, span.Column = p.position(trace.Pos{Source: p.source, Offset: offset})
		span.EndLine, span.EndColumn = p.position(trace.Pos{Source: p.source, Offset: offset + to - from})
		return span, true
	}
	return manifest.Span{}, false
}

// A printedString traces a string that helmfile has expanded, such as the value of an entry of setTemplate.
type printedString struct {
	*printout
	// field is the string before it was expanded.
	field tracing.Value
}

// Locate returns the line of the state value that went into the string, or else the string's own.
func (s printedString) Locate(manifest.Path) manifest.Origin {
	value, ok := s.stateValue(0, len(s.text))
	if !ok {
		return s.field.Tracer.Locate(nil)
	}
	origin := value.Tracer.Locate(nil)
	origin.Via = append(slices.Clip(origin.Via), s.field.Span())
	return origin
}

// Edit changes the state value, if the string is that and nothing more.
func (s printedString) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	source, ok := s.stateValue(0, len(s.text))
	if !ok || len(path) > 0 || value == nil || source.Text() != s.text {
		return nil, false
	}
	return source.Tracer.Edit(nil, value)
}
