package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// validateObject reports what the API server refuses in an object of a built-in kind, and in the pods that it makes.
func (b *builder) validateObject(e *entry) {
	if e.lax || isFragment(e.value) {
		return
	}
	e.validated = true
	// OpenShift fills in the images of a workload that has triggers.
	triggered := e.has("metadata", "annotations", "image.openshift.io/triggers")
	for _, problem := range validate.Object(e.value, b.version) {
		if !triggered || problem.Path[len(problem.Path)-1] != "image" {
			b.reportRefusal(e, e.field("", problem.Path...), problem)
		}
	}
	if service, ok := e.value.(*corev1.Service); ok {
		for _, problem := range validate.NodePorts(service, b.cluster.NodePortRange, !b.cluster.Assumed) {
			b.reportRefusal(e, e.field("", problem.Path...), problem)
		}
	}
	b.validateNullItems(e)
}

// validateNullItems reports a list's null items, as a stray dash makes them, where the API server refuses them. They are left out
// of the entry's value, whereas the server reads each as an item with no fields.
func (b *builder) validateNullItems(e *entry) {
	items := schema.NullItems(e.Node())
	if len(items) == 0 || len(e.unreadFields) > 0 {
		return
	}
	value, _ := schema.New(e.APIVersion, e.Kind)
	if json.Unmarshal(yamlfile.AppendJSON(nil, e.Node()), value) != nil {
		return
	}
	for _, problem := range validate.Object(value, b.version) {
		i := slices.IndexFunc(items, func(item manifest.Path) bool { return yamlfile.HasPrefix(problem.Path, item) })
		if i >= 0 && !problem.Warning && !problem.TooNew {
			b.invalid(e, fault.Cause{Object: e.Object, Path: items[i]}, "is an empty item; fill it in, or remove its dash")
		}
	}
}

// validateAPI reports an API version of Kubernetes' own that the cluster does not serve by default.
func (b *builder) validateAPI(e *entry) {
	for _, problem := range validate.API(e.APIVersion, e.Kind, b.version) {
		b.reportRefusal(e, e.field("", problem.Path...), problem)
	}
}

// validatePod checks the pod of a workload that validateObject has not: one that is incomplete, or that an operator makes.
func (b *builder) validatePod(d *pendingWorkload) {
	e := d.entry
	incomplete := d.Unplaced == "" && len(d.Pod.Spec.Containers) == 0 || isFragment(e.value)
	if incomplete && !e.refused && len(e.unreadFields) == 0 {
		b.report(fault.Fault{
			Rule: fault.InvalidManifest, Severity: finding.Warning, Object: d.Object,
			Causes:  []fault.Cause{d.Field("no container with an image", "containers")},
			Message: "cannot be created, since it has no container with an image; if it is a patch, exclude its file",
		})
		d.leaveUnplaced("it is incomplete")
	}
	for _, problem := range b.podProblems(d) {
		cause := d.Field("", problem.Path...)
		switch {
		case cause.Object == d.Object || d.Parent != nil:
			b.reportRefusal(e, cause, problem)
		case !problem.TooNew && !problem.Warning:
			// A template that is another object's has been reported there.
			e.refused = true
		}
	}
	if e.refused {
		d.leaveUnplaced("the API server refuses it")
	}
}

// podProblems returns the problems of a pod's spec, with paths that start there.
func (b *builder) podProblems(d *pendingWorkload) []validate.Problem {
	switch e := d.entry; {
	case e.validated:
		return nil
	case e.Kind == "Rollout" && e.group() == "argoproj.io" && e.has("spec", "template") && hasImage(d.Pod.Spec):
		// Argo Rollouts hands the template to a ReplicaSet as it is.
		return validate.PodSpec(d.Pod.Spec, d.Pod.Labels, b.version)
	}
	return validate.Scheduling(d.Pod.Spec, d.Pod.Labels, b.version)
}

// reportRefusal reports a problem, unless it may only arise because another field could not be read.
func (b *builder) reportRefusal(e *entry, cause fault.Cause, problem validate.Problem) {
	parent := cause.Path[:max(0, len(cause.Path)-1)]
	bearsOn := func(unread manifest.Path) bool {
		return problem.Conflict || yamlfile.HasPrefix(unread, parent) || yamlfile.HasPrefix(cause.Path, unread)
	}
	if slices.ContainsFunc(e.unreadFields, bearsOn) {
		return
	}
	f := fault.Fault{Rule: fault.InvalidManifest, Object: e.Object, Message: shortPath(cause.Path) + " " + problem.Message}
	f.OnlyOnCreation = problem.OnlyOnCreation
	switch {
	case problem.TooNew:
		// The workload is still placed, for the sake of a cluster that has the feature gate on.
		f.Rule, cause.Label = fault.FieldTooNew, "newer than the cluster"
		if !problem.Warning {
			f.Severity = finding.Error
		}
	case problem.Warning:
		f.Severity, cause.Label = finding.Warning, "the API server may refuse this"
	default:
		e.refused = true
		cause.Label = cmp.Or(cause.Label, "the API server refuses this")
	}
	if problem.Meant != "" && cause.Object != nil {
		f.Suggestions = []fault.Suggestion{{
			Text:      fmt.Sprintf("change %s to %s", shortPath(cause.Path), problem.Meant),
			Changes:   []fault.Change{{Object: cause.Object, Path: cause.Path, Value: problem.Meant}},
			Automatic: problem.Surely,
		}}
	}
	f.Causes = []fault.Cause{cause}
	b.report(f)
}

// checkStatedPriority refuses a pod that states what only its PriorityClass may set, as the Priority admission plugin
// does. policy is that of the class.
func (b *builder) checkStatedPriority(d *pendingWorkload, policy *corev1.PreemptionPolicy) {
	spec, given := d.Pod.Spec, ptr.Deref(policy, corev1.PreemptLowerPriority)
	const advice = "only a PriorityClass can set it, and that gives %v; use priorityClassName"
	if d.PriorityUnknown {
		return
	}
	if stated := spec.Priority; stated != nil && *stated != d.Pod.Priority {
		message := fmt.Sprintf("priority is %d, but "+advice, *stated, d.Pod.Priority)
		b.refuse(d, fault.InvalidManifest, message, d.Field("admission refuses this", "priority"))
	}
	stated := ptr.Deref(spec.PreemptionPolicy, given)
	policies := []corev1.PreemptionPolicy{corev1.PreemptNever, corev1.PreemptLowerPriority}
	if stated != given && slices.Contains(policies, stated) && slices.Contains(policies, given) {
		message := fmt.Sprintf("preemptionPolicy is %s, but "+advice, stated, given)
		b.refuse(d, fault.InvalidManifest, message, d.Field("admission refuses this", "preemptionPolicy"))
	}
}

// checkStatedOverhead refuses a pod whose overhead is not that of its RuntimeClass, as the plugin of that name does.
func (b *builder) checkStatedOverhead(d *pendingWorkload, fixed corev1.ResourceList) {
	if stated := d.Pod.Spec.Overhead; len(stated) > 0 && !equality.Semantic.DeepEqual(stated, fixed) {
		b.refuse(d, fault.InvalidManifest, "overhead differs from that of the pod's RuntimeClass; remove it",
			d.Field("admission refuses this", "overhead"))
	}
}
