package validate

import (
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file has the fields that a server drops, each with the first version that keeps it by default. The figures are
// from pkg/features/kube_features.go. A value that is refused, and not dropped, has its version beside its check.

// dropNewFields reports and removes what the cluster's version does not have, outside the pod's spec.
func dropNewFields(root *field, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *appsv1.StatefulSet:
		dropNewStatefulSetFields(spec, &o.Spec)
	case *batchv1.Job:
		dropNewJobFields(spec, &o.Spec)
	case *batchv1.CronJob:
		dropBefore(spec, 25, "timeZone", &o.Spec.TimeZone)
		dropNewJobFields(spec.child("jobTemplate").child("spec"), &o.Spec.JobTemplate.Spec)
	case *corev1.Service:
		dropBefore(spec, 31, "trafficDistribution", &o.Spec.TrafficDistribution)
	case *corev1.PersistentVolumeClaim:
		dropNewClaimFields(spec, &o.Spec)
	case *corev1.PersistentVolume:
		dropBefore(spec, 34, "volumeAttributesClassName", &o.Spec.VolumeAttributesClassName)
	case *policyv1.PodDisruptionBudget:
		dropBefore(spec, 27, "unhealthyPodEvictionPolicy", &o.Spec.UnhealthyPodEvictionPolicy)
	case *autoscalingv2.HorizontalPodAutoscaler:
		if o.Spec.Behavior != nil {
			tolerance := func(f *field, rules *autoscalingv2.HPAScalingRules) { dropBefore(f, 35, "tolerance", &rules.Tolerance) }
			ifSet(spec.child("behavior"), "scaleUp", o.Spec.Behavior.ScaleUp, tolerance)
			ifSet(spec.child("behavior"), "scaleDown", o.Spec.Behavior.ScaleDown, tolerance)
		}
	case *storagev1.CSIDriver:
		dropBefore(spec, 28, "seLinuxMount", &o.Spec.SELinuxMount)
		dropBefore(spec, 35, "nodeAllocatableUpdatePeriodSeconds", &o.Spec.NodeAllocatableUpdatePeriodSeconds)
		dropBefore(spec, 35, "serviceAccountTokenInSecrets", &o.Spec.ServiceAccountTokenInSecrets)
		dropBefore(spec, 37, "preventPodSchedulingIfMissing", &o.Spec.PreventPodSchedulingIfMissing)
	case *resourcev1.DeviceClass:
		dropBefore(spec, 36, "extendedResourceName", &o.Spec.ExtendedResourceName)
	case *resourcev1.ResourceClaim:
		dropNewDeviceFields(spec.child("devices"), &o.Spec.Devices)
	case *resourcev1.ResourceClaimTemplate:
		dropNewDeviceFields(spec.child("spec").child("devices"), &o.Spec.Spec.Devices)
	}
}

func dropNewStatefulSetFields(f *field, spec *appsv1.StatefulSetSpec) {
	dropBefore(f, 27, "ordinals", &spec.Ordinals)
	dropBefore(f, 27, "persistentVolumeClaimRetentionPolicy", &spec.PersistentVolumeClaimRetentionPolicy)
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		dropBefore(f.child("updateStrategy").child("rollingUpdate"), 37, "maxUnavailable", &rolling.MaxUnavailable)
	}
	each(f.child("volumeClaimTemplates"), spec.VolumeClaimTemplates, func(at *field, claim *corev1.PersistentVolumeClaim) {
		dropNewClaimFields(at.child("spec"), &claim.Spec)
	})
}

func dropNewJobFields(f *field, spec *batchv1.JobSpec) {
	dropBefore(f, 26, "podFailurePolicy", &spec.PodFailurePolicy)
	dropBefore(f, 29, "backoffLimitPerIndex", &spec.BackoffLimitPerIndex)
	dropBefore(f, 29, "maxFailedIndexes", &spec.MaxFailedIndexes)
	dropBefore(f, 29, "podReplacementPolicy", &spec.PodReplacementPolicy)
	dropBefore(f, 31, "successPolicy", &spec.SuccessPolicy)
	dropBefore(f, 32, "managedBy", &spec.ManagedBy)
	dropBefore(f, never, "scheduling", &spec.Scheduling)
}

