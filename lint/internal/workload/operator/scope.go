package operator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A scope evaluates the paths and expressions of one group of pods. It records the first failure in the group, and goes on
// with absent values, so that callers need not check each step.
type scope struct {
	group  *Group
	object *Value
	// bound has item, index, element and the like, and those of lets that have been evaluated.
	bound map[string]*Value
	lets  map[string]string
	// missingParent is set when the resource names a parent that is not linted with it.
	missingParent *Problem
}

// with returns a scope that has one more variable.
func (s *scope) with(name string, v *Value) *scope {
	inner := *s
	inner.bound = maps.Clone(s.bound)
	inner.bound[name] = v
	return &inner
}

func (s *scope) fail(problem Problem) {
	if s.group.Problem == nil {
		s.group.Problem = &problem
	}
}

// variable returns the value that a path starts from. A name that is not bound is a field of the object.
func (s *scope) variable(name string) (v *Value, bound bool) {
	if name == "parent" && s.missingParent != nil {
		s.group.MissingParent = s.missingParent
	}
	if v, ok := s.bound[name]; ok {
		return v, true
	}
	text, ok := s.lets[name]
	if !ok {
		return s.object.Get(name), false
	}
	s.bound[name] = &Value{} // a let that refers to itself finds nothing
	s.bound[name] = s.value(text)
	return s.bound[name], true
}

func (s *scope) follow(path manifest.Path) *Value {
	start, _ := s.variable(path[0])
	return start.Get(path[1:]...)
}

// value evaluates the value of a key that takes a path. If no path matches, the result has the origin of the first.
func (s *scope) value(text string) *Value {
	if text == "" {
		return &Value{}
	}
	e, err := parse(text)
	if err != nil {
		s.fail(Problem{Message: err.Error()})
		return &Value{}
	}
	if e.program != nil {
		return s.run(e, text)
	}
	var first Origin
	for _, path := range e.paths {
		v := s.follow(path)
		if !v.IsAbsent() {
			return v
		}
		if first.Object == nil {
			first = v.Origin
		}
	}
	return valueOf(e.fallback, first)
}

// lookUp evaluates the value of a key, and returns a problem too if its paths match nothing and it has no fallback.
func (s *scope) lookUp(key, text string) (*Value, *Problem) {
	v := s.value(text)
	if e, err := parse(text); text == "" || err != nil || !v.IsAbsent() || !e.isRequired() {
		return v, nil
	}
	return v, &Problem{At: v.Origin, Message: fmt.Sprintf("%s is mapped to %s, which matches nothing; "+
		"correct the path, or give what the operator assumes after a |", key, text)}
}

// mustMatch looks up a key without which the group cannot be placed.
func (s *scope) mustMatch(key, text string) *Value {
	v, problem := s.lookUp(key, text)
	if problem != nil {
		s.fail(*problem)
	}
	return v
}

// shouldMatch looks up a key without which the group can still be placed, though not checked in full.
func (s *scope) shouldMatch(key, text string) *Value {
	v, problem := s.lookUp(key, text)
	if problem != nil {
		s.group.Unmatched = append(s.group.Unmatched, *problem)
	}
	return v
}

// run evaluates CEL. The result is attributed to the first field that the expression mentions and the object states.
func (s *scope) run(e *expression, text string) *Value {
	var origin Origin
	stated := false
	for _, path := range e.paths {
		start, bound := s.variable(path[0])
		if !bound && start.IsAbsent() { // a function, or the variable of a macro
			continue
		}
		v := start.Get(path[1:]...)
		s.refusePlaceholder(v)
		if v.Object != nil && !stated && (origin.Object == nil || v.isStated()) {
			origin = Origin{Object: v.Object, Path: v.Path, Derived: true}
			stated = v.isStated()
		}
	}
	result, _, err := e.program.Eval(activation{s})
	if err != nil {
		s.fail(Problem{At: origin, Message: fmt.Sprintf("the mapping's %s fails: %v", strings.Join(strings.Fields(text), " "), err)})
		return &Value{}
	}
	return fromCEL(result, origin)
}

func (v *Value) isStated() bool {
	return v.Object != nil && !yamlfile.IsNull(v.Object.Lookup(v.Path...))
}

// refusePlaceholder fails the group if a value that decides something is only known at deployment.
func (s *scope) refusePlaceholder(v *Value) {
	if v.Object != nil && !v.Derived && schema.HasPlaceholder(v.Text()) {
		s.fail(Problem{At: v.Origin, Placeholder: true, Message: v.Path.String() + " holds " + strings.Join(strings.Fields(v.Text()), " ")})
	}
}

// test reports whether a condition holds. If it does, the origin is the field that made when true.
func (s *scope) test(c podmap.Condition) (Origin, bool) {
	var origin Origin
	if c.When != "" {
		when := s.value(c.When)
		s.refusePlaceholder(when)
		if !when.isTrue() {
			return origin, false
		}
		origin = Origin{Object: when.Object, Path: when.Path, Derived: true}
	}
	unless := s.value(c.Unless)
	s.refusePlaceholder(unless)
	return origin, !unless.isTrue()
}

// repeat calls apply for each element of the list that each gives, or once if each is empty, wherever the condition holds.
func (s *scope) repeat(each string, c podmap.Condition, apply func(s *scope, because Origin)) {
	scopes := []*scope{s}
	if each != "" {
		scopes = nil
		for _, element := range s.value(each).elements() {
			scopes = append(scopes, s.with("element", element))
		}
	}
	for _, inner := range scopes {
		if because, ok := inner.test(c); ok {
			apply(inner, because)
		}
	}
}

// text fills in the expressions of a text. An absent value gives nothing.
func (s *scope) text(text string) string {
	var filled strings.Builder
	for _, piece := range splitText(text) {
		if isExpression(piece) {
			piece = s.value(piece).Text()
		}
		filled.WriteString(piece)
	}
	return filled.String()
}

// fromKey is the key, in a mapping of a patch, whose value the other keys are laid over.
const fromKey = "$from"

// expand fills in the expressions of some YAML. A string that is one expression becomes that expression's value, of any
// type. Constants get the given origin.
func (s *scope) expand(node *yaml.Node, constants Origin) *Value {
	switch {
	case yamlfile.IsNull(node):
		return &Value{}
	case node.Kind == yaml.MappingNode:
		return s.expandMapping(node, constants)
	case node.Kind == yaml.SequenceNode:
		var items []*Value
		for _, item := range yamlfile.Items(node) {
			items = append(items, s.expand(item, constants))
		}
		list := listOf(items...)
		list.Origin = constants
		return list
	}
	pieces := splitText(node.Value)
	switch {
	case !slices.ContainsFunc(pieces, isExpression):
		return valueOf(node, constants)
	case len(pieces) == 1:
		return s.value(node.Value)
	}
	return scalar(yaml.NodeTagString, s.text(node.Value), constants)
}

// expandMapping also applies $from. A key whose value is null is taken out of what $from gives.
func (s *scope) expandMapping(node *yaml.Node, constants Origin) *Value {
	base, own := s.expand(yamlfile.Lookup(node, fromKey), constants), &Value{kind: yaml.MappingNode}
	for key, field := range yamlfile.Fields(node) {
		switch {
		case key.Value == fromKey:
		case yamlfile.IsNull(field):
			base = base.with(&Value{}, key.Value)
		default:
			own.keys, own.children = append(own.keys, s.text(key.Value)), append(own.children, s.expand(field, constants))
		}
	}
	return merge(base, own, "", replaceLists)
}
