package validate

import (
	"path"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

func accessModes(f *field, modes []corev1.PersistentVolumeAccessMode) {
	notEmpty(f, modes)
	each(f, modes, func(at *field, mode *corev1.PersistentVolumeAccessMode) { enum(at, *mode) })
	another := func(mode corev1.PersistentVolumeAccessMode) bool { return surelyNot(mode, corev1.ReadWriteOncePod) }
	if slices.Contains(modes, corev1.ReadWriteOncePod) && slices.ContainsFunc(modes, another) {
		f.refuse("has ReadWriteOncePod, which allows no other mode")
	}
}

func storageSize(f *field, list corev1.ResourceList) {
	size, stated := list[corev1.ResourceStorage]
	switch {
	case stated:
		positiveQuantity(f.child("storage"), &size)
	case known(sortedKeys(list)...):
		f.child("storage").refuse("is missing")
	}
}

func claim(f *field, spec *corev1.PersistentVolumeClaimSpec) {
	accessModes(f.child("accessModes"), spec.AccessModes)
	labelSelector(f.child("selector"), spec.Selector)
	storageSize(f.child("resources").child("requests"), spec.Resources.Requests)
	optional(f.child("storageClassName"), ptr.Deref(spec.StorageClassName, ""), dnsSubdomain)
	optional(f.child("volumeAttributesClassName"), ptr.Deref(spec.VolumeAttributesClassName, ""), dnsSubdomain)
	enumIfSet(f, "volumeMode", spec.VolumeMode)
	source, ref := spec.DataSource, spec.DataSourceRef
	if source != nil {
		dataSource(f.child("dataSource"), source.APIGroup, source.Kind, source.Name)
	}
	if ref != nil {
		dataSource(f.child("dataSourceRef"), ref.APIGroup, ref.Kind, ref.Name)
	}
	if source == nil || ref == nil {
		return
	}
	alike := corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	if firstDifference(source, &alike) != nil {
		f.child("dataSource").refuse("differs from dataSourceRef; keep one of them")
	}
}

func dataSource(f *field, group *string, kind, name string) {
	present(f.child("name"), name)
	optional(f.child("apiGroup"), ptr.Deref(group, ""), dnsSubdomain)
	present(f.child("kind"), kind)
	if ptr.Deref(group, "") == "" && surelyNot(kind, "", "PersistentVolumeClaim") {
		f.child("kind").refuse("is %s, which needs an apiGroup; only PersistentVolumeClaim has none", kind)
	}
}

func persistentVolume(f *field, spec *corev1.PersistentVolumeSpec) {
	accessModes(f.child("accessModes"), spec.AccessModes)
	storageSize(f.child("capacity"), spec.Capacity)
	for _, name := range sortedKeys(spec.Capacity) {
		if surelyNot(name, corev1.ResourceStorage) {
			f.child("capacity").child(string(name)).refuse("is not allowed; a volume's capacity has only storage")
		}
	}
	enum(f.child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy)
	enumIfSet(f, "volumeMode", spec.VolumeMode)
	optional(f.child("storageClassName"), spec.StorageClassName, dnsSubdomain)
	requiredIfSet(f, "volumeAttributesClassName", spec.VolumeAttributesClassName, dnsSubdomain)
	if spec.CSI == nil {
		forbid(f, spec, "without csi", "volumeAttributesClassName")
	}
	ifSet(f, "nodeAffinity", spec.NodeAffinity, func(at *field, affinity *corev1.VolumeNodeAffinity) {
		require(at, affinity, "required")
		nodeSelector(at.child("required"), affinity.Required)
	})
	persistentSource(f, spec)
}

func persistentSource(f *field, spec *corev1.PersistentVolumeSpec) {
	sources := keysSet(&spec.PersistentVolumeSource)
	if len(sources) == 0 {
		f.refuse("needs a source, such as csi, nfs or local")
	}
	atMostOne(f, sources)
	inTreeSources(f, &spec.PersistentVolumeSource)
	ifSet(f, "nfs", spec.NFS, nfs)
	ifSet(f, "hostPath", spec.HostPath, hostPath)
	recycled := spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRecycle
	if recycled && spec.HostPath != nil && path.Clean(spec.HostPath.Path) == "/" {
		f.child("persistentVolumeReclaimPolicy").refuse("is Recycle, which would erase the node's root directory")
	}
	ifSet(f, "local", spec.Local, func(at *field, local *corev1.LocalVolumeSource) {
		present(at.child("path"), local.Path)
		noParentSteps(at.child("path"), local.Path)
		if spec.NodeAffinity == nil {
			f.child("nodeAffinity").refuse("is missing, but a local volume needs it")
		}
	})
	ifSet(f, "csi", spec.CSI, func(at *field, csi *corev1.CSIPersistentVolumeSource) {
		required(at.child("driver"), csi.Driver, driverName)
		present(at.child("volumeHandle"), csi.VolumeHandle)
		secret := func(at *field, ref *corev1.SecretReference) {
			required(at.child("name"), ref.Name, dnsSubdomain)
			required(at.child("namespace"), ref.Namespace, dnsLabel)
		}
		ifSet(at, "controllerPublishSecretRef", csi.ControllerPublishSecretRef, secret)
		ifSet(at, "controllerExpandSecretRef", csi.ControllerExpandSecretRef, secret)
		ifSet(at, "nodePublishSecretRef", csi.NodePublishSecretRef, secret)
		ifSet(at, "nodeExpandSecretRef", csi.NodeExpandSecretRef, secret)
	})
}

func storageClass(f *field, class *storagev1.StorageClass) {
	provisioner(f.child("provisioner"), class.Provisioner)
	classParameters(f.child("parameters"), class.Parameters)
	if *class.ReclaimPolicy != "" {
		oneOf(f.child("reclaimPolicy"), *class.ReclaimPolicy, "Delete", "Retain")
	}
	enumIfSet(f, "volumeBindingMode", class.VolumeBindingMode)
	for i, term := range class.AllowedTopologies {
		at, keys := f.child("allowedTopologies").index(i), distinct{}
		each(at.child("matchLabelExpressions"), term.MatchLabelExpressions, func(at *field, r *corev1.TopologySelectorLabelRequirement) {
			requirement(at, r.Key, "In", r.Values)
			keys.add(at.child("key"), r.Key)
			allDistinct(at.child("values"), r.Values)
		})
		repeats := func(earlier corev1.TopologySelectorTerm) bool { return reflect.DeepEqual(earlier, term) }
		if len(term.MatchLabelExpressions) == 0 {
			notEmpty(at.child("matchLabelExpressions"), term.MatchLabelExpressions)
		} else if slices.ContainsFunc(class.AllowedTopologies[:i], repeats) {
			at.refuse("repeats an earlier term")
		}
	}
}

func provisioner(f *field, name string) {
	if !isLabelKey(strings.ToLower(name)) {
		required(f, name, qualifiedName)
	}
}

func classParameters(f *field, parameters map[string]string) {
	const mostParameters, largest = 512, 256 << 10
	size := 0
	for key, value := range parameters {
		size += len(key) + len(value)
		if key == "" {
			f.refuse("has an empty key")
		}
	}
	atMostItems(f, sortedKeys(parameters), mostParameters)
	atMostBytes(f, size, largest)
}

func attributesClass(f *field, class *storagev1.VolumeAttributesClass) {
	provisioner(f.child("driverName"), class.DriverName)
	require(f, class, "parameters")
	classParameters(f.child("parameters"), class.Parameters)
}

func csiDriver(f *field, spec *storagev1.CSIDriverSpec) {
	enumIfSet(f, "fsGroupPolicy", spec.FSGroupPolicy)
	each(f.child("volumeLifecycleModes"), spec.VolumeLifecycleModes, func(at *field, mode *storagev1.VolumeLifecycleMode) {
		enum(at, *mode)
	})
	atLeast(f.child("nodeAllocatableUpdatePeriodSeconds"), spec.NodeAllocatableUpdatePeriodSeconds, 10)
	audiences := distinct{}
	each(f.child("tokenRequests"), spec.TokenRequests, func(at *field, request *storagev1.TokenRequest) {
		audiences.add(at.child("audience"), `"`+request.Audience+`"`)
		tokenLifetime(at.child("expirationSeconds"), request.ExpirationSeconds)
	})
	if len(spec.TokenRequests) == 0 {
		forbid(f, spec, "without tokenRequests", "serviceAccountTokenInSecrets")
	}
}
