package validate

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// templateOf returns the pod template of a built-in kind, or nil if it has none.
func templateOf(object metav1.Object) *corev1.PodTemplateSpec {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.StatefulSet:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	case *appsv1.ReplicaSet:
		return &o.Spec.Template
	case *corev1.ReplicationController:
		return o.Spec.Template
	case *batchv1.Job:
		return &o.Spec.Template
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template
	case *corev1.PodTemplate:
		return &o.Template
	}
	return nil
}

// FirstPod returns the first pod that a workload's controller would make, with a pod's defaults, or nil for any other
// kind. A hash or a random suffix that the controller would add has a fixed stand-in. The object is not changed.
func FirstPod(object metav1.Object) *corev1.Pod {
	template := templateOf(object)
	if _, unused := object.(*corev1.PodTemplate); template == nil || unused {
		return nil
	}
	const hash, suffix = "5d8f7c9b6d", "x7k2p"
	template = template.DeepCopy()
	owner := cmp.Or(object.GetName(), object.GetGenerateName()+suffix)
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Name: owner + "-" + suffix, Namespace: object.GetNamespace(),
			Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers,
		},
		Spec: template.Spec,
	}
	var added map[string]string
	switch o := object.(type) {
	case *appsv1.Deployment:
		added = map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: hash}
	case *appsv1.DaemonSet:
		added = map[string]string{appsv1.ControllerRevisionHashLabelKey: hash}
	case *appsv1.StatefulSet:
		pod.Name = fmt.Sprintf("%s-%d", owner, ptr.Deref(o.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
		pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, o.Spec.ServiceName
		addClaimVolumes(&pod.Spec, o.Spec.VolumeClaimTemplates, pod.Name)
		added = map[string]string{appsv1.ControllerRevisionHashLabelKey: owner + "-" + hash, appsv1.StatefulSetPodNameLabel: pod.Name}
	case *batchv1.Job:
		if !ptr.Deref(o.Spec.ManualSelector, false) {
			added = generatedLabels(owner, hash)
		}
	case *batchv1.CronJob:
		added = generatedLabels(owner, hash)
	}
	for key, value := range added {
		metav1.SetMetaDataLabel(&pod.ObjectMeta, key, value)
	}
	defaultPod(&pod.Spec)
	return pod
}
