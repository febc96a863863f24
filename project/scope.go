package project

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// configured returns the paths that are linted when the command line names none.
func (l *loader) configured() []string {
	if l.config.Paths == nil {
		return []string{"."}
	}
	return l.config.Paths
}

// scope returns the paths to render, and whether they are all that the configuration covers. Everything is rendered
// if no path is named, or if a named file affects every finding: a hook that is given a changed inventory must lint it all.
func (l *loader) scope(named []string) (paths []string, everything bool) {
	inputs := slices.Concat(l.inputs(), l.config.Values, l.rendering.Values)
	rest := slices.DeleteFunc(slices.Clone(named), func(path string) bool {
		return !l.isDir(path) && (l.isPolicy(path) || l.within(path, inputs))
	})
	if len(named) > 0 && len(rest) == len(named) {
		return named, false
	}
	rest = slices.DeleteFunc(rest, func(path string) bool { return l.project.opts.Changed || l.within(path, l.configured()) })
	return slices.Concat(l.configured(), rest), true
}

// inputs returns the files and directories that configure the run, and so are not linted. A directory of policies is left
// out if it also holds something to lint, as with -p . in a small repository.
func (l *loader) inputs() []string {
	linted := slices.Concat([]string{"."}, l.config.Paths)
	for _, path := range l.project.paths {
		// A changed manifest among policies is one of their fixtures.
		if l.isDir(path) || !l.project.opts.Changed && l.within(path, l.config.Policies) && !l.isPolicy(path) {
			linted = append(linted, path)
		}
	}
	return slices.DeleteFunc(l.config.Inputs(), func(input string) bool { return l.anyWithin(linted, []string{input}) })
}

// isPolicy reports whether a file is one of the policies, and not a manifest that lies among them.
func (l *loader) isPolicy(file string) bool {
	if !l.within(file, l.config.Policies) {
		return false
	}
	data, _ := l.project.files.read(file) // a later reader reports the error
	return strings.HasSuffix(file, ".rego") || bytes.Contains(data, []byte(".gatekeeper.sh/"))
}

// renderChanged returns the units that the changed files are a part of. They are the same units that a whole run would make.
func (l *loader) renderChanged(ctx context.Context, files []string, opts render.Options) (*render.Result, error) {
	found, err := l.render(ctx, files, opts)
	if err != nil {
		return found, err
	}
	// A plain manifest is checked with the others under its configured path: a PodDisruptionBudget needs its workload.
	var manifests []string
	found.Units = slices.DeleteFunc(found.Units, func(unit *manifest.Unit) bool {
		if unit.Kind == manifest.Manifests {
			manifests = append(manifests, unit.Files...)
		}
		return unit.Kind == manifest.Manifests || !l.anyWithin(unit.Files, l.configured())
	})
	homes := slices.DeleteFunc(slices.Clone(l.configured()), func(home string) bool { return !l.anyWithin(manifests, []string{home}) })
	if len(homes) == 0 {
		return found, nil
	}
	whole, err := l.renderExisting(ctx, homes, opts)
	if err != nil {
		return nil, err
	}
	for _, unit := range whole.Units {
		hasChanged := slices.ContainsFunc(unit.Files, func(file string) bool { return slices.Contains(manifests, file) })
		if unit.Kind == manifest.Manifests && hasChanged {
			found.Units = append(found.Units, unit)
		}
	}
	// Keep the skips that explain why a changed manifest is in no unit, such as that git ignores it.
	for _, skip := range whole.Skipped {
		if l.anyWithin(manifests, []string{skip.Path}) {
			found.Skipped = append(found.Skipped, skip)
		}
	}
	return found, nil
}

func (l *loader) isDir(path string) bool { return isDir(repo.Absolute(l.dir, path)) }

// within reports whether path is one of dirs, or lies below one. Standard input is in no directory.
func (l *loader) within(path string, dirs []string) bool {
	return path != "-" && slices.ContainsFunc(dirs, func(dir string) bool {
		return dir != "-" && repo.Contains(repo.Absolute(l.dir, dir), repo.Absolute(l.dir, path))
	})
}

func (l *loader) anyWithin(paths, dirs []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return l.within(path, dirs) })
}
