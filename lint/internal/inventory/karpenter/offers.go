package karpenter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// An Inventory is Karpenter's objects, with what they depend on in the rest of the inventory.
type Inventory struct {
	*cluster.Cluster
	NodePools   []*NodePool
	NodeClasses map[source.Identity]*NodeClass
	// DeclaredZones are the zones of the pools that are not Karpenter's, whether or not they have nodes.
	DeclaredZones []string
	MaxNodes      int
	Notes         *source.Notes
}

// AddOffers works out what each NodePool can launch, which depends on its node class and on the zones of other nodes.
func (inv *Inventory) AddOffers() error {
	described := map[string]*typeLabels{}
	for _, np := range inv.NodePools {
		cloud, prefix, known := np.provider()
		if !known {
			inv.Notes.Assume(np.Pool.At, np.String(), "speclint has no instance types for this node class, so those of AWS stand in")
		}
		if described[prefix] == nil {
			described[prefix] = describeTypes(cloud, prefix)
		}
		class := inv.classOf(np, cloud, prefix)
		types, err := inv.typesOf(np, described[prefix], class)
		if err != nil {
			return err
		}
		catalog := &cluster.Catalog{Types: types, Keys: described[prefix].keys}
		for _, r := range np.Spec.Template.Spec.Requirements {
			if key := stableKey(r.Key); r.MinValues > 1 && slices.Contains(catalog.Keys, key) {
				catalog.MinValues = append(catalog.MinValues, cluster.MinValues{Key: key, Count: r.MinValues})
			}
		}
		zones, complete := inv.zonesOf(np, class)
		if !complete {
			catalog.AnyZone, catalog.SomeZones = true, zones
		}
		catalog.Sites = np.sites(described[prefix], class, zones, complete)
		if len(catalog.Sites) == 0 {
			return source.ErrorAt(np.requirementsAt, "%s can launch no node, since its requirements and labels contradict each other", np)
		}
		np.Pool.Catalog, np.Pool.Offers = catalog, catalog.Offers(inv.DaemonSetPods())
		if err := inv.addStaticNodes(np); err != nil {
			return err
		}
	}
	return nil
}

// typeLabels has the labels of all of a provider's types, from the smallest type to the largest. NodePools share them.
type typeLabels struct {
	cloud  instance.Cloud
	prefix string
	types  []*instance.Type
	labels []map[string]string
	keys   []string
}

func describeTypes(cloud instance.Cloud, prefix string) *typeLabels {
	d := &typeLabels{cloud: cloud, prefix: prefix, types: slices.Clone(instance.All(cloud))}
	slices.SortStableFunc(d.types, func(a, b *instance.Type) int {
		return cmp.Or(cmp.Compare(a.CPUs, b.CPUs), cmp.Compare(a.MemoryMiB, b.MemoryMiB))
	})
	keys := map[string]string{}
	for _, t := range d.types {
		labels := t.KarpenterLabels(prefix)
		d.labels = append(d.labels, labels)
		maps.Copy(keys, labels)
	}
	d.keys = slices.Sorted(maps.Keys(keys))
	return d
}

// typesOf returns the types that meet the NodePool's requirements.
func (inv *Inventory) typesOf(np *NodePool, all *typeLabels, class *NodeClass) ([]cluster.Offer, error) {
	names, _ := np.wanted.Listed(corev1.LabelInstanceTypeStable)
	for _, name := range names {
		if t := instance.Find(name); t == nil || t.Name != name {
			return nil, source.UnknownType(np.requirementsAt, name, "describe these nodes as a pool of a kind: Inventory, with allocatable")
		}
	}
	keys := slices.DeleteFunc(np.wanted.Keys(), func(key string) bool { return !slices.Contains(all.keys, key) })
	settings := inv.settingsOf(np, class)
	var types []cluster.Offer
	for i, t := range all.types {
		refuses := func(key string) bool {
			value, present := all.labels[i][key]
			return present && !np.wanted.Allows(key, value) || !present && !np.wanted.AllowsAbsent(key)
		}
		if !slices.ContainsFunc(keys, refuses) {
			offer := cluster.Offer{Shape: cluster.Shape{Labels: all.labels[i]}, InstanceType: t.Name}
			offer.Capacity, offer.Allocatable = t.Room(settings)
			types = append(types, offer)
		}
	}
	if len(types) == 0 {
		return nil, source.ErrorAt(np.requirementsAt,
			"no instance type that speclint knows meets what %s requires of %s; if one exists, "+
				"describe it as a pool of a kind: Inventory, with allocatable",
			np, strings.Join(keys, ", "))
	}
	return types, nil
}

