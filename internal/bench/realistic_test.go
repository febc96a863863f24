//go:build bench && unix

package bench_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

var (
	seedsFlag     = flag.Int("seeds", 200, "the number of production-like clusters in the row "+realistic)
	firstSeedFlag = flag.Int("first-seed", 0, "the seed of the first of those clusters")
)

// realistic is the name of the row that lints the production-like clusters of testdata/realistic.py.
const realistic = "realistic"

// realisticCase writes a seed's inventory and manifests, and returns their paths. overrides is Python's keyword arguments.
func (in inputs) realisticCase(name string, seed int, overrides string) (inventory, app string) {
	dir := filepath.Join(in.dir, name)
	script := fmt.Sprintf("import sys, realistic; realistic.write(sys.argv[1], *realistic.generate(%d, %s))", seed, overrides)
	generate := exec.CommandContext(in.t.Context(), "python3", "-B", "-c", script, dir)
	generate.Dir = "testdata"
	if output, err := generate.CombinedOutput(); err != nil {
		in.t.Fatalf("the generator needs python3 with PyYAML: %v\n%s", err, output)
	}
	return filepath.Join(dir, "inventory.yaml"), filepath.Join(dir, "app.yaml")
}

// A verdictCount sums up the checker's part of some reports.
type verdictCount struct{ verdicts, undecided, faults, unfixed int }

// lintAndCount runs a lint command once, with JSON for its output.
func (count *verdictCount) lintAndCount(t *testing.T, c command) usage {
	output := must(os.Create(filepath.Join(t.TempDir(), "report.json")))
	defer output.Close()
	used := c.run(t, output, "--format", "json")
	var report struct {
		Findings []struct {
			Severity, Certainty string
			Fixes               []json.RawMessage
		}
		Workloads []struct{ Outcomes []struct{ Verdict string } }
	}
	if err := json.Unmarshal(must(os.ReadFile(output.Name())), &report); err != nil {
		t.Fatalf("%q: %v", c.args, err)
	}
	for _, w := range report.Workloads {
		for _, outcome := range w.Outcomes {
			count.verdicts++
			if outcome.Verdict == "undecided" {
				count.undecided++
			}
		}
	}
	for _, f := range report.Findings {
		if f.Certainty != "" && f.Severity != "note" {
			count.faults++
			if len(f.Fixes) == 0 {
				count.unfixed++
			}
		}
	}
	if count.verdicts == 0 {
		t.Fatalf("%q gave no verdict", c.args)
	}
	return used
}

func (count verdictCount) String() string {
	return fmt.Sprintf("%d of %d verdicts undecided; %d of %d warnings and errors with no fix", count.undecided, count.verdicts,
		count.unfixed, count.faults)
}

// timings are the CPU times of one command on each cluster, and their ratios to kube-linter's.
type timings struct{ seconds, ratios []float64 }

// add takes a peer's time of 0 to mean that it was not run.
func (times *timings) add(ours, peer float64) {
	times.seconds = append(times.seconds, ours)
	if peer > 0 {
		times.ratios = append(times.ratios, ours/peer)
	}
}

func (times *timings) print(what string) {
	const medianRatio, worstRatio = 10, 30
	slices.Sort(times.seconds)
	slices.Sort(times.ratios)
	fmt.Printf("%s: CPU time: median %.2f s, worst %.2f s; ", what, times.seconds[len(times.seconds)/2], slices.Max(times.seconds))
	if len(times.ratios) == 0 {
		fmt.Println("ratio not measured: kube-linter is not on PATH")
		return
	}
	median, worst := times.ratios[len(times.ratios)/2], slices.Max(times.ratios)
	above := len(slices.DeleteFunc(slices.Clone(times.ratios), func(ratio float64) bool { return ratio <= worstRatio }))
	fmt.Printf("ratio to kube-linter: median %.1f, worst %.1f, %d above %d; %s%s\n", median, worst, above, worstRatio,
		judge("median", median, medianRatio), judge("worst", worst, worstRatio))
}

// TestRealistic runs each program once on each cluster. It compares CPU times, which a busy machine changes least. speclint
// runs twice: a text report has fixes for warnings and errors, and JSON also has the notes, with fixes for some.
func TestRealistic(t *testing.T) {
	if !must(regexp.Compile(*rowsFlag)).MatchString(realistic) {
		t.Skip("not among -rows")
	}
	const verdictsPerUndecided, needsRatio, needsSeconds = 2000, 10, 2
	_, lacksPeer := exec.LookPath("kube-linter")
	in := newInputs(t, realistic)
	var (
		count          verdictCount
		asText, asJSON timings
		slowNeeds      []int
	)
	for seed := *firstSeedFlag; seed < *firstSeedFlag+*seedsFlag; seed++ {
		inventory, app := in.realisticCase(fmt.Sprint(seed), seed, "")
		lint := speclint(app, "-i", inventory)
		peer := 0.0
		if lacksPeer == nil {
			peer = kubeLinter(app).run(t, nil).cpu.Seconds()
		}
		ours, withNotes := lint.run(t, nil).cpu.Seconds(), count.lintAndCount(t, lint).cpu.Seconds()
		asText.add(ours, peer)
		asJSON.add(withNotes, peer)
		lint.args[1] = "needs"
		needs := lint.run(t, nil).cpu.Seconds()
		if needs > max(needsRatio*ours, needsSeconds) {
			slowNeeds = append(slowNeeds, seed)
		}
		t.Logf("seed %d: kube-linter %.3f s, text %.2f s, JSON %.2f s, needs %.2f s; so far %s", seed, peer, ours, withNotes, needs, count)
	}
	fmt.Printf("\n%s, %d seeds: %s; at most 1 undecided in %d: %s\n", realistic, *seedsFlag, count, verdictsPerUndecided,
		metIf(count.undecided*verdictsPerUndecided <= count.verdicts))
	asText.print("text")
	asJSON.print("JSON")
	fmt.Printf("needs within %d times lint, or %d s: %s %v\n", needsRatio, needsSeconds, metIf(len(slowNeeds) == 0), slowNeeds)

	for seed, growth := range []string{"fixed", "max", "karpenter"} {
		var large verdictCount
		inventory, app := in.realisticCase(growth, seed, "nodes=500, workloads=300")
		used := large.lintAndCount(t, speclint(app, "-i", inventory))
		fmt.Printf("300 workloads on 500 nodes, %s: %.2f s of CPU, %d MiB; %s\n", growth, used.cpu.Seconds(), used.memory>>20, large)
	}
}
