package template

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// These stand in for Sprig's functions of the same names, and give the same results. Sprig's would lose track of
// which argument a result came from, or would never return from a map that holds itself.

func selectingNatives() map[string]*function {
	return map[string]*function{
		"empty": native(1, 1, func(_ *run, args []trace.Value) trace.Value { return trace.Value{Data: !truth(args[0].Data)} }),
		"default": native(1, many, func(_ *run, args []trace.Value) trace.Value {
			if len(args) > 1 && truth(args[1].Data) {
				return args[1]
			}
			return args[0]
		}),
		"coalesce": native(0, many, func(_ *run, args []trace.Value) trace.Value {
			for _, arg := range args {
				if truth(arg.Data) {
					return arg
				}
			}
			return trace.Value{}
		}),
		"ternary": native(3, 3, func(r *run, args []trace.Value) trace.Value {
			holds, ok := args[2].Data.(bool)
			if !ok {
				r.wrongType(args[2], "a boolean")
			}
			if holds {
				return args[0]
			}
			return args[1]
		}),
	}
}

func mapNatives() map[string]*function {
	merge := native(1, many, func(r *run, args []trace.Value) trace.Value { return r.merge(args, false) })
	overwrite := native(1, many, func(r *run, args []trace.Value) trace.Value { return r.merge(args, true) })
	deepCopy := native(1, 1, func(r *run, args []trace.Value) trace.Value {
		if unboxed(args[0]).Data == nil {
			r.wrongType(args[0], "a value")
		}
		return r.Call(r.copy(args[0].Data, 0), trace.Copies, args)
	})
	return map[string]*function{
		"dict": native(0, many, (*run).dict),
		"get":  native(2, 2, (*run).get),
		"dig":  native(3, many, (*run).dig),
		"set":  native(3, 3, (*run).set),

		"merge": merge, "mustMerge": merge, "mergeOverwrite": overwrite, "mustMergeOverwrite": overwrite,
		"deepCopy": deepCopy, "mustDeepCopy": deepCopy,
	}
}

func (r *run) dict(args []trace.Value) trace.Value {
	table := make(map[string]any, len(args)/2)
	for i := 0; i < len(args); i += 2 {
		key, ok := args[i].Data.(string)
		if !ok {
			r.weigh(args[i].Data)
			key = fmt.Sprint(unboxed(args[i]).Data)
		}
		table[key] = ""
		if i+1 < len(args) {
			table[key] = unboxed(args[i+1]).Data
		}
	}
	r.produce(footprint(table))
	return r.Call(table, trace.Pairs, args)
}

func (r *run) get(args []trace.Value) trace.Value {
	table, key := r.table(args[0]), r.string(args[1])
	data, ok := table[key]
	if !ok {
		data = ""
	}
	return r.Field(data, args[0], []string{key}, r.pos())
}

func (r *run) dig(args []trace.Value) trace.Value {
	keys, fallback, item := args[:len(args)-2], args[len(args)-2], args[len(args)-1]
	for _, arg := range keys {
		r.string(arg)
	}
	for _, arg := range keys {
		table, ok := item.Data.(map[string]any)
		if _, top := item.Data.(Values); top {
			r.fail(Broken, "dig cannot take .Values itself; give it .Values.AsMap")
		} else if !ok {
			r.wrongType(item, "a map")
		}
		key := r.string(arg)
		data, ok := table[key]
		if !ok {
			return fallback
		}
		item = r.Field(data, item, []string{key}, r.pos())
	}
	return item
}

func (r *run) set(args []trace.Value) trace.Value {
	table := r.table(args[0])
	if table == nil {
		r.wrongType(args[0], "a map")
	}
	r.store(table, r.string(args[1]), unboxed(args[2]))
	args[0].Data = table
	return args[0]
}

func (r *run) store(table map[string]any, key string, v trace.Value) {
	r.produce(16)
	table[key] = v.Data
	r.Write(table, key, v)
}

func (r *run) merge(args []trace.Value, overwrite bool) trace.Value {
	table := r.table(args[0])
	for _, source := range args[1:] {
		if r.table(source) != nil && table == nil {
			table = map[string]any{}
		}
		r.mergeInto(table, source, overwrite, 0)
	}
	args[0].Data = table
	return args[0]
}

// mergeInto follows the rules of the mergo library: maps merge, and anything else replaces what is empty.
func (r *run) mergeInto(table map[string]any, source trace.Value, overwrite bool, depth int) {
	from := reflect.ValueOf(source.Data)
	if table == nil || from.Kind() != reflect.Map || from.UnsafePointer() == reflect.ValueOf(table).UnsafePointer() {
		return
	}
	given := entries(from)
	for _, key := range sortedKeys(given) {
		data := given[key]
		r.enterValue(depth)
		entry := r.Field(data, source, []string{key}, r.pos())
		kind, old := reflect.ValueOf(data).Kind(), table[key]
		if inner, ok := asMap(old); ok && kind == reflect.Map {
			r.mergeInto(inner, entry, overwrite, depth+1)
		}
		merged := kind == reflect.Map && reflect.ValueOf(old).Kind() == reflect.Map && truth(old)
		if !merged && (overwrite || data != nil && !truth(old)) {
			r.store(table, key, entry)
		}
	}
}

// copy copies what a template can change, and shares the rest.
func (r *run) copy(data any, depth int) any {
	r.enterValue(depth)
	switch data := data.(type) {
	case Values:
		table, _ := r.copy(map[string]any(data), depth).(map[string]any)
		return Values(table)
	case map[string]any:
		r.produce(footprint(data) / 4) // most copies are soon garbage, and some charts copy all their values often
		table := maps.Clone(data)
		for _, key := range sortedKeys(table) {
			table[key] = r.copy(table[key], depth+1)
		}
		return table
	case []any:
		r.produce(footprint(data))
		list := slices.Clone(data)
		for i, item := range list {
			list[i] = r.copy(item, depth+1)
		}
		return list
	case []string:
		r.produce(footprint(data))
		return slices.Clone(data)
	default:
		return data
	}
}

// sortedKeys and sortedValues fix an order where Sprig leaves it to chance.
func sortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}
	return keys
}

func sortedValues(table map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(table) {
		values = append(values, table[key])
	}
	return values
}
