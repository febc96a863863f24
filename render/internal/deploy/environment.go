package deploy

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// The names by which Argo CD knows the cluster that it runs in.
const (
	InClusterName   = "in-cluster"
	InClusterServer = "https://kubernetes.default.svc"
)

// An Environment is everything that goes to one cluster.
type Environment struct {
	Name    string
	Aliases []string
	Unknown bool
	// Alone is set if this is no environment, but releases that no cluster is known to get.
	Alone bool
	// Omitted is set if the environment was not selected, and so has not been rendered.
	Omitted bool
	// Releases, Units and Skips are empty if the environment is omitted.
	Releases []Status
	Units    []*manifest.Unit
	Skips    []manifest.Skip
	Files    []string

	// candidates are the names that the environment could have, the shortest first.
	candidates []string
	releases   []*Release
	roots      []*Root
}

// A Status says whether all of a release was rendered.
type Status struct {
	Name       string
	Checked    bool
	Object     *manifest.Object
	Unrendered []string
}

// A Selection says which environments to render. The zero value selects all.
type Selection struct {
	// Names, unless it is nil, selects environments by name or alias. Changed, unless it is nil, selects those that may read
	// one of its files. If both are given, an environment is selected by either.
	Names, Changed []string
	// Paths are those that the user gave. Of a root that is not wanted for itself, only the releases that read them are kept.
	Paths []string
}

// IsNamed reports whether one of wanted is among an environment's names, or is the name of a cluster that fits it.
func (r *Run) IsNamed(wanted []string, names ...string) bool {
	return Cluster{Match: wanted}.Fits(names...) || slices.ContainsFunc(r.Clusters, func(cluster Cluster) bool {
		return slices.Contains(wanted, cluster.Name) && cluster.Fits(names...)
	})
}

func (r *Run) selects(s Selection, e *Environment) bool {
	if s.Names == nil && s.Changed == nil || r.IsNamed(s.Names, append([]string{e.Name}, e.Aliases...)...) {
		return true
	}
	rootReads := func(root *Root) bool {
		return root.isAppliedWhole() && root.run.MayRead(root.Source, s.Changed)
	}
	return len(s.Changed) > 0 &&
		(slices.ContainsFunc(e.roots, rootReads) || slices.ContainsFunc(e.releases, func(r *Release) bool { return r.reads(s.Changed) }))
}

// Finish renders the rest of the selected environments, and returns all environments in order of name.
func (r *Run) Finish(ctx context.Context, selection Selection) []*Environment {
	for {
		environments := r.group(selection.Paths)
		var parts []*Part
		for _, e := range environments {
			e.Omitted = !r.selects(selection, e)
			for _, release := range e.releases {
				for _, part := range release.parts {
					if part.unit == nil && !e.Omitted {
						parts = append(parts, part)
					}
				}
			}
		}
		if len(parts) == 0 || ctx.Err() != nil {
			for _, e := range environments {
				e.collect(r)
			}
			return environments
		}
		r.renderParts(ctx, parts)
		// A part can declare releases though its text did not show it, as a packaged chart can.
		r.expand(ctx)
	}
}

// names returns what a target may call a destination.
func (d Destination) names() []string {
	switch {
	case d.Unknown:
		return nil
	case d.Name != "":
		return append([]string{d.Name}, d.Aliases...)
	}
	return append([]string{filepath.Base(d.Path)}, d.Aliases...)
}

// A share is the releases that one root sends to one cluster.
type share struct {
	root        *Root
	destination Destination
	releases    []*Release
}

func (root *Root) shares(paths []string) []*share {
	var shares []*share
	byCluster := map[clusterKey]*share{}
	for _, release := range root.liveReleases() {
		isSilent := release.Generator && release.isChecked()
		if isSilent || !root.Wanted && !release.reads(paths) {
			continue
		}
		destination := release.destination()
		s := byCluster[destination.key()]
		if s == nil {
			s = &share{root: root, destination: destination}
			shares, byCluster[destination.key()] = append(shares, s), s
		}
		s.destination.Aliases = sortedSet(s.destination.Aliases, destination.Aliases, release.To.Aliases)
		s.releases = append(s.releases, release)
	}
	return shares
}

// group sorts the releases of the chosen roots into environments, and names those.
func (r *Run) group(paths []string) []*Environment {
	var shares []*share
	for _, root := range r.roots {
		root.Environment = nil
	}
	for _, root := range r.chooseRoots() {
		shares = append(shares, root.shares(paths)...)
	}
	// Where roots disagree about a cluster, the one with the most that can be rendered keeps the cluster's plain name.
	slices.SortStableFunc(shares, func(a, b *share) int { return cmp.Compare(b.countParts(), a.countParts()) })
	shares = withoutWrongGuesses(shares)
	var environments []*Environment
	byCluster := map[clusterKey][]*Environment{}
	for _, s := range shares {
		key := s.destination.key()
		i := slices.IndexFunc(byCluster[key], s.fitsInto)
		if i < 0 || key.unknown {
			e := &Environment{Unknown: key.unknown, Alone: key.alone, candidates: s.candidateNames(len(byCluster[key]) > 0)}
			i, byCluster[key], environments = len(byCluster[key]), append(byCluster[key], e), append(environments, e)
		}
		byCluster[key][i].take(s)
	}
	chooseNames(environments)
	slices.SortStableFunc(environments, func(a, b *Environment) int { return cmp.Compare(a.Name, b.Name) })
	return environments
}

