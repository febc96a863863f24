package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/render/manifest"
)

// AnyWorkload stands in a rule's kinds for all of workloadKinds.
const AnyWorkload = "Workload"

var (
	// workloadKinds hold a pod's spec where data.speclint.pod looks for one.
	workloadKinds = []string{
		"CronJob", "DaemonSet", "Deployment", "DeploymentConfig", "Job", "Pod", "ReplicaSet", "ReplicationController",
		"Rollout", "StatefulSet",
	}
	// namespacedKinds and clusterKinds are Kubernetes' own, as far as rules must tell them from custom resources.
	namespacedKinds = []string{
		"ConfigMap", "CronJob", "DaemonSet", "Deployment", "Endpoints", "EndpointSlice", "HorizontalPodAutoscaler",
		"Ingress", "Job", "LimitRange", "NetworkPolicy", "PersistentVolumeClaim", "Pod", "PodDisruptionBudget",
		"ReplicaSet", "ReplicationController", "ResourceQuota", "Role", "RoleBinding", "Secret", "Service",
		"ServiceAccount", "StatefulSet",
	}
	clusterKinds = []string{
		"APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole", "ClusterRoleBinding",
		"CustomResourceDefinition", "DeviceClass", "FlowSchema", "IngressClass", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume",
		"PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration", "RuntimeClass", "StorageClass",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		"VolumeAttachment", "VolumeAttributesClass",
	}
)

// A Type is an object's apiVersion and kind.
type Type struct{ APIVersion, Kind string }

// TypeOf returns an object's type.
func TypeOf(o *manifest.Object) Type { return Type{o.APIVersion, o.Kind} }

// GroupVersion splits the apiVersion. The core group is empty.
func (t Type) GroupVersion() (group, version string) {
	group, version, grouped := strings.Cut(t.APIVersion, "/")
	if !grouped {
		return "", group
	}
	return group, version
}

func (t Type) custom() bool {
	group, _ := t.GroupVersion()
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
}

// Name is what rules call the type: its kind, or Kind.group for a custom resource that borrows a name from
// Kubernetes, as Knative's Service does.
func (t Type) Name() string {
	group, _ := t.GroupVersion()
	if t.custom() && (slices.Contains(namespacedKinds, t.Kind) || slices.Contains(clusterKinds, t.Kind)) {
		return t.Kind + "." + group
	}
	return t.Kind
}

// Is reports whether an entry of a rule's kinds covers the type.
func (t Type) Is(kind string) bool {
	if kind == AnyWorkload {
		return slices.Contains(workloadKinds, t.Name())
	}
	group, _ := t.GroupVersion()
	return kind == t.Name() || kind == t.Kind+"."+group
}

// ClusterScoped is false for every custom resource, whose scope only its definition gives.
func (t Type) ClusterScoped() bool { return slices.Contains(clusterKinds, t.Name()) }

// Namespaced reports whether the type is one of Kubernetes' own that lives in a namespace.
func (t Type) Namespaced() bool { return slices.Contains(namespacedKinds, t.Name()) }

// TemplatePath returns where objects of the type keep their pod template, or nil.
func (t Type) TemplatePath() manifest.Path {
	switch {
	case t.Kind == "Pod" || !t.Is(AnyWorkload):
		return nil
	case t.Kind == "CronJob":
		return manifest.Path{"spec", "jobTemplate", "spec", "template"}
	}
	return manifest.Path{"spec", "template"}
}

// WorkloadKinds returns the kinds that AnyWorkload stands for, in order of name.
func WorkloadKinds() []string { return slices.Clone(workloadKinds) }

// CheckKinds refuses a kind that can only be a typo, since a rule that is given no object passes in silence.
func CheckKinds(kinds []string) error {
	for _, kind := range kinds {
		for _, known := range slices.Concat(namespacedKinds, clusterKinds, []string{AnyWorkload}) {
			// A short name is one letter from too many others, as Role is from Rule.
			typo := len(known) > len("Role") && suggest.OneApart(strings.ToLower(kind), strings.ToLower(known))
			if kind != known && (typo || strings.EqualFold(kind, known) || strings.EqualFold(kind, known+"s")) {
				return fmt.Errorf("kinds has %q; did you mean %s? For a custom resource, write %[1]s.GROUP", kind, known)
			}
		}
	}
	return nil
}

// MayMakePods reports whether an object is a custom resource from which an operator may make pods that no rule sees.
func MayMakePods(o *manifest.Object) bool {
	inert := []string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Certificate", "Issuer", "ClusterIssuer", "ScaledObject", "ExternalSecret",
	}
	return TypeOf(o).custom() && !slices.Contains(inert, o.Kind)
}
