package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/render/manifest"
)

// injectSidecars stands in for the mutating webhook of a service mesh. It adds the containers that the inventory says
// the mesh injects.
func (b *builder) injectSidecars(d *pendingWorkload) {
	spec := d.Pod.Spec
	for _, sidecar := range b.cluster.Sidecars {
		if d.declinesMesh() || !b.injects(sidecar, d.Pod) {
			continue
		}
		d.origins = append(d.origins,
			fieldOrigin{from: manifest.Path{"containers"}.Index(len(spec.Containers)), to: fault.Cause{At: sidecar.At}})
		spec.Containers = append(spec.Containers, corev1.Container{Name: sidecar.Name, Resources: *sidecar.Resources.DeepCopy()})
		podspec.Default(spec)
	}
}

func (b *builder) injects(sidecar cluster.Sidecar, pod *cluster.Pod) bool {
	for _, c := range containersOf(pod.Spec) {
		if c.Name == sidecar.Name {
			return false
		}
	}
	return (len(sidecar.Namespaces) == 0 || slices.Contains(sidecar.Namespaces, pod.Namespace)) &&
		labels.ValidatedSetSelector(sidecar.NamespaceLabels).Matches(labels.Set(b.set.NamespaceLabels[pod.Namespace])) &&
		labels.ValidatedSetSelector(sidecar.PodLabels).Matches(labels.Set(pod.Labels))
}

// declinesMesh reports whether Istio and Linkerd would leave the pod alone.
func (d *pendingWorkload) declinesMesh() bool {
	const istio = "sidecar.istio.io/inject"
	annotations := d.template.Annotations
	return d.Pod.Spec.HostNetwork || d.Pod.Labels[istio] == "false" || annotations[istio] == "false" ||
		annotations["linkerd.io/inject"] == "disabled"
}
