package validate

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/internal/workload/schema"
)

func deployment(f *field, spec *appsv1.DeploymentSpec) {
	replicated(f, spec.Replicas, spec.Selector, &spec.Template)
	at, rolling := f.child("strategy"), spec.Strategy.RollingUpdate
	optionalOneOf(at.child("type"), spec.Strategy.Type, "RollingUpdate", "Recreate")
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

func statefulSet(f *field, spec *appsv1.StatefulSetSpec) {
	replicated(f, spec.Replicas, spec.Selector, &spec.Template)
	optionalOneOf(f.child("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	for i := range spec.VolumeClaimTemplates {
		claim(f.child("volumeClaimTemplates").index(i).child("spec"), &spec.VolumeClaimTemplates[i].Spec)
	}
	at, rolling := f.child("updateStrategy"), spec.UpdateStrategy.RollingUpdate
	// Recreate is behind a feature gate, which may be on.
	if spec.UpdateStrategy.Type != "Recreate" {
		optionalOneOf(at.child("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	}
	if rolling == nil {
		return
	}
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		at.child("rollingUpdate").refuse("is not allowed with type: OnDelete")
	}
	atLeast(at.child("rollingUpdate").child("partition"), rolling.Partition, 0)
}

func daemonSet(f *field, spec *appsv1.DaemonSetSpec) {
	replicated(f, nil, spec.Selector, &spec.Template)
	at, rolling := f.child("updateStrategy"), spec.UpdateStrategy.RollingUpdate
	optionalOneOf(at.child("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete")
	if rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	at = at.child("rollingUpdate")
	share(at.child("maxSurge"), rolling.MaxSurge)
	share(at.child("maxUnavailable"), rolling.MaxUnavailable)
	switch surges := rolling.MaxSurge != nil && !isZero(rolling.MaxSurge); {
	case surges && !isZero(rolling.MaxUnavailable):
		at.child("maxSurge").refuse("needs maxUnavailable: 0 beside it; a DaemonSet cannot have both")
	case !surges && isZero(rolling.MaxUnavailable):
		at.child("maxUnavailable").refuse("is 0, and so is maxSurge; one of them must be more")
	}
}

// replicated checks what the controllers of lasting pods have in common.
func replicated(f *field, replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	atLeast(f.child("replicas"), replicas, 0)
	ownSelector(f, selector, template.Labels)
	lasting(f.child("template"), template)
}

func lasting(f *field, template *corev1.PodTemplateSpec) {
	labelSet(f.child("metadata").child("labels"), template.Labels)
	if policy := template.Spec.RestartPolicy; policy != "" && policy != corev1.RestartPolicyAlways &&
		!schema.HasPlaceholder(string(policy)) {
		f.child("spec").child("restartPolicy").refuse("is %s, but must be Always outside a Job or Pod", policy)
	}
	if template.Spec.ActiveDeadlineSeconds != nil {
		f.child("spec").child("activeDeadlineSeconds").refuse("is only allowed in a Job or Pod")
	}
}

func ownSelector(spec *field, selector *metav1.LabelSelector, podLabels map[string]string) {
	f := spec.child("selector")
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		f.refuse("is missing or empty; it must select the labels of the pod template")
		return
	}
	labelSelector(f, selector)
	for key, value := range podLabels {
		if schema.HasPlaceholder(key) || schema.HasPlaceholder(value) && selects(selector, key) {
			return
		}
	}
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil && !parsed.Matches(labels.Set(podLabels)) {
		f.refuse("is %s, which does not match the labels of the pod template", parsed)
	}
}

func job(f *field, spec *batchv1.JobSpec) {
	atLeast(f.child("parallelism"), spec.Parallelism, 0)
	atLeast(f.child("completions"), spec.Completions, 0)
	template := f.child("template")
	labelSet(template.child("metadata").child("labels"), spec.Template.Labels)
	oneOf(template.child("spec").child("restartPolicy"), spec.Template.Spec.RestartPolicy, "Never", "OnFailure")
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
