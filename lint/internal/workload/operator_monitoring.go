package workload

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// prometheus adds a StatefulSet for each shard.
func (b *builder) prometheus(e *entry) {
	const mostShards = 1000
	shards := int32(1)
	b.decode(e, dotted("spec.shards"), manifest.Path{"replicas"}, &shards)
	if shards > mostShards {
		b.notChecked(e.Object, finding.Warning, fmt.Sprintf("not placed: %d shards are more than the limit of %d", shards, mostShards),
			e.field("", "spec", "shards"))
		return
	}
	for shard := range max(1, int(shards)) {
		d := b.monitoringSet(e, "prometheus")
		d.Pod.Labels["operator.prometheus.io/name"], d.Pod.Labels["operator.prometheus.io/shard"] = e.Name, strconv.Itoa(shard)
		if shard > 0 {
			d.Owner.Name += "-shard-" + strconv.Itoa(shard)
		}
		if e.has("spec", "thanos", "resources") {
			spec, sidecar := d.Pod.Spec, corev1.Container{Name: "thanos-sidecar"}
			b.readPodField(d, dotted("spec.thanos.resources"), manifest.Path{"containers"}.Index(len(spec.Containers)).Field("resources"),
				&sidecar.Resources)
			spec.Containers = append(spec.Containers, sidecar)
		}
	}
}

func (b *builder) alertmanager(e *entry) { b.monitoringSet(e, "alertmanager") }

// monitoringSet adds the StatefulSet that the Prometheus operator makes for one of its applications.
func (b *builder) monitoringSet(e *entry, app string) *pendingWorkload {
	d := b.mapped(e, Mapping{
		Controller: StatefulSet, Replicas: dotted("spec.replicas"), Labels: dotted("spec.podMetadata.labels"),
		Resources: dotted("spec.resources"),
		Fields:    underSpec("affinity", "hostNetwork", "nodeSelector", "priorityClassName", "schedulerName", "tolerations", "volumes"),
	})
	spec := d.Pod.Spec
	d.Owner = cluster.Owner{Kind: "StatefulSet", Name: app + "-" + e.Name}
	d.Ordered = e.text("spec", "podManagementPolicy") == string(appsv1.OrderedReadyPodManagement)
	selector := map[string]string{
		"app.kubernetes.io/name": app, "app.kubernetes.io/instance": e.Name, "app.kubernetes.io/managed-by": "prometheus-operator",
		app: e.Name,
	}
	maps.Copy(d.Pod.Labels, selector)
	spec.Containers[0].Name = app
	b.addContainers(d, dotted("spec.containers"), "containers", &spec.Containers)
	b.addContainers(d, dotted("spec.initContainers"), "initContainers", &spec.InitContainers)
	b.monitoringSpreads(d, selector)
	b.monitoringStorage(d)
	return d
}

// monitoringSpreads reads spread constraints, to which the operator can add its own selector.
func (b *builder) monitoringSpreads(d *pendingWorkload, selector map[string]string) {
	var stated []struct {
		corev1.TopologySpreadConstraint `json:",inline"`
		AdditionalLabelSelectors        string `json:"additionalLabelSelectors"`
	}
	b.readPodField(d, dotted("spec.topologySpreadConstraints"), manifest.Path{"topologySpreadConstraints"}, &stated)
	for _, s := range stated {
		c := s.TopologySpreadConstraint
		if s.AdditionalLabelSelectors != "" {
			c.LabelSelector = new(ptr.Deref(c.LabelSelector, metav1.LabelSelector{}))
			c.LabelSelector.MatchLabels = merged(c.LabelSelector.MatchLabels, selector)
		}
		if s.AdditionalLabelSelectors == "OnShard" {
			c.MatchLabelKeys = append(c.MatchLabelKeys, "operator.prometheus.io/shard")
		}
		d.Pod.Spec.TopologySpreadConstraints = append(d.Pod.Spec.TopologySpreadConstraints, c)
	}
}

func (b *builder) monitoringStorage(d *pendingWorkload) {
	e, path, ephemeral := d.entry, dotted("spec.storage.volumeClaimTemplate"), d.entry.has("spec", "storage", "ephemeral")
	if ephemeral {
		path = dotted("spec.storage.ephemeral.volumeClaimTemplate")
	}
	if e.has("spec", "storage", "emptyDir") || !e.has(path...) {
		return
	}
	var template corev1.PersistentVolumeClaim
	b.decode(e, path, manifest.Path{"volumeClaimTemplates"}, &template)
	c := operatorClaim(cmp.Or(template.Name, d.Owner.Name+"-db"), template.Spec, e.field("", path.Field("spec")...))
	c.ephemeral = ephemeral
	d.claims = append(d.claims, c)
}

// operatorClaim is a claim as operators make it, with ReadWriteOnce unless a mode is stated.
func operatorClaim(name string, spec corev1.PersistentVolumeClaimSpec, at fault.Cause) claim {
	if len(spec.AccessModes) == 0 {
		spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	return newClaim(&metav1.ObjectMeta{Name: name}, spec, at)
}
