// Package writeback turns a change of rendered objects into a change of the file that their user owns: a values file, the
// values of an Application or a HelmRelease, or an overlay.
//
// The renderers implement Source, and the search for fixes calls it.
package writeback

import (
	"context"

	"github.com/speclint/speclint/render/manifest"
)

// A Source is what rendered some objects: one chart with its values, or one kustomization. Sources are comparable.
type Source interface {
	// IsChart reports whether the source is a chart, whose fixes are values.
	IsChart() bool
	// Express looks for a way to make the request's changes in the user's file.
	Express(ctx context.Context, request Request) Result
}

// Traced is implemented by the tracer of an object that has a Source.
type Traced interface {
	Source() Source
}

// TracerOf returns the renderer's tracer for an object, looking past the objects that stand between.
func TracerOf(object *manifest.Object) manifest.Tracer {
	tracer := object.Tracer()
	if inner, ok := tracer.(*manifest.Object); ok {
		return TracerOf(inner)
	}
	return tracer
}

// SourceOf returns what rendered an object, or nil if the object is a plain manifest.
func SourceOf(object *manifest.Object) Source {
	if traced, ok := TracerOf(object).(Traced); ok {
		return traced.Source()
	}
	return nil
}

// A Request asks for changes to the objects of one Source.
type Request struct {
	// Objects are all that the source rendered. Wanted[i] is what Objects[i] should become: the same pointer if it should
	// stay as it is, and nil if it should go.
	Objects, Wanted []*manifest.Object
	Scope           Scope
}

// A Scope says which files a fix may edit. The zero Scope has no other environments and no other units.
type Scope struct {
	// Shared has the files that another environment reads, though it does not have the finding. They are never edited.
	Shared map[string]bool
	// Common has the files that several units read, all of which have the finding. One edit there serves them all.
	Common map[string]bool
}

// Allows reports whether none of the edits is in a shared file.
func (s Scope) Allows(edits []manifest.Edit) bool {
	for _, edit := range edits {
		if s.Shared[edit.File] {
			return false
		}
	}
	return true
}

// A Result says how a request's changes can be made.
type Result struct {
	// NeedsTemplate is set if no value of the chart brings the changes about.
	NeedsTemplate bool
	// Settings names the values to set and the file to set them in, as in "replicaCount: 3 in prod.yaml". It is empty
	// unless the source is a chart.
	Settings string
	// Edits make the change. There are none if no plain edit does.
	Edits []manifest.Edit
	// Objects is what a chart renders with the Settings. It is in the order of Request.Objects, followed by any new objects.
	Objects []*manifest.Object
	// Renders counts the template files that were rendered on the way.
	Renders int
}
