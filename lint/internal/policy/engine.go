// Package policy runs rules on objects, whatever language the rules are written in.
//
// It reads users' policy files, gives each Language the objects of a unit, and holds them all to one time limit.
// Each language has a package below this one, and package languages puts them together.
package policy

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Language runs the rules that are written in it. It is safe for concurrent use.
type Language interface {
	// Check returns the faults of the unit's chosen objects. A rule that fails is a fault too, so an error is speclint's own.
	Check(u *Unit) ([]fault.Fault, error)
	// ReadsVerdicts reports whether any of the language's rules may look at Input.Outcomes.
	ReadsVerdicts() bool
	// MayNeedInventory reports whether the rule is in this language, and may have findings that it cannot have with no inventory.
	MayNeedInventory(rule catalog.Rule) bool
}

// An Engine holds the rules of every language. It is safe for concurrent use.
type Engine struct {
	// Catalog has the rules that Go code reports too.
	Catalog   *catalog.Catalog
	languages []Language
	timeout   time.Duration
	faults    []fault.Fault
	// stopped has a *memoryError, by ID, for each rule that has been stopped for the memory that it took.
	stopped sync.Map
}

// ReadsVerdicts reports whether any rule may look at Input.Outcomes.
func (e *Engine) ReadsVerdicts() bool {
	return slices.ContainsFunc(e.languages, Language.ReadsVerdicts)
}

// MayNeedInventory reports whether a rule's policy may have findings that it cannot have with no inventory.
func (e *Engine) MayNeedInventory(id string) bool {
	rule, _ := e.Catalog.Rule(id)
	return slices.ContainsFunc(e.languages, func(language Language) bool { return language.MayNeedInventory(rule) })
}

// Faults returns what there is to report of the policies themselves, once in a run. These faults have no object.
func (e *Engine) Faults() []fault.Fault { return e.faults }

// Check runs the rules that are on, and returns their faults in the order of the objects. A policy that fails or runs
// out of time or memory is a fault too; the error is ctx's.
func (e *Engine) Check(ctx context.Context, in Input) ([]fault.Fault, error) {
	limited, release := context.WithTimeout(ctx, e.timeout)
	defer release()
	u, faults, err := e.checkWithinMemory(limited, in)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil && len(u.Chosen) > 0:
		// How far a run gets in its time differs from one to the next, so none of its findings is kept.
		return []fault.Fault{e.outOfTime(u.Chosen[0].Object)}, nil
	case limited.Err() != nil:
		return nil, nil
	}
	return withoutRepeatedFailures(faults), err
}

// checkWithinMemory checks a unit. If a rule takes too much memory, it starts again with that rule stopped for good.
func (e *Engine) checkWithinMemory(ctx context.Context, in Input) (*Unit, []fault.Fault, error) {
	for {
		attempt, stop := context.WithCancelCause(ctx)
		u := NewUnit(attempt, in)
		u.memory, u.stopped = &memoryWatch{stop: stop}, &e.stopped
		faults, err := Abandonable(attempt, func() ([]fault.Fault, error) { return e.checkUnit(u) })
		stop(nil)
		overdrawn, ok := errors.AsType[*memoryError](context.Cause(attempt))
		if !ok {
			return u, faults, err
		}
		e.stopped.Store(overdrawn.rule, overdrawn)
		runtime.GC() // so that the next attempt is not measured against what this one left
	}
}

func (e *Engine) checkUnit(u *Unit) ([]fault.Fault, error) {
	var faults []fault.Fault
	for _, language := range e.languages {
		found, err := language.Check(u)
		if err != nil {
			return nil, err
		}
		faults = append(faults, found...)
	}
	position := map[*manifest.Object]int{nil: len(u.Subjects)}
	for i, s := range u.Subjects {
		position[s.Object] = i
	}
	slices.SortStableFunc(faults, func(a, b fault.Fault) int { return cmp.Compare(position[a.Object], position[b.Object]) })
	return faults, nil
}
