//go:build bench && unix

package bench_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

// A command is a program as its users run it.
type command struct {
	label string
	args  []string
	// dir is where it runs, and needs lists the programs that must be on PATH.
	dir   string
	needs []string
	// counting is added to args for the run that is not timed, in whose output finding then matches once for each.
	counting []string
	finding  *regexp.Regexp
	// finished matches what it prints at its end. Peers exit with 1 both for findings and when they cannot run.
	finished *regexp.Regexp
}

func speclint(path string, args ...string) command {
	return command{
		label: "speclint", args: append([]string{must(filepath.Abs(*binaryFlag)), "lint", path}, args...), dir: filepath.Dir(path),
		counting: []string{"--format", "json"}, finding: regexp.MustCompile(`"rule": ?"`), finished: regexp.MustCompile(`"summary"`),
	}
}

func kubeLinter(path string) command {
	return command{
		label: "kube-linter", args: []string{"kube-linter", "lint", path}, dir: filepath.Dir(path), needs: []string{"kube-linter"},
		finding: regexp.MustCompile(`\(check: `), finished: regexp.MustCompile(`found \d+ lint errors|No lint errors found`),
	}
}

func conftest(path, policy string) command {
	return command{
		label: "conftest", args: []string{"conftest", "test", "--no-color", "-p", policy, path}, dir: filepath.Dir(path),
		needs:   []string{"conftest"},
		finding: regexp.MustCompile(`^FAIL - `), finished: regexp.MustCompile(`^\d+ tests?, `),
	}
}

// helmToConftest renders each chart in turn and gives all to one conftest, which is that pair's quickest way.
func helmToConftest(charts, policy string) command {
	const script = `for chart in "$1"/*/; do helm template "$chart"; done | conftest test --no-color -p "$2" -`
	c := conftest(charts, policy)
	c.label, c.args, c.needs = "helm template | conftest", []string{"sh", "-c", script, "sh", charts, policy}, []string{"helm", "conftest"}
	return c
}

type result struct {
	label string
	// missing is the program for want of which the command was not run.
	missing             string
	findings, undecided int
	time                time.Duration
	memory              int64
}

// measure runs the commands in turn, several times over, so that a change in the machine's load falls on all alike.
func measure(t *testing.T, commands []command) []result {
	results, times := make([]result, len(commands)), make([][]time.Duration, len(commands))
	for i, c := range commands {
		results[i] = c.warmUp(t)
	}
	for range max(1, *runsFlag) {
		for i, c := range commands {
			if results[i].missing == "" {
				used := c.run(t, nil)
				times[i] = append(times[i], used.elapsed)
				slices.Sort(times[i])
				results[i].time, results[i].memory = times[i][len(times[i])/2], max(results[i].memory, used.memory)
			}
		}
	}
	return results
}

// warmUp fills the file cache, checks that the command does its work, and counts what it finds.
func (c command) warmUp(t *testing.T) result {
	r := result{label: c.label}
	for _, program := range c.needs {
		if _, err := exec.LookPath(program); err != nil {
			r.missing = program
			return r
		}
	}
	output := must(os.Create(filepath.Join(t.TempDir(), "output")))
	defer output.Close()
	c.run(t, output, c.counting...)
	must(output.Seek(0, 0))
	undecided, finished, last := regexp.MustCompile(`"rule": ?"undecided"`), false, ""
	lines := bufio.NewScanner(output)
	for lines.Buffer(nil, 1<<30); lines.Scan(); {
		last = lines.Text()
		r.findings += len(c.finding.FindAllStringIndex(last, -1))
		r.undecided += len(undecided.FindAllStringIndex(last, -1))
		finished = finished || c.finished.MatchString(last)
	}
	if !finished {
		t.Fatalf("%q did not finish; its last line was: %s", c.args, last)
	}
	return r
}

// A usage is what one run cost. memory is the peak resident memory of its largest process.
type usage struct {
	elapsed, cpu time.Duration
	memory       int64
}

// run runs the command once. A child's peak of memory starts at its parent's,
// so this process keeps no input or output in memory.
func (c command) run(t *testing.T, output *os.File, more ...string) usage {
	cmd := exec.CommandContext(t.Context(), c.args[0], slices.Concat(c.args[1:], more)...)
	cmd.Dir = c.dir
	if output != nil {
		cmd.Stdout, cmd.Stderr = output, output
	}
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	// The warm-up judges by the output, which says more.
	if code := cmd.ProcessState.ExitCode(); code < 0 || code > 1 && output == nil {
		t.Fatalf("%q: %v", cmd.Args, err)
	}
	memory := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // it has 32 bits on some systems
	if runtime.GOOS != "darwin" {
		memory <<= 10
	}
	return usage{elapsed, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), memory}
}
