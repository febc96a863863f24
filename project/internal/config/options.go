package config

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// A Rule is the long form of a rule's setting. The short form is the severity alone.
type Rule struct {
	Severity   Severity       `json:"severity" doc:"The severity of the rule's findings; on keeps its own."`
	Parameters map[string]any `json:"parameters" doc:"Parameters, as speclint explain lists them."`
}

func (c *Config) readRules() error {
	c.settings = map[string]lint.RuleSetting{}
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		var rule Rule
		switch node := c.Rules[id]; {
		case node == nil:
			return c.fault("rules."+id+" is empty; use error, warning, note, on or off", "rules", id)
		case node.Kind == yaml.MappingNode:
			if err := c.document.At("rules", id).Decode(&rule); err != nil {
				return err
			}
		default:
			if err := rule.Severity.UnmarshalText([]byte(node.Value)); err != nil {
				return c.fault(fmt.Sprintf("rules.%s is %q; %v", id, node.Value, err), "rules", id)
			}
		}
		at := c.document.LocateKey("rules", id)
		setting := lint.RuleSetting{Off: rule.Severity == Off, Parameters: rule.Parameters, At: manifest.Span(at)}
		if rule.Severity != On && rule.Severity != Off {
			setting.Severity = finding.Severity(rule.Severity)
		}
		c.settings[id] = setting
	}
	return nil
}

// PolicyOptions returns the rules to run in the working directory dir.
func (c *Config) PolicyOptions(dir string) lint.PolicyOptions {
	return lint.PolicyOptions{
		Dir: dir, Paths: c.Policies, Data: c.Data, Namespaces: c.PolicyNamespaces, Combine: c.Combine,
		Preset: string(c.Preset), Rules: c.settings, Limits: c.Limits.reading(c.Limits.FileSize), Timeout: c.Limits.PolicyTime,
	}
}

// RenderOptions returns how to render with the given settings in the working directory dir.
func (c *Config) RenderOptions(dir string, r Rendering) render.Options {
	l := c.Limits
	var sources []render.Source
	for _, source := range c.Sources {
		sources = append(sources, render.Source{URL: source.URL, Path: source.Path})
	}
	return render.Options{
		Dir: dir, Values: r.Values, Set: r.Set, SetString: r.SetString, Namespace: r.Namespace, Release: r.Release,
		KubeVersion: r.KubeVersion, APIVersions: r.APIVersions, ChartDirs: c.ChartDirs,
		SetJSON: c.CommandLine.SetJSON, SetFile: c.CommandLine.SetFile, SetLiteral: c.CommandLine.SetLiteral,
		HelmVersion: c.HelmVersion, Verify: c.CommandLine.Verify,
		Sources: sources, NoEnvironments: !c.FollowsEnvironments(),
		Limits: render.Limits{
			Limits: l.reading(l.FileSize), ChartBytes: int64(l.ChartSize), OutputBytes: int64(l.RenderSize), Time: l.RenderTime,
		},
	}
}

// InventoryOptions returns how to read an inventory in the working directory dir.
func (c *Config) InventoryOptions(dir string) lint.InventoryOptions {
	return lint.InventoryOptions{Dir: dir, Limits: c.Limits.reading(c.Limits.InventorySize), MaxNodes: int(c.Limits.Nodes)}
}

func (l Limits) reading(file Size) manifest.Limits {
	return manifest.Limits{
		FileBytes: int64(file), DocumentBytes: int64(l.DocumentSize), DocumentNodes: int(l.DocumentNodes), Depth: int(l.Nesting),
	}
}

// ReadingLimits returns the limits on one source file.
func (c *Config) ReadingLimits() manifest.Limits { return c.Limits.reading(c.Limits.FileSize) }

// FileLimit returns the size of the largest source file that may be read.
func (c *Config) FileLimit() int64 {
	return yamlfile.Limits{FileBytes: int64(c.Limits.FileSize)}.OrDefaults().FileBytes
}

// MappedKinds returns the custom resources to check as workloads.
func (c *Config) MappedKinds() []lint.CustomKind {
	kinds := make([]lint.CustomKind, len(c.Kinds))
	for i, k := range c.Kinds {
		path := []string{"kinds", c.index("kinds", i)}
		kinds[i] = lint.CustomKind{
			Group: k.Group, Kind: k.Kind, Like: k.Like, Replicas: k.Replicas, Template: k.Template, Labels: k.Labels,
			Resources: k.Resources, Fields: k.Fields, Entry: yamlfile.Lookup(c.document.Root, path...),
			At: manifest.Span(c.document.Locate(path...)),
		}
	}
	return kinds
}

// Inputs returns the files and directories that affect every finding, and are not themselves linted.
func (c *Config) Inputs() []string {
	paths := slices.Concat([]string{c.File, c.Baseline}, c.Inventory, c.Policies, c.Data, c.CRDs)
	for _, target := range c.Targets {
		paths = append(paths, target.Inventory...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || path == "-" || IsURL(path) })
}

// Ignores returns the file's ignores. prefix is the path from the repository's root to the working directory.
func (c *Config) Ignores(prefix string) []lint.Ignore {
	// In a configuration file outside the repository, which several may share, paths start from the repository's root.
	home := path.Join(prefix, path.Dir(filepath.ToSlash(c.File)))
	if !filepath.IsLocal(home) || filepath.IsAbs(c.File) {
		home = "."
	}
	ignores := make([]lint.Ignore, len(c.Ignore))
	for i, entry := range c.Ignore {
		ignores[i] = lint.Ignore{
			Rules: entry.Rules, Kind: entry.Kind, Namespace: entry.Namespace, Name: entry.Name, Target: entry.Target,
			Container: entry.Container, At: manifest.Span(c.document.Locate("ignore", c.index("ignore", i))),
		}
		if entry.Path != "" {
			ignores[i].Path = path.Join(home, entry.Path)
		}
	}
	return ignores
}
