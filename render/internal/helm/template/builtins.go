package template

import (
	"cmp"
	"reflect"
	"strconv"
	gotemplate "text/template"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// builtinNatives are the functions of Go's templates that the standard library does not export, and Helm's for control.
func builtinNatives() map[string]*function {
	compare := func(holds func(order int) bool) *function {
		return native(2, 2, func(r *run, args []trace.Value) trace.Value {
			return trace.Value{Data: holds(r.order(unboxed(args[0]), unboxed(args[1])))}
		})
	}
	return map[string]*function{
		"not":   native(1, 1, func(_ *run, args []trace.Value) trace.Value { return trace.Value{Data: !truth(args[0].Data)} }),
		"eq":    native(2, many, func(r *run, args []trace.Value) trace.Value { return trace.Value{Data: r.equalsAny(args)} }),
		"ne":    native(2, 2, func(r *run, args []trace.Value) trace.Value { return trace.Value{Data: !r.equalsAny(args)} }),
		"lt":    compare(func(order int) bool { return order < 0 }),
		"le":    compare(func(order int) bool { return order <= 0 }),
		"gt":    compare(func(order int) bool { return order > 0 }),
		"ge":    compare(func(order int) bool { return order >= 0 }),
		"len":   native(1, 1, (*run).length),
		"index": native(1, many, (*run).index),
		"call": native(1, many, func(r *run, args []trace.Value) trace.Value {
			r.wrongType(args[0], "a function") // no value in a chart is one
			return trace.Value{}
		}),

		"include":  native(2, 2, (*run).include),
		"tpl":      native(2, 2, (*run).tpl),
		"required": native(2, 2, (*run).required),
		"fail": native(1, 1, func(r *run, args []trace.Value) trace.Value {
			r.fail(Refused, "%s", r.string(args[0]))
			return trace.Value{}
		}),
	}
}

// truth is the test of if and with. Its opposite is Sprig's empty.
func truth(data any) bool {
	switch data := data.(type) {
	case nil, null:
		return false
	case bool:
		return data
	case string:
		return data != ""
	}
	holds, _ := gotemplate.IsTrue(data)
	return holds
}

func (r *run) required(args []trace.Value) trace.Value {
	message, v := r.string(args[0]), unboxed(args[1])
	if v.Data == nil || v.Data == "" {
		r.blame(v, Required, "%s", message)
	}
	return v
}

func (r *run) equalsAny(args []trace.Value) bool {
	for _, other := range args[1:] {
		if r.equal(unboxed(args[0]), unboxed(other)) {
			return true
		}
	}
	return false
}

func (r *run) equal(a, b trace.Value) bool {
	x, y := reflect.ValueOf(a.Data), reflect.ValueOf(b.Data)
	switch {
	case isNil(x) && isNil(y):
		return true
	case !x.IsValid() || !y.IsValid():
		return false
	case x.Kind() != y.Kind() || x.Kind() == reflect.String:
		return r.order(a, b) == 0
	case isNil(x) || isNil(y):
		return false
	case !x.Comparable() || !y.Comparable():
		r.incomparable(a, b)
	}
	return a.Data == b.Data
}

func isNil(v reflect.Value) bool {
	kind := v.Kind()
	return kind == reflect.Invalid || (kind == reflect.Map || kind == reflect.Slice || kind == reflect.Pointer) && v.IsNil()
}

// order compares two strings, two integers or two floats. Go's templates do not mix the last two.
func (r *run) order(a, b trace.Value) int {
	x, y := reflect.ValueOf(a.Data), reflect.ValueOf(b.Data)
	switch {
	case x.Kind() == reflect.String && y.Kind() == reflect.String:
		r.spend(min(x.Len(), y.Len()) / bytesPerStep)
		return cmp.Compare(x.String(), y.String())
	case x.CanFloat() && y.CanFloat():
		return cmp.Compare(x.Float(), y.Float())
	}
	m, ok := integer(a.Data)
	n, also := integer(b.Data)
	if !ok || !also {
		r.incomparable(a, b)
	}
	return cmp.Compare(m, n)
}

func integer(data any) (int64, bool) {
	switch v := reflect.ValueOf(data); {
	case v.CanInt():
		return v.Int(), true
	case v.CanUint():
		return int64(min(v.Uint(), 1<<63-1)), true
	default:
		return 0, false
	}
}

func (r *run) incomparable(a, b trace.Value) {
	culprit := a
	if _, ok := r.Key(a); !ok {
		culprit = b
	}
	r.blame(culprit, Broken, "%s cannot compare %s with %s", r.calling, describe(a.Data), describe(b.Data))
}

func (r *run) length(args []trace.Value) trace.Value {
	v := reflect.ValueOf(args[0].Data)
	if kind := v.Kind(); kind != reflect.String && kind != reflect.Slice && kind != reflect.Map {
		r.wrongType(args[0], "a list, a map or a string")
	}
	return r.Call(v.Len(), trace.Computes, args)
}

func (r *run) index(args []trace.Value) trace.Value {
	item := args[0]
	if unboxed(item).Data == nil {
		r.wrongType(item, "a list or a map")
	}
	for _, index := range args[1:] {
		switch v := reflect.ValueOf(item.Data); v.Kind() {
		case reflect.Map:
			key := r.string(index)
			data, _ := member(item.Data, key)
			item = r.Field(data, item, []string{key}, r.pos())
		case reflect.Slice, reflect.String:
			i, ok := integer(index.Data)
			if !ok {
				r.wrongType(index, "an integer")
			}
			if i < 0 || i >= int64(v.Len()) {
				r.blame(item, Broken, "index %d is out of range, as the length is %d", i, v.Len())
			}
			item = r.Field(v.Index(int(i)).Interface(), item, []string{strconv.FormatInt(i, 10)}, r.pos())
		default:
			r.wrongType(item, "a list or a map")
		}
	}
	return item
}
