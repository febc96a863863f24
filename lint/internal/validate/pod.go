package validate

import (
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/podspec"
)

// Scheduling checks only what bears on placement in the spec of a pod with the given labels. It is for a pod that an
// operator completes. The spec must have had podspec.Default. Paths start at the spec.
func Scheduling(spec *corev1.PodSpec, labels map[string]string, version Version) []Problem {
	return gather(version, func(f *field) { schedulingFields(f, spec, labels) })
}

// PodSpec checks the whole spec of a pod that a custom resource holds. Paths start at the spec.
func PodSpec(spec *corev1.PodSpec, labels map[string]string, version Version) []Problem {
	problems := gather(version, func(root *field) {
		spec = spec.DeepCopy()
		defaultPodSpec(spec)
		pod(root, &metav1.ObjectMeta{Labels: labels}, spec)
	})
	for i := range problems {
		problems[i].Path = problems[i].Path[1:]
	}
	return problems
}

func schedulingFields(f *field, spec *corev1.PodSpec, labels map[string]string) {
	labelSet(f.child("nodeSelector"), spec.NodeSelector)
	affinity(f.child("affinity"), spec.Affinity, labels)
	spreads(f.child("topologySpreadConstraints"), spec.TopologySpreadConstraints, labels)
	each(f.child("tolerations"), spec.Tolerations, toleration)
	enumIfSet(f, "preemptionPolicy", spec.PreemptionPolicy)
	containerPorts(f, spec)
	eachContainer(f, spec, func(at *field, c *corev1.Container) { containerResources(at.child("resources"), c.Resources) })
	podLevelResources(f, spec)
}

// podTemplate checks a template by the pods that are made from it, since a workload that makes none is of no use.
func podTemplate(f *field, template *corev1.PodTemplateSpec) {
	templateMetadata(f.child("metadata"), &template.ObjectMeta)
	finalizers(f.child("metadata").child("finalizers"), template.Finalizers, false)
	template.UID = ""
	pod(f, &template.ObjectMeta, &template.Spec)
}

// pod checks a pod, apart from the metadata that any object has. It changes the spec as the server would.
func pod(root *field, meta *metav1.ObjectMeta, spec *corev1.PodSpec) {
	f := root.child("spec")
	dropNewPodFields(f, spec)
	podspec.Default(spec)
	labels := meta.Labels
	// A pod with a UID is from a cluster's dump. It has been through what only happens on creation.
	if meta.UID == "" {
		newPod(f, spec)
	} else {
		labels = nil
	}
	schedulingFields(f, spec, labels)
	podAnnotations(root.child("metadata").child("annotations"), meta.Annotations, spec)
	volumes(f.child("volumes"), spec.Volumes)
	containers(f, spec)
	podSecurity(f, spec)
	podNames(f, spec)
	podDNS(f, spec)
	podClaims(f.child("resourceClaims"), spec.ResourceClaims)
	enum(f.child("restartPolicy"), spec.RestartPolicy)
	between(f.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 1, math.MaxInt32)
	containerResourceList(f.child("overhead"), spec.Overhead)
	each(f.child("readinessGates"), spec.ReadinessGates, func(at *field, gate *corev1.PodReadinessGate) {
		required(at.child("conditionType"), gate.ConditionType, qualifiedName)
	})
	gates := distinct{}
	each(f.child("schedulingGates"), spec.SchedulingGates, func(at *field, gate *corev1.PodSchedulingGate) {
		required(at.child("name"), gate.Name, qualifiedName)
		gates.add(at.child("name"), gate.Name)
	})
}

func newPod(f *field, spec *corev1.PodSpec) {
	if len(spec.EphemeralContainers) > 0 {
		f.child("ephemeralContainers").refuse("can only be added to a running pod, as kubectl debug does")
	}
	if spec.NodeName != "" && len(spec.SchedulingGates) > 0 {
		f.child("nodeName").refuse("is not allowed while the pod has schedulingGates")
	}
	// The RuntimeClass admission plugin refuses this.
	if len(spec.Overhead) > 0 && spec.RuntimeClassName == nil {
		f.child("overhead").refuse("can only come from a RuntimeClass; use runtimeClassName")
	}
}

