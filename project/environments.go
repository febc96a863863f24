package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project/internal/config"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// A group is a lint.Target in the making: the units that go to one cluster, from however many renderings.
type group struct {
	target lint.Target
	// configured is the target of the configuration that gives the group its inventory. It is nil if none does.
	configured *config.Target
	// releases says of each release whether it was checked.
	releases map[string]bool
	// files are what was read to find the releases. The units list their own files.
	files []string
	// environments are the names that rendering has for it.
	environments []string
	unchecked    []render.Release
}

// groups gathers rendered units by the cluster that they go to.
type groups struct {
	config *config.Config
	list   []*group
	// found has the names of all environments that were found, known has their aliases too, and bound has the names of the
	// targets that fit one. All include what was not selected for rendering.
	found, known, bound map[string]bool
}

func newGroups(c *config.Config) *groups {
	return &groups{config: c, found: map[string]bool{}, known: map[string]bool{}, bound: map[string]bool{}}
}

// named returns the group of a name, which it adds if there is none yet.
func (g *groups) named(name string, configured *config.Target) *group {
	if i := slices.IndexFunc(g.list, func(known *group) bool { return known.target.Name == name }); i >= 0 {
		return g.list[i]
	}
	added := &group{target: lint.Target{Name: name}, configured: configured, releases: map[string]bool{}}
	if configured != nil && configured.Name != name {
		added.target.Aliases = []string{configured.Name}
	}
	g.list = append(g.list, added)
	return added
}

// targetFor returns the configured target that fits an environment by any of its names, or nil. The target that has
// the first of the names wins; otherwise the first in the file does.
func (g *groups) targetFor(names ...string) *config.Target {
	targets := g.config.Targets
	i := slices.IndexFunc(targets, func(t config.Target) bool { return t.Name == names[0] })
	if i < 0 {
		i = slices.IndexFunc(targets, func(t config.Target) bool { return render.Cluster{Name: t.Name, Match: t.Match}.Fits(names...) })
	}
	if i < 0 {
		return nil
	}
	g.bound[targets[i].Name] = true
	return &targets[i]
}

// nameOf returns what reports call an environment. That is its own name, unless it is known only by a server's URL and that
// is the one URL which its target lists: the two are then one cluster. Environments that share a target stay apart otherwise.
func nameOf(environment render.Environment, target *config.Target) string {
	if target == nil {
		return environment.Name
	}
	urls := slices.DeleteFunc(slices.Clone(target.Match), func(match string) bool { return !strings.Contains(match, "://") })
	if slices.Equal(urls, []string{environment.Name}) {
		return target.Name
	}
	return environment.Name
}

// add sorts the units of one rendering into groups. It returns those that belong to none.
//
// owner is the target whose paths were rendered, or nil. It takes in all that they deploy. If they deploy to several clusters,
// each is an environment of its own, which has the owner's inventory unless another target fits it.
func (g *groups) add(found *render.Result, owner *config.Target) (alone []*manifest.Unit) {
	byEnvironment := map[string]*group{}
	for _, environment := range found.Environments {
		name, target := g.place(environment, owner, len(found.Environments) == 1)
		g.found[name] = true
		for _, alias := range append([]string{name, environment.Name}, environment.Aliases...) {
			g.known[alias] = true
		}
		if environment.Omitted {
			continue
		}
		into := g.named(name, target)
		into.addEnvironment(environment)
		byEnvironment[environment.Name] = into
	}
	earlier := map[*group]int{}
	for _, known := range g.list {
		earlier[known] = len(known.target.Units)
	}
	for _, unit := range found.Units {
		into := byEnvironment[unit.Environment]
		switch {
		case into != nil:
		case owner != nil:
			into = g.named(owner.Name, owner)
		case unit.ValuesFor != "":
			into = g.forValues(unit.ValuesFor)
		}
		if into == nil {
			alone = append(alone, unit)
			continue
		}
		// A release can be reached both from a target's paths and from a root outside them.
		if owner != nil || !slices.ContainsFunc(into.target.Units[:earlier[into]], sameReleaseAs(unit)) {
			into.target.Units = append(into.target.Units, unit)
		}
	}
	return alone
}

func sameReleaseAs(unit *manifest.Unit) func(*manifest.Unit) bool {
	return func(other *manifest.Unit) bool {
		return unit.Release != "" && other.Release == unit.Release && other.Source == unit.Source && other.Namespace == unit.Namespace
	}
}

