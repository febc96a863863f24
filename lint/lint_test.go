package lint_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

func TestSeverity(t *testing.T) {
	const four = "-- app.yaml --\n" + apart
	for _, test := range []struct{ name, files, rule, want string }{
		{"the rule's own", threeNodes + four, "unschedulable", "error unschedulable app.yaml:6"},
		{"from configuration", threeNodes + four, "unschedulable=note", "note unschedulable app.yaml:6"},
		{"at most a warning on the assumed cluster", strings.Replace(four, "kubernetes.io/hostname", "topology.kubernetes.io/zone", 1),
			"unschedulable=error", "warning unschedulable app.yaml:6"},
		{"no cap on what needs no cluster", "-- app.yaml --\n" + slip, "suspicious-quantity=error",
			"error suspicious-quantity app.yaml:10"},
	} {
		t.Run(test.name, func(t *testing.T) { expect(t, newRepo(t, test.files).lint(only(test.rule)), test.want) })
	}
}

func TestCheckerIsLeftOutWhenNoRuleNeedsIt(t *testing.T) {
	r := newRepo(t, threeNodes+"-- app.yaml --\n"+apart)
	equal(t, "rows without the checker", len(r.lint(only("suspicious-quantity")).Workloads), 0)
	equal(t, "rows with it", len(r.lint(only("zone-loss")).Workloads), 1)
}

func TestValuesLineIsPrimaryAndTemplateIsRelated(t *testing.T) {
	report := newRepo(t, threeNodes+chart()).lint(only("unschedulable"))
	expect(t, report, "error unschedulable web/values.yaml:2")
	var related []string
	for _, r := range report.Findings[0].Related {
		related = append(related, fmt.Sprintf("%s:%d", r.File, r.Line))
	}
	if got := strings.Join(related, " "); !strings.Contains(got, "web/templates/web.yaml:6") ||
		!strings.Contains(got, "web/templates/web.yaml:1") {
		t.Errorf("related places are %s, want the template's replicas and anti-affinity", got)
	}
}

func TestHigherLayerGoesBeforeEarlierCause(t *testing.T) {
	r := newRepo(t, threeNodes+chart())
	r.replace("web/templates/web.yaml", "{{ .Values.replicas }}", "5")
	_, terms, _ := strings.Cut(apart, "      affinity:")
	affinity := "      affinity:" + terms
	r.replace("web/templates/web.yaml", affinity, "      affinity: {{- toYaml .Values.affinity | nindent 8 }}\n")
	r.write("web/values.yaml", strings.ReplaceAll("\n"+affinity, "\n      ", "\n"))
	equal(t, "the primary file", r.lint(only("unschedulable")).Findings[0].File, "web/values.yaml")
}

func TestFindingOfSeveralOverlaysIsReportedOnce(t *testing.T) {
	r := newRepo(t, overlays(slip))
	for _, detail := range []finding.Severity{"", finding.Error} {
		opts := only("suspicious-quantity")
		opts.Detail = detail
		report := r.lint(opts)
		expect(t, report, "warning suspicious-quantity base/app.yaml:10")
		f := report.Findings[0]
		equal(t, "units", strings.Join(f.Units, " "), "dev prod")
		equal(t, "the namespace", f.Object.Namespace, "")
		equal(t, "details", strings.Join(f.Details, ";"), "also as Pod/slip")
	}
}

func TestLikeFindingsOfUnrelatedUnitsStayApart(t *testing.T) {
	opts := only("suspicious-quantity")
	opts.Detail = finding.Error
	report := newRepo(t, "-- a/app.yaml --\n"+slip+"-- b/app.yaml --\n"+slip).lint(opts)
	expect(t, report, "warning suspicious-quantity a/app.yaml:0", "warning suspicious-quantity b/app.yaml:0")
}

func TestTargetsUnitsShareTheCluster(t *testing.T) {
	two := strings.Replace(apart, "replicas: 5", "replicas: 2", 1)
	r := newRepo(t, threeNodes+"-- a/app.yaml --\n"+two+"-- b/app.yaml --\n"+strings.Replace(two, "name: web", "name: twin", 1))
	opts := r.options(only("unschedulable"))
	units := append(r.units("a"), r.units("b")...)
	alone, err := lint.Lint(t.Context(), units, opts)
	check(t, err)
	expect(t, alone)

	opts.Targets = []lint.Target{{Name: "prod", Units: units, Inventory: opts.Inventory}}
	opts.Inventory = nil
	together, err := lint.Lint(t.Context(), nil, opts)
	check(t, err)
	if !together.Fails(finding.Error) || together.Findings[0].Target != "prod" {
		t.Errorf("got %+v, want an error in target prod", together.Findings)
	}
	equal(t, "the cluster", together.Summary.Clusters[0], lint.Cluster{Target: "prod", Nodes: 3, Zones: 3})
}

