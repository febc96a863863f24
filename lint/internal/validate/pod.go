package validate

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/workload/schema"
)

// Pod checks the spec of a pod with the given labels. The spec must have had its defaults. Paths start at the spec.
func Pod(spec *corev1.PodSpec, labels map[string]string) []Problem {
	return gather(func(f *field) {
		labelSet(f.child("nodeSelector"), spec.NodeSelector)
		affinity(f.child("affinity"), spec.Affinity, labels)
		spreads(f.child("topologySpreadConstraints"), spec.TopologySpreadConstraints, labels)
		for i, t := range spec.Tolerations {
			toleration(f.child("tolerations").index(i), t)
		}
		if spec.PreemptionPolicy != nil {
			oneOf(f.child("preemptionPolicy"), *spec.PreemptionPolicy, "PreemptLowerPriority", "Never")
		}
		containers(f, spec)
		podLevelResources(f.child("resources"), spec)
	})
}

type hostPort struct {
	ip       string
	protocol corev1.Protocol
	number   int32
}

func containers(f *field, spec *corev1.PodSpec) {
	taken := map[hostPort]bool{}
	for i := range spec.Containers {
		container(f.child("containers").index(i), &spec.Containers[i], spec.HostNetwork, taken)
	}
	// Init containers run one at a time, so each has the ports to itself.
	for i := range spec.InitContainers {
		container(f.child("initContainers").index(i), &spec.InitContainers[i], false, map[hostPort]bool{})
	}
}

func container(f *field, c *corev1.Container, hostNetwork bool, taken map[hostPort]bool) {
	containerResources(f.child("resources"), c.Resources)
	for i, port := range c.Ports {
		at := f.child("ports").index(i)
		between(at.child("containerPort"), port.ContainerPort, 1, math.MaxUint16)
		portName(at.child("name"), port.Name)
		oneOf(at.child("protocol"), port.Protocol, "TCP", "UDP", "SCTP")
		if port.HostPort == 0 {
			continue
		}
		between(at.child("hostPort"), port.HostPort, 1, math.MaxUint16)
		if hostNetwork && port.ContainerPort != 0 && port.HostPort != port.ContainerPort {
			at.child("hostPort").refuse("is %d, but with hostNetwork it must be the containerPort, %d", port.HostPort, port.ContainerPort)
		}
		key := hostPort{port.HostIP, port.Protocol, port.HostPort}
		if taken[key] {
			at.child("hostPort").refuse("is %d, which the pod already takes", port.HostPort)
		}
		taken[key] = true
	}
}

func portName(f *field, name string) {
	if name == "" || schema.HasPlaceholder(name) {
		return
	}
	if reasons := validation.IsValidPortName(name); len(reasons) > 0 {
		f.refuse("is %q, but the name of a port %s", name, reasons[0])
	}
}

func containerResources(f *field, r corev1.ResourceRequirements) {
	for _, name := range slices.Sorted(maps.Keys(r.Requests)) {
		request := r.Requests[name]
		limit, limited := r.Limits[name]
		at := f.child("requests").child(string(name))
		switch {
		case limited && request.Cmp(limit) == 0:
			// The request may be a default, so it is the limit that was written.
			amount(f.child("limits").child(string(name)), name, limit)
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
}

func amount(f *field, name corev1.ResourceName, quantity resource.Quantity) {
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	switch {
	case quantity.Sign() < 0:
		f.refuse("is %s, but must not be negative", &quantity)
	case isExtended(name) && quantity.MilliValue()%1000 != 0:
		f.refuse("is %s, but must be a whole number", &quantity)
	case strings.Contains(string(name), "/") || isHugePages(name) || schema.HasPlaceholder(string(name)):
	case !slices.Contains(standard, string(name)):
		f.refuse("is not a resource; %s", likelyResource(string(name), standard))
	}
}

func podLevelResources(f *field, spec *corev1.PodSpec) {
	if spec.Resources == nil {
		return
	}
	sum := podresources.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresources.PodResourcesOptions{})
	for _, name := range slices.Sorted(maps.Keys(spec.Resources.Requests)) {
		request, inner := spec.Resources.Requests[name], sum[name]
		limit, limited := spec.Resources.Limits[name]
		at := f.child("requests").child(string(name))
		switch {
		case !podresources.IsSupportedPodLevelResource(name):
			at.refuse("cannot be set for a whole pod; only cpu, memory and huge pages can")
		case limited && request.Cmp(limit) > 0:
			at.refuse("is %s, above its limit of %s", &request, &limit)
		case request.Cmp(inner) < 0:
			at.refuse("is %s, below the %s that the containers request", &request, &inner)
		}
	}
}

func canOvercommit(name corev1.ResourceName) bool { return !isExtended(name) && !isHugePages(name) }

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func likelyResource(name string, standard []string) string {
	if likely, ok := suggest.Nearest(name, standard); ok {
		return "did you mean " + likely + "?"
	}
	return "use cpu, memory, ephemeral-storage, or a name with a domain such as nvidia.com/gpu"
}
