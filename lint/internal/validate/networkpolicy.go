package validate

import (
	"math"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netutils "k8s.io/utils/net"
)

func networkPolicy(f *field, spec *networkingv1.NetworkPolicySpec) {
	labelSelector(f.child("podSelector"), &spec.PodSelector)
	atMostItems(f.child("policyTypes"), spec.PolicyTypes, 2)
	each(f.child("policyTypes"), spec.PolicyTypes, func(at *field, direction *networkingv1.PolicyType) { enum(at, *direction) })
	each(f.child("ingress"), spec.Ingress, func(at *field, rule *networkingv1.NetworkPolicyIngressRule) {
		each(at.child("ports"), rule.Ports, policyPort)
		each(at.child("from"), rule.From, peer)
	})
	each(f.child("egress"), spec.Egress, func(at *field, rule *networkingv1.NetworkPolicyEgressRule) {
		each(at.child("ports"), rule.Ports, policyPort)
		each(at.child("to"), rule.To, peer)
	})
}

func policyPort(f *field, port *networkingv1.NetworkPolicyPort) {
	enumIfSet(f, "protocol", port.Protocol)
	ifSet(f, "port", port.Port, portNumberOrName)
	switch {
	case port.Port != nil && port.Port.Type == intstr.Int:
		between(f.child("endPort"), port.EndPort, port.Port.IntVal, math.MaxUint16)
	case port.Port == nil || known(port.Port.StrVal):
		forbid(f, port, "unless port is a number", "endPort")
	}
}

func peer(f *field, p *networkingv1.NetworkPolicyPeer) {
	labelSelector(f.child("podSelector"), p.PodSelector)
	labelSelector(f.child("namespaceSelector"), p.NamespaceSelector)
	if p.IPBlock == nil {
		if p.PodSelector == nil && p.NamespaceSelector == nil {
			f.refuse("needs a podSelector, a namespaceSelector or an ipBlock")
		}
		return
	}
	forbid(f, p, "beside ipBlock; make it another item of the list", "podSelector", "namespaceSelector")
	at := f.child("ipBlock")
	validBlock := cidr(at.child("cidr"), p.IPBlock.CIDR)
	each(at.child("except"), p.IPBlock.Except, func(at *field, except *string) {
		if cidr(at, *except) && validBlock && !isStrictlyWithin(*except, p.IPBlock.CIDR) {
			at.refuse("is %s, but must be a smaller range within %s", *except, p.IPBlock.CIDR)
		}
	})
}

// isStrictlyWithin takes two valid CIDRs.
func isStrictlyWithin(inner, outer string) bool {
	_, small, _ := netutils.ParseCIDRSloppy(inner)
	_, large, _ := netutils.ParseCIDRSloppy(outer)
	smallPrefix, _ := small.Mask.Size()
	largePrefix, _ := large.Mask.Size()
	return large.Contains(small.IP) && smallPrefix > largePrefix
}
