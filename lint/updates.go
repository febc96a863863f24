package lint

import (
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/upgrade"
)

// updatesOf pairs a job's objects with those that they would update. It is empty without an earlier revision.
func (l *linter) updatesOf(j *job) upgrade.Pairs {
	previous := l.previous[j.name()]
	if previous == nil || previous == j {
		return nil
	}
	return upgrade.Pair(j.units, previous.units)
}

// checkUpdates reports the updates of built-in kinds that the API server refuses.
func (l *linter) checkUpdates(r *result) {
	for _, f := range upgrade.Check(r.units, r.updates, r.input.Cluster) {
		l.addFault(r, foundFault{Fault: f})
	}
}

// downgradeIfUpdate makes a note of a refusal that only a creation meets, if the object exists already.
func (r *result) downgradeIfUpdate(f *fault.Fault) {
	if f.OnlyOnCreation && r.updates[f.Object] != nil {
		f.Severity = finding.Note
		f.Details = append(f.Details, "The API server takes this as an update, but would refuse to create the object again.")
	}
}
