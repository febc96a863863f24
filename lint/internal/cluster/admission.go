package cluster

import "strings"

// IsAdmissionPolicy reports whether objects of a type can keep others out of a cluster, or change them on the way in:
// the admission policies of Kubernetes and of Kyverno, with their bindings and exceptions.
func IsAdmissionPolicy(apiVersion, kind string) bool {
	switch group, _, _ := strings.Cut(apiVersion, "/"); group {
	case "admissionregistration.k8s.io":
		return strings.Contains(kind, "AdmissionPolicy") && kind != "MutatingAdmissionPolicyBinding"
	case "policies.kyverno.io":
		return strings.HasSuffix(kind, "ValidatingPolicy") || strings.HasSuffix(kind, "MutatingPolicy") || kind == "PolicyException"
	case "kyverno.io":
		return kind == "ClusterPolicy" || kind == "Policy"
	}
	return false
}
