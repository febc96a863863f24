package validate

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	nodev1 "k8s.io/api/node/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// A Cluster is what an update is judged against, beside the stored object.
type Cluster struct {
	Version Version
	// ServerSide is set if the object is known to be sent by server-side apply.
	ServerSide bool
	// StorageClass returns the class of a name, or the default class for nil. It returns nil if that is not known.
	StorageClass func(name *string) *storagev1.StorageClass
}

// Update finds the changes that the API server refuses when an object is applied over a stored one of the same type.
// A field that the new object leaves out is taken to be removed, as every deployment tool does. Neither object is changed.
// Each Message ends with the way past the refusal.
func Update(stored, object metav1.Object, cluster Cluster) []Problem {
	stored, object = clone(stored), clone(object)
	for _, o := range []metav1.Object{stored, object} {
		gather(cluster.Version, func(root *field) { dropEverythingNew(root, o) })
	}
	return gather(cluster.Version, func(root *field) {
		beforeDefaults(root, stored, object, cluster)
		Default(stored)
		keepDataSource(stored, object)
		Default(object)
		updateWorkload(root, stored, object)
		updateStorage(root, stored, object, cluster)
		updateOther(root, stored, object)
	})
}

func dropEverythingNew(root *field, object metav1.Object) {
	dropNewFields(root, object)
	if template := templateOf(object); template != nil {
		dropNewPodFields(root, &template.Spec)
	}
	if pod, ok := object.(*corev1.Pod); ok {
		dropNewPodFields(root, &pod.Spec)
	}
}

// The ways past a refusal that several kinds share.
const (
	recreate       = "undo the change, or delete the object before it is applied"
	renameOrDelete = "undo the change, give the object a new name, or delete it before it is applied"
)

// immutable refuses a field of f that differs, and reports whether it does.
func immutable[T any](f *field, key string, was, is T, remedy string) bool {
	return refuseChange(f.child(key), firstDifference(was, is), false, remedy)
}

// refuseChange reports a difference within the immutable field f, if there is one. With hidden set, it gives no value.
func refuseChange(f *field, d *difference, hidden bool, remedy string) bool {
	if d == nil {
		return false
	}
	subject := "it"
	if len(d.path) > 0 {
		subject = f.path().String()
	}
	f.problems = append(f.problems, Problem{
		Path:    f.path().Field(d.path...),
		Message: fmt.Sprintf("%s, but %s cannot change once the object exists; %s", d.describe(hidden), subject, remedy),
	})
	return true
}

// beforeDefaults deals with what depends on whether a field was written: a stored default stays when neither revision
// states the field, though the default would now be another.
func beforeDefaults(root *field, stored, object metav1.Object, cluster Cluster) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *appsv1.Deployment:
		recreateStrategy(spec.child("strategy"), stored.(*appsv1.Deployment).Spec.Strategy, o.Spec.Strategy, cluster.ServerSide)
	case *appsv1.StatefulSet:
		was := stored.(*appsv1.StatefulSet).Spec
		onDeleteStrategy(spec.child("updateStrategy"), was.UpdateStrategy, o.Spec.UpdateStrategy, cluster.ServerSide)
	case *batchv1.Job:
		was := stored.(*batchv1.Job).Spec
		if was.Completions == nil && was.Parallelism == nil {
			fillPointer(&o.Spec.Completions, 1)
		}
	case *corev1.Pod:
		was := &stored.(*corev1.Pod).Spec
		keepImages(was.Containers, o.Spec.Containers)
		keepImages(was.InitContainers, o.Spec.InitContainers)
	}
}

// recreateStrategy reports the defaults of rollingUpdate, which no field manager owns, and so none removes. If the earlier
// revision has set any part of rollingUpdate, all of it goes. A patch made by a client always removes it.
func recreateStrategy(f *field, was, is appsv1.DeploymentStrategy, serverSide bool) {
	rolled := was.Type == "" || was.Type == appsv1.RollingUpdateDeploymentStrategyType
	owned := was.RollingUpdate != nil && *was.RollingUpdate != appsv1.RollingUpdateDeployment{}
	if rolled && !owned && is.Type == appsv1.RecreateDeploymentStrategyType {
		f.child("type").report(Problem{
			Message: "changes to Recreate, which server-side apply refuses, since the stored defaults of rollingUpdate stay; " +
				"apply this change once without --server-side",
			Warning: !serverSide,
		})
	}
}

