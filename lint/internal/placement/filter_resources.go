package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// plenty is more pods than any workload has. Counts of pods stop there, so that sums of them cannot overflow.
const plenty = 1 << 30

// times multiplies an amount of a resource, and stops at Unlimited.
func times(amount int64, n int) int64 {
	if n > 0 && amount > cluster.Unlimited/int64(n) {
		return cluster.Unlimited
	}
	return amount * int64(n)
}

// roomFor returns how many pods with these requests a node has room for.
func (b *Snapshot) roomFor(requests cluster.Resources, node int) int {
	pods := int64(plenty)
	for name, amount := range requests {
		if amount > 0 {
			pods = min(pods, max(0, b.left(name, node))/amount)
		}
	}
	return int(pods)
}

// capacity returns how many pods with this request fit in room.
func capacity(room, request []int64) int {
	pods := int64(plenty)
	for r, amount := range request {
		if amount > 0 {
			pods = min(pods, max(0, room[r])/amount)
		}
	}
	return int(pods)
}

// addRequests numbers the resources that the kinds ask for, and gives each kind its request in that order.
func (m *Model) addRequests() {
	asked := map[corev1.ResourceName]bool{}
	for _, k := range m.kinds {
		for name, amount := range k.Requests {
			if amount > 0 {
				asked[name] = true
			}
		}
	}
	m.resources = slices.Sorted(maps.Keys(asked))
	m.oneSize = true
	for _, k := range m.kinds {
		for _, name := range m.resources {
			k.request = append(k.request, k.Requests[name])
		}
		m.oneSize = m.oneSize && slices.Equal(k.request, m.kinds[0].request)
	}
}

// A gauge rounds a node's free resources down to what the kinds can tell apart, so that more nodes fall in one class.
type gauge struct {
	// enough is the most that the kinds could ask of one node, and unit what each of their requests is a multiple of.
	enough, unit []int64
	requests     [][]int64
}

func (m *Model) gaugeFor(v *view) gauge {
	g := gauge{enough: make([]int64, len(m.resources)), unit: make([]int64, len(m.resources))}
	for i, k := range m.kinds {
		if !v.usable[i] {
			continue
		}
		for r, amount := range k.request {
			g.enough[r] = min(cluster.Unlimited, g.enough[r]+times(amount, k.perNode))
			g.unit[r] = gcd(g.unit[r], amount)
		}
		if !slices.ContainsFunc(g.requests, func(request []int64) bool { return slices.Equal(request, k.request) }) {
			g.requests = append(g.requests, k.request)
		}
	}
	return g
}

func (g *gauge) round(room []int64) {
	for r := range room {
		room[r] = min(max(0, room[r]), g.enough[r])
	}
	if len(g.requests) == 1 {
		pods := int64(capacity(room, g.requests[0]))
		for r := range room {
			room[r] = pods * g.requests[0][r]
		}
		return
	}
	if !slices.ContainsFunc(g.requests, func(request []int64) bool { return capacity(room, request) > 0 }) {
		clear(room)
	}
	for r, unit := range g.unit {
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
