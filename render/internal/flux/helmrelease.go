package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

func (r *release) missingForHelmRelease() int {
	count := 0
	for _, entry := range r.spec.Items("valuesFrom") {
		count += r.countUnrendered(referenceIn(entry, r.Namespace))
	}
	if template := r.spec.Field("chart", "spec"); template.IsMap() {
		return count + r.missingForSource(referenceIn(template.Field("sourceRef"), r.Namespace))
	}
	ref := referenceIn(r.spec.Field("chartRef"), r.Namespace)
	if chart := r.rendered(ref); chart != nil && ref.kind == "HelmChart" {
		return count + r.missingForSource(referenceIn(tracing.OfObject(chart).Field("spec", "sourceRef"), ref.namespace))
	}
	return count + r.missingForSource(ref)
}

// installChart adds the part that a HelmRelease deploys.
func (r *release) installChart() {
	part := r.findChart()
	if part == nil {
		// The objects that hold its values are still the release's, so that a change to one of them shows what it lacks.
		for _, entry := range r.spec.Items("valuesFrom") {
			r.find(referenceIn(entry, r.Namespace))
		}
		return
	}
	install, upgrade := r.spec.Field("install"), r.spec.Field("upgrade")
	r.Replaces = upgrade.Bool("force")
	request := part.Chart
	request.Release = r.releaseName()
	request.Namespace = cmp.Or(r.spec.Text("targetNamespace"), r.Namespace, request.Namespace)
	request.SkipCRDs = install.Text("crds") == "Skip" || install.Text("crds") == "" && install.Bool("skipCRDs")
	// Whether the next change is an install or an upgrade is not known.
	request.SkipSchemaValidation = install.Bool("disableSchemaValidation") || upgrade.Bool("disableSchemaValidation")
	r.addValues(part)
	for _, renderer := range r.spec.Items("postRenderers") {
		settings := renderer.Field("kustomize")
		if overrides := patchOverrides(settings).With(settings.Field("images"), "images"); !overrides.IsNull() {
			part.Overrides = append(part.Overrides, overrides)
		}
	}
	runsNoHooks := install.Bool("disableHooks") && upgrade.Bool("disableHooks")
	part.Finish = func(objects []*manifest.Object, _ *unitlog.Log) []*manifest.Object {
		if runsNoHooks {
			objects = slices.DeleteFunc(slices.Clone(objects), isHook)
		}
		return withCommonMetadata(objects, r.spec.Field("commonMetadata"))
	}
}

func isHook(object *manifest.Object) bool {
	return yamlfile.String(object.Lookup("metadata"), "annotations", "helm.sh/hook") != ""
}

// releaseName returns the name that Helm is given. Flux shortens one that Helm would refuse, and ends it with a hash.
func (r *release) releaseName() string {
	const longest, hashLength = 53, 12
	name := r.Name
	if target := r.spec.Text("targetNamespace"); target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(r.spec.Text("releaseName"), name)
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return name[:longest-hashLength-1] + "-" + hex.EncodeToString(sum[:])[:hashLength]
}

// findChart adds the part for the chart, which is described in place or by another object. It returns nil if that is not at hand.
func (r *release) findChart() *deploy.Part {
	if template := r.spec.Field("chart", "spec"); template.IsMap() {
		return r.chartOf(template, r.Namespace, template.Field("chart"))
	}
	ref, at := referenceIn(r.spec.Field("chartRef"), r.Namespace), r.spec.Field("chartRef", "name")
	if ref.kind == "" {
		r.Skip("it has neither chart.spec nor a chartRef with a kind")
		return nil
	}
	if ref.kind == "ExternalArtifact" {
		return r.addArtifactChart(ref, at.Span())
	}
	source := r.find(ref)
	switch {
	case source.IsNull():
		r.Skip("its chart is given by %s, which is not among what is linted", ref)
		return nil
	case ref.kind == "HelmChart":
		return r.chartOf(source.Field("spec"), ref.namespace, at)
	}
	repository, name := path.Split(strings.TrimSuffix(source.Text("spec", "url"), "/"))
	return r.remoteChart(at, strings.TrimSuffix(repository, "/"), name, artifactVersion(source))
}

// remoteChart adds a chart of a repository or a registry. One whose address has a variable can still be found by its name.
func (r *release) remoteChart(at tracing.Value, url, name, version string) *deploy.Part {
	if hasVariable(version) {
		r.Assume("The version of the chart of %s is %s, which is not known; any version at hand is taken to be that.", r, version)
		url, version = "", ""
	}
	if hasVariable(url) || hasVariable(name) {
		url = ""
	}
	return r.RemoteChart(at, url, name, version)
}

// chartOf adds the chart that the spec of a HelmChart describes. namespace is that of the object which holds the spec.
func (r *release) chartOf(spec tracing.Value, namespace string, at tracing.Value) *deploy.Part {
	ref, name := referenceIn(spec.Field("sourceRef"), namespace), spec.Text("chart")
	if ref.kind == "HelmRepository" {
		part := r.remoteChart(at, r.find(ref).Text("spec", "url"), name, spec.Text("version"))
		if part != nil {
			r.replaceDefaults(part, spec, deploy.Checkout{Tree: part.Chart.Tree}, part.Path)
		}
		return part
	}
	checkout, _, ok := r.open(ref, name)
	if !ok {
		return nil
	}
	// Another repository's path may happen to exist here too.
	if repo.IsDir(checkout.Path) && !tree.IsFile(filepath.Join(checkout.Path, "Chart.yaml")) {
		r.Skip("its chart, %s in %s, is not in this repository: the directory of that name has no Chart.yaml", name, ref)
		return nil
	}
	part := r.AddChart(checkout.Path, at.Span())
	r.replaceDefaults(part, spec, checkout, checkout.Tree.Root)
	return part
}

// replaceDefaults applies valuesFiles, which source-controller merges into a new values.yaml for the chart. Their paths start at
// base: the root of a Git repository, or the chart itself if it comes from a chart repository.
func (r *release) replaceDefaults(part *deploy.Part, spec tracing.Value, checkout deploy.Checkout, base string) {
	entries := spec.Items("valuesFiles")
	if old := spec.Field("valuesFile"); old.Text() != "" {
		entries = slices.Insert(entries, 0, old)
	}
	for _, entry := range entries {
		written := filepath.Join(base, filepath.FromSlash(path.Clean("/"+entry.Text())))
		optional := spec.Bool("ignoreMissingValuesFiles")
		if tree.IsFile(base) { // a package, which only the chart's loader can look into
			part.Chart.DefaultsFiles, part.Chart.SkipMissingFiles = append(part.Chart.DefaultsFiles, written), optional
		} else if file, ok := r.ValuesFile(entry.Span(), checkout, written, optional); ok {
			part.Chart.DefaultsFiles = append(part.Chart.DefaultsFiles, file)
		}
	}
}