// withoutWrongGuesses takes shares in order of size. Roots often share a list of clusters though each deploys to only some. If a
// root lacks the sources of most of its releases for a cluster that another root deploys to, those releases are taken not to exist.
func withoutWrongGuesses(shares []*share) []*share {
	served := map[clusterKey]bool{}
	return slices.DeleteFunc(shares, func(s *share) bool {
		key := s.destination.key()
		plausible := slices.DeleteFunc(slices.Clone(s.releases), func(r *Release) bool { return r.To.Guessed && r.lacksPath })
		if served[key] && key.name != "" && 2*len(plausible) < len(s.releases) {
			s.releases = plausible
		}
		served[key] = true
		return len(s.releases) == 0
	})
}

func (s *share) countParts() (count int) {
	for _, release := range s.releases {
		count += len(release.parts)
	}
	return count
}

// A releaseName is what two releases of one cluster cannot share.
type releaseName struct{ kind, namespace, name string }

func (r *Release) releaseName() releaseName {
	if r.Tool == manifest.ArgoCD { // its namespace is that of the Argo CD instance, which says nothing about the cluster
		return releaseName{r.Kind, "", r.Name}
	}
	return releaseName{r.Kind, r.Namespace, r.Name}
}

func (e *Environment) byName() map[releaseName]*Release {
	byName := map[releaseName]*Release{}
	for _, release := range e.releases {
		byName[release.releaseName()] = release
	}
	return byName
}

// fitsInto reports whether the share can join an environment. It cannot if both have a release of one name with different
// content: the two roots are then alternatives, and are not applied together.
func (s *share) fitsInto(e *Environment) bool {
	byName := e.byName()
	return !slices.ContainsFunc(s.releases, func(release *Release) bool {
		other := byName[release.releaseName()]
		return other != nil && !slices.EqualFunc(release.parts, other.parts, func(a, b *Part) bool {
			return a.contentKey() == b.contentKey()
		})
	})
}

func (e *Environment) take(s *share) {
	byName := e.byName()
	for _, release := range s.releases {
		if byName[release.releaseName()] == nil {
			e.releases = append(e.releases, release)
		}
	}
	root := s.root
	e.roots = append(e.roots, root)
	e.Aliases = sortedSet(e.Aliases, s.destination.names())
	isOwnCluster := s.destination.key() == root.destination.key()
	if isOwnCluster && root.Wanted && !root.selfDeployed && root.isAppliedWhole() {
		root.Environment = e
	}
}

// candidateNames returns the names that the share's environment could have, the shortest first. taken is set if another
// environment has the same destination.
func (s *share) candidateNames(taken bool) []string {
	d, run := s.destination, s.root.run
	var names []string
	qualify := func(name string) {
		for _, root := range run.pathNames(cmp.Or(s.root.destination.Path, s.root.Path)) {
			names = append(names, fmt.Sprintf("%s (%s)", name, root))
		}
	}
	switch {
	case d.Alone: // its name is never shown, and must not lengthen another's
		names = []string{d.Path}
	case d.Unknown:
		names = []string{"unknown cluster"}
		qualify("unknown cluster")
	case d.Name != "" && taken:
		qualify(d.Name)
	case d.Name != "":
		names = []string{d.Name}
	case taken:
		qualify(filepath.Base(d.Path))
	default:
		// Applications in plain files have nothing but their destination to be named by, unless that is ambiguous.
		if s.root.Source.Kind == manifest.Manifests && d.key() == s.root.destination.key() && slices.Contains(d.Aliases, InClusterName) {
			names = []string{InClusterName}
		}
		names = append(names, run.pathNames(d.Path)...)
	}
	return names
}

// pathNames returns ever longer endings of a path, as far as the repository's root.
func (r *Run) pathNames(path string) []string {
	relative, err := filepath.Rel(r.Tree.Root, path)
	if err != nil || relative == "." {
		return []string{"root"}
	}
	elements := strings.Split(filepath.ToSlash(relative), "/")
	var names []string
	for i := range slices.Backward(elements) {
		names = append(names, strings.Join(elements[i:], "/"))
	}
	return names
}

