package cel

import (
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A unit is what the policies share while they check one policy.Unit.
type unit struct {
	*policy.Unit
	language *Language
	// known are the objects that will be in the cluster, by kind: the unit's own, then the inventory's, then those
	// beside the policies of the command line.
	known func() map[string][]knownObject
}

// A knownObject is an object that a policy may read as its params, or through Kyverno's resource.Get.
type knownObject struct {
	*manifest.Object
	// namespace is empty if the object is cluster-scoped, or if it is not known where it goes.
	namespace string
	content   func() map[string]any
}

func (l *Language) newUnit(checked *policy.Unit) *unit {
	u := &unit{Unit: checked, language: l}
	u.known = sync.OnceValue(func() map[string][]knownObject {
		byKind := map[string][]knownObject{}
		add := func(object *manifest.Object, installedIn string) {
			_, namespace := u.resourceOf(object, installedIn)
			content := sync.OnceValue(func() map[string]any { return u.admitted(object, namespace) })
			byKind[object.Kind] = append(byKind[object.Kind], knownObject{Object: object, namespace: namespace, content: content})
		}
		for _, s := range u.Subjects {
			add(s.Object, s.InstalledIn)
		}
		for _, object := range slices.Concat(inventoryObjects(checked), l.beside()) {
			add(object, object.Namespace)
		}
		return byKind
	})
	return u
}

func inventoryObjects(u *policy.Unit) []*manifest.Object {
	if u.Cluster == nil {
		return nil
	}
	return u.Cluster.Admission
}

// findResource is Kyverno's resource.Get.
func (u *unit) findResource(apiVersion, plural, namespace, name string) map[string]any {
	if apiVersion == "v1" && plural == "namespaces" && u.namespace(name).declared != nil {
		return u.namespace(name).value()
	}
	for _, objects := range u.known() {
		if resource, _ := u.resourceOf(objects[0].Object, ""); resource != plural {
			continue
		}
		for _, object := range objects {
			if object.APIVersion == apiVersion && object.Name == name && object.namespace == namespace {
				return object.content()
			}
		}
	}
	return nil
}

func (u *unit) hasLimitRange(namespace string) bool {
	if slices.ContainsFunc(u.known()["LimitRange"], func(object knownObject) bool { return object.namespace == namespace }) {
		return true
	}
	return u.Cluster != nil && slices.ContainsFunc(u.Cluster.LimitRanges, func(located cluster.Located[corev1.LimitRange]) bool {
		return located.Value.Namespace == namespace
	})
}

// A namespace is what is known of one.
type namespace struct {
	name string
	// declared is its metadata, or nil if neither the linted objects nor the inventory have it.
	declared map[string]any
}

func (u *unit) namespace(name string) namespace {
	for _, object := range u.known()["Namespace"] {
		if object.Name == name && object.APIVersion == "v1" {
			metadata, _ := object.content()["metadata"].(map[string]any)
			return namespace{name: name, declared: metadata}
		}
	}
	if u.Cluster != nil {
		for _, located := range u.Cluster.Namespaces {
			if located.Value.Name == name {
				written := map[string]any{}
				for key, value := range located.Value.Labels {
					written[key] = value
				}
				// An inventory keeps only the annotations that bear on scheduling.
				return namespace{name: name,
					declared: map[string]any{"labels": written, "annotations": Unknown("the annotations of namespace " + name)}}
			}
		}
	}
	// Every cluster has this one, and nobody declares it unless they label it.
	if name == metav1.NamespaceDefault {
		return namespace{name: name, declared: map[string]any{}}
	}
	return namespace{name: name}
}

func (n namespace) doubt() string {
	return "the metadata of namespace " + n.name + ", which is neither among the linted objects nor in the inventory"
}

// value returns the variable namespaceObject.
func (n namespace) value() map[string]any {
	metadata := map[string]any{"labels": Unknown(n.doubt()), "annotations": Unknown(n.doubt())}
	if n.declared != nil {
		metadata = maps.Clone(n.declared)
		written, _ := metadata["labels"].(map[string]any)
		all := map[string]any{corev1.LabelMetadataName: n.name}
		maps.Copy(all, written)
		metadata["labels"] = all
	}
	metadata["name"] = n.name
	return map[string]any{"metadata": metadata, "spec": map[string]any{}, "status": map[string]any{"phase": string(corev1.NamespaceActive)}}
}

func (n namespace) labels() partialLabels {
	if n.declared != nil {
		return labelsOf(n.value())
	}
	return partialLabels{known: labels.Set{corev1.LabelMetadataName: n.name}, doubtAbout: func(key string) string {
		if key == corev1.LabelMetadataName {
			return ""
		}
		return n.doubt()
	}}
}
