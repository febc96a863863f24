package gatekeeper

import (
	"fmt"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// A unit is what the constraints share while they check one policy.Unit.
type unit struct {
	*rego.Evaluator
	// inventory is data.inventory.
	inventory rego.Document
}

// Check implements policy.Language.
func (l *Language) Check(checked *policy.Unit) ([]fault.Fault, error) {
	if len(l.constraints) == 0 {
		return nil, nil
	}
	u := &unit{Evaluator: rego.NewEvaluator(checked)}
	u.inventory = rego.Freeze(u.buildInventory)
	return checked.CheckEach(func(s *policy.Subject) []fault.Fault {
		var faults []fault.Fault
		reviews := sync.OnceValue(func() []*review { return u.reviewsOf(s) })
		for _, c := range l.constraints {
			if c.Enabled && c.accepts(s.Type()) {
				faults = append(faults, u.Run(c.Rule, s.Object, func() ([]fault.Fault, error) { return c.run(u, s, reviews()) })...)
			}
		}
		return faults
	}), nil
}

// ReadsVerdicts implements policy.Language. A template is not given them.
func (*Language) ReadsVerdicts() bool { return false }

// MayNeedInventory implements policy.Language. Any constraint may match by the labels of a namespace.
func (*Language) MayNeedInventory(rule catalog.Rule) bool {
	return strings.HasPrefix(rule.ID, policy.GatekeeperPrefix)
}

// accepts looks only at an object's type, so that an object which no constraint accepts is never converted.
func (c *constraint) accepts(t policy.Type) bool {
	return c.match.hasKind(t) || t.TemplatePath() != nil && c.match.hasKind(podType)
}

func (c *constraint) run(u *unit, s *policy.Subject, reviews []*review) ([]fault.Fault, error) {
	var faults []fault.Fault
	for _, r := range reviews {
		if !c.match.matches(r, u) {
			continue
		}
		input := ast.ObjectTerm(rego.Item("review", r.request(u)), rego.Item("parameters", c.parameters))
		violations, err := u.Scope(input, rego.Tree{"inventory": u.inventory}).Members(c.template.program, c.template.query)
		if err != nil {
			return nil, err
		}
		for _, violation := range violations {
			message := rego.Text(violation, "msg")
			if message == "" {
				return nil, fmt.Errorf(`it gave %v, which has no "msg"`, violation)
			}
			cause := fault.Cause{Object: s.Object, Path: r.path}
			faults = append(faults, fault.Fault{Rule: c.ID, Object: s.Object, Message: message, Causes: []fault.Cause{cause}})
		}
	}
	return faults, nil
}
