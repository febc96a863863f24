package validate

import (
	"slices"
	"strings"
)

// API checks that a prerelease version of one of Kubernetes' own groups is served. Alphas never are by default, nor are
// the betas that were added after 1.24. The rule removed-api has the older betas.
func API(apiVersion, kind string, version Version) []Problem {
	group, name, _ := strings.Cut(apiVersion, "/")
	return gather(version, func(root *field) {
		switch {
		case strings.Contains(name, "alpha") && slices.Contains(groupsWithAlphas(), group):
			root.child("apiVersion").report(Problem{
				Message: "is " + apiVersion + ", which no cluster serves by default", TooNew: true, Warning: version == UnknownVersion,
			})
		case strings.Contains(name, "beta") && version != UnknownVersion && version < lastOfNewBeta(group, kind):
			// Some providers turn these on.
			message := "is " + apiVersion + ", which Kubernetes " + version.String() + " does not serve by default"
			root.child("apiVersion").report(Problem{Message: message, TooNew: true, Warning: true})
		}
	})
}

func groupsWithAlphas() []string {
	return []string{
		"admissionregistration.k8s.io", "apps", "autoscaling", "batch", "certificates.k8s.io", "coordination.k8s.io", "discovery.k8s.io",
		"flowcontrol.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io", "policy", "rbac.authorization.k8s.io", "resource.k8s.io",
		"scheduling.k8s.io", "settings.k8s.io", "storage.k8s.io",
	}
}

// lastOfNewBeta returns the version that removes a beta that is off by default, or 0 for any other kind.
func lastOfNewBeta(group, kind string) Version {
	switch group + "/" + strings.TrimSuffix(kind, "Binding") {
	case "admissionregistration.k8s.io/ValidatingAdmissionPolicy":
		return 34
	case "networking.k8s.io/IPAddress", "networking.k8s.io/ServiceCIDR", "storage.k8s.io/VolumeAttributesClass":
		return 37
	case "admissionregistration.k8s.io/MutatingAdmissionPolicy", "certificates.k8s.io/ClusterTrustBundle",
		"resource.k8s.io/DeviceClass", "resource.k8s.io/ResourceClaim", "resource.k8s.io/ResourceClaimTemplate":
		return never
	}
	return 0
}
