package render

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/repo"
	"github.com/speclint/speclint/render/internal/argocd"
	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/discover"
	"github.com/speclint/speclint/render/internal/flux"
	"github.com/speclint/speclint/render/internal/helmfile"
	"github.com/speclint/speclint/render/internal/plain"
	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

func frontEnds() []deploy.FrontEnd {
	return []deploy.FrontEnd{argocd.FrontEnd{}, &flux.FrontEnd{}, helmfile.FrontEnd{}}
}

func (r *run) newDeployRun(p *repository) *deploy.Run {
	// A cache inside the repository is excluded from the search, but what a release takes from it is linted.
	isExcluded := func(path string) bool { return !p.tree.IsPulled(path) && r.excluded.Has(path) }
	config := deploy.Config{
		Tree: p.tree, Loader: p.loader, Finder: p.finder, Charts: p.charts, FrontEnds: frontEnds(),
		NoEnvironments: r.NoEnvironments, ValuesGiven: r.givesValues(), Excluded: isExcluded, Progress: r.advance,
	}
	for _, cluster := range r.Clusters {
		config.Clusters = append(config.Clusters, deploy.Cluster(cluster))
	}
	for _, source := range r.Sources {
		config.Sources = append(config.Sources, deploy.Source(source))
	}
	return deploy.NewRun(config)
}

// renderRepository renders the jobs of one repository, and the releases that they declare. What may declare releases goes first,
// because a directory that a release deploys is not also rendered alone.
func (r *run) renderRepository(ctx context.Context, p *repository) {
	jobs := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return j.repository != p })
	p.deploy.Search(ctx, deploy.Search{Files: sorted(p.files), Kustomizations: sorted(p.kustomizations), IsWanted: r.covers})
	dropDeployed(jobs, p.deploy.Deployed())

	var hosts []*job
	var roots []*deploy.Root
	for i, declares := range parallel.Map(jobs, r.goesFirst) {
		if j := jobs[i]; declares && j.source.Kind == manifest.Manifests {
			roots = append(roots, j.manifestRoots()...)
		} else if declares {
			hosts = append(hosts, j)
		}
	}
	r.perform(ctx, hosts)
	for _, j := range hosts {
		roots = append(roots, j.asRoot())
	}
	p.deploy.Follow(ctx, roots)
	dropDeployed(jobs, p.deploy.Deployed())
	jobs = append(jobs, r.splitOffClusters(ctx, jobs, roots)...)

	rest := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.root != nil || !r.isSelected(j) })
	r.perform(ctx, rest)
	// These may declare releases though their text did not show it, as standard input and a packaged chart can.
	roots = nil
	for _, j := range rest {
		if j.source.Kind != manifest.Manifests || len(j.source.Files) == 0 {
			roots = append(roots, j.asRoot())
		}
	}
	p.deploy.Follow(ctx, roots)
	p.environments = p.deploy.Finish(ctx, deploy.Selection{Names: r.Environments, Changed: r.Changed, Paths: r.paths})
	p.released = p.deploy.Deployed()
	r.perform(ctx, dropDeployed(rest, p.released))
	for _, j := range jobs {
		j.deployed = j.deployed || p.released.Replaces(j.source)
		j.leftOut = j.leftOut || !r.isSelected(j)
		j.joinEnvironment()
	}
}

func sorted(paths []string) []string { return slices.Compact(slices.Sorted(slices.Values(paths))) }

// covers reports whether a path is under one of those that were given.
func (r *run) covers(path string) bool {
	return slices.ContainsFunc(r.paths, func(given string) bool { return repo.Contains(given, path) })
}

// dropDeployed marks the jobs whose sources a release deploys, and takes the deployed files out of sets of manifests.
// It returns the sets that have lost some.
func dropDeployed(jobs []*job, deployed deploy.Deployed) (reduced []*job) {
	for _, j := range jobs {
		j.deployed = j.deployed || deployed.Replaces(j.source)
		if j.source.Kind == manifest.Manifests && !j.deployed {
			before := len(j.source.Files)
			j.source.Files = slices.DeleteFunc(slices.Clone(j.source.Files), deployed.HasManifest)
			if len(j.source.Files) < before {
				j.partlyDeployed, reduced = true, append(reduced, j)
			}
		}
	}
	return reduced
}

// goesFirst reports whether a job may declare releases. A chart that is to be rendered with its defaults anyway is spared the search
// of its text.
func (r *run) goesFirst(j *job) bool {
	isAlwaysRendered := j.source.Kind == manifest.Chart && j.source.Values == "" && r.isSelected(j)
	return isAlwaysRendered || !j.deployed && j.deploy.MayDeclare(j.source)
}

