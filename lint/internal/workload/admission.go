package workload

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/render/manifest"
)

// admit takes a pod through the API server's steps in their order: defaults, validation, the admission plugins that
// change a pod, and those that only accept or refuse it. Each step names the plugin that it models.
func (b *builder) admit(d *pendingWorkload) {
	spec := d.Pod.Spec
	podspec.Default(spec)
	b.validatePod(d)
	b.applyPlaceholders(d)
	b.limitReplicas(d)
	d.useStableLabels()
	podspec.AddDefaultTolerations(spec)
	if d.Controller == DaemonSet {
		podspec.AddDaemonSetTolerations(spec)
	}
	if d.makesPods() {
		b.applyPriority(d)
		b.applyNamespace(d)
		b.applyRuntimeClass(d)
		b.applyFargateProfiles(d)
		b.checkPodSecurity(d) // before the sidecars, whose security context is unknown
		b.injectSidecars(d)
		b.applyLimitRanges(d)
		b.attachVolumes(d)
		b.checkQuotaNeeds(d)
	}
	if b.cluster.ToleratesExtendedResources {
		podspec.AddExtendedResourceTolerations(spec)
	}
	d.Pod.Requests = cluster.RequestsOf(spec)
	d.checkScheduler()
	b.noteAssumptions(d)
}

// makesPods reports whether the workload is placed, and has a pod at some scale.
func (d *pendingWorkload) makesPods() bool {
	return d.Unplaced == "" && (d.Controller == DaemonSet || d.maxReplicas() > 0)
}

// limitReplicas leaves out a workload, or its autoscaler, that has more replicas than Options allow.
func (b *builder) limitReplicas(d *pendingWorkload) {
	limit := cmp.Or(b.MaxReplicas, DefaultMaxReplicas)
	switch {
	case d.Unplaced != "":
	case d.Replicas > limit:
		b.notChecked(d.Object, finding.Warning, fmt.Sprintf("not placed: %d replicas are more than the limit of %d", d.Replicas, limit),
			d.ReplicasCause)
		d.leaveUnplaced("it has too many replicas")
	case d.maxReplicas() > limit:
		b.notChecked(d.Object, "", fmt.Sprintf("not scaled out: %d replicas are more than the limit of %d", d.maxReplicas(), limit),
			d.Autoscaler.MaxCause)
		d.Autoscaler = nil
	}
}

// checkScheduler leaves out a pod that default-scheduler does not place: one for another scheduler, or one that the
// SchedulingGates plugin holds back.
func (d *pendingWorkload) checkScheduler() {
	spec := d.Pod.Spec
	if name := spec.SchedulerName; name != "" && name != corev1.DefaultSchedulerName && spec.NodeName == "" {
		d.leaveUnplaced("its scheduler is " + name)
	}
	if len(spec.SchedulingGates) > 0 {
		d.leaveUnplaced("it waits for a scheduling gate")
	}
}

// containersOf yields a pod's containers and then its init containers, each with its path in the spec.
func containersOf(spec *corev1.PodSpec) iter.Seq2[manifest.Path, *corev1.Container] {
	return func(yield func(manifest.Path, *corev1.Container) bool) {
		for i := range spec.Containers {
			if !yield(manifest.Path{"containers", strconv.Itoa(i)}, &spec.Containers[i]) {
				return
			}
		}
		for i := range spec.InitContainers {
			if !yield(manifest.Path{"initContainers", strconv.Itoa(i)}, &spec.InitContainers[i]) {
				return
			}
		}
	}
}
