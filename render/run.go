package render

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/plain"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// A run is one call of Render.
type run struct {
	Options
	excluded discover.Exclusions
	// paths are those that were given, absolute and with no link.
	paths []string
	// repositories are by root.
	repositories map[string]*repository
	jobs         []*job
	bySource     map[sourceKey]*job
	skips        []manifest.Skip

	progress    sync.Mutex
	done, total int
}

// A repository is a tree with what is shared among its units.
type repository struct {
	tree   *tree.Tree
	charts helm.Request
	loader *kustomize.Loader
	finder *discover.Finder
	deploy *deploy.Run

	// files and kustomizations are where front ends look for roots. isRootFile has the manifests that are part of a root.
	files, kustomizations []string
	isRootFile            map[string]bool
	// mayBeDeployed lists the given paths that a release outside the given paths may use.
	mayBeDeployed []string
	// environments and released are set once the repository has been rendered.
	environments []*deploy.Environment
	released     deploy.Deployed
}

func newRun(opts Options) (*run, error) {
	opts, err := opts.complete()
	if err != nil {
		return nil, err
	}
	exclude := slices.Concat(opts.Exclude, opts.Cache.folders())
	excluded, err := discover.NewExclusions(opts.Dir, exclude, slices.Concat(opts.Values, opts.ChartDirs))
	return &run{Options: opts, excluded: excluded, repositories: map[string]*repository{}, bySource: map[sourceKey]*job{}}, err
}

// repositoryOf returns the repository that a path lies in. Where there is none, the working directory stands in for one,
// or else the path's own.
func (r *run) repositoryOf(path string) *repository {
	root, found := repo.Root(path)
	switch {
	case found:
	case repo.Contains(r.Dir, path):
		root = r.Dir
	case repo.IsDir(path):
		root = path
	default:
		root = filepath.Dir(path)
	}
	if known, ok := r.repositories[root]; ok {
		return known
	}
	p := &repository{tree: r.tree(root), isRootFile: map[string]bool{}}
	p.tree.InRepository, p.tree.Mapped = found, r.mappedCheckout
	p.charts = r.chartRequest(p.tree, helm.NewIndex(p.tree, r.ChartDirs, func() []string { return p.finder.Charts() }))
	p.loader = kustomize.NewLoader(p.tree, p.charts)
	p.finder = discover.NewFinder(p.tree, p.loader, r.excluded, r.CIValues)
	p.finder.Environments = !r.NoEnvironments && len(r.Values) == 0 // values that the user gives stand for one environment
	p.deploy = r.newDeployRun(p)
	r.repositories[root] = p
	return p
}

func (r *run) mappedCheckout(url string) (string, bool) {
	for _, source := range r.Sources {
		if deploy.SameRepository(source.URL, url) {
			return source.Path, true
		}
	}
	return "", false
}

// discover adds the jobs that a path stands for.
func (r *run) discover(path string) (argument, error) {
	if path == "-" {
		return r.stream(StdinName, r.Stdin)
	}
	resolved, err := r.resolve(path)
	if err != nil {
		return argument{}, err
	}
	if !repo.IsDir(resolved) && !tree.IsFile(resolved) {
		pipe, err := os.Open(resolved)
		if err != nil {
			return argument{}, err
		}
		defer pipe.Close()
		return r.stream(path, pipe)
	}
	r.paths = append(r.paths, resolved)
	p := r.repositoryOf(resolved)
	found := p.finder.Find(resolved)
	a := argument{path: path, mayPass: !repo.IsDir(resolved), skips: found.Skips}
	for _, source := range found.Sources {
		a.jobs = append(a.jobs, r.add(p, source, false))
	}
	r.skips = append(r.skips, found.Skips...)
	p.files, p.kustomizations = append(p.files, found.Files...), append(p.kustomizations, found.Kustomizations...)
	if found.MayBeDeployed {
		p.mayBeDeployed = append(p.mayBeDeployed, resolved)
	}
	a.repository = p
	return a, nil
}

// searchElsewhere adds the sources outside the given paths, in which the releases that use those paths may be declared.
func (r *run) searchElsewhere(p *repository) {
	if len(p.mayBeDeployed) == 0 || r.covers(p.tree.Root) {
		return
	}
	found := p.finder.Everything(p.mayBeDeployed[0])
	p.files, p.kustomizations = append(p.files, found.Files...), append(p.kustomizations, found.Kustomizations...)
	for _, source := range found.Sources {
		r.add(p, source, true)
	}
}

func (r *run) stream(name string, reader io.Reader) (argument, error) {
	key := sourceKey{path: name}
	if j, ok := r.bySource[key]; ok {
		return argument{path: name, jobs: []*job{j}}, nil
	}
	if reader == nil {
		return argument{}, errors.New("the path - needs a standard input")
	}
	j := &job{repository: r.repositoryOf(r.Dir), name: name, source: discover.Source{Kind: manifest.Manifests}}
	data, err := j.tree.ReadAll(reader)
	if err != nil {
		return argument{}, fmt.Errorf("%s: %w", name, err)
	}
	j.render = func(context.Context) ([]*manifest.Unit, []manifest.Skip) {
		return plain.Stream(name, data, r.Limits.Limits), nil
	}
	r.enlist(key, j)
	return argument{path: name, jobs: []*job{j}}, nil
}
