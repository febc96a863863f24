package validate

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func updateStorage(root *field, stored, object metav1.Object, cluster Cluster) {
	const sameVolumes = "undo the change, or delete the class before it is applied, which leaves its volumes as they are"
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.PersistentVolumeClaim:
		updateClaim(root, stored.(*corev1.PersistentVolumeClaim), o, cluster)
	case *corev1.PersistentVolume:
		updateVolume(spec, &stored.(*corev1.PersistentVolume).Spec, &o.Spec)
	case *storagev1.StorageClass:
		was := stored.(*storagev1.StorageClass)
		immutable(root, "provisioner", was.Provisioner, o.Provisioner, sameVolumes)
		immutable(root, "parameters", was.Parameters, o.Parameters, sameVolumes)
		immutable(root, "reclaimPolicy", was.ReclaimPolicy, o.ReclaimPolicy, sameVolumes)
		immutable(root, "volumeBindingMode", was.VolumeBindingMode, o.VolumeBindingMode, sameVolumes)
	case *storagev1.VolumeAttributesClass:
		was := stored.(*storagev1.VolumeAttributesClass)
		immutable(root, "driverName", was.DriverName, o.DriverName, renameOrDelete)
		immutable(root, "parameters", was.Parameters, o.Parameters, renameOrDelete)
	case *storagev1.CSIDriver:
		was := &stored.(*storagev1.CSIDriver).Spec
		immutable(spec, "attachRequired", was.AttachRequired, o.Spec.AttachRequired, recreate)
		immutable(spec, "volumeLifecycleModes", was.VolumeLifecycleModes, o.Spec.VolumeLifecycleModes, recreate)
		if root.version.before(29) {
			immutable(spec, "podInfoOnMount", was.PodInfoOnMount, o.Spec.PodInfoOnMount, recreate)
			immutable(spec, "fsGroupPolicy", was.FSGroupPolicy, o.Spec.FSGroupPolicy, recreate)
		}
	}
}

const newClaim = "undo the change, or make a claim with a new name and copy the data to it"

// updateClaim takes the stored claim to be bound, to a volume of the size that it asked for.
func updateClaim(root *field, stored, claim *corev1.PersistentVolumeClaim, cluster Cluster) {
	f, was, is := root.child("spec"), &stored.Spec, &claim.Spec
	immutable(f, "accessModes", was.AccessModes, is.AccessModes, newClaim)
	immutable(f, "volumeMode", was.VolumeMode, is.VolumeMode, newClaim)
	immutable(f, "selector", was.Selector, is.Selector, newClaim)
	immutable(f.child("resources"), "limits", was.Resources.Limits, is.Resources.Limits, newClaim)
	immutable(f.child("resources"), "requests", besideStorage(was.Resources.Requests), besideStorage(is.Resources.Requests), newClaim)
	if sourceOf(is) != nil || !serverCopiedSource(was) {
		immutable(f, "dataSourceRef", sourceOf(was), sourceOf(is), newClaim)
	}
	// A claim that named no volume has been given one, which may be the one that it names now.
	if was.VolumeName != "" {
		immutable(f, "volumeName", was.VolumeName, is.VolumeName, newClaim)
	}

	class := was.StorageClassName
	annotated, hasAnnotation := stored.Annotations[corev1.BetaStorageClassAnnotation]
	if class == nil && hasAnnotation {
		class = &annotated
	}
	details := cluster.StorageClass(class)
	switch {
	case was.StorageClassName != nil:
		immutable(f, "storageClassName", class, is.StorageClassName, newClaim)
	case is.StorageClassName != nil && class != nil:
		immutable(f, "storageClassName", class, is.StorageClassName, newClaim)
	case is.StorageClassName != nil && details != nil:
		// Admission gave the stored claim the default class.
		immutable(f, "storageClassName", &details.Name, is.StorageClassName, newClaim)
	}
	if is.StorageClassName == nil {
		immutable(root.child("metadata").child("annotations"), corev1.BetaStorageClassAnnotation,
			annotated, claim.Annotations[corev1.BetaStorageClassAnnotation], newClaim)
	}
	resizeClaim(f.child("resources").child("requests").child("storage"), was, is, class, details)
}

