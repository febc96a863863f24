// Package custom checks custom resources against their CustomResourceDefinitions, and the definitions themselves.
//
// The judging is done by the API server's own code, in k8s.io/apiextensions-apiserver. This package finds the
// definition that applies, compiles it when it is first needed, and words the errors.
package custom

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/render/manifest"
)

// A Registry holds the definitions that all the units of a run can fall back on. It is safe for concurrent use.
type Registry struct {
	configured, linted, elsewhere func() index
	patching                      func() patching
	// schemas has a func() (*compiledSchema, error) by schemaKey, and verdicts a func() field.ErrorList by digest.
	// Each environment may install its own copy of a definition, and the copies share that work.
	schemas, verdicts sync.Map
}

// Sources are the objects in which a Registry looks for definitions, in order of preference.
type Sources struct {
	// Configured are those that the user supplied for this purpose.
	Configured []*manifest.Object
	// Units are all that are being linted.
	Units []*manifest.Unit
	// Elsewhere, if set, returns those in the rest of the repository. It is called at most once, when a kind has no other.
	Elsewhere func() []*manifest.Object
}

// NewRegistry returns a registry. It reads none of the sources until a custom resource needs a definition.
func NewRegistry(sources Sources) *Registry {
	return &Registry{
		configured: lazyIndex(sources.Configured),
		patching:   sync.OnceValue(func() patching { return patchingOf(sources.Units) }),
		linted: sync.OnceValue(func() index {
			var objects []*manifest.Object
			for _, unit := range sources.Units {
				objects = append(objects, unit.Objects...)
			}
			return indexOf(objects)
		}),
		elsewhere: sync.OnceValue(func() index {
			if sources.Elsewhere == nil {
				return nil
			}
			return indexOf(sources.Elsewhere())
		}),
	}
}

// An index has the definitions of each kind. There may be several copies, or several releases, of one.
type index map[schema.GroupKind][]*definition

func lazyIndex(objects []*manifest.Object) func() index {
	return sync.OnceValue(func() index { return indexOf(objects) })
}

func indexOf(objects []*manifest.Object) index {
	found := index{}
	for _, object := range objects {
		if isDefinition(object) && !isFragment(object) {
			d := newDefinition(object)
			found[d.kind] = append(found[d.kind], d)
		}
	}
	return found
}

// Definitions are the CustomResourceDefinitions that apply on one cluster. They are safe for concurrent use.
type Definitions struct {
	registry *Registry
	// indexes are in order of preference.
	indexes []func() index
}

// On returns the definitions for objects that are installed together, on a cluster that already has those of inventory.
func (r *Registry) On(objects, inventory []*manifest.Object) *Definitions {
	return &Definitions{
		registry: r, indexes: []func() index{lazyIndex(objects), lazyIndex(inventory), r.configured, r.linted, r.elsewhere},
	}
}

// of returns the definitions of a kind in the first source that has any.
func (d *Definitions) of(kind schema.GroupKind) []*definition {
	if !isCustomGroup(kind.Group) {
		return nil
	}
	for _, source := range d.indexes {
		if found := source()[kind]; len(found) > 0 {
			return found
		}
	}
	return nil
}

// misspeltKind returns the defined kind of the same group that is one typo away, if there is one.
func (d *Definitions) misspeltKind(kind schema.GroupKind) (meant string, ok bool) {
	var near []string
	for _, source := range d.indexes {
		for defined := range source() {
			written, other := strings.ToLower(kind.Kind), strings.ToLower(defined.Kind)
			if defined.Group == kind.Group && (written == other || suggest.OneApart(written, other) && !differInDigits(written, other)) {
				near = append(near, defined.Kind)
			}
		}
	}
	if len(near) == 0 {
		return "", false
	}
	return slices.Min(near), true
}

// differInDigits reports whether two names have other digits, as the real kinds IPv4Pool and IPv6Pool do.
func differInDigits(a, b string) bool {
	digits := func(name string) string { return strings.Join(strings.FieldsFunc(name, unicode.IsLetter), "") }
	return digits(a) != digits(b)
}

// Resource returns the plural name and the scope of a custom resource, if its definition is known.
func (d *Definitions) Resource(object *manifest.Object) (plural string, namespaced, known bool) {
	found := d.of(kindOf(object).GroupKind())
	if len(found) == 0 {
		return "", false, false
	}
	return found[0].plural, found[0].namespaced, true
}

// Stored returns a custom resource as the API server would store it, with its defaults and without its unknown
// fields. It reports false if there is no schema for it.
func (d *Definitions) Stored(object *manifest.Object, namespace string) (map[string]any, bool) {
	kind := kindOf(object)
	for _, def := range d.of(kind.GroupKind()) {
		if s, err := d.registry.schemaOf(def, kind.Version); err == nil {
			decoded := s.decode(object, namespace)
			return decoded.content, len(decoded.errs) == 0
		}
	}
	return nil, false
}

func kindOf(object *manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
}

// isCustomGroup reports whether a CustomResourceDefinition is what would serve a group. Other groups under k8s.io,
// such as gateway.networking.k8s.io, are custom too.
func isCustomGroup(group string) bool {
	name, official := strings.CutSuffix(group, ".k8s.io")
	if !official {
		return strings.Contains(group, ".")
	}
	switch name {
	case "admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization", "certificates",
		"coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver", "networking", "node",
		"rbac.authorization", "resource", "scheduling", "storage", "storagemigration":
		return false
	}
	return true
}

// once returns the value that compute gives for a key, which it calls only for the first caller with that key.
func once[T any](cache *sync.Map, key any, compute func() T) T {
	get, _ := cache.LoadOrStore(key, sync.OnceValue(compute))
	return get.(func() T)()
}
