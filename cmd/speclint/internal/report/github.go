package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint/finding"
)

// writeGitHub writes a workflow command for each finding, which GitHub Actions turns into an annotation.
// A step shows only its first ten of each level.
func writeGitHub(w io.Writer, run *Run) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	separators := strings.NewReplacer(":", "%3A", ",", "%2C")
	property := func(s string) string { return separators.Replace(data.Replace(term.Escape(s))) }

	var out bytes.Buffer
	for _, f := range mostSevereFirst(run.Findings) {
		command := string(f.Severity)
		if f.Severity == finding.Note {
			command = "notice"
		}
		place := ""
		if f.File != "" {
			at := run.firstLine(f.Span)
			place = fmt.Sprintf("file=%s,line=%d,endLine=%d,col=%d,endColumn=%d,",
				property(run.fromRoot(at.File)), at.Line, at.EndLine, at.Column, at.EndColumn)
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", command, place, property(f.Rule), data.Replace(run.describe(&f, run.fromRoot)))
	}
	_, err := out.WriteTo(w)
	return err
}
