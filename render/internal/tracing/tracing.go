// Package tracing has the tracers that the renderers share.
package tracing

import (
	"slices"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// Override returns a tracer of the fields below path, in a document that is laid over something else: a patch, or values.
func Override(document yamlfile.Document, path ...string) manifest.Tracer {
	return override{document, path}
}

type override struct {
	document yamlfile.Document
	path     manifest.Path
}

func (t override) Locate(path manifest.Path) manifest.Origin {
	return manifest.Origin{Span: manifest.Span(t.document.Locate(slices.Concat(t.path, path)...)), Layer: manifest.Override}
}

func (t override) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	edit, ok := t.document.Edit(slices.Concat(t.path, path), value)
	if !ok {
		return nil, false
	}
	return []manifest.Edit{{Span: manifest.Span(edit.Span), Text: edit.Text}}, true
}

// Fixed locates every field at one origin, and edits none.
type Fixed manifest.Origin

// Locate returns the origin.
func (f Fixed) Locate(manifest.Path) manifest.Origin { return manifest.Origin(f) }

// Edit reports false.
func (Fixed) Edit(manifest.Path, any) ([]manifest.Edit, bool) { return nil, false }
