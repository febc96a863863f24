package values

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A Place is a key in one layer.
type Place struct {
	layer Layer
	// path leads to the key within the layer's document.
	path []string
	// Node is the key's value there.
	Node *yaml.Node
	Rank manifest.Layer
}

// Span returns where the place is. offset picks a line of a block of text, which a chart may print as YAML.
func (p Place) Span(offset int) manifest.Span {
	span := p.layer.locate(p.path)
	if !p.layer.editable() || p.layer.document == nil || p.Node.Style&yaml.LiteralStyle == 0 || offset < 0 || offset >= len(p.Node.Value) {
		return span
	}
	text := p.Node.Value
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	// The document gives the end of the line; the block's own text gives how far back from there the offset is.
	written := p.layer.document.Span(&yaml.Node{Line: p.Node.Line + 1 + strings.Count(text[:start], "\n"), Column: 1})
	line, _, _ = strings.Cut(line, " #")
	rest := strings.TrimSpace(line[min(offset-start, len(line)):])
	written.Column = max(1, written.EndColumn-utf8.RuneCountInString(rest))
	return manifest.Span(written)
}

// SpanInText returns where a field of the YAML that the place's string holds is. path starts with a yamlfile.InText step.
func (p Place) SpanInText(path []string) manifest.Span {
	return p.layer.locate(slices.Concat(p.path, path))
}

// KeySpan returns where the place's key is.
func (p Place) KeySpan() manifest.Span {
	if p.layer.editable() && p.layer.document != nil {
		return manifest.Span(p.layer.document.LocateKey(p.path...))
	}
	return p.layer.locate(p.path)
}

// Locate returns the place that supplied the value at a key. There is none if it came from --set, or is not set.
func (s *Stack) Locate(key []string) (Place, bool) {
	if s.setByFlag(key) {
		return Place{}, false
	}
	places := s.places(key)
	if len(places) == 0 {
		return Place{}, false
	}
	// An empty map hides nothing below it.
	return places[max(0, slices.IndexFunc(places, func(p Place) bool { return !isEmptyMap(p.Node) }))], true
}

// Nearest returns the place of a key, or else of its nearest parent that has one.
func (s *Stack) Nearest(key []string) (Place, bool) {
	for ; len(key) > 0; key = key[:len(key)-1] {
		if place, ok := s.Locate(key); ok {
			return place, true
		}
	}
	return Place{}, false
}

func isEmptyMap(node *yaml.Node) bool { return node.Kind == yaml.MappingNode && len(node.Content) == 0 }

func (s *Stack) setByFlag(key []string) bool {
	return len(s.flags) > 0 && slices.ContainsFunc(s.synonyms(key), func(path []string) bool {
		data := lookup(s.flags, path)
		_, isTable := data.(table) // a file may hold the rest of it
		return data != nil && !isTable
	})
}

// places returns every place that sets a key, the one that counts first.
func (s *Stack) places(key []string) []Place {
	var places []Place
	_, depth := s.owner(key)
	for _, path := range s.synonyms(key) {
		for _, layer := range s.layers {
			if !yamlfile.HasPrefix(path, layer.prefix) {
				continue
			}
			within := path[len(layer.prefix):]
			if node := yamlfile.Lookup(layer.Node, within...); node != nil {
				places = append(places, Place{layer, within, node, layer.rank(depth)})
			}
		}
	}
	return places
}

// owner returns the chart whose values a key is of, and how far below the root it lies.
func (s *Stack) owner(key []string) (c *Chart, depth int) {
	for c = s.Root; depth < len(key) && c.subchart(key[depth]) != nil; depth++ {
		c = c.subchart(key[depth])
	}
	return c, depth
}

// synonyms returns every path that can supply a key's value: for a global, its path in each parent chart; then the key
// itself; then the paths that import-values copies it from.
func (s *Stack) synonyms(key []string) [][]string {
	c, depth := s.owner(key)
	var paths [][]string
	if depth < len(key) && key[depth] == "global" {
		for above := range depth {
			paths = append(paths, slices.Concat(key[:above], key[depth:]))
		}
	}
	paths = append(paths, key)
	for _, m := range c.imports {
		if yamlfile.HasPrefix(key[depth:], m.parent) {
			paths = append(paths, slices.Concat(key[:depth], m.child, key[depth+len(m.parent):]))
		}
	}
	return paths
}

// Edit returns the edit that sets what lies at rest below a key, or removes it if value is nil. It is made in the file
// that supplies the value, or, if that cannot be edited, in the nearest above it that can.
func (s *Stack) Edit(key, rest []string, value *yaml.Node) ([]manifest.Edit, bool) {
	target := slices.Concat(key, rest)
	places := s.places(target)
	// A lower layer would show through what is removed, and through a map that is replaced.
	hides := value == nil || value.Kind == yaml.MappingNode
	if s.setByFlag(target) || hides && len(places) > 1 &&
		slices.ContainsFunc(places[1:], func(p Place) bool { return !isEmptyMap(p.Node) }) {
		return nil, false
	}
	known := len(target)
	for len(places) == 0 && known > 0 {
		known--
		places = s.places(target[:known])
	}
	if len(places) == 0 {
		return nil, false
	}
	layer, path := places[0].layer, slices.Concat(places[0].path, target[known:])
	if !layer.editable() {
		var ok bool
		layer, ok = s.editableAbove(target)
		if !ok || hides && known == len(target) && !isEmptyMap(places[0].Node) {
			return nil, false
		}
		path = target[len(layer.prefix):]
	}
	return layer.edit(path, value)
}

// editableAbove returns an editable layer in which a key can be overridden. There is none for a part of a list, since Helm
// replaces a list as a whole.
func (s *Stack) editableAbove(key []string) (Layer, bool) {
	if slices.ContainsFunc(key, IsIndex) {
		return Layer{}, false
	}
	for _, layer := range s.layers {
		if layer.editable() && yamlfile.HasPrefix(key, layer.prefix) {
			return layer, true
		}
	}
	return Layer{}, false
}

// IsBlank reports whether a key has no value, or an empty one.
func (s *Stack) IsBlank(key []string) bool {
	all, _ := s.coalesced() // values that cannot be coalesced have been reported
	data := lookup(all, key)
	return data == nil || data == ""
}

// IsIndex reports whether a step of a path is an index.
func IsIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}

// EmptyKeys returns the keys of a name whose values are empty or null.
func (s *Stack) EmptyKeys(name string) [][]string {
	all, _ := s.coalesced() // a stack whose values cannot be coalesced has no objects to ask about
	return slices.DeleteFunc(keysOf(all, nil), func(key []string) bool {
		if key[len(key)-1] != name {
			return true
		}
		data := lookup(all, key)
		list, isList := data.([]any)
		inner, isTable := data.(table)
		return data != nil && data != "" && (!isList || len(list) > 0) && (!isTable || len(inner) > 0) || s.switchedOff(all, key)
	})
}
