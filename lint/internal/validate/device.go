package validate

import (
	"bytes"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
)

func deviceClaim(f *field, claim *resourcev1.DeviceClaim) {
	var names []string
	requests := distinct{}
	atMostItems(f.child("requests"), claim.Requests, resourcev1.DeviceRequestsMaxSize)
	each(f.child("requests"), claim.Requests, func(at *field, request *resourcev1.DeviceRequest) {
		required(at.child("name"), request.Name, dnsLabel)
		requests.add(at.child("name"), request.Name)
		names = append(names, request.Name)
		exactlyOne(at, request, "exactly", "firstAvailable")
		if exact := request.Exactly; exact != nil {
			deviceRequest(at.child("exactly"), exact.DeviceClassName, exact.Selectors, exact.AllocationMode, exact.Count)
		}
		choices := distinct{}
		atMostItems(at.child("firstAvailable"), request.FirstAvailable, resourcev1.FirstAvailableDeviceRequestMaxSize)
		each(at.child("firstAvailable"), request.FirstAvailable, func(at *field, choice *resourcev1.DeviceSubRequest) {
			required(at.child("name"), choice.Name, dnsLabel)
			choices.add(at.child("name"), choice.Name)
			names = append(names, request.Name+"/"+choice.Name)
			deviceRequest(at, choice.DeviceClassName, choice.Selectors, choice.AllocationMode, choice.Count)
		})
	})
	each(f.child("constraints"), claim.Constraints, func(at *field, constraint *resourcev1.DeviceConstraint) {
		requestNames(at.child("requests"), constraint.Requests, names)
		exactlyOne(at, constraint, "matchAttribute", "distinctAttribute")
		ifSet(at, "matchAttribute", constraint.MatchAttribute, deviceAttribute)
		ifSet(at, "distinctAttribute", constraint.DistinctAttribute, func(at *field, name *resourcev1.FullyQualifiedName) {
			refuseBefore(at, 36, "")
			deviceAttribute(at, name)
		})
	})
	each(f.child("config"), claim.Config, func(at *field, config *resourcev1.DeviceClaimConfiguration) {
		requestNames(at.child("requests"), config.Requests, names)
		deviceConfiguration(at, &config.DeviceConfiguration)
	})
}

func deviceRequest(f *field, class string, selectors []resourcev1.DeviceSelector, mode resourcev1.DeviceAllocationMode, count int64) {
	required(f.child("deviceClassName"), class, dnsSubdomain)
	deviceSelectors(f.child("selectors"), selectors)
	enumIfGiven(f.child("allocationMode"), mode)
	atLeast(f.child("count"), &count, 0)
	if mode == resourcev1.DeviceAllocationModeAll && count > 0 {
		f.child("count").refuse("is not allowed with allocationMode: All")
	}
}

func deviceSelectors(f *field, selectors []resourcev1.DeviceSelector) {
	atMostItems(f, selectors, resourcev1.DeviceSelectorsMaxSize)
	each(f, selectors, func(at *field, selector *resourcev1.DeviceSelector) {
		require(at, selector, "cel")
		if selector.CEL != nil {
			deviceExpression(at.child("cel").child("expression"), selector.CEL.Expression)
		}
	})
}

func requestNames(f *field, used, declared []string) {
	allDistinct(f, used)
	for i, name := range used {
		if !slices.Contains(declared, name) && known(name) && known(declared...) {
			f.index(i).conflict("is %q, which is not a request of the claim", name)
		}
	}
}

func deviceAttribute(f *field, name *resourcev1.FullyQualifiedName) {
	domain, identifier, _ := strings.Cut(string(*name), "/")
	valid := driverName.accepts(domain) && variableIdentifier.accepts(identifier) && len(identifier) <= resourcev1.DeviceMaxIDLength
	// The server does not look at a name that has a second slash.
	if !valid && known(*name) && !strings.Contains(identifier, "/") {
		f.refuse("is %q, but must be a domain, '/' and an identifier, such as gpu.example.com/model", *name)
	}
}

func deviceConfiguration(f *field, config *resourcev1.DeviceConfiguration) {
	require(f, config, "opaque")
	ifSet(f, "opaque", config.Opaque, func(at *field, opaque *resourcev1.OpaqueDeviceConfiguration) {
		required(at.child("driver"), opaque.Driver, driverName)
		atMostBytes(at.child("parameters"), len(opaque.Parameters.Raw), resourcev1.OpaqueParametersMaxLength)
		if !bytes.HasPrefix(opaque.Parameters.Raw, []byte("{")) && known(string(opaque.Parameters.Raw)) {
			at.child("parameters").refuse("is missing, or is not a mapping")
		}
	})
}

func deviceClass(f *field, spec *resourcev1.DeviceClassSpec) {
	deviceSelectors(f.child("selectors"), spec.Selectors)
	each(f.child("config"), spec.Config, func(at *field, config *resourcev1.DeviceClassConfiguration) {
		deviceConfiguration(at, &config.DeviceConfiguration)
	})
}
