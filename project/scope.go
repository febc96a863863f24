package project

import (
	"bytes"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/project/internal/config"
)

// configured returns the paths that are linted when the command line names none.
func (l *loader) configured() []string {
	if l.config.Paths == nil {
		return []string{"."}
	}
	return l.config.Paths
}

// A selection narrows a run to what a change can affect. The zero value selects everything.
type selection struct {
	// changed, unless it is nil, selects only the units and environments that may read one of these files.
	changed []string
	// environments are selected as well, by the names that reports or rendering give them.
	environments []string
}

// environmentsOf returns the selected environments as the rendering of a target's paths names them.
func (s selection) environmentsOf(target string) []string {
	var names []string
	for _, name := range s.environments {
		names = append(names, strings.TrimPrefix(name, target+"/"))
	}
	return names
}

// A scope says what one run renders.
type scope struct {
	// named are the caller's paths, and paths are those to render.
	named, paths []string
	// everything means that paths are all that the configuration covers.
	everything bool
	only       selection
}

// scope works out what to render. That is everything if no path is named, or if a named file affects every finding: a hook
// that is given a changed policy must lint it all. Other changed files select a part of everything.
func (l *loader) scope(named []string, only selection) scope {
	changed := l.project.opts.Changed
	rest := slices.DeleteFunc(slices.Clone(named), l.affectsEverything(changed))
	s := scope{named: named, paths: named, only: only}
	switch {
	case len(named) == 0 || len(rest) < len(named):
		rest = slices.DeleteFunc(rest, func(path string) bool { return changed || l.within(path, l.configured()) })
		s.paths, s.everything = slices.Concat(l.configured(), rest), true
	case changed:
		s.paths, s.only.changed = l.configured(), slices.Concat(only.changed, named)
	}
	for _, target := range l.config.Targets {
		if l.anyWithin(s.only.changed, target.Inventory) {
			s.only.environments = append(slices.Clip(s.only.environments), target.Name)
		}
	}
	return s
}

// affectsEverything returns the test for a file that bears on every finding, as the configuration and an inventory do.
// With selecting set, an inventory that only targets have does not, since it selects those targets.
func (l *loader) affectsEverything(selecting bool) func(path string) bool {
	inputs := slices.DeleteFunc(l.inputs(), func(input string) bool {
		isOwn := func(target config.Target) bool { return slices.Contains(target.Inventory, input) }
		return selecting && !slices.Contains(l.config.Inventory, input) && slices.ContainsFunc(l.config.Targets, isOwn)
	})
	inputs = slices.Concat(inputs, l.config.Values, l.rendering.Values)
	return func(path string) bool { return (l.within(path, inputs) || l.isPolicy(path)) && !l.isDir(path) }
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

func (l *loader) isDir(path string) bool { return repo.IsDir(repo.Absolute(l.dir, path)) }

// within reports whether path is one of dirs, or lies below one. Standard input is in no directory.
func (l *loader) within(path string, dirs []string) bool {
	return path != "-" && slices.ContainsFunc(dirs, func(dir string) bool {
		return dir != "-" && repo.Contains(repo.Absolute(l.dir, dir), repo.Absolute(l.dir, path))
	})
}

func (l *loader) anyWithin(paths, dirs []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return l.within(path, dirs) })
}
