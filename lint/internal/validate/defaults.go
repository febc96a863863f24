package validate

import (
	"maps"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/internal/podspec"
)

// Default gives an object of a built-in kind the API server's defaults (pkg/apis/*/v1/defaults.go), in place. It leaves
// out the kinds whose defaults no check and no common policy reads: webhooks, admission policies and flow control.
func Default(object metav1.Object) {
	if template := templateOf(object); template != nil {
		defaultPodSpec(&template.Spec)
	}
	defaultWorkload(object)
	defaultNetworking(object)
	defaultStorage(object)
	defaultOther(object)
}

// fill gives a field its default, if it has its zero value.
func fill[T comparable](field *T, value T) {
	var zero T
	if *field == zero {
		*field = value
	}
}

// fillPointer gives an optional field its default, if it is not set.
func fillPointer[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

const defaultRevisions = 10

func defaultWorkload(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.Pod:
		defaultPod(&o.Spec)
	case *appsv1.Deployment:
		defaultDeployment(&o.Spec)
	case *appsv1.StatefulSet:
		defaultStatefulSet(&o.Spec)
	case *appsv1.DaemonSet:
		fillPointer(&o.Spec.RevisionHistoryLimit, defaultRevisions)
		strategy := &o.Spec.UpdateStrategy
		fill(&strategy.Type, appsv1.RollingUpdateDaemonSetStrategyType)
		if strategy.Type == appsv1.RollingUpdateDaemonSetStrategyType {
			fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
			fillPointer(&strategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
			fillPointer(&strategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
		}
	case *appsv1.ReplicaSet:
		fillPointer(&o.Spec.Replicas, 1)
	case *corev1.ReplicationController:
		fillPointer(&o.Spec.Replicas, 1)
		if o.Spec.Template != nil {
			inherit(&o.Spec.Selector, o.Spec.Template.Labels)
			inherit(&o.Labels, o.Spec.Template.Labels)
		}
	case *batchv1.Job:
		inherit(&o.Labels, o.Spec.Template.Labels)
		defaultJob(&o.Spec)
	case *batchv1.CronJob:
		fill(&o.Spec.ConcurrencyPolicy, batchv1.AllowConcurrent)
		fillPointer(&o.Spec.Suspend, false)
		fillPointer(&o.Spec.SuccessfulJobsHistoryLimit, 3)
		fillPointer(&o.Spec.FailedJobsHistoryLimit, 1)
		defaultFailurePolicy(o.Spec.JobTemplate.Spec.PodFailurePolicy)
	case *autoscalingv1.HorizontalPodAutoscaler:
		fillPointer(&o.Spec.MinReplicas, 1)
	case *autoscalingv2.HorizontalPodAutoscaler:
		fillPointer(&o.Spec.MinReplicas, 1)
	}
}

func inherit(labels *map[string]string, from map[string]string) {
	if len(*labels) == 0 {
		*labels = maps.Clone(from)
	}
}

// defaultPod gives a pod's spec what that of a template does not get.
func defaultPod(spec *corev1.PodSpec) {
	defaultPodSpec(spec)
	podspec.Default(spec)
	fillPointer(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
}

func defaultDeployment(spec *appsv1.DeploymentSpec) {
	fillPointer(&spec.Replicas, 1)
	fillPointer(&spec.RevisionHistoryLimit, defaultRevisions)
	fillPointer(&spec.ProgressDeadlineSeconds, 600)
	fill(&spec.Strategy.Type, appsv1.RollingUpdateDeploymentStrategyType)
	if spec.Strategy.Type == appsv1.RollingUpdateDeploymentStrategyType {
		fillPointer(&spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		fillPointer(&spec.Strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
		fillPointer(&spec.Strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
	}
}

func defaultStatefulSet(spec *appsv1.StatefulSetSpec) {
	fillPointer(&spec.Replicas, 1)
	fillPointer(&spec.RevisionHistoryLimit, defaultRevisions)
	fill(&spec.PodManagementPolicy, appsv1.OrderedReadyPodManagement)
	strategy := &spec.UpdateStrategy
	if strategy.Type == "" {
		strategy.Type = appsv1.RollingUpdateStatefulSetStrategyType
		fillPointer(&strategy.RollingUpdate, appsv1.RollingUpdateStatefulSetStrategy{})
	}
	if strategy.Type == appsv1.RollingUpdateStatefulSetStrategyType && strategy.RollingUpdate != nil {
		fillPointer(&strategy.RollingUpdate.Partition, 0)
	}
	fillPointer(&spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	fill(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	fill(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, appsv1.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range spec.VolumeClaimTemplates {
		template := &spec.VolumeClaimTemplates[i]
		template.TypeMeta = metav1.TypeMeta{} // the server does not store what is written here
		fill(&template.Status.Phase, corev1.ClaimPending)
		fillPointer(&template.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	}
}

func defaultJob(spec *batchv1.JobSpec) {
	if spec.Parallelism == nil {
		fillPointer(&spec.Completions, 1)
	}
	fillPointer(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		fillPointer(&spec.BackoffLimit, math.MaxInt32)
	}
	fillPointer(&spec.BackoffLimit, 6)
	fillPointer(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	fillPointer(&spec.Suspend, false)
	fillPointer(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		fillPointer(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	fillPointer(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	defaultFailurePolicy(spec.PodFailurePolicy)
}

func defaultFailurePolicy(policy *batchv1.PodFailurePolicy) {
	if policy == nil {
		return
	}
	for _, rule := range policy.Rules {
		for i := range rule.OnPodConditions {
			fill(&rule.OnPodConditions[i].Status, corev1.ConditionTrue)
		}
	}
}

func defaultNetworking(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.Service:
		defaultService(&o.Spec)
	case *corev1.Endpoints: //nolint:staticcheck // deprecated, but still served and written
		for _, subset := range o.Subsets {
			for i := range subset.Ports {
				fill(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
			}
		}
	case *discoveryv1.EndpointSlice:
		for i := range o.Ports {
			fillPointer(&o.Ports[i].Name, "")
			fillPointer(&o.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	case *networkingv1.IngressClass:
		if o.Spec.Parameters != nil {
			fillPointer(&o.Spec.Parameters.Scope, networkingv1.IngressClassParametersReferenceScopeCluster)
		}
	case *networkingv1.NetworkPolicy:
		defaultNetworkPolicy(&o.Spec)
	}
}

func defaultService(spec *corev1.ServiceSpec) {
	fill(&spec.Type, corev1.ServiceTypeClusterIP)
	fill(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	switch spec.SessionAffinity {
	case corev1.ServiceAffinityNone:
		spec.SessionAffinityConfig = nil
	case corev1.ServiceAffinityClientIP:
		fillPointer(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		fillPointer(&spec.SessionAffinityConfig.ClientIP, corev1.ClientIPConfig{})
		fillPointer(&spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort.IntVal == 0 && port.TargetPort.StrVal == "" {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if isExternallyAccessible(spec) {
		fill(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type != corev1.ServiceTypeExternalName {
		fillPointer(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if spec.Type == corev1.ServiceTypeLoadBalancer {
		fillPointer(&spec.AllocateLoadBalancerNodePorts, true)
	}
}

func defaultNetworkPolicy(spec *networkingv1.NetworkPolicySpec) {
	if len(spec.PolicyTypes) == 0 {
		spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(spec.Egress) > 0 {
			spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
	protocols := func(ports []networkingv1.NetworkPolicyPort) {
		for i := range ports {
			fillPointer(&ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	for _, rule := range spec.Ingress {
		protocols(rule.Ports)
	}
	for _, rule := range spec.Egress {
		protocols(rule.Ports)
	}
}

func defaultStorage(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.PersistentVolumeClaim:
		fillPointer(&o.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
		// A source that is neither a claim nor a snapshot is dropped, unless there is a dataSourceRef too.
		if source := o.Spec.DataSource; source != nil && o.Spec.DataSourceRef == nil && !isClaimOrSnapshot(source) {
			o.Spec.DataSource = nil
		}
	case *corev1.PersistentVolume:
		fill(&o.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
		fillPointer(&o.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
		if o.Spec.HostPath != nil {
			fillPointer(&o.Spec.HostPath.Type, corev1.HostPathUnset)
		}
		if o.Spec.ISCSI != nil {
			fill(&o.Spec.ISCSI.ISCSIInterface, "default")
		}
		defaultAzureDisk(o.Spec.AzureDisk)
	case *storagev1.StorageClass:
		fillPointer(&o.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
		fillPointer(&o.VolumeBindingMode, storagev1.VolumeBindingImmediate)
	case *storagev1.CSIDriver:
		fillPointer(&o.Spec.AttachRequired, true)
		fillPointer(&o.Spec.PodInfoOnMount, false)
		fillPointer(&o.Spec.FSGroupPolicy, storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
		if len(o.Spec.VolumeLifecycleModes) == 0 {
			o.Spec.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
		}
	}
}

func isClaimOrSnapshot(source *corev1.TypedLocalObjectReference) bool {
	if source.APIGroup == nil || *source.APIGroup == "" {
		return source.Kind == "PersistentVolumeClaim"
	}
	return source.Kind == "VolumeSnapshot" && *source.APIGroup == "snapshot.storage.k8s.io"
}

func defaultOther(object metav1.Object) {
	switch o := object.(type) {
	case *corev1.Secret:
		fill(&o.Type, corev1.SecretTypeOpaque)
	case *corev1.Namespace:
		if o.Name != "" {
			metav1.SetMetaDataLabel(&o.ObjectMeta, corev1.LabelMetadataName, o.Name)
		}
	case *corev1.LimitRange:
		for i := range o.Spec.Limits {
			defaultContainerLimits(&o.Spec.Limits[i])
		}
	case *schedulingv1.PriorityClass:
		fillPointer(&o.PreemptionPolicy, corev1.PreemptLowerPriority)
	case *resourcev1.ResourceClaim:
		defaultDeviceRequests(o.Spec.Devices.Requests)
	case *resourcev1.ResourceClaimTemplate:
		defaultDeviceRequests(o.Spec.Spec.Devices.Requests)
	case *rbacv1.RoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	case *rbacv1.ClusterRoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	}
}

func defaultContainerLimits(item *corev1.LimitRangeItem) {
	if item.Type != corev1.LimitTypeContainer {
		return
	}
	// merged returns the amounts of all the lists, with the later ones winning.
	merged := func(lists ...corev1.ResourceList) corev1.ResourceList {
		all := corev1.ResourceList{}
		for _, list := range lists {
			maps.Copy(all, list)
		}
		return all
	}
	item.Default = merged(item.Max, item.Default)
	item.DefaultRequest = merged(item.Min, item.Default, item.DefaultRequest)
}

func defaultBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&role.APIGroup, rbacv1.GroupName)
	for i := range subjects {
		if subjects[i].Kind == rbacv1.UserKind || subjects[i].Kind == rbacv1.GroupKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func defaultDeviceRequests(requests []resourcev1.DeviceRequest) {
	one := func(mode *resourcev1.DeviceAllocationMode, count *int64) {
		fill(mode, resourcev1.DeviceAllocationModeExactCount)
		if *mode == resourcev1.DeviceAllocationModeExactCount {
			fill(count, 1)
		}
	}
	for _, request := range requests {
		if request.Exactly != nil {
			one(&request.Exactly.AllocationMode, &request.Exactly.Count)
		}
		for i := range request.FirstAvailable {
			one(&request.FirstAvailable[i].AllocationMode, &request.FirstAvailable[i].Count)
		}
	}
}
