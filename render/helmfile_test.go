package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

const smallChart = "-- chart/Chart.yaml --\n@Chart small\n-- chart/templates/map.yaml --\n@ConfigMap {{ .Release.Name }}\n"

func TestHelmfileThatMultipliesIsStopped(t *testing.T) {
	var doubling strings.Builder
	for level := range 30 {
		fmt.Fprintf(&doubling, "-- sub/%d.yaml --\nhelmfiles: [%d.yaml, %[2]d.yaml]\n", level, level+1)
	}
	var inheriting strings.Builder
	for level := range 30 {
		fmt.Fprintf(&inheriting, "  t%d: {inherit: [{template: t%d}, {template: t%[2]d}]}\n", level, level+1)
	}
	for name, test := range map[string]struct{ files, want string }{
		"helmfiles that each list the next twice": {
			"-- helmfile.yaml --\nhelmfiles: [sub/0.yaml]\n" + doubling.String() + "-- sub/30.yaml --\n{}\n",
			"more than the limit of 5000 times",
		},
		"templates that each inherit the next twice": {
			"-- helmfile.yaml --\ntemplates:\n" + inheriting.String() + "  t30: {}\nreleases: [{name: a, inherit: [{template: t0}]}]\n",
			"more than the limit of 200 templates",
		},
		"environments made by a loop": {
			"-- helmfile.yaml --\nreleases: []\nenvironments:\n{{- range until 501 }}\n  e{{ . }}: {}\n{{- end }}\n",
			"it declares 501 environments, and the limit is 500",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := layout(t, test.files+smallChart+"-- other/helmfile.yaml --\nreleases: [{name: other, chart: ../chart}]\n")
			got := describe(mustRender(t, render.Options{Dir: root}, "."))
			if !strings.Contains(got, test.want) || !strings.Contains(got, "(Release/other in other/helmfile.yaml): other") {
				t.Errorf("want %q, and the other helmfile's release, in\n%.2000s", test.want, got)
			}
		})
	}
}

func TestOptionalValuesOutsideTheRepositoryAreAnAssumption(t *testing.T) {
	root := layout(t, smallChart+`-- helmfile.yaml --
releases:
- {name: optional, chart: ./chart, missingFileHandler: Warn, values: [../outside.yaml]}
- {name: required, chart: ./chart, values: [../outside.yaml]}
`)
	if err := os.WriteFile(filepath.Join(root, "..", "outside.yaml"), []byte("not: [yaml"), 0o644); err != nil {
		t.Fatal(err)
	}
	result := mustRender(t, render.Options{Dir: root}, "helmfile.yaml")
	for _, release := range result.Environments[0].Releases {
		if release.Checked != (release.Name == "Release/optional") {
			t.Errorf("%s has Checked %t", release.Name, release.Checked)
		}
	}
	assumes := func(unit *manifest.Unit) bool {
		return strings.Contains(strings.Join(unit.Assumes, ""), "../outside.yaml")
	}
	if len(result.Units) != 2 || !assumes(result.Units[0]) || !result.Units[0].Incomplete {
		t.Errorf("the optional file is not assumed in\n%s", describe(result))
	}
}

// FuzzHelmfile holds that no helmfile crashes the reader.
func FuzzHelmfile(f *testing.F) {
	for _, seed := range []string{
		"releases: [{name: a, chart: ./chart, values: [{a: 1}], set: [{name: a, value: b}]}]",
		"environments: {a: {values: [{b: {enabled: true}}]}}\n---\nreleases: [{name: a, chart: ./chart, condition: b.enabled}]",
		"releases:\n- name: {{ env \"A\" | default \"a\" }}\n  chart: ./chart\n  jsonPatches: [{patch: []}]",
		"bases: [helmfile.yaml]\nhelmfiles: [{path: '*.yaml', values: [[]], inherits: [templates]}]\nreleases: [[], 1, {}]",
		"templates: {a: 1}\nenvironments: []\ndefaultInherit: a\nreleases: [{name: a, chart: ., labels: [], values: [null, 1]}]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		root := layout(t, smallChart)
		if err := os.WriteFile(filepath.Join(root, "helmfile.yaml"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		for _, unit := range mustRender(t, render.Options{Dir: root}, ".").Units {
			isCrash := func(problem manifest.Problem) bool { return strings.Contains(problem.Message, "speclint crashed") }
			if slices.ContainsFunc(unit.Problems, isCrash) {
				t.Error(unit.Problems)
			}
		}
	})
}
