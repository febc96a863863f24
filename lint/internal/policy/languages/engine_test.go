package languages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/catalog"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

const shop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: critical}, annotations: null}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: "web:latest"}]
---
apiVersion: v1
kind: Service
metadata: {name: front, namespace: edge}
`

type files map[string]string

// options writes the files, and returns options that run only the policies under policy/.
func (f files) options(t testing.TB) policy.Options {
	t.Helper()
	dir := t.TempDir()
	for name, text := range f {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return policy.Options{Dir: dir, Paths: []string{"policy"}, Preset: catalog.None}
}

func objects(t testing.TB, text string) []*manifest.Object {
	t.Helper()
	parsed, err := manifest.Parse("apps/shop.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// expect checks the faults of the input and of the policies, each written as "severity rule name path: message".
func expect(t *testing.T, e *policy.Engine, in policy.Input, want ...string) {
	t.Helper()
	if got := describeFaults(t, e, in); !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func describeFaults(t *testing.T, e *policy.Engine, in policy.Input) []string {
	t.Helper()
	faults, err := e.Check(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range append(faults, e.Faults()...) {
		got = append(got, describeFault(e, f))
	}
	return got
}

func describeFault(e *policy.Engine, f fault.Fault) string {
	if f.Severity == "" {
		rule, _ := e.Catalog.Rule(f.Rule)
		f.Severity = rule.Severity
	}
	where := f.Causes[0].At.Position()
	if f.Object != nil {
		where = strings.TrimSuffix(f.Object.Name+" "+f.Causes[0].Path.String(), " kind")
	}
	return fmt.Sprintf("%s %s %s: %s", f.Severity, f.Rule, where, f.Message)
}

func rule(body string) files {
	return files{"policy/r.rego": "package speclint.rules.mine\n" + body}
}

func TestNativeRuleSees(t *testing.T) {
	pool := &cluster.Pool{Name: "workers", Autoscaler: cluster.Karpenter,
		Offers: []cluster.Offer{{Shape: cluster.Shape{Labels: map[string]string{"zone": "b"}}}}}
	node := func(name string) cluster.Node {
		return cluster.Node{Name: name, Pool: pool, Shape: cluster.Shape{
			Labels:      map[string]string{corev1.LabelHostname: name, "zone": "a"},
			Allocatable: cluster.Resources{"cpu": 1500, "ephemeral-storage": cluster.Unlimited},
		}}
	}
	in := policy.Input{
		Objects: objects(t, shop+"---\n{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: "+
			"lambda}}\n---\n{apiVersion: v1, kind: Namespace, metadata: {name: edge}}"),
		Namespace: func(*manifest.Object) string { return "shop" },
		Cluster:   &cluster.Cluster{Kubernetes: "1.34", Nodes: []cluster.Node{node("n1"), node("n2")}, Pools: []*cluster.Pool{pool}},
	}
	in.Only = in.Objects[:1]
	w := &workload.Workload{Object: in.Objects[0]}
	in.Outcomes = []scenario.Outcome{
		{Workload: w, Scenario: finding.Drain, Verdict: finding.Possible}, {Workload: w, Scenario: finding.Drain, Verdict: finding.Holds},
	}
	for _, test := range []struct{ name, expression, want string }{
		{"no null field", `object.keys(input.metadata)`, `["labels","name"]`},
		{"numbers", `input.spec.replicas + 1`, `4`},
		{"the namespace that the object gets", `data.speclint.namespace`, `"shop"`},
		{"containers with paths", `data.speclint.pod.containers[0].path`, `["spec","template","spec","containers",0]`},
		{"objects by kind, namespace and name", `{[k, ns, n] | data.speclint.objects[k][ns][n]}`,
			`[["Deployment","shop","web"],["Namespace","","edge"],["Service","edge","front"],["Service.serving.knative.dev",` +
				`"shop","lambda"]]`},
		{"a node", `data.speclint.cluster.nodes[1]`,
			`{"allocatable":{"cpu":"1500m"},"cordoned":false,"labels":{"kubernetes.io/hostname":"n2","zone":"a"},"name":"n2",` +
				`"pool":"workers","taints":[],"unknownLabels":[]}`},
		{"like nodes as one shape, and offers", `[[s.labels, s.count] | some s in data.speclint.cluster.shapes]`,
			`[[{"zone":"a"},2],[{"zone":"b"},0]]`},
		{"the worst verdict, and a scenario not played", `[data.speclint.verdicts.drain, data.speclint.verdicts.scale]`,
			`["possible","skipped"]`},
		{"no environment", `opa.runtime()`, `{}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			e := mustLoad(t, rule(`findings contains {"message": json.marshal(`+test.expression+`)}`).options(t))
			expect(t, e, in, "error mine web: "+test.want)
			if want := strings.Contains(test.expression, "verdicts"); e.ReadsVerdicts() != want {
				t.Errorf("ReadsVerdicts is %t", !want)
			}
			if want := e.ReadsVerdicts() || strings.Contains(test.expression, "cluster"); e.MayNeedInventory("mine") != want {
				t.Errorf("MayNeedInventory is %t", !want)
			}
		})
	}
}

