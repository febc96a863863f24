package rules_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
)

// withoutExamples are the rules that no manifest alone can bring about. The packages that report them test them.
var withoutExamples = []string{"internal-error", "policy-failed", "policy-not-run", "undecided"}

func allRules(t *testing.T) *lint.Policies {
	t.Helper()
	policies, err := lint.LoadPolicies(t.Context(), lint.PolicyOptions{Preset: "all"})
	if err != nil {
		t.Fatal(err)
	}
	return policies
}

// Each rule's bad example must get exactly the findings that it marks with "# want", and its good one none.
func TestExamples(t *testing.T) {
	policies := allRules(t)
	byDefault := map[string]bool{}
	for _, rule := range policies.Rules() {
		byDefault[rule.ID] = rule.Preset == "recommended" || rule.Preset == "none"
	}
	for _, rule := range policies.Rules() {
		if slices.Contains(withoutExamples, rule.ID) {
			continue
		}
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()
			wants := readWants(t, rule.ID)
			for _, f := range lintExample(t, policies, rule.ID, "bad") {
				i := slices.IndexFunc(wants, func(w want) bool { return w.metBy(f) })
				switch {
				case f.Rule != rule.ID:
				case i < 0:
					t.Errorf("%s:%d: not wanted: %s", f.File, f.Line, f.Message)
				default:
					wants = slices.Delete(wants, i, i+1)
				}
			}
			for _, w := range wants {
				t.Errorf("%s:%d: no finding says %q", w.file, w.line, w.text)
			}
			for _, f := range lintExample(t, policies, rule.ID, "good") {
				if f.Rule == rule.ID || byDefault[f.Rule] && f.Severity.AtLeast(finding.Warning) {
					t.Errorf("%s:%d: the good example has %s: %s", f.File, f.Line, f.Rule, f.Message)
				}
			}
		})
	}
}

// lintExample lints NAME.yaml or the directory NAME, with NAME.values.yaml and an inventory if the folder has them.
// The inventory is NAME.inventory.yaml for a rule that is about inventories, and else inventory.yaml.
// before.yaml is what the cluster already runs.
func lintExample(t *testing.T, policies *lint.Policies, folder, name string) []finding.Finding {
	t.Helper()
	existing := func(names ...string) []string {
		return slices.DeleteFunc(names, func(name string) bool {
			_, err := os.Stat(filepath.Join(folder, name))
			return err != nil
		})
	}
	paths := existing(name, name+".yaml")
	if len(paths) == 0 {
		t.Fatalf("rules/%s has neither %s.yaml nor %s/", folder, name, name)
	}
	rendered, err := render.Render(t.Context(), paths, render.Options{Dir: folder, Values: existing(name + ".values.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	opts := lint.Options{
		Policies: policies, Skipped: rendered.Skipped, Strict: folder == "not-checked", NoFixes: true,
		ReadFile: func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(folder, name)) },
	}
	if files := existing("inventory.yaml", name+".inventory.yaml"); len(files) > 0 {
		if opts.Inventory, err = lint.ReadInventory(t.Context(), files, lint.InventoryOptions{Dir: folder}); err != nil {
			t.Fatal(err)
		}
	}
	if paths := existing("before.yaml"); len(paths) > 0 {
		before, err := render.Render(t.Context(), paths, render.Options{Dir: folder})
		if err != nil {
			t.Fatal(err)
		}
		before.Units[0].Name = rendered.Units[0].Name
		opts.Deployed = &lint.Change{Units: before.Units}
	}
	report, err := lint.Lint(t.Context(), rendered.Units, opts)
	if err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

// A want is a part of the message of a finding whose primary location is on the line.
type want struct {
	file string
	line int
	text string
}

func (w want) metBy(f finding.Finding) bool {
	return f.File == w.file && f.Line == w.line && strings.Contains(f.Message, w.text)
}

var wantComment = regexp.MustCompile(`# want ("(?:[^"\\]|\\.)*")`)

func readWants(t *testing.T, folder string) []want {
	t.Helper()
	var wants []want
	fsys := os.DirFS(folder)
	err := fs.WalkDir(fsys, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file == "README.md" {
			return err
		}
		data, err := fs.ReadFile(fsys, file)
		for i, line := range strings.Split(string(data), "\n") {
			for _, match := range wantComment.FindAllStringSubmatch(line, -1) {
				text, err := strconv.Unquote(match[1])
				if err != nil {
					t.Fatalf("%s:%d: %v", file, i+1, err)
				}
				wants = append(wants, want{file, i + 1, text})
			}
		}
		return err
	})
	if err != nil || len(wants) == 0 {
		t.Fatalf(`found %d lines marked with # want "TEXT" in rules/%s: %v`, len(wants), folder, err)
	}
	return wants
}
