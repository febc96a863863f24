package rego

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A nativeRule is a package under speclint.rules, built in or a user's.
type nativeRule struct {
	*catalog.Rule
	// program is nil for a built-in rule, which is linked with the others that a unit needs.
	program *Program
	query   ast.Body
}

func newNativeRule(r *catalog.Rule, p *Program) *nativeRule {
	return &nativeRule{Rule: r, program: p, query: QueryFor(dataRef("speclint", "rules", r.ID, "findings"))}
}

// accepts looks only at an object's type, so that an object which no rule accepts is never converted.
func (n *nativeRule) accepts(t policy.Type) bool {
	return (len(n.Kinds) == 0 || slices.ContainsFunc(n.Kinds, t.Is)) &&
		(len(n.APIVersions) == 0 || slices.Contains(n.APIVersions, t.APIVersion))
}

func (n *nativeRule) run(scope *Scope, builtin *Program, object *manifest.Object) ([]fault.Fault, error) {
	results, err := scope.Members(cmp.Or(n.program, builtin), n.query)
	if err != nil {
		return nil, err
	}
	faults := make([]fault.Fault, len(results))
	for i, result := range results {
		if faults[i], err = n.fault(object, result); err != nil {
			return nil, fmt.Errorf("it gave %v, but %w", result, err)
		}
	}
	return faults, nil
}

func (n *nativeRule) fault(object *manifest.Object, result *ast.Term) (fault.Fault, error) {
	f := fault.Fault{Rule: n.ID, Object: object, Message: Text(result, "message"), Severity: finding.Severity(Text(result, "severity"))}
	if f.Message == "" {
		return f, errors.New(`a finding must be an object whose "message" is a string`)
	}
	for _, key := range result.Value.(ast.Object).Keys() {
		if !slices.Contains([]string{"message", "path", "label", "severity", "related"}, Text(key)) {
			return f, fmt.Errorf("a finding has no key %v; use message, path, label, severity and related", key)
		}
	}
	if f.Severity != "" {
		if err := catalog.ValidateSeverity(f.Severity); err != nil {
			return f, err
		}
	}
	path, err := pathOf(Field(result, "path"))
	f.Causes = []fault.Cause{{Object: object, Path: path, Label: Text(result, "label")}}
	if err != nil {
		return f, err
	}
	related, err := relatedCauses(object, Field(result, "related"))
	f.Causes = append(f.Causes, related...)
	return f, err
}

// relatedCauses reads the further fields that have a part in a finding.
func relatedCauses(object *manifest.Object, term *ast.Term) ([]fault.Cause, error) {
	if term == nil {
		return nil, nil
	}
	errRelated := errors.New(`a finding's "related" must be a list of objects, each with a "path" and a "label"`)
	list, ok := term.Value.(*ast.Array)
	if !ok {
		return nil, errRelated
	}
	var causes []fault.Cause
	for i := range list.Len() {
		path, err := pathOf(Field(list.Elem(i), "path"))
		label := Text(list.Elem(i), "label")
		if err != nil || label == "" {
			return nil, errRelated
		}
		causes = append(causes, fault.Cause{Object: object, Path: path, Label: label})
	}
	return causes, nil
}

func pathOf(term *ast.Term) (manifest.Path, error) {
	if term == nil {
		return policy.WholeObject, nil
	}
	errPath := errors.New(`a finding's "path" must be a list of keys and indices`)
	steps, ok := term.Value.(*ast.Array)
	if !ok {
		return nil, errPath
	}
	if steps.Len() == 0 {
		return policy.WholeObject, nil
	}
	path := make(manifest.Path, steps.Len())
	for i := range path {
		switch step := steps.Elem(i).Value.(type) {
		case ast.String:
			path[i] = string(step)
		case ast.Number:
			path[i] = string(step)
		default:
			return nil, errPath
		}
	}
	return path, nil
}

// An ID must stand as one word in an ignore comment.
var ruleID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`) })

// defineUserRules defines a rule for each of the users' packages under speclint.rules.
func (l *Language) defineUserRules() error {
	byID := map[string]*catalog.Rule{}
	var rules []*catalog.Rule
	for _, m := range l.Modules {
		if !IsNative(m) {
			continue
		}
		at := SpanOf(m.Package.Location)
		id, ok := nativeID(m.Package.Path)
		if !ok {
			return fault.ErrorAt(at,
				`a package under speclint must be speclint.rules["ID"], with an ID of letters, digits, "-", "_" and "."`)
		}
		if byID[id] == nil {
			byID[id] = &catalog.Rule{Definition: catalog.Definition{ID: id}, Source: at}
			rules = append(rules, byID[id])
		}
		if err := annotate(byID[id], m.Annotations); err != nil {
			return err
		}
	}
	for _, r := range rules {
		if !l.Program.Defines(dataRef("speclint", "rules", r.ID, "findings")) {
			return fault.ErrorAt(r.Source, `rule %s reports nothing; write "findings contains {...} if { ... }"`, r.ID)
		}
		if err := l.catalog.Define(r); err != nil {
			return err
		}
		l.userRules = append(l.userRules, newNativeRule(r, l.Program))
	}
	return nil
}

func nativeID(pkg ast.Ref) (string, bool) {
	if len(pkg) != 4 || !pkg.HasPrefix(dataRef("speclint", "rules")) {
		return "", false
	}
	id, _ := pkg[3].Value.(ast.String)
	return string(id), ruleID().MatchString(string(id))
}

// IsNative reports whether a module's package is under speclint.
func IsNative(m *ast.Module) bool { return m.Package.Path.HasPrefix(speclintRef) }