const limitedReplicas = `# METADATA
# title: Too many replicas
# custom:
#   severity: warning
#   kinds: [Workload]
#   parameters: {most: 5}
package speclint.rules["replica-cap"]

findings contains {"message": "too many", "path": ["spec", "replicas"]} if {
	object.get(input, ["spec", "replicas"], 9) > data.speclint.parameters["replica-cap"].most
}
`

func TestSettings(t *testing.T) {
	opts := files{"policy/cap.rego": limitedReplicas}.options(t)
	in := policy.Input{Objects: objects(t, shop)}
	expect(t, mustLoad(t, opts), in)

	opts.Rules = map[string]catalog.Setting{"replica-cap": {Parameters: map[string]any{"most": 2}},
		"mutable-image": {Severity: finding.Error}}
	expect(t, mustLoad(t, opts), in,
		"error mutable-image web spec.template.spec.containers[0].image: container app runs web:latest, which changes with every "+
			"push; name a version",
		"warning replica-cap web spec.replicas: too many")

	opts.Rules = map[string]catalog.Setting{"replica-cap": {Off: true, Parameters: map[string]any{"most": 2}}}
	expect(t, mustLoad(t, opts), in)
}

func TestPresetsNest(t *testing.T) {
	ids := []string{"policy-failed", "suspicious-quantity", "run-as-root", "no-budget"}
	for i, preset := range []catalog.Preset{catalog.None, catalog.Recommended, catalog.Security, catalog.All} {
		e, err := Load(t.Context(), policy.Options{Preset: preset})
		if err != nil {
			t.Fatal(err)
		}
		for j, id := range ids {
			if r, _ := e.Catalog.Rule(id); r.Enabled != (j <= i) {
				t.Errorf("under %s, %s is on: %t", preset, id, r.Enabled)
			}
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	set := func(id string, s catalog.Setting) func(*policy.Options) {
		s.At = manifest.Span{File: "config.yaml", Line: 2, Column: 3}
		return func(o *policy.Options) { o.Rules = map[string]catalog.Setting{id: s} }
	}
	sound := rule(`findings contains {"message": "m"}`)
	metadata := func(custom string) files {
		return files{"policy/r.rego": "# METADATA\n# custom: " + custom + "\n" + sound["policy/r.rego"]}
	}
	for _, test := range []struct {
		name   string
		files  files
		change func(*policy.Options)
		want   string
	}{
		{"a syntax error in v1", rule("findings contains 1 if { true }\nx := )"), nil, "policy/r.rego:3:6: unexpected ) token"},
		{"a syntax error in v0", rule("findings[1] { true }\nx := )"), nil, "policy/r.rego:3:6: unexpected ) token"},
		{"an unsafe variable", rule("\nfindings contains x if { true }"), nil, "policy/r.rego:3:19: var x is unsafe"},
		{"an empty file", files{"policy/r.rego": ""}, nil, "policy/r.rego: empty module"},
		{"a rule with no findings", rule("deny contains 1"), nil, "policy/r.rego:1:1: rule mine reports nothing"},
		{"the ID of a built-in rule", files{"policy/r.rego": "package speclint.rules[\"no-spread\"]\nfindings contains 1"}, nil,
			"no-spread is the ID of a built-in rule"},
		{"a package in the library", files{"policy/r.rego": "package speclint.pod\nx := 1"}, nil,
			"policy/r.rego:1:1: a package under speclint must be"},
		{"a set that lacks contains", files{"policy/r.rego": "package main\ndeny[m] if m := 1"}, nil,
			`policy/r.rego:2:1: deny[...] if makes an object, not a set`},
		{"a misspelt document", rule("findings contains 1 if data.speclint.verdict.drain"), nil,
			`policy/r.rego:2:24: data.speclint has no "verdict"; did you mean verdicts?`},
		{"a misspelt scenario", rule("findings contains data.speclint.verdicts.zone_loss"), nil,
			`has no "zone_loss"; did you mean zone-loss?`},
		{"a misspelt part of the cluster", rule("findings contains data.speclint.cluster.node[_]"), nil, `did you mean nodes?`},
		{"a misspelt helper", rule("import data.speclint.pod\nfindings contains c if some c in pod.container"), nil,
			`r.rego:3:24: data.speclint.pod has no "container"; did you mean containers?`},
		{"a misspelt parameter", rule(`findings contains data.speclint.parameters["few-replicas"].least`), nil,
			`has no "least"; it has minimum`},
		{"a bad severity", metadata("{severity: warn}"), nil, `severity is "warn"; use error, warning or note`},
		{"a misspelt key", metadata("{kind: [Pod]}"), nil, `custom has no key "kind"; did you mean kinds?`},
		{"a misspelt kind", metadata("{kinds: [deployments]}"), nil, "did you mean Deployment?"},
		{"a kind with two letters swapped", metadata("{kinds: [Rule, ClusterRule.example.com, Deploymnet]}"), nil,
			`"Deploymnet"; did you mean Deployment?`},
		{"kinds that are no list", metadata("{kinds: Pod}"), nil, "policy/r.rego:1:1: METADATA: under custom, cannot unmarshal"},
		{"a directory with no policy", files{"policy/values.yaml": "a: [b"}, nil, "policy: there is no policy here"},
		{"a missing directory", files{}, nil, "policy: "},
		{"a file over the limit", sound, func(o *policy.Options) { o.Limits.FileBytes = 10 },
			"policy/r.rego: the file is larger than the limit"},
		{"an unknown preset", sound, func(o *policy.Options) { o.Preset = "strict" },
			`preset is "strict"; use none, recommended, security or all`},
		{"an unknown rule", sound, set("no-sprad", catalog.Setting{}),
			`config.yaml:2:3: there is no rule "no-sprad"; did you mean no-spread?`},
		{"kube-linter's name", sound, set("latest-tag", catalog.Setting{}), "that check of kube-linter is mutable-image here"},
		{"an unknown parameter", sound, set("few-replicas", catalog.Setting{Parameters: map[string]any{"min": 1}}),
			`there is no parameter "min"; use minimum`},
		{"a mistyped parameter", sound, set("few-replicas", catalog.Setting{Parameters: map[string]any{"minimum": "3"}}),
			"parameter minimum is a string; it must be a number"},
		{"an unknown namespace", files{"policy/r.rego": "package main\ndeny contains 1"},
			func(o *policy.Options) { o.Namespaces = []string{"mian"} }, "those that do: main"},
		{"data that clashes", files{"policy/r.rego": "package main", "data/a.yaml": "x: 1", "data/b.json": `{"x": 2}`},
			func(o *policy.Options) { o.Data = []string{"data"} }, "data/b.json:1:1: this sets a value that an earlier"},
		{"data under our name", files{"policy/r.rego": "package main", "a.yaml": "speclint: 1"},
			func(o *policy.Options) { o.Data = []string{"a.yaml"} }, "a.yaml:1:1: data.speclint is speclint's own"},
	} {
		t.Run(test.name, func(t *testing.T) {
			opts := test.files.options(t)
			if test.change != nil {
				test.change(&opts)
			}
			if _, err := Load(t.Context(), opts); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %s", err, test.want)
			}
		})
	}
}

// These are only compiled, and would reach nothing if they were run.
func TestPoliciesCannotReachOut(t *testing.T) {
	for call, want := range map[string]string{
		`http.send({})`:                               "policy/r.rego:2:24: a policy may not call http.send",
		`net.lookup_ip_addr("")`:                      "may not call net.lookup_ip_addr, which opens a connection",
		`every x in [1] { [y | y := time.now_ns()] }`: "may not call time.now_ns",
		`$"{time.now_ns()}"`:                          "may not call time.now_ns",
		`{ count({}) with input as time.now_ns() }`:   "may not call time.now_ns",
		`time["now_ns"]()`:                            "may not call time.now_ns",
		`time.now_ns()`:                               "may not call time.now_ns, which reads the clock",
		`json.verify_schema({})`:                      "may not call json.verify_schema",
		`count({}) with count as http.send`:           "policy/r.rego:2:",
	} {
		if _, err := Load(t.Context(), rule("findings contains 1 if "+call).options(t)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", call, err, want)
		}
	}
}

func TestLinkOutOfPolicyDirectoryIsRefused(t *testing.T) {
	for link, target := range map[string]string{"policy/link.rego": "../outside/o.rego", "policy/more": "../outside"} {
		opts := files{"policy/r.rego": "package main", "outside/o.rego": "package other"}.options(t)
		if err := os.Symlink(target, filepath.Join(opts.Dir, link)); err != nil {
			t.Skip(err)
		}
		if _, err := Load(t.Context(), opts); err == nil || !strings.HasPrefix(err.Error(), link+": ") {
			t.Errorf("%s: got %v", link, err)
		}
	}
}

func TestFailingRuleIsReportedOnce(t *testing.T) {
	for body, want := range map[string]string{
		`findings contains "text"`: `it gave "text", ` +
			`but a finding must be an object whose "message" is a string`,
		`findings contains {"message": "m", "path": "a"}`: `it gave {"message": "m", "path": "a"}, ` +
			`but a finding's "path" must be a list of keys and indices`,
		`findings contains {"message": "m", "pth": []}`: `it gave {"message": "m", "pth": []}, ` +
			`but a finding has no key "pth"; use message, path, label, severity and related`,
		`findings := true`: `its result is true, which is not a set; ` +
			`write "findings contains ... if"`,
		"x := n if some n in [1, 2]\nfindings contains x": `policy/r.rego:2:1: rule data.speclint.rules.mine.x ` +
			`produced conflicting values: 1 at policy/r.rego:2 2 at policy/r.rego:2`,
	} {
		expect(t, mustLoad(t, rule(body).options(t)), policy.Input{Objects: objects(t, shop)},
			"error policy-failed web: rule mine could not be run: "+want)
	}
}

func TestEndlessRuleIsStopped(t *testing.T) {
	opts := rule("n := numbers.range(1, 1000)\nfindings contains 1 if n[_] + n[_] + n[_] + n[_] < 0").options(t)
	opts.Timeout = 20 * time.Millisecond
	e, in := mustLoad(t, opts), policy.Input{Objects: objects(t, shop)}
	expect(t, e, in, "error policy-failed web: no rule was checked on this unit, because its policies ran past the time limit of 20ms")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Check(cancelled, in); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestIndexesAreNotSharedBetweenUnits(t *testing.T) {
	e := mustLoad(t, policy.Options{Preset: catalog.None, Rules: map[string]catalog.Setting{"service-selects-nothing": {}}})
	const service = "\n---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}}}"
	expect(t, e, policy.Input{Objects: objects(t, shop+service)})
	expect(t, e, policy.Input{Objects: objects(t, service)},
		"note service-selects-nothing web spec.selector: it selects app=web, which matches no known pod")
}

func TestTest(t *testing.T) {
	results, err := Test(t.Context(), files{"policy/cap.rego": limitedReplicas, "policy/cap_test.rego": `package cap_test
import data.speclint.rules["replica-cap"]  as rule
test_default_parameter if count(rule.findings) == 0 with input.spec.replicas as 5
test_twice if true
test_twice if {
	print("looking")
	count(rule.findings) == 0 with input.spec.replicas as 6
	true
}
todo_test_later if false
`}.options(t))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprintf("%s %s %q %t %v", r.At.Position(), r.Name, r.Failure, r.Skipped, r.Output))
	}
	want := []string{
		`policy/cap_test.rego:3:1 test_default_parameter "" false []`,
		`policy/cap_test.rego:4:1 test_twice "" false []`,
		`policy/cap_test.rego:7:2 test_twice#2 "not true: count(rule.findings) == 0 with input.spec.replicas as 6" false [looking]`,
		`policy/cap_test.rego:10:1 todo_test_later "" true []`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if _, err := Test(t.Context(), files{"policy/cap.rego": limitedReplicas}.options(t)); err == nil {
		t.Error("a directory with no tests passed")
	}
}

func mustLoad(t testing.TB, opts policy.Options) *policy.Engine {
	t.Helper()
	e, err := Load(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestParameterisedTest(t *testing.T) {
	results, err := Test(t.Context(), files{"policy/p_test.rego": `package p_test
test_small[name] if {
	some name, n in {"one": 1, "ten": 10, "two": 2}
	print(n)
	n < 5
}
test_grid[x][y] if {
	some x in ["a"]
	some y in [1, 2]
	y == 2
}
test_none[name] if {
	some name in []
}
group.test_nested if false
`}.options(t))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprintf("%d %s %q %v", r.At.Line, r.Name, r.Failure, r.Output))
	}
	want := []string{
		`2 test_small["one"] "" [1]`,
		`5 test_small["ten"] "not true: n < 5" [10]`,
		`2 test_small["two"] "" [2]`,
		`10 test_grid["a"][1] "not true: y == 2" []`,
		`7 test_grid["a"][2] "" []`,
		`13 test_none "not true: some name in []" []`,
		`15 group.test_nested "not true: false" []`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	_, err = Test(t.Context(), files{"policy/p_test.rego": "package p_test\ntest_clock if time.now_ns()"}.options(t))
	if err == nil || !strings.Contains(err.Error(), "a policy may not call time.now_ns") {
		t.Errorf("a test that reads the clock gave %v", err)
	}
}
