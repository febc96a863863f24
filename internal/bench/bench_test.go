//go:build bench && unix

// Package bench_test runs speclint and its peers side by side, and prints the ratios of their time and memory.
// It is a tagged test so that the module has one main package. It fails if a program does, never for being slow.
package bench_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"text/tabwriter"
)

var (
	rowsFlag   = flag.String("rows", "", "run only the rows whose names match this regular expression")
	chartsFlag = flag.String("charts", "", "a directory of charts to lint, in place of generated ones")
	binaryFlag = flag.String("speclint", "../../bin/speclint", "the binary to measure")
	runsFlag   = flag.Int("runs", 5, "the number of timed runs of each command, after one that is not timed")
	scaleFlag  = flag.Float64("scale", 1, "a factor on the size of generated inputs, for a quick try")
	keepFlag   = flag.String("keep", "", "a directory in which to leave the generated inputs, for profiling")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fromRoot resolves a path of the command line, which make is given in the repository's root.
func fromRoot(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join("..", "..", path)
	}
	return must(filepath.Abs(path))
}

func TestSideBySide(t *testing.T) {
	printVersions()
	chosen := must(regexp.Compile(*rowsFlag))
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nrow\tcommand\tfindings\ttime\tmemory\ttime ratio\tmemory ratio\ttarget")
	ran := 0
	for _, r := range rows {
		if chosen.MatchString(r.name) {
			ran++
			t.Run(r.name, func(t *testing.T) { r.print(table, measure(t, r.commands(newInputs(t, r.name)))) })
		}
	}
	if ran == 0 && !chosen.MatchString(oneEnvironment) && !chosen.MatchString(realistic) {
		t.Fatalf("no row matches %q", *rowsFlag)
	}
	table.Flush()
	fmt.Printf("\nA ratio is that of the row's first command to the one on its line. Times are medians of %d runs, and memory is the "+
		"highest peak.\n", *runsFlag)
}

func printVersions() {
	fmt.Printf("%s/%s, %d cores, %s, scale %g\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), *scaleFlag)
	for _, command := range [][]string{{*binaryFlag, "version"}, {"kube-linter", "version"}, {"conftest", "--version"},
		{"helm", "version", "--short"}} {
		version, err := exec.Command(command[0], command[1:]...).Output()
		if err != nil {
			version = []byte(err.Error())
		}
		fmt.Printf("%s: %s\n", filepath.Base(command[0]), strings.Join(strings.Fields(string(version)), " "))
	}
}

// print shows the first result, and then each other with the ratios of the first to it. The target is for the second.
func (r row) print(table *tabwriter.Writer, results []result) {
	ours := results[0]
	for i, other := range results {
		if other.missing != "" {
			fmt.Fprintf(table, "\t%s\t\t\t\t\t\tnot measured: %s is not on PATH\n", other.label, other.missing)
			continue
		}
		timeRatio, memoryRatio := float64(ours.time)/float64(other.time), float64(ours.memory)/float64(other.memory)
		name, ratios, verdict := "", fmt.Sprintf("%.3f\t%.2f", timeRatio, memoryRatio), ""
		switch i {
		case 0:
			name, ratios, verdict = r.name, "\t", r.absolute(ours)
		case 1:
			verdict = strings.TrimSuffix(judge("time", timeRatio, r.time)+judge("memory", memoryRatio, r.memory), "; ")
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%.3f s\t%d MiB\t%s\t%s\n", name, other.label, other.findings, other.time.Seconds(),
			other.memory>>20, ratios, verdict)
	}
}

func (r row) absolute(ours result) string {
	if r.mebibytes == 0 {
		return ""
	}
	return judge("MiB", float64(ours.memory>>20), r.mebibytes) + fmt.Sprintf("%d undecided: %s", ours.undecided, metIf(ours.undecided == 0))
}

func judge(what string, value, limit float64) string {
	if limit == 0 {
		return ""
	}
	return fmt.Sprintf("%s at most %.4g: %s; ", what, limit, metIf(value <= limit))
}

func metIf(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
