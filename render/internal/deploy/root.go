package deploy

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// These bound releases that declare further releases under ever new names.
const (
	deepestRelease = 12
	mostReleases   = 20_000
)

// A Root is where the search for releases starts.
type Root struct {
	// Path is absolute. It is a chart, a kustomization, a directory or a file of manifests, or what a front end has chosen.
	Path string
	// Source is what was rendered to give Units. Both are empty for a root that a front end has added.
	Source discover.Source
	Units  []*manifest.Unit
	// Wanted is false if the root is searched only for the releases that read the paths which the user gave.
	Wanted bool
	// Environment is set by Run.Finish if the root's own objects belong to an environment.
	Environment *Environment
	// IsCluster is set for a directory of manifests that is applied whole to the cluster which it stands for.
	IsCluster bool

	run          *Run
	destination  Destination
	byConvention bool

	// fresh are the units that the front ends have not seen. pending are the releases that they have declared, and releases
	// those that are complete.
	fresh             []*Host
	pending, releases []*Release
	declared          map[declaration]*Release
	objects           map[objectKey][]objectEntry
	// selfDeployed is set if one of the root's own releases deploys the root.
	selfDeployed bool
}

type objectKey struct {
	cluster clusterKey
	kind    string
}

type objectEntry struct {
	object *manifest.Object
	host   *Host
}

// An identity tells a release from the others of its root.
type identity struct {
	declaredIn, deployedTo clusterKey
	kind, namespace, name  string
}

type declaration struct {
	identity
	file string
}

func (r *Release) identity() identity {
	return identity{r.Host.Destination().key(), r.destination().key(), r.Kind, r.Namespace, r.Name}
}

// DeclaresReleases reports whether any front end found a release in the root.
func (root *Root) DeclaresReleases() bool { return len(root.releases) > 0 }

// MarkCluster says that all of the host's objects go to the cluster of its releases. Of a chart or a kustomization, that is
// known anyway.
func (h *Host) MarkCluster() {
	h.root.IsCluster = h.root.IsCluster || h.Release == nil && h.root.Source.Kind == manifest.Manifests
}

// isAppliedWhole reports whether the root's objects are applied together, and are not just files that lie side by side.
func (root *Root) isAppliedWhole() bool {
	return root.Source.Kind != manifest.Manifests || root.IsCluster
}

// defaultDestination returns the cluster that the root is applied to, which is named for its values file or its directory.
func (root *Root) defaultDestination() Destination {
	if values := root.Source.Values; values != "" {
		name := cmp.Or(root.Source.ValuesFor, strings.TrimSuffix(filepath.Base(values), filepath.Ext(values)))
		return Destination{Path: filepath.Join(root.Path, name)}
	}
	if slices.Contains(root.Source.Files, root.Path) {
		return Destination{Path: strings.TrimSuffix(root.Path, filepath.Ext(root.Path))}
	}
	return Destination{Path: root.Path}
}

// advance shows fresh units to the front ends, and returns the parts that must be rendered before the search can go on.
func (root *Root) advance(ctx context.Context) (parts []*Part) {
	defer func() {
		if cause := recover(); cause != nil {
			at := manifest.Span{File: root.run.Tree.Rel(root.Path)}
			crashed := (&Host{Run: root.run, root: root}).NewReleaseAt("", "Root", filepath.Base(root.Path), at)
			crashed.Log.Fail(at, "speclint crashed while reading the releases here, which is a bug in speclint: %v", cause)
			root.fresh, root.pending, root.releases, parts = nil, nil, append(root.releases, crashed), nil
		}
	}()
	root.showFresh(ctx)
	for len(parts) == 0 && len(root.pending) > 0 && ctx.Err() == nil {
		ready := root.takeReady(func(r *Release) bool { return r.Wait == nil || r.Wait(false) })
		if len(ready) == 0 {
			ready = root.makeDo()
		}
		parts = root.admit(ready)
	}
	return parts
}

// makeDo completes some of the releases that wait for objects which have not appeared, and returns them.
func (root *Root) makeDo() []*Release {
	fewest := math.MaxInt
	for _, r := range root.pending {
		if r.Eager {
			fewest = min(fewest, r.Lacks)
		}
	}
	return root.takeReady(func(r *Release) bool {
		goesNow := fewest == math.MaxInt || r.Eager && r.Lacks == fewest
		if goesNow && r.Wait != nil {
			r.Wait(true)
		}
		return goesNow
	})
}

func (root *Root) showFresh(ctx context.Context) {
	hosts := slices.DeleteFunc(root.fresh, func(host *Host) bool { return !host.Release.isLive() })
	root.fresh = nil
	if root.objects == nil {
		root.objects, root.declared = map[objectKey][]objectEntry{}, map[declaration]*Release{}
	}
	for _, host := range hosts {
		cluster := host.Destination().key()
		for _, object := range host.Unit.Objects {
			key := objectKey{cluster, object.Kind}
			root.objects[key] = append(root.objects[key], objectEntry{object, host})
		}
	}
	for _, host := range hosts {
		for _, frontEnd := range root.run.FrontEnds {
			frontEnd.Releases(ctx, host)
		}
	}
}

