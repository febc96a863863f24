// Package render finds the charts, kustomizations and plain manifests under a set of paths, and turns them into objects.
// Render runs no other program, opens no connection, and reads nothing outside the repository but the files that it is given
// and the cache. Only Cache.Pull connects.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A Result is all that was found under the paths.
type Result struct {
	// Units are in order of name.
	Units []*manifest.Unit
	// Skipped is in order of path.
	Skipped []manifest.Skip
	// Environments are in order of name.
	Environments []Environment
}

// StdinName stands for standard input in unit names and spans.
const StdinName = "<stdin>"

// ErrNothingToLint is wrapped in the error for a directory, or a standard input, that holds no unit.
var ErrNothingToLint = errors.New("nothing to lint")

// Render returns the units under paths. A path is a directory, a packaged chart, "-" for Options.Stdin, or a file,
// which stands for the units that own it. With no paths, it renders Options.Dir.
//
// A unit that does not render is returned with its problems. The error is for a path that does not exist, an option that
// cannot be used, or ctx; or it wraps ErrNothingToLint, and then the result is returned too. A file that no unit owns
// is only skipped, since a hook is handed every file that has changed.
func Render(ctx context.Context, paths []string, opts Options) (*Result, error) {
	r, err := newRun(opts)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	arguments := make([]argument, len(paths))
	for i, path := range paths {
		if arguments[i], err = r.discover(path); err != nil {
			return nil, err
		}
	}
	for _, root := range slices.Sorted(maps.Keys(r.repositories)) {
		r.searchElsewhere(r.repositories[root])
		r.renderRepository(ctx, r.repositories[root])
	}
	r.supersedeCharts()
	r.supersedeSubcharts()
	r.supersedeScaffolds()
	r.supersedePluginSources()
	r.excuseMissingValues()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := r.result()
	for _, argument := range arguments {
		if r.Changed == nil && r.Environments == nil && argument.isEmpty() {
			return result, argument.nothingToLint()
		}
	}
	return result, nil
}

// An argument is one of the paths, with the jobs that it stands for.
type argument struct {
	path    string
	mayPass bool
	// repository is nil for a stream.
	repository *repository
	jobs       []*job
	skips      []manifest.Skip
}

func (a argument) isEmpty() bool {
	hasUnits := func(j *job) bool { return len(j.units) > 0 || j.deployed || j.partlyDeployed }
	return !a.mayPass && !slices.ContainsFunc(a.jobs, hasUnits) && (a.repository == nil || len(a.repository.environments) == 0)
}

func (a argument) nothingToLint() error {
	skips := a.skips
	for _, j := range a.jobs {
		skips = append(skips, j.skips...)
	}
	switch {
	case a.path == StdinName:
		return fmt.Errorf("%w: standard input is empty", ErrNothingToLint)
	case len(skips) == 0:
		return fmt.Errorf("%s: %w: it has no chart, kustomization or Kubernetes manifest", a.path, ErrNothingToLint)
	case len(skips) == 1:
		return fmt.Errorf("%s: %w: %s is skipped, since %s", a.path, ErrNothingToLint, skips[0].Path, skips[0].Reason)
	}
	return fmt.Errorf("%s: %w: %d paths are skipped, such as %s, since %s", a.path, ErrNothingToLint, len(skips), skips[0].Path,
		skips[0].Reason)
}

func (r *run) result() *Result {
	r.dropValuesUsedElsewhere()
	result := &Result{Skipped: r.selectedSkips()}
	for _, j := range r.jobs {
		if j.deployed || j.leftOut {
			continue
		}
		if j.superseded != "" {
			result.Skipped = append(result.Skipped, manifest.Skip{Path: j.name, Reason: j.superseded})
			continue
		}
		result.Units = append(result.Units, j.units...)
		result.Skipped = append(result.Skipped, j.skips...)
	}
	for _, root := range slices.Sorted(maps.Keys(r.repositories)) {
		for _, e := range r.repositories[root].environments {
			result.Units, result.Skipped = append(result.Units, e.Units...), append(result.Skipped, e.Skips...)
			if !r.NoEnvironments && !e.Alone {
				result.Environments = append(result.Environments, environmentOf(e))
			}
		}
	}
	slices.SortStableFunc(result.Units, func(a, b *manifest.Unit) int { return cmp.Compare(a.Name, b.Name) })
	result.Units = distinct(result.Units)
	slices.SortFunc(result.Skipped, func(a, b manifest.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	result.Skipped = r.withoutValuesInUse(slices.Compact(result.Skipped))
	r.forgetCache(result)
	return result
}

// selectedSkips returns what the walks passed over. With Options.Changed, that is only what holds a changed file.
func (r *run) selectedSkips() []manifest.Skip {
	return slices.DeleteFunc(r.skips, func(skip manifest.Skip) bool { return r.Changed != nil && !r.holdsChange(skip.Path) })
}

func (r *run) holdsChange(name string) bool {
	path := tree.Join(r.Dir, name)
	return slices.ContainsFunc(r.Changed, func(file string) bool { return repo.Contains(path, file) || repo.Contains(file, path) })
}

// distinct takes units in order of name. It drops a unit that a second path has led to again. It renames different units
// that share a name, such as a chart and a kustomization in one directory.
func distinct(units []*manifest.Unit) []*manifest.Unit {
	var kept []*manifest.Unit
	byName := map[string][]*manifest.Unit{}
	for _, unit := range units {
		name, namesakes := unit.Name, byName[unit.Name]
		sameFiles := func(u *manifest.Unit) bool { return slices.Equal(u.Files, unit.Files) }
		if unit.Kind == manifest.Manifests && slices.ContainsFunc(namesakes, sameFiles) {
			continue
		}
		if len(namesakes) > 0 {
			unit.Name = fmt.Sprintf("%s (%s %d)", name, unit.Kind, len(namesakes)+1)
		}
		byName[name], kept = append(namesakes, unit), append(kept, unit)
	}
	return kept
}
