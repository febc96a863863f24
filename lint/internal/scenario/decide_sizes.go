package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// What Karpenter launches depends on prices, and on which pods happen to wait at the same time. The model has only one
// estimate of each. So before a failure is called certain, it is tried with nodes of every size, added one at a time.

// seedsPerSize is how many traces are sampled with each size of node.
const seedsPerSize = 2

// otherSizes calls try with a search for each size of node, from the largest, until it returns true.
func (s *search) otherSizes(limit *placement.StepLimit, try func(*search) bool) {
	for _, size := range slices.Backward(s.snapshot.Sizes()) {
		other := s.group.newSearch(s.query, s.snapshot, placement.Options{Zones: s.query.zones, Grow: true, Size: size})
		other.sample(0, seedsPerSize, limit)
		if try(other) {
			return
		}
	}
}

// tryOtherSizes fills in lucky, if every trace so far has failed and no bound says that all must.
func (s *search) tryOtherSizes(limit *placement.StepLimit) {
	if s.triedSizes || s.anyFailureWillDo() && s.settled() && !s.complete || !s.model.Launches() || s.seen.best == nil ||
		s.seen.succeeded || s.impossible != nil {
		return
	}
	open := func() bool {
		for n, target := range s.query.targets {
			if s.limits[n] < target.want {
				continue
			}
			if s.seen.best[n].fit < target.want && !s.luckyFor(n) || !s.lucky.succeeded && !s.someTargetIsBounded() {
				return true
			}
		}
		return false
	}
	s.triedSizes = true
	if open() {
		s.otherSizes(limit, func(other *search) bool {
			s.lucky.either(other.seen)
			return !open()
		})
	}
}

// someTargetIsBounded reports whether a bound proves that some target is never met.
func (s *search) someTargetIsBounded() bool {
	for n, target := range s.query.targets {
		if s.limits[n] < target.want {
			return true
		}
	}
	return false
}

// luckyFor reports whether a target is met with some other size of node.
func (s *search) luckyFor(n int) bool {
	return s.lucky.best != nil && s.lucky.best[n].fit >= s.query.targets[n].want
}

// failWithOtherSizes returns a possible failure of a query's one target, if that can come about when nodes are ready one at a
// time. A zone whose node is not there yet is no domain to the scheduler.
func (s *search) failWithOtherSizes(limit *placement.StepLimit) (decisions []decision) {
	s.otherSizes(limit, func(other *search) bool {
		if failed := other.seen.closest; failed != nil {
			decisions = []decision{{target: s.query.targets[0], verdict: finding.Possible, fit: failed.fit, model: other.model,
				end: failed.trace}}
		}
		return true // the largest node is the one most likely to take all the pods
	})
	return decisions
}

// stallAtLimit returns a possible failure of a joint group that can also succeed, if Karpenter can use up a limit on the wrong
// nodes while the scheduler picks as it does by default. That takes no bad luck in packing, and so is reported.
func (s *search) stallAtLimit(limit *placement.StepLimit) []decision {
	const traces = 12
	defer func() { s.group.lastPartFirst = false }()
	for seed := -1; seed >= -traces && s.model.LaunchesWithinLimits() && !limit.Spent(); seed-- {
		// If the small pods are scheduled first, they can take a node that was launched for a large one.
		s.group.lastPartFirst = seed < -traces/2
		failed := s.sampleOne(seed, limit).closest
		if failed == nil {
			continue
		}
		t := s.query.targets[failed.target]
		atLimit := func(p placement.PoolRefusing) bool { return p.Reason == placement.Fits }
		if slices.ContainsFunc(s.model.NewLayout(failed.trace, false).Explain(t.podType).Pools, atLimit) {
			return []decision{{
				target: t, verdict: finding.Possible, fit: failed.fit, model: s.model, end: failed.trace, jointly: true,
				otherSizesHelp: true,
			}}
		}
	}
	return nil
}
