package discover

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/manifest"
)

// A survey lists the charts, kustomizations and manifests of a repository, and which of them use which files. Each part is
// computed when it is first needed.
type survey struct {
	listing
	graph func() *graph
	roots func() []string
	// dependents maps a chart to those that have it as a file:// dependency.
	dependents func() map[string][]string
}

// Charts returns the directories of all the repository's charts.
func (f *Finder) Charts() []string { return f.survey(f.tree.Root).charts }

// IsLocalDependency reports whether another chart names a chart by file://.
func (f *Finder) IsLocalDependency(chart string) bool {
	return len(f.survey(f.scope(chart)).dependents()[chart]) > 0
}

// IsInflated reports whether a kustomization renders a chart.
func (f *Finder) IsInflated(chart string) bool {
	return len(f.survey(f.scope(chart)).graph().users[chart]) > 0
}

func (f *Finder) survey(dir string) *survey {
	return f.surveys.Get(dir, func() *survey {
		// Outside a repository the root is only the working directory, which may be a whole disk.
		entries := 50_000
		if f.tree.InRepository {
			entries = math.MaxInt
		}
		s := &survey{listing: f.walk(dir, entries)}
		s.graph = sync.OnceValue(func() *graph { return newGraph(f.loader, s.kustomizations) })
		s.roots = sync.OnceValue(func() []string { return s.graph().roots("") })
		s.dependents = sync.OnceValue(func() map[string][]string { return f.dependents(s.charts) })
		return s
	})
}

// scope returns the directory in which to look for the units that own a path. That is the repository's root, unless the path
// lies in test fixtures or in a directory that git ignores, which a walk from the root would skip.
func (f *Finder) scope(path string) string {
	for _, dir := range f.tree.Ancestors(filepath.Dir(path)) {
		if dir == f.tree.Root {
			break
		}
		// The parent is listed only when the name is suspect.
		if isFixtures(dir, nil) {
			if siblings, _ := os.ReadDir(filepath.Dir(dir)); isFixtures(dir, siblings) {
				return dir
			}
		}
		if f.tree.Ignored(dir, true) && !f.tree.Ignored(filepath.Dir(dir), true) {
			return dir
		}
	}
	return f.tree.Root
}

// owners returns the units that a file, or a directory inside a chart, goes into.
func (f *Finder) owners(path string) Found {
	s := f.survey(f.scope(path))
	if found, ok := f.kustomizeOwners(s, path); ok {
		found.MayBeDeployed = true
		return found
	}
	chart := f.chartAround(path)
	isObject := (IsManifestName(path) || filepath.Ext(path) == "") && !f.isChartContent(path) && f.holdsObject(path)
	switch stray := s.graph().strayOf(path); {
	case chart != "" && (!isObject || strings.Contains(f.text(path), "{{")):
		return f.chartOwners(s, chart, path)
	case stray != nil && isObject:
		return f.stray(path, stray)
	case !IsManifestName(path) && filepath.Ext(path) != "":
		found := f.skipped(path, notManifest)
		found.MayBeDeployed = slices.Contains([]string{".gotmpl", ".tpl", ".jsonnet", ".env", ".txt"}, filepath.Ext(path))
		return found
	}
	found := Found{Sources: []Source{{Kind: manifest.Manifests, Path: path, Files: []string{path}, Named: true}}}
	// Reading the whole repository is spared for a file that is plainly a manifest, and so is not values.
	found.MayBeDeployed = !isObject
	return found
}

// kustomizeOwners returns the kustomizations that a file or a chart goes into, and whether any names it.
func (f *Finder) kustomizeOwners(s *survey, path string) (Found, bool) {
	g, roots := s.graph(), s.roots()
	if len(g.users[path]) == 0 {
		// With no repository, the survey may have begun below the kustomization, or stopped short of it.
		g = newGraph(f.loader, slices.DeleteFunc([]string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))}, func(dir string) bool {
			return kustomize.FileIn(dir) == "" || f.tree.InRepository && !repo.Contains(f.tree.Root, dir)
		}))
		roots = g.roots("")
	}
	if len(g.users[path]) == 0 {
		return Found{}, false
	}
	var found Found
	for _, root := range g.rootsUsing(path, roots) {
		found.Sources = append(found.Sources, Source{Kind: manifest.Kustomization, Path: root})
	}
	if len(found.Sources) == 0 {
		return f.skipped(g.users[path][0].Dir, unusedComponent), true
	}
	return found, true
}

func (f *Finder) chartOwners(s *survey, chart, path string) Found {
	if f.isExtraValues(chart, path) {
		source := Source{Kind: manifest.Chart, Path: chart, Values: path}
		if f.Environments {
			source.ValuesFor = f.environmentOf(chart, path)
		}
		return Found{Sources: []Source{source}, MayBeDeployed: true}
	}
	var found Found
	if mayBeValues(chart, path) {
		found = f.skipped(path, notValues)
	}
	charts := []string{chart}
	for i := 0; i < len(charts); i++ {
		for _, user := range append([]string{outermost(charts[i])}, s.dependents()[charts[i]]...) {
			if !slices.Contains(charts, user) {
				charts = append(charts, user)
			}
		}
		if outermost(charts[i]) == charts[i] {
			found.add(f.chartUses(s, charts[i]))
		}
	}
	return found
}

// chartUses returns a chart, and the kustomizations that render it.
func (f *Finder) chartUses(s *survey, chart string) Found {
	found, _ := f.kustomizeOwners(s, chart)
	found.Sources, found.MayBeDeployed = append(found.Sources, f.chart(chart, false)...), true
	return found
}

// Everything returns what the whole repository stands for, as far as a search for the releases that use path should go.
func (f *Finder) Everything(path string) Found {
	dir := f.scope(path)
	return f.fromListing(dir, f.survey(dir).listing)
}

func (f *Finder) dependents(charts []string) map[string][]string {
	dependents := map[string][]string{}
	for i, facts := range parallel.Map(charts, f.readChart) {
		for _, dependency := range facts.dependencies {
			dependents[dependency] = append(dependents[dependency], charts[i])
		}
	}
	return dependents
}

// holdsObject reports whether a file has the keys of an object at its top, without parsing it.
func (f *Finder) holdsObject(path string) bool {
	text := "\n" + f.text(path)
	has := func(key string) bool {
		return strings.Contains(text, "\n"+key+":") || strings.Contains(text, `"`+key+`":`)
	}
	// A JSON patch has no such keys, and is passed over as any other YAML is.
	return has("apiVersion") && has("kind")
}

// text returns a file's text, or "" if it cannot be read, which is reported when it is linted.
func (f *Finder) text(path string) string {
	data, _ := f.tree.ReadFile(path)
	return yamlfile.Text(data)
}
