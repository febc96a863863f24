package cluster

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// CapacityTypeLabel says whether a node of Karpenter's is spot or on-demand.
const CapacityTypeLabel = "karpenter.sh/capacity-type"

// A Catalog is all that a Karpenter NodePool can launch: any of its types at any of its sites. That is commonly
// thousands of nodes, most of which differ only in labels that no pod reads.
type Catalog struct {
	// Types go from the smallest to the largest, and have only the labels that describe them. Keys lists those labels.
	Types []Offer
	Keys  []string
	// Sites have all else: one for each zone, capacity type and choice of the NodePool's own labels.
	Sites []Shape
	// AnyZone is set when the zones are unknown. Sites then lack one, and are in SomeZones, where other nodes
	// are, and in whichever zones the pods ask for.
	AnyZone   bool
	SomeZones []string
	// MinValues has the NodePool's minValues on labels of instance types.
	MinValues []MinValues
}

// MinValues asks that the instance types which suit a new node have at least Count values of the label Key among them.
type MinValues struct {
	Key   string
	Count int
}

// For returns the cluster as the given pods can tell it apart. A NodePool's offers give the instance type, its family
// and the like as Unknown, until pods that read them are named here. Where none does, it returns c itself.
func (c *Cluster) For(pods []*Pod) *Cluster {
	if !slices.ContainsFunc(c.Pools, func(pool *Pool) bool { return pool.Catalog != nil }) {
		return c
	}
	read, all := labelsReadByKarpenter(pods), slices.Concat(pods, c.DaemonSetPods())
	redrawn := map[*Pool]*Pool{}
	for _, pool := range c.Pools {
		if pool.Catalog != nil && pool.Catalog.dependsOn(read) {
			changed := *pool
			changed.Offers = pool.Catalog.Offers(all)
			redrawn[pool] = &changed
		}
	}
	if len(redrawn) == 0 {
		return c
	}
	changed := *c
	changed.Pools, changed.Nodes = slices.Clone(c.Pools), slices.Clone(c.Nodes)
	for i, pool := range c.Pools {
		if redrawn[pool] != nil {
			changed.Pools[i] = redrawn[pool]
		}
	}
	for i, node := range c.Nodes {
		if redrawn[node.Pool] != nil {
			changed.Nodes[i].Pool = redrawn[node.Pool]
		}
	}
	return &changed
}

// labelsReadByKarpenter is NodeLabelsRead with the keys of preferred node affinities, which Karpenter obeys if it can.
func labelsReadByKarpenter(pods []*Pod) map[string]bool {
	read := NodeLabelsRead(pods)
	for _, pod := range pods {
		if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
			for _, term := range affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
				for _, requirement := range term.Preference.MatchExpressions {
					read[requirement.Key] = true
				}
			}
		}
	}
	return read
}

func (c *Catalog) dependsOn(read map[string]bool) bool {
	return c.AnyZone && read[corev1.LabelTopologyZone] ||
		slices.ContainsFunc(c.Keys, func(key string) bool { return read[key] && key != corev1.LabelArchStable })
}

// Offers returns the nodes that the pods can tell apart, smallest first. Of types with the same room and the same
// values for the labels that the pods read, the first stands for all.
func (c *Catalog) Offers(pods []*Pod) []Offer {
	read := labelsReadByKarpenter(pods)
	read[corev1.LabelArchStable] = true
	var shown, hidden []string
	for _, key := range c.Keys {
		if read[key] {
			shown = append(shown, key)
		} else {
			hidden = append(hidden, key)
		}
	}
	sites := c.sites(pods, hidden)

	var offers []Offer
	shapes := map[string][]Shape{}
	identity := func(t Offer) string { return valuesOf(t.Labels, shown) + t.Allocatable.Key() + t.Capacity.Key() }
	for _, alike := range GroupBy(c.Types, identity) {
		offer, look := alike[0], valuesOf(alike[0].Labels, shown)
		var standsFor []map[string]string
		for _, t := range alike {
			standsFor = append(standsFor, t.Labels)
		}
		if shapes[look] == nil {
			shapes[look] = withLabels(sites, offer.Labels, shown)
		}
		for _, shape := range shapes[look] {
			shape.Allocatable = offer.Allocatable
			offers = append(offers, Offer{Shape: shape, Capacity: offer.Capacity, InstanceType: offer.InstanceType, StandsFor: standsFor})
		}
	}
	return offers
}

// sites returns the catalog's sites, each in a zone, and with the given labels unknown.
func (c *Catalog) sites(pods []*Pod, unknown []string) []Shape {
	sites := slices.Clone(c.Sites)
	for i := range sites {
		sites[i].Unknown = slices.Concat(sites[i].Unknown, unknown)
	}
	if !c.AnyZone {
		return sites
	}
	var zoned []Shape
	for _, zone := range AssumeZones(pods, c.SomeZones...) {
		zoned = append(zoned, withLabels(sites, map[string]string{corev1.LabelTopologyZone: zone}, []string{corev1.LabelTopologyZone})...)
	}
	return zoned
}

// withLabels returns copies of the shapes, with those of the labels that keys names.
func withLabels(shapes []Shape, labels map[string]string, keys []string) []Shape {
	shapes = slices.Clone(shapes)
	for i := range shapes {
		shapes[i].Labels = maps.Clone(shapes[i].Labels)
		for _, key := range keys {
			if value, ok := labels[key]; ok {
				shapes[i].Labels[key] = value
			}
		}
	}
	return shapes
}

func valuesOf(labels map[string]string, keys []string) string {
	var values strings.Builder
	for _, key := range keys {
		if value, ok := labels[key]; ok {
			values.WriteString("=" + value)
		}
		values.WriteByte(',')
	}
	return values.String()
}

// Key returns a text that is the same for equal resources, and only for those.
func (r Resources) Key() string {
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(r)) {
		key = append(append(key, name...), '=')
		key = append(strconv.AppendInt(key, r[name], 10), ',')
	}
	return string(key)
}
