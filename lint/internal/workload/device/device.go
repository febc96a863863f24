// Package device counts how often each node could serve a ResourceClaim, with the scheduler's own allocator
// (the DynamicResources plugin). The checker then treats that number as a resource of the node.
package device

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"
	"k8s.io/klog/v2"
)

// An Inventory is the devices of a cluster.
type Inventory struct {
	Classes Classes
	Slices  []*resourcev1.ResourceSlice
	// Allocated are the devices of the claims that stay in use.
	Allocated []resourcev1.DeviceRequestAllocationResult
}

// Classes holds DeviceClasses by name.
type Classes map[string]*resourcev1.DeviceClass

// List returns the classes in order of name.
func (c Classes) List() ([]*resourcev1.DeviceClass, error) {
	var classes []*resourcev1.DeviceClass
	for _, name := range slices.Sorted(maps.Keys(c)) {
		classes = append(classes, c[name])
	}
	return classes, nil
}

// Get returns the class of a name.
func (c Classes) Get(name string) (*resourcev1.DeviceClass, error) {
	if class, ok := c[name]; ok {
		return class, nil
	}
	return nil, fmt.Errorf("there is no DeviceClass %s", name)
}

// A Supply is what the nodes have for one claim.
type Supply struct {
	// Copies has, by node, how many copies of the claim can be allocated side by side.
	Copies map[string]int64
	// Devices are those that the copies get.
	Devices sets.Set[structured.DeviceID]
	// Interchangeable is set if each copy takes one whole device, and any of Devices would do.
	Interchangeable bool
}

const (
	// maxCopies is more than the pods of any node. A claim for administrative access can be allocated without end.
	maxCopies = 512
	// maxSteps bounds one allocation, whose search can be exponential.
	maxSteps = 200_000
)

var (
	errNotLocal = errors.New("its devices can be reached from several nodes")
	errTooHard  = errors.New("the search for its devices takes too long")
)

var selectors = sync.OnceValue(func() *cel.Cache {
	const cachedExpressions = 100
	return cel.NewCache(cachedExpressions, cel.Features{EnableConsumableCapacity: true, EnableListTypeAttributes: true})
})

// Supply works out what the nodes have for a claim. It fails if that cannot be told as a number for each node.
func (inv *Inventory) Supply(claim *resourcev1.DeviceClaim, nodes []*corev1.Node) (*Supply, error) {
	local, shared := inv.slicesByNode()
	supply := &Supply{Copies: map[string]int64{}, Devices: sets.New[structured.DeviceID](), Interchangeable: isOneDevice(claim)}
	for _, node := range nodes {
		if len(shared) > 0 {
			got, err := inv.allocate(claim, node, slices.Concat(shared, local[node.Name]), inv.state())
			if err != nil {
				return nil, err
			}
			if slices.ContainsFunc(got, func(r resourcev1.DeviceRequestAllocationResult) bool { return isIn(shared, r) }) {
				return nil, errNotLocal
			}
		}
		if err := inv.fill(supply, claim, node, local[node.Name]); err != nil {
			return nil, err
		}
	}
	return supply, nil
}

func isIn(pool []*resourcev1.ResourceSlice, r resourcev1.DeviceRequestAllocationResult) bool {
	return slices.ContainsFunc(pool, func(s *resourcev1.ResourceSlice) bool {
		return s.Spec.Driver == r.Driver && s.Spec.Pool.Name == r.Pool
	})
}

// slicesByNode separates the pools of devices that belong to one node from those that do not.
func (inv *Inventory) slicesByNode() (local map[string][]*resourcev1.ResourceSlice, shared []*resourcev1.ResourceSlice) {
	pools := map[[2]string][]*resourcev1.ResourceSlice{}
	var order [][2]string
	for _, slice := range inv.Slices {
		key := [2]string{slice.Spec.Driver, slice.Spec.Pool.Name}
		if pools[key] == nil {
			order = append(order, key)
		}
		pools[key] = append(pools[key], slice)
	}
	local = map[string][]*resourcev1.ResourceSlice{}
	for _, key := range order {
		pool := pools[key]
		if slices.ContainsFunc(pool, func(s *resourcev1.ResourceSlice) bool { return s.Spec.NodeName == nil }) {
			shared = append(shared, pool...)
			continue
		}
		nodes := sets.New[string]()
		for _, slice := range pool {
			nodes.Insert(*slice.Spec.NodeName)
		}
		for node := range nodes { // the allocator uses a pool only if it sees all of its slices
			local[node] = append(local[node], pool...)
		}
	}
	return local, shared
}

