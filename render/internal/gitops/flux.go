package gitops

import (
	"cmp"
	"encoding/base64"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

func (f Finder) helmRelease(host *manifest.Unit, object *manifest.Object) *Release {
	r, spec := f.newReader(host, object), manifest.Path{"spec"}
	if !r.fluxChart(spec) {
		return r.Release
	}
	name, target := object.Name, r.text(spec, "targetNamespace")
	if target != "" {
		name = target + "-" + name
	}
	// Flux shortens a longer name with a hash, and Helm would refuse it.
	const longest = 53
	r.Request.Release = cmp.Or(r.text(spec, "releaseName"), strings.TrimRight(name[:min(len(name), longest)], "-."))
	r.Request.Namespace = cmp.Or(target, object.Namespace, r.Request.Namespace)
	r.Request.SkipCRDs = r.text(spec, "install", "crds") == "Skip"
	for _, reference := range r.each(spec.Field("valuesFrom")) {
		r.valuesFrom(reference, false)
	}
	r.addMapping(spec.Field("values"))
	// A reference with a targetPath overrides even the values that are written in place.
	for _, reference := range r.each(spec.Field("valuesFrom")) {
		r.valuesFrom(reference, true)
	}
	if len(r.each(spec.Field("postRenderers"))) > 0 {
		r.leaveOut(spec.Field("postRenderers"), "its postRenderers")
	}
	return r.Release
}

func (f Finder) kustomization(host *manifest.Unit, object *manifest.Object) *Release {
	r, spec := f.newReader(host, object), manifest.Path{"spec"}
	dir := r.text(spec, "path")
	r.Directory = r.inRepository(dir)
	if r.Directory == "" {
		r.skip("its source, %s in %s/%s, is not in this repository", dir, r.text(spec, "sourceRef", "kind"),
			r.text(spec, "sourceRef", "name"))
	} else {
		r.passOverOverrides(spec)
	}
	return r.Release
}

// fluxChart finds the chart, which is written in place or is another object, and adds the values files that go with it.
func (r *reader) fluxChart(spec manifest.Path) bool {
	at := spec.Field("chart", "spec", "chart")
	chart := r.Object.Lookup("spec", "chart", "spec")
	if ref := spec.Field("chartRef"); chart == nil {
		at = ref.Field("name")
		source := r.find(r.text(ref, "kind"), r.text(ref, "namespace"), r.text(ref, "name"))
		switch {
		case source == nil:
			r.skip("its chart is given by %s/%s, which is not among what is linted", r.text(ref, "kind"), r.text(ref, "name"))
			return false
		case source.Kind == "OCIRepository":
			url, version := yamlfile.String(source.Lookup("spec"), "url"), source.Lookup("spec", "ref")
			repository, name := path.Split(url)
			return r.useChart(at, repository, name, cmp.Or(yamlfile.String(version, "semver"), yamlfile.String(version, "tag")))
		}
		chart = source.Lookup("spec")
	}
	name, ref := yamlfile.String(chart, "chart"), yamlfile.Lookup(chart, "sourceRef")
	base := r.Tree.Root
	if yamlfile.String(ref, "kind") == "HelmRepository" {
		var url string
		if repository := r.find("HelmRepository", yamlfile.String(ref, "namespace"), yamlfile.String(ref, "name")); repository != nil {
			url = yamlfile.String(repository.Lookup("spec"), "url")
		}
		if !r.useChart(at, url, name, yamlfile.String(chart, "version")) {
			return false
		}
		base = r.Request.Chart
	} else if dir := r.inRepository(name); isChart(dir) || strings.HasSuffix(dir, ".tgz") {
		r.Request.Chart, r.Request.At = dir, r.at(at)
	} else {
		r.skip("its chart, %s in %s/%s, is not in this repository", name, yamlfile.String(ref, "kind"), yamlfile.String(ref, "name"))
		return false
	}
	for _, entry := range r.each(spec.Field("chart", "spec", "valuesFiles")) {
		r.addFile(entry, filepath.Join(base, filepath.FromSlash(r.text(entry))),
			yamlfile.String(chart, "ignoreMissingValuesFiles") == "true")
	}
	return true
}

// valuesFrom adds the values in a ConfigMap or a Secret, if the reference has a targetPath or not as asked.
func (r *reader) valuesFrom(reference manifest.Path, targeted bool) {
	kind, name, target := r.text(reference, "kind"), r.text(reference, "name"), r.text(reference, "targetPath")
	if targeted != (target != "") {
		return
	}
	key := cmp.Or(r.text(reference, "valuesKey"), "values.yaml")
	object := r.find(kind, "", name)
	field, text, ok := dataOf(object, key)
	switch {
	case !ok && object == nil && r.text(reference, "optional") == "true":
	case !ok:
		r.leaveOut(reference.Field("name"), "the values in %s/%s, which is not among what is linted, is encrypted or lacks %s", kind, name,
			key)
	case targeted:
		r.addParameter(object.Locate(field).Span, target, text, false)
	default:
		r.addText(object, field, text)
	}
}

// dataOf returns the field and the content of a key of a ConfigMap or a Secret, which may be nil.
func dataOf(object *manifest.Object, key string) (field manifest.Path, text string, ok bool) {
	if object == nil || object.Lookup("sops") != nil {
		return nil, "", false
	}
	if node := object.Lookup("stringData", key); node != nil {
		return manifest.Path{"stringData", key}, node.Value, true
	}
	field = manifest.Path{"data", key}
	node := object.Lookup(field...)
	if node == nil || object.Kind != "Secret" {
		return field, yamlfile.String(node), node != nil
	}
	decoded, err := base64.StdEncoding.DecodeString(node.Value)
	return field, string(decoded), err == nil
}

// find returns an object that the HelmRelease refers to. It looks in the release's own unit, and then in all the others,
// provided that they agree on what the object holds: they may be those of different environments.
func (r *reader) find(kind, namespace, name string) *manifest.Object {
	namespace = cmp.Or(namespace, r.Object.Namespace)
	matches := func(o *manifest.Object) bool {
		return o.Kind == kind && o.Name == name && (o.Namespace == namespace || o.Namespace == "" || namespace == "")
	}
	if i := slices.IndexFunc(r.host.Objects, matches); i >= 0 {
		return r.host.Objects[i]
	}
	var found *manifest.Object
	for _, unit := range r.Units {
		if i := slices.IndexFunc(unit.Objects, matches); i >= 0 {
			if found != nil && !yamlfile.Equal(found.Node(), unit.Objects[i].Node()) {
				return nil
			}
			found = cmp.Or(found, unit.Objects[i])
		}
	}
	return found
}
