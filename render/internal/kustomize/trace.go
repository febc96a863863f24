package kustomize

import (
	"encoding/json"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A tracer finds what set each field of one built object.
type tracer struct {
	base, built *manifest.Object
	overlay     overlay
	// history is played when it is first needed.
	history func() history
}

// A history lists the steps that selected an object, with the object as it was before the first step and after each step.
type history struct {
	steps   []step
	objects []*yaml.Node
}

func (h history) last() *yaml.Node { return h.objects[len(h.steps)] }

func newTracer(base *manifest.Object, in *instance, built *manifest.Object) *tracer {
	root := in
	for root.parent != nil {
		root = root.parent
	}
	played := sync.OnceValue(func() history { return play(outline(base), stepsFrom(in)) })
	return &tracer{base: base, built: built, overlay: overlay{root.Kustomization}, history: played}
}

// outline returns an object's content, less the part of a CustomResourceDefinition that holds its schemas.
func outline(object *manifest.Object) *yaml.Node {
	if object.Kind != crd.Kind {
		return object.Node()
	}
	var node *yaml.Node
	for _, key := range []string{"apiVersion", "kind", "metadata"} {
		node = yamlfile.With(node, []string{key}, object.Lookup(key))
	}
	return node
}

func play(object *yaml.Node, steps []step) history {
	use := noSchema
	if hasMergePatch(steps) {
		use = builtinSchema
	}
	defer useSchema(use)()
	h := history{objects: []*yaml.Node{object}}
	s := state{}.after(object)
	for _, step := range steps {
		if step.selects(s) {
			s = s.after(step.apply(s.object))
			h.steps, h.objects = append(h.steps, step), append(h.objects, s.object)
		}
	}
	return h
}

// A setting records that a step set a field, and where the step's text does so.
type setting struct {
	step int
	at   place
}

// settings walks back through the history, and returns the steps that set the field at path, the last one first.
// It also returns the path in the base of the field, or of its nearest parent there, and whether the base has the field.
func (t *tracer) settings(path manifest.Path) (settings []setting, inBase manifest.Path, exact bool) {
	h := t.history()
	object := t.built.Node()
	for i, step := range slices.Backward(h.steps) {
		earlier, ok := extend(path, object, h.objects[i+1])
		if !ok {
			break
		}
		path, object = earlier, h.objects[i+1]
		if at, ok := step.sets(path, object); ok {
			settings = append(settings, setting{i, at})
		}
	}
	inBase = follow(path, object, h.objects[0])
	return settings, inBase, len(inBase) == len(path)
}

func (t *tracer) Locate(path manifest.Path) manifest.Origin {
	if t.base.Kind == crd.Kind && (len(path) == 0 || path[0] != "metadata") {
		return t.base.Locate(path)
	}
	_, _, steps := yamlfile.Nearest(t.built.Node(), path)
	settings, inBase, exact := t.settings(path[:steps])
	// Nearly every patch passes through the pod's spec and a container. Those, and whatever only stands in for a missing
	// field, are shown where they first appear.
	var inText manifest.Path
	if steps < len(path) && yamlfile.IsInText(path[steps]) {
		inText = path[steps:]
	}
	first := inText == nil && (steps < len(path) || isOutline(path))
	if len(settings) == 0 || first && exact {
		// A chart can say where a missing field would be set.
		return t.base.Locate(slices.Concat(inBase, path[steps:]))
	}
	at := settings[0].at
	if first {
		at = settings[len(settings)-1].at
	}
	origin := at.tracer().Locate(inText)
	if exact {
		origin.Via = []manifest.Span{t.base.Locate(inBase).Span}
	}
	return origin
}

func isOutline(path manifest.Path) bool {
	containers := []string{"containers", "initContainers"}
	switch n := len(path); {
	case n == 0, slices.Contains(containers, path[n-1]), n > 1 && slices.Contains(containers, path[n-2]):
		return true
	case n > 2 && slices.Contains(containers, path[n-3]):
		return path[n-1] == "name"
	}
	return slices.Contains([]string{"metadata", "spec", "template", "jobTemplate"}, path[len(path)-1])
}

// A rewriter is a step whose text can be edited.
type rewriter interface {
	// rewrite returns the step as it would be if it set path of the object that it has made to value,
	// and the field of its text that would then hold value.
	rewrite(path manifest.Path, object, value *yaml.Node) (step, place, bool)
}

// Edit tries the step that last set the field, or else a release's values; then the base; then the other steps. It takes the
// first edit with which the history, played again, ends in the object that was asked for.
func (t *tracer) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	if t.base.Kind == crd.Kind {
		return nil, false
	}
	if i := slices.IndexFunc(path, yamlfile.IsInText); i >= 0 {
		return t.editInText(path[:i], path[i:], value)
	}
	h := t.history()
	node, err := yamlfile.NodeOf(value)
	inLast, ok := extend(path, t.built.Node(), h.last())
	if err != nil || !ok {
		return nil, false
	}
	want := yamlfile.With(h.last(), inLast, node)
	const base = -1
	candidates := []int{base}
	for i := range slices.Backward(h.steps) {
		candidates = append(candidates, i)
	}
	if settings, _, _ := t.settings(path); len(settings) > 0 {
		if _, ok := h.steps[settings[0].step].(rewriter); !ok {
			return nil, false
		}
		candidates = slices.Insert(candidates, 0, settings[0].step)
	} else if step, ok := t.lastPatchOfValues(path); ok {
		candidates = slices.Insert(candidates, 0, step)
	}
	for _, i := range candidates {
		if edits, ok := t.editAt(i, inLast, node, want); ok {
			return edits, true
		}
	}
	return nil, false
}

