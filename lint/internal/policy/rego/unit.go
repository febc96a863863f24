package rego

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

// An Evaluator runs queries on the objects of one unit. Each object is converted once, and only if a policy reads it.
type Evaluator struct {
	*policy.Unit
	cancel topdown.Cancel
	// terms are by Subject.Index.
	terms []func() *ast.Term
}

// NewEvaluator returns an evaluator whose queries stop when the unit's time is up.
func NewEvaluator(u *policy.Unit) *Evaluator {
	e := &Evaluator{Unit: u, cancel: topdown.NewCancel(), terms: make([]func() *ast.Term, len(u.Subjects))}
	context.AfterFunc(u.Context, e.cancel.Cancel)
	for i, s := range u.Subjects {
		e.terms[i] = sync.OnceValue(func() *ast.Term { return TermOf(s.Node(), DropNulls) })
	}
	return e
}

// Term returns a subject as Rego sees it, with no null fields.
func (e *Evaluator) Term(s *policy.Subject) *ast.Term { return e.terms[s.Index]() }

// Scope returns a new scope for queries on an input.
func (e *Evaluator) Scope(input *ast.Term, data Document) *Scope {
	return e.scopeWithCache(input, data, topdown.NewVirtualCache())
}

func (e *Evaluator) scopeWithCache(input *ast.Term, data Document, cache topdown.VirtualCache) *Scope {
	return &Scope{ctx: e.Context, cancel: e.cancel, input: input, data: data, cache: cache}
}

// A Unit is an evaluator with the data that users' modules and the built-in rules are given beside each object.
type Unit struct {
	*Evaluator
	language *Language
	cluster  *clusterDocument
	// objects is data.speclint.objects.
	objects Document
	// unseenPods says whether the unit may make pods that are not among its objects.
	unseenPods Leaf
	outcomes   map[*manifest.Object][]scenario.Outcome
	// indexes holds the values that an indexCache shares among the unit's objects.
	indexes sync.Map
}

// NewUnit prepares a unit's data, each part of which is built when a policy first reads it.
func (l *Language) NewUnit(unit *policy.Unit) *Unit {
	u := &Unit{Evaluator: NewEvaluator(unit), language: l, cluster: l.describe(unit.Cluster)}
	u.objects = Freeze(u.objectsByKind)
	u.unseenPods = Lazy(func() ast.Value {
		return ast.Boolean(unit.Incomplete || slices.ContainsFunc(unit.Objects, policy.MayMakePods))
	})
	if l.readsVerdicts {
		u.outcomes = map[*manifest.Object][]scenario.Outcome{}
		for _, outcome := range unit.Outcomes {
			u.outcomes[outcome.Workload.Object] = append(u.outcomes[outcome.Workload.Object], outcome)
		}
	}
	return u
}

// Data returns what a rule sees beside s.
func (u *Unit) Data(s *policy.Subject) Tree {
	root := u.language.UserData()
	root["speclint"] = u.given(s)
	return root
}

var workloadKinds = Lazy(func() ast.Value { return stringsTerm(policy.WorkloadKinds()).Value })

// given returns data.speclint. docs/policy-reference.md promises all but "internal".
func (u *Unit) given(s *policy.Subject) Tree {
	return Tree{
		"namespace":  constant(ast.String(s.InstalledIn)),
		"objects":    u.objects,
		"cluster":    u.cluster.public,
		"verdicts":   Leaf(func() ast.Value { return verdictsOf(s, u.outcomes[s.Object]) }),
		"parameters": u.language.parameters,
		"internal":   Tree{"inventory": u.cluster.internal, "unseen_pods": u.unseenPods, "workload_kinds": workloadKinds},
	}
}

// UserData returns a new root that holds users' data files.
func (l *Language) UserData() Tree {
	root := Tree{}
	l.data.Foreach(func(key, value *ast.Term) { root[Text(key)] = constant(value.Value) })
	return root
}

// objectsByKind files the objects by kind, namespace and name.
func (u *Unit) objectsByKind() Tree {
	byKind := map[string][]*policy.Subject{}
	for _, s := range u.Subjects {
		name := s.Type().Name()
		byKind[name] = append(byKind[name], s)
	}
	kinds := Tree{}
	for kind, subjects := range byKind {
		kinds[kind] = Lazy(func() ast.Value {
			namespaces := Tree{}
			repeats := map[[2]string]int{}
			for _, s := range subjects {
				// Objects with a generateName have no name, and none of them may be lost.
				key, name := [2]string{s.InstalledIn, s.Name}, s.Name
				repeats[key]++
				if repeats[key] > 1 {
					name = fmt.Sprintf("%s#%d", name, repeats[key])
				}
				namespaces.Branch(s.InstalledIn)[name] = constant(u.Term(s).Value)
			}
			return namespaces.Find(nil)
		})
	}
	return kinds
}

// verdictsOf gives every scenario a verdict for a workload, so that a policy which demands "holds" is not passed by a
// scenario that was never simulated.
func verdictsOf(s *policy.Subject, outcomes []scenario.Outcome) ast.Value {
	if len(outcomes) == 0 && !s.Type().Is(policy.AnyWorkload) {
		return nil
	}
	// A custom resource may make several workloads, and the worst verdict stands.
	order := []finding.Verdict{"skipped", finding.Holds, finding.Undecided, finding.Possible, finding.Always}
	verdicts := ast.NewObject()
	for _, name := range finding.Scenarios() {
		worst := 0
		for _, outcome := range outcomes {
			if outcome.Scenario == name {
				worst = max(worst, slices.Index(order, outcome.Verdict))
			}
		}
		verdicts.Insert(ast.StringTerm(string(name)), ast.StringTerm(string(order[worst])))
	}
	return verdicts
}
