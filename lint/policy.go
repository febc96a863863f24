package lint

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/languages"
	"github.com/speclint/speclint/render/manifest"
)

// The presets. Each has the rules of the one before it.
const (
	PresetNone        = "none"
	PresetRecommended = "recommended"
	PresetSecurity    = "security"
	PresetAll         = "all"
)

// The values of Rule.Precision.
const (
	PrecisionVeryHigh = "very-high"
	PrecisionHigh     = "high"
	PrecisionMedium   = "medium"
	PrecisionLow      = "low"
)

// PolicyOptions say which rules to run. The zero value runs the recommended ones.
type PolicyOptions struct {
	// Dir is the working directory. Paths and Data are relative to it.
	Dir string
	// Paths are files and directories of users' policies: native rules, conftest policies, and Gatekeeper templates
	// with their constraints.
	Paths []string
	// Data are YAML and JSON files, or directories of them, that policies read under data.
	Data []string
	// Namespaces are the conftest packages to run, or "*" for all. With none, main is run, or all if there is no main.
	Namespaces []string
	// Combine gives conftest policies one input for each chart, kustomization and target, and one for all plain manifests.
	Combine bool
	// Preset is one of the presets. Empty is PresetRecommended.
	Preset string
	// Rules configures single rules, by ID.
	Rules map[string]RuleSetting
	// Limits bound each file of policies and data.
	Limits manifest.Limits
	// Timeout bounds the rules of one unit, or one test. Zero is a minute.
	Timeout time.Duration
}

// A RuleSetting configures one rule. Unless it is Off it turns the rule on, whatever the preset.
type RuleSetting struct {
	Off bool
	// Severity, if set, is that of all the rule's findings.
	Severity finding.Severity
	// Parameters replace the defaults of the same name.
	Parameters map[string]any
	// At is where the setting is written, for errors.
	At manifest.Span
}

func (o PolicyOptions) internal() policy.Options {
	settings := make(map[string]catalog.Setting, len(o.Rules))
	for id, setting := range o.Rules {
		settings[id] = catalog.Setting(setting)
	}
	return policy.Options{
		Dir: o.Dir, Paths: o.Paths, Data: o.Data, Namespaces: o.Namespaces, Combine: o.Combine,
		Preset: catalog.Preset(o.Preset), Rules: settings, Limits: yamlfile.Limits(o.Limits), Timeout: o.Timeout,
	}
}

// Policies are the built-in rules and users' own, ready to run. They are safe for concurrent use.
type Policies struct{ engine *policy.Engine }

// LoadPolicies reads and compiles users' policies; an error names the file and line. The built-in rules go on
// compiling in the background, so call it before rendering.
func LoadPolicies(ctx context.Context, opts PolicyOptions) (*Policies, error) {
	engine, err := languages.Load(ctx, opts.internal())
	if err != nil {
		return nil, err
	}
	return &Policies{engine}, nil
}

// A Rule is an entry of the catalogue, as it is configured.
type Rule struct {
	ID       string           `json:"id"`
	Title    string           `json:"title"`
	Category string           `json:"category"`
	Severity finding.Severity `json:"severity"`
	Enabled  bool             `json:"enabled"`
	// Preset is the smallest preset that has the rule: none, recommended, security or all.
	Preset string `json:"preset"`
	// Kinds are those that the rule's Rego is given, if it is limited to some.
	Kinds      []string       `json:"kinds,omitempty"`
	Parameters map[string]any `json:"parameters,omitempty"`
	// Precision and SecuritySeverity are as GitHub reads them in SARIF. Only security rules have the latter.
	Precision        string  `json:"precision"`
	SecuritySeverity float64 `json:"securitySeverity,omitempty"`
	// KubeLinter names the checks of kube-linter that the rule stands for.
	KubeLinter []string `json:"kubeLinter,omitempty"`
	// YieldsTo names the rules that report the same cause better. Where one of them does, this one is silent.
	YieldsTo []string `json:"yieldsTo,omitempty"`
	// Source is where a user's rule is defined. It is zero for a built-in one.
	Source manifest.Span `json:"source,omitzero"`
}

func ruleOf(r catalog.Rule) Rule {
	return Rule{
		ID: r.ID, Title: r.Title, Category: r.Category, Severity: r.Severity, Enabled: r.Enabled, Preset: string(r.Preset),
		Kinds: slices.Clone(r.Kinds), Parameters: maps.Clone(r.Parameters), Precision: r.Precision,
		SecuritySeverity: r.SecuritySeverity, KubeLinter: slices.Clone(r.KubeLinter), YieldsTo: slices.Clone(r.YieldsTo),
		Source: r.Source,
	}
}

// Rules returns every rule, on or off, in order of ID.
func (p *Policies) Rules() []Rule {
	var rules []Rule
	for _, r := range p.engine.Catalog.Rules() {
		rules = append(rules, ruleOf(r))
	}
	return rules
}

// An Explanation is a rule's page.
type Explanation struct {
	Rule
	// Text is Markdown with no heading: what breaks, and how to fix it.
	Text string `json:"text"`
	// Bad is YAML that has the finding, on the lines marked "# want", and Good is the same put right. Not every rule has them.
	Bad  string `json:"bad,omitempty"`
	Good string `json:"good,omitempty"`
}

// Explain returns a rule's page. The error for an unknown ID names the nearest.
func (p *Policies) Explain(id string) (Explanation, error) {
	r, ok := p.engine.Catalog.Rule(id)
	switch {
	case !ok:
		return Explanation{}, p.engine.Catalog.UnknownRule(id)
	case r.Source.File != "":
		return Explanation{Rule: ruleOf(r), Text: r.Description}, nil
	}
	return Explanation{
		Rule: ruleOf(r), Text: catalog.File(id, "README.md"), Bad: catalog.File(id, "bad.yaml"), Good: catalog.File(id, "good.yaml"),
	}, nil
}

// A TestReport is what TestPolicies found.
type TestReport struct {
	Version int          `json:"version"`
	Tests   []TestResult `json:"tests"`
	Passed  int          `json:"passed"`
	Failed  int          `json:"failed"`
	Skipped int          `json:"skipped"`
}

// A TestResult is the outcome of one Rego test.
type TestResult struct {
	Package string `json:"package"`
	Name    string `json:"name"`
	// Span is the expression that failed, or else the test.
	manifest.Span
	// Failure says why the test failed. It is empty for one that passed or was skipped.
	Failure string `json:"failure,omitempty"`
	// Skipped marks a test whose name starts with todo_.
	Skipped bool `json:"skipped,omitempty"`
	// Output is what the test printed, a line each.
	Output []string `json:"output,omitempty"`
}

// TestPolicies runs the Rego tests under opts.Paths. It is an error if there are none.
func TestPolicies(ctx context.Context, opts PolicyOptions) (*TestReport, error) {
	results, err := languages.Test(ctx, opts.internal())
	if err != nil {
		return nil, err
	}
	report := &TestReport{Version: reportVersion}
	for _, r := range results {
		report.Tests = append(report.Tests, TestResult{
			Package: r.Package, Name: r.Name, Span: r.At, Failure: r.Failure, Skipped: r.Skipped, Output: r.Output,
		})
		switch {
		case r.Skipped:
			report.Skipped++
		case r.Failure != "":
			report.Failed++
		default:
			report.Passed++
		}
	}
	return report, nil
}
