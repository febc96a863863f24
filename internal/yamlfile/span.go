package yamlfile

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Locate returns the span that stands for the field at path, or for its nearest parent if there is no such field.
// That is the value of a scalar on one line, else the key, else the first line of a list item.
// Through an alias or a merge key, it is the text under the anchor.
func (d Document) Locate(path ...string) Span {
	if d.locator != nil {
		return d.locator.Locate(path)
	}
	if span, ok := d.atByte(path); ok {
		return span
	}
	if embedded, rest, ok := d.inText(path); ok {
		return embedded.Locate(rest...)
	}
	key, value, steps := Nearest(d.Root, path)
	if span, whole := d.source.token(value); key == nil || whole && steps == len(path) {
		return span
	}
	return d.source.span(key)
}

// LocateKey is like Locate, but returns the key of a scalar too.
func (d Document) LocateKey(path ...string) Span {
	if key, _, _ := Nearest(d.Root, path); key != nil && d.locator == nil {
		return d.source.span(key)
	}
	return d.Locate(path...)
}

// Span returns the span of one of the document's nodes, as far as the end of its first line.
func (d Document) Span(node *yaml.Node) Span { return d.source.span(node) }

// At returns the part of the document that lies at path, such as an item of a List. Its Root is nil if there is none.
func (d Document) At(path ...string) Document {
	return Document{Root: Lookup(d.Root, path...), source: d.source, Pinned: d.Pinned, locator: d.below(path...)}
}

func (s *source) span(node *yaml.Node) Span {
	span, _ := s.token(node)
	return span
}

// token returns the span of node on its first line, and whether that is the whole of a scalar that is written out.
func (s *source) token(node *yaml.Node) (span Span, whole bool) {
	text := fromColumn(s.line(node.Line), node.Column)
	value := skipProperties(text)
	length, whole := scalarLength(node, value)
	if !whole {
		value, length = text, len(withoutComment(text))
	}
	column := node.Column + utf8.RuneCountInString(text[:len(text)-len(value)])
	end := column + utf8.RuneCountInString(value[:length])
	return Span{File: s.File, Line: node.Line, Column: column, EndLine: node.Line, EndColumn: end}, whole
}

// scalarLength returns how many bytes of line, which starts at node, are a scalar that ends on that line.
func scalarLength(node *yaml.Node, line string) (length int, whole bool) {
	switch {
	case node.Kind != yaml.ScalarNode || node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || line == "":
		return 0, false
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		length = quotedLength(line)
		return length, length > 0
	case node.Tag == yaml.NodeTagString && strings.HasPrefix(line, node.Value):
		return len(node.Value), node.Value != ""
	}
	// Any other type has been spelt anew, and is one word.
	length = strings.IndexAny(line, " \t,:]}")
	if length < 0 {
		length = len(line)
	}
	_, value := resolvePlain(line[:length])
	return length, length > 0 && value == node.Value
}

// quotedLength returns the length of the quoted scalar that text starts with, or 0 if it is not closed.
func quotedLength(text string) int {
	for i, quote := 1, text[0]; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == quote:
			return i + 1
		}
	}
	return 0
}

func fromColumn(line string, column int) string {
	for i := range line {
		column--
		if column <= 0 {
			return line[i:]
		}
	}
	return ""
}

// skipProperties returns text without the anchor and tag that it may start with.
func skipProperties(text string) string {
	for strings.HasPrefix(text, "&") || strings.HasPrefix(text, "!") {
		_, text, _ = strings.Cut(text, " ")
		text = strings.TrimLeft(text, " \t")
	}
	return text
}

func withoutComment(line string) string {
	line, _, _ = strings.Cut(line, " #")
	return strings.TrimRight(line, " \t")
}
