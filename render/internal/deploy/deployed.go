package deploy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/manifest"
)

// Deployed says what a set of releases deploys. All paths are absolute.
type Deployed struct {
	kustomizations, files, values, pluginDirs map[string]bool
	// charts has one release for each chart that a release installs.
	charts map[string]*Release
}

func newDeployed(releases []*Release) Deployed {
	d := Deployed{map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]*Release{}}
	mark := func(set map[string]bool, paths []string) {
		for _, path := range paths {
			set[path] = true
		}
	}
	for _, release := range releases {
		mark(d.kustomizations, release.inputs.kustomizations)
		mark(d.files, release.inputs.files)
		mark(d.values, release.inputs.values)
		mark(d.values, release.Reads)
		mark(d.pluginDirs, release.PluginDirs)
		for _, file := range release.Log.Files[1:] { // the first only declares the release
			d.values[release.root.absolute(file)] = true
		}
		for _, chart := range release.inputs.charts {
			d.charts[chart] = cmp.Or(d.charts[chart], release)
		}
	}
	return d
}

// Deployed returns what the roots that have been followed deploy.
func (r *Run) Deployed() Deployed {
	var releases []*Release
	for _, root := range r.chooseRoots() {
		releases = append(releases, root.liveReleases()...)
	}
	return newDeployed(releases)
}

// HasManifest reports whether a release deploys a file, or patches with it.
func (d Deployed) HasManifest(file string) bool { return d.files[file] }

// Uses reports whether a release reads a file in any way, or builds the kustomization in a directory.
func (d Deployed) Uses(path string) bool {
	return d.files[path] || d.values[path] || d.kustomizations[path]
}

// IsPluginDir reports whether a release has a plugin render a directory.
func (d Deployed) IsPluginDir(dir string) bool { return d.pluginDirs[dir] }

// ReleaseOf returns a release that installs a chart, or nil.
func (d Deployed) ReleaseOf(chart string) *Release { return d.charts[chart] }

// ReleaseDependingOn returns a release whose chart has another as a dependency, or nil.
func (d Deployed) ReleaseDependingOn(dependency string) *Release {
	for _, chart := range slices.Sorted(maps.Keys(d.charts)) {
		if release := d.charts[chart]; slices.Contains(release.dependencyDirs(chart)[1:], dependency) {
			return release
		}
	}
	return nil
}

// Replaces reports whether a source is linted as it is deployed, and so not also alone. A chart with its defaults never is.
func (d Deployed) Replaces(source discover.Source) bool {
	if source.Kind == manifest.Chart {
		return source.Values != "" && d.Uses(source.Values)
	}
	return d.covers(source)
}

// covers reports whether the releases deploy a source.
func (d Deployed) covers(source discover.Source) bool {
	switch source.Kind {
	case manifest.Chart:
		return d.charts[source.Path] != nil && (source.Values == "" || d.values[source.Values])
	case manifest.Kustomization:
		return d.kustomizations[source.Path]
	}
	return len(source.Files) > 0 && !slices.ContainsFunc(source.Files, func(file string) bool { return !d.files[file] })
}

// deploys reports whether the releases deploy all that a root declares.
func (d Deployed) deploys(root *Root) bool {
	if root.Source.Kind != manifest.Manifests && !root.byConvention {
		return d.covers(root.Source)
	}
	return !slices.ContainsFunc(root.releases, func(r *Release) bool { return r.Parent() == nil && !d.files[root.absolute(r.File)] })
}

// chooseRoots returns the roots that no other deploys, in order of path. Of roots that deploy each other, it keeps one.
func (r *Run) chooseRoots() []*Root {
	roots := slices.DeleteFunc(slices.Clone(r.roots), func(root *Root) bool { return !root.DeclaresReleases() })
	byPath := func(a, b *Root) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.destination.Path, b.destination.Path),
			cmp.Compare(a.destination.Name, b.destination.Name))
	}
	slices.SortStableFunc(roots, byPath)
	roots = withoutBareCharts(roots)
	deployers := map[*Root][]*Root{}
	reach := map[*Root]int{}
	for _, root := range roots {
		deployed := newDeployed(root.liveReleases())
		root.selfDeployed = deployed.deploys(root)
		for _, other := range roots {
			if other != root && deployed.deploys(other) {
				deployers[other] = append(deployers[other], root)
				reach[root]++
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b *Root) int {
		return cmp.Or(cmp.Compare(min(len(deployers[a]), 1), min(len(deployers[b]), 1)), cmp.Compare(reach[b], reach[a]))
	})
	var chosen []*Root
	isChosen := map[*Root]bool{}
	for _, root := range roots {
		if !slices.ContainsFunc(deployers[root], func(deployer *Root) bool { return isChosen[deployer] }) {
			chosen, isChosen[root] = append(chosen, root), true
		}
	}
	slices.SortStableFunc(chosen, byPath)
	dropDeployedDeclarations(chosen)
	return chosen
}

// withoutBareCharts drops a chart with its defaults, if the same chart is a root with one of its environment files.
func withoutBareCharts(roots []*Root) []*Root {
	hasEnvironments := map[string]bool{}
	for _, root := range roots {
		hasEnvironments[root.Path] = hasEnvironments[root.Path] || root.Source.ValuesFor != ""
	}
	return slices.DeleteFunc(roots, func(root *Root) bool {
		return root.Source.Kind == manifest.Chart && root.Source.Values == "" && hasEnvironments[root.Path]
	})
}

// dropDeployedDeclarations handles a directory of manifests of which another root deploys only some files.
func dropDeployedDeclarations(roots []*Root) {
	deployers := map[string]*Root{}
	for _, root := range roots {
		for _, release := range root.liveReleases() {
			for _, file := range release.inputs.files {
				deployers[file] = cmp.Or(deployers[file], root)
			}
		}
	}
	for _, root := range roots {
		for _, release := range root.releases {
			deployer := deployers[root.absolute(release.File)]
			if root.Source.Kind == manifest.Manifests && release.Parent() == nil && deployer != nil && deployer != root &&
				!root.selfDeployed {
				release.dropped = true
			}
		}
	}
}
