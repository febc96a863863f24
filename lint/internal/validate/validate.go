// Package validate finds what the API server refuses in an object of a built-in kind: on creation, and on update.
//
// The checks follow pkg/apis/*/validation in kubernetes/kubernetes, and the conformance tests compare them with a real
// server. A value with a placeholder passes every check, and so does whatever depends on it.
package validate

import (
	"fmt"

	"github.com/speclint/speclint/render/manifest"
)

// A Problem is a value that the API server refuses, or drops.
type Problem struct {
	Path manifest.Path
	// Message completes a sentence that starts with the field's name.
	Message string
	// Meant is the valid value that a misspelt one is nearest to, and Surely says that no other is near.
	Meant  string
	Surely bool
	// TooNew marks a field or value that the cluster's version lacks, or has behind a feature gate that is off by default.
	TooNew bool
	// Warning marks a field that is dropped and not refused, or a refusal that depends on what speclint cannot know.
	Warning bool
	// Conflict marks a problem that rests on fields elsewhere in the object, and so needs all of it to have been read.
	Conflict bool
	// OnlyOnCreation marks what the API server does not check when it updates an object.
	OnlyOnCreation bool
	// UnlessNull is a field that ends the problem if the manifest sets it to null, which the typed object cannot show.
	UnlessNull manifest.Path
}

// A field is a place in an object, where problems are gathered. Its path is only spelt out for a problem.
type field struct {
	parent   *field
	key      string
	position int
	*gathering
}

// A gathering is what all the fields of one object share.
type gathering struct {
	version  Version
	problems []Problem
}

// gather returns the problems that check finds below the root.
func gather(version Version, check func(root *field)) []Problem {
	g := &gathering{version: version}
	check(&field{gathering: g})
	return g.problems
}

func (f *field) child(key string) *field {
	return &field{parent: f, key: key, position: -1, gathering: f.gathering}
}

func (f *field) index(i int) *field { return &field{parent: f, position: i, gathering: f.gathering} }

func (f *field) path() manifest.Path {
	switch {
	case f.parent == nil:
		return nil
	case f.position >= 0:
		return f.parent.path().Index(f.position)
	}
	return f.parent.path().Field(f.key)
}

func (f *field) report(p Problem) {
	p.Path = f.path()
	f.problems = append(f.problems, p)
}

func (f *field) refuse(format string, args ...any) {
	f.report(Problem{Message: fmt.Sprintf(format, args...)})
}

// conflict is refuse for a value that is wrong only because of a field that is not beside it.
func (f *field) conflict(format string, args ...any) {
	f.report(Problem{Message: fmt.Sprintf(format, args...), Conflict: true})
}

func (f *field) warn(format string, args ...any) {
	f.report(Problem{Message: fmt.Sprintf(format, args...), Warning: true})
}

// each checks the items of the list at f.
func each[T any](f *field, items []T, check func(*field, *T)) {
	for i := range items {
		check(f.index(i), &items[i])
	}
}

// ifSet checks the optional field of f that has the given key.
func ifSet[T any](f *field, key string, value *T, check func(*field, *T)) {
	if value != nil {
		check(f.child(key), value)
	}
}
