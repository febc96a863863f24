package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// summarize returns a report that has all but its findings.
func summarize(results []*result, skipped []manifest.Skip) *Report {
	report := &Report{Version: reportVersion, Summary: Summary{Skipped: append([]manifest.Skip{}, skipped...)}}
	summary, described := &report.Summary, map[string]bool{}
	for _, r := range results {
		summary.Units += len(r.units)
		summary.Objects += len(r.input.Objects)
		if !described[r.target] {
			described[r.target] = true
			summary.Clusters = append(summary.Clusters, r.describeCluster())
		}
		if r.run != nil {
			report.Workloads = append(report.Workloads, r.workloads()...)
			summary.Skipped = append(summary.Skipped, unplaced(r.run)...)
		}
	}
	summary.Skipped = sortedSkips(summary.Skipped)
	return report
}

func (r *Report) setFindings(entries []*entry) {
	r.Findings = make([]finding.Finding, len(entries))
	for i, e := range entries {
		// The event joins the message last. It counts nodes, so a fingerprint that had it would change with the cluster.
		r.Findings[i] = e.Finding
		if e.Event != "" {
			r.Findings[i].Message += ": " + e.Event
		}
		switch e.Severity {
		case finding.Error:
			r.Summary.Errors++
		case finding.Warning:
			r.Summary.Warnings++
		case finding.Note:
			r.Summary.Notes++
		}
	}
}

func (j *job) describeCluster() Cluster {
	c := j.input.Cluster
	if c == nil {
		return Cluster{Target: j.target, Assumed: true}
	}
	described := Cluster{Target: j.target, Nodes: len(c.Nodes), Zones: len(c.Zones()), Kubernetes: c.Kubernetes}
	for _, pool := range c.Pools {
		if pool.Autoscaler != cluster.NoAutoscaler {
			described.AutoscaledPools++
		}
	}
	return described
}

// table returns a row for each of the job's workloads.
func (j *job) table(run *checker.Result) []Workload {
	outcomes := map[*workload.Workload][]Outcome{}
	for _, o := range run.Outcomes {
		outcomes[o.Workload] = append(outcomes[o.Workload],
			Outcome{Scenario: o.Scenario, Verdict: o.Verdict, Fit: o.Fit, Want: o.Want, Steps: o.Steps, Assumes: o.Assumes})
	}
	rows, order := make([]Workload, len(run.Set.Workloads)), finding.Scenarios()
	for i, w := range run.Set.Workloads {
		slices.SortStableFunc(outcomes[w], func(a, b Outcome) int {
			return slices.Index(order, a.Scenario) - slices.Index(order, b.Scenario)
		})
		rows[i] = Workload{
			Object: j.describe(w.Object), Unit: j.unitOf[w.Object].Name, Target: j.target, Unplaced: w.Unplaced,
			Outcomes: withAssumptions(outcomes[w], j.unitOf[w.Object]),
			Pods:     w.Group,
		}
	}
	return rows
}

// unplaced lists the workloads that the checker left out, wholly or in part.
func unplaced(run *checker.Result) []manifest.Skip {
	var skips []manifest.Skip
	left := map[*manifest.Object]bool{}
	for _, w := range run.Set.Workloads {
		if w.Unplaced != "" {
			left[w.Object] = true
			skips = append(skips, manifest.Skip{Path: w.Object.File, Reason: fmt.Sprintf("%s was not placed: %s", w, w.Unplaced)})
		}
	}
	for _, f := range run.Set.Faults {
		if f.Rule == fault.NotChecked && (f.Unchecked || !left[f.Object]) {
			reason := fmt.Sprintf("%s/%s: %s", f.Object.Kind, f.Object.Name, f.Message)
			skips = append(skips, manifest.Skip{Path: f.Object.File, Reason: reason, Unchecked: f.Unchecked})
		}
	}
	return skips
}

func sortedSkips(skips []manifest.Skip) []manifest.Skip {
	slices.SortStableFunc(skips, func(a, b manifest.Skip) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
	})
	// Two environments may lack different versions of one chart. A report does not show that, so it lists the skip once.
	return slices.CompactFunc(skips, func(a, b manifest.Skip) bool {
		return a.Path == b.Path && a.Reason == b.Reason && a.Unchecked == b.Unchecked
	})
}
