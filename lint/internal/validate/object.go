package validate

import (
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	podsecurity "k8s.io/pod-security-admission/api"
)

// highestUserPriority is the most that a PriorityClass other than the system's may have.
const highestUserPriority = 1_000_000_000

// Object checks an object of a built-in kind, apart from the pod's spec in it, which is for Pod.
func Object(object metav1.Object) []Problem {
	return gather(func(root *field) {
		labelSet(root.child("metadata").child("labels"), object.GetLabels())
		controller(root, object)
		companion(root, object)
	})
}

func controller(root *field, object metav1.Object) {
	switch spec := root.child("spec"); o := object.(type) {
	case *appsv1.Deployment:
		deployment(spec, &o.Spec)
	case *appsv1.StatefulSet:
		statefulSet(spec, &o.Spec)
	case *appsv1.DaemonSet:
		daemonSet(spec, &o.Spec)
	case *appsv1.ReplicaSet:
		replicated(spec, o.Spec.Replicas, o.Spec.Selector, &o.Spec.Template)
	case *corev1.ReplicationController:
		atLeast(spec.child("replicas"), o.Spec.Replicas, 0)
		if o.Spec.Template != nil {
			lasting(spec.child("template"), o.Spec.Template)
		}
	case *batchv1.Job:
		job(spec, &o.Spec)
	case *batchv1.CronJob:
		job(spec.child("jobTemplate").child("spec"), &o.Spec.JobTemplate.Spec)
	}
}

// companion checks the kinds that have a say in how many pods run, where, and how they are reached.
func companion(root *field, object metav1.Object) {
	switch spec := root.child("spec"); o := object.(type) {
	case *policyv1.PodDisruptionBudget:
		budget(spec, &o.Spec)
	case *autoscalingv1.HorizontalPodAutoscaler:
		autoscaler(spec, o.Spec.MinReplicas, o.Spec.MaxReplicas)
	case *autoscalingv2.HorizontalPodAutoscaler:
		autoscaler(spec, o.Spec.MinReplicas, o.Spec.MaxReplicas)
	case *corev1.Namespace:
		podSecurityLevels(root.child("metadata").child("labels"), o.Labels)
	case *corev1.Service:
		for i, port := range o.Spec.Ports {
			servicePort(spec.child("ports").index(i), port)
		}
	case *corev1.PersistentVolumeClaim:
		claim(spec, &o.Spec)
	case *corev1.PersistentVolume:
		if o.Spec.NodeAffinity != nil {
			nodeSelector(spec.child("nodeAffinity").child("required"), o.Spec.NodeAffinity.Required)
		}
	case *storagev1.StorageClass:
		if o.VolumeBindingMode != nil {
			oneOf(root.child("volumeBindingMode"), *o.VolumeBindingMode, "Immediate", "WaitForFirstConsumer")
		}
	case *schedulingv1.PriorityClass:
		if o.Value > highestUserPriority && !strings.HasPrefix(o.Name, "system-") {
			root.child("value").refuse("is %d, but must not be above %d", o.Value, highestUserPriority)
		}
	}
}

// servicePort lets a port of 0 pass, which is how one that a patch leaves out is read.
func servicePort(f *field, port corev1.ServicePort) {
	portName(f.child("targetPort"), port.TargetPort.StrVal)
	if port.Port != 0 {
		between(f.child("port"), port.Port, 1, math.MaxUint16)
	}
	if port.TargetPort.IntVal != 0 {
		between(f.child("targetPort"), port.TargetPort.IntVal, 1, math.MaxUint16)
	}
}

func podSecurityLevels(f *field, labels map[string]string) {
	for _, key := range []string{podsecurity.EnforceLevelLabel, podsecurity.AuditLevelLabel, podsecurity.WarnLevelLabel} {
		if level, stated := labels[key]; stated {
			oneOf(f.child(key), level, "privileged", "baseline", "restricted")
		}
	}
}

func budget(f *field, spec *policyv1.PodDisruptionBudgetSpec) {
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		f.child("maxUnavailable").refuse("is set, and so is minAvailable; keep one of them")
	}
	share(f.child("minAvailable"), spec.MinAvailable)
	share(f.child("maxUnavailable"), spec.MaxUnavailable)
	labelSelector(f.child("selector"), spec.Selector)
}

// autoscaler lets a minimum of 0 pass, which is behind a feature gate.
func autoscaler(f *field, least *int32, most int32) {
	atLeast(f.child("minReplicas"), least, 0)
	atLeast(f.child("maxReplicas"), &most, 1)
	if least != nil && most > 0 && most < *least {
		f.child("maxReplicas").refuse("is %d, below minReplicas, which is %d", most, *least)
	}
}

func claim(f *field, spec *corev1.PersistentVolumeClaimSpec) {
	modes := f.child("accessModes")
	for i, mode := range spec.AccessModes {
		oneOf(modes.index(i), mode, "ReadWriteOnce", "ReadWriteOncePod", "ReadWriteMany", "ReadOnlyMany")
	}
	if len(spec.AccessModes) > 1 && slices.Contains(spec.AccessModes, corev1.ReadWriteOncePod) {
		modes.refuse("has ReadWriteOncePod, which allows no other mode")
	}
	labelSelector(f.child("selector"), spec.Selector)
}