func (j *job) asRoot() *deploy.Root {
	j.root = &deploy.Root{Path: j.source.Path, Source: j.source, Units: j.units, Wanted: !j.indirect}
	if j.source.Path == "" {
		j.root.Path = j.tree.Dir
	}
	return j.root
}

// manifestRoots returns a root for each directory of the job's manifests that may declare releases. Where two files of a directory
// hold the same object, they are for different clusters, and each is a root.
func (j *job) manifestRoots() []*deploy.Root {
	byDir, declaring := map[string][]string{}, map[string]bool{}
	for i, declares := range parallel.Map(j.source.Files, j.deploy.FileMayDeclare) {
		file := j.source.Files[i]
		dir := filepath.Dir(file)
		byDir[dir], declaring[dir] = append(byDir[dir], file), declaring[dir] || declares
	}
	var roots []*deploy.Root
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		files := slices.DeleteFunc(byDir[dir], func(file string) bool { return j.isRootFile[file] })
		if !declaring[dir] {
			continue
		}
		units, _ := plain.Read(j.tree, dir, files)
		for _, unit := range units {
			source := discover.Source{Kind: manifest.Manifests, Path: dir}
			for _, file := range unit.Files {
				source.Files = append(source.Files, tree.Join(j.tree.Dir, file))
				j.isRootFile[tree.Join(j.tree.Dir, file)] = true
			}
			if len(units) > 1 {
				source.Path = source.Files[0]
			}
			unit.Namespace = j.charts.Namespace
			roots = append(roots, &deploy.Root{Path: source.Path, Source: source, Units: []*manifest.Unit{unit}, Wanted: !j.indirect})
		}
	}
	return roots
}

// splitOffClusters takes the files of each directory that stands for a cluster out of their set of manifests, and renders them
// as a job of their own, which can then join that cluster's environment.
func (r *run) splitOffClusters(ctx context.Context, jobs []*job, roots []*deploy.Root) (added []*job) {
	for _, root := range roots {
		if !root.IsCluster || r.NoEnvironments {
			continue
		}
		inRoot := func(file string) bool { return slices.Contains(root.Source.Files, file) }
		var own *job
		for _, j := range jobs {
			if j.source.Kind != manifest.Manifests || j.deployed || j.indirect || !slices.ContainsFunc(j.source.Files, inRoot) {
				continue
			}
			if own == nil {
				own = &job{repository: j.repository, name: j.tree.Rel(root.Path), source: root.Source, root: root}
				own.source.Files = slices.DeleteFunc(slices.Clone(j.source.Files), func(file string) bool { return !inRoot(file) })
				own.render = func(ctx context.Context) ([]*manifest.Unit, []manifest.Skip) { return r.renderSource(ctx, own) }
				added = append(added, own)
			}
			j.source.Files = slices.DeleteFunc(slices.Clone(j.source.Files), inRoot)
			j.partlyDeployed, j.deployed = true, len(j.source.Files) == 0
		}
	}
	r.jobs = append(r.jobs, added...)
	r.perform(ctx, added)
	return added
}

// isSelected reports whether a job's units are wanted, were they to belong to no environment.
func (r *run) isSelected(j *job) bool {
	switch {
	case j.deployed || j.indirect:
		return false
	case r.Changed == nil && r.Environments == nil || j.source.Path == "":
		return true
	case j.source.ValuesFor != "" && j.deploy.IsNamed(r.Environments, j.source.ValuesFor):
		return true
	case j.source.Kind == manifest.Manifests:
		return r.changesManifests(j.source.Path)
	case j.source.Kind == manifest.Chart && slices.ContainsFunc(r.valuesFiles(), r.holdsChange):
		return true
	}
	return len(r.Changed) > 0 && j.deploy.MayRead(j.source, r.Changed)
}

// changesManifests reports whether a changed file may be, or may have been, one of the manifests under a path.
func (r *run) changesManifests(path string) bool {
	return slices.ContainsFunc(r.Changed, func(changed string) bool {
		return repo.Contains(changed, path) ||
			repo.Contains(path, changed) && (discover.IsManifestName(changed) || filepath.Ext(changed) == "")
	})
}

// joinEnvironment puts a root's own objects in the environment of the cluster that they are applied to.
func (j *job) joinEnvironment() {
	if j.root == nil || j.root.Environment == nil || j.deploy.NoEnvironments {
		return
	}
	j.leftOut = j.root.Environment.Omitted
	for _, unit := range j.units {
		unit.Environment, unit.ValuesFor = j.root.Environment.Name, ""
	}
}
