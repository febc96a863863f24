package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// carryOver gives the snapshot the files that git does not hold, where it is safe to take them as unchanged.
func (c *comparison) carryOver(units []*manifest.Unit, inputs []string) error {
	var errs []error
	for _, name := range c.files.inRepository(inputs) {
		errs = append(errs, c.snapshot.CarryOver(name, true))
	}
	for _, unit := range units {
		files := c.files.inRepository(unit.Files)
		// Plain manifests that git ignores were generated, perhaps from what has changed.
		fetched := unit.Kind != manifest.Manifests && !slices.ContainsFunc(files, c.changesDependencies)
		for _, name := range files {
			errs = append(errs, c.snapshot.CarryOver(name, fetched))
		}
	}
	return cmp.Or(errs...)
}

// changesDependencies reports whether a file, named from the root, lists other chart dependencies than it did before.
func (c *comparison) changesDependencies(name string) bool {
	if !slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, path.Base(name)) {
		return false
	}
	dependencies := func(root string) (node *yaml.Node, exists bool) {
		data, err := os.ReadFile(filepath.Join(root, name))
		if documents, _ := yamlfile.Parse(name, data, yamlfile.Limits{}); len(documents) > 0 {
			node = yamlfile.Lookup(documents[0].Root, "dependencies")
		}
		return node, err == nil
	}
	was, existed := dependencies(c.snapshot.Root)
	now, _ := dependencies(c.files.root)
	// A file that the revision lacks may have been fetched itself.
	return existed && !yamlfile.Equal(was, now)
}

// earlier renders the snapshot with the configuration that it had. A snapshot that cannot be loaded counts as empty, so
// every finding is then new. That happens when the change is what repairs the configuration.
func (c *comparison) earlier(ctx context.Context, only selection) (*Rendered, error) {
	l, err := c.earlierLoader()
	if err == nil {
		err = c.earlierRules(ctx, l)
	}
	var before *Rendered
	if err == nil {
		paths := slices.Clone(c.project.paths)
		for i := range paths {
			paths[i] = c.relocate(paths[i])
		}
		before, err = l.load(ctx, paths, only)
	}
	if err != nil && ctx.Err() == nil {
		cause := strings.ReplaceAll(err.Error(), c.snapshot.Root, c.files.root)
		c.unloadable = errors.New(cause)
		c.warnings = append(c.warnings, fmt.Sprintf("%s cannot be linted, so every finding counts as new: %s", c.revision, cause))
		return &Rendered{}, nil
	}
	return before, err
}

// earlierRules loads the rules of the snapshot, unless they are today's.
func (c *comparison) earlierRules(ctx context.Context, l *loader) (err error) {
	opts := l.config.PolicyOptions(l.dir)
	opts.Paths, opts.Data = l.present(opts.Paths), l.present(opts.Data)
	today := c.project.config
	c.ruleFiles = slices.Concat(
		[]string{today.File},
		filesUnder(l.dir, slices.Concat(opts.Paths, opts.Data)),
		filesUnder(c.files.dir, slices.Concat(today.Policies, today.Data)),
	)
	if c.differs(c.ruleFiles...) {
		c.policies, err = c.project.opts.LoadPolicies(ctx, opts)
	}
	return err
}

func (c *comparison) earlierLoader() (*loader, error) {
	l := &loader{
		project: c.project, dir: filepath.Join(c.snapshot.Root, c.files.prefix()), rendering: c.project.overrides.Rendering,
		lenient: true, inventories: inventoryCache{},
	}
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return nil, err
	}
	// If the earlier revision lacks the configuration file, today's file says what to render.
	dir, file := l.dir, c.project.config.File
	if _, inside := c.files.fromRoot(file); !inside || !l.exists(file) {
		dir = c.files.dir
	}
	var err error
	l.config, err = c.project.overrides.Load(dir, file)
	if err != nil {
		return nil, err
	}
	l.config.MapPaths(c.relocate)
	l.rendering.Values = slices.Clone(l.rendering.Values)
	for i, file := range l.rendering.Values {
		l.rendering.Values[i] = c.relocate(file)
	}
	// Today's inventory is used again if it has not changed, or if the earlier revision lacks it, as when CI generates it.
	for key, inventory := range c.project.inventories {
		files := key.files()
		if !c.differs(files...) || slices.ContainsFunc(files, func(file string) bool { return !l.exists(file) }) {
			for i := range files {
				files[i] = c.relocate(files[i])
			}
			l.inventories[keyOf(files)] = inventory
		}
	}
	return l, nil
}

// relocate keeps a path outside the repository pointing at the same file from the snapshot.
func (c *comparison) relocate(name string) string {
	if _, inside := c.files.fromRoot(name); inside || name == "-" {
		return name
	}
	return repo.Absolute(c.files.dir, name)
}
