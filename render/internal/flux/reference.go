package flux

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A reference names an object of the release's own cluster.
type reference struct{ kind, namespace, name string }

// referenceIn reads a sourceRef or the like. namespace is that of the object which holds it.
func referenceIn(field tracing.Value, namespace string) reference {
	return reference{field.Text("kind"), cmp.Or(field.Text("namespace"), namespace), field.Text("name")}
}

func (ref reference) String() string { return ref.kind + "/" + ref.name }

// matches reports whether an object may be the one that is meant. A namespace that is not stated may be any.
func (ref reference) matches(object *manifest.Object) bool {
	return object.Name == ref.name && (object.Namespace == ref.namespace || object.Namespace == "" || ref.namespace == "")
}

// rendered returns the object that a reference names, among those rendered so far, or nil. The latest rendering of it counts,
// since a directory is built again by the Kustomization that syncs it.
func (r *release) rendered(ref reference) *manifest.Object {
	var nearest *manifest.Object
	for _, found := range slices.Backward(r.Objects(ref.kind)) {
		isCore := ref.kind == "ConfigMap" || ref.kind == "Secret"
		if !ref.matches(found.Object) || !isCore && !strings.Contains(found.APIVersion, "fluxcd.io/") {
			continue
		}
		if found.Object.Namespace == ref.namespace {
			return found.Object
		}
		nearest = cmp.Or(nearest, found.Object)
	}
	return nearest
}

// countUnrendered returns how many of the references name an object that has not been rendered.
func (r *release) countUnrendered(refs ...reference) (count int) {
	for _, ref := range refs {
		if r.rendered(ref) == nil {
			count++
		}
	}
	return count
}

// find returns the object that a reference names, or an absent value.
func (r *release) find(ref reference) tracing.Value {
	object := r.rendered(ref)
	if object == nil {
		object = r.findLoose(ref)
	}
	if object == nil {
		return tracing.Value{Tracer: r.spec.Tracer}
	}
	r.Reads = append(r.Reads, tree.Join(r.Tree.Dir, object.File))
	return tracing.OfObject(object)
}

// findLoose looks for an object in the repository's files, for a release that is not known to be deployed with it. The files must
// agree on what the object holds, since they may be those of different clusters. Once a cluster is followed from its directory,
// another cluster's ConfigMap is never taken for its own.
func (r *release) findLoose(ref reference) *manifest.Object {
	if r.frontEnd.loose == nil || (ref.kind == "ConfigMap" || ref.kind == "Secret") && (r.Parent() != nil || r.Kind != "HelmRelease") {
		return nil
	}
	var found *manifest.Object
	for _, object := range r.frontEnd.loose()[ref.kind] {
		if !ref.matches(object) {
			continue
		}
		if found != nil && !yamlfile.Equal(found.Node(), object.Node()) {
			return nil
		}
		found = object
	}
	return found
}

// looseObjects returns the sources, ConfigMaps and Secrets in the files of a search, by kind.
func looseObjects(search *deploy.Search) map[string][]*manifest.Object {
	mayHold := func(text string) bool {
		return strings.Contains(text, sourceGroup) || strings.Contains(text, "ConfigMap") || strings.Contains(text, "Secret")
	}
	byKind := map[string][]*manifest.Object{}
	read := func(file string) []*manifest.Object { return readObjects(search.Tree, file, mayHold) }
	for _, objects := range parallel.Map(search.Files, read) {
		for _, object := range objects {
			if object.APIVersion == "v1" || strings.HasPrefix(object.APIVersion, sourceGroup) {
				byKind[object.Kind] = append(byKind[object.Kind], object)
			}
		}
	}
	return byKind
}

// isMadeByController reports whether the cluster has an object from which a controller makes the Secret that a reference names.
func (r *release) isMadeByController(ref reference) bool {
	makes := func(found deploy.Found) bool {
		target := yamlfile.String(found.Lookup("spec"), "target", "name")
		return found.Name == ref.name || target == ref.name
	}
	return ref.kind == "Secret" && slices.ContainsFunc(slices.Concat(r.Objects("ExternalSecret"), r.Objects("SealedSecret")), makes)
}

// isEncrypted reports whether a string is as SOPS writes a value.
func isEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[") }

// entriesOf returns the keys and strings of a ConfigMap or a Secret, decoded but not decrypted.
func entriesOf(object tracing.Value) map[string]tracing.Value {
	entries := map[string]tracing.Value{}
	for key, value := range object.Field("data").Fields() {
		if decoded, err := base64.StdEncoding.DecodeString(value.Text()); err == nil && object.Text("kind") == "Secret" {
			value = value.Derive(string(decoded))
		}
		entries[key] = value
	}
	for key, value := range object.Field("stringData").Fields() {
		entries[key] = value
	}
	return entries
}

// maxDependencies bounds the search for a cycle of dependsOn.
const maxDependencies = 1000

// checkDependencies fails a release that waits for itself through dependsOn. Flux never applies such a release.
func (r *release) checkDependencies() {
	self := reference{r.Kind, r.Namespace, r.Name}
	seen := map[reference]bool{}
	var leadsBack func(spec tracing.Value, namespace string) []string
	leadsBack = func(spec tracing.Value, namespace string) []string {
		for _, entry := range spec.Items("dependsOn") {
			ref := reference{r.Kind, cmp.Or(entry.Text("namespace"), namespace), entry.Text("name")}
			if ref == self {
				return []string{r.Name}
			}
			if seen[ref] || len(seen) > maxDependencies {
				continue
			}
			seen[ref] = true
			if next := r.rendered(ref); next != nil && next.Namespace == ref.namespace {
				if rest := leadsBack(tracing.OfObject(next).Field("spec"), ref.namespace); rest != nil {
					return append([]string{ref.name}, rest...)
				}
			}
		}
		return nil
	}
	if cycle := leadsBack(r.spec, r.Namespace); cycle != nil {
		r.Fail(r.spec.Span("dependsOn"), "Flux never applies it, because dependsOn leads in a cycle: %s → %s", r.Name,
			strings.Join(cycle, " → "))
	}
}
