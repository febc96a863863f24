package validate

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
)

// The expressions of these kinds are compiled with the policies that run them, and not here.

var variableIdentifier = format{"letters, digits and '_', with no digit first", content.IsCIdentifier}

func validatingPolicy(f *field, policy *admissionv1.ValidatingAdmissionPolicy) {
	const mostAuditAnnotations = 20
	spec := &policy.Spec
	policyInputs(f, spec.ParamKind, spec.MatchConstraints, spec.MatchConditions, spec.Variables)
	enumIfSet(f, "failurePolicy", spec.FailurePolicy)
	if len(spec.Validations)+len(spec.AuditAnnotations) == 0 {
		f.child("validations").refuse("is missing or empty, and there are no auditAnnotations")
	}
	each(f.child("validations"), spec.Validations, func(at *field, v *admissionv1.Validation) {
		present(at.child("expression"), strings.TrimSpace(v.Expression))
		message := strings.TrimSpace(v.Message)
		if strings.ContainsAny(message, "\r\n") || message == "" && v.Message != "" {
			at.child("message").refuse("must be one line of text")
		}
		if v.Reason != nil {
			oneOf(at.child("reason"), *v.Reason, "Forbidden", "Invalid", "RequestEntityTooLarge")
		}
	})
	atMostItems(f.child("auditAnnotations"), spec.AuditAnnotations, mostAuditAnnotations)
	keys := distinct{}
	each(f.child("auditAnnotations"), spec.AuditAnnotations, func(at *field, annotation *admissionv1.AuditAnnotation) {
		present(at.child("key"), annotation.Key)
		labelValue(at.child("key"), annotation.Key)
		keys.add(at.child("key"), annotation.Key)
		present(at.child("valueExpression"), strings.TrimSpace(annotation.ValueExpression))
	})
}

func mutatingPolicy(f *field, spec *admissionv1.MutatingAdmissionPolicySpec) {
	policyInputs(f, spec.ParamKind, spec.MatchConstraints, spec.MatchConditions, spec.Variables)
	enumIfSet(f, "failurePolicy", spec.FailurePolicy)
	enum(f.child("reinvocationPolicy"), spec.ReinvocationPolicy)
	notEmpty(f.child("mutations"), spec.Mutations)
	each(f.child("mutations"), spec.Mutations, func(at *field, mutation *admissionv1.Mutation) {
		enum(at.child("patchType"), mutation.PatchType)
		member := map[admissionv1.PatchType]string{
			admissionv1.PatchTypeJSONPatch: "jsonPatch", admissionv1.PatchTypeApplyConfiguration: "applyConfiguration",
		}[mutation.PatchType]
		if member != "" {
			onlyMember(at, mutation, member, "patchType: "+string(mutation.PatchType), "jsonPatch", "applyConfiguration")
		}
	})
}

// policyInputs checks what a validating and a mutating policy have in common.
func policyInputs(
	f *field, params *admissionv1.ParamKind, match *admissionv1.MatchResources, conditions []admissionv1.MatchCondition,
	variables []admissionv1.Variable,
) {
	ifSet(f, "paramKind", params, func(at *field, kind *admissionv1.ParamKind) {
		if parsed := apiVersion(at.child("apiVersion"), kind.APIVersion); known(kind.APIVersion) {
			optional(at.child("apiVersion"), parsed.Group, dnsSubdomain)
			optional(at.child("apiVersion"), parsed.Version, rfc1035Label)
		}
		if known(kind.Kind) {
			required(at.child("kind"), strings.ToLower(kind.Kind), rfc1035Label)
		}
	})
	if match == nil || len(match.ResourceRules) == 0 {
		f.child("matchConstraints").child("resourceRules").refuse("is missing or empty")
	}
	ifSet(f, "matchConstraints", match, matchResources)
	matchConditions(f.child("matchConditions"), conditions)
	each(f.child("variables"), variables, func(at *field, variable *admissionv1.Variable) {
		required(at.child("name"), variable.Name, variableIdentifier)
		present(at.child("expression"), strings.TrimSpace(variable.Expression))
	})
}

func matchResources(f *field, match *admissionv1.MatchResources) {
	enumIfSet(f, "matchPolicy", match.MatchPolicy)
	labelSelector(f.child("namespaceSelector"), match.NamespaceSelector)
	labelSelector(f.child("objectSelector"), match.ObjectSelector)
	rule := func(at *field, r *admissionv1.NamedRuleWithOperations) {
		admissionRule(at, &r.RuleWithOperations)
		allDistinct(at.child("resourceNames"), r.ResourceNames)
		each(at.child("resourceNames"), r.ResourceNames, func(at *field, name *string) { optional(at, *name, pathSegment) })
	}
	each(f.child("resourceRules"), match.ResourceRules, rule)
	each(f.child("excludeResourceRules"), match.ExcludeResourceRules, rule)
}

func policyBinding(f *field, policy string, params *admissionv1.ParamRef, match *admissionv1.MatchResources) {
	required(f.child("policyName"), policy, dnsSubdomain)
	ifSet(f, "matchResources", match, matchResources)
	ifSet(f, "paramRef", params, func(at *field, ref *admissionv1.ParamRef) {
		exactlyOne(at, ref, "name", "selector")
		optional(at.child("name"), ref.Name, pathSegment)
		labelSelector(at.child("selector"), ref.Selector)
		require(at, ref, "parameterNotFoundAction")
		enumIfSet(at, "parameterNotFoundAction", ref.ParameterNotFoundAction)
	})
}

func validationActions(f *field, actions []admissionv1.ValidationAction) {
	notEmpty(f, actions)
	allDistinct(f, actions)
	each(f, actions, func(at *field, action *admissionv1.ValidationAction) { enum(at, *action) })
	if slices.Contains(actions, admissionv1.Deny) && slices.Contains(actions, admissionv1.Warn) {
		f.refuse("has both Deny and Warn; keep one of them")
	}
}
