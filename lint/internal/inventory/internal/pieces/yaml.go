package pieces

import (
	"bytes"
	"strings"
)

// A yamlScanner cuts before a document marker, or before an item of a top-level items written in block style.
type yamlScanner struct {
	midLine bool
	// kind is the document's kind line, if it has come yet. kubectl prints it after the items.
	kind    string
	inItems bool
	// itemKind is the kind of the current item, once that has come.
	itemKind string
	// dash is how the line of an item starts, once one has been seen.
	dash []byte
	// long is set once the List has been cut. dropBelow is then the indent of the unwanted key being passed over, or 0.
	long      bool
	dropBelow int
	dropping  bool
}

func (s *yamlScanner) scan(c *cutter, text []byte) {
	if !s.midLine && len(text) > 0 {
		s.dropping = s.long && s.drops(c, text)
		if !s.dropping {
			s.startLine(c, text)
			s.noteItemKind(text)
		}
	}
	s.midLine = !bytes.HasSuffix(text, newline)
	switch {
	case !s.dropping:
		c.add(text)
	case !s.midLine:
		c.add(newline)
	}
}

// drops reports whether a line lies under an unwanted key. The items of a list may be indented as far as its key.
func (s *yamlScanner) drops(c *cutter, line []byte) bool {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if s.dropBelow > 0 && (indent > s.dropBelow || indent == s.dropBelow && startsWithWord(content, "-") || isBlank(content)) {
		return true
	}
	s.dropBelow = 0
	content = bytes.TrimPrefix(content, []byte("- "))
	if key, ok := bytes.CutSuffix(bytes.TrimRight(content, "\r\n"), []byte(":")); ok && c.unwanted[string(key)] &&
		isTrimmed(s.itemKind, valueOf(s.kind)) {
		s.dropBelow = len(line) - len(content)
	}
	return false
}

func isBlank(content []byte) bool {
	return len(content) == 0 || content[0] == '#' || content[0] == '\r' || content[0] == '\n'
}

func (s *yamlScanner) startLine(c *cutter, line []byte) {
	content := bytes.TrimLeft(line, " ")
	switch {
	case isBlank(content):
	case startsWithWord(line, "---"):
		*s = (yamlScanner{})
		if c.full() {
			c.cut("", "")
		}
	case s.inItems && s.dash == nil && startsWithWord(content, "-"):
		s.dash = bytes.Clone(line[:len(line)-len(content)+1])
	case s.inItems && s.dash != nil && bytes.HasPrefix(line, s.dash):
		if c.full() {
			s.cutList(c)
		}
	case len(content) == len(line):
		s.inItems, s.dash = startsWithWord(line, "items:") && bytes.IndexByte(line, '[') < 0, nil
		if startsWithWord(line, "kind:") {
			s.kind = string(line)
		}
	}
}

// noteItemKind follows which kind the current item of the List is of.
func (s *yamlScanner) noteItemKind(line []byte) {
	keyColumn := len(s.dash) + 1
	if s.dash == nil || len(line) <= keyColumn {
		return
	}
	startsItem := bytes.HasPrefix(line, s.dash)
	if startsItem {
		s.itemKind = ""
	}
	if startsWithWord(line[keyColumn:], "kind:") && (startsItem || len(bytes.TrimLeft(line[:keyColumn], " ")) == 0) {
		s.itemKind = valueOf(string(line))
	}
}

// valueOf returns the word after the key on a line.
func valueOf(line string) string {
	_, value, _ := strings.Cut(line, ":")
	return strings.Trim(value, " \t\r\n\"'")
}

// cutList gives a kind to every part but the last, whose own is missing only if the file was cut short.
func (s *yamlScanner) cutList(c *cutter) {
	s.long = true
	if s.kind == "" {
		c.cut("kind: List\n", "items:\n")
	} else {
		c.cut("", s.kind+"items:\n")
	}
}

func startsWithWord(line []byte, word string) bool {
	return len(line) > len(word) && string(line[:len(word)]) == word && line[len(word)] <= ' '
}