func dropNewClaimFields(f *field, spec *corev1.PersistentVolumeClaimSpec) {
	dropBefore(f, 34, "volumeAttributesClassName", &spec.VolumeAttributesClassName)
	if source := spec.DataSourceRef; source != nil && source.Namespace != nil && *source.Namespace != "" {
		dropBefore(f.child("dataSourceRef"), never, "namespace", &source.Namespace)
		spec.DataSourceRef = nil // the server drops the whole reference with its namespace
	}
}

func dropNewDeviceFields(f *field, claim *resourcev1.DeviceClaim) {
	each(f.child("requests"), claim.Requests, func(at *field, request *resourcev1.DeviceRequest) {
		ifSet(at, "exactly", request.Exactly, func(at *field, exact *resourcev1.ExactDeviceRequest) {
			dropBefore(at, 36, "tolerations", &exact.Tolerations)
			dropBefore(at, 36, "capacity", &exact.Capacity)
			dropBefore(at, never, "derivedAttributes", &exact.DerivedAttributes)
		})
		each(at.child("firstAvailable"), request.FirstAvailable, func(at *field, choice *resourcev1.DeviceSubRequest) {
			dropBefore(at, 36, "tolerations", &choice.Tolerations)
			dropBefore(at, 36, "capacity", &choice.Capacity)
			dropBefore(at, never, "derivedAttributes", &choice.DerivedAttributes)
		})
	})
}

func dropNewPodFields(f *field, spec *corev1.PodSpec) {
	dropBefore(f, 27, "schedulingGates", &spec.SchedulingGates)
	dropBefore(f, 33, "hostUsers", &spec.HostUsers)
	dropBefore(f, 34, "resourceClaims", &spec.ResourceClaims)
	dropBefore(f, 35, "hostnameOverride", &spec.HostnameOverride)
	dropBefore(f, never, "schedulingGroup", &spec.SchedulingGroup)
	dropBefore(f, never, "evictionResponders", &spec.EvictionResponders)
	// Charts often write an empty block here, which asks for nothing.
	if spec.Resources != nil && len(keysSet(spec.Resources)) > 0 {
		dropBefore(f, 34, "resources", &spec.Resources)
	}
	ifSet(f, "securityContext", spec.SecurityContext, func(at *field, context *corev1.PodSecurityContext) {
		dropBefore(at, 30, "appArmorProfile", &context.AppArmorProfile)
		dropBefore(at, 33, "seLinuxChangePolicy", &context.SELinuxChangePolicy)
		dropBefore(at, 33, "supplementalGroupsPolicy", &context.SupplementalGroupsPolicy)
	})
	each(f.child("topologySpreadConstraints"), spec.TopologySpreadConstraints, func(at *field, c *corev1.TopologySpreadConstraint) {
		dropBefore(at, 26, "nodeAffinityPolicy", &c.NodeAffinityPolicy)
		dropBefore(at, 26, "nodeTaintsPolicy", &c.NodeTaintsPolicy)
		dropBefore(at, 27, "matchLabelKeys", &c.MatchLabelKeys)
		dropBefore(at, 27, "minDomains", &c.MinDomains)
	})
	eachAffinityTerm(f.child("affinity"), spec.Affinity, func(at *field, term *corev1.PodAffinityTerm) {
		dropBefore(at, 31, "matchLabelKeys", &term.MatchLabelKeys)
		dropBefore(at, 31, "mismatchLabelKeys", &term.MismatchLabelKeys)
	})
	each(f.child("initContainers"), spec.InitContainers, func(at *field, c *corev1.Container) {
		dropBefore(at, 29, "restartPolicy", &c.RestartPolicy)
		if dropsRestartPolicies(f.version) && c.RestartPolicy != nil && surelyNot(*c.RestartPolicy, corev1.ContainerRestartPolicyAlways) {
			dropBefore(at, 35, "restartPolicy", &c.RestartPolicy)
		}
	})
	each(f.child("containers"), spec.Containers, func(at *field, c *corev1.Container) {
		if dropsRestartPolicies(f.version) {
			dropBefore(at, 35, "restartPolicy", &c.RestartPolicy)
		}
	})
	eachContainer(f, spec, dropNewContainerFields)
	each(f.child("volumes"), spec.Volumes, dropNewVolumeFields)
}

