// Package render finds the charts, kustomizations and plain manifests under a set of paths, and turns them into objects.
// It runs no other program, opens no connection, and reads nothing outside the repository but the files that it is given.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/speclint/speclint/render/manifest"
)

// A Result is all that was found under the paths.
type Result struct {
	// Units are in order of name.
	Units []*manifest.Unit
	// Skipped is in order of path.
	Skipped []manifest.Skip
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
	r.perform(ctx, r.jobs)
	r.renderReleases(ctx)
	r.supersedeSubcharts()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	result := r.result()
	for _, argument := range arguments {
		if argument.isEmpty() {
			return result, argument.nothingToLint()
		}
	}
	return result, nil
}

// An argument is one of the paths, with the jobs that it stands for.
type argument struct {
	path    string
	mayPass bool
	jobs    []*job
	skips   []manifest.Skip
}

func (a argument) isEmpty() bool {
	return !a.mayPass && !slices.ContainsFunc(a.jobs, func(j *job) bool { return len(j.units) > 0 })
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
	result := &Result{Skipped: r.skips}
	for _, j := range r.jobs {
		if len(j.onlyFor) > 0 {
			continue
		}
		if j.superseded != "" {
			result.Skipped = append(result.Skipped, manifest.Skip{Path: j.name, Reason: j.superseded})
			continue
		}
		result.Units, result.Skipped = append(result.Units, j.units...), append(result.Skipped, j.skips...)
	}
	slices.SortStableFunc(result.Units, func(a, b *manifest.Unit) int { return cmp.Compare(a.Name, b.Name) })
	result.Units = distinct(result.Units)
	slices.SortFunc(result.Skipped, func(a, b manifest.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	result.Skipped = r.withoutValuesInUse(slices.Compact(result.Skipped))
	return result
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
