package device

import (
	"cmp"

	resourcev1 "k8s.io/api/resource/v1"
)

// A Part is a number of copies of a claim.
type Part struct {
	Claim  *resourcev1.DeviceClaim
	Copies int64
}

// Split returns a claim, with the API server's defaults, as parts that can be counted apart. A plain request for n devices
// is n copies of a claim for one. A claim with constraints or alternatives stays whole.
func Split(stated *resourcev1.DeviceClaim) []Part {
	claim := Whole(stated)
	var parts []Part
	for _, request := range claim.Requests {
		if request.Exactly == nil {
			continue
		}
		one := *request.Exactly
		one.Count = 1
		if single := claimOf(one); isOneDevice(single) {
			parts = append(parts, Part{single, request.Exactly.Count})
		}
	}
	if len(parts) < len(claim.Requests) || len(claim.Constraints) > 0 {
		return []Part{{claim, 1}}
	}
	return parts
}

// Whole returns a copy of a claim with the API server's defaults, and without the drivers' configuration.
func Whole(stated *resourcev1.DeviceClaim) *resourcev1.DeviceClaim {
	claim := stated.DeepCopy()
	claim.Config = nil
	for _, request := range claim.Requests {
		for i := range request.FirstAvailable {
			sub := &request.FirstAvailable[i]
			setDefaults(&sub.AllocationMode, &sub.Count, sub.Tolerations)
		}
		if exact := request.Exactly; exact != nil {
			setDefaults(&exact.AllocationMode, &exact.Count, exact.Tolerations)
		}
	}
	return claim
}

func setDefaults(mode *resourcev1.DeviceAllocationMode, count *int64, tolerations []resourcev1.DeviceToleration) {
	*mode = cmp.Or(*mode, resourcev1.DeviceAllocationModeExactCount)
	if *mode == resourcev1.DeviceAllocationModeExactCount {
		*count = cmp.Or(*count, 1)
	}
	for i := range tolerations {
		tolerations[i].Operator = cmp.Or(tolerations[i].Operator, resourcev1.DeviceTolerationOpEqual)
	}
}

// OneOf returns the claim for any one device of a class.
func OneOf(class string) *resourcev1.DeviceClaim {
	return claimOf(resourcev1.ExactDeviceRequest{DeviceClassName: class, AllocationMode: resourcev1.DeviceAllocationModeExactCount,
		Count: 1})
}

func claimOf(request resourcev1.ExactDeviceRequest) *resourcev1.DeviceClaim {
	return &resourcev1.DeviceClaim{Requests: []resourcev1.DeviceRequest{{Name: "device", Exactly: &request}}}
}

func isOneDevice(claim *resourcev1.DeviceClaim) bool {
	if len(claim.Requests) != 1 || len(claim.Constraints) > 0 || claim.Requests[0].Exactly == nil {
		return false
	}
	r := claim.Requests[0].Exactly
	return r.AllocationMode == resourcev1.DeviceAllocationModeExactCount && r.Count == 1 && r.Capacity == nil && r.AdminAccess == nil
}

// ClassesOf lists the DeviceClasses that a claim names.
func ClassesOf(claim *resourcev1.DeviceClaim) []string {
	var names []string
	for _, request := range claim.Requests {
		if request.Exactly != nil {
			names = append(names, request.Exactly.DeviceClassName)
		}
		for _, sub := range request.FirstAvailable {
			names = append(names, sub.DeviceClassName)
		}
	}
	return names
}
