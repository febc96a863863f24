package gatekeeper

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/cel"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// A template is a ConstraintTemplate. Each is a program of its own, as in Gatekeeper, so their packages cannot clash.
type template struct {
	yamlfile.Document
	// program is nil for a template that has no Rego.
	program *rego.Program
	query   ast.Body
	// cel is set for a template that has CEL and no Rego.
	cel  func() (*cel.Program, error)
	used bool
}

func (t *template) hasCode() bool { return t.program != nil || t.cel != nil }

func (t *template) kind() string {
	return yamlfile.String(t.Root, "spec", "crd", "spec", "names", "kind")
}

func (t *template) compile() (err error) {
	if t.kind() == "" {
		return fault.ErrorAt(policy.NameSpan(t.Document), "the template has no spec.crd.spec.names.kind")
	}
	source := regoSource(yamlfile.Lookup(t.Root, "spec", "targets", "0"))
	if source == nil {
		t.cel, err = compileCEL(t.At("spec", "targets", "0"))
		return err
	}
	var modules []*ast.Module
	for _, code := range append([]*yaml.Node{yamlfile.Lookup(source, "rego")}, yamlfile.Items(yamlfile.Lookup(source, "libs"))...) {
		// Blank lines in front make Rego's line numbers those of the file.
		module, err := rego.Parse(t.File(), strings.Repeat("\n", code.Line)+code.Value)
		if err != nil {
			return err
		}
		modules = append(modules, module)
	}
	if t.program, err = rego.Compile(modules); err != nil {
		return err
	}
	violation := modules[0].Package.Path.Append(ast.StringTerm("violation"))
	if !t.program.Defines(violation) {
		return fault.ErrorAt(rego.SpanOf(modules[0].Package.Location), "the template for %s has no violation rule", t.kind())
	}
	t.query = rego.QueryFor(violation)
	return nil
}

// regoSource returns the mapping that holds a target's rego and libs, or nil. As in Gatekeeper, rego goes before code.
func regoSource(target *yaml.Node) *yaml.Node {
	if yamlfile.String(target, "rego") != "" {
		return target
	}
	for _, code := range yamlfile.Items(yamlfile.Lookup(target, "code")) {
		if yamlfile.String(code, "engine") == "Rego" && yamlfile.String(code, "source", "rego") != "" {
			return yamlfile.Lookup(code, "source")
		}
	}
	return nil
}
