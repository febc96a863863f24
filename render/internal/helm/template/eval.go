package template

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// null is an entry that is missing or nil, as it is read from a map or list. Go's templates tell it from the plain
// nil that it becomes in a pipeline: .a.b is an error where (.a).b is not.
type null struct{}

func orNull(data any) any {
	if data == nil {
		return null{}
	}
	return data
}

func unboxed(v trace.Value) trace.Value {
	if _, ok := v.Data.(null); ok {
		v.Data = nil
	}
	return v
}

// operands are what a command is given: its own words, then the result of the command before it, if there is one.
type operands struct {
	words []parse.Node
	piped bool
	last  trace.Value
}

func (o operands) count() int {
	if o.piped {
		return len(o.words) + 1
	}
	return len(o.words)
}

func (r *run) pipeline(dot trace.Value, pipe *parse.PipeNode) trace.Value {
	var v trace.Value
	if pipe == nil {
		return v
	}
	r.descend()
	for i, command := range pipe.Cmds {
		if command.Args[0].Type() == parse.NodeNil {
			r.fail(Broken, "nil is not a command")
		}
		v = unboxed(r.eval(dot, command.Args[0], operands{command.Args[1:], i > 0, v}))
	}
	r.depth--
	for _, name := range pipe.Decl {
		if pipe.IsAssign {
			r.variable(name.Ident[0]).value = v
		} else {
			r.vars = append(r.vars, variable{name.Ident[0], v})
		}
	}
	return v
}

// eval evaluates one word. Only a function or a method can take operands.
func (r *run) eval(dot trace.Value, word parse.Node, given operands) trace.Value {
	r.offset = int(word.Position())
	r.spend(1)
	switch word := word.(type) {
	case *parse.IdentifierNode:
		return r.callFunction(dot, word, given)
	case *parse.FieldNode:
		return r.fields(dot, dot, word, word.Ident, given)
	case *parse.ChainNode:
		return r.fields(dot, r.eval(dot, word.Node, operands{}), word, word.Field, given)
	case *parse.VariableNode:
		if len(word.Ident) > 1 {
			return r.fields(dot, r.variable(word.Ident[0]).value, word, word.Ident[1:], given)
		}
	}
	if given.count() > 0 {
		r.fail(Broken, "%.80s is not a function, but is given arguments", word)
	}
	switch word := word.(type) {
	case *parse.VariableNode:
		return r.variable(word.Ident[0]).value
	case *parse.DotNode:
		return dot
	case *parse.PipeNode:
		return r.pipeline(dot, word)
	case *parse.StringNode:
		return r.Literal(word.Text, r.pos())
	case *parse.BoolNode:
		return r.Literal(word.True, r.pos())
	case *parse.NumberNode:
		return r.Literal(r.number(word), r.pos())
	default: // nil
		return trace.Value{}
	}
}

// number gives a constant the default type that Go gives an untyped constant, as the documentation of text/template
// promises. The kind of literal decides, and not its value: 1e3 and 2.0 are floats, while 0xe and 'e' are integers.
func (r *run) number(n *parse.NumberNode) any {
	if n.IsInt && isIntegerLiteral(n.Text) {
		return int(n.Int64)
	}
	if isIntegerLiteral(n.Text) {
		r.fail(Broken, "%s is too large for an integer", n.Text)
	}
	if strings.HasSuffix(n.Text, "i") {
		return n.Complex128
	}
	return n.Float64
}

// isIntegerLiteral reports whether text is a Go integer or rune literal, of any size.
func isIntegerLiteral(text string) bool {
	_, err := strconv.ParseInt(text, 0, 64)
	return !errors.Is(err, strconv.ErrSyntax) || strings.HasPrefix(text, "'")
}

// fields follows a chain of names from a value. The last may be a method that takes the operands.
func (r *run) fields(dot, from trace.Value, word parse.Node, names []string, given operands) trace.Value {
	at := trace.Pos{Source: r.source, Offset: int(word.Position())}
	data, start := from.Data, 0
	for i, name := range names {
		if data == nil {
			break
		}
		var operands operands
		if i == len(names)-1 {
			operands = given
		}
		if method := methodOf(data, name); method.IsValid() {
			from = r.callMethod(dot, r.Field(data, from, names[start:i], at), name, method, operands)
			data, start = orNull(from.Data), i+1
			continue
		}
		r.offset = at.Offset
		if placeholder, unknown := r.strictMember(data, names[:i+1]); unknown {
			return placeholder
		}
		next, ok := member(data, name)
		if !ok || operands.count() > 0 {
			r.unreadable(r.Field(data, from, names[start:i], at), word, names[:i], name, ok)
		}
		data = orNull(next)
	}
	return r.Field(data, from, names[start:], at)
}

func methodOf(data any, name string) reflect.Value {
	switch data.(type) {
	case map[string]any, null:
		return reflect.Value{}
	}
	if name[0] >= 'a' && name[0] <= 'z' { // spares the search for most keys of .Values
		return reflect.Value{}
	}
	return reflect.ValueOf(data).MethodByName(name)
}

// member returns an entry of a map or a field of a struct.
func member(data any, name string) (any, bool) {
	if table, ok := asMap(data); ok {
		return table[name], true
	}
	switch v := reflect.Indirect(reflect.ValueOf(data)); v.Kind() {
	case reflect.Map:
		if entry := v.MapIndex(reflect.ValueOf(name)); entry.IsValid() {
			return entry.Interface(), true
		}
		return reflect.Zero(v.Type().Elem()).Interface(), true
	case reflect.Struct:
		if field := v.FieldByName(name); field.IsValid() && field.CanInterface() {
			return field.Interface(), true
		}
	}
	return nil, false
}

// unreadable stops the run, because name could not be read from the value that the names before it led to.
func (r *run) unreadable(of trace.Value, word parse.Node, before []string, name string, exists bool) {
	subject := "the value before ." + name
	if key, ok := r.Key(of); ok {
		subject = strings.Join(key, ".")
	} else if len(before) > 0 {
		subject = before[len(before)-1]
	}
	_, unset := of.Data.(null)
	switch {
	case exists:
		r.fail(Broken, "%.200s is not a function, but is given arguments", word)
	case unset:
		r.blame(of, Unset, "cannot read %.200s because %s is not set", word, subject)
	case reflect.Indirect(reflect.ValueOf(of.Data)).Kind() == reflect.Struct:
		r.fail(Broken, "cannot read %.200s because %s has no field %s", word, subject, name)
	default:
		r.blame(of, Broken, "cannot read %.200s because %s is %s, not a map", word, subject, describe(of.Data))
	}
}

func asMap(data any) (map[string]any, bool) {
	switch table := data.(type) {
	case map[string]any:
		return table, true
	case Values:
		return table, true
	}
	return nil, false
}
