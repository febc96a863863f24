package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// FixOptions tune one call of Fix.
type FixOptions struct {
	// Lint says which findings there are to fix.
	Lint LintOptions
	// Notes fixes notes too. Otherwise only errors and warnings are fixed.
	Notes bool
}

// A FixResult is what Fix would change. Nothing has been saved.
type FixResult struct {
	// Before is about the files as they are on disk. After is about them once Files are saved.
	Before, After *LintResult
	// Files are the files to change, in order of path.
	Files []FixedFile
	// Refused are the fixes that were tried and taken back.
	Refused []TriedFix
}

// A FixedFile is the new content of a file.
type FixedFile struct {
	// Name is the file as findings name it. Path is absolute, with links resolved.
	Name, Path    string
	Before, After []byte
	// Fixes are those whose first edit is in this file.
	Fixes []TriedFix
}

// A TriedFix is the fix that was chosen for a finding.
type TriedFix struct {
	Finding finding.Finding
	Fix     finding.Fix
	// Objection says why the fix was taken back. It is empty for a fix that was kept.
	Objection string
}

// Fix works out in memory the edits that are safe to make without asking. It lints again after each batch of them, and takes
// back any fix that does not remove its finding or that causes a new one.
func (p *Project) Fix(ctx context.Context, opts FixOptions) (*FixResult, error) {
	if slices.Contains(p.paths, "-") {
		return nil, errors.New("standard input is no file; it cannot be fixed")
	}
	l, err := p.newLinter(ctx, opts.Lint, p.configuredBaseline)
	if err != nil {
		return nil, err
	}
	defer l.close()
	before, err := l.lint(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { p.files.edited = nil }()
	f := &fixer{linter: l, files: p.files, notes: opts.Notes, latest: before, originals: map[string][]byte{}, tried: map[string]bool{}}
	if err := f.run(ctx); err != nil {
		return nil, err
	}
	return &FixResult{Before: before, After: f.latest, Files: f.fixedFiles(), Refused: f.refused}, nil
}

// A fixer makes fixes in the work tree's memory, a batch at a time, and lints again after each batch.
type fixer struct {
	linter *linter
	files  *workTree
	notes  bool
	// latest is the report on the files with the fixes that have been kept.
	latest        *LintResult
	made, refused []TriedFix
	// originals has what is on disk for each edited file, by real path.
	originals map[string][]byte
	// tried has the triedKey of each finding whose fix was tried. None is tried twice, so fixes that undo each other end.
	tried map[string]bool
}

func (f *fixer) run(ctx context.Context) error {
	batchSize := math.MaxInt
	for {
		batch := f.choose(batchSize)
		if len(batch) == 0 {
			return nil
		}
		batch, err := f.refuseShared(ctx, batch)
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			continue
		}
		kept := f.files.edited
		objection, err := f.try(ctx, batch)
		if err != nil {
			return err
		}
		if objection != nil {
			f.files.edited = kept
			if len(batch) > 1 { // halve the batch, to find the fix that is at fault
				batchSize = len(batch) / 2
				continue
			}
			batch[0].Objection = objection.Error()
			f.refused = append(f.refused, batch[0])
			batchSize = math.MaxInt
		}
		for _, fix := range batch {
			f.tried[triedKey(fix.Finding)] = true
		}
	}
}

// choose returns the best automatic fix of each of up to batchSize findings.
func (f *fixer) choose(batchSize int) []TriedFix {
	var batch []TriedFix
	objects, lines := map[string]bool{}, editedLines{}
	for _, found := range f.latest.Report.Findings {
		best := slices.IndexFunc(found.Fixes, func(fix finding.Fix) bool { return fix.Checked && fix.Automatic && len(fix.Edits) > 0 })
		if best < 0 || f.tried[triedKey(found)] || found.Severity == finding.Note && !f.notes {
			continue
		}
		// Fixes for different objects go in together, and the lint that follows shows whether they get in each other's way.
		fix := found.Fixes[best]
		object := objectOfFinding(found)
		if len(batch) < batchSize && !objects[object] && lines.take(fix.Edits) {
			objects[object] = true
			batch = append(batch, TriedFix{Finding: found, Fix: fix})
		}
	}
	return batch
}

// objectOfFinding names the object that a finding is about, in the first unit and the target that have it.
func objectOfFinding(found finding.Finding) string {
	return fmt.Sprint(found.Target, found.Units[:min(1, len(found.Units))], found.Object)
}

