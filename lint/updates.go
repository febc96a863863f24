package lint

import "github.com/speclint/speclint/lint/internal/upgrade"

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
