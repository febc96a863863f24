package validate

import (
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

//nolint:staticcheck // Endpoints is deprecated, but still served and written
func endpointSubset(f *field, subset *corev1.EndpointSubset) {
	if len(subset.Addresses)+len(subset.NotReadyAddresses) == 0 {
		f.refuse("needs addresses or notReadyAddresses")
	}
	address := func(at *field, a *corev1.EndpointAddress) {
		routableAddress(at.child("ip"), a.IP)
		optional(at.child("hostname"), a.Hostname, dnsLabel)
		requiredIfSet(at, "nodeName", a.NodeName, dnsSubdomain)
	}
	each(f.child("addresses"), subset.Addresses, address)
	each(f.child("notReadyAddresses"), subset.NotReadyAddresses, address)
	each(f.child("ports"), subset.Ports, func(at *field, port *corev1.EndpointPort) {
		listedPort(at, port.Name, len(subset.Ports), port.Protocol, port.AppProtocol)
		portNumber(at.child("port"), &port.Port)
	})
}

func endpointSlice(f *field, slice *discoveryv1.EndpointSlice) {
	const mostEndpoints, mostAddresses = 1000, 100
	oneOf(f.child("addressType"), slice.AddressType, "IPv4", "IPv6", "FQDN")
	atMostItems(f.child("endpoints"), slice.Endpoints, mostEndpoints)
	each(f.child("endpoints"), slice.Endpoints, func(at *field, endpoint *discoveryv1.Endpoint) {
		notEmpty(at.child("addresses"), endpoint.Addresses)
		atMostItems(at.child("addresses"), endpoint.Addresses, mostAddresses)
		each(at.child("addresses"), endpoint.Addresses, func(at *field, address *string) { sliceAddress(at, *address, slice.AddressType) })
		requiredIfSet(at, "hostname", endpoint.Hostname, dnsLabel)
		requiredIfSet(at, "nodeName", endpoint.NodeName, dnsSubdomain)
	})
	names := distinct{}
	each(f.child("ports"), slice.Ports, func(at *field, port *discoveryv1.EndpointPort) {
		listedPort(at, *port.Name, 1, *port.Protocol, port.AppProtocol)
		names.add(at.child("name"), `"`+*port.Name+`"`)
	})
}

func sliceAddress(f *field, address string, addressType discoveryv1.AddressType) {
	switch addressType {
	case discoveryv1.AddressTypeFQDN:
		wellFormed(f, address, details(validation.IsFullyQualifiedDomainName(nil, address)))
	case discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6:
		routableAddress(f, address)
		family := netutils.IPFamilyOfString(address)
		if family != netutils.IPFamilyUnknown && addressType != discoveryv1.AddressType("IPv"+family) {
			f.refuse("is %s, but the addressType is %s", address, addressType)
		}
	}
}
