package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

// breakingValues has, for each scheduling key, a value with which no pod, or not every pod, can run on experimentCluster.
var breakingValues = map[string]string{
	"replicas": "400", "replicaCount": "400",
	"resources":    "{requests: {cpu: 99}, limits: {cpu: 99}}",
	"nodeSelector": "{disk: none}",
	"tolerations":  "[{key: a, operator: Sometimes}]",
	"affinity": "{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
		"[{matchExpressions: [{key: disk, operator: Exists}]}]}}}",
	"topologySpreadConstraints": "[{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]",
}

const experimentCluster = "{apiVersion: speclint/v1, kind: Inventory, pools: [{name: a, count: 3, zones: [a, b, c], allocatable: {cpu: " +
	"64, memory: 1Ti}}]}"

// An experiment breaks the scheduling values in a chart's values.yaml, one at a time. An edit that brings a new error is
// tried, and it is located if the primary location of every new error is on a line of the edit.
type experiment struct {
	t              *testing.T
	options        lint.Options
	miss           func(format string, args ...any)
	tried, located int
}

func newExperiment(t *testing.T, miss func(string, ...any)) *experiment {
	t.Helper()
	inventory, err := lint.ReadInventory(t.Context(), []string{"-"}, lint.InventoryOptions{Stdin: strings.NewReader(experimentCluster)})
	if err != nil {
		t.Fatal(err)
	}
	policies, err := lint.LoadPolicies(t.Context(), lint.PolicyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return &experiment{
		t: t, miss: miss, options: lint.Options{Inventory: inventory, Policies: policies, NoFixes: true, Detail: finding.Error},
	}
}

// errors returns those on objects, given the content of values.yaml.
func (e *experiment) errors(file string, values []byte) []finding.Finding {
	units := mustRender(e.t, render.Options{Dir: filepath.Dir(file), Exclude: []string{"*"},
		Overlay: map[string][]byte{file: values}}).Units
	report, err := lint.Lint(e.t.Context(), units, e.options)
	if err != nil {
		e.t.Fatal(err)
	}
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error || f.Object == nil })
}

func (e *experiment) on(chart string) {
	file, err := filepath.EvalSymlinks(filepath.Join(chart, "values.yaml"))
	data, _ := os.ReadFile(file)
	documents, _ := yamlfile.Parse("values.yaml", data, yamlfile.Limits{})
	if err != nil || len(documents) != 1 {
		return
	}
	var before []finding.Finding
	for i, edit := range breakingEdits(documents[0], nil) {
		if i == 0 {
			before = e.errors(file, data)
		}
		edited, _ := yamlfile.Apply(data, []yamlfile.Edit{edit})
		added := slices.DeleteFunc(e.errors(file, edited), func(f finding.Finding) bool {
			return slices.ContainsFunc(before, func(old finding.Finding) bool { return old.Rule == f.Rule && *old.Object == *f.Object })
		})
		astray := slices.IndexFunc(added, func(f finding.Finding) bool {
			return f.File != "values.yaml" || f.Line < edit.Line || f.Line > edit.Line+strings.Count(edit.Text, "\n")
		})
		e.tried += min(1, len(added))
		if astray >= 0 {
			f := added[astray]
			e.miss("%s:%d: the %s is at %s:%d: %s", file, edit.Line, f.Rule, f.File, f.Line, f.Message)
		} else {
			e.located += min(1, len(added))
		}
	}
}

// breakingEdits returns an edit for each scheduling key below a path.
func breakingEdits(document yamlfile.Document, path manifest.Path) []yamlfile.Edit {
	var edits []yamlfile.Edit
	for key, old := range yamlfile.Fields(yamlfile.Lookup(document.Root, path...)) {
		text, ok := breakingValues[key.Value]
		if !ok {
			edits = append(edits, breakingEdits(document, path.Field(key.Value))...)
			continue
		}
		parsed, _ := yamlfile.Parse("", []byte(text), yamlfile.Limits{})
		var value any = parsed[0].Root
		if old.Tag == yaml.NodeTagString && old.Value != "" && len(parsed[0].Root.Content) > 0 { // the chart takes YAML in a string
			value = yamlfile.Format(parsed[0].Root)
		}
		if edit, ok := document.Edit(path.Field(key.Value), value); ok {
			edits = append(edits, edit)
		}
	}
	return edits
}

func TestFindingsAreOnTheChangedLine(t *testing.T) {
	const component = `
  replicas: 1
  resources: {}
  nodeSelector: {}
  tolerations: []
  topologySpreadConstraints: []
  affinity: `
	root := layout(t, fmt.Sprintf(`-- Chart.yaml --
@Chart shop
dependencies: [{name: db, version: 1.0.0}]
-- values.yaml --
web:%[1]s"{}"
db:%[1]s{}
-- templates/web.yaml --
{{ include "workload" (dict "name" "web" "values" .Values.web "root" $) }}
-- charts/db/Chart.yaml --
@Chart db
-- charts/db/templates/db.yaml --
{{ include "workload" (dict "name" "db" "values" .Values "root" $) }}
-- charts/db/templates/_workload.tpl --
{{- define "workload" -}}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .name }}}
spec:
  replicas: {{ .values.replicas }}
  selector: {matchLabels: {app: {{ .name }}}}
  template:
    metadata: {labels: {app: {{ .name }}}}
    spec:
      containers:
      - {name: app, image: "app:1", resources: {{ toJson .values.resources }}}
      {{- range $key := list "nodeSelector" "tolerations" "topologySpreadConstraints" "affinity" }}
      {{- with index $.values $key }}
      {{ $key }}: {{- tpl (ternary . (toYaml .) (kindIs "string" .)) $.root | nindent 8 }}
      {{- end }}
      {{- end }}
{{- end }}
`, component))
	e := newExperiment(t, t.Errorf)
	e.on(root)
	if e.tried != 12 {
		t.Errorf("%d edits brought an error, want 12", e.tried)
	}
}

func TestPublicFindingsAreOnTheChangedLine(t *testing.T) {
	charts := directoriesWith(t, "Chart.yaml")
	e := newExperiment(t, t.Logf)
	for _, chart := range charts {
		e.on(chart)
	}
	share := 100 * float64(e.located) / float64(e.tried)
	t.Logf("%d of %d edits were located: %.1f%%", e.located, e.tried, share)
	if !(share >= 98) {
		t.Fail()
	}
}
