package manifest

import "github.com/speclint/speclint/internal/yamlfile"

// A Span is a stretch of a source file. Lines and columns start at 1, columns count Unicode code points, and
// EndColumn is the first column past the end. File uses forward slashes and is relative to the working directory.
type Span struct {
	File      string `json:"path"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
	EndColumn int    `json:"endColumn,omitempty"`
}

// Position writes the start of the span as editors read it: file:line:column, as far as those are known.
func (s Span) Position() string { return yamlfile.Span(s).Position() }

// A Layer says how close to its user a source is. Of a finding's causes, the one in the highest layer is shown first.
type Layer int

// The layers, from the farthest to the closest.
const (
	Base     Layer = iota // a template, a kustomize base or a plain manifest
	Defaults              // a chart's own values
	Override              // a -f file, a parent chart's values, or a kustomize patch or transformer entry
)

// An Origin is where a person would change a field.
type Origin struct {
	Span
	Layer Layer
	// Via lists what the value passed through on its way to the object, such as the template line that printed it.
	Via []Span
}

// Tracer returns what locates and edits the object's fields.
func (o *Object) Tracer() Tracer { return o.tracer }

// An Edit replaces the text of a span. An empty span inserts. Text has \n for line breaks, whatever the file has.
type Edit struct {
	Span
	Text string `json:"text"`
}
