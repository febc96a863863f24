package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// A NodeEquivalence tells which of a cluster's nodes the scheduler cannot tell apart.
type NodeEquivalence struct {
	// zonal has the labels that say no more than the zone does, such as a storage driver's own name for it.
	zonal map[string]bool
	// read has the labels that the inventory's own pods select by.
	read map[string]bool
}

// NewNodeEquivalence looks at the nodes of a cluster, and at the labels that its pods select by.
func NewNodeEquivalence(c *Cluster) NodeEquivalence {
	pods, seen := c.DaemonSetPods(), map[*corev1.PodSpec]bool{}
	for _, pod := range c.Pods {
		if !seen[pod.Spec] {
			pods, seen[pod.Spec] = append(pods, pod.Pod), true
		}
	}
	return NodeEquivalence{zonal: zonalLabels(c.Nodes), read: NodeLabelsRead(pods)}
}

// zonalLabels returns the labels that are named for a zone and have one value in each.
func zonalLabels(nodes []Node) map[string]bool {
	zonal, values := map[string]bool{}, map[[2]string]string{}
	for _, node := range nodes {
		zone, zoned := node.Labels[corev1.LabelTopologyZone]
		for key, value := range node.Labels {
			if !zoned || !strings.Contains(key, "zone") {
				continue
			}
			earlier, seen := values[[2]string{key, zone}]
			soFar, known := zonal[key]
			zonal[key], values[[2]string{key, zone}] = (soFar || !known) && (!seen || earlier == value), value
		}
	}
	return zonal
}

// affectsScheduling is false for a label that holds an ID, a hash or the version of an image, unless a pod selects by
// it.
func (l NodeEquivalence) affectsScheduling(key string) bool {
	switch key {
	case corev1.LabelHostname:
		return false
	case "alpha.eksctl.io/instance-id", "k8s.io/cloud-provider-aws", "eks.amazonaws.com/nodegroup-image",
		"eks.amazonaws.com/sourceLaunchTemplateId", "eks.amazonaws.com/sourceLaunchTemplateVersion",
		"karpenter.sh/do-not-sync-taints", "karpenter.k8s.aws/instance-ami-id", "doks.digitalocean.com/node-id",
		"doks.digitalocean.com/node-pool-id",
		"kubernetes.azure.com/node-image-version", "kubernetes.azure.com/consolidated-additional-properties",
		"kubernetes.azure.com/kubelet-identity-client-id", "kubernetes.azure.com/network-subscription",
		"kubernetes.azure.com/nodenetwork-vnetguid",
		"k3s.io/hostname", "k3s.io/internal-ip", "k3s.io/external-ip", "rke.cattle.io/machine", "nvidia.com/gfd.timestamp":
		return l.read[key]
	}
	return true
}

// KeyInAnyZone returns a text that is the same for shapes that differ at most in their zone.
func (l NodeEquivalence) KeyInAnyZone(shape Shape) string {
	_, zoned := shape.Labels[corev1.LabelTopologyZone]
	return l.describe(shape, zoned)
}

// Key returns a text that is the same for shapes that are alike.
func (l NodeEquivalence) Key(shape Shape) string { return l.describe(shape, false) }

func (l NodeEquivalence) describe(shape Shape, anyZone bool) string {
	parts := slices.Clone(shape.Unknown)
	for key, value := range shape.Labels {
		if anyZone && l.zonal[key] {
			value = ""
		}
		if l.affectsScheduling(key) {
			parts = append(parts, key+"="+value)
		}
	}
	for _, t := range WithoutCordon(shape.Taints) {
		parts = append(parts, "taint "+t.ToString())
	}
	slices.Sort(parts)
	return strings.Join(parts, " ") + RoughKey(shape.Allocatable)
}

// Offers returns, for each zone that the nodes are in, one more node like them. The zone with the most nodes comes
// first.
func (l NodeEquivalence) Offers(nodes []*Node) []Offer {
	room := maps.Clone(nodes[0].Allocatable)
	for _, node := range nodes {
		for name, amount := range node.Allocatable {
			room[name] = min(room[name], amount)
		}
	}
	zoneOf := func(node *Node) string { return node.Labels[corev1.LabelTopologyZone] }
	zones := GroupBy(nodes, zoneOf)
	slices.SortFunc(zones, func(a, b []*Node) int { return cmp.Or(len(b)-len(a), cmp.Compare(zoneOf(a[0]), zoneOf(b[0]))) })
	offers := make([]Offer, len(zones))
	for i, zone := range zones {
		shape := zone[0].Shape
		shape.Labels, shape.Taints, shape.Allocatable = maps.Clone(shape.Labels), WithoutCordon(shape.Taints), room
		maps.DeleteFunc(shape.Labels, func(key, _ string) bool { return !l.affectsScheduling(key) })
		offers[i] = Offer{Shape: shape, Capacity: nodes[0].Capacity}
	}
	return offers
}

// GroupBy returns the items that have each key, in the order in which the keys first occur.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// PoolNames hands out names that no pool has. It counts the times that each was asked for.
type PoolNames map[string]int

// NewPoolNames starts with the names of the given pools taken.
func NewPoolNames(pools []*Pool) PoolNames {
	names := PoolNames{}
	for _, pool := range pools {
		names[pool.Name] = 1
	}
	return names
}

// Fresh returns base, with a number after it if that name is taken.
func (n PoolNames) Fresh(base string) string {
	const longest = 50 // leaves room in a label's value for the numbers of the pool and its node
	base = strings.TrimRight(base[:min(len(base), longest)], "-_.")
	name := base
	for n[name] > 0 {
		n[base]++
		name = base + "." + strconv.Itoa(n[base])
	}
	n[name] = 1
	return name
}
