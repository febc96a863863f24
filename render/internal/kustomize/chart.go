package kustomize

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// A chart is an entry of helmCharts, or a HelmChartInflationGenerator, whose chart is at hand.
type chart struct {
	types.HelmChart
	path   string
	at     manifest.Span
	values []helm.Values
}

// readCharts takes the charts out of the kustomization, since kustomize would run helm on them.
func (k *Kustomization) readCharts() {
	var globals types.HelmGlobals
	if k.spec.HelmGlobals != nil {
		globals = *k.spec.HelmGlobals
	}
	for i, entry := range k.spec.HelmCharts {
		k.addChart(entry, globals, k.at("helmCharts").index(i))
	}
	k.spec.HelmCharts, k.spec.HelmGlobals = nil, nil
}

// addInflatedChart adds the chart of a HelmChartInflationGenerator, which has the fields of helmGlobals and of an entry of helmCharts.
func (r *references) addInflatedChart(at place) {
	var config struct {
		types.HelmGlobals
		types.HelmChart
	}
	if err := json.Unmarshal(yamlfile.AppendJSON(nil, at.node()), &config); err != nil {
		r.log.Fail(at.span(), "cannot read this HelmChartInflationGenerator: %v", err)
		return
	}
	r.addChart(config.HelmChart, config.HelmGlobals, at)
}

func (r *references) addChart(entry types.HelmChart, globals types.HelmGlobals, at place) {
	c := chart{HelmChart: entry, at: at.field("name").span(), values: r.chartValues(entry, at)}
	c.path = r.findChart(c, tree.Join(r.Dir, cmp.Or(globals.ChartHome, types.HelmDefaultHome)))
	if c.path != "" {
		r.charts, r.Charts = append(slices.Clip(r.charts), c), append(slices.Clip(r.Charts), c.path)
	}
}

// findChart looks where kustomize keeps its charts, and then among those that the index knows.
func (r *references) findChart(c chart, home string) string {
	for _, dir := range []string{filepath.Join(home, c.Name+"-"+c.Version, c.Name), filepath.Join(home, c.Name)} {
		target, err := r.tree.Resolve(dir, r.Dir)
		switch {
		case err == nil && tree.IsFile(filepath.Join(target, "Chart.yaml")):
			return target
		case target != "" && err != nil:
			r.log.Fail(c.at, "cannot read the chart %s: %v", c.Name, err)
			return ""
		}
	}
	if c.Repo == "" {
		r.log.Fail(c.at, "there is no chart %s in %s, and no repo to pull it from", c.Name, r.tree.Rel(home))
		return ""
	}
	remote := manifest.Remote{Kind: manifest.RemoteChart, URL: c.Repo, Name: c.Name, Version: c.Version}
	if path, ok := r.tree.FindPulled(remote); ok {
		r.log.Use(remote)
		return path
	}
	if entry, ok := r.index.Find(c.Name, c.Version); ok && entry.Satisfies(c.Version) {
		if !entry.Given {
			r.log.Use(remote) // the checkout's chart may only share its name
		}
		return entry.Path
	}
	message := "the chart " + c.Name + " is not at hand, and is left out"
	r.log.LeaveOutRemote(c.at, remote, "%s", message)
	r.log.Formerly(message + "; " + unitlog.HelmPullAdvice(c.Repo, c.Name, c.Version))
	r.incomplete = true
	return ""
}

func (r *references) chartValues(entry types.HelmChart, at place) []helm.Values {
	file := func(entry string, at place) []helm.Values {
		if entry == "" {
			return nil
		}
		if ref, ok := r.resolve(entry, at, settingsRole); ok {
			return []helm.Values{{File: ref.path}}
		}
		return nil
	}
	layers := file(entry.ValuesFile, at.field("valuesFile"))
	if inline := at.field("valuesInline"); !yamlfile.IsNull(inline.node()) {
		layer := helm.Values{Node: inline.node(), Tracer: inline.tracer()}
		switch entry.ValuesMerge {
		case "merge":
			layers = slices.Insert(layers, 0, layer)
		case "replace":
			layers = []helm.Values{layer}
		default:
			layers = append(layers, layer)
		}
	}
	for i, additional := range entry.AdditionalValuesFiles {
		layers = append(layers, file(additional, at.field("additionalValuesFiles").index(i))...)
	}
	return layers
}

// renderChart returns the objects of a chart as resources, marked as kustomize marks what Helm made.
func (b *build) renderChart(ctx context.Context, c chart, namespace string) []resource {
	request := b.loader.charts
	request.Chart, request.At, request.Values = c.path, c.at, c.values
	request.Release, request.Namespace = c.ReleaseName, cmp.Or(c.Namespace, namespace, request.Namespace)
	request.KubeVersion = cmp.Or(c.KubeVersion, b.cluster.KubeVersion, request.KubeVersion)
	request.APIVersions = slices.Concat(request.APIVersions, b.cluster.APIVersions, c.ApiVersions)
	request.SkipCRDs, request.Tree = !c.IncludeCRDs, request.Tree.Containing(c.path)
	unit, skips := helm.Render(ctx, request)
	b.log.AddUnit(unit, skips)

	var resources []resource
	for _, object := range unit.Objects {
		hook := yamlfile.String(object.Lookup("metadata", "annotations"), "helm.sh/hook")
		if hook != "" && (c.SkipHooks || c.SkipTests && strings.Contains(hook, "test")) {
			continue
		}
		marked := object.With(manifest.Path{"metadata", "annotations", konfig.HelmGeneratedAnnotation}, "true")
		resources = append(resources, resource{object, marked.YAML()})
	}
	return resources
}
