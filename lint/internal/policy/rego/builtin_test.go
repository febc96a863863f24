package rego

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

var update = flag.Bool("update", false, "format the built-in Rego in place")

const rulesDir = "../../../../rules"

func builtinRego(t *testing.T) map[string][]byte {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(rulesDir, "*", "*.rego"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files of Rego: %v", len(files), err)
	}
	sources := map[string][]byte{}
	for _, file := range files {
		if sources[file], err = os.ReadFile(file); err != nil {
			t.Fatal(err)
		}
	}
	return sources
}

// At run time the built-in rules are compiled without OPA's checks, so this is where they get them all.
func TestBuiltinRegoCompilesStrictlyAndPassesItsTests(t *testing.T) {
	l := mustLoad(t, catalog.Recommended)
	modules := builtinModules(t)
	tests := findTests(modules)
	p, err := compile(newCompiler(nil).WithStrict(true).SetErrorLimit(0).WithEnablePrintStatements(true), modules)
	if err != nil {
		t.Fatal(err)
	}
	if err := l.checkReferences(p); err != nil {
		t.Error(err)
	}
	results := l.runTests(t.Context(), p, tests, time.Minute)
	for _, result := range results {
		if result.Failure != "" || result.Skipped {
			t.Errorf("%s: %s: %s %s", result.At.Position(), result.Name, result.Failure, strings.Join(result.Output, "\n"))
		}
	}
	for _, r := range l.catalog.Rules() {
		tested := slices.ContainsFunc(results, func(result TestResult) bool { return filepath.Base(filepath.Dir(result.At.File)) == r.ID })
		if r.Rego != "" && !tested {
			t.Errorf("rules/%s has no test in rule_test.rego", r.ID)
		}
	}
}

func TestBuiltinRegoIsFormatted(t *testing.T) {
	for file, source := range builtinRego(t) {
		formatted, err := format.SourceWithOpts(file, source, format.Opts{RegoVersion: ast.RegoV1, DropV0Imports: true})
		switch {
		case err != nil:
			t.Error(err)
		case slices.Equal(source, formatted):
		case *update:
			if err := os.WriteFile(file, formatted, 0o644); err != nil {
				t.Error(err)
			}
		default:
			t.Errorf("%s is not formatted; run go test ./lint/internal/policy/rego -run Formatted -update", file)
		}
	}
}

