package lint_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// A repo is a directory of files to lint. Its inventory, if it has one, is inventory.yaml.
type repo struct {
	t   testing.TB
	dir string
}

// newRepo writes the files of a txtar archive.
func newRepo(t testing.TB, archive string) repo {
	t.Helper()
	r := repo{t, t.TempDir()}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		r.write(file.Name, string(file.Data))
	}
	return r
}

func (r repo) path(name string) string { return filepath.Join(r.dir, name) }

func (r repo) write(name, text string) {
	r.t.Helper()
	check(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o750))
	check(r.t, os.WriteFile(r.path(name), []byte(text), 0o600))
}

func (r repo) read(name string) string {
	r.t.Helper()
	text, err := os.ReadFile(r.path(name))
	check(r.t, err)
	return string(text)
}

func (r repo) replace(name, old, with string) {
	r.t.Helper()
	if !strings.Contains(r.read(name), old) {
		r.t.Fatalf("%s does not have %q", name, old)
	}
	r.write(name, strings.Replace(r.read(name), old, with, 1))
}

func (r repo) units(paths ...string) []*manifest.Unit {
	r.t.Helper()
	rendered, err := render.Render(r.t.Context(), paths, render.Options{Dir: r.dir, Exclude: []string{"inventory.yaml"}})
	check(r.t, err)
	return rendered.Units
}

func (r repo) inventory() *lint.Inventory {
	r.t.Helper()
	if _, err := os.Stat(r.path("inventory.yaml")); err != nil {
		return nil
	}
	inventory, err := lint.ReadInventory(r.t.Context(), []string{"inventory.yaml"}, lint.InventoryOptions{Dir: r.dir})
	check(r.t, err)
	return inventory
}

// options fills in what opts needs to read the repo.
func (r repo) options(opts lint.Options) lint.Options {
	opts.Inventory = r.inventory()
	opts.Dir = r.dir
	if opts.Policies == nil {
		opts.Policies = recommended()
	}
	return opts
}

func (r repo) lint(opts lint.Options, paths ...string) *lint.Report {
	r.t.Helper()
	report, err := lint.Lint(r.t.Context(), r.units(paths...), r.options(opts))
	check(r.t, err)
	return report
}

var recommended = sync.OnceValue(func() *lint.Policies { return mustLoad(lint.PolicyOptions{}) })

func mustLoad(opts lint.PolicyOptions) *lint.Policies {
	policies, err := lint.LoadPolicies(context.Background(), opts)
	if err != nil {
		panic(err)
	}
	return policies
}

// only returns options under which just the given rules are on. "rule=severity" sets a severity too.
func only(rules ...string) lint.Options {
	settings := map[string]lint.RuleSetting{}
	for _, rule := range recommended().Rules() {
		settings[rule.ID] = lint.RuleSetting{Off: true}
	}
	for _, rule := range rules {
		id, severity, _ := strings.Cut(rule, "=")
		settings[id] = lint.RuleSetting{Severity: finding.Severity(severity)}
	}
	return lint.Options{Policies: mustLoad(lint.PolicyOptions{Rules: settings}), NoFixes: true}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect compares the findings, each written as "severity rule file:line", with those wanted.
func expect(t testing.TB, report *lint.Report, want ...string) {
	t.Helper()
	var got, messages []string
	for _, f := range report.Findings {
		got, messages = append(got, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line)), append(messages, f.Message)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got findings %q, want %q\n%s", got, want, strings.Join(messages, "\n"))
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// The files that tests build on.
const (
	threeNodes = `-- inventory.yaml --
apiVersion: speclint/v1
kind: Inventory
pools:
- name: workers
  count: 3
  zones: [zone-a, zone-b, zone-c]
  allocatable: {cpu: 2, memory: 8Gi}
`
	// slip has a suspicious-quantity on line 10.
	slip = `apiVersion: v1
kind: Pod
metadata:
  name: slip
spec:
  containers:
  - name: app
    image: registry.example/app:1.0
    resources:
      requests: {memory: 512m}
`
	// apart has its replicas on line 6, and allows one on each node on line 17.
	apart = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 5
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers: [{name: app, image: "registry.example/app:1.0", resources: {requests: {cpu: 100m, memory: 64Mi}}}]
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            labelSelector:
              matchLabels: {app: web}
`
)

// chart returns a chart whose one template is apart, with its replicas on line 2 of its values.
func chart() string {
	return "-- web/Chart.yaml --\napiVersion: v2\nname: web\nversion: 1.0.0\n-- web/values.yaml --\nname: web\nreplicas: 5\n" +
		"-- web/templates/web.yaml --\n" + strings.Replace(apart, "replicas: 5", "replicas: {{ .Values.replicas }}", 1)
}

// overlays returns a base that has one manifest, and the overlays dev and prod.
func overlays(manifest string) string {
	return "-- base/kustomization.yaml --\nresources: [app.yaml]\n-- base/app.yaml --\n" + manifest +
		"-- dev/kustomization.yaml --\nresources: [../base]\nnamespace: dev\nnamePrefix: dev-\n" +
		"-- prod/kustomization.yaml --\nresources: [../base]\nnamespace: prod\n"
}
