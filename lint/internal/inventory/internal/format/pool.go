package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// Size returns the number of nodes that the pool declares.
func (p *Pool) Size() int {
	if p.Count != nil {
		return *p.Count
	}
	return len(p.Names)
}

// Check returns the first error in the pool, which is at the given place in its file.
func (p *Pool) Check(at source.Object) error {
	if p.Name == "" {
		return at.Errorf("the pool has no name")
	}
	return cmp.Or(source.CheckLabel(at.Span("name"), "name", p.Name), p.checkSize(at), p.CheckZones(at), p.checkRoom(at),
		at.CheckResources(p.Allocatable, "allocatable"), at.CheckResources(p.Capacity, "capacity"), at.CheckLabels(p.Labels, "labels"))
}

func (p *Pool) checkSize(at source.Object) error {
	switch {
	case p.Count == nil && p.Max == nil && len(p.Names) == 0:
		return at.Errorf("pool %q has no count", p.Name)
	case p.Size() < 0:
		return source.ErrorAt(at.Span("count"), "count is %d; it cannot be negative", p.Size())
	case p.Max != nil && *p.Max < p.Size():
		return source.ErrorAt(at.Span("max"), "max is %d, which is less than the count of %d", *p.Max, p.Size())
	case p.Max != nil && p.PartOf != "":
		return source.ErrorAt(at.Span("max"), "a pool that is part of %q has no max of its own", p.PartOf)
	case len(p.Names) > 0 && len(p.Names) != p.Size():
		return source.ErrorAt(at.Span("names"), "there are %d names for a count of %d", len(p.Names), p.Size())
	case slices.Contains(p.Names, ""):
		return source.ErrorAt(at.Span("names"), "a node's name cannot be empty")
	}
	return nil
}

// CheckZones checks zones, zoneLabels and zoneCounts.
func (p *Pool) CheckZones(at source.Object) error {
	for i, zone := range p.Zones {
		if zone == "" {
			return source.ErrorAt(at.Span("zones", strconv.Itoa(i)), "a zone's name cannot be empty")
		} else if err := source.CheckLabel(at.Span("zones", strconv.Itoa(i)), "zones", zone); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.ZoneLabels)) {
		if values := p.ZoneLabels[key]; len(values) != len(p.Zones) {
			return source.ErrorAt(at.Span("zoneLabels", key), "%s has %d values for %d zones", key, len(values), len(p.Zones))
		} else if err := source.CheckLabel(at.Span("zoneLabels", key), key, values...); err != nil {
			return err
		}
	}
	if len(p.ZoneCounts) == 0 {
		return nil
	}
	sum := 0
	for _, count := range p.ZoneCounts {
		sum += count
	}
	if len(p.ZoneCounts) != len(p.Zones) || sum != p.Size() || slices.Min(p.ZoneCounts) < 0 || slices.Max(p.ZoneCounts) > sum {
		return source.ErrorAt(at.Span("zoneCounts"), "zoneCounts must share the count of %d among the %d zones", p.Size(), len(p.Zones))
	}
	return nil
}

func (p *Pool) checkRoom(at source.Object) error {
	switch {
	case p.InstanceType == "" && len(p.Allocatable) == 0:
		return at.Errorf("pool %q has no size; give allocatable, such as {cpu: 2, memory: 8Gi}, or instanceType", p.Name)
	case p.InstanceType != "" && instance.Find(p.InstanceType) == nil && (p.Allocatable.Cpu().IsZero() || p.Allocatable.Memory().IsZero()):
		return source.UnknownType(at.Span("instanceType"), p.InstanceType, "give the pool's cpu and memory in allocatable")
	}
	return nil
}

