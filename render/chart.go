package render

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

func (r *run) renderChart(ctx context.Context, j *job) ([]*manifest.Unit, []manifest.Skip) {
	request := j.charts
	request.Name, request.Chart, request.Release = j.name, j.source.Path, r.Release
	request.Set, request.SetString = r.Set, r.SetString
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

// supersedeSubcharts drops the unit of a chart that does not render alone, but does as another's file:// dependency.
func (r *run) supersedeSubcharts() {
	for _, j := range r.jobs {
		if j.source.Kind != manifest.Chart || j.release != nil || j.source.Named || j.source.Values != "" || j.superseded != "" ||
			len(j.units) == 0 || !unitlog.Failed(j.units[0].Problems) || !j.finder.IsLocalDependency(j.source.Path) {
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
			return other.source.Path != j.source.Path && len(other.onlyFor) == 0 && slices.ContainsFunc(other.units, rendersIt)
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
		if j.source.Kind == manifest.Chart && j.release == nil && j.superseded == "" {
			charts = append(charts, j.units...)
		}
	}
	shared := map[string]bool{}
	for _, file := range r.Values {
		name := r.repositoryOf(r.Dir).tree.Rel(file)
		shared[name] = true
		if len(charts) == 0 {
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
func (r *run) withoutValuesInUse(skips []manifest.Skip) []manifest.Skip {
	inUse := map[string]bool{}
	for _, j := range r.jobs {
		if j.source.Values != "" && j.superseded == "" {
			inUse[j.tree.Rel(j.source.Values)] = true
		} else if j.release != nil {
			for _, values := range j.release.Request.Values {
				if values.Node == nil {
					inUse[j.tree.Rel(values.File)] = true
				}
			}
		}
	}
	return slices.DeleteFunc(skips, func(skip manifest.Skip) bool { return inUse[skip.Path] && !skip.Unchecked })
}
