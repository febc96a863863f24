package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/render/internal/tree"
)

// Exclusions are the paths that are never linted.
type Exclusions struct {
	// inputs are values files and directories of pulled charts. They are passed over by a walk, but may be named.
	inputs   []string
	paths    map[string]bool
	patterns []pattern
}

// A pattern matches paths relative to a directory, whose own name may hold any character.
type pattern struct{ dir, glob string }

// NewExclusions reads a list of files, directories and patterns, which are absolute or relative to dir.
// inputs are absolute.
func NewExclusions(dir string, entries, inputs []string) (Exclusions, error) {
	e := Exclusions{inputs: inputs, paths: map[string]bool{}}
	for _, entry := range entries {
		if path, err := filepath.EvalSymlinks(tree.Join(dir, entry)); err == nil {
			e.paths[path] = true
			continue
		}
		base, glob := doublestar.SplitPattern(strings.TrimSuffix(filepath.ToSlash(entry), "/"))
		if !doublestar.ValidatePattern(glob) {
			return e, fmt.Errorf("cannot exclude %q: it is not a valid pattern", entry)
		}
		if base, err := filepath.EvalSymlinks(tree.Join(dir, base)); err == nil {
			e.patterns = append(e.patterns, pattern{base, glob})
		}
	}
	return e, nil
}

// Has reports whether a path, or a directory above it, is excluded.
func (e Exclusions) Has(path string) bool {
	// Each target excludes the paths of all others, so there may be too many to compare one by one.
	for at, below := filepath.Clean(path), ""; len(e.paths) > 0 && at != below; at, below = filepath.Dir(at), at {
		if e.paths[at] {
			return true
		}
	}
	return slices.ContainsFunc(e.patterns, func(p pattern) bool { return p.matches(path) })
}

func (p pattern) matches(path string) bool {
	relative, err := filepath.Rel(p.dir, path)
	if err != nil || relative == "." || !filepath.IsLocal(relative) {
		return false
	}
	relative = filepath.ToSlash(relative)
	return doublestar.MatchUnvalidated(p.glob, relative) || doublestar.MatchUnvalidated(p.glob+"/**", relative)
}
