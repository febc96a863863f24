package cel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"
)

// A match says whether a policy applies to a request.
type match struct {
	applies bool
	// doubt, if set, names the unknown thing on which it depends whether the policy applies.
	doubt string
}

func (m match) and(other match) match {
	return match{applies: m.applies && other.applies, doubt: cmp.Or(m.doubt, other.doubt)}
}

// match applies a policy's matchConstraints, or a binding's matchResources, as the API server's matcher in
// admission/plugin/policy/matching does. With no resource rules, any resource matches.
func (u *unit) match(criteria *admissionv1.MatchResources, r *request) match {
	if criteria == nil {
		return match{applies: true}
	}
	if matchRules(criteria.ExcludeResourceRules, criteria.MatchPolicy, r).applies {
		return match{}
	}
	m := match{applies: true}
	if len(criteria.ResourceRules) > 0 {
		m = matchRules(criteria.ResourceRules, criteria.MatchPolicy, r)
	}
	if !m.applies {
		return match{}
	}
	return m.and(u.matchNamespace(criteria.NamespaceSelector, r)).and(matchObject(criteria.ObjectSelector, r))
}

func matchRules(all []admissionv1.NamedRuleWithOperations, matchPolicy *admissionv1.MatchPolicyType, r *request) match {
	attributes := admission.NewAttributesRecord(
		nil, nil, r.kind, r.namespace, r.name, r.kind.GroupVersion().WithResource(r.resource), "", r.operation, nil, false, nil)
	var equivalent match
	for _, rule := range all {
		if len(rule.ResourceNames) > 0 && !slices.Contains(rule.ResourceNames, r.name) {
			continue
		}
		matcher := rules.Matcher{Rule: rule.RuleWithOperations, Attr: attributes}
		if matcher.Matches() {
			return match{applies: true}
		}
		matcher.Rule.APIVersions = []string{"*"}
		if ptr.Deref(matchPolicy, admissionv1.Equivalent) == admissionv1.Equivalent && matcher.Matches() &&
			hasSeveralVersions(r.kind.Group) {
			equivalent = match{applies: true, doubt: "how the object is converted to the version that the policy is written for"}
		}
	}
	return equivalent
}

// hasSeveralVersions reports whether a cluster may serve a group's resources under more than one version.
func hasSeveralVersions(group string) bool {
	return group == "autoscaling" || strings.Contains(group, ".")
}

func (u *unit) matchNamespace(selector *metav1.LabelSelector, r *request) match {
	switch {
	case isEmpty(selector):
		return match{applies: true}
	case r.kind.Kind == "Namespace" && r.kind.Group == "":
		return matchLabels(selector, u.namespace(r.name).labels())
	case r.namespace == "":
		return match{applies: true}
	}
	return matchLabels(selector, u.namespace(r.namespace).labels())
}

// matchObject applies an objectSelector, which an update meets if either the old or the new object does.
func matchObject(selector *metav1.LabelSelector, r *request) match {
	if isEmpty(selector) {
		return match{applies: true}
	}
	m := matchLabels(selector, labelsOf(r.object()))
	if old := r.oldObject(); !m.applies && old != nil {
		return matchLabels(selector, labelsOf(old))
	}
	return m
}

func isEmpty(selector *metav1.LabelSelector) bool {
	return selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

// partialLabels are labels of which some may be unknown.
type partialLabels struct {
	known labels.Set
	// doubtAbout names what a label depends on, if it is unknown.
	doubtAbout func(key string) string
}

func labelsOf(object map[string]any) partialLabels {
	metadata, _ := object["metadata"].(map[string]any)
	written, _ := metadata["labels"].(map[string]any)
	known := labels.Set{}
	for key, value := range written {
		if text, ok := value.(string); ok {
			known[key] = text
		}
	}
	return partialLabels{known: known, doubtAbout: func(key string) string {
		if open, ok := written[key].(*types.Unknown); ok {
			return describeUnknown(open)
		}
		return ""
	}}
}

func matchLabels(selector *metav1.LabelSelector, set partialLabels) match {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return match{applies: true, doubt: "a selector that is not valid: " + err.Error()}
	}
	m := match{applies: true}
	requirements, _ := parsed.Requirements()
	for _, requirement := range requirements {
		if doubt := set.doubtAbout(requirement.Key()); doubt != "" {
			m.doubt = doubt
		} else if !requirement.Matches(set.known) {
			return match{}
		}
	}
	return m
}
