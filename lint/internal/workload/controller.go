package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/render/manifest"
)

func templateSpecPath() manifest.Path { return manifest.Path{"spec", "template", "spec"} }

// addWorkloadsOf adds the workloads of an object: none for most kinds, and several for some custom resources.
func (b *builder) addWorkloadsOf(e *entry) {
	switch o := e.value.(type) {
	case *appsv1.Deployment:
		d := b.replicated(e, Deployment, o.Spec.Replicas, &o.Spec.Template)
		d.Strategy = deploymentStrategy(o.Spec.Strategy, dotted("spec.strategy"))
	case *appsv1.StatefulSet:
		b.statefulSet(e, &o.Spec)
	case *appsv1.DaemonSet:
		d := b.addWorkload(e, DaemonSet, &o.Spec.Template, templateSpecPath())
		d.Strategy = daemonSetStrategy(o.Spec.UpdateStrategy, dotted("spec.updateStrategy"))
	case *appsv1.ReplicaSet:
		b.replicated(e, ReplicaSet, o.Spec.Replicas, &o.Spec.Template)
	case *corev1.ReplicationController:
		b.replicated(e, ReplicaSet, o.Spec.Replicas, new(ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{})))
	case *batchv1.Job:
		b.job(e, &o.Spec, manifest.Path{"spec"})
	case *batchv1.CronJob:
		d := b.job(e, &o.Spec.JobTemplate.Spec, dotted("spec.jobTemplate.spec"))
		d.Phase = Beside
		if ptr.Deref(o.Spec.Suspend, false) {
			d.leaveUnplaced("it is suspended")
		}
	case *corev1.Pod:
		b.addWorkload(e, Pod, &corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}, manifest.Path{"spec"})
	case nil:
		b.custom(e)
	}
}

// dropRepeats leaves out the workloads whose pods would be counted twice: an object that a later one of the same name
// replaces, and an object that is in a cluster's dump beside the controller that made it.
func (b *builder) dropRepeats() {
	last := make(map[objectKey]*entry, len(b.workloads))
	for _, d := range b.workloads {
		if d.Phase == Release {
			last[d.entry.key()] = d.entry
		}
	}
	for _, d := range b.workloads {
		e := d.entry
		if d.Phase == Release && e.Name != "" && last[e.key()].Object != e.Object {
			d.leaveUnplaced("a later object of the same name replaces it")
		}
		kind, name := e.text("metadata", "ownerReferences", "0", "kind"), e.text("metadata", "ownerReferences", "0", "name")
		if last[objectKey{e.namespace, kind, name}] != nil {
			d.leaveUnplaced("its " + kind + " stands for it")
		}
	}
}

// isFragment reports whether an object is a workload without a whole container. That is how a patch looks.
func isFragment(object metav1.Object) bool {
	switch o := object.(type) {
	case *appsv1.Deployment:
		return o.Spec.Selector == nil && !hasImage(&o.Spec.Template.Spec)
	case *appsv1.StatefulSet:
		return o.Spec.Selector == nil && !hasImage(&o.Spec.Template.Spec)
	case *appsv1.DaemonSet:
		return o.Spec.Selector == nil && !hasImage(&o.Spec.Template.Spec)
	case *batchv1.Job:
		return o.Spec.Template.Spec.RestartPolicy == "" && !hasImage(&o.Spec.Template.Spec)
	case *batchv1.CronJob:
		return o.Spec.JobTemplate.Spec.Template.Spec.RestartPolicy == "" && !hasImage(&o.Spec.JobTemplate.Spec.Template.Spec)
	}
	return false
}

func hasImage(spec *corev1.PodSpec) bool {
	return slices.ContainsFunc(spec.Containers, func(c corev1.Container) bool { return c.Image != "" })
}

func (b *builder) replicated(e *entry, controller Controller, replicas *int32, template *corev1.PodTemplateSpec) *pendingWorkload {
	d := b.addWorkload(e, controller, template, templateSpecPath())
	d.setReplicas(replicas, "spec", "replicas")
	return d
}

