//go:build bench && unix

package bench_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"text/tabwriter"
	"time"
)

var phalanxFlag = flag.String("phalanx", "", "a checkout of lsst-sqre/phalanx, to change one environment of in place of generated ones")

// environments writes a repository in which a root chart makes an Argo CD Application of each chart, once for each environment.
func (in inputs) environments(environments, releases int) string {
	dir := fmt.Sprintf("environments-%d-%d", environments, releases)
	inputs{in.t, filepath.Join(in.dir, dir), in.manifests}.charts(releases)
	in.write(dir+"/.git/HEAD", []byte("ref: refs/heads/main\n")) // Applications name their paths from the repository's root
	in.write(dir+"/root/Chart.yaml", []byte("apiVersion: v2\nname: root\nversion: 1.0.0\n"))
	in.write(dir+"/root/values.yaml", fmt.Appendf(nil, "name: none\nreleases: %d\n", releases))
	in.write(dir+"/root/templates/applications.yaml", must(os.ReadFile("testdata/applications.tmpl")))
	for e := range environments {
		in.write(fmt.Sprintf("%s/root/values-env%d.yaml", dir, e), fmt.Appendf(nil, "name: env%d\n", e))
		for r := range releases {
			in.write(fmt.Sprintf("%s/charts-%d/service%d/values-env%d.yaml", dir, releases, r, e), []byte("replicaCount: 2\n"))
		}
	}
	return filepath.Join(in.dir, dir)
}

// oneEnvironment is the name by which -rows chooses TestOneChangedEnvironment.
const oneEnvironment = "one-environment"

// TestOneChangedEnvironment raises the replicas in one environment's values file. The hook and --since must check only that
// environment, and report that line. It prints their cost beside a whole run's.
func TestOneChangedEnvironment(t *testing.T) {
	if !regexp.MustCompile(*rowsFlag).MatchString(oneEnvironment) {
		t.Skip("-rows leaves it out")
	}
	in := newInputs(t, oneEnvironment)
	dir, file, environment := filepath.Join(in.dir, "phalanx"), "applications/squareone/values-idfprod.yaml", "idfprod"
	if *phalanxFlag != "" {
		git(t, ".", "clone", "-q", fromRoot(*phalanxFlag), dir)
	} else {
		releases := scaled(20)
		dir, file, environment = in.environments(24, releases), fmt.Sprintf("charts-%d/service0/values-env1.yaml", releases), "env1"
		git(t, dir, "init", "-q")
		git(t, dir, "add", "-A")
		git(t, dir, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "start")
	}
	values := must(os.ReadFile(filepath.Join(dir, file)))
	at := regexp.MustCompile(`(?m)^replicaCount: \d+`).FindIndex(values)
	line := 1 + bytes.Count(values[:at[0]], []byte("\n"))
	raised := slices.Concat(values[:at[0]], []byte("replicaCount: 50000"), values[at[1]:])
	if err := os.WriteFile(filepath.Join(dir, file), raised, 0o644); err != nil {
		t.Fatal(err)
	}

	inventory := in.inventory(30, 1)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\ncommand\tenvironments\tCPU time\tmemory\tCPU ratio\ttarget")
	var whole time.Duration
	for i, args := range [][]string{{"."}, {"--changed", file}, {"--since", "HEAD"}} {
		c := speclint(args[0], slices.Concat(args[1:], []string{"-i", inventory})...)
		c.dir = dir
		checked := c.checkReport(t, file, line)
		cpu, memory := c.cost(t)
		verdict := judge("MiB", float64(memory>>20), 1024)
		if i == 0 {
			whole = cpu
		} else {
			verdict = judge("CPU", float64(cpu)/float64(whole), 1.0/5)
			if !slices.Equal(checked, []string{environment}) {
				t.Errorf("%q checked %q, and not only %s", args, checked, environment)
			}
		}
		if *phalanxFlag == "" {
			verdict = "the targets are for -phalanx; here, starting up and the search for a fix are most of the cost"
		}
		fmt.Fprintf(table, "%s\t%d\t%.2f s\t%d MiB\t%.3f\t%s\n",
			args[0], len(checked), cpu.Seconds(), memory>>20, float64(cpu)/float64(whole), verdict)
	}
	table.Flush()
}

func git(t *testing.T, dir string, args ...string) {
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %q: %v: %s", args, err, output)
	}
}

// checkReport fails the test unless the command reports an error on a line. It returns the environments that were checked.
func (c command) checkReport(t *testing.T, file string, line int) (environments []string) {
	output := filepath.Join(t.TempDir(), "report.json")
	c.run(t, nil, "--format", "json="+output)
	type finding struct {
		Severity, Path string
		Line           int
	}
	var report struct {
		Findings []finding
		Summary  struct{ Environments []struct{ Name string } }
	}
	if err := json.Unmarshal(must(os.ReadFile(output)), &report); err != nil {
		t.Fatal(err)
	}
	if !slices.Contains(report.Findings, finding{"error", file, line}) {
		t.Errorf("%q reports no error at %s:%d", c.args, file, line)
	}
	for _, environment := range report.Summary.Environments {
		environments = append(environments, environment.Name)
	}
	return environments
}

// cost returns the median CPU time of the command, and its highest peak of memory.
func (c command) cost(t *testing.T) (cpu time.Duration, memory int64) {
	var times []time.Duration
	for range max(1, *runsFlag) {
		used := c.run(t, nil)
		times, memory = append(times, used.cpu), max(memory, used.memory)
	}
	slices.Sort(times)
	return times[len(times)/2], memory
}
