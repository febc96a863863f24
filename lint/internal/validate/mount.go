package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func volumeNamed(spec *corev1.PodSpec, name string) *corev1.Volume {
	i := slices.IndexFunc(spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == name })
	if i < 0 {
		return nil
	}
	return &spec.Volumes[i]
}

// mounts checks a container's mounts and devices. One that names no volume is left to the rule missing-volume.
func mounts(f *field, c *corev1.Container, spec *corev1.PodSpec) {
	paths := distinct{}
	each(f.child("volumeMounts"), c.VolumeMounts, func(at *field, mount *corev1.VolumeMount) {
		present(at.child("name"), mount.Name)
		present(at.child("mountPath"), mount.MountPath)
		paths.add(at.child("mountPath"), mount.MountPath)
		relativePath(at.child("subPath"), mount.SubPath)
		relativePath(at.child("subPathExpr"), mount.SubPathExpr)
		if mount.SubPath != "" && mount.SubPathExpr != "" {
			atMostOne(at, []string{"subPath", "subPathExpr"})
		}
		mountOptions(at, mount, c.SecurityContext != nil && ptr.Deref(c.SecurityContext.Privileged, false))
	})
	names := distinct{}
	each(f.child("volumeDevices"), c.VolumeDevices, func(at *field, device *corev1.VolumeDevice) {
		require(at, device, "name", "devicePath")
		names.add(at.child("name"), device.Name)
		paths.add(at.child("devicePath"), device.DevicePath)
		noParentSteps(at.child("devicePath"), device.DevicePath)
		volume := volumeNamed(spec, device.Name)
		switch {
		case volume == nil:
		case volume.PersistentVolumeClaim == nil && volume.Ephemeral == nil:
			at.child("name").conflict("is %s, but only a persistentVolumeClaim or an ephemeral volume can be a device", device.Name)
		case slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == device.Name }):
			at.child("name").refuse("is %s, which is among the container's volumeMounts too", device.Name)
		}
	})
}

func mountOptions(f *field, mount *corev1.VolumeMount, privileged bool) {
	enumIfSet(f, "mountPropagation", mount.MountPropagation)
	propagation := ptr.Deref(mount.MountPropagation, corev1.MountPropagationNone)
	if propagation == corev1.MountPropagationBidirectional && !privileged {
		f.child("mountPropagation").conflict("is Bidirectional, which needs a privileged container")
	}
	enumIfSet(f, "recursiveReadOnly", mount.RecursiveReadOnly)
	recursive := ptr.Deref(mount.RecursiveReadOnly, "")
	if recursive != corev1.RecursiveReadOnlyEnabled && recursive != corev1.RecursiveReadOnlyIfPossible {
		return
	}
	if !mount.ReadOnly || surelyNot(propagation, corev1.MountPropagationNone) {
		f.child("recursiveReadOnly").refuse("is %s, which needs readOnly: true and no mountPropagation", recursive)
	}
}
