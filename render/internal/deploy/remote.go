package deploy

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	gitconfig "github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// This file is the one place where a release's chart, repository or file is found, or recorded as missing.

// A GitSource is a path in a Git repository, as a release names it.
type GitSource struct {
	URL, Revision string
	// Path is relative to the repository's root, and has forward slashes.
	Path string
	// MayBeOther is set if the repository is not the one that the release is declared in, as far as the tool's objects say.
	// Its root is then taken for this checkout's only if git's own files agree.
	MayBeOther bool
}

// A Checkout is a Git source on this machine.
type Checkout struct {
	// Tree is the repository, and keeps reads inside it. Path is where the source's path leads, absolute and with no link.
	Tree *tree.Tree
	Path string
	// Exact is set if the files are those of the revision that is deployed, so that a missing one is the author's fault.
	Exact bool
}

// FindGit returns the checkout for a source: the one that the configuration maps its URL to, the one that was pulled, or this
// repository if the path exists here. It records that another revision is deployed, if one is. It records nothing else.
func (r *Release) FindGit(source GitSource) (Checkout, bool) {
	t, mapped := r.Tree, false
	for _, other := range r.Sources {
		if SameRepository(other.URL, source.URL) {
			t, mapped = r.Tree.Open(other.Path), true
			break
		}
	}
	pinned := !r.checkout().follows(source.Revision)
	written := filepath.Join(t.Root, filepath.FromSlash(source.Path))
	target, err := t.Resolve(written)
	// Every repository has a root, so its presence here says nothing.
	isOther := r.checkout().isOther(source.URL) || source.MayBeOther && (source.URL == "" || len(r.checkout().urls) == 0)
	isHere := err == nil && (mapped || target != t.Root || !isOther)
	if !mapped && (!isHere || pinned) && r.missing(source).Kind != "" {
		if root, ok := r.findPulled(source.remote()); ok {
			target, err := t.Open(root).Resolve(filepath.Join(root, filepath.FromSlash(source.Path)))
			return Checkout{Tree: t.Open(root), Path: target, Exact: true}, err == nil
		}
	}
	if !isHere {
		if written != t.Root {
			r.Reads = append(r.Reads, written)
		}
		return Checkout{}, false
	}
	if pinned {
		r.Pinned = true
		r.Assume("%s deploys revision %s of %s, which has not been pulled; the files checked out here are taken to be the same.",
			r, source.Revision, source.URL)
		r.Log.Skips = append(r.Log.Skips, manifest.Skip{
			Path: r.File, Reason: r.String() + ": it is checked with the files here, and not with revision " + source.Revision,
			Missing: r.missing(source),
		})
	}
	return Checkout{Tree: t, Path: target, Exact: !pinned && (mapped || !r.checkout().isOther(source.URL))}, true
}

func (s GitSource) remote() manifest.Remote {
	if s.URL == "" {
		return manifest.Remote{}
	}
	return manifest.Remote{Kind: manifest.RemoteGit, URL: s.URL, Version: s.Revision}
}

// Git is FindGit, and lists the release as not checked if the source is not at hand.
func (r *Release) Git(source GitSource) (Checkout, bool) {
	checkout, ok := r.FindGit(source)
	switch {
	case ok:
	case checkout.Tree != nil:
		r.Skip("its source, %s, has no %s as it was last pulled", source.URL, source.Path)
	default:
		r.lacksPath = r.IsThisRepository(source.URL)
		r.skipRemote(r.missing(source), "its source, %s in %s, is not in this repository",
			cmp.Or(source.Path, "."), cmp.Or(source.URL, "a repository with no URL"))
	}
	return checkout, ok
}

// LeaveOutGit notes that the release is rendered without something of a Git source that is not at hand; see LeaveOut.
func (r *Release) LeaveOutGit(at manifest.Span, source GitSource, format string, args ...any) {
	missing := r.missing(source)
	if _, pulled := r.Tree.FindPulled(missing); pulled {
		missing = manifest.Remote{} // it is the path that is missing
	}
	r.leaveOutRemote(at, missing, format, args...)
}

// IsThisRepository reports whether a URL may be that of this checkout.
func (r *Run) IsThisRepository(url string) bool { return !r.checkout().isOther(url) }

// missing returns what must be pulled for a source, unless that is this very checkout or one that the configuration maps.
func (r *Release) missing(source GitSource) manifest.Remote {
	isMapped := slices.ContainsFunc(r.Sources, func(other Source) bool { return SameRepository(other.URL, source.URL) })
	if isMapped || r.checkout().isThis(source.URL) && r.checkout().follows(source.Revision) {
		return manifest.Remote{}
	}
	return source.remote()
}

// RemoteChart adds a part for a chart of a chart repository or a registry. The chart is one that was pulled, or else is found by
// its name in the checkout. If it is not at hand, the release is listed as not checked, and the result is nil.
// at is the field that names the chart. It is traced only if the chart is at hand, since that replays the patches of an object.
func (r *Release) RemoteChart(at tracing.Value, repository, name, version string) *Part {
	remote := manifest.Remote{Kind: manifest.RemoteChart, URL: repository, Name: name, Version: version}
	if repository == "" {
		remote = manifest.Remote{}
	} else if path, ok := r.findPulled(remote); ok {
		return r.AddChart(path, at.Span())
	}
	entry, ok := r.Charts.Index.Find(name, version)
	switch {
	case !ok && repository == "":
		r.Skip("the chart %s is not at hand, and its repository is not declared; name a directory that holds it with --chart-dir", name)
		return nil
	case !ok:
		r.skipRemote(remote, "the chart %s is not at hand", name)
		return nil
	case !entry.Given:
		r.Log.Use(remote) // the checkout's chart may only share its name
	}
	if !entry.Satisfies(version) {
		r.leaveOutRemote(at.Span(), remote, "version %s of the chart %s; %s has version %s, which is used instead",
			version, name, r.Tree.Rel(entry.Path), entry.Version)
	}
	return r.AddChart(entry.Path, at.Span())
}

