package workload

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/workload/schema"
)

const noProvisioner = "kubernetes.io/no-provisioner"

// storage indexes the claims and volumes. An inventory may have thousands, so it is built when first needed.
type storage struct {
	claims  byNamespace[corev1.PersistentVolumeClaim]
	volumes byNamespace[corev1.PersistentVolume]
	byClass map[string][]*corev1.PersistentVolume
	// reserved gives the volume that is kept for a claim, by the claim's namespace/name.
	reserved map[string]string
	// taken has the names of the volumes that are some claim's.
	taken map[string]bool
	// named has the Supply of each volume that a claim is bound to, and free the unbound volumes of each class.
	named map[string]*Supply
	free  map[string][]volumeGroup
}

// A volumeGroup is the builder's record of one Supply: unbound PersistentVolumes that are interchangeable, and a sample
// of them to match claims against.
type volumeGroup struct {
	sample *corev1.PersistentVolume
	supply *Supply
}

func (b *builder) store() *storage {
	if b.storage != nil {
		return b.storage
	}
	s := &storage{
		claims:  indexByNamespace(b.cluster.Claims, b.entries, namespaced),
		volumes: indexByNamespace(b.cluster.Volumes, b.entries, clusterScoped),
		byClass: map[string][]*corev1.PersistentVolume{}, reserved: map[string]string{}, taken: map[string]bool{},
		named: map[string]*Supply{}, free: map[string][]volumeGroup{},
	}
	for _, v := range s.volumes.in("") {
		class := classOfVolume(v.value)
		s.byClass[class] = append(s.byClass[class], v.value)
		if ref := v.value.Spec.ClaimRef; ref != nil {
			s.reserved[ref.Namespace+"/"+ref.Name], s.taken[v.name] = v.name, true
		}
	}
	for _, claims := range s.claims.objects {
		for _, c := range claims {
			s.taken[c.value.Spec.VolumeName] = true
		}
	}
	b.storage = s
	return s
}

// classOf models the DefaultStorageClass admission plugin. It returns the class of a claim, which is "" for none. The
// class is not known if the claim names none and the inventory lists no classes.
func (b *builder) classOf(spec *corev1.PersistentVolumeClaimSpec) (name string, known bool) {
	if spec.StorageClassName != nil {
		return *spec.StorageClassName, !schema.HasPlaceholder(*spec.StorageClassName)
	}
	var newest *storagev1.StorageClass
	for _, class := range b.catalog.storageClasses.in("") {
		annotations := class.value.Annotations
		isDefault := annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		if isDefault && (newest == nil || class.entry != nil || newest.CreationTimestamp.Before(&class.value.CreationTimestamp)) {
			newest = class.value
		}
	}
	if newest == nil {
		return "", b.catalog.storageClasses.complete
	}
	return newest.Name, true
}

