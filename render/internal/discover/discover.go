// Package discover decides which units a path stands for. It renders nothing.
package discover

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A Source is something to render. Its paths are absolute.
type Source struct {
	Kind manifest.UnitKind
	// Path is a chart, the directory of a kustomization, or the path under which manifests were found.
	Path string
	// Values is a values file that sets this use of a chart apart, if there is one.
	Values string
	// Files are the manifests.
	Files []string
	// Named marks a source that the user asked for by its own path.
	Named bool
	// ValuesFor is the environment that Values is for, if it is one of the chart's environment files.
	ValuesFor string
}

// Found is what a path stands for.
type Found struct {
	Sources []Source
	Skips   []manifest.Skip
	// Files are the YAML, JSON and .gotmpl files that were seen outside charts, and Kustomizations the directories that have one.
	Files, Kustomizations []string
	// MayBeDeployed is set if a release that is declared elsewhere in the repository may say how to render the path.
	MayBeDeployed bool
}

func (f *Found) add(other Found) {
	f.Sources, f.Skips = append(f.Sources, other.Sources...), append(f.Skips, other.Skips...)
	f.MayBeDeployed = f.MayBeDeployed || other.MayBeDeployed
}

// A Finder finds the units of one tree. It is safe for concurrent use.
type Finder struct {
	// Environments makes a chart also stand for itself with each of its environment files.
	Environments bool

	tree     *tree.Tree
	loader   *kustomize.Loader
	excluded Exclusions
	ciValues bool
	// surveys are by the directory that was searched for owners.
	surveys parallel.Memo[string, *survey]
}

// NewFinder returns a finder for a tree. With ciValues, a chart also stands for itself with each of its ci/*-values.yaml.
func NewFinder(t *tree.Tree, loader *kustomize.Loader, excluded Exclusions, ciValues bool) *Finder {
	return &Finder{tree: t, loader: loader, excluded: excluded, ciValues: ciValues}
}

// Find returns what a file or directory stands for. The path exists, and holds no link.
func (f *Finder) Find(path string) Found {
	switch {
	case f.excluded.Has(path):
		return f.skipped(path, "it is excluded")
	case !repo.IsDir(path):
		return f.file(path)
	case !isChart(path) && kustomize.FileIn(path) == "" && f.isChartContent(path):
		return f.owners(path)
	}
	return f.directory(path)
}

func (f *Finder) skipped(path, reason string) Found {
	return Found{Skips: []manifest.Skip{{Path: f.tree.Rel(path), Reason: reason}}}
}

func (f *Finder) directory(dir string) Found {
	if dir == f.tree.Root && f.tree.InRepository {
		return f.fromListing(dir, f.survey(dir).listing)
	}
	return f.fromListing(dir, f.walk(dir, math.MaxInt))
}

func (f *Finder) fromListing(dir string, listed listing) Found {
	found := Found{
		Skips: slices.Clone(listed.skips), Files: slices.Concat(listed.files, listed.templates), Kustomizations: listed.kustomizations,
	}
	g := newGraph(f.loader, listed.kustomizations)
	for _, root := range g.roots(dir) {
		found.Sources = append(found.Sources, Source{Kind: manifest.Kustomization, Path: root, Named: root == dir})
	}
	for _, component := range g.unusedComponents() {
		if component.Dir == dir {
			found.add(f.owners(component.File))
		} else {
			found.add(f.skipped(component.Dir, unusedComponent))
		}
	}
	for _, chart := range listed.charts {
		sources := f.chart(chart, chart == dir)
		found.Sources = append(found.Sources, sources...)
		found.MayBeDeployed = found.MayBeDeployed || slices.ContainsFunc(sources, func(s Source) bool { return s.ValuesFor != "" })
		if !f.ciValues && len(f.ciFiles(chart)) > 0 {
			found.add(f.skipped(filepath.Join(chart, "ci"), "the chart is linted with these values only under --ci-values"))
		}
	}
	// The directory may hold the patches of a kustomization above it.
	above := newGraph(f.loader, f.kustomizationsAbove(filepath.Dir(dir)))
	manifests := Source{Kind: manifest.Manifests, Path: dir}
	for _, file := range listed.files {
		switch stray := cmp.Or(g.strayOf(file), above.strayOf(file)); {
		case len(g.users[file]) > 0:
		case len(above.users[file]) > 0:
			found.add(f.owners(file))
		case stray != nil && f.holdsObject(file):
			found.add(f.stray(file, stray))
		default:
			manifests.Files = append(manifests.Files, file)
		}
	}
	for _, file := range listed.chartFiles {
		switch chart := f.chartAround(file); {
		case len(g.users[file]) > 0, f.isEnvironmentFile(chart, file):
		case f.holdsObject(file):
			found.add(f.skipped(file, "it lies in a chart, but is not a template; name it as a PATH to lint it"))
		case f.isExtraValues(chart, file):
			found.add(f.skipped(file, "these values are not the chart's own; name the file as a PATH to lint the chart with them"))
		case mayBeValues(chart, file):
			found.add(f.skipped(file, notValues))
		}
	}
	if len(manifests.Files) > 0 {
		found.Sources = append(found.Sources, manifests)
	}
	return found
}

const unusedComponent = "a Component is built only as part of a kustomization, and none here includes it"

// stray skips a file that lies beside a kustomization that does not list it. Such a file is not applied, and is often a
// patch.
func (f *Finder) stray(file string, k *kustomize.Kustomization) Found {
	return f.skipped(file, f.tree.Rel(k.File)+" does not list it")
}

func (f *Finder) kustomizationsAbove(dir string) []string {
	if !repo.Contains(f.tree.Root, dir) {
		return nil
	}
	return slices.DeleteFunc(f.tree.Ancestors(dir), func(dir string) bool { return kustomize.FileIn(dir) == "" })
}

func (f *Finder) file(path string) Found {
	if isPackageName(path) && f.chartAround(path) == "" {
		return Found{Sources: []Source{{Kind: manifest.Chart, Path: path, Named: true}}}
	}
	if strings.EqualFold(filepath.Ext(path), ".md") && !f.isChartContent(filepath.Dir(path)) {
		return f.skipped(path, notManifest)
	}
	found := f.owners(path)
	found.Files = []string{path}
	return found
}

const notManifest = "it is not YAML or JSON, and no unit uses it"
