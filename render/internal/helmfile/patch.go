package helmfile

import (
	"github.com/speclint/speclint/render/internal/tracing"
)

// patches returns the keys of the kustomization that helmfile runs a release's objects through, or nothing if it runs none.
func (r *release) patches() (tracing.Value, error) {
	overrides := tracing.Value{Tracer: r.spec.Tracer}
	for _, key := range []string{"jsonPatches", "strategicMergePatches", "transformers"} {
		documents, err := r.patchDocuments(key)
		if err != nil {
			return overrides, err
		}
		for _, document := range documents {
			switch {
			case key == "transformers":
				overrides = overrides.Append(document.AsText(), key)
			case key == "strategicMergePatches":
				overrides = overrides.Append(tracing.Value{}.With(document.AsText(), "patch"), "patches")
			case document.Field("patch").IsList():
				overrides = overrides.Append(document.With(document.Field("patch").AsText(), "patch"), "patches")
			default:
				r.lack(document.Span(), "one of its jsonPatches, which has no list of operations under patch")
			}
		}
	}
	if namespace := r.spec.Field("forceNamespace"); !isEmpty(namespace) {
		overrides = overrides.With(namespace, "namespace")
	}
	return overrides, nil
}

// patchDocuments returns the entries of one of the release's lists of patches, with each file replaced by what it holds.
func (r *release) patchDocuments(key string) ([]tracing.Value, error) {
	var all []tracing.Value
	for _, entry := range r.spec.Items(key) {
		if entry.IsMap() {
			all = append(all, r.noteUnknown(entry))
			continue
		}
		files, err := r.filesOf(entry, "patch file")
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			// Such a template also sees the release's own values, which are not merged here.
			s := r.scope
			s.environment.incomplete = true
			documents, err := s.readValues(file, entry.Span())
			if err != nil {
				return nil, err
			}
			for _, document := range documents {
				all = append(all, r.noteUnknown(document))
			}
		}
	}
	return all, nil
}

// kustomizeOptions returns what the values of a release say about the kustomization that stands in for its chart.
func (r *release) kustomizeOptions(layers []layer) tracing.Value {
	var all, options tracing.Value
	for _, layer := range layers {
		documents := []tracing.Value{layer.value}
		if layer.file != "" {
			documents, _ = r.readValues(layer.file, r.at) // helmfile does not mind what else such a file holds
		}
		for _, document := range documents {
			if layer.assignment == nil && document.IsMap() {
				all = mergeValues(all, document, nullReplaces)
			}
		}
	}
	for _, key := range []string{"images", "namePrefix", "nameSuffix", "namespace"} {
		if field := all.Field(key); !field.IsNull() {
			options = options.With(field, key)
		}
	}
	return options
}
