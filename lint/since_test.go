package lint_test

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
)

// change replaces text in a file, and lints what that brings about.
func (r repo) change(opts lint.Options, file, old, with string) *lint.Report {
	r.t.Helper()
	// Objects are traced lazily, but from the text that was read when they were rendered.
	opts.Since = &lint.Change{Units: r.units(), Inventory: r.inventory()}
	before, _, _ := strings.Cut(r.read(file), old)
	first := 1 + strings.Count(before, "\n")
	opts.Since.Lines = map[string][]lint.LineRange{file: {{First: first, Last: first + strings.Count(with, "\n")}}}
	r.replace(file, old, with)
	return r.lint(opts)
}

func TestSince(t *testing.T) {
	three := strings.Replace(apart, "replicas: 5", "replicas: 3", 1)
	for _, test := range []struct {
		name, app, file, old, with string
		want                       []string
	}{
		{"an old finding", apart, "app.yaml", "app:1.0", "app:1.1", nil},
		{"a better fit", apart, "app.yaml", "replicas: 5", "replicas: 4", nil},
		{"a worse fit", apart, "app.yaml", "replicas: 5", "replicas: 6", []string{"error unschedulable app.yaml:6"}},
		{"a smaller inventory", three, "inventory.yaml", "count: 3", "count: 2", []string{"error unschedulable inventory.yaml:5"}},
		{"a line within a cause",
			strings.Replace(apart, "              matchLabels: {app: web}", "              matchLabels: {app: db}", 1),
			"app.yaml", "{app: db}", "{app: web}", []string{"error unschedulable app.yaml:19"}},
		{"a second finding beside an old one", slip, "app.yaml", "    resources:", "    resources:\n      limits: {memory: 512m}",
			[]string{"warning suspicious-quantity app.yaml:10"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRepo(t, threeNodes+"-- app.yaml --\n"+test.app)
			expect(t, r.change(only("unschedulable", "suspicious-quantity"), test.file, test.old, test.with), test.want...)
		})
	}
}

func TestSincePointsAtAChangedTemplate(t *testing.T) {
	r := newRepo(t, threeNodes+chart())
	r.replace("web/templates/web.yaml", "{{ .Values.replicas }}", "1")
	expect(t, r.change(only("unschedulable"), "web/templates/web.yaml", "replicas: 1", "replicas: {{ .Values.replicas }}"),
		"error unschedulable web/templates/web.yaml:6")
}

func TestSincePlaysTheRealRollout(t *testing.T) {
	r := newRepo(t, threeNodes+"-- app.yaml --\n"+strings.Replace(apart, "replicas: 5", "replicas: 3", 1))
	opts := only("rollout-deadlock")
	expect(t, r.change(opts, "app.yaml", "app:1.0", "app:1.1"))
	r.replace("app.yaml", "app:1.1", "app:1.0")
	_, terms, _ := strings.Cut(apart, "      affinity:")
	report := r.change(opts, "app.yaml", "      affinity:"+terms, "")
	if len(report.Findings) != 1 {
		t.Errorf("got %+v, want a deadlock, since the running pods still have the anti-affinity", report.Findings)
	}
	expect(t, r.lint(opts))
}
