// Package gatekeeper runs Gatekeeper's constraints, as its admission webhook would when each object is created.
package gatekeeper

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
	"github.com/speclint/speclint/render/manifest"
)

// A Language holds the constraints.
type Language struct {
	constraints []*constraint
}

// A constraint applies a template to the objects that it matches.
type constraint struct {
	*catalog.Rule
	template *template
	match    *match
	// parameters is an empty object unless hasParameters is set.
	parameters    *ast.Term
	hasParameters bool
}

// Load compiles the templates among the loader's sources, and defines a rule for each constraint.
func Load(loader *policy.Loader) (*Language, error) {
	l := &Language{}
	if err := l.load(loader); err != nil {
		return nil, err
	}
	slices.SortFunc(l.constraints, func(a, b *constraint) int { return cmp.Compare(a.ID, b.ID) })
	return l, nil
}

func (l *Language) load(loader *policy.Loader) error {
	documents := loader.Sources.Gatekeeper
	var templates []*template
	for _, d := range documents {
		if policy.GroupOf(d) == policy.TemplateGroup {
			templates = append(templates, &template{Document: d})
		}
	}
	if err := errors.Join(parallel.Map(templates, (*template).compile)...); err != nil {
		return err
	}
	byKind := map[string]*template{}
	for _, t := range templates {
		if other := byKind[t.kind()]; other != nil {
			return fault.ErrorAt(policy.NameSpan(t.Document),
				"a template for %s is already defined at %s", t.kind(), policy.NameSpan(other.Document).Position())
		}
		byKind[t.kind()] = t
	}
	for _, d := range documents {
		if policy.GroupOf(d) == policy.ConstraintGroup {
			if err := l.addConstraint(loader, d, byKind[yamlfile.String(d.Root, "kind")]); err != nil {
				return err
			}
		}
	}
	for _, t := range templates {
		if !t.hasCode() {
			loader.NotRun("", policy.NameSpan(t.Document),
				"the template for %s is not run: it has neither Rego nor CEL", t.kind())
		} else if !t.used {
			loader.NotRun(finding.Note, policy.NameSpan(t.Document),
				"the template for %s is not run: no constraint is of that kind", t.kind())
		}
	}
	return nil
}

func (l *Language) addConstraint(loader *policy.Loader, d yamlfile.Document, t *template) error {
	kind, name := yamlfile.String(d.Root, "kind"), yamlfile.String(d.Root, "metadata", "name")
	switch {
	case name == "":
		return fault.ErrorAt(policy.NameSpan(d), "the constraint has no metadata.name")
	case t == nil:
		loader.NotRun("", policy.NameSpan(d), "the constraint %s is not run: no template among the policies defines %s", name, kind)
		return nil
	case !t.hasCode():
		return nil
	}
	t.used = true
	annotation := func(key string) string {
		return strings.TrimSpace(yamlfile.String(t.Root, "metadata", "annotations", key))
	}
	title := cmp.Or(annotation("metadata.gatekeeper.sh/title"), kind)
	c := &constraint{template: t, parameters: ast.ObjectTerm(), Rule: &catalog.Rule{
		Definition: catalog.Definition{ID: policy.GatekeeperPrefix + kind + "/" + name, Title: title},
		Source:     policy.NameSpan(d), Description: annotation("description"),
	}}
	schema := yamlfile.Lookup(t.Root, "spec", "crd", "spec", "validation", "openAPIV3Schema")
	if parameters := yamlfile.Lookup(d.Root, "spec", "parameters"); !yamlfile.IsNull(parameters) {
		c.hasParameters = true
		c.parameters = rego.TermOf(withDefaults(parameters, schema), rego.DropNulls)
		noteUnknownParameters(loader, d, manifest.Path{"spec", "parameters"}, schema)
	}
	var err error
	if c.Severity, err = enforcement(d); err != nil {
		return err
	}
	if c.match, err = readMatch(d); err != nil {
		return err
	}
	l.constraints = append(l.constraints, c)
	return loader.Catalog.Define(c.Rule)
}

// enforcement returns the severity that matches what Gatekeeper would do with a violation.
func enforcement(d yamlfile.Document) (finding.Severity, error) {
	severities := map[string]finding.Severity{"": finding.Error, "deny": finding.Error, "warn": finding.Warning, "dryrun": finding.Note}
	action := yamlfile.String(d.Root, "spec", "enforcementAction")
	if severity, ok := severities[action]; ok {
		return severity, nil
	}
	if action != "scoped" {
		return "", fault.ErrorAt(manifest.Span(d.Locate("spec", "enforcementAction")),
			"enforcementAction is %q; use deny, warn, dryrun or scoped", action)
	}
	strongest := finding.Note
	for _, scoped := range yamlfile.Items(yamlfile.Lookup(d.Root, "spec", "scopedEnforcementActions")) {
		blocks := slices.ContainsFunc(yamlfile.Items(yamlfile.Lookup(scoped, "enforcementPoints")), func(point *yaml.Node) bool {
			return yamlfile.String(point, "name") != "audit.gatekeeper.sh"
		})
		if severity := severities[yamlfile.String(scoped, "action")]; blocks && severity.AtLeast(strongest) {
			strongest = severity
		}
	}
	return strongest, nil
}
