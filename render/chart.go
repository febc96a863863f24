package render

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/plain"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

func (r *run) renderChart(ctx context.Context, j *job) ([]*manifest.Unit, []manifest.Skip) {
	request := j.charts
	request.Name, request.Chart, request.Release = j.name, j.source.Path, r.Release
	request.Set, request.SetString = r.Set, r.SetString
	request.SetJSON, request.SetFile, request.SetLiteral = r.SetJSON, r.SetFile, r.SetLiteral
	if cluster := j.deploy.ClusterFor(j.source.ValuesFor); cluster.Name != "" {
		request.KubeVersion = cmp.Or(cluster.KubeVersion, request.KubeVersion)
		request.APIVersions = slices.Concat(request.APIVersions, cluster.APIVersions)
	}
	request.Shared = j.source.ValuesFor != ""
	for _, file := range append([]string{j.source.Values}, r.Values...) {
		if file != "" {
			request.Values = append(request.Values, helm.Values{File: file})
		}
	}
	unit, skips := helm.Render(ctx, request)
	if unit == nil {
		return nil, skips
	}
	return []*manifest.Unit{unit}, skips
}

// supersedeCharts handles the charts that do not render with their defaults alone. Such a failure is not reported if a release,
// an environment file or a CI file gives the chart its values. A chart that is a root with its environment files is not also
// linted with its defaults.
func (r *run) supersedeCharts() {
	variants := map[string][]*job{}
	for _, j := range r.jobs {
		if j.source.Kind == manifest.Chart && j.source.Values != "" {
			variants[j.source.Path] = append(variants[j.source.Path], j)
		}
	}
	for _, j := range r.jobs {
		if j.source.Kind != manifest.Chart || j.source.Values != "" || len(j.units) == 0 {
			continue
		}
		isRoot := func(v *job) bool { return v.source.ValuesFor != "" && v.root != nil && v.root.DeclaresReleases() }
		// A variant that was not selected is taken to render, as a run without Options.Changed would show.
		renders := func(v *job) bool { return len(v.units) == 0 || !unitlog.Failed(v.units[0].Problems) }
		others, release := variants[j.source.Path], j.released.ReleaseOf(j.source.Path)
		switch i := slices.IndexFunc(others, renders); {
		case slices.ContainsFunc(others, isRoot):
			j.superseded = "it is linted with each of its environment files, and not with its defaults alone"
		case !unitlog.Failed(j.units[0].Problems) || r.givesValues() && release == nil:
		case release != nil && (!j.source.Named || len(others) > 0):
			j.superseded = fmt.Sprintf("it is linted with the values of %s, and not alone", release)
		case !j.source.Named && j.finder.IsInflated(j.source.Path):
			j.superseded = "it is linted with the values of a kustomization, and not alone"
		case i >= 0:
			j.superseded = fmt.Sprintf("it is linted with the values in %s, and not alone", j.tree.Rel(others[i].source.Values))
		}
	}
}

// excuseMissingValues turns the failure of a chart that needs values, and that the user gave none, into a warning. The values may
// come from a pipeline that speclint does not see.
func (r *run) excuseMissingValues() {
	if r.givesValues() {
		return
	}
	for _, j := range r.jobs {
		isChosen := j.source.Values != "" && (j.source.ValuesFor == "" || slices.Contains(r.paths, j.source.Values))
		if j.source.Kind != manifest.Chart || isChosen || len(j.units) == 0 {
			continue
		}
		// The releases of a chart may add values to its environment files, so a file that none of them uses may be incomplete.
		isIncomplete := j.source.Values != "" && j.released.ReleaseOf(j.source.Path) != nil
		// So may the defaults of a chart that an unchecked release names.
		isIncomplete = isIncomplete || j.released.Uses(j.source.Path)
		// A field that such a chart leaves empty is not empty in what is deployed.
		j.units[0].Incomplete = j.released.ReleaseOf(j.source.Path) != nil || j.released.Uses(j.source.Path)
		for i := range j.units[0].Problems {
			problem := &j.units[0].Problems[i]
			if problem.Rule == manifest.RenderFailed && (problem.NeedsValues || isIncomplete) {
				problem.Warning = true
				reason := "it does not render without further values; give them with -f, or in an environment file such as values-prod.yaml"
				j.skips = append(j.skips, manifest.Skip{Path: j.name, Reason: reason, Unchecked: true})
			}
		}
	}
}

// supersedeScaffolds drops a kustomization that does not build where it lies, if it is a template for others. A release that
// deploys one still reports the failure.
func (r *run) supersedeScaffolds() {
	for _, j := range r.jobs {
		failed := len(j.units) > 0 && unitlog.Failed(j.units[0].Problems)
		if failed && j.source.Kind == manifest.Kustomization && !j.source.Named && j.finder.IsAmongTemplates(j.source.Path) {
			j.superseded = "it does not build, and looks like a template for other kustomizations; name it as a PATH to lint it"
		}
	}
}

