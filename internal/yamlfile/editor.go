package yamlfile

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A change replaces the bytes from one offset of a document's text to another.
type change struct {
	from, to int
	text     string
}

// An editor works out changes on a document's nodes as they are written, with their aliases and merge keys.
type editor struct {
	*source
	// want is the whole document as it should read afterwards.
	want *yaml.Node
	json bool
}

// An entry is a list item, or a key with its value, in the collection that holds it.
type entry struct {
	parent *yaml.Node
	// index is that of the value in parent.Content.
	index int
}

func (e entry) value() *yaml.Node { return e.parent.Content[e.index] }

// first returns the key, or the item itself.
func (e entry) first() *yaml.Node { return e.parent.Content[e.index+1-width(e.parent)] }

func (e entry) isFirst() bool { return e.index < width(e.parent) }
func (e entry) isLast() bool  { return e.index == len(e.parent.Content)-1 }
func (e entry) next() entry   { return entry{e.parent, e.index + width(e.parent)} }

// width is the number of nodes that make one entry of a collection.
func width(collection *yaml.Node) int {
	if collection.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// pathTo returns the path to the outermost node that is written where target is.
func pathTo(node, target *yaml.Node) ([]string, bool) {
	if node.Kind == target.Kind && node.Line == target.Line && node.Column == target.Column {
		return nil, true
	}
	for i := width(node) - 1; i < len(node.Content); i += width(node) {
		if path, ok := pathTo(node.Content[i], target); ok {
			step := strconv.Itoa(i)
			if node.Kind == yaml.MappingNode {
				step = node.Content[i-1].Value
			}
			return slices.Insert(path, 0, step), true
		}
	}
	return nil, false
}

// change follows path as far as it is written out, and rewrites, adds or removes one entry there.
func (e editor) change(root *yaml.Node, path []string, remove bool) change {
	var at entry
	node, steps := root, 0
	for ; steps < len(path) && childIndex(node, path[steps]) >= 0; steps++ {
		at = entry{node, childIndex(node, path[steps])}
		node = at.value()
	}
	switch reached := Lookup(e.want, path[:steps]...); {
	case steps < len(path) && remove:
		return change{}
	case steps < len(path) && len(node.Content) > 0:
		return e.add(node, path[steps], Lookup(e.want, path[:steps+1]...))
	case steps == 0:
		return change{e.offset(root), e.end(root), strings.TrimSuffix(Format(reached), "\n")}
	case !remove:
		return e.replace(at, reached)
	case !at.isFirst() || !at.isLast():
		return e.remove(at)
	}
	// A block collection cannot be empty, so the parent of a last entry is written anew.
	return e.change(root, path[:steps-1], false)
}

func (e editor) replace(at entry, value *yaml.Node) change {
	old := at.value()
	from, to := e.offset(old), e.end(old)
	if old.Kind == yaml.ScalarNode && value.Kind == yaml.ScalarNode && to > from {
		return change{to - len(skipProperties(e.Text[from:to])), to, e.inlineLike(old, value)}
	}
	if at.parent.Kind == yaml.SequenceNode {
		if isFlow(at.parent) || isFlow(old) && len(old.Content) > 0 {
			return change{from, to, e.inline(value)}
		}
		text := indent(Format(value), at.parent.Column+1)
		if to == from {
			text = " " + text
		}
		return change{from, to, text}
	}
	from = e.afterColon(at.first())
	to = max(from, to)
	if isFlow(at.parent) || len(value.Content) == 0 || isFlow(old) && len(old.Content) > 0 {
		return change{from, to, " " + e.inline(value)}
	}
	// A comment after the old value stays on the key's line.
	margin, comment := at.first().Column+1, ""
	if old.Line == at.first().Line && !strings.Contains(e.Text[from:to], "\n") {
		comment, to = e.Text[to:e.lineEnd(to)], e.lineEnd(to)
	}
	if old.Kind == value.Kind && !isFlow(old) && old.Anchor == "" {
		margin = old.Column - 1
	}
	return change{from, to, comment + "\n" + strings.Repeat(" ", margin) + indent(Format(value), margin)}
}

func (e editor) add(parent *yaml.Node, step string, value *yaml.Node) change {
	last := entry{parent, len(parent.Content) - 1}
	added := With(&yaml.Node{Kind: parent.Kind, Tag: parent.Tag}, []string{step}, value)
	end := e.entryEnd(last)
	if !isFlow(parent) {
		start := e.entryStart(last)
		margin := e.position(start).column - 1
		if parent.Kind == yaml.MappingNode && e.holdsLastBreak(parent) {
			return change{start, start, indent(Format(added), margin) + "\n" + strings.Repeat(" ", margin)}
		}
		return change{e.lineEnd(end), e.lineEnd(end), "\n" + strings.Repeat(" ", margin) + indent(Format(added), margin)}
	}
	separator := ", "
	if first := last.first(); first.Line > parent.Line {
		line := e.line(first.Line)
		separator = ",\n" + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	}
	text := e.inline(added)
	if e.json && parent.Kind == yaml.MappingNode {
		text = strings.Replace(text, `":`, `": `, 1)
	}
	return change{end, end, separator + text[1:len(text)-1]}
}

// holdsLastBreak reports whether a node ends in a block scalar whose value a line right after its text would change:
// one that ends the file with no line break, or that keeps its blank lines.
func (e editor) holdsLastBreak(node *yaml.Node) bool {
	if len(node.Content) > 0 {
		return e.holdsLastBreak(node.Content[len(node.Content)-1])
	}
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 &&
		(e.lineEnd(e.end(node)) == len(e.Text) || strings.HasSuffix(node.Value, "\n\n"))
}

func (e editor) remove(at entry) change {
	from, to := e.entryStart(at), e.entryEnd(at)
	lineStart := strings.LastIndexByte(e.Text[:from], '\n') + 1
	switch {
	case isFlow(at.parent) && at.isLast():
		return change{from: e.entryEnd(entry{at.parent, at.index - width(at.parent)}), to: to}
	case !at.isLast() && (isFlow(at.parent) || strings.TrimSpace(e.Text[lineStart:from]) != ""):
		return change{from: from, to: e.entryStart(at.next())}
	}
	return change{from: lineStart, to: min(e.lineEnd(to)+1, len(e.Text))}
}

// inline writes a value on one line.
func (e editor) inline(value *yaml.Node) string {
	if e.json {
		return string(AppendJSON(nil, value))
	}
	// Inside brackets, a scalar gets the quotes that it would need anywhere.
	list := format(&yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{value}}, yaml.FlowStyle)
	return list[len("[") : len(list)-len("]\n")]
}