// place returns the name of an environment's group, and the target that gives it an inventory.
func (g *groups) place(environment render.Environment, owner *config.Target, isOnly bool) (string, *config.Target) {
	if owner != nil && isOnly && !environment.Unknown {
		return owner.Name, owner
	}
	target := g.targetFor(append([]string{environment.Name}, environment.Aliases...)...)
	name := nameOf(environment, target)
	if owner == nil {
		return name, target
	}
	// Two targets may render the same paths with different values, and their environments must not merge.
	if name != owner.Name && len(g.config.TargetsWithSources()) > 1 {
		name = owner.Name + "/" + name
	}
	return name, cmp.Or(target, owner)
}

// forValues returns the group for a chart that is rendered with values-NAME.yaml, or nil if no target fits that name.
func (g *groups) forValues(name string) *group {
	target := g.targetFor(name)
	if target == nil {
		return nil
	}
	g.found[name] = true
	return g.named(name, target)
}

func (g *group) addEnvironment(environment render.Environment) {
	g.target.Separate = g.target.Separate || environment.Unknown
	g.environments = append(g.environments, environment.Name)
	g.files = append(g.files, environment.Files...)
	for _, name := range append([]string{environment.Name}, environment.Aliases...) {
		if name != g.target.Name && !slices.Contains(g.target.Aliases, name) {
			g.target.Aliases = append(g.target.Aliases, name)
		}
	}
	for _, release := range environment.Releases {
		if !release.Checked {
			g.unchecked = append(g.unchecked, release)
		}
		checked, known := g.releases[release.Name]
		g.releases[release.Name] = release.Checked && (checked || !known)
	}
}

// answersTo reports whether --target chooses the group by one of names.
func (g *group) answersTo(names []string) bool {
	return slices.Contains(names, g.target.Name) || slices.ContainsFunc(g.target.Aliases, func(alias string) bool {
		return slices.Contains(names, alias)
	})
}

// addGroups gives each group its inventory, and adds it to result.
func (l *loader) addGroups(ctx context.Context, list []*group, result *Rendered) error {
	result.targetFiles = map[string]targetFiles{}
	for _, g := range list {
		files := targetFiles{inventory: l.config.Inventory, declarations: g.files, environments: g.environments, unchecked: g.unchecked}
		if g.configured != nil {
			files.inventory = l.config.InventoryOf(g.configured.Name)
		}
		inventory, err := l.inventory(ctx, files.inventory)
		if err != nil {
			return err
		}
		g.target.Inventory, g.target.Releases = inventory, len(g.releases)
		for _, checked := range g.releases {
			if checked {
				g.target.Checked++
			}
		}
		result.Targets = append(result.Targets, g.target)
		result.targetFiles[g.target.Name] = files
	}
	return nil
}

// clusters describes targets to rendering: they are the clusters that an ApplicationSet sees, and they give the environments
// that they fit a Kubernetes version.
func (l *loader) clusters(ctx context.Context, targets []config.Target) ([]render.Cluster, error) {
	var clusters []render.Cluster
	for _, target := range targets {
		settings := l.config.Under(target.Rendering).Under(l.rendering)
		cluster := render.Cluster{
			Name: target.Name, Match: target.Match, Labels: target.Labels,
			KubeVersion: settings.KubeVersion, APIVersions: target.APIVersions,
		}
		if cluster.KubeVersion == "" && l.mayChoose(cluster) {
			inventory, err := l.inventory(ctx, l.config.InventoryOf(target.Name))
			if err != nil {
				return nil, err
			}
			if inventory != nil {
				cluster.KubeVersion = inventory.Kubernetes()
			}
		}
		clusters = append(clusters, cluster)
	}
	return clusters, nil
}

// mayChoose reports whether --target can choose an environment of a cluster. If not, its inventory is not read: a job of CI
// may have only the inventory of the target that it checks.
func (l *loader) mayChoose(cluster render.Cluster) bool {
	chosen := l.project.opts.Targets
	files := l.config.InventoryOf(cluster.Name)
	return len(chosen) == 0 || slices.ContainsFunc(chosen, func(name string) bool {
		// The cluster may fit an environment by another name than the one that was chosen, which only rendering will tell.
		mayBeAlias := !slices.Contains(l.config.TargetNames(), name) && len(l.present(files)) == len(files)
		return cluster.Fits(name) || mayBeAlias
	})
}
