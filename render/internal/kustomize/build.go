package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// A Cluster is what the charts of a kustomization are rendered for, where that differs from the loader's.
type Cluster struct {
	KubeVersion string
	APIVersions []string
}

// Build builds a kustomization. It never fails: trouble is a problem of the unit. The skips are what was left out of it.
func (l *Loader) Build(ctx context.Context, k *Kustomization, cluster Cluster) (*manifest.Unit, []manifest.Skip) {
	ctx, cancel := context.WithTimeout(ctx, l.charts.Limits.Time)
	defer cancel()
	unit := &manifest.Unit{Name: l.tree.Rel(k.Dir), Kind: manifest.Kustomization, Namespace: l.charts.Namespace}
	b := &build{loader: l, cluster: cluster, files: newFileSystem(l.tree.Root)}
	root := b.instantiate(ctx, k, reference{path: k.Dir}, nil)
	unit.Objects = b.objects(ctx, root)
	return unit, b.log.Into(unit)
}

// A build is one run of kustomize, with the files that it is given.
type build struct {
	loader    *Loader
	cluster   Cluster
	files     *fileSystem
	instances []*instance
	sources   []source
	schemas   schemaStore
	log       unitlog.Log
	// size is that of all the input, counted each time that it is included.
	size int64
}

func (b *build) anyInstance(holds func(*instance) bool) bool {
	return slices.ContainsFunc(b.instances, holds)
}

func (b *build) isIncomplete() bool {
	return b.anyInstance(func(in *instance) bool { return in.own.incomplete })
}

// writeFiles fills the file system.
func (b *build) writeFiles() {
	incomplete := b.isIncomplete()
	for _, in := range b.instances {
		if incomplete {
			//nolint:staticcheck // kustomize still applies its deprecated fields
			in.spec.PatchesStrategicMerge, in.spec.Patches = nil, in.lenientPatches
		}
		b.files.writeKustomization(in.dir(), in.spec)
		keepSchemas := in.exposesSchemas()
		for i, numbers := range in.resourceFiles {
			var file []byte
			for _, number := range numbers {
				text := b.sources[number].text
				if !keepSchemas {
					text = b.schemas.takeOut(text)
				}
				file = fmt.Appendf(file, "---\n%s: %d\n%s", sourceKey, number, text)
			}
			b.files.write(filepath.Join(in.dir(), resourceFileName(i)), file)
		}
		for _, served := range in.own.served {
			b.files.write(filepath.Join(in.dir(), served.name), b.content(served, in))
		}
	}
}

func (b *build) content(served servedFile, in *instance) []byte {
	data := served.data
	if served.file.path != "" {
		var err error
		if data, err = b.loader.tree.ReadFile(served.file.path); err != nil {
			b.log.Fail(served.file.at, "cannot read %s: %v", b.loader.tree.Rel(served.file.path), err)
		}
	}
	if !b.grow(len(data), cmp.Or(served.file.at, in.start())) {
		return nil
	}
	return data
}

// objects runs kustomize, unless what it would build is known to be wrong.
func (b *build) objects(ctx context.Context, root *instance) []*manifest.Object {
	if unitlog.Failed(b.log.Problems) || root == nil || b.anyInstance(func(in *instance) bool { return in.own.unknowable }) {
		return nil
	}
	b.writeFiles()
	if !b.boundsGrowth() || unitlog.Failed(b.log.Problems) {
		return nil
	}
	output, err := b.runWithoutOrphans(ctx, root)
	if err != nil {
		b.explain(ctx, root, err)
		return nil
	}
	var objects []*manifest.Object
	for _, data := range output {
		objects = append(objects, b.read(data, root)...)
	}
	return objects
}

// read returns an object that kustomize has built, traced to its source.
func (b *build) read(data []byte, root *instance) []*manifest.Object {
	limits := b.loader.tree.Limits
	objects, problems := manifest.Read(root.start().File, string(data), limits)
	if len(objects) == 1 && objects[0].Kind == crd.Kind && len(b.schemas.schemas) > 0 {
		return b.restoreSchemas(b.trace(objects[0], root))
	}
	for _, problem := range problems {
		b.log.Fail(root.start(), "in the result of the build, %s", problem.Message)
	}
	for i, object := range objects {
		objects[i] = b.trace(object, root)
	}
	return objects
}

func (b *build) restoreSchemas(outline *manifest.Object) []*manifest.Object {
	objects, _ := manifest.Read(outline.File, b.schemas.putBack(outline.YAML()), b.loader.tree.Limits)
	if len(objects) != 1 {
		return []*manifest.Object{outline}
	}
	return []*manifest.Object{objects[0].TracedBy(outline)}
}

func (b *build) trace(object *manifest.Object, root *instance) *manifest.Object {
	number, err := strconv.Atoi(yamlfile.String(object.Lookup(sourceKey)))
	object = object.With(manifest.Path{sourceKey}, nil)
	if err != nil || number < 0 || number >= len(b.sources) {
		origin := b.findGenerator(object, root)
		object = object.TracedBy(origin)
		object.File = origin.entry.document.File()
		return object
	}
	source := b.sources[number]
	object = object.TracedBy(newTracer(source.object, source.instance, object))
	object.File = source.object.File
	return object
}
