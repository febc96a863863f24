package validate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
)

func flowSchema(f *field, flow *flowcontrolv1.FlowSchema) {
	spec := &flow.Spec
	// 0 takes the default, and 1 is kept for the schema named exempt.
	if spec.MatchingPrecedence != 0 && surelyNot(flow.Name, flowcontrolv1.FlowSchemaNameExempt) {
		between(f.child("matchingPrecedence"), &spec.MatchingPrecedence, 2, flowcontrolv1.FlowSchemaMaxMatchingPrecedence)
	}
	if spec.DistinguisherMethod != nil {
		enum(f.child("distinguisherMethod").child("type"), spec.DistinguisherMethod.Type)
	}
	required(f.child("priorityLevelConfiguration").child("name"), spec.PriorityLevelConfiguration.Name, dnsSubdomain)
	each(f.child("rules"), spec.Rules, func(at *field, rule *flowcontrolv1.PolicyRulesWithSubjects) {
		notEmpty(at.child("subjects"), rule.Subjects)
		each(at.child("subjects"), rule.Subjects, flowSubject)
		if len(rule.ResourceRules)+len(rule.NonResourceRules) == 0 {
			at.refuse("needs resourceRules or nonResourceRules")
		}
		each(at.child("resourceRules"), rule.ResourceRules, flowResourceRule)
		each(at.child("nonResourceRules"), rule.NonResourceRules, func(at *field, r *flowcontrolv1.NonResourcePolicyRule) {
			flowVerbs(at.child("verbs"), r.Verbs)
			wildcardList(at.child("nonResourceURLs"), r.NonResourceURLs)
			each(at.child("nonResourceURLs"), r.NonResourceURLs, flowURL)
		})
	})
}

func flowSubject(f *field, subject *flowcontrolv1.Subject) {
	enum(f.child("kind"), subject.Kind)
	if kind := string(subject.Kind); slices.Contains(enumValues(subject.Kind), kind) {
		onlyMember(f, subject, strings.ToLower(kind[:1])+kind[1:], "kind: "+kind, "user", "group", "serviceAccount")
	}
	ifSet(f, "user", subject.User, func(at *field, user *flowcontrolv1.UserSubject) { present(at.child("name"), user.Name) })
	ifSet(f, "group", subject.Group, func(at *field, group *flowcontrolv1.GroupSubject) { present(at.child("name"), group.Name) })
	ifSet(f, "serviceAccount", subject.ServiceAccount, func(at *field, account *flowcontrolv1.ServiceAccountSubject) {
		required(at.child("namespace"), account.Namespace, dnsLabel)
		if account.Name != flowcontrolv1.NameAll {
			required(at.child("name"), account.Name, dnsSubdomain)
		}
	})
}

func flowVerbs(f *field, verbs []string) {
	wildcardList(f, verbs)
	each(f, verbs, func(at *field, verb *string) {
		oneOf(at, *verb, "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection", "proxy", "*")
	})
}

func flowResourceRule(f *field, rule *flowcontrolv1.ResourcePolicyRule) {
	flowVerbs(f.child("verbs"), rule.Verbs)
	wildcardList(f.child("apiGroups"), rule.APIGroups)
	wildcardList(f.child("resources"), rule.Resources)
	if len(rule.Namespaces) > 0 || !rule.ClusterScope {
		wildcardList(f.child("namespaces"), rule.Namespaces)
	}
	each(f.child("namespaces"), rule.Namespaces, func(at *field, name *string) {
		if *name != flowcontrolv1.NamespaceEvery {
			required(at, *name, dnsLabel)
		}
	})
}

func flowURL(f *field, url *string) {
	literal := strings.TrimSuffix(*url, "/*")
	wellFormed := strings.HasPrefix(*url, "/") && !strings.ContainsAny(literal, " *") && !strings.Contains(*url, "//")
	if !wellFormed && surelyNot(*url, flowcontrolv1.NonResourceAll) {
		f.refuse("is %q, but must be a path such as /healthz, with a wildcard only as its last segment", *url)
	}
}

func priorityLevel(f *field, level *flowcontrolv1.PriorityLevelConfiguration) {
	spec := &level.Spec
	enum(f.child("type"), spec.Type)
	switch spec.Type {
	case flowcontrolv1.PriorityLevelEnablementExempt:
		if surelyNot(level.Name, flowcontrolv1.PriorityLevelConfigurationNameExempt) {
			f.child("type").refuse("is Exempt, which only the level named exempt may be")
		}
	case flowcontrolv1.PriorityLevelEnablementLimited:
		onlyMember(f, spec, "limited", "type: Limited", "limited", "exempt")
	}
	ifSet(f, "limited", spec.Limited, func(at *field, limited *flowcontrolv1.LimitedPriorityLevelConfiguration) {
		atLeast(at.child("nominalConcurrencyShares"), limited.NominalConcurrencyShares, 0)
		atLeast(at.child("borrowingLimitPercent"), limited.BorrowingLimitPercent, 0)
		between(at.child("lendablePercent"), limited.LendablePercent, 0, 100)
		limitResponse(at.child("limitResponse"), &limited.LimitResponse)
	})
}

func limitResponse(f *field, response *flowcontrolv1.LimitResponse) {
	enum(f.child("type"), response.Type)
	switch response.Type {
	case flowcontrolv1.LimitResponseTypeReject:
		forbid(f, response, "with type: Reject", "queuing")
	case flowcontrolv1.LimitResponseTypeQueue:
		require(f, response, "queuing")
	}
	ifSet(f, "queuing", response.Queuing, func(at *field, queuing *flowcontrolv1.QueuingConfiguration) {
		const defaultQueues, defaultHand, mostQueues, hashBits = 64, 8, 10_000_000, 60
		queues, hand := cmp.Or(queuing.Queues, defaultQueues), cmp.Or(queuing.HandSize, defaultHand)
		atLeast(at.child("queueLengthLimit"), &queuing.QueueLengthLimit, 0)
		between(at.child("queues"), &queues, 1, mostQueues)
		between(at.child("handSize"), &hand, 1, max(1, queues))
		if hand <= queues && math.Ceil(math.Log2(float64(queues))*float64(hand)) > hashBits {
			at.child("handSize").refuse("is %d, too many to deal from %d queues with %d bits of hash", hand, queues, hashBits)
		}
	})
}
