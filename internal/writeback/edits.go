package writeback

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// Edits returns the edits that turn what a tracer traces from one content into another. It reports false if plain edits cannot.
func Edits(tracer manifest.Tracer, from, to *yaml.Node) ([]manifest.Edit, bool) {
	var edits []manifest.Edit
	for _, d := range Differences(nil, from, to) {
		var value any
		if d.Value != nil {
			value = json.RawMessage(yamlfile.AppendJSON(nil, d.Value))
		}
		more, ok := tracer.Edit(d.Path, value)
		if !ok {
			return nil, false
		}
		edits = append(edits, more...)
	}
	apart := Disjoint(edits)
	return apart, len(apart) > 0 || len(edits) == 0
}

// Disjoint returns edits in order, or none if they overlap.
func Disjoint(edits []manifest.Edit) []manifest.Edit {
	slices.SortStableFunc(edits, func(a, b manifest.Edit) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.EndLine, b.EndLine), cmp.Compare(a.EndColumn, b.EndColumn))
	})
	var apart []manifest.Edit
	for _, edit := range edits {
		if len(apart) == 0 || !overlaps(apart[len(apart)-1], edit) {
			apart = append(apart, edit)
			continue
		}
		// A field is added after the last of its mapping. If that one's lines are removed, it takes their place.
		last := &apart[len(apart)-1]
		lines, adds := strings.CutPrefix(edit.Text, "\n")
		if !adds || edit.Line != edit.EndLine || edit.Column != edit.EndColumn || last.Text != "" || last.Column != 1 ||
			last.EndColumn != 1 {
			return nil
		}
		last.Text = lines + "\n"
	}
	return apart
}

func overlaps(first, next manifest.Edit) bool {
	return first.File == next.File && cmp.Or(cmp.Compare(first.EndLine, next.Line), cmp.Compare(first.EndColumn, next.Column)) > 0
}

// A Difference is a field to set, or with no value to remove.
type Difference struct {
	Path  manifest.Path
	Value *yaml.Node
}

// Differences returns the smallest fields that differ. Each is turned into an edit without regard to the others, so a
// collection is replaced whole where two of those would get in each other's way.
func Differences(path manifest.Path, from, to *yaml.Node) []Difference {
	whole := []Difference{{path, to}}
	switch {
	case from != nil && to != nil && yamlfile.Equal(from, to):
		return nil
	case from == nil || to == nil || from.Kind != to.Kind || len(from.Content) == 0:
		return whole
	case from.Kind == yaml.SequenceNode:
		return listDifferences(path, from, to)
	}
	var found []Difference
	kept, reshaped := 0, 0
	for key, value := range yamlfile.Fields(from) {
		next := yamlfile.Lookup(to, key.Value)
		switch {
		case next != nil:
			kept++
		case yamlfile.IsNull(value):
			continue
		default:
			reshaped++
		}
		found = append(found, Differences(path.Field(key.Value), value, next)...)
	}
	for key, value := range yamlfile.Fields(to) {
		if yamlfile.Lookup(from, key.Value) == nil && !yamlfile.IsNull(value) {
			reshaped++
			found = append(found, Difference{path.Field(key.Value), value})
		}
	}
	if reshaped > 1 && (kept == 0 || from.Style&yaml.FlowStyle != 0) {
		return whole
	}
	return found
}

func listDifferences(path manifest.Path, from, to *yaml.Node) []Difference {
	same := 0
	for same < min(len(from.Content), len(to.Content)) && yamlfile.Equal(from.Content[same], to.Content[same]) {
		same++
	}
	switch len(to.Content) - len(from.Content) {
	case 0:
		var found []Difference
		for i := range from.Content {
			found = append(found, Differences(path.Index(i), from.Content[i], to.Content[i])...)
		}
		return found
	case 1:
		if same == len(from.Content) {
			return []Difference{{path.Index(same), to.Content[same]}}
		}
	case -1:
		if slices.EqualFunc(from.Content[same+1:], to.Content[same:], yamlfile.Equal) {
			return []Difference{{path.Index(same), nil}}
		}
	}
	return []Difference{{path, to}}
}
