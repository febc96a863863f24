package validate

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func deployment(f *field, spec *appsv1.DeploymentSpec) {
	replicated(f, spec.Replicas, spec.MinReadySeconds, spec.Selector, &spec.Template)
	atLeast(f.child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	if deadline := *spec.ProgressDeadlineSeconds; deadline <= spec.MinReadySeconds {
		f.child("progressDeadlineSeconds").refuse("is %d, but must be above minReadySeconds, which is %d", deadline, spec.MinReadySeconds)
	}
	at, rolling := f.child("strategy"), spec.Strategy.RollingUpdate
	oneOf(at.child("type"), spec.Strategy.Type, "RollingUpdate", "Recreate")
	if rolling == nil {
		return
	}
	at = at.child("rollingUpdate")
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		at.refuse("is not allowed with type: Recreate")
		return
	}
	countOrPercent(at.child("maxSurge"), rolling.MaxSurge)
	share(at.child("maxUnavailable"), rolling.MaxUnavailable)
	if isZero(rolling.MaxSurge) && isZero(rolling.MaxUnavailable) {
		at.child("maxUnavailable").refuse("is 0, and so is maxSurge; one of them must be more")
	}
}

func statefulSet(root *field, set *appsv1.StatefulSet) {
	const longestName = 52
	if dnsLabel.accepts(set.Name) {
		shortName(root.child("metadata").child("name"), set.Name, longestName, "its pods get a label of the name and a hash")
	}
	f, spec := root.child("spec"), &set.Spec
	each(f.child("volumeClaimTemplates"), spec.VolumeClaimTemplates, func(at *field, template *corev1.PersistentVolumeClaim) {
		// The name becomes that of a volume in each pod.
		required(at.child("metadata").child("name"), template.Name, dnsLabel)
		templateMetadata(at.child("metadata"), &template.ObjectMeta)
		claim(at.child("spec"), &template.Spec)
	})
	spec.Template.Spec.Hostname, spec.Template.Spec.Subdomain = "", ""
	addClaimVolumes(&spec.Template.Spec, spec.VolumeClaimTemplates, set.Name)
	replicated(f, spec.Replicas, spec.MinReadySeconds, spec.Selector, &spec.Template)
	optional(f.child("serviceName"), spec.ServiceName, dnsLabel)
	enum(f.child("podManagementPolicy"), spec.PodManagementPolicy)
	if spec.Ordinals != nil {
		atLeast(f.child("ordinals").child("start"), &spec.Ordinals.Start, 0)
	}
	retention := f.child("persistentVolumeClaimRetentionPolicy")
	enum(retention.child("whenDeleted"), spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted)
	enum(retention.child("whenScaled"), spec.PersistentVolumeClaimRetentionPolicy.WhenScaled)
	statefulSetStrategy(f.child("updateStrategy"), spec.UpdateStrategy)
}

// addClaimVolumes gives a StatefulSet's pod a volume for each claim template, in place of any of the same name.
func addClaimVolumes(spec *corev1.PodSpec, templates []corev1.PersistentVolumeClaim, podName string) {
	for _, template := range templates {
		claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: template.Name + "-" + podName}
		volume := corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}}
		i := slices.IndexFunc(spec.Volumes, func(other corev1.Volume) bool { return other.Name == template.Name })
		switch {
		case i >= 0:
			spec.Volumes[i] = volume
		case dnsLabel.accepts(template.Name) || !known(template.Name):
			spec.Volumes = append(spec.Volumes, volume)
		}
	}
}

func statefulSetStrategy(f *field, strategy appsv1.StatefulSetUpdateStrategy) {
	if strategy.Type == appsv1.RecreateStatefulSetStrategyType {
		refuseBefore(f.child("type"), never, "Recreate")
	} else {
		oneOf(f.child("type"), strategy.Type, "RollingUpdate", "OnDelete")
	}
	ifSet(f, "rollingUpdate", strategy.RollingUpdate, func(at *field, rolling *appsv1.RollingUpdateStatefulSetStrategy) {
		if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || strategy.Type == appsv1.RecreateStatefulSetStrategyType {
			at.refuse("is not allowed with type: %s", strategy.Type)
		}
		atLeast(at.child("partition"), rolling.Partition, 0)
		share(at.child("maxUnavailable"), rolling.MaxUnavailable)
		if isZero(rolling.MaxUnavailable) && at.version >= newest {
			at.child("maxUnavailable").refuse("is 0, but must be more")
		}
	})
}

