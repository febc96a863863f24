package workload

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// WithZonalVolumes returns a copy of the set in which every volume that may stay in one zone does. It also returns what
// the set assumes instead, for each of its workloads that has such a volume.
func (s *Set) WithZonalVolumes() (*Set, map[*Workload][]string) {
	assumed, copies := map[*Workload][]string{}, map[*Workload]*Workload{}
	changed := *s
	changed.Workloads = slices.Clone(s.Workloads)
	for i, w := range s.Workloads {
		copies[w] = w
		volumes := slices.Clone(w.Volumes)
		for v, volume := range slices.Concat(w.Volumes, w.freeVolumes) {
			known := slices.ContainsFunc(volume.Supplies, func(supply *Supply) bool { return supply.MayBeZonal == "" })
			if w.Unplaced != "" || len(volume.Supplies) == 0 || known {
				continue
			}
			supply := volume.Supplies[0]
			if !slices.Contains(assumed[w], supply.MayBeZonal) {
				assumed[w] = append(assumed[w], supply.MayBeZonal)
			}
			volume.Supplies = []*Supply{{Nodes: supply.Nodes, Count: Provisioned, Zonal: true}}
			if v < len(w.Volumes) {
				volumes[v] = volume
			} else {
				volumes = append(volumes, volume)
			}
		}
		if assumed[w] != nil {
			copies[w] = new(*w)
			copies[w].Volumes = volumes
		}
		changed.Workloads[i] = copies[w]
	}
	changed.Budgets, changed.Quotas = nil, nil
	for _, budget := range s.Budgets {
		b := *budget
		b.Selects = nil
		for _, w := range budget.Selects {
			b.Selects = append(b.Selects, copies[w])
		}
		changed.Budgets = append(changed.Budgets, &b)
	}
	for _, quota := range s.Quotas {
		q := *quota
		q.Cost = map[*Workload]cluster.Resources{}
		for w, cost := range quota.Cost {
			q.Cost[copies[w]] = cost
		}
		changed.Quotas = append(changed.Quotas, &q)
	}
	return &changed, assumed
}

// leastNodeDisk is about what the smallest default disk of a managed node, 20 GiB, leaves for pods.
const leastNodeDisk = 16 << 30

// noteAssumptions records what a workload needs of its nodes that the inventory does not say of any of them.
func (b *builder) noteAssumptions(d *pendingWorkload) {
	if b.cluster.Assumed || !d.makesPods() {
		return
	}
	if name := ptr.Deref(d.Pod.Spec.RuntimeClassName, ""); name != "" {
		if _, found := b.catalog.runtimeClasses.find("", name); !found {
			d.assume("RuntimeClass %s exists, with no overhead and no node selector; add the cluster's RuntimeClasses to the inventory",
				name)
		}
	}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		request := d.Pod.Requests[name]
		if request == 0 || name == corev1.ResourceEphemeralStorage && request <= leastNodeDisk/int64(max(1, d.maxReplicas())) {
			continue
		}
		if b.reliesOn(d, func(shape cluster.Shape) bool { return shape.Allocatable[name] >= cluster.Unlimited }) {
			d.assume("the nodes have enough %s; state it in the inventory's allocatable", name)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(selectedLabels(d.Pod))) {
		if b.reliesOn(d, func(shape cluster.Shape) bool { return slices.Contains(shape.Unknown, key) }) {
			d.assume("the nodes have the %s that the pod selects; state that label in the inventory", key)
		}
	}
}

func selectedLabels(pod *cluster.Pod) map[string]bool {
	keys := map[string]bool{}
	for _, term := range pod.NodeTerms() {
		for _, requirement := range term.MatchExpressions {
			keys[requirement.Key] = true
		}
	}
	return keys
}

// reliesOn reports whether a pod can use some pool, and every such pool leaves a fact unstated. Karpenter makes nodes to
// order, so a NodePool with a catalog of its own leaves out none.
func (b *builder) reliesOn(d *pendingWorkload, unstated func(cluster.Shape) bool) bool {
	lacks := func(pool *cluster.Pool) bool {
		return pool.Catalog == nil && len(pool.Offers) > 0 && unstated(pool.Offers[0].Shape)
	}
	if !slices.ContainsFunc(b.cluster.Pools, lacks) {
		return false
	}
	relies := false
	for _, pool := range b.cluster.Pools {
		if slices.ContainsFunc(pool.Offers, func(o cluster.Offer) bool { return d.Pod.Fits(o.Shape) && d.Pod.MayUse(o.Shape) }) {
			if !lacks(pool) {
				return false
			}
			relies = true
		}
	}
	return relies
}

func (d *pendingWorkload) assume(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(d.Assumes, sentence) {
		d.Assumes = append(d.Assumes, sentence)
	}
}
