package catalog

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
)

// A Definition is what a rule says of itself, before any configuration.
type Definition struct {
	ID, Title string
	Custom
	// Rego is the file that holds a built-in rule's logic. It is empty for a rule that Go code reports.
	Rego string
}

// Custom is the part of a rule's metadata that OPA leaves to the application.
type Custom struct {
	Category string           `yaml:"category"`
	Severity finding.Severity `yaml:"severity"`
	// Preset is the smallest preset that has the rule.
	Preset Preset `yaml:"preset"`
	// Kinds and APIVersions limit the objects that the rule is given. Each that is empty allows all.
	Kinds       []string `yaml:"kinds"`
	APIVersions []string `yaml:"api-versions"`
	// Needs lets a built-in rule be passed over, uncompiled, where it can find nothing. One word of each list must be a
	// key somewhere in the object, a kind in its unit, INVENTORY if there is one, or VERSION if Kubernetes' is known.
	Needs [][]string `yaml:"needs"`
	// YieldsTo names the rules that report the same cause better. Where one of them does, this one is silent.
	YieldsTo []string `yaml:"yields-to"`
	// Parameters has the default of each parameter.
	Parameters map[string]any `yaml:"parameters"`
	// Precision and SecuritySeverity are as GitHub reads them in SARIF.
	Precision        string  `yaml:"precision"`
	SecuritySeverity float64 `yaml:"security-severity"`
	// KubeLinter names the checks of kube-linter that the rule stands for.
	KubeLinter []string `yaml:"kube-linter"`
}

// A Preset is a set of built-in rules that are on. Each holds the one before it.
type Preset string

// The presets.
const (
	None        Preset = "none"
	Recommended Preset = "recommended"
	Security    Preset = "security"
	All         Preset = "all"
)

var (
	presets    = []Preset{None, Recommended, Security, All}
	severities = []finding.Severity{finding.Error, finding.Warning, finding.Note}
	precisions = []string{"very-high", "high", "medium", "low"}
)

// Has reports whether p holds the rules of other.
func (p Preset) Has(other Preset) bool {
	return slices.Index(presets, p) >= slices.Index(presets, other)
}

// Validate says what is wrong with p, if it is no preset.
func (p Preset) Validate() error { return oneOf("preset", p, presets) }

// ValidateSeverity says what is wrong with s, if it is no severity.
func ValidateSeverity(s finding.Severity) error { return oneOf("severity", s, severities) }

// complete fills in what the rule's metadata leaves out, and checks the rest.
func (r *Definition) complete() error {
	if r.Preset == "" {
		r.Preset = Recommended
		// With these off, what was not linted would pass in silence.
		if r.Category == "rendering" || r.Category == "speclint" {
			r.Preset = None
		}
	}
	if r.Precision == "" {
		r.Precision = precisions[0]
	}
	if err := ValidateSeverity(r.Severity); err != nil {
		return err
	}
	if err := r.Preset.Validate(); err != nil {
		return err
	}
	return oneOf("precision", r.Precision, precisions)
}

func oneOf[T ~string](what string, value T, valid []T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	return fmt.Errorf("%s is %q; use %s", what, value, suggest.OneOf(valid))
}
