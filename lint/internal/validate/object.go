package validate

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/speclint/speclint/lint/internal/workload/schema"
)

// Object checks an object of a built-in kind, as schema.New makes it, for creation. It does not change the object.
func Object(object metav1.Object, version Version) []Problem {
	return gather(version, func(root *field) {
		if introduced, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, minor := introduced.APILifecycleIntroduced()
			if version.before(Version(minor)) {
				refuseBefore(root.child("apiVersion"), Version(minor), "")
				return
			}
		}
		metadata(root.child("metadata"), object, metadataRulesOf(object, version))
		object = clone(object)
		dropNewFields(root, object)
		Default(object)
		workloadKinds(root, object)
		networkKinds(root, object)
		configurationKinds(root, object)
		clusterKinds(root, object)
	})
}

func clone(object metav1.Object) metav1.Object {
	return object.(runtime.Object).DeepCopyObject().(metav1.Object)
}

func metadataRulesOf(object metav1.Object, version Version) metadataRules {
	switch object.(type) {
	case *corev1.Namespace:
		return metadataRules{name: dnsLabel, clusterScoped: true}
	case *corev1.Service:
		return metadataRules{name: serviceName(version)}
	case *appsv1.StatefulSet:
		return metadataRules{name: dnsLabel}
	case *rbacv1.Role, *rbacv1.RoleBinding, *corev1.Event:
		return metadataRules{name: pathSegment}
	case *policyv1.PodDisruptionBudget:
		return metadataRules{name: pathSegment, anyFinalizer: true}
	case *corev1.LimitRange:
		return metadataRules{name: dnsSubdomain, nameless: true}
	case *coordinationv1.Lease:
		return metadataRules{name: dnsSubdomain, anyFinalizer: true}
	case *rbacv1.ClusterRole, *rbacv1.ClusterRoleBinding, *networkingv1.IPAddress, *certificatesv1.CertificateSigningRequest,
		*certificatesv1.ClusterTrustBundle:
		return metadataRules{name: pathSegment, clusterScoped: true}
	case *schema.APIService:
		return metadataRules{name: pathSegment, clusterScoped: true, anyFinalizer: true}
	case *admissionv1.ValidatingWebhookConfiguration, *admissionv1.MutatingWebhookConfiguration, *nodev1.RuntimeClass,
		*admissionv1.ValidatingAdmissionPolicy, *admissionv1.ValidatingAdmissionPolicyBinding,
		*admissionv1.MutatingAdmissionPolicy, *admissionv1.MutatingAdmissionPolicyBinding:
		return metadataRules{name: dnsSubdomain, clusterScoped: true, anyFinalizer: true}
	case *corev1.PersistentVolume, *corev1.Node, *storagev1.StorageClass, *storagev1.CSIDriver, *storagev1.VolumeAttributesClass,
		*schedulingv1.PriorityClass, *networkingv1.IngressClass, *networkingv1.ServiceCIDR, *resourcev1.DeviceClass,
		*flowcontrolv1.FlowSchema, *flowcontrolv1.PriorityLevelConfiguration:
		return metadataRules{name: dnsSubdomain, clusterScoped: true}
	}
	return metadataRules{name: dnsSubdomain}
}

func workloadKinds(root *field, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.Pod:
		pod(root, &o.ObjectMeta, &o.Spec)
	case *corev1.PodTemplate:
		podTemplate(root.child("template"), &o.Template)
	case *appsv1.Deployment:
		deployment(spec, &o.Spec)
	case *appsv1.StatefulSet:
		statefulSet(root, o)
	case *appsv1.DaemonSet:
		daemonSet(spec, &o.Spec)
	case *appsv1.ReplicaSet:
		replicated(spec, o.Spec.Replicas, o.Spec.MinReadySeconds, o.Spec.Selector, &o.Spec.Template)
	case *corev1.ReplicationController:
		replicationController(spec, &o.Spec)
	case *batchv1.Job:
		job(root, o)
	case *batchv1.CronJob:
		cronJob(root, o)
	case *policyv1.PodDisruptionBudget:
		budget(spec, &o.Spec)
	case *autoscalingv1.HorizontalPodAutoscaler:
		cpuAutoscaler(spec, &o.Spec)
	case *autoscalingv2.HorizontalPodAutoscaler:
		autoscaler(spec, &o.Spec)
	}
}

