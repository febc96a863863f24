package fix

import (
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

// A writing says how an edit of the objects is made in the user's files.
type writing struct {
	// edits is empty if plain edits cannot make the change. They cannot change a cluster: an inventory only describes one.
	edits []manifest.Edit
	// settings names the values of a chart that make the change, such as "replicaCount: 3 in prod.yaml".
	settings []string
	// needsTemplate is set if a chart has no values that make the change.
	needsTemplate bool
	// changesCluster is set if the cluster must change too, which no value does.
	changesCluster bool
	// rendered is what the charts render with the settings. It may differ from what was asked for, where a chart derives
	// other fields or objects from the same values.
	rendered edited
}

// writeBack works out how the user would turn the subject's objects into wanted.
func (t *finder) writeBack(wanted edited, scope writeback.Scope) writing {
	original := t.original.edited
	w := writing{rendered: wanted, changesCluster: original.cluster != wanted.cluster}
	w.rendered.objects = slices.Clone(wanted.objects)
	editable := !w.changesCluster
	done := map[writeback.Source]bool{}
	for i, object := range original.objects {
		if object == wanted.objects[i] {
			continue
		}
		var edits []manifest.Edit
		switch source := writeback.SourceOf(object); {
		case done[source]:
			continue
		case source != nil:
			done[source] = true
			edits = t.express(&w, source, wanted, scope)
		case wanted.objects[i] != nil:
			edits, _ = writeback.Edits(object, object.Node(), wanted.objects[i].Node())
		}
		editable = editable && len(edits) > 0
		w.edits = append(w.edits, edits...)
	}
	w.edits = writeback.Disjoint(w.edits)
	if !editable || !scope.Allows(w.edits) {
		w.edits = nil
	}
	return w
}

// express asks one chart or kustomization for its part of a writing, and returns its edits.
func (t *finder) express(w *writing, source writeback.Source, wanted edited, scope writeback.Scope) []manifest.Edit {
	indices := t.objectsOf(source)
	request := writeback.Request{Scope: scope}
	for _, i := range indices {
		request.Objects, request.Wanted = append(request.Objects, t.original.objects[i]), append(request.Wanted, wanted.objects[i])
	}
	result := source.Express(t.ctx, request)
	t.work.spent += perRender * result.Renders
	w.needsTemplate = w.needsTemplate || result.NeedsTemplate
	if result.Settings != "" {
		w.settings = append(w.settings, result.Settings)
	}
	for n, object := range result.Objects {
		switch {
		case n >= len(indices):
			w.rendered.objects = append(w.rendered.objects, object)
			w.rendered.addedIn = append(slices.Clip(w.rendered.addedIn), t.subject.Input.Namespaces[indices[0]])
		case object == nil || request.Wanted[n] == nil || !sameContent(object, request.Wanted[n]):
			w.rendered.objects[indices[n]] = object
		}
	}
	return result.Edits
}

func sameContent(a, b *manifest.Object) bool { return a == b || yamlfile.Equal(a.Node(), b.Node()) }

// objectsOf returns the indices of the subject's objects that a source rendered.
func (t *finder) objectsOf(source writeback.Source) []int {
	if t.bySource == nil {
		t.bySource = map[writeback.Source][]int{}
		for i, object := range t.original.objects {
			from := writeback.SourceOf(object)
			t.bySource[from] = append(t.bySource[from], i)
		}
	}
	return t.bySource[source]
}

// describe words a candidate in terms of the user's files.
func (w writing) describe(c candidate) string {
	settings := "set " + strings.Join(w.settings, ", and ")
	switch {
	case w.needsTemplate:
		return c.text + "; the chart has no value for this, so its template must change"
	case len(w.settings) == 0:
		return c.text
	case c.purpose == "":
		return settings + c.note
	case w.changesCluster:
		return c.purpose + ", and " + settings + c.note
	}
	return settings + ", to " + c.purpose + c.note
}
