package rego

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A TestResult is the outcome of one Rego test.
type TestResult struct {
	Package, Name string
	// At is the expression that failed, or else the test.
	At manifest.Span
	// Failure is empty for a test that passed or was skipped.
	Failure string
	Skipped bool
	// Output is what the test printed, a line each.
	Output []string
}

// Test runs the rules named test_ among users' modules, as opa test would. Each has the loader's time limit.
func (l *Language) Test(ctx context.Context, loader *policy.Loader) ([]TestResult, error) {
	modules, err := parseFiles(loader.Sources.RegoTests)
	if err != nil {
		return nil, err
	}
	modules = slices.Concat(l.Modules, modules)
	tests, err := findTests(modules)
	if err != nil {
		return nil, err
	}
	p, err := compilePolicies(modules, l.functions, true)
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		paths := strings.Join(loader.Options.Paths, ", ")
		return nil, fmt.Errorf("%s: there is no test here; a test is a rule whose name starts with test_", paths)
	}
	return l.runTests(ctx, p, tests, loader.Options.Timeout), ctx.Err()
}

func (l *Language) runTests(ctx context.Context, p *Program, tests []*ast.Rule, timeout time.Duration) []TestResult {
	return parallel.Map(tests, func(test *ast.Rule) TestResult { return l.runTest(ctx, p, test, timeout) })
}

func findTests(modules []*ast.Module) ([]*ast.Rule, error) {
	var tests []*ast.Rule
	seen := map[string]int{}
	for _, m := range modules {
		for _, rule := range m.Rules {
			name := rule.Head.Ref()[0].String()
			if !strings.HasPrefix(strings.TrimPrefix(name, "todo_"), "test_") || len(rule.Head.Args) > 0 {
				continue
			}
			if len(rule.Head.Ref()) > 1 || rule.Head.Key != nil {
				return nil, fault.ErrorAt(SpanOf(rule.Location),
					`%s has cases in its head, where one that fails would go unseen; use "every" in its body`, name)
			}
			// Two rules of one name would pass if either did.
			key := m.Package.Path.String() + "." + name
			seen[key]++
			if seen[key] > 1 {
				rule.Head.Name = ast.Var(fmt.Sprintf("%s#%d", name, seen[key]))
				rule.Head.Reference = ast.Ref{ast.NewTerm(rule.Head.Name)}
			}
			tests = append(tests, rule)
		}
	}
	return tests, nil
}

// runTest gives the test the data of an empty unit with no inventory, which it replaces as it needs.
func (l *Language) runTest(ctx context.Context, p *Program, test *ast.Rule, timeout time.Duration) TestResult {
	pkg, name := test.Module.Package.Path, test.Head.Ref()[0].String()
	result := TestResult{Package: PackageName(pkg), Name: name, At: SpanOf(test.Location)}
	result.Skipped = strings.HasPrefix(name, "todo_")
	if result.Skipped {
		return result
	}
	ctx, release := context.WithTimeout(ctx, timeout)
	defer release()
	u := l.NewUnit(policy.NewUnit(ctx, policy.Input{}))
	s := u.Scope(nil, u.Data(&policy.Subject{Object: &manifest.Object{}, InstalledIn: "default"}))
	query := s.query(p, QueryFor(pkg.Append(ast.StringTerm(name))))
	finished, err := policy.Abandonable(ctx, func() (TestResult, error) { return result.judged(s, query, test), ctx.Err() })
	if err != nil {
		late := result // the test may still be reading result
		late.Failure = fmt.Sprintf("it ran past the time limit of %v", timeout)
		return late
	}
	return finished
}

// judged returns the result with the outcome of the test's query.
func (result TestResult) judged(s *Scope, query *topdown.Query, test *ast.Rule) TestResult {
	watch := &testWatcher{test: test}
	value, err := s.evaluate(query.WithQueryTracer(watch).WithPrintHook(watch))
	result.Output = watch.output
	switch {
	case err != nil:
		result.Failure = err.Error()
	case value == nil && watch.failed != nil:
		result.At, result.Failure = SpanOf(watch.failed), "not true: "+oneLine(string(watch.failed.Text))
	case value == nil || !value.Equal(ast.InternedTerm(true)):
		result.Failure = "its value is not true"
	}
	return result
}

// A testWatcher collects what a test prints, and finds the furthest of its expressions that failed.
type testWatcher struct {
	test   *ast.Rule
	failed *ast.Location
	output []string
}

func (w *testWatcher) Print(_ print.Context, line string) error {
	w.output = append(w.output, line)
	return nil
}

func (*testWatcher) Enabled() bool { return true }

func (*testWatcher) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (w *testWatcher) TraceEvent(event topdown.Event) {
	at := event.Location
	if event.Op != topdown.FailOp || at == nil || at.File != w.test.Location.File {
		return
	}
	for _, expr := range w.test.Body {
		written := expr.Location
		within := written.Offset <= at.Offset && at.Offset < written.Offset+len(written.Text)
		if within && (w.failed == nil || written.Offset > w.failed.Offset) {
			w.failed = written
		}
	}
}
