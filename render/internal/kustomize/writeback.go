package kustomize

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// An overlay is the kustomization that was built, as the place to write fixes in.
type overlay struct{ *Kustomization }

// Source returns the kustomization that was built.
func (t *tracer) Source() writeback.Source { return t.overlay }

// IsChart reports false.
func (o overlay) IsChart() bool { return false }

// Express edits the file that sets a field, if that is the overlay's own or every unit that reads it has the finding.
// Otherwise the file is a base, which other overlays share. The field then goes into the overlay's patch for the object,
// or failing that into a new patch.
func (o overlay) Express(_ context.Context, request writeback.Request) writeback.Result {
	var edits []manifest.Edit
	var patches []*yaml.Node
	for i, object := range request.Objects {
		wanted := request.Wanted[i]
		if wanted == object {
			continue
		}
		if wanted == nil {
			return writeback.Result{}
		}
		direct, ok := writeback.Edits(object, object.Node(), wanted.Node())
		elsewhere := slices.ContainsFunc(direct, func(e manifest.Edit) bool { return !o.owns(e.File) && !request.Scope.Common[e.File] })
		if ok && !elsewhere && request.Scope.Allows(direct) {
			edits = append(edits, direct...)
			continue
		}
		extended, ok := writeback.Edits(ownPatches{writeback.TracerOf(object).(*tracer)}, object.Node(), wanted.Node())
		if ok && request.Scope.Allows(extended) {
			edits = append(edits, extended...)
			continue
		}
		patch, ok := o.patchFor(object, wanted)
		if !ok {
			return writeback.Result{}
		}
		patches = append(patches, patch)
	}
	added, ok := o.addPatches(patches)
	edits = writeback.Disjoint(append(edits, added...))
	if !ok || !request.Scope.Allows(edits) {
		return writeback.Result{}
	}
	return writeback.Result{Edits: edits}
}

// owns reports whether a file lies in the overlay's directory.
func (o overlay) owns(file string) bool {
	dir := o.tree.Rel(o.Dir)
	return dir == "." && !strings.HasPrefix(file, "../") || strings.HasPrefix(file, path.Clean(dir)+"/")
}

// ownPatches is a tracer that edits only the overlay's own strategic merge patches. It passes over one with a target, which
// may select other objects too.
type ownPatches struct{ *tracer }

// Edit sets a field in the last of those patches that can have it.
func (t ownPatches) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	h := t.history()
	node, err := yamlfile.NodeOf(value)
	inLast, ok := extend(path, t.built.Node(), h.last())
	if err != nil || !ok || slices.ContainsFunc(path, yamlfile.IsInText) {
		return nil, false
	}
	for i, step := range slices.Backward(h.steps) {
		patch, isMerge := step.(mergePatch)
		if !isMerge || patch.target != nil || !t.overlay.owns(patch.at.span().File) {
			continue
		}
		if edits, ok := t.editAt(i, inLast, node, yamlfile.With(h.last(), inLast, node)); ok {
			return edits, true
		}
	}
	return nil, false
}

// A patchOperation is one step of a JSON patch.
type patchOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// patchFor returns an entry of patches that turns an object into the wanted one. It is a JSON patch, which names list items
// by index and so needs no schema.
func (o overlay) patchFor(object, wanted *manifest.Object) (*yaml.Node, bool) {
	t := writeback.TracerOf(object).(*tracer)
	var operations []patchOperation
	for _, d := range writeback.Differences(nil, object.Node(), wanted.Node()) {
		// The overlay's own replicas and images are applied after its patches, and would undo this one.
		if t.Locate(d.Path).File == o.start().File && object.Lookup(d.Path...) != nil {
			return nil, false
		}
		operation := patchOperation{Op: "add", Path: jsonPointer(d.Path), Value: asValue(d.Value)}
		if d.Value == nil {
			operation.Op = "remove"
		} else if object.Lookup(d.Path...) != nil {
			operation.Op = "replace"
		}
		operations = append(operations, operation)
	}
	text, err := yamlfile.NodeOf(operations)
	if err != nil {
		return nil, false
	}
	// A target matches an object by the name that it had in its own file, whatever prefix it has been given since.
	target := &types.Selector{ResId: resid.ResId{Gvk: resid.Gvk{Kind: t.base.Kind}, Name: regexp.QuoteMeta(t.base.Name)}}
	entry, err := yamlfile.NodeOf(types.Patch{Patch: yamlfile.Format(text), Target: target})
	return entry, err == nil
}

func (o overlay) addPatches(patches []*yaml.Node) ([]manifest.Edit, bool) {
	if len(patches) == 0 {
		return nil, true
	}
	if o.document.Root == nil {
		return nil, false
	}
	list := o.at("patches").node()
	longer := &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq, Content: slices.Concat(yamlfile.Items(list), patches)}
	return writeback.Edits(o.at().tracer(), o.document.Root, yamlfile.With(o.document.Root, []string{"patches"}, longer))
}

func jsonPointer(path manifest.Path) string {
	var pointer strings.Builder
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	for _, step := range path {
		pointer.WriteString("/" + escape.Replace(step))
	}
	return pointer.String()
}
