package flux

import (
	"path/filepath"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

func (r *release) missingForKustomization() int {
	count := r.missingForSource(referenceIn(r.spec.Field("sourceRef"), r.Namespace))
	for _, entry := range r.spec.Items("postBuild", "substituteFrom") {
		count += r.countUnrendered(referenceIn(entry, r.Namespace))
	}
	return count
}

// buildDirectory adds the part that a Kustomization deploys. The steps are those of fluxcd/pkg's kustomize package.
func (r *release) buildDirectory() {
	part, check := r.findDirectory()
	if part == nil {
		return
	}
	if at, inflates := r.Loader.FindHelmCharts(part.Path); inflates {
		r.Fail(at, "Flux builds a kustomization with Helm turned off, and fails at helmCharts; use a HelmRelease")
	}
	r.Replaces = r.spec.Bool("force")
	if namespace := r.spec.Text("targetNamespace"); namespace != "" {
		part.Namespace = namespace
	}
	if overrides := r.overrides(part.Path); !overrides.IsNull() {
		part.Overrides = []tracing.Value{overrides}
	}
	variables := r.loadVariables()
	part.Finish = func(objects []*manifest.Object, log *unitlog.Log) []*manifest.Object {
		if check != nil && !check(log) {
			return nil
		}
		objects = variables.substituteAll(objects, log)
		r.frontEnd.unknowns.Store(r.Release, variables.unknown)
		r.noteUnknownVariables(objects, variables.unknown, log)
		return withCommonMetadata(objects, r.spec.Field("commonMetadata"))
	}
}

// findDirectory adds the part for the Kustomization's path, or returns nil if that is not at hand. check, if it is set, has a
// say once the directory has been built: it reports false if the objects are not those that Flux would get.
func (r *release) findDirectory() (part *deploy.Part, check func(*unitlog.Log) bool) {
	ref, path := referenceIn(r.spec.Field("sourceRef"), r.Namespace), r.spec.Text("path")
	if ref.kind == "" {
		r.Skip("it has no sourceRef with a kind")
		return nil, nil
	}
	if ref.kind == "ExternalArtifact" && !hasVariable(path) {
		return r.addArtifactDirectory(ref, path)
	}
	checkout, source, ok := r.open(ref, path)
	if !ok {
		return nil, nil
	}
	if !repo.IsDir(checkout.Path) {
		r.Fail(r.spec.Span("path"), "its path, %s, is a file; name a directory", path)
		return nil, nil
	}
	return r.addDirectory(checkout, source), nil
}

// overrides returns what Flux adds to the kustomization in dir.
func (r *release) overrides(dir string) tracing.Value {
	overrides := patchOverrides(r.spec)
	for _, keys := range [][2]string{{"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}} {
		if field := r.spec.Field(keys[0]); field.Text() != "" {
			overrides = overrides.With(field, keys[1])
		}
	}
	for _, image := range r.spec.Items("images") {
		overrides = overrides.Append(r.mergedImage(dir, image), "images")
	}
	for _, component := range r.spec.Items("components") {
		path := tree.Join(dir, component.Text())
		switch {
		case hasVariable(component.Text()):
			r.LeaveOut(component.Span(), "the component %s, whose path has a variable that is not known", component.Text())
		case filepath.IsAbs(component.Text()) || strings.Contains(component.Text(), "://"):
			r.Fail(component.Span(), "the component %s must be a relative path in the source", component.Text())
		case r.spec.Bool("ignoreMissingComponents") && !repo.IsDir(path):
			r.Reads = append(r.Reads, path)
		default:
			overrides = overrides.Append(component, "components")
		}
	}
	return overrides
}

// patchOverrides returns the patches of a Kustomization or a post-renderer, with the keys of a kustomization.
func patchOverrides(settings tracing.Value) tracing.Value {
	overrides := tracing.Value{Tracer: settings.Tracer}
	for _, patch := range settings.Items("patches") {
		overrides = overrides.Append(patch, "patches")
	}
	// The beta APIs have these two lists too, and hold their patches as YAML and not as text.
	for _, patch := range settings.Items("patchesStrategicMerge") {
		overrides = overrides.Append(patch.AsText(), "patchesStrategicMerge")
	}
	for _, patch := range settings.Items("patchesJson6902") {
		overrides = overrides.Append(patch.With(patch.Field("patch").AsText(), "patch"), "patches")
	}
	return overrides
}

// mergedImage returns an entry of images, with what it leaves open taken from the kustomization's own entry for that image.
// A tag and a digest go together: giving either replaces both.
func (r *release) mergedImage(dir string, image tracing.Value) tracing.Value {
	file := kustomize.FileIn(dir)
	if file == "" {
		return image
	}
	documents, _ := r.Tree.Containing(file).Parse(file) // the build reports what is wrong with the file
	if len(documents) == 0 {
		return image
	}
	for _, own := range tracing.OfDocument(documents[0]).Items("images") {
		if own.Text("name") != image.Text("name") {
			continue
		}
		if image.Text("newTag") != "" || image.Text("digest") != "" {
			own = own.With(tracing.Value{}, "newTag").With(tracing.Value{}, "digest")
		}
		return own.Merge(image)
	}
	return image
}

// withCommonMetadata returns the objects with the labels and annotations that Flux sets on each. Pod templates do not get them.
func withCommonMetadata(objects []*manifest.Object, common tracing.Value) []*manifest.Object {
	if !common.IsMap() {
		return objects
	}
	result := make([]*manifest.Object, len(objects))
	for i, object := range objects {
		for _, section := range []string{"labels", "annotations"} {
			for key, value := range common.Field(section).Fields() {
				path := manifest.Path{"metadata", section, key}
				traced := tracing.Value{Tracer: object}.With(value, path...)
				object = object.With(path, value.Text()).TracedBy(traced.Tracer)
			}
		}
		result[i] = object
	}
	return result
}
