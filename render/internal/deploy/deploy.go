// Package deploy works out what a repository deploys, and where. It knows no tool: a front end for Argo CD, Flux or helmfile
// reads that tool's objects or files and declares releases, and this package renders them.
//
// A root is where a search starts: a chart, a kustomization or a directory that declares releases. A release has parts, each of
// which becomes a unit. Each rendered unit is shown to the front ends as a host, and may declare further releases. Parts that
// cannot do so are rendered last, and only if their environment is wanted.
package deploy

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/helm"
	"github.com/speclint/speclint/render/internal/kustomize"
	"github.com/speclint/speclint/render/internal/tree"
)

// A FrontEnd reads the objects or files of one tool. Calls for one root never overlap; calls for different roots do.
type FrontEnd interface {
	// MayDeclare reports whether the text of a manifest, template or values file may lead to an object that the front end
	// must see before it is done. It only decides what is rendered first, so it may say yes too often.
	MayDeclare(text string) bool
	// Roots adds the roots that only the tool's own conventions reveal, such as a helmfile. Every chart, kustomization and
	// directory of manifests whose objects declare releases is a root already, unless another root deploys it.
	Roots(ctx context.Context, search *Search)
	// Releases declares the releases that the objects of a rendered unit stand for.
	Releases(ctx context.Context, host *Host)
}

// A Cluster is one that the user has described. Package render documents the fields.
type Cluster struct {
	Name        string
	Match       []string
	Labels      map[string]string
	KubeVersion string
	APIVersions []string
}

// Fits reports whether any of an environment's names is the cluster's name, or matches one of its patterns.
func (c Cluster) Fits(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "" && (name == c.Name || slices.ContainsFunc(c.Match, func(pattern string) bool {
			return path.Clean(pattern) == path.Clean(name) || doublestar.MatchUnvalidated(pattern, name)
		}))
	})
}

// A Source maps the URL of another Git repository to a checkout of it. Path is absolute and holds no link.
type Source struct{ URL, Path string }

// Config is what a run works with.
type Config struct {
	Tree   *tree.Tree
	Loader *kustomize.Loader
	Finder *discover.Finder
	// Charts is what every request for a chart starts from.
	Charts    helm.Request
	FrontEnds []FrontEnd
	Clusters  []Cluster
	Sources   []Source
	// NoEnvironments keeps only the charts that Applications and HelmReleases install, each as a unit that is checked alone.
	NoEnvironments bool
	// ValuesGiven is set if the user has given values for the charts that are roots.
	ValuesGiven bool
	// Excluded reports whether the user has excluded a path.
	Excluded func(path string) bool
	// Progress is told how many more parts there are to render, and how many more are done.
	Progress func(added, done int)
}

// A Run follows the releases of one repository.
type Run struct {
	Config
	// mu guards roots and renderings.
	mu         sync.Mutex
	roots      []*Root
	renderings map[string][]*rendering

	declaringFiles, declaringCharts parallel.Memo[string, bool]
	blankCharts                     parallel.Memo[string, bool]
	chartDirs                       parallel.Memo[string, []string]
	checkout                        func() checkoutFacts
}

// NewRun returns a run with no roots.
func NewRun(config Config) *Run {
	facts := sync.OnceValue(func() checkoutFacts { return readCheckout(config.Tree.Root) })
	return &Run{Config: config, renderings: map[string][]*rendering{}, checkout: facts}
}

// ClusterFor returns the first of the user's clusters that fits one of an environment's names, or the zero value.
func (r *Run) ClusterFor(names ...string) Cluster {
	for _, cluster := range r.Clusters {
		if cluster.Fits(names...) {
			return cluster
		}
	}
	return Cluster{}
}

// A Search is the files in which a front end looks for roots.
type Search struct {
	*Run
	// Files are the YAML, JSON and .gotmpl files under the paths, outside charts. Kustomizations are the directories that
	// have one. All are absolute, and in a fixed order.
	Files, Kustomizations []string
	// IsWanted reports whether a path is under those that the user gave. Others are searched only for what uses them.
	IsWanted func(path string) bool
}

// NewRoot adds a root for a file or directory, and returns a host on which to declare its releases. They go to destination,
// unless they have their own. It is safe for concurrent use.
func (s *Search) NewRoot(path string, destination Destination) *Host {
	root := &Root{Path: path, Wanted: s.IsWanted(path), destination: destination, byConvention: true}
	s.add(root)
	return &Host{Run: s.Run, root: root}
}

// Search lets each front end add its roots, and follows them.
func (r *Run) Search(ctx context.Context, search Search) {
	if r.NoEnvironments {
		return
	}
	search.Run = r
	for _, frontEnd := range r.FrontEnds {
		frontEnd.Roots(ctx, &search)
	}
	r.expand(ctx)
}

// Follow adds roots that have been rendered, and follows the releases that they declare.
func (r *Run) Follow(ctx context.Context, roots []*Root) {
	for _, root := range roots {
		root.destination = root.defaultDestination()
		for _, unit := range root.Units {
			root.fresh = append(root.fresh, &Host{Run: r, Unit: unit, root: root})
		}
		r.add(root)
	}
	r.expand(ctx)
}

func (r *Run) add(root *Root) {
	r.mu.Lock()
	defer r.mu.Unlock()
	root.run = r
	r.roots = append(r.roots, root)
}

// expand follows all roots, until only parts that declare nothing are left to render.
func (r *Run) expand(ctx context.Context) {
	for ctx.Err() == nil {
		parts := slices.Concat(parallel.Map(r.roots, func(root *Root) []*Part { return root.advance(ctx) })...)
		if len(parts) == 0 {
			return
		}
		r.renderParts(ctx, parts)
	}
}
