package workload

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A claim is a PersistentVolumeClaim, or the template of one.
type claim struct {
	name string
	spec *corev1.PersistentVolumeClaimSpec
	// at is the place of the spec, and classAt that of the class's name.
	at, classAt fault.Cause
	ephemeral   bool
	// bound marks a claim that already has its volume in the cluster.
	bound bool
	// prefix and suffix stand around the ordinal in the name of a replica's claim, if not as a StatefulSet has them.
	prefix, suffix string
	// anyOrdinal is set if the operator does not number its pods from 0 without gaps.
	anyOrdinal bool
}

func newClaim(meta *metav1.ObjectMeta, spec corev1.PersistentVolumeClaimSpec, at fault.Cause) claim {
	if class, ok := meta.Annotations[corev1.BetaStorageClassAnnotation]; ok {
		spec.StorageClassName = &class
	}
	return claim{name: meta.Name, spec: &spec, at: at, classAt: below(at, "", "storageClassName")}
}

func (d *pendingWorkload) addClaimTemplates(templates []corev1.PersistentVolumeClaim, path manifest.Path) {
	for i := range templates {
		d.claims = append(d.claims,
			newClaim(&templates[i].ObjectMeta, templates[i].Spec, d.entry.field("", path.Index(i).Field("spec")...)))
	}
}

// replicaClaims yields the claims that a workload's replicas have from template c, each with its replica's ordinal.
func (b *builder) replicaClaims(d *pendingWorkload, c claim) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		prefix := cmp.Or(c.prefix, c.name+"-"+d.Owner.Name+"-")
		for _, existing := range b.store().claims.withPrefix(d.Pod.Namespace, prefix) {
			number, suffixed := strings.CutSuffix(existing.name[len(prefix):], c.suffix)
			if ordinal, err := strconv.Atoi(number); suffixed && err == nil && !yield(ordinal, existing.name) {
				return
			}
		}
	}
}

// checkClaims judges the linted claims, whether or not a pod uses them.
func (b *builder) checkClaims() {
	for _, e := range b.entries {
		if _, ok := e.value.(*corev1.PersistentVolumeClaim); ok && !e.refused {
			if c, ok := b.sharedClaim(e.namespace, e.Name); ok {
				e.refused = !b.admitClaim(e, c)
			}
		}
	}
}

// admitClaim reports whether a claim is accepted. It reports a fault for a claim that LimitRanger refuses, or that waits
// for a class that does not exist.
func (b *builder) admitClaim(e *entry, c claim) bool {
	before := len(b.set.Faults)
	if class, _ := b.classOf(c.spec); class != "" && c.spec.VolumeName == "" && b.catalog.storageClasses.lacks(class) &&
		len(b.store().byClass[class]) == 0 {
		b.report(fault.Fault{
			Rule: fault.MissingReference, Object: e.Object, Message: b.catalog.storageClasses.missing("StorageClass", class),
			Causes: []fault.Cause{below(c.classAt, "no such class")},
		})
		b.suggestClass(c.classAt, class, b.catalog.storageClasses.names())
		return false
	}
	if _, known := c.spec.Resources.Requests[corev1.ResourceStorage]; !known {
		return true
	}
	for _, item := range b.limitItems(e.namespace, corev1.LimitTypePersistentVolumeClaim, func(*entry) bool { return false }) {
		for _, found := range item.violations(corev1.ResourceRequirements{Requests: c.spec.Resources.Requests}) {
			b.report(fault.Fault{
				Rule: fault.LimitRange, Object: e.Object, Message: found.message("claim "+c.name, item),
				Causes: []fault.Cause{below(c.at, "is refused", "resources", "requests", "storage"), found.cause(item)},
			})
		}
	}
	return len(b.set.Faults) == before
}

// sharedClaim finds a claim by its name. One that is bound stays so when it is applied again.
func (b *builder) sharedClaim(namespace, name string) (claim, bool) {
	found, ok := b.store().claims.find(namespace, name)
	if !ok {
		return claim{}, false
	}
	c := newClaim(&found.value.ObjectMeta, found.value.Spec, below(found.at, "", "spec"))
	c.bound = found.entry == nil || found.replaces != nil
	if found.replaces != nil {
		c.spec.VolumeName = cmp.Or(c.spec.VolumeName, found.replaces.Spec.VolumeName)
	}
	c.spec.VolumeName = cmp.Or(c.spec.VolumeName, b.store().reserved[namespace+"/"+name])
	return c, true
}

