package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// A reproRun is one call of speclint and what it must report. testdata/repros/README.md describes the keys.
type reproRun struct {
	Args               string
	Exit               *int
	Findings, Absent   []findingPattern
	Holds              []string
	NotHolds           []string `json:"not-holds"`
	Unchecked          []string
	Changed, Unchanged []string
}

type findingPattern struct {
	Rule, At, Mentions           oneOrMore        `json:",omitempty"`
	Level, Severity              finding.Severity `json:",omitempty"`
	Certainty                    finding.Verdict  `json:",omitempty"`
	Object, Namespace, Says, Fix string           `json:",omitempty"`
	Fit, Want                    *int             `json:",omitempty"`
}

// oneOrMore is a string, or a list of alternatives.
type oneOrMore []string

func (list *oneOrMore) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(list))
}

// A reproReport has the parts of the JSON report that a repro can name.
type reproReport struct {
	Findings  []finding.Finding
	Workloads []struct {
		Object   finding.Object
		Outcomes []struct {
			Scenario, Verdict string
			Assumes           []string
		}
	}
	Summary struct{ Skipped []manifest.Skip }
}

func TestRepros(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(repository, "testdata", "repros", "*", "*", "expect.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no repros were found: %v", err)
	}
	for _, file := range files {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(filepath.Dir(dir))+"/"+filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			var expect struct {
				About string
				Runs  []reproRun
			}
			if err := yaml.UnmarshalStrict(readFile(t, file), &expect); err != nil || len(expect.Runs) == 0 {
				t.Fatalf("%s has no runs: %v", file, err)
			}
			for _, run := range expect.Runs {
				run.check(t, layOutRepro(t, dir))
			}
		})
	}
}

// layOutRepro commits a repro's files with before/ laid over them, then puts after/ in the place of before/.
func layOutRepro(t *testing.T, repro string) string {
	root := t.TempDir()
	copyFiles := func(from string) (copied []string) {
		err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case from == repro && (name == "before" || name == "after"):
				return fs.SkipDir
			case !entry.IsDir() && (from != repro || name != "expect.yaml"):
				copied = append(copied, filepath.Join(root, name))
				writeFile(t, filepath.Join(root, name), readFile(t, from, name))
			}
			return nil
		})
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
		return copied
	}
	copyFiles(repro)
	before := copyFiles(filepath.Join(repro, "before"))
	for _, step := range []string{"init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm before --allow-empty"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(step)...)
		git.Dir = root
		if output, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", step, err, output)
		}
	}
	for _, file := range before {
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
	}
	copyFiles(filepath.Join(repro, "after"))
	return root
}

func (run reproRun) check(t *testing.T, root string) {
	earlier := map[string][]byte{}
	for _, file := range slices.Concat(run.Changed, run.Unchanged) {
		earlier[file] = readFile(t, root, file)
	}
	var stdout, stderr bytes.Buffer
	status := call(root, nil, &stdout, &stderr, strings.Fields("lint --format json "+run.Args)...)
	var report reproReport
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatalf("`%s`: exit status %d and no report: %s", run.Args, status, &stderr)
	}
	if run.Exit != nil && status != *run.Exit {
		t.Errorf("`%s`: exit status %d, want %d", run.Args, status, *run.Exit)
	}
	run.checkFindings(t, root, report.Findings)
	run.checkCoverage(t, report)
	for file, content := range earlier {
		if same := bytes.Equal(readFile(t, root, file), content); same != slices.Contains(run.Unchanged, file) {
			t.Errorf("`%s`: whether %s is unchanged is %t", run.Args, file, same)
		}
	}
}

func (run reproRun) checkFindings(t *testing.T, root string, findings []finding.Finding) {
	for _, pattern := range run.Findings {
		if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return pattern.matches(t, root, f) }) {
			wanted, _ := json.Marshal(pattern)
			t.Errorf("`%s`: no finding matches %s", run.Args, wanted)
		}
	}
	for _, pattern := range run.Absent {
		if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return pattern.matches(t, root, f) }); i >= 0 {
			t.Errorf("`%s`: did not want %s[%s] %s", run.Args, findings[i].Severity, findings[i].Rule, findings[i].Message)
		}
	}
}

// checkCoverage checks which scenarios hold with no assumption, and what is listed as unchecked.
func (run reproRun) checkCoverage(t *testing.T, report reproReport) {
	var holding, unchecked []string
	for _, w := range report.Workloads {
		for _, outcome := range w.Outcomes {
			if outcome.Verdict == "holds" && len(outcome.Assumes) == 0 {
				holding = append(holding, w.Object.Kind+"/"+w.Object.Name+" "+outcome.Scenario)
			}
		}
	}
	for _, skip := range report.Summary.Skipped {
		if skip.Unchecked {
			unchecked = append(unchecked, skip.Path)
		}
	}
	expect := func(patterns, names []string, want bool, what string) {
		for _, pattern := range patterns {
			if slices.ContainsFunc(names, func(name string) bool { return matchesGlob(pattern, name) }) != want {
				t.Errorf("`%s`: want %s %s, among %q", run.Args, pattern, what, names)
			}
		}
	}
	expect(run.Holds, holding, true, "to hold")
	expect(run.NotHolds, holding, false, "not to hold")
	expect(run.Unchecked, unchecked, true, "to be unchecked")
}

// matchesGlob lets * match a slash too.
func matchesGlob(pattern, name string) bool {
	return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*") + "$").MatchString(name)
}

func (p findingPattern) matches(t *testing.T, root string, f finding.Finding) bool {
	var object finding.Object
	if f.Object != nil {
		object = *f.Object
	}
	// The repros' expressions look ahead, which package regexp cannot.
	says := func(expression, text string) bool {
		found, err := regexp2.MustCompile(expression, regexp2.None).MatchString(text)
		return found && err == nil
	}
	sameNumber := func(want, got *int) bool { return want == nil || got != nil && *want == *got }
	isMentioned := func(r finding.Related) bool { return p.Mentions.has(t, root, r.Span) }
	return (p.Rule == nil || slices.Contains(p.Rule, f.Rule)) &&
		(p.Level == "" || f.Severity.AtLeast(p.Level)) &&
		(p.Severity == "" || p.Severity == f.Severity) &&
		(p.Certainty == "" || p.Certainty == f.Certainty) &&
		(p.Object == "" || matchesGlob(p.Object, object.Kind+"/"+object.Name)) &&
		(p.Namespace == "" || p.Namespace == object.Namespace) &&
		sameNumber(p.Fit, f.Fit) && sameNumber(p.Want, f.Want) && says(p.Says, f.Message) &&
		(p.Fix == "" || slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return says(p.Fix, fix.Description) })) &&
		(p.At == nil || p.At.has(t, root, f.Span)) &&
		(p.Mentions == nil || p.Mentions.has(t, root, f.Span) || slices.ContainsFunc(f.Related, isMentioned))
}

// has reports whether a span is at one of the places, each written as "FILE" or "FILE: TEXT".
func (list *oneOrMore) has(t *testing.T, root string, span manifest.Span) bool {
	return slices.ContainsFunc(*list, func(place string) bool {
		file, text, _ := strings.Cut(place, ": ")
		if span.File != file || text == "" {
			return span.File == file
		}
		lines := strings.Split(string(readFile(t, root, file)), "\n")
		return strings.Contains(lines[max(span.Line, 1)-1], text)
	})
}
