package rego

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A TestResult is the outcome of one Rego test, or of one case of a parameterised test.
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
	tests := findTests(modules)
	p, err := compileTests(ctx, modules, l.functions)
	if err != nil {
		return nil, err
	}
	if len(tests) == 0 {
		paths := strings.Join(loader.Options.Paths, ", ")
		return nil, fmt.Errorf("%s: there is no test here; a test is a rule whose name starts with test_", paths)
	}
	return l.runTests(ctx, p, tests, loader.Options.Timeout), ctx.Err()
}

// compileTests compiles modules through OPA's test runner, whose stage marks the start of each case of a parameterised
// test. The runner is given no test to run: it could neither name the expression that failed, nor leave behind a
// function that ignores the time limit.
func compileTests(ctx context.Context, modules []*ast.Module, functions Functions) (*Program, error) {
	modules, err := withLibrary(modules)
	if err != nil {
		return nil, err
	}
	compiler := newCompiler(functions).WithEnablePrintStatements(true)
	none, err := tester.NewRunner().SetCompiler(compiler).SetModules(byFile(modules)).Filter("^$").RunTests(ctx, nil)
	if err != nil {
		return nil, explain(err)
	}
	<-none // it is closed once the runner has looked at every rule
	return &Program{compiler: compiler, functions: functions}, nil
}

// A test is a rule with a part of its name that starts with test_ or todo_test_.
type test struct {
	*ast.Rule
	// name is the rule's name up to that part. What follows it names the cases, as in test_sizes[size].
	name ast.Ref
}

func findTests(modules []*ast.Module) []test {
	var tests []test
	seen := map[string]int{}
	for _, m := range modules {
		for _, rule := range m.Rules {
			ref := rule.Head.Ref().Copy()
			last := slices.IndexFunc(ref.GroundPrefix(), func(part *ast.Term) bool {
				return strings.HasPrefix(strings.TrimPrefix(nameOfPart(part), "todo_"), "test_")
			})
			if last < 0 || len(rule.Head.Args) > 0 {
				continue
			}
			// Two rules of one name would pass if either did.
			key := m.Package.Path.Extend(ref[:last+1]).String()
			seen[key]++
			if seen[key] > 1 {
				numbered := fmt.Sprintf("%s#%d", nameOfPart(ref[last]), seen[key])
				if last == 0 {
					rule.Head.Name, ref[0] = ast.Var(numbered), ast.VarTerm(numbered)
				} else {
					ref[last] = ast.StringTerm(numbered)
				}
				rule.Head.Reference = ref
			}
			tests = append(tests, test{Rule: rule, name: ref[:last+1]})
		}
	}
	return tests
}

// nameOfPart returns a part of a rule's name as text. The first part is a variable, and the others are strings.
func nameOfPart(part *ast.Term) string {
	if variable, ok := part.Value.(ast.Var); ok {
		return string(variable)
	}
	return Text(part)
}

func (l *Language) runTests(ctx context.Context, p *Program, tests []test, timeout time.Duration) []TestResult {
	return slices.Concat(parallel.Map(tests, func(t test) []TestResult { return l.runTest(ctx, p, t, timeout) })...)
}

// runTest gives the test the data of an empty unit with no inventory, which it replaces as it needs.
func (l *Language) runTest(ctx context.Context, p *Program, t test, timeout time.Duration) []TestResult {
	pkg := t.Module.Package.Path
	parts := make([]string, len(t.name))
	for i, part := range t.name {
		parts[i] = nameOfPart(part)
	}
	result := TestResult{Package: PackageName(pkg), Name: strings.Join(parts, "."), At: SpanOf(t.Location)}
	if strings.HasPrefix(parts[len(parts)-1], "todo_") {
		result.Skipped = true
		return []TestResult{result}
	}
	ctx, release := context.WithTimeout(ctx, timeout)
	defer release()
	u := l.NewUnit(policy.NewUnit(ctx, policy.Input{}))
	s := u.Scope(nil, u.Data(&policy.Subject{Object: &manifest.Object{}, InstalledIn: "default"}))
	query := s.query(p, QueryFor(pkg.Extend(t.name)))
	results, err := policy.Abandonable(ctx, func() ([]TestResult, error) { return t.evaluate(s, query, result), ctx.Err() })
	if err != nil {
		late := result // the test may still be reading result
		late.Failure = fmt.Sprintf("it ran past the time limit of %v", timeout)
		return []TestResult{late}
	}
	return results
}

// evaluate returns a copy of blank with the test's outcome, or one for each case if the test is parameterised.
func (t test) evaluate(s *Scope, query *topdown.Query, blank TestResult) []TestResult {
	watch := &testWatcher{test: t.Rule, cases: []*testCase{{}}}
	value, err := s.evaluate(query.WithQueryTracer(watch).WithPrintHook(watch))
	if err != nil {
		blank.Failure = err.Error()
		for _, c := range watch.cases {
			blank.Output = append(blank.Output, c.output...)
		}
		return []TestResult{blank}
	}
	if len(watch.cases) == 1 {
		if len(t.Head.Ref()) > len(t.name) {
			value = nil // no case started, and the value is an empty object
		}
		return []TestResult{watch.cases[0].result(blank, value)}
	}
	// What was printed before the first case is shown with that case.
	watch.cases[1].output = slices.Concat(watch.cases[0].output, watch.cases[1].output)
	var results []TestResult
	for _, c := range watch.cases[1:] {
		results = append(results, c.result(blank, value))
	}
	return results
}

// A testCase is what happened from the start of one case to the start of the next.
type testCase struct {
	// keys lead to the case in the test's value. There are none for a test that is not parameterised.
	keys []*ast.Term
	// failed is the furthest of the test's expressions that was not true.
	failed *ast.Location
	output []string
}

func (c *testCase) result(result TestResult, value *ast.Term) TestResult {
	for _, key := range c.keys {
		result.Name += "[" + key.String() + "]"
		if value != nil {
			value = value.Get(key)
		}
	}
	result.Output = c.output
	switch {
	case value == nil && c.failed != nil:
		result.At, result.Failure = SpanOf(c.failed), "not true: "+suggest.OneLine(string(c.failed.Text))
	case value == nil || !value.Equal(ast.InternedTerm(true)):
		result.Failure = "its value is not true"
	}
	return result
}

// A testWatcher follows the evaluation of a test, case by case.
type testWatcher struct {
	test *ast.Rule
	// cases starts with an entry for what comes before the first case, which is all of a test that has none.
	cases []*testCase
}

func (w *testWatcher) current() *testCase { return w.cases[len(w.cases)-1] }

func (w *testWatcher) Print(_ print.Context, line string) error {
	w.current().output = append(w.current().output, line)
	return nil
}

func (*testWatcher) Enabled() bool { return true }

func (*testWatcher) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (w *testWatcher) TraceEvent(event topdown.Event) {
	if mark, ok := event.Node.(*ast.Expr); ok && event.Op == topdown.TestCaseOp {
		w.cases = append(w.cases, &testCase{keys: Items(mark.Operand(0))})
		return
	}
	at := event.Location
	if event.Op != topdown.FailOp || at == nil || at.File != w.test.Location.File {
		return
	}
	c := w.current()
	for _, expr := range w.test.Body {
		written := expr.Location
		within := written.Offset <= at.Offset && at.Offset < written.Offset+len(written.Text)
		if within && (c.failed == nil || written.Offset > c.failed.Offset) {
			c.failed = written
		}
	}
}
