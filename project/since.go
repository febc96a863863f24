package project

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/reuse"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/history"
	"github.com/speclint/speclint/render/manifest"
)

// A comparison is the work tree beside an earlier revision of it.
type comparison struct {
	project *Project
	files   *workTree
	// revision is the earlier revision as the user named it. snapshot has its files, and before is what they render to.
	revision string
	snapshot *history.Snapshot
	before   *Rendered
	// ruleFiles are the files, of either revision, that decide which rules run.
	ruleFiles []string
	// policies are the earlier revision's rules, or nil if they are the same as today's.
	policies *lint.Policies
	// lines has the changed lines of each file that has been compared. The entry is nil for a file that is unchanged.
	lines map[string][]lint.LineRange
	// changed lists the files that the run was narrowed to.
	changed  []string
	warnings []string
	// unloadable says why the earlier revision counts as empty, if it does.
	unloadable error
}

// changedSince returns the selection of what may differ from an earlier revision. It selects everything if a file that bears
// on every finding has changed, or if the changed files cannot be listed.
func (p *Project) changedSince(ctx context.Context, revision string) (selection, error) {
	if p.opts.Changed && len(p.paths) > 0 {
		return selection{}, nil // the paths already say what has changed
	}
	changes, err := history.FindChanges(ctx, p.files.root, revision)
	if err != nil {
		return selection{}, &revisionError{revision, err}
	}
	if !changes.Complete {
		return selection{}, nil
	}
	changed, affectsEverything := []string{}, p.loader().affectsEverything(true)
	for _, file := range changes.Files {
		name := p.files.name(filepath.Join(p.files.root, file))
		// An inventory or a policy that git ignores counts as unchanged.
		if affectsEverything(name) && !changes.Ignored(file) {
			return selection{}, nil
		}
		changed = append(changed, name)
	}
	return selection{changed: changed}, nil
}

// compare renders what is selected of the work tree, and the same of an earlier revision. The earlier files stay on disk until
// the snapshot is closed.
func (p *Project) compare(ctx context.Context, revision string, only selection) (c *comparison, now *Rendered, err error) {
	ctx = reuse.Remembering(ctx)
	now, err = p.loader().load(ctx, p.paths, only)
	if err != nil {
		return nil, nil, err
	}
	p.opts.startStage("reading " + revision)
	inputs := filesUnder(p.files.dir, p.config.Inputs())
	used := slices.Concat(slices.Collect(maps.Keys(p.sources)), inputs, only.changed, p.paths)
	snapshot, err := history.Take(ctx, p.files.root, revision, p.files.inRepository(used))
	if err != nil {
		return nil, nil, &revisionError{revision, err}
	}
	defer func() {
		if err != nil {
			snapshot.Close()
		}
	}()
	c = &comparison{project: p, files: p.files, revision: revision, snapshot: snapshot, lines: map[string][]lint.LineRange{}}
	c.changed = slices.Concat(only.changed, p.paths)
	if err := c.carryOver(now.AllUnits(), inputs); err != nil {
		return nil, nil, err
	}
	// An environment may read a changed file in only one of the revisions, as when the file is added or deleted.
	if now.selected {
		only.environments = now.environmentNames()
	}
	c.before, err = c.earlier(ctx, only)
	if err != nil {
		return nil, nil, err
	}
	both := slices.Compact(slices.Sorted(slices.Values(slices.Concat(only.environments, c.before.environmentNames()))))
	if now.selected && len(both) > len(only.environments) {
		only.environments = both
		now, err = p.loader().load(ctx, p.paths, only)
		if err != nil {
			return nil, nil, err
		}
	}
	followRenames(now.Units, c.before.Units)
	for _, target := range now.Targets {
		followRenames(target.Units, c.before.unitsOf(target.Name))
	}
	return c, now, nil
}

// differs reports whether any of the files differs from the snapshot.
func (c *comparison) differs(files ...string) (differs bool) {
	for _, name := range files {
		if _, known := c.lines[name]; !known {
			c.lines[name] = nil
			if inside, ok := c.files.fromRoot(name); ok && name != "" {
				c.lines[name] = c.snapshot.Changed(inside, c.content(name))
			}
		}
		differs = differs || c.lines[name] != nil
	}
	return differs
}