// lastPatchOfValues returns the last step that sets a release's chart values, if path leads into them. Such a patch holds one
// environment's values, so a further value belongs there, and not in the base that other environments share.
func (t *tracer) lastPatchOfValues(path manifest.Path) (step int, ok bool) {
	i := slices.IndexFunc(path, func(key string) bool { return key == "values" || key == "valuesObject" })
	if i < 0 || t.base.Kind != "HelmRelease" && t.base.Kind != "Application" {
		return 0, false
	}
	settings, _, _ := t.settings(path[:i+1])
	if len(settings) == 0 {
		return 0, false
	}
	return settings[0].step, true
}

// editInText edits a field of the YAML that the string at path holds, where that string was last set.
func (t *tracer) editInText(path, inText manifest.Path, value any) ([]manifest.Edit, bool) {
	settings, inBase, exact := t.settings(path)
	switch {
	case len(settings) > 0:
		return settings[0].at.tracer().Edit(inText, value)
	case exact:
		return t.base.Edit(inBase.Field(inText...), value)
	}
	return nil, false
}

// editAt edits step i, or the base if i is negative, provided that the history then ends in want.
func (t *tracer) editAt(i int, path manifest.Path, value, want *yaml.Node) ([]manifest.Edit, bool) {
	h := t.history()
	path, ok := extend(path, h.last(), h.objects[i+1])
	if !ok {
		return nil, false
	}
	if i < 0 {
		if !yamlfile.Equal(play(yamlfile.With(h.objects[0], path, value), h.steps).last(), want) {
			return nil, false
		}
		return t.base.Edit(path, asValue(value))
	}
	editable, ok := h.steps[i].(rewriter)
	if !ok {
		return nil, false
	}
	steps := slices.Clone(h.steps)
	var at place
	steps[i], at, ok = editable.rewrite(path, h.objects[i+1], value)
	if !ok || !yamlfile.Equal(play(h.objects[0], steps).last(), want) {
		return nil, false
	}
	return at.tracer().Edit(nil, asValue(value))
}

// asValue returns a node as a value that any Tracer takes.
func asValue(node *yaml.Node) any {
	if node == nil {
		return nil
	}
	return json.RawMessage(yamlfile.AppendJSON(nil, node))
}
