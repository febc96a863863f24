package cel

import (
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A source is an object that is, or belongs to, a policy.
type source struct {
	*manifest.Object
	// namespace is where the object is installed.
	namespace string
	// given marks one that the user named as a policy, as against one that is linted or in the inventory.
	given bool
}

func (s source) title() string { return s.Kind + " " + s.Name }

func (s source) at(path ...string) manifest.Span { return s.Locate(path).Span }

func (s source) nameSpan() manifest.Span { return s.at("metadata", "name") }

func (s source) decodeSpec(into any) error {
	if mismatches := yamlfile.DecodeObject(s.Node(), []string{"spec"}, into); len(mismatches) > 0 {
		return fault.ErrorAt(s.at(mismatches[0].Path...), "%s", mismatches[0].Cause)
	}
	return nil
}

// A judge is a policy that can be asked about requests.
type judge interface {
	judge(u *unit, r *request) []judgement
}

// A set is the policies that are in force on one cluster.
type set struct {
	judges []judge
	// mutators change objects before the judges see them, and are not run.
	mutators []mutator
	// leftOut are the objects that have no effect on the findings.
	leftOut []leftOut
}

// A mutator is a MutatingAdmissionPolicy, or Kyverno's MutatingPolicy.
type mutator struct {
	source
	spec struct {
		MatchConstraints *admissionv1.MatchResources `json:"matchConstraints"`
	}
}

// leftOut is an object of a policy that is not run.
type leftOut struct {
	source
	reason string
	// inert marks an object that has no effect in the cluster either. err is set for one that cannot be read.
	inert bool
	err   error
}

// isPolicy reports whether an object is of a kind that a set takes.
func isPolicy(object *manifest.Object) bool {
	return cluster.IsAdmissionPolicy(object.APIVersion, object.Kind)
}

// newSet reads policies and joins them with their bindings and exceptions. Of two objects with one kind and name,
// the first is kept.
func (l *Language) newSet(sources []source) *set {
	b := &setBuilder{language: l, set: &set{}}
	seen := map[[3]string]bool{}
	for _, from := range sources {
		key := [3]string{from.Kind, from.Name}
		if strings.HasPrefix(from.Kind, "Namespaced") || from.Kind == "PolicyException" || from.Kind == "Policy" {
			key[2] = from.namespace
		}
		if seen[key] {
			continue
		}
		seen[key] = true
		if err := b.add(from); err != nil {
			b.leftOut = append(b.leftOut, leftOut{source: from, reason: "it cannot be read: " + err.Error(), err: err})
		}
	}
	b.joinBindings()
	b.joinExceptions()
	return b.set
}

type setBuilder struct {
	*set
	language   *Language
	policies   []*admissionPolicy
	bindings   []*binding
	kyverno    []*kyvernoPolicy
	exceptions []*exception
}

func (b *setBuilder) add(from source) error {
	group, _ := policy.TypeOf(from.Object).GroupVersion()
	switch {
	case group == olderKyvernoGroup:
		reason := "speclint runs Kyverno's ValidatingPolicy, and not its older kinds"
		b.leftOut = append(b.leftOut, leftOut{source: from, reason: reason})
	case from.Kind == "ValidatingAdmissionPolicy":
		p, err := b.language.readAdmissionPolicy(from)
		if err != nil {
			return err
		}
		b.policies = append(b.policies, p)
	case from.Kind == "ValidatingAdmissionPolicyBinding":
		read := &binding{source: from}
		if err := from.decodeSpec(&read.spec); err != nil {
			return err
		}
		b.bindings = append(b.bindings, read)
	case from.Kind == "ValidatingPolicy", from.Kind == "NamespacedValidatingPolicy":
		return b.addKyvernoPolicy(from)
	case from.Kind == "PolicyException":
		e, err := b.language.readException(from)
		if err != nil {
			return err
		}
		b.exceptions = append(b.exceptions, e)
	case strings.Contains(from.Kind, "Mutating"):
		m := mutator{source: from}
		if err := from.decodeSpec(&m.spec); err != nil {
			return err
		}
		b.mutators = append(b.mutators, m)
		b.leftOut = append(b.leftOut, leftOut{source: from, reason: "speclint changes no object"})
	default:
		b.leftOut = append(b.leftOut, leftOut{source: from, reason: "it needs a registry"})
	}
	return nil
}

func (b *setBuilder) addKyvernoPolicy(from source) error {
	p, err := b.language.readKyvernoPolicy(from)
	switch {
	case err != nil:
		return err
	case p.spec.Evaluation.Mode == "JSON":
		b.leftOut = append(b.leftOut, leftOut{source: from, reason: "it is for JSON payloads, and not for objects", inert: true})
	default:
		b.kyverno, b.judges = append(b.kyverno, p), append(b.judges, p)
	}
	return nil
}

func (b *setBuilder) joinBindings() {
	for _, read := range b.bindings {
		i := slices.IndexFunc(b.policies, func(p *admissionPolicy) bool { return p.Name == read.spec.PolicyName })
		if i < 0 {
			reason := fmt.Sprintf("no ValidatingAdmissionPolicy is called %q", read.spec.PolicyName)
			b.leftOut = append(b.leftOut, leftOut{source: read.source, reason: reason})
			continue
		}
		b.policies[i].bindings = append(b.policies[i].bindings, read)
	}
	for _, p := range b.policies {
		if len(p.bindings) == 0 {
			b.leftOut = append(b.leftOut, leftOut{source: p.source, reason: "no ValidatingAdmissionPolicyBinding names it", inert: true})
		} else {
			b.judges = append(b.judges, p)
		}
	}
}

func (b *setBuilder) joinExceptions() {
	for _, p := range b.kyverno {
		for _, e := range b.exceptions {
			if slices.Contains(e.spec.PolicyRefs, policyRef{Name: p.Name, Kind: p.Kind}) {
				p.exceptions = append(p.exceptions, e)
			}
		}
	}
}
