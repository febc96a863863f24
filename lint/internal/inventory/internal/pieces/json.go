package pieces

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"
)

// A jsonScanner cuts between top-level values, and between the items of a top-level array or of an object's items.
type jsonScanner struct {
	depth             int
	inString, escaped bool
	afterKey          bool
	// itemDepth is the depth between the items of the open list, or 0.
	itemDepth int
	// word is the last string. key is the top-level object's current key, and kind its kind, if that has come yet.
	word      []byte
	key, kind string
	// itemKind is the kind of the current item, once that has come. inItemKind is set while it is being read.
	itemKind   string
	inItemKind bool
	// long is set once a list has been cut. dropDepth is then the depth inside the collection being emptied, or 0.
	long      bool
	dropDepth int
}

func (s *jsonScanner) scan(c *cutter, text []byte) {
	start := 0
	for i, b := range text {
		switch {
		case s.inString:
			s.continueString(b)
			continue
		case b == ' ':
			continue
		case b == ',' && s.depth == s.itemDepth, (b == '{' || b == '[') && s.depth == 0:
			c.add(text[start:i])
			start = i
			if c.full() {
				start += s.cut(c)
			}
		case s.dropDepth == 0 && s.long && (b == '{' || b == '[') && s.afterKey && c.unwanted[string(s.word)] &&
			isTrimmed(s.itemKind, s.kind):
			c.add(text[start : i+1])
			start, s.dropDepth = i+1, s.depth+1
		case s.dropDepth > 0 && s.depth == s.dropDepth && (b == '}' || b == ']'):
			c.add(blank(text[start:i]))
			start, s.dropDepth = i, 0
		}
		s.punctuation(b)
	}
	switch rest := text[start:]; {
	case s.dropDepth == 0:
		c.add(rest)
	case bytes.HasSuffix(rest, newline):
		c.add(newline)
	default:
		c.add(blank(rest))
	}
}

// blank returns spaces that take as many columns as text, which has no line break.
func blank(text []byte) []byte { return bytes.Repeat([]byte{' '}, utf8.RuneCount(text)) }

// cut ends the piece, and returns how many bytes of the text it stands in for: the comma, between two items.
func (s *jsonScanner) cut(c *cutter) int {
	switch {
	case s.depth == 0:
		c.cut("", "")
		return 0
	case s.depth == 1:
		c.cut("]", "[")
	case s.kind == "":
		c.cut(`],"kind":"List"}`, `{"items":[`)
	default:
		c.cut("]}", `{"kind":"`+s.kind+`","items":[`)
	}
	s.long = true
	c.open.shift++
	return 1
}

// longestKey is more than the length of any key or kind that the scanner looks for.
const longestKey = 64

func (s *jsonScanner) continueString(b byte) {
	if b == '"' && !s.escaped {
		s.inString = false
		if s.depth == 1 && s.key == "kind" {
			s.kind = string(s.word)
		}
		if s.inItemKind {
			s.itemKind, s.inItemKind = string(s.word), false
		}
		return
	}
	s.escaped = b == '\\' && !s.escaped
	if len(s.word) < longestKey {
		s.word = append(s.word, b)
	}
}

func (s *jsonScanner) punctuation(b byte) {
	s.afterKey = b == ':'
	switch {
	case b == '"':
		s.inString, s.word = true, s.word[:0]
	case b == ':' && s.depth == 1:
		s.key = string(s.word)
	case b == ':' && s.depth == s.itemDepth+1:
		s.inItemKind = string(s.word) == "kind"
	case b == ',' && s.depth == 1:
		s.key = ""
	case b == '{' || b == '[':
		if s.depth == 0 {
			s.key, s.kind = "", ""
		}
		if s.depth == s.itemDepth {
			s.itemKind = ""
		}
		s.depth++
		if b == '[' && (s.depth == 1 || s.depth == 2 && s.key == "items") {
			s.itemDepth = s.depth
		}
	case b == '}' || b == ']':
		if s.depth == s.itemDepth {
			s.itemDepth = 0
		}
		s.depth--
	}
}

// isTrimmed reports whether the unwanted keys are dropped from an item. They are from the kinds that make up the bulk
// of a dump, and from an item that has not said its kind yet. In any other, such as a schema, those keys may matter.
func isTrimmed(itemKind, listKind string) bool {
	switch cmp.Or(itemKind, strings.TrimSuffix(listKind, "List")) {
	case "", "Node", "Pod", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet", "Job", "CronJob":
		return true
	}
	return false
}