func networkKinds(root *field, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.Service:
		service(root, o)
	case *corev1.Endpoints: //nolint:staticcheck // deprecated, but still served and written
		each(root.child("subsets"), o.Subsets, endpointSubset)
	case *discoveryv1.EndpointSlice:
		endpointSlice(root, o)
	case *networkingv1.Ingress:
		ingress(root, o)
	case *networkingv1.IngressClass:
		ingressClass(spec, &o.Spec)
	case *networkingv1.NetworkPolicy:
		networkPolicy(spec, &o.Spec)
	case *networkingv1.ServiceCIDR:
		serviceRanges(spec.child("cidrs"), o.Spec.CIDRs)
	}
}

func configurationKinds(root *field, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.ConfigMap:
		configMap(root, o)
	case *corev1.Secret:
		secret(root, o)
	case *corev1.PersistentVolumeClaim:
		claim(spec, &o.Spec)
	case *corev1.LimitRange:
		limitRange(spec.child("limits"), o.Spec.Limits)
	case *corev1.ResourceQuota:
		quota(spec, &o.Spec)
	case *coordinationv1.Lease:
		atLeast(spec.child("leaseDurationSeconds"), o.Spec.LeaseDurationSeconds, 1)
		atLeast(spec.child("leaseTransitions"), o.Spec.LeaseTransitions, 0)
	case *rbacv1.Role:
		roleRules(root.child("rules"), o.Rules, false)
	case *rbacv1.ClusterRole:
		clusterRole(root, o)
	case *rbacv1.RoleBinding:
		roleBinding(root, o.RoleRef, o.Subjects, false)
	case *rbacv1.ClusterRoleBinding:
		roleBinding(root, o.RoleRef, o.Subjects, true)
	case *resourcev1.ResourceClaim:
		deviceClaim(spec.child("devices"), &o.Spec.Devices)
	case *resourcev1.ResourceClaimTemplate:
		claimTemplateMetadata(spec.child("metadata"), &o.Spec.ObjectMeta)
		deviceClaim(spec.child("spec").child("devices"), &o.Spec.Spec.Devices)
	}
}

func clusterKinds(root *field, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.Namespace:
		namespace(root, o)
	case *corev1.PersistentVolume:
		persistentVolume(spec, &o.Spec)
	case *storagev1.StorageClass:
		storageClass(root, o)
	case *storagev1.VolumeAttributesClass:
		attributesClass(root, o)
	case *storagev1.CSIDriver:
		csiDriver(spec, &o.Spec)
	case *schedulingv1.PriorityClass:
		priorityClass(root, o)
	case *nodev1.RuntimeClass:
		runtimeClass(root, o)
	case *resourcev1.DeviceClass:
		deviceClass(spec, &o.Spec)
	case *flowcontrolv1.FlowSchema:
		flowSchema(spec, o)
	case *flowcontrolv1.PriorityLevelConfiguration:
		priorityLevel(spec, o)
	case *schema.APIService:
		apiService(root, o)
	case *admissionv1.ValidatingWebhookConfiguration:
		webhooks(root.child("webhooks"), o.Webhooks)
	case *admissionv1.MutatingWebhookConfiguration:
		mutatingWebhooks(root.child("webhooks"), o.Webhooks)
	case *admissionv1.ValidatingAdmissionPolicy:
		validatingPolicy(spec, o)
	case *admissionv1.MutatingAdmissionPolicy:
		mutatingPolicy(spec, &o.Spec)
	case *admissionv1.ValidatingAdmissionPolicyBinding:
		policyBinding(spec, o.Spec.PolicyName, o.Spec.ParamRef, o.Spec.MatchResources)
		validationActions(spec.child("validationActions"), o.Spec.ValidationActions)
	case *admissionv1.MutatingAdmissionPolicyBinding:
		policyBinding(spec, o.Spec.PolicyName, o.Spec.ParamRef, o.Spec.MatchResources)
	}
}
