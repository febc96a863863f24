package operator

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// An Origin is the field of a linted object that a value comes from. The field may be absent, and is then where the value
// would be written. The zero Origin is that of a constant in a mapping.
type Origin struct {
	Object *manifest.Object
	Path   manifest.Path
	// Derived is set when the value is worked out from the field, and is no copy of it.
	Derived bool
}

func (o Origin) below(keys ...string) Origin {
	if o.Object != nil && !o.Derived {
		o.Path = o.Path.Field(keys...)
	}
	return o
}

// A Value is a YAML value whose every part knows its Origin. The zero Value is absent. Values are never changed once made.
type Value struct {
	Origin
	kind yaml.Kind
	// node is a scalar, or a collection whose children have not been read yet.
	node *yaml.Node
	// keys has the key of each child of a mapping. A child of a mapping may be absent; an item of a list is not.
	keys     []string
	children []*Value
}

func valueOf(node *yaml.Node, origin Origin) *Value {
	if yamlfile.IsNull(node) {
		return &Value{Origin: origin}
	}
	return &Value{Origin: origin, kind: node.Kind, node: node}
}

func scalar(tag, text string, origin Origin) *Value {
	return valueOf(&yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text}, origin)
}

func listOf(items ...*Value) *Value {
	return &Value{kind: yaml.SequenceNode, children: slices.DeleteFunc(items, (*Value).IsAbsent)}
}

// nested returns mappings, one inside the other, that have v at a path.
func nested(v *Value, path ...string) *Value {
	for _, key := range slices.Backward(path) {
		v = &Value{kind: yaml.MappingNode, keys: []string{key}, children: []*Value{v}}
	}
	return v
}

// IsAbsent reports whether the value is missing or null.
func (v *Value) IsAbsent() bool { return v.kind == 0 }

// Text returns a scalar as it is written, and "" for any other value.
func (v *Value) Text() string {
	if v.kind != yaml.ScalarNode {
		return ""
	}
	return v.node.Value
}

func (v *Value) isTrue() bool {
	return !v.IsAbsent() && (v.kind != yaml.ScalarNode || v.Text() != "" && v.Text() != "false")
}

// parts returns the children of a mapping or a list. Most of an object is never looked at, so they are read on demand.
func (v *Value) parts() []*Value {
	if v.node == nil || v.kind == yaml.ScalarNode {
		return v.children
	}
	for key, field := range yamlfile.Fields(v.node) {
		v.keys, v.children = append(v.keys, key.Value), append(v.children, valueOf(field, v.below(key.Value)))
	}
	for i, item := range yamlfile.Items(v.node) {
		if !yamlfile.IsNull(item) {
			v.children = append(v.children, valueOf(item, v.below(strconv.Itoa(i))))
		}
	}
	v.node = nil
	return v.children
}

// elements returns the items of a list, any other value by itself, and nothing for an absent value.
func (v *Value) elements() []*Value {
	switch v.kind {
	case 0:
		return nil
	case yaml.SequenceNode:
		return v.parts()
	}
	return []*Value{v}
}

func (v *Value) child(key string) *Value {
	parts := v.parts()
	i := slices.Index(v.keys, key)
	if index, err := strconv.Atoi(key); err == nil && v.kind == yaml.SequenceNode {
		i = index
	}
	if i < 0 || i >= len(parts) {
		return nil
	}
	return parts[i]
}

// Get returns the value at a path, which may be absent.
func (v *Value) Get(path ...string) *Value {
	for i, key := range path {
		next := v.child(key)
		if next == nil {
			return &Value{Origin: v.below(path[i:]...)}
		}
		v = next
	}
	return v
}

// Locate returns where the value at a path is written. A constant of the mapping counts as a field, which does not exist,
// of the nearest value above it that is written somewhere.
func (v *Value) Locate(path ...string) Origin {
	found := v.below(path...)
	for i, key := range path {
		v = v.child(key)
		if v == nil {
			break
		}
		if v.Object != nil {
			found = v.below(path[i+1:]...)
		}
	}
	return found
}

