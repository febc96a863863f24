package kustomize

import (
	"encoding/json"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A place is a field of a kustomization or of a patch: a document and a path within it.
type place struct {
	document yamlfile.Document
	path     []string
}

func (p place) field(keys ...string) place { return place{p.document, slices.Concat(p.path, keys)} }
func (p place) index(i int) place          { return p.field(strconv.Itoa(i)) }
func (p place) node() *yaml.Node           { return yamlfile.Lookup(p.document.Root, p.path...) }
func (p place) span() manifest.Span        { return manifest.Span(p.document.Locate(p.path...)) }

// decode stores the field as kustomize would read it. What it cannot read, kustomize will refuse.
func (p place) decode(into any) {
	if node := p.node(); node != nil {
		_ = json.Unmarshal(yamlfile.AppendJSON(nil, node), into)
	}
}

func (p place) tracer() manifest.Tracer { return tracing.Override(p.document, p.path...) }

func (p place) parent() place { return place{p.document, p.path[:len(p.path)-1]} }

// with returns the place in a copy of its document where it holds value.
func (p place) with(value *yaml.Node) place {
	p.document.Root = yamlfile.With(p.document.Root, p.path, value)
	return p
}
