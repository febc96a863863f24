package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// references resolves the paths that one kustomization names, and remembers what they lead to.
type references struct {
	tree  *tree.Tree
	index *helm.Index
	// Dir is the kustomization's directory.
	Dir string
	// Bases are the directories of the kustomizations that it includes, Files the other files that it reads, and
	// Charts the charts that it renders. All are absolute.
	Bases, Files, Charts []string

	charts []chart
	served []servedFile
	log    unitlog.Log
	// incomplete is set if objects are left out. unknowable is set if something that changes the objects is left out,
	// so that what could be built is not what would be applied.
	incomplete, unknowable bool
	// readsSchemas is set if a patch or a replacement may reach into the schema of a CustomResourceDefinition.
	readsSchemas bool
}

// A reference is a file, or the directory of a kustomization, that an entry names.
type reference struct {
	path  string
	isDir bool
	at    manifest.Span
}

// A servedFile is a patch or other file that kustomize reads under a made-up name.
type servedFile struct {
	name string
	// data is the content, unless that is to be read from file at each build.
	data []byte
	file reference
}

// A role is the kind of entry that names a path, such as a resource or a component. It says whether the path may be a file
// or a directory, and whether leaving it out could change every other object.
type role struct {
	noun       string
	files      bool
	dirs       bool
	changesAll bool
}

var (
	resourceRole    = role{noun: "resource", files: true, dirs: true}
	componentRole   = role{noun: "component", dirs: true, changesAll: true}
	generatorRole   = role{noun: "generator", files: true, dirs: true}
	validatorRole   = role{noun: "validator", files: true, dirs: true}
	transformerRole = role{noun: "transformer", files: true, dirs: true, changesAll: true}
	settingsRole    = role{noun: "file", files: true, changesAll: true}
	dataRole        = role{noun: "file", files: true}
)

// resolve returns what an entry leads to. If it cannot be used, the log says why.
func (r *references) resolve(entry string, at place, role role) (reference, bool) {
	written := tree.Join(r.Dir, entry)
	target, err := r.tree.Resolve(written, r.Dir)
	// Where there is no repository to stay inside, another kustomization is as far as kustomize itself would go.
	if errors.Is(err, tree.ErrOutside) && !r.tree.InRepository && target != "" && FileIn(target) != "" {
		err = nil
	}
	isRemote := err != nil && remoteEntry().MatchString(entry)
	pulled := false
	if isRemote {
		target, pulled, err = r.pulledTarget(entry, at.span())
	}
	ref := reference{path: target, isDir: err == nil && repo.IsDir(target), at: at.span()}
	switch {
	case isRemote && !pulled:
		missing, _ := parseRemote(entry)
		r.log.LeaveOutRemote(ref.at, missing, "the %s %s is remote, and has not been pulled%s", role.noun, entry, r.goWithout(role))
		r.log.Formerly(fmt.Sprintf("the %s %s is remote, and speclint opens no connection%s", role.noun, entry, r.goWithout(role)))
	case errors.Is(err, fs.ErrNotExist) && r.tree.Ignored(written, false):
		r.leaveOut(ref.at, role, "the %s %s is ignored by git, and is not in this checkout", role.noun, entry)
	case errors.Is(err, fs.ErrNotExist):
		r.Files = append(r.Files, written)
		r.log.Fail(ref.at, "the %s %s does not exist", role.noun, entry)
	case err != nil:
		r.log.Fail(ref.at, "cannot read the %s %s: %v", role.noun, entry, err)
	case ref.isDir && !role.dirs:
		r.log.Fail(ref.at, "%s is a directory; name a file", entry)
	case !ref.isDir && !role.files:
		r.log.Fail(ref.at, "%s is a file; name the directory of the %s", entry, role.noun)
	case ref.isDir && FileIn(target) == "":
		r.log.Fail(ref.at, "the directory %s has no kustomization.yaml; add one, or list its files", entry)
	case ref.isDir:
		r.Bases = append(r.Bases, target)
		return ref, true
	default:
		r.Files = append(r.Files, target)
		r.log.Files = append(r.log.Files, r.tree.Rel(target))
		return ref, true
	}
	return reference{}, false
}

