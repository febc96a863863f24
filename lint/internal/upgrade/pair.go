// Package upgrade finds the updates that the API server refuses, between an earlier revision's objects and today's.
package upgrade

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// Pairs has, for each object that would be sent as an update, the earlier revision's object that the cluster holds.
type Pairs map[*manifest.Object]*manifest.Object

// An identity is what makes two objects the same one to the API server. The version of the API is no part of it.
type identity struct{ group, kind, namespace, name string }

func identityOf(object *manifest.Object, unit *manifest.Unit) identity {
	id := identity{group: schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).Group, kind: object.Kind, name: object.Name}
	if !openapi.IsCertainlyClusterScoped(yaml.TypeMeta{APIVersion: object.APIVersion, Kind: object.Kind}) {
		id.namespace = cmp.Or(object.Namespace, unit.Namespace, "default")
	}
	return id
}

// Pair pairs the objects of today's units with those of the earlier ones. It leaves out an object that is new, one that
// is deleted and made again instead of updated, and one that is never updated.
func Pair(today, earlier []*manifest.Unit) Pairs {
	stored := map[identity][]*manifest.Object{}
	for _, unit := range earlier {
		for _, object := range unit.Objects {
			// A hook may have been deleted once it had run.
			if object.Name != "" && !isHook(object) {
				id := identityOf(object, unit)
				stored[id] = append(stored[id], object)
			}
		}
	}
	pairs := Pairs{}
	for _, unit := range today {
		// A pinned release does not deploy these files, so neither revision of them need be what the cluster holds.
		if unit.Replaces || unit.Pinned {
			continue
		}
		for _, object := range unit.Objects {
			if old := counterpart(object, stored[identityOf(object, unit)]); old != nil && isUpdated(object) {
				pairs[object] = old
			}
		}
	}
	return pairs
}

// counterpart picks an object's earlier self. A directory may hold several of one name, as alternatives for different
// clusters: only the file then tells which is which, and without that nothing is known.
func counterpart(object *manifest.Object, namesakes []*manifest.Object) *manifest.Object {
	if len(namesakes) > 1 {
		namesakes = slices.DeleteFunc(slices.Clone(namesakes), func(other *manifest.Object) bool { return other.File != object.File })
	}
	if len(namesakes) != 1 {
		return nil
	}
	return namesakes[0]
}

func annotation(object *manifest.Object, key string) string {
	return yamlfile.String(object.Lookup("metadata", "annotations", key))
}

func isHook(object *manifest.Object) bool {
	return annotation(object, "helm.sh/hook") != "" || annotation(object, "argocd.argoproj.io/hook") != ""
}

func hasSyncOption(object *manifest.Object, option string) bool {
	options := strings.Split(annotation(object, "argocd.argoproj.io/sync-options"), ",")
	return slices.ContainsFunc(options, func(stated string) bool { return strings.TrimSpace(stated) == option })
}

// isUpdated reports whether a refused update of the object would fail its deployment.
func isUpdated(object *manifest.Object) bool {
	// Flux reads its settings from labels too, and in any case.
	flux := func(key, value string) bool {
		key = "kustomize.toolkit.fluxcd.io/" + key
		label := yamlfile.String(object.Lookup("metadata", "labels", key))
		return strings.EqualFold(annotation(object, key), value) || strings.EqualFold(label, value)
	}
	replaced := isHook(object) || hasSyncOption(object, "Force=true") || hasSyncOption(object, "Replace=true") ||
		flux("force", "enabled")
	leftAlone := flux("ssa", "IfNotPresent") || flux("ssa", "Ignore") || flux("reconcile", "disabled")
	return !replaced && !leftAlone
}

// isAppliedServerSide reports whether an object is known to be sent by server-side apply, as kustomize-controller sends all.
func isAppliedServerSide(object *manifest.Object, unit *manifest.Unit) bool {
	return unit.Tool == manifest.Flux && unit.Kind != manifest.Chart ||
		unit.Tool == manifest.ArgoCD && hasSyncOption(object, "ServerSideApply=true")
}
