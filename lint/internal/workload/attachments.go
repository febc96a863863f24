package workload

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
)

// This file models the scheduler's NodeVolumeLimits plugin: a CSINode says how many volumes of a driver its node can attach.

// An attachment is a volume that a workload's pods need on their node.
type attachment struct {
	*pendingWorkload
	// shared is set if several pods may use the volume, which a node then attaches only once.
	shared bool
	cause  fault.Cause
}

// limitAttachments makes each driver's limit a resource of the nodes, if the workloads could reach it.
func (b *builder) limitAttachments() {
	limits := map[string]map[string]int64{}
	for _, node := range b.cluster.CSINodes {
		for _, driver := range node.Value.Spec.Drivers {
			if driver.Allocatable != nil && driver.Allocatable.Count != nil {
				if limits[driver.Name] == nil {
					limits[driver.Name] = map[string]int64{}
				}
				limits[driver.Name][node.Value.Name] = int64(*driver.Allocatable.Count)
			}
		}
	}
	if len(limits) == 0 {
		return
	}
	wanted, attached := b.wantedAttachments(), b.runningAttachments()
	for _, driver := range slices.Sorted(maps.Keys(limits)) {
		b.limitDriver(driver, limits[driver], attached[driver], wanted[driver])
	}
}

func (b *builder) limitDriver(driver string, limits, attached map[string]int64, wanted []attachment) {
	most, lowest := int64(0), cluster.Unlimited
	for _, a := range wanted {
		if a.shared {
			most++
		} else {
			most += 2 * int64(max(1, a.maxReplicas())) // a rollout can double the pods
		}
	}
	for node, limit := range limits {
		lowest = min(lowest, limit-attached[node])
	}
	if most <= lowest || len(wanted) == 0 {
		return
	}
	name := corev1.ResourceName(cluster.AttachmentPrefix + driver)
	emptyNode := map[string]int64{}
	b.addNodeResource(name, func(node *cluster.Node) int64 {
		limit, limited := limits[node.Name]
		if !limited {
			return cluster.Unlimited
		}
		emptyNode[node.Pool.Name] = max(emptyNode[node.Pool.Name], limit)
		return max(0, limit-attached[node.Name])
	}, func(pool *cluster.Pool, _ cluster.Shape, _ int64, _ bool) int64 {
		return cmp.Or(emptyNode[pool.Name], cluster.Unlimited)
	})
	for _, a := range wanted {
		if !a.shared {
			a.request(name, 1, a.cause)
			continue
		}
		reason := "a volume that several pods use is not counted toward the nodes' limit for " + driver
		b.notChecked(a.Object, "", "not checked in full: "+reason, a.cause)
		a.assume("its node can attach one more volume: %s", reason)
	}
}

// wantedAttachments returns the workloads' volumes by driver.
func (b *builder) wantedAttachments() map[string][]attachment {
	users := map[[2]string]int{}
	for _, d := range b.workloads {
		for _, name := range claimNames(d.Pod.Spec) {
			users[[2]string{d.Pod.Namespace, name}]++
		}
	}
	wanted := map[string][]attachment{}
	for _, d := range b.workloads {
		if !d.makesPods() {
			continue
		}
		for _, c := range d.claims {
			driver := b.driverOf(c)
			wanted[driver] = append(wanted[driver], attachment{d, false, c.at})
		}
		for i, v := range d.Pod.Spec.Volumes {
			if v.PersistentVolumeClaim == nil || slices.ContainsFunc(d.claims, func(c claim) bool { return c.name == v.Name }) {
				continue
			}
			name := v.PersistentVolumeClaim.ClaimName
			if c, known := b.sharedClaim(d.Pod.Namespace, name); known {
				driver, shared := b.driverOf(c), !d.hasOnePod() || users[[2]string{d.Pod.Namespace, name}] > 1
				wanted[driver] = append(wanted[driver], attachment{d, shared, d.Field("", "volumes", strconv.Itoa(i))})
			}
		}
	}
	return wanted
}

// runningAttachments counts, by driver and node, the volumes of the inventory's pods that no workload replaces.
func (b *builder) runningAttachments() map[string]map[string]int64 {
	attached, seen := map[string]map[string]int64{}, map[[3]string]bool{}
	for _, pod := range b.cluster.Pods {
		names := claimNames(pod.Spec)
		if len(names) == 0 || slices.ContainsFunc(b.workloads, func(d *pendingWorkload) bool { return d.Owns(pod) }) {
			continue
		}
		for _, name := range names {
			key := [3]string{pod.Node, pod.Namespace, name}
			if c, known := b.sharedClaim(pod.Namespace, name); known && !seen[key] {
				driver := b.driverOf(c)
				if attached[driver] == nil {
					attached[driver] = map[string]int64{}
				}
				seen[key] = true
				attached[driver][pod.Node]++
			}
		}
	}
	return attached
}

func claimNames(spec *corev1.PodSpec) []string {
	var names []string
	for _, v := range spec.Volumes {
		if v.PersistentVolumeClaim != nil {
			names = append(names, v.PersistentVolumeClaim.ClaimName)
		}
	}
	return names
}

// driverOf returns the CSI driver of a claim's volume, or else of its class. It is "" if neither is known.
func (b *builder) driverOf(c claim) string {
	if volume, known := b.store().volumes.find("", c.spec.VolumeName); known && volume.value.Spec.CSI != nil {
		return volume.value.Spec.CSI.Driver
	}
	name, _ := b.classOf(c.spec)
	class, known := b.catalog.storageClasses.find("", name)
	if !known || class.value.Provisioner == noProvisioner {
		if free := b.store().byClass[name]; len(free) > 0 && free[0].Spec.CSI != nil {
			return free[0].Spec.CSI.Driver
		}
		return ""
	}
	// The plugins that Kubernetes once had built in now pass their work to these drivers.
	migrated := map[string]string{
		"kubernetes.io/aws-ebs": "ebs.csi.aws.com", "kubernetes.io/gce-pd": "pd.csi.storage.gke.io",
		"kubernetes.io/azure-disk": "disk.csi.azure.com", "kubernetes.io/cinder": "cinder.csi.openstack.org",
	}
	return cmp.Or(migrated[class.value.Provisioner], class.value.Provisioner)
}
