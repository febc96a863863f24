package scenario

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/lint/internal/placement"
)

// evidence summarises a set of finished traces. The zero value stands for no trace.
type evidence struct {
	// succeeded says that some trace met every target.
	succeeded bool
	// best and worst have, by target, the trace with the highest fit and the trace with the lowest.
	best, worst []ending
	// closest is the failed trace that comes closest to success.
	closest *failedTrace
}

type ending struct {
	fit   int
	trace *placement.Trace
}

// A failedTrace is a trace that misses some target. It blames the workload of the lowest priority that lacks pods.
type failedTrace struct {
	ending
	target   int
	priority int32
	missing  int
}

// either merges in traces that are alternatives to those of e: the scheduler could choose any of them.
func (e *evidence) either(other evidence) {
	if e.best == nil {
		*e = evidence{other.succeeded, slices.Clone(other.best), slices.Clone(other.worst), other.closest}
		return
	}
	for n := range other.best {
		if other.best[n].fit > e.best[n].fit {
			e.best[n] = other.best[n]
		}
		if other.worst[n].fit < e.worst[n].fit {
			e.worst[n] = other.worst[n]
		}
	}
	e.succeeded = e.succeeded || other.succeeded
	if a, b := other.closest, e.closest; a != nil &&
		(b == nil || cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.missing, b.missing)) < 0) {
		e.closest = a
	}
}

// both merges in the traces that follow another event. The scenario must succeed after both events.
func (e *evidence) both(other evidence) {
	for n := range other.best {
		if other.best[n].fit < e.best[n].fit {
			e.best[n] = other.best[n]
		}
		if other.worst[n].fit < e.worst[n].fit {
			e.worst[n] = other.worst[n]
		}
	}
	if !other.succeeded && (e.succeeded || other.closest.missing > e.closest.missing) {
		e.succeeded, e.closest = false, other.closest
	}
}
