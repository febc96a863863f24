package lint_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// An apiCase is a set of objects, with what kube-apiserver 1.34.3 said of one of them. testdata/cases/README.md has the keys.
type apiCase struct {
	Name, Subject, Said string
	Before, Objects     []json.RawMessage
	Refused             bool
}

func unitOfDocuments(t *testing.T, documents []json.RawMessage) []*manifest.Unit {
	t.Helper()
	var text []byte
	for _, document := range documents {
		text = slices.Concat(text, []byte("---\n"), document, []byte("\n"))
	}
	objects, err := manifest.Parse("app.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	return []*manifest.Unit{{Name: "app.yaml", Kind: manifest.Manifests, Objects: objects, Files: []string{"app.yaml"}}}
}

func TestRefusalsAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()
	dir := filepath.Join("..", "testdata", "cases", "api")
	lines, err := os.ReadFile(filepath.Join(dir, "cases.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	opts := lint.Options{NoFixes: true, ReadFile: func(string) ([]byte, error) { return nil, nil }}
	opts.Inventory, err = lint.ReadInventory(t.Context(), []string{"inventory.yaml"}, lint.InventoryOptions{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]lint.RuleSetting{
		"invalid-manifest": {}, "immutable-field": {}, "admission-denied": {}, "removed-api": {}, "field-too-new": {}, "missing-volume": {},
	}
	opts.Policies, err = lint.LoadPolicies(t.Context(), lint.PolicyOptions{Preset: "none", Rules: rules})
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		var c apiCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Name, func(t *testing.T) {
			opts := opts
			if c.Before != nil {
				opts.Since = &lint.Change{Units: unitOfDocuments(t, c.Before), Inventory: opts.Inventory}
			}
			report, err := lint.Lint(t.Context(), unitOfDocuments(t, c.Objects), opts)
			if err != nil {
				t.Fatal(err)
			}
			c.check(t, slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
				_, refusal := rules[f.Rule]
				return !refusal || f.Severity == finding.Note
			}))
		})
	}
}

func (c apiCase) check(t *testing.T, refusals []finding.Finding) {
	t.Helper()
	if !c.Refused {
		for _, f := range refusals {
			t.Errorf("the server accepts it, but: %s", f.Message)
		}
		return
	}
	// Helm and Argo CD apply an object with an unknown field, so a warning is enough there.
	least := finding.Error
	if strings.Contains(c.Said, "unknown field") {
		least = finding.Warning
	}
	kind, _, _ := strings.Cut(c.Subject, "/")
	if !slices.ContainsFunc(refusals, func(f finding.Finding) bool { return f.Severity.AtLeast(least) && f.Object.Kind == kind }) {
		t.Errorf("missed: %s", c.Said)
	}
}
