package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// A loader renders one revision of the repository: the work tree, or the snapshot of an earlier commit.
type loader struct {
	project *Project
	// dir is the working directory in that revision, and config is its configuration.
	dir    string
	config *config.Config
	// rendering is what the options lay over the settings of every chart.
	rendering config.Rendering
	// lenient skips the paths that are missing or hold nothing, since an earlier revision may not have them yet.
	lenient     bool
	inventories inventoryCache
}

// An inventoryCache holds the inventories that have been read, by their lists of files.
type inventoryCache map[inventoryKey]*lint.Inventory

type inventoryKey string

func keyOf(files []string) inventoryKey { return inventoryKey(strings.Join(files, "\x00")) }
func (k inventoryKey) files() []string  { return strings.Split(string(k), "\x00") }

// loader returns the loader of the work tree.
func (p *Project) loader() *loader {
	return &loader{project: p, dir: p.files.dir, config: p.config, rendering: p.overrides.Rendering, inventories: p.inventories}
}

// load renders the targets that use a file under the named paths, and the environments and other units under those paths.
// It leaves out what only does not select.
func (l *loader) load(ctx context.Context, named []string, only selection) (*Rendered, error) {
	opts := &l.project.opts
	s := l.scope(named, only)
	narrowed := len(opts.Targets)+len(opts.Exclude) > 0 || s.only.changed != nil || !s.everything && !slices.Contains(named, ".")
	result := &Rendered{partial: narrowed || !l.within(l.config.File, []string{"."}), selected: s.only.changed != nil}
	all := newGroups(l.config)
	for _, target := range l.config.TargetsWithSources() {
		if err := l.addTarget(ctx, target, s, all, result); err != nil {
			return nil, err
		}
	}
	if err := l.addUntargeted(ctx, s, all, result); err != nil {
		return nil, err
	}
	chosen, err := l.choose(all, result.selected)
	if err != nil {
		return nil, err
	}
	if err := l.addGroups(ctx, chosen, result); err != nil {
		return nil, err
	}
	if !result.partial && !l.lenient && l.config.FollowsEnvironments() {
		if err := l.checkNames(all, result); err != nil {
			return nil, err
		}
	}
	result.tidySkipped(len(l.config.Targets) > 0)
	return result, nil
}

