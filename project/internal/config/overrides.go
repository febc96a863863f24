package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/render"
)

// Overrides are what the command line lays over the file. Their inventory replaces every other, their lists add to the
// file's, and their single values win unless they are empty or nil.
type Overrides struct {
	// Rendering is not merged into the Config, because it must also win over the settings of each target and chart.
	Rendering Rendering

	Inventory, Exclude, ChartDirs, Policies, Data, PolicyNamespaces []string
	Preset, Baseline, FailOn                                        string
	CIValues, Combine, Strict, Environments                         *bool
	// Limits are written as NAME=VALUE.
	Limits      []string
	HelmVersion int
	CommandLine CommandLine
}

// CommandLine holds the settings for charts that only the command line gives.
type CommandLine struct {
	// These are in the syntax of Helm's flags of the same names.
	SetJSON, SetFile, SetLiteral []string
	Verify                       func(render.Verification)
}

// mapPaths replaces the paths in SetFile, which are written as key=path,key=path.
func (c *CommandLine) mapPaths(f func(string) string) {
	c.SetFile = slices.Clone(c.SetFile)
	for i := range c.SetFile {
		assignments := strings.Split(c.SetFile[i], ",")
		for j, assignment := range assignments {
			if key, path, ok := strings.Cut(assignment, "="); ok {
				assignments[j] = key + "=" + f(path)
			}
		}
		c.SetFile[i] = strings.Join(assignments, ",")
	}
}

// Load reads a file as the function Load does, and lays the overrides over it.
func (o *Overrides) Load(dir, file string) (*Config, error) {
	c, err := Load(dir, file)
	if err != nil {
		return nil, err
	}
	if len(o.Inventory) > 0 {
		c.Inventory = slices.Clone(o.Inventory)
		for i := range c.Targets {
			c.Targets[i].Inventory = nil
		}
	}
	c.Exclude = append(c.Exclude, o.Exclude...)
	c.ChartDirs = append(c.ChartDirs, o.ChartDirs...)
	c.Policies = append(c.Policies, o.Policies...)
	c.Data = append(c.Data, o.Data...)
	c.PolicyNamespaces = append(c.PolicyNamespaces, o.PolicyNamespaces...)
	c.CIValues = *cmp.Or(o.CIValues, &c.CIValues)
	c.Combine = *cmp.Or(o.Combine, &c.Combine)
	c.Strict = *cmp.Or(o.Strict, &c.Strict)
	c.Environments = cmp.Or(o.Environments, c.Environments)
	c.HelmVersion, c.CommandLine = cmp.Or(o.HelmVersion, c.HelmVersion), o.CommandLine
	c.Baseline = cmp.Or(o.Baseline, c.Baseline)
	if o.Preset != "" {
		if err := c.Preset.UnmarshalText([]byte(o.Preset)); err != nil {
			return nil, fmt.Errorf("--preset is %q; %w", o.Preset, err)
		}
	}
	if err := c.FailOn.UnmarshalText([]byte(cmp.Or(o.FailOn, string(c.FailOn), "error"))); err != nil {
		return nil, fmt.Errorf("--fail-on is %q; %w", o.FailOn, err)
	}
	for _, limit := range o.Limits {
		if err := c.Limits.Set(limit); err != nil {
			return nil, fmt.Errorf("--limit %s: %w", limit, err)
		}
	}
	return c, nil
}
