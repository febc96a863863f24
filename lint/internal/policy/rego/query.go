package rego

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/fault"
)

const resultVar ast.Var = "result"

// QueryFor returns the query for the document at ref. It needs no compiling.
func QueryFor(ref ast.Ref) ast.Body {
	return ast.NewBody(ast.Equality.Expr(ast.NewTerm(ref), ast.NewTerm(resultVar)))
}

// A Scope is an input and the data beside it. The queries of one scope share what their rules have computed.
type Scope struct {
	ctx    context.Context
	cancel topdown.Cancel
	input  *ast.Term
	data   Document
	cache  topdown.VirtualCache
}

func (s *Scope) query(p *Program, query ast.Body) *topdown.Query {
	return topdown.NewQuery(query).
		WithCompiler(p.compiler).
		WithBuiltins(p.functions).
		WithStore(store{root: s.data}).
		WithInput(s.input).
		WithVirtualCache(s.cache).
		WithCancel(s.cancel).
		WithMetrics(metrics.NoOp()).
		WithTime(time.Unix(0, 0))
}

// Value returns the result of a query, or nil if it is undefined.
func (s *Scope) Value(p *Program, query ast.Body) (*ast.Term, error) {
	return s.evaluate(s.query(p, query))
}

func (s *Scope) evaluate(query *topdown.Query) (result *ast.Term, err error) {
	err = query.Iter(s.ctx, func(bindings topdown.QueryResult) error {
		result = bindings[resultVar]
		return nil
	})
	if failure, ok := errors.AsType[*topdown.Error](err); ok {
		return nil, fault.ErrorAt(SpanOf(failure.Location), "%s", suggest.OneLine(failure.Message))
	}
	return result, err
}

// ErrNoSet is in the error of Members for a rule whose value is no set.
var ErrNoSet = errors.New("not a set")

// Members returns the results of a rule that gives a set.
func (s *Scope) Members(p *Program, query ast.Body) ([]*ast.Term, error) {
	result, err := s.Value(p, query)
	if result == nil {
		return nil, err
	}
	switch result.Value.(type) {
	case ast.Set, *ast.Array:
		return Items(result), nil
	}
	return nil, fmt.Errorf(`its result is %v, which is %w; write "%s contains ... if"`, result, ErrNoSet, ruleName(query))
}

func ruleName(query ast.Body) string {
	ref := query[0].Operand(0).Value.(ast.Ref)
	return Text(ref[len(ref)-1])
}
