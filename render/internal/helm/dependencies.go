package helm

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// loadCharts reads the chart and finds its dependencies, as helm dependency build would if it had no network.
func (r *rendering) loadCharts() error {
	location := r.abs(r.Chart)
	// What lies in a package, or outside the repository at the behest of a file in it, is not the user's to edit.
	if strings.HasSuffix(location, ".tgz") || r.Tree.IsPulled(location) || r.At.File != "" && r.Index.isGiven(location) {
		r.sources.markReadOnly(r.name, cmp.Or(r.At, wholeFile(r.name)))
	}
	stored, err := r.loadRoot(location)
	if err != nil {
		r.log.Files = append(r.log.Files, path.Join(r.name, "Chart.yaml"))
		return err
	}
	r.root = &values.Chart{Chart: stored, Name: stored.Metadata.Name}
	return r.addSubcharts(r.root, nil)
}

// loadRoot reads the chart that was asked for, with the defaults that the request gives it.
func (r *rendering) loadRoot(location string) (stored *load.Chart, err error) {
	if r.Shared {
		stored, err = r.loader.LoadShared(&r.Index.loaded, location)
	} else {
		stored, err = r.loader.Load(location)
	}
	if err != nil || r.DefaultsFiles == nil {
		return stored, err
	}
	return r.withDefaultsFiles(stored)
}

// addSubcharts fills in a chart's dependencies. above are the directories of the charts that led to it.
func (r *rendering) addSubcharts(c *values.Chart, above []string) error {
	c.RequestedAt = r.sources.requestedAt(c.Dir)
	if (c.RequestedAt.File == "" || c.Path == "") && !tree.IsPulledName(c.Dir) {
		r.log.Files = append(r.log.Files, c.Sources...)
	}
	above = slices.Concat(above, []string{c.Path})
	for i, requirement := range c.Metadata.Dependencies {
		sub := &values.Chart{Name: cmp.Or(requirement.Alias, requirement.Name), Requirement: requirement, Remote: remoteOf(c.Chart, i)}
		sub.At = r.sources.visible(manifest.Span(c.DependencyAt(i)))
		if err := r.resolve(c, sub, above); err != nil {
			return err
		}
		c.Subcharts = append(c.Subcharts, sub)
	}
	for _, vendored := range c.Vendored {
		if !slices.ContainsFunc(c.Subcharts, func(sub *values.Chart) bool { return sub.Metadata.Name == vendored.Metadata.Name }) {
			at := r.sources.visible(manifest.Span(c.Manifest.Locate("name")))
			c.Subcharts = append(c.Subcharts, &values.Chart{Chart: vendored, Name: vendored.Metadata.Name, At: at})
		}
	}
	for _, sub := range c.Subcharts {
		if sub.Path == "" {
			r.sources.markReadOnly(sub.Dir, sub.At)
		}
		// Aliases can use one chart many times, at each of many levels.
		if err := r.loader.Charge(sub.Dir, sub.Size); err != nil {
			return err
		}
		if err := r.addSubcharts(sub, above); err != nil {
			return err
		}
	}
	return nil
}

