package kustomize

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A Request asks for a kustomization as a GitOps controller prepares it: the file in a directory, or one that the controller
// writes, with the controller's own entries added.
type Request struct {
	// Dir is absolute. Paths in Overrides are relative to it.
	Dir string
	// Generated is set if the kustomization is written for the occasion, and any in Dir is not read. It then lists
	// Resources, which are absolute paths of files and of directories with a kustomization, and Objects.
	Generated bool
	Resources []string
	Objects   []*manifest.Object
	// Overrides has the keys of a kustomization. Its scalars replace those of the file, and its mappings are merged. The
	// items of its lists are appended, except that an image or a replica count replaces the entry of the same name.
	Overrides tracing.Value
	// At is the line that asks for the build. A generated kustomization is located there.
	At manifest.Span
}

// Prepare returns the kustomization for a request. What is wrong with it shows when it is built.
func (l *Loader) Prepare(request Request) *Kustomization {
	var spec tracing.Value
	k := &Kustomization{references: references{tree: l.tree.Containing(request.Dir), index: l.charts.Index, Dir: request.Dir}}
	if request.Generated {
		spec = tracing.Value{Tracer: tracing.Fixed{Span: request.At}}.Derive(map[string]any{"resources": request.relativeResources()})
		k.File, k.generated, k.objects = filepath.Join(request.Dir, "kustomization.yaml"), true, request.Objects
	} else {
		written := l.Load(request.Dir)
		if request.Overrides.IsNull() || !written.decoded {
			return written
		}
		spec, k.File = tracing.OfDocument(written.document), written.File
		k.log.Files = []string{k.tree.Rel(k.File)}
		k.log.Duplicates(written.document.Duplicates)
	}
	k.document = withOverrides(spec, request.Overrides).Document(k.tree.Rel(k.File))
	if k.decode() {
		k.check()
	}
	return k
}

func (r Request) relativeResources() []string {
	resources := make([]string, len(r.Resources))
	for i, path := range r.Resources {
		relative, _ := filepath.Rel(r.Dir, path) // both are absolute
		resources[i] = filepath.ToSlash(relative)
	}
	return resources
}

func withOverrides(spec, overrides tracing.Value) tracing.Value {
	for key, value := range overrides.Fields() {
		switch {
		case value.IsNull():
		case value.IsList():
			for _, item := range value.Items() {
				spec = withItem(spec, key, item)
			}
		default:
			spec = spec.With(spec.Field(key).Merge(value), key)
		}
	}
	return spec
}

func withItem(spec tracing.Value, key string, item tracing.Value) tracing.Value {
	for i, earlier := range yamlfile.Items(spec.Field(key).Node) {
		sameName := (key == "images" || key == "replicas") && yamlfile.String(earlier, "name") == item.Text("name")
		if sameName || key == "components" && earlier.Value == item.Text() {
			return spec.With(item, key, strconv.Itoa(i))
		}
	}
	return spec.Append(item, key)
}

// Inputs are what a build reads. All paths are absolute.
type Inputs struct {
	// Kustomizations are the directories of the kustomization files, and Files has those files with all the others.
	Kustomizations, Files, Charts []string
}

// Inputs returns what a build of k would read, without building it.
func (l *Loader) Inputs(k *Kustomization) Inputs {
	var inputs Inputs
	seen := map[string]bool{}
	for queue := []*Kustomization{k}; len(queue) > 0; queue = queue[1:] {
		k := queue[0]
		if !k.generated {
			inputs.Kustomizations, inputs.Files = append(inputs.Kustomizations, k.Dir), append(inputs.Files, k.File)
		}
		inputs.Files, inputs.Charts = append(inputs.Files, k.Files...), append(inputs.Charts, k.Charts...)
		for _, base := range k.Bases {
			if !seen[base] {
				seen[base] = true
				queue = append(queue, l.Load(base))
			}
		}
	}
	slices.Sort(inputs.Files)
	inputs.Files = slices.Compact(inputs.Files)
	return inputs
}