// chooseNames gives each environment the first of its candidates that no other could have.
func chooseNames(environments []*Environment) {
	wanted := map[string]int{}
	for _, e := range environments {
		for _, name := range e.candidates {
			wanted[name]++
		}
	}
	taken := map[string]int{}
	for _, e := range environments {
		i := slices.IndexFunc(e.candidates, func(name string) bool { return wanted[name] == 1 })
		if i < 0 {
			i = len(e.candidates) - 1
		}
		e.Name = e.candidates[i]
		taken[e.Name]++
		if count := taken[e.Name]; count > 1 {
			e.Name = fmt.Sprintf("%s (%d)", e.Name, count)
		}
		e.Aliases = slices.DeleteFunc(e.Aliases, func(alias string) bool { return alias == e.Name })
	}
}

// collect fills in the environment's units, skips and files, once its parts have been rendered.
func (e *Environment) collect(run *Run) {
	e.listFiles(run)
	if e.Omitted {
		return
	}
	e.dropValuesReadElsewhere()
	namesakes := map[string]int{}
	for _, release := range e.releases {
		namesakes[release.String()]++
	}
	for _, release := range e.releases {
		name := release.String()
		if namesakes[name] > 1 && release.Namespace != "" {
			name = fmt.Sprintf("%s/%s/%s", release.Kind, release.Namespace, release.Name)
		}
		e.Releases = append(e.Releases, release.status(name))
		for _, unit := range release.units() {
			if run.NoEnvironments || e.Alone {
				unit.Name, unit.FormerName = cmp.Or(unit.FormerName, fmt.Sprintf("%s (%s)", release.File, name)), ""
			} else {
				unit.Name = fmt.Sprintf("%s (%s in %s)", unit.Source, name, e.Name)
				unit.Environment, unit.Release, unit.Tool = e.Name, name, release.Tool
			}
			e.Units = append(e.Units, unit)
		}
		e.Skips = append(e.Skips, release.Log.Skips...)
		for _, part := range release.parts {
			e.Skips = append(e.Skips, part.skips...)
		}
	}
	e.addImplied()
	slices.SortStableFunc(e.Releases, func(a, b Status) int { return cmp.Compare(a.Name, b.Name) })
}

func (r *Release) status(name string) Status {
	if r.isChecked() {
		return Status{Name: name, Checked: true}
	}
	status := Status{Name: name, Object: r.declaration()}
	files := slices.Clone(r.Log.Files)
	for _, path := range slices.Concat(r.Reads, r.inputs.values) {
		files = append(files, r.Tree.Rel(path))
	}
	status.Unrendered = slices.DeleteFunc(sortedSet(files), func(file string) bool {
		hasFile := func(p *Part) bool { return p.unit != nil && slices.Contains(p.unit.Files, file) }
		return file == r.File || slices.ContainsFunc(r.parts, hasFile)
	})
	return status
}

// declaration returns the object of the host's unit that the release stands for, or nil.
func (r *Release) declaration() *manifest.Object {
	if r.Unit == nil {
		return nil
	}
	for _, object := range r.Unit.Objects {
		if object.Name == r.Name && object.Kind == r.Kind && object.Namespace == r.Namespace {
			return object
		}
	}
	return nil
}

func (e *Environment) listFiles(run *Run) {
	var files []string
	for _, release := range e.releases {
		files = append(files, release.Log.Files...)
		for _, path := range slices.Concat(release.Reads, release.inputs.values) {
			files = append(files, run.Tree.Rel(path))
		}
		for _, part := range release.parts {
			if part.unit != nil {
				files = append(files, part.unit.Files...)
			}
		}
	}
	for _, root := range e.roots {
		for _, unit := range root.Units {
			if root.isAppliedWhole() {
				files = append(files, unit.Files...)
			}
		}
	}
	e.Files = sortedSet(files)
}

// units returns the units of the release's parts, with the release's own problems in the first. A release that has problems
// and no part gets a unit to hold them.
func (r *Release) units() []*manifest.Unit {
	var units []*manifest.Unit
	for _, part := range r.parts {
		if part.unit != nil {
			units = append(units, part.unit)
		}
	}
	if len(units) == 0 && len(r.Log.Problems) > 0 {
		units = []*manifest.Unit{{Kind: manifest.Manifests, Source: r.File, Namespace: r.Charts.Namespace}}
	}
	for i, unit := range units {
		log := unitlog.Log{Files: r.Log.Files, Remotes: r.Log.Remotes}
		if i == 0 {
			log.Problems = r.Log.Problems
		}
		log.Into(unit)
		unit.Replaces, unit.Incomplete = r.Replaces, r.Unsure
		for above := r; above != nil; above = above.Parent() {
			unit.Assumes, unit.Pinned = append(unit.Assumes, above.Assumes...), unit.Pinned || above.Pinned
		}
		unit.Assumes = sortedSet(unit.Assumes)
	}
	return units
}

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