func (r *references) leaveOut(at manifest.Span, role role, format string, args ...any) {
	r.log.LeaveOut(at, "%s", fmt.Sprintf(format, args...)+r.goWithout(role))
}

// goWithout records that an entry is left out, and returns the end of a message that says what follows from that.
func (r *references) goWithout(role role) string {
	r.incomplete, r.unknowable = true, r.unknowable || role.changesAll
	if role.changesAll {
		return "; the objects that it could change are not checked"
	}
	return "; it is left out"
}

// serve returns the name under which kustomize will find a file. It ends as the entry does, since a generator takes
// its key from that.
func (r *references) serve(entry string, file servedFile) string {
	file.name = fmt.Sprintf("%d/%s", len(r.served), path.Base(filepath.ToSlash(entry)))
	r.served = append(r.served, file)
	return file.name
}

// parse reads a YAML file within the limits, which kustomize would not keep.
func (r *references) parse(file string) ([]yamlfile.Document, bool) {
	documents, err := r.tree.Parse(file)
	r.parsed(documents, err)
	return documents, err == nil
}

func (r *references) parsed(documents []yamlfile.Document, err error) {
	if err != nil {
		r.log.FailWith(err)
	}
	for _, document := range documents {
		r.log.Duplicates(document.Duplicates)
	}
}

// yamlFile reads the patch or settings that an entry names, and points the entry at the served copy.
func (r *references) yamlFile(entry *string, at place) []yamlfile.Document {
	ref, ok := r.resolve(*entry, at, settingsRole)
	if !ok {
		*entry = ""
		return nil
	}
	documents, _ := r.parse(ref.path)
	*entry = r.serve(*entry, servedFile{data: []byte(r.textOf(documents))})
	return documents
}

// inlineYAML reads a patch that is written in place, and replaces it with what was read.
func (r *references) inlineYAML(entry *string, at place) []yamlfile.Document {
	// kustomize also takes the key in another case, at which the document has nothing.
	if node := at.node(); node == nil || node.Value != *entry {
		at = place{document: at.document.Pin(stringNode(*entry), at.path...)}
	}
	documents, err := at.document.Embedded(yamlfile.Limits(r.tree.Limits), at.path...)
	r.parsed(documents, err)
	if err == nil && slices.ContainsFunc(documents, func(d yamlfile.Document) bool { return len(d.Duplicates) > 0 }) {
		*entry = r.textOf(documents)
	}
	r.readsSchemas = r.readsSchemas || strings.Contains(*entry, crd.SchemaKey)
	return documents
}

// textOf returns documents as they are written, since kustomize reads YAML 1.2, where yes is a string.
// One with a duplicate key, which kustomize would refuse, is written anew.
func (r *references) textOf(documents []yamlfile.Document) string {
	texts := make([]string, len(documents))
	for i, document := range documents {
		texts[i] = writtenText(document)
	}
	text := strings.Join(texts, "---\n")
	r.readsSchemas = r.readsSchemas || strings.Contains(text, crd.SchemaKey)
	return text
}

// generatorFiles points the files of a ConfigMap or Secret generator at their served copies.
// One that is left out is served empty.
func (r *references) generatorFiles(sources *types.KvPairSources, at place) {
	serve := func(entry string, at place) string {
		ref, _ := r.resolve(entry, at, dataRole)
		return r.serve(entry, servedFile{file: ref})
	}
	for i, source := range sources.FileSources {
		key := source[:strings.IndexByte(source, '=')+1]
		sources.FileSources[i] = key + serve(source[len(key):], at.field("files").index(i))
	}
	for i, source := range sources.EnvSources {
		sources.EnvSources[i] = serve(source, at.field("envs").index(i))
	}
	// FixKustomization has moved this one into the list, and a plugin does not read it.
	sources.EnvSource = ""
}
