package history

import (
	"bytes"
	"strings"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
)

// Changed returns the lines of a file's present content that differ from the snapshot, or nil if none does.
// Where lines were only removed, it gives those on either side.
func (s *Snapshot) Changed(name string, after []byte) []lint.LineRange {
	before, _ := s.files.ReadFile(name) // a file that has been added counts as empty
	if bytes.Equal(before, after) {
		return nil
	}
	return changedLines(normalise(before), normalise(after))
}

// normalise returns a file's text without the differences that a checkout on Windows makes.
func normalise(data []byte) string {
	return strings.TrimSuffix(yamlfile.Text(data), "\n") + "\n"
}

func changedLines(before, after string) []lint.LineRange {
	var ranges []lint.LineRange
	line := 1
	chunks := diff.Do(before, after)
	for i, chunk := range chunks {
		n := strings.Count(chunk.Text, "\n")
		switch chunk.Type {
		case diffmatchpatch.DiffEqual:
			line += n
		case diffmatchpatch.DiffInsert:
			ranges = append(ranges, lint.LineRange{First: line, Last: line + n - 1})
			line += n
		case diffmatchpatch.DiffDelete:
			if replaced := i+1 < len(chunks) && chunks[i+1].Type == diffmatchpatch.DiffInsert; !replaced {
				ranges = append(ranges, lint.LineRange{First: max(line-1, 1), Last: line})
			}
		}
	}
	return ranges
}
