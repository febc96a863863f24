package policy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// FieldNamedIn returns the field of an object whose value a message names, or nil. Many policies give only a message,
// such as "container app runs nginx:latest", and that often quotes the value at fault.
//
// A value counts if it is a whole word of the message, and is found in one place in the object. Of several, one that
// names nothing goes before the name of a container or another list item, and then the longest is taken.
func FieldNamedIn(message string, object *manifest.Object) manifest.Path {
	places := map[string][]manifest.Path{}
	collectNamed(places, message, object.Node(), nil)
	for _, own := range []string{object.APIVersion, object.Kind, object.Namespace} {
		delete(places, own)
	}
	var best manifest.Path
	bestValue := ""
	for _, value := range slices.Sorted(maps.Keys(places)) {
		if len(places[value]) > 1 || value == object.Name {
			continue
		}
		path := places[value][0]
		if best == nil || cmp.Or(cmp.Compare(rank(path), rank(best)), cmp.Compare(len(value), len(bestValue))) > 0 {
			best, bestValue = path, value
		}
	}
	return best
}

func rank(path manifest.Path) int {
	if path[len(path)-1] == "name" {
		return 0
	}
	return 1
}

// collectNamed adds the path of each scalar below node whose value the message has as a word.
func collectNamed(places map[string][]manifest.Path, message string, node *yaml.Node, path manifest.Path) {
	for key, value := range yamlfile.Fields(node) {
		collectNamed(places, message, value, append(path, key.Value))
	}
	for i, item := range yamlfile.Items(node) {
		collectNamed(places, message, item, append(path, strconv.Itoa(i)))
	}
	if node.Kind == yaml.ScalarNode && isDistinctive(node) && hasWord(message, node.Value) {
		places[node.Value] = append(places[node.Value], slices.Clone(path))
	}
}

// isDistinctive reports whether a value is unlikely to be in a message by chance, as true and 1 are.
func isDistinctive(scalar *yaml.Node) bool {
	switch scalar.Tag {
	case yaml.NodeTagString:
		return len(scalar.Value) > 2 && scalar.Value != "true" && scalar.Value != "false"
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		return len(scalar.Value) > 1
	}
	return false
}

// hasWord reports whether a message has a value that is not part of a longer name, image or path.
func hasWord(message, value string) bool {
	joins := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for start := 0; ; {
		i := strings.Index(message[start:], value)
		if i < 0 {
			return false
		}
		before, after := message[:start+i], message[start+i+len(value):]
		// Punctuation joins two words only if it stands between them, unlike the full stop that ends a sentence.
		previous, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before, "-_./:@"))
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "-_./:@"))
		if !joins(previous) && !joins(next) {
			return true
		}
		start += i + 1
	}
}
