// Package gitops turns Argo CD Applications and Flux HelmReleases into requests for their charts.
package gitops

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// A Release is a chart that an Application or a HelmRelease installs.
type Release struct {
	// Object is the Application or the HelmRelease.
	Object *manifest.Object
	// Request has no Chart if the chart is not at hand; Log then says so.
	Request helm.Request
	Log     unitlog.Log
	// Directory is set in place of a chart if the source is another directory of this repository, which is linted where it lies.
	Directory string
	// Unsure is set if some of the values are not known, so that a failure to render may not be the author's fault.
	Unsure bool
}

// Uses reports whether the release reads a chart or a values file, given by its absolute path.
func (r *Release) Uses(path string) bool {
	return r.Request.Chart == path || slices.ContainsFunc(r.Request.Values, func(v helm.Values) bool { return v.File == path })
}

// A Finder finds the releases in the units of one tree.
type Finder struct {
	Tree *tree.Tree
	// Charts is what every request starts from.
	Charts helm.Request
	// Units are searched for what a HelmRelease refers to and its own unit lacks.
	Units []*manifest.Unit
}

// Releases returns the releases in a unit, in the order of its objects.
func (f Finder) Releases(host *manifest.Unit) []*Release {
	var releases []*Release
	for _, object := range host.Objects {
		switch group, _, _ := strings.Cut(object.APIVersion, "/"); {
		case group == "argoproj.io" && object.Kind == "Application":
			releases = append(releases, f.application(host, object)...)
		case group == "argoproj.io" && object.Kind == "ApplicationSet":
			r := f.newReader(host, object)
			r.skip("its generators are not run, so the Applications that it makes are not checked")
			releases = append(releases, r.Release)
		case group == "helm.toolkit.fluxcd.io" && object.Kind == "HelmRelease":
			releases = append(releases, f.helmRelease(host, object))
		case group == "kustomize.toolkit.fluxcd.io" && object.Kind == "Kustomization":
			releases = append(releases, f.kustomization(host, object))
		}
	}
	return releases
}

// A reader fills in one release.
type reader struct {
	Finder
	*Release
	host *manifest.Unit
}

func (f Finder) newReader(host *manifest.Unit, object *manifest.Object) *reader {
	r := &reader{Finder: f, host: host, Release: &Release{Object: object, Request: f.Charts}}
	// A unit of manifests is named by the path that was given, and a release keeps its name whichever that is.
	holder := host.Name
	if host.Kind == manifest.Manifests {
		holder = object.File
	}
	r.Request.Name = fmt.Sprintf("%s (%s/%s)", holder, object.Kind, object.Name)
	r.Log.Files = []string{object.File}
	return r
}

// text returns a scalar of the Application or HelmRelease.
func (r *reader) text(path manifest.Path, keys ...string) string {
	return yamlfile.String(r.Object.Lookup(path...), keys...)
}

// each returns the path of each item of a list that is not null.
func (r *reader) each(list manifest.Path) []manifest.Path {
	var paths []manifest.Path
	for i, item := range yamlfile.Items(r.Object.Lookup(list...)) {
		if !yamlfile.IsNull(item) {
			paths = append(paths, list.Index(i))
		}
	}
	return paths
}

func (r *reader) at(path manifest.Path) manifest.Span { return r.Object.Locate(path).Span }

// skip lists the release as not checked.
func (r *reader) skip(format string, args ...any) {
	reason := fmt.Sprintf("%s/%s: %s", r.Object.Kind, r.Object.Name, fmt.Sprintf(format, args...))
	r.Log.Skips = append(r.Log.Skips, manifest.Skip{Path: r.Object.File, Reason: reason, Unchecked: true})
}

// passOverOverrides lists what a controller would lay over a directory, which is linted as it lies.
func (r *reader) passOverOverrides(settings manifest.Path) {
	keys := slices.DeleteFunc([]string{"patches", "components", "replicas", "images"}, func(key string) bool {
		return len(r.each(settings.Field(key))) == 0
	})
	if len(keys) > 0 {
		reason := fmt.Sprintf("%s/%s: its source is linted without the %s given here", r.Object.Kind, r.Object.Name,
			strings.Join(keys, " and "))
		r.Log.Skips = append(r.Log.Skips, manifest.Skip{Path: r.Object.File, Reason: reason})
	}
}

// leaveOut notes that the release is rendered without something that would change it.
func (r *reader) leaveOut(path manifest.Path, format string, args ...any) {
	r.Log.LeaveOut(r.at(path), "%s/%s is rendered without %s", r.Object.Kind, r.Object.Name, fmt.Sprintf(format, args...))
	r.Unsure = true
}

// inRepository returns where a path that is relative to the repository's root leads, or "" if there is nothing there.
func (r *reader) inRepository(path string) string {
	target, err := r.Tree.Resolve(filepath.Join(r.Tree.Root, filepath.FromSlash(path)))
	if err != nil {
		return ""
	}
	return target
}

func isChart(path string) bool { return path != "" && tree.IsFile(filepath.Join(path, "Chart.yaml")) }

// useChart sets the chart to the one that the index has by a name, and reports whether there is one.
func (r *reader) useChart(at manifest.Path, repository, name, version string) bool {
	entry, ok := r.Charts.Index.Find(name, version)
	if !ok {
		r.skip("the chart %s is not at hand; %s", name, unitlog.PullAdvice(repository, name, version))
		return false
	}
	r.Request.Chart, r.Request.At = entry.Path, r.at(at)
	if !entry.Satisfies(version) {
		r.leaveOut(at, "version %s of the chart %s; %s has version %s, which is used instead", version, name, r.Tree.Rel(entry.Path),
			entry.Version)
	}
	return true
}
