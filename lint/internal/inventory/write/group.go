package write

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
)

// A poolGrouping sorts a cluster's nodes into the pools of an Inventory.
type poolGrouping struct {
	equivalence cluster.NodeEquivalence
	pools       []format.Pool
	slots       map[string]poolSlot
	// renamed maps the names and hostnames that are dropped to the names that replace them. kept has those that stay.
	renamed map[string]string
	kept    map[string]bool
}

// A poolSlot says which written pool a node is in, and which of its nodes it is.
type poolSlot struct{ pool, index int }

// machineMade matches a node's name that holds an address or an ID. It changes with the machine, so no manifest has it.
var machineMade = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|\D)\d{1,3}([-.]\d{1,3}){3}($|\D)|^(gke|gk3|aks)-.+-.+|^i-[0-9a-f]{17}`)
})

func groupIntoPools(c *cluster.Cluster) *poolGrouping {
	f := &poolGrouping{equivalence: cluster.NewNodeEquivalence(c), slots: map[string]poolSlot{}, renamed: map[string]string{},
		kept: map[string]bool{}}
	members := map[*cluster.Pool][]*cluster.Node{}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		members[node.Pool] = append(members[node.Pool], node)
		f.kept[node.Name] = !machineMade().MatchString(node.Name)
	}
	names := cluster.NewPoolNames(c.Pools)
	for _, pool := range c.Pools {
		rest := members[pool]
		if pool.Catalog == nil {
			rest = f.addPool(pool, rest)
		}
		for _, nodes := range cluster.GroupBy(rest, f.groupKey) {
			offers := f.equivalence.Offers(nodes)
			spec := specOf(offers)
			spec.Name, spec.PartOf, spec.Cordoned = names.Fresh(pool.Name), pool.Name, nodes[0].Cordoned
			if hostname := f.ownHostname(nodes[0]); hostname != "" {
				spec.Labels[corev1.LabelHostname] = hostname
			}
			f.add(spec, groupByOffer(f.equivalence, offers, nodes))
		}
	}
	return f
}

// groupKey returns what the nodes of one written pool have in common.
func (f *poolGrouping) groupKey(node *cluster.Node) any {
	return [...]any{f.equivalence.KeyInAnyZone(node.Shape), cluster.RoughKey(countedCapacity(node.Shape, node.Capacity)), node.Cordoned,
		f.ownHostname(node)}
}

// ownHostname returns the node's hostname if that is not its name, and must be kept.
func (f *poolGrouping) ownHostname(node *cluster.Node) string {
	if hostname := node.Labels[corev1.LabelHostname]; hostname != node.Name && f.kept[node.Name] {
		return hostname
	}
	return ""
}

// addPool adds the pool itself, with the nodes that are like its offers, and returns the others.
func (f *poolGrouping) addPool(pool *cluster.Pool, nodes []*cluster.Node) (rest []*cluster.Node) {
	offered := map[string]bool{}
	for _, offer := range pool.Offers {
		offered[f.equivalence.Key(offer.Shape)] = true
	}
	var own []*cluster.Node
	for _, node := range nodes {
		if !node.Cordoned && f.ownHostname(node) == "" && offered[f.equivalence.Key(node.Shape)] {
			own = append(own, node)
		} else {
			rest = append(rest, node)
		}
	}
	spec := specOf(pool.Offers)
	spec.Name, spec.FargateSelectors = pool.Name, pool.Selectors
	if pool.Autoscaler != cluster.NoAutoscaler {
		spec.Max = new(max(len(nodes), cmp.Or(pool.Max, format.DefaultMaxNodes)))
	}
	f.add(spec, groupByOffer(f.equivalence, pool.Offers, own))
	return rest
}

// groupByOffer returns the nodes that are like each offer. Offers that repeat take turns.
func groupByOffer(like cluster.NodeEquivalence, offers []cluster.Offer, nodes []*cluster.Node) [][]*cluster.Node {
	turns := map[string][]int{}
	for i, offer := range offers {
		turns[like.Key(offer.Shape)] = append(turns[like.Key(offer.Shape)], i)
	}
	groups := make([][]*cluster.Node, len(offers))
	for _, node := range nodes {
		key := like.Key(node.Shape)
		next := turns[key][0]
		groups[next], turns[key] = append(groups[next], node), append(turns[key][1:], next)
	}
	return groups
}

// add gives a pool its nodes, which come by zone, in the order in which reading it will assign them.
func (f *poolGrouping) add(spec format.Pool, zones [][]*cluster.Node) {
	count, shares := 0, make([]int, len(zones))
	for i, nodes := range zones {
		count, shares[i] = count+len(nodes), len(nodes)
	}
	dealt := format.AssignZones(count, len(zones), shares)
	spec.Count = &count
	if !slices.Equal(dealt, format.AssignZones(count, len(zones), nil)) {
		spec.ZoneCounts = shares
	}
	plain := cluster.NodeNames(spec.Name, count)
	names := slices.Clone(plain)
	for i, zone := range dealt {
		node := zones[zone][0]
		zones[zone], f.slots[node.Name] = zones[zone][1:], poolSlot{len(f.pools), i}
		if f.kept[node.Name] || f.kept[plain[i]] {
			names[i] = node.Name
		} else {
			f.renamed[node.Name], f.renamed[node.Labels[corev1.LabelHostname]] = plain[i], plain[i]
		}
	}
	if !slices.Equal(names, plain) {
		spec.Names = names
	}
	f.pools = append(f.pools, spec)
}

// specOf returns the pool that has these offers, without its name and size. It states only what is not implied.
func specOf(offers []cluster.Offer) format.Pool {
	first := offers[0]
	spec := format.Pool{InstanceType: first.InstanceType, Labels: map[string]string{}, ZoneLabels: map[string][]string{}}
	implied := spec.ImpliedLabels()
	for key, value := range first.Labels {
		values := make([]string, len(offers))
		for i, offer := range offers {
			values[i] = offer.Labels[key]
		}
		switch usual, ok := implied[key]; {
		case key == corev1.LabelTopologyZone:
			spec.Zones = values
		case slices.Min(values) != slices.Max(values):
			spec.ZoneLabels[key] = values
		case !ok || value != usual:
			spec.Labels[key] = value
		}
	}
	// A label that the instance type implies is unknown only if the pool says so.
	_, hasType := first.Labels[corev1.LabelInstanceTypeStable]
	if !slices.Equal(first.Unknown, cluster.Unstated(cluster.DefaultUnknownLabels(), first.Labels)) || !hasType && spec.InstanceType != "" {
		spec.UnknownLabels = new(append([]string{}, first.Unknown...))
	}
	for _, t := range first.Taints {
		spec.Taints = append(spec.Taints, format.Taint(t))
	}
	setRoom(&spec, first)
	return spec
}

func setRoom(p *format.Pool, offer cluster.Offer) {
	// The number of pods comes first, since what AKS reserves depends on it.
	pods := cluster.Resources{corev1.ResourcePods: offer.Allocatable[corev1.ResourcePods]}
	p.Allocatable = cluster.Quantities(differing(pods, p.Room().Allocatable))
	maps.Copy(p.Allocatable, cluster.Quantities(differing(offer.Allocatable, p.Room().Allocatable)))
	if len(p.Allocatable) == 0 && p.InstanceType == "" {
		p.Allocatable = cluster.Quantities(pods)
	}
	p.Capacity = cluster.Quantities(differing(countedCapacity(offer.Shape, offer.Capacity), p.Room().Capacity))
}

// countedCapacity returns the capacity of a node of Karpenter's, whose limits count it. Nothing counts another's.
func countedCapacity(shape cluster.Shape, capacity cluster.Resources) cluster.Resources {
	if shape.Labels[cluster.NodePoolLabel] == "" {
		return nil
	}
	return capacity
}

func differing(amounts, from cluster.Resources) cluster.Resources {
	amounts = maps.Clone(amounts)
	maps.DeleteFunc(amounts, func(name corev1.ResourceName, amount int64) bool { return amount == from[name] })
	return amounts
}
