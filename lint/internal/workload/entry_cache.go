package workload

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/render/manifest"
)

// A Cache spares Build from decoding and validating an object again. It is for a search that admits the same objects many
// times, and is not safe for concurrent use.
type Cache map[cacheKey]cachedEntry

// A cacheKey is all that builder.read depends on.
type cacheKey struct {
	object                   *manifest.Object
	namespace, nodePortRange string
	version                  validate.Version
	assumed                  bool
}

type cachedEntry struct {
	entry  *entry
	faults []fault.Fault
}

// readCached is read, through Options.Cache if there is one.
func (b *builder) readCached(object *manifest.Object) *entry {
	if b.Cache == nil {
		return b.read(object)
	}
	key := cacheKey{object, b.namespaceOf(object), b.cluster.NodePortRange, b.version, b.cluster.Assumed}
	cached, ok := b.Cache[key]
	if !ok {
		before := len(b.set.Faults)
		cached = cachedEntry{b.read(object), slices.Clone(b.set.Faults[before:])}
		if _, copies := cached.entry.value.(runtime.Object); !copies && cached.entry.value != nil {
			return cached.entry
		}
		b.Cache[key] = cached
	}
	for _, f := range cached.faults {
		b.report(f)
	}
	// Admission changes the entry and its value.
	e := *cached.entry
	e.unreadFields, e.placeholders = slices.Clone(e.unreadFields), slices.Clone(e.placeholders)
	if value, ok := e.value.(runtime.Object); ok {
		e.value = value.DeepCopyObject().(metav1.Object)
	}
	return &e
}
