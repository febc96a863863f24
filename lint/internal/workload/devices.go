package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/device"
)

// This file models the scheduler's DynamicResources plugin. Each distinct request for devices becomes a resource of the
// nodes, of which a node has as much as the allocator can serve there.

// A deviceNeed is one kind of request for devices, with the workloads that make it.
type deviceNeed struct {
	name  corev1.ResourceName
	claim *resourcev1.DeviceClaim
	// extended is set for an extended resource that a DeviceClass serves. A node's device plugin may serve it instead.
	extended bool
	// shared is set for a ResourceClaim that several pods use, and that is allocated once for all of them.
	shared bool
	users  []deviceUser
	supply *device.Supply
}

type deviceUser struct {
	*pendingWorkload
	copies int64
	cause  fault.Cause
}

// devices holds the objects of dynamic resource allocation, and the needs found so far.
type devices struct {
	classes   byNamespace[resourcev1.DeviceClass]
	templates byNamespace[resourcev1.ResourceClaimTemplate]
	claims    byNamespace[resourcev1.ResourceClaim]
	needs     []*deviceNeed
}

// allocateDevices gives the set a cluster in which the nodes have the devices that the workloads ask for.
func (b *builder) allocateDevices() {
	if b.cluster.Assumed {
		return
	}
	all := &devices{
		classes:   indexByNamespace(b.cluster.DeviceClasses, b.entries, clusterScoped),
		templates: indexByNamespace(b.cluster.DeviceClaimTemplates, b.entries, namespaced),
		claims:    indexByNamespace(b.cluster.DeviceClaims, b.entries, namespaced),
	}
	for _, d := range b.workloads {
		if d.makesPods() {
			b.findDeviceClaims(all, d)
			b.findExtendedResources(all, d)
		}
	}
	if len(all.needs) == 0 {
		return
	}
	inventory, held := b.deviceInventory(all)
	all.needs = slices.DeleteFunc(all.needs, func(need *deviceNeed) bool { return !b.findSupply(need, inventory) })
	for _, need := range all.needs {
		b.addDeviceResource(need, held)
		b.noteUnlistedClaims(need)
		for _, other := range all.needs {
			b.chargeDevices(need, other)
		}
	}
}

// devicesNotChecked reports that a workload is placed without some of what it needs of devices.
func (b *builder) devicesNotChecked(d *pendingWorkload, cause fault.Cause, reason string) {
	b.report(fault.Fault{
		Rule: fault.NotChecked, Unchecked: true, Object: d.Object, Message: "its devices are not checked in full: " + reason,
		Causes: []fault.Cause{cause},
	})
	d.assume("it gets its devices, which is not checked in full: %s", reason)
}

func (b *builder) findDeviceClaims(all *devices, d *pendingWorkload) {
	for i, ref := range d.Pod.Spec.ResourceClaims {
		cause := d.Field("", "resourceClaims", strconv.Itoa(i))
		claim, name, holder := all.claimOf(d.Pod.Namespace, ref)
		switch {
		case claim == nil:
			b.devicesNotChecked(d, cause, name+" is neither linted with it nor in the inventory")
			continue
		case holder != nil && (holder.refused || len(holder.placeholders) > 0):
			b.devicesNotChecked(d, cause, name+" cannot be read")
			continue
		case !b.hasDeviceClasses(all, d, claim, cause):
			continue
		}
		parts := device.Split(claim)
		if ref.ResourceClaimName == nil || b.isOnlyUser(d, *ref.ResourceClaimName) {
			for _, part := range parts {
				need := all.need(part.Claim, name)
				need.users = append(need.users, deviceUser{d, part.Copies, cause})
			}
			continue
		}
		need := all.sharedNeed(claim, d.Pod.Namespace+"/"+*ref.ResourceClaimName)
		need.users = append(need.users, deviceUser{d, 1, cause})
		b.keepWithClaim(d, *ref.ResourceClaimName, cause)
	}
}

// claimOf returns what a pod's reference asks for, the Kind/name of the object that says so, and that object if it is linted.
func (all *devices) claimOf(namespace string, ref corev1.PodResourceClaim) (*resourcev1.DeviceClaim, string, *entry) {
	if ref.ResourceClaimName != nil {
		name := "ResourceClaim/" + *ref.ResourceClaimName
		if found, ok := all.claims.find(namespace, *ref.ResourceClaimName); ok {
			return &found.value.Spec.Devices, name, found.entry
		}
		return nil, name, nil
	}
	template := ptr.Deref(ref.ResourceClaimTemplateName, "")
	if found, ok := all.templates.find(namespace, template); ok {
		return &found.value.Spec.Spec.Devices, "ResourceClaimTemplate/" + template, found.entry
	}
	return nil, "ResourceClaimTemplate/" + template, nil
}

func (b *builder) hasDeviceClasses(all *devices, d *pendingWorkload, claim *resourcev1.DeviceClaim, cause fault.Cause) bool {
	for _, name := range device.ClassesOf(claim) {
		if all.classes.lacks(name) {
			b.report(fault.Fault{
				Rule: fault.MissingReference, Object: d.Object, Message: all.classes.missing("DeviceClass", name),
				Causes: []fault.Cause{below(cause, "asks for that class")},
			})
			d.leaveUnplaced("its claim for devices is never allocated")
			return false
		}
		if _, found := all.classes.find("", name); !found {
			b.devicesNotChecked(d, cause, "the inventory lists no DeviceClass")
			return false
		}
	}
	return true
}

