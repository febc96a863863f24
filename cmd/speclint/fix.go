package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/internal/atomicfile"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/project"
)

// applyFixes saves the fixes, or prints them for --diff. It returns the findings in the files as they then are on disk.
func (s *session) applyFixes(ctx context.Context, p *project.Project, opts project.FixOptions) (*project.LintResult, error) {
	fixed, err := p.Fix(ctx, opts)
	if err != nil {
		return nil, err
	}
	// Nothing is saved if the report then cannot be.
	if err := s.refuseToOverwriteSources(); err != nil {
		return nil, err
	}
	s.warnAll(fixed.Before.Warnings)
	for _, tried := range fixed.Refused {
		s.warn("did not fix %s: %s", fixTitle(tried), term.Escape(tried.Objection))
	}
	if len(fixed.Files)+len(fixed.Refused) == 0 && fixed.Before.Report.Fails(finding.Warning) {
		s.warn("no finding has a fix that can be made unasked")
	}
	if s.flags.diff {
		return fixed.Before, s.printPatch(fixed.Files)
	}
	return fixed.After, s.save(fixed.Files)
}

// fixTitle names a fix by its rule, its object and the file that it edits.
func fixTitle(tried project.TriedFix) string {
	what := tried.Finding.Rule
	if object := tried.Finding.Object; object != nil {
		what += " of " + object.Kind + "/" + object.Name
	}
	return term.Escape(what + " in " + tried.Fix.Edits[0].File)
}

// save writes the fixed files, unless any of them has changed on disk since it was read.
func (s *session) save(files []project.FixedFile) error {
	for _, file := range files {
		if now, err := os.ReadFile(file.Path); err != nil || !bytes.Equal(now, file.Before) {
			return fmt.Errorf("%s changed while speclint ran, so nothing was fixed; run it again", file.Name)
		}
	}
	for _, file := range files {
		if err := atomicfile.Write(file.Path, file.After); err != nil {
			return err
		}
		for _, tried := range file.Fixes {
			s.warn("fixed %s: %s", fixTitle(tried), term.Escape(tried.Fix.Description))
		}
	}
	return nil
}

func (s *session) printPatch(files []project.FixedFile) error {
	var patch strings.Builder
	for _, file := range files {
		patch.WriteString(patchOf(file.Name, file.Before, file.After, s.look(output{}).Palette))
	}
	s.progress.stop()
	_, err := io.WriteString(s.stdout, patch.String())
	return err
}

func patchOf(name string, before, after []byte, palette term.Palette) string {
	if bytes.IndexByte(before, 0) >= 0 { // UTF-16, which no patch can hold
		before, after = []byte(yamlfile.Text(before)), []byte(yamlfile.Text(after))
	}
	name = term.Escape(name)
	styles := map[byte]term.Style{'d': term.Bold, '@': term.Cyan, '-': term.Red, '+': term.Green}
	var patch strings.Builder
	for line := range strings.Lines(term.EscapeLines(string(diff.Diff("a/"+name, before, "b/"+name, after)))) {
		if style, ok := styles[line[0]]; ok {
			line = palette.Paint(style, strings.TrimSuffix(line, "\n")) + "\n"
		}
		patch.WriteString(line)
	}
	return patch.String()
}
