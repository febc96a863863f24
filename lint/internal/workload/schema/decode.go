// Package schema reads objects into the types of k8s.io/api, and says where they do not fit.
package schema

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Mismatch is a field that does not fit its type.
type Mismatch struct {
	Kind MismatchKind
	Path manifest.Path
	// Message completes a sentence that starts with the field's name.
	Message string
}

// A MismatchKind says what becomes of an object with a Mismatch.
type MismatchKind int

// The kinds of Mismatch.
const (
	UnknownField      MismatchKind = iota // refused under strict field validation, and otherwise dropped
	WrongType                             // always refused
	Placeholder                           // filled in by another tool before the object is applied; the field is left unset
	PlaceholderInText                     // likewise, but in a string, which is kept as it is
)

// Decode stores node in a struct with JSON tags, as the API server would, but goes on past what does not fit. Such a
// field is left unset. A null stands for nothing, in a list too: see Resolve.
func Decode(node *yaml.Node, into any) []Mismatch {
	var mismatches []Mismatch
	placeholders := findPlaceholders(nil, node, make(manifest.Path, 0, 16))
	for _, m := range yamlfile.DecodeStrict(node, into) {
		i := slices.IndexFunc(placeholders, func(p Mismatch) bool { return slices.Equal(p.Path, m.Path) })
		switch {
		case m.UnknownKey:
			mismatches = append(mismatches, Mismatch{UnknownField, m.Path, m.Complaint})
		case i >= 0:
			placeholders[i].Kind = Placeholder
		case m.NotBase64 && standsForBytes(yamlfile.String(node, m.Path...)):
			mismatches = append(mismatches, Mismatch{Placeholder, m.Path, "holds a value that is filled in later"})
		default:
			mismatches = append(mismatches, Mismatch{WrongType, m.Path, m.Complaint})
		}
	}
	if secret, ok := into.(*corev1.Secret); ok {
		keepEmptyKeys(node, secret)
	}
	return append(mismatches, placeholders...)
}

// keepEmptyKeys gives a Secret the keys whose values are null, since they are enough for a type that requires them.
func keepEmptyKeys(node *yaml.Node, secret *corev1.Secret) {
	for _, holder := range []string{"data", "stringData"} {
		for key, value := range yamlfile.Fields(yamlfile.Lookup(node, holder)) {
			if _, present := secret.Data[key.Value]; present || !yamlfile.IsNull(value) {
				continue
			}
			if secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			secret.Data[key.Value] = nil
		}
	}
}

// findPlaceholders appends the keys and strings below node that hold one.
func findPlaceholders(found []Mismatch, node *yaml.Node, path manifest.Path) []Mismatch {
	if node != nil && HasPlaceholder(node.Value) {
		kind := PlaceholderInText
		// These take a percentage, so a string fits them, but nothing can be made of this one.
		if len(path) > 0 && slices.Contains([]string{"maxSurge", "maxUnavailable", "minAvailable"}, path[len(path)-1]) {
			kind = Placeholder
		}
		return append(found, Mismatch{kind, slices.Clone(path), "holds " + placeholderPattern().FindString(node.Value)})
	}
	for key, value := range yamlfile.Fields(node) {
		found = findPlaceholders(findPlaceholders(found, key, append(path, key.Value)), value, append(path, key.Value))
	}
	for i, item := range yamlfile.Items(node) {
		found = findPlaceholders(found, item, append(path, strconv.Itoa(i)))
	}
	return found
}

// NullItems returns the paths of the null items in all the lists below node.
func NullItems(node *yaml.Node) []manifest.Path {
	var found []manifest.Path
	for i, child := range node.Content {
		below := NullItems(child)
		if node.Kind == yaml.SequenceNode && yamlfile.IsNull(child) {
			below = []manifest.Path{nil}
		}
		for _, path := range below {
			key := strconv.Itoa(i)
			if node.Kind == yaml.MappingNode {
				key = node.Content[i-i%2].Value
			}
			found = append(found, manifest.Path{key}.Field(path...))
		}
	}
	return found
}

// Resolve turns a path in what Decode stored into one in node. They differ where a list has null items.
func Resolve(node *yaml.Node, path manifest.Path) manifest.Path {
	for depth := 0; depth < len(path) && node != nil; depth++ {
		if index, err := strconv.Atoi(path[depth]); err == nil && node.Kind == yaml.SequenceNode &&
			slices.ContainsFunc(node.Content, yamlfile.IsNull) {
			for i := 0; i <= index && i < len(node.Content); i++ {
				if yamlfile.IsNull(node.Content[i]) {
					index++
				}
			}
			path = path[:depth].Index(index).Field(path[depth+1:]...)
		}
		node = yamlfile.Lookup(node, path[depth])
	}
	return path
}
