package cluster

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// DefaultLabels are on every node that does not say otherwise.
func DefaultLabels() map[string]string {
	return map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
}

// DefaultUnknownLabels are the labels that a pool's nodes are taken to have, whether or not it states them.
func DefaultUnknownLabels() []string {
	return []string{corev1.LabelInstanceTypeStable, corev1.LabelTopologyRegion}
}

// WithDefaultRoom fills in what a node has of the resources that every node has, where room leaves them out.
func WithDefaultRoom(room Resources) Resources {
	filled := Resources{
		corev1.ResourceCPU:              Unlimited,
		corev1.ResourceMemory:           Unlimited,
		corev1.ResourceEphemeralStorage: Unlimited,
		corev1.ResourcePods:             DefaultMaxPods,
	}
	maps.Copy(filled, room)
	return filled
}

// Unstated returns, sorted, those of the keys for which a node with these labels has no value.
func Unstated(keys []string, labels map[string]string) []string {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, stated := labels[key]
		return stated || key == corev1.LabelHostname
	})
	slices.Sort(keys)
	return slices.Compact(keys)
}

// NodeNames returns the names that a pool gives its nodes.
func NodeNames(pool string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = pool + "-" + strconv.Itoa(i+1)
	}
	return names
}

// NewNode returns the node that a pool gets when it takes up one of its offers.
func NewNode(name string, pool *Pool, offer Offer) Node {
	node := Node{Name: name, Shape: offer.Shape, Capacity: offer.Capacity, Pool: pool, At: pool.At}
	node.Labels = maps.Clone(offer.Labels)
	node.Labels[corev1.LabelHostname] = name
	return node
}

// DefaultMaxPods is the kubelet's own bound on a node's pods.
const DefaultMaxPods = 110

// WithoutCordon returns a copy of taints without the taint of a cordoned node.
func WithoutCordon(taints []corev1.Taint) []corev1.Taint {
	return slices.DeleteFunc(slices.Clone(taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
}
