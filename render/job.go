package render

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/plain"
	"github.com/speclint/speclint/render/manifest"
)

type sourceKey struct {
	kind manifest.UnitKind
	path string
	// use is the values file that sets a use of a chart apart.
	use string
}

// A job renders one source as it is written. Package deploy renders releases.
type job struct {
	*repository
	name   string
	source discover.Source
	render func(context.Context) ([]*manifest.Unit, []manifest.Skip)
	// indirect is set if the job's units are not linted, but only searched for the releases that use the given paths.
	indirect bool
	// root is set once the job's units have been searched for releases.
	root *deploy.Root
	// deployed is set if a release deploys the source, which is then linted only in that form. partlyDeployed is set if a release
	// deploys some of its manifests.
	deployed, partlyDeployed bool
	// leftOut is set if the options do not select the job's units.
	leftOut bool
	// superseded is why a chart's own unit gives way to its releases, if it does.
	superseded string

	units []*manifest.Unit
	skips []manifest.Skip
}

func (r *run) enlist(key sourceKey, j *job) {
	r.jobs, r.bySource[key] = append(r.jobs, j), j
}

// add returns the job for a source, which an earlier path may have asked for already.
func (r *run) add(p *repository, source discover.Source, indirect bool) *job {
	if slices.Contains(r.Values, source.Values) {
		source.Values, source.ValuesFor = "", ""
	}
	key := sourceKey{source.Kind, source.Path, source.Values}
	// Files that are named from one directory, as by k8s/*.yaml, are applied together.
	named := source.Kind == manifest.Manifests && source.Named
	if named {
		key.path, key.use = filepath.Dir(source.Path), "named files"
	}
	if source.Kind == manifest.Manifests && indirect {
		key.use = "searched files"
	}
	j, known := r.bySource[key]
	if named && known && !slices.Contains(j.source.Files, source.Path) {
		j.source.Path, j.source.Files = key.path, append(j.source.Files, source.Path)
		slices.Sort(j.source.Files)
	}
	if !known {
		j = &job{repository: p, name: p.tree.Rel(source.Path), source: source, indirect: indirect}
		if source.Values != "" {
			values, _ := filepath.Rel(source.Path, source.Values)
			j.name += " (" + filepath.ToSlash(values) + ")"
		}
		j.render = func(ctx context.Context) ([]*manifest.Unit, []manifest.Skip) { return r.renderSource(ctx, j) }
		r.enlist(key, j)
	}
	j.source.Named = j.source.Named || source.Named && !indirect
	return j
}

func (r *run) renderSource(ctx context.Context, j *job) ([]*manifest.Unit, []manifest.Skip) {
	switch j.source.Kind {
	case manifest.Chart:
		return r.renderChart(ctx, j)
	case manifest.Kustomization:
		unit, skips := j.deploy.Build(ctx, j.source.Path)
		return []*manifest.Unit{unit}, skips
	}
	return plain.Read(j.tree, j.source.Path, j.source.Files)
}

// perform runs jobs on all cores.
func (r *run) perform(ctx context.Context, jobs []*job) {
	r.advance(len(jobs), 0)
	parallel.Map(jobs, func(j *job) *job {
		if ctx.Err() == nil {
			j.perform(ctx)
		}
		for _, unit := range j.units {
			if unit.Namespace == "" {
				unit.Namespace = r.Namespace
			}
			unit.Source, unit.ValuesFor = unit.Name, j.source.ValuesFor
			if j.source.Kind == manifest.Chart {
				unit.Source = j.tree.Rel(j.source.Path)
			}
		}
		r.advance(0, 1)
		return j
	})
}

// advance counts units that are to be rendered, and units that have been.
func (r *run) advance(added, done int) {
	r.progress.Lock()
	defer r.progress.Unlock()
	r.total, r.done = r.total+added, r.done+done
	if r.Progress != nil && done > 0 {
		r.Progress(r.done, r.total)
	}
}

// perform runs the job. A panic becomes a problem of this job's unit, so that the other units are still linted.
func (j *job) perform(ctx context.Context) {
	defer func() {
		if cause := recover(); cause != nil {
			j.units = []*manifest.Unit{{Name: j.name, Kind: j.source.Kind, Problems: []manifest.Problem{{
				Rule:    manifest.RenderFailed,
				Message: fmt.Sprintf("speclint crashed while rendering this, which is a bug in speclint: %v", cause),
				At:      manifest.Span{File: j.tree.Rel(j.source.Path)},
			}}}}
		}
	}()
	j.units, j.skips = j.render(ctx)
}
