package workloadtest

import (
	_ "embed"
	"iter"
	"strconv"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

//go:embed valid.yaml
var validObjects string

// ValidObjects returns objects of every common built-in kind that Kubernetes 1.34 accepts.
func ValidObjects(tb testing.TB) []*manifest.Object {
	tb.Helper()
	return Parse(tb, validObjects)
}

// Fields yields every value of an object with its path, apart from the object itself, its apiVersion and its kind.
func Fields(object *manifest.Object) iter.Seq2[manifest.Path, *yaml.Node] {
	return func(yield func(manifest.Path, *yaml.Node) bool) {
		for key, value := range yamlfile.Fields(object.Node()) {
			if key.Value != "apiVersion" && key.Value != "kind" && !walk(manifest.Path{key.Value}, value, yield) {
				return
			}
		}
	}
}

func walk(path manifest.Path, node *yaml.Node, yield func(manifest.Path, *yaml.Node) bool) bool {
	if !yield(path, node) {
		return false
	}
	for key, value := range yamlfile.Fields(node) {
		if !walk(path.Field(key.Value), value, yield) {
			return false
		}
	}
	for i, item := range yamlfile.Items(node) {
		if !walk(path.Field(strconv.Itoa(i)), item, yield) {
			return false
		}
	}
	return true
}
