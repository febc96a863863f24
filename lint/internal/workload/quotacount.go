package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
)

// countObjects sums what objects other than pods take of a quota, and reports each bound that they break, on the first
// object that does not fit. Of the inventory it counts the claims; it lists no other object that a quota counts.
func (b *builder) countObjects(q quota, t *namespaceUsage) cluster.Resources {
	used := cluster.Resources{}
	if len(scopesOf(q.value)) > 0 {
		return used
	}
	// The claims of the linted workloads' replicas are counted with their pods.
	made := map[string]bool{}
	for _, d := range t.workloads {
		for _, template := range d.claims {
			for _, name := range b.replicaClaims(d, template) {
				made[name] = true
			}
		}
	}
	for _, c := range b.store().claims.in(q.namespace) {
		if c.entry == nil && !made[c.name] {
			used.Add(b.claimCost(&c.value.Spec))
		}
	}
	hard, tallies := cluster.ResourcesOf(q.value.Spec.Hard), map[corev1.ResourceName]*objectCount{}
	for _, e := range t.entries {
		// Hooks are mostly deleted once they have run.
		if e.Kind == "Pod" || len(e.hooks()) > 0 {
			continue
		}
		for name, amount := range b.objectCost(e) {
			if bound, bounded := hard[name]; bounded && amount > 0 {
				used.Add(cluster.Resources{name: amount})
				tallies[name] = tallies[name].with(e, used[name] <= bound)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		if count := tallies[name]; count.refused != nil {
			b.report(fault.Fault{
				Rule: fault.QuotaExceeded, Certainty: finding.Always, Object: count.refused.Object, Fit: &count.fit, Want: &count.want,
				Message: fmt.Sprintf("exceeds ResourceQuota/%s: %s would be %s, and is limited to %s",
					q.name, name, cluster.Format(name, used[name]), cluster.Format(name, hard[name])),
				Causes: []fault.Cause{count.refused.costCause(name), boundCause(q, name)},
			})
		}
	}
	return used
}

// An objectCount counts the objects that use one bound of a quota, and holds the first that does not fit.
type objectCount struct {
	fit, want int
	refused   *entry
}

func (t *objectCount) with(e *entry, fits bool) *objectCount {
	if t == nil {
		t = &objectCount{}
	}
	t.want++
	if fits {
		t.fit++
	} else if t.refused == nil {
		t.refused = e
	}
	return t
}

func (e *entry) costCause(name corev1.ResourceName) fault.Cause {
	const label = "does not fit in the quota"
	switch {
	case strings.HasSuffix(string(name), string(corev1.ResourceRequestsStorage)):
		return e.field(label, "spec", "resources", "requests", "storage")
	case name == corev1.ResourceServicesLoadBalancers || name == corev1.ResourceServicesNodePorts:
		return e.field(label, "spec", "type")
	}
	return e.field(label, "kind")
}

func (b *builder) objectCost(e *entry) cluster.Resources {
	plural, _ := meta.UnsafeGuessKindToResource(runtimeschema.GroupVersionKind{Group: e.group(), Kind: e.Kind})
	cost := cluster.Resources{corev1.ResourceName("count/" + plural.GroupResource().String()): 1}
	switch o := e.value.(type) {
	case *corev1.PersistentVolumeClaim:
		return b.claimCost(&o.Spec)
	case *corev1.ConfigMap, *corev1.Secret, *corev1.ReplicationController, *corev1.ResourceQuota:
		cost[corev1.ResourceName(plural.Resource)] = 1
	case *appsv1.Deployment:
		cost[ReplicaSetCount] = 1
	case nil:
		if e.Kind == "Rollout" && e.group() == "argoproj.io" {
			cost[ReplicaSetCount] = 1
		}
	case *corev1.Service:
		cost[corev1.ResourceServices] = 1
		if o.Spec.Type == corev1.ServiceTypeLoadBalancer {
			cost[corev1.ResourceServicesLoadBalancers] = 1
		}
		cost[corev1.ResourceServicesNodePorts] = nodePorts(&o.Spec)
	}
	return cost
}

func nodePorts(spec *corev1.ServiceSpec) (count int64) {
	for _, port := range spec.Ports {
		allocated := ptr.Deref(spec.AllocateLoadBalancerNodePorts, true) || port.NodePort != 0
		if spec.Type == corev1.ServiceTypeNodePort || spec.Type == corev1.ServiceTypeLoadBalancer && allocated {
			count++
		}
	}
	return count
}

func (b *builder) claimCost(spec *corev1.PersistentVolumeClaimSpec) cluster.Resources {
	size := cluster.Amount(corev1.ResourceStorage, *spec.Resources.Requests.Storage())
	cost := cluster.Resources{corev1.ResourcePersistentVolumeClaims: 1, "count/persistentvolumeclaims": 1,
		corev1.ResourceRequestsStorage: size}
	if class, _ := b.classOf(spec); class != "" {
		prefix := corev1.ResourceName(class + ".storageclass.storage.k8s.io/")
		cost[prefix+corev1.ResourcePersistentVolumeClaims], cost[prefix+corev1.ResourceRequestsStorage] = 1, size
	}
	return cost
}

// limitReplicaSets marks the Deployments under a quota that their ReplicaSets fill. Each has one, and needs a second to roll.
func limitReplicaSets(q quota, used cluster.Resources, workloads []*pendingWorkload) {
	hard := cluster.ResourcesOf(q.value.Spec.Hard)
	if bound, bounded := hard[ReplicaSetCount]; !bounded || used[ReplicaSetCount] != bound || len(scopesOf(q.value)) > 0 {
		return
	}
	full := &Quota{
		Name: q.name, Hard: hard, Used: used, Causes: map[corev1.ResourceName]fault.Cause{ReplicaSetCount: boundCause(q, ReplicaSetCount)},
	}
	for _, d := range workloads {
		if d.Object.Kind == "Deployment" || d.Object.Kind == "Rollout" {
			d.ReplicaSetQuota = full
		}
	}
}
