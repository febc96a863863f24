package rego

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
)

// A Document is a part of Rego's data. Its own parts are made when a policy first reads them, so that what no policy
// reads costs nothing.
type Document interface {
	// Find returns the value at a path below the document, or nil.
	Find(path storage.Path) ast.Value
}

// A Tree is a document that is made of others.
type Tree map[string]Document

// Find implements Document.
func (t Tree) Find(path storage.Path) ast.Value {
	if len(path) > 0 {
		if child, ok := t[path[0]]; ok {
			return child.Find(path[1:])
		}
		return nil
	}
	whole := ast.NewObject()
	for key, child := range t {
		if value := child.Find(nil); value != nil {
			whole.Insert(ast.StringTerm(key), ast.NewTerm(value))
		}
	}
	return whole
}

// Branch returns the tree under key, which it adds if need be.
func (t Tree) Branch(key string) Tree {
	child, ok := t[key].(Tree)
	if !ok {
		child = Tree{}
		t[key] = child
	}
	return child
}

// A Leaf is a document that is made all at once. It returns nil if there is no such document.
type Leaf func() ast.Value

// Lazy returns a leaf that is computed once, when it is first read.
func Lazy(compute func() ast.Value) Leaf { return sync.OnceValue(compute) }

func constant(value ast.Value) Leaf { return func() ast.Value { return value } }

// Find implements Document.
func (l Leaf) Find(path storage.Path) ast.Value {
	value := l()
	for _, key := range path {
		step := ast.InternedTerm(key)
		if _, isArray := value.(*ast.Array); isArray {
			step = ast.NumberTerm(json.Number(key))
			if _, err := strconv.Atoi(key); err != nil {
				return nil
			}
		}
		if value == nil {
			return nil
		}
		var err error
		if value, err = value.Find(ast.Ref{step}); err != nil {
			return nil
		}
	}
	return value
}

// A frozen tree is complete, and keeps its whole value once that has been asked for.
type frozen struct {
	tree  func() Tree
	whole Leaf
}

// Freeze returns a document whose tree is built when it is first read, and does not change after that.
func Freeze(build func() Tree) Document {
	built := sync.OnceValue(build)
	return frozen{built, Lazy(func() ast.Value { return built().Find(nil) })}
}

func (f frozen) Find(path storage.Path) ast.Value {
	if len(path) == 0 {
		return f.whole()
	}
	return f.tree().Find(path)
}

// A store lets OPA read a document. Evaluation calls no other method of storage.Store.
type store struct {
	storage.Store
	root Document
}

var errNotFound = &storage.Error{Code: storage.NotFoundErr}

func (s store) Read(_ context.Context, _ storage.Transaction, path storage.Path) (any, error) {
	if value := s.root.Find(path); value != nil {
		return value, nil
	}
	return nil, errNotFound
}
