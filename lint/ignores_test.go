package lint_test

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

func TestIgnoresInManifests(t *testing.T) {
	const found = "warning suspicious-quantity app.yaml:"
	for _, test := range []struct {
		name, old, with string
		want            []string
	}{
		{"on the line", "512m}", "512m} # speclint:ignore suspicious-quantity meant", nil},
		{"on a parent", "  containers:", "  # speclint:ignore suspicious-quantity\n  containers:", nil},
		{"on the document", "apiVersion", "# speclint:ignore suspicious-quantity\napiVersion", nil},
		{"on another field", "name: slip", "name: slip # speclint:ignore suspicious-quantity",
			[]string{"warning unused-ignore app.yaml:4", found + "10"}},
		{"misspelt", "512m}", "512m} # speclint:ignore suspicous-quantity", []string{found + "10", "warning unused-ignore app.yaml:10"}},
		{"with no rule", "kind: Pod", "kind: Pod # speclint:ignore", []string{"warning unused-ignore app.yaml:2", found + "10"}},
		{"one of two rules unused", "512m}", "512m} # speclint:ignore suspicious-quantity,duplicate-env",
			[]string{"warning unused-ignore app.yaml:10"}},
		{"of a rule that is off", "512m}", "512m} # speclint:ignore suspicious-quantity,zone-loss", nil},
		{"annotation", "name: slip", "name: slip\n  annotations: {speclint/ignore: suspicious-quantity is meant}", nil},
		{"unused annotation", "name: slip", "name: slip\n  annotations: {speclint/ignore: duplicate-env}",
			[]string{"warning unused-ignore app.yaml:5", found + "11"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRepo(t, threeNodes+"-- app.yaml --\n"+slip)
			r.replace("app.yaml", test.old, test.with)
			opts := only("suspicious-quantity", "duplicate-env", "unused-ignore")
			expect(t, r.lint(opts), test.want...)

			opts.Detail = finding.Error
			equal(t, "the count when lines are not wanted", len(r.lint(opts).Findings), len(test.want))
		})
	}
}

func TestIgnoresInCharts(t *testing.T) {
	for _, test := range []struct{ name, file, old, with string }{
		{"in values", "web/values.yaml", "replicas: 5", "replicas: 5 # speclint:ignore unschedulable"},
		{"on the template line that prints the value", "web/templates/web.yaml", "  replicas:",
			"  {{- /* speclint:ignore unschedulable */}}\n  replicas:"},
		{"on a related cause", "web/templates/web.yaml", "affinity:", "affinity: # speclint:ignore unschedulable"},
		{"on the template's document", "web/templates/web.yaml", "apiVersion", "# speclint:ignore unschedulable\napiVersion"},
		{"on the pod template", "web/templates/web.yaml", "      labels:",
			"      annotations: {speclint/ignore: unschedulable}\n      labels:"},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRepo(t, threeNodes+chart())
			r.replace(test.file, test.old, test.with)
			report := r.lint(only("unschedulable", "unused-ignore"))
			expect(t, report)
			equal(t, "the ignored count", report.Summary.Ignored, 1)
		})
	}
}

func TestKubeLinterAnnotationsSilenceTheRulesThatMap(t *testing.T) {
	for annotation, want := range map[string]int{
		"ignore-check.kube-linter.io/mismatching-selector": 0,
		"kube-linter.io/ignore-all":                        0,
		"ignore-check.kube-linter.io/latest-tag":           1,
	} {
		r := newRepo(t, "-- app.yaml --\n"+apart)
		r.replace("app.yaml", "labels: {app: web}", "labels: {app: other}")
		r.replace("app.yaml", "memory: 64Mi", "memory: 64m")
		r.replace("app.yaml", "  name: web", "  name: web\n  annotations: {"+annotation+": why}")
		summary := r.lint(only("invalid-manifest", "suspicious-quantity", "unused-ignore")).Summary
		equal(t, "errors with "+annotation, summary.Errors, want)
		equal(t, "warnings, of a rule that kube-linter lacks, with "+annotation, summary.Warnings, 1)
	}
}

func TestIgnoresInConfiguration(t *testing.T) {
	at := manifest.Span{File: ".speclint.yaml", Line: 2, Column: 3}
	missed := []string{"warning unused-ignore .speclint.yaml:2", "warning suspicious-quantity k8s/app.yaml:10"}
	for name, test := range map[string]struct {
		ignore lint.Ignore
		want   []string
	}{
		"rule":                {lint.Ignore{Rules: []string{"suspicious-quantity"}}, nil},
		"directory":           {lint.Ignore{Path: "deploy/k8s/"}, nil},
		"glob":                {lint.Ignore{Path: "**/app.yaml"}, nil},
		"kind and name":       {lint.Ignore{Kind: "Pod", Name: "sl*"}, nil},
		"path without prefix": {lint.Ignore{Path: "k8s"}, missed},
		"other name":          {lint.Ignore{Rules: []string{"suspicious-quantity"}, Name: "web"}, missed},
		"other target":        {lint.Ignore{Target: "prod"}, missed},
	} {
		t.Run(name, func(t *testing.T) {
			opts := only("suspicious-quantity", "unused-ignore")
			test.ignore.At = at
			opts.Ignores, opts.Prefix = []lint.Ignore{test.ignore}, "deploy"
			expect(t, newRepo(t, threeNodes+"-- k8s/app.yaml --\n"+slip).lint(opts), test.want...)
		})
	}
}

