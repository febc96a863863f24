package kustomize

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/manifest"
)

// remoteEntry matches what kustomize would hand to git or fetch over HTTP.
var remoteEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::|[a-z]+://|[a-z][a-z0-9-]*@|github\.com[/:])`)
})

// remoteHost splits an address into what comes before the repository's path, and that path.
var remoteHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)^([a-z]+://[^/]*/?|[^/:]*[:/]?)(.*)$`) })

// parseRemote returns the file or the Git repository that a remote entry names, and the path within the repository.
// The repository's address ends at a double slash or at .git, and otherwise after its first two path segments.
func parseRemote(entry string) (remote manifest.Remote, within string) {
	address, rawQuery, _ := strings.Cut(strings.TrimPrefix(entry, "git::"), "?")
	query, _ := url.ParseQuery(rawQuery) // what cannot be read names no revision
	revision := cmp.Or(query.Get("ref"), query.Get("version"))
	parts := remoteHost().FindStringSubmatch(address)
	host, rest := parts[1], parts[2]
	repository, within, marked := strings.Cut(rest, "//")
	if before, after, found := strings.Cut(rest+"/", ".git/"); !marked && found {
		repository, within, marked = before+".git", after, true
	}
	isFile := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(rest))
	if isFile && !marked && revision == "" && strings.HasPrefix(host, "http") {
		return manifest.Remote{Kind: manifest.RemoteFile, URL: entry}, ""
	}
	if segments := strings.Split(rest, "/"); !marked {
		length := max(2, slices.Index(segments, "_git")+2) // Azure DevOps has the repository's name after _git
		length = min(length, len(segments))
		repository, within = path.Join(segments[:length]...), path.Join(segments[length:]...)
	}
	if strings.HasPrefix(strings.ToLower(host), "github.com") {
		host = "https://github.com/"
	}
	return manifest.Remote{Kind: manifest.RemoteGit, URL: host + repository, Version: revision}, strings.Trim(within, "/")
}

// pulledTarget returns where a remote entry lies on this machine. It reports false if it has not been pulled, and the
// configuration maps it to no checkout.
func (r *references) pulledTarget(entry string, at manifest.Span) (target string, pulled bool, err error) {
	remote, within := parseRemote(entry)
	var root string
	if remote.Kind == manifest.RemoteGit && r.tree.Mapped != nil {
		root, pulled = r.tree.Mapped(remote.URL)
	}
	if !pulled {
		root, pulled = r.tree.FindPulled(remote)
		if !pulled {
			return "", false, nil
		}
		r.log.Use(remote)
		r.log.ShowAt(r.tree.Rel(root), at)
	}
	target, err = r.tree.Open(root).Resolve(filepath.Join(root, filepath.FromSlash(within)))
	return target, true, err
}
