package resize

import (
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// Least returns the smallest n from first to last for which enough is true, and whether there is one. It tries values
// near first before larger ones, since a small change is the usual answer. If a larger n can be worse, it may miss a
// smaller answer; the n that it returns is still enough, and n-1 is not.
func Least(first, last int, enough func(n int) bool) (int, bool) {
	for low, stride := first, 1; low <= last; {
		high := min(low+stride-1, last)
		if enough(high) {
			return low + sort.Search(high-low, func(i int) bool { return enough(low + i) }), true
		}
		low, stride = high+1, high+1-first
	}
	return 0, false
}

// Step returns a round amount of a resource by which a search near the given amount should move.
func Step(name corev1.ResourceName, near int64) int64 {
	steps := []int64{1}
	switch name {
	case corev1.ResourceCPU:
		steps = []int64{1, 10, 50, 100, 500, 1000}
	case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
		steps = []int64{1 << 20, 16 << 20, 64 << 20, 256 << 20, 1 << 30}
	}
	const leastSteps = 16
	step := steps[0]
	for _, larger := range steps {
		if larger*leastSteps <= near {
			step = larger
		}
	}
	return step
}