func TestBadIgnoreInConfigurationIsAnError(t *testing.T) {
	for want, ignore := range map[string]lint.Ignore{
		"unused-ignore":      {Rules: []string{"unused-ignor"}},
		"not a valid glob":   {Path: "a/["},
		"silence everything": {},
	} {
		ignore.At = manifest.Span{File: ".speclint.yaml", Line: 2, Column: 3}
		_, err := lint.Lint(t.Context(), nil, lint.Options{Policies: recommended(), Ignores: []lint.Ignore{ignore}})
		if err == nil || !strings.HasPrefix(err.Error(), ".speclint.yaml:2:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want its place and %q", err, want)
		}
	}
}

func TestIgnoreIsNotUnusedWhereItHadNoChance(t *testing.T) {
	ignored := strings.Replace(strings.Replace(apart, "replicas: 5", "replicas: 1", 1), "affinity:",
		"affinity: # speclint:ignore unschedulable", 1)
	opts := only("unschedulable", "unused-ignore")

	t.Run("an overlay that needs it is left out", func(t *testing.T) {
		r := newRepo(t, threeNodes+overlays(ignored))
		expect(t, r.lint(opts), "warning unused-ignore base/app.yaml:14")
		r.replace("prod/kustomization.yaml", "namespace: prod", "replicas: [{name: web, count: 5}]")
		expect(t, r.lint(opts))
		partial := opts
		partial.Partial, partial.Ignores = true, []lint.Ignore{{Path: "prod"}}
		expect(t, r.lint(partial, "dev"))
	})
	t.Run("there is no inventory", func(t *testing.T) {
		expect(t, newRepo(t, "-- app.yaml --\n"+ignored).lint(opts))
	})
	t.Run("there is no inventory, which only some Rego reads", func(t *testing.T) {
		for rule, want := range map[string][]string{"field-too-new": nil, "unknown-scheduler": nil,
			"node-name-in-template": {"warning unused-ignore app.yaml:1"}} {
			expect(t, newRepo(t, "-- app.yaml --\n# speclint:ignore "+rule+"\n"+slip).lint(only(rule, "unused-ignore")), want...)
		}
	})
	t.Run("it is in a chart's README, or its other values", func(t *testing.T) {
		r := newRepo(t, threeNodes+chart()+"-- web/README.md --\n# speclint:ignore RULE reason\n")
		r.write("web/values-prod.yaml", "replicas: 9 # speclint:ignore suspicious-quantity\n")
		expect(t, r.lint(only("suspicious-quantity", "unused-ignore")))
	})
	t.Run("its template is switched off", func(t *testing.T) {
		r := newRepo(t, threeNodes+chart())
		r.write("web/templates/web.yaml", "{{ if .Values.enabled }}\n"+ignored+"{{ end }}\n")
		expect(t, r.lint(opts))
	})
	t.Run("its chart does not render", func(t *testing.T) {
		r := newRepo(t, threeNodes+chart())
		r.write("web/values.yaml", "replicas: 5 # speclint:ignore unschedulable\n")
		r.write("web/templates/broken.yaml", "{{ .Values.a.b }}")
		expect(t, r.lint(lint.Options{}), "error render-failed web/templates/broken.yaml:1")
	})
}

func TestIgnoreOnACustomResourceDefinition(t *testing.T) {
	r := newRepo(t, `-- crd.yaml --
apiVersion: apiextensions.k8s.io/v1beta1 # speclint:ignore removed-api
kind: CustomResourceDefinition
metadata: {name: caches.example.com}
`)
	report := r.lint(only("removed-api", "unused-ignore"))
	expect(t, report)
	equal(t, "the ignored count", report.Summary.Ignored, 1)
}

func TestSourceThatCannotBeReadIsListed(t *testing.T) {
	r := newRepo(t, "-- app.yaml --\n"+slip)
	opts := only("suspicious-quantity")
	opts.Dir = t.TempDir()
	report, err := lint.Lint(t.Context(), r.units(), opts)
	check(t, err)
	skipped := report.Summary.Skipped
	if len(skipped) != 1 || skipped[0].Path != "app.yaml" ||
		!strings.HasPrefix(skipped[0].Reason, "its ignore comments could not be read: ") {
		t.Errorf("got %v", skipped)
	}
}

func TestIgnoreNamesAContainer(t *testing.T) {
	const pod = `-- app.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  initContainers: [{name: setup, image: "setup:latest"}]
  containers: [{name: app, image: "app:latest"}]
`
	const inApp = "warning mutable-image app.yaml:6"
	opts := only("mutable-image=warning", "unused-ignore")
	r := newRepo(t, pod)
	opts.Ignores = []lint.Ignore{{Rules: []string{"mutable-image"}, Container: "set*"}}
	expect(t, r.lint(opts), inApp)

	opts.Ignores = nil
	r.replace("app.yaml", "{name: web}", "{name: web, annotations: {ignore-container.speclint/setup: mutable-image built here}}")
	expect(t, r.lint(opts), inApp)
	r.replace("app.yaml", "speclint/setup", "speclint/other")
	expect(t, r.lint(opts), "warning unused-ignore app.yaml:3", "warning mutable-image app.yaml:5", inApp)
}
