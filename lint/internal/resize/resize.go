// Package resize makes changed copies of a cluster, to ask what would happen on another one.
//
// Pools are known by name, since each copy has pools of its own.
package resize

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// Size returns the number of nodes that a pool has.
func Size(c *cluster.Cluster, name string) int {
	size := 0
	for _, node := range c.Nodes {
		if inPool(node, name) {
			size++
		}
	}
	return size
}

func inPool(node cluster.Node, name string) bool { return node.Pool != nil && node.Pool.Name == name }

// Change returns a copy of c in which change has been made to a pool. change must replace the pool's maps and slices,
// and not write to them.
func Change(c *cluster.Cluster, name string, change func(*cluster.Pool)) *cluster.Cluster {
	changed, pool := detach(c, name)
	change(pool)
	return changed
}

// detach returns a copy of c with nodes of its own, and its own copy of a pool, which c must have.
func detach(c *cluster.Cluster, name string) (*cluster.Cluster, *cluster.Pool) {
	i := slices.IndexFunc(c.Pools, func(pool *cluster.Pool) bool { return pool.Name == name })
	changed, pool := *c, *c.Pools[i]
	changed.Pools, changed.Nodes = slices.Clone(c.Pools), slices.Clone(c.Nodes)
	changed.Pools[i] = &pool
	for j, node := range c.Nodes {
		if node.Pool == c.Pools[i] {
			changed.Nodes[j].Pool = &pool
		}
	}
	return &changed, &pool
}

// Count returns a copy of c in which a pool has count nodes. The last ones go first, with their pods. Each new one is
// the pool's first offer in the zone where the pool has fewest.
func Count(c *cluster.Cluster, name string, count int) *cluster.Cluster {
	changed, pool := detach(c, name)
	size, inZone, names := 0, map[string]int{}, make(map[string]bool, len(c.Nodes))
	changed.Nodes = slices.DeleteFunc(changed.Nodes, func(node cluster.Node) bool {
		if node.Pool == pool {
			if size == count {
				return true
			}
			size++
			inZone[zoneOf(node.Shape)]++
		}
		names[node.Name] = true
		return false
	})
	if len(changed.Nodes) < len(c.Nodes) {
		changed.Pods = slices.DeleteFunc(slices.Clone(c.Pods), func(pod cluster.BoundPod) bool { return !names[pod.Node] })
	}
	for number := size + 1; size < count && len(pool.Offers) > 0; number++ {
		nodeName := name + "-" + strconv.Itoa(number)
		if names[nodeName] {
			continue
		}
		offer := slices.MinFunc(pool.Offers, func(a, b cluster.Offer) int { return inZone[zoneOf(a.Shape)] - inZone[zoneOf(b.Shape)] })
		changed.Nodes = append(changed.Nodes, cluster.Node{
			Name: nodeName, Shape: Labelled(offer.Shape, corev1.LabelHostname, nodeName), Capacity: offer.Capacity, Pool: pool, At: pool.At,
		})
		size++
		inZone[zoneOf(offer.Shape)]++
	}
	return changed
}

// Reshape returns a copy of c in which a pool's nodes, and those that it could add, have been through reshape.
func Reshape(c *cluster.Cluster, name string, reshape func(cluster.Shape) cluster.Shape) *cluster.Cluster {
	changed, pool := detach(c, name)
	for i, node := range changed.Nodes {
		if node.Pool == pool {
			changed.Nodes[i].Shape = reshape(node.Shape)
		}
	}
	pool.Offers, pool.Catalog = slices.Clone(pool.Offers), nil // a catalog would draw the old offers again
	for i, offer := range pool.Offers {
		pool.Offers[i].Shape = reshape(offer.Shape)
	}
	return changed
}

// Offer returns a copy of c in which a pool offers, with one more value of a label such as the zone, what it offers
// with its first.
func Offer(c *cluster.Cluster, name, key, value string) *cluster.Cluster {
	return Change(c, name, func(pool *cluster.Pool) {
		// The sizes of one site share a map of labels, by which a snapshot groups them quickly. So do their copies.
		offers, copies := slices.Clone(pool.Offers), map[uintptr]map[string]string{}
		for _, offer := range pool.Offers {
			if offer.Labels[key] != pool.Offers[0].Labels[key] {
				continue
			}
			labels := reflect.ValueOf(offer.Labels).Pointer()
			if copies[labels] == nil {
				copies[labels] = with(offer.Labels, key, value)
			}
			offer.Labels = copies[labels]
			offers = append(offers, offer)
		}
		pool.Offers, pool.Catalog = offers, nil
	})
}

// Zones returns the zones in which a pool can have nodes, in the order of its offers.
func Zones(pool *cluster.Pool) []string {
	var zones []string
	for _, offer := range pool.Offers {
		if zone := zoneOf(offer.Shape); zone != "" && !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

// Labelled returns a copy of shape that has the label.
func Labelled(shape cluster.Shape, key, value string) cluster.Shape {
	shape.Labels = with(shape.Labels, key, value)
	return shape
}

// WithRoom returns a copy of shape that has the given amount of a resource.
func WithRoom(shape cluster.Shape, name corev1.ResourceName, amount int64) cluster.Shape {
	shape.Allocatable = with(shape.Allocatable, name, amount)
	return shape
}

func with[M ~map[K]V, K comparable, V any](m M, key K, value V) M {
	changed := make(M, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}

func zoneOf(shape cluster.Shape) string { return shape.Labels[corev1.LabelTopologyZone] }
