package values

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// SubchartNulls returns the keys that are null in a subchart's own defaults, and still null in the values that templates see.
// Helm 3.19 drops those, and later versions keep them.
func (s *Stack) SubchartNulls() [][]string {
	values, err := s.coalesced()
	if err != nil {
		return nil // that has been reported
	}
	var keys [][]string
	var visit func(key []string, node *yaml.Node)
	visit = func(key []string, node *yaml.Node) {
		section, _ := tableAt(values, key...)
		for name, value := range yamlfile.Fields(node) {
			path := slices.Concat(key, []string{name.Value})
			if kept, ok := section[name.Value]; ok && kept == nil && yamlfile.IsNull(value) {
				keys = append(keys, path)
			}
			visit(path, value)
		}
	}
	for _, layer := range s.layers {
		if len(layer.prefix) > 0 {
			visit(layer.prefix, layer.Node)
		}
	}
	return keys
}

// Drop leaves keys out of the values from now on.
func (s *Stack) Drop(keys [][]string) { s.dropped = keys }
