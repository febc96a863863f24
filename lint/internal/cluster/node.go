package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/render/manifest"
)

// A Shape is what the scheduler sees of a node, apart from its name. Its maps and slices may be shared.
type Shape struct {
	Labels map[string]string
	// Unknown lists the keys of labels that the node has, with values that the inventory does not give.
	Unknown []string
	Taints  []corev1.Taint
	// Allocatable is Unlimited for a resource that the inventory takes to be enough.
	Allocatable Resources
	// NoDaemonSets marks a node that takes no DaemonSet pod, as on Fargate.
	NoDaemonSets bool
}

// A Node exists. Its labels include its hostname.
type Node struct {
	Name string
	Shape
	// Cordoned nodes also have the taint that comes with it.
	Cordoned bool
	// Capacity is what the node counts toward its pool's Limits.
	Capacity Resources
	// Pool is nil for a node that belongs to none. Of an inventory's nodes, those that are alike are a pool.
	Pool *Pool
	At   manifest.Span
}

// An Autoscaler adds nodes to a pool.
type Autoscaler int

// The autoscalers. They differ in what they know of zones that have no node yet.
const (
	NoAutoscaler Autoscaler = iota
	ClusterAutoscaler
	Karpenter
)

// A Pool is a set of nodes that are made alike.
type Pool struct {
	Name       string
	Autoscaler Autoscaler
	// Offers are the nodes that could be added: one for each zone, instance type and set of labels. A pool with no
	// autoscaler has them too, so that a larger one can be tried.
	Offers []Offer
	// Catalog and Manifests are set for a Karpenter NodePool. They are what its Offers are drawn from, and the YAML of
	// the NodePool and its node class, trimmed.
	Catalog   *Catalog
	Manifests []string
	// Max is the most nodes that the autoscaler lets the pool have, or 0 if it does not count them.
	Max int
	// Limits bound the summed capacity of the pool's nodes, and Used is that of the nodes that exist.
	Limits, Used Resources
	// Selectors are those of Fargate profiles. The pool runs the pods that one of them selects, and no others.
	Selectors []FargateSelector
	// Weight orders pools: Karpenter tries the heaviest first.
	Weight int
	// At is the pool's declaration, and the others are those of its count, its max and its limits.
	At, CountAt, MaxAt manifest.Span
	LimitsAt           map[corev1.ResourceName]manifest.Span
}

// An Offer is a node that could be added to a pool. Its labels lack a hostname.
type Offer struct {
	Shape
	// Capacity is what the node counts toward the pool's Limits.
	Capacity Resources
	// InstanceType is empty unless the figures come from a vendor's table.
	InstanceType string
	// StandsFor is set for a NodePool's offer. It has the labels of each instance type that is as good as this one.
	StandsFor []map[string]string
}

// A FargateSelector selects pods by their namespace and labels, in which * and ? are wildcards.
type FargateSelector struct {
	Namespace string            `json:"namespace"`
	Labels    map[string]string `json:"labels,omitempty"`
}
