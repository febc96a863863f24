package trace

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
)

// A Document relates the nodes of a YAML text to byte offsets in it.
type Document struct {
	text  string
	lines []int
	root  *yaml.Node
}

// NewDocument returns the document for a text whose nodes the caller has.
func NewDocument(text string) *Document {
	d := &Document{text: text}
	offset := 0
	for line := range strings.Lines(text) {
		d.lines = append(d.lines, offset)
		offset += len(line)
	}
	return d
}

// parseDocument parses text too. What is not YAML has no nodes.
func parseDocument(text string) *Document {
	d := NewDocument(text)
	var file yaml.Node
	if yaml.Unmarshal([]byte(text), &file) == nil && len(file.Content) > 0 {
		d.root = file.Content[0]
	}
	return d
}

// Offset returns the offset of a line and column, or of the nearest place that the text has.
func (d *Document) Offset(line, column int) int {
	if len(d.lines) == 0 {
		return 0
	}
	offset := d.lines[min(max(line, 1), len(d.lines))-1]
	for ; column > 1 && offset < len(d.text) && d.text[offset] != '\n'; column-- {
		_, size := utf8.DecodeRuneInString(d.text[offset:])
		offset += size
	}
	return offset
}

// Position returns the line and column of an offset.
func (d *Document) Position(offset int) (line, column int) {
	line, exact := slices.BinarySearch(d.lines, offset)
	if exact || line == 0 {
		return line + 1, 1
	}
	return line, utf8.RuneCountInString(d.text[d.lines[line-1]:min(offset, len(d.text))]) + 1
}

// Extent returns the bytes that spell a scalar on its first line, without quotes. For any other node, it is the first byte.
func (d *Document) Extent(node *yaml.Node) (from, to int) {
	from = d.Offset(node.Line, node.Column)
	line, _, _ := strings.Cut(d.text[from:], "\n")
	if node.Kind != yaml.ScalarNode || len(line) < 2 || line[0] == '|' || line[0] == '>' {
		return from, from + 1
	}
	if (line[0] == '"' || line[0] == '\'') && node.Value != "" {
		from, line = from+1, line[1:]
	}
	return from, from + max(1, min(len(node.Value), len(line)))
}

// pathAt returns the path of the key or value at an offset. Within a block of text, it returns the offset there too.
func (d *Document) pathAt(offset int) (path []string, within int) {
	line, column := d.Position(offset)
	reached := func(n *yaml.Node) bool { return n.Line < line || n.Line == line && n.Column <= column }
	node := d.root
	for node != nil && len(node.Content) > 0 && reached(node.Content[0]) {
		i := len(node.Content) - 1
		for !reached(node.Content[i]) {
			i--
		}
		if node.Kind != yaml.MappingNode {
			path = append(path, strconv.Itoa(i))
		} else if path = append(path, node.Content[i&^1].Value); i%2 == 0 {
			return path, 0
		}
		node = node.Content[i]
	}
	if node != nil && node.Style&yaml.LiteralStyle != 0 {
		within, _ = align(d.text, offset, node.Value)
	}
	return path, within
}

// extentOf returns the bytes that stand for the node at a path: its key, if it has one and holds other nodes or none.
// Of a block of text, it returns those that stand for the bytes start..end.
func (d *Document) extentOf(path []string, start, end int) (from, to int, ok bool) {
	if d.root == nil {
		return 0, 0, false
	}
	key, node, steps := yamlfile.Nearest(d.root, path)
	if steps < len(path) {
		return 0, 0, false
	}
	if key != nil && (len(node.Content) > 0 || yamlfile.IsNull(node) && node.Value == "") {
		node = key
	}
	from, to = d.Extent(node)
	if node.Style&yaml.LiteralStyle != 0 && end != whole {
		if offset, ok := align(node.Value, start, d.text[from:]); ok {
			return from + offset, from + offset + end - start, true
		}
	}
	return from, to, true
}
