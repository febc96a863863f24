// Package flux declares the releases that Flux's objects stand for.
package flux

import (
	"cmp"
	"context"
	"encoding/base64"
	"path"
	"path/filepath"
	"strings"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/values"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// FrontEnd is the front end for Flux.
type FrontEnd struct{}

// MayDeclare reports whether a text may hold a HelmRelease or a Kustomization.
func (FrontEnd) MayDeclare(text string) bool {
	return strings.Contains(text, "helm.toolkit.fluxcd.io/v") || strings.Contains(text, "kustomize.toolkit.fluxcd.io/v")
}

// Roots adds nothing.
func (FrontEnd) Roots(context.Context, *deploy.Search) {}

// Releases declares a release for each HelmRelease and Kustomization.
func (FrontEnd) Releases(_ context.Context, host *deploy.Host) {
	for _, object := range host.Unit.Objects {
		switch group, _, _ := strings.Cut(object.APIVersion, "/"); {
		case group == "helm.toolkit.fluxcd.io" && object.Kind == "HelmRelease":
			helmRelease(host.NewRelease(manifest.Flux, object), tracing.OfObject(object).Field("spec"))
		case group == "kustomize.toolkit.fluxcd.io" && object.Kind == "Kustomization":
			host.NewRelease(manifest.Flux, object).Skip("its directory is linted where it lies, and not as Flux builds it")
		}
	}
}

func helmRelease(r *deploy.Release, spec tracing.Value) {
	part := chart(r, spec)
	if part == nil {
		return
	}
	name, target := r.Name, spec.Text("targetNamespace")
	if target != "" {
		name = target + "-" + name
	}
	// Flux shortens a longer name with a hash, and Helm would refuse it.
	const longest = 53
	part.Chart.Release = cmp.Or(spec.Text("releaseName"), strings.TrimRight(name[:min(len(name), longest)], "-."))
	part.Chart.Namespace = cmp.Or(target, r.Namespace, part.Chart.Namespace)
	part.Chart.SkipCRDs = spec.Text("install", "crds") == "Skip"
	for _, reference := range spec.Items("valuesFrom") {
		valuesFrom(r, part, reference, false)
	}
	part.AddValues(spec.Field("values"))
	// Flux substitutes these after the build, and a schema may refuse them as they stand.
	r.Unsure = r.Unsure || strings.Contains(spec.Field("values").JSON(), "${")
	// A reference with a targetPath overrides even the values that are written in place.
	for _, reference := range spec.Items("valuesFrom") {
		valuesFrom(r, part, reference, true)
	}
	if len(spec.Items("postRenderers")) > 0 {
		r.LeaveOut(spec.Span("postRenderers"), "its postRenderers")
	}
}

// chart finds the chart, which is written in place or is another object, and adds the values files that go with it.
func chart(r *deploy.Release, spec tracing.Value) *deploy.Part {
	chart, at := spec.Field("chart", "spec"), spec.Span("chart", "spec", "chart")
	if ref := spec.Field("chartRef"); chart.IsNull() {
		at = ref.Span("name")
		source := find(r, ref.Text("kind"), ref.Text("namespace"), ref.Text("name"))
		if source.IsNull() {
			r.Skip("its chart is given by %s/%s, which is not among what is linted", ref.Text("kind"), ref.Text("name"))
			return nil
		}
		chart = source.Field("spec")
		if source.Text("kind") == "OCIRepository" {
			repository, name := path.Split(chart.Text("url"))
			return r.RemoteChart(at, repository, name, cmp.Or(chart.Text("ref", "semver"), chart.Text("ref", "tag")))
		}
	}
	ref := chart.Field("sourceRef")
	url := find(r, ref.Text("kind"), ref.Text("namespace"), ref.Text("name")).Text("spec", "url")
	var part *deploy.Part
	checkout := deploy.Checkout{Tree: r.Tree}
	base := r.Tree.Root
	if ref.Text("kind") == "HelmRepository" {
		part = r.RemoteChart(at, url, chart.Text("chart"), chart.Text("version"))
	} else if found, ok := r.Git(deploy.GitSource{URL: url, Path: chart.Text("chart")}); ok {
		part, checkout, base = r.AddChart(found.Path, at), found, found.Tree.Root
	}
	if part == nil {
		return nil
	}
	if ref.Text("kind") == "HelmRepository" {
		base = part.Path
	}
	for _, entry := range chart.Items("valuesFiles") {
		written := filepath.Join(base, filepath.FromSlash(entry.Text()))
		if file, ok := r.ValuesFile(entry.Span(), checkout, written, chart.Bool("ignoreMissingValuesFiles")); ok {
			part.AddValuesFile(file)
		}
	}
	return part
}

// valuesFrom adds the values in a ConfigMap or a Secret, if the reference has a targetPath or not as asked.
func valuesFrom(r *deploy.Release, part *deploy.Part, reference tracing.Value, targeted bool) {
	kind, name, target := reference.Text("kind"), reference.Text("name"), reference.Text("targetPath")
	if targeted != (target != "") {
		return
	}
	key := cmp.Or(reference.Text("valuesKey"), "values.yaml")
	object := find(r, kind, "", name)
	switch text := dataOf(object, key); {
	case object.IsNull() && reference.Bool("optional"):
	case text.IsNull():
		r.LeaveOut(reference.Span("name"), "the values in %s/%s, which is not among what is linted, is encrypted or lacks %s", kind, name,
			key)
	case targeted:
		part.Set(values.Assignment{Key: target, Value: strings.ReplaceAll(text.Text(), ",", `\,`)}, text)
	default:
		part.AddValuesText(text)
	}
}

// dataOf returns the content of a key of a ConfigMap or a Secret.
func dataOf(object tracing.Value, key string) tracing.Value {
	text := object.Field("data", key)
	switch {
	case !object.Field("sops").IsNull():
		return tracing.Value{}
	case !object.Field("stringData", key).IsNull():
		return object.Field("stringData", key)
	case text.IsNull() || object.Text("kind") != "Secret":
		return text
	}
	decoded, err := base64.StdEncoding.DecodeString(text.Text())
	if err != nil {
		return tracing.Value{}
	}
	return text.Derive(string(decoded))
}

// find returns an object that the release refers to, or an absent value.
func find(r *deploy.Release, kind, namespace, name string) tracing.Value {
	namespace = cmp.Or(namespace, r.Namespace)
	for _, found := range r.Objects(kind) {
		if found.Name == name && (found.Object.Namespace == namespace || found.Object.Namespace == "" || namespace == "") {
			return tracing.OfObject(found.Object)
		}
	}
	return tracing.Value{}
}
