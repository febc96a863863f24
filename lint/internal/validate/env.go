package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/speclint/speclint/internal/suggest"
)

var (
	variableName = format{"printable ASCII without '='", validation.IsRelaxedEnvVarName}
	// oldVariableName is what Kubernetes allowed before 1.32.
	oldVariableName = format{"letters, digits, '_', '-' and '.', with no digit first, before Kubernetes 1.32", validation.IsEnvVarName}
)

func variables(f *field, c *corev1.Container, spec *corev1.PodSpec) {
	name := variableName
	if f.version.before(32) {
		name = oldVariableName
	}
	each(f.child("env"), c.Env, func(at *field, variable *corev1.EnvVar) {
		required(at.child("name"), variable.Name, name)
		if variable.ValueFrom == nil {
			return
		}
		// A placeholder may come to nothing.
		if surelyNot(variable.Value, "") {
			atMostOne(at, []string{"value", "valueFrom"})
		}
		variableSource(at.child("valueFrom"), variable.ValueFrom, spec)
	})
	each(f.child("envFrom"), c.EnvFrom, func(at *field, source *corev1.EnvFromSource) {
		optional(at.child("prefix"), source.Prefix, name)
		exactlyOne(at, source, "configMapRef", "secretRef")
		// The server checks these names as if they were prefixes.
		if source.ConfigMapRef != nil && !dnsSubdomain.accepts(withoutLastDash(source.ConfigMapRef.Name)) {
			required(at.child("configMapRef").child("name"), source.ConfigMapRef.Name, dnsSubdomain)
		}
		if source.SecretRef != nil && !dnsSubdomain.accepts(withoutLastDash(source.SecretRef.Name)) {
			required(at.child("secretRef").child("name"), source.SecretRef.Name, dnsSubdomain)
		}
	})
}

func variableSource(f *field, source *corev1.EnvVarSource, spec *corev1.PodSpec) {
	exactlyOne(f, source, "fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef")
	keyOf := func(at *field, name, key string) {
		required(at.child("name"), name, dnsSubdomain)
		required(at.child("key"), key, dataKey)
	}
	if ref := source.ConfigMapKeyRef; ref != nil {
		keyOf(f.child("configMapKeyRef"), ref.Name, ref.Key)
	}
	if ref := source.SecretKeyRef; ref != nil {
		keyOf(f.child("secretKeyRef"), ref.Name, ref.Key)
	}
	// spec.host is an old name for spec.nodeName.
	if ref := source.FieldRef; ref != nil && ref.FieldPath != "spec.host" {
		podField(f.child("fieldRef"), ref, "metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName",
			"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs")
	}
	ifSet(f, "resourceFieldRef", source.ResourceFieldRef, resourceField)
	ifSet(f, "fileKeyRef", source.FileKeyRef, func(at *field, ref *corev1.FileKeySelector) {
		refuseBefore(at, 35, "")
		required(at.child("key"), ref.Key, variableName)
		present(at.child("path"), ref.Path)
		noParentSteps(at.child("path"), ref.Path)
		required(at.child("volumeName"), ref.VolumeName, dnsLabel)
		mayBe := func(volume corev1.Volume) bool {
			return volume.EmptyDir != nil && (volume.Name == ref.VolumeName || !known(volume.Name))
		}
		if dnsLabel.accepts(ref.VolumeName) && !slices.ContainsFunc(spec.Volumes, mayBe) {
			at.child("volumeName").conflict("is %s, but must name an emptyDir volume of the pod", ref.VolumeName)
		}
	})
}

// podField checks a reference of the downward API: to one of the allowed fields, or to a single label or annotation.
func podField(f *field, ref *corev1.ObjectFieldSelector, allowed ...string) {
	oneOf(f.child("apiVersion"), ref.APIVersion, "v1")
	at := f.child("fieldPath")
	subscripted, closed := strings.CutSuffix(ref.FieldPath, "']")
	set, key, opened := strings.Cut(subscripted, "['")
	switch {
	case opened && closed && set == "metadata.labels":
		labelKey(at, key)
	case opened && closed && set == "metadata.annotations":
		if known(key) {
			labelKey(at, strings.ToLower(key))
		}
	case strings.Contains(ref.FieldPath, "[") && known(ref.FieldPath):
		at.refuse("is %q, but a single key is read as metadata.labels['KEY'] or metadata.annotations['KEY']", ref.FieldPath)
	default:
		oneOf(at, ref.FieldPath, allowed...)
	}
}

func resourceField(f *field, ref *corev1.ResourceFieldSelector) {
	_, resource, _ := strings.Cut(ref.Resource, ".")
	if !strings.HasPrefix(ref.Resource, "requests.hugepages-") && !strings.HasPrefix(ref.Resource, "limits.hugepages-") {
		oneOf(f.child("resource"), ref.Resource,
			"limits.cpu", "limits.memory", "limits.ephemeral-storage", "requests.cpu", "requests.memory", "requests.ephemeral-storage")
	}
	divisors := []string{"1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"}
	if resource == "cpu" {
		divisors = []string{"1m", "1"}
	}
	if !ref.Divisor.IsZero() && known(ref.Resource) && !slices.Contains(divisors, ref.Divisor.String()) {
		f.child("divisor").refuse("is %s; use %s", &ref.Divisor, suggest.OneOf(divisors))
	}
}
