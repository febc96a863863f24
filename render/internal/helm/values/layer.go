package values

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A Layer is one source of values: a document of a file, or a node that something else traces.
type Layer struct {
	Node   *yaml.Node
	Tracer manifest.Tracer

	// assignment is set if the layer sets one key. Node then only serves to locate that key.
	assignment *Assignment
	// prefix is the path from the root chart's values to those of owner.
	prefix   []string
	document *yamlfile.Document
	// owner is the chart whose values.yaml this is, or nil for what the user gave.
	owner *Chart
	// requestedAt is set if the document is in a read-only chart. It is shown in place of any line of the document.
	requestedAt manifest.Span
}

// FileLayer returns the layer for a document of a values file.
func FileLayer(document yamlfile.Document) Layer {
	return Layer{Node: document.Root, Tracer: tracing.Override(document), document: &document}
}

func (l Layer) editable() bool { return l.requestedAt.File == "" }

func (l Layer) locate(path []string) manifest.Span {
	if !l.editable() {
		return l.requestedAt
	}
	return l.Tracer.Locate(path).Span
}

func (l Layer) edit(path []string, node *yaml.Node) ([]manifest.Edit, bool) {
	if node == nil {
		return l.Tracer.Edit(path, nil)
	}
	return l.Tracer.Edit(path, node)
}

func (l Layer) layOver(t table) error {
	if l.assignment != nil {
		return l.assign(t)
	}
	over, ok := decode(l.Node).(table)
	if !ok {
		return &yamlfile.Error{Span: yamlfile.Span(l.locate(nil)), Cause: "values must be a map of keys to values"}
	}
	override(t, over)
	return nil
}

// rank says how close to the user the layer is, for a key of the chart that lies depth below the root.
func (l Layer) rank(depth int) manifest.Layer {
	switch {
	case !l.editable():
		return manifest.Base
	case l.owner == nil || len(l.prefix) < depth:
		return manifest.Override
	default:
		return manifest.Defaults
	}
}
