package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A Chunk is the text between two document markers. Chunks are parsed apart, as kubectl does,
// so a broken one does not hide the next, and they can be parsed at once.
type Chunk struct {
	File string
	// Text is in the form that the function Text returns.
	Text string
	// Line is the line of the file on which Text starts.
	Line int
}

// Split cuts a file at its document markers. The error is an *Error.
func Split[Content string | []byte](name string, data Content, limits Limits) ([]Chunk, error) {
	if limit := limits.OrDefaults().FileBytes; int64(len(data)) > limit {
		return nil, FileTooLarge(name, limit)
	}
	return Chunk{File: name, Text: Text(data), Line: 1}.split(), nil
}

func (c Chunk) split() []Chunk {
	var chunks []Chunk
	start, startLine, offset, number := 0, c.Line, 0, c.Line
	cut := func(next, nextLine int) {
		if offset > start {
			chunks = append(chunks, Chunk{File: c.File, Text: c.Text[start:offset], Line: startLine})
		}
		start, startLine = next, nextLine
	}
	for line := range strings.Lines(c.Text) {
		switch {
		case startsWithWord(line, "---"):
			cut(offset, number)
		case startsWithWord(line, "..."), startsWithWord(line, "%YAML"), startsWithWord(line, "%TAG"):
			cut(offset+len(line), number+1)
		}
		offset += len(line)
		number++
	}
	cut(offset, number)
	return chunks
}

// FileTooLarge returns the error for a file that is over its limit.
func FileTooLarge(name string, limit int64) *Error {
	return &Error{Span: Span{File: name}, Cause: "the file is larger than the limit of " + Size(limit) + " for a file"}
}

func startsWithWord(line, word string) bool {
	rest, ok := strings.CutPrefix(line, word)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\n')
}

// Parse returns the chunk's document, if it has content; only a stream of JSON values gives several.
// The error is an *Error.
func (c Chunk) Parse(limits Limits) ([]Document, error) {
	limits = limits.OrDefaults()
	if int64(len(c.Text)) > limits.DocumentBytes {
		return nil, c.errorAt(c.Line, 1, "the document is larger than the limit of "+Size(limits.DocumentBytes)+" for a document")
	}
	if line, over := lineOverLimit(c.Text, limits.DocumentNodes); over {
		return nil, c.errorAt(c.Line+line, 1, fmt.Sprintf("the document has more than the limit of %d nodes", limits.DocumentNodes))
	}
	roots, err := c.parseRaw()
	if err != nil {
		return nil, err
	}
	var documents []Document
	source := &source{Chunk: c}
	for _, root := range roots {
		n := normaliser{source: source, limits: limits}
		if root, err = n.document(root); err != nil {
			return nil, err
		}
		if !IsNull(root) {
			documents = append(documents, Document{Root: root, Duplicates: n.duplicates, source: source})
		}
	}
	return documents, nil
}

// parseRaw returns the chunk's nodes as they are written, with positions in the file.
func (c Chunk) parseRaw() ([]*yaml.Node, error) {
	// JSON is nearly a subset of YAML, but for surrogate pairs, long keys, some tabs, and values in a stream.
	if start := strings.TrimLeft(c.Text, " \t\n"); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		if roots, ok := c.parseJSON(); ok {
			return roots, nil
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(c.Text))
	var roots []*yaml.Node
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, c.syntaxError(decoder, err)
		}
		c.positions().move(document.Content[0])
		roots = append(roots, document.Content[0])
	}
}

func (c Chunk) errorAt(line, column int, cause string) *Error {
	return &Error{Span: Span{File: c.File, Line: line, Column: column}, Cause: cause}
}

// positions turns the YAML parser's positions in a chunk into an editor's positions in the file.
type positions struct {
	first int
	// starts has the position of each of the parser's lines. It is nil unless the text holds one of the Unicode
	// separators, at which only the parser starts a new line.
	starts []position
}

type position struct{ line, column int }

func hasUnicodeBreak(text string) bool {
	return strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}

func (c Chunk) positions() positions {
	p := positions{first: c.Line}
	if !hasUnicodeBreak(c.Text) {
		return p
	}
	at := position{c.Line, 1}
	p.starts = []position{at}
	for _, r := range c.Text {
		at.column++
		switch r {
		case '\n':
			at = position{at.line + 1, 1}
			p.starts = append(p.starts, at)
		case '\u0085', '\u2028', '\u2029':
			p.starts = append(p.starts, at)
		}
	}
	return p
}

func (p positions) inFile(line, column int) (int, int) {
	if p.starts == nil {
		return p.first + line - 1, column
	}
	start := p.starts[min(line, len(p.starts))-1]
	return start.line, start.column + column - 1
}

func (p positions) move(node *yaml.Node) {
	node.Line, node.Column = p.inFile(node.Line, node.Column)
	for _, child := range node.Content {
		p.move(child)
	}
}
