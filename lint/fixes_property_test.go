package lint_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

var (
	fixSeeds     = flag.Int("fix-seeds", 24, "the number of random charts whose fixes are applied")
	firstFixSeed = flag.Int("first-fix-seed", 0, "the seed of the first of those")
)

// Each way in which a chart may expose a field, from not at all to whole.
var (
	strategyTemplates = []string{
		``,
		`strategy: {type: {{ .Values.rolloutKind | default "RollingUpdate" }}}`,
		`{{ with .Values.updateStrategy }}strategy: {{ toJson . }}{{ end }}`,
		`strategy: {rollingUpdate: {maxUnavailable: {{ .Values.spare }}}}`,
	}
	affinityTemplates = []string{
		`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [` + hostTerm + `]}}`,
		`{{ with .Values.affinity }}affinity: {{ toJson . }}{{ end }}`,
		`{{ if eq .Values.antiAffinity "hard" }}affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [` + hostTerm +
			`]}}{{ else if .Values.antiAffinity }}affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: ` +
			`[{weight: 1, podAffinityTerm: ` + hostTerm + `}]}}{{ end }}`,
	}
)

const hostTerm = `{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}`

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomChart(random *rand.Rand) string {
	return fmt.Sprintf(`-- inventory.yaml --
apiVersion: speclint/v1
kind: Inventory
pools: [{name: w, count: %d, allocatable: {cpu: 2, memory: 8Gi}, taints: [%s]}]
-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/values.yaml --
copies: 1
spare: 0
antiAffinity: ""
tolerations: []
resources: {requests: {cpu: 100m}}
budget: {minAvailable: 1}
-- chart/templates/all.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.copies }}
  %s
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      %s
      {{ with .Values.tolerations }}tolerations: {{ toJson . }}{{ end }}
      {{ with .Values.spreads }}topologySpreadConstraints: {{ toJson . }}{{ end }}
      containers: [{name: app, image: "registry.example/web:1", resources: {{ toJson .Values.resources }}}]
{{- if gt (int .Values.copies) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  {{ if .Values.budget.minAvailable }}minAvailable: {{ .Values.budget.minAvailable }}
  {{- else }}maxUnavailable: {{ .Values.budget.maxUnavailable }}{{ end }}
{{- end }}
`, 1+random.IntN(4), pick(random, "", "", "", `"own=yes:NoSchedule"`), pick(random, strategyTemplates...),
		pick(random, affinityTemplates...))
}

func randomValues(random *rand.Rand) string {
	required := "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + hostTerm + "]}}\nantiAffinity: hard\n"
	return fmt.Sprintf("copies: %d # ours\nresources:\n  requests:\n    cpu: %s\n%s%s", 1+random.IntN(4),
		pick(random, "100m", "700m", "1200m"), pick(random, "", required, required),
		pick(random, "", "budget:\n  minAvailable: 100%\n", "budget: {minAvailable: 2}\n"))
}

// TestEveryCheckedFixClearsItsFinding applies each fix that has edits, and lints again under the same comparison.
func TestEveryCheckedFixClearsItsFinding(t *testing.T) {
	t.Parallel()
	applied := map[bool]int{}
	for seed := *firstFixSeed; seed < *firstFixSeed+*fixSeeds; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		r := newRepo(t, randomChart(random))
		renderWith := func(values string) []*manifest.Unit {
			r.write("prod.yaml", values)
			rendered, err := render.Render(t.Context(), []string{"chart"}, render.Options{Dir: r.dir, Values: []string{"prod.yaml"}})
			check(t, err)
			return rendered.Units
		}
		earlier, values := renderWith(randomValues(random)), randomValues(random)
		for _, since := range []*lint.Change{nil, {Units: earlier, Inventory: r.inventory()}} {
			lintWith := func(values string, noFixes bool) []finding.Finding {
				opts := r.options(lint.Options{Since: since, NoFixes: noFixes, Detail: finding.Warning})
				report, err := lint.Lint(t.Context(), renderWith(values), opts)
				check(t, err)
				return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool { return f.Severity == finding.Note })
			}
			before := lintWith(values, false)
			for _, found := range before {
				for _, fix := range found.Fixes {
					if len(fix.Edits) == 0 {
						continue
					}
					applied[since != nil]++
					if wrong := whatIsWrong(found, fix, before, lintWith(applyTo(t, values, fix), true)); wrong != "" {
						t.Errorf("seed %d, since %t: after %q for %s there is %s", seed, since != nil, fix.Description, found.Rule, wrong)
					}
				}
			}
		}
	}
	t.Logf("%d fixes were applied, and %d under a comparison", applied[false], applied[true])
	if applied[false] == 0 || applied[true] == 0 {
		t.Error("the random charts gave no fix to apply")
	}
}

// applyTo makes a fix's edits, all of which must be in the user's values file.
func applyTo(t *testing.T, values string, fix finding.Fix) string {
	t.Helper()
	var edits []yamlfile.Edit
	for _, edit := range fix.Edits {
		if edit.File != "prod.yaml" || !strings.Contains(fix.Description, " in prod.yaml") {
			t.Fatalf("%q edits %s", fix.Description, edit.File)
		}
		edits = append(edits, yamlfile.Edit{Span: yamlfile.Span(edit.Span), Text: edit.Text})
	}
	edited, err := yamlfile.Apply([]byte(values), edits)
	check(t, err)
	return string(edited)
}

// whatIsWrong returns a finding that a fix has left, or one that it has brought about without saying so.
func whatIsWrong(fixed finding.Finding, fix finding.Fix, before, after []finding.Finding) string {
	const howToApply = "without --server-side"
	for _, f := range after {
		if f.Severity == finding.Warning && strings.Contains(f.Message, howToApply) && strings.Contains(fix.Description, howToApply) {
			continue
		}
		same := func(other finding.Finding) bool {
			return other.Rule == f.Rule && fmt.Sprint(other.Object) == fmt.Sprint(f.Object)
		}
		if same(fixed) || !slices.ContainsFunc(before, same) {
			return f.Rule + ": " + f.Message
		}
	}
	return ""
}
