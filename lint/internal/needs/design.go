package needs

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
)

const (
	// More than the usual zones are tried only if those will not do. Few regions have more than mostZones.
	mostZones = 6
	// podsPerNode is the kubelet's default limit.
	podsPerNode = 110
)

// design makes up a cluster, with a pool for each way in which the pods select nodes.
func (s *search) design() Answer {
	var best *cluster.Cluster
	because := ""
	for zones := 1; zones <= cluster.UsualZones || best == nil && zones <= mostZones; zones++ {
		c := s.emptyPools(zones)
		pools := make([]sizedPool, len(c.Pools))
		for i, pool := range c.Pools {
			pools[i].pool = pool
		}
		// A pool with no labels of its own goes first, since its pods can run in the others.
		slices.SortStableFunc(pools, func(a, b sizedPool) int { return len(a.pool.Offers[0].Labels) - len(b.pool.Offers[0].Labels) })
		answer := s.fewestNodes(c, pools)
		if c := answer.Cluster; c != nil && (best == nil || len(c.Nodes) < len(best.Nodes)) {
			best, because = c, answer.Because
		}
	}
	if best == nil {
		return Answer{}
	}
	best.Pools = slices.DeleteFunc(slices.Clone(best.Pools), func(pool *cluster.Pool) bool { return resize.Size(best, pool.Name) == 0 })
	for _, pool := range best.Pools {
		for _, name := range s.requested() {
			best = s.leastRoom(best, pool.Name, name)
		}
	}
	return Answer{Cluster: best, Because: because}
}

// emptyPools returns the assumed cluster's pools, in a number of zones, with no node and no autoscaler.
func (s *search) emptyPools(zones int) *cluster.Cluster {
	pods, c := s.pods(), &cluster.Cluster{}
	assumedZones := cluster.AssumeZones(pods)
	for i, assumed := range cluster.Assume(pods).Pools {
		name := "workers"
		if i > 0 {
			name += fmt.Sprint(i + 1)
		}
		names := resize.Zones(assumed)
		if len(names) == len(assumedZones) { // the pods leave this pool free
			for letter := 'a'; len(names) < zones; letter++ {
				if zone := "zone-" + string(letter); !slices.Contains(names, zone) {
					names = append(names, zone)
				}
			}
		}
		names = names[:min(zones, len(names))]
		c.Pools = append(c.Pools, poolsLike(assumed.Offers[0].Shape, name, names, ownTopologyKeys(pods, assumed.Offers[0].Shape))...)
	}
	return c
}

// poolsLike returns a pool of the shape in the zones. A pool's nodes have the same labels, so if there are further
// topology keys, such as a rack, there is a pool for each zone, and each is a domain of those keys too.
func poolsLike(shape cluster.Shape, name string, zones, keys []string) []*cluster.Pool {
	shape = resize.WithRoom(shape, corev1.ResourcePods, podsPerNode)
	shape.Unknown = slices.DeleteFunc(slices.Clone(shape.Unknown), func(key string) bool { return slices.Contains(keys, key) })
	var pools []*cluster.Pool
	for i, zone := range zones {
		if len(keys) > 0 {
			pools = append(pools, &cluster.Pool{Name: name + "-" + zone})
		} else if i == 0 {
			pools = append(pools, &cluster.Pool{Name: name})
		}
		inZone := resize.Labelled(shape, corev1.LabelTopologyZone, zone)
		for _, key := range keys {
			inZone = resize.Labelled(inZone, key, fmt.Sprintf("domain-%d", i+1))
		}
		last := pools[len(pools)-1]
		last.Offers = append(last.Offers, cluster.Offer{Shape: inZone})
	}
	return pools
}

// ownTopologyKeys returns the keys by which the pods make domains, and which a node of the shape would not have.
func ownTopologyKeys(pods []*cluster.Pod, shape cluster.Shape) []string {
	keys := map[string]bool{}
	for _, pod := range pods {
		for _, key := range pod.TopologyKeys() {
			if _, has := shape.Labels[key]; !has && key != corev1.LabelHostname && key != corev1.LabelTopologyRegion {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// requested returns cpu, memory and whatever else a pod asks for.
func (s *search) requested() []corev1.ResourceName {
	names := map[corev1.ResourceName]bool{corev1.ResourceCPU: true, corev1.ResourceMemory: true}
	for _, pod := range s.pods() {
		for name := range pod.Requests {
			names[name] = true
		}
	}
	delete(names, corev1.ResourcePods)
	return slices.Sorted(maps.Keys(names))
}

// leastRoom gives a pool's nodes the least round amount of a resource with which the goal is still met.
func (s *search) leastRoom(c *cluster.Cluster, pool string, name corev1.ResourceName) *cluster.Cluster {
	// A node is not made smaller than these, nor sized more finely.
	step := map[corev1.ResourceName]int64{
		corev1.ResourceCPU: 100, corev1.ResourceMemory: 128 << 20, corev1.ResourceEphemeralStorage: 1 << 30,
	}[name]
	first := 1
	if step == 0 {
		first, step = 0, 1
	}
	var largest int64
	for _, pod := range s.pods() {
		largest = max(largest, pod.Requests[name])
	}
	sized := func(steps int) *cluster.Cluster {
		return resize.Reshape(c, pool, func(shape cluster.Shape) cluster.Shape { return resize.WithRoom(shape, name, int64(steps)*step) })
	}
	last := int(min(largest, cluster.Unlimited/podsPerNode)*podsPerNode/step) + 1
	if steps, ok := resize.Least(first, last, func(n int) bool { return s.meets(sized(n)) }); ok {
		return sized(steps)
	}
	return c
}
