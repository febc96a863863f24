package workload

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/lint/internal/workload/validate"
	"github.com/speclint/speclint/render/manifest"
)

// admit takes a pod through the API server: defaults, validation, the plugins that change it, and those that judge it.
func (b *builder) admit(d *draft) {
	spec := d.Pod.Spec
	podspec.Default(spec)
	b.validatePod(d)
	b.weighUnknowns(d)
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
}

func (d *draft) makesPods() bool {
	return d.Unplaced == "" && (d.Controller == DaemonSet || d.most() > 0)
}

func (b *builder) validatePod(d *draft) {
	e := d.entry
	if d.Unplaced == "" && !e.refused && len(e.gaps) == 0 && (len(d.Pod.Spec.Containers) == 0 || isFragment(e.value)) {
		b.report(fault.Fault{
			Rule: fault.InvalidManifest, Severity: finding.Warning, Object: d.Object, Causes: []fault.Cause{d.Field("no container with an image", "containers")},
			Message: "cannot be created, since it has no container with an image; if it is a patch, exclude its file",
		})
		d.unplace("it is incomplete")
	}
	for _, problem := range validate.Pod(d.Pod.Spec, d.Pod.Labels) {
		// A template that is another object's has been reported there.
		if cause := d.Field("", problem.Path...); cause.Object == d.Object {
			b.invalidValue(e, cause, problem.Message)
		} else {
			e.refused = true
		}
	}
	if e.refused {
		d.unplace("the API server refuses it")
	}
}

func (b *builder) limitReplicas(d *draft) {
	limit := cmp.Or(b.MaxReplicas, DefaultMaxReplicas)
	switch {
	case d.Unplaced != "":
	case d.Replicas > limit:
		b.notChecked(d.Object, finding.Warning, fmt.Sprintf("not placed: %d replicas are more than the limit of %d", d.Replicas, limit), d.ReplicasCause)
		d.unplace("it has too many replicas")
	case d.most() > limit:
		b.notChecked(d.Object, "", fmt.Sprintf("not scaled out: %d replicas are more than the limit of %d", d.most(), limit), d.Autoscaler.MaxCause)
		d.Autoscaler = nil
	}
}

func (d *draft) checkScheduler() {
	spec := d.Pod.Spec
	if name := spec.SchedulerName; name != "" && name != corev1.DefaultSchedulerName && spec.NodeName == "" {
		d.unplace("its scheduler is " + name)
	}
	if len(spec.SchedulingGates) > 0 {
		d.unplace("it waits for a scheduling gate")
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
