package workload

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/podspec"
)

// applyPriority models the Priority admission plugin (plugin/pkg/admission/priority).
func (b *builder) applyPriority(d *pendingWorkload) {
	spec, classes := d.Pod.Spec, b.catalog.priorityClasses
	if spec.PriorityClassName == "" {
		spec.PriorityClassName = b.defaultPriorityClass()
	}
	name := spec.PriorityClassName
	var policy *corev1.PreemptionPolicy
	class, found := classes.find("", name)
	switch value, system := podspec.SystemPriority(name); {
	case system:
		d.Pod.Priority = value
	case found && class.entry != nil && len(class.entry.unreadFields) > 0:
		d.PriorityUnknown = true
	case found:
		d.Pod.Priority, policy = class.value.Value, class.value.PreemptionPolicy
	case name == "":
	case classes.lacks(name):
		b.refuse(d, fault.MissingReference, classes.missing("PriorityClass", name), d.Field("no such class", "priorityClassName"))
		b.suggestClass(d.Field("", "priorityClassName"), name, classes.names())
		return
	default:
		d.PriorityUnknown = true
	}
	d.NeverPreempts = ptr.Deref(cmp.Or(policy, spec.PreemptionPolicy), "") == corev1.PreemptNever
	b.checkStatedPriority(d, policy)
}

// defaultPriorityClass is the lowest of the classes that claim to be the default, or "".
func (b *builder) defaultPriorityClass() string {
	var lowest *schedulingv1.PriorityClass
	for _, class := range b.catalog.priorityClasses.in("") {
		if class.value.GlobalDefault && (lowest == nil || class.value.Value < lowest.Value) {
			lowest = class.value
		}
	}
	if lowest == nil {
		return ""
	}
	return lowest.Name
}