// Offers returns a node for each of the pool's zones, in order.
func (p *Pool) Offers() []cluster.Offer {
	offer := p.Room()
	labels, unknown := p.ImpliedLabels(), cluster.DefaultUnknownLabels()
	if p.UnknownLabels != nil {
		unknown = *p.UnknownLabels
		maps.DeleteFunc(labels, func(key, _ string) bool { return slices.Contains(unknown, key) })
	}
	for _, t := range p.Taints {
		offer.Taints = append(offer.Taints, corev1.Taint(t))
	}
	offers := make([]cluster.Offer, max(1, len(p.Zones)))
	for i := range offers {
		offer.Labels = maps.Clone(labels)
		if len(p.Zones) > 0 {
			offer.Labels[corev1.LabelTopologyZone] = p.Zones[i]
		}
		for key, values := range p.ZoneLabels {
			if len(values) > 0 {
				offer.Labels[key] = values[i]
			}
		}
		maps.Copy(offer.Labels, p.Labels)
		delete(offer.Labels, corev1.LabelHostname)
		offer.Unknown, offer.NoDaemonSets = cluster.Unstated(unknown, offer.Labels), cluster.IsFargate(offer.Labels)
		offers[i] = offer
	}
	return offers
}

// ImpliedLabels returns the labels that the pool's nodes have without its stating them, apart from the zone.
func (p *Pool) ImpliedLabels() map[string]string {
	labels := cluster.DefaultLabels()
	if p.InstanceType == "" {
		return labels
	}
	labels[corev1.LabelInstanceTypeStable] = p.InstanceType
	if t := instance.Find(p.InstanceType); t != nil {
		labels[corev1.LabelInstanceTypeStable], labels[corev1.LabelArchStable] = t.Name, t.Arch()
	}
	return labels
}

// Room returns an offer with only its amounts. What the pool states goes before what its instance type gives.
func (p *Pool) Room() cluster.Offer {
	var offer cluster.Offer
	stated := cluster.ResourcesOf(p.Allocatable)
	if p.InstanceType != "" {
		if t := instance.Find(p.InstanceType); t != nil {
			offer.InstanceType = t.Name
			offer.Capacity, offer.Allocatable = t.Room(instance.Settings{
				MaxPods: stated[corev1.ResourcePods], ManagedNodeGroup: p.Labels[cluster.ManagedNodeGroupLabel] != "",
			})
		}
	}
	offer.Allocatable = cluster.WithDefaultRoom(offer.Allocatable)
	maps.Copy(offer.Allocatable, stated)
	capacity := cluster.WithoutUnlimited(offer.Allocatable)
	maps.Copy(capacity, offer.Capacity)
	maps.Copy(capacity, cluster.ResourcesOf(p.Capacity))
	offer.Capacity = capacity
	return offer
}

// AssignZones returns the zone, by index, of each of count nodes. Nodes go to the zones in turn. If shares is given, a
// zone is skipped once it has its share.
func AssignZones(count, zones int, shares []int) []int {
	dealt := make([]int, 0, count)
	for round := 0; len(dealt) < count; round++ {
		for zone := 0; zone < zones && len(dealt) < count; zone++ {
			if len(shares) == 0 || round < shares[zone] {
				dealt = append(dealt, zone)
			}
		}
	}
	return dealt
}

// Guess returns what is assumed of a pool of AKS that does not state its pod limit, on which its reserved memory depends.
// The limit is 110 with kubenet, and 250 with Azure CNI Overlay.
func (p *Pool) Guess() (cluster.Guess, bool) {
	const overlayMaxPods = 250
	_, stated := p.Allocatable[corev1.ResourcePods]
	if stated || p.InstanceType == "" || instance.CloudOf(p.InstanceType) != instance.Azure || instance.Find(p.InstanceType) == nil {
		return cluster.Guess{}, false
	}
	other := *p
	other.Allocatable = cluster.Quantities(cluster.Resources{corev1.ResourcePods: overlayMaxPods})
	maps.Copy(other.Allocatable, p.Allocatable)
	text := fmt.Sprintf("the nodes of pool %q run at most %d pods, and not %d, for which AKS would reserve more memory; "+
		"state pods in its allocatable", p.Name, cluster.DefaultMaxPods, overlayMaxPods)
	return cluster.Guess{Taken: p.Room().Allocatable, Other: other.Room().Allocatable, Text: text}, true
}
