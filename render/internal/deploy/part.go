package deploy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/plain"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// A Part is a chart, a kustomization or a set of manifests that a release deploys. It becomes one unit.
type Part struct {
	// Path is the chart or the directory. It is absolute.
	Path string
	// Chart is set for a chart.
	Chart *helm.Request
	// Namespace is where objects that name none go. For a chart it defaults to the request's.
	Namespace string
	// Overrides each have the keys of a kustomization; see kustomize.Request. For a kustomization, the first is laid over its
	// file. Each of the others is one more build of the objects so far, as a post-renderer is.
	Overrides []tracing.Value
	// Finish, if set, changes the objects in the end, as variable substitution does. It must not change the slice that it is
	// given, which parts that are alike share. It may run at the same time as the Finish of other parts.
	Finish func(objects []*manifest.Object, log *unitlog.Log) []*manifest.Object

	release *Release
	// resources are the files of plain manifests, or those that a generated kustomization lists.
	resources        []string
	plain, generated bool
	kustomization    *kustomize.Kustomization
	cluster          kustomize.Cluster

	// unit is nil until the part has been rendered.
	unit  *manifest.Unit
	skips []manifest.Skip
}

// AddValuesFile adds a values file, given by its absolute path, to a chart's values.
func (p *Part) AddValuesFile(file string) {
	p.Chart.Values = append(p.Chart.Values, helm.Values{File: file})
}

// AddValues adds a mapping to a chart's values, unless it is null.
func (p *Part) AddValues(mapping tracing.Value) {
	if !mapping.IsNull() {
		p.Chart.Values = append(p.Chart.Values, helm.Values{Node: mapping.Node, Tracer: mapping.Tracer})
	}
}

// AddValuesText adds the YAML that a string holds to a chart's values.
func (p *Part) AddValuesText(text tracing.Value) {
	documents, err := text.Parse(p.release.Tree.Limits)
	if err != nil {
		p.release.Fail(text.Span(), "cannot read these values: %s", yamlfile.AsError(err).Cause)
	}
	for _, document := range documents {
		p.AddValues(document)
	}
}

// Set sets one key of a chart's values as Helm's --set flags do, over the values added so far. from is where the value is written.
func (p *Part) Set(assignment values.Assignment, from tracing.Value) {
	p.Chart.Values = append(p.Chart.Values, helm.Values{Assignment: &assignment, Tracer: from.Tracer})
}

// prepare settles what the part is rendered for, and reads its kustomization.
func (p *Part) prepare(cluster Cluster) {
	run := p.release.Run
	p.cluster = kustomize.Cluster{KubeVersion: cluster.KubeVersion, APIVersions: cluster.APIVersions}
	switch {
	case p.Chart != nil:
		p.Chart.KubeVersion = cmp.Or(p.Chart.KubeVersion, cluster.KubeVersion, run.Charts.KubeVersion)
		p.Chart.APIVersions = slices.Concat(p.Chart.APIVersions, cluster.APIVersions)
		p.Namespace = cmp.Or(p.Namespace, p.Chart.Namespace)
	case p.plain:
	case p.generated:
		request := kustomize.Request{Dir: p.Path, Generated: true, Resources: p.resources, At: p.release.At()}
		request.Overrides = p.firstOverrides()
		p.kustomization = run.Loader.Prepare(request)
	default:
		p.kustomization = run.Loader.Prepare(kustomize.Request{Dir: p.Path, Overrides: p.firstOverrides()})
	}
	p.Namespace = cmp.Or(p.Namespace, run.Charts.Namespace)
}

func (p *Part) firstOverrides() tracing.Value {
	if len(p.Overrides) == 0 {
		return tracing.Value{}
	}
	return p.Overrides[0]
}

func (p *Part) kind() manifest.UnitKind {
	switch {
	case p.Chart != nil:
		return manifest.Chart
	case p.plain:
		return manifest.Manifests
	}
	return manifest.Kustomization
}