// with returns a copy of a mapping in which the value at a path is replaced.
func (v *Value) with(value *Value, path ...string) *Value {
	if len(path) == 0 {
		return value
	}
	changed := &Value{Origin: v.Origin, kind: yaml.MappingNode}
	if v.kind == yaml.MappingNode {
		changed.children = slices.Clone(v.parts())
		changed.keys = slices.Clone(v.keys)
	}
	child := v.Get(path[0]).with(value, path[1:]...)
	if i := slices.Index(changed.keys, path[0]); i >= 0 {
		changed.children[i] = child
	} else {
		changed.keys, changed.children = append(changed.keys, path[0]), append(changed.children, child)
	}
	return changed
}

// Node returns the value as YAML, without its absent parts.
func (v *Value) Node() *yaml.Node {
	if v.IsAbsent() || v.kind == yaml.ScalarNode {
		return v.node
	}
	node := &yaml.Node{Kind: v.kind, Tag: yaml.NodeTagSeq}
	if v.kind == yaml.MappingNode {
		node.Tag = yaml.NodeTagMap
	}
	for i, part := range v.parts() {
		if part.IsAbsent() {
			continue
		}
		if v.kind == yaml.MappingNode {
			node.Content = append(node.Content, yaml.NewStringRNode(v.keys[i]).YNode())
		}
		node.Content = append(node.Content, part.Node())
	}
	return node
}

// A listRule says what merge does with two lists whose items have no names.
type listRule bool

const (
	replaceLists listRule = false
	appendLists  listRule = true
)

// merge returns base with over laid on it, much as a strategic merge patch does. key is the key under which both are.
func merge(base, over *Value, key string, lists listRule) *Value {
	switch {
	case over.IsAbsent() && (!base.IsAbsent() || over.Object == nil):
		return base
	case over.kind == yaml.MappingNode && (base.kind == yaml.MappingNode || base.IsAbsent() && over.Object == nil):
		return mergeMappings(base, over, lists)
	case over.kind != yaml.SequenceNode || base.kind != yaml.SequenceNode:
		return over
	case key == "containers" || key == "initContainers" || key == "volumes":
		return mergeByName(base, over, lists)
	case lists == appendLists:
		both := listOf(slices.Concat(base.parts(), over.parts())...)
		both.Origin = over.Origin
		return both
	}
	return over
}

func mergeMappings(base, over *Value, lists listRule) *Value {
	merged := &Value{Origin: base.Origin, kind: yaml.MappingNode, children: slices.Clone(base.parts())}
	merged.keys = slices.Clone(base.keys)
	if over.Object != nil && !over.Derived {
		merged.Origin = over.Origin
	}
	for i, part := range over.parts() {
		key := over.keys[i]
		if at := slices.Index(merged.keys, key); at >= 0 {
			merged.children[at] = merge(merged.children[at], part, key, lists)
		} else {
			merged.keys, merged.children = append(merged.keys, key), append(merged.children, part)
		}
	}
	return merged
}

func mergeByName(base, over *Value, lists listRule) *Value {
	items := slices.Clone(base.parts())
	for _, item := range over.parts() {
		if at := indexOfName(items, item.Get("name").Text()); at >= 0 {
			items[at] = merge(items[at], item, "", lists)
		} else {
			items = append(items, item)
		}
	}
	return listOf(items...)
}

func indexOfName(items []*Value, name string) int {
	return slices.IndexFunc(items, func(item *Value) bool { return name != "" && item.Get("name").Text() == name })
}

// fill returns v with the parts of defaults that it lacks.
func fill(v, defaults *Value, key string) *Value {
	switch {
	case defaults.IsAbsent():
	case v.IsAbsent():
		return merge(v, defaults, key, replaceLists)
	case v.kind == yaml.MappingNode && defaults.kind == yaml.MappingNode:
		for i, part := range defaults.parts() {
			if key := defaults.keys[i]; !part.IsAbsent() {
				v = v.with(fill(v.Get(key), part, key), key)
			}
		}
	case v.kind == yaml.SequenceNode && (key == "containers" || key == "initContainers"):
		items := slices.Clone(v.parts())
		for _, item := range defaults.elements() {
			if at := indexOfName(items, item.Get("name").Text()); at >= 0 {
				items[at] = fill(items[at], item, "")
			} else {
				items = append(items, item)
			}
		}
		return listOf(items...)
	}
	return v
}
