package render

import (
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/manifest"
)

// An Environment is everything that goes to one cluster. Its units are those of Result.Units that have its name.
type Environment struct {
	Name string
	// Aliases are the cluster's other names, such as its server's URL.
	Aliases []string
	// Unknown marks an environment that stands for any number of clusters about which nothing is known. Its releases may go to
	// different clusters, so they neither compete nor conflict.
	Unknown bool
	// Omitted marks an environment that Options.Environments or Options.Changed did not select. It has no releases, and only the files
	// that were read to find it.
	Omitted bool
	// Releases are in order of name.
	Releases []Release
	// Files lists the files that went into the environment, and those that it looked for and did not find.
	Files []string
}

// A Release is one Application, HelmRelease, Flux Kustomization or helmfile release in one environment.
type Release struct {
	// Name is the release's kind and name, such as Application/shop.
	Name string
	// Checked is set if all of the release was rendered.
	Checked bool

	// The rest is set only for a release that is not checked.

	// Object declares the release. It is nil for one that a helmfile or an ApplicationSet declares.
	Object *manifest.Object
	// Unrendered lists the files and directories that it reads, other than the one that declares it and those of its units.
	Unrendered []string
}

// A Cluster is one that the user knows of. ApplicationSets generate Applications for it.
type Cluster struct {
	Name string
	// Match lists the cluster's further names and server URLs. They may be patterns, in which * does not match a slash.
	Match []string
	// Labels are what an ApplicationSet's cluster generator selects on.
	Labels map[string]string
	// KubeVersion and APIVersions are as in Options, for the environments and environment files that the cluster fits.
	KubeVersion string
	APIVersions []string
}

// Fits reports whether any of an environment's names is the cluster's name, or matches an entry of Match.
func (c Cluster) Fits(names ...string) bool { return deploy.Cluster(c).Fits(names...) }

// A Source maps the URL of another Git repository to the directory in which it is checked out.
type Source struct {
	URL, Path string
}

func environmentOf(e *deploy.Environment) Environment {
	result := Environment{Name: e.Name, Aliases: e.Aliases, Unknown: e.Unknown, Omitted: e.Omitted, Files: e.Files}
	for _, status := range e.Releases {
		result.Releases = append(result.Releases, Release(status))
	}
	return result
}
