package yamlfile

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
)

// syntaxError says where and why a chunk is not YAML.
func (c Chunk) syntaxError(decoder *yamlv3.Decoder, err error) *Error {
	if unreadable := c.unreadableCharacter(); unreadable != nil {
		return unreadable
	}
	problem := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(err.Error(), "")
	advice, mark := explain(problem)
	line, column := c.positions().inFile(parserMark(decoder, mark))
	// A fault at the end of the text is shown on its last line.
	if last := c.Line + strings.Count(strings.TrimRight(c.Text, "\n"), "\n"); line > last {
		line, column = last, 1
	}
	advice = cmp.Or(c.slipAt(line), advice)
	if advice != "" {
		problem += "; " + advice
	}
	return c.errorAt(line, column, "invalid YAML: "+problem)
}

// slipAt returns advice if a line, or the one before it, has something that is easily pasted in and hard to see.
func (c Chunk) slipAt(line int) string {
	text := &source{Chunk: c}
	for _, number := range []int{line, line - 1} {
		switch start := strings.TrimLeft(text.line(number), " "); {
		case strings.HasPrefix(start, "\t") && number == line:
			return "indent with spaces, not tabs"
		case strings.HasPrefix(start, "```"):
			return "remove the Markdown fence"
		case strings.HasPrefix(start, "//"):
			return fmt.Sprintf("remove the // comment on line %d; YAML's start with #, and JSON has none", number)
		case strings.HasPrefix(start, "\u00a0"), strings.Contains(start, ":\u00a0"):
			return fmt.Sprintf("line %d has a no-break space (U+00A0) where a plain one belongs", number)
		}
	}
	return ""
}

// explain returns what usually lies behind one of the parser's messages, and which of its marks is nearest to that.
func explain(problem string) (advice string, mark []string) {
	stopped, began := []string{"parser", "problem_mark"}, []string{"parser", "context_mark"}
	switch {
	case problem == "could not find expected ':'":
		return "a key needs a colon and a space after it", began
	case problem == "found unexpected end of stream", problem == "found unexpected document indicator":
		return "this quote is never closed", began
	case strings.HasPrefix(problem, "did not find expected ',' or"):
		return "this bracket is never closed, or a comma is missing inside it", began
	case problem == "did not find expected key", problem == "did not find expected '-' indicator":
		return "check the indentation and quotes of this line", stopped
	case problem == "mapping values are not allowed in this context":
		return `check the indentation, or quote a value that holds ": "`, stopped
	case problem == "found character that cannot start any token":
		return "quote this value", stopped
	case strings.HasPrefix(problem, "unknown anchor"):
		return "define it earlier in the same document, or quote a value that starts with *", []string{"event", "start_mark"}
	}
	return "", stopped
}

// parserMark reads a position from the decoder's state, or gives the start if the library has moved it.
// The library's own message has no column, and its line is often that of the enclosing mapping, less one.
func parserMark(decoder *yamlv3.Decoder, mark []string) (line, column int) {
	read := func(name string) int {
		value := reflect.ValueOf(decoder)
		for _, field := range []string{"parser", mark[0], mark[1], name} {
			value = reflect.Indirect(value)
			if value.Kind() != reflect.Struct {
				return 1
			}
			value = value.FieldByName(field)
		}
		if !value.CanInt() {
			return 1
		}
		return int(value.Int()) + 1
	}
	return read("line"), read("column")
}

// unreadableCharacter returns an error for the first character that YAML does not allow, if there is one.
func (c Chunk) unreadableCharacter() *Error {
	at := position{c.Line, 1}
	for i, r := range c.Text {
		switch {
		case r == '\n':
			at = position{at.line + 1, 0}
		case r == utf8.RuneError && !strings.HasPrefix(c.Text[i:], string(utf8.RuneError)):
			return c.errorAt(at.line, at.column, fmt.Sprintf("byte 0x%02X is not UTF-8; save the file as UTF-8", c.Text[i]))
		case unicode.IsControl(r) && r != '\t' && r != '\u0085':
			return c.errorAt(at.line, at.column, fmt.Sprintf("YAML does not allow the control character %U; remove it", r))
		}
		at.column++
	}
	return nil
}
