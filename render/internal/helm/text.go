package helm

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// originInText locates a field of the YAML that a rendered string holds, such as an Application's values. f is the
// string, and path[steps] is the step that leads into it.
func (t *tracer) originInText(f field, path manifest.Path, steps int) manifest.Origin {
	if key, ok := t.textKey(f); ok {
		place, _ := t.stack.Locate(key)
		return manifest.Origin{Span: place.SpanInText(path[steps:]), Layer: place.Rank}
	}
	if f.node.Style&yaml.LiteralStyle == 0 {
		return t.scalarOrigin(f)
	}
	return t.originOf(t.extentInText(path))
}

// textKey returns the values key whose string a rendered string is, unchanged.
func (t *tracer) textKey(f field) ([]string, bool) {
	for _, trail := range t.trails(t.positions().Extent(f.node)) {
		if len(trail.Values) > 0 && t.holds(trail.Values, f.node) {
			return trail.Values, true
		}
	}
	return nil, false
}

// extentInText returns the bytes of the printout that stand for a field inside a block of text.
func (t *tracer) extentInText(path manifest.Path) (from, to int) {
	span := t.printed.Locate(path)
	return t.positions().Offset(span.Line, span.Column), t.positions().Offset(span.EndLine, span.EndColumn)
}

// editInText edits the values key that a scalar inside a block of text was printed from.
func (t *tracer) editInText(f field, path manifest.Path, steps int, value *yaml.Node) ([]manifest.Edit, bool) {
	documents, _ := yamlfile.Parse("", []byte(f.node.Value), yamlfile.Limits{}) // whoever read the text has reported its faults
	if len(documents) != 1 || value == nil || f.node.Style&yaml.LiteralStyle == 0 {
		return nil, false
	}
	old := yamlfile.Lookup(documents[0].Root, path[steps+1:]...)
	trails := t.trails(t.extentInText(path))
	if old == nil || old.Kind != yaml.ScalarNode || len(trails) != 1 || len(trails[0].Values) == 0 || !t.holds(trails[0].Values, old) {
		return nil, false
	}
	return t.stack.Edit(trails[0].Values, nil, value)
}
