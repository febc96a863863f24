package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Snapshot is a cluster's nodes with the pods that already run on them, like kube-scheduler's snapshot of its cache. It is
// safe for concurrent use, except for Occupy, which must be called on a Clone.
type Snapshot struct {
	cluster    *cluster.Cluster
	namespaces namespaces
	// nodes has the nodes that exist, and one for each offer of a pool that can grow.
	nodes  []node
	shapes int
	// free is what is left of each resource, by node.
	free map[corev1.ResourceName][]int64
	// unknown has the label keys whose values the inventory does not give.
	unknown        map[string]bool
	pools          []pool
	identicalNodes func() nodeSets

	existing *existingPodIndex
	evicted  map[*existingPods]bool
	daemons  []*existingPods // placed since the snapshot was made
}

type node struct {
	*cluster.Node
	// shape is a number that is the same for nodes that differ only in name and free resources.
	shape int
	// offer is set on a node that stands for those that an autoscaler could add.
	offer *cluster.Offer
	pool  int
	// cost is what such a node takes of each of its pool's limits.
	cost []int64
	// price orders the offers of a pool.
	price float64
	// like is the node whose existing pods this one has: itself, or for an added node the offer that it was made from.
	like int
}

// NewSnapshot builds the snapshot of a cluster: its nodes, the pods bound to them, then its DaemonSets.
func NewSnapshot(c *cluster.Cluster) *Snapshot {
	s := &Snapshot{cluster: c, free: map[corev1.ResourceName][]int64{}, unknown: map[string]bool{}, evicted: map[*existingPods]bool{}}
	for i := range c.Nodes {
		s.nodes = append(s.nodes, node{Node: &c.Nodes[i]})
	}
	s.addOffers()
	shapes, shapeOf := map[string]int{}, map[*cluster.Node]int{} // offers with the same labels share a Node
	for i := range s.nodes {
		n := &s.nodes[i]
		if _, ok := shapeOf[n.Node]; !ok {
			shapeOf[n.Node] = intern(shapes, shapeKey(n.Node))
			for _, key := range n.Unknown {
				s.unknown[key] = true
			}
		}
		n.like, n.shape = i, shapeOf[n.Node]
		allocatable := n.Allocatable
		if n.offer != nil {
			allocatable = n.offer.Allocatable
		}
		for name, amount := range allocatable {
			s.column(name)[i] = amount
		}
	}
	s.shapes = len(shapes)
	s.addExistingPods()
	s.regroupNodes(nil)
	return s
}

// shapeKey holds all that the filters read of a node, apart from its name and room.
func shapeKey(n *cluster.Node) string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(n.Labels)) {
		key.WriteString(name)
		if name != corev1.LabelHostname {
			key.WriteString("=" + n.Labels[name])
		}
		key.WriteByte(0)
	}
	for _, taint := range n.Taints {
		key.WriteString(taint.ToString() + "\x00")
	}
	fmt.Fprint(&key, n.Unknown, n.Cordoned, n.NoDaemonSets)
	return key.String()
}

// intern numbers keys in the order in which they are first seen.
func intern[K comparable](numbers map[K]int, key K) int {
	number, ok := numbers[key]
	if !ok {
		number = len(numbers)
		numbers[key] = number
	}
	return number
}

// Clone returns a snapshot that can be changed without changing s.
func (s *Snapshot) Clone() *Snapshot {
	clone, known := *s, s.identicalNodes()
	clone.identicalNodes = func() nodeSets { return known }
	clone.nodes, clone.daemons = slices.Clip(s.nodes), slices.Clip(s.daemons)
	clone.pools, clone.evicted = slices.Clone(s.pools), maps.Clone(s.evicted)
	clone.free = make(map[corev1.ResourceName][]int64, len(s.free))
	for name, column := range s.free {
		clone.free[name] = slices.Clone(column)
	}
	return &clone
}

// WithNamespaces returns a shallow copy of the snapshot that knows the labels of these namespaces.
func (s *Snapshot) WithNamespaces(labels map[string]map[string]string) *Snapshot {
	with := *s
	with.namespaces = labels
	return &with
}

func (s *Snapshot) column(name corev1.ResourceName) []int64 {
	if s.free[name] == nil {
		s.free[name] = make([]int64, len(s.nodes))
	}
	return s.free[name]
}

// left returns what is free of a resource on a node.
func (s *Snapshot) left(name corev1.ResourceName, node int) int64 {
	if column := s.free[name]; column != nil {
		return column[node]
	}
	return 0
}

// take subtracts the requests of so many pods from a node; a negative count gives them back.
func (s *Snapshot) take(node int, requests cluster.Resources, pods int64) {
	for name, amount := range requests {
		s.column(name)[node] -= amount * pods
	}
}

// knows reports whether the domains of a topology key are known. A constraint on any other key is left out.
func (s *Snapshot) knows(key string) bool {
	if s.cluster.Assumed {
		return key == corev1.LabelHostname || key == corev1.LabelTopologyZone
	}
	return !s.unknown[key]
}

// Zones lists the zones that have a node, or in which an autoscaler could add one.
func (s *Snapshot) Zones() []string {
	zones := map[string]bool{}
	for _, nodes := range s.identicalNodes().nodes {
		if zone, ok := s.nodes[nodes[0]].Labels[corev1.LabelTopologyZone]; ok && s.knows(corev1.LabelTopologyZone) {
			zones[zone] = true
		}
	}
	return slices.Sorted(maps.Keys(zones))
}

// A NodeUse is a node with what is requested of it.
type NodeUse struct {
	*cluster.Node
	// Number is the node's number in a Layout.
	Number    int
	Added     bool
	Requested cluster.Resources
}

// Nodes lists the nodes that exist, those that Occupy added among them.
func (s *Snapshot) Nodes() []NodeUse {
	var uses []NodeUse
	for i, n := range s.nodes {
		if n.offer != nil {
			continue
		}
		use := NodeUse{Node: n.Node, Number: i, Added: n.like != i, Requested: cluster.Resources{}}
		for name, amount := range n.Allocatable {
			use.Requested[name] = amount - s.left(name, i)
		}
		uses = append(uses, use)
	}
	return uses
}
