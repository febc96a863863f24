package cluster

import (
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/component-helpers/resource"
)

// Resources holds amounts as the scheduler counts them: CPU in thousandths, all else in whole units, rounded up.
type Resources map[corev1.ResourceName]int64

// Unlimited is more than any pod asks for, and small enough for sums not to overflow.
const Unlimited int64 = math.MaxInt64 >> 10

// ResourcesOf converts a list of quantities.
func ResourcesOf(list corev1.ResourceList) Resources {
	amounts := make(Resources, len(list))
	for name, quantity := range list {
		amounts[name] = Amount(name, quantity)
	}
	return amounts
}

// Add adds amounts to r.
func (r Resources) Add(amounts Resources) {
	for name, amount := range amounts {
		r[name] = min(r[name]+amount, Unlimited)
	}
}

// Amount converts one quantity. A quota's names for CPU count in thousandths too.
func Amount(name corev1.ResourceName, quantity resource.Quantity) int64 {
	switch {
	case isCPU(name) && quantity.CmpInt64(Unlimited/1000) < 0:
		return quantity.MilliValue()
	case !isCPU(name) && quantity.CmpInt64(Unlimited) < 0:
		return quantity.Value()
	}
	return Unlimited
}

// Format prints an amount as Kubernetes would.
func Format(name corev1.ResourceName, amount int64) string {
	switch {
	case isCPU(name):
		return resource.NewMilliQuantity(amount, resource.DecimalSI).String()
	case amount >= 1<<20 && amount%1024 == 0 && amount%1000000 != 0:
		return resource.NewQuantity(amount, resource.BinarySI).String()
	}
	return resource.NewQuantity(amount, resource.DecimalSI).String()
}

func isCPU(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceRequestsCPU || name == corev1.ResourceLimitsCPU
}

// RequestsOf returns what a pod takes of a node. Its spec must have had its defaults.
func RequestsOf(spec *corev1.PodSpec) Resources {
	requests := ResourcesOf(podresources.PodRequests(&corev1.Pod{Spec: *spec}, podresources.PodResourcesOptions{}))
	requests[corev1.ResourcePods] = 1
	return requests
}

// Quantities converts amounts back to a list of quantities.
func Quantities(amounts Resources) corev1.ResourceList {
	list := make(corev1.ResourceList, len(amounts))
	for name, amount := range amounts {
		list[name] = resource.MustParse(Format(name, amount))
	}
	return list
}

// WithoutUnlimited returns a copy with only the amounts that are known.
func WithoutUnlimited(amounts Resources) Resources {
	known := maps.Clone(amounts)
	maps.DeleteFunc(known, func(_ corev1.ResourceName, amount int64) bool { return amount >= Unlimited })
	return known
}

// RoughKey returns a key for the amounts with bytes in whole MiB: machines of one type differ by a few KiB.
func RoughKey(amounts Resources) string {
	amounts = maps.Clone(amounts)
	for _, name := range []corev1.ResourceName{corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		if _, ok := amounts[name]; ok {
			amounts[name] >>= 20
		}
	}
	return amounts.Key()
}

// Prefixes of the resources that stand for devices and for volume attachments, which the scheduler counts by other means.
const (
	DevicePrefix     = "deviceclass.resource.kubernetes.io/"
	AttachmentPrefix = corev1.ResourceAttachableVolumesPrefix + "csi-"
)
