package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/speclint/speclint/render/internal/cache"
)

// A gitRemote is a repository on a server. It speaks to go-git's transport and not to its Repository type, which takes its
// HTTP client from a global table, where the guard could not be put for this one caller.
type gitRemote struct {
	puller  *Puller
	address cache.Address
	login   login
}

// A revision is what a branch, tag, range or commit leads to.
type revision struct {
	// commit is a hash, or the start of one. want is the object that the server advertises for it, if it advertises one.
	commit string
	want   plumbing.Hash
	pinned bool
}

func (p *Puller) pullGit(ctx context.Context, a cache.Address) (cache.Entry, error) {
	g, err := p.openGit(ctx, a)
	if err != nil {
		return cache.Entry{}, err
	}
	found, err := g.resolve(ctx)
	if err != nil {
		return cache.Entry{}, err
	}
	entry, err := p.cache.StoreDir(a, found.commit, func(root *os.Root) error {
		return g.checkOut(ctx, found, p.newCheckout(root), ".", 0)
	})
	entry.Pinned = found.pinned
	return entry, err
}

func (p *Puller) openGit(ctx context.Context, a cache.Address) (*gitRemote, error) {
	if a.URL.Scheme == "http" || a.URL.Scheme == "https" {
		a = rewriteGitURL(ctx, a)
	}
	return &gitRemote{puller: p, address: a, login: loginOf(a)}, p.guard.checkURL(a.URL)
}

// talk runs one conversation with the server. Like git, it asks the user's credential helpers only when the server wants them.
func (g *gitRemote) talk(ctx context.Context, converse func(transport.UploadPackSession, *packp.AdvRefs) error) error {
	try := func(t *transfer) error {
		endpoint, err := transport.NewEndpoint(g.address.URL.String())
		if err != nil {
			return err
		}
		session, err := githttp.NewClient(t.client()).NewUploadPackSession(endpoint, nil)
		if err != nil {
			return err
		}
		defer session.Close()
		refs, err := session.AdvertisedReferencesContext(ctx)
		if err != nil {
			return fmt.Errorf("it does not answer as a Git repository with commits: %.200w", err)
		}
		return converse(session, refs)
	}
	err := g.puller.retry(ctx, g.login, g.puller.checkout.whole(), try)
	if isDenied(err) && g.login.user == nil {
		g.login.user = gitLogin(ctx, g.address.URL)
		if g.login.user != nil {
			err = g.puller.retry(ctx, g.login, g.puller.checkout.whole(), try)
		}
	}
	return withLoginAdvice(err, "store them for "+g.address.URL.Host+" in a Git credential helper, or map it to a checkout under `sources`")
}

var commitHash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-fA-F]{7,40}$`) })

// resolve finds the address's revision, in the order in which git and then Argo CD try: a reference, a commit, a range of tags.
func (g *gitRemote) resolve(ctx context.Context) (found revision, err error) {
	wanted := g.address.Version
	asCommit := revision{commit: strings.ToLower(wanted), pinned: true}
	if plumbing.IsHash(wanted) {
		return asCommit, nil
	}
	err = g.talk(ctx, func(_ transport.UploadPackSession, refs *packp.AdvRefs) error {
		var ok bool
		found, ok = findReference(refs, wanted)
		switch {
		case ok:
		case commitHash().MatchString(wanted):
			found = asCommit
		default:
			found, ok = findInRange(refs, wanted)
			if !ok {
				return fmt.Errorf("the repository has no branch or tag %s", cmp.Or(wanted, "HEAD"))
			}
		}
		return nil
	})
	return found, err
}

func findReference(refs *packp.AdvRefs, wanted string) (revision, bool) {
	if wanted == "" && refs.Head != nil {
		return revision{commit: refs.Head.String(), want: *refs.Head}, true
	}
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/"} {
		name := prefix + wanted
		if want, ok := refs.References[name]; ok {
			commit := cmp.Or(refs.Peeled[name], want) // an annotated tag is an object of its own, which names the commit
			return revision{commit: commit.String(), want: want, pinned: plumbing.ReferenceName(name).IsTag()}, true
		}
	}
	return revision{}, false
}

func findInRange(refs *packp.AdvRefs, versions string) (revision, bool) {
	var tagged []*semver.Version
	for name := range refs.References {
		tag, isTag := strings.CutPrefix(name, "refs/tags/")
		if version, err := semver.NewVersion(tag); err == nil && isTag {
			tagged = append(tagged, version)
		}
	}
	tag, err := registry.GetTagMatchingVersionOrConstraint(newestFirst(tagged), versions)
	if err != nil || versions == "" {
		return revision{}, false
	}
	found, ok := findReference(refs, "refs/tags/"+tag)
	found.pinned = isExact(versions)
	return found, ok
}

// downloadPack writes to a file the objects that a revision needs.
func (g *gitRemote) downloadPack(ctx context.Context, wanted revision, file *os.File) error {
	return g.talk(ctx, func(session transport.UploadPackSession, refs *packp.AdvRefs) error {
		request, err := g.packRequest(refs, wanted)
		if err != nil {
			return err
		}
		response, err := session.UploadPack(ctx, request)
		if err != nil {
			return fmt.Errorf("the server did not send commit %s: %.200w", wanted.commit, err)
		}
		defer response.Close()
		if err := file.Truncate(0); err != nil {
			return err
		}
		_, err = io.Copy(io.NewOffsetWriter(file, 0), demultiplexed(request, response))
		return err
	})
}

// packRequest asks for the one commit where the server can give it alone, and otherwise for the whole history.
func (g *gitRemote) packRequest(refs *packp.AdvRefs, wanted revision) (*packp.UploadPackRequest, error) {
	request := packp.NewUploadPackRequestFromCapabilities(refs.Capabilities)
	var errs []error
	if strings.Contains(g.address.URL.Path, "/_git/") {
		// Azure DevOps refuses a client without this. It changes nothing for one that has no objects yet.
		errs = append(errs, request.Capabilities.Set(capability.MultiACKDetailed))
	}
	want := wanted.want
	var tips []plumbing.Hash
	for name, hash := range refs.References {
		if reference := plumbing.ReferenceName(name); reference.IsBranch() || reference.IsTag() {
			tips = append(tips, hash)
		}
		if want.IsZero() && cmp.Or(refs.Peeled[name], hash).String() == wanted.commit {
			want = hash
		}
	}
	if want.IsZero() && plumbing.IsHash(wanted.commit) && refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		want = plumbing.NewHash(wanted.commit)
	}
	request.Wants = tips
	if !want.IsZero() {
		request.Wants = []plumbing.Hash{want}
		if refs.Capabilities.Supports(capability.Shallow) {
			request.Depth = packp.DepthCommits(1)
			errs = append(errs, request.Capabilities.Set(capability.Shallow))
		}
	}
	return request, errors.Join(errs...)
}
