package flux

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
)

// hasVariable reports whether a text still holds a variable, whose value is then not known.
func hasVariable(text string) bool { return strings.Contains(text, "${") }

// missingForSource returns how many objects a source needs that have not been rendered.
func (r *release) missingForSource(ref reference) int {
	if ref.kind == "GitRepository" && ref.name == systemName {
		return 0 // it is this repository, whether or not the object is here
	}
	if ref.kind != "ExternalArtifact" {
		return r.countUnrendered(ref)
	}
	generators := r.generatorsOf(ref)
	if len(generators) == 0 {
		return 1
	}
	count := 0
	for _, source := range generators[0].Items("spec", "sources") {
		if inner := referenceIn(source, ref.namespace); inner.kind != "ExternalArtifact" {
			count += r.missingForSource(inner)
		}
	}
	return count
}

// open returns where a path of a source lies on this machine, with the source's object if that is known. If the path is not at
// hand, the release is listed as not checked.
func (r *release) open(ref reference, within string) (deploy.Checkout, tracing.Value, bool) {
	source := r.find(ref)
	url := source.Text("spec", "url")
	// Flux keeps a path inside its source, however many levels it climbs.
	within = cmp.Or(strings.TrimPrefix(path.Clean("/"+within), "/"), ".")
	switch {
	case hasVariable(within):
		r.Skip("its path, %s, has a variable whose value is not known", within)
	case ref.kind == "GitRepository":
		checkout, ok := r.openGit(ref, r.gitSource(ref, source, within))
		return checkout, source, ok
	case source.IsNull():
		r.Skip("its source, %s, is not among what is linted", ref)
	case ref.kind != "OCIRepository":
		r.Skip("its source is %s, which speclint cannot read", ref)
	case hasVariable(url) || hasVariable(artifactVersion(source)):
		r.Skip("the address of its source, %s, has a variable whose value is not known", ref)
	default:
		checkout, ok := r.openArtifact(source, within)
		return checkout, source, ok
	}
	return deploy.Checkout{}, source, false
}

func (r *release) openGit(ref reference, source deploy.GitSource) (deploy.Checkout, bool) {
	if source.URL != "" {
		return r.Git(source)
	}
	checkout, ok := r.FindGit(source)
	if !ok {
		r.Skip("its source, %s in %s, is not in this repository", source.Path, ref)
	}
	return checkout, ok
}

func (r *release) gitSource(ref reference, source tracing.Value, within string) deploy.GitSource {
	revision := source.Field("spec", "ref")
	git := deploy.GitSource{URL: source.Text("spec", "url"), Path: within}
	// This is source-controller's order of precedence.
	git.Revision = cmp.Or(revision.Text("commit"), revision.Text("name"), revision.Text("semver"), revision.Text("tag"),
		revision.Text("branch"))
	if hasVariable(git.URL) || hasVariable(git.Revision) {
		git.URL, git.Revision = "", ""
	}
	var systemURL string
	if system := r.rendered(reference{"GitRepository", systemName, systemName}); system != nil {
		systemURL = tracing.OfObject(system).Text("spec", "url")
	}
	git.MayBeOther = ref.name != systemName && !deploy.SameRepository(systemURL, git.URL)
	return git
}

// artifactVersion returns the digest, the range or the tag of an OCIRepository, in source-controller's order of precedence.
func artifactVersion(source tracing.Value) string {
	version := source.Field("spec", "ref")
	return cmp.Or(version.Text("digest"), version.Text("semver"), version.Text("tag"))
}

func (r *release) openArtifact(source tracing.Value, within string) (deploy.Checkout, bool) {
	files, ok := r.RemoteArtifact(source.Text("spec", "url"), cmp.Or(artifactVersion(source), "latest"))
	if !ok {
		return deploy.Checkout{}, false
	}
	target, err := files.Resolve(filepath.Join(files.Root, filepath.FromSlash(within)))
	if errors.Is(err, fs.ErrNotExist) {
		r.Fail(r.At(), "there is no %s in the artifact of OCIRepository/%s", within, source.Text("metadata", "name"))
	} else if err != nil {
		r.Skip("cannot read %s in the artifact of OCIRepository/%s: %v", within, source.Text("metadata", "name"), err)
	}
	return deploy.Checkout{Tree: files, Path: target, Exact: true}, err == nil
}
