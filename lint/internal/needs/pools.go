package needs

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
	"github.com/speclint/speclint/lint/internal/workload"
)

// inPools sizes the inventory's pools. A pool that none of the pods may use stays as it is.
func (s *search) inPools() Answer {
	c := s.input.Cluster.For(s.pods())
	var pools []sizedPool
	choices := map[string][][]cluster.Offer{}
	for _, pool := range c.Pools {
		types, known := s.types[pool.Name]
		if !known {
			types = s.bestTypes(pool)
			s.types[pool.Name] = types
		}
		if len(types) == 0 {
			continue
		}
		// The answer is a number of nodes, so no autoscaler may add more.
		c = resize.Change(c, pool.Name, func(fixed *cluster.Pool) {
			*fixed = cluster.Pool{Name: pool.Name, At: pool.At, Offers: types[len(types)-1]}
			pools = append(pools, sizedPool{pool: fixed, floor: s.occupied(pool), start: s.neededByLesserGoals(pool)})
		})
		choices[pool.Name] = types
	}
	// Small nodes are given up first, since it takes fewer large ones.
	slices.SortStableFunc(pools, func(a, b sizedPool) int {
		return cmp.Compare(a.pool.Offers[0].Allocatable[corev1.ResourceCPU], b.pool.Offers[0].Allocatable[corev1.ResourceCPU])
	})
	answer := s.fewestNodes(c, pools)
	for _, p := range pools {
		if answer.Cluster != nil {
			answer.Cluster = s.smallestType(answer.Cluster, p, choices[p.pool.Name])
		}
	}
	return answer
}

// neededByLesserGoals returns the most nodes that a pool has in the answer to any goal that this one includes.
func (s *search) neededByLesserGoals(pool *cluster.Pool) int {
	most := 0
	for _, answer := range s.lesser {
		most = max(most, resize.Size(answer.Cluster, pool.Name))
	}
	return most
}

// bestTypes returns the pool's offers that suit the most pods, by instance type, the smallest first.
func (s *search) bestTypes(pool *cluster.Pool) [][]cluster.Offer {
	pods := s.pods()
	if pool.Catalog == nil {
		if slices.ContainsFunc(pool.Offers, func(offer cluster.Offer) bool {
			return slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return pod.MayUse(offer.Shape) })
		}) {
			return [][]cluster.Offer{pool.Offers}
		}
		return nil
	}
	var types [][]cluster.Offer
	best, read := 1, cluster.NodeLabelsRead(slices.Concat(pods, s.input.Cluster.DaemonSetPods()))
	for rest := pool.Offers; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(offer cluster.Offer) bool { return offer.InstanceType != rest[0].InstanceType })
		if end < 0 {
			end = len(rest)
		}
		offers := bestInEachZone(pods, read, rest[:end])
		if count := suited(pods, offers...); count > best {
			best, types = count, [][]cluster.Offer{offers}
		} else if count == best {
			types = append(types, offers)
		}
		rest = rest[end:]
	}
	return types
}

// bestInEachZone returns the offers that suit the most pods: on-demand ones, say, if the pods ask for that. They keep
// only the unknown labels that are read, since a NodePool has dozens, and the answer is to be printed.
func bestInEachZone(pods []*cluster.Pod, read map[string]bool, offers []cluster.Offer) []cluster.Offer {
	order, counts, seen := make([]int, len(offers)), make([]int, len(offers)), map[string]bool{}
	for i, offer := range offers {
		order[i], counts[i] = i, suited(pods, offer)
	}
	slices.SortStableFunc(order, func(a, b int) int { return counts[b] - counts[a] })
	var best []cluster.Offer
	for _, i := range order {
		offer := offers[i]
		if zone := offer.Labels[corev1.LabelTopologyZone]; !seen[zone] {
			offer.Unknown = slices.DeleteFunc(slices.Clone(offer.Unknown), func(key string) bool {
				return !read[key] && key != corev1.LabelTopologyRegion
			})
			offer.Shape = resize.Labelled(offer.Shape, corev1.LabelInstanceTypeStable, offer.InstanceType)
			seen[zone], best = true, append(best, offer)
		}
	}
	return best
}

// suited counts the pods that may use one of the offers, and fit on it.
func suited(pods []*cluster.Pod, offers ...cluster.Offer) int {
	count := 0
	for _, pod := range pods {
		if slices.ContainsFunc(offers, func(offer cluster.Offer) bool { return pod.Fits(offer.Shape) && pod.MayUse(offer.Shape) }) {
			count++
		}
	}
	return count
}

// smallestType makes a pool's new nodes of the smallest type on which their number is still enough.
func (s *search) smallestType(c *cluster.Cluster, d sizedPool, types [][]cluster.Offer) *cluster.Cluster {
	name := d.pool.Name
	size, kept := resize.Size(c, name), min(resize.Size(c, name), resize.Size(s.input.Cluster, name))
	ofType := func(i int) *cluster.Cluster {
		retyped := resize.Change(resize.Count(c, name, kept), name, func(pool *cluster.Pool) { pool.Offers = types[i] })
		return resize.Count(retyped, name, size)
	}
	if i, ok := resize.Least(0, len(types)-2, func(i int) bool { return s.meets(ofType(i)) }); ok {
		return ofType(i)
	}
	return c
}

// occupied returns how many of a pool's nodes must stay, up to the last that runs a pod of some other workload.
func (s *search) occupied(pool *cluster.Pool) int {
	busy := map[string]bool{}
	for _, pod := range s.input.Cluster.Pods {
		ours := slices.ContainsFunc(s.workloads, func(w *workload.Workload) bool { return w.Owns(pod) })
		busy[pod.Node] = busy[pod.Node] || !ours && pod.Owner.Kind != "DaemonSet"
	}
	size, floor := 0, 0
	for _, node := range s.input.Cluster.Nodes {
		if node.Pool != nil && node.Pool.Name == pool.Name {
			size++
			if busy[node.Name] {
				floor = size
			}
		}
	}
	return floor
}
