package workload

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/lint/internal/workload/schema"
)

// checkQuotaNeeds models the part of the ResourceQuota admission plugin that refuses a pod however much room is left:
// Constraints in pkg/quota/v1/evaluator/core/pods.go, and GKE's limitedResources.
func (b *builder) checkQuotaNeeds(d *pendingWorkload) {
	if d.Unplaced != "" {
		return
	}
	quotas := slices.DeleteFunc(slices.Clone(b.catalog.quotas.in(d.Pod.Namespace)), func(q quota) bool { return !d.isUnder(q) })
	if b.lacksPriorityQuota(d, quotas) {
		message := fmt.Sprintf("GKE admits priority %s only under a ResourceQuota scoped to it, and namespace %s has none",
			d.Pod.Spec.PriorityClassName, d.Pod.Namespace)
		b.refuseByQuota(d, message, d.Field("needs a quota", "priorityClassName"))
		return
	}
	if podresources.IsPodLevelResourcesSet(&corev1.Pod{Spec: corev1.PodSpec{Resources: d.Pod.Spec.Resources}}) {
		return
	}
	for _, q := range quotas {
		for path, c := range containersOf(d.Pod.Spec) {
			if missing := unstated(q.value.Spec.Hard, c.Resources); len(missing) > 0 {
				message := fmt.Sprintf("ResourceQuota/%s refuses every pod: container %s must specify %s", q.name, c.Name,
					suggest.AllOf(missing, mostListed))
				b.refuseByQuota(d, message, d.Field("lacks "+suggest.AllOf(missing, mostListed), path.Field("resources")...),
					boundCause(q, corev1.ResourceName(missing[0])))
				b.suggestAmounts(d, quotas)
				return
			}
		}
	}
}

// unstated lists the bounds on CPU and memory that a container gives no amount for. Other resources need none.
func unstated(hard corev1.ResourceList, r corev1.ResourceRequirements) []string {
	var missing []string
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		for bound, list := range map[corev1.ResourceName]corev1.ResourceList{name: r.Requests, "requests." + name: r.Requests,
			"limits." + name: r.Limits} {
			_, bounded := hard[bound]
			if _, stated := list[name]; bounded && !stated {
				missing = append(missing, string(bound))
			}
		}
	}
	slices.Sort(missing)
	return missing
}

// lacksPriorityQuota applies GKE's rule. GKE gives its own namespaces such a quota, whether or not the inventory lists it.
func (b *builder) lacksPriorityQuota(d *pendingWorkload, quotas []quota) bool {
	namespace := d.Pod.Namespace
	_, system := podspec.SystemPriority(d.Pod.Spec.PriorityClassName)
	managed := namespace == "kube-system" || strings.HasPrefix(namespace, "gke-") || strings.HasPrefix(namespace, "gmp-") ||
		schema.HasPlaceholder(namespace)
	return b.cluster.SystemPrioritiesNeedQuota && system && !managed && !slices.ContainsFunc(quotas, func(q quota) bool {
		return slices.ContainsFunc(scopesOf(q.value), func(s corev1.ScopedResourceSelectorRequirement) bool {
			return s.ScopeName == corev1.ResourceQuotaScopePriorityClass
		})
	})
}

func (b *builder) refuseByQuota(d *pendingWorkload, message string, causes ...fault.Cause) {
	want := d.Replicas
	if d.Controller == DaemonSet {
		want = b.eligibleNodes(d.Pod)
	}
	b.report(fault.Fault{Rule: fault.QuotaExceeded, Certainty: finding.Always, Object: d.Object, Message: message, Fit: new(0),
		Want: new(max(want, 1)), Causes: causes})
	d.leaveUnplaced("admission refuses its pods")
}

// eligibleNodes counts the nodes on which a DaemonSet wants a pod.
func (b *builder) eligibleNodes(pod *cluster.Pod) int {
	count := 0
	for _, node := range b.cluster.Nodes {
		if pod.MayUse(node.Shape) && !node.NoDaemonSets {
			count++
		}
	}
	return count
}
