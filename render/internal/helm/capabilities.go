package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
)

// defaultMinor is the version of Kubernetes that the checker is held against.
const defaultMinor = 34

func (r *rendering) capabilities() (*template.Capabilities, error) {
	wanted := r.root.Metadata.KubeVersion
	version, err := semver.NewVersion(cmp.Or(r.KubeVersion, assumedVersion(wanted)))
	if err != nil {
		return nil, fmt.Errorf("%q is not a Kubernetes version, such as 1.%d", r.KubeVersion, defaultMinor)
	}
	// A cluster's version always has three numbers. Helm 3 drops a provider's suffix, as in v1.33.2-gke.100.
	whole := "v" + version.String()
	parsed, err := chartutil.ParseKubeVersion(whole)
	if err != nil {
		return nil, err
	}
	release := parsed.Version
	if wanted != "" && !chartutil.IsCompatibleRange(wanted, release) {
		cause := fmt.Sprintf("the chart needs Kubernetes %s, and the cluster has %s", wanted, release)
		return nil, &yamlfile.Error{Span: r.root.Manifest.Locate("kubeVersion"), Cause: cause}
	}
	served := r.servedAPIs
	if served == nil {
		served = builtinAPIs(version.Minor())
	}
	capabilities := &template.Capabilities{
		KubeVersion: template.KubeVersion(*parsed), APIVersions: withGroupVersions(slices.Concat(served, r.APIVersions)),
		HelmVersion: template.HelmVersion{Version: helm3Version},
	}
	if r.isHelm4() {
		capabilities.KubeVersion.Version, capabilities.HelmVersion.Version = whole, helm4Version
	}
	return capabilities, nil
}

// assumedVersion is the default version, or the nearest that a chart accepts, since nobody has said that the cluster has it.
func assumedVersion(wanted string) string {
	for distance := range defaultMinor {
		for _, minor := range []int{defaultMinor - distance, defaultMinor + distance} {
			if version := fmt.Sprintf("1.%d.0", minor); wanted == "" || chartutil.IsCompatibleRange(wanted, version) {
				return version
			}
		}
	}
	return fmt.Sprintf("1.%d.0", defaultMinor)
}

// withGroupVersions adds the group/version of each group/version/Kind, as a cluster that serves the one serves the other.
func withGroupVersions(names []string) []string {
	for _, name := range names {
		if i := strings.LastIndexByte(name, '/'); i > 0 && i+1 < len(name) && unicode.IsUpper(rune(name[i+1])) {
			names = append(names, name[:i])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// builtinAPIs returns the group/version/Kind of what Kubernetes 1.minor serves by default. Helm's DefaultVersionSet
// will not do: it has no kinds, and it lists alpha and removed versions for every cluster, so a chart would choose those.
func builtinAPIs(minor uint64) []string {
	const roles = "ClusterRole ClusterRoleBinding Role RoleBinding"
	const webhooks = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
	const reviews = "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
	const flow = "FlowSchema PriorityLevelConfiguration"
	var names []string
	for _, api := range []struct {
		groupVersion, kinds string
		// since is the first version that serves them, and until, unless it is 0, the first that does not.
		since, until uint64
	}{
		{"v1", "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim " +
			"Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount", 0, 0},
		{"admissionregistration.k8s.io/v1", webhooks, 16, 0},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", 30, 0},
		{"admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding", 36, 0},
		{"admissionregistration.k8s.io/v1beta1", webhooks, 9, 22},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", 16, 0},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 7, 22},
		{"apiregistration.k8s.io/v1", "APIService", 10, 0},
		{"apiregistration.k8s.io/v1beta1", "APIService", 7, 22},
		{"apps/v1", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", 9, 0},
		{"authentication.k8s.io/v1", "TokenReview", 6, 0},
		{"authentication.k8s.io/v1", "SelfSubjectReview", 28, 0},
		{"authorization.k8s.io/v1", reviews, 6, 0},
		{"autoscaling/v1", "HorizontalPodAutoscaler", 2, 0},
		{"autoscaling/v2", "HorizontalPodAutoscaler", 23, 0},
		{"autoscaling/v2beta1", "HorizontalPodAutoscaler", 8, 25},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", 12, 26},
		{"batch/v1", "Job", 2, 0},
		{"batch/v1", "CronJob", 21, 0},
		{"batch/v1beta1", "CronJob", 8, 25},
		{"certificates.k8s.io/v1", "CertificateSigningRequest", 19, 0},
		{"certificates.k8s.io/v1", "ClusterTrustBundle PodCertificateRequest", 37, 0},
		{"coordination.k8s.io/v1", "Lease", 14, 0},
		{"discovery.k8s.io/v1", "EndpointSlice", 21, 0},
		{"discovery.k8s.io/v1beta1", "EndpointSlice", 17, 25},
		{"events.k8s.io/v1", "Event", 19, 0},
		{"extensions/v1beta1", "Ingress", 1, 22},
		{"flowcontrol.apiserver.k8s.io/v1", flow, 29, 0},
		{"flowcontrol.apiserver.k8s.io/v1beta1", flow, 20, 26},
		{"flowcontrol.apiserver.k8s.io/v1beta2", flow, 23, 29},
		{"flowcontrol.apiserver.k8s.io/v1beta3", flow, 26, 32},
		{"networking.k8s.io/v1", "NetworkPolicy", 7, 0},
		{"networking.k8s.io/v1", "Ingress IngressClass", 19, 0},
		{"networking.k8s.io/v1", "IPAddress ServiceCIDR", 33, 0},
		{"networking.k8s.io/v1beta1", "Ingress", 14, 22},
		{"networking.k8s.io/v1beta1", "IngressClass", 18, 22},
		{"node.k8s.io/v1", "RuntimeClass", 20, 0},
		{"node.k8s.io/v1beta1", "RuntimeClass", 14, 25},
		{"policy/v1", "PodDisruptionBudget", 21, 0},
		{"policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy", 10, 25},
		{"rbac.authorization.k8s.io/v1", roles, 8, 0},
		{"rbac.authorization.k8s.io/v1beta1", roles, 6, 22},
		{"resource.k8s.io/v1", "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice", 34, 0},
		{"resource.k8s.io/v1", "DeviceTaintRule", 37, 0},
		{"scheduling.k8s.io/v1", "PriorityClass", 14, 0},
		{"scheduling.k8s.io/v1beta1", "PriorityClass", 11, 22},
		{"storage.k8s.io/v1", "StorageClass VolumeAttachment", 13, 0},
		{"storage.k8s.io/v1", "CSIDriver CSINode", 18, 0},
		{"storage.k8s.io/v1", "CSIStorageCapacity", 24, 0},
		{"storage.k8s.io/v1", "VolumeAttributesClass", 34, 0},
		{"storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment", 14, 22},
		{"storagemigration.k8s.io/v1", "StorageVersionMigration", 37, 0},
	} {
		if minor >= api.since && (api.until == 0 || minor < api.until) {
			for kind := range strings.FieldsSeq(api.kinds) {
				names = append(names, api.groupVersion+"/"+kind)
			}
		}
	}
	return names
}
