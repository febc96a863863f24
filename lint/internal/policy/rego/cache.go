package rego

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

var (
	internalRef = dataRef("speclint", "internal")
	// sharedPackages are those of the library whose rules do not depend on input.
	sharedPackages = []string{"index", "coverage", "node_summary"}
)

// An indexCache shares the rules of sharedPackages among all the objects of a unit. Each is computed once, so a rule
// that looks at other objects stays linear in their number.
type indexCache struct {
	topdown.VirtualCache
	shared *sync.Map
	// depth counts the "with" modifiers in force, under which nothing may be shared.
	depth int
}

func (c *indexCache) Push() { c.depth++; c.VirtualCache.Push() }

func (c *indexCache) Pop() { c.depth--; c.VirtualCache.Pop() }

func (c *indexCache) shares(ref ast.Ref) bool {
	return c.depth == 0 && len(ref) == len(internalRef)+2 &&
		slices.Contains(sharedPackages, Text(ref[len(internalRef)])) && ref.HasPrefix(internalRef)
}

// nameOf returns the package and name of a shared rule.
func nameOf(ref ast.Ref) [2]ast.Value {
	return [2]ast.Value{ref[len(ref)-2].Value, ref[len(ref)-1].Value}
}

func (c *indexCache) Get(ref ast.Ref) (*ast.Term, bool) {
	if !c.shares(ref) {
		return c.VirtualCache.Get(ref)
	}
	entry, known := c.shared.Load(nameOf(ref))
	value, _ := entry.(*ast.Term)
	return value, known && value == nil
}

func (c *indexCache) Put(ref ast.Ref, value *ast.Term) {
	if c.shares(ref) {
		c.shared.Store(nameOf(ref), value)
	} else {
		c.VirtualCache.Put(ref, value)
	}
}
