package cel

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// olderKyvernoGroup is that of Kyverno's policies that are not written in CEL.
const olderKyvernoGroup = "kyverno.io"

// A kyvernoPolicy is a ValidatingPolicy or a NamespacedValidatingPolicy.
type kyvernoPolicy struct {
	source
	spec kyvernoSpec
	// own is the policy as it is written. generated has its forms for workloads, by the path of their pod template.
	own        func() (*Program, error)
	generated  map[string]func() (*Program, error)
	exceptions []*exception
}

type kyvernoSpec struct {
	Spec
	MatchConstraints  *admissionv1.MatchResources    `json:"matchConstraints"`
	ValidationActions []admissionv1.ValidationAction `json:"validationActions"`
	Evaluation        struct {
		Mode      string `json:"mode"`
		Admission struct {
			Enabled *bool `json:"enabled"`
		} `json:"admission"`
	} `json:"evaluation"`
	Autogen struct {
		PodControllers struct {
			// Controllers is nil for all of them.
			Controllers []string `json:"controllers"`
		} `json:"podControllers"`
	} `json:"autogen"`
}

// An exception is a PolicyException.
type exception struct {
	source
	spec struct {
		Spec
		PolicyRefs    []policyRef `json:"policyRefs"`
		Images        []string    `json:"images"`
		AllowedValues []string    `json:"allowedValues"`
	}
	program func() (*Program, error)
}

// The pod templates of the kinds for which Kyverno generates a policy from one on pods.
const templateOfWorkload, templateOfCronJob = "spec.template", "spec.jobTemplate.spec.template"

func (l *Language) readKyvernoPolicy(from source) (*kyvernoPolicy, error) {
	p := &kyvernoPolicy{source: from, generated: map[string]func() (*Program, error){}}
	if err := from.decodeSpec(&p.spec); err != nil {
		return nil, err
	}
	p.own = sync.OnceValues(func() (*Program, error) { return l.programs.compile(p.spec.Spec, kyverno) })
	for _, template := range []string{templateOfWorkload, templateOfCronJob} {
		p.generated[template] = sync.OnceValues(func() (*Program, error) { return l.programs.compile(p.spec.movedTo(template), kyverno) })
	}
	return p, nil
}

func (l *Language) readException(from source) (*exception, error) {
	e := &exception{source: from}
	if err := from.decodeSpec(&e.spec); err != nil {
		return nil, err
	}
	e.program = sync.OnceValues(func() (*Program, error) { return l.programs.compile(e.spec.Spec, kyverno) })
	return e, nil
}

// movedTo returns the spec as Kyverno's autogen rewrites it for a workload. That replaces text, so a field that is
// selected in any other way, as in object.?spec, is still read from the workload itself.
func (s Spec) movedTo(template string) Spec {
	var pairs []string
	for _, variable := range []string{"object.", "oldObject."} {
		pairs = append(pairs,
			variable+"metadata.namespace", variable+"metadata.namespace",
			variable+"metadata", variable+template+".metadata",
			variable+"spec", variable+template+".spec")
	}
	move := strings.NewReplacer(pairs...).Replace
	s.MatchConditions, s.Variables, s.Validations = slices.Clone(s.MatchConditions), slices.Clone(s.Variables), slices.Clone(s.Validations)
	for i := range s.MatchConditions {
		s.MatchConditions[i].Expression = move(s.MatchConditions[i].Expression)
	}
	for i := range s.Variables {
		s.Variables[i].Expression = move(s.Variables[i].Expression)
	}
	for i := range s.Validations {
		v := &s.Validations[i]
		v.Expression, v.MessageExpression = move(v.Expression), move(v.MessageExpression)
	}
	return s
}