func (r *Release) findPulled(remote manifest.Remote) (string, bool) {
	path, ok := r.Tree.FindPulled(remote)
	if ok {
		r.Log.Use(remote)
	}
	return path, ok
}

// RemoteArtifact returns the files of an OCI artifact that was pulled. Otherwise it lists the release as not checked.
func (r *Release) RemoteArtifact(url, version string) (*tree.Tree, bool) {
	remote := manifest.Remote{Kind: manifest.RemoteArtifact, URL: url, Version: version}
	root, ok := r.findPulled(remote)
	if !ok {
		r.skipRemote(remote, "its source, %s, is not at hand", url)
		return nil, false
	}
	return r.Tree.Open(root), true
}

// RemoteValuesFile returns the path of a values file that was pulled. Otherwise it notes that the release is rendered without it.
func (r *Release) RemoteValuesFile(at manifest.Span, url string) (string, bool) {
	remote := manifest.Remote{Kind: manifest.RemoteFile, URL: url}
	file, ok := r.findPulled(remote)
	if !ok {
		r.leaveOutRemote(at, remote, "the values file %s, since speclint opens no connection", url)
	}
	return file, ok
}

// ValuesFile returns where a values file that a release names leads. written is its absolute path in a checkout. A file that is
// missing is a failure if the checkout is exact, and is otherwise left out; an optional one is neither.
func (r *Release) ValuesFile(at manifest.Span, in Checkout, written string, optional bool) (string, bool) {
	target, err := in.Tree.Resolve(written)
	if err == nil {
		return target, true
	}
	r.Reads = append(r.Reads, written)
	name := r.Tree.Rel(written)
	switch isMissing := errors.Is(err, fs.ErrNotExist); {
	case isMissing && optional:
	case isMissing && in.Exact && !r.Unsure && !in.Tree.Ignored(written, false):
		r.Fail(at, "the values file %s does not exist", name)
	case errors.Is(err, tree.ErrOutside) && in.Exact:
		r.Fail(at, "cannot read the values file %s: %v", name, err)
	default:
		r.LeaveOut(at, "the values file %s, which is not in this checkout", name)
	}
	return "", false
}

var urlDecoration = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([a-z+]+://)?([^/@]*@)?|(\.git)?/*$|:\d+/`) })

// SameRepository reports whether two URLs name one Git repository, whatever their scheme, user, port and ending.
func SameRepository(a, b string) bool { return a != "" && plainURL(a) == plainURL(b) }

func plainURL(url string) string {
	plain := urlDecoration().ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "/")
	return path.Clean("/" + strings.ReplaceAll(plain, ":", "/"))
}

// checkoutFacts are what git's own files say about this checkout.
type checkoutFacts struct {
	// branches are the one that is checked out and the default branch of its origin, as far as they are known.
	branches []string
	urls     []string
}

func readCheckout(root string) checkoutFacts {
	read := func(name string) []byte {
		if !tree.IsFile(filepath.Join(root, ".git", name)) {
			return nil
		}
		file, err := os.Open(filepath.Join(root, ".git", name))
		if err != nil {
			return nil
		}
		defer file.Close()
		data, _ := io.ReadAll(io.LimitReader(file, 1<<20)) // what cannot be read is not known
		return data
	}
	var facts checkoutFacts
	for name, prefix := range map[string]string{"HEAD": "ref: refs/heads/", "refs/remotes/origin/HEAD": "ref: refs/remotes/origin/"} {
		if branch, ok := strings.CutPrefix(strings.TrimSpace(string(read(name))), prefix); ok {
			facts.branches = append(facts.branches, branch)
		}
	}
	config := gitconfig.New()
	_ = gitconfig.NewDecoder(bytes.NewReader(read("config"))).Decode(config)
	for _, remote := range config.Section("remote").Subsections {
		// A clone of a directory says nothing about the repository's address.
		if url := remote.Option("url"); strings.Contains(url, ":") && !strings.HasPrefix(url, "file:") && !filepath.IsAbs(url) {
			facts.urls = append(facts.urls, url)
		}
	}
	return facts
}

// follows reports whether a revision is the branch that a change here would be merged to.
func (f checkoutFacts) follows(revision string) bool {
	branch := strings.TrimPrefix(revision, "refs/heads/")
	return slices.Contains([]string{"", "HEAD", "main", "master"}, branch) || slices.Contains(f.branches, branch)
}

func (f checkoutFacts) isThis(url string) bool {
	return slices.ContainsFunc(f.urls, func(own string) bool { return SameRepository(own, url) })
}

// isOther reports whether a URL is known to name another repository. A fork or a mirror keeps the name, and so is not another.
func (f checkoutFacts) isOther(url string) bool {
	sameName := func(own string) bool { return path.Base(plainURL(own)) == path.Base(plainURL(url)) }
	return url != "" && len(f.urls) > 0 && !slices.ContainsFunc(f.urls, sameName)
}