func besideStorage(requests corev1.ResourceList) corev1.ResourceList {
	others := requests.DeepCopy()
	delete(others, corev1.ResourceStorage)
	return others
}

// sourceOf returns a claim's data source from whichever of its two fields has it. The server keeps them the same.
func sourceOf(spec *corev1.PersistentVolumeClaimSpec) *corev1.TypedObjectReference {
	if source := spec.DataSource; source != nil && spec.DataSourceRef == nil {
		return &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	}
	return spec.DataSourceRef
}

// keepDataSource keeps Default from dropping a claim's dataSource. The server drops none if the stored claim has a source.
func keepDataSource(stored, object metav1.Object) {
	was, wasClaim := stored.(*corev1.PersistentVolumeClaim)
	is, isClaim := object.(*corev1.PersistentVolumeClaim)
	if wasClaim && isClaim && sourceOf(&was.Spec) != nil {
		is.Spec.DataSourceRef = sourceOf(&is.Spec)
	}
}

// serverCopiedSource reports whether the server has copied a claim's data source from one of its two fields to the other. An update
// that removes the written field leaves the copy, from which the server restores it.
func serverCopiedSource(spec *corev1.PersistentVolumeClaimSpec) bool {
	if ref := spec.DataSourceRef; ref != nil {
		return spec.DataSource == nil && (ref.Namespace == nil || *ref.Namespace == "")
	}
	return spec.DataSource != nil
}

// resizeClaim includes what the PersistentVolumeClaimResize admission plugin refuses.
func resizeClaim(f *field, was, is *corev1.PersistentVolumeClaimSpec, className *string, class *storagev1.StorageClass) {
	before, now := was.Resources.Requests.Storage(), is.Resources.Requests.Storage()
	switch {
	case before.IsZero() || now.IsZero() || now.Cmp(*before) == 0:
	case now.Cmp(*before) < 0:
		f.refuse("falls from %s to %s, but a claim cannot shrink; %s", before, now, newClaim)
	case className != nil && *className == "":
		f.refuse("grows from %s to %s, but a claim with no StorageClass cannot be resized; %s", before, now, newClaim)
	case class != nil && !ptr.Deref(class.AllowVolumeExpansion, false):
		f.refuse("grows from %s to %s, but StorageClass/%s cannot expand a volume; set allowVolumeExpansion: true there, "+
			"if its driver can", before, now, class.Name)
	}
}

func updateVolume(f *field, was, is *corev1.PersistentVolumeSpec) {
	const remedy = "undo the change, or make a volume with a new name"
	if was.CSI != nil && is.CSI != nil {
		fill(&was.CSI.ControllerExpandSecretRef, is.CSI.ControllerExpandSecretRef)
	}
	if d := firstDifference(was.PersistentVolumeSource, is.PersistentVolumeSource); d != nil {
		source := f.child(d.path[0])
		d.path = d.path[1:]
		refuseChange(source, d, false, remedy)
	}
	immutable(f, "volumeMode", was.VolumeMode, is.VolumeMode, remedy)
	if was.VolumeAttributesClassName != nil && is.VolumeAttributesClassName == nil {
		f.child("volumeAttributesClassName").refuse("is removed, but a volume that has one must keep one; name another class")
	}
	if was.NodeAffinity != nil {
		immutable(f, "nodeAffinity", withStableLabels(was.NodeAffinity), withStableLabels(is.NodeAffinity), remedy)
	}
}

// withStableLabels replaces the beta labels of nodes, since a volume's affinity may move from them to their successors.
func withStableLabels(affinity *corev1.VolumeNodeAffinity) *corev1.VolumeNodeAffinity {
	if affinity == nil || affinity.Required == nil {
		return affinity
	}
	successors := map[string]string{
		corev1.LabelFailureDomainBetaZone: corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
		corev1.LabelInstanceType: corev1.LabelInstanceTypeStable, "beta.kubernetes.io/os": corev1.LabelOSStable,
		"beta.kubernetes.io/arch": corev1.LabelArchStable,
	}
	for _, term := range affinity.Required.NodeSelectorTerms {
		for i, expression := range term.MatchExpressions {
			if successor, replaced := successors[expression.Key]; replaced {
				term.MatchExpressions[i].Key = successor
			}
		}
	}
	return affinity
}