// tidySkipped sorts the skips of all renderings. A values file is listed as skipped because it is no manifest; with targets,
// one rendering may have used what another skipped.
func (r *Rendered) tidySkipped(hasTargets bool) {
	used := filesOf(r.AllUnits())
	r.Skipped = slices.DeleteFunc(r.Skipped, func(skip manifest.Skip) bool {
		_, isUsed := slices.BinarySearch(used, skip.Path)
		return isUsed && !skip.Unchecked && hasTargets
	})
	slices.SortStableFunc(r.Skipped, func(a, b manifest.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	r.Skipped = slices.Compact(r.Skipped)
}

// addUntargeted renders the paths that are in no target. It adds to groups the environments that it finds there, and to
// result the units that are checked alone.
func (l *loader) addUntargeted(ctx context.Context, s scope, all *groups, result *Rendered) error {
	chosen := l.project.opts.Targets
	var sources []string
	for _, target := range l.config.Targets {
		sources = append(sources, target.Sources()...)
	}
	// With "paths: []" only the targets are linted, but a target with no paths of its own must be looked for.
	onlyTargets := len(s.paths) == 0
	paths := s.paths
	if onlyTargets && len(l.config.TargetsWithSources()) < len(l.config.Targets) {
		paths = []string{l.home()}
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return l.within(path, sources) })
	if len(paths) == 0 || len(chosen) > 0 && !l.config.FollowsEnvironments() {
		return nil
	}
	opts, err := l.untargetedOptions(ctx, s, onlyTargets, result)
	if err != nil {
		return err
	}
	opts.Exclude = append(opts.Exclude, sources...)
	found, err := l.render(ctx, paths, opts)
	mayBeEmpty := s.everything && len(s.named) > 0 || len(all.list)+len(chosen) > 0 || s.only.changed != nil
	if err != nil && (!mayBeEmpty || !errors.Is(err, render.ErrNothingToLint)) {
		return err
	}
	var targeted []*manifest.Unit
	for _, g := range all.list {
		targeted = append(targeted, g.target.Units...)
	}
	found.Units = withoutCovered(found.Units, filesOf(targeted))
	alone := all.add(found, nil)
	if l.project.opts.Changed && !s.everything {
		// Rendering keeps a set of manifests for any changed YAML file among them, before it has read that file.
		deleted := len(l.present(s.named)) < len(s.named)
		alone = slices.DeleteFunc(alone, func(unit *manifest.Unit) bool {
			return unit.Kind == manifest.Manifests && !deleted && !l.anyWithin(unit.Files, s.named)
		})
		found.Skipped = slices.DeleteFunc(found.Skipped, func(skip manifest.Skip) bool {
			return !skip.Unchecked && !l.anyWithin(s.named, []string{skip.Path})
		})
	}
	if onlyTargets {
		all.list = slices.DeleteFunc(all.list, func(g *group) bool { return g.configured == nil })
	}
	if onlyTargets || len(chosen) > 0 {
		found.Skipped = skipsOf(found)
	} else {
		result.Units = alone
	}
	result.Skipped = append(result.Skipped, found.Skipped...)
	return nil
}

// untargetedOptions returns how to render the paths that are in no target, and gives result their inventory.
func (l *loader) untargetedOptions(ctx context.Context, s scope, onlyTargets bool, result *Rendered) (opts render.Options, err error) {
	chosen := l.project.opts.Targets
	// The inventory at the top of the configuration is not needed if each chosen target has its own.
	if len(chosen) == 0 || slices.ContainsFunc(chosen, func(name string) bool { return !l.config.HasOwnInventory(name) }) {
		result.Inventory, err = l.inventory(ctx, l.config.Inventory)
		if err != nil {
			return opts, err
		}
	}
	opts = l.renderOptions(l.config.Rendering, result.Inventory)
	opts.CIValues = l.config.CIValues // not for a target, where each set of values would be installed beside the others
	opts.Changed, opts.Environments = s.only.changed, s.only.environments
	switch {
	case opts.Changed != nil: // what is chosen is picked from what has changed
	case len(chosen) > 0:
		opts.Environments = chosen
	case onlyTargets:
		opts.Environments = l.config.TargetNames()
	}
	opts.Clusters, err = l.clusters(ctx, l.config.Targets)
	return opts, err
}

// withoutCovered removes from the units that are checked alone what the targets have already taken in. The targets' own paths
// were excluded, so a base of their overlays, or a directory that they deploy, looks like a unit of its own.
func withoutCovered(units []*manifest.Unit, covered []string) []*manifest.Unit {
	isCovered := func(file string) bool {
		_, found := slices.BinarySearch(covered, file)
		return found
	}
	return slices.DeleteFunc(units, func(unit *manifest.Unit) bool {
		if unit.Environment != "" || len(unit.Files) == 0 {
			return false
		}
		left := slices.DeleteFunc(slices.Clone(unit.Files), isCovered)
		if unit.Kind == manifest.Manifests {
			unit.Files = left
			unit.Objects = slices.DeleteFunc(unit.Objects, func(object *manifest.Object) bool { return isCovered(object.File) })
			unit.Problems = slices.DeleteFunc(unit.Problems, func(problem manifest.Problem) bool { return isCovered(problem.At.File) })
		}
		return len(left) == 0
	})
}

// skipsOf returns the skips that are about the environments that were rendered, and not about the rest of the paths.
func skipsOf(found *render.Result) []manifest.Skip {
	files := map[string]bool{}
	for _, environment := range found.Environments {
		for _, file := range environment.Files {
			for ; !environment.Omitted && !files[file]; file = path.Dir(file) {
				files[file] = true
			}
		}
	}
	incomplete := slices.ContainsFunc(found.Environments, func(environment render.Environment) bool {
		return slices.ContainsFunc(environment.Releases, func(release render.Release) bool { return !release.Checked })
	})
	for _, unit := range found.Units {
		if unit.ValuesFor != "" {
			files[unit.Source] = true
			for _, file := range unit.Files {
				files[file] = true
			}
		}
	}
	// The reason why a release is unchecked may name a path that was never read.
	return slices.DeleteFunc(found.Skipped, func(skip manifest.Skip) bool { return !files[skip.Path] && (!incomplete || !skip.Unchecked) })
}

// choose returns the groups that --target names, or else all of them. selected says that only what has changed was rendered.
func (l *loader) choose(all *groups, selected bool) ([]*group, error) {
	names := l.project.opts.Targets
	if len(names) == 0 {
		return all.list, nil
	}
	for _, name := range names {
		answers := func(g *group) bool { return g.answersTo([]string{name}) }
		hasSources := slices.ContainsFunc(l.config.TargetsWithSources(), func(t *config.Target) bool { return t.Name == name })
		switch {
		case l.lenient, hasSources, slices.ContainsFunc(all.list, answers):
		case selected && (all.known[name] || slices.Contains(l.config.TargetNames(), name)):
		case slices.Contains(l.config.TargetNames(), name):
			return nil, l.config.UnboundTarget(name, slices.Sorted(maps.Keys(all.found)))
		default:
			return nil, fmt.Errorf("--target is %q; %s", name, l.config.TargetChoices(slices.Sorted(maps.Keys(all.found))))
		}
	}
	return slices.DeleteFunc(all.list, func(g *group) bool { return !g.answersTo(names) }), nil
}

// checkNames looks for names in the configuration that fit no environment. That can be told only after a whole run.
func (l *loader) checkNames(all *groups, result *Rendered) error {
	found := slices.Sorted(maps.Keys(all.found))
	for _, target := range l.config.Targets {
		// This is no error, since the target may be there for an ApplicationSet that does not select it today.
		if len(target.Sources()) == 0 && !all.bound[target.Name] {
			warning := l.config.UnboundTarget(target.Name, found).Error()
			result.warnings = append(result.warnings, warning)
			result.Skipped = append(result.Skipped, manifest.Skip{Path: l.config.File, Reason: warning, Unchecked: true})
		}
	}
	return l.config.CheckIgnoredTargets(found, slices.Collect(maps.Keys(all.known)))
}

// home returns the directory that the configuration speaks for: its own, or the working directory if it lies elsewhere.
func (l *loader) home() string {
	if _, inside := l.project.files.fromRoot(l.config.File); inside {
		return path.Dir(l.config.File)
	}
	return "."
}

func (l *loader) renderOptions(r config.Rendering, inventory *lint.Inventory) render.Options {
	opts := l.config.RenderOptions(l.dir, r.Under(l.rendering))
	opts.Stdin, opts.Overlay = l.project.files.stdinFromStart(), l.project.files.overlay()
	opts.Cache, opts.Progress = l.project.cache, l.project.opts.startStage("rendering")
	if inventory != nil {
		opts.KubeVersion = cmp.Or(opts.KubeVersion, inventory.Kubernetes())
	}
	opts.Exclude = slices.Concat(l.config.Exclude, l.inputs())
	return opts
}

func (l *loader) render(ctx context.Context, paths []string, opts render.Options) (*render.Result, error) {
	if l.lenient {
		return l.renderExisting(ctx, paths, opts)
	}
	if err := l.config.Require(l.dir, slices.Concat(paths, opts.Values, opts.ChartDirs, l.config.SourcePaths())...); err != nil {
		return nil, err
	}
	found, err := render.Render(ctx, paths, opts)
	if found != nil {
		l.project.noteSources(found)
	}
	return found, err
}

// renderExisting is render.Render for a tree that may lack some of the paths and files.
func (l *loader) renderExisting(ctx context.Context, paths []string, opts render.Options) (*render.Result, error) {
	paths, opts.Values, opts.ChartDirs = l.present(paths), l.present(opts.Values), l.present(opts.ChartDirs)
	opts.Sources = slices.DeleteFunc(opts.Sources, func(source render.Source) bool { return !l.exists(source.Path) })
	if len(paths) == 0 {
		return &render.Result{}, nil
	}
	found, err := render.Render(ctx, paths, opts)
	if errors.Is(err, render.ErrNothingToLint) {
		return found, nil
	}
	return found, err
}

// present returns those of the paths that the tree has.
func (l *loader) present(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !l.exists(path) })
}

func (l *loader) exists(name string) bool {
	_, err := os.Stat(repo.Absolute(l.dir, name))
	return err == nil
}

// inventory reads a cluster, or returns nil if there are no files. It comes before rendering, since charts see its version.
func (l *loader) inventory(ctx context.Context, files []string) (*lint.Inventory, error) {
	key := keyOf(files)
	if known, ok := l.inventories[key]; ok || len(files) == 0 {
		return known, nil
	}
	if err := l.config.Require(l.dir, files...); err != nil {
		return nil, err
	}
	l.project.opts.startStage("reading the inventory")
	opts := l.config.InventoryOptions(l.dir)
	opts.Stdin = l.project.files.stdin
	inventory, err := lint.ReadInventory(ctx, files, opts)
	l.inventories[key] = inventory
	return inventory, err
}