// inlineLike writes a scalar in the quotes of the one that it replaces.
func (e editor) inlineLike(old, value *yaml.Node) string {
	switch {
	case value.Tag != yaml.NodeTagString, e.json:
	case old.Style&yaml.DoubleQuotedStyle != 0:
		return string(appendString(nil, value.Value))
	case old.Style&yaml.SingleQuotedStyle != 0 && !strings.Contains(value.Value, "\n"):
		return "'" + strings.ReplaceAll(value.Value, "'", "''") + "'"
	case !strings.ContainsAny(value.Value, ",?[]{}\n") && !strings.HasSuffix(value.Value, ":"):
		return strings.TrimSuffix(Format(value), "\n") // an image's colon needs no quotes
	}
	return e.inline(value)
}

// indent moves all but the first line of a block to a margin, and drops its last line break.
func indent(block string, margin int) string {
	return strings.ReplaceAll(strings.TrimSuffix(block, "\n"), "\n", "\n"+strings.Repeat(" ", margin))
}

func (e editor) lineEnd(offset int) int {
	if i := strings.IndexByte(e.Text[offset:], '\n'); i >= 0 {
		return offset + i
	}
	return len(e.Text)
}

func (e editor) afterColon(key *yaml.Node) int {
	end := e.end(key)
	return end + strings.IndexByte(e.Text[end:], ':') + 1
}

// entryStart returns the offset of an entry's key, or of its dash.
func (e editor) entryStart(at entry) int {
	offset := e.offset(at.first())
	if at.parent.Kind == yaml.SequenceNode && !isFlow(at.parent) {
		return max(strings.LastIndexByte(e.Text[:offset], '-'), 0)
	}
	return offset
}

func (e editor) entryEnd(at entry) int {
	return max(e.end(at.value()), e.end(at.first()))
}

// end returns the offset just past the text of a node.
func (e editor) end(node *yaml.Node) int {
	start := e.offset(node)
	switch {
	case node.Kind == yaml.AliasNode:
		return min(start+len("*")+len(node.Value), len(e.Text))
	case node.Kind == yaml.ScalarNode:
		return e.scalarEnd(node, start)
	case len(node.Content) > 0:
		start = e.entryEnd(entry{node, len(node.Content) - 1})
	}
	for i := start; isFlow(node) && i < len(e.Text); i++ {
		switch e.Text[i] {
		case '#':
			i = e.lineEnd(i)
		case '}', ']':
			return i + 1
		}
	}
	return start
}

func (e editor) scalarEnd(node *yaml.Node, start int) int {
	if node.Value == "" && node.Style == 0 {
		return start
	}
	start = len(e.Text) - len(skipProperties(e.Text[start:]))
	if node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 && start < len(e.Text) {
		return start + quotedLength(e.Text[start:])
	}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		start = e.lineEnd(start)
	}
	// Folding changes only white space, so the value's words are all in the text, in order.
	for word := range strings.FieldsSeq(node.Value) {
		if i := strings.Index(e.Text[start:], word); i >= 0 {
			start += i + len(word)
		}
	}
	return start
}
