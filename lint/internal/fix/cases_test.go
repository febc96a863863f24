package fix

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/inventory/write"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/render/manifest"
)

const casesDir = "../../../testdata/cases"

// unfixableFile lists the faults that have no fix, such as the loss of the zone that a volume is in.
const unfixableFile = "testdata/no-fix.txt"

var (
	allCases = flag.Bool("all", false, "fix every generated case, and not one in twenty")
	update   = flag.Bool("update", false, "fix every case, and write the faults that have no fix to "+unfixableFile)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// subjectOf reads and simulates a case. It has no policies.
func subjectOf(t *testing.T, c cases.Case) Subject {
	t.Helper()
	w := checker.Input{Objects: must(manifest.Parse("app.yaml", []byte(c.App)))}
	w.Namespaces = slices.Repeat([]string{"default"}, len(w.Objects))
	var err error
	w.Cluster, _, err = inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(c.Inventory)})
	if err != nil {
		t.Fatalf("%s: %v\n%s", c.Name, err, c.Inventory)
	}
	run := w.Admit()
	if err := run.Simulate(t.Context(), scenario.Options{}); err != nil {
		t.Fatal(err)
	}
	return Subject{
		Input: w, Run: run,
		Severity: func(f fault.Fault, _ *scenario.Fault) finding.Severity { return cmp.Or(f.Severity, finding.Error) },
	}
}

// TestEveryFixOfTheCasesWorks writes each fix to the files' text, then reads and simulates them afresh.
func TestEveryFixOfTheCasesWorks(t *testing.T) {
	faults, fixes, withEdits := 0, 0, 0
	var unfixed []string
	listed := strings.Split(string(must(os.ReadFile(unfixableFile))), "\n")
	all := must(cases.Written(casesDir))
	for i, c := range must(cases.Generated(casesDir)) {
		if *allCases || *update || i%20 == 0 {
			all = append(all, c)
		}
	}
	for _, c := range all {
		before := subjectOf(t, c)
		for i, f := range before.Run.Faults {
			if isAdvisory(f.Fault) && f.Scenario == finding.Drain {
				continue
			}
			advice := must(Find(t.Context(), before, []*scenario.Fault{&before.Run.Faults[i]}))[0]
			faults, fixes = faults+1, fixes+len(advice.Fixes)
			name := fmt.Sprintf("%s: %s of %s/%s", c.Name, f.Rule, f.Object.Kind, f.Object.Name)
			if len(advice.Fixes) == 0 {
				unfixed = append(unfixed, name)
			}
			if !*update && slices.Contains(listed, name) != (len(advice.Fixes) == 0) {
				t.Errorf("%s has %d fixes, which %s does not expect; if that is right, run with -update",
					name, len(advice.Fixes), unfixableFile)
			}
			for j, fix := range advice.Fixes {
				withEdits += min(1, len(fix.Edits))
				after := applied(c, fix, advice.edited[j])
				if problem := stillWrong(f.Fault, before.Run, subjectOf(t, after).Run); problem != "" {
					t.Errorf("%s: after %q there is %s\n%s\n%s", c.Name, fix.Description, problem, after.Inventory, after.App)
				}
			}
		}
	}
	t.Logf("%d of %d faults have a fix; %d of the %d fixes are edits", faults-len(unfixed), faults, withEdits, fixes)
	if withEdits*2 < fixes {
		t.Error("want half of the fixes to be edits")
	}
	if *update {
		if err := os.WriteFile(unfixableFile, []byte(strings.Join(unfixed, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// applied returns a case with a fix's edits made, or where it has none, with its edited copy written out.
func applied(c cases.Case, fix finding.Fix, d edited) cases.Case {
	if len(fix.Edits) > 0 {
		var edits []yamlfile.Edit
		for _, edit := range fix.Edits {
			edits = append(edits, yamlfile.Edit{Span: yamlfile.Span(edit.Span), Text: edit.Text})
		}
		c.App = string(must(yamlfile.Apply([]byte(c.App), edits)))
		return c
	}
	c.Inventory, c.App = string(must(write.Inventory(d.cluster))), ""
	// A NodePool is written as it was read.
	for _, raised := range regexp.MustCompile(`limits\.(\w+) from (\w+) to (\w+)`).FindAllStringSubmatch(fix.Description, -1) {
		c.Inventory = regexp.MustCompile(raised[1]+`: "?`+raised[2]+`"?`).ReplaceAllString(c.Inventory, raised[1]+": "+raised[3])
	}
	for _, object := range d.objects {
		if object != nil {
			c.App += "---\n" + object.YAML()
		}
	}
	return c
}

func stillWrong(fixed fault.Fault, before, after *checker.Result) string {
	name := func(f fault.Fault) string { return fmt.Sprintf("%s on %s/%s", f.Rule, f.Object.Kind, f.Object.Name) }
	known := faultsOf(before)
	for _, f := range faultsOf(after) {
		old := slices.ContainsFunc(known, func(was fault.Fault) bool { return name(was) == name(f) && was.Severity.AtLeast(f.Severity) })
		if name(f) == name(fixed) && isAdvisory(f) == isAdvisory(fixed) || f.Severity != finding.Note && !old {
			return name(f) + ": " + f.Message
		}
	}
	return ""
}

func faultsOf(run *checker.Result) []fault.Fault {
	faults := slices.Clone(run.Set.Faults)
	for _, f := range run.Faults {
		faults = append(faults, f.Fault)
	}
	return faults
}
