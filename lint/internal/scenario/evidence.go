package scenario

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/lint/internal/placement"
)

// evidence sums up some runs, or is empty.
type evidence struct {
	// won says that one met every goal.
	won bool
	// best and worst have the ends at which each goal came furthest, and least far.
	best, worst []ending
	// closest is the failure that misses least.
	closest *miss
}

type ending struct {
	fit int
	run *placement.Trace
}

// A miss is a failure, laid on the member of the lowest priority that falls short in it.
type miss struct {
	ending
	goal     int
	priority int32
	missing  int
}

// either adds runs that could happen instead of e's.
func (e *evidence) either(other evidence) {
	if e.best == nil {
		*e = evidence{other.won, slices.Clone(other.best), slices.Clone(other.worst), other.closest}
		return
	}
	for g := range other.best {
		if other.best[g].fit > e.best[g].fit {
			e.best[g] = other.best[g]
		}
		if other.worst[g].fit < e.worst[g].fit {
			e.worst[g] = other.worst[g]
		}
	}
	e.won = e.won || other.won
	if a, b := other.closest, e.closest; a != nil && (b == nil || cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.missing, b.missing)) < 0) {
		e.closest = a
	}
}

// both adds the runs after another event, which must be survived as well as e's.
func (e *evidence) both(other evidence) {
	for g := range other.best {
		if other.best[g].fit < e.best[g].fit {
			e.best[g] = other.best[g]
		}
		if other.worst[g].fit < e.worst[g].fit {
			e.worst[g] = other.worst[g]
		}
	}
	if !other.won && (e.won || other.closest.missing > e.closest.missing) {
		e.won, e.closest = false, other.closest
	}
}
