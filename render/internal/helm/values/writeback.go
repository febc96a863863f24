package values

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Setting gives a values key a new value, as a further -f file would. A null removes what lower layers set.
// The key has no list index in it, since Helm replaces a list as a whole.
type Setting struct {
	Key   []string
	Value *yaml.Node
}

// ValuesAfter is Values, had the settings been given last.
func (s *Stack) ValuesAfter(settings []Setting) (map[string]any, error) {
	given := cloneTable(s.given)
	for _, setting := range settings {
		over, _ := nest(setting.Key, decode(setting.Value)).(table)
		override(given, over)
	}
	return s.coalesce(given)
}

// NodeAt returns what some values have at a key, or nil.
func NodeAt(values map[string]any, key []string) *yaml.Node {
	node, _ := yamlfile.NodeOf(lookup(values, key)) // values hold only what JSON can write
	return node
}

// HasOverrides reports whether the user gave any values beside the chart's own.
func (s *Stack) HasOverrides() bool {
	return len(s.flags) > 0 || slices.ContainsFunc(s.layers, func(l Layer) bool { return l.owner == nil })
}

// Override returns the file in which the user should make the settings, and the edits that make them there. That is the last
// of the user's own layers, or else the chart's values.yaml. The file is empty if there is none that may be edited.
func (s *Stack) Override(settings []Setting, scope writeback.Scope) (file string, edits []manifest.Edit) {
	if slices.ContainsFunc(settings, func(setting Setting) bool { return s.setByFlag(setting.Key) }) {
		return "", nil
	}
	// A parameter of an Application sets one key, and can take no other.
	index := slices.IndexFunc(s.layers, func(l Layer) bool {
		sets := func(setting Setting) bool { return yamlfile.Lookup(l.Node, setting.Key...) != nil }
		return l.assignment == nil || slices.ContainsFunc(settings, sets)
	})
	if index < 0 {
		return "", nil
	}
	if defaults, ok := s.commonDefaults(settings, scope); ok {
		index = defaults
	} else if s.HasOverrides() && s.layers[index].owner != nil {
		return "", nil // only --set was given, and the chart's defaults are not for this one release
	}
	layer := s.layers[index]
	file = layer.locate(nil).File
	if !layer.editable() || len(layer.prefix) > 0 || scope.Shared[file] {
		return "", nil
	}
	changed := layer.Node
	for _, setting := range settings {
		changed = yamlfile.With(changed, setting.Key, s.valueToWrite(layer, setting))
	}
	edits, _ = writeback.Edits(layer.Tracer, layer.Node, changed)
	if !scope.Allows(edits) {
		return "", nil
	}
	if len(edits) > 0 {
		file = edits[0].File
	}
	return file, edits
}

// commonDefaults returns the index of the root chart's values.yaml, if every unit that reads it has the finding, and
// none of the user's layers would hide the settings.
func (s *Stack) commonDefaults(settings []Setting, scope writeback.Scope) (int, bool) {
	index := slices.IndexFunc(s.layers, func(l Layer) bool { return l.owner == s.Root })
	if index < 0 || !s.layers[index].editable() || !scope.Common[s.layers[index].locate(nil).File] {
		return 0, false
	}
	return index, !slices.ContainsFunc(settings, func(setting Setting) bool { return lookup(s.given, setting.Key) != nil })
}

// valueToWrite returns a setting's value, or nil where it is enough to delete the key from the layer.
func (s *Stack) valueToWrite(layer Layer, setting Setting) *yaml.Node {
	setElsewhere := slices.ContainsFunc(s.places(setting.Key), func(p Place) bool { return p.layer.Node != layer.Node })
	// Templates may read into the parent of a top-level key, so only a nested key is deleted from a chart's own values.
	if yamlfile.IsNull(setting.Value) && !setElsewhere && (layer.owner == nil || len(setting.Key) > 1) {
		return nil
	}
	return setting.Value
}
