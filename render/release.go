package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/gitops"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// These bound Applications whose charts make further Applications, under ever new names.
const (
	deepestRelease = 4
	mostJobs       = 10_000
)

// renderReleases renders the charts of the Applications and HelmReleases that the jobs so far have made,
// and then of those that these make.
func (r *run) renderReleases(ctx context.Context) {
	for searched := 0; searched < len(r.jobs) && ctx.Err() == nil; {
		var units []*manifest.Unit
		for _, j := range r.jobs {
			units = append(units, j.units...)
		}
		hosts := r.jobs[searched:]
		searched = len(r.jobs)
		for _, host := range hosts {
			finder := gitops.Finder{Tree: host.tree, Charts: host.charts, Units: units}
			for _, unit := range host.units {
				for _, release := range finder.Releases(unit) {
					r.addRelease(host, release)
				}
			}
		}
		r.perform(ctx, r.jobs[searched:])
	}
	r.supersedeCharts()
}

func (r *run) addRelease(host *job, release *gitops.Release) {
	object, depth := release.Object, 0
	if len(host.onlyFor) > 0 && !slices.ContainsFunc(host.onlyFor, release.Uses) {
		return
	}
	key := sourceKey{kind: manifest.Chart, path: release.Request.Chart, use: release.Request.Name + " in " + object.Namespace}
	if r.bySource[key] != nil {
		return
	}
	for above := host; above.release != nil; above, depth = above.host, depth+1 {
		// An app of apps often manages itself.
		if other := above.release.Object; other.Kind == object.Kind && other.Namespace == object.Namespace && other.Name == object.Name {
			return
		}
	}
	switch {
	case release.Directory != "" && !r.covers(release.Directory):
		r.skips = append(r.skips, manifest.Skip{Path: host.tree.Rel(release.Directory), Reason: fmt.Sprintf(
			"it is the source of %s/%s, but is not under the paths; name it as a PATH to lint it", object.Kind, object.Name)})
	case release.Request.Chart == "":
		r.skips = append(r.skips, release.Log.Skips...)
	case depth >= deepestRelease || depth > 0 && len(r.jobs) >= mostJobs:
		r.skips = append(r.skips, manifest.Skip{Path: object.File, Unchecked: true, Reason: fmt.Sprintf(
			"%s/%s: releases that make further releases are followed up to a limit of %d levels and %d units", object.Kind, object.Name,
			deepestRelease, mostJobs)})
	default:
		r.enlist(key, &job{
			repository: host.repository, name: release.Request.Name, release: release, host: host,
			source: discover.Source{Kind: manifest.Chart, Path: release.Request.Chart},
			render: func(ctx context.Context) ([]*manifest.Unit, []manifest.Skip) { return renderRelease(ctx, release) },
		})
	}
}

// covers reports whether a directory is linted in this run, or is left out on purpose.
func (r *run) covers(dir string) bool {
	return r.excluded.Has(dir) || slices.ContainsFunc(r.paths, func(path string) bool { return repo.Contains(path, dir) })
}

func renderRelease(ctx context.Context, release *gitops.Release) ([]*manifest.Unit, []manifest.Skip) {
	log := release.Log
	unit := &manifest.Unit{Name: release.Request.Name, Kind: manifest.Chart}
	if !unitlog.Failed(log.Problems) {
		var skips []manifest.Skip
		unit, skips = helm.Render(ctx, release.Request)
		log.Skips = append(log.Skips, skips...)
	}
	// With values missing, a failure says nothing about what would really be installed.
	unit.Problems = slices.DeleteFunc(unit.Problems, func(problem manifest.Problem) bool {
		excused := release.Unsure && problem.Rule == manifest.RenderFailed
		if excused {
			log.LeaveOut(release.Request.At, "%s/%s is not checked, since its chart does not render with the values at hand: %s",
				release.Object.Kind, release.Object.Name, problem.Message)
		}
		return excused
	})
	return []*manifest.Unit{unit}, log.Into(unit)
}

// supersedeCharts drops a chart's own unit where its releases say better how it is installed: if it does not render
// without their values, or if it was to be rendered with a values file that one of them uses.
func (r *run) supersedeCharts() {
	releases := map[string][]*gitops.Release{}
	for _, j := range r.jobs {
		if j.release != nil {
			releases[j.source.Path] = append(releases[j.source.Path], j.release)
		}
	}
	for _, j := range r.jobs {
		if j.source.Kind != manifest.Chart || j.release != nil || j.source.Named || len(j.units) == 0 {
			continue
		}
		for _, release := range releases[j.source.Path] {
			if j.source.Values != "" && release.Uses(j.source.Values) || j.source.Values == "" && unitlog.Failed(j.units[0].Problems) {
				j.superseded = fmt.Sprintf("it is linted with the values of %s/%s, and not alone", release.Object.Kind, release.Object.Name)
				break
			}
		}
	}
}
