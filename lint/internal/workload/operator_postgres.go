package workload

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/render/manifest"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

// postgres adds a CloudNativePG Cluster, whose operator adds and replaces instances one at a time.
func (b *builder) postgres(e *entry) {
	fields := underSpec("priorityClassName", "schedulerName", "topologySpreadConstraints")
	fields["nodeSelector"], fields["tolerations"] = dotted("spec.affinity.nodeSelector"), dotted("spec.affinity.tolerations")
	d := b.mapped(e, Mapping{
		Controller: StatefulSet, Replicas: dotted("spec.instances"), Labels: dotted("spec.inheritedMetadata.labels"),
		Resources: dotted("spec.resources"), Fields: fields,
	})
	d.Ordered, d.firstOrdinal, d.Pod.Spec.Containers[0].Name = true, 1, "postgres"
	instances := map[string]string{"cnpg.io/cluster": e.Name, "cnpg.io/podRole": "instance"}
	maps.Copy(d.Pod.Labels, instances)
	maps.Copy(d.Pod.Labels, map[string]string{
		"app.kubernetes.io/name": "postgresql", "app.kubernetes.io/instance": e.Name,
		"app.kubernetes.io/component": "database", "app.kubernetes.io/managed-by": "cloudnative-pg",
	})
	affinity := &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{}}
	d.Pod.Spec.Affinity = affinity
	b.readPodField(d, dotted("spec.affinity.nodeAffinity"), dotted("affinity.nodeAffinity"), &affinity.NodeAffinity)
	b.readPodField(d, dotted("spec.affinity.additionalPodAffinity"), dotted("affinity.podAffinity"), &affinity.PodAffinity)
	b.readPodField(d, dotted("spec.affinity.additionalPodAntiAffinity"), dotted("affinity.podAntiAffinity"), affinity.PodAntiAffinity)
	b.postgresAntiAffinity(d, instances)
	b.postgresStorage(d, dotted("spec.storage"), "")
	b.postgresStorage(d, dotted("spec.walStorage"), "-wal")
}

// postgresAntiAffinity adds the term that keeps instances apart: a preferred one on hosts, unless the Cluster says otherwise.
func (b *builder) postgresAntiAffinity(d *pendingWorkload, instances map[string]string) {
	enabled, kind, key := true, "", ""
	role, kindPath := manifest.Path{"affinity"}, dotted("spec.affinity.podAntiAffinityType")
	b.decode(d.entry, dotted("spec.affinity.enablePodAntiAffinity"), role, &enabled)
	b.decode(d.entry, dotted("spec.affinity.topologyKey"), role, &key)
	b.decode(d.entry, kindPath, role, &kind)
	if !enabled {
		return
	}
	term := corev1.PodAffinityTerm{TopologyKey: cmp.Or(key, corev1.LabelHostname),
		LabelSelector: &metav1.LabelSelector{MatchLabels: instances}}
	anti, from := d.Pod.Spec.Affinity.PodAntiAffinity, dotted("affinity.podAntiAffinity")
	if required := &anti.RequiredDuringSchedulingIgnoredDuringExecution; kind == "required" {
		d.origins = append(d.origins, fieldOrigin{from: from.Field(requiredTerms), to: d.entry.field("", kindPath...), whole: true})
		for i := range *required {
			d.origins = append(d.origins, fieldOrigin{from: from.Field(requiredTerms).Index(i),
				to: d.entry.field("", dotted("spec.affinity.additionalPodAntiAffinity").Field(requiredTerms).Index(i)...)})
		}
		*required = append(*required, term)
		return
	}
	preferred := &anti.PreferredDuringSchedulingIgnoredDuringExecution
	d.origins = append(d.origins,
		fieldOrigin{from: from.Field(preferredTerms).Index(len(*preferred)), to: d.entry.field("", kindPath...), whole: true})
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
}

// postgresStorage adds the claim that each instance has, named after the instance and the suffix.
func (b *builder) postgresStorage(d *pendingWorkload, path manifest.Path, suffix string) {
	e, role := d.entry, manifest.Path{"volumeClaimTemplates"}
	if !e.has(path...) {
		return
	}
	var spec corev1.PersistentVolumeClaimSpec
	var size *resource.Quantity
	b.decode(e, path.Field("pvcTemplate"), role, &spec)
	if e.text(path.Field("size")...) != "" {
		b.decode(e, path.Field("size"), role, &size)
	}
	if size != nil {
		spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *size}
	}
	c := operatorClaim(path[len(path)-1], spec, e.field("", path...))
	c.prefix, c.suffix = e.Name+"-", suffix
	if class := e.text(path.Field("storageClass")...); class != "" {
		c.spec.StorageClassName = &class
	}
	c.classAt = e.field("", path.Field("storageClass")...)
	d.claims = append(d.claims, c)
}
