package catalog

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Setting configures one rule. Unless it is Off, it turns the rule on.
type Setting struct {
	Off        bool
	Severity   finding.Severity
	Parameters map[string]any
	At         manifest.Span
}

// Configure applies settings, which are by rule ID. Users' rules must have been defined by then.
func (c *Catalog) Configure(settings map[string]Setting) error {
	for _, id := range slices.Sorted(maps.Keys(settings)) {
		setting := settings[id]
		r, ok := c.rules[id]
		if !ok {
			return fault.ErrorAt(setting.At, "%w", c.UnknownRule(id))
		}
		if err := r.apply(setting); err != nil {
			return fault.ErrorAt(setting.At, "rule %s: %w", id, err)
		}
	}
	return nil
}

// UnknownRule returns the error for an ID that no rule has, with the one that was probably meant.
func (c *Catalog) UnknownRule(id string) error {
	ours := slices.DeleteFunc(c.ids(), func(ours string) bool { return !slices.Contains(c.rules[ours].KubeLinter, id) })
	if len(ours) > 0 {
		return fmt.Errorf("there is no rule %q; that check of kube-linter is %s here", id, strings.Join(ours, " and "))
	}
	if nearest, ok := suggest.Nearest(id, c.ids()); ok {
		return fmt.Errorf("there is no rule %q; did you mean %s?", id, nearest)
	}
	return fmt.Errorf("there is no rule %q; `speclint rules` lists them", id)
}

func (r *Rule) apply(s Setting) error {
	r.Enabled = !s.Off
	if s.Severity != "" {
		if err := ValidateSeverity(s.Severity); err != nil {
			return err
		}
		r.Severity, r.SeveritySet = s.Severity, true
	}
	r.Parameters = maps.Clone(r.Parameters) // the catalogue's are shared
	for _, name := range slices.Sorted(maps.Keys(s.Parameters)) {
		if err := r.setParameter(name, s.Parameters[name]); err != nil {
			return err
		}
	}
	return nil
}

// setParameter holds a value to the type of the default, since Rego would pass over a mistyped one in silence.
func (r *Rule) setParameter(name string, value any) error {
	standard, ok := r.Parameters[name]
	switch {
	case len(r.Parameters) == 0:
		return fmt.Errorf("there is no parameter %q; the rule takes none", name)
	case !ok:
		return fmt.Errorf("there is no parameter %q; use %s", name, strings.Join(slices.Sorted(maps.Keys(r.Parameters)), " or "))
	}
	got, want := jsonType(value), jsonType(standard)
	if got == notJSON && standard == nil {
		return fmt.Errorf("parameter %s is %s", name, got)
	}
	if got != want && standard != nil {
		return fmt.Errorf("parameter %s is %s; it must be %s", name, got, want)
	}
	r.Parameters[name] = value
	return nil
}

// jsonType names the type that a value has in JSON, as a person would.
func jsonType(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return notJSON
	}
	switch text[0] {
	case 'n':
		return "empty"
	case '[':
		return "a list"
	case '{':
		return "a mapping"
	case '"':
		return "a string"
	case 't', 'f':
		return "a boolean"
	}
	return "a number"
}

const notJSON = "not JSON"