// triedKey names one try at a finding. A finding that several units share is tried again once the first is fixed.
func triedKey(found finding.Finding) string { return found.Fingerprint + objectOfFinding(found) }

// editedLines has the lines that the edits of a batch touch.
type editedLines map[editedLine]bool

type editedLine struct {
	file string
	line int
}

// take adds the lines of some edits, unless one of them is already taken. Two edits that start on one line may both add the
// same key, even if their spans do not overlap.
func (taken editedLines) take(edits []manifest.Edit) bool {
	var lines []editedLine
	for _, edit := range edits {
		for line := edit.Line; line <= edit.EndLine; line++ {
			lines = append(lines, editedLine{edit.File, line})
		}
	}
	if slices.ContainsFunc(lines, func(line editedLine) bool { return taken[line] }) {
		return false
	}
	for _, line := range lines {
		taken[line] = true
	}
	return true
}

// try makes a batch of fixes and lints again. If it returns an objection, the caller takes the batch's edits back.
func (f *fixer) try(ctx context.Context, batch []TriedFix) (objection, err error) {
	if objection := f.edit(batch); objection != nil {
		return objection, nil
	}
	after, err := f.linter.lint(ctx)
	if err != nil {
		return nil, err
	}
	if objection := objectionTo(batch, f.latest.Report.Findings, after.Report.Findings); objection != nil {
		return objection, nil
	}
	f.latest, f.made = after, append(f.made, batch...)
	return nil, nil
}

// edit gives the work tree a new map of edited files, with the batch's edits made. The old map is left as it was.
func (f *fixer) edit(batch []TriedFix) error {
	edits := map[string][]yamlfile.Edit{}
	for _, tried := range batch {
		for _, edit := range tried.Fix.Edits {
			edits[edit.File] = append(edits[edit.File], yamlfile.Edit{Span: yamlfile.Span(edit.Span), Text: edit.Text})
		}
	}
	edited := map[string][]byte{}
	maps.Copy(edited, f.files.edited)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		data, err := f.files.readQuotable(name)
		if err != nil {
			return err
		}
		path := f.files.realPath(name)
		if _, known := f.originals[path]; !known {
			f.originals[path] = data
		}
		edited[path], err = yamlfile.Apply(data, edits[name])
		if err != nil {
			return err
		}
	}
	f.files.edited = edited
	return nil
}

func (f *fixer) fixedFiles() []FixedFile {
	fixesByPath := map[string][]TriedFix{}
	for _, tried := range f.made {
		path := f.files.realPath(tried.Fix.Edits[0].File)
		fixesByPath[path] = append(fixesByPath[path], tried)
	}
	var files []FixedFile
	for _, path := range slices.Sorted(maps.Keys(f.files.edited)) {
		file := FixedFile{Name: f.files.name(path), Path: path, Before: f.originals[path], After: f.files.edited[path]}
		file.Fixes = fixesByPath[path]
		files = append(files, file)
	}
	return files
}

// objectionTo says what is wrong with a batch, if anything. A fix is checked on one unit, but the file that it edits may
// also go into others: a base into every overlay, a chart's values into every target.
func objectionTo(batch []TriedFix, before, after []finding.Finding) error {
	type ruleInUnit struct {
		unit, rule string
		severity   finding.Severity
	}
	known := map[ruleInUnit]bool{}
	for _, found := range before {
		for _, unit := range found.Units {
			known[ruleInUnit{unit, found.Rule, found.Severity}] = true
		}
	}
	fixed, admitted := map[string]bool{}, map[string]bool{}
	for _, tried := range batch {
		fixed[triedKey(tried.Finding)] = true
		admitted[objectOfFinding(tried.Finding)] = tried.Finding.Rule == "invalid-manifest"
	}
	for _, found := range after {
		if fixed[triedKey(found)] {
			return errors.New("the edit would leave the finding as it is")
		}
		// The pods of an object that was invalid are placed for the first time. What they then meet is not the edit's doing.
		if found.Severity == finding.Note || found.Certainty != "" && admitted[objectOfFinding(found)] {
			continue
		}
		for _, unit := range found.Units {
			if !known[ruleInUnit{unit, found.Rule, found.Severity}] {
				return fmt.Errorf("the edit would bring on %s in %s", found.Rule, unit)
			}
		}
	}
	return nil
}
