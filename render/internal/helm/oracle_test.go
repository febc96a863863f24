package helm

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"reflect"
	"slices"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/render/internal/helm/reference"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/manifest"
)

// helmObjects renders a request with Helm's own loader, values and engine, with the same dependencies and capabilities.
func helmObjects(request Request) ([]any, error) {
	log.SetOutput(io.Discard)
	r := newRendering(request)
	if err := r.loadCharts(); err != nil {
		return nil, err
	}
	root, err := helmChart(r, r.root)
	if err != nil {
		return nil, err
	}
	ours, err := r.capabilities()
	if err != nil {
		return nil, err
	}
	release := reference.Release{
		Name: cmp.Or(r.Release, "release-name"), Namespace: r.unit.Namespace,
		KubeVersion: chartutil.KubeVersion(ours.KubeVersion), APIVersions: ours.APIVersions, HelmVersion: helmVersion,
	}
	for _, layer := range request.Values {
		release.ValuesFiles = append(release.ValuesFiles, r.abs(layer.File))
	}
	return reference.Render(root, release)
}

func helmChart(r *rendering, c *values.Chart) (*chart.Chart, error) {
	if c.Absent {
		return &chart.Chart{Metadata: &chart.Metadata{Name: c.Metadata.Name, Version: "0.0.0"}}, nil
	}
	loaded, err := loader.Load(r.abs(c.Dir))
	if err != nil || c.Path == "" {
		return loaded, err
	}
	for _, requirement := range loaded.Metadata.Dependencies {
		requirement.Version = ">=0.0.0-0"
	}
	loaded.SetDependencies()
	for _, sub := range c.Subcharts {
		if slices.ContainsFunc(loaded.Dependencies(), func(d *chart.Chart) bool { return d.Name() == sub.Metadata.Name }) {
			continue
		}
		dependency, err := helmChart(r, sub)
		if err != nil {
			return nil, err
		}
		loaded.AddDependency(dependency)
	}
	return loaded, nil
}

func plainObjects(t testing.TB, unit *manifest.Unit) []any {
	t.Helper()
	var objects []any
	for _, object := range unit.Objects {
		var plain any
		data, _ := object.MarshalJSON()
		if err := yaml.Unmarshal(data, &plain); err != nil {
			t.Fatal(err)
		}
		objects = append(objects, plain)
	}
	return objects
}

// differences lists where ours differs from Helm's, but for what also differs between two of Helm's own renders.
func differences(path string, ours, helms, again any) []string {
	if reflect.DeepEqual(ours, helms) {
		return nil
	}
	a, b, c := reflect.ValueOf(ours), reflect.ValueOf(helms), reflect.ValueOf(again)
	var found []string
	switch kind := a.Kind(); {
	case kind != b.Kind() || kind != c.Kind():
	case kind == reflect.Map && a.Len() == b.Len():
		for key, value := range ours.(map[string]any) {
			found = append(found, differences(path+"."+key, value, helms.(map[string]any)[key], again.(map[string]any)[key])...)
		}
		return found
	case kind == reflect.Slice && a.Len() == b.Len() && a.Len() == c.Len():
		for i, item := range ours.([]any) {
			found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), item, helms.([]any)[i], again.([]any)[i])...)
		}
		return found
	case kind == reflect.String && helms != again:
		return nil
	}
	return []string{fmt.Sprintf("%s is %.200s, and Helm's is %.200s", path, fmt.Sprint(ours), fmt.Sprint(helms))}
}

// compareWithHelm fails unless a chart gives the objects that Helm's does, or fails as Helm's does. It reports whether it rendered.
func compareWithHelm(t *testing.T, request Request) bool {
	t.Helper()
	request.SkipCRDs = true
	unit, skips := Render(t.Context(), request)
	failed := slices.IndexFunc(unit.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed })
	helms, err := helmObjects(request)
	if err != nil || failed >= 0 {
		if err == nil {
			t.Errorf("Helm renders it, but we say %v", unit.Problems[failed])
		} else if failed < 0 && !slices.ContainsFunc(skips, func(s manifest.Skip) bool { return s.Unchecked }) {
			t.Errorf("we render it, but Helm says %v", err)
		}
		return false
	}
	ours := plainObjects(t, unit)
	if !reflect.DeepEqual(ours, helms) {
		again, _ := helmObjects(request)
		if len(differences("objects", ours, helms, again)) > 0 {
			time.Sleep(time.Second) // so that what a chart takes from the clock differs too
			again, _ = helmObjects(request)
		}
		for _, difference := range differences("objects", ours, helms, again) {
			t.Error(difference)
		}
	}
	return true
}
