package validate

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/workload/schema"
)

type integer interface{ ~int32 | ~int64 }

// known reports whether none of the values has a placeholder.
func known[T ~string](values ...T) bool {
	return !slices.ContainsFunc(values, func(value T) bool { return schema.HasPlaceholder(string(value)) })
}

// knownText is known for a text of any length, such as a file.
func knownText(text string) bool { return !schema.TextHasPlaceholder(text) }

// surelyNot reports whether a value is known, and is none of the others.
func surelyNot[T ~string](value T, others ...T) bool {
	return !slices.Contains(others, value) && known(value)
}

func sortedKeys[Key ~string, Value any](m map[Key]Value) []Key {
	if len(m) == 0 {
		return nil
	}
	return slices.Sorted(maps.Keys(m))
}

func present[T ~string](f *field, value T) {
	if value == "" {
		f.refuse("is missing")
	}
}

func notEmpty[T any](f *field, items []T) {
	if len(items) == 0 {
		f.refuse("is missing or empty")
	}
}

func atMostItems[T any](f *field, items []T, most int) {
	if len(items) > most {
		f.refuse("has %d items, but may have at most %d", len(items), most)
	}
}

func atMostBytes(f *field, size, most int) {
	if size > most {
		f.refuse("is %d bytes long, but may be at most %d", size, most)
	}
}

func atLeast[T integer](f *field, value *T, least T) {
	if value != nil && *value < least {
		f.refuse("is %d, but must be at least %d", *value, least)
	}
}

func between[T integer](f *field, value *T, least, most T) {
	if value != nil && (*value < least || *value > most) {
		f.refuse("is %d, but must be from %d to %d", *value, least, most)
	}
}

// userID checks the number of a user or a group.
func userID(f *field, id *int64) { between(f, id, 0, math.MaxInt32) }

func positiveQuantity(f *field, quantity *resource.Quantity) {
	if quantity.Sign() <= 0 {
		f.refuse("is %s, but must be above 0", quantity)
	}
}

func nonNegativeQuantity(f *field, quantity *resource.Quantity) {
	if quantity.Sign() < 0 {
		f.refuse("is %s, but must not be negative", quantity)
	}
}

// distinct holds the values that a field has had in the earlier items of a list.
type distinct map[string]bool

// add refuses a value that an earlier item has. An empty one is left to the check that it is present.
func (d distinct) add(f *field, value string) {
	if value != "" && d[value] {
		f.refuse("is %s, which is already used; each must be different", value)
	}
	d[value] = true
}

func allDistinct[T ~string](f *field, values []T) {
	seen := distinct{}
	for i, value := range values {
		seen.add(f.index(i), string(value))
	}
}

func jsonKey(f reflect.StructField) string {
	key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return key
}

// isSet reports whether a value would be written in JSON.
func isSet(value reflect.Value) bool {
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
		return value.Len() > 0
	}
	return !value.IsZero()
}

// keysSet returns the keys of the fields that are set in the struct that pointer points to.
func keysSet(pointer any) []string {
	var keys []string
	value := reflect.ValueOf(pointer).Elem()
	for i := range value.NumField() {
		if isSet(value.Field(i)) {
			keys = append(keys, jsonKey(value.Type().Field(i)))
		}
	}
	return keys
}

// require refuses each of the keys that is not set in a struct.
func require(f *field, pointer any, keys ...string) {
	set := keysSet(pointer)
	for _, key := range keys {
		if !slices.Contains(set, key) {
			f.child(key).refuse("is missing")
		}
	}
}

// forbid refuses each of the keys that is set in a struct. The reason follows "is not allowed".
func forbid(f *field, pointer any, reason string, keys ...string) {
	for _, key := range keysSet(pointer) {
		if slices.Contains(keys, key) {
			f.child(key).refuse("is not allowed %s", reason)
		}
	}
}

// exactlyOne checks that a struct sets one of the keys, and no more.
func exactlyOne(f *field, pointer any, keys ...string) {
	set := slices.DeleteFunc(keysSet(pointer), func(key string) bool { return !slices.Contains(keys, key) })
	if len(set) == 0 {
		f.refuse("needs one of %s", suggest.OneOf(keys))
	}
	atMostOne(f, set)
}

func atMostOne(f *field, set []string) {
	if len(set) > 1 {
		f.child(set[1]).refuse("is set, and so is %s; keep one of them", set[0])
	}
}

// onlyMember checks a union whose type names the one member that it has.
func onlyMember(f *field, pointer any, member, unionType string, members ...string) {
	if !slices.Contains(keysSet(pointer), member) {
		f.child(member).refuse("is missing, but %s needs it", unionType)
	}
	others := slices.DeleteFunc(slices.Clone(members), func(key string) bool { return key == member })
	forbid(f, pointer, "with "+unionType, others...)
}
