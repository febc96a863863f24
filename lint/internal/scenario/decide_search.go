package scenario

import (
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A search first samples firstSeeds traces, since one success and one failure prove Possible. With more than fewPods, for
// which the exact search is slow, it goes on to moreSeeds. It samples up to allSeeds only if the exact search runs out of steps.
const firstSeeds, moreSeeds, allSeeds, fewPods = 8, 32, 512, 12

// fitShare divides the steps that are spent on the best fit of a failure that is already known to be certain.
const fitShare = 16

// A search gathers the evidence on a query in one model.
type search struct {
	query    *query
	group    *group
	snapshot *placement.Snapshot
	model    *placement.Model
	// By target: proved says that it holds, and limits is an upper bound on its fit.
	proved []bool
	limits []int
	// impossible is set if no trace can meet all targets.
	impossible *placement.Shortage
	seen       evidence
	// complete says that seen covers every trace.
	complete bool
	// lucky is the evidence from other nodes than those that Karpenter's model launches. triedSizes says that it has been sought.
	lucky      evidence
	triedSizes bool
}

func (g *group) newSearch(q *query, snapshot *placement.Snapshot, options placement.Options) *search {
	return &search{
		query:    q,
		group:    g,
		snapshot: snapshot,
		model:    g.sim.compile(snapshot, q.demands, options),
		proved:   make([]bool, len(q.targets)),
		limits:   slices.Repeat([]int{math.MaxInt}, len(q.targets)),
	}
}

// prove reports whether all targets hold with no search.
func (s *search) prove(neverPending bool) bool {
	if s.query.holds == nil || s.group.joint() || s.group.sim.options.method == searchOnly {
		return false
	}
	for n, target := range s.query.targets {
		s.proved[n] = s.proved[n] || s.query.holds(s.model, target, neverPending)
	}
	return !slices.Contains(s.proved, false)
}

// proveFromInstall tries the proofs again, with what a search of the install alone can show about the targets of affinities.
func (s *search) proveFromInstall(limit *placement.StepLimit) bool {
	q := s.query
	if s.settled() || q.installed == nil || q.partial || q.holds == nil || s.group.joint() || s.group.sim.options.method == searchOnly {
		return false
	}
	return s.model.FindTargets(s.install(), q.installed, limit.Part(1, 8)) && s.prove(false)
}

func (s *search) run() []decision {
	if s.prove(false) {
		return s.decisions()
	}
	for n, target := range s.query.targets {
		if s.query.bound != nil && !s.group.joint() && !s.proved[n] && s.group.sim.options.method != searchOnly {
			s.limits[n] = s.query.bound(s.model, target)
		}
	}
	// One limit covers the whole verdict. The exact search leaves a part of it for the samples that follow.
	limit := s.group.sim.stepLimit()
	if s.group.joint() && s.query.installed != nil {
		limit = s.group.sim.jointSteps
	}
	defer s.noteOutOfSteps(limit)
	s.sample(0, firstSeeds, limit)
	if !s.seen.succeeded && s.query.shortage != nil && len(s.group.workloads) > 1 {
		if shortage, ok := s.query.shortage(); ok {
			s.impossible = &shortage
		}
	}
	s.tryOtherSizes(limit)
	next := firstSeeds
	if s.query.transitions.Length+sum(s.query.installed) > fewPods {
		next = moreSeeds
		s.sample(firstSeeds, moreSeeds, limit.Part(1, 8))
	}
	s.exploreSlices(limit)
	if s.proveFromInstall(limit) {
		return s.decisions()
	}
	switch {
	case s.settled():
	case s.onlyFitIsOpen():
		s.explore(limit.Part(1, fitShare))
		limit = limit.Part(1, fitShare)
	default:
		s.explore(limit.Part(3, 4))
	}
	s.sample(next, allSeeds, limit)
	s.tryOtherSizes(limit)
	if s.complete && s.seen.best == nil {
		return nil
	}
	if s.query.bootOrder && !s.query.onlyCertain && s.model.Launches() && s.seen.closest == nil {
		if staggered := s.failWithOtherSizes(limit); staggered != nil {
			return staggered
		}
	}
	if s.group.joint() && s.seen.succeeded {
		return s.stallAtLimit(limit)
	}
	if s.group.joint() && s.complete && s.model.Grows() && s.impossible == nil && !s.lucky.succeeded {
		s.complete = s.failsInAnyOrder(limit)
	}
	return s.decisions()
}

// failsInAnyOrder searches a joint group again, with its parts no longer taking turns. With an autoscaler the order matters: if
// one part fills the nodes before any is added, those full nodes can hold up another part's spread.
func (s *search) failsInAnyOrder(limit *placement.StepLimit) bool {
	s.group.anyOrder = true
	defer func() { s.group.anyOrder = false }()
	again := *s
	again.seen, again.complete = evidence{}, false
	again.explore(limit)
	return again.complete && !again.seen.succeeded
}

// noteOutOfSteps records whether a higher step limit could have changed a verdict.
func (s *search) noteOutOfSteps(limit *placement.StepLimit) {
	if limit.Spent() || !s.settled() && !s.onlyFitIsOpen() {
		s.group.sim.outOfSteps.Store(true)
	}
}

// settled reports whether further traces could change no verdict and no fit.
func (s *search) settled() bool {
	if s.complete || s.seen.best == nil {
		return s.complete
	}
	if s.group.joint() || s.query.onlyCertain {
		return s.seen.succeeded || s.impossible != nil || s.lucky.succeeded
	}
	if s.anyFailureWillDo() && s.group.sim.options.FailFast && s.seen.closest != nil {
		return true
	}
	blamed := false
	for n, target := range s.query.targets {
		switch best := s.seen.best[n].fit; {
		case s.proved[n]:
		case s.anyFailureWillDo() && s.seen.worst[n].fit < target.want:
			blamed = true
		case best < target.want && s.luckyFor(n):
		case best < target.want && best == s.limits[n]:
			blamed = true
		case best < target.want || s.seen.worst[n].fit >= target.want:
			return false
		}
	}
	return blamed || s.seen.succeeded || s.lucky.succeeded || s.impossible != nil
}

// onlyFitIsOpen reports whether every target has its verdict, and further traces could only raise the fit of a certain failure.
func (s *search) onlyFitIsOpen() bool {
	for n, target := range s.query.targets {
		if s.seen.best == nil || !s.proved[n] && !s.bothSeen(n) && s.limits[n] >= target.want {
			return false
		}
	}
	return s.someTargetIsBounded()
}

// anyFailureWillDo reports whether the caller has no use for the difference between Possible and Always. For single-zone and
// single-node, the difference is the finding.
func (s *search) anyFailureWillDo() bool { return s.group.sim.options.AnyFailure && !s.query.bootOrder }

func (s *search) install() placement.Transitions {
	return s.group.fill(s.query.installed, s.query.transitions.Merged)
}

// starts reports whether the scenario can start from this end of the install.
func (s *search) starts(end *placement.Trace) bool {
	for i, count := range s.query.installed {
		if !s.query.partial && end.Count(i) < count {
			return false
		}
	}
	return true
}

func (s *search) sample(from, to int, limit *placement.StepLimit) {
	for seed := from; seed < to && !s.settled() && (seed == 0 || !limit.Spent()); seed++ {
		if e := s.sampleOne(seed, limit); e.best != nil {
			s.seen.either(e)
		}
	}
}

// sampleOne returns the evidence of one install and of one trace after each event. It is empty if the install falls short.
func (s *search) sampleOne(seed int, limit *placement.StepLimit) evidence {
	start := s.model.Start()
	if s.query.installed != nil {
		start = s.model.Sample(start, s.install(), seed, limit)
		if !s.starts(start) {
			return evidence{}
		}
	}
	return s.afterEvents(start, func(event *placement.Trace) evidence {
		return s.evidenceOf(s.model.Sample(event, s.query.transitions, seed, limit))
	})
}

func (s *search) explore(limit *placement.StepLimit) {
	whole := true
	shared, known := s.model.NewExplorer(s.query.transitions, limit), map[string]evidence{}
	simulate := func(event *placement.Trace) evidence {
		e, ok := known[event.Key()]
		if !ok {
			enough := func() bool { return s.group.joint() && e.succeeded }
			finished := s.model.NewExplorer(s.query.transitions, limit).Explore(event, func(end *placement.Trace) bool {
				e.either(s.evidenceOf(end))
				return !enough()
			})
			known[event.Key()], whole = e, whole && (finished || enough())
		}
		return e
	}
	from := func(start *placement.Trace) bool {
		if s.query.events == nil {
			return shared.Explore(start, func(end *placement.Trace) bool {
				s.seen.either(s.evidenceOf(end))
				return !s.settled()
			})
		}
		s.seen.either(s.afterEvents(start, simulate))
		return whole && !s.settled()
	}
	if s.query.installed == nil {
		s.complete = from(s.model.Start())
		return
	}
	s.complete = s.model.NewExplorer(s.install(), limit).Explore(s.model.Start(), func(end *placement.Trace) bool {
		return !s.starts(end) || from(end)
	})
}

// afterEvents returns the evidence for one end of the install. It calls simulate for each of the query's events.
func (s *search) afterEvents(start *placement.Trace, simulate func(event *placement.Trace) evidence) evidence {
	if s.query.events == nil {
		return simulate(start)
	}
	all := evidence{succeeded: true}
	for _, target := range s.query.targets {
		all.best, all.worst = append(all.best, ending{target.want, start}), append(all.worst, ending{target.want, start})
	}
	for _, event := range s.query.events(s.model, start) {
		e := simulate(event)
		if e.best == nil { // the step limit ran out first
			return evidence{}
		}
		all.both(e)
	}
	return all
}

// evidenceOf returns the evidence of one trace.
func (s *search) evidenceOf(end *placement.Trace) evidence {
	e := evidence{succeeded: true, best: make([]ending, len(s.query.targets))}
	closest := failedTrace{priority: math.MinInt32}
	for n, target := range s.query.targets {
		fit := min(s.query.fit(s.model, end, target), target.want)
		if fit < 0 {
			return evidence{}
		}
		e.best[n] = (ending{fit, end})
		if fit < target.want { // workloads go from the highest priority to the lowest
			e.succeeded, e.closest = false, &closest
			closest = failedTrace{
				e.best[n],
				n,
				max(closest.priority, s.group.workloads[target.workload].Pod.Priority),
				closest.missing + target.want - fit,
			}
		}
	}
	e.worst = slices.Clone(e.best)
	return e
}

func (s *search) decisions() []decision {
	decisions, blamed := make([]decision, len(s.query.targets)), false
	for n, target := range s.query.targets {
		d := decision{target: target, verdict: finding.Undecided, fit: target.want, model: s.model}
		switch {
		case s.seen.best == nil || s.seen.worst[n].fit == target.want:
			if s.proved[n] || s.complete {
				d.verdict = finding.Holds
			}
		case !s.group.joint() && s.seen.best[n].fit < target.want && !s.luckyFor(n) && (s.complete || s.limits[n] < target.want):
			d.verdict, d.fit, d.end, blamed = finding.Always, s.seen.best[n].fit, s.seen.best[n].trace, true
			if !s.complete && s.limits[n] > d.fit {
				d.limit = s.limits[n]
			}
		default:
			d.verdict, d.fit, d.end = finding.Possible, s.seen.worst[n].fit, s.seen.worst[n].trace
			d.otherSizesHelp = s.seen.best[n].fit < target.want && s.luckyFor(n)
		}
		decisions[n] = d
	}
	allFail := !s.seen.succeeded && !s.lucky.succeeded && s.seen.closest != nil && (s.complete || s.impossible != nil)
	if allFail && !blamed {
		for n := range decisions {
			decisions[n].reportedElsewhere = true
		}
		closest := s.seen.closest
		decisions[closest.target] = decision{
			target: s.query.targets[closest.target], verdict: finding.Always, fit: closest.fit, model: s.model, end: closest.trace,
			jointly: true, shortage: s.impossible,
		}
	}
	if s.group.joint() {
		return s.jointDecisions(decisions, allFail)
	}
	return decisions
}

// jointDecisions keeps only what the groups' own searches could not find: that no packing of all groups exists, or that every
// packing that was tried fails.
func (s *search) jointDecisions(decisions []decision, allFail bool) []decision {
	switch {
	case s.seen.succeeded || s.seen.closest == nil:
		return nil
	case allFail:
		return decisions[s.seen.closest.target:][:1]
	}
	closest := s.seen.closest
	return []decision{{
		target: s.query.targets[closest.target], verdict: finding.Possible, fit: closest.fit, model: s.model, end: closest.trace,
		jointly: true, otherSizesHelp: s.lucky.succeeded,
	}}
}
