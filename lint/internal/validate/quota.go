package validate

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// countedKinds are the objects that a quota may count without count/ in front.
func countedKinds() []string {
	return []string{
		"pods", "services", "services.nodeports", "services.loadbalancers", "configmaps", "secrets", "persistentvolumeclaims",
		"replicationcontrollers", "resourcequotas",
	}
}

func computeQuotas() []string {
	return []string{"cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}
}

func standardQuotas() []string {
	storage := []string{"requests.storage", "ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"}
	return slices.Concat(computeQuotas(), storage, countedKinds())
}

func isHugePagesQuota(name corev1.ResourceName) bool {
	return isHugePages(name) || strings.HasPrefix(string(name), corev1.ResourceRequestsHugePagesPrefix)
}

func quota(f *field, spec *corev1.ResourceQuotaSpec) {
	for _, name := range sortedKeys(spec.Hard) {
		at, bound := f.child("hard").child(string(name)), spec.Hard[name]
		if !isHugePagesQuota(name) {
			resourceName(at, name, standardQuotas(), "count other objects as count/PLURAL.GROUP, such as count/deployments.apps")
		}
		nonNegativeQuantity(at, &bound)
		extended := isExtended(name) && !strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix)
		if (extended || slices.Contains(countedKinds(), string(name))) && bound.MilliValue()%1000 != 0 {
			at.refuse("is %s, but must be a whole number", &bound)
		}
	}
	for i, scope := range spec.Scopes {
		quotaScope(f.child("scopes").index(i), scope, spec.Scopes[:i], spec.Hard)
	}
	if spec.ScopeSelector == nil {
		return
	}
	var earlier []corev1.ResourceQuotaScope
	expressions := f.child("scopeSelector").child("matchExpressions")
	each(expressions, spec.ScopeSelector.MatchExpressions, func(at *field, r *corev1.ScopedResourceSelectorRequirement) {
		quotaScope(at.child("scopeName"), r.ScopeName, earlier, spec.Hard)
		earlier = append(earlier, r.ScopeName)
		operands(at.child("values"), string(r.Operator), r.Values)
		if surelyNot(r.ScopeName, corev1.ResourceQuotaScopePriorityClass, corev1.ResourceQuotaScopeVolumeAttributesClass) {
			oneOf(at.child("operator"), r.Operator, "Exists")
		} else {
			enum(at.child("operator"), r.Operator)
		}
	})
}

func quotaScope(f *field, scope corev1.ResourceQuotaScope, earlier []corev1.ResourceQuotaScope, hard corev1.ResourceList) {
	enum(f, scope)
	if !slices.Contains(enumValues(scope), string(scope)) {
		return
	}
	for _, other := range earlier {
		if other == "Not"+scope || scope == "Not"+other {
			f.refuse("is %s, which contradicts %s", scope, other)
		}
	}
	bounded := append(computeQuotas(), "pods")
	switch scope {
	case corev1.ResourceQuotaScopeBestEffort:
		bounded = []string{"pods"}
	case corev1.ResourceQuotaScopeVolumeAttributesClass:
		bounded = []string{"persistentvolumeclaims", "requests.storage"}
	}
	for _, name := range sortedKeys(hard) {
		if (slices.Contains(standardQuotas(), string(name)) || isHugePagesQuota(name)) && !slices.Contains(bounded, string(name)) {
			f.refuse("is %s, and a quota with that scope cannot bound %s", scope, name)
			return
		}
	}
}

