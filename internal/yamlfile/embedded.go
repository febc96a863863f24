package yamlfile

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Embedded parses the YAML held by the string at path, such as an inline patch. In a literal block, the documents have
// their own positions in the file, and can be edited; otherwise all of their fields are located at the string.
// The error is an *Error.
func (d Document) Embedded(limits Limits, path ...string) ([]Document, error) {
	node := Lookup(d.Root, path...)
	if IsNull(node) {
		return nil, nil
	}
	if text, ok := d.source.literalBlock(node); ok && d.locator == nil {
		return parseChunks(Chunk{File: d.File(), Text: text, Line: node.Line + 1}.split(), limits)
	}
	documents, err := Parse(d.File(), []byte(node.Value), limits)
	if err != nil {
		return nil, &Error{Span: d.Locate(path...), Cause: AsError(err).Cause}
	}
	for i, document := range documents {
		if d.locator != nil {
			documents[i] = Derived(d.File(), document.Root, d.below(append(slices.Clip(path), InText(i))...))
		} else {
			documents[i] = d.Pin(document.Root, path...)
		}
	}
	return documents, nil
}

// literalBlock returns the value of a literal block scalar, indented as it is in the file.
func (s *source) literalBlock(node *yaml.Node) (string, bool) {
	if node.Style&yaml.LiteralStyle == 0 {
		return "", false
	}
	var text strings.Builder
	for i, line := range strings.Split(node.Value, "\n") {
		written := s.line(node.Line + 1 + i)
		switch {
		case !strings.HasSuffix(written, line):
			return "", false
		case line != "" && !startsWithWord(line, "---"):
			line = written
		}
		text.WriteString(line + "\n")
	}
	return strings.TrimSuffix(text.String(), "\n"), true
}

// Pin returns a document that holds a copy of root, with all of its fields located at the field of d at path.
// It cannot be edited.
func (d Document) Pin(root *yaml.Node, path ...string) Document {
	at := d.Locate(path...)
	if d.locator != nil {
		return Derived(d.File(), root, pinnedAt(at))
	}
	var pin func(node *yaml.Node) *yaml.Node
	pin = func(node *yaml.Node) *yaml.Node {
		pinned := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Line: at.Line, Column: at.Column}
		for _, child := range node.Content {
			pinned.Content = append(pinned.Content, pin(child))
		}
		return pinned
	}
	return Document{Root: pin(root), source: d.source, Pinned: true}
}
