package conformance

import (
	"iter"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// shrink drops objects and fields, and lowers counts, for as long as the case still fails.
func shrink(c testCase, fails func(testCase) bool) testCase {
	for shrunk := true; shrunk; {
		shrunk = false
		for _, side := range []*[]*manifest.Object{&c.app, &c.inventory} {
			original := *side
			for smaller := range reductions(original) {
				*side = smaller
				if fails(c) {
					original, shrunk = smaller, true
					break
				}
			}
			*side = original
		}
	}
	return c
}

// reductions yields the lists that are one step smaller than objects.
func reductions(objects []*manifest.Object) iter.Seq[[]*manifest.Object] {
	return func(yield func([]*manifest.Object) bool) {
		for i, object := range objects {
			if object.Kind != "Inventory" && object.Kind != "StorageClass" && object.Kind != "PersistentVolume" &&
				!yield(slices.Delete(slices.Clone(objects), i, i+1)) {
				return
			}
			for _, smaller := range smallerForms(object, object.Node(), nil) {
				if !yield(slices.Replace(slices.Clone(objects), i, i+1, smaller)) {
					return
				}
			}
		}
	}
}

func smallerForms(object *manifest.Object, node *yaml.Node, path manifest.Path) (forms []*manifest.Object) {
	optional := []string{
		"affinity", "nodeAffinity", "podAffinity", "podAntiAffinity", "topologySpreadConstraints", "nodeSelector", "tolerations", "ports",
		"resources",
		"matchLabelKeys", "mismatchLabelKeys", "minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy", "strategy", "updateStrategy",
		"volumeClaimTemplates", "podManagementPolicy", "taints", "rack", "pods", "max",
	}
	for key, value := range yamlfile.Fields(node) {
		at := path.Field(key.Value)
		if slices.Contains(optional, key.Value) && object.Kind != "PersistentVolume" {
			forms = append(forms, object.With(at, nil))
		}
		if count, err := strconv.Atoi(value.Value); err == nil && count > 1 && isCount(node, key.Value) {
			forms = append(forms, object.With(at, count-1))
		}
		forms = append(forms, smallerForms(object, value, at)...)
	}
	for i, item := range yamlfile.Items(node) {
		if len(node.Content) > 1 {
			forms = append(forms, object.With(path.Index(i), nil))
		}
		forms = append(forms, smallerForms(object, item, path.Index(i))...)
	}
	return forms
}

// isCount leaves alone the count of a pool with a max, which would then need more spare nodes than the search has.
func isCount(parent *yaml.Node, key string) bool {
	return key == "count" && yamlfile.Lookup(parent, "max") == nil ||
		slices.Contains([]string{"replicas", "minReplicas", "maxReplicas"}, key)
}
