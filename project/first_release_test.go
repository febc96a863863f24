package project_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/project"
)

// testdata/first-release is a repository as the first release left it: that release accepted its .speclint.yaml, folded its
// inventory.yaml from a kubectl dump, and wrote its baseline.json. Never write those files again.
func lintFirstRelease(t *testing.T, opts project.Options, edit func(dir string)) *lint.Report {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/first-release")); err != nil {
		t.Fatal(err)
	}
	edit(dir)
	p, err := project.Open(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Lint(t.Context(), project.LintOptions{NoFixes: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Report
}

func TestFirstReleaseFilesKeepTheirMeaning(t *testing.T) {
	for name, follow := range map[string]bool{"with environments": true, "without environments": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report := lintFirstRelease(t, project.Options{Environments: &follow}, func(string) {})
			if stale := report.Summary.StaleBaseline; stale != 0 {
				t.Errorf("%d entries of the baseline no longer match", stale)
			}
			// plain/ is full of mistakes, and a later release may find more of them.
			for _, f := range report.Findings {
				if filepath.Dir(f.File) != "plain" {
					t.Errorf("%s: %s[%s] is not in the baseline: %s", f.File, f.Severity, f.Rule, f.Message)
				}
			}
			for _, cluster := range report.Summary.Clusters {
				if want := (lint.Cluster{Target: cluster.Target, Nodes: 3, Zones: 2, Kubernetes: "1.33"}); cluster != want {
					t.Errorf("the inventory reads as %+v", cluster)
				}
			}
			if found := len(report.Summary.Environments) > 0; found != follow {
				t.Errorf("the environments are %+v", report.Summary.Environments)
			}
		})
	}
}

func TestFirstReleaseBaselineHidesNothingNew(t *testing.T) {
	t.Parallel()
	report := lintFirstRelease(t, project.Options{}, func(dir string) {
		const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: badger}
spec:
  destination: {name: north, namespace: badgers}
  source: {repoURL: "https://git.example.com/platform.git", path: charts/tool, helm: {valuesObject: {cpu: 64}}}
`
		if err := os.WriteFile(filepath.Join(dir, "apps", "badger.yaml"), []byte(application), 0o600); err != nil {
			t.Fatal(err)
		}
	})
	for _, f := range report.Findings {
		if f.Rule == "unschedulable" && f.Object.Name == "badger-web" {
			return
		}
	}
	t.Errorf("the release that no longer fits is not among %+v", report.Findings)
}

func TestFirstReleaseBaselineFollowsARenamedObject(t *testing.T) {
	t.Parallel()
	report := lintFirstRelease(t, project.Options{}, func(dir string) {
		appendTo(t, filepath.Join(dir, "clusters", "prod", "stoat.yaml"), "  namePrefix: prod-\n")
		// This one is new, though its name holds the other's.
		appendTo(t, filepath.Join(dir, "workloads", "stoat", "deployment.yaml"), `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stoat-admin}
spec:
  selector: {matchLabels: {app: admin}}
  template:
    metadata: {labels: {app: admin}}
    spec: {containers: [{name: app, image: "admin:1", securityContext: {privileged: true}}]}
`)
	})
	var privileged []string
	for _, f := range report.Findings {
		if f.Rule == "privileged-container" {
			privileged = append(privileged, f.Object.Name)
		}
	}
	if len(privileged) != 1 || privileged[0] != "prod-stoat-admin" {
		t.Errorf("privileged containers are reported in %q", privileged)
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append(data, text...), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
