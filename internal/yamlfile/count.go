package yamlfile

import "strings"

// A nodeCounter counts the entries of a document's collections without building them. The parser takes about a hundred times a
// document's size in memory, and cannot be stopped, so a document that is far past the limit on nodes is refused before it is parsed.
//
// The count is never more than the number of nodes in a valid document: an item of a list is at least one node, and an entry of a
// mapping at least two. Whatever is not plainly an entry is not counted.
type nodeCounter struct {
	nodes int
	// flow is the depth of brackets. entryDue is set after an opening bracket or a comma, until the next entry starts.
	flow     int
	entryDue bool
	// inPlain is set inside a plain scalar in brackets, where a quote is only a character.
	inPlain bool
	// quote is the quote that an open string started with, or 0.
	quote byte
	// scalarBelow is the indentation below which a block scalar, or a plain one, goes on. It is -1 outside such a scalar.
	scalarBelow int
	// parent is the indentation of the last key or dash.
	parent int
}

// lineOverLimit returns the line of a text, counted from 0, by which it has more than limit nodes. It reports false if it may not.
func lineOverLimit(text string, limit int) (int, bool) {
	// The parser also breaks lines at the Unicode separators, which this count does not.
	if len(text) <= limit || hasUnicodeBreak(text) {
		return 0, false
	}
	c := nodeCounter{scalarBelow: -1, parent: -1}
	number := 0
	for line := range strings.Lines(text) {
		if !c.countLine(strings.TrimSuffix(line, "\n"), limit) {
			return 0, false
		}
		if c.nodes > limit {
			return number, true
		}
		number++
	}
	return 0, false
}

// countLine reports false if the rest of the document cannot be told apart with certainty.
func (c *nodeCounter) countLine(line string, limit int) bool {
	content := strings.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if c.flow > 0 || c.quote != 0 {
		c.countFlow(line, limit)
		return true
	}
	if strings.TrimSpace(content) == "" || c.scalarBelow >= 0 && indent > c.scalarBelow {
		return true
	}
	c.scalarBelow = -1
	if startsWithWord(line, "---") {
		content = strings.TrimLeft(line[len("---"):], " \t")
	}
	for content != "" && content[0] != '#' {
		column := len(line) - len(content)
		switch value := skipProperties(content); {
		case startsWithWord(content, "-"), startsWithWord(content, "?"):
			c.nodes, c.parent, content = c.nodes+1, column, content[1:]
		case startsWithWord(content, ":"):
			c.parent, content = column, content[1:]
		case value == "" || value[0] == '#':
			return true
		case keyLength(value) > 0:
			c.nodes, c.parent, content = c.nodes+2, column, value[keyLength(value):]
		case strings.ContainsRune(`[{"'`, rune(value[0])):
			c.countFlow(value, limit)
			return true
		default:
			c.scalarBelow = c.parent
			return c.parent >= 0
		}
		content = strings.TrimLeft(content, " \t")
	}
	return true
}

// keyLength returns the length of the key and colon that a text starts with, or 0.
func keyLength(text string) int {
	const longestKey = 1024 // as YAML has it
	text = text[:min(len(text), longestKey)]
	start := 0
	switch text[0] {
	case '[', '{', '|', '>':
		return 0
	case '"', '\'':
		start = quotedLength(text)
		if start == 0 {
			return 0
		}
	}
	for i := start; i < len(text); i++ {
		if startsWithWord(text[i:], ":") {
			return i + 1
		}
		if text[i] == '#' && i > 0 && (text[i-1] == ' ' || text[i-1] == '\t') {
			break
		}
	}
	return 0
}

// countFlow counts the rest of a line that is inside brackets or quotes, or starts with one.
func (c *nodeCounter) countFlow(text string, limit int) {
	for i := 0; i < len(text) && c.nodes <= limit; i++ {
		char := text[i]
		afterSpace := i == 0 || text[i-1] == ' ' || text[i-1] == '\t'
		switch {
		case c.quote == '"' && char == '\\':
			i++
		case c.quote != 0:
			if char == c.quote { // two single quotes close the string and open it again
				c.quote = 0
			}
		case char == ' ' || char == '\t':
		case char == '#' && (afterSpace || !c.inPlain):
			c.inPlain = false
			return
		case char == ',':
			c.entryDue, c.inPlain = c.flow > 0, false
		case char == ']' || char == '}':
			c.closeBracket()
		case char == ':' && (!c.inPlain || startsWithWord(text[i:], ":")):
			c.nodes += min(c.flow, 1)
			c.inPlain = false
		default:
			c.startToken(text[i:])
			if strings.ContainsRune("&!", rune(char)) && !c.inPlain {
				i += wordLength(text[i:]) - 1
			}
		}
	}
}

func (c *nodeCounter) closeBracket() {
	c.flow, c.entryDue, c.inPlain = max(0, c.flow-1), false, false
	if c.flow == 0 && c.parent < 0 { // each value in a stream of JSON is a document of its own
		c.nodes = 0
	}
}

func (c *nodeCounter) startToken(text string) {
	if c.entryDue {
		c.nodes, c.entryDue = c.nodes+1, false
	}
	switch char := text[0]; {
	case char == '[' || char == '{':
		c.flow, c.entryDue, c.inPlain = c.flow+1, true, false
	case c.inPlain, char == '&', char == '!', char == '?':
	case char == '"' || char == '\'':
		c.quote = char
	default:
		c.inPlain = c.flow > 0
	}
}

// wordLength returns the length of the anchor or tag that a text starts with.
func wordLength(text string) int {
	ends := " \t,[]{}"
	if text[0] == '!' { // a tag may hold commas and brackets
		ends = " \t"
	}
	if length := strings.IndexAny(text, ends); length > 0 {
		return length
	}
	return len(text)
}
