package source

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// lineWidth is the longest that a collection may be and still go on one line.
const lineWidth = 80

// Print returns a document as a person would write it: short collections on one line, and quotes only where needed.
// It changes the node.
func Print(node *yaml.Node) (string, error) {
	tidy(node)
	node.Style = 0
	// Kubernetes' own types put the kind first.
	if len(node.Content) >= 4 && node.Content[2].Value == "apiVersion" {
		node.Content = slices.Concat(node.Content[2:4], node.Content[:2], node.Content[4:])
	}
	return yaml.String(node)
}

// tidy styles a node and drops what says nothing. It returns the node's width on one line.
func tidy(node *yaml.Node) int {
	node.Style = 0
	if node.Kind == yaml.ScalarNode {
		if node.Tag == yaml.NodeTagString && (yaml.IsValueNonString(node.Value) || isTaint(node)) {
			node.Style = yaml.DoubleQuotedStyle
		}
		return len(node.Value)
	}
	width, scalars := 0, true
	var kept []*yaml.Node
	for key, value := range yamlfile.Fields(node) {
		if slices.Contains([]string{"allocatable", "capacity", "requests", "limits"}, key.Value) {
			unquoteAmounts(value)
		}
		if w := tidy(key) + tidy(value); !saysNothing(key.Value, value) {
			kept, width = append(kept, key, value), width+w+len(": , ")
		}
	}
	for _, item := range yamlfile.Items(node) {
		kept, width, scalars = append(kept, item), width+tidy(item)+len(", "), scalars && item.Kind == yaml.ScalarNode
	}
	node.Content = kept
	if width <= lineWidth || node.Kind == yaml.SequenceNode && scalars && !slices.ContainsFunc(kept, isTaint) {
		node.Style = yaml.FlowStyle
	}
	return width
}

// unquoteAmounts writes the whole numbers among quantities as people do.
func unquoteAmounts(list *yaml.Node) {
	for _, amount := range yamlfile.Fields(list) {
		if n, err := strconv.Atoi(amount.Value); err == nil && strconv.Itoa(n) == amount.Value {
			amount.Tag = yaml.NodeTagInt
		}
	}
}

func isTaint(node *yaml.Node) bool { return strings.Contains(node.Value, ":") }

// saysNothing reports whether a field is only there because Go's types print it. An empty selector does say something.
func saysNothing(key string, value *yaml.Node) bool {
	switch key {
	case "status":
		return value.Kind == yaml.MappingNode && yamlfile.Lookup(value, "subnets") == nil && yamlfile.Lookup(value, "allocation") == nil
	case "metadata", "spec", "resources", "updateStrategy", "affinity", "nodeAffinity", "annotations", "parameters":
		return value.Kind == yaml.MappingNode && len(value.Content) == 0
	case "taints":
		return value.Kind == yaml.SequenceNode && len(value.Content) == 0
	case "volumeHandle", "server", "path", "nodeID":
		return value.Tag == yaml.NodeTagString && value.Value == ""
	}
	return yamlfile.IsNull(value)
}
