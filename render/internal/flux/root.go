package flux

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// systemName is the name and the namespace of the source and the Kustomization with which Flux is bootstrapped.
const systemName = "flux-system"

// A syncedDir is the directory that Flux is bootstrapped to apply to one cluster.
type syncedDir struct {
	dir string
	// file says so, and at is its line.
	file string
	at   manifest.Span
	// instance is the spec of the FluxInstance that says so, if one does.
	instance tracing.Value
}

// Roots adds a root for each directory that Flux syncs.
func (f *FrontEnd) Roots(ctx context.Context, search *deploy.Search) {
	f.loose = sync.OnceValue(func() map[string][]*manifest.Object { return looseObjects(search) })
	byDir := map[string]syncedDir{}
	byFile := parallel.Map(search.Files, func(file string) []syncedDir { return syncsIn(search.Tree, file) })
	for _, synced := range slices.Concat(byFile...) {
		if earlier, ok := byDir[synced.dir]; !ok || earlier.instance.IsNull() && !synced.instance.IsNull() {
			byDir[synced.dir] = synced
		}
	}
	f.knowsClusters = len(byDir) > 0
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		if !search.Excluded(dir) {
			f.bootstrap(ctx, search.NewRoot(dir, deploy.Destination{Path: dir}), byDir[dir])
		}
	}
}

// readObjects returns the objects of a file, if its text passes a test. What is wrong with the file is reported elsewhere.
func readObjects(t *tree.Tree, file string, mayHold func(text string) bool) []*manifest.Object {
	data, _ := t.ReadFile(file)
	text := yamlfile.Text(data)
	if !mayHold(text) || strings.Contains(text, "openAPIV3Schema") { // Flux's own definitions are large, and name all its groups
		return nil
	}
	objects, _ := manifest.Read(t.Rel(file), text, t.Limits)
	return objects
}

// syncsIn returns the directories of this repository that a file has Flux sync.
func syncsIn(t *tree.Tree, file string) []syncedDir {
	mayHold := func(text string) bool {
		has := func(word string) bool { return strings.Contains(text, word) }
		return has(operatorGroup) || has(helmGroup) && has("flux-instance") || has(kustomizeGroup) && has(systemName)
	}
	var found []syncedDir
	for _, object := range readObjects(t, file, mayHold) {
		spec := tracing.OfObject(object).Field("spec")
		synced, path := syncedDir{file: file}, spec.Field("path")
		switch {
		case is(object, operatorGroup, "FluxInstance"):
			synced.instance, path = spec, spec.Field("sync", "path")
		case is(object, helmGroup, "HelmRelease"): // of the chart that makes a FluxInstance
			synced.instance, path = spec.Field("values", "instance"), spec.Field("values", "instance", "sync", "path")
		case !is(object, kustomizeGroup, "Kustomization") || object.Name != systemName:
			continue
		}
		kind := cmp.Or(synced.instance.Text("sync", "kind"), spec.Text("sourceRef", "kind"), "GitRepository")
		synced.dir, synced.at = localDir(t, path.Text()), path.Span()
		// Every repository has a root, so a file that syncs one is believed only where bootstrapping would have put it.
		isDoubtful := synced.dir == t.Root && filepath.Dir(file) != filepath.Join(t.Root, systemName)
		if kind == "GitRepository" && !path.IsNull() && synced.dir != "" && !isDoubtful {
			found = append(found, synced)
		}
	}
	// A template for new repositories has this file, and bootstrapping fills it in.
	isPlaceholder := filepath.Base(file) == "gotk-sync.yaml" && filepath.Base(filepath.Dir(file)) == systemName
	if dir := filepath.Dir(filepath.Dir(file)); isPlaceholder && repo.Contains(t.Root, dir) && len(found) == 0 &&
		len(readObjects(t, file, func(string) bool { return true })) == 0 {
		found = append(found, syncedDir{dir: dir, file: file, at: manifest.Span{File: t.Rel(file), Line: 1, Column: 1}})
	}
	return found
}

// localDir returns the directory that a path names in the repository, or "" if there is none.
func localDir(t *tree.Tree, path string) string {
	dir, err := t.Resolve(filepath.Join(t.Root, filepath.FromSlash(path)))
	if err != nil || !repo.IsDir(dir) {
		return ""
	}
	return dir
}

