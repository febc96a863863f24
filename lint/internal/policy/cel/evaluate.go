package cel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	plugincel "k8s.io/apiserver/pkg/admission/plugin/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/lazy"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/suggest"
)

// Inputs are the variables of an evaluation, in the types that JSON decodes to. Any part of them may be Unknown.
type Inputs struct {
	Object, OldObject, Request, Namespace, Params any

	// These are for Kyverno's policies.
	resources  resources
	exceptions map[string][]string
}

// Unknown returns a value that only the cluster has. CEL carries it through an expression, unless the result is the
// same whatever it is. what completes the sentence "it depends on".
func Unknown(what string) any { return unknown(what) }

func unknown(what string) ref.Val {
	// CEL keeps one trail for each ID and drops repeats, so the trail can carry the words.
	return types.NewUnknown(0, types.NewAttributeTrail(what))
}

// describeUnknown returns the first of the things that an unknown result depends on.
func describeUnknown(value *types.Unknown) string {
	var all []string
	for _, id := range value.IDs() {
		trails, _ := value.GetAttributeTrails(id)
		for _, trail := range trails {
			all = append(all, trail.Variable())
		}
	}
	return slices.Min(all)
}

// An Outcome is what a policy says of one request.
type Outcome struct {
	// Denials are the validations that fail. They count only if Doubt is empty.
	Denials []Denial
	// Doubt names what the outcome depends on, if that is unknown.
	Doubt string
}

// A Denial is one reason for which a policy refuses a request.
type Denial struct {
	Message string
	// Validation is the index of the validation, or -1 if a match condition or an audit annotation failed.
	Validation int
}

// An evaluation is one run of a program. Its variables are evaluated once, when they are first read.
type evaluation struct {
	ctx        context.Context
	activation map[string]any
	// budget is the cost that may still be spent.
	budget int64
}

var errOverBudget = errors.New("the policy ran out of its cost budget")

func (p *Program) newEvaluation(ctx context.Context, in Inputs, budget int64) *evaluation {
	e := &evaluation{ctx: ctx, budget: budget}
	variables := lazy.NewMapValue(apiservercel.NewObjectType("kubernetes.variables", nil))
	for name, program := range p.variables {
		variables.Append(name, func(*lazy.MapValue) ref.Val {
			value, err := e.evaluate(program)
			if err != nil {
				return types.NewErr("variable %s: %v", name, err)
			}
			return value
		})
	}
	permissions := unknown("what the user who applies it is allowed to do")
	e.activation = map[string]any{
		plugincel.ObjectVarName: in.Object, plugincel.OldObjectVarName: in.OldObject, plugincel.ParamsVarName: in.Params,
		plugincel.RequestVarName: in.Request, plugincel.NamespaceVarName: in.Namespace, plugincel.VariableVarName: variables,
		plugincel.AuthorizerVarName: permissions, plugincel.RequestResourceAuthorizerVarName: permissions,
		resourceVariable: in.resources, exceptionsVariable: in.exceptions,
	}
	return e
}

func (e *evaluation) evaluate(program celgo.Program) (ref.Val, error) {
	value, details, err := program.ContextEval(e.ctx, e.activation)
	if cost := details.ActualCost(); cost != nil {
		e.budget -= int64(min(*cost, math.MaxInt32))
	}
	if e.budget < 0 {
		return nil, errOverBudget
	}
	return value, err
}

// matches evaluates the match conditions as the API server does: one that is false wins over another's error.
func (p *Program) matches(ctx context.Context, in Inputs) (matched bool, doubt string, err error) {
	e := p.newEvaluation(ctx, in, celconfig.RuntimeCELCostBudgetMatchConditions)
	for i, condition := range p.conditions {
		value, cause := e.evaluate(condition)
		if open, ok := value.(*types.Unknown); ok {
			doubt = cmp.Or(doubt, describeUnknown(open))
		} else if cause != nil && err == nil {
			err = fmt.Errorf("the match condition %s fails with an error: %w", p.spec.MatchConditions[i].Name, cause)
		} else if value == types.False {
			return false, "", nil
		}
	}
	return true, doubt, err
}

// Evaluate runs the policy on a request. An expression that fails is a denial, unless the failure policy is Ignore.
func (p *Program) Evaluate(ctx context.Context, in Inputs) Outcome {
	failsClosed := ptr.Deref(p.spec.FailurePolicy, admissionv1.Fail) == admissionv1.Fail
	matched, doubt, err := p.matches(ctx, in)
	switch {
	case !matched, err != nil && !failsClosed:
		return Outcome{}
	case err != nil:
		return Outcome{Denials: []Denial{{Message: err.Error(), Validation: -1}}, Doubt: doubt}
	}
	denials, undecided := p.validate(p.newEvaluation(ctx, in, celconfig.RuntimeCELCostBudget), failsClosed)
	if len(denials) == 0 && failsClosed {
		denials = p.failedAnnotations(ctx, in)
	}
	switch {
	case len(denials) > 0:
		return Outcome{Denials: denials, Doubt: doubt}
	case undecided != "":
		return Outcome{Doubt: undecided}
	}
	// The request is let in whether or not the conditions match.
	return Outcome{}
}

// validate returns the validations that fail, and what the first one that is undecided depends on.
func (p *Program) validate(e *evaluation, failsClosed bool) (denials []Denial, undecided string) {
	for i, validation := range p.validations {
		value, err := e.evaluate(validation)
		open, isUnknown := value.(*types.Unknown)
		switch {
		case isUnknown:
			undecided = cmp.Or(undecided, describeUnknown(open))
		case err != nil && failsClosed:
			denials = append(denials, Denial{Message: fmt.Sprintf("%s fails with an error: %v", p.quote(i), err), Validation: i})
		case err == nil && value != types.True:
			denials = append(denials, Denial{Message: p.message(e, i), Validation: i})
		}
		// Kyverno stops at the first validation that fails.
		if e.budget < 0 || p.dialect == kyverno && len(denials) > 0 {
			break
		}
	}
	return denials, undecided
}

// failedAnnotations returns a denial for each audit annotation that fails with an error.
func (p *Program) failedAnnotations(ctx context.Context, in Inputs) []Denial {
	var denials []Denial
	for i, annotation := range p.annotations {
		if _, err := p.newEvaluation(ctx, in, celconfig.RuntimeCELCostBudget).evaluate(annotation); err != nil {
			message := fmt.Sprintf("the audit annotation %s fails with an error: %v", p.spec.AuditAnnotations[i].Key, err)
			denials = append(denials, Denial{Message: message, Validation: -1})
		}
	}
	return denials
}

// message returns the message of a validation that is false.
func (p *Program) message(e *evaluation, i int) string {
	if p.messages[i] != nil {
		value, _ := e.evaluate(p.messages[i]) // a message that cannot be computed gives way to the fixed one
		if text, ok := value.(types.String); ok && len(text) <= celconfig.MaxEvaluatedMessageExpressionSizeBytes {
			if line := suggest.OneLine(string(text)); line != "" {
				return line
			}
		}
	}
	return cmp.Or(suggest.OneLine(p.spec.Validations[i].Message), p.quote(i)+" is false")
}

// quote returns a validation's expression, cut to a length that fits in a message.
func (p *Program) quote(i int) string {
	const longest = 100
	text := []rune(suggest.OneLine(p.spec.Validations[i].Expression))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return "`" + string(text) + "`"
}