// generatesFor reports whether Kyverno applies the policy to a workload as well. It does for a policy on all pods
// and on nothing else, unless the policy lists other controllers.
func (p *kyvernoPolicy) generatesFor(r *request) bool {
	controllers := map[string][]string{
		"apps/v1":  {"daemonsets", "deployments", "replicasets", "statefulsets"},
		"batch/v1": {"cronjobs", "jobs"},
	}
	chosen, criteria := p.spec.Autogen.PodControllers.Controllers, p.spec.MatchConstraints
	if !slices.Contains(controllers[r.kind.GroupVersion().String()], r.resource) || chosen != nil && !slices.Contains(chosen, r.resource) {
		return false
	}
	if len(criteria.ResourceRules) != 1 || len(criteria.ExcludeResourceRules) > 0 || !isEmpty(criteria.ObjectSelector) {
		return false
	}
	rule := criteria.ResourceRules[0]
	return len(rule.ResourceNames) == 0 && slices.Equal(rule.APIGroups, []string{""}) &&
		slices.Equal(rule.APIVersions, []string{"v1"}) && slices.Equal(rule.Resources, []string{"pods"})
}

// formFor returns the form of the policy that applies to a request.
func (p *kyvernoPolicy) formFor(u *unit, r *request) (compile func() (*Program, error), m match) {
	switch {
	case p.spec.MatchConstraints == nil || len(p.spec.MatchConstraints.ResourceRules) == 0:
		return nil, match{}
	case p.Kind == "NamespacedValidatingPolicy" && r.namespace != p.namespace:
		return nil, match{}
	case !p.generatesFor(r):
		return p.own, u.match(p.spec.MatchConstraints, r)
	}
	asPod := *r
	asPod.kind, asPod.resource = corev1.SchemeGroupVersion.WithKind("Pod"), "pods"
	return p.generated[r.subject.Type().TemplatePath().String()], u.match(p.spec.MatchConstraints, &asPod)
}

func (p *kyvernoPolicy) judge(u *unit, r *request) []judgement {
	compile, m := p.formFor(u, r)
	if !m.applies {
		return nil
	}
	if !p.given && (r.namespace == metav1.NamespaceSystem || r.namespace == "kyverno") {
		m.doubt = "whether Kyverno is set to watch namespace " + r.namespace + ", which by default it is not"
	}
	program, err := compile()
	if name, lacking := kyvernoOnly(err); lacking {
		return []judgement{{policy: p.source, notRun: "it uses " + name + ", which needs a live cluster or Kyverno itself"}}
	}
	if err != nil {
		return []judgement{{policy: p.source, err: err}}
	}
	in := u.inputs(r)
	in.resources = resources{find: u.findResource}
	waived, doubt := p.applyExceptions(u.Context, &in)
	if waived {
		return nil
	}
	j := judgement{policy: p.source, program: program, outcome: program.Evaluate(u.Context, in).doubting(cmp.Or(m.doubt, doubt))}
	j.severity, j.verb = severityOf(p.actions())
	return []judgement{j}
}

func (p *kyvernoPolicy) actions() []admissionv1.ValidationAction {
	switch {
	case !ptr.Deref(p.spec.Evaluation.Admission.Enabled, true): // it only reports, from its background scans
		return []admissionv1.ValidationAction{admissionv1.Audit}
	case len(p.spec.ValidationActions) == 0:
		return []admissionv1.ValidationAction{admissionv1.Deny}
	}
	return p.spec.ValidationActions
}

// applyExceptions reports whether an exception waives the policy for a request. One that lists images or values
// waives nothing, and gives them to the policy in the variable exceptions.
func (p *kyvernoPolicy) applyExceptions(ctx context.Context, in *Inputs) (waived bool, doubt string) {
	in.exceptions = map[string][]string{"allowedImages": {}, "allowedValues": {}}
	for _, e := range p.exceptions {
		program, err := e.program()
		if err != nil {
			doubt = "the PolicyException " + e.Name + ", which speclint cannot compile"
			continue
		}
		switch matched, open, err := program.matches(ctx, *in); {
		case !matched || err != nil:
		case open != "":
			doubt = open
		case len(e.spec.Images)+len(e.spec.AllowedValues) == 0:
			return true, ""
		default:
			in.exceptions["allowedImages"] = append(in.exceptions["allowedImages"], e.spec.Images...)
			in.exceptions["allowedValues"] = append(in.exceptions["allowedValues"], e.spec.AllowedValues...)
		}
	}
	return false, doubt
}

type policyRef struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}