// takeReady removes from pending the releases that are complete, and returns them. isReady may declare more.
func (root *Root) takeReady(isReady func(*Release) bool) (ready []*Release) {
	waiting := root.pending
	root.pending = nil
	for _, release := range waiting {
		switch {
		case !release.isLive():
		case isReady(release):
			ready = append(ready, release)
		default:
			root.pending = append(root.pending, release)
		}
	}
	return ready
}

// admit adds complete releases to the root, and returns their parts that may declare further releases.
func (root *Root) admit(ready []*Release) (parts []*Part) {
	for _, release := range ready {
		if root.isNew(release) {
			root.declared[declaration{release.identity(), release.File}] = release
			root.releases = append(root.releases, release)
			root.prepare(release)
		} else {
			release.dropped = true
		}
	}
	for _, release := range ready {
		if release.isLive() && release.Parent() == nil {
			root.dropRedeclared(release)
		}
	}
	for _, release := range ready {
		for _, part := range release.parts {
			if release.isLive() && (release.Eager || part.mayDeclare()) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// isNew reports whether a release has not been declared before. It fails the release that closes a cycle or passes a limit.
func (root *Root) isNew(release *Release) bool {
	chain := []*Release{release}
	for above := release.Parent(); above != nil; above = above.Parent() {
		chain = slices.Insert(chain, 0, above)
		if above.Kind == release.Kind && above.Name == release.Name && above.destination().key() == release.destination().key() &&
			(above.Namespace == release.Namespace || above.Namespace == "" || release.Namespace == "") {
			reportCycle(chain)
			return false
		}
	}
	if earlier := root.declared[declaration{release.identity(), release.File}]; earlier != nil && earlier.isLive() {
		return false
	}
	switch {
	case len(root.releases) > mostReleases:
		return false
	case len(root.releases) == mostReleases:
		release.Fail(release.At(), "its root has more than the limit of %d releases; the rest are not checked", mostReleases)
	case len(chain) > deepestRelease:
		release.Fail(release.At(), "releases that declare further releases are nested deeper than the limit of %d levels", deepestRelease)
	}
	return true
}

// reportCycle takes a chain of releases whose last declares the first again. That is no fault if a release manages itself, or if
// one that deploys several others is managed by one of them, as is usual for an app of apps.
func reportCycle(chain []*Release) {
	members := chain[:len(chain)-1]
	if len(members) == 1 || slices.ContainsFunc(members, func(r *Release) bool { return len(r.children) > 1 }) {
		return
	}
	names := make([]string, len(chain))
	for i, release := range chain {
		names[i] = release.String()
	}
	last := members[len(members)-1]
	last.Log.Fail(last.At(), "these releases deploy each other in a cycle: %s", strings.Join(names, " → "))
}

// prepare drops the parts that will not be rendered, and works out what the others read.
func (root *Root) prepare(release *Release) {
	run := root.run
	cluster := run.ClusterFor(release.destination().names()...)
	wanted := len(release.parts)
	release.parts = slices.DeleteFunc(release.parts, func(p *Part) bool {
		return run.Excluded(p.Path) || run.NoEnvironments && p.Chart == nil
	})
	// What the user has left out is not counted as a release.
	release.Generator = release.Generator || wanted > 0 && len(release.parts) == 0
	for _, part := range release.parts {
		part.prepare(cluster)
		release.inputs.add(part.readInputs())
	}
	release.excuseBlankRoot()
	if unitlog.Failed(release.Log.Problems) {
		release.parts = nil
	}
}

// dropRedeclared handles a release of the root that deploys the root itself. The root's other releases are then declared again
// by that release, with its patches and substitutions, and only those declarations count.
func (root *Root) dropRedeclared(release *Release) {
	if len(release.parts) == 0 || root.byConvention {
		return
	}
	deployed := newDeployed([]*Release{release})
	redeclares := func(other *Release) bool {
		if root.Source.Kind == manifest.Manifests {
			return deployed.files[root.absolute(other.File)]
		}
		return deployed.covers(root.Source)
	}
	if !redeclares(release) {
		return
	}
	for _, other := range slices.Concat(root.releases, root.pending) {
		if other.Parent() == nil && other != release && redeclares(other) && !slices.Equal(other.inputs.all(), release.inputs.all()) {
			other.dropped = true
		}
	}
}

func (in inputs) all() []string { return slices.Concat(in.files, in.charts) }

func (root *Root) absolute(file string) string {
	return filepath.Join(root.run.Tree.Dir, filepath.FromSlash(file))
}

func (root *Root) liveReleases() []*Release {
	return slices.DeleteFunc(slices.Clone(root.releases), func(r *Release) bool { return !r.isLive() })
}
