package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Snapshot is a cluster with what already runs on it. It is safe for concurrent use but for Occupy, which is for a Clone.
type Snapshot struct {
	cluster    *cluster.Cluster
	namespaces namespaces
	// nodes has the nodes that exist, and one for each offer of a pool that can grow.
	nodes  []node
	shapes int
	// free is what is left of each resource, by node.
	free map[corev1.ResourceName][]int64
	// unknown has the label keys whose values the inventory does not give.
	unknown map[string]bool
	pools   []pool
	batches func() batches

	residents *residents
	evicted   map[*resident]bool
	daemons   []*resident // placed since the board was made
}

type node struct {
	*cluster.Node
	// shape is the same for nodes that differ in nothing but name and room.
	shape int
	// offer is set on a node that stands for those that an autoscaler could add.
	offer *cluster.Offer
	pool  int
	// cost is what such a node takes of each of its pool's limits.
	cost []int64
	// like is the node whose residents this one has: itself, or the offer that it was made from.
	like int
}

// NewSnapshot lays out a cluster: its nodes, the pods bound to them, then its DaemonSets.
func NewSnapshot(c *cluster.Cluster) *Snapshot {
	b := &Snapshot{cluster: c, free: map[corev1.ResourceName][]int64{}, unknown: map[string]bool{}, evicted: map[*resident]bool{}}
	for i := range c.Nodes {
		b.nodes = append(b.nodes, node{Node: &c.Nodes[i]})
	}
	b.addOffers()
	shapes := map[string]int{}
	for i := range b.nodes {
		n := &b.nodes[i]
		n.like, n.shape = i, intern(shapes, shapeKey(n.Node))
		for name, amount := range n.Allocatable {
			b.column(name)[i] = amount
		}
		for _, key := range n.Unknown {
			b.unknown[key] = true
		}
	}
	b.shapes = len(shapes)
	b.addResidents()
	b.rebatch(nil)
	return b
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

// Clone returns a board that can be changed without changing b.
func (b *Snapshot) Clone() *Snapshot {
	clone, known := *b, b.batches()
	clone.batches = func() batches { return known }
	clone.nodes, clone.daemons = slices.Clip(b.nodes), slices.Clip(b.daemons)
	clone.pools, clone.evicted = slices.Clone(b.pools), maps.Clone(b.evicted)
	clone.free = make(map[corev1.ResourceName][]int64, len(b.free))
	for name, column := range b.free {
		clone.free[name] = slices.Clone(column)
	}
	return &clone
}

// WithNamespaces returns the board with the labels of these namespaces. It is not a Clone.
func (b *Snapshot) WithNamespaces(labels map[string]map[string]string) *Snapshot {
	with := *b
	with.namespaces = labels
	return &with
}

func (b *Snapshot) column(name corev1.ResourceName) []int64 {
	if b.free[name] == nil {
		b.free[name] = make([]int64, len(b.nodes))
	}
	return b.free[name]
}

// left returns what is free of a resource on a node.
func (b *Snapshot) left(name corev1.ResourceName, node int) int64 {
	if column := b.free[name]; column != nil {
		return column[node]
	}
	return 0
}

// take subtracts the requests of so many pods from a node; a negative count gives them back.
func (b *Snapshot) take(node int, requests cluster.Resources, pods int64) {
	for name, amount := range requests {
		b.column(name)[node] -= amount * pods
	}
}

// knows reports whether the domains of a topology key are known. A constraint on any other key is left out.
func (b *Snapshot) knows(key string) bool {
	if b.cluster.Assumed {
		return key == corev1.LabelHostname || key == corev1.LabelTopologyZone
	}
	return !b.unknown[key]
}

// Zones lists the zones that have a node, or in which an autoscaler could add one.
func (b *Snapshot) Zones() []string {
	zones := map[string]bool{}
	for _, nodes := range b.batches().nodes {
		if zone, ok := b.nodes[nodes[0]].Labels[corev1.LabelTopologyZone]; ok && b.knows(corev1.LabelTopologyZone) {
			zones[zone] = true
		}
	}
	return slices.Sorted(maps.Keys(zones))
}

// A NodeUse is a node with what is requested of it.
type NodeUse struct {
	*cluster.Node
	// Number is the node's in a Layout.
	Number    int
	Added     bool
	Requested cluster.Resources
}

// Nodes lists the nodes that exist, those that Occupy added among them.
func (b *Snapshot) Nodes() []NodeUse {
	var uses []NodeUse
	for i, n := range b.nodes {
		if n.offer != nil {
			continue
		}
		use := NodeUse{Node: n.Node, Number: i, Added: n.like != i, Requested: cluster.Resources{}}
		for name, amount := range n.Allocatable {
			use.Requested[name] = amount - b.left(name, i)
		}
		uses = append(uses, use)
	}
	return uses
}