// onDeleteStrategy refuses the default of rollingUpdate that a StatefulSet with no stated strategy has been stored with.
// Unlike a Deployment's, it stays under a client's patch too, unless that sets it to null.
func onDeleteStrategy(f *field, was, is appsv1.StatefulSetUpdateStrategy, serverSide bool) {
	if was != (appsv1.StatefulSetUpdateStrategy{}) || is.Type != appsv1.OnDeleteStatefulSetStrategyType || is.RollingUpdate != nil {
		return
	}
	problem := Problem{Message: "changes to OnDelete, which is refused beside the stored default of rollingUpdate; " +
		"add rollingUpdate: null, and apply this change once without --server-side"}
	if !serverSide {
		problem.UnlessNull = f.child("rollingUpdate").path()
	}
	f.child("type").report(problem)
}

func updateWorkload(root *field, stored, object metav1.Object) {
	const orphan = "undo the change, or delete the StatefulSet with --cascade=orphan before it is applied, which keeps its pods"
	spec := root.child("spec")
	switch o := object.(type) {
	case *appsv1.Deployment:
		immutable(spec, "selector", stored.(*appsv1.Deployment).Spec.Selector, o.Spec.Selector, renameOrDelete)
	case *appsv1.DaemonSet:
		immutable(spec, "selector", stored.(*appsv1.DaemonSet).Spec.Selector, o.Spec.Selector, renameOrDelete)
	case *appsv1.ReplicaSet:
		immutable(spec, "selector", stored.(*appsv1.ReplicaSet).Spec.Selector, o.Spec.Selector, renameOrDelete)
	case *appsv1.StatefulSet:
		was := &stored.(*appsv1.StatefulSet).Spec
		immutable(spec, "selector", was.Selector, o.Spec.Selector, recreate)
		immutable(spec, "serviceName", was.ServiceName, o.Spec.ServiceName, orphan)
		immutable(spec, "podManagementPolicy", was.PodManagementPolicy, o.Spec.PodManagementPolicy, orphan)
		immutable(spec, "volumeClaimTemplates", was.VolumeClaimTemplates, o.Spec.VolumeClaimTemplates,
			orphan+"; the claims that exist are changed one by one")
	case *batchv1.Job:
		updateJob(spec, &stored.(*batchv1.Job).Spec, &o.Spec)
	case *corev1.Pod:
		updatePod(root, stored.(*corev1.Pod), o)
	}
}

