package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, Name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(dir, Find(dir, dir))
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func TestFirstReleaseKeepsItsMeaning(t *testing.T) {
	dir, _ := os.Getwd()
	c, err := Load(dir, "testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	at := func(line, column, end int) manifest.Span {
		return manifest.Span{File: "testdata/v1.yaml", Line: line, Column: column, EndLine: line, EndColumn: end}
	}
	prod := c.Targets[0]
	same(t, []Paths{c.Paths, c.Exclude, prod.Sources(), c.InventoryOf("prod")},
		[]Paths{
			{"testdata/charts", "shared"}, {"testdata/**/fixtures"},
			{"testdata/overlays/prod", "testdata/charts/db"}, {"testdata/clusters/prod.yaml"},
		})
	same(t, []any{c.CIValues, c.Strict, c.FailOn, c.Baseline, c.Limits.Replicas, c.Limits.Steps},
		[]any{true, true, Level("warning"), "testdata/baseline.json", Count(11), Count(12)})
	same(t, c.RenderOptions(dir, c.Under(prod.Rendering).Under(prod.Charts[0].Rendering)), render.Options{
		Dir: dir, Values: []string{"testdata/common.yaml", "testdata/prod.yaml", "testdata/db.yaml"},
		Set: []string{"a=1"}, SetString: []string{"b=2"},
		Namespace: "live", Release: "db", KubeVersion: "1.30", APIVersions: []string{"monitoring.coreos.com/v1"},
		ChartDirs: []string{"testdata/pulled"},
		Limits: render.Limits{
			Limits:     manifest.Limits{FileBytes: 1 << 20, DocumentBytes: 2 << 10, DocumentNodes: 3, Depth: 4},
			ChartBytes: 6, OutputBytes: 7 << 20, Time: 8 * time.Second,
		},
	})
	same(t, c.InventoryOptions(dir), lint.InventoryOptions{
		Dir: dir, MaxNodes: 10, Limits: manifest.Limits{FileBytes: 5 << 30, DocumentBytes: 2 << 10, DocumentNodes: 3, Depth: 4},
	})
	same(t, c.PolicyOptions(dir), lint.PolicyOptions{
		Dir: dir, Paths: []string{"testdata/policy"}, Data: []string{"testdata/data"}, Namespaces: []string{"main"}, Combine: true,
		Limits: manifest.Limits{FileBytes: 1 << 20, DocumentBytes: 2048, DocumentNodes: 3, Depth: 4},
		Preset: "security", Timeout: 9 * time.Minute,
		Rules: map[string]lint.RuleSetting{
			"a": {Off: true, At: at(27, 3, 4)}, "b": {At: at(28, 3, 4)}, "c": {Severity: "note", At: at(29, 3, 4)},
			"d": {Severity: "error", Parameters: map[string]any{"most": 3.0}, At: at(30, 3, 4)},
		},
	})
	ignore, kind := c.Ignores("sub")[0], c.MappedKinds()[0]
	same(t, []int{ignore.At.Line, kind.At.Line}, []int{36, 23})
	same(t, ignore, lint.Ignore{
		Rules: []string{"a"}, Path: "sub/testdata/charts/**", Kind: "Job", Namespace: "x", Name: "y-*", Target: "prod", At: ignore.At,
	})
	same(t, kind, lint.CustomKind{
		Kind: "Cache", Group: "example.com", Like: "StatefulSet", Replicas: "spec.size", Template: "spec.pod", Labels: "spec.labels",
		Resources: "spec.resources", Fields: map[string]string{"nodeSelector": "spec.nodes"}, Entry: kind.Entry, At: kind.At,
	})
}

func TestErrorsNameTheLineAndTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"\nfail-on: warn":                 `2:10: fail-on is "warn"; use error, warning, note or never`,
		"inventroy: a":                    `1:1: unknown key "inventroy"; did you mean "inventory"?`,
		"targets:\n- name: a\n  value: b": `3:3: unknown key "value" in targets[0]; did you mean "values"?`,
		"targets:\n-\n- paths: a":         `3:3: this target has no name`,
		"targets: [{name: a, set: b=c}]": "1:26: set is for a target's paths or charts, and \"a\" has none; " +
			"an environment's releases have their own",

		"targets: [{name: a, match: ['b[']}]":  `1:29: "b[" is not a valid pattern`,
		"sources: [{url: a}]":                  `1:11: a source needs a url and a path`,
		"targets: [{name: a, charts: [{}]}]":   `1:30: this chart has no path`,
		"rules: {a: warn}":                     `1:12: rules.a is "warn"; use error, warning, note, on or off`,
		"rules:\n  a:":                         `2:3: rules.a is empty; use error, warning, note, on or off`,
		"rules: {a: {params: {}}}":             `1:13: unknown key "params"; the keys are parameters, severity`,
		"set: [a=1, b]":                        `1:12: "b" has no value; write key=value`,
		"kube-version: latest":                 `1:15: kube-version is "latest"; write it like 1.34`,
		"kinds: [{group: x}]":                  `1:9: this entry names no kind`,
		"exclude: ['a[']":                      `1:11: "a[" is not a valid pattern`,
		"paths: {a: b}":                        `1:1: paths is a mapping; it must be a string or a list of strings`,
		"paths: []":                            `1:1: with no paths and no targets, there is nothing to lint`,
		"limits: {file-size: 1GB}":             `1:21: limits.file-size is "1GB"; it must be a size, such as 512Ki, 64Mi or 2Gi`,
		"limits: {file-size: 9999999999999Gi}": `1:21: limits.file-size is "9999999999999Gi"; it is too large`,
		"limits: {nodes: 0}":                   `1:17: limits.nodes is 0; it must be a whole number above zero`,
		"limits: {render-time: -1s}":           `1:23: a time cannot be negative`,
		"strict: true\nstrict: false":          `2:1: "strict" is already set on line 1`,
		"strict: true\n---\nstrict: false":     `3:1: a second document starts here; the configuration is one document`,

		"ignore: [{reason: x}]": "1:10: this entry would ignore every finding; " +
			"give it rules, a path, a kind, a namespace, a name or a target",

		"targets: [{name: a, charts: [{path: b, set-string: [c]}]}]": `1:53: "c" has no value; write key=value`,
		"targets:\n- {name: a, paths: b}\n- {name: a, paths: b}":     `3:10: there is already a target named "a"`,
	} {
		if _, err := load(t, text); err == nil || err.Error() != Name+":"+want {
			t.Errorf("%q:\n got %v\nwant %s:%s", text, err, Name, want)
		}
	}
}

func TestIgnoredTargetIsATargetOrAnEnvironment(t *testing.T) {
	c, err := load(t, "targets: [{name: prod, paths: b}]\nignore: [{target: prd}]")
	if err != nil {
		t.Fatal(err)
	}
	same(t, c.CheckIgnoredTargets([]string{"dev"}, nil).Error(), Name+`:2:19: target is "prd"; use prod or dev`)
	same(t, c.CheckIgnoredTargets(nil, []string{"prd"}), nil)
}

func TestUnquotedVersionKeepsItsZero(t *testing.T) {
	c, err := load(t, "\ufeffkube-version: 1.30\r\n")
	if err != nil || c.KubeVersion != "1.30" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestStarterIsRightOnceUncommented(t *testing.T) {
	survey := Survey{
		Paths:        []string{"no", "a: b\nstrict: true"},
		Environments: []Environment{{"dev", 1}, {"https://k8s.example.com:6443", 2}}, Inventories: []string{"a/dev.yaml", "b.yaml"},
	}
	c, err := load(t, regexp.MustCompile(`(?m)^# `).ReplaceAllString(string(survey.Starter()), ""))
	if err != nil {
		t.Fatal(err)
	}
	same(t, []string(c.Paths), survey.Paths)
	same(t, c.Targets, []Target{
		{Name: "dev", Inventory: Paths{"a/dev.yaml"}},
		{Name: "https://k8s.example.com:6443", Inventory: Paths{"inventories/k8s.example.com-6443.yaml"}},
	})
}
