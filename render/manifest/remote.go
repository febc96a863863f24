package manifest

import (
	"strings"

	"github.com/speclint/speclint/internal/redact"
)

// A Remote is something outside the repository that rendering needs. The zero value is nothing.
type Remote struct {
	Kind RemoteKind `json:"kind"`
	// URL is that of a chart repository or registry, a Git repository, an artifact or a file, as the repository writes it.
	URL string `json:"url"`
	// Name is a chart's name.
	Name string `json:"name,omitempty"`
	// Version is a chart's version or range of versions, a Git revision, or an artifact's tag. It may be empty.
	Version string `json:"version,omitempty"`
}

// String returns the kind, URL, name and version, without any credentials that the URL holds.
func (r Remote) String() string {
	return strings.Join(strings.Fields(string(r.Kind)+" "+redact.URLs(r.URL)+" "+r.Name+" "+r.Version), " ")
}

// A RemoteKind says how a Remote is fetched.
type RemoteKind string

// The kinds of remote.
const (
	RemoteChart    RemoteKind = "chart"
	RemoteGit      RemoteKind = "git"
	RemoteArtifact RemoteKind = "artifact" // manifests in an OCI registry
	RemoteFile     RemoteKind = "file"
)
