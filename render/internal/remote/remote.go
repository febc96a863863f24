// Package remote fetches charts, Git repositories, OCI artifacts and files into the cache. It is the only package that opens
// a connection.
//
// The repository that names a URL may come from a stranger. So every request, whichever library makes it, passes through
// a transfer, which asks the guard whether its host may be contacted, adds credentials only for their own host, and bounds the
// size of the answer.
package remote

import (
	"context"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/cache"
	"github.com/speclint/speclint/render/manifest"
)

// Options say where a Puller may connect, and how much it may fetch.
type Options struct {
	// AllowHosts, unless it is empty, lists the only hosts that may be contacted, as host or host:port. They may have private
	// addresses, and need no TLS.
	AllowHosts []string
	// ChartBytes bounds a chart, packed and unpacked. Files bounds a plain file, and the YAML in a chart.
	ChartBytes int64
	Files      manifest.Limits
}

// A Puller fetches into one cache. It reads each index, list of tags and chart once. It is safe for concurrent use.
type Puller struct {
	Options
	cache    cache.Cache
	guard    *guard
	settings settings
	checkout checkoutLimits
	// stall is how long a server may stay silent, and sleep waits before another try. Tests replace both.
	stall time.Duration
	sleep func(context.Context, time.Duration) error

	indexes parallel.Memo[string, result[chartIndex]]
	tags    parallel.Memo[string, result[[]string]]
	charts  parallel.Memo[string, result[cache.Entry]]
	// parsing lets one index be parsed at a time, since parsing takes many times its size in memory.
	parsing sync.Mutex
	// pauses has, for each host that has sent Retry-After, the time before which it must be left alone.
	pauses sync.Map
}

// A result is what a piece of work that is done only once has given.
type result[T any] struct {
	value T
	err   error
}

func once[T any](memo *parallel.Memo[string, result[T]], key string, work func() (T, error)) (T, error) {
	done := memo.Get(key, func() result[T] {
		value, err := work()
		return result[T]{value, err}
	})
	return done.value, done.err
}

// New returns a Puller. The error is for an entry of AllowHosts that is not a host.
func New(c cache.Cache, opts Options) (*Puller, error) {
	g, err := newGuard(opts.AllowHosts)
	if err != nil {
		return nil, err
	}
	opts.Files = manifest.Limits(yamlfile.Limits(opts.Files).OrDefaults())
	return &Puller{
		Options: opts, cache: c, guard: g, settings: newSettings(), stall: time.Minute, sleep: sleep,
		checkout: checkoutLimits{bytes: 1 << 30, fileBytes: 128 << 20, files: 200_000},
	}, nil
}

// Close ends the connections that were kept for further requests.
func (p *Puller) Close() { p.guard.close() }

// Pull makes the cache hold what an address leads to now. It makes no request if the address is pinned and has been pulled.
// On an error the cache keeps what it had. The error holds no credentials.
func (p *Puller) Pull(ctx context.Context, a cache.Address) (entry cache.Entry, err error) {
	if known, ok := p.cache.Lookup(a); ok && known.Pinned {
		return known, nil
	}
	defer func() {
		// What one server sends must not keep the other sources from being fetched.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("speclint crashed while reading the answer, which is a bug in speclint: %v", cause)
		}
		err = withoutCredentials(err)
	}()
	switch a.Kind {
	case manifest.RemoteChart:
		entry, err = p.pullChart(ctx, a)
	case manifest.RemoteGit:
		entry, err = p.pullGit(ctx, a)
	case manifest.RemoteArtifact:
		entry, err = p.pullArtifact(ctx, a)
	default:
		entry, err = p.pullFile(ctx, a)
	}
	if err != nil {
		return cache.Entry{}, err
	}
	return entry, p.cache.Record(a, entry)
}

// versionInURL matches a release's version or a whole commit hash.
var versionInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+\.\d+\.\d+|\b[0-9a-f]{40}\b`) })

func (p *Puller) pullFile(ctx context.Context, a cache.Address) (cache.Entry, error) {
	data, err := p.download(ctx, a.URL.String(), loginOf(a), limit{p.Files.FileBytes, "a file"})
	if err != nil {
		return cache.Entry{}, err
	}
	entry, err := p.cache.StoreFile(a, "", data)
	entry.Resolved, entry.Pinned = entry.Digest, versionInURL().MatchString(a.URL.RequestURI())
	return entry, err
}
