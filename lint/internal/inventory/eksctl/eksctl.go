// Package eksctl reads the node groups of eksctl's ClusterConfig.
package eksctl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/lint/internal/inventory/karpenter"
)

// A clusterConfig is the part of eksctl's ClusterConfig that describes nodes.
type clusterConfig struct {
	Metadata struct {
		Name   string `json:"name"`
		Region string `json:"region"`
	} `json:"metadata"`
	AvailabilityZones []string `json:"availabilityZones"`
	VPC               struct {
		Subnets struct {
			Private subnets `json:"private"`
			Public  subnets `json:"public"`
		} `json:"subnets"`
	} `json:"vpc"`
	NodeGroups        []nodeGroup `json:"nodeGroups"`
	ManagedNodeGroups []nodeGroup `json:"managedNodeGroups"`
	FargateProfiles   []struct {
		Selectors []cluster.FargateSelector `json:"selectors"`
	} `json:"fargateProfiles"`
	AutoModeConfig struct {
		Enabled   bool      `json:"enabled"`
		NodePools *[]string `json:"nodePools"`
	} `json:"autoModeConfig"`
}

// subnets are keyed by their zone, or else by a name.
type subnets map[string]struct {
	ID string `json:"id"`
	AZ string `json:"az"`
}

// A Cluster is what a ClusterConfig creates.
type Cluster struct {
	// Version is that of Kubernetes, or empty if the config states none.
	Version  string
	Groups   []Group
	AutoMode []karpenter.AutoModePool
}

// A Group is a node group, or Fargate, in the terms of an Inventory.
type Group struct {
	Spec format.Pool
	// Pool has only its name and its places in the file.
	Pool *cluster.Pool
}

// A builder makes a Cluster.
type builder struct {
	Cluster
	notes    *source.Notes
	maxNodes int
}

// Read returns what a ClusterConfig creates, and adds to notes what it had to assume. Fargate may grow to maxNodes.
func Read(o source.Object, notes *source.Notes, maxNodes int) (Cluster, error) {
	var config clusterConfig
	if err := o.DecodeTrimmed(&config); err != nil {
		return Cluster{}, err
	}
	b := &builder{notes: notes, maxNodes: maxNodes}
	if yamlfile.Lookup(o.Root, "metadata", "version") != nil {
		var written string // an unquoted 1.30 is not 1.3
		if o.At("metadata", "version").Decode(&written) == nil {
			b.Version = written
		}
	}
	var errs []error
	for i := range config.NodeGroups {
		errs = append(errs, b.addNodeGroup(&config, &config.NodeGroups[i], o.Part("nodeGroups", strconv.Itoa(i))))
	}
	for i := range config.ManagedNodeGroups {
		config.ManagedNodeGroups[i].managed = true
		errs = append(errs, b.addNodeGroup(&config, &config.ManagedNodeGroups[i], o.Part("managedNodeGroups", strconv.Itoa(i))))
	}
	if len(config.FargateProfiles) > 0 {
		b.addFargate(&config, o.Part("fargateProfiles"))
	}
	if config.AutoModeConfig.Enabled {
		b.enableAutoMode(&config, o.Part("autoModeConfig"))
	}
	return b.Cluster, cmp.Or(errs...)
}

func (b *builder) enableAutoMode(config *clusterConfig, at source.Object) {
	zones := b.zonesIn(config, &nodeGroup{PrivateNetworking: true}, at)
	for _, name := range []string{"general-purpose", "system"} {
		if enabled := config.AutoModeConfig.NodePools; enabled == nil || slices.Contains(*enabled, name) {
			b.AutoMode = append(b.AutoMode, karpenter.AutoModePool{Name: name, Zones: zones, At: at.Span("enabled")})
		}
	}
}

// zonesIn returns the zones of a node group, or with none, of the cluster.
func (b *builder) zonesIn(config *clusterConfig, group *nodeGroup, at source.Object) []string {
	if len(group.AvailabilityZones) > 0 {
		return group.AvailabilityZones
	}
	private, public := config.VPC.Subnets.Private, config.VPC.Subnets.Public
	zones := slices.Concat(private.zones(group.Subnets), public.zones(group.Subnets))
	if len(group.Subnets) == 0 {
		zones = public.zones(nil)
		if group.PrivateNetworking || len(zones) == 0 {
			zones = private.zones(nil)
		}
	}
	slices.Sort(zones)
	if len(zones) > 0 {
		return slices.Compact(zones)
	}
	if len(config.AvailabilityZones) > 0 {
		return config.AvailabilityZones
	}
	region := cmp.Or(config.Metadata.Region, "zone-")
	zones = []string{region + "a", region + "b", region + "c"}
	b.notes.Assume(at.Span(), at.ID.String(),
		"eksctl picks the zones, which are taken to be %s; set availabilityZones to say which they are", strings.Join(zones, ", "))
	return zones
}

// zones returns the zones of the subnets with the given names or IDs, or of all.
func (s subnets) zones(only []string) []string {
	var zones []string
	for name, subnet := range s {
		// A subnet with a name of its own and no az is in a zone that only AWS knows.
		isZone := len(name) > 2 && strings.Count(name, "-") >= 2 && name[len(name)-2] >= '0' && name[len(name)-2] <= '9'
		if (subnet.AZ != "" || isZone) && (len(only) == 0 || slices.Contains(only, name) || slices.Contains(only, subnet.ID)) {
			zones = append(zones, cmp.Or(subnet.AZ, name))
		}
	}
	return zones
}

// addFargate adds a pool that gives each pod that a profile selects a node of its own, up to Fargate's largest.
func (b *builder) addFargate(config *clusterConfig, at source.Object) {
	spec := format.Pool{
		Name: "fargate", Count: new(0), Max: new(b.maxNodes), Zones: b.zonesIn(config, &nodeGroup{PrivateNetworking: true}, at),
		Allocatable: cluster.Quantities(cluster.Resources{corev1.ResourceCPU: 16_000, corev1.ResourceMemory: 120 << 30,
			corev1.ResourcePods: 1}),
		Labels: map[string]string{cluster.ComputeTypeLabel: "fargate"},
		Taints: []format.Taint{format.Taint(cluster.FargateTaint())},
	}
	for _, profile := range config.FargateProfiles {
		spec.FargateSelectors = append(spec.FargateSelectors, profile.Selectors...)
	}
	pool := &cluster.Pool{Name: spec.Name, At: at.Span(), CountAt: at.Span(), MaxAt: at.Span()}
	b.Groups = append(b.Groups, Group{spec, pool})
}
