package template

import (
	"reflect"
	"text/template/parse"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A function is something that a template can call: a native one, or a plain Go function.
type function struct {
	// native, if set, is a function that is given the run and the origins of its arguments. least and most bound the number
	// of arguments; most is the constant many if there is no upper bound.
	native      func(r *run, args []trace.Value) trace.Value
	least, most int

	plain any
	flow  trace.Flow
	// shallow is set if plain never looks inside the maps and lists that its arguments hold, so their size need not be
	// checked.
	shallow bool
	// guard refuses arguments for which plain would use too much memory or time. The arguments have the types that plain
	// takes.
	guard func(r *run, args []trace.Value)
}

const many = -1

func (r *run) callFunction(dot trace.Value, name *parse.IdentifierNode, given operands) trace.Value {
	if name.Ident == "and" || name.Ident == "or" {
		return r.shortCircuit(dot, name.Ident, given)
	}
	f := r.function(name.Ident)
	args := r.arguments(dot, given)
	r.offset, r.calling = int(name.Pos), name.Ident
	if result, unknown := r.unknownResult(name.Ident, args); unknown {
		return result
	}
	if f.native != nil {
		r.checkCount(len(args), f.least, f.most)
		return f.native(r, args)
	}
	return r.Call(r.callPlain(f, reflect.ValueOf(f.plain), args, given.words), f.flow, args)
}

func (r *run) callMethod(dot, receiver trace.Value, name string, method reflect.Value, given operands) trace.Value {
	at := r.pos()
	args := r.arguments(dot, given)
	r.offset, r.calling = at.Offset, name
	if name == "YAML" { // the one method that looks all the way into a value that templates can change
		r.weigh(receiver.Data)
	}
	data := r.callPlain(&function{}, method, args, given.words)
	switch _, isFiles := receiver.Data.(files); {
	case isFiles && name == "Get":
		return r.Field(data, receiver, []string{r.string(args[0])}, at)
	case name == "AsMap":
		return r.Field(data, receiver, nil, at)
	default:
		return trace.Value{Data: data}
	}
}

// shortCircuit evaluates the operands of and or or until one settles the result.
func (r *run) shortCircuit(dot trace.Value, name string, given operands) trace.Value {
	r.calling = name
	r.checkCount(given.count(), 1, many)
	var v trace.Value
	for _, word := range given.words {
		v = r.eval(dot, word, operands{})
		if truth(v.Data) == (name == "or") || r.isUnknown(v.Data) {
			return v
		}
	}
	if given.piped {
		return given.last
	}
	return v
}

func (r *run) arguments(dot trace.Value, given operands) []trace.Value {
	args := make([]trace.Value, 0, given.count())
	for _, word := range given.words {
		args = append(args, r.eval(dot, word, operands{}))
	}
	if given.piped {
		args = append(args, given.last)
	}
	return args
}

func (r *run) checkCount(count, least, most int) {
	switch {
	case count < least && most != least:
		r.fail(Broken, "%s takes at least %d argument(s), but is given %d", r.calling, least, count)
	case count < least || most != many && count > most:
		r.fail(Broken, "%s takes %d argument(s), but is given %d", r.calling, most, count)
	}
}

// callPlain calls a Go function. words are those that args came from, since a constant takes its parameter's type.
func (r *run) callPlain(f *function, fn reflect.Value, args []trace.Value, words []parse.Node) any {
	signature := fn.Type()
	fixed := signature.NumIn()
	if signature.IsVariadic() {
		fixed--
		r.checkCount(len(args), fixed, many)
	} else {
		r.checkCount(len(args), fixed, fixed)
	}
	if results := signature.NumOut(); results != 1 && (results != 2 || signature.Out(1) != reflect.TypeFor[error]()) {
		r.fail(Broken, "%s cannot be called from a template", r.calling)
	}
	in := make([]reflect.Value, len(args))
	for i := range args {
		want := signature.In(min(i, fixed))
		if i >= fixed {
			want = want.Elem()
		}
		in[i] = r.convert(args[i], want, i < len(words) && words[i].Type() == parse.NodeNumber)
		args[i].Data = in[i].Interface()
	}
	r.admit(f, args)
	out := fn.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		r.fail(Broken, "%s: %.500v", r.calling, out[1].Interface())
	}
	result := out[0].Interface()
	r.produce(footprint(result))
	return result
}

// convert returns an argument as the type that a function wants.
func (r *run) convert(arg trace.Value, want reflect.Type, constant bool) reflect.Value {
	_, isNull := arg.Data.(null)
	v := reflect.ValueOf(arg.Data)
	switch kind := want.Kind(); {
	case isNull && kind == reflect.Interface:
		return reflect.Zero(want)
	case arg.Data == nil:
		if kind == reflect.Interface || kind == reflect.Map || kind == reflect.Slice || kind == reflect.Pointer {
			return reflect.Zero(want)
		}
	case v.Type() == want || kind == reflect.Interface && want.NumMethod() == 0:
		return v
	case v.Type().AssignableTo(want):
		return v.Convert(want)
	case constant && kind != reflect.String && v.CanConvert(want) && v.Convert(want).Convert(v.Type()).Equal(v):
		return v.Convert(want)
	}
	r.wrongType(arg, describe(reflect.Zero(want).Interface()))
	return v
}

func (r *run) wrongType(arg trace.Value, want string) {
	cause := Broken
	if unboxed(arg).Data == nil {
		cause = Unset
	}
	r.blame(arg, cause, "%s needs %s, but is given %s", r.calling, want, describe(arg.Data))
}

// string returns an argument of a native function that must be a string.
func (r *run) string(arg trace.Value) string {
	text, ok := arg.Data.(string)
	if !ok {
		r.wrongType(arg, "a string")
	}
	return text
}

// table returns an argument of a native function that must be a map.
func (r *run) table(arg trace.Value) map[string]any {
	table, ok := asMap(arg.Data)
	if !ok && arg.Data != nil {
		r.wrongType(arg, "a map")
	}
	return table
}

// int returns an argument of a native function that must be an int.
func (r *run) int(arg trace.Value) int {
	n, ok := arg.Data.(int)
	if !ok {
		r.wrongType(arg, describe(0))
	}
	return n
}
