package conftest

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// checkCombined gives conftest's rules all of the objects as one input. Their findings are about no one object, and so
// are shown at the rule.
func (l *Language) checkCombined(unit *policy.Unit, rules []*rule) []fault.Fault {
	objects := unit.Combined
	if len(objects) == 0 {
		return nil
	}
	entries := make([]*ast.Term, len(objects))
	for i, o := range objects {
		entries[i] = combinedEntry(o.File, rego.TermOf(o.Node(), rego.KeepNulls))
	}
	scope := rego.NewEvaluator(unit).Scope(combinedInput(entries), withFile(l.modules.UserData(), "Combined"))
	var faults []fault.Fault
	for _, c := range rules {
		faults = append(faults, unit.Run(c.Rule, nil, func() ([]fault.Fault, error) {
			return c.faults(scope, fault.Cause{At: c.Source})
		})...)
	}
	return faults
}

func combinedEntry(file string, contents *ast.Term) *ast.Term {
	return ast.ObjectTerm(rego.Item("path", ast.StringTerm(file)), rego.Item("contents", contents))
}

func combinedInput(entries []*ast.Term) *ast.Term {
	slices.SortStableFunc(entries, func(a, b *ast.Term) int { return strings.Compare(rego.Text(a, "path"), rego.Text(b, "path")) })
	return ast.ArrayTerm(entries...)
}
