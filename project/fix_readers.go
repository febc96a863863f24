package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render/manifest"
)

// refuseShared takes out of a batch the fixes for one environment that would edit a file of another, which this run does not
// check. A run on the whole repository needs no such step, since lint then sees every reader of a file.
func (f *fixer) refuseShared(ctx context.Context, batch []TriedFix) ([]TriedFix, error) {
	var files []string
	for _, tried := range batch {
		for _, edit := range tried.Fix.Edits {
			if tried.Finding.Target != "" && f.latest.Rendered.partial {
				files = append(files, edit.File)
			}
		}
	}
	if len(files) == 0 {
		return batch, nil
	}
	readers, err := f.linter.project.environmentsThatRead(ctx, files)
	if err != nil {
		return nil, err
	}
	unchecked := slices.DeleteFunc(readers, func(reader lint.Target) bool {
		return slices.ContainsFunc(f.latest.Rendered.Targets, func(checked lint.Target) bool { return checked.Name == reader.Name })
	})
	var kept []TriedFix
	for _, tried := range batch {
		names := readersOf(tried.Fix.Edits, unchecked)
		if len(names) == 0 || tried.Finding.Target == "" {
			kept = append(kept, tried)
			continue
		}
		tried.Objection = fmt.Sprintf("the edit would also change %s, which this run does not check", suggest.AllOf(names, 3))
		f.refused, f.tried[triedKey(tried.Finding)] = append(f.refused, tried), true
	}
	return kept, nil
}

// readersOf returns the names of the environments in which a release reads a file that the edits change.
func readersOf(edits []manifest.Edit, environments []lint.Target) []string {
	reads := func(unit *manifest.Unit) bool {
		return slices.ContainsFunc(edits, func(edit manifest.Edit) bool { return slices.Contains(unit.Files, edit.File) })
	}
	var names []string
	for _, environment := range environments {
		if slices.ContainsFunc(environment.Units, reads) {
			names = append(names, environment.Name)
		}
	}
	return names
}

// environmentsThatRead renders the environments that may read some files, whatever paths and targets the project is limited to.
func (p *Project) environmentsThatRead(ctx context.Context, files []string) ([]lint.Target, error) {
	whole := &Project{opts: p.opts, files: p.files, config: p.config, inventories: p.inventories, cache: p.cache, sources: p.sources}
	whole.opts.Targets, whole.opts.Exclude, whole.opts.Changed = nil, nil, false
	rendered, err := whole.loader().load(ctx, nil, selection{changed: files})
	if err != nil {
		return nil, err
	}
	return rendered.Targets, nil
}
