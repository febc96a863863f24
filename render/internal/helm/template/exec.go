package template

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// noValue is what Go's templates print for nothing. Helm removes it from files and from the results of tpl.
const noValue = "<no value>"

// A frame is the state of one running template.
type frame struct {
	source *trace.Source
	out    *trace.Output
	// offset is where in source the run has got to, and calling is the function last called there.
	offset  int
	calling string
	// base is the index of the template's first variable, which is $.
	base int
}

func (f *frame) pos() trace.Pos { return trace.Pos{Source: f.source, Offset: f.offset} }

type variable struct {
	name  string
	value trace.Value
}

// A jump says how a list of nodes ended.
type jump int

const (
	proceed jump = iota
	breakLoop
	continueLoop
)

// capture runs a template and returns what it printed.
func (r *run) capture(t template, dot trace.Value) trace.Value {
	var out trace.Output
	r.invoke(t, dot, &out)
	return r.Close(&out)
}

func (r *run) invoke(t template, dot trace.Value, out *trace.Output) {
	caller := r.frame
	if caller.out != nil {
		r.callers = append(r.callers, caller.pos())
		r.checkNesting()
	}
	r.frame = frame{source: t.source, out: out, base: len(r.vars)}
	r.vars = append(r.vars, variable{"$", dot})
	if t.root == nil {
		r.text(0, len(t.source.Text))
	} else {
		r.list(dot, t.root)
	}
	r.vars, r.frame = r.vars[:r.base], caller
	if caller.out != nil {
		r.callers = r.callers[:len(r.callers)-1]
	}
}

func (r *run) lookup(name string) template {
	t, ok := r.templates[name]
	if !ok {
		r.undefinedTemplate(name)
	}
	return t
}

func (r *run) list(dot trace.Value, list *parse.ListNode) jump {
	if list == nil {
		return proceed
	}
	r.descend()
	result := proceed
	for _, node := range list.Nodes {
		result = r.node(dot, node)
		if result != proceed {
			break
		}
	}
	r.depth--
	return result
}

func (r *run) node(dot trace.Value, node parse.Node) jump {
	r.offset = int(node.Position())
	r.spend(1)
	switch node := node.(type) {
	case *parse.TextNode:
		r.text(int(node.Pos), len(node.Text))
	case *parse.ActionNode:
		if v := r.pipeline(dot, node.Pipe); len(node.Pipe.Decl) == 0 {
			r.offset = int(node.Pos)
			r.print(v)
		}
	case *parse.IfNode:
		return r.branch(dot, &node.BranchNode)
	case *parse.WithNode:
		return r.branch(dot, &node.BranchNode)
	case *parse.RangeNode:
		return r.loop(dot, node)
	case *parse.TemplateNode:
		r.invoke(r.lookup(node.Name), r.pipeline(dot, node.Pipe), r.out)
	case *parse.BreakNode:
		return breakLoop
	case *parse.ContinueNode:
		return continueLoop
	}
	return proceed
}

func (r *run) text(offset, length int) {
	r.produce(length)
	r.Text(r.out, r.source.Text[offset:offset+length], trace.Pos{Source: r.source, Offset: offset})
}

func (r *run) print(v trace.Value) {
	text, ok := v.Data.(string)
	if !ok {
		text = r.format(v.Data)
	}
	r.refuseBlankFromAbsent(v, text)
	r.produce(len(text))
	r.Print(r.out, text, v, r.pos())
}

func (r *run) format(data any) string {
	if data == nil {
		return noValue
	}
	r.weigh(data)
	if _, ok := data.(fmt.Stringer); !ok {
		if v := reflect.ValueOf(data); v.Kind() == reflect.Pointer && !v.IsNil() {
			data = v.Elem().Interface()
		}
	}
	return fmt.Sprint(data)
}

// branch runs an if or a with.
func (r *run) branch(dot trace.Value, node *parse.BranchNode) jump {
	mark := len(r.vars)
	body := node.ElseList
	v := r.knownOrEmpty(r.pipeline(dot, node.Pipe))
	if truth(v.Data) {
		body = node.List
		if node.NodeType == parse.NodeWith {
			dot = v
		}
	}
	result := r.list(dot, body)
	r.vars = r.vars[:mark]
	return result
}

