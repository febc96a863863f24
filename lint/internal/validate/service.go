package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// serviceName returns the format of a Service's name, which may start with a digit from Kubernetes 1.36.
func serviceName(version Version) format {
	if version.before(36) {
		return rfc1035Label
	}
	return dnsLabel
}

func service(root *field, s *corev1.Service) {
	f, spec := root.child("spec"), &s.Spec
	enum(f.child("type"), spec.Type)
	labelSet(f.child("selector"), spec.Selector)
	servicePorts(f.child("ports"), spec)
	serviceTraffic(f, spec)
	each(f.child("externalIPs"), spec.ExternalIPs, func(at *field, ip *string) { routableAddress(at, *ip) })
	if spec.Type == corev1.ServiceTypeExternalName {
		required(f.child("externalName"), strings.TrimSuffix(spec.ExternalName, "."), dnsSubdomain)
		forbid(f, spec, "with type: ExternalName", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")
	} else {
		clusterAddresses(f, spec)
	}
	loadBalancer(root, s)
	mode, hasMode := s.Annotations[corev1.AnnotationTopologyMode]
	hints, hasHints := s.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints]
	if hasMode && hasHints && mode != hints && known(mode, hints) {
		root.child("metadata").child("annotations").child(corev1.AnnotationTopologyMode).refuse(
			"is %q, but %s is %q; remove that one", mode, corev1.DeprecatedAnnotationTopologyAwareHints, hints)
	}
}

func hasNodePorts(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer
}

func isExternallyAccessible(spec *corev1.ServiceSpec) bool {
	return hasNodePorts(spec) || spec.Type == corev1.ServiceTypeClusterIP && len(spec.ExternalIPs) > 0
}

func needsHealthCheck(spec *corev1.ServiceSpec) bool {
	return spec.Type == corev1.ServiceTypeLoadBalancer && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

type protocolPort struct {
	protocol corev1.Protocol
	number   int32
}

func servicePorts(f *field, spec *corev1.ServiceSpec) {
	if len(spec.Ports) == 0 && surelyNot(spec.ClusterIP, corev1.ClusterIPNone) && surelyNot(spec.Type, corev1.ServiceTypeExternalName) {
		f.refuse("is missing or empty; only a headless or ExternalName Service may have no ports")
	}
	names, served, onNodes := distinct{}, map[protocolPort]bool{}, map[protocolPort]bool{}
	each(f, spec.Ports, func(at *field, port *corev1.ServicePort) {
		listedPort(at, port.Name, len(spec.Ports), port.Protocol, port.AppProtocol)
		names.add(at.child("name"), port.Name)
		portNumber(at.child("port"), &port.Port)
		// The targetPort is by default the port, which has been checked.
		if port.TargetPort != intstr.FromInt32(port.Port) {
			portNumberOrName(at.child("targetPort"), &port.TargetPort)
		}
		key := protocolPort{port.Protocol, port.Port}
		if served[key] && port.Port != 0 {
			at.child("port").refuse("is %d, which the Service already has for %s", port.Port, port.Protocol)
		}
		served[key] = true
		key.number = port.NodePort
		switch {
		case port.NodePort == 0:
		case spec.Type == corev1.ServiceTypeClusterIP:
			at.child("nodePort").conflict("is not allowed with type: ClusterIP; use type: NodePort, or remove it")
		case onNodes[key]:
			at.child("nodePort").refuse("is %d, which the Service already has for %s", port.NodePort, port.Protocol)
		case hasNodePorts(spec):
			portNumber(at.child("nodePort"), &port.NodePort)
		}
		onNodes[key] = true
	})
}

// listedPort checks what the ports of a Service and of its Endpoints have in common.
func listedPort(f *field, name string, count int, protocol corev1.Protocol, appProtocol *string) {
	if name == "" && count > 1 {
		f.child("name").refuse("is missing, but each port needs a name when there are several")
	}
	optional(f.child("name"), name, dnsLabel)
	enum(f.child("protocol"), protocol)
	requiredIfSet(f, "appProtocol", appProtocol, qualifiedName)
}

func serviceTraffic(f *field, spec *corev1.ServiceSpec) {
	const longestAffinity = 86400
	enum(f.child("sessionAffinity"), spec.SessionAffinity)
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		timeout := f.child("sessionAffinityConfig").child("clientIP").child("timeoutSeconds")
		between(timeout, spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, 1, longestAffinity)
	}
	enumIfSet(f, "internalTrafficPolicy", spec.InternalTrafficPolicy)
	ifSet(f, "trafficDistribution", spec.TrafficDistribution, func(at *field, distribution *string) {
		oneOf(at, *distribution, "PreferSameZone", "PreferSameNode", "PreferClose")
		if *distribution == "PreferSameZone" || *distribution == "PreferSameNode" {
			refuseBefore(at, 34, *distribution)
		}
	})
	switch {
	case !known(spec.Type):
		return
	case isExternallyAccessible(spec):
		enum(f.child("externalTrafficPolicy"), spec.ExternalTrafficPolicy)
	case slices.Contains(enumValues(spec.Type), string(spec.Type)) && surelyNot(spec.ExternalTrafficPolicy, ""):
		f.child("externalTrafficPolicy").refuse("is only allowed with type: NodePort or LoadBalancer, or with externalIPs")
	}
	switch {
	case spec.HealthCheckNodePort == 0 || !known(spec.ExternalTrafficPolicy):
	case needsHealthCheck(spec):
		portNumber(f.child("healthCheckNodePort"), &spec.HealthCheckNodePort)
		if slices.ContainsFunc(spec.Ports, func(port corev1.ServicePort) bool { return port.NodePort == spec.HealthCheckNodePort }) {
			f.child("healthCheckNodePort").refuse("is %d, which is the nodePort of one of the ports", spec.HealthCheckNodePort)
		}
	default:
		f.child("healthCheckNodePort").refuse("is only allowed with type: LoadBalancer and externalTrafficPolicy: Local")
	}
}

