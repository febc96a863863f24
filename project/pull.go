package project

import (
	"context"
	"errors"
	"slices"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// PullOptions tune one call of Pull.
type PullOptions struct {
	// Since is a git revision. If it is set, Pull fetches what a lint since that revision needs, for both revisions.
	Since string
	// List returns what the cache lacks, and opens no connection. It cannot know what those sources will name in their turn.
	List bool
	// AllowHosts, unless it is empty, lists the only hosts that may be contacted, as host or host:port. Without it, a host must
	// use TLS and have a public address; a host in the list needs neither. No file of the repository can add to it.
	AllowHosts []string
}

// A PullResult lists remote sources, each once and in order.
type PullResult struct {
	Sources []PulledSource `json:"sources"`
	// Warnings are about the run itself, such as that the earlier revision could not be rendered.
	Warnings []string `json:"-"`
}

// A PulledSource says what became of one remote source.
type PulledSource struct {
	render.Pulled
	// Files name the source. They are listed if the cache still lacks it.
	Files []string `json:"files,omitempty"`
}

// Pull fetches into the cache the charts, bases, repositories and files that Lint would use, and then what those name.
// It is the only method that opens a connection. A source that fails is part of the result, and the others are still fetched;
// an error means that Pull could not run.
func (p *Project) Pull(ctx context.Context, opts PullOptions) (*PullResult, error) {
	if opts.Since != "" && slices.Contains(p.paths, "-") {
		return nil, errors.New("standard input has no history; it cannot be used with --since")
	}
	var latest remoteNeeds
	wanted := func() (remotes []manifest.Remote, err error) {
		latest, err = p.remoteNeeds(ctx, opts.Since)
		return latest.remotes, err
	}
	pullOpts := render.PullOptions{
		List: opts.List, AllowHosts: opts.AllowHosts, Limits: p.config.RenderOptions(p.files.dir, p.config.Rendering).Limits,
	}
	if p.opts.Progress != nil {
		pullOpts.Progress = func(done, total int) { p.opts.Progress("pulling", done, total) }
	}
	pulled, err := p.cache.Pull(ctx, wanted, pullOpts)
	if err != nil {
		return nil, err
	}
	result := &PullResult{Sources: []PulledSource{}, Warnings: latest.warnings}
	for _, source := range pulled {
		if !opts.List || source.Status == render.PullMissing {
			files := slices.Compact(slices.Sorted(slices.Values(latest.files[source.String()])))
			result.Sources = append(result.Sources, PulledSource{source, files})
		}
	}
	return result, nil
}

// remoteNeeds are the remotes that a lint uses or lacks.
type remoteNeeds struct {
	remotes []manifest.Remote
	// files are those that name each remote that is lacking, by the remote's String.
	files    map[string][]string
	warnings []string
}

// remoteNeeds renders as Lint would, with what the cache holds now.
func (p *Project) remoteNeeds(ctx context.Context, since string) (remoteNeeds, error) {
	needs := remoteNeeds{files: map[string][]string{}}
	l := &linter{project: p, opts: LintOptions{Since: since}, once: true}
	defer l.close()
	now, err := l.render(ctx)
	if err != nil {
		return needs, err
	}
	needs.add(now)
	needs.remotes = append(needs.remotes, p.remoteCRDs()...)
	needs.add(&Rendered{Skipped: p.unpulledCRDs()})
	if l.comparison != nil {
		needs.add(l.comparison.before)
		needs.warnings = l.comparison.warnings
	}
	return needs, nil
}

func (n *remoteNeeds) add(rendered *Rendered) {
	for _, unit := range rendered.AllUnits() {
		n.remotes = append(n.remotes, unit.Remotes...)
	}
	for _, skip := range rendered.Skipped {
		if skip.Missing.Kind != "" {
			n.remotes = append(n.remotes, skip.Missing)
			n.files[skip.Missing.String()] = append(n.files[skip.Missing.String()], skip.Path)
		}
	}
}
