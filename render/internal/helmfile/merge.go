package helmfile

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A nullRule says what a null does to the value beneath it when values are merged.
type nullRule bool

const (
	nullReplaces  nullRule = true  // as between the entries of one list of values
	nullIsIgnored nullRule = false // as between the parts of a helmfile, and between a helmfile and its parent
)

// mergeValues lays one set of state values over another. Mappings merge, and all else replaces.
func mergeValues(lower, upper tracing.Value, nulls nullRule) tracing.Value {
	switch {
	case upper.IsNull():
		return lower
	case lower.IsNull():
		return upper
	}
	node := mergeNodes(lower.Node, upper.Node, nulls)
	return tracing.Value{Node: node, Tracer: merged{node: node, lower: lower, upper: upper}}
}

func mergeNodes(lower, upper *yaml.Node, nulls nullRule) *yaml.Node {
	if nulls == nullIsIgnored && yamlfile.IsNull(upper) {
		return lower
	}
	if lower.Kind != yaml.MappingNode || upper.Kind != yaml.MappingNode {
		return upper
	}
	result := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Content: slices.Clone(lower.Content)}
	valueIndex := map[string]int{}
	for i := 0; i < len(lower.Content); i += 2 {
		valueIndex[lower.Content[i].Value] = i + 1
	}
	for key, value := range yamlfile.Fields(upper) {
		if i, ok := valueIndex[key.Value]; ok {
			result.Content[i] = mergeNodes(result.Content[i], value, nulls)
		} else {
			result.Content = append(result.Content, key, value)
		}
	}
	return result
}

// merged traces each field of merged values to the side that supplied it. A mapping that both have is the upper one's.
type merged struct {
	node         *yaml.Node
	lower, upper tracing.Value
}

func (m merged) supplier(path manifest.Path) manifest.Tracer {
	_, node, steps := yamlfile.Nearest(m.node, path)
	if node == yamlfile.Lookup(m.lower.Node, path[:steps]...) {
		return m.lower.Tracer
	}
	return m.upper.Tracer
}

func (m merged) Locate(path manifest.Path) manifest.Origin { return m.supplier(path).Locate(path) }

func (m merged) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	return m.supplier(path).Edit(path, value)
}

// A listRule says what a list does to the list beneath it when settings are merged.
type listRule bool

const (
	listsAppend  listRule = true  // as for bases, and for the templates that a release inherits
	listsReplace listRule = false // as for the parts of one file
)

// mergeSettings lays one helmfile or release over another. helmfile merges them as Go structs, so an empty or false setting
// changes nothing, and an environment or a template replaces the whole of its namesake.
func mergeSettings(lower, upper tracing.Value, lists listRule) tracing.Value {
	if !lower.IsMap() {
		return upper
	}
	result := upper
	for key, below := range lower.Fields() {
		above := upper.Field(key)
		switch {
		case isEmpty(above):
			result = result.With(below, key)
		case above.IsList() && lists == listsAppend:
			result = result.With(concatenate(below, above), key)
		case above.IsMap() && (key == "environments" || key == "templates"):
			for name, entry := range below.Fields() {
				if above.Field(name).Node == nil {
					result = result.With(entry, key, name)
				}
			}
		case above.IsMap():
			result = result.With(mergeSettings(below, above, lists), key)
		}
	}
	return result
}

func isEmpty(v tracing.Value) bool {
	if v.IsNull() {
		return true
	}
	return len(v.Node.Content) == 0 && (v.Node.Value == "" || v.Node.Tag == yaml.NodeTagBool && v.Node.Value == "false")
}

// concatenate returns a list with the items of two lists, either of which may be absent.
func concatenate(first, second tracing.Value) tracing.Value {
	if len(first.Items()) == 0 {
		return second
	}
	for _, item := range second.Items() {
		first = first.Append(item)
	}
	return first
}