func podNames(f *field, spec *corev1.PodSpec) {
	account := "serviceAccountName"
	if spec.ServiceAccountName == "" {
		account = "serviceAccount"
	}
	optional(f.child(account), serviceAccountOf(spec), dnsSubdomain)
	optional(f.child("nodeName"), spec.NodeName, dnsSubdomain)
	optional(f.child("priorityClassName"), spec.PriorityClassName, dnsSubdomain)
	requiredIfSet(f, "runtimeClassName", spec.RuntimeClassName, dnsSubdomain)
	optional(f.child("hostname"), spec.Hostname, dnsLabel)
	optional(f.child("subdomain"), spec.Subdomain, dnsLabel)
	if spec.HostnameOverride == nil {
		return
	}
	const longestHostname = 64
	requiredIfSet(f, "hostnameOverride", spec.HostnameOverride, dnsSubdomain)
	shortName(f.child("hostnameOverride"), *spec.HostnameOverride, longestHostname, "it is a host's name")
	if spec.HostNetwork || ptr.Deref(spec.SetHostnameAsFQDN, false) {
		f.child("hostnameOverride").refuse("is not allowed with hostNetwork or setHostnameAsFQDN")
	}
}

func podDNS(f *field, spec *corev1.PodSpec) {
	enum(f.child("dnsPolicy"), spec.DNSPolicy)
	each(f.child("hostAliases"), spec.HostAliases, func(at *field, alias *corev1.HostAlias) {
		ipAddress(at.child("ip"), alias.IP)
		each(at.child("hostnames"), alias.Hostnames, func(at *field, name *string) { required(at, *name, dnsSubdomain) })
	})
	if spec.DNSPolicy == corev1.DNSNone && (spec.DNSConfig == nil || len(spec.DNSConfig.Nameservers) == 0) {
		f.child("dnsPolicy").refuse("is None, which needs at least one of dnsConfig.nameservers")
	}
	ifSet(f, "dnsConfig", spec.DNSConfig, dnsConfig)
}

func dnsConfig(f *field, config *corev1.PodDNSConfig) {
	const mostServers, mostSearches, longestSearchList = 3, 32, 2048
	atMostItems(f.child("nameservers"), config.Nameservers, mostServers)
	each(f.child("nameservers"), config.Nameservers, func(at *field, server *string) { ipAddress(at, *server) })
	atMostItems(f.child("searches"), config.Searches, mostSearches)
	atMostBytes(f.child("searches"), len(strings.Join(config.Searches, " ")), longestSearchList)
	each(f.child("searches"), config.Searches, func(at *field, search *string) {
		domain := strings.TrimSuffix(*search, ".")
		if *search == "." || !dnsSubdomain.accepts(domain) && len(validation.IsDNS1123SubdomainWithUnderscore(domain)) == 0 {
			refuseBefore(at, 33, strconv.Quote(*search))
			return
		}
		required(at, domain, dnsSubdomain)
	})
	each(f.child("options"), config.Options, func(at *field, option *corev1.PodDNSConfigOption) { present(at.child("name"), option.Name) })
}

func podClaims(f *field, claims []corev1.PodResourceClaim) {
	names := distinct{}
	each(f, claims, func(at *field, claim *corev1.PodResourceClaim) {
		required(at.child("name"), claim.Name, dnsLabel)
		names.add(at.child("name"), claim.Name)
		exactlyOne(at, claim, "resourceClaimName", "resourceClaimTemplateName")
		requiredIfSet(at, "resourceClaimName", claim.ResourceClaimName, dnsSubdomain)
		requiredIfSet(at, "resourceClaimTemplateName", claim.ResourceClaimTemplateName, dnsSubdomain)
	})
}

// podAnnotations checks the annotations that the API server reads.
func podAnnotations(f *field, set map[string]string, spec *corev1.PodSpec) {
	for _, key := range sortedKeys(set) {
		value := set[key]
		switch {
		case !known(key, value):
		case key == corev1.MirrorPodAnnotationKey && spec.NodeName == "":
			f.child(key).refuse("marks a static pod, which needs a nodeName")
		case key == corev1.PodDeletionCost:
			_, err := strconv.ParseInt(value, 10, 32)
			if err != nil || value[0] == '+' || value[0] == '0' && value != "0" {
				f.child(key).refuse("is %q, but must be a whole number that fits 32 bits", value)
			}
		case key == corev1.SeccompPodAnnotationKey || strings.HasPrefix(key, corev1.SeccompContainerAnnotationKeyPrefix):
			seccompAnnotation(f.child(key), key, value, spec)
		case strings.HasPrefix(key, corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix):
			appArmorAnnotation(f.child(key), key, value, spec)
		}
	}
}
