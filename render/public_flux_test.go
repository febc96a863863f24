package render_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

var (
	fluxPackages   = flag.String("flux-pkg", "", "a checkout of fluxcd/pkg, for TestPublicFluxPackages")
	fluxController = flag.String("flux-controller", "", "a checkout of fluxcd/kustomize-controller, for TestPublicFluxController")
)

// deployWithFlux returns the objects that a Kustomization deploys from a directory of a checkout. settings are further entries of
// its spec, and beside is further YAML in the cluster.
func deployWithFlux(t *testing.T, checkout, dir, settings, beside string) []*manifest.Object {
	t.Helper()
	cluster := `-- cluster/all.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: upstream, namespace: apps}, spec: {url: upstream}}
---
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: sample, namespace: apps},
 spec: {sourceRef: {kind: GitRepository, name: upstream}, path: ` + dir + ", " + strings.ReplaceAll(settings, "\t", " ") + "}}\n"
	result := mustRender(t, render.Options{Dir: layout(t, cluster+beside), Sources: []render.Source{{URL: "upstream", Path: checkout}}})
	i := slices.IndexFunc(result.Units, func(unit *manifest.Unit) bool { return unit.Release != "" })
	if i < 0 || len(result.Units[i].Problems) > 0 {
		t.Fatalf("%s is not deployed:\n%s", dir, describe(result))
	}
	return result.Units[i].Objects
}

// TestPublicFluxPackages builds the samples of Flux's kustomize package, and compares with the output that its tests expect.
func TestPublicFluxPackages(t *testing.T) {
	if *fluxPackages == "" {
		t.Skip("needs -flux-pkg")
	}
	const samples = "kustomize/testdata/"
	read := func(name string) []*manifest.Object {
		data, err := os.ReadFile(filepath.Join(*fluxPackages, samples, name))
		if err != nil {
			t.Fatal(err)
		}
		objects, err := manifest.Parse(name, data)
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	for _, row := range []struct {
		// kustomization is the file from which the keys of the spec are taken.
		dir, kustomization, keys, expected string
	}{
		{"resources", "kustomization.yaml", "targetNamespace patches", "kustomization_expected.yaml"},
		{"resources", "kustomization_varsub.yaml", "postBuild", "kustomization_varsub_expected.yaml"},
		{"varsubalways", "kustomization_varsub_novars.yaml", "interval", "varsubalways/config.yaml"},
	} {
		var settings []string
		for key := range strings.FieldsSeq(row.keys) {
			settings = append(settings, key+": "+show(read(row.kustomization)[0], manifest.Path{"spec", key}))
		}
		variables := "---\n" + show(read("configmap.yaml")[0], nil)
		objects := deployWithFlux(t, *fluxPackages, samples+row.dir, strings.Join(settings, ", "), variables)
		if got, want := canonical(t, objects), canonical(t, read(row.expected)); got != want {
			t.Errorf("with %s, speclint builds\n%s\nand Flux\n%s", row.kustomization, got, want)
		}
	}
}

// TestPublicFluxController builds the samples of kustomize-controller, and looks for the results that its tests expect.
func TestPublicFluxController(t *testing.T) {
	if *fluxController == "" {
		t.Skip("needs -flux-controller")
	}
	transformed := func(namespace string) []string {
		return []string{
			`"namespace":"` + namespace + `"`, "test-common-transform", "test-podinfo-transform", "test-metas-transform",
			"test-secret-transform", `"limits.memory":"24Gi"`, `"test":"annotations"`, `"test":"labels"`, `"patch":"json6902"`,
			`"app.kubernetes.io/version":"1.21.0"`, `"serviceAccountName":"test"`, `"podinfo:6.0.0"`, `"replicas":2`,
		}
	}
	digest := "sha256:" + strings.Repeat("a", 64)
	for _, row := range []struct {
		dir, settings string
		texts         []string
	}{
		{"transformers", "prune: true", transformed("transformers-inline")},
		{"file-transformer", "prune: true", transformed("transformer-files")},
		{"patch", `targetNamespace: shop, images: [{name: podinfo, newName: mirror/podinfo, newTag: "7"},
			{name: ghcr.io/fluxcd/flagger, digest: "` + digest + `"}], patches: [
			{target: {labelSelector: app=podinfo}, patch: '[{"op": "add", "path": "/metadata/labels/one", "value": "a"}]'},
			{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: podinfo, labels: {two: b}}}'}]`,
			[]string{`"namespace":"shop"`, `"mirror/podinfo:7"`, "flagger@" + digest, `"one":"a"`, `"two":"b"`}},
	} {
		got := canonical(t, deployWithFlux(t, *fluxController, "internal/controller/testdata/"+row.dir, row.settings, ""))
		for _, text := range row.texts {
			if !strings.Contains(got, text) {
				t.Errorf("%s: no object has %s\n%s", row.dir, text, got)
			}
		}
	}
}
