package yamlfile

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// IsNull reports whether a node of a Document is absent or null.
func IsNull(node *yaml.Node) bool { return node == nil || node.Tag == yaml.NodeTagNull }

// Fields yields the keys and values of a mapping, and nothing for any other node or nil.
func Fields(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a list, and nothing for any other node or nil.
func Items(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// childIndex returns the index in node.Content of the value that a key or decimal index names, or -1.
func childIndex(node *yaml.Node, step string) int {
	switch {
	case node == nil:
	case node.Kind == yaml.MappingNode:
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if node.Content[i].Value == step {
				return i + 1
			}
		}
	case node.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return i
		}
	}
	return -1
}

// Nearest follows as much of path as exists. It returns the value reached, its key (nil for a list item or the root),
// and the number of steps taken.
func Nearest(root *yaml.Node, path []string) (key, value *yaml.Node, steps int) {
	value = root
	for ; steps < len(path); steps++ {
		i := childIndex(value, path[steps])
		if i < 0 {
			break
		}
		key = nil
		if value.Kind == yaml.MappingNode {
			key = value.Content[i-1]
		}
		value = value.Content[i]
	}
	return key, value, steps
}

// Lookup returns the value at a path of keys and decimal indices, or nil. root may be nil.
func Lookup(root *yaml.Node, path ...string) *yaml.Node {
	if _, value, steps := Nearest(root, path); steps == len(path) {
		return value
	}
	return nil
}

// String returns the scalar at a path, or "" if it is absent, null or a collection.
func String(root *yaml.Node, path ...string) string {
	if node := Lookup(root, path...); !IsNull(node) {
		return node.Value
	}
	return ""
}

// Equal reports whether two nodes of Documents hold the same data. The order of keys does not count.
func Equal(a, b *yaml.Node) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.Tag != b.Tag || a.Value != b.Value || len(a.Content) != len(b.Content):
		return false
	case a.Kind != yaml.MappingNode:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	}
	for i := 0; i < len(a.Content); i += 2 {
		other := b.Content[i+1]
		if key := a.Content[i].Value; b.Content[i].Value != key {
			other = Lookup(b, key)
		}
		if !Equal(a.Content[i+1], other) {
			return false
		}
	}
	return true
}

// NodeOf returns the node for a value that encoding/json can write. For nil it returns nil; a node is returned as it is.
func NodeOf(value any) (*yaml.Node, error) {
	if node, ok := value.(*yaml.Node); ok || value == nil {
		return node, nil
	}
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	reader := jsonReader{text: string(data)}
	n := normaliser{source: &source{}, limits: Limits{}.OrDefaults()}
	return n.normalise(reader.value(), 1)
}

// With returns a tree like root in which path holds value, or is removed if value is nil. Missing parents are made,
// and the index just past a list's end appends. The result shares all else with root, which is not changed.
func With(root *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 0 {
		return value
	}
	if value == nil && Lookup(root, path...) == nil {
		return root
	}
	parent := collectionFor(root, path[0])
	i := childIndex(parent, path[0])
	if i < 0 {
		if parent.Kind == yaml.MappingNode {
			parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: path[0]})
		}
		parent.Content = append(parent.Content, With(nil, path[1:], value))
		return parent
	}
	switch child := With(parent.Content[i], path[1:], value); {
	case child != nil:
		parent.Content[i] = child
	case parent.Kind == yaml.MappingNode:
		parent.Content = slices.Delete(parent.Content, i-1, i+1)
	default:
		parent.Content = slices.Delete(parent.Content, i, i+1)
	}
	return parent
}

// collectionFor returns a copy of a collection, or a new one of the kind that step leads into.
func collectionFor(node *yaml.Node, step string) *yaml.Node {
	switch {
	case node != nil && node.Kind != yaml.ScalarNode:
		clone := *node
		clone.Content = slices.Clone(node.Content)
		return &clone
	case step == "0":
		return &yaml.Node{Kind: yaml.SequenceNode, Tag: yaml.NodeTagSeq}
	}
	return &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap}
}

// Dotted writes a path as kubectl explain and the API server do, such as spec.containers[0].image.
func Dotted(path []string) string {
	var text strings.Builder
	for i, step := range path {
		switch _, err := strconv.ParseUint(step, 10, 0); {
		case err == nil, strings.Contains(step, "."):
			fmt.Fprintf(&text, "[%s]", step)
		case i > 0:
			text.WriteString("." + step)
		default:
			text.WriteString(step)
		}
	}
	return text.String()
}

// HasPrefix reports whether a field's path is prefix, or lies below it.
func HasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
