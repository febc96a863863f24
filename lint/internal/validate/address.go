package validate

import (
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

// strictAddresses is the version from which an address may have no leading zeros, and a CIDR no bits set past its prefix.
const strictAddresses Version = 36

// ipAddress reports whether value is known to be a valid address.
func ipAddress(f *field, value string) bool {
	errs := validation.IsValidIPForLegacyField(nil, value, f.version.enforces(strictAddresses), nil)
	return wellFormed(f, value, details(errs))
}

// cidr reports whether value is known to be a valid range of addresses.
func cidr(f *field, value string) bool {
	errs := validation.IsValidCIDRForLegacyField(nil, value, f.version.enforces(strictAddresses), nil)
	return wellFormed(f, value, details(errs))
}

func wellFormed(f *field, value string, complaints []string) bool {
	switch {
	case value == "":
		f.refuse("is missing")
	case len(complaints) > 0 && known(value):
		f.refuse("is %q, but %s", value, complaints[0])
	}
	return len(complaints) == 0
}

// routableAddress checks an address that a Service sends traffic to, or takes traffic for.
func routableAddress(f *field, value string) {
	if !ipAddress(f, value) {
		return
	}
	ip := netutils.ParseIPSloppy(value)
	if ip.IsUnspecified() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast() {
		f.refuse("is %s, but must not be an unspecified, loopback or link-local address", value)
	}
}
