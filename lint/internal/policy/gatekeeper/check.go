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
		messages, doubt, err := c.violations(u, r)
		if err != nil {
			return nil, err
		}
		if doubt != "" {
			message := fmt.Sprintf("rule %s is not run to an outcome, which depends on %s", c.ID, doubt)
			faults = append(faults, fault.Fault{Rule: fault.PolicyNotRun, Message: message, Causes: []fault.Cause{{At: c.Source}}})
			continue
		}
		for _, message := range messages {
			cause := fault.Cause{Object: s.Object, Path: r.path}
			faults = append(faults, fault.Fault{Rule: c.ID, Object: s.Object, Message: message, Causes: []fault.Cause{cause}})
		}
	}
	return faults, nil
}

// violations returns the messages of the template for one review. They count only if doubt is empty: otherwise that
// names what only the cluster knows, and the outcome depends on.
func (c *constraint) violations(u *unit, r *review) (messages []string, doubt string, err error) {
	if c.template.cel != nil {
		outcome, err := c.evaluateCEL(u, r)
		for _, denial := range outcome.Denials {
			messages = append(messages, denial.Message)
		}
		return messages, outcome.Doubt, err
	}
	input := ast.ObjectTerm(rego.Item("review", r.request(u)), rego.Item("parameters", c.parameters))
	found, err := u.Scope(input, rego.Tree{"inventory": u.inventory}).Members(c.template.program, c.template.query)
	for _, violation := range found {
		message := rego.Text(violation, "msg")
		if message == "" {
			return nil, "", fmt.Errorf(`it gave %v, which has no "msg"`, violation)
		}
		messages = append(messages, message)
	}
	return messages, "", err
}