// fill allocates copies of the claim on a node until the next one fails.
func (inv *Inventory) fill(supply *Supply, claim *resourcev1.DeviceClaim, node *corev1.Node, local []*resourcev1.ResourceSlice) error {
	if len(local) == 0 {
		return nil
	}
	state := inv.state()
	for supply.Copies[node.Name] < maxCopies {
		got, err := inv.allocate(claim, node, local, state)
		if err != nil || len(got) == 0 {
			return err
		}
		supply.Copies[node.Name]++
		for _, result := range got {
			if take(&state, result) {
				supply.Devices.Insert(idOf(result))
			}
			supply.Interchangeable = supply.Interchangeable && result.ShareID == nil && !hasCounters(local)
		}
	}
	return nil
}

func hasCounters(local []*resourcev1.ResourceSlice) bool {
	return slices.ContainsFunc(local, func(s *resourcev1.ResourceSlice) bool { return len(s.Spec.SharedCounters) > 0 })
}

func idOf(r resourcev1.DeviceRequestAllocationResult) structured.DeviceID {
	return structured.MakeDeviceID(r.Driver, r.Pool, r.Device)
}

func (inv *Inventory) state() structured.AllocatedState {
	state := structured.AllocatedState{
		AllocatedDevices:         sets.New[structured.DeviceID](),
		AllocatedSharedDeviceIDs: sets.New[structured.SharedDeviceID](),
		AggregatedCapacity:       structured.NewConsumedCapacityCollection(),
	}
	for _, result := range inv.Allocated {
		take(&state, result)
	}
	return state
}

// take records an allocation, and reports whether it leaves less for others.
func take(state *structured.AllocatedState, r resourcev1.DeviceRequestAllocationResult) bool {
	switch {
	case r.AdminAccess != nil && *r.AdminAccess:
		return false
	case r.ShareID != nil:
		state.AllocatedSharedDeviceIDs.Insert(structured.MakeSharedDeviceID(idOf(r), r.ShareID))
		state.AggregatedCapacity.Insert(structured.NewDeviceConsumedCapacity(idOf(r), r.ConsumedCapacity))
	default:
		state.AllocatedDevices.Insert(idOf(r))
	}
	return true
}

// allocate returns the devices that one more copy of the claim gets on a node, or none.
func (inv *Inventory) allocate(
	claim *resourcev1.DeviceClaim, node *corev1.Node, visible []*resourcev1.ResourceSlice, state structured.AllocatedState,
) ([]resourcev1.DeviceRequestAllocationResult, error) {
	// A field that needs a feature is in an object only if the cluster has the feature, so all can be on.
	features := structured.Features{
		AdminAccess: true, ConsumableCapacity: true, DeviceBindingAndStatus: true, DeviceTaints: true,
		ListTypeAttributes: true, PartitionableDevices: true, PrioritizedList: true,
	}
	ctx := &stepLimit{Context: klog.NewContext(context.Background(), klog.Logger{})}
	allocator, err := structured.NewAllocator(ctx, features, state, inv.Classes, visible, selectors())
	if err != nil {
		return nil, err
	}
	results, err := allocator.Allocate(ctx, node, []*resourcev1.ResourceClaim{{Spec: resourcev1.ResourceClaimSpec{Devices: *claim}}})
	switch {
	case ctx.steps > maxSteps:
		return nil, errTooHard
	case errors.Is(err, structured.ErrFailedAllocationOnNode), err == nil && len(results) == 0:
		return nil, nil
	case err != nil:
		// The allocator starts with the name of the claim, and this copy has none.
		return nil, errors.New(strings.TrimLeft(strings.TrimPrefix(err.Error(), "claim "), ":, "))
	}
	return results[0].Devices.Results, nil
}

// A stepLimit is a context that ends after it has been asked so often, and so at the same point on every machine.
type stepLimit struct {
	context.Context
	steps int
}

func (s *stepLimit) Err() error {
	s.steps++
	if s.steps > maxSteps {
		return context.Canceled
	}
	return nil
}
