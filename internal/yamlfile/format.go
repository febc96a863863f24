package yamlfile

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Format writes a node of a Document as block YAML that Kubernetes reads back as the same data.
func Format(node *yaml.Node) string { return format(node, 0) }

// format writes collections in the given style, which is 0 or yaml.FlowStyle.
func format(node *yaml.Node, style yaml.Style) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	// Neither can fail: the nodes are well formed, and a Builder takes all that it is given.
	_ = encoder.Encode(restyle(node, style))
	_ = encoder.Close()
	return text.String()
}

// restyle copies a tree without its comments, anchors and styles.
func restyle(node *yaml.Node, style yaml.Style) *yaml.Node {
	plain := &yaml.Node{Kind: node.Kind, Value: node.Value}
	switch {
	case node.Kind != yaml.ScalarNode:
		plain.Style = style
	case node.Tag == yaml.NodeTagString && utf8.ValidString(node.Value):
		plain.Tag = node.Tag
		if needsQuotes(node.Value) || style == yaml.FlowStyle && strings.Contains(node.Value, "\n") {
			plain.Style = yaml.DoubleQuotedStyle
		}
	}
	for _, child := range node.Content {
		plain.Content = append(plain.Content, restyle(child, style))
	}
	return plain
}

// needsQuotes reports the strings that the library would write in a form that reads back as something else:
// those that are not strings in YAML 1.1, and blocks that start with white space.
func needsQuotes(text string) bool {
	tag, _ := resolvePlain(text)
	return tag != yaml.NodeTagString || text == "<<" || strings.ContainsAny(text[:1], " \t\n") ||
		strings.ContainsAny(text, "\u0085\u2028\u2029")
}
