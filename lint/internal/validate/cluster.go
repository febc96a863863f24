package validate

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	podsecurity "k8s.io/pod-security-admission/api"

	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/lint/internal/workload/schema"
)

// namespace includes what the PodSecurity admission plugin refuses.
func namespace(f *field, n *corev1.Namespace) {
	finalizers(f.child("spec").child("finalizers"), n.Spec.Finalizers, false)
	labels := f.child("metadata").child("labels")
	for _, key := range sortedKeys(n.Labels) {
		value := n.Labels[key]
		switch key {
		case podsecurity.EnforceLevelLabel, podsecurity.AuditLevelLabel, podsecurity.WarnLevelLabel:
			oneOf(labels.child(key), value, "privileged", "baseline", "restricted")
		case podsecurity.EnforceVersionLabel, podsecurity.AuditVersionLabel, podsecurity.WarnVersionLabel:
			if _, err := podsecurity.ParseVersion(value); err != nil && known(value) {
				labels.child(key).refuse("is %q; use latest, or a version such as v1.34", value)
			}
		}
	}
}

// highestUserPriority is the most that a PriorityClass other than the system's may have.
const highestUserPriority = 1_000_000_000

func priorityClass(f *field, class *schedulingv1.PriorityClass) {
	enumIfSet(f, "preemptionPolicy", class.PreemptionPolicy)
	value, system := podspec.SystemPriority(class.Name)
	switch {
	case !known(class.Name):
	case system && (class.Value != value || class.GlobalDefault):
		f.child("value").refuse("must be %d in %s, which cannot be the global default", value, class.Name)
	case system:
	case strings.HasPrefix(class.Name, "system-"):
		f.child("metadata").child("name").refuse("is %s, but names that start with system- are reserved", class.Name)
	case class.Value > highestUserPriority:
		f.child("value").refuse("is %d, but must not be above %d", class.Value, highestUserPriority)
	}
}

func runtimeClass(f *field, class *nodev1.RuntimeClass) {
	required(f.child("handler"), class.Handler, dnsLabel)
	if class.Overhead != nil {
		containerResourceList(f.child("overhead").child("podFixed"), class.Overhead.PodFixed)
	}
	ifSet(f, "scheduling", class.Scheduling, func(at *field, scheduling *nodev1.Scheduling) {
		labelSet(at.child("nodeSelector"), scheduling.NodeSelector)
		seen := map[corev1.Toleration]bool{}
		each(at.child("tolerations"), scheduling.Tolerations, func(at *field, t *corev1.Toleration) {
			toleration(at, t)
			key := corev1.Toleration{Key: t.Key, Operator: t.Operator, Value: t.Value, Effect: t.Effect}
			if seen[key] {
				at.refuse("repeats an earlier toleration")
			}
			seen[key] = true
		})
	})
}

func apiService(root *field, s *schema.APIService) {
	const highestGroupPriority, highestVersionPriority = 20000, 1000
	f, spec := root.child("spec"), &s.Spec
	if name := spec.Version + "." + spec.Group; s.Name != "" && s.Name != name && known(s.Name, name) {
		root.child("metadata").child("name").conflict("is %s, but must be the version and the group: %s", s.Name, name)
	}
	if surelyNot(spec.Version, "v1") {
		present(f.child("group"), spec.Group)
	}
	optional(f.child("group"), spec.Group, dnsSubdomain)
	required(f.child("version"), spec.Version, rfc1035Label)
	between(f.child("groupPriorityMinimum"), &spec.GroupPriorityMinimum, 1, highestGroupPriority)
	between(f.child("versionPriority"), &spec.VersionPriority, 1, highestVersionPriority)
	if spec.Service == nil {
		forbid(f, spec, "without service", "caBundle", "insecureSkipTLSVerify")
		return
	}
	require(f.child("service"), spec.Service, "name", "namespace")
	portNumber(f.child("service").child("port"), spec.Service.Port)
	if spec.InsecureSkipTLSVerify {
		forbid(f, spec, "with insecureSkipTLSVerify", "caBundle")
	}
}
