package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/internal/suggest"
)

// containerResources checks requests and limits, once each limit stands for a missing request.
func containerResources(f *field, r corev1.ResourceRequirements) {
	for _, name := range sortedKeys(r.Requests) {
		request := r.Requests[name]
		limit, limited := r.Limits[name]
		at := f.child("requests").child(string(name))
		switch {
		case limited && request.Cmp(limit) == 0:
			// The request may be a default, so it is the limit that was written.
			amount(f.child("limits").child(string(name)), name, limit)
		case !known(name):
		case !limited && !canOvercommit(name):
			at.refuse("needs a limit of the same amount, since %s cannot be overcommitted", name)
		case limited && !canOvercommit(name):
			at.refuse("is %s, but must equal its limit of %s, since %s cannot be overcommitted", &request, &limit, name)
		case limited && request.Cmp(limit) > 0:
			at.refuse("is %s, above its limit of %s", &request, &limit)
		default:
			amount(at, name, request)
		}
	}
	hugePagesAlone(f, r.Requests)
}

// containerResourceList checks amounts that are not split into requests and limits, such as a pod's overhead.
func containerResourceList(f *field, list corev1.ResourceList) {
	for _, name := range sortedKeys(list) {
		amount(f.child(string(name)), name, list[name])
	}
	hugePagesAlone(f, list)
}

func hugePagesAlone(f *field, list corev1.ResourceList) {
	hugePages := false
	for name := range list {
		if name == corev1.ResourceCPU || name == corev1.ResourceMemory || !known(name) {
			return
		}
		hugePages = hugePages || isHugePages(name)
	}
	if hugePages {
		f.refuse("has huge pages, which need cpu or memory beside them")
	}
}

func amount(f *field, name corev1.ResourceName, quantity resource.Quantity) {
	switch {
	case quantity.Sign() < 0:
		nonNegativeQuantity(f, &quantity)
	case !known(name):
	case isExtended(name) && quantity.MilliValue()%1000 != 0:
		f.refuse("is %s, but must be a whole number", &quantity)
	case isHugePages(name) && !isWholePages(name, quantity):
		f.refuse("is %s, but must be a whole number of pages of the size that its name gives", &quantity)
	default:
		containerResourceName(f, name)
	}
}

func containerResourceName(f *field, name corev1.ResourceName) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	if isExtended(name) && strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix) {
		f.refuse("is not a resource; only a ResourceQuota puts requests. in front of a name")
		return
	}
	if !isHugePages(name) {
		resourceName(f, name, standard, "use cpu, memory, ephemeral-storage, or a name with a domain such as nvidia.com/gpu")
	}
}

// resourceName checks that a name is one of the standard ones, or has a domain.
func resourceName(f *field, name corev1.ResourceName, standard []string, advice string) {
	switch {
	case slices.Contains(standard, string(name)) || !known(name):
	case strings.Contains(string(name), "/"):
		labelKey(f, string(name))
	default:
		likely, near := suggest.Nearest(string(name), standard)
		if near {
			advice = "did you mean " + likely + "?"
		}
		f.refuse("is not a resource; %s", advice)
	}
}

func isWholePages(name corev1.ResourceName, quantity resource.Quantity) bool {
	page, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	return err == nil && page.Sign() > 0 && page.MilliValue()%1000 == 0 && quantity.Value()%page.Value() == 0
}

func podLevelResources(podSpec *field, spec *corev1.PodSpec) {
	if spec.Resources == nil {
		return
	}
	f := podSpec.child("resources")
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		f.refuse("is not allowed in a Windows pod")
		return
	}
	if spec.Resources.Claims != nil {
		f.child("claims").refuse("cannot be set for a whole pod; a container names the claims that it uses")
	}
	for _, name := range sortedKeys(spec.Resources.Limits) {
		podLevelAmount(f.child("limits").child(string(name)), name, spec.Resources.Limits[name])
	}
	podLevelRequests(f.child("requests"), spec)
	each(podSpec.child("containers"), spec.Containers, func(at *field, c *corev1.Container) {
		for _, name := range sortedKeys(c.Resources.Limits) {
			own := c.Resources.Limits[name]
			limit, limited := spec.Resources.Limits[name]
			if limited && own.Cmp(limit) > 0 {
				at.child("resources").child("limits").child(string(name)).refuse("is %s, above the pod's limit of %s", &own, &limit)
			}
		}
	})
}

func podLevelRequests(f *field, spec *corev1.PodSpec) {
	sum := podresources.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresources.PodResourcesOptions{})
	for _, name := range sortedKeys(spec.Resources.Requests) {
		request, inner := spec.Resources.Requests[name], sum[name]
		limit, limited := spec.Resources.Limits[name]
		at := f.child(string(name))
		switch {
		case limited && request.Cmp(limit) > 0:
			at.refuse("is %s, above its limit of %s", &request, &limit)
		case podresources.IsSupportedPodLevelResource(name) && request.Cmp(inner) < 0:
			at.refuse("is %s, below the %s that the containers request", &request, &inner)
		case isHugePages(name) && (!limited || request.Cmp(limit) != 0):
			at.refuse("needs a limit of the same amount, since %s cannot be overcommitted", name)
		case !limited || request.Cmp(limit) != 0:
			podLevelAmount(at, name, request)
		}
	}
}

func podLevelAmount(f *field, name corev1.ResourceName, quantity resource.Quantity) {
	if !podresources.IsSupportedPodLevelResource(name) && known(name) {
		f.refuse("cannot be set for a whole pod; only cpu, memory and huge pages can")
		return
	}
	amount(f, name, quantity)
}

func canOvercommit(name corev1.ResourceName) bool { return !isExtended(name) && !isHugePages(name) }

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}
