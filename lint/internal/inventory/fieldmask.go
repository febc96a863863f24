package inventory

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A fieldMask names the fields of an object that are read. It applies to each item of a list, and nil keeps everything
// below it.
type fieldMask map[string]fieldMask

// parseFieldMask parses paths such as spec.containers.{name,resources}. A key that holds dots goes in the braces.
func parseFieldMask(paths string) fieldMask {
	root := fieldMask{}
	for path := range strings.FieldsSeq(paths) {
		parents, leaves, _ := strings.Cut(strings.TrimSuffix(path, "}"), "{")
		at := root
		for key := range strings.FieldsFuncSeq(parents, func(r rune) bool { return r == '.' }) {
			if at[key] == nil {
				at[key] = fieldMask{}
			}
			at = at[key]
		}
		for leaf := range strings.SplitSeq(leaves, ",") {
			at[leaf] = nil
		}
	}
	return root
}

// apply returns a copy of node with only the fields of the mask. The copy shares no string with node, so that the text
// of a large dump can be freed.
func (k fieldMask) apply(node *yaml.Node) *yaml.Node {
	kept := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: strings.Clone(node.Value)}
	for _, item := range yamlfile.Items(node) {
		kept.Content = append(kept.Content, k.apply(item))
	}
	for key, value := range yamlfile.Fields(node) {
		if below, ok := k[key.Value]; ok || k == nil {
			kept.Content = append(kept.Content, below.apply(key), below.apply(value))
		}
	}
	return kept
}
