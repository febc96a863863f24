package validate

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

func labelKey(f *field, key string) {
	switch {
	case key == "":
		f.refuse("is missing")
	case !isLabelKey(key) && known(key):
		f.refuse("has the key %q; after an optional DNS prefix and '/', a key is %s", key, labelRule)
	}
}

func labelValue(f *field, value string) {
	if !isLabelValue(value) && known(value) {
		f.refuse("is %q; a label's value is %s", value, labelRule)
	}
}

// isLabelKey and isLabelValue spare the usual label a regular expression, which would be most of validation's time.
func isLabelKey(key string) bool {
	prefix, name, qualified := strings.Cut(key, "/")
	if !qualified {
		return key != "" && isLabelValue(key)
	}
	return name != "" && isLabelValue(name) && (prefix == "app.kubernetes.io" || dnsSubdomain.accepts(prefix))
}

func isLabelValue(value string) bool {
	for i, c := range []byte(value) {
		alphanumeric := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9'
		if !alphanumeric && (i == 0 || i == len(value)-1 || c != '-' && c != '_' && c != '.') {
			return false
		}
	}
	return len(value) <= validation.LabelValueMaxLength
}

func labelSet(f *field, set map[string]string) {
	for _, key := range sortedKeys(set) {
		at := f.child(key)
		labelKey(at, key)
		labelValue(at, set[key])
	}
}

func labelSelector(f *field, selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	labelSet(f.child("matchLabels"), selector.MatchLabels)
	for i, r := range selector.MatchExpressions {
		at := f.child("matchExpressions").index(i)
		oneOf(at.child("operator"), r.Operator, "In", "NotIn", "Exists", "DoesNotExist")
		requirement(at, r.Key, string(r.Operator), r.Values)
		labelValues(at.child("values"), r.Values)
	}
}

func labelValues(f *field, values []string) {
	for i, value := range values {
		labelValue(f.index(i), value)
	}
}

func requirement(f *field, key, operator string, values []string) {
	labelKey(f.child("key"), key)
	operands(f.child("values"), operator, values)
}

// operands checks that an expression has as many values as its operator takes.
func operands(f *field, operator string, values []string) {
	switch {
	case (operator == "In" || operator == "NotIn") && len(values) == 0:
		f.refuse("is empty, but %s needs a value", operator)
	case (operator == "Exists" || operator == "DoesNotExist") && len(values) > 0:
		f.refuse("is set, but %s takes no value", operator)
	case (operator == "Gt" || operator == "Lt") && len(values) != 1:
		f.refuse("has %d values, but %s takes one", len(values), operator)
	}
}

func selects(selector *metav1.LabelSelector, key string) bool {
	_, found := selector.MatchLabels[key]
	return found || slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool { return r.Key == key })
}

// mismatch returns the selector in its text form if it is valid, and surely does not match the labels.
func mismatch(selector *metav1.LabelSelector, set map[string]string) string {
	for key, value := range set {
		if !known(key) || !known(value) && selects(selector, key) {
			return ""
		}
	}
	// The usual selector is a part of the labels, and need not be parsed.
	if len(selector.MatchExpressions) == 0 && labels.SelectorFromValidatedSet(selector.MatchLabels).Matches(labels.Set(set)) {
		return ""
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil || parsed.Matches(labels.Set(set)) {
		return ""
	}
	return parsed.String()
}