// The short cuts of a run, which are linking and passing over rules whose needs are not met, must change no finding.
func TestShortCutsChangeNoFinding(t *testing.T) {
	examples, err := filepath.Glob(filepath.Join(rulesDir, "*", "bad.yaml"))
	if err != nil || len(examples) == 0 {
		t.Fatalf("found %d examples: %v", len(examples), err)
	}
	quick, plain := mustLoad(t, catalog.All), mustLoad(t, catalog.All)
	whole, err := compile(newCompiler(nil), builtinModules(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range plain.rules() {
		n.program, n.Needs = whole, nil
	}
	spot := cluster.Shape{Labels: map[string]string{"karpenter.sh/capacity-type": "spot"}}
	for _, c := range []*cluster.Cluster{nil, {Kubernetes: "1.25", Nodes: []cluster.Node{{Shape: spot}}}} {
		for _, example := range examples {
			r, _ := quick.catalog.Rule(filepath.Base(filepath.Dir(example)))
			if r.Rego == "" {
				continue
			}
			in := policy.Input{Objects: objects(t, catalog.File(r.ID, "bad.yaml")), Cluster: c}
			if got, want := check(t, quick, in), check(t, plain, in); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, want %v", r.ID, got, want)
			}
		}
	}
}

// A run evaluates expressions as they are written, so none may use a variable that only a later one binds.
func TestBuiltinRegoNeedsNoReordering(t *testing.T) {
	modules := slices.DeleteFunc(builtinModules(t), func(m *ast.Module) bool { return policy.IsRegoTest(m.Package.Location.File) })
	rewritten := func(stages []ast.StageID) map[string]*ast.Module {
		p, err := compile(compilerFor(stages).WithCapabilities(capabilities()), modules)
		if err != nil {
			t.Fatal(err)
		}
		return p.compiler.Modules
	}
	asWritten := rewritten(rewriteStages)
	for file, reordered := range rewritten(append(slices.Clone(rewriteStages), ast.StageCheckSafetyRuleBodies)) {
		for i, rule := range reordered.Rules {
			if !rule.Equal(asWritten[file].Rules[i]) {
				t.Errorf("%s: put the expressions in this order: %v", SpanOf(rule.Location).Position(), rule)
			}
		}
	}
}

func builtinModules(t *testing.T) []*ast.Module {
	t.Helper()
	var modules []*ast.Module
	for file, source := range builtinRego(t) {
		module, err := ast.ParseModuleWithOpts(file, string(source), ast.ParserOptions{ProcessAnnotation: true})
		if err != nil {
			t.Fatal(err)
		}
		modules = append(modules, module)
	}
	return modules
}

// Whatever a field holds, a built-in rule may pass over it but must not fail.
func TestBuiltinRulesSurviveMistypedFields(t *testing.T) {
	l := mustLoad(t, catalog.All)
	all := l.rules()
	examples, err := filepath.Glob(filepath.Join(rulesDir, "*", "bad.yaml"))
	if err != nil || len(examples) == 0 {
		t.Fatalf("found %d examples: %v", len(examples), err)
	}
	for _, example := range examples {
		r, _ := l.catalog.Rule(filepath.Base(filepath.Dir(example)))
		if r.Rego == "" {
			continue
		}
		alone := slices.DeleteFunc(slices.Clone(all), func(n *nativeRule) bool { return n.ID != r.ID })
		l.rules = func() []*nativeRule { return alone }
		sound := objects(t, catalog.File(r.ID, "bad.yaml"))
		for i, o := range sound {
			for _, path := range paths(o.Node(), nil) {
				for _, value := range []any{7, []any{nil, "x"}} {
					changed := slices.Clone(sound)
					changed[i] = o.With(path, value)
					faults := check(t, l, policy.Input{Objects: changed})
					if j := slices.IndexFunc(faults, func(f fault.Fault) bool { return f.Rule == fault.PolicyFailed }); j >= 0 {
						t.Errorf("with %s: %v, %s", path, value, faults[j].Message)
					}
				}
			}
		}
	}
}

func paths(node *yaml.Node, at manifest.Path) []manifest.Path {
	var all []manifest.Path
	for key, value := range yamlfile.Fields(node) {
		all = append(append(all, at.Field(key.Value)), paths(value, at.Field(key.Value))...)
	}
	for i, value := range yamlfile.Items(node) {
		all = append(append(all, at.Index(i)), paths(value, at.Index(i))...)
	}
	return all
}

func TestNoNondeterministicFunctionIsAllowed(t *testing.T) {
	for _, builtin := range capabilities().Builtins {
		if builtin.Nondeterministic && builtin.Name != "opa.runtime" {
			t.Errorf("OPA marks %s as nondeterministic, and policies may call it", builtin.Name)
		}
	}
}

// BenchmarkFirstCheck is what a run on one file waits for: parsing and compiling the rules, and checking its objects.
func BenchmarkFirstCheck(b *testing.B) {
	in := policy.Input{Objects: objects(b, catalog.File("service-selects-nothing", "good.yaml"))}
	b.ReportAllocs()
	for b.Loop() {
		builtins = &linker{}
		check(b, mustLoad(b, catalog.Recommended), in)
	}
}

func mustLoad(t testing.TB, preset catalog.Preset) *Language {
	t.Helper()
	loader, err := policy.NewLoader(t.Context(), policy.Options{Preset: preset})
	if err != nil {
		t.Fatal(err)
	}
	l, err := Load(loader, nil)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func check(t testing.TB, l *Language, in policy.Input) []fault.Fault {
	t.Helper()
	ctx, release := context.WithCancel(t.Context())
	defer release()
	faults, err := l.Check(policy.NewUnit(ctx, in))
	if err != nil {
		t.Fatal(err)
	}
	return faults
}

func objects(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	parsed, err := manifest.Parse("bad.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
