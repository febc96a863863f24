package placement

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// This file models kube-scheduler 1.34's NodePorts plugin (nodeports/node_ports.go).

const anyAddress = "0.0.0.0"

type hostPort struct {
	address  string
	protocol corev1.Protocol
	number   int32
}

// hostPortsOf returns the ports that a pod holds on its node. Of init containers, only sidecars run long enough to count.
func hostPortsOf(spec *corev1.PodSpec) []hostPort {
	var ports []hostPort
	add := func(c *corev1.Container) {
		for _, port := range c.Ports {
			if port.HostPort > 0 {
				ports = append(ports, hostPort{cmp.Or(port.HostIP, anyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort})
			}
		}
	}
	for i := range spec.InitContainers {
		if c := &spec.InitContainers[i]; c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			add(c)
		}
	}
	for i := range spec.Containers {
		add(&spec.Containers[i])
	}
	return ports
}

func portsClash(a, b *Pod) bool {
	return slices.ContainsFunc(a.ports, func(mine hostPort) bool { return slices.ContainsFunc(b.ports, mine.clashes) })
}

func (p hostPort) clashes(other hostPort) bool {
	return p.number == other.number && p.protocol == other.protocol &&
		(p.address == other.address || p.address == anyAddress || other.address == anyAddress)
}

// clashes reports whether a pod on the node holds a port that pod type k needs.
func (m *Model) clashes(s *nodeState, k int) bool {
	return s.class.existing.portTaken[k] || slices.ContainsFunc(m.podTypes[k].clashes, func(j int) bool { return s.pods[j] > 0 })
}

// HostPort returns the first port that the pod holds on its node.
func (p *Pod) HostPort() int32 {
	if len(p.ports) == 0 {
		return 0
	}
	return p.ports[0].number
}