// isOnlyUser reports whether no two pods ever use a ResourceClaim at once.
func (b *builder) isOnlyUser(d *pendingWorkload, claim string) bool {
	return d.hasOnePod() && !slices.ContainsFunc(b.workloads, func(other *pendingWorkload) bool {
		return other != d && other.Pod.Namespace == d.Pod.Namespace &&
			slices.ContainsFunc(other.Pod.Spec.ResourceClaims, func(ref corev1.PodResourceClaim) bool {
				return ptr.Deref(ref.ResourceClaimName, "") == claim
			})
	})
}

// hasOnePod reports whether the workload never has two pods, not even during a rollout.
func (d *pendingWorkload) hasOnePod() bool {
	surges := d.Controller == Deployment && d.Strategy.Type == RollingUpdate &&
		d.Strategy.MaxSurge != intstr.FromInt32(0) && d.Strategy.MaxSurge != intstr.FromString("0%")
	return d.Controller != DaemonSet && d.maxReplicas() == 1 && !surges
}

// keepWithClaim keeps the pods that share a ResourceClaim on one node, where its devices are, by an affinity for each other.
func (b *builder) keepWithClaim(d *pendingWorkload, claim string, cause fault.Cause) {
	spec := d.Pod.Spec
	if d.Controller == DaemonSet || spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		b.devicesNotChecked(d, cause, "the pods that share ResourceClaim/"+claim+" must all be on one node")
		return
	}
	label := map[string]string{"speclint/claim": strings.TrimRight(claim[:min(len(claim), validation.LabelValueMaxLength)], "-.")}
	maps.Copy(d.Pod.Labels, label)
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
		{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: label}},
	}}
	d.origins = append(d.origins, fieldOrigin{from: dotted("affinity.podAffinity"), to: cause, whole: true})
}

// need returns the need for a claim, which is new unless another workload asks for the same. source names the claim's object.
func (all *devices) need(claim *resourcev1.DeviceClaim, source string) *deviceNeed {
	if i := slices.IndexFunc(all.needs, func(n *deviceNeed) bool {
		return !n.extended && !n.shared && equality.Semantic.DeepEqual(n.claim, claim)
	}); i >= 0 {
		return all.needs[i]
	}
	class := cmp.Or(device.ClassesOf(claim)...)
	name := cluster.DevicePrefix + class
	if !equality.Semantic.DeepEqual(claim, device.OneOf(class)) {
		name += " for " + source
	}
	return all.add(&deviceNeed{name: corev1.ResourceName(name), claim: claim})
}

func (all *devices) sharedNeed(claim *resourcev1.DeviceClaim, key string) *deviceNeed {
	name := corev1.ResourceName(cluster.DevicePrefix + cmp.Or(device.ClassesOf(claim)...) + " for ResourceClaim " + key)
	if i := slices.IndexFunc(all.needs, func(n *deviceNeed) bool { return n.name == name }); i >= 0 {
		return all.needs[i]
	}
	return all.add(&deviceNeed{name: name, claim: device.Whole(claim), shared: true})
}

func (all *devices) add(need *deviceNeed) *deviceNeed {
	for slices.ContainsFunc(all.needs, func(other *deviceNeed) bool { return other.name == need.name }) {
		need.name += "'"
	}
	all.needs = append(all.needs, need)
	return need
}

// findExtendedResources finds the requests that a DeviceClass serves: for its extendedResourceName, or for the name that
// every class has. The feature came with Kubernetes 1.34.
func (b *builder) findExtendedResources(all *devices, d *pendingWorkload) {
	for _, name := range slices.Sorted(maps.Keys(d.Pod.Requests)) {
		if !strings.Contains(string(name), "/") || d.Pod.Requests[name] == 0 || !b.runsAtLeast(34) {
			continue
		}
		user := deviceUser{d, d.Pod.Requests[name], d.Field("", "containers", "0", "resources")}
		if class, implicit := strings.CutPrefix(string(name), cluster.DevicePrefix); implicit {
			delete(d.Pod.Requests, name)
			if !b.runsAtLeast(35) { // 1.34 ignores the request if the feature is on, and refuses it otherwise
				b.devicesNotChecked(d, user.cause, "Kubernetes "+b.cluster.Kubernetes+" does not allocate a device for "+string(name))
			} else if b.hasDeviceClasses(all, d, device.OneOf(class), user.cause) {
				need := all.need(device.OneOf(class), "")
				need.users = append(need.users, user)
			}
			continue
		}
		// Of several classes the newest serves, and of those the first by name.
		var serving *resourcev1.DeviceClass
		listed := false
		for _, class := range all.classes.in("") {
			if ptr.Deref(class.value.Spec.ExtendedResourceName, "") == string(name) &&
				(serving == nil || serving.CreationTimestamp.Before(&class.value.CreationTimestamp)) {
				serving, listed = class.value, class.entry == nil
			}
		}
		if serving == nil {
			continue
		}
		// With the feature off, the API server drops the field. So a class of the inventory that has it shows that it is on.
		if !listed && !b.runsAtLeast(36) && !b.hasPluginFor(name) {
			d.assume("the cluster has the feature gate DRAExtendedResource on; add its DeviceClasses to the inventory")
		}
		i := slices.IndexFunc(all.needs, func(n *deviceNeed) bool { return n.name == name })
		if i < 0 {
			i = len(all.needs)
			all.add(&deviceNeed{name: name, claim: device.OneOf(serving.Name), extended: true})
		}
		all.needs[i].users = append(all.needs[i].users, user)
	}
}

// runsAtLeast reports whether the cluster's Kubernetes is at least 1.minor, or of an unknown version.
func (b *builder) runsAtLeast(minor uint) bool {
	running, err := version.ParseGeneric(b.cluster.Kubernetes)
	return err != nil || running.AtLeast(version.MajorMinor(1, minor))
}
