// Package catalog knows every rule, built in or a user's: what it says of itself, and how it is configured.
// It runs none of them.
package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Rule is a rule as it is configured.
type Rule struct {
	Definition
	Enabled bool
	// SeveritySet means that Severity comes from configuration, and so applies to every finding of the rule.
	SeveritySet bool
	// Source is where a user's rule is defined, and Description what it says of itself there.
	Source      manifest.Span
	Description string
}

// A Catalog holds the rules of one run. Once Configure has returned it is safe for concurrent use.
type Catalog struct {
	rules map[string]*Rule
}

// New returns a catalog of the built-in rules, with those of the preset turned on. An empty preset is Recommended.
func New(preset Preset) (*Catalog, error) {
	preset = cmp.Or(preset, Recommended)
	if err := preset.Validate(); err != nil {
		return nil, err
	}
	definitions, err := Builtin()
	if err != nil {
		return nil, err
	}
	c := &Catalog{rules: make(map[string]*Rule, len(definitions))}
	for _, definition := range definitions {
		c.rules[definition.ID] = &Rule{Definition: definition, Enabled: preset.Has(definition.Preset)}
	}
	return c, nil
}

// Define adds a user's rule, which is on. The catalog keeps the pointer, so Configure changes the caller's rule too.
func (c *Catalog) Define(r *Rule) error {
	if other, taken := c.rules[r.ID]; taken {
		if other.Source.File == "" {
			return fault.ErrorAt(r.Source, "%s is the ID of a built-in rule; give this one another", r.ID)
		}
		return fault.ErrorAt(r.Source, "rule %s is already defined at %s", r.ID, other.Source.Position())
	}
	r.Title = cmp.Or(r.Title, r.ID)
	r.Category = cmp.Or(r.Category, "policy")
	r.Severity = cmp.Or(r.Severity, finding.Error)
	r.Preset, r.Enabled = None, true
	if err := r.complete(); err != nil {
		return fault.ErrorAt(r.Source, "%w", err)
	}
	c.rules[r.ID] = r
	return nil
}

// Rule returns the rule with the given ID.
func (c *Catalog) Rule(id string) (Rule, bool) {
	r, ok := c.rules[id]
	if !ok {
		return Rule{}, false
	}
	return *r, true
}

// Rules returns every rule, on or off, in order of ID.
func (c *Catalog) Rules() []Rule {
	all := make([]Rule, 0, len(c.rules))
	for _, id := range c.ids() {
		all = append(all, *c.rules[id])
	}
	return all
}

func (c *Catalog) ids() []string { return slices.Sorted(maps.Keys(c.rules)) }