// bootstrap does what installing Flux does: it builds the directory once as it lies, and applies the Kustomization that syncs it.
// That Kustomization may have patches and variables, so all else in the directory counts only as it is built by that one.
func (f *FrontEnd) bootstrap(ctx context.Context, host *deploy.Host, synced syncedDir) {
	r := &release{Release: host.NewReleaseAt(manifest.Flux, "Bootstrap", host.Tree.Rel(synced.dir), synced.at), frontEnd: f}
	r.Generator, r.Eager = true, true
	part := r.addDirectory(deploy.Checkout{Tree: host.Tree, Path: synced.dir}, tracing.Value{})
	// The Kustomization reports again whatever is wrong with the directory.
	r.Log.Problems, r.Log.Skips = nil, nil
	part.Finish = func(objects []*manifest.Object, log *unitlog.Log) []*manifest.Object {
		log.Problems, log.Skips = nil, nil
		var needed []*manifest.Object
		var own *manifest.Object
		for _, object := range objects {
			switch {
			case object.Kind == "ConfigMap", object.Kind == "Secret", is(object, sourceGroup, "GitRepository"):
				needed = append(needed, object)
			case is(object, kustomizeGroup, "Kustomization") && (own == nil || object.Name == systemName) &&
				localDir(host.Tree, yamlfile.String(object.Lookup("spec"), "path")) == synced.dir:
				own = object
			}
		}
		if own == nil {
			return append(needed, synced.objects(ctx, host)...)
		}
		return append(needed, own)
	}
}

// objects returns the source and the Kustomization that sync a directory which does not hold them itself.
func (s syncedDir) objects(ctx context.Context, host *deploy.Host) []*manifest.Object {
	file := host.Tree.Rel(s.file)
	if s.instance.IsNull() {
		for _, object := range readObjects(host.Tree, s.file, func(string) bool { return true }) {
			if is(object, kustomizeGroup, "Kustomization") && object.Name == systemName {
				return []*manifest.Object{object}
			}
		}
	}
	name := cmp.Or(s.instance.Text("sync", "name"), systemName)
	newObject := func(apiVersion, kind string) *manifest.Object {
		objects, _ := manifest.Parse(file, []byte("apiVersion: "+apiVersion+"\nkind: "+kind)) // the text is sound
		object := objects[0].With(manifest.Path{"metadata", "name"}, name).With(manifest.Path{"metadata", "namespace"}, systemName)
		return object.TracedBy(tracing.Fixed{Span: s.at})
	}
	spec := manifest.Path{"spec"}
	objects := []*manifest.Object{
		newObject(sourceGroup+"/v1", "GitRepository").With(spec.Field("url"), s.instance.Text("sync", "url")).
			With(spec.Field("ref", "name"), s.instance.Text("sync", "ref")),
		newObject(kustomizeGroup+"/v1", "Kustomization").With(spec.Field("path"), repo.Relative(host.Tree.Root, s.dir)).
			With(spec.Field("sourceRef", "kind"), "GitRepository").With(spec.Field("sourceRef", "name"), name),
	}
	// A FluxInstance's patches are for the controllers too, which are not rendered here.
	var overrides tracing.Value
	for _, patch := range s.instance.Items("kustomize", "patches") {
		if kind := patch.Text("target", "kind"); kind == "Kustomization" || kind == "GitRepository" {
			overrides = overrides.Append(patch, "patches")
		}
	}
	if overrides.IsNull() {
		return objects
	}
	request := kustomize.Request{Dir: s.dir, Generated: true, Objects: objects, Overrides: overrides, At: s.at}
	if patched, _ := host.Loader.Build(ctx, host.Loader.Prepare(request), kustomize.Cluster{}); len(patched.Objects) > 0 {
		return patched.Objects
	}
	return objects // a patch needs a field that only the operator fills in
}

// noteInstance lists a FluxInstance as not checked, unless what it syncs is a directory here, and so a root.
func noteInstance(host *deploy.Host, object *manifest.Object) {
	settings := tracing.OfObject(object).Field("spec", "sync")
	isGit := cmp.Or(settings.Text("kind"), "GitRepository") == "GitRepository"
	if settings.IsMap() && (!isGit || localDir(host.Tree, settings.Text("path")) == "") {
		host.NewRelease(manifest.Flux, object).Skip("what it syncs, %s in its %s, is not a directory of this repository",
			cmp.Or(settings.Text("path"), "."), cmp.Or(settings.Text("kind"), "GitRepository"))
	}
}