// resolve finds the chart for a requirement: a vendored one, then one at its file:// path or pulled from its repository,
// then one in the index.
func (r *rendering) resolve(parent, sub *values.Chart, above []string) error {
	requirement := sub.Requirement
	relative, local := strings.CutPrefix(requirement.Repository, "file://")
	local = local && parent.Path != ""
	var source string
	if local {
		source = r.localChart(parent.Path, relative)
	}
	vendored := vendoredFor(parent.Vendored, requirement)
	built := source != "" && vendored != nil && vendored.Path == ""
	switch {
	// A package that git ignores is left over from helm dependency build, and a fresh checkout would make it anew.
	case vendored != nil && (!built || !r.Tree.Ignored(r.abs(vendored.Dir), false)):
		sub.Chart, sub.Remote = vendored, manifest.Remote{}
		if built {
			r.compareWithSource(sub, source)
		}
		return nil
	case source != "" && slices.Contains(above, source):
		cause := fmt.Sprintf("dependency %q leads back to a chart that depends on it", requirement.Name)
		return &yamlfile.Error{Span: yamlfile.Span(sub.At), Cause: cause}
	case source != "":
		err := r.share(sub, source)
		if err == nil && requirement.Version != "" && !chartutil.IsCompatibleRange(requirement.Version, sub.Metadata.Version) {
			r.standIns[sub] = fmt.Sprintf("dependency %q asks for version %s, but %s is %s, so `helm dependency build` fails",
				requirement.Name, requirement.Version, sub.Dir, sub.Metadata.Version)
		}
		return err
	}
	if location, ok := r.Tree.FindPulled(sub.Remote); ok && sub.Remote.Kind != "" {
		r.sources.markReadOnly(r.Tree.Rel(location), sub.At)
		return r.share(sub, location)
	}
	reason := "is not vendored"
	if local {
		reason = "is not a chart of the repository at " + requirement.Repository
	}
	entry, found := r.Index.find(requirement.Name, requirement.Version, above)
	if found && r.exactVersions && !entry.Satisfies(requirement.Version) {
		found, reason = false, fmt.Sprintf("is at hand only in version %s, with which the chart does not render", entry.Version)
	}
	if !found {
		sub.Absent, sub.Chart = true, &load.Chart{Metadata: &chart.Metadata{Name: requirement.Name, Version: requirement.Version}}
		r.standIns[sub] = fmt.Sprintf("dependency %q %s, so it was left out", requirement.Name, reason)
		return nil
	}
	name := r.Tree.Rel(entry.Path)
	if entry.Given {
		r.sources.markReadOnly(name, sub.At)
	}
	if entry.Given && entry.Satisfies(requirement.Version) {
		sub.Remote = manifest.Remote{}
	}
	if !entry.Satisfies(requirement.Version) {
		r.standIns[sub] = fmt.Sprintf("dependency %q asks for version %s, but %s, which was used in its place, is %s",
			requirement.Name, requirement.Version, name, entry.Version)
	} else if local && !entry.Given {
		r.standIns[sub] = fmt.Sprintf("dependency %q %s, so %s was used in its place; correct the path", requirement.Name, reason, name)
	}
	return r.share(sub, entry.Path)
}

// compareWithSource notes a package that is not what its file:// directory would give now. Helm installs the package.
func (r *rendering) compareWithSource(sub *values.Chart, location string) {
	source, err := r.loader.LoadShared(&r.Index.loaded, location)
	if err == nil && sub.RendersLike(source) {
		return
	}
	r.log.LeaveOut(sub.At,
		"dependency %q is linted from %s, as Helm would install it, but %s has changed since; run `helm dependency update`",
		sub.Requirement.Name, sub.Dir, r.Tree.Rel(location))
	if err == nil {
		r.log.Files = append(r.log.Files, source.Sources...)
	}
}

func (r *rendering) share(sub *values.Chart, location string) (err error) {
	sub.Shared = true
	sub.Chart, err = r.loader.LoadShared(&r.Index.loaded, location)
	return err
}

// vendoredFor returns the vendored chart of the right name, and if there are several, one of the right version.
func vendoredFor(vendored []*load.Chart, requirement *chart.Dependency) *load.Chart {
	var found *load.Chart
	for _, c := range vendored {
		if c.Metadata.Name == requirement.Name && (found == nil || chartutil.IsCompatibleRange(requirement.Version, c.Metadata.Version)) {
			found = c
		}
	}
	return found
}

// localChart returns the directory that a file:// path leads to, or "" unless it holds a chart and may be read.
func (r *rendering) localChart(parent, relative string) string {
	top, _ := filepath.EvalSymlinks(r.root.Path) // the chart has been read from there
	location, err := r.Tree.Resolve(tree.Join(parent, relative), top)
	if err != nil || !tree.IsFile(filepath.Join(location, "Chart.yaml")) {
		return ""
	}
	return location
}

// remoteOf returns the chart to pull for a chart's ith dependency, if that has a repository to pull it from. As helm dependency
// build does, it takes the version in Chart.lock. A lock that the dependency has outgrown is passed over.
func remoteOf(c *load.Chart, i int) manifest.Remote {
	requirement := c.Metadata.Dependencies[i]
	if requirement.Repository == "" || strings.HasPrefix(requirement.Repository, "file://") {
		return manifest.Remote{}
	}
	remote := manifest.Remote{Kind: manifest.RemoteChart, URL: requirement.Repository, Name: requirement.Name, Version: requirement.Version}
	// The lock has the URL that an alias stood for.
	isAlias := strings.HasPrefix(remote.URL, "@") || strings.HasPrefix(remote.URL, "alias:")
	// It lists the dependencies in order, which tells apart two uses of one chart.
	for _, locked := range slices.Concat(c.Locked[min(i, len(c.Locked)):], c.Locked) {
		if locked == nil || locked.Name != remote.Name || !(Entry{Version: locked.Version}).Satisfies(remote.Version) {
			continue
		}
		if isAlias || strings.TrimSuffix(locked.Repository, "/") == strings.TrimSuffix(remote.URL, "/") {
			remote.URL, remote.Version = cmp.Or(locked.Repository, remote.URL), locked.Version
			break
		}
	}
	return remote
}