func (r *run) loop(dot trace.Value, node *parse.RangeNode) jump {
	outer := len(r.vars)
	over := r.knownOrEmpty(r.pipeline(dot, node.Pipe))
	if _, counts := integer(over.Data); counts && len(node.Pipe.Decl) > 1 {
		r.fail(Broken, "a range over a number takes one variable, not two")
	}
	inner, ran := len(r.vars), false
	r.each(over, func(key, item trace.Value) bool {
		ran = true
		r.offset = int(node.Pos)
		r.spend(1)
		if names := node.Pipe.Decl; len(names) > 0 {
			r.variable(names[0].Ident[0]).value = key
			r.variable(names[len(names)-1].Ident[0]).value = item
		}
		result := r.list(item, node.List)
		r.vars = r.vars[:inner]
		return result != breakLoop
	})
	result := proceed
	// As in Go's templates, a break in the else branch ends this loop, and a continue goes to the one around it.
	if !ran && r.list(dot, node.ElseList) == continueLoop {
		result = continueLoop
	}
	r.vars = r.vars[:outer]
	return result
}

// each visits the entries of a map in order of key, the items of a list, or the numbers below an integer.
func (r *run) each(over trace.Value, visit func(key, item trace.Value) bool) {
	at := r.pos()
	entry := func(key any, name string, data any) bool {
		item := r.Field(orNull(data), over, []string{name}, at)
		named := item
		named.Data = key
		return visit(named, item)
	}
	switch v := reflect.ValueOf(over.Data); {
	case over.Data == nil:
	case v.Kind() == reflect.Map:
		table := entries(v)
		r.spend(len(table))
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if table[key] == nil && !slices.Contains(r.nullEntries, key) {
				r.nullEntries = append(r.nullEntries, key)
			}
			if !entry(key, key, table[key]) {
				return
			}
		}
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			if !entry(i, strconv.Itoa(i), v.Index(i).Interface()) {
				return
			}
		}
	case v.CanInt():
		for n := range v.Seq() {
			if !visit(trace.Value{}, trace.Value{Data: n.Interface()}) {
				return
			}
		}
	default:
		r.blame(over, Broken, "range needs a list or a map, but was given %s", describe(over.Data))
	}
}

// entries returns a copy of a map, which has string keys as every map in a template does.
func entries(v reflect.Value) map[string]any {
	if table, ok := asMap(v.Interface()); ok {
		return maps.Clone(table)
	}
	table := make(map[string]any, v.Len())
	for key, value := range v.Seq2() {
		table[key.String()] = value.Interface()
	}
	return table
}

func (r *run) variable(name string) *variable {
	for i := len(r.vars) - 1; i >= r.base; i-- {
		if r.vars[i].name == name {
			return &r.vars[i]
		}
	}
	r.fail(Broken, "variable %s is not defined", name)
	return nil
}

func (r *run) include(args []trace.Value) trace.Value {
	return r.capture(r.lookup(r.string(args[0])), unboxed(args[1]))
}

// tplName is Helm's name for a string that is run as a template.
const tplName = "gotpl"

func (r *run) tpl(args []trace.Value) trace.Value {
	text := r.string(args[0])
	r.spend(len(text) / bytesPerStep)
	if !strings.Contains(text, "{{") {
		return r.Remove(args[0], noValue)
	}
	source := &trace.Source{Text: text, From: args[0]}
	parsed := r.parseString(source)
	if len(parsed.definitions) > 0 { // its definitions last as long as the call
		outer := r.templates
		defer func() { r.templates = outer }()
		r.spend(len(outer))
		r.templates = maps.Clone(outer)
		parsed.define(r.templates, tplName, source)
	}
	return r.Remove(r.capture(template{parsed.body, source}, unboxed(args[1])), noValue)
}

func (r *run) parseString(source *trace.Source) parsing {
	parsed, ok := r.parsed[source.Text]
	if ok {
		return parsed
	}
	r.spend(len(source.Text) / 8)
	parsed = parseWith(source, r.functionNames())
	if parsed.err != nil {
		r.blame(source.From, parsed.err.Cause, "tpl cannot parse its text: %s", parsed.err.Message)
	}
	if r.parsed == nil {
		r.parsed = map[string]parsing{}
	}
	r.parsed[source.Text] = parsed
	return parsed
}
