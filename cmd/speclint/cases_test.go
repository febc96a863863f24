package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/internal/cases"
)

// An expectation is the known fate of a case. testdata/cases/README.md describes it.
type expectation struct {
	Findings []brief
	Absent   []absence
	Placed   map[string][]int
}

// An absence is a finding that must not be reported. A case may give just its rule.
type absence struct{ brief }

func (a *absence) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &a.Rule) == nil {
		return nil
	}
	return json.Unmarshal(data, &a.brief)
}

// A brief has the fields of a finding that a case can name.
type brief struct {
	Rule, Object, Certainty string
	Fit, Want               *int
}

func (b brief) String() string {
	text, _ := json.Marshal(b)
	return string(text)
}

// covers reports whether got has every field that b has.
func (b brief) covers(got brief) bool {
	sameText := func(want, got string) bool { return want == "" || want == got }
	sameNumber := func(want, got *int) bool { return want == nil || got != nil && *want == *got }
	return b.Rule == got.Rule && sameText(b.Object, got.Object) && sameText(b.Certainty, got.Certainty) &&
		sameNumber(b.Fit, got.Fit) && sameNumber(b.Want, got.Want)
}

func TestCases(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(repository, "testdata", "cases")
	for _, read := range []func(string) ([]cases.Case, error){cases.Written, cases.Generated, cases.Karpenter} {
		all, err := read(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range all {
			t.Run(c.Name, func(t *testing.T) {
				t.Parallel()
				var expect expectation
				if err := yaml.Unmarshal([]byte(c.Expect), &expect); err != nil {
					t.Fatal(err)
				}
				expect.judge(t, lintCase(t, c))
			})
		}
	}
}

// lintCase returns the case's findings, as a script would read them: by the names in the JSON, and not through lint's types.
func lintCase(t *testing.T, c cases.Case) (found []brief) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "inventory.yaml"), []byte(c.Inventory))
	writeFile(t, filepath.Join(dir, "app.yaml"), []byte(c.App))
	var stdout, stderr bytes.Buffer
	// Fixes would take most of the time, and package lint tests them on the same cases.
	status := call(dir, nil, &stdout, &stderr, "--format", "json", "--no-fixes", "-i", "inventory.yaml", "app.yaml")
	var report struct {
		Findings []struct {
			Rule, Severity, Certainty string
			Object                    struct{ Kind, Name string }
			Fit, Want                 *int
		}
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatalf("exit status %d and no report: %s", status, &stderr)
	}
	want := exitOK
	for _, f := range report.Findings {
		found = append(found, brief{f.Rule, f.Object.Kind + "/" + f.Object.Name, f.Certainty, f.Fit, f.Want})
		if f.Severity == "error" {
			want = exitFindings
		}
	}
	if status != want {
		t.Errorf("exit status %d does not agree with the findings", status)
	}
	return found
}

func (e expectation) judge(t *testing.T, found []brief) {
	for _, want := range e.Findings {
		if !slices.ContainsFunc(found, want.covers) {
			t.Errorf("wanted %v among %v", want, found)
		}
	}
	for _, got := range found {
		if slices.ContainsFunc(e.Absent, func(a absence) bool { return a.covers(got) }) || got.Rule == "internal-error" {
			t.Errorf("did not want %v", got)
		}
		reachable := e.Placed[got.Object]
		if got.Rule == "unschedulable" && got.Fit != nil && len(reachable) > 0 && !slices.Contains(reachable, *got.Fit) {
			t.Errorf("%v: the scheduler can only end with %v", got, reachable)
		}
	}
}
