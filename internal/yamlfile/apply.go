package yamlfile

import (
	"cmp"
	"slices"
	"strings"
)

// Apply returns a file's bytes with edits made. The file keeps its encoding, its byte order mark and its line breaks,
// which new lines take too. Equal edits are made once; others that overlap, or lie outside the file, are an *Error.
func Apply(data []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.EndLine, b.EndLine),
			cmp.Compare(a.EndColumn, b.EndColumn))
	})
	text := decode(data)
	lines := savedLines(text)
	lineBreak := "\n"
	if len(lines) > 1 {
		lineBreak = strings.TrimSuffix(text[lines[0].to:lines[1].from], byteOrderMark)
	}
	var edited strings.Builder
	done := 0
	for _, edit := range slices.Compact(edits) {
		from, to := lines.offset(text, edit.Line, edit.Column), lines.offset(text, edit.EndLine, edit.EndColumn)
		switch {
		case from < 0 || to < from:
			return nil, &Error{Span: edit.Span, Cause: "the edit lies outside the file; has the file changed?"}
		case from < done:
			return nil, &Error{Span: edit.Span, Cause: "the edit overlaps another"}
		}
		edited.WriteString(text[done:from])
		edited.WriteString(strings.ReplaceAll(edit.Text, "\n", lineBreak))
		done = to
	}
	edited.WriteString(text[done:])
	return encodeLike(data, edited.String()), nil
}

// A lineIndex has the offsets of each line in a text as it is saved, leaving out line breaks and byte order marks.
type lineIndex []struct{ from, to int }

func savedLines(text string) lineIndex {
	var lines lineIndex
	for from := 0; ; {
		if strings.HasPrefix(text[from:], byteOrderMark) {
			from += len(byteOrderMark)
		}
		length := strings.IndexAny(text[from:], "\r\n")
		if length < 0 {
			return append(lines, lineIndex{{from, len(text)}}...)
		}
		lines = append(lines, lineIndex{{from, from + length}}...)
		from += length + 1
		if strings.HasPrefix(text[from-1:], "\r\n") {
			from++
		}
	}
}

// offset returns the index in text of a position, or -1 if there is no such line.
func (l lineIndex) offset(text string, line, column int) int {
	if line < 1 || line > len(l) {
		return -1
	}
	at := l[line-1]
	return at.to - len(fromColumn(text[at.from:at.to], column))
}
