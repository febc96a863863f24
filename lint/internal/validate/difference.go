package validate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/render/manifest"
)

// A difference is a place where two values of one type differ.
type difference struct {
	path manifest.Path
	// was and is are not valid where a value is absent.
	was, is reflect.Value
}

// firstDifference compares as the API server does: quantities by their value, and an empty list or map as a missing one.
// It returns nil if the values are equal, or could be once their placeholders are filled in.
func firstDifference[T any](was, is T) *difference {
	return compare(nil, reflect.ValueOf(&was).Elem(), reflect.ValueOf(&is).Elem())
}

func compare(path manifest.Path, was, is reflect.Value) *difference {
	if equality.Semantic.DeepEqual(was.Interface(), is.Interface()) {
		return nil
	}
	here := &difference{path, was, is}
	switch was.Kind() {
	case reflect.Pointer:
		if was.IsNil() || is.IsNil() {
			return presence(path, was.Elem(), is.Elem())
		}
		return compare(path, was.Elem(), is.Elem())
	case reflect.String:
		if !knownText(was.String()) || !knownText(is.String()) {
			return nil
		}
	case reflect.Struct:
		if _, plain := scalarText(was); !plain {
			return compareFields(path, was, is)
		}
		if !isKnownValue(was) || !isKnownValue(is) {
			return nil
		}
	case reflect.Slice:
		return compareItems(path, was, is)
	case reflect.Map:
		return compareEntries(path, was, is)
	}
	return here
}

// presence is the difference of a value that only one side has. A placeholder may stand for nothing, or for a default.
func presence(path manifest.Path, was, is reflect.Value) *difference {
	if !isKnownValue(was) || !isKnownValue(is) {
		return nil
	}
	return &difference{path, was, is}
}

func isKnownValue(value reflect.Value) bool {
	text, _ := scalarText(value)
	return knownText(text)
}

func compareFields(path manifest.Path, was, is reflect.Value) *difference {
	for i := range was.NumField() {
		field := was.Type().Field(i)
		if !field.IsExported() {
			continue
		}
		at := path
		if key := jsonKey(field); key != "" {
			at = path.Field(key)
		}
		if d := compare(at, was.Field(i), is.Field(i)); d != nil {
			return d
		}
	}
	return nil
}

func compareItems(path manifest.Path, was, is reflect.Value) *difference {
	if was.Type().Elem().Kind() == reflect.Uint8 {
		return compare(path, reflect.ValueOf(string(was.Bytes())), reflect.ValueOf(string(is.Bytes())))
	}
	shared := min(was.Len(), is.Len())
	for i := range shared {
		if d := compare(path.Index(i), was.Index(i), is.Index(i)); d != nil {
			return d
		}
	}
	switch {
	case is.Len() > shared:
		return &difference{path: path.Index(shared), is: is.Index(shared)}
	case was.Len() > shared:
		return &difference{path: path.Index(shared), was: was.Index(shared)}
	}
	return nil
}

// compareEntries looks at today's keys first, since they have a line to point at.
func compareEntries(path manifest.Path, was, is reflect.Value) *difference {
	byText := func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) }
	keys := slices.Concat(slices.SortedFunc(slices.Values(is.MapKeys()), byText), slices.SortedFunc(slices.Values(was.MapKeys()), byText))
	if slices.ContainsFunc(keys, func(key reflect.Value) bool { return !known(key.String()) }) {
		return nil
	}
	for _, key := range keys {
		before, now := was.MapIndex(key), is.MapIndex(key)
		if !before.IsValid() || !now.IsValid() {
			return &difference{path.Field(key.String()), before, now}
		}
		if d := compare(path.Field(key.String()), before, now); d != nil {
			return d
		}
	}
	return nil
}

// scalarText returns a value as it would be written, if it is a single one.
func scalarText(value reflect.Value) (text string, plain bool) {
	if !value.IsValid() {
		return "", false
	}
	switch v := value.Interface().(type) {
	case resource.Quantity:
		return v.String(), true
	case intstr.IntOrString:
		return v.String(), true
	}
	switch value.Kind() {
	case reflect.String, reflect.Bool, reflect.Int32, reflect.Int64:
		return fmt.Sprint(value.Interface()), true
	default:
		return "", false
	}
}

// describe completes a sentence that starts with the field's name. With hidden set, it gives no value.
func (d *difference) describe(hidden bool) string {
	const longestShown = 80
	was, wasPlain := scalarText(d.was)
	is, isPlain := scalarText(d.is)
	switch {
	case !d.was.IsValid() || wasPlain && was == "":
		return "is added"
	case !d.is.IsValid() || isPlain && is == "":
		return "is removed"
	case hidden || !wasPlain || len(was) > longestShown || len(is) > longestShown:
		return "changes"
	case d.was.Kind() == reflect.String:
		was, is = strconv.Quote(was), strconv.Quote(is)
	}
	return fmt.Sprintf("changes from %s to %s", was, is)
}
