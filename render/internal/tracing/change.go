package tracing

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// EachString calls visit for each string at or below a node, which may be nil. Keys are not visited.
func EachString(root *yaml.Node, visit func(path manifest.Path, node *yaml.Node)) {
	var walk func(node *yaml.Node, path manifest.Path)
	walk = func(node *yaml.Node, path manifest.Path) {
		if node.Tag == yaml.NodeTagString {
			visit(path, node)
		}
		for key, value := range yamlfile.Fields(node) {
			walk(value, path.Field(key.Value))
		}
		for i, item := range yamlfile.Items(node) {
			walk(item, path.Index(i))
		}
	}
	if root != nil {
		walk(root, nil)
	}
}

// ChangeStrings returns v with each string that passes a test replaced by what change returns for it.
func (v Value) ChangeStrings(needsChange func(text string) bool, change func(Value) Value) Value {
	result := v
	EachString(v.Node, func(path manifest.Path, node *yaml.Node) {
		if needsChange(node.Value) {
			result = result.With(change(v.Field(path...)), path...)
		}
	})
	return result
}

// Map returns a mapping as plain Go data, in which an integer is an int. It is empty for any other value.
func (v Value) Map() map[string]any {
	table := map[string]any{}
	if v.IsMap() {
		_ = v.Node.Decode(&table) // the node has no alias or duplicate key, and each scalar has its type
	}
	return table
}

// AsText is the reverse of Parse: it returns a string that holds the value as YAML, as kustomize takes an inline patch.
// The fields inside the string are located and edited where the value's are.
func (v Value) AsText() Value {
	if v.Node == nil {
		return v
	}
	return Value{yaml.NewStringRNode(yamlfile.Format(v.Node)).YNode(), asText{v.Tracer}}
}

type asText struct{ content manifest.Tracer }

func (t asText) Locate(path manifest.Path) manifest.Origin {
	return t.content.Locate(path[min(1, len(path)):])
}

func (t asText) Edit(path manifest.Path, value any) ([]manifest.Edit, bool) {
	if len(path) == 0 || !yamlfile.IsInText(path[0]) {
		return nil, false
	}
	return t.content.Edit(path[1:], value)
}
