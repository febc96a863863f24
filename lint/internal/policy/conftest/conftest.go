// Package conftest runs policies that are written for conftest: the deny, violation and warn rules of users' Rego.
package conftest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// ruleName matches the rules that conftest runs. Its groups are the level, and the name that exceptions use.
var ruleName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(deny|violation|warn)(?:_([a-zA-Z0-9]+(?:_[a-zA-Z0-9]+)*))?$`)
})

// A rule is a deny, violation or warn rule of one package.
type rule struct {
	*catalog.Rule
	program *rego.Program
	query   ast.Body
	// exceptions gives lists of names. The rule is waived for an input if one of them has its own.
	exceptions ast.Body
	name       string
}

// A Language holds the rules of the chosen packages.
type Language struct {
	modules *rego.Language
	rules   []*rule
	// combine gives the rules all objects at once.
	combine bool
}

// Load defines a rule for each deny, violation and warn of the chosen packages among the users' modules.
func Load(loader *policy.Loader, modules *rego.Language) (*Language, error) {
	l := &Language{modules: modules, combine: loader.Options.Combine}
	if len(modules.Modules) == 0 {
		return l, nil
	}
	return l, l.define(loader)
}

func (l *Language) define(loader *policy.Loader) error {
	opts := loader.Options
	byNamespace, err := rulesByNamespace(l.modules.Program, l.modules.Modules)
	if err != nil {
		return err
	}
	found := slices.Sorted(maps.Keys(byNamespace))
	for _, namespace := range opts.Namespaces {
		if namespace != "*" && byNamespace[namespace] == nil {
			others := cmp.Or(strings.Join(found, ", "), "none")
			return fmt.Errorf("no package %s has a deny, violation or warn rule; those that do: %s", namespace, others)
		}
	}
	for _, namespace := range found {
		rules := byNamespace[namespace]
		switch {
		case len(opts.Namespaces) == 0 && namespace != "main" && byNamespace["main"] != nil:
			loader.NotRun(finding.Note, rules[0].Source,
				"package %s is not run: as in conftest, only main is, unless namespaces are named", namespace)
			continue
		case len(opts.Namespaces) > 0 && !slices.Contains(opts.Namespaces, namespace) && !slices.Contains(opts.Namespaces, "*"):
			continue
		}
		for _, r := range rules {
			if err := loader.Catalog.Define(r.Rule); err != nil {
				return err
			}
		}
		l.rules = append(l.rules, rules...)
	}
	slices.SortFunc(l.rules, func(a, b *rule) int { return cmp.Compare(a.ID, b.ID) })
	return nil
}

func rulesByNamespace(p *rego.Program, modules []*ast.Module) (map[string][]*rule, error) {
	byNamespace := map[string][]*rule{}
	seen := map[string]bool{}
	for _, m := range modules {
		pkg := m.Package.Path
		if rego.IsNative(m) {
			continue
		}
		namespace := rego.PackageName(pkg)
		for _, written := range m.Rules {
			name := written.Head.Ref()[0].String()
			id := policy.ConftestPrefix + namespace + "/" + name
			parts := ruleName().FindStringSubmatch(name)
			if parts == nil || len(written.Head.Args) > 0 {
				continue
			}
			if len(written.Head.Ref()) > 1 && ast.InternedTerm(true).Equal(written.Head.Value) {
				return nil, fault.ErrorAt(rego.SpanOf(written.Location),
					`%[1]s[...] if makes an object, not a set; write "%[1]s contains msg if"`, name)
			}
			if seen[id] {
				continue
			}
			seen[id] = true
			r := &rule{program: p, query: rego.QueryFor(pkg.Append(ast.StringTerm(name))), name: parts[2]}
			title := name + " of the conftest package " + namespace
			r.Rule = &catalog.Rule{Definition: catalog.Definition{ID: id, Title: title}, Source: rego.SpanOf(written.Location)}
			for _, a := range written.Annotations {
				r.Title, r.Description = cmp.Or(a.Title, r.Title), strings.TrimSpace(a.Description)
			}
			if parts[1] == "warn" {
				r.Severity = finding.Warning
			}
			if exception := pkg.Append(ast.StringTerm("exception")); p.Defines(exception) {
				r.exceptions = rego.QueryFor(exception)
			}
			byNamespace[namespace] = append(byNamespace[namespace], r)
		}
	}
	return byNamespace, nil
}

// Check implements policy.Language.
func (l *Language) Check(unit *policy.Unit) ([]fault.Fault, error) {
	rules := slices.DeleteFunc(slices.Clone(l.rules), func(c *rule) bool { return !c.Enabled })
	if len(rules) == 0 {
		return nil, nil
	}
	if l.combine {
		return l.checkCombined(unit, rules), nil
	}
	u := l.modules.NewUnit(unit)
	return unit.CheckEach(func(s *policy.Subject) []fault.Fault {
		scope := u.Scope(rego.TermOf(s.Node(), rego.KeepNulls), withFile(u.Data(s), s.File))
		cause := fault.Cause{Object: s.Object, Path: policy.WholeObject}
		var faults []fault.Fault
		for _, c := range rules {
			faults = append(faults, unit.Run(c.Rule, s.Object, func() ([]fault.Fault, error) { return c.faults(scope, cause) })...)
		}
		return faults
	}), nil
}

// ReadsVerdicts implements policy.Language. The rules are among the users' modules, and read what those do.
func (l *Language) ReadsVerdicts() bool { return l.modules.ReadsVerdicts() }

// MayNeedInventory implements policy.Language.
func (l *Language) MayNeedInventory(r catalog.Rule) bool {
	return strings.HasPrefix(r.ID, policy.ConftestPrefix) && l.modules.MayNeedInventory(r)
}

func (c *rule) faults(s *rego.Scope, cause fault.Cause) ([]fault.Fault, error) {
	if waived, err := c.waived(s); waived || err != nil {
		return nil, err
	}
	results, err := s.Members(c.program, c.query)
	// With a suffix, a name may be that of a constant, such as warn_threshold, which conftest passes over too.
	mayBeConstant := c.name != ""
	if err != nil && (!mayBeConstant || !errors.Is(err, rego.ErrNoSet)) {
		return nil, err
	}
	var faults []fault.Fault
	for _, result := range results {
		_, isObject := result.Value.(ast.Object)
		if message := cmp.Or(rego.Text(result), rego.Text(result, "msg")); message != "" {
			faults = append(faults, fault.Fault{Rule: c.ID, Object: cause.Object, Message: message, Causes: causesOf(message, cause)})
		} else if isObject || !mayBeConstant {
			return nil, fmt.Errorf(`it gave %v, which is no message, and has none as "msg"`, result)
		}
	}
	return faults, nil
}

// causesOf points a finding on an object at the field that its message names, if it names one.
func causesOf(message string, whole fault.Cause) []fault.Cause {
	if whole.Object != nil {
		if path := policy.FieldNamedIn(message, whole.Object); path != nil {
			return []fault.Cause{{Object: whole.Object, Path: path}}
		}
	}
	return []fault.Cause{whole}
}

func (c *rule) waived(s *rego.Scope) (bool, error) {
	if c.exceptions == nil {
		return false, nil
	}
	lists, err := s.Value(c.program, c.exceptions)
	return slices.ContainsFunc(rego.Items(lists), func(names *ast.Term) bool {
		return slices.ContainsFunc(rego.Items(names), ast.StringTerm(c.name).Equal)
	}), err
}

// withFile adds data.conftest.file.
func withFile(data rego.Tree, file string) rego.Tree {
	data["conftest"] = rego.Tree{"file": rego.Leaf(func() ast.Value {
		return rego.StringMapTerm(map[string]string{"name": path.Base(file), "dir": path.Dir(file)}).Value
	})}
	return data
}
