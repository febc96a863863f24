package cache

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/manifest"
)

// An Address is a remote in the one spelling that all its others lead to.
type Address struct {
	Kind manifest.RemoteKind
	// URL has no user information. That of a chart in a registry ends in the chart's name. It is nil if Alias is set.
	URL *url.URL
	// User holds the credentials that were written into the URL, if any were.
	User *url.Userinfo
	// Alias is the name of a chart repository in the user's Helm settings.
	Alias string
	// Name is that of a chart in a Helm repository.
	Name    string
	Version string
}

// scpAddress matches Git's short form of an SSH address, such as git@example.com:team/charts.git.
var scpAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[^@/:]+@)?([^@/:]+):/?(.*)$`) })

// Parse returns the address of a remote. The error does not quote the URL, which may hold credentials.
func Parse(remote manifest.Remote) (Address, error) {
	a := Address{Kind: remote.Kind, Name: remote.Name, Version: strings.TrimSpace(remote.Version)}
	written := strings.TrimSpace(remote.URL)
	if a.Kind == manifest.RemoteChart {
		for _, prefix := range []string{"@", "alias:"} {
			if alias, ok := strings.CutPrefix(written, prefix); ok && alias != "" {
				a.Alias = alias
				return a, nil
			}
		}
	}
	parsed, err := url.Parse(withScheme(a.Kind, written))
	if err != nil || parsed.Hostname() == "" {
		return a, errors.New("its address is not a URL with a host")
	}
	a.URL, a.User = parsed, parsed.User
	parsed.User, parsed.Fragment, parsed.RawFragment = nil, "", ""
	parsed.Host = strings.ToLower(parsed.Host)
	if a.Kind != manifest.RemoteFile {
		parsed.Path, parsed.RawPath = strings.TrimRight(parsed.Path, "/"), strings.TrimRight(parsed.RawPath, "/")
	}
	switch {
	case a.Kind == manifest.RemoteGit:
		a.normaliseGit()
	case parsed.Scheme == "oci":
		a.normaliseRegistry()
	}
	if parsed.Scheme == "https" {
		parsed.Host = strings.TrimSuffix(parsed.Host, ":443")
	}
	return a, nil
}

// withScheme completes an address that has no scheme. As in Argo CD, that of a chart is then in an OCI registry.
func withScheme(kind manifest.RemoteKind, address string) string {
	switch {
	case strings.Contains(address, "://"):
		return address
	case kind == manifest.RemoteChart || kind == manifest.RemoteArtifact:
		return "oci://" + address
	case kind == manifest.RemoteGit && scpAddress().MatchString(address):
		return scpAddress().ReplaceAllString(address, "ssh://$1/$2")
	}
	return "https://" + address
}

// normaliseGit turns an SSH address into the HTTPS one of the same repository, which is the one that is pulled.
func (a *Address) normaliseGit() {
	if a.URL.Scheme == "ssh" || a.URL.Scheme == "git" {
		a.URL.Scheme, a.URL.Host, a.User = "https", strings.TrimSuffix(a.URL.Host, ":"+a.URL.Port()), nil
	}
	if a.Version == "HEAD" {
		a.Version = ""
	}
}

// normaliseRegistry moves a chart's name into the URL, and a tag or digest out of it.
func (a *Address) normaliseRegistry() {
	repository, digest, _ := strings.Cut(path.Join("/", a.URL.Path, a.Name), "@")
	repository, tag, _ := strings.Cut(repository, ":")
	a.URL.Path, a.URL.RawPath, a.Name = repository, "", ""
	if a.Version == "" {
		a.Version = tag
	}
	if _, pinned := a.Tag(); digest != "" && pinned == "" {
		a.Version = strings.TrimPrefix(a.Version+"@"+digest, "@")
	}
}

// Tag splits the version into a tag or range, and a digest. Either may be empty.
func (a Address) Tag() (tag, digest string) {
	if strings.HasPrefix(a.Version, "sha256:") || strings.HasPrefix(a.Version, "sha512:") {
		return "", a.Version
	}
	tag, digest, _ = strings.Cut(a.Version, "@")
	return tag, digest
}

// At returns the address of another version of the same thing.
func (a Address) At(version string) Address {
	a.Version = version
	return a
}

// Key is the same for two addresses if they name the same thing at the same version.
func (a Address) Key() string {
	return strings.Join([]string{string(a.Kind), a.location(), a.Name, a.Version}, "\x00")
}

func (a Address) location() string {
	switch {
	case a.URL == nil:
		return "@" + a.Alias
	case a.Kind == manifest.RemoteGit:
		return strings.TrimSuffix(a.URL.String(), ".git")
	}
	return a.URL.String()
}

// Remote returns the same thing at the same version, in another repository.
func (a Address) Remote(repository string) manifest.Remote {
	return manifest.Remote{Kind: a.Kind, URL: repository, Name: a.Name, Version: a.Version}
}
