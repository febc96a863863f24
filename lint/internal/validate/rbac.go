package validate

import (
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func roleRules(f *field, rules []rbacv1.PolicyRule, clusterWide bool) {
	each(f, rules, func(at *field, rule *rbacv1.PolicyRule) {
		notEmpty(at.child("verbs"), rule.Verbs)
		switch {
		case len(rule.NonResourceURLs) == 0:
			notEmpty(at.child("resources"), rule.Resources)
			if len(rule.APIGroups) == 0 {
				at.child("apiGroups").refuse(`is missing or empty; the core group is written [""]`)
			}
		case clusterWide:
			forbid(at, rule, "beside nonResourceURLs; make two rules", "apiGroups", "resources", "resourceNames")
		default:
			at.child("nonResourceURLs").refuse("is only allowed in a ClusterRole")
		}
	})
}

func clusterRole(f *field, role *rbacv1.ClusterRole) {
	roleRules(f.child("rules"), role.Rules, true)
	if role.AggregationRule != nil {
		at := f.child("aggregationRule").child("clusterRoleSelectors")
		notEmpty(at, role.AggregationRule.ClusterRoleSelectors)
		each(at, role.AggregationRule.ClusterRoleSelectors, func(at *field, selector *metav1.LabelSelector) { labelSelector(at, selector) })
	}
}

func roleBinding(f *field, role rbacv1.RoleRef, subjects []rbacv1.Subject, clusterWide bool) {
	ref := f.child("roleRef")
	oneOf(ref.child("apiGroup"), role.APIGroup, rbacv1.GroupName)
	required(ref.child("name"), role.Name, pathSegment)
	if clusterWide {
		oneOf(ref.child("kind"), role.Kind, "ClusterRole")
	} else {
		oneOf(ref.child("kind"), role.Kind, "Role", "ClusterRole")
	}
	each(f.child("subjects"), subjects, func(at *field, subject *rbacv1.Subject) {
		oneOf(at.child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		present(at.child("name"), subject.Name)
		switch subject.Kind {
		case rbacv1.UserKind, rbacv1.GroupKind:
			oneOf(at.child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
		case rbacv1.ServiceAccountKind:
			optional(at.child("name"), subject.Name, dnsSubdomain)
			if surelyNot(subject.APIGroup, "") {
				at.child("apiGroup").refuse("is %s, but a ServiceAccount is in the core group; remove it", subject.APIGroup)
			}
			if clusterWide && subject.Namespace == "" {
				at.child("namespace").refuse("is missing, but a ClusterRoleBinding has no namespace for it to default to")
			}
		}
	})
}
