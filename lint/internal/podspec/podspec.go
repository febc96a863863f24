// Package podspec gives a pod's spec what the API server, admission and the DaemonSet controller add to it, as far as
// that bears on scheduling. Each function changes the spec in place, and changes nothing when called again.
package podspec

import (
	corev1 "k8s.io/api/core/v1"
	podresources "k8s.io/component-helpers/resource"
)

// Default applies the API server's defaults for a Pod (SetDefaults_Pod in pkg/apis/core/v1), which templates do not get:
// a limit stands for a missing request, and on the host's network every port is a host port. They come before a
// LimitRange's.
func Default(spec *corev1.PodSpec) {
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			fillRequests(&containers[i].Resources, containers[i].Resources.Limits, func(corev1.ResourceName) bool { return true })
			defaultPorts(containers[i].Ports, spec.HostNetwork)
		}
	}
	defaultPodLevelRequests(spec)
}

func defaultPorts(ports []corev1.ContainerPort, hostNetwork bool) {
	for i := range ports {
		port := &ports[i]
		if port.Protocol == "" {
			port.Protocol = corev1.ProtocolTCP
		}
		if hostNetwork && port.HostPort == 0 {
			port.HostPort = port.ContainerPort
		}
	}
}

// defaultPodLevelRequests gives a pod with pod-level limits the requests of its containers, and failing those, its limits.
func defaultPodLevelRequests(spec *corev1.PodSpec) {
	if spec.Resources == nil || len(spec.Resources.Limits) == 0 {
		return
	}
	containers := podresources.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresources.PodResourcesOptions{})
	// Huge pages cannot be overcommitted, so their request only ever comes from their limit.
	fillRequests(spec.Resources, containers, func(name corev1.ResourceName) bool {
		return name == corev1.ResourceCPU || name == corev1.ResourceMemory
	})
	fillRequests(spec.Resources, spec.Resources.Limits, podresources.IsSupportedPodLevelResource)
}

func fillRequests(resources *corev1.ResourceRequirements, from corev1.ResourceList, applies func(corev1.ResourceName) bool) {
	for name, quantity := range from {
		if _, stated := resources.Requests[name]; stated || !applies(name) {
			continue
		}
		if resources.Requests == nil {
			resources.Requests = corev1.ResourceList{}
		}
		resources.Requests[name] = quantity.DeepCopy()
	}
}
