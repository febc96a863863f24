package fix

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// quotaRemedies raise a quota to what the set takes at install, and as many more of the fault's pods as it needs.
func (p *problem) quotaRemedies() []remedy {
	quota := p.fault.Quota
	if quota == nil {
		return nil
	}
	return []remedy{sizedRemedy("quota "+quota.Name, grows, 0, p.wanted()+len(p.current.run.Cluster.Nodes), func(extra int) candidate {
		var edits []edit
		var raised []limitChange
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			need := quota.Used[name] + int64(extra)*quota.Cost[p.fault.Workload][name]
			for w, cost := range quota.Cost {
				need += int64(w.Replicas) * cost[name]
			}
			if need > quota.Hard[name] {
				edits = append(edits, p.setQuota(name, cluster.Format(name, need)))
				raised = append(raised, limitChange{string(name), amountChangeOf(name, quota.Hard[name], need)})
			}
		}
		return proposeLimitChanges(grows, raised, "ResourceQuota/"+quota.Name, inOrder(edits...))
	})}
}

// setQuota sets one bound of the fault's quota, among the objects or in the inventory.
func (p *problem) setQuota(name corev1.ResourceName, value string) edit {
	if cause := p.fault.Quota.Causes[name]; cause.Object != nil {
		return p.current.fieldOf(cause).set(value)
	}
	return changeCluster(func(c *cluster.Cluster) *cluster.Cluster {
		changed := *c
		changed.Quotas = slices.Clone(c.Quotas)
		for i, quota := range c.Quotas {
			if quota.Value.Name == p.fault.Quota.Name && cmp.Or(quota.Value.Namespace, "default") == p.fault.Workload.Pod.Namespace {
				changed.Quotas[i].Value = *quota.Value.DeepCopy()
				changed.Quotas[i].Value.Spec.Hard[name] = resource.MustParse(value)
			}
		}
		return &changed
	})
}
