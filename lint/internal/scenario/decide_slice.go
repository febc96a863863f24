package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/internal/placement"
)

// exploreSlices searches for each open target by itself, without the workloads that cannot influence it. That leaves far fewer
// states. Such a search also starts from installs in which those other workloads would have failed, so it can prove that a
// target holds, or bound its fit, but a failure that it finds is no evidence.
func (s *search) exploreSlices(limit *placement.StepLimit) {
	if s.group.joint() || s.query.bootOrder || s.query.sharedPDB || s.group.sim.options.method == searchOnly {
		return
	}
	for n, t := range s.query.targets {
		keep := s.model.Influences(t.podType)
		if s.settled() || s.proved[n] || s.bothSeen(n) || !slices.Contains(keep, false) {
			continue
		}
		q := *s.query
		q.targets, q.transitions, q.installed = []target{t}, q.transitions.Only(keep), slices.Clone(q.installed)
		for i := range q.installed {
			if !keep[i] {
				q.installed[i] = 0
			}
		}
		slice := &search{query: &q, group: s.group, snapshot: s.snapshot, model: s.model, proved: []bool{false}, limits: s.limits[n : n+1]}
		if s.seen.best != nil && s.seen.best[n].fit == s.limits[n] && s.limits[n] < t.want {
			continue
		}
		slice.explore(limit.Part(1, len(s.query.targets)+1))
		switch {
		case !slice.complete || slice.seen.best == nil:
		case slice.seen.worst[0].fit >= t.want:
			s.proved[n] = true
		case !s.model.Launches():
			s.limits[n] = min(s.limits[n], slice.seen.best[0].fit)
		}
	}
}

// bothSeen reports whether a target has been both met and missed.
func (s *search) bothSeen(n int) bool {
	want := s.query.targets[n].want
	return s.seen.best != nil && s.seen.worst[n].fit < want && (s.seen.best[n].fit >= want || s.luckyFor(n))
}
