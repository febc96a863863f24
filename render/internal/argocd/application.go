package argocd

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
)

// An application is an Application that is being read into a release.
type application struct {
	*deploy.Release
	spec    tracing.Value
	sources []tracing.Value
	// variant is the environment that the Application is named for, if it is an app of apps.
	variant string
}

// declareApplication adds a part to a release for each of an Application's sources.
func declareApplication(release *deploy.Release, object tracing.Value, clusters []cluster) *application {
	a := &application{Release: release, spec: object.Field("spec")}
	a.To = destinationOf(a.spec.Field("destination"), clusters)
	a.Replaces = a.hasSyncOption("Force=true")
	a.addManagedNamespace()
	a.sources = a.spec.Items("sources")
	if dry := a.spec.Field("sourceHydrator", "drySource"); !dry.IsNull() {
		a.sources = []tracing.Value{dry}
	} else if len(a.sources) == 0 {
		a.sources = []tracing.Value{a.spec.Field("source")}
	}
	if a.sources[0].IsNull() {
		a.Skip("it has no source")
		return a
	}
	for _, source := range a.sources {
		a.addSource(source)
	}
	return a
}

func (a *application) namespace() string { return a.spec.Text("destination", "namespace") }

func gitSource(source tracing.Value, path string) deploy.GitSource {
	return deploy.GitSource{URL: source.Text("repoURL"), Revision: source.Text("targetRevision"), Path: path}
}

func (a *application) addSource(source tracing.Value) {
	url, revision, dir := source.Text("repoURL"), source.Text("targetRevision"), source.Text("path")
	switch {
	case !source.Field("plugin").IsNull():
		a.skipPlugin(source)
	case source.Text("chart") != "":
		a.configureRemoteChart(a.RemoteChart(source.Field("chart"), url, source.Text("chart"), revision), source)
	case strings.HasPrefix(url, "oci://") && path.Clean(dir) == "." && source.Field("kustomize").IsNull() &&
		source.Field("directory").IsNull():
		repository, name := path.Split(url)
		a.configureRemoteChart(a.RemoteChart(source.Field("repoURL"), strings.TrimSuffix(repository, "/"), name, revision), source)
	case strings.HasPrefix(url, "oci://"):
		if artifact, ok := a.RemoteArtifact(url, revision); ok {
			target, err := artifact.Resolve(filepath.Join(artifact.Root, filepath.FromSlash(dir)))
			if err != nil {
				a.Fail(source.Span("path"), "cannot read %s in %s: %v", dir, url, err)
				return
			}
			a.addDirectory(source, deploy.Checkout{Tree: artifact, Path: target, Exact: true})
		}
	case dir == "" && source.Text("ref") != "": // it only lends its files to another source
	default:
		if checkout, ok := a.Git(gitSource(source, dir)); ok {
			a.addDirectory(source, checkout)
		}
	}
}

func (a *application) skipPlugin(source tracing.Value) {
	if dir := source.Text("path"); dir != "" {
		a.PluginDirs = append(a.PluginDirs, filepath.Join(a.Tree.Root, filepath.FromSlash(dir)))
	}
	a.Skip("its source, %s, is rendered by a plugin, and speclint runs no other program", cmp.Or(source.Text("path"), source.Text("chart")))
}

