package rego

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
)

var (
	speclintRef = dataRef("speclint")
	clusterRef  = dataRef("speclint", "cluster")
	verdictsRef = dataRef("speclint", "verdicts")
)

// dataRef returns the reference to a document under data.
func dataRef(keys ...string) ast.Ref {
	ref := ast.Ref{ast.DefaultRootDocument}
	for _, key := range keys {
		ref = append(ref, ast.StringTerm(key))
	}
	return ref
}

// mayRead reports whether any reference in a module could lead to the document at target, or into it.
func mayRead(m *ast.Module, target ast.Ref) bool {
	found := false
	visit := func(ref ast.Ref) bool {
		if ref[0].Equal(ast.DefaultRootDocument) {
			known := ref.ConstantPrefix()
			found = found || known.HasPrefix(target) || target.HasPrefix(known)
		}
		return found
	}
	for _, imported := range m.Imports {
		ast.WalkRefs(imported, visit)
	}
	for _, rule := range m.Rules {
		ast.WalkRefs(rule, visit)
	}
	return found
}

func anyMayRead(modules map[string]*ast.Module, target ast.Ref) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(modules)), func(m *ast.Module) bool { return mayRead(m, target) })
}

// checkReferences refuses a name under data.speclint that does not exist. To Rego it is only undefined, so the rule
// that has it would pass every object.
func (l *Language) checkReferences(p *Program) error {
	var err error
	for _, name := range slices.Sorted(maps.Keys(p.compiler.Modules)) {
		ast.WalkExprs(p.compiler.Modules[name], func(expr *ast.Expr) bool {
			ast.WalkRefs(expr, func(ref ast.Ref) bool {
				if cause := l.checkReference(p, ref); cause != nil && err == nil {
					err = fault.ErrorAt(SpanOf(expr.Location), "%w", cause)
				}
				return false
			})
			return err != nil
		})
	}
	return err
}

func (l *Language) checkReference(p *Program, ref ast.Ref) error {
	if !ref.HasPrefix(speclintRef) {
		return nil
	}
	ref = ref.StringPrefix()
	for i := len(speclintRef); i < len(ref); i++ {
		names, fixed := l.namesUnder(p, ref[:i])
		if !fixed {
			return nil
		}
		if name := Text(ref[i]); !slices.Contains(names, name) {
			if nearest, ok := suggest.Nearest(name, names); ok {
				return fmt.Errorf("%v has no %q; did you mean %s?", ref[:i], name, nearest)
			}
			return fmt.Errorf("%v has no %q; it has %s", ref[:i], name, cmp.Or(strings.Join(names, ", "), "nothing"))
		}
	}
	return nil
}

// namesUnder returns the keys of a document under data.speclint, if they are the same for every input.
func (l *Language) namesUnder(p *Program, ref ast.Ref) (names []string, fixed bool) {
	last := Text(ref[len(ref)-1])
	switch keys := ref[len(speclintRef):]; {
	case len(keys) == 0:
		empty := &Unit{cluster: &clusterDocument{}, language: l}
		names = append(slices.Collect(maps.Keys(empty.given(&policy.Subject{}))), "pod", "selectors", "rules")
	case len(keys) == 1 && last == "verdicts":
		for _, scenario := range finding.Scenarios() {
			names = append(names, string(scenario))
		}
	case len(keys) == 1 && last == "cluster":
		names = slices.Collect(maps.Keys(describeCluster(&cluster.Cluster{Kubernetes: "any"}).public))
	case len(keys) == 1 && (last == "pod" || last == "selectors" || last == "rules"):
		for _, rule := range p.compiler.GetRulesWithPrefix(ref) {
			names = append(names, Text(rule.Ref()[len(ref)]))
		}
	case len(keys) == 1 && last == "parameters":
		for _, rule := range l.catalog.Rules() {
			if len(rule.Parameters) > 0 {
				names = append(names, rule.ID)
			}
		}
	case len(keys) == 2 && Text(keys[0]) == "parameters":
		rule, _ := l.catalog.Rule(last)
		names = slices.Collect(maps.Keys(rule.Parameters))
	default:
		return nil, false
	}
	slices.Sort(names)
	return slices.Compact(names), true
}
