package workload

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A limitItem is one entry of a LimitRange.
type limitItem struct {
	corev1.LimitRangeItem
	name string
	at   fault.Cause
}

// A violation is a request or limit that a LimitRange does not allow.
type violation struct {
	// side is "requests" or "limits", and bound the field of the item that it breaks.
	side, bound string
	resource    corev1.ResourceName
	found       string
	allowed     string
}

// limitItems returns the entries of one type from a namespace's LimitRanges, apart from those of objects that are
// absent.
func (b *builder) limitItems(namespace string, kind corev1.LimitType, absent func(*entry) bool) []limitItem {
	var items []limitItem
	for _, r := range b.catalog.limitRanges.in(namespace) {
		for i, item := range r.value.Spec.Limits {
			if item.Type == kind && !absent(r.entry) {
				items = append(items, limitItem{item, r.name, below(r.at, "", dotted("spec.limits").Index(i)...)})
			}
		}
	}
	return items
}

// applyLimitRanges models the LimitRanger admission plugin (plugin/pkg/admission/limitranger): it adds the defaults to
// each container, and then checks the containers and the pod against the bounds.
func (b *builder) applyLimitRanges(d *pendingWorkload) {
	if slices.ContainsFunc(b.catalog.limitRanges.in(d.Pod.Namespace),
		func(r declared[corev1.LimitRange]) bool { return b.leaveOutForPlaceholderIn(d, r.entry) }) {
		return
	}
	items := b.limitItems(d.Pod.Namespace, corev1.LimitTypeContainer, d.precedes)
	for path, c := range containersOf(d.Pod.Spec) {
		for _, item := range items {
			b.defaultResources(d, path, c, item)
		}
		for _, item := range items {
			for _, found := range item.violations(c.Resources) {
				b.refuseViolation(d, "container "+c.Name, path, item, found)
				at := func(side string) fault.Cause {
					return d.Field("", path.Field("resources", side, string(found.resource))...)
				}
				b.suggestWithinRange(at, c.Resources, item, found)
			}
		}
	}
	b.checkPodLevelRequests(d, items)
	for _, item := range b.limitItems(d.Pod.Namespace, corev1.LimitTypePod, d.precedes) {
		pod, options := &corev1.Pod{Spec: *d.Pod.Spec}, podresources.PodResourcesOptions{ExcludeOverhead: true}
		sum := corev1.ResourceRequirements{Requests: podresources.PodRequests(pod, options), Limits: podresources.PodLimits(pod, options)}
		for _, found := range item.violations(sum) {
			b.refuseViolation(d, "the pod", dotted("containers.0"), item, found)
		}
	}
}

// defaultResources fills in what a container leaves out. The item has defaults itself: its maximum is the default
// limit, and that, or else its minimum, is the default request.
func (b *builder) defaultResources(d *pendingWorkload, path manifest.Path, c *corev1.Container, item limitItem) {
	limits := withDefaults(item.Default, item.Max)
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		_, limited := c.Resources.Limits[name]
		if request, limit := c.Resources.Requests[name], limits[name]; !limited && request.Cmp(limit) > 0 {
			message := fmt.Sprintf("container %s has a %s request of %s, above the default limit of %s that LimitRange/%s gives it; "+
				"state a limit",
				c.Name, name, &request, &limit, item.name)
			b.refuse(d, fault.LimitRange, message,
				d.Field("has no limit of its own", path.Field("resources", "requests", string(name))...),
				below(item.at, "gives the default", "default", string(name)))
			at := d.Field("", path.Field("resources", "limits", string(name))...)
			b.suggestForLast(fmt.Sprintf("set limits.%s: %s", name, &request), changeAt(at, request.String()))
		}
	}
	b.checkPodLevelLimits(d, c, limits, item)
	c.Resources.Limits = withDefaults(c.Resources.Limits, limits)
	c.Resources.Requests = withDefaults(c.Resources.Requests, item.DefaultRequest, limits, item.Min)
}

// withDefaults returns a new list that has each resource from the first list that states it.
func withDefaults(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range slices.Backward(lists) {
		maps.Copy(merged, list)
	}
	return merged
}

func (b *builder) refuseViolation(d *pendingWorkload, subject string, path manifest.Path, item limitItem, found violation) {
	b.refuse(d, fault.LimitRange, found.message(subject, item),
		d.Field("is refused", path.Field("resources", found.side, string(found.resource))...), found.cause(item))
}

func (found violation) message(subject string, item limitItem) string {
	return fmt.Sprintf("%s has %s, but LimitRange/%s %s", subject, found.found, item.name, found.allowed)
}

func (found violation) cause(item limitItem) fault.Cause {
	return below(item.at, found.allowed, found.bound, string(found.resource))
}

func (item limitItem) violations(r corev1.ResourceRequirements) []violation {
	var all []violation
	for _, name := range slices.Sorted(maps.Keys(withDefaults(item.Min, item.Max, item.MaxLimitRequestRatio))) {
		if found, ok := item.violation(name, r); ok {
			all = append(all, found)
		}
	}
	return all
}

func (item limitItem) violation(name corev1.ResourceName, r corev1.ResourceRequirements) (violation, bool) {
	request, requested := r.Requests[name]
	limit, limited := r.Limits[name]
	least, hasMin := item.Min[name]
	most, hasMax := item.Max[name]
	ratio, hasRatio := item.MaxLimitRequestRatio[name]
	requestText, limitText := describeAmount(name, "request", request, requested), describeAmount(name, "limit", limit, limited)
	switch {
	case hasMin && (!requested || request.Cmp(least) < 0):
		return violation{"requests", "min", name, requestText, "needs at least " + least.String()}, true
	case hasMax && item.Type == corev1.LimitTypePersistentVolumeClaim:
		return violation{"requests", "max", name, requestText, "allows at most " + most.String()}, request.Cmp(most) > 0
	case hasMax && (!limited || limit.Cmp(most) > 0):
		return violation{"limits", "max", name, limitText, "needs a limit of at most " + most.String()}, true
	case hasMax && limit.Cmp(request) < 0 && item.Type == corev1.LimitTypePod && request.Cmp(most) > 0:
		return violation{"requests", "max", name, requestText, "allows at most " + most.String()}, true
	case hasRatio && item.Type != corev1.LimitTypePersistentVolumeClaim && exceedsRatio(request, limit, ratio):
		allowed := fmt.Sprintf("needs both, with the limit at most %g times the request", ratio.AsApproximateFloat64())
		return violation{"limits", "maxLimitRequestRatio", name, limitText + " and " + requestText, allowed}, true
	}
	return violation{}, false
}

func exceedsRatio(request, limit, ratio resource.Quantity) bool {
	return request.IsZero() || limit.IsZero() ||
		float64(limit.MilliValue())/float64(request.MilliValue())*1000 > float64(ratio.MilliValue())
}

func describeAmount(name corev1.ResourceName, side string, amount resource.Quantity, stated bool) string {
	if !stated {
		return fmt.Sprintf("no %s %s", name, side)
	}
	return fmt.Sprintf("a %s %s of %s", name, side, &amount)
}
