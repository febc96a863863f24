package kustomize

import (
	"path"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A generator traces a ConfigMap or a Secret to the entry that generates it.
type generator struct {
	entry place
	in    *instance
}

// findGenerator returns the entry with the longest name that the object's name holds; of equals, the outermost, which
// has the last word. Failing that, it returns the root kustomization.
func (b *build) findGenerator(object *manifest.Object, root *instance) generator {
	key := map[string]string{"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}[object.Kind]
	found, longest := generator{root.at(), root}, 0
	for _, in := range b.instances {
		for i, entry := range yamlfile.Items(in.at(key).node()) {
			if name := yamlfile.String(entry, "name"); len(name) > longest && strings.Contains(object.Name, name) {
				found, longest = generator{in.at(key).index(i), in}, len(name)
			}
		}
	}
	return found
}

func (g generator) Locate(field manifest.Path) manifest.Origin {
	if document, path, ok := g.inFile(field); ok {
		return manifest.Origin{Span: manifest.Span(document.Locate(path...))}
	}
	if len(field) >= 2 && field[0] == "data" {
		for i, literal := range yamlfile.Items(g.entry.field("literals").node()) {
			if strings.HasPrefix(literal.Value, field[1]+"=") {
				return manifest.Origin{Span: g.entry.field("literals").index(i).span()}
			}
		}
		if file := g.fileFor(field[1]); file != "" {
			return manifest.Origin{Span: manifest.Span{File: g.in.tree.Rel(file), Line: 1, Column: 1}}
		}
	}
	return manifest.Origin{Span: g.entry.field("name").span()}
}

func (g generator) Edit(field manifest.Path, value any) ([]manifest.Edit, bool) {
	document, path, ok := g.inFile(field)
	if !ok {
		return nil, false
	}
	return tracing.Override(document).Edit(path, value)
}

// fileFor returns the absolute path of the file that gives a key of the generated object, or "".
func (g generator) fileFor(wanted string) string {
	for _, source := range yamlfile.Items(g.entry.field("files").node()) {
		key, file, named := strings.Cut(source.Value, "=")
		if !named {
			key, file = path.Base(source.Value), source.Value
		}
		if key == wanted {
			return tree.Join(g.in.Dir, file)
		}
	}
	return ""
}

// inFile returns the document and the path in it, for a field that leads into the YAML of a file that the generator reads.
func (g generator) inFile(field manifest.Path) (yamlfile.Document, manifest.Path, bool) {
	if len(field) < 3 || field[0] != "data" || g.fileFor(field[1]) == "" {
		return yamlfile.Document{}, nil, false
	}
	file, err := g.in.tree.Resolve(g.fileFor(field[1]), g.in.Dir)
	if err != nil {
		return yamlfile.Document{}, nil, false
	}
	documents, _ := g.in.tree.Parse(file) // whoever read the generated text has reported its faults
	for i, document := range documents {
		if field[2] == yamlfile.InText(i) {
			return document, field[3:], true
		}
	}
	return yamlfile.Document{}, nil, false
}
