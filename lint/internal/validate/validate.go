// Package validate finds the values that bear on scheduling and that the API server refuses.
package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A Problem is a value that the API server refuses.
type Problem struct {
	Path manifest.Path
	// Message completes a sentence that starts with the field's name.
	Message string
}

// A field is a place in an object, where problems are gathered. Its path is only spelt out for a problem.
type field struct {
	parent   *field
	key      string
	position int
	problems *[]Problem
}

// gather returns the problems that check finds below the root.
func gather(check func(root *field)) []Problem {
	var problems []Problem
	check(&field{problems: &problems})
	return problems
}

func (f *field) child(key string) *field {
	return &field{parent: f, key: key, position: -1, problems: f.problems}
}

func (f *field) index(i int) *field { return &field{parent: f, position: i, problems: f.problems} }

func (f *field) path() manifest.Path {
	switch {
	case f.parent == nil:
		return nil
	case f.position >= 0:
		return f.parent.path().Index(f.position)
	}
	return f.parent.path().Field(f.key)
}

func (f *field) refuse(format string, args ...any) {
	*f.problems = append(*f.problems, Problem{f.path(), fmt.Sprintf(format, args...)})
}

func oneOf[T ~string](f *field, value T, allowed ...string) {
	text := string(value)
	if slices.Contains(allowed, text) || schema.HasPlaceholder(text) {
		return
	}
	choices := suggest.OneOf(allowed)
	if text == "" {
		f.refuse("is missing; use %s", choices)
	} else if name, ok := suggest.Nearest(text, allowed); ok {
		f.refuse("is %q; did you mean %s?", text, name)
	} else {
		f.refuse("is %q; use %s", text, choices)
	}
}

// optionalOneOf is oneOf for a field that has a default.
func optionalOneOf[T ~string](f *field, value T, allowed ...string) {
	if value != "" {
		oneOf(f, value, allowed...)
	}
}

func atLeast(f *field, value *int32, least int32) {
	if value != nil && *value < least {
		f.refuse("is %d, but must be at least %d", *value, least)
	}
}

func between(f *field, value, least, most int32) {
	if value < least || value > most {
		f.refuse("is %d, but must be from %d to %d", value, least, most)
	}
}

const labelRule = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"

func labelKey(f *field, key string) {
	switch {
	case key == "":
		f.refuse("is missing")
	case !isLabelKey(key) && !schema.HasPlaceholder(key):
		f.refuse("has the key %q; after an optional DNS prefix and '/', a key is %s", key, labelRule)
	}
}

func labelValue(f *field, value string) {
	if !isLabelValue(value) && !schema.HasPlaceholder(value) {
		f.refuse("is %q; a label's value is %s", value, labelRule)
	}
}

// isLabelKey and isLabelValue spare the usual label a regular expression, which would be most of validation's time.
func isLabelKey(key string) bool {
	prefix, name, qualified := strings.Cut(key, "/")
	if !qualified {
		return key != "" && isLabelValue(key)
	}
	return name != "" && isLabelValue(name) && (prefix == "app.kubernetes.io" || len(validation.IsDNS1123Subdomain(prefix)) == 0)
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
	for _, key := range slices.Sorted(maps.Keys(set)) {
		labelKey(f.child(key), key)
		labelValue(f.child(key), set[key])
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

// requirement checks that an expression has as many values as its operator takes.
func requirement(f *field, key, operator string, values []string) {
	labelKey(f.child("key"), key)
	switch {
	case (operator == "In" || operator == "NotIn") && len(values) == 0:
		f.child("values").refuse("is empty, but %s needs a value", operator)
	case (operator == "Exists" || operator == "DoesNotExist") && len(values) > 0:
		f.child("values").refuse("is set, but %s takes no value", operator)
	case (operator == "Gt" || operator == "Lt") && len(values) != 1:
		f.child("values").refuse("has %d values, but %s takes one", len(values), operator)
	}
}
