//go:build linux && !race

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// lintWithin2GiB runs speclint in a process whose address space is capped, and returns what it printed and its status.
func lintWithin2GiB(t *testing.T, dir string, args ...string) (string, int) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh",
		append([]string{"-c", `ulimit -v 2097152 && exec speclint lint "$@"`, "sh"}, args...)...)
	command.Dir = dir
	// In a build with cgo, the C library would reserve most of the address space for arenas that nothing uses.
	command.Env = append(os.Environ(), "MALLOC_ARENA_MAX=1")
	output, err := command.CombinedOutput()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const twoConfigMaps = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: " +
	"{name: b}}\n"

func TestPolicyThatAllocatesWithoutBoundIsStopped(t *testing.T) {
	doubled := `s0 := "0123456789"`
	for i := range 40 {
		doubled += fmt.Sprintf("\ns%d := concat(\"\", [s%d, s%[2]d])", i+1, i)
	}
	for name, body := range map[string]string{
		"many values":           "n := numbers.range(1, 9999)\n" + `count([sprintf("%09999d", [i + j]) | i := n[_]; j := n[_]]) > 0`,
		"a string that doubles": doubled + "\ncount(s40) > 0",
	} {
		t.Run(name, func(t *testing.T) {
			policy := "package main\ndeny_greedy contains \"never\" if {\n" + body + "\n}\ndeny contains \"still checked\""
			output, status := lintWithin2GiB(t, writeFiles(t, map[string]string{"app.yaml": twoConfigMaps, "p.rego": policy}), "app.yaml",
				"-p", "p.rego")
			const want = "error[policy-failed]: ConfigMap/a: rule conftest/main/deny_greedy could not be run: it took more than 32 MiB"
			if status != 1 || !strings.Contains(output, want) || !strings.Contains(output, "ConfigMap/b: still checked") {
				t.Errorf("status %d:\n%.2000s", status, output)
			}
		})
	}
}

func TestHugeBaselineIsRefused(t *testing.T) {
	dir := writeFiles(t, map[string]string{"app.yaml": twoConfigMaps, "baseline.json": `{"version": 1, "findings": [`})
	if err := os.Truncate(filepath.Join(dir, "baseline.json"), 5<<30); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"--baseline", "baseline.json"}, {"--baseline", "baseline.json", "--write-baseline"}} {
		output, status := lintWithin2GiB(t, dir, append(args, "app.yaml")...)
		if status != 2 || !strings.Contains(output, "baseline.json: a baseline may have at most 128 MiB") {
			t.Errorf("%v: status %d:\n%.2000s", args, status, output)
		}
	}
}

func TestHugeDocumentIsRefused(t *testing.T) {
	const header = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	for name, text := range map[string]string{
		"block.yaml": header + "x:\n" + strings.Repeat("- a\n", 3_750_000),
		"flow.yaml":  header + "x: [" + strings.Repeat("{},", 5_000_000) + "a]\n",
		"line.json":  `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"x": [` + strings.Repeat("1,", 7_500_000) + "1]}}",
	} {
		output, status := lintWithin2GiB(t, writeFiles(t, map[string]string{name: text}), name)
		if status != 1 || !strings.Contains(output, "the document has more than the limit of 1000000 nodes\n") {
			t.Errorf("%s: status %d:\n%.2000s", name, status, output)
		}
	}
}