func TestStrictMakesErrorsOfWhatWasNotChecked(t *testing.T) {
	unit := &manifest.Unit{Name: "web", Kind: manifest.Chart, Problems: []manifest.Problem{
		{Rule: manifest.MissingDependency, Message: "redis is left out", At: manifest.Span{File: "web/Chart.yaml", Line: 5}},
	}}
	opts := lint.Options{Policies: recommended(),
		Skipped: []manifest.Skip{{Path: "app.yaml", Reason: "no chart", Unchecked: true}, {Path: "ci.yaml", Reason: "not Kubernetes"}}}
	report, err := lint.Lint(t.Context(), nil, opts)
	check(t, err)
	expect(t, report)
	opts.Strict = true
	opts.Skipped = append(opts.Skipped, manifest.Skip{Path: "web/Chart.yaml", Reason: "redis is left out", Unchecked: true})
	report, err = lint.Lint(t.Context(), []*manifest.Unit{unit}, opts)
	check(t, err)
	expect(t, report, "error not-checked app.yaml:0", "error missing-dependency web/Chart.yaml:5")
}

func TestUnplacedWorkloadIsListedAsSkipped(t *testing.T) {
	r := newRepo(t, threeNodes+"-- app.yaml --\n"+apart+"      schedulerName: volcano\n")
	skipped := r.lint(only("unschedulable")).Summary.Skipped
	if len(skipped) != 1 || skipped[0].Path != "app.yaml" || !strings.HasPrefix(skipped[0].Reason, "Deployment/web was not placed: ") {
		t.Errorf("got %+v", skipped)
	}
}

type brokenTracer struct{ manifest.Tracer }

func (brokenTracer) Locate(manifest.Path) manifest.Origin { panic("no lines") }

func TestPanicInOneUnitIsAFindingOnIt(t *testing.T) {
	r := newRepo(t, "-- a/app.yaml --\n"+slip+"-- b/app.yaml --\n"+slip)
	units := append(r.units("a"), r.units("b")...)
	units[0].Objects[0] = units[0].Objects[0].TracedBy(brokenTracer{})
	report, err := lint.Lint(t.Context(), units, r.options(only("suspicious-quantity")))
	check(t, err)
	expect(t, report, "error internal-error a/app.yaml:0", "warning suspicious-quantity b/app.yaml:10")
	equal(t, "the message", report.Findings[0].Message, "a was not checked: speclint failed in lint_test.brokenTracer.Locate: no lines")
}

func TestCancellationStopsEachFunction(t *testing.T) {
	r := newRepo(t, "-- app.yaml --\n"+apart)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	units, opts := r.units(), r.options(lint.Options{})
	_, lintErr := lint.Lint(ctx, units, opts)
	_, planErr := lint.Plan(ctx, units, opts)
	_, needsErr := lint.Needs(ctx, units, opts)
	for _, err := range []error{lintErr, planErr, needsErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want context.Canceled", err)
		}
	}
}

func TestReportDoesNotDependOnTheOrderOfUnits(t *testing.T) {
	r := newRepo(t, threeNodes+overlays(apart+"---\n"+slip))
	var done []int
	opts, units := r.options(lint.Options{Progress: func(n, total int) { done = append(done, n, total) }}), r.units()
	findings := func(units ...*manifest.Unit) string {
		report, err := lint.Lint(t.Context(), units, opts)
		check(t, err)
		text, err := json.Marshal(report.Findings)
		check(t, err)
		return string(text)
	}
	equal(t, "the reversed report", findings(units[1], units[0]), findings(units[0], units[1]))
	equal(t, "progress", fmt.Sprint(done[:4]), "[1 2 2 2]")
}

func TestCleanReportHasEmptyLists(t *testing.T) {
	report, err := lint.Lint(t.Context(), nil, lint.Options{})
	check(t, err)
	text, err := json.Marshal(report)
	check(t, err)
	equal(t, "the JSON", string(text),
		`{"version":1,"findings":[],"summary":{"units":0,"objects":0,"errors":0,"warnings":0,"notes":0,"skipped":[]}}`)
}

func TestMappedKindIsPlaced(t *testing.T) {
	r := newRepo(t, threeNodes+"-- app.yaml --\napiVersion: db.example/v1\nkind: Store\nmetadata: {name: db}\nspec:\n  size: 2\n  "+
		"nodes: {disk: ssd}\n")
	opts := only("unschedulable")
	opts.Kinds = []lint.CustomKind{{Kind: "Store", Like: "StatefulSet", Replicas: "spec.size",
		Fields: map[string]string{"nodeSelector": "spec.nodes"}}}
	expect(t, r.lint(opts), "error unschedulable app.yaml:6")

	opts.Kinds[0].Like, opts.Kinds[0].At = "Stateful", manifest.Span{File: ".speclint.yaml", Line: 3, Column: 5}
	_, err := lint.Lint(t.Context(), nil, opts)
	if err == nil || !strings.HasPrefix(err.Error(), `.speclint.yaml:3:5: kind Store: it cannot be like "Stateful"; use one of`) {
		t.Errorf("got %v", err)
	}
}
