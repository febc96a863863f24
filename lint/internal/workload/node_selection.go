package workload

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// useStableLabels reads the old names of the labels for the operating system and the architecture as the new. The
// kubelet gives every node both, which an inventory seldom states.
func (d *pendingWorkload) useStableLabels() {
	spec := d.Pod.Spec
	for old, stable := range map[string]string{"beta.kubernetes.io/os": corev1.LabelOSStable,
		"beta.kubernetes.io/arch": corev1.LabelArchStable} {
		value, selects := spec.NodeSelector[old]
		if other, both := spec.NodeSelector[stable]; selects && (!both || other == value) {
			d.origins = append(d.origins, fieldOrigin{from: manifest.Path{"nodeSelector", stable}, to: d.Field("", "nodeSelector", old)})
			spec.NodeSelector[stable] = value
			delete(spec.NodeSelector, old)
		}
		if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
			continue
		}
		for _, term := range ptr.Deref(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
			corev1.NodeSelector{}).NodeSelectorTerms {
			for i := range term.MatchExpressions {
				if term.MatchExpressions[i].Key == old {
					term.MatchExpressions[i].Key = stable
				}
			}
		}
	}
}

// applyRuntimeClass models the RuntimeClass admission plugin (plugin/pkg/admission/runtimeclass), which adds the class's
// overhead, tolerations and node selector.
func (b *builder) applyRuntimeClass(d *pendingWorkload) {
	spec, classes := d.Pod.Spec, b.catalog.runtimeClasses
	name := ptr.Deref(spec.RuntimeClassName, "")
	class, found := classes.find("", name)
	if name != "" && classes.lacks(name) {
		b.refuse(d, fault.MissingReference, classes.missing("RuntimeClass", name), d.Field("no such class", "runtimeClassName"))
		b.suggestClass(d.Field("", "runtimeClassName"), name, classes.names())
	}
	if !found || b.leaveOutForPlaceholderIn(d, class.entry) {
		return
	}
	if overhead := class.value.Overhead; overhead != nil {
		b.checkStatedOverhead(d, overhead.PodFixed)
		spec.Overhead = overhead.PodFixed
		d.origins = append(d.origins, fieldOrigin{from: manifest.Path{"overhead"}, to: below(class.at, "", "overhead", "podFixed")})
	}
	if scheduling := class.value.Scheduling; scheduling != nil {
		spec.Tolerations = append(spec.Tolerations, scheduling.Tolerations...)
		b.mergeSelector(d, scheduling.NodeSelector, "RuntimeClass "+name, below(class.at, "", "scheduling", "nodeSelector"))
	}
}

// applyNamespace models the PodTolerationRestriction and PodNodeSelector admission plugins, which add the tolerations
// and the node selector in a namespace's annotations. Both are off unless enabled, as they are on AKS. Elsewhere only
// the tolerations are added, since a toleration cannot cause a finding.
func (b *builder) applyNamespace(d *pendingWorkload) {
	const tolerationsKey, selectorKey = "scheduler.alpha.kubernetes.io/defaultTolerations", "scheduler.alpha.kubernetes.io/node-selector"
	namespace, found := b.catalog.namespaces.find("", d.Pod.Namespace)
	if !found {
		return
	}
	annotations := merged(ptr.Deref(namespace.replaces, corev1.Namespace{}).Annotations, namespace.value.Annotations)
	var tolerations []corev1.Toleration
	if json.Unmarshal([]byte(annotations[tolerationsKey]), &tolerations) == nil {
		d.Pod.Spec.Tolerations = append(d.Pod.Spec.Tolerations, tolerations...)
	}
	if selector, err := labels.ConvertSelectorToLabelsMap(annotations[selectorKey]); err == nil && b.cluster.Platform == "aks" {
		b.mergeSelector(d, selector, "namespace "+namespace.name, below(namespace.at, "", "metadata", "annotations", selectorKey))
	}
}

// mergeSelector adds to the pod's node selector. Admission refuses a pod that has another value for one of the keys.
func (b *builder) mergeSelector(d *pendingWorkload, selector map[string]string, giver string, source fault.Cause) {
	spec := d.Pod.Spec
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		if own, stated := spec.NodeSelector[key]; !stated {
			d.origins = append(d.origins, fieldOrigin{from: manifest.Path{"nodeSelector", key}, to: source, whole: true})
		} else if own != selector[key] {
			message := fmt.Sprintf("nodeSelector has %s=%s, but %s sets it to %s", key, own, giver, selector[key])
			b.refuse(d, fault.InvalidManifest, message, d.Field("selects "+own, "nodeSelector", key),
				below(source, "selects "+selector[key]))
		}
	}
	spec.NodeSelector = merged(spec.NodeSelector, selector)
}