// renderParts renders parts on all cores, and queues their units to be shown to the front ends.
func (r *Run) renderParts(ctx context.Context, parts []*Part) {
	r.Progress(len(parts), 0)
	parallel.Map(parts, func(p *Part) *Part {
		p.complete(ctx)
		r.Progress(0, 1)
		return p
	})
	for _, p := range parts {
		root := p.release.root
		root.fresh = append(root.fresh, &Host{Run: r, Unit: p.unit, Release: p.release, root: root})
	}
}

// complete makes the part's unit. A panic becomes a problem of the unit, so that the other units are still linted.
func (p *Part) complete(ctx context.Context) {
	release := p.release
	p.unit = &manifest.Unit{Kind: p.kind(), Namespace: p.Namespace, Source: release.Tree.Rel(p.Path), FormerName: p.formerName()}
	var log unitlog.Log
	defer func() {
		if cause := recover(); cause != nil {
			log.Fail(release.At(), "speclint crashed while rendering this, which is a bug in speclint: %v", cause)
		}
		if p.Chart == nil && release.Tree.IsPulled(p.Path) || slices.ContainsFunc(log.Files, tree.IsPulledName) {
			log.ShowAt(tree.PulledName, release.At())
		}
		p.skips = log.Into(p.unit)
	}()
	if ctx.Err() != nil {
		return
	}
	shared := release.renderOnce(ctx, p)
	log.Add(shared.log)
	if release.Unsure && p.Chart != nil {
		p.excuseFailures(&log)
	}
	needsHelm4 := func(problem manifest.Problem) bool { return problem.Rule == manifest.NeedsHelm4 }
	p.unit.Helm4 = p.Chart != nil && (p.Chart.HelmVersion == 4 || slices.ContainsFunc(log.Problems, needsHelm4))
	p.unit.Objects = shared.objects
	if p.Finish != nil {
		p.unit.Objects = p.Finish(shared.objects, &log)
	}
}

// excuseFailures turns a chart's failures into notes. With values missing, they say nothing about what would really be installed.
func (p *Part) excuseFailures(log *unitlog.Log) {
	problems := log.Problems
	log.Problems = nil
	for _, problem := range problems {
		if problem.Rule == manifest.RenderFailed {
			log.LeaveOut(p.Chart.At, "%s is not checked, since its chart does not render with the values at hand: %s",
				p.release, problem.Message)
		} else {
			log.Problems = append(log.Problems, problem)
		}
	}
}

// formerName returns the name of a chart's unit when environments are turned off.
func (p *Part) formerName() string {
	release, host := p.release, p.release.Unit
	if p.Chart == nil || host == nil {
		return ""
	}
	// A unit of manifests is named by the path that was given, and a release keeps its name whichever that is.
	holder := cmp.Or(host.FormerName, host.Name, host.Source)
	if host.Kind == manifest.Manifests || release.Parent() != nil && release.Parent().isOnlyGenerated() {
		holder = release.File
	}
	if index := slices.Index(release.parts, p); index > 0 {
		return fmt.Sprintf("%s (%s, source %d)", holder, release, index)
	}
	return fmt.Sprintf("%s (%s)", holder, release)
}

// isOnlyGenerated reports whether the release deploys a directory that has no kustomization of its own.
func (r *Release) isOnlyGenerated() bool { return len(r.parts) == 1 && r.parts[0].generated }

// A rendering is the result that parts which are alike share.
type rendering struct {
	once    sync.Once
	origins func() []manifest.Span
	objects []*manifest.Object
	log     unitlog.Log
}

// renderOnce renders a part, unless one with the same content has been rendered. The content must also come from the same lines,
// or a finding would point at another release's values.
func (r *Run) renderOnce(ctx context.Context, p *Part) *rendering {
	key, result := p.contentKey(), &rendering{origins: sync.OnceValue(p.origins)}
	r.mu.Lock()
	alike := r.renderings[key]
	r.renderings[key] = append(slices.Clip(alike), result)
	r.mu.Unlock()
	for _, other := range alike {
		if slices.Equal(other.origins(), result.origins()) {
			result = other
			break
		}
	}
	result.once.Do(func() {
		defer func() {
			if cause := recover(); cause != nil {
				at := manifest.Span{File: r.Tree.Rel(p.Path)}
				result.log.Fail(at, "speclint crashed while rendering this, which is a bug in speclint: %v", cause)
			}
		}()
		result.objects = r.render(ctx, p, &result.log)
	})
	return result
}

