// Package pieces cuts a stream of YAML or JSON into pieces that can be parsed apart, so that a List of any length is
// read in little memory and on every core.
package pieces

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/speclint/speclint/internal/yamlfile"
)

// Size is the length at which a piece ends, as soon as a document or an item of a List does. Files that people write
// are shorter, and so stay whole, with their anchors in reach.
const Size = 256 << 10

// bufferSize is the most of a line that is scanned at once.
const bufferSize = 64 << 10

// A Piece is some whole documents. Where a List was cut, each part has been made a List again.
type Piece struct {
	file string
	data []byte
	// line is the line of the file on which data starts. Adding shift to a column of that line gives the file's column.
	line, shift int
}

// Parse returns the piece's documents. Their spans, and those of errors, must go through InFile.
func (p Piece) Parse(limits yamlfile.Limits) ([]yamlfile.Document, error) {
	limits.FileBytes = int64(len(p.data)) // Cut has held the file to its limit.
	return yamlfile.Parse(p.file, p.data, limits)
}

// InFile turns a span of the piece into a span of the file.
func (p Piece) InFile(span yamlfile.Span) yamlfile.Span {
	if span.Line == 1 {
		span.Column += p.shift
	}
	if span.EndLine == 1 {
		span.EndColumn += p.shift
	}
	if span.Line > 0 {
		span.Line += p.line - 1
	}
	if span.EndLine > 0 {
		span.EndLine += p.line - 1
	}
	return span
}

// A scanner finds the places at which its syntax can be cut.
type scanner interface {
	// scan adds text to the cutter, cutting it where it is full. The text is a line, or a part of a long one.
	scan(c *cutter, text []byte)
}

// Cut yields the pieces of a file, in order, and ends at the first error. In a List that is longer than a piece, the
// collections under the unwanted keys may be emptied, which spares parsing them. All else keeps its line and column.
func Cut(file string, r io.Reader, limits yamlfile.Limits, unwanted map[string]bool) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		limits = limits.OrDefaults()
		limited := &io.LimitedReader{R: r, N: limits.FileBytes + 1}
		lines := bufio.NewReaderSize(yamlfile.AsUTF8(bufio.NewReader(limited)), bufferSize)
		c := &cutter{open: Piece{file: file, line: 1}, unwanted: unwanted}
		syntax := scannerFor(lines)
		for end := false; !end; {
			text, err := lines.ReadSlice('\n')
			syntax.scan(c, text)
			end = errors.Is(err, io.EOF)
			switch {
			case limited.N == 0:
				err = &yamlfile.Error{Span: yamlfile.Span{File: file},
					Cause: "the file is larger than the limit of " + yamlfile.Size(limits.FileBytes) + " for an inventory"}
			case end, int64(len(c.open.data)) > limits.DocumentBytes+Size:
				// A piece that outgrows the limit holds a document that does, which Parse reports with its line.
				c.done, end, err = append(c.done, c.open), true, nil
			case errors.Is(err, bufio.ErrBufferFull):
				err = nil
			}
			if err != nil {
				yield(Piece{}, err)
				return
			}
			for _, piece := range c.done {
				if !yield(piece, nil) {
					return
				}
			}
			c.done = c.done[:0]
		}
	}
}

func scannerFor(r *bufio.Reader) scanner {
	start, _ := r.Peek(1 << 10)
	start = bytes.TrimLeft(start, "\ufeff \t\r\n")
	if len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		return &jsonScanner{}
	}
	return &yamlScanner{}
}

// A cutter gathers text into pieces.
type cutter struct {
	open     Piece
	done     []Piece
	unwanted map[string]bool
}

func (c *cutter) add(text []byte) { c.open.data = append(c.open.data, text...) }

func (c *cutter) full() bool { return len(c.open.data) >= Size }

// cut ends the open piece with closer, and starts the next with opener. Neither is in the file.
func (c *cutter) cut(closer, opener string) {
	next := Piece{file: c.open.file, data: append(make([]byte, 0, Size+Size/4), opener...)}
	next.line = c.open.line + bytes.Count(c.open.data, newline) - bytes.Count(next.data, newline)
	lastLine := bytes.LastIndexByte(c.open.data, '\n') + 1
	next.shift = utf8.RuneCount(c.open.data[lastLine:]) - len(opener)
	if lastLine == 0 {
		next.shift += c.open.shift
	}
	c.add([]byte(closer))
	c.done, c.open = append(c.done, c.open), next
}

var newline = []byte{'\n'}
