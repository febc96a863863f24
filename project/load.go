package project

import (
	"cmp"
	"context"
	"errors"
	"os"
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

// load renders the targets that use a file under the named paths, and the other units under those paths.
func (l *loader) load(ctx context.Context, named []string) (*Rendered, error) {
	targets, err := l.chosenTargets()
	if err != nil {
		return nil, err
	}
	paths, everything := l.scope(named)
	narrowed := len(l.project.opts.Targets)+len(l.project.opts.Exclude) > 0 || !everything && !slices.Contains(named, ".")
	result := &Rendered{partial: narrowed || !l.within(l.config.File, []string{"."})}
	var sources []string
	for _, target := range targets {
		rendered, skipped, err := l.target(ctx, target)
		if err != nil {
			return nil, err
		}
		sources = append(sources, target.Sources()...)
		if everything || l.anyWithin(append(filesOf(rendered.Units), target.Sources()...), named) {
			result.Targets = append(result.Targets, rendered)
			result.Skipped = append(result.Skipped, skipped...)
		}
	}
	if len(l.project.opts.Targets) == 0 {
		if err := l.addUntargeted(ctx, paths, sources, result, everything, len(named) > 0); err != nil {
			return nil, err
		}
	}
	// A values file is listed as skipped because it is no manifest. Do not list it if a target uses it.
	used := filesOf(result.AllUnits())
	result.Skipped = slices.DeleteFunc(result.Skipped, func(skip manifest.Skip) bool {
		_, isUsed := slices.BinarySearch(used, skip.Path)
		return isUsed && !skip.Unchecked && len(targets) > 0
	})
	slices.SortStableFunc(result.Skipped, func(a, b manifest.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	result.Skipped = slices.Compact(result.Skipped)
	return result, nil
}

// addUntargeted adds the units under paths that are in no target. sources are the paths that the targets are made from.
func (l *loader) addUntargeted(ctx context.Context, paths, sources []string, result *Rendered, everything, named bool) (err error) {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return l.within(path, sources) })
	if len(paths) == 0 {
		return nil
	}
	result.Inventory, err = l.inventory(ctx, l.config.Inventory)
	if err != nil {
		return err
	}
	opts := l.renderOptions(l.config.Rendering, result.Inventory)
	opts.Exclude = append(opts.Exclude, sources...)
	opts.CIValues = l.config.CIValues // not for a target, where each set of values would be installed beside the others
	renderPaths := l.render
	if l.project.opts.Changed && !everything {
		renderPaths = l.renderChanged
	}
	found, err := renderPaths(ctx, paths, opts)
	mayBeEmpty := everything && named || len(result.Targets) > 0
	if err != nil && (!mayBeEmpty || !errors.Is(err, render.ErrNothingToLint)) {
		return err
	}
	// The targets' overlays were excluded, so their bases look like units of their own. Drop those.
	covered := filesOf(result.AllUnits())
	result.Units = slices.DeleteFunc(found.Units, func(unit *manifest.Unit) bool {
		return len(unit.Files) > 0 && !slices.ContainsFunc(unit.Files, func(file string) bool {
			_, isCovered := slices.BinarySearch(covered, file)
			return !isCovered
		})
	})
	result.Skipped = append(result.Skipped, found.Skipped...)
	return nil
}

func (l *loader) renderOptions(r config.Rendering, inventory *lint.Inventory) render.Options {
	opts := l.config.RenderOptions(l.dir, r.Under(l.rendering))
	opts.Stdin, opts.Overlay = l.project.files.stdinFromStart(), l.project.files.overlay()
	opts.Progress = l.project.opts.startStage("rendering")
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
	if err := l.config.Require(l.dir, slices.Concat(paths, opts.Values, opts.ChartDirs)...); err != nil {
		return nil, err
	}
	return render.Render(ctx, paths, opts)
}

// renderExisting is render.Render for a tree that may lack some of the paths and files.
func (l *loader) renderExisting(ctx context.Context, paths []string, opts render.Options) (*render.Result, error) {
	paths, opts.Values, opts.ChartDirs = l.present(paths), l.present(opts.Values), l.present(opts.ChartDirs)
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