// attachVolumes gives a workload the claims that limit where its pods can run, for the scheduler's VolumeBinding and
// VolumeRestrictions plugins.
func (b *builder) attachVolumes(d *pendingWorkload) {
	for i, v := range d.Pod.Spec.Volumes {
		at := d.Field("", "volumes", strconv.Itoa(i))
		switch {
		case slices.ContainsFunc(d.claims, func(c claim) bool { return c.name == v.Name }): // the claim template wins
		case v.PersistentVolumeClaim != nil:
			b.attachShared(d, v.PersistentVolumeClaim.ClaimName, at)
		case v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil:
			template := v.Ephemeral.VolumeClaimTemplate
			c := newClaim(&template.ObjectMeta, template.Spec, below(at, "", "ephemeral", "volumeClaimTemplate", "spec"))
			c.name, c.ephemeral = v.Name, true
			d.claims = append(d.claims, c)
		}
	}
	for _, c := range d.claims {
		v, needsMore := b.keepOwnVolumes(d, c)
		if needsMore && !b.admitClaim(d.entry, c) {
			d.leaveUnplaced("its claim " + c.name + " never binds")
		}
		if v.isFree() {
			d.freeVolumes = append(d.freeVolumes, v)
		} else {
			d.Volumes = append(d.Volumes, v)
		}
	}
}

func (b *builder) attachShared(d *pendingWorkload, name string, at fault.Cause) {
	c, known := b.sharedClaim(d.Pod.Namespace, name)
	if !known {
		return
	}
	if found, _ := b.store().claims.find(d.Pod.Namespace, name); found.entry != nil && found.entry.refused {
		d.leaveUnplaced("its claim " + name + " never binds")
		return
	}
	v := b.volumeFor(c)
	v.Claim, v.Cause = d.Pod.Namespace+"/"+name, below(at, "uses claim "+name, "persistentVolumeClaim", "claimName")
	exclusive := v.Mode == corev1.ReadWriteOnce || v.Mode == corev1.ReadWriteOncePod
	if (exclusive || !v.isFree()) && !slices.ContainsFunc(d.Volumes, func(other Volume) bool { return other.Claim == v.Claim }) {
		d.Volumes = append(d.Volumes, v)
	}
}

// keepOwnVolumes returns the volume of a claim template, with first what a running StatefulSet's replicas are bound to.
// It also reports whether some replica needs a new claim.
func (b *builder) keepOwnVolumes(d *pendingWorkload, c claim) (v Volume, needsMore bool) {
	var own []*Supply
	for ordinal, name := range b.replicaClaims(d, c) {
		if !c.anyOrdinal && (ordinal < d.firstOrdinal || ordinal >= d.firstOrdinal+d.maxReplicas()) {
			continue
		}
		if bound, _ := b.sharedClaim(d.Pod.Namespace, name); bound.spec.VolumeName != "" {
			own = append(own, b.volumeFor(bound).Supplies...)
		}
	}
	v = b.volumeFor(c)
	if len(own) == 0 {
		return v, true
	}
	needsMore = len(own) < d.maxReplicas()
	v.AllBound = !needsMore
	if needsMore {
		own = append(own, v.Supplies...)
	}
	v.Supplies, v.Immediate, v.Missing = own, false, ""
	return v, needsMore
}

// isFree reports whether a claim puts no limit on placement: its volumes are made on demand and work on every node.
func (v Volume) isFree() bool {
	return len(v.Supplies) == 1 && v.Supplies[0].Count == Provisioned && v.Supplies[0].Nodes == nil && !v.Supplies[0].Zonal
}

// isDisk reports whether a claim outlives its pod, and is of the sort that cloud providers serve with a disk.
func (v Volume) isDisk() bool {
	return !v.Ephemeral && (v.Mode == corev1.ReadWriteOnce || v.Mode == corev1.ReadWriteOncePod)
}
