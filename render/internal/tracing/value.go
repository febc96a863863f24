package tracing

import (
	"iter"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Value is YAML data that knows where each of its fields is written, even after it has been taken apart and merged with
// other values. It is never changed in place. Node is nil for a field that is absent, which is located at its nearest parent.
type Value struct {
	Node   *yaml.Node
	Tracer manifest.Tracer
}

// OfObject returns the content of an object.
func OfObject(object *manifest.Object) Value { return Value{object.Node(), object} }

// OfDocument returns the content of a document.
func OfDocument(document yamlfile.Document) Value { return Value{document.Root, Override(document)} }

// Derive returns a value that holds data, which encoding/json can write, with all of its fields located at v.
// It cannot be edited.
func (v Value) Derive(data any) Value {
	node, _ := yamlfile.NodeOf(data) // the callers pass strings, numbers, and lists and maps of them
	return Value{node, whole{v.Tracer}}
}

// Field returns what lies at a path of keys and decimal indices.
func (v Value) Field(path ...string) Value {
	if len(path) == 0 {
		return v
	}
	return Value{yamlfile.Lookup(v.Node, path...), below{v.Tracer, path}}
}

// IsNull reports whether the value is absent or null.
func (v Value) IsNull() bool { return yamlfile.IsNull(v.Node) }

// IsMap reports whether the value is a mapping.
func (v Value) IsMap() bool { return v.Node != nil && v.Node.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.Node != nil && v.Node.Kind == yaml.SequenceNode }

// Text returns the scalar at a path, or "" if there is none.
func (v Value) Text(path ...string) string { return yamlfile.String(v.Node, path...) }

// Bool reports whether the scalar at a path is true.
func (v Value) Bool(path ...string) bool { return v.Text(path...) == "true" }

// Items returns the items of the list at a path, leaving out those that are null.
func (v Value) Items(path ...string) []Value {
	list := v.Field(path...)
	var items []Value
	for i, item := range yamlfile.Items(list.Node) {
		if !yamlfile.IsNull(item) {
			items = append(items, list.Field(strconv.Itoa(i)))
		}
	}
	return items
}

// Fields yields the keys and values of a mapping, and nothing for any other value.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for key, node := range yamlfile.Fields(v.Node) {
			if !yield(key.Value, Value{node, below{v.Tracer, manifest.Path{key.Value}}}) {
				return
			}
		}
	}
}

// Span returns where the field at a path is written.
func (v Value) Span(path ...string) manifest.Span { return v.Tracer.Locate(path).Span }

// JSON returns the value as JSON.
func (v Value) JSON() string {
	if v.Node == nil {
		return "null"
	}
	return string(yamlfile.AppendJSON(nil, v.Node))
}

// With returns a copy in which the field at path is field, and is located where field is. An absent field removes it.
// Missing parents are made, and the index just past a list's end appends.
func (v Value) With(field Value, path ...string) Value {
	if len(path) == 0 {
		return field
	}
	node := yamlfile.With(v.Node, path, field.Node)
	if field.Node == nil {
		return Value{node, v.Tracer}
	}
	return Value{node, mounted{base: v.Tracer, path: path, field: field.Tracer}}
}

// Append returns a copy in which the list at path, which may be absent, ends with item.
func (v Value) Append(item Value, path ...string) Value {
	length := len(yamlfile.Items(yamlfile.Lookup(v.Node, path...)))
	return v.With(item, append(slices.Clip(path), strconv.Itoa(length))...)
}

// Merge returns v with a JSON merge patch applied: mappings merge, a null removes a key, and all else replaces.
func (v Value) Merge(patch Value) Value {
	if !patch.IsMap() {
		return patch
	}
	if !v.IsMap() {
		v = Value{&yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}, patch.Tracer}
	}
	for key, field := range patch.Fields() {
		if field.IsNull() {
			v = v.With(Value{}, key)
		} else {
			v = v.With(v.Field(key).Merge(field), key)
		}
	}
	return v
}

// Parse returns the documents of the YAML that a string holds. Their fields are located inside the string where that is
// possible, and else at the string. The error is a *yamlfile.Error.
func (v Value) Parse(limits manifest.Limits) ([]Value, error) {
	documents, err := yamlfile.Parse("", []byte(v.Text()), yamlfile.Limits(limits))
	if err != nil {
		return nil, &yamlfile.Error{Span: yamlfile.Span(v.Span()), Cause: yamlfile.AsError(err).Cause}
	}
	values := make([]Value, len(documents))
	for i, document := range documents {
		values[i] = Value{document.Root, below{v.Tracer, manifest.Path{yamlfile.InText(i)}}}
	}
	return values, nil
}

// Document returns the value as a derived document of a file.
func (v Value) Document(file string) yamlfile.Document {
	return yamlfile.Derived(file, v.Node, locator{v.Tracer})
}

// below traces the fields below a path of what another tracer traces.
type below struct {
	tracer manifest.Tracer
	path   manifest.Path
}

func (b below) Locate(path manifest.Path) manifest.Origin {
	return b.tracer.Locate(b.path.Field(path...))
}

func (b below) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	return b.tracer.Edit(b.path.Field(path...), value)
}

// whole locates every field where another tracer locates its root.
type whole struct{ tracer manifest.Tracer }

func (w whole) Locate(manifest.Path) manifest.Origin          { return w.tracer.Locate(nil) }
func (whole) Edit(manifest.Path, any) ([]manifest.Edit, bool) { return nil, false }

// mounted traces one field, and all below it, with another tracer than the rest.
type mounted struct {
	base, field manifest.Tracer
	path        manifest.Path
}

func (m mounted) route(path manifest.Path) (manifest.Tracer, manifest.Path) {
	switch {
	case yamlfile.HasPrefix(path, m.path):
		return m.field, path[len(m.path):]
	case m.base == nil:
		return whole{m.field}, nil
	}
	return m.base, path
}

func (m mounted) Locate(path manifest.Path) manifest.Origin {
	tracer, rest := m.route(path)
	return tracer.Locate(rest)
}

func (m mounted) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	tracer, rest := m.route(path)
	// An edit of a parent would be hidden, in part, by the mounted field.
	if len(path) < len(m.path) && yamlfile.HasPrefix(m.path, path) {
		return nil, false
	}
	return tracer.Edit(rest, value)
}

// locator adapts a tracer to package yamlfile.
type locator struct{ tracer manifest.Tracer }

func (l locator) Locate(path []string) yamlfile.Span {
	return yamlfile.Span(l.tracer.Locate(path).Span)
}

func (l locator) Edit(path []string, value any) (yamlfile.Edit, bool) {
	edits, ok := l.tracer.Edit(path, value)
	if !ok || len(edits) != 1 {
		return yamlfile.Edit{}, false
	}
	return yamlfile.Edit{Span: yamlfile.Span(edits[0].Span), Text: edits[0].Text}, true
}
