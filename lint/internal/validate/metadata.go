package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// metadataRules say how the metadata of one kind differs from that of another.
type metadataRules struct {
	name format
	// clusterScoped kinds have their namespace cleared, so it may be anything.
	clusterScoped bool
	// anyFinalizer marks the kinds whose finalizers need no domain.
	anyFinalizer bool
	// nameless marks the kind that the server names if it has no name.
	nameless bool
}

func metadata(f *field, object metav1.Object, rules metadataRules) {
	prefix := object.GetGenerateName()
	if object.GetName() == "" && prefix == "" && !rules.nameless {
		f.child("name").refuse("is missing")
	}
	optional(f.child("name"), object.GetName(), rules.name)
	// The prefix is judged as a name whose last '-' is followed by a letter.
	if !rules.name.accepts(withoutLastDash(prefix)) {
		optional(f.child("generateName"), prefix, rules.name)
	}
	if !rules.clusterScoped {
		optional(f.child("namespace"), object.GetNamespace(), dnsLabel)
	}
	labelSet(f.child("labels"), object.GetLabels())
	annotations(f.child("annotations"), object.GetAnnotations())
	finalizers(f.child("finalizers"), object.GetFinalizers(), rules.anyFinalizer)
	owners(f.child("ownerReferences"), object.GetOwnerReferences())
}

func withoutLastDash(prefix string) string {
	if len(prefix) > 1 && strings.HasSuffix(prefix, "-") {
		return prefix[:len(prefix)-2] + "a"
	}
	return prefix
}

// templateMetadata checks what a template hands on to the objects that are made from it.
func templateMetadata(f *field, meta *metav1.ObjectMeta) {
	labelSet(f.child("labels"), meta.Labels)
	annotations(f.child("annotations"), meta.Annotations)
}

// claimTemplateMetadata is templateMetadata where nothing else may be set.
func claimTemplateMetadata(f *field, meta *metav1.ObjectMeta) {
	templateMetadata(f, meta)
	for _, key := range keysSet(meta) {
		if key != "labels" && key != "annotations" {
			f.child(key).refuse("is not allowed here; only labels and annotations are")
		}
	}
}

func annotations(f *field, set map[string]string) {
	size := 0
	for _, key := range sortedKeys(set) {
		size += len(key) + len(set[key])
		if !isLabelKey(strings.ToLower(key)) {
			labelKey(f.child(key), key)
		}
	}
	atMostBytes(f, size, apivalidation.TotalAnnotationSizeLimitB)
}

func finalizers[T ~string](f *field, names []T, anyName bool) {
	standard := []T{T(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	for i, name := range names {
		if !anyName && name != "" && !strings.Contains(string(name), "/") && surelyNot(name, standard...) {
			f.index(i).refuse("is %q, but a finalizer needs a domain, as in example.com/cleanup", name)
			continue
		}
		required(f.index(i), name, qualifiedName)
	}
	if slices.Contains(names, metav1.FinalizerOrphanDependents) && slices.Contains(names, metav1.FinalizerDeleteDependents) {
		f.refuse("has both orphan and foregroundDeletion; keep one of them")
	}
}

func owners(f *field, references []metav1.OwnerReference) {
	var controller *metav1.OwnerReference
	each(f, references, func(at *field, owner *metav1.OwnerReference) {
		require(at, owner, "kind", "name", "uid")
		apiVersion(at.child("apiVersion"), owner.APIVersion)
		if !ptr.Deref(owner.Controller, false) {
			return
		}
		// The server drops a reference that repeats another.
		if controller != nil && controller.UID != owner.UID {
			at.child("controller").refuse("is true, but %s/%s is the controller already", controller.Kind, controller.Name)
		}
		controller = owner
	})
}

// apiVersion checks a required reference to an API, and returns it parsed.
func apiVersion(f *field, value string) schema.GroupVersion {
	parsed, err := schema.ParseGroupVersion(value)
	switch {
	case value == "":
		f.refuse("is missing")
	case known(value) && (err != nil || parsed.Version == ""):
		f.refuse("is %q, but must be a version, or a group and a version such as apps/v1", value)
	}
	return parsed
}
