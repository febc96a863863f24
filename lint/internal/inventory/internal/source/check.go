package source

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/render/manifest"
)

// OneOf checks that the key has one of the values.
func (o Object) OneOf(key string, values ...string) error {
	value, choice := yamlfile.String(o.Root, key), suggest.OneOf(values)
	switch {
	case value == "":
		return ErrorAt(o.Span(key), "%s is missing; use %s", key, choice)
	case !slices.Contains(values, value):
		return ErrorAt(o.Span(key), "%s is %q; use %s", key, value, choice)
	}
	return nil
}

// Requires checks that the keys are there.
func (o Object) Requires(what string, keys ...string) error {
	for _, key := range keys {
		if yamlfile.IsNull(yamlfile.Lookup(o.Root, key)) {
			return o.Errorf("the %s has no %s", what, key)
		}
	}
	return nil
}

// CheckLabels checks the labels that the object has under key.
func (o Object) CheckLabels(labels map[string]string, key string) error {
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if err := CheckLabel(o.Span(key, name), name, labels[name]); err != nil {
			return err
		}
	}
	return nil
}

// CheckLabel checks the key of a label and its values, as the API server would.
func CheckLabel(at manifest.Span, key string, values ...string) error {
	if len(validation.IsQualifiedName(key)) > 0 {
		return ErrorAt(at, "%q is not a valid key for a label; write labels as key: value", key)
	}
	for _, value := range values {
		if len(validation.IsValidLabelValue(value)) > 0 {
			return ErrorAt(at, "%q is not a valid value for %s; use at most 63 letters, digits, '-', '_' and '.', "+
				"with a letter or digit at each end", value, key)
		}
	}
	return nil
}

// CheckResources catches what would otherwise leave a node with none of a resource, and every pod unschedulable.
func (o Object) CheckResources(list corev1.ResourceList, path ...string) error {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		quantity, field := list[name], append(slices.Clip(path), string(name))
		switch written := yamlfile.String(o.Root, field...); {
		case !IsResourceName(name):
			return ErrorAt(o.Span(field...), "unknown resource %q; %s", name, resourceAdvice(name))
		case written == "":
			return ErrorAt(o.Span(field...), "%s has no amount", name)
		case quantity.Sign() < 0:
			return ErrorAt(o.Span(field...), "%s is %s; it cannot be negative", name, written)
		case (name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage) && quantity.Sign() > 0 &&
			quantity.CmpInt64(1<<20) < 0:
			return ErrorAt(o.Span(field...), "%s is %s, which is less than a mebibyte; give it in Mi or Gi", name, written)
		}
	}
	return nil
}

// CheckRequests refuses a negative amount in the pod's spec at path, which would make room on its node.
func (o Object) CheckRequests(spec *corev1.PodSpec, path ...string) error {
	for _, list := range []struct {
		key        string
		containers []corev1.Container
	}{{"initContainers", spec.InitContainers}, {"containers", spec.Containers}} {
		for i := range list.containers {
			if resources := &list.containers[i].Resources; hasNegative(resources.Requests) || hasNegative(resources.Limits) {
				return ErrorAt(o.Part(path...).Span(list.key, strconv.Itoa(i), "resources"), "a request or a limit cannot be negative")
			}
		}
	}
	return nil
}

func hasNegative(list corev1.ResourceList) bool {
	for _, quantity := range list {
		if quantity.Sign() < 0 {
			return true
		}
	}
	return false
}

// StandardResources lists the resources that every node has.
func StandardResources() []string {
	return []string{"cpu", "memory", "pods", "ephemeral-storage"}
}

// IsResourceName reports whether a node can have the resource: all but Kubernetes' own have a domain.
func IsResourceName(name corev1.ResourceName) bool {
	return slices.Contains(StandardResources(), string(name)) || strings.Contains(string(name), "/") ||
		strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) ||
		strings.HasPrefix(string(name), corev1.ResourceAttachableVolumesPrefix)
}

func resourceAdvice(name corev1.ResourceName) string {
	if nearest, ok := suggest.Nearest(string(name), StandardResources()); ok {
		return `did you mean "` + nearest + `"?`
	}
	return "use " + strings.Join(StandardResources(), ", ") + ", or a name with a domain, such as nvidia.com/gpu"
}

// UnknownType returns the error for an instance type that is in none of the tables.
func UnknownType(at manifest.Span, name, advice string) error {
	return ErrorAt(at, "unknown instance type %q; did you mean %q? If not, %s", name, instance.Nearest(name), advice)
}

// CheckTaint checks a taint as the API server would.
func CheckTaint(t corev1.Taint) error {
	switch {
	case t.Effect != corev1.TaintEffectNoSchedule && t.Effect != corev1.TaintEffectPreferNoSchedule &&
		t.Effect != corev1.TaintEffectNoExecute:
		return errors.New("a taint needs one of the effects NoSchedule, PreferNoSchedule and NoExecute, as in key=value:NoSchedule")
	case len(validation.IsQualifiedName(t.Key)) > 0:
		return fmt.Errorf("%q is not a valid key for a taint", t.Key)
	case len(validation.IsValidLabelValue(t.Value)) > 0:
		return fmt.Errorf("%q is not a valid value for a taint", t.Value)
	}
	return nil
}

// CheckNodeCount refuses an inventory with more nodes than the limit.
func CheckNodeCount(count, limit int, at manifest.Span) error {
	if count > limit {
		return ErrorAt(at, "the inventory has more than the limit of %d nodes", limit)
	}
	return nil
}
