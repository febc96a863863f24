package config

import (
	"cmp"
	"fmt"
	"slices"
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
	Limits []string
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