// statefulSet reads what the StatefulSet controller acts on (pkg/controller/statefulset).
func (b *builder) statefulSet(e *entry, spec *appsv1.StatefulSetSpec) {
	d := b.replicated(e, StatefulSet, spec.Replicas, &spec.Template)
	d.Ordered = spec.PodManagementPolicy != appsv1.ParallelPodManagement
	d.Strategy = statefulSetStrategy(spec.UpdateStrategy, dotted("spec.updateStrategy"))
	d.addClaimTemplates(spec.VolumeClaimTemplates, dotted("spec.volumeClaimTemplates"))
	if spec.Ordinals != nil {
		d.firstOrdinal = int(spec.Ordinals.Start)
	}
}

// job models the Job controller (pkg/controller/job), which runs parallelism pods, or completions if that is fewer. It
// adds the labels that the API server generates (pkg/registry/batch/job/strategy.go).
func (b *builder) job(e *entry, spec *batchv1.JobSpec, path manifest.Path) *pendingWorkload {
	d := b.addWorkload(e, Job, &spec.Template, path.Field("template", "spec"))
	if spec.Completions != nil && *spec.Completions < ptr.Deref(spec.Parallelism, 1) {
		d.setReplicas(spec.Completions, path.Field("completions")...)
	} else {
		d.setReplicas(spec.Parallelism, path.Field("parallelism")...)
	}
	if ptr.Deref(spec.Suspend, false) {
		d.leaveUnplaced("it is suspended")
	}
	if !ptr.Deref(spec.ManualSelector, false) {
		// The name stands in for the UID too: all that matters is that the pods of one Job share it.
		for _, key := range []string{batchv1.JobNameLabel, "job-name", batchv1.ControllerUidLabel, "controller-uid"} {
			if _, stated := d.Pod.Labels[key]; !stated {
				d.Pod.Labels[key] = e.Name
			}
		}
	}
	return d
}

func rolling(path manifest.Path, surge, unavailable intstr.IntOrString) Strategy {
	return Strategy{Type: RollingUpdate, MaxSurge: surge, MaxUnavailable: unavailable, Path: path, BoundsPath: path.Field("rollingUpdate")}
}

// deploymentStrategy and the two functions after it fill in the defaults of pkg/apis/apps/v1/defaults.go.
func deploymentStrategy(stated appsv1.DeploymentStrategy, path manifest.Path) Strategy {
	bounds, quarter := ptr.Deref(stated.RollingUpdate, appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	s := rolling(path, ptr.Deref(bounds.MaxSurge, quarter), ptr.Deref(bounds.MaxUnavailable, quarter))
	if stated.Type == appsv1.RecreateDeploymentStrategyType {
		s.Type = Recreate
	}
	return s
}

func statefulSetStrategy(stated appsv1.StatefulSetUpdateStrategy, path manifest.Path) Strategy {
	bounds := ptr.Deref(stated.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	s := rolling(path, intstr.FromInt32(0), ptr.Deref(bounds.MaxUnavailable, intstr.FromInt32(1)))
	s.Partition = int(ptr.Deref(bounds.Partition, 0))
	if stated.Type == appsv1.OnDeleteStatefulSetStrategyType {
		s.Type = NoRollout
	}
	return s
}

func daemonSetStrategy(stated appsv1.DaemonSetUpdateStrategy, path manifest.Path) Strategy {
	bounds := ptr.Deref(stated.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	s := rolling(path, ptr.Deref(bounds.MaxSurge, intstr.FromInt32(0)), ptr.Deref(bounds.MaxUnavailable, intstr.FromInt32(1)))
	if stated.Type == appsv1.OnDeleteDaemonSetStrategyType {
		s.Type = NoRollout
	}
	return s
}

// blueGreen is the strategy in which all new pods start before any old one goes.
func blueGreen(path manifest.Path) Strategy {
	s := rolling(path, intstr.FromString("100%"), intstr.FromInt32(0))
	s.KeepsOld = true
	return s
}
