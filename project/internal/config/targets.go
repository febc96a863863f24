package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/speclint/speclint/internal/suggest"
)

// A Target gives environments their cluster. With paths or charts, it is an environment itself.
type Target struct {
	Name      string `json:"name" required:"true" doc:"What reports and --target call it. It fits the environment of the same name."`
	Inventory Paths  `json:"inventory" doc:"Its cluster, in place of the one at the top of the file."`

	Match  Strings           `json:"match" doc:"Patterns for the names or server URLs of further environments that it fits."`
	Labels map[string]string `json:"labels" doc:"The labels that an ApplicationSet's cluster generator selects on."`

	Paths Paths `json:"paths" doc:"The charts, kustomizations and manifests that are installed in it."`
	Rendering
	Charts []Chart `json:"charts" doc:"Charts that are installed in it with settings of their own."`
}

// A Chart is one release in a target.
type Chart struct {
	Path string `json:"path" required:"true" doc:"The chart's directory or archive."`
	Rendering
}

// A Source says where another Git repository is checked out.
type Source struct {
	URL  string `json:"url" required:"true" doc:"The repository, as Applications and GitRepositories name it."`
	Path string `json:"path" required:"true" doc:"The directory of its checkout."`
}

// Sources returns all the paths that a target is made from.
func (t *Target) Sources() []string {
	paths := slices.Clone(t.Paths)
	for _, chart := range t.Charts {
		paths = append(paths, chart.Path)
	}
	return paths
}

// ValuesFiles returns the values files of a target and of its charts.
func (t *Target) ValuesFiles() []string {
	files := slices.Clone(t.Values)
	for _, chart := range t.Charts {
		files = append(files, chart.Values...)
	}
	return files
}

// TargetsWithSources returns the targets that have paths or charts. The others only describe environments that are found.
func (c *Config) TargetsWithSources() []*Target {
	var targets []*Target
	for i := range c.Targets {
		if len(c.Targets[i].Sources()) > 0 {
			targets = append(targets, &c.Targets[i])
		}
	}
	return targets
}

// TargetNames returns the names of all targets, in the file's order.
func (c *Config) TargetNames() []string {
	var names []string
	for _, target := range c.Targets {
		names = append(names, target.Name)
	}
	return names
}

// HasOwnInventory reports whether there is a target of this name that names an inventory.
func (c *Config) HasOwnInventory(target string) bool {
	i := slices.Index(c.TargetNames(), target)
	return i >= 0 && len(c.Targets[i].Inventory) > 0
}

// InventoryOf returns the files that describe a target's cluster.
func (c *Config) InventoryOf(target string) []string {
	if c.HasOwnInventory(target) {
		return c.Targets[slices.Index(c.TargetNames(), target)].Inventory
	}
	return c.Inventory
}

// FollowsEnvironments reports whether Argo CD, Flux and helmfile files are followed to what they deploy.
func (c *Config) FollowsEnvironments() bool { return c.Environments == nil || *c.Environments }

// SourcePaths returns the checkouts of other repositories.
func (c *Config) SourcePaths() []string {
	var paths []string
	for _, source := range c.Sources {
		paths = append(paths, source.Path)
	}
	return paths
}

// RenderedPaths returns the values files and the targets' paths.
func (c *Config) RenderedPaths() []string {
	paths := slices.Clone(c.Values)
	for _, target := range c.Targets {
		paths = slices.Concat(paths, target.Sources(), target.ValuesFiles())
	}
	return paths
}

func (c *Config) checkTargets() error {
	for i, target := range c.Targets {
		n := c.index("targets", i)
		switch key := target.chartOnlyKey(); {
		case target.Name == "":
			return c.fault("this target has no name", "targets", n)
		case slices.Index(c.TargetNames(), target.Name) < i:
			return c.fault(fmt.Sprintf("there is already a target named %q", target.Name), "targets", n, "name")
		case len(target.Sources()) == 0 && key != "":
			cause := fmt.Sprintf("%s is for a target's paths or charts, and %q has none; an environment's releases have their own",
				key, target.Name)
			return c.fault(cause, "targets", n, key)
		}
		if j := slices.IndexFunc(target.Charts, func(chart Chart) bool { return chart.Path == "" }); j >= 0 {
			return c.fault("this chart has no path", "targets", n, "charts", strconv.Itoa(j))
		}
		if j := slices.IndexFunc(target.Match, func(pattern string) bool { return !doublestar.ValidatePattern(pattern) }); j >= 0 {
			return c.fault(fmt.Sprintf("%q is not a valid pattern", target.Match[j]), "targets", n, "match", strconv.Itoa(j))
		}
	}
	return nil
}

// chartOnlyKey returns the first of the target's keys that would have no effect on an environment's releases, or "".
func (t *Target) chartOnlyKey() string {
	switch {
	case len(t.Values) > 0:
		return "values"
	case len(t.Set) > 0:
		return "set"
	case len(t.SetString) > 0:
		return "set-string"
	case t.Namespace != "":
		return "namespace"
	case t.Release != "":
		return "release"
	}
	return ""
}

func (c *Config) checkSources() error {
	for i, source := range c.Sources {
		n := c.index("sources", i)
		switch {
		case source.URL == "" || source.Path == "":
			return c.fault("a source needs a url and a path", "sources", n)
		case slices.ContainsFunc(c.Sources[:i], func(other Source) bool { return other.URL == source.URL }):
			return c.fault("there is already a source with this url", "sources", n, "url")
		}
	}
	return nil
}

// CheckIgnoredTargets returns an error for an ignore whose target fits no target, environment or alias of one.
func (c *Config) CheckIgnoredTargets(environments, aliases []string) error {
	for i, ignore := range c.Ignore {
		matches := func(name string) bool { return doublestar.MatchUnvalidated(ignore.Target, name) }
		if ignore.Target != "" && !slices.ContainsFunc(slices.Concat(c.TargetNames(), environments, aliases), matches) {
			cause := fmt.Sprintf("target is %q; %s", ignore.Target, c.TargetChoices(environments))
			return c.fault(cause, "ignore", c.index("ignore", i), "target")
		}
	}
	return nil
}

// TargetChoices ends an error about an unknown target, by listing the targets and the environments that were found.
func (c *Config) TargetChoices(environments []string) string {
	names := c.TargetNames()
	for _, name := range environments {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return "no targets are configured in " + Name + ", and no environments were found"
	}
	return "use " + suggest.OneOf(names)
}

// UnboundTarget returns the error for a target that has no paths and fits none of the environments that were found.
func (c *Config) UnboundTarget(name string, environments []string) error {
	cause := fmt.Sprintf("target %q has nothing to lint, since it fits no environment; give it paths or charts", name)
	if len(environments) > 0 {
		cause += ", or a match for one of: " + strings.Join(environments, ", ")
	}
	return c.fault(cause, "targets", c.index("targets", slices.Index(c.TargetNames(), name)))
}
