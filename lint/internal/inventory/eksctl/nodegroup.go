package eksctl

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// A nodeGroup is one of eksctl's node groups, managed or not.
type nodeGroup struct {
	Name                  string   `json:"name"`
	AMIFamily             string   `json:"amiFamily"`
	AMI                   string   `json:"ami"`
	InstanceType          string   `json:"instanceType"`
	InstanceTypes         []string `json:"instanceTypes"`
	InstancesDistribution struct {
		InstanceTypes []string `json:"instanceTypes"`
	} `json:"instancesDistribution"`
	InstanceSelector *instanceSelector `json:"instanceSelector"`
	LaunchTemplate   *struct{}         `json:"launchTemplate"`
	Spot             bool              `json:"spot"`

	DesiredCapacity *int `json:"desiredCapacity"`
	MinSize         *int `json:"minSize"`
	MaxSize         *int `json:"maxSize"`

	AvailabilityZones []string `json:"availabilityZones"`
	Subnets           []string `json:"subnets"`
	PrivateNetworking bool     `json:"privateNetworking"`

	Labels             map[string]instance.Scalar `json:"labels"`
	Taints             groupTaints                `json:"taints"`
	VolumeSize         int64                      `json:"volumeSize"`
	MaxPodsPerNode     int64                      `json:"maxPodsPerNode"`
	KubeletExtraConfig instance.Kubelet           `json:"kubeletExtraConfig"`

	managed bool
}

type instanceSelector struct {
	VCPUs           int64           `json:"vCPUs"`
	Memory          instance.Scalar `json:"memory"`
	GPUs            int64           `json:"gpus"`
	CPUArchitecture string          `json:"cpuArchitecture"`
}

// groupTaints are a list, or in older files a mapping from key to value:Effect.
type groupTaints []format.Taint

func (g *groupTaints) UnmarshalJSON(data []byte) error {
	var byKey map[string]string
	if json.Unmarshal(data, &byKey) != nil {
		return json.Unmarshal(data, (*[]format.Taint)(g))
	}
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		value, effect, ok := strings.Cut(byKey[key], ":")
		if !ok {
			value, effect = "", value
		}
		t := corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
		*g, errs = append(*g, format.Taint(t)), append(errs, source.CheckTaint(t))
	}
	return errors.Join(errs...)
}

// What eksctl takes where a node group says nothing.
const (
	defaultInstanceType = "m5.large"
	defaultNodeCount    = 2
	defaultVolumeGiB    = 80
)

func (b *builder) addNodeGroup(config *clusterConfig, group *nodeGroup, at source.Object) error {
	if group.Name == "" {
		return at.Errorf("the node group has no name")
	}
	types, err := b.typesIn(group, at)
	if err != nil {
		return err
	}
	spec := format.Pool{
		Name: group.Name, Count: cmp.Or(group.DesiredCapacity, group.MinSize, new(defaultNodeCount)), Zones: b.zonesIn(config, group, at),
		InstanceType: types[0].Name, Allocatable: b.roomIn(group, types[0], at), Labels: group.labels(config), Taints: group.Taints,
	}
	if group.MaxSize != nil && *group.MaxSize != *spec.Count {
		spec.Max = group.MaxSize
	}
	if *spec.Count < 0 || spec.Max != nil && *spec.Max < *spec.Count {
		return source.ErrorAt(at.Span("maxSize"), "node group %q starts with %d nodes, which is not between 0 and its maxSize",
			group.Name, *spec.Count)
	}
	spec.ZoneLabels = map[string][]string{cluster.EBSZoneLabel: spec.Zones}
	unknown := append(slices.Sorted(maps.Keys(cluster.BetaLabels())), corev1.LabelTopologyRegion, cluster.ZoneIDLabel)
	if len(types) > 1 {
		unknown = append(unknown, corev1.LabelInstanceTypeStable)
	}
	spec.UnknownLabels = &unknown
	pool := &cluster.Pool{Name: group.Name, At: at.Span("name"), CountAt: at.Span("desiredCapacity"), MaxAt: at.Span("maxSize")}
	b.Groups = append(b.Groups, Group{spec, pool})
	return cmp.Or(at.CheckLabels(spec.Labels, "labels"), spec.CheckZones(at))
}