func daemonSet(f *field, spec *appsv1.DaemonSetSpec) {
	replicated(f, nil, spec.MinReadySeconds, spec.Selector, &spec.Template)
	atLeast(f.child("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	at, rolling := f.child("updateStrategy"), spec.UpdateStrategy.RollingUpdate
	enum(at.child("type"), spec.UpdateStrategy.Type)
	if spec.UpdateStrategy.Type != appsv1.RollingUpdateDaemonSetStrategyType {
		return
	}
	at = at.child("rollingUpdate")
	share(at.child("maxSurge"), rolling.MaxSurge)
	share(at.child("maxUnavailable"), rolling.MaxUnavailable)
	switch surges := !isZero(rolling.MaxSurge); {
	case surges && !isZero(rolling.MaxUnavailable):
		at.child("maxSurge").refuse("needs maxUnavailable: 0 beside it; a DaemonSet cannot have both")
	case !surges && isZero(rolling.MaxUnavailable):
		at.child("maxUnavailable").refuse("is 0, and so is maxSurge; one of them must be more")
	}
}

func replicationController(f *field, spec *corev1.ReplicationControllerSpec) {
	if spec.Template == nil {
		f.child("template").refuse("is missing")
		return
	}
	atLeast(f.child("replicas"), spec.Replicas, 0)
	atLeast(f.child("minReadySeconds"), &spec.MinReadySeconds, 0)
	for _, key := range sortedKeys(spec.Selector) {
		value, labelled := spec.Template.Labels[key]
		matches := labelled && value == spec.Selector[key]
		if !matches && known(key, value, spec.Selector[key]) && known(sortedKeys(spec.Template.Labels)...) {
			f.child("selector").refuse("has %s=%s, which does not match the labels of the pod template", key, spec.Selector[key])
		}
	}
	require(f, spec, "selector")
	lasting(f.child("template"), spec.Template)
}

// replicated checks what the controllers of lasting pods have in common.
func replicated(f *field, replicas *int32, minReady int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	atLeast(f.child("replicas"), replicas, 0)
	atLeast(f.child("minReadySeconds"), &minReady, 0)
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		f.child("selector").refuse("is missing or empty; it must select the labels of the pod template")
	} else {
		ownSelector(f.child("selector"), selector, template.Labels)
	}
	lasting(f.child("template"), template)
}

func lasting(f *field, template *corev1.PodTemplateSpec) {
	spec := &template.Spec
	if surelyNot(spec.RestartPolicy, corev1.RestartPolicyAlways) {
		meant := Problem{Message: "is " + string(spec.RestartPolicy) + ", but must be Always outside a Job or Pod", Meant: "Always"}
		meant.Surely = strings.EqualFold(string(spec.RestartPolicy), meant.Meant)
		f.child("spec").child("restartPolicy").report(meant)
		spec.RestartPolicy = corev1.RestartPolicyAlways
	}
	if spec.ActiveDeadlineSeconds != nil {
		f.child("spec").child("activeDeadlineSeconds").refuse("is only allowed in a Job or Pod")
		spec.ActiveDeadlineSeconds = nil
	}
	podTemplate(f, template)
}

func ownSelector(f *field, selector *metav1.LabelSelector, podLabels map[string]string) {
	labelSelector(f, selector)
	if text := mismatch(selector, podLabels); text != "" {
		f.refuse("is %s, which does not match the labels of the pod template", text)
	}
}

func budget(f *field, spec *policyv1.PodDisruptionBudgetSpec) {
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		atMostOne(f, []string{"minAvailable", "maxUnavailable"})
	}
	share(f.child("minAvailable"), spec.MinAvailable)
	share(f.child("maxUnavailable"), spec.MaxUnavailable)
	labelSelector(f.child("selector"), spec.Selector)
	enumIfSet(f, "unhealthyPodEvictionPolicy", spec.UnhealthyPodEvictionPolicy)
}

// countOrPercent returns the percentage, if value is one.
func countOrPercent(f *field, value *intstr.IntOrString) int {
	if value == nil {
		return 0
	}
	if value.Type == intstr.Int {
		atLeast(f, &value.IntVal, 0)
		return 0
	}
	digits, ok := strings.CutSuffix(value.StrVal, "%")
	percent, err := strconv.ParseUint(digits, 10, 31)
	if !ok || err != nil {
		f.refuse("is %q, but must be a number without quotes, or a percentage such as 25%%", value.StrVal)
		return 0
	}
	return int(percent)
}

// share checks a part of the replicas, which cannot be more than all of them.
func share(f *field, value *intstr.IntOrString) {
	if countOrPercent(f, value) > 100 {
		f.refuse("is %s, but must not be above 100%%", value)
	}
}

func isZero(value *intstr.IntOrString) bool {
	return value != nil && (value.String() == "0" || value.String() == "0%")
}