// supersedePluginSources drops a unit that does not render, if an Argo CD plugin renders its directory. The plugin may first make
// the files that are missing. The plugin's release is listed as unchecked.
func (r *run) supersedePluginSources() {
	for _, j := range r.jobs {
		failed := len(j.units) > 0 && unitlog.Failed(j.units[0].Problems)
		if failed && j.source.Kind != manifest.Manifests && j.repository != nil && j.released.IsPluginDir(j.source.Path) {
			j.superseded = "it does not render without the plugin that its Application uses"
		}
	}
}

// supersedeSubcharts drops the unit of a chart that does not render alone, but does as another's file:// dependency.
func (r *run) supersedeSubcharts() {
	for _, j := range r.jobs {
		if j.source.Kind != manifest.Chart || j.leftOut || j.source.Named || j.source.Values != "" || j.superseded != "" ||
			len(j.units) == 0 || !unitlog.Failed(j.units[0].Problems) || !j.finder.IsLocalDependency(j.source.Path) {
			continue
		}
		if release := j.released.ReleaseDependingOn(j.source.Path); release != nil {
			j.superseded = fmt.Sprintf("it is linted as a dependency of the chart of %s, and does not render alone", release)
			continue
		}
		templates := path.Join(j.name, "templates") + "/"
		// A parent that has the chart switched off does not show that the chart renders.
		rendersIt := func(unit *manifest.Unit) bool {
			return !unitlog.Failed(unit.Problems) && slices.ContainsFunc(unit.Objects, func(o *manifest.Object) bool {
				return strings.HasPrefix(o.File, templates)
			})
		}
		if i := slices.IndexFunc(r.jobs, func(other *job) bool {
			return other.source.Path != j.source.Path && !other.leftOut && slices.ContainsFunc(other.units, rendersIt)
		}); i >= 0 {
			j.superseded = fmt.Sprintf("it is linted as a dependency of %s, and does not render alone", r.jobs[i].name)
		}
	}
}

// dropValuesUsedElsewhere keeps a value of Options.Values from being called unused when it is meant for another of the charts,
// and lists those files as skipped if no chart was there to take them.
func (r *run) dropValuesUsedElsewhere() {
	var charts []*manifest.Unit
	for _, j := range r.jobs {
		if j.source.Kind == manifest.Chart && !j.leftOut && j.superseded == "" {
			charts = append(charts, j.units...)
		}
	}
	shared := map[string]bool{}
	for _, file := range r.Values {
		name := r.repositoryOf(r.Dir).tree.Rel(file)
		shared[name] = true
		if len(charts) == 0 && r.Changed == nil {
			r.skips = append(r.skips, manifest.Skip{Path: name, Reason: "these values are for a chart, and there is none under the paths"})
		}
	}
	unusedBy := map[manifest.Span]int{}
	for _, unit := range charts {
		for _, problem := range unit.Problems {
			if problem.Rule == manifest.UnusedValue {
				unusedBy[problem.At]++
			}
		}
	}
	for _, unit := range charts {
		unit.Problems = slices.DeleteFunc(unit.Problems, func(problem manifest.Problem) bool {
			return problem.Rule == manifest.UnusedValue && shared[problem.At.File] && unusedBy[problem.At] < len(charts)
		})
	}
}

// withoutValuesInUse drops the skips of files that a walk passed over, but that a chart was then rendered with.
// Any other file that looks like values is applied by something that speclint does not see, and so is unchecked.
func (r *run) withoutValuesInUse(skips []manifest.Skip) []manifest.Skip {
	inUse := map[string]bool{}
	for _, j := range r.jobs {
		if j.source.Values != "" && j.superseded == "" && !j.indirect {
			inUse[j.tree.Rel(j.source.Values)] = true
		}
	}
	skips = slices.DeleteFunc(skips, func(skip manifest.Skip) bool {
		return !skip.Unchecked && skip.Missing.Kind == "" && (inUse[skip.Path] || r.isUsedByRelease(tree.Join(r.Dir, skip.Path)))
	})
	for i, skip := range skips {
		if skip.Reason == plain.NotKubernetes && !r.NoEnvironments && discover.LooksLikeValues(skip.Path) {
			skips[i].Unchecked = true
			skips[i].Reason = "it looks like a chart's values, but no release here uses it; pass it with -f, or exclude it"
		}
	}
	return skips
}

func (r *run) isUsedByRelease(file string) bool {
	for _, p := range r.repositories {
		if p.released.Uses(file) {
			return true
		}
	}
	return false
}
