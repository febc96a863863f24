package helm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tree"
)

// An Index finds charts by name. It reads nothing until it is asked, and is safe for concurrent use.
type Index struct {
	given, repository func() []Entry
	// A dependency is read and parsed once, however many charts use it.
	loaded load.Cache
	parsed template.Cache
}

// An Entry is a chart that an Index knows.
type Entry struct {
	// Path is the chart's directory or package.
	Path          string
	Name, Version string
	// Given marks a chart from a directory that the user has named, as against one of the repository's own.
	Given bool
	// wraps marks a chart that depends on one of its own name, and so cannot stand in for it.
	wraps bool
}

// NewIndex returns an index of the charts in chartDirs, packaged or not, and of the chart directories that
// repository lists. All paths are absolute.
func NewIndex(t *tree.Tree, chartDirs []string, repository func() []string) *Index {
	return &Index{
		given:      sync.OnceValue(func() []Entry { return readEntries(t, children(chartDirs), true) }),
		repository: sync.OnceValue(func() []Entry { return readEntries(t, repository(), false) }),
	}
}

// Find returns the chart to use for a name and a range of versions, which may be empty. A chart in the range goes
// before one outside it, and then a given chart before one of the repository.
func (x *Index) Find(name, versions string) (Entry, bool) { return x.find(name, versions, nil) }

// find is Find, passing over the charts at the paths in except.
func (x *Index) find(name, versions string, except []string) (Entry, bool) {
	for _, wanted := range []string{versions, ""} {
		for _, entries := range []func() []Entry{x.given, x.repository} {
			for _, e := range entries() {
				if e.Name == name && e.Satisfies(wanted) && !e.wraps && !slices.Contains(except, e.Path) {
					return e, true
				}
			}
		}
	}
	return Entry{}, false
}

// Satisfies reports whether the chart's version is in a range. Every version is in the empty range.
func (e Entry) Satisfies(versions string) bool {
	return versions == "" || chartutil.IsCompatibleRange(versions, e.Version)
}

// children lists each directory itself, in case it is a chart, and what it holds.
func children(dirs []string) []string {
	var paths []string
	for _, dir := range dirs {
		paths = append(paths, dir)
		entries, _ := os.ReadDir(dir) // what cannot be listed shows as a missing dependency
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// readEntries returns the charts among paths: the newest first, then the least deeply nested.
func readEntries(t *tree.Tree, paths []string, given bool) []Entry {
	var entries []Entry
	for _, path := range paths {
		if e, ok := readEntry(t, path); ok {
			e.Given = given
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		if order := semver.MustParse(b.Version).Compare(semver.MustParse(a.Version)); order != 0 {
			return order
		}
		if len(a.Path) != len(b.Path) {
			return len(a.Path) - len(b.Path)
		}
		return strings.Compare(a.Path, b.Path)
	})
	return entries
}

func readEntry(t *tree.Tree, path string) (Entry, bool) {
	loader := load.Loader{Tree: t, Limit: Limits{}.OrDefaults().Unpacked}
	metadata, err := loader.Peek(path)
	if err != nil {
		return Entry{}, false
	}
	wraps := slices.ContainsFunc(metadata.Dependencies, func(d *chart.Dependency) bool { return d.Name == metadata.Name })
	return Entry{Path: path, Name: metadata.Name, Version: metadata.Version, wraps: wraps}, true
}

func (x *Index) isGiven(path string) bool {
	return slices.ContainsFunc(x.given(), func(e Entry) bool { return e.Path == path })
}
