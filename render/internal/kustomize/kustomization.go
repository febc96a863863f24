// Package kustomize builds kustomizations, and traces each field of the result to the patch, entry or base that set it.
//
// kustomize would fetch a URL, run git or follow a link wherever a kustomization names a file. So it is never given the
// real one: each is read and checked here, and kustomize gets a copy whose every path leads into a file system in memory.
package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// IsFileName reports whether name is one that a kustomization file can have.
func IsFileName(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// FileIn returns the path of the kustomization file in dir, or "" if there is none.
func FileIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(dir, name); tree.IsFile(file) {
			return file
		}
	}
	return ""
}

// A Loader reads each kustomization and resource file of a tree once, however many overlays share it.
// It is safe for concurrent use.
type Loader struct {
	tree *tree.Tree
	// charts is what every request for a chart starts from. Its limits hold for builds too.
	charts         helm.Request
	kustomizations parallel.Memo[string, *Kustomization]
	resourceFiles  parallel.Memo[string, *resourceFile]
}

// NewLoader returns a loader for a tree.
func NewLoader(t *tree.Tree, charts helm.Request) *Loader { return &Loader{tree: t, charts: charts} }

// A Kustomization is a kustomization file that has been read and checked.
type Kustomization struct {
	references
	// File is absolute.
	File string
	// Foreign marks a file that has a kustomization's name but is something else, such as a Flux Kustomization.
	Foreign bool

	document yamlfile.Document
	// decoded is set if the document is a kustomization, and spec holds it.
	decoded bool
	// generated is set for a kustomization that has no file. objects are resources that it was given, and does not read.
	generated bool
	objects   []*manifest.Object
	// spec is the copy that kustomize gets. Its lists of other kustomizations are filled in for each build.
	spec                  types.Kustomization
	resources, components []reference
	plugins               []pluginEntry
	// lenientPatches replace the patches when some resources are left out. Each has a target, so that kustomize accepts a
	// patch whose object is missing.
	lenientPatches []types.Patch
	// steps are what the kustomization does to its objects before its transformers, in order.
	steps []step
}

// IsComponent reports whether the kustomization can only be built as part of another.
func (k *Kustomization) IsComponent() bool { return k.spec.Kind == types.ComponentKind }

// Load returns the kustomization in dir, which must have one and hold no link. It does not read those that it includes.
// What is wrong with it shows when it is built.
func (l *Loader) Load(dir string) *Kustomization {
	return l.kustomizations.Get(dir, func() *Kustomization {
		k := &Kustomization{references: references{tree: l.tree.Containing(dir), index: l.charts.Index, Dir: dir}, File: FileIn(dir)}
		defer func() {
			if cause := recover(); cause != nil {
				k.log.Fail(k.start(), "speclint crashed on this kustomization: %v", cause)
			}
		}()
		if k.read() {
			k.check()
		}
		return k
	})
}

// start is where a fault of the whole kustomization is shown.
func (k *Kustomization) start() manifest.Span {
	if k.document.Root != nil {
		return manifest.Span(k.document.Locate())
	}
	return manifest.Span{File: k.tree.Rel(k.File), Line: 1, Column: 1}
}

func (k *Kustomization) at(path ...string) place { return place{k.document, path} }

func (k *Kustomization) read() bool {
	k.log.Files = append(k.log.Files, k.tree.Rel(k.File))
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if other := filepath.Join(k.Dir, name); other != k.File && tree.IsFile(other) && name != "Kustomization" {
			k.log.Fail(k.start(), "%s is here too, and kustomize takes only one kustomization file in a directory", name)
		}
	}
	file, err := k.tree.Resolve(k.File, k.Dir)
	if err != nil {
		k.log.Fail(k.start(), "cannot read this file: %v", err)
		return false
	}
	documents, ok := k.parse(file)
	if !ok {
		return false
	}
	if len(documents) == 0 {
		k.log.Fail(k.start(), "the kustomization is empty")
		return false
	}
	k.document = documents[0]
	k.Foreign = strings.HasPrefix(yamlfile.String(k.document.Root, "apiVersion"), "kustomize.toolkit.fluxcd.io/")
	kind := yamlfile.String(k.document.Root, "kind")
	if !slices.Contains([]string{"", types.KustomizationKind, types.ComponentKind}, kind) {
		k.log.Fail(k.at("kind").span(), "kind is %q; in this file it must be Kustomization or Component", kind)
		return false
	}
	return k.decode()
}

// decode reads the kustomization as kustomize does, which ignores the case of keys. When that fails,
// the stricter decoder knows the line.
func (k *Kustomization) decode() bool {
	err := k.spec.Unmarshal(yamlfile.AppendJSON(nil, k.document.Root))
	k.decoded = err == nil
	if k.decoded {
		return true
	}
	if located := k.document.Decode(new(types.Kustomization)); located != nil {
		k.log.FailWith(located)
	} else if mismatches := yamlfile.DecodeObject(k.document.Root, nil, new(types.Kustomization)); len(mismatches) > 0 {
		k.log.Fail(k.at(mismatches[0].Path...).span(), "%s", mismatches[0].Cause)
	} else {
		k.log.Fail(k.start(), "%v", err)
	}
	return false
}

// check resolves every path in the kustomization, and turns its patches and entries into steps.
func (k *Kustomization) check() {
	//nolint:staticcheck // kustomize still applies its deprecated fields
	k.resources = slices.Concat(k.list("resources", k.spec.Resources, resourceRole), k.list("bases", k.spec.Bases, resourceRole))
	k.components = k.list("components", k.spec.Components, componentRole)
	k.steps = k.readSteps()
	k.spec.FixKustomization()
	k.readPlugins()
	k.readCharts()
	for i := range k.spec.ConfigMapGenerator {
		k.generatorFiles(&k.spec.ConfigMapGenerator[i].KvPairSources, k.at("configMapGenerator").index(i))
	}
	for i := range k.spec.SecretGenerator {
		k.generatorFiles(&k.spec.SecretGenerator[i].KvPairSources, k.at("secretGenerator").index(i))
	}
	for i := range k.spec.Configurations {
		k.yamlFile(&k.spec.Configurations[i], k.at("configurations").index(i))
	}
	for i := range k.spec.Crds {
		k.yamlFile(&k.spec.Crds[i], k.at("crds").index(i))
	}
	if path, ok := k.spec.OpenAPI["path"]; ok {
		k.yamlFile(&path, k.at("openapi", "path"))
		k.spec.OpenAPI["path"] = path
	}
}

// list resolves a list of resources or components, leaving out those that cannot be used.
func (k *Kustomization) list(key string, entries []string, role role) []reference {
	var resolved []reference
	for i, entry := range entries {
		if entry == "" && yamlfile.IsNull(k.at(key).index(i).node()) {
			continue
		}
		if ref, ok := k.resolve(entry, k.at(key).index(i), role); ok {
			resolved = append(resolved, ref)
		}
	}
	return resolved
}
