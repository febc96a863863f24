package helm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/reference"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// A Verification says how one rendering of a chart compares with that of Helm's own loader and engine.
type Verification struct {
	// Chart names the chart, with the release if the request names one.
	Chart string
	// Differences are in sentences. NotCompared, if it is set, is why Helm was not asked.
	Differences []string
	NotCompared string
}

// furtherRuns is how often Helm renders again before a difference is believed. What it gives differently is left to chance.
const furtherRuns = 5

// verify renders the request again with Helm, which has no limits, and compares the objects.
func (r *rendering) verify(ctx context.Context) Verification {
	v := Verification{Chart: r.unit.Name}
	if r.Release != "" {
		v.Chart += " (" + r.Release + ")"
	}
	failed := slices.IndexFunc(r.log.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed })
	switch {
	case r.isHelm4():
		v.NotCompared = "it is rendered as Helm 4 renders it, and the library at hand is Helm 3's"
	case r.overLimit || r.release.Capabilities == nil:
		v.NotCompared = "it fails before its templates are run, or runs past a limit"
	case len(r.dependents) > 0:
		v.NotCompared = "templates that need an absent dependency were left out"
	}
	if v.NotCompared != "" {
		return v
	}
	helms, err := r.renderWithHelm()
	switch {
	case err != nil && failed < 0:
		v.Differences = []string{"speclint renders it, but Helm says: " + oneLine(err.Error())}
	case err == nil && failed >= 0 && !r.printed:
		v.Differences = []string{"Helm renders it, but speclint says: " + r.log.Problems[failed].Message}
	case err == nil && failed >= 0:
		v.NotCompared = "it prints something that is not a Kubernetes object"
	case err == nil:
		v.Differences = r.differencesFrom(ctx, helms)
	}
	return v
}

// differencesFrom lists where the objects differ from Helm's, but for the fields that come from the clock or from chance.
func (r *rendering) differencesFrom(ctx context.Context, helms []any) []string {
	ours := plainObjects(r.unit.Objects)
	found := reference.Compare(ours, helms)
	if len(found) > 0 {
		later := newRendering(r.Request)
		// Every part of the date and of the time differs.
		later.exactVersions, later.clockShift = r.exactVersions, (400*24+1)*time.Hour+time.Minute+time.Second+time.Millisecond
		later.complete(ctx)
		found = reference.Without(found, reference.Compare(ours, plainObjects(later.unit.Objects)))
	}
	for run := 0; run < furtherRuns && len(found) > 0; run++ {
		if again, err := r.renderWithHelm(); err == nil {
			found = reference.Without(found, reference.Compare(helms, again))
		}
	}
	var sentences []string
	for _, difference := range found {
		sentences = append(sentences, difference.Sentence)
	}
	return sentences
}

func plainObjects(objects []*manifest.Object) []any {
	plain := make([]any, len(objects))
	for i, object := range objects {
		data, _ := object.MarshalJSON()          // it cannot fail
		content, _ := chartutil.ReadValues(data) // any JSON object can be read
		plain[i] = content.AsMap()
	}
	return plain
}

// renderWithHelm gives Helm the charts that were found here, the same files of values, and the same cluster.
func (r *rendering) renderWithHelm() (objects []any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	// The charts are found again, since those that are switched off have been dropped, and Helm must decide that itself.
	fresh := newRendering(r.Request)
	fresh.exactVersions = r.exactVersions
	if err := fresh.loadCharts(); err != nil {
		return nil, err
	}
	root, err := loadWithHelm(fresh.root)
	if err != nil {
		return nil, err
	}
	if r.DefaultsFiles != nil {
		root.Values = map[string]any{}
		for _, file := range r.DefaultsFiles {
			root.Values, err = r.layOverWithHelm(root, root.Values, Values{File: file})
			if err != nil {
				return nil, err
			}
		}
	}
	ours := r.release.Capabilities
	release := reference.Release{
		Name: r.release.Name, Namespace: r.release.Namespace, Values: map[string]any{}, IncludeCRDs: !r.SkipCRDs,
		KubeVersion: ours.KubeVersion.Version, APIVersions: ours.APIVersions, HelmVersion: ours.HelmVersion.Version,
	}
	for _, layer := range r.Values {
		release.Values, err = r.layOverWithHelm(root, release.Values, layer)
		if err != nil {
			return nil, err
		}
	}
	if err := fresh.flags().ApplyTo(release.Values); err != nil {
		return nil, err
	}
	return reference.Render(root, release)
}

// layOverWithHelm returns lower with one layer of values laid over it, as Helm reads that layer.
func (r *rendering) layOverWithHelm(root *chart.Chart, lower map[string]any, layer Values) (_ map[string]any, err error) {
	var text []byte
	name, isPackaged := r.nameInPackage(r.root.Chart, layer.File)
	switch {
	case layer.Assignment != nil:
		return lower, layer.Assignment.ApplyTo(lower)
	case layer.Node != nil:
		text = yamlfile.AppendJSON(nil, layer.Node)
	case isPackaged:
		if i := slices.IndexFunc(root.Raw, func(file *chart.File) bool { return file.Name == name }); i >= 0 {
			text = root.Raw[i].Data
		}
	default:
		text, err = r.Tree.ReadFile(r.abs(layer.File))
	}
	upper, unreadable := chartutil.ReadValues(text)
	return chartutil.MergeTables(upper, lower), errors.Join(err, unreadable)
}

// loadWithHelm reads a chart with Helm's loader, and adds the dependencies that helm dependency build would have put in it.
func loadWithHelm(c *values.Chart) (*chart.Chart, error) {
	if c.Absent {
		return &chart.Chart{Metadata: &chart.Metadata{Name: c.Metadata.Name, Version: "0.0.0"}}, nil
	}
	loaded, err := loader.Load(c.Location)
	if err != nil {
		return nil, err
	}
	return loaded, addFoundDependencies(loaded, c)
}

func addFoundDependencies(loaded *chart.Chart, c *values.Chart) error {
	for i, sub := range c.Subcharts {
		isVendored := sub.Location == "" && !sub.Absent
		same := func(d *chart.Chart) bool {
			return d.Name() == sub.Metadata.Name && (!isVendored || d.Metadata.Version == sub.Metadata.Version)
		}
		held := slices.IndexFunc(loaded.Dependencies(), same)
		if isVendored && held >= 0 {
			if err := addFoundDependencies(loaded.Dependencies()[held], sub); err != nil {
				return err
			}
			continue
		}
		dependency, err := loadWithHelm(sub)
		if err != nil || sub.Requirement == nil {
			return errors.Join(err, fmt.Errorf("cannot load the dependency %s", sub.Name))
		}
		// Another version may be standing in for the one that was asked for, or a source for a package that git ignores.
		loaded.Metadata.Dependencies[i].Version = dependency.Metadata.Version
		others := slices.DeleteFunc(slices.Clone(loaded.Dependencies()), func(d *chart.Chart) bool {
			return same(d) && (d.Metadata.Version == dependency.Metadata.Version || len(c.Vendored) > 0)
		})
		loaded.SetDependencies(append(others, dependency)...)
	}
	return nil
}
