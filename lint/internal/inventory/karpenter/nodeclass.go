package karpenter

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// A NodeClass is an EC2NodeClass or an AKSNodeClass. The zero value stands for one that the inventory lacks.
type NodeClass struct {
	Spec struct {
		AMIFamily        string `json:"amiFamily"`
		AMISelectorTerms []struct {
			Alias string `json:"alias"`
		} `json:"amiSelectorTerms"`
		BlockDeviceMappings []blockDevice     `json:"blockDeviceMappings"`
		InstanceStorePolicy string            `json:"instanceStorePolicy"`
		Kubelet             *instance.Kubelet `json:"kubelet"`

		MaxPods      int64 `json:"maxPods"`
		OSDiskSizeGB int64 `json:"osDiskSizeGB"`
	} `json:"spec"`
	Status struct {
		Subnets []struct {
			Zone string `json:"zone"`
		} `json:"subnets"`
	} `json:"status"`

	kind, manifest string
	// defaults are the provider's, under what the class states.
	defaults instance.Settings
}

type blockDevice struct {
	DeviceName string `json:"deviceName"`
	RootVolume bool   `json:"rootVolume"`
	EBS        struct {
		VolumeSize resource.Quantity `json:"volumeSize"`
	} `json:"ebs"`
}

// ReadNodeClass decodes an EC2NodeClass or an AKSNodeClass.
func ReadNodeClass(o source.Object) (*NodeClass, error) {
	text, err := source.Print(o.Trimmed)
	class := &NodeClass{kind: o.ID.Kind, manifest: text}
	return class, cmp.Or(err, o.DecodeTrimmed(class))
}

// classOf returns the NodePool's node class, with its provider's defaults.
func (inv *Inventory) classOf(np *NodePool, cloud instance.Cloud, prefix string) *NodeClass {
	ref, class := np.Spec.Template.Spec.NodeClassRef, NodeClass{}
	id := source.Identity{Kind: cmp.Or(ref.Kind, "EC2NodeClass"), Name: ref.Name}
	if found := inv.NodeClasses[id]; found != nil {
		class, np.Pool.Manifests = *found, append(np.Pool.Manifests, found.manifest)
	} else if (id.Kind == "EC2NodeClass" || id.Kind == "AKSNodeClass") && ref.Name != "" {
		inv.Notes.Assume(np.Pool.At, np.String(), "%s is not in the inventory, so the kubelet's settings are taken to be the defaults", id)
	}
	class.defaults.Karpenter = true
	if cloud == instance.Azure {
		class.defaults.MaxPods = 250 // with overlay networking, which is the default
	}
	class.defaults.ReservesByMaxPods = prefix == instance.EKSAutoMode || class.family() == "bottlerocket" || class.os() == "windows"
	return &class
}

// settingsOf returns what a NodePool and its node class change of a node's room.
func (inv *Inventory) settingsOf(np *NodePool, class *NodeClass) instance.Settings {
	settings := class.defaults
	settings.MaxPods = cmp.Or(class.Spec.MaxPods, settings.MaxPods)
	settings.Disk, settings.LocalDisks = class.disk(), class.Spec.InstanceStorePolicy == "RAID0"
	if class.os() == "windows" {
		settings.MaxPods = cluster.DefaultMaxPods
	}
	for _, field := range cmp.Or(np.Spec.Template.Spec.Kubelet, class.Spec.Kubelet, &instance.Kubelet{}).Apply(&settings) {
		inv.Notes.Assume(np.Pool.At, np.String(), "the kubelet's %s is not a plain amount, so the default stands in", field)
	}
	if class.family() == "bottlerocket" {
		settings.PodsPerCore = 0 // Bottlerocket has no such setting.
	}
	return settings
}

// family returns the family of the class's image, in lower case.
func (c *NodeClass) family() string {
	family := c.Spec.AMIFamily
	for _, term := range c.Spec.AMISelectorTerms {
		alias, _, _ := strings.Cut(term.Alias, "@")
		family = cmp.Or(family, alias)
	}
	return strings.ToLower(family)
}

func (c *NodeClass) os() string {
	if strings.HasPrefix(c.family(), "windows") {
		return "windows"
	}
	return "linux"
}

func (c *NodeClass) zones() []string {
	var zones []string
	for _, subnet := range c.Status.Subnets {
		zones = append(zones, subnet.Zone)
	}
	slices.Sort(zones)
	return slices.DeleteFunc(zones, func(zone string) bool { return zone == "" })
}

// disk returns the size of the disk that the kubelet has, or 0 if it is unknown.
func (c *NodeClass) disk() int64 {
	if c.kind != "EC2NodeClass" {
		return c.Spec.OSDiskSizeGB * 1e9
	}
	device, size := "/dev/xvda", int64(20<<30)
	if c.family() == "bottlerocket" {
		device = "/dev/xvdb"
	} else if c.os() == "windows" {
		device, size = "/dev/sda1", 50<<30
	}
	for _, mapping := range c.Spec.BlockDeviceMappings {
		stated := cluster.Amount(corev1.ResourceEphemeralStorage, mapping.EBS.VolumeSize)
		if mapping.RootVolume && stated > 0 {
			return stated
		}
		if mapping.DeviceName == device || c.family() == "custom" {
			size = cmp.Or(stated, size)
		}
	}
	return size
}