func updateOther(root *field, stored, object metav1.Object) {
	spec := root.child("spec")
	switch o := object.(type) {
	case *corev1.Service:
		updateService(spec, &stored.(*corev1.Service).Spec, &o.Spec)
	case *corev1.Secret:
		was := stored.(*corev1.Secret)
		immutable(root, "type", was.Type, o.Type, renameOrDelete)
		if staysImmutable(root, was.Immutable, o.Immutable) {
			d, holder := firstDifference(secretData(was), secretData(o)), "data"
			if d != nil && o.StringData[d.path[0]] != "" {
				holder = "stringData"
			}
			refuseChange(root.child(holder), d, true, newName)
		}
	case *corev1.ConfigMap:
		was := stored.(*corev1.ConfigMap)
		if staysImmutable(root, was.Immutable, o.Immutable) {
			refuseChange(root.child("data"), firstDifference(was.Data, o.Data), true, newName)
			refuseChange(root.child("binaryData"), firstDifference(was.BinaryData, o.BinaryData), true, newName)
		}
	case *corev1.ResourceQuota:
		asSet := func(scopes []corev1.ResourceQuotaScope) []corev1.ResourceQuotaScope {
			return slices.Compact(slices.Sorted(slices.Values(scopes)))
		}
		if firstDifference(asSet(stored.(*corev1.ResourceQuota).Spec.Scopes), asSet(o.Spec.Scopes)) != nil && known(o.Spec.Scopes...) {
			spec.child("scopes").refuse("changes, but it cannot change once the object exists; %s", renameOrDelete)
		}
	case *rbacv1.RoleBinding:
		immutable(root, "roleRef", stored.(*rbacv1.RoleBinding).RoleRef, o.RoleRef, renameOrDelete)
	case *rbacv1.ClusterRoleBinding:
		immutable(root, "roleRef", stored.(*rbacv1.ClusterRoleBinding).RoleRef, o.RoleRef, renameOrDelete)
	case *schedulingv1.PriorityClass:
		was := stored.(*schedulingv1.PriorityClass)
		immutable(root, "value", was.Value, o.Value, renameOrDelete)
		immutable(root, "preemptionPolicy", was.PreemptionPolicy, o.PreemptionPolicy, renameOrDelete)
	case *nodev1.RuntimeClass:
		immutable(root, "handler", stored.(*nodev1.RuntimeClass).Handler, o.Handler, renameOrDelete)
	case *networkingv1.IngressClass:
		immutable(spec, "controller", stored.(*networkingv1.IngressClass).Spec.Controller, o.Spec.Controller, renameOrDelete)
	case *networkingv1.ServiceCIDR:
		// A second range may be added.
		was := stored.(*networkingv1.ServiceCIDR).Spec.CIDRs
		immutable(spec, "cidrs", was, o.Spec.CIDRs[:min(len(was), len(o.Spec.CIDRs))], renameOrDelete)
	case *discoveryv1.EndpointSlice:
		immutable(root, "addressType", stored.(*discoveryv1.EndpointSlice).AddressType, o.AddressType, renameOrDelete)
	case *resourcev1.ResourceClaim:
		immutable(root, "spec", stored.(*resourcev1.ResourceClaim).Spec, o.Spec, renameOrDelete)
	case *resourcev1.ResourceClaimTemplate:
		immutable(root, "spec", stored.(*resourcev1.ResourceClaimTemplate).Spec, o.Spec, renameOrDelete)
	}
}

const newName = "it is marked immutable, so give it a new name, such as one that ends in a hash of its data"

// staysImmutable reports whether the stored ConfigMap or Secret is marked immutable, and refuses to take the mark off.
func staysImmutable(root *field, was, is *bool) bool {
	if !ptr.Deref(was, false) {
		return false
	}
	immutable(root, "immutable", was, is, renameOrDelete)
	return true
}

func updateService(f *field, was, is *corev1.ServiceSpec) {
	const remedy = "undo the change, or delete the Service before it is applied, which breaks its connections"
	if !surelyNot(was.Type, corev1.ServiceTypeExternalName) || !surelyNot(is.Type, corev1.ServiceTypeExternalName) {
		return
	}
	headless := was.ClusterIP == corev1.ClusterIPNone
	switch {
	case is.ClusterIP == "" && headless && hasNodePorts(is):
		// An address that is left out is kept.
		f.child("type").refuse("changes to %s, but the Service stays headless, which that type cannot be; %s", is.Type, remedy)
	case was.ClusterIP == "" && is.ClusterIP == corev1.ClusterIPNone:
		f.child("clusterIP").refuse("changes to None, but a Service that has an address cannot become headless; %s", remedy)
	case was.ClusterIP != "" && is.ClusterIP != "":
		immutable(f, "clusterIP", was.ClusterIP, is.ClusterIP, remedy)
	}
	if !headless && len(was.IPFamilies) > 0 && len(is.IPFamilies) > 0 {
		immutable(f, "ipFamilies", was.IPFamilies[:1], is.IPFamilies[:1], remedy)
	}
	if needsHealthCheck(was) && needsHealthCheck(is) && was.HealthCheckNodePort != 0 && is.HealthCheckNodePort != 0 {
		immutable(f, "healthCheckNodePort", was.HealthCheckNodePort, is.HealthCheckNodePort, remedy)
	}
	// On EKS, a webhook gives one of these classes to a Service that names none.
	injected := was.LoadBalancerClass == nil && slices.Contains([]string{"service.k8s.aws/nlb", "eks.amazonaws.com/nlb"},
		ptr.Deref(is.LoadBalancerClass, ""))
	if was.Type == corev1.ServiceTypeLoadBalancer && is.Type == corev1.ServiceTypeLoadBalancer && !injected {
		immutable(f, "loadBalancerClass", was.LoadBalancerClass, is.LoadBalancerClass, remedy)
	}
}
