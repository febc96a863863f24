package lint

import (
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// refusalOf says why a workload with an error of the given rule never runs. It is empty for any other rule.
func refusalOf(rule string) string {
	switch rule {
	case fault.InvalidManifest, fault.FieldTooNew, "missing-volume", "removed-api":
		return "the API server refuses it"
	case fault.ImmutableField:
		return "the API server refuses the update"
	case fault.AdmissionDenied:
		return "an admission policy refuses it"
	}
	return ""
}

// refusals gives the reason for each object that some check has found the API server to refuse.
func (r *result) refusals() map[*manifest.Object]string {
	reasons := map[*manifest.Object]string{}
	for _, e := range r.entries {
		if reason := refusalOf(e.Rule); reason != "" && e.Severity == finding.Error && e.fault.Object != nil {
			reasons[e.fault.Object] = reason
		}
	}
	return reasons
}

// workloads returns the rows of the job's workloads. One that the API server refuses has no outcomes, whichever check
// found that: the scenarios have been played as if it were let in.
func (r *result) workloads() []Workload {
	rows, refusals := r.table(r.run), r.refusals()
	for i, w := range r.run.Set.Workloads {
		if reason := refusals[w.Object]; reason != "" && rows[i].Unplaced == "" {
			rows[i].Outcomes, rows[i].Unplaced = nil, reason
		}
	}
	return rows
}
