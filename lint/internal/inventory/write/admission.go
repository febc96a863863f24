package write

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/render/manifest"
)

// admission returns the text of the definitions and policies that the cluster holds, with their params. A ConfigMap
// may hold what should not be committed, so it is written only if a policy has its name.
func admission(c *cluster.Cluster) []string {
	var policies []string
	for _, object := range c.Admission {
		if strings.Contains(object.Kind, "Policy") {
			policies = append(policies, object.YAML())
		}
	}
	var documents []string
	for _, object := range c.Admission {
		names := func(policy string) bool { return strings.Contains(policy, object.Name) }
		if object.Kind != "ConfigMap" || slices.ContainsFunc(policies, names) || selectedAsParams(c, object) {
			documents = append(documents, object.YAML())
		}
	}
	return documents
}

// selectedAsParams reports whether the paramRef of some binding selects an object by its labels.
func selectedAsParams(c *cluster.Cluster, object *manifest.Object) bool {
	var has labels.Set
	_ = object.Decode(&has, "metadata", "labels") // a label that is no string matches nothing
	return slices.ContainsFunc(c.Admission, func(binding *manifest.Object) bool {
		var written metav1.LabelSelector
		path := []string{"spec", "paramRef", "selector"}
		if binding.Kind != "ValidatingAdmissionPolicyBinding" || binding.Lookup(path...) == nil ||
			binding.Decode(&written, path...) != nil {
			return false
		}
		selector, err := metav1.LabelSelectorAsSelector(&written)
		return err == nil && selector.Matches(has)
	})
}
