package rego

import (
	"encoding/json"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Nulls says what becomes of a field whose value is null.
type Nulls bool

// The two ways with nulls.
const (
	DropNulls Nulls = false // as the API server does; in Rego, "not x" is false for a null
	KeepNulls Nulls = true  // as conftest does
)

// TermOf converts a node of the form that manifest.Object promises.
func TermOf(node *yaml.Node, n Nulls) *ast.Term {
	switch node.Kind {
	case yaml.MappingNode:
		fields := make([][2]*ast.Term, 0, len(node.Content)/2)
		for pair := range slices.Chunk(node.Content, 2) {
			if n == KeepNulls || pair[1].Tag != yaml.NodeTagNull {
				fields = append(fields, ast.Item(ast.InternedTerm(pair[0].Value), TermOf(pair[1], n)))
			}
		}
		return ast.ObjectTerm(fields...)
	case yaml.SequenceNode:
		items := make([]*ast.Term, len(node.Content))
		for i, item := range node.Content {
			items[i] = TermOf(item, n)
		}
		return ast.ArrayTerm(items...)
	}
	switch node.Tag {
	case yaml.NodeTagNull:
		return ast.InternedNullTerm
	case yaml.NodeTagBool:
		return ast.InternedTerm(node.Value == "true")
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		return ast.NumberTerm(json.Number(node.Value))
	}
	return ast.StringTerm(node.Value)
}

// Field returns what the keys lead to, or nil.
func Field(term *ast.Term, keys ...string) *ast.Term {
	for _, key := range keys {
		if term == nil {
			return nil
		}
		object, ok := term.Value.(ast.Object)
		if !ok {
			return nil
		}
		term = object.Get(ast.InternedTerm(key))
	}
	return term
}

// Text returns the string that the keys lead to, or "".
func Text(term *ast.Term, keys ...string) string {
	if term = Field(term, keys...); term == nil {
		return ""
	}
	s, _ := term.Value.(ast.String)
	return string(s)
}

// Items returns the members of an array or a set. Anything else has none.
func Items(term *ast.Term) []*ast.Term {
	if term == nil {
		return nil
	}
	switch collection := term.Value.(type) {
	case ast.Set:
		return collection.Slice()
	case *ast.Array:
		members := make([]*ast.Term, collection.Len())
		for i := range members {
			members[i] = collection.Elem(i)
		}
		return members
	}
	return nil
}

// Item returns a field for an object term.
func Item(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.InternedTerm(key), value) }

func stringsTerm(values []string) *ast.Term {
	terms := make([]*ast.Term, len(values))
	for i, value := range values {
		terms[i] = ast.StringTerm(value)
	}
	return ast.ArrayTerm(terms...)
}

// StringMapTerm converts a map.
func StringMapTerm(values map[string]string) *ast.Term {
	fields := make([][2]*ast.Term, 0, len(values))
	for key, value := range values {
		fields = append(fields, Item(key, ast.StringTerm(value)))
	}
	return ast.ObjectTerm(fields...)
}

// With returns an object that has the given fields, and the others of term if that is an object.
func With(term *ast.Term, fields ...[2]*ast.Term) *ast.Term {
	changed := ast.NewObject(fields...)
	EachField(term, func(key, value *ast.Term) {
		if changed.Get(key) == nil {
			changed.Insert(key, value)
		}
	})
	return ast.NewTerm(changed)
}

// EachField calls do for the fields of an object. Anything else has none.
func EachField(term *ast.Term, do func(key, value *ast.Term)) {
	if term == nil {
		return
	}
	if object, ok := term.Value.(ast.Object); ok {
		object.Foreach(do)
	}
}
