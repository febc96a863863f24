package lint

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/baseline"
	"github.com/speclint/speclint/render/manifest"
)

// reportVersion is the version of the JSON form of Report, PlanReport and NeedsReport.
const reportVersion = 1

// A Report is what Lint found.
type Report struct {
	Version int `json:"version"`
	// Findings are in order of file and line, and never nil.
	Findings []finding.Finding `json:"findings"`
	Summary  Summary           `json:"summary"`
	// Workloads is the table of workloads by scenarios.
	Workloads []Workload `json:"workloads,omitempty"`

	// known is what WriteBaseline records.
	known []baseline.Entry
}

// Fails reports whether any finding is at or above level. Every finding is above a level that is not Valid.
func (r *Report) Fails(level finding.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.Severity.AtLeast(level) })
}

// A Summary counts what was linted, and what was left out.
type Summary struct {
	Units    int `json:"units"`
	Objects  int `json:"objects"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
	// Ignored, Baselined and Unchanged count the findings that an ignore, the baseline and Options.Since left out.
	Ignored   int `json:"ignored,omitempty"`
	Baselined int `json:"baselined,omitempty"`
	Unchanged int `json:"unchanged,omitempty"`
	// StaleBaseline counts the baseline's entries that matched nothing.
	StaleBaseline int `json:"staleBaseline,omitempty"`
	// Skipped lists the files that were not linted and the workloads that were not placed. It is never nil.
	Skipped []manifest.Skip `json:"skipped"`
	// Clusters has an entry for the units that were checked alone, and one for each target.
	Clusters []Cluster `json:"clusters,omitempty"`
	// Environments has an entry for each target that has releases.
	Environments []Environment `json:"environments,omitempty"`
}

// A Cluster is the size of what workloads were checked against.
type Cluster struct {
	Target string `json:"target,omitempty"`
	// Assumed means that there was no inventory. Nodes and Zones are then left out.
	Assumed bool `json:"assumed,omitempty"`
	Nodes   int  `json:"nodes,omitempty"`
	Zones   int  `json:"zones,omitempty"`
	// AutoscaledPools counts the pools that can grow.
	AutoscaledPools int    `json:"autoscaledPools,omitempty"`
	Kubernetes      string `json:"kubernetes,omitempty"`
}

// A Workload is a row of the table of workloads by scenarios.
type Workload struct {
	Object finding.Object `json:"object"`
	// Pods names the group of pods, for a custom resource that makes several.
	Pods   string `json:"pods,omitempty"`
	Unit   string `json:"unit"`
	Target string `json:"target,omitempty"`
	// Outcomes has an entry for each scenario that was played, in the order of finding.Scenarios.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	// Unplaced says why the checker left the workload out.
	Unplaced string `json:"unplaced,omitempty"`
}

// An Outcome is a workload's fate in one scenario.
type Outcome struct {
	Scenario finding.Scenario `json:"scenario"`
	Verdict  finding.Verdict  `json:"verdict"`
	// Fit of Want replicas run.
	Fit  int `json:"fit"`
	Want int `json:"want"`
	// Steps lead to the failure of a Possible verdict. Only Plan gives them.
	Steps []string `json:"steps,omitempty"`
	// Assumes has a sentence for each thing that was taken to be true, and without which the verdict could differ.
	Assumes []string `json:"assumes,omitempty"`
}
