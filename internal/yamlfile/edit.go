package yamlfile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// An Edit replaces the text of a span. An empty span inserts. Text has \n for line breaks.
type Edit struct {
	Span
	Text string
}

// Edit returns the change of text that makes path hold value, or removes it if value is nil, as With does to a tree.
// Comments and the layout of all else stay. It reports false if there is no such change, as for a field under an anchor
// that other fields share: the edited text is read again, and must give exactly the data that was asked for.
func (d Document) Edit(path []string, value any) (Edit, bool) {
	if d.locator != nil {
		return d.locator.Edit(path, value)
	}
	if embedded, rest, ok := d.inText(path); ok {
		return embedded.Edit(rest, value)
	}
	node, err := NodeOf(value)
	if err != nil || d.Pinned || d.Root == nil || len(path) == 0 && node == nil {
		return Edit{}, false
	}
	written, err := d.source.parseRaw()
	if err != nil || len(written) != 1 {
		return Edit{}, false
	}
	prefix, found := pathTo(written[0], d.Root)
	before, err := d.source.Parse(Limits{})
	if !found || err != nil {
		return Edit{}, false
	}
	path = slices.Concat(prefix, path)
	want := With(before[0].Root, path, node)
	e := editor{source: d.source, want: want, json: written[0].Style&yaml.FlowStyle != 0 && strings.Contains(d.source.Text, `":`)}
	change := e.change(written[0], path, node == nil)
	edited := d.source.Chunk
	edited.Text = edited.Text[:change.from] + change.text + edited.Text[change.to:]
	if after, err := edited.Parse(Limits{}); err != nil || len(after) != 1 || !Equal(after[0].Root, want) {
		return Edit{}, false
	}
	from, to := d.source.position(change.from), d.source.position(change.to)
	return Edit{Span: Span{File: d.source.File, Line: from.line, Column: from.column, EndLine: to.line, EndColumn: to.column},
		Text: change.text}, true
}

// offset returns the index in the text of the first byte of a node.
func (s *source) offset(node *yaml.Node) int {
	offset := 0
	for number := s.Line; number < node.Line; number++ {
		offset += len(s.line(number)) + 1
	}
	line := s.line(node.Line)
	return min(offset+len(line)-len(fromColumn(line, node.Column)), len(s.Text))
}

func (s *source) position(offset int) position {
	before := s.Text[:offset]
	return position{s.Line + strings.Count(before, "\n"), utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1}
}