// typesIn returns the group's instance types. The first stands for all, as it does for Cluster Autoscaler.
func (b *builder) typesIn(group *nodeGroup, at source.Object) ([]*instance.Type, error) {
	names := slices.Concat(group.InstanceTypes, group.InstancesDistribution.InstanceTypes)
	if len(names) == 0 && group.InstanceType == "" && group.InstanceSelector != nil && *group.InstanceSelector != (instanceSelector{}) {
		if types := group.InstanceSelector.types(); len(types) > 0 {
			return types, nil
		}
		return nil, source.ErrorAt(at.Span("instanceSelector"), "no instance type that speclint knows meets the instanceSelector of %q",
			group.Name)
	}
	if len(names) == 0 {
		names = []string{cmp.Or(group.InstanceType, defaultInstanceType)}
		if group.InstanceType == "" && group.LaunchTemplate != nil {
			b.notes.Assume(at.Span("launchTemplate"), group.Name, "the instance type is in a launch template, so %s stands in",
				defaultInstanceType)
		}
	}
	var types []*instance.Type
	for _, name := range names {
		t := instance.Find(name)
		if t == nil {
			return nil, source.UnknownType(at.Span(group.typeKey()), name,
				"describe the group as a pool of a kind: Inventory, with allocatable")
		}
		types = append(types, t)
		if t.CPUs != types[0].CPUs || t.MemoryMiB != types[0].MemoryMiB {
			b.notes.Assume(at.Span(group.typeKey()), group.Name,
				"the instance types differ in size, and all nodes are taken to be of the first, %s", names[0])
		}
	}
	return types, nil
}

func (g *nodeGroup) typeKey() string {
	switch {
	case len(g.InstanceTypes) > 0:
		return "instanceTypes"
	case len(g.InstancesDistribution.InstanceTypes) > 0:
		return "instancesDistribution"
	}
	return "instanceType"
}

func (s *instanceSelector) types() []*instance.Type {
	arch := "amd64"
	if s.CPUArchitecture == "arm64" {
		arch = "arm64"
	}
	// Memory is in GiB, whether or not it says so.
	gibibytes, _ := strconv.ParseFloat(strings.TrimRight(string(s.Memory), " GgIiBb"), 64)
	return slices.DeleteFunc(slices.Clone(instance.All(instance.AWS)), func(t *instance.Type) bool {
		return t.Arch() != arch || t.GPUs() != s.GPUs || s.VCPUs > 0 && t.CPUs != s.VCPUs ||
			s.Memory != "" && t.MemoryMiB != int64(gibibytes*1024)
	})
}

// roomIn returns what is allocatable on the group's nodes.
func (b *builder) roomIn(group *nodeGroup, t *instance.Type, at source.Object) corev1.ResourceList {
	settings := instance.Settings{MaxPods: group.MaxPodsPerNode, Disk: group.VolumeSize << 30,
		ReservesByMaxPods: strings.HasPrefix(group.AMIFamily, "Bottlerocket")}
	// A launch template has a disk of its own, and EKS does not set up the kubelet of a custom image.
	if group.LaunchTemplate == nil {
		settings.Disk = cmp.Or(settings.Disk, defaultVolumeGiB<<30)
	}
	settings.ManagedNodeGroup = group.managed && !strings.HasPrefix(group.AMI, "ami-")
	for _, field := range group.KubeletExtraConfig.Apply(&settings) {
		b.notes.Assume(at.Span("kubeletExtraConfig"), group.Name, "the kubelet's %s is not a plain amount, so the default stands in", field)
	}
	_, allocatable := t.Room(settings)
	return cluster.Quantities(cluster.WithoutUnlimited(allocatable))
}

func (g *nodeGroup) labels(config *clusterConfig) map[string]string {
	labels := map[string]string{"alpha.eksctl.io/cluster-name": config.Metadata.Name, cluster.EksctlNodeGroupLabel: g.Name}
	if config.Metadata.Region != "" {
		labels[corev1.LabelTopologyRegion] = config.Metadata.Region
	}
	if strings.HasPrefix(g.AMIFamily, "Windows") {
		labels[corev1.LabelOSStable] = "windows"
	}
	if g.managed {
		labels[cluster.ManagedNodeGroupLabel], labels["eks.amazonaws.com/capacityType"] = g.Name, "ON_DEMAND"
		if g.Spot {
			labels["eks.amazonaws.com/capacityType"] = "SPOT"
		}
	}
	for key, value := range g.Labels {
		labels[key] = string(value)
	}
	return labels
}