func limitRange(f *field, items []corev1.LimitRangeItem) {
	types := distinct{}
	each(f, items, func(at *field, item *corev1.LimitRangeItem) {
		types.add(at.child("type"), string(item.Type))
		if strings.Contains(string(item.Type), "/") {
			required(at.child("type"), item.Type, qualifiedName)
		} else {
			oneOf(at.child("type"), item.Type, "Container", "Pod", "PersistentVolumeClaim")
		}
		if item.Type == corev1.LimitTypePod {
			forbid(at, item, "with type: Pod", "default", "defaultRequest")
		}
		_, hasMin := item.Min[corev1.ResourceStorage]
		_, hasMax := item.Max[corev1.ResourceStorage]
		if item.Type == corev1.LimitTypePersistentVolumeClaim && !hasMin && !hasMax && known(sortedKeys(item.Min)...) &&
			known(sortedKeys(item.Max)...) {
			at.child("type").refuse("is PersistentVolumeClaim, which needs a min or a max for storage")
		}
		limitNames(at, item)
		limitOrder(at, item)
		limitRatios(at.child("maxLimitRequestRatio"), item)
	})
}

// A limitList is one of the lists of a LimitRange's item, with its key.
type limitList struct {
	key    string
	values corev1.ResourceList
}

// risingLimits returns the lists in the order in which their amounts must not fall.
func risingLimits(item *corev1.LimitRangeItem) []limitList {
	return []limitList{{"min", item.Min}, {"defaultRequest", item.DefaultRequest}, {"default", item.Default}, {"max", item.Max}}
}

func limitNames(f *field, item *corev1.LimitRangeItem) {
	checked := map[corev1.ResourceName]bool{}
	// The defaults may have been copied from max or min, so a name is reported where it was surely written.
	lists := []limitList{
		{"max", item.Max}, {"min", item.Min}, {"maxLimitRequestRatio", item.MaxLimitRequestRatio},
		{"default", item.Default}, {"defaultRequest", item.DefaultRequest},
	}
	for _, list := range lists {
		for _, name := range sortedKeys(list.values) {
			at := f.child(list.key).child(string(name))
			switch {
			case checked[name] || !known(item.Type):
			case item.Type == corev1.LimitTypeContainer || item.Type == corev1.LimitTypePod:
				containerResourceName(at, name)
			case !isHugePagesQuota(name):
				resourceName(at, name, append(standardQuotas(), "storage"), "use storage, or a name with a domain")
			}
			checked[name] = true
		}
	}
}

func limitOrder(f *field, item *corev1.LimitRangeItem) {
	lists := risingLimits(item)
	reported := map[corev1.ResourceName]bool{}
	// The widest pairs come first, since the lists between them may be copies.
	for _, pair := range [][2]int{{0, 3}, {2, 3}, {0, 2}, {1, 3}, {0, 1}, {1, 2}} {
		lower, upper := lists[pair[0]], lists[pair[1]]
		for _, name := range sortedKeys(lower.values) {
			low := lower.values[name]
			high, bounded := upper.values[name]
			if bounded && !reported[name] && low.Cmp(high) > 0 {
				reported[name] = true
				f.child(lower.key).child(string(name)).refuse("is %s, above the %s of %s", &low, upper.key, &high)
			}
		}
	}
	for _, name := range sortedKeys(item.DefaultRequest) {
		request := item.DefaultRequest[name]
		limit, limited := item.Default[name]
		if limited && !reported[name] && !canOvercommit(name) && request.Cmp(limit) != 0 {
			f.child("defaultRequest").child(string(name)).refuse(
				"is %s, but must equal the default of %s, since %s cannot be overcommitted", &request, &limit, name)
		}
	}
}

func limitRatios(f *field, item *corev1.LimitRangeItem) {
	for _, name := range sortedKeys(item.MaxLimitRequestRatio) {
		ratio := item.MaxLimitRequestRatio[name]
		least, hasMin := item.Min[name]
		most, hasMax := item.Max[name]
		switch {
		case ratio.Cmp(*resource.NewQuantity(1, resource.DecimalSI)) < 0:
			f.child(string(name)).refuse("is %s, but must be at least 1", &ratio)
		case hasMin && hasMax && float64(ratio.MilliValue())/1000 > float64(most.MilliValue())/float64(least.MilliValue()):
			f.child(string(name)).refuse("is %s, above max divided by min, which is %s / %s", &ratio, &most, &least)
		}
	}
}
