package template

import (
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

// This file has what Helm 4 gives templates that Helm 3 does not. It follows Helm 4.2.

// helm4Table is built on first use, as table is.
var helm4Table struct {
	once      sync.Once
	functions map[string]*function
	names     map[string]any
}

func helm4Functions() (all map[string]*function, names map[string]any) {
	helm4Table.once.Do(func() {
		added := map[string]*function{
			"mustToYaml": {plain: mustToYAML, flow: functions()["toYaml"].flow},
			"mustToToml": {plain: mustToTOML},
		}
		for name, plain := range typeFunctions("common.Values") {
			added[name] = new(*functions()[name])
			added[name].plain = plain
		}
		helm4Table.functions, helm4Table.names = maps.Clone(functions()), maps.Clone(functionNames())
		for name, f := range added {
			helm4Table.functions[name], helm4Table.names[name] = f, true
		}
	})
	return helm4Table.functions, helm4Table.names
}

func mustToTOML(data any) (string, error) {
	text, err := toml.Marshal(data)
	return string(text), err
}

// typeFunctions are Sprig's, with the name that Helm's type for .Values has.
func typeFunctions(valuesType string) map[string]any {
	typeOf := func(data any) string {
		switch data.(type) {
		case nil:
			return "<nil>"
		case Values:
			return valuesType
		}
		return reflect.TypeOf(data).String()
	}
	return map[string]any{
		"typeOf":     typeOf,
		"typeIs":     func(name string, data any) bool { return typeOf(data) == name },
		"typeIsLike": func(name string, data any) bool { return strings.TrimPrefix(typeOf(data), "*") == name },
	}
}

// chartObject returns .Chart. In Helm 4 it is a map by the names of Go's fields, so a key that it lacks is no error.
func chartObject(c *Chart, isRoot bool) any {
	if !c.Helm4 {
		return chartInfo{*c.Metadata, isRoot}
	}
	object, _ := asMapsAndLists(reflect.ValueOf(c.Metadata)).(map[string]any)
	object["IsRoot"] = isRoot
	return object
}

func asMapsAndLists(value reflect.Value) any {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Struct:
		fields := map[string]any{}
		for field, content := range value.Fields() {
			fields[field.Name] = asMapsAndLists(content)
		}
		return fields
	case reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			items[i] = asMapsAndLists(value.Index(i))
		}
		return items
	}
	return value.Interface()
}