// sites returns a shape for each choice of the labels that do not come with the type. They have a zone only if the
// given ones are all that there are.
func (np *NodePool) sites(all *typeLabels, class *NodeClass, zones []string, complete bool) (sites []cluster.Shape) {
	choices, unknown := map[string][]string{}, providerLabels(all)
	for _, key := range np.wanted.Keys() {
		_, listed := np.wanted.Listed(key)
		switch {
		case slices.Contains(all.keys, key):
		case listed:
			choices[key] = np.wanted.Named(key)
		case len(np.wanted.Example(key)) > 0:
			// Karpenter gives such a label whichever value the pod asks for.
			unknown = append(unknown, key)
		}
	}
	choices[cluster.NodePoolLabel] = []string{np.Pool.Name}
	choices[corev1.LabelOSStable] = np.wanted.Among(corev1.LabelOSStable, class.os())
	choices[cluster.CapacityTypeLabel] = np.wanted.Among(cluster.CapacityTypeLabel, "on-demand", "spot")
	choices[corev1.LabelTopologyZone] = zones
	if !complete {
		delete(choices, corev1.LabelTopologyZone)
	}
	for _, labels := range cluster.Combinations(choices) {
		if all.prefix == instance.EKSAutoMode {
			labels[cluster.ComputeTypeLabel] = "auto"
		}
		if zone, ok := labels[corev1.LabelTopologyZone]; ok {
			labels[corev1.LabelFailureDomainBetaZone], labels[storageZoneLabel(all.cloud)] = zone, zone
		}
		labels["beta.kubernetes.io/os"] = labels[corev1.LabelOSStable]
		sites = append(sites, cluster.Shape{Labels: labels, Unknown: cluster.Unstated(unknown, labels),
			Taints: np.Spec.Template.Spec.Taints})
	}
	return sites
}

// storageZoneLabel returns the label by which the cloud's volumes name their zone.
func storageZoneLabel(cloud instance.Cloud) string {
	return [...]string{instance.AWS: cluster.EBSZoneLabel, instance.GCP: "topology.gke.io/zone",
		instance.Azure: "topology.disk.csi.azure.com/zone"}[cloud]
}

// providerLabels returns the labels that a launched node has, whose values speclint may not know.
func providerLabels(all *typeLabels) []string {
	keys := append(slices.Collect(maps.Keys(cluster.BetaLabels())), corev1.LabelTopologyRegion, storageZoneLabel(all.cloud),
		"karpenter.sh/registered", "karpenter.sh/initialized")
	switch all.cloud {
	case instance.AWS:
		return append(keys, cluster.ZoneIDLabel, "karpenter.k8s.aws/ec2nodeclass", all.prefix+"tenancy",
			all.prefix+"nitro-enclaves-supported")
	case instance.Azure:
		return append(keys, "kubernetes.azure.com/cluster", "kubernetes.azure.com/mode", "kubernetes.azure.com/os-sku",
			"kubernetes.azure.com/scalesetpriority",
			all.prefix+"networking-accelerated", all.prefix+"storage-premium-capable", all.prefix+"storage-ephemeralos-maxsize")
	}
	return keys
}

// zonesOf returns the zones that a NodePool launches in, and whether those are all. They are really those of the node
// class's subnets, which only its status gives. That other nodes are in fewer zones than usual does not confine it.
func (inv *Inventory) zonesOf(np *NodePool, class *NodeClass) (zones []string, complete bool) {
	const key = corev1.LabelTopologyZone
	subnets := class.zones()
	if _, listed := np.wanted.Listed(key); listed || len(subnets) > 0 {
		return slices.DeleteFunc(np.wanted.Among(key, subnets...),
			func(zone string) bool { return len(subnets) > 0 && !slices.Contains(subnets, zone) }), true
	}
	seen := map[string]bool{}
	for _, node := range inv.Nodes {
		seen[node.Labels[key]] = true
	}
	for _, zone := range inv.DeclaredZones {
		seen[zone] = true
	}
	for _, other := range inv.NodePools {
		for _, zone := range other.wanted.Named(key) {
			seen[zone] = true
		}
	}
	delete(seen, "")
	zones = np.wanted.Filter(key, slices.Sorted(maps.Keys(seen)))
	taken := "three are assumed"
	complete = len(seen) >= cluster.UsualZones && len(zones) > 0
	if complete {
		taken = "they are taken to be those of the other nodes: " + strings.Join(zones, ", ")
	} else if len(zones) > 0 {
		taken += ", among them " + strings.Join(zones, " and ")
	}
	inv.Notes.Assume(np.requirementsAt, np.String(), "no requirement on %s gives the zones, so %s", key, taken)
	return zones, complete
}

// addStaticNodes makes the nodes of a NodePool that has replicas, unless the inventory lists them.
func (inv *Inventory) addStaticNodes(np *NodePool) error {
	if np.Spec.Replicas == nil || slices.ContainsFunc(inv.Nodes, func(node cluster.Node) bool { return node.Pool == np.Pool }) {
		return nil
	}
	count, offers := *np.Spec.Replicas, np.Pool.Offers
	if err := source.CheckNodeCount(len(inv.Nodes)+min(count, inv.MaxNodes+1), inv.MaxNodes, np.Pool.CountAt); err != nil {
		return err
	}
	smallest := cluster.GroupBy(offers, func(offer cluster.Offer) string { return offer.InstanceType })[0]
	if len(smallest) < len(offers) {
		inv.Notes.Assume(np.Pool.CountAt, np.String(),
			"its replicas are taken to be of its smallest type, %s; add its Nodes to say what they are", smallest[0].InstanceType)
	}
	zones := cluster.GroupBy(smallest, func(offer cluster.Offer) string { return offer.Labels[corev1.LabelTopologyZone] })
	for i, name := range cluster.NodeNames(np.Pool.Name, count) {
		inv.Nodes = append(inv.Nodes, cluster.NewNode(name, np.Pool, zones[i%len(zones)][0]))
	}
	return nil
}