// dropsRestartPolicies reports whether a container's restartPolicy, other than a sidecar's, is dropped. From 1.28 to 1.33
// it is refused instead.
func dropsRestartPolicies(version Version) bool { return version == 34 || version.before(28) }

func dropNewContainerFields(f *field, c *corev1.Container) {
	dropBefore(f, 33, "resizePolicy", &c.ResizePolicy)
	dropBefore(f, 35, "restartPolicyRules", &c.RestartPolicyRules)
	if f.version.before(34) {
		c.Resources.Claims = nil // they go with the pod's resourceClaims, which have been reported
	}
	each(f.child("volumeMounts"), c.VolumeMounts, func(at *field, mount *corev1.VolumeMount) {
		dropBefore(at, 31, "recursiveReadOnly", &mount.RecursiveReadOnly)
		dropBefore(at, never, "bindMountOptions", &mount.BindMountOptions)
	})
	ifSet(f, "securityContext", c.SecurityContext, func(at *field, context *corev1.SecurityContext) {
		dropBefore(at, 30, "appArmorProfile", &context.AppArmorProfile)
		if context.ProcMount != nil && *context.ProcMount != corev1.DefaultProcMount {
			dropBefore(at, 33, "procMount", &context.ProcMount)
		}
	})
	protocol := func(at *field, get *corev1.HTTPGetAction) { dropBefore(at, never, "protocol", &get.Protocol) }
	eachProbe(f, c, func(at *field, probe *corev1.Probe) {
		ifSet(at, "httpGet", probe.HTTPGet, protocol)
		ifSet(at, "grpc", probe.GRPC, func(at *field, grpc *corev1.GRPCAction) { dropBefore(at, never, "mode", &grpc.Mode) })
	})
	ifSet(f, "lifecycle", c.Lifecycle, func(at *field, lifecycle *corev1.Lifecycle) {
		dropBefore(at, never, "stopSignal", &lifecycle.StopSignal)
		eachHook(at, lifecycle, func(at *field, hook *corev1.LifecycleHandler) { ifSet(at, "httpGet", hook.HTTPGet, protocol) })
	})
}

func dropNewVolumeFields(f *field, volume *corev1.Volume) {
	users := func(items *field, keys []corev1.KeyToPath) {
		each(items, keys, func(at *field, key *corev1.KeyToPath) { dropBefore(at, never, "user", &key.User) })
	}
	ifSet(f, "emptyDir", volume.EmptyDir, func(at *field, source *corev1.EmptyDirVolumeSource) {
		dropBefore(at, never, "mode", &source.Mode)
	})
	ifSet(f, "secret", volume.Secret, func(at *field, source *corev1.SecretVolumeSource) {
		dropBefore(at, never, "defaultUser", &source.DefaultUser)
		users(at.child("items"), source.Items)
	})
	ifSet(f, "configMap", volume.ConfigMap, func(at *field, source *corev1.ConfigMapVolumeSource) {
		dropBefore(at, never, "defaultUser", &source.DefaultUser)
		users(at.child("items"), source.Items)
	})
	ifSet(f, "downwardAPI", volume.DownwardAPI, func(at *field, source *corev1.DownwardAPIVolumeSource) {
		dropBefore(at, never, "defaultUser", &source.DefaultUser)
	})
	ifSet(f, "projected", volume.Projected, func(at *field, source *corev1.ProjectedVolumeSource) {
		dropBefore(at, never, "defaultUser", &source.DefaultUser)
		each(at.child("sources"), source.Sources, func(at *field, projection *corev1.VolumeProjection) {
			dropBefore(at, 37, "clusterTrustBundle", &projection.ClusterTrustBundle)
			dropBefore(at, 37, "podCertificate", &projection.PodCertificate)
		})
	})
}
