package validate

import (
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func updateJob(f *field, was, is *batchv1.JobSpec) {
	const remedy = "give the Job a new name, delete it before it is applied, or make it a hook"
	first := len(f.problems)
	// An Indexed Job may be scaled, if it keeps as many pods at once as it has completions.
	if !isIndexed(is) || ptr.Deref(is.Completions, 0) != *is.Parallelism {
		immutable(f, "completions", was.Completions, is.Completions, remedy)
	}
	if *was.ManualSelector || *is.ManualSelector && is.Selector != nil {
		immutable(f, "selector", was.Selector, is.Selector, remedy)
	}
	immutable(f, "completionMode", was.CompletionMode, is.CompletionMode, remedy)
	immutable(f, "podFailurePolicy", was.PodFailurePolicy, is.PodFailurePolicy, remedy)
	immutable(f, "successPolicy", was.SuccessPolicy, is.SuccessPolicy, remedy)
	immutable(f, "backoffLimitPerIndex", was.BackoffLimitPerIndex, is.BackoffLimitPerIndex, remedy)
	immutable(f, "managedBy", was.ManagedBy, is.ManagedBy, remedy)
	if *was.Suspend {
		adoptScheduling(&was.Template, &is.Template, f.version)
	}
	for _, spec := range []*corev1.PodSpec{&was.Template.Spec, &is.Template.Spec} {
		spec.ServiceAccountName, spec.DeprecatedServiceAccount = serviceAccountOf(spec), ""
	}
	// The values of a pod's variables may be secret.
	d := firstDifference(was.Template, is.Template)
	refuseChange(f.child("template"), d, d != nil && slices.Contains(d.path, "env"), remedy)

	if was.TTLSecondsAfterFinished != nil {
		for i := first; i < len(f.problems); i++ {
			f.problems[i].Warning = true
			f.problems[i].Message += "; this passes only if ttlSecondsAfterFinished has already removed the Job"
		}
	}
}

// adoptScheduling copies into a stored template what may change while its Job is suspended.
func adoptScheduling(was, is *corev1.PodTemplateSpec, version Version) {
	was.Labels, was.Annotations = is.Labels, is.Annotations
	was.Spec.NodeSelector, was.Spec.Tolerations = is.Spec.NodeSelector, is.Spec.Tolerations
	was.Spec.SchedulingGates = is.Spec.SchedulingGates
	adoptNodeAffinity(&was.Spec, &is.Spec)
	if version.before(36) {
		return
	}
	for i := range min(len(was.Spec.Containers), len(is.Spec.Containers)) {
		was.Spec.Containers[i].Resources = is.Spec.Containers[i].Resources
	}
	for i := range min(len(was.Spec.InitContainers), len(is.Spec.InitContainers)) {
		was.Spec.InitContainers[i].Resources = is.Spec.InitContainers[i].Resources
	}
}

func adoptNodeAffinity(was, is *corev1.PodSpec) {
	fillPointer(&was.Affinity, corev1.Affinity{})
	fillPointer(&is.Affinity, corev1.Affinity{})
	was.Affinity.NodeAffinity = is.Affinity.NodeAffinity
}

// keepImages undoes a change of images, which a pod allows, so that the default pull policy stays as it is stored.
func keepImages(was, is []corev1.Container) {
	for i := range min(len(was), len(is)) {
		is[i].Image = was[i].Image
	}
}

func updatePod(root *field, stored, pod *corev1.Pod) {
	const remedy = "only a pod's images can, so delete it before it is applied, or let a Deployment or a Job make it"
	f, was, is := root.child("spec"), &stored.Spec, &pod.Spec
	appArmor := func(all map[string]string) map[string]string {
		profiles := maps.Clone(all)
		maps.DeleteFunc(profiles, func(key, _ string) bool {
			return !strings.HasPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix)
		})
		return profiles
	}
	immutable(root.child("metadata"), "annotations", appArmor(stored.Annotations), appArmor(pod.Annotations), remedy)

	// These may move one way: the deadline down, tolerations added, and gates removed.
	if was.ActiveDeadlineSeconds == nil || is.ActiveDeadlineSeconds != nil && *is.ActiveDeadlineSeconds <= *was.ActiveDeadlineSeconds {
		is.ActiveDeadlineSeconds = was.ActiveDeadlineSeconds
	}
	if keepsTolerations(was.Tolerations, is.Tolerations) {
		is.Tolerations = was.Tolerations
	}
	added := func(gate corev1.PodSchedulingGate) bool { return !slices.Contains(was.SchedulingGates, gate) }
	if !slices.ContainsFunc(is.SchedulingGates, added) {
		is.SchedulingGates = was.SchedulingGates
	}
	// A pod that a gate holds back may be confined to fewer nodes.
	if len(was.SchedulingGates) > 0 {
		maps.DeleteFunc(is.NodeSelector, func(key, _ string) bool {
			_, had := was.NodeSelector[key]
			return !had
		})
		adoptNodeAffinity(was, is)
	}
	// The scheduler and admission fill these in, so a value that is only now stated may be the stored one.
	fill(&was.NodeName, is.NodeName)
	fill(&was.Priority, is.Priority)
	fill(&was.PreemptionPolicy, is.PreemptionPolicy)
	for _, spec := range []*corev1.PodSpec{was, is} {
		spec.ServiceAccountName, spec.DeprecatedServiceAccount = serviceAccountOf(spec), ""
		fill(&spec.ServiceAccountName, "default")
	}
	d := firstDifference(was, is)
	refuseChange(f, d, d != nil && slices.Contains(d.path, "env"), remedy)
}

func keepsTolerations(was, is []corev1.Toleration) bool {
	return !slices.ContainsFunc(was, func(old corev1.Toleration) bool {
		return !slices.ContainsFunc(is, func(t corev1.Toleration) bool {
			t.TolerationSeconds = old.TolerationSeconds
			return firstDifference(old, t) == nil
		})
	})
}
