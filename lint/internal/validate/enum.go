package validate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/suggest"
)

//go:generate go test -run TestEnumTableIsCurrent -update

// enum checks a value against the constants of its type in k8s.io/api.
func enum[T enumType](f *field, value T) { oneOf(f, value, enumValues(value)...) }

// enumIfSet is enum for an optional field of f.
func enumIfSet[T enumType](f *field, key string, value *T) {
	if value != nil {
		enum(f.child(key), *value)
	}
}

// enumIfGiven is enum for a field that may be empty.
func enumIfGiven[T enumType](f *field, value T) {
	if value != "" {
		enum(f, value)
	}
}

// oneOf is enum for a plain string, or for a field that takes only some values of its type.
func oneOf[T ~string](f *field, value T, allowed ...string) {
	text := string(value)
	if slices.Contains(allowed, text) || !known(text) {
		return
	}
	allowed = slices.DeleteFunc(slices.Clone(allowed), func(choice string) bool { return choice == "" })
	if text == "" {
		f.refuse("is missing; use %s", suggest.OneOf(allowed))
		return
	}
	meant, near := suggest.Nearest(text, allowed)
	if !near {
		f.refuse("is %q; use %s", text, suggest.OneOf(allowed))
		return
	}
	_, ambiguous := suggest.Nearest(text, slices.DeleteFunc(allowed, func(choice string) bool { return choice == meant }))
	f.report(Problem{
		Message: fmt.Sprintf("is %q; did you mean %s?", text, meant),
		Meant:   meant, Surely: strings.EqualFold(text, meant) || !ambiguous,
	})
}
