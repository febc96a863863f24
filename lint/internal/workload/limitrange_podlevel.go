package workload

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/lint/internal/fault"
)

// The API server validates a pod after admission, so a LimitRange's defaults for containers must fit within the resources
// of the pod as a whole (validatePodResourceConsistency in pkg/apis/core/validation).

// checkPodLevelLimits refuses a container whose default limits are above its pod's.
func (b *builder) checkPodLevelLimits(d *pendingWorkload, c *corev1.Container, defaults corev1.ResourceList, item limitItem) {
	pod := d.Pod.Spec.Resources
	// Upstream compares the limits of the pod's main containers only.
	if pod == nil || !slices.ContainsFunc(d.Pod.Spec.Containers, func(other corev1.Container) bool { return other.Name == c.Name }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(pod.Limits)) {
		_, stated := c.Resources.Limits[name]
		if limit, podLimit := defaults[name], pod.Limits[name]; !stated && limit.Cmp(podLimit) > 0 {
			message := fmt.Sprintf("LimitRange/%s gives container %s a default %s limit of %s, above the pod's limit of %s; state a limit",
				item.name, c.Name, name, &limit, &podLimit)
			b.refuse(d, fault.LimitRange, message,
				d.Field("bounds every container", "resources", "limits", string(name)),
				below(item.at, "gives the default", "default", string(name)))
		}
	}
}

// checkPodLevelRequests refuses a pod whose containers, with their default requests, ask for more than the pod does.
func (b *builder) checkPodLevelRequests(d *pendingWorkload, items []limitItem) {
	pod := d.Pod.Spec.Resources
	if pod == nil || len(items) == 0 || d.Unplaced != "" {
		return
	}
	sum := podresources.AggregateContainerRequests(&corev1.Pod{Spec: *d.Pod.Spec}, podresources.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(pod.Requests)) {
		request, inner := pod.Requests[name], sum[name]
		if inner.Cmp(request) <= 0 {
			continue
		}
		// A request that the pod leaves out is itself a default, which may follow those of the containers up to its limit.
		cause := d.Field("must cover all containers", "resources", "requests", string(name))
		if cause.Object == nil || cause.Object.Lookup(cause.Path...) == nil {
			limit, limited := pod.Limits[name]
			if !limited || inner.Cmp(limit) <= 0 {
				pod.Requests[name] = inner
				continue
			}
			request, cause = limit, d.Field(cause.Label, "resources", "limits", string(name))
		}
		message := fmt.Sprintf("with the defaults of LimitRange/%s its containers request %s %s, above the pod's %s; state their requests",
			items[0].name, &inner, name, &request)
		b.refuse(d, fault.LimitRange, message, cause, below(items[0].at, "gives the default", "defaultRequest", string(name)))
	}
}