// addDirectory adds the part for a source's directory. As in Argo CD, a block of settings decides the tool, and else the files do.
func (a *application) addDirectory(source tracing.Value, checkout deploy.Checkout) {
	dir := checkout.Path
	if !repo.IsDir(dir) {
		a.Fail(source.Span("path"), "its path, %s, is not a directory", source.Text("path"))
		return
	}
	source = a.withSourceFiles(source, checkout)
	tools := slices.DeleteFunc([]string{"helm", "kustomize", "directory", "plugin"}, func(key string) bool {
		return source.Field(key).IsNull()
	})
	isChart, isKustomization := tree.IsFile(filepath.Join(dir, "Chart.yaml")), kustomize.FileIn(dir) != ""
	switch tool := strings.Join(tools, " and "); {
	case len(tools) > 1:
		a.Fail(source.Span(tools[1]), "its source has settings for %s, and Argo CD takes only one", tool)
	case tool == "plugin":
		a.skipPlugin(source)
	case tool == "kustomize" && isKustomization, tool == "" && isKustomization:
		a.addKustomization(source, checkout)
	case tool == "helm" && isChart, tool == "" && isChart:
		a.configureChart(a.AddChart(dir, source.Span("path")), source, checkout)
	case tool == "helm":
		a.lacks(source, checkout, "Chart.yaml")
	case tool == "kustomize":
		a.lacks(source, checkout, "kustomization.yaml")
	default:
		a.addManifests(source, checkout)
	}
}

// lacks reports a directory that lacks the file which its settings call for.
func (a *application) lacks(source tracing.Value, checkout deploy.Checkout, file string) {
	a.Reads = append(a.Reads, filepath.Join(checkout.Path, file))
	if checkout.Exact && !a.Unsure && checkout.Path != checkout.Tree.Root {
		a.Fail(source.Span("path"), "its path, %s, has no %s", source.Text("path"), file)
	} else {
		a.Skip("its path, %s, has no %s in this checkout", source.Text("path"), file)
	}
}

// withSourceFiles lays the .argocd-source files of a directory over a source's settings.
func (a *application) withSourceFiles(source tracing.Value, checkout deploy.Checkout) tracing.Value {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + a.Name + ".yaml"} {
		written := filepath.Join(checkout.Path, name)
		a.Reads = append(a.Reads, written)
		file, err := checkout.Tree.Resolve(written)
		if err != nil || !tree.IsFile(file) {
			continue
		}
		documents, err := checkout.Tree.Parse(file)
		if err != nil {
			a.Log.FailWith(err)
		}
		a.Log.Files = append(a.Log.Files, a.Tree.Rel(file))
		for _, document := range documents[:min(len(documents), 1)] {
			patch := tracing.OfDocument(document)
			// The files cannot move a source elsewhere.
			for _, key := range []string{"repoURL", "path", "chart", "targetRevision"} {
				patch.Node = yamlfile.With(patch.Node, []string{key}, nil)
			}
			if patch.IsMap() {
				source = source.Merge(patch)
			}
		}
	}
	return source
}

// placeholderRevision stands for the commit that is deployed, which is not known before the merge.
const placeholderRevision = "c0ffee1c0ffee1c0ffee1c0ffee1c0ffee1c0ffe"

// expand substitutes the variables of Argo CD's build environment. Any other variable is empty, and $$ is a dollar sign.
func (a *application) expand(text string, source tracing.Value) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$":                                 "$",
			"ARGOCD_APP_NAME":                   a.Name,
			"ARGOCD_APP_NAMESPACE":              a.namespace(),
			"ARGOCD_APP_PROJECT_NAME":           a.spec.Text("project"),
			"ARGOCD_APP_REVISION":               placeholderRevision,
			"ARGOCD_APP_REVISION_SHORT":         placeholderRevision[:7],
			"ARGOCD_APP_REVISION_SHORT_8":       placeholderRevision[:8],
			"ARGOCD_APP_SOURCE_PATH":            source.Text("path"),
			"ARGOCD_APP_SOURCE_REPO_URL":        source.Text("repoURL"),
			"ARGOCD_APP_SOURCE_TARGET_REVISION": source.Text("targetRevision"),
		}[name]
	})
}

// expandValue is expand for a string that keeps its origin. It can be edited only if it holds no variable.
func (a *application) expandValue(text, source tracing.Value) tracing.Value {
	if expanded := a.expand(text.Text(), source); expanded != text.Text() {
		return text.Derive(expanded)
	}
	return text
}
