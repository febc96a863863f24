package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/speclint/speclint/internal/redact"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/remote"
	"github.com/speclint/speclint/render/manifest"
)

// PullOptions tune one call of Cache.Pull.
type PullOptions struct {
	// List only says what the cache lacks, and opens no connection.
	List bool
	// AllowHosts, unless it is empty, lists the only hosts that may be contacted, as host or host:port. Without it, a host must
	// use TLS and have a public address; a host in the list needs neither.
	AllowHosts []string
	// Limits bound what is fetched, as they bound local input.
	Limits Limits
	// Progress, if set, is called each time a source is done. Calls do not overlap.
	Progress func(done, total int)
}

// A Pulled says what became of one remote source.
type Pulled struct {
	// Remote has no credentials in its URL.
	manifest.Remote
	Status PullStatus `json:"status"`
	// Resolved is the version, commit or digest that the cache holds for it. It may be set after a failure, from an earlier pull.
	Resolved string `json:"resolved,omitempty"`
	// Error is the cause of a failure.
	Error string `json:"error,omitempty"`
}

// A PullStatus is the outcome for one remote source.
type PullStatus string

// The outcomes.
const (
	PullFetched PullStatus = "fetched"
	PullCached  PullStatus = "cached"  // the cache had it already
	PullMissing PullStatus = "missing" // the cache lacks it, and PullOptions.List is set
	PullFailed  PullStatus = "failed"
)

const (
	// parallelPulls is how many sources are fetched at once.
	parallelPulls = 8
	// mostRounds bounds sources that name further sources, which a server could make go on for ever.
	mostRounds = 12
)

// Pull fetches the remotes that wanted returns. What has been pulled may name more, so it calls wanted again until that names
// nothing new. wanted usually renders with this cache, and gathers each Unit.Remotes and Skip.Missing.
//
// The result has each source once, in order. A source that fails is listed with its cause, and the others are still fetched.
// A version, tag, commit or digest that the cache has costs no request. A range or a branch is looked up again.
func (c *Cache) Pull(ctx context.Context, wanted func() ([]manifest.Remote, error), opts PullOptions) ([]Pulled, error) {
	if c.store.Dir == "" && !opts.List {
		return nil, errors.New("this user has no cache directory; name one with --cache-dir")
	}
	chartBytes := helm.Limits{Unpacked: opts.Limits.ChartBytes}.OrDefaults().Unpacked
	puller, err := remote.New(c.store, remote.Options{AllowHosts: opts.AllowHosts, ChartBytes: chartBytes, Files: opts.Limits.Limits})
	if err != nil {
		return nil, err
	}
	defer puller.Close()
	if !opts.List {
		c.store.Tidy()
	}
	p := &pulling{PullOptions: opts, cache: c, puller: puller, seen: map[string]bool{}, results: []Pulled{}}
	for round := 1; ; round++ {
		if round > mostRounds {
			return nil, fmt.Errorf("remote sources name further sources past the limit of %d levels", mostRounds)
		}
		remotes, err := wanted()
		if err != nil {
			return nil, err
		}
		fetched := p.pullAll(ctx, p.unseen(remotes))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !fetched {
			break
		}
		c.found.Clear()
	}
	slices.SortFunc(p.results, func(a, b Pulled) int { return compareRemotes(a.Remote, b.Remote) })
	return p.results, nil
}

// A pulling is one call of Pull.
type pulling struct {
	PullOptions
	cache  *Cache
	puller *remote.Puller
	// seen has the key of each source that has been taken up.
	seen map[string]bool

	mu      sync.Mutex
	results []Pulled
}

func compareRemotes(a, b manifest.Remote) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.URL, b.URL), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
}

// unseen returns the remotes that have not been taken up yet, each in one of its spellings.
func (p *pulling) unseen(remotes []manifest.Remote) []manifest.Remote {
	return slices.DeleteFunc(slices.SortedFunc(slices.Values(remotes), compareRemotes), func(r manifest.Remote) bool {
		key := r.String()
		if address, err := cache.Parse(r); err == nil {
			key = address.Key()
		}
		seen := p.seen[key] || r.Kind == ""
		p.seen[key] = true
		return seen
	})
}

// pullAll pulls remotes in parallel, and reports whether the cache has changed.
func (p *pulling) pullAll(ctx context.Context, remotes []manifest.Remote) (fetched bool) {
	total := len(p.results) + len(remotes)
	// Two ranges may lead to one version, so what the cache had is noted before any is pulled.
	before := make([]cache.Entry, len(remotes))
	for i, r := range remotes {
		if address, err := cache.Parse(r); err == nil && p.cache.store.Dir != "" {
			before[i], _ = p.cache.store.Lookup(address)
		}
	}
	var group errgroup.Group
	group.SetLimit(parallelPulls)
	for i, r := range remotes {
		group.Go(func() error {
			result := p.pull(ctx, r, before[i])
			p.mu.Lock()
			defer p.mu.Unlock()
			p.results, fetched = append(p.results, result), fetched || result.Status == PullFetched
			if p.Progress != nil {
				p.Progress(len(p.results), total)
			}
			return nil
		})
	}
	_ = group.Wait() // a failure is part of the results
	return fetched
}

func (p *pulling) pull(ctx context.Context, r manifest.Remote, before cache.Entry) Pulled {
	result := Pulled{Remote: r, Status: PullCached, Resolved: before.Resolved}
	result.URL = redact.URLs(r.URL)
	if p.List {
		if before.Content == "" {
			result.Status = PullMissing
		}
		return result
	}
	var now cache.Entry
	address, err := cache.Parse(r)
	if err == nil {
		now, err = p.puller.Pull(ctx, address)
	}
	switch {
	case err != nil:
		result.Status, result.Error = PullFailed, err.Error()
	case now.Content != before.Content:
		result.Status, result.Resolved = PullFetched, now.Resolved
	}
	return result
}