// content returns a file of the work tree, with no limit on its size, since it may be an inventory. A deleted file is empty.
func (c *comparison) content(name string) []byte {
	path := c.files.realPath(name)
	data, edited := c.files.edited[path]
	if !edited {
		data, _ = os.ReadFile(path)
	}
	return data
}

// narrow removes from now each unit and target whose files are the same in both revisions. It returns the change to lint.
func (c *comparison) narrow(now *Rendered) *lint.Change {
	for path := range c.files.edited {
		delete(c.lines, c.files.name(path))
	}
	rulesDiffer := c.differs(c.ruleFiles...)
	touched := func(units, earlier []*manifest.Unit, others []string) bool {
		files, earlierFiles := filesOf(units), filesOf(earlier)
		// A link may have come to lead to another file, though neither has changed.
		sameFiles := len(units) == len(earlier) && slices.Equal(c.files.inRepository(files), c.files.inRepository(earlierFiles))
		return c.differs(slices.Concat(files, earlierFiles, others)...) || rulesDiffer || !sameFiles
	}
	earlier := map[string][]*manifest.Unit{}
	for _, unit := range c.before.AllUnits() {
		if unit.ValuesFor != "" {
			earlier[unit.Name] = []*manifest.Unit{unit}
		}
	}
	for _, unit := range c.before.Units {
		earlier[unit.Name] = []*manifest.Unit{unit}
	}
	untouched := func(inventory []string) func(*manifest.Unit) bool {
		return func(unit *manifest.Unit) bool { return !touched([]*manifest.Unit{unit}, earlier[unit.Name], inventory) }
	}
	now.partial = true
	now.Skipped = append(now.Skipped, c.uncheckedChanges(now)...)
	now.tidySkipped(false)
	now.Units = slices.DeleteFunc(now.Units, untouched(c.project.config.Inventory))
	var targets []lint.Target
	for _, target := range now.Targets {
		files := now.targetFiles[target.Name]
		together, alone := splitValuesUnits(target.Units)
		earlierTogether, _ := splitValuesUnits(c.before.unitsOf(target.Name))
		others := slices.Concat(files.inventory, files.declarations, c.before.targetFiles[target.Name].declarations)
		isTouched := touched(together, earlierTogether, others)
		if !isTouched {
			together, target.Releases, target.Checked = nil, 0, 0
		}
		target.Units = slices.Concat(together, slices.DeleteFunc(alone, untouched(files.inventory)))
		if isTouched || len(target.Units) > 0 {
			targets = append(targets, target)
		}
	}
	now.Targets = targets
	return &lint.Change{
		Units: c.before.Units, Targets: c.before.Targets, Inventory: c.before.Inventory, Policies: c.policies, Lines: c.lines,
	}
}

// splitValuesUnits divides a target's units into those that are checked together, and the charts that only take its inventory.
func splitValuesUnits(units []*manifest.Unit) (together, alone []*manifest.Unit) {
	for _, unit := range units {
		if unit.ValuesFor == "" {
			together = append(together, unit)
		} else {
			alone = append(alone, unit)
		}
	}
	return together, alone
}

// filesUnder returns the names of the files that paths are or hold, as seen from dir. Of a directory it takes those that
// can be policies or their data.
func filesUnder(dir string, paths []string) []string {
	var files []string
	for _, name := range paths {
		if !repo.IsDir(repo.Absolute(dir, name)) {
			files = append(files, name)
			continue
		}
		tree := os.DirFS(repo.Absolute(dir, name))
		below, _ := doublestar.Glob(tree, "**/*.{rego,yaml,yml,json}", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, file := range below {
			files = append(files, path.Join(name, file))
		}
	}
	return files
}

// A revisionError says why an earlier revision cannot be read. It names the flag by which a lint is given the revision.
type revisionError struct {
	revision string
	cause    error
}

func (e *revisionError) Error() string { return fmt.Sprintf("--since %s: %v", e.revision, e.cause) }
func (e *revisionError) Unwrap() error { return e.cause }