func clusterAddresses(f *field, spec *corev1.ServiceSpec) {
	if spec.ClusterIP == corev1.ClusterIPNone && hasNodePorts(spec) {
		f.child("clusterIP").refuse("is None, but a %s Service cannot be headless", spec.Type)
	}
	if spec.ClusterIP != "" && spec.ClusterIP != corev1.ClusterIPNone {
		ipAddress(f.child("clusterIP"), spec.ClusterIP)
	}
	enumIfSet(f, "ipFamilyPolicy", spec.IPFamilyPolicy)
	allDistinct(f.child("ipFamilies"), spec.IPFamilies)
	each(f.child("ipFamilies"), spec.IPFamilies, func(at *field, family *corev1.IPFamily) { oneOf(at, *family, "IPv4", "IPv6") })

	addresses := spec.ClusterIPs
	if len(addresses) == 0 {
		addresses = []string{spec.ClusterIP}
	} else if addresses[0] != spec.ClusterIP && known(addresses[0], spec.ClusterIP) || spec.ClusterIP+addresses[0] == "" {
		f.child("clusterIPs").refuse("starts with %q, so clusterIP must be set to the same", addresses[0])
	}
	if len(addresses) > 1 && known(addresses...) {
		both, _ := netutils.IsDualStackIPStrings(addresses) // an error is an address that is not valid, and so not of both
		if !both || len(addresses) > 2 {
			f.child("clusterIPs").refuse("may have at most one IPv4 and one IPv6 address")
		}
	}
	for i, family := range spec.IPFamilies[:min(len(spec.IPFamilies), len(addresses))] {
		actual := netutils.IPFamilyOfString(addresses[i])
		if actual != netutils.IPFamilyUnknown && family != corev1.IPFamily("IPv"+actual) && known(family) {
			f.child("ipFamilies").index(i).refuse("is %s, but the cluster IP %s is IPv%s", family, addresses[i], actual)
		}
	}
	// A headless Service without a selector is dual-stack by default.
	policy := corev1.IPFamilyPolicySingleStack
	if !surelyNot(spec.ClusterIP, corev1.ClusterIPNone) && len(spec.Selector) == 0 {
		policy = corev1.IPFamilyPolicyRequireDualStack
	}
	if ptr.Deref(spec.IPFamilyPolicy, policy) == corev1.IPFamilyPolicySingleStack && max(len(spec.IPFamilies), len(addresses)) == 2 {
		f.child("ipFamilyPolicy").refuse("must be PreferDualStack or RequireDualStack, since the Service has two IP families")
	}
}

func loadBalancer(root *field, s *corev1.Service) {
	f, spec := root.child("spec"), &s.Spec
	annotation := root.child("metadata").child("annotations").child(corev1.AnnotationLoadBalancerSourceRangesKey)
	annotated, hasAnnotation := s.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]
	// The field takes the annotation's place.
	hasAnnotation = hasAnnotation && len(spec.LoadBalancerSourceRanges) == 0
	if spec.Type != corev1.ServiceTypeLoadBalancer {
		if !slices.Contains(enumValues(spec.Type), string(spec.Type)) {
			return
		}
		forbid(f, spec, "without type: LoadBalancer", "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts")
		if hasAnnotation {
			annotation.conflict("is not allowed without type: LoadBalancer")
		}
		return
	}
	requiredIfSet(f, "loadBalancerClass", spec.LoadBalancerClass, qualifiedName)
	each(f.child("loadBalancerSourceRanges"), spec.LoadBalancerSourceRanges, func(at *field, source *string) {
		cidr(at, strings.TrimSpace(*source))
	})
	if hasAnnotation && strings.TrimSpace(annotated) != "" {
		for source := range strings.SplitSeq(annotated, ",") {
			cidr(annotation, strings.TrimSpace(source))
		}
	}
}

func serviceRanges(f *field, ranges []string) {
	notEmpty(f, ranges)
	valid := 0
	each(f, ranges, func(at *field, value *string) {
		if cidr(at, *value) {
			valid++
		}
	})
	if valid > 2 || valid == 2 && netutils.IPFamilyOfCIDRString(ranges[0]) == netutils.IPFamilyOfCIDRString(ranges[1]) {
		f.refuse("may have at most one IPv4 and one IPv6 range")
	}
}
