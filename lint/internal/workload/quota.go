package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	podresources "k8s.io/component-helpers/resource"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
)

type quota = declared[corev1.ResourceQuota]

// A namespaceUsage is the objects and pods that count against the quotas of one namespace.
type namespaceUsage struct {
	entries   []*entry
	workloads []*pendingWorkload
	// owners has the workloads by their Owner, and the bare pods as the kind Pod with their name.
	owners map[cluster.Owner]bool
	// others counts the inventory's pods that none of the workloads replaces.
	others map[*cluster.Pod]int64
}

// applyQuotas models the accounting of the ResourceQuota admission plugin (pkg/quota/v1/evaluator/core). It gives the
// set the quotas that bound its pods, and reports the other objects that a quota has no room for.
func (b *builder) applyQuotas() {
	tenancies := b.namespaceUsages()
	for _, namespace := range slices.Sorted(maps.Keys(tenancies)) {
		t := tenancies[namespace]
		for _, q := range b.catalog.quotas.in(namespace) {
			b.notePlaceholderBounds(q)
			used := b.countObjects(q, t)
			for pod, count := range t.others {
				if covers(q.value, pod.Spec) {
					cost := podCost(pod.Spec)
					for range count {
						used.Add(cost)
					}
				}
			}
			b.addQuota(q, used, t.workloads)
			limitReplicaSets(q, used, t.workloads)
		}
	}
}

func (b *builder) notePlaceholderBounds(q quota) {
	if q.entry == nil {
		return
	}
	for _, u := range q.entry.placeholders {
		if yamlfile.HasPrefix(u.Path, dotted("spec.hard")) {
			b.notePlaceholder(q.entry.Object, "not enforced", u)
		}
	}
}

func (b *builder) namespaceUsages() map[string]*namespaceUsage {
	all := map[string]*namespaceUsage{}
	for _, e := range b.entries {
		if len(b.catalog.quotas.in(e.namespace)) == 0 {
			continue
		}
		if all[e.namespace] == nil {
			all[e.namespace] = &namespaceUsage{owners: map[cluster.Owner]bool{}, others: map[*cluster.Pod]int64{}}
		}
		all[e.namespace].entries = append(all[e.namespace].entries, e)
	}
	if len(all) == 0 {
		return nil
	}
	for _, d := range b.workloads {
		if t := all[d.Pod.Namespace]; t != nil {
			t.workloads, t.owners[d.Owner] = append(t.workloads, d), true
			for _, owner := range d.OtherOwners {
				t.owners[owner] = true
			}
		}
	}
	for _, pod := range b.cluster.Pods {
		if t := all[pod.Namespace]; t != nil && !t.owners[pod.Owner] && !t.owners[cluster.Owner{Kind: "Pod", Name: pod.Name}] {
			t.others[pod.Pod]++
		}
	}
	return all
}

func (b *builder) addQuota(q quota, used cluster.Resources, drafts []*pendingWorkload) {
	result := &Quota{Name: q.name, Hard: cluster.Resources{}, Used: cluster.Resources{}, Cost: map[*Workload]cluster.Resources{},
		Causes: map[corev1.ResourceName]fault.Cause{}}
	hard := cluster.ResourcesOf(q.value.Spec.Hard)
	for _, d := range drafts {
		if !d.makesPods() || !d.isUnder(q) {
			continue
		}
		cost := podCost(d.Pod.Spec)
		for _, c := range d.claims {
			if len(scopesOf(q.value)) == 0 {
				cost.Add(b.claimCost(c.spec))
			}
		}
		maps.DeleteFunc(cost, func(name corev1.ResourceName, amount int64) bool {
			_, bounded := hard[name]
			return !bounded || amount == 0
		})
		for name := range cost {
			result.Hard[name], result.Used[name], result.Causes[name] = hard[name], used[name], boundCause(q, name)
		}
		result.Cost[d.Workload] = cost
	}
	if len(result.Hard) > 0 {
		b.set.Quotas = append(b.set.Quotas, result)
	}
}

func boundCause(q quota, name corev1.ResourceName) fault.Cause {
	bound := q.value.Spec.Hard[name]
	return below(q.at, fmt.Sprintf("allows %s of %s", &bound, name), "spec", "hard", string(name))
}

func (d *pendingWorkload) isUnder(q quota) bool {
	return covers(q.value, d.Pod.Spec) && !d.precedes(q.entry)
}

// podCost is what a pod counts for, under every name that a quota has for it.
func podCost(spec *corev1.PodSpec) cluster.Resources {
	cost := cluster.Resources{corev1.ResourcePods: 1, "count/pods": 1}
	pod := &corev1.Pod{Spec: *spec}
	for name, quantity := range podresources.PodRequests(pod, podresources.PodResourcesOptions{}) {
		cost["requests."+name] = cluster.Amount(name, quantity)
		if !strings.Contains(string(name), "/") {
			cost[name] = cluster.Amount(name, quantity)
		}
	}
	limits := podresources.PodLimits(pod, podresources.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		cost["limits."+name] = cluster.Amount(name, limits[name])
	}
	return cost
}
