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
