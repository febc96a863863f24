package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models the Filter of kube-scheduler 1.34's NodeResourcesFit plugin (noderesources/fit.go).

// manyPods is more pods than any workload has. Counts of pods stop there, so that sums of them cannot overflow.
const manyPods = 1 << 30

// times multiplies an amount of a resource, and stops at Unlimited.
func times(amount int64, n int) int64 {
	if n > 0 && amount > cluster.Unlimited/int64(n) {
		return cluster.Unlimited
	}
	return amount * int64(n)
}

// roomFor returns how many pods with these requests a node has room for.
func (s *Snapshot) roomFor(requests cluster.Resources, node int) int {
	pods := int64(manyPods)
	for name, amount := range requests {
		if amount > 0 {
			pods = min(pods, max(0, s.left(name, node))/amount)
		}
	}
	return int(pods)
}

// countFitting returns how many pods with this request fit in room.
func countFitting(room, request []int64) int {
	pods := int64(manyPods)
	for r, amount := range request {
		if amount > 0 {
			pods = min(pods, max(0, room[r])/amount)
		}
	}
	return int(pods)
}

// addRequests numbers the resources that the pod types ask for, and gives each pod type its request in that order.
func (m *Model) addRequests() {
	asked := map[corev1.ResourceName]bool{}
	for _, k := range m.podTypes {
		for name, amount := range k.Requests {
			if amount > 0 && !m.options.withoutResources {
				asked[name] = true
			}
		}
	}
	m.resources = slices.Sorted(maps.Keys(asked))
	for _, name := range m.resources {
		column := m.snapshot.free[name]
		if column == nil {
			column = make([]int64, len(m.snapshot.nodes))
		}
		m.columns = append(m.columns, column)
	}
	m.oneSize = true
	for _, k := range m.podTypes {
		for _, name := range m.resources {
			k.request = append(k.request, k.Requests[name])
		}
		m.oneSize = m.oneSize && slices.Equal(k.request, m.podTypes[0].request)
	}
}

// A resourceRounding rounds a node's free resources down without changing which pods fit, so that more nodes fall in one
// equivalence class. If every pod requests 500m, then 1100m and 1400m free both become 1000m.
type resourceRounding struct {
	// By resource: enough is the most that the pods could ever request of one node, and unit is the greatest common divisor
	// of their requests.
	enough, unit []int64
	requests     [][]int64
}

func (m *Model) roundingFor(v *labelView) resourceRounding {
	rounding := resourceRounding{enough: make([]int64, len(m.resources)), unit: make([]int64, len(m.resources))}
	for i, k := range m.podTypes {
		if !v.usable[i] {
			continue
		}
		for r, amount := range k.request {
			rounding.enough[r] = min(cluster.Unlimited, rounding.enough[r]+times(amount, k.perNode))
			rounding.unit[r] = gcd(rounding.unit[r], amount)
		}
		if !slices.ContainsFunc(rounding.requests, func(request []int64) bool { return slices.Equal(request, k.request) }) {
			rounding.requests = append(rounding.requests, k.request)
		}
	}
	return rounding
}

func (rounding *resourceRounding) round(room []int64) {
	for r := range room {
		room[r] = min(max(0, room[r]), rounding.enough[r])
	}
	if len(rounding.requests) == 1 {
		pods := int64(countFitting(room, rounding.requests[0]))
		for r := range room {
			room[r] = pods * rounding.requests[0][r]
		}
		return
	}
	if !slices.ContainsFunc(rounding.requests, func(request []int64) bool { return countFitting(room, request) > 0 }) {
		clear(room)
	}
	for r, unit := range rounding.unit {
		if unit > 0 {
			room[r] -= room[r] % unit
		}
	}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
