package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// checkCombined gives conftest's rules all of the objects as one input. Their findings are about no one object, and so
// are shown at the rule.
func (u *unit) checkCombined(objects []*manifest.Object) []fault.Fault {
	if len(u.engine.combined) == 0 || len(objects) == 0 {
		return nil
	}
	entries := make([]*ast.Term, len(objects))
	for i, o := range objects {
		entries[i] = combinedEntry(o.File, termOf(o.Node(), keepNulls))
	}
	s := u.scope(combinedInput(entries), withFile(u.engine.userData(), "Combined"), topdown.NewVirtualCache())
	var faults []fault.Fault
	for _, c := range u.engine.combined {
		found, err := c.faults(s, fault.Cause{At: c.Source})
		if err != nil {
			found = []fault.Fault{failure(c.Rule, nil, err)}
		}
		faults = append(faults, found...)
	}
	return faults
}

func combinedEntry(file string, contents *ast.Term) *ast.Term {
	return ast.ObjectTerm(item("path", ast.StringTerm(file)), item("contents", contents))
}

func combinedInput(entries []*ast.Term) *ast.Term {
	slices.SortStableFunc(entries, func(a, b *ast.Term) int { return strings.Compare(text(a, "path"), text(b, "path")) })
	return ast.ArrayTerm(entries...)
}