// Build builds a kustomization that no release deploys. A release that turns out to deploy it unchanged shares the result.
func (r *Run) Build(ctx context.Context, dir string) (*manifest.Unit, []manifest.Skip) {
	shared := r.renderOnce(ctx, &Part{Path: dir, kustomization: r.Loader.Load(dir)})
	unit := &manifest.Unit{Name: r.Tree.Rel(dir), Kind: manifest.Kustomization, Objects: shared.objects}
	var log unitlog.Log
	log.Add(shared.log)
	return unit, log.Into(unit)
}

func (r *Run) render(ctx context.Context, p *Part, log *unitlog.Log) []*manifest.Object {
	var unit *manifest.Unit
	var skips []manifest.Skip
	passes := p.Overrides
	switch {
	case p.Chart != nil:
		unit, skips = helm.Render(ctx, *p.Chart)
	case p.plain:
		unit, skips = plain.ReadTogether(r.Tree, p.Path, p.resources)
	default:
		unit, skips = r.Loader.Build(ctx, p.kustomization, p.cluster)
		passes = passes[min(1, len(passes)):]
	}
	log.AddUnit(unit, skips)
	for _, overrides := range passes {
		if unitlog.Failed(log.Problems) || len(unit.Objects) == 0 {
			break
		}
		request := kustomize.Request{Dir: p.Path, Generated: true, Objects: unit.Objects, Overrides: overrides, At: overrides.Span()}
		if filepath.Ext(p.Path) == ".tgz" {
			request.Dir = filepath.Dir(p.Path)
		}
		unit, skips = r.Loader.Build(ctx, r.Loader.Prepare(request), p.cluster)
		log.AddUnit(unit, skips)
	}
	return unit.Objects
}

// contentKey returns a text that is the same for parts that render to the same objects.
func (p *Part) contentKey() string {
	var key strings.Builder
	fmt.Fprintf(&key, "%q %t %t %q", p.Path, p.plain, p.generated, p.resources)
	if c := p.Chart; c != nil {
		fmt.Fprintf(&key, "%q %q %q %q %q %q", c.Release, c.Namespace, c.KubeVersion, c.APIVersions, c.Set, c.SetString)
		fmt.Fprintf(&key, "%t %t %t %t %q", c.SkipCRDs, c.SkipSchemaValidation, c.SkipMissingFiles, c.DefaultsFiles == nil, c.DefaultsFiles)
		for _, layer := range c.Values {
			fmt.Fprintf(&key, "%q %s %#v", layer.File, tracing.Value{Node: layer.Node}.JSON(), layer.Assignment)
		}
	} else if p.release != nil && len(p.release.inputs.charts) > 0 && p.cluster.KubeVersion+strings.Join(p.cluster.APIVersions, "") != "" {
		fmt.Fprintf(&key, "%q", p.cluster)
	}
	for _, overrides := range p.Overrides {
		key.WriteString(overrides.JSON())
	}
	return key.String()
}

// origins returns the lines that the part's settings come from.
func (p *Part) origins() []manifest.Span {
	var spans []manifest.Span
	var addLeaves func(v tracing.Value)
	addLeaves = func(v tracing.Value) {
		if len(v.Node.Content) == 0 {
			spans = append(spans, v.Span())
		}
		for _, field := range v.Fields() {
			addLeaves(field)
		}
		for _, item := range v.Items() {
			addLeaves(item)
		}
	}
	if p.generated {
		spans = append(spans, p.release.At())
	}
	if p.Chart != nil {
		spans = append(spans, p.Chart.At)
		for _, layer := range p.Chart.Values {
			if layer.Node != nil {
				addLeaves(tracing.Value{Node: layer.Node, Tracer: layer.Tracer})
			} else if layer.Tracer != nil {
				spans = append(spans, layer.Tracer.Locate(nil).Span)
			}
		}
	}
	for _, overrides := range p.Overrides {
		if overrides.Node != nil {
			addLeaves(overrides)
		}
	}
	return spans
}
