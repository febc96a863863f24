package report

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

// hostile has something to break out of each format. shown is how a reader should get it.
const (
	hostile = "\"q\" 'a'\r\n::error::x ##[error]y <script>&amp;]]> " +
		"[a](http://h.example) www.h.example @all *b* `c` |d| {0} 100%0A \x1b[31m\u009b\u202e"
	shown = `"q" 'a'\r\n::error::x ##\[error]y <script>&amp;]]> [a](http://h.example) www.h.example @all *b* ` +
		"`c`" + ` |d| {0} 100%0A \x1b[31m\u009b\u202e`

	hostileFile = "a: b,c%é#?.yaml"
)

var policies = sync.OnceValues(func() (*lint.Policies, error) {
	return lint.LoadPolicies(context.Background(), lint.PolicyOptions{Preset: "security"})
})

// runOf returns a run in the directory deploy of a repository.
func runOf(t *testing.T, files map[string]string, findings ...finding.Finding) *Run {
	t.Helper()
	p, err := policies()
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	return &Run{
		Report:   &lint.Report{Version: 1, Findings: append([]finding.Finding{}, findings...)},
		Policies: p, FailOn: finding.Error, Root: root, Dir: filepath.Join(root, "deploy"), Version: "v1.2.3",
		Warn: func(message string) { t.Errorf("unexpected warning: %s", message) },
		ReadFile: func(name string) ([]byte, error) {
			if text, ok := files[name]; ok {
				return []byte(text), nil
			}
			return nil, fs.ErrNotExist
		},
	}
}

// hostileRun has a note and then an error, in which every string that a manifest could supply is hostile.
func hostileRun(t *testing.T) *Run {
	at := manifest.Span{File: hostileFile, Line: 2, Column: 3, EndLine: 3, EndColumn: 2}
	object := finding.Object{Kind: "::error::", Name: hostile}
	run := runOf(t, map[string]string{hostileFile: "a: 1\n::error::é ##[error] \x1b[2J\nb: 2\n"},
		finding.Finding{
			Rule: "own: rule, 1%", Severity: finding.Note, Message: "plain", Span: manifest.Span{File: "dir"}, Fingerprint: "f1",
		},
		finding.Finding{
			Rule: "invalid-manifest", Severity: finding.Error, Message: hostile, Object: &object, Span: at, Label: hostile,
			Details: []string{hostile}, Units: []string{hostile}, Target: hostile, Fingerprint: "f2",
			Related: []finding.Related{{Span: manifest.Span{File: hostile, Line: 1}, Message: hostile}},
			Fixes: []finding.Fix{
				{Description: hostile, Checked: true, Edits: []manifest.Edit{{Span: at, Text: "x\ny"}}},
				{Description: "no edit", Checked: true},
			},
		})
	run.Verbose = true
	run.Units = []*manifest.Unit{{Name: hostile}, {Name: "clean"}}
	run.Workloads = []lint.Workload{{
		Object: object, Unit: hostile, Outcomes: []lint.Outcome{{Scenario: finding.Install, Verdict: finding.Always, Fit: 3, Want: 5}},
	}}
	run.Summary = lint.Summary{
		Errors: 1, Notes: 1, Skipped: []manifest.Skip{{Path: "other"}, {Path: hostile, Reason: hostile, Unchecked: true}},
		Clusters: []lint.Cluster{{Target: hostile}},
	}
	return run
}

func write(t *testing.T, name string, run *Run) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := Formats()[slices.IndexFunc(Formats(), func(f Format) bool { return f.Name == name })].Write(&out, run); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func TestNoFormatSteersATerminalOrARunner(t *testing.T) {
	for _, format := range Formats() {
		commands := 0
		for line := range strings.Lines(string(write(t, format.Name, hostileRun(t)))) {
			line = strings.TrimSpace(line)
			if strings.ContainsFunc(line, term.IsControl) || strings.Contains(line, "##[") {
				t.Errorf("%s: %q", format.Name, line)
			}
			if strings.HasPrefix(line, "::") && !strings.HasPrefix(line, "::: ") {
				commands++
			}
		}
		check(t, format.Name+": workflow commands", commands, map[string]int{"github": 2}[format.Name])
	}
}
