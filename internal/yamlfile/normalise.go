package yamlfile

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A normaliser rewrites a document in place into the form that Document.Root promises.
// An alias becomes the anchor's own node, so a bomb is measured without being built.
type normaliser struct {
	source *source
	limits Limits
	total  extent
	// written counts the nodes in the text.
	written    int
	anchors    map[*yaml.Node]extent
	duplicates []Duplicate
}

// An extent is the size of a tree once its aliases are expanded.
type extent struct {
	nodes, depth int
	bytes        int64
}

// A document with more than smallDocument nodes may grow by its aliases to mostExpansion times its written size. Kubernetes'
// parser also refuses more. Without this limit, a file could hold any number of small documents that each expand to just
// under the limit on nodes.
const mostExpansion, smallDocument = 100, 1000

func (n *normaliser) document(root *yaml.Node) (*yaml.Node, error) {
	normal, err := n.normalise(root, 1)
	if err == nil && n.total.nodes > max(smallDocument, mostExpansion*n.written) {
		return nil, n.errorAt(root, "aliases expand the document to more than the limit of %d times its size", mostExpansion)
	}
	return normal, err
}

func (n *normaliser) normalise(node *yaml.Node, depth int) (*yaml.Node, error) {
	n.written++
	if node.Kind == yaml.AliasNode {
		size, complete := n.anchors[node.Alias]
		if !complete {
			return nil, n.errorAt(node, "the alias *%s is inside its own anchor", node.Value)
		}
		return node.Alias, n.count(node, size, depth)
	}
	before := n.total
	n.total.depth = 0
	if err := n.count(node, extent{nodes: 1, bytes: int64(len(node.Value))}, depth); err != nil {
		return nil, err
	}
	if err := n.content(node, depth); err != nil {
		return nil, err
	}
	if node.Anchor != "" {
		if n.anchors == nil {
			n.anchors = map[*yaml.Node]extent{}
		}
		n.anchors[node] = extent{nodes: n.total.nodes - before.nodes, bytes: n.total.bytes - before.bytes, depth: n.total.depth - depth}
	}
	n.total.depth = max(n.total.depth, before.depth)
	return node, nil
}

func (n *normaliser) count(node *yaml.Node, size extent, depth int) error {
	n.total = extent{nodes: n.total.nodes + size.nodes, bytes: n.total.bytes + size.bytes, depth: max(n.total.depth, depth+size.depth)}
	switch {
	case n.total.nodes > n.limits.DocumentNodes:
		return n.errorAt(node, "with its aliases expanded, the document has more than the limit of %d nodes", n.limits.DocumentNodes)
	case n.total.bytes > n.limits.DocumentBytes:
		return n.errorAt(node, "with its aliases expanded, the document is larger than the limit of %s for a document",
			Size(n.limits.DocumentBytes))
	case n.total.depth > n.limits.Depth:
		return n.errorAt(node, "the document is nested deeper than the limit of %d levels", n.limits.Depth)
	}
	return nil
}

func (n *normaliser) content(node *yaml.Node, depth int) (err error) {
	for i, child := range node.Content {
		if node.Content[i], err = n.normalise(child, depth+1); err != nil {
			return err
		}
	}
	switch node.Kind {
	case yaml.MappingNode:
		node.Tag = yaml.NodeTagMap
		return n.mapping(node)
	case yaml.SequenceNode:
		node.Tag = yaml.NodeTagSeq
	default:
		if err := resolveScalar(node); err != nil {
			return n.errorAt(node, "%v", err)
		}
	}
	return nil
}

// mapping applies merge keys and drops duplicates. In Kubernetes' parser, whatever comes later in the mapping wins,
// even a merge over a key before it.
func (n *normaliser) mapping(node *yaml.Node) error {
	if hasPlainKeys(node) {
		return nil
	}
	merged := entries{index: make(map[string]int, len(node.Content)/2)}
	written := make(map[string]*yaml.Node, len(node.Content)/2)
	for key, value := range Fields(node) {
		switch {
		case key.Kind != yaml.ScalarNode:
			return n.errorAt(key, "a key must be a string, not %s; quote a value that starts with {{", describe(key))
		case isMergeKey(key):
			if err := n.merge(&merged, value); err != nil {
				return err
			}
			continue
		case key.Tag != yaml.NodeTagString:
			// The node may also be an anchored value, which keeps its type.
			key = &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: key.Value, Line: key.Line, Column: key.Column}
		}
		if earlier, ok := written[key.Value]; ok {
			n.duplicates = append(n.duplicates, Duplicate{Key: key.Value, At: n.source.span(key), Earlier: n.source.span(earlier)})
		}
		written[key.Value] = key
		merged.set(key, value)
	}
	node.Content = merged.content
	return nil
}

// hasPlainKeys reports whether a mapping is small and its keys are distinct strings. Most mappings are, and need no index.
func hasPlainKeys(node *yaml.Node) bool {
	const small = 2 * 16
	if len(node.Content) > small {
		return false
	}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Tag != yaml.NodeTagString || isMergeKey(key) {
			return false
		}
		for j := 0; j < i; j += 2 {
			if node.Content[j].Value == key.Value {
				return false
			}
		}
	}
	return true
}

func isMergeKey(key *yaml.Node) bool {
	return key.Value == "<<" && key.Style&^yaml.TaggedStyle == 0
}

func (n *normaliser) merge(into *entries, value *yaml.Node) error {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	// Of several merged mappings, the first wins.
	for _, source := range slices.Backward(sources) {
		if source.Kind != yaml.MappingNode {
			return n.errorAt(source, "<< merges a mapping or a list of mappings, not %s", describe(source))
		}
		for key, value := range Fields(source) {
			into.set(key, value)
		}
	}
	return nil
}

type entries struct {
	content []*yaml.Node
	index   map[string]int
}

func (e *entries) set(key, value *yaml.Node) {
	if i, ok := e.index[key.Value]; ok {
		e.content[i], e.content[i+1] = key, value
		return
	}
	e.index[key.Value] = len(e.content)
	e.content = append(e.content, key, value)
}

func (n *normaliser) errorAt(node *yaml.Node, format string, args ...any) *Error {
	return &Error{Span: n.source.span(node), Cause: fmt.Sprintf(format, args...)}
}
