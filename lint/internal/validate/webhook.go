package validate

import (
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

var webhookName = format{
	"a domain in lower case with at least three parts, such as check.example.com",
	func(name string) []string { return details(validation.IsFullyQualifiedName(nil, name)) },
}

func mutatingWebhooks(f *field, hooks []admissionv1.MutatingWebhook) {
	common := make([]admissionv1.ValidatingWebhook, len(hooks))
	for i, hook := range hooks {
		enumIfSet(f.index(i), "reinvocationPolicy", hook.ReinvocationPolicy)
		common[i] = admissionv1.ValidatingWebhook{
			Name: hook.Name, ClientConfig: hook.ClientConfig, Rules: hook.Rules, FailurePolicy: hook.FailurePolicy,
			MatchPolicy: hook.MatchPolicy, NamespaceSelector: hook.NamespaceSelector, ObjectSelector: hook.ObjectSelector,
			SideEffects: hook.SideEffects, TimeoutSeconds: hook.TimeoutSeconds, AdmissionReviewVersions: hook.AdmissionReviewVersions,
			MatchConditions: hook.MatchConditions,
		}
	}
	webhooks(f, common)
}

func webhooks(f *field, hooks []admissionv1.ValidatingWebhook) {
	const longestTimeout = 30
	names := distinct{}
	each(f, hooks, func(at *field, hook *admissionv1.ValidatingWebhook) {
		required(at.child("name"), hook.Name, webhookName)
		names.add(at.child("name"), hook.Name)
		each(at.child("rules"), hook.Rules, admissionRule)
		enumIfSet(at, "failurePolicy", hook.FailurePolicy)
		enumIfSet(at, "matchPolicy", hook.MatchPolicy)
		var effects admissionv1.SideEffectClass
		if hook.SideEffects != nil {
			effects = *hook.SideEffects
		}
		oneOf(at.child("sideEffects"), effects, "None", "NoneOnDryRun")
		between(at.child("timeoutSeconds"), hook.TimeoutSeconds, 1, longestTimeout)
		labelSelector(at.child("namespaceSelector"), hook.NamespaceSelector)
		labelSelector(at.child("objectSelector"), hook.ObjectSelector)
		reviewVersions(at.child("admissionReviewVersions"), hook.AdmissionReviewVersions)
		webhookClient(at.child("clientConfig"), &hook.ClientConfig)
		dropBefore(at, 28, "matchConditions", &hook.MatchConditions)
		matchConditions(at.child("matchConditions"), hook.MatchConditions)
		each(at.child("matchConditions"), hook.MatchConditions, webhookCondition)
	})
}

func reviewVersions(f *field, versions []string) {
	allDistinct(f, versions)
	each(f, versions, func(at *field, version *string) { required(at, *version, rfc1035Label) })
	if !slices.ContainsFunc(versions, func(version string) bool { return !surelyNot(version, "v1", "v1beta1") }) {
		f.refuse("must have v1 or v1beta1")
	}
}

func webhookClient(f *field, client *admissionv1.WebhookClientConfig) {
	exactlyOne(f, client, "service", "url")
	if client.URL != nil && known(*client.URL) {
		parsed, err := url.Parse(*client.URL)
		// The address is not quoted, since it may hold a password.
		if err != nil || parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || parsed.RawQuery+parsed.Fragment != "" {
			f.child("url").refuse("must be https://HOST with an optional path, and with no user, query or fragment")
		}
	}
	ifSet(f, "service", client.Service, func(at *field, s *admissionv1.ServiceReference) {
		require(at, s, "name", "namespace")
		portNumber(at.child("port"), s.Port)
		if s.Path != nil && known(*s.Path) && !isWebhookPath(*s.Path) {
			at.child("path").refuse("is %q, but must start with '/', and have segments of lower-case letters, digits, '-' and '.'", *s.Path)
		}
	})
}

func isWebhookPath(path string) bool {
	if path == "" || path == "/" {
		return true
	}
	rest, absolute := strings.CutPrefix(path, "/")
	invalid := func(segment string) bool { return !dnsSubdomain.accepts(segment) }
	return absolute && !slices.ContainsFunc(strings.Split(strings.TrimSuffix(rest, "/"), "/"), invalid)
}

// wildcardList checks a required list in which * stands for everything, and so must be alone.
func wildcardList[T ~string](f *field, values []T) {
	notEmpty(f, values)
	if len(values) > 1 && slices.Contains(values, "*") {
		f.refuse("has '*', which allows no other value")
	}
}

func admissionRule(f *field, rule *admissionv1.RuleWithOperations) {
	wildcardList(f.child("operations"), rule.Operations)
	each(f.child("operations"), rule.Operations, func(at *field, operation *admissionv1.OperationType) { enum(at, *operation) })
	wildcardList(f.child("apiGroups"), rule.APIGroups)
	wildcardList(f.child("apiVersions"), rule.APIVersions)
	each(f.child("apiVersions"), rule.APIVersions, func(at *field, version *string) { present(at, *version) })
	enumIfSet(f, "scope", rule.Scope)
	ruleResources(f.child("resources"), rule.Resources)
}

func ruleResources(f *field, resources []string) {
	notEmpty(f, resources)
	lastPlain := ""
	for i, resource := range resources {
		present(f.index(i), resource)
		parent, subresource, nested := strings.Cut(resource, "/")
		switch {
		case !nested:
			lastPlain = resource
		case resource == "*/*" && len(resources) > 1:
			f.refuse("has '*/*', which allows no other value")
		case slices.Contains(resources[:i], parent+"/*") || slices.Contains(resources[:i], "*/"+subresource):
			f.index(i).refuse("is %s, which an earlier wildcard already covers", resource)
		}
	}
	// The server compares '*' only with the last resource that has no subresource.
	if slices.Contains(resources, "*") && surelyNot(lastPlain, "*", "") {
		f.refuse("has '*', which already covers %s", lastPlain)
	}
}

func matchConditions(f *field, conditions []admissionv1.MatchCondition) {
	const mostConditions = 64
	atMostItems(f, conditions, mostConditions)
	names := distinct{}
	each(f, conditions, func(at *field, condition *admissionv1.MatchCondition) {
		required(at.child("name"), condition.Name, qualifiedName)
		names.add(at.child("name"), condition.Name)
		present(at.child("expression"), strings.TrimSpace(condition.Expression))
	})
}
