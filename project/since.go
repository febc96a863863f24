package project

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/repo"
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
	lines    map[string][]lint.LineRange
	warnings []string
}

// compare renders an earlier revision of the project. Its files stay on disk until the snapshot is closed.
func (p *Project) compare(ctx context.Context, revision string, now *Rendered) (*comparison, error) {
	p.opts.startStage("reading " + revision)
	inputs := filesUnder(p.files.dir, p.config.Inputs())
	snapshot, err := history.Take(ctx, p.files.root, revision, p.files.inRepository(slices.Concat(filesOf(now.AllUnits()), inputs)))
	if err != nil {
		return nil, fmt.Errorf("--since %s: %w", revision, err)
	}
	c := &comparison{project: p, files: p.files, revision: revision, snapshot: snapshot, lines: map[string][]lint.LineRange{}}
	err = c.carryOver(now.AllUnits(), inputs)
	if err == nil {
		c.before, err = c.earlier(ctx)
	}
	if err != nil {
		snapshot.Close()
		return nil, err
	}
	followRenames(now.Units, c.before.Units)
	for _, target := range now.Targets {
		followRenames(target.Units, c.before.unitsOf(target.Name))
	}
	return c, nil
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
	touched := func(units, earlier []*manifest.Unit, inventory []string) bool {
		files, earlierFiles := filesOf(units), filesOf(earlier)
		// A link may have come to lead to another file, though neither has changed.
		sameFiles := len(units) == len(earlier) && slices.Equal(c.files.inRepository(files), c.files.inRepository(earlierFiles))
		return c.differs(slices.Concat(files, earlierFiles, inventory)...) || rulesDiffer || !sameFiles
	}
	earlier := map[string][]*manifest.Unit{}
	for _, unit := range c.before.Units {
		earlier[unit.Name] = []*manifest.Unit{unit}
	}
	now.partial = true
	now.Units = slices.DeleteFunc(now.Units, func(unit *manifest.Unit) bool {
		return !touched([]*manifest.Unit{unit}, earlier[unit.Name], c.project.config.Inventory)
	})
	now.Targets = slices.DeleteFunc(now.Targets, func(target lint.Target) bool {
		return !touched(target.Units, c.before.unitsOf(target.Name), c.project.config.InventoryOf(target.Name))
	})
	return &lint.Change{
		Units: c.before.Units, Targets: c.before.Targets, Inventory: c.before.Inventory, Policies: c.policies, Lines: c.lines,
	}
}

// filesUnder returns the names of the files that paths are or hold, as seen from dir. Of a directory it takes those that
// can be policies or their data.
func filesUnder(dir string, paths []string) []string {
	var files []string
	for _, name := range paths {
		if !isDir(repo.Absolute(dir, name)) {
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
