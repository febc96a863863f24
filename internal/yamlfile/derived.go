package yamlfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const inTextPrefix, atBytePrefix = "\x00document ", "\x00byte "

// InText returns a step of a path that leads into the YAML that a string holds, such as an inline patch. The steps
// after it are the path within that YAML's document of the given index. Whatever cannot look inside the string treats
// the step as a missing field, and so locates the string itself.
func InText(document int) string { return inTextPrefix + strconv.Itoa(document) }

// AtByte returns a last step of a path that leads to an offset in a string which is not YAML as it stands, such as a template.
func AtByte(offset int) string { return atBytePrefix + strconv.Itoa(offset) }

// IsInText reports whether a step of a path is one that InText or AtByte returns.
func IsInText(step string) bool {
	return strings.HasPrefix(step, inTextPrefix) || strings.HasPrefix(step, atBytePrefix)
}

// atByte returns the rest of the line at the offset that a path ends with, if the string is a literal block.
func (d Document) atByte(path []string) (Span, bool) {
	if len(path) == 0 || !strings.HasPrefix(path[len(path)-1], atBytePrefix) {
		return Span{}, false
	}
	offset, _ := strconv.Atoi(strings.TrimPrefix(path[len(path)-1], atBytePrefix))
	node := Lookup(d.Root, path[:len(path)-1]...)
	if node == nil || node.Style&yaml.LiteralStyle == 0 || offset < 0 || offset > len(node.Value) {
		return Span{}, false
	}
	number := node.Line + 1 + strings.Count(node.Value[:offset], "\n")
	rest, _, _ := strings.Cut(node.Value[offset:], "\n")
	before, ok := strings.CutSuffix(d.source.line(number), rest)
	column := utf8.RuneCountInString(before) + 1
	return Span{File: d.File(), Line: number, Column: column, EndLine: number, EndColumn: column + utf8.RuneCountInString(rest)}, ok
}

// inText returns the embedded document that a path leads into, and the rest of the path.
func (d Document) inText(path []string) (Document, []string, bool) {
	i := slices.IndexFunc(path, IsInText)
	if i < 0 || !strings.HasPrefix(path[i], inTextPrefix) {
		return Document{}, nil, false
	}
	documents := d.source.embedded.Get(Lookup(d.Root, path[:i]...), func() []Document {
		documents, _ := d.Embedded(Limits{}, path[:i]...) // whoever read the text has reported its faults
		return documents
	})
	index, _ := strconv.Atoi(strings.TrimPrefix(path[i], inTextPrefix))
	if index < 0 || index >= len(documents) {
		return Document{}, nil, false
	}
	return documents[index], path[i+1:], true
}

// A Locator says where the fields of a derived document are written, and edits them there.
type Locator interface {
	Locate(path []string) Span
	Edit(path []string, value any) (Edit, bool)
}

// Derived returns a document that has no text of its own, such as a kustomization with an Application's overrides laid
// over it. Its fields are located and edited by locator.
func Derived(file string, root *yaml.Node, locator Locator) Document {
	return Document{Root: root, Pinned: true, source: &source{Chunk: Chunk{File: file}}, locator: locator}
}

// below returns a locator for what lies at prefix in the document, or nil if the document has text of its own.
func (d Document) below(prefix ...string) Locator {
	if d.locator == nil {
		return nil
	}
	return prefixed{d.locator, prefix}
}

type prefixed struct {
	locator Locator
	prefix  []string
}

func (p prefixed) Locate(path []string) Span { return p.locator.Locate(slices.Concat(p.prefix, path)) }

func (p prefixed) Edit(path []string, value any) (Edit, bool) {
	return p.locator.Edit(slices.Concat(p.prefix, path), value)
}

// pinnedAt locates every field at one span.
type pinnedAt Span

func (p pinnedAt) Locate([]string) Span          { return Span(p) }
func (pinnedAt) Edit([]string, any) (Edit, bool) { return Edit{}, false }
