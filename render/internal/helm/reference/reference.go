// Package reference renders a chart with Helm's own values handling and template engine. speclint render --verify and the
// tests compare speclint's renders with it.
// It has no limits and traces nothing, so it is not for a chart that is not trusted.
package reference

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/releaseutil"
	"sigs.k8s.io/yaml"
)

// A Release is what a chart is rendered for: a first install on a cluster, with some values.
type Release struct {
	Name, Namespace string
	// Values are laid over the chart's own.
	Values      map[string]any
	IncludeCRDs bool
	KubeVersion string
	APIVersions []string
	HelmVersion string
}

// Render returns the objects that a chart's templates give, in order of template name, with the items of a List in its place.
// Those of the crds directories come first.
func Render(root *chart.Chart, release Release) ([]any, error) {
	given := release.Values
	version, err := chartutil.ParseKubeVersion(release.KubeVersion)
	if err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(root, given); err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, release.APIVersions
	capabilities.HelmVersion.Version = release.HelmVersion
	options := chartutil.ReleaseOptions{Name: release.Name, Namespace: release.Namespace, Revision: 1, IsInstall: true}
	// Helm's schema check is skipped, because it would fetch what a schema refers to.
	top, err := chartutil.ToRenderValuesWithSchemaValidation(root, given, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	outputs, err := engine.Render(root, top)
	if err != nil {
		return nil, err
	}
	objects, err := objectsIn(outputs)
	if err != nil || !release.IncludeCRDs {
		return objects, err
	}
	definitions, err := definitionsOf(root)
	return append(definitions, objects...), err
}

// definitionsOf returns the objects in the crds directories. A chart that is used under several aliases gives its own once.
func definitionsOf(root *chart.Chart) ([]any, error) {
	var definitions []any
	var seen []*chart.File
	for _, crd := range root.CRDObjects() {
		if slices.Contains(seen, crd.File) {
			continue
		}
		seen = append(seen, crd.File)
		objects, err := objectsIn(map[string]string{crd.Filename: string(crd.File.Data)})
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, objects...)
	}
	return definitions, nil
}

func objectsIn(outputs map[string]string) ([]any, error) {
	var objects []any
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		documents := releaseutil.SplitManifests(outputs[name])
		for i := range len(documents) {
			var object map[string]any
			if err := yaml.Unmarshal([]byte(documents[fmt.Sprintf("manifest-%d", i)]+"\n"), &object); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			if kind, _ := object["kind"].(string); strings.HasSuffix(kind, "List") {
				items, _ := object["items"].([]any)
				objects = append(objects, items...)
			} else if object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects, nil
}