// volumeFor works out what a claim can bind to, as the PersistentVolume controller would
// (pkg/controller/volume/persistentvolume).
func (b *builder) volumeFor(c claim) Volume {
	v := Volume{Mode: loosestMode(c.spec.AccessModes), Ephemeral: c.ephemeral, Cause: below(c.classAt, "claims "+c.name)}
	if c.spec.VolumeName != "" {
		b.bindNamed(&v, c)
		return v
	}
	name, known := b.classOf(c.spec)
	class, declared := b.catalog.storageClasses.find("", name)
	waits := declared && ptr.Deref(class.value.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	v.Supplies = []*Supply{{Count: Provisioned}}
	switch static := declared && class.value.Provisioner == noProvisioner ||
		!declared && (name == "" || b.catalog.storageClasses.complete); {
	case !known:
	case declared && !static:
		v.Supplies[0], v.Immediate = b.provisioned(class.value), !waits
		if v.Mode == corev1.ReadWriteOnce && isFileShare(class.value.Provisioner) {
			v.Mode = corev1.ReadWriteMany
		}
	case static && len(b.store().byClass[name]) > 0 && !b.cluster.Assumed:
		v.Immediate = !waits
		b.bindFree(&v, c, name)
	case static && len(b.store().byClass[name]) > 0:
		// The assumed cluster has none of the nodes that a volume may name, so all that counts is whether it can be shared.
		found := v
		b.bindFree(&found, c, name)
		v.Mode = found.Mode
	case c.spec.StorageClassName == nil && name == "":
		v.Supplies, v.Missing = nil, fmt.Sprintf("claim %s names no StorageClass, and the cluster has no default one; it has %s",
			c.name, suggest.AllOf(b.catalog.storageClasses.names(), mostListed))
	}
	if len(v.Supplies) == 1 && v.Supplies[0].Count == Provisioned && v.isDisk() && !b.cluster.Assumed {
		v.Supplies[0].MayBeZonal = zoneAssumption(class.value)
	}
	return v
}

func (b *builder) bindNamed(v *Volume, c claim) {
	s, name := b.store(), c.spec.VolumeName
	volume, known := s.volumes.find("", name)
	if known && !c.bound && volume.value.Spec.ClaimRef == nil {
		v.Missing = b.mismatch(volume.value, c)
		if v.Missing != "" {
			return
		}
	}
	if s.named[name] == nil {
		s.named[name] = &Supply{Count: 1}
		// The assumed cluster has none of the nodes that a volume may name.
		if known && !b.cluster.Assumed {
			s.named[name].Nodes = volumeNodes(volume.value)
		}
		if !known && v.isDisk() && !b.cluster.Assumed {
			s.named[name].MayBeZonal = "its volumes can be attached in any zone; add the cluster's PersistentVolumes to the inventory"
		}
	}
	v.Supplies = []*Supply{s.named[name]}
	if known && v.Mode == corev1.ReadWriteOnce && attachesAnywhere(volume.value) {
		v.Mode = corev1.ReadWriteMany
	}
}

// mismatch says why a claim is never bound to the volume that it names, if that is so. A volume that names the claim
// in turn is bound with no such check.
func (b *builder) mismatch(volume *corev1.PersistentVolume, c claim) string {
	unselective := *c.spec
	unselective.Selector = nil
	class, known := b.classOf(c.spec)
	switch its := classOfVolume(volume); {
	case known && class != its && !schema.HasPlaceholder(its):
		return fmt.Sprintf("claim %s has the class %q, and PersistentVolume %s, which it names, has %q", c.name, class, volume.Name, its)
	case !satisfiesClaim(volume, &unselective):
		return fmt.Sprintf("PersistentVolume %s lacks the size, access modes or volume mode that claim %s asks for", volume.Name, c.name)
	}
	return ""
}

func classOfVolume(v *corev1.PersistentVolume) string {
	return cmp.Or(v.Annotations[corev1.BetaStorageClassAnnotation], v.Spec.StorageClassName)
}

func (b *builder) bindFree(v *Volume, c claim, class string) {
	v.Supplies = nil
	shared := true
	for _, s := range b.store().freeVolumes(class) {
		if satisfiesClaim(s.sample, c.spec) {
			v.Supplies = append(v.Supplies, s.supply)
			shared = shared && attachesAnywhere(s.sample)
		}
	}
	if len(v.Supplies) == 0 {
		v.Missing = fmt.Sprintf("no free PersistentVolume of class %q has the size, access modes and labels that claim %s asks for",
			class, c.name)
	} else if shared && v.Mode == corev1.ReadWriteOnce {
		v.Mode = corev1.ReadWriteMany
	}
}

// freeVolumes groups the free volumes of a class by all that binding looks at.
func (s *storage) freeVolumes(class string) []volumeGroup {
	if groups, done := s.free[class]; done {
		return groups
	}
	var groups []volumeGroup
	alike := map[string]*Supply{}
	for _, v := range s.byClass[class] {
		if s.taken[v.Name] {
			continue
		}
		nodes := volumeNodes(v)
		key := fmt.Sprint(nodes, v.Labels, v.Spec.AccessModes, v.Spec.Capacity.Storage(), ptr.Deref(v.Spec.VolumeMode, ""),
			attachesAnywhere(v))
		if alike[key] == nil {
			alike[key] = &Supply{Nodes: nodes}
			groups = append(groups, volumeGroup{v, alike[key]})
		}
		alike[key].Count++
	}
	s.free[class] = groups
	return groups
}

// satisfiesClaim reports whether a volume has the labels, size, volume mode and access modes that a claim asks for.
func satisfiesClaim(v *corev1.PersistentVolume, spec *corev1.PersistentVolumeClaimSpec) bool {
	if spec.Selector != nil {
		if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil && !selector.Matches(labels.Set(v.Labels)) {
			return false
		}
	}
	// An inventory that a person wrote may leave out the size and the modes.
	lacks := func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(v.Spec.AccessModes, mode) }
	size, sized := v.Spec.Capacity[corev1.ResourceStorage]
	return (!sized || size.Cmp(*spec.Resources.Requests.Storage()) >= 0) &&
		ptr.Deref(v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem) == ptr.Deref(spec.VolumeMode, corev1.PersistentVolumeFilesystem) &&
		(len(v.Spec.AccessModes) == 0 || !slices.ContainsFunc(spec.AccessModes, lacks))
}

func loosestMode(modes []corev1.PersistentVolumeAccessMode) corev1.PersistentVolumeAccessMode {
	for _, mode := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany, corev1.ReadOnlyMany, corev1.ReadWriteOnce,
		corev1.ReadWriteOncePod} {
		if slices.Contains(modes, mode) {
			return mode
		}
	}
	return corev1.ReadWriteMany
}
