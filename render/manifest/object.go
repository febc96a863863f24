package manifest

import (
	"errors"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
)

// An Object is one Kubernetes object. It is safe for concurrent use.
type Object struct {
	APIVersion, Kind, Name string
	// Namespace is the one that the object states, which may be none.
	Namespace string
	// File is the manifest, base or template that holds the object. Unlike Locate, it costs nothing.
	File string

	// outline is the content, less the schemas of a large CustomResourceDefinition.
	outline *yaml.Node
	// whole parses the content with those schemas. It is nil if outline has all.
	whole func() *yaml.Node
	// text is the document that whole parses.
	text   string
	tracer Tracer
}

// A Tracer finds where the fields of one object come from. It is called only when an origin or an edit is asked for,
// and must be safe for concurrent use. An *Object is itself a Tracer.
type Tracer interface {
	Locate(path Path) Origin
	Edit(path Path, value any) ([]Edit, bool)
}

func newObject(node *yaml.Node, file string, tracer Tracer) *Object {
	return &Object{
		APIVersion: yamlfile.String(node, "apiVersion"),
		Kind:       yamlfile.String(node, "kind"),
		Name:       yamlfile.String(node, "metadata", "name"),
		Namespace:  yamlfile.String(node, "metadata", "namespace"),
		File:       file,
		outline:    node,
		tracer:     tracer,
	}
}

// Node returns the object's content, which must not be changed. It holds no alias, merge key or duplicate key.
// Each scalar's Tag is the type that Kubernetes reads it as, and unless that is !!str, its Value is spelt as in JSON.
// The schemas of a CustomResourceDefinition are parsed at the first call, so use Lookup where a part will do.
func (o *Object) Node() *yaml.Node {
	if o.whole != nil {
		return o.whole()
	}
	return o.outline
}

// Outline returns the content at no cost. For a large CustomResourceDefinition the content lacks the schemas, and text
// is the YAML document that has them. For any other object the content is that of Node, and text is empty.
func (o *Object) Outline() (content *yaml.Node, text string) { return o.outline, o.text }

// Lookup returns the part of Node that lies at path, or nil.
func (o *Object) Lookup(path ...string) *yaml.Node {
	return yamlfile.Lookup(o.outlineOrWhole(path), path...)
}

// Decode stores the object, or the part of it at path, in a struct with JSON tags, such as a type of k8s.io/api.
// Unknown fields are passed over. It decodes all that it can, and joins an error for each value that it cannot.
func (o *Object) Decode(into any, path ...string) error {
	var errs []error
	for _, mismatch := range yamlfile.DecodeObject(o.outlineOrWhole(path), path, into) {
		errs = append(errs, errors.New(mismatch.Cause))
	}
	return errors.Join(errs...)
}

// YAML returns the object as one YAML document.
func (o *Object) YAML() string { return yamlfile.Format(o.Node()) }

// MarshalJSON returns the object as JSON.
func (o *Object) MarshalJSON() ([]byte, error) { return yamlfile.AppendJSON(nil, o.Node()), nil }

// Locate returns where a person would change the field at path, or its nearest parent if there is no such field.
func (o *Object) Locate(path Path) Origin { return o.tracer.Locate(path) }

// Edit returns the edits to a manifest, patch or values file that set the field at path, as With does.
// It reports false if no plain edit does that.
func (o *Object) Edit(path Path, value any) ([]Edit, bool) { return o.tracer.Edit(path, value) }

// With returns a copy in which the field at path holds value, or is removed if value is nil. Missing parents are made,
// and the index just past a list's end appends. The copy locates its fields as o does.
// It panics if encoding/json cannot write value.
func (o *Object) With(path Path, value any) *Object {
	node, err := yamlfile.NodeOf(value)
	if err != nil {
		panic(err)
	}
	changed := newObject(yamlfile.With(o.outlineOrWhole(path), path, node), o.File, o.tracer)
	if o.whole != nil && !crd.MayHoldSchema(path) {
		path, changed.text = slices.Clone(path), o.text
		changed.whole = func() *yaml.Node { return yamlfile.With(o.Node(), path, node) }
	}
	return changed
}

// TracedBy returns a copy whose fields are located and edited by tracer. A renderer uses it on what it has read from
// its own output.
func (o *Object) TracedBy(tracer Tracer) *Object {
	traced := *o
	traced.tracer = tracer
	return &traced
}

// outlineOrWhole returns the cheapest form of the content in which the field at path is complete.
func (o *Object) outlineOrWhole(path Path) *yaml.Node {
	if crd.MayHoldSchema(path) {
		return o.Node()
	}
	return o.outline
}
