package cel

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/speclint/speclint/lint/finding"
)

// An admissionPolicy is a ValidatingAdmissionPolicy with its bindings.
type admissionPolicy struct {
	source
	spec struct {
		Spec
		ParamKind        *admissionv1.ParamKind      `json:"paramKind"`
		MatchConstraints *admissionv1.MatchResources `json:"matchConstraints"`
	}
	program  func() (*Program, error)
	bindings []*binding
}

// A binding is a ValidatingAdmissionPolicyBinding.
type binding struct {
	source
	spec admissionv1.ValidatingAdmissionPolicyBindingSpec
}

func (l *Language) readAdmissionPolicy(from source) (*admissionPolicy, error) {
	p := &admissionPolicy{source: from}
	if err := from.decodeSpec(&p.spec); err != nil {
		return nil, err
	}
	dialect := Admission
	if p.spec.ParamKind != nil {
		dialect = AdmissionWithParams
	}
	p.program = sync.OnceValues(func() (*Program, error) { return l.programs.compile(p.spec.Spec, dialect) })
	return p, nil
}

// severityOf returns how much a denial matters. Under Warn or Audit the request is let in, so the finding is a note.
func severityOf(actions []admissionv1.ValidationAction) (severity finding.Severity, verb string) {
	switch {
	case slices.Contains(actions, admissionv1.Deny):
		return finding.Error, "refuses"
	case slices.Contains(actions, admissionv1.Warn):
		return finding.Note, "warns of"
	}
	return finding.Note, "audits"
}

// isExempt reports whether a request is one that the API server keeps from every admission policy.
func isExempt(r *request) bool {
	return r.kind.Group == admissionv1.GroupName && strings.Contains(r.kind.Kind, "AdmissionPolicy")
}

func (p *admissionPolicy) judge(u *unit, r *request) []judgement {
	if p.spec.MatchConstraints == nil || len(p.spec.MatchConstraints.ResourceRules) == 0 || isExempt(r) {
		return nil
	}
	byPolicy := u.match(p.spec.MatchConstraints, r)
	if !byPolicy.applies {
		return nil
	}
	var all []judgement
	for _, b := range p.bindings {
		m := byPolicy.and(u.match(b.spec.MatchResources, r))
		if !m.applies {
			continue
		}
		program, err := p.program()
		if err != nil {
			return []judgement{{policy: p.source, err: err}}
		}
		in := u.inputs(r)
		for _, params := range u.params(p.spec.ParamKind, b, r) {
			in.Params = params
			j := judgement{policy: p.source, program: program, outcome: program.Evaluate(u.Context, in).doubting(m.doubt)}
			j.severity, j.verb = severityOf(b.spec.ValidationActions)
			all = append(all, j)
		}
	}
	return all
}

// doubting returns the outcome of a policy for which it depends on doubt whether it applies at all. That matters only if
// the policy would deny the request. An empty doubt changes nothing.
func (o Outcome) doubting(doubt string) Outcome {
	if len(o.Denials) > 0 {
		o.Doubt = cmp.Or(doubt, o.Doubt)
	}
	return o
}

// params returns each value of the variable params with which a binding evaluates its policy.
func (u *unit) params(kind *admissionv1.ParamKind, b *binding, r *request) []any {
	wanted := b.spec.ParamRef
	if kind == nil || wanted == nil {
		return []any{nil}
	}
	var found []any
	seen := map[string]bool{}
	for _, object := range u.known()[kind.Kind] {
		inNamespace := object.namespace == "" || object.namespace == cmp.Or(wanted.Namespace, r.namespace)
		if object.APIVersion != kind.APIVersion || !inNamespace || seen[object.Name] {
			continue
		}
		if wanted.Name == object.Name || wanted.Selector != nil && matchLabels(wanted.Selector, labelsOf(object.content())).applies {
			found, seen[object.Name] = append(found, object.content()), true
		}
	}
	if len(found) > 0 {
		return found
	}
	// Whatever parameterNotFoundAction says, the cluster may have the object.
	name := kind.Kind
	if wanted.Name != "" {
		name += "/" + wanted.Name
	}
	return []any{Unknown("its params, " + name + ", which are not among the linted objects, the policies or the inventory")}
}
