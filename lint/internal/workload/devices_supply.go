package workload

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload/device"
)

// This file turns the needs for devices into resources of nodes and requests of pods.

// deviceInventory returns the cluster's devices, without those that stay allocated. It also counts, by node, the
// devices that running pods hold through an extended resource, since those pods' requests count them again.
func (b *builder) deviceInventory(all *devices) (*device.Inventory, map[string]int64) {
	inventory, held := &device.Inventory{Classes: device.Classes{}}, map[string]int64{}
	for _, class := range all.classes.in("") {
		inventory.Classes[class.name] = class.value
	}
	nodeOfPool := map[[2]string]string{}
	for i := range b.cluster.DeviceSlices {
		slice := &b.cluster.DeviceSlices[i].Value
		inventory.Slices = append(inventory.Slices, slice)
		nodeOfPool[[2]string{slice.Spec.Driver, slice.Spec.Pool.Name}] = ptr.Deref(slice.Spec.NodeName, "")
	}
	for _, located := range b.cluster.DeviceClaims {
		claim := &located.Value
		if claim.Status.Allocation == nil || b.replacesUsers(claim) {
			continue
		}
		for _, result := range claim.Status.Allocation.Devices.Results {
			inventory.Allocated = append(inventory.Allocated, result)
			if claim.Annotations[resourcev1.ExtendedResourceClaimAnnotation] == "true" {
				held[nodeOfPool[[2]string{result.Driver, result.Pool}]]++
			}
		}
	}
	return inventory, held
}

// replacesUsers reports whether a running ResourceClaim is used by a linted workload, which is counted afresh.
func (b *builder) replacesUsers(claim *resourcev1.ResourceClaim) bool {
	kind, name, _ := strings.Cut(claim.Annotations[cluster.ClaimUserAnnotation], "/")
	user := cluster.BoundPod{Pod: &cluster.Pod{Namespace: claim.Namespace}, Name: name, Owner: cluster.Owner{Kind: kind, Name: name}}
	return kind != "" && slices.ContainsFunc(b.workloads, func(d *pendingWorkload) bool { return d.Owns(user) })
}

// findSupply sets the supply of a need. If there is none to be had, it says so, and its users are placed without it.
func (b *builder) findSupply(need *deviceNeed, inventory *device.Inventory) bool {
	err := errors.New("the inventory lists no ResourceSlice")
	if len(inventory.Slices) > 0 {
		need.supply, err = b.cachedSupply(need.claim, inventory)
	}
	if err == nil {
		return true
	}
	if need.extended && b.hasPluginFor(need.name) {
		return false
	}
	for _, user := range need.users {
		delete(user.Pod.Requests, need.name)
		b.devicesNotChecked(user.pendingWorkload, user.cause, err.Error())
	}
	return false
}

func (b *builder) hasPluginFor(name corev1.ResourceName) bool {
	return slices.ContainsFunc(b.cluster.Pools, func(pool *cluster.Pool) bool {
		return slices.ContainsFunc(pool.Offers, func(offer cluster.Offer) bool { return offer.Allocatable[name] > 0 })
	})
}

// cachedSupply spares the search for a fix, which builds the same workloads many times, from allocating again.
func (b *builder) cachedSupply(claim *resourcev1.DeviceClaim, inventory *device.Inventory) (*device.Supply, error) {
	nodes := make([]*corev1.Node, len(b.cluster.Nodes))
	for i, node := range b.cluster.Nodes {
		nodes[i] = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
	}
	find := func() (*device.Supply, error) { return inventory.Supply(claim, nodes) }
	key, err := json.Marshal([]any{claim, inventory.Classes, inventory.Allocated, len(nodes)})
	if err != nil || b.cluster.DeviceCache == nil {
		return find()
	}
	cached, _ := b.cluster.DeviceCache.LoadOrStore(string(key), sync.OnceValues(find))
	if found, ok := cached.(func() (*device.Supply, error)); ok {
		return found()
	}
	return find()
}

func (b *builder) addDeviceResource(need *deviceNeed, held map[string]int64) {
	onNode := func(node *cluster.Node) int64 {
		copies := need.supply.Copies[node.Name]
		switch {
		case need.extended && node.Allocatable[need.name] > 0:
			return node.Allocatable[need.name]
		case need.extended:
			return copies + held[node.Name]
		case need.shared && copies > 0:
			return cluster.Unlimited
		}
		return copies
	}
	b.addNodeResource(need.name, onNode, func(pool *cluster.Pool, offer cluster.Shape, least int64, known bool) int64 {
		switch {
		case need.extended && (offer.Allocatable[need.name] > 0 || pool.Catalog != nil):
			return offer.Allocatable[need.name]
		case known && pool.Catalog == nil || pool.Autoscaler == cluster.NoAutoscaler:
			return least
		}
		return cluster.Unlimited
	})
	for _, pool := range b.cluster.Pools {
		unknown := pool.Autoscaler != cluster.NoAutoscaler && (pool.Catalog != nil && !need.extended ||
			pool.Catalog == nil && !slices.ContainsFunc(b.cluster.Nodes, func(node cluster.Node) bool { return node.Pool == pool }))
		for _, user := range need.users {
			if unknown && slices.ContainsFunc(pool.Offers, func(offer cluster.Offer) bool {
				return offer.Allocatable[need.name] == 0 && user.Pod.MayUse(offer.Shape)
			}) {
				user.assume("the nodes that pool %q adds have its devices; no ResourceSlice shows what they have", pool.Name)
			}
		}
	}
}

// chargeDevices makes the users of a need request the resource of another, if every device that they can get is one that
// the other could. Where the two only overlap, the result depends on the order of allocation, which is not modelled.
func (b *builder) chargeDevices(need, other *deviceNeed) {
	own, others := need.supply.Devices, other.supply.Devices
	if need != other && !others.HasAny(own.UnsortedList()...) {
		return
	}
	countable := func(n *deviceNeed) bool {
		return n.supply.Interchangeable && !n.shared && (!n.extended || !b.hasPluginFor(n.name))
	}
	within := countable(need) && countable(other) && others.IsSuperset(own)
	contains := countable(need) && countable(other) && own.IsSuperset(others)
	for _, user := range need.users {
		if need == other && !need.extended || need != other && within {
			user.request(other.name, user.copies, user.cause)
		}
		// The allocator takes the first device that suits, which may be one that a choosier claim needed.
		if need != other && !contains {
			b.devicesNotChecked(user.pendingWorkload, user.cause,
				"other claims select some of the same devices, and which claim gets which depends on their order")
		}
	}
}

// noteUnlistedClaims records an assumption if running pods have claims, and the inventory does not say which devices they hold.
func (b *builder) noteUnlistedClaims(need *deviceNeed) {
	holdsDevices := func(pod cluster.BoundPod) bool {
		return len(pod.Spec.ResourceClaims) > 0 && need.supply.Copies[pod.Node] > 0 &&
			!slices.ContainsFunc(b.workloads, func(d *pendingWorkload) bool { return d.Owns(pod) })
	}
	if len(b.cluster.DeviceClaims) > 0 || !slices.ContainsFunc(b.cluster.Pods, holdsDevices) {
		return
	}
	for _, user := range need.users {
		user.assume("the running pods hold none of its devices; add the cluster's ResourceClaims to the inventory")
	}
}
