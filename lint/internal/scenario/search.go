package scenario

import (
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// Seeded runs come first, as a success and a failure among them settle a goal. The rest are for when the exact search
// has run out of steps.
const firstSeeds, allSeeds = 8, 96

// A search gathers the evidence on a trial in one model.
type search struct {
	*trial
	cast  *cast
	model *placement.Model
	// proved marks the goals that hold, and limits has a fit that each cannot pass.
	proved []bool
	limits []int
	// impossible is set if no run can meet all goals.
	impossible *placement.Shortage
	seen       evidence
	// complete says that seen covers every run.
	complete bool
}

func (c *cast) newSearch(t *trial, model *placement.Model) *search {
	return &search{trial: t, cast: c, model: model, proved: make([]bool, len(t.goals)), limits: slices.Repeat([]int{math.MaxInt}, len(t.goals))}
}

// prove reports whether all goals hold with no search.
func (s *search) prove(calm bool) bool {
	if s.holds == nil || s.cast.joint() {
		return false
	}
	for g, goal := range s.goals {
		s.proved[g] = s.holds(s.model, goal, calm)
	}
	if !slices.Contains(s.proved, false) {
		return true
	}
	for g, goal := range s.goals { // a proof for a pod that waits for others rests on theirs
		s.proved[g] = s.proved[g] && !s.cast.members[goal.member].pod.WaitsForOthers()
	}
	return false
}

func (s *search) run() []ruling {
	if s.prove(false) {
		return s.rulings()
	}
	for g, goal := range s.goals {
		if s.bound != nil && !s.cast.joint() && !s.proved[g] {
			s.limits[g] = s.bound(s.model, goal)
		}
	}
	s.sample(0, firstSeeds, s.cast.budget())
	if !s.seen.won && s.shortage != nil && len(s.cast.members) > 1 {
		if shortage, ok := s.shortage(); ok {
			s.impossible = &shortage
		}
	}
	exact, seeded := s.cast.budget(), s.cast.budget()
	if s.cast.joint() && s.installed != nil {
		exact, seeded = s.cast.jointExact, s.cast.jointSeeded
	}
	if !s.settled() {
		s.explore(exact)
	}
	s.sample(firstSeeds, allSeeds, seeded)
	if s.complete && s.seen.best == nil {
		return nil
	}
	return s.rulings()
}

// settled reports whether more runs could change no verdict and no fit.
func (s *search) settled() bool {
	if s.complete || s.seen.best == nil {
		return s.complete
	}
	if s.cast.joint() {
		return s.seen.won || s.impossible != nil
	}
	blamed := false
	for g, goal := range s.goals {
		switch best := s.seen.best[g].fit; {
		case s.proved[g]:
		case best < goal.want && best == s.limits[g]:
			blamed = true
		case best < goal.want || s.seen.worst[g].fit >= goal.want:
			return false
		}
	}
	return blamed || s.seen.won || s.impossible != nil
}

func (s *search) install() placement.Transitions { return s.cast.fill(s.installed, s.game.Merged) }

// starts reports whether the game is played from an end of the install.
func (s *search) starts(end *placement.Trace) bool {
	for i, count := range s.installed {
		if !s.partial && end.Count(i) < count {
			return false
		}
	}
	return true
}

func (s *search) sample(from, to int, budget *placement.StepLimit) {
	for seed := from; seed < to && !s.settled() && (seed == 0 || !budget.Spent()); seed++ {
		start := s.model.Start()
		if s.installed != nil {
			if start = s.model.Sample(start, s.install(), seed, budget); !s.starts(start) {
				continue
			}
		}
		s.seen.either(s.survive(start, func(event *placement.Trace) evidence {
			return s.weigh(s.model.Sample(event, s.game, seed, budget))
		}))
	}
}

func (s *search) explore(budget *placement.StepLimit) {
	whole := true
	shared, known := s.model.Explorer(s.game, budget), map[string]evidence{}
	playOut := func(event *placement.Trace) evidence {
		e, ok := known[event.Key()]
		if !ok {
			enough := func() bool { return s.cast.joint() && e.won }
			finished := s.model.Explorer(s.game, budget).Explore(event, func(end *placement.Trace) bool {
				e.either(s.weigh(end))
				return !enough()
			})
			known[event.Key()], whole = e, whole && (finished || enough())
		}
		return e
	}
	from := func(start *placement.Trace) bool {
		if s.events == nil {
			return shared.Explore(start, func(end *placement.Trace) bool {
				s.seen.either(s.weigh(end))
				return !s.settled()
			})
		}
		s.seen.either(s.survive(start, playOut))
		return whole && !s.settled()
	}
	if s.installed == nil {
		s.complete = from(s.model.Start())
		return
	}
	s.complete = s.model.Explorer(s.install(), budget).Explore(s.model.Start(), func(end *placement.Trace) bool {
		return !s.starts(end) || from(end)
	})
}

// survive returns the evidence on a start, from that on each event that can befall it.
func (s *search) survive(start *placement.Trace, playOut func(event *placement.Trace) evidence) evidence {
	if s.events == nil {
		return playOut(start)
	}
	all := evidence{won: true}
	for _, goal := range s.goals {
		all.best, all.worst = append(all.best, ending{goal.want, start}), append(all.worst, ending{goal.want, start})
	}
	for _, event := range s.events(s.model, start) {
		e := playOut(event)
		if e.best == nil { // the budget ran out first
			return evidence{}
		}
		all.both(e)
	}
	return all
}

// weigh returns the evidence of one run.
func (s *search) weigh(end *placement.Trace) evidence {
	e := evidence{won: true, best: make([]ending, len(s.goals))}
	closest := miss{priority: math.MinInt32}
	for g, goal := range s.goals {
		fit := min(s.fit(s.model, end, goal), goal.want)
		if fit < 0 {
			return evidence{}
		}
		if e.best[g] = (ending{fit, end}); fit < goal.want { // members go from the highest priority to the lowest
			e.won, e.closest = false, &closest
			closest = miss{e.best[g], g, max(closest.priority, s.cast.members[goal.member].Pod.Priority), closest.missing + goal.want - fit}
		}
	}
	e.worst = slices.Clone(e.best)
	return e
}

func (s *search) rulings() []ruling {
	rulings, blamed := make([]ruling, len(s.goals)), false
	for g, goal := range s.goals {
		r := ruling{goal: goal, verdict: finding.Undecided, fit: goal.want, model: s.model}
		switch {
		case s.seen.best == nil || s.seen.worst[g].fit == goal.want:
			if s.proved[g] || s.complete {
				r.verdict = finding.Holds
			}
		case !s.cast.joint() && s.seen.best[g].fit < goal.want && (s.complete || s.limits[g] < goal.want):
			r.verdict, r.fit, r.end, blamed = finding.Always, s.seen.best[g].fit, s.seen.best[g].run, true
			if !s.complete && s.limits[g] > r.fit {
				r.limit = s.limits[g]
			}
		default:
			r.verdict, r.fit, r.end = finding.Possible, s.seen.worst[g].fit, s.seen.worst[g].run
		}
		rulings[g] = r
	}
	doomed := !s.seen.won && s.seen.closest != nil && (s.complete || s.impossible != nil)
	if doomed && !blamed {
		for g := range rulings {
			rulings[g].excused = true
		}
		closest := s.seen.closest
		rulings[closest.goal] = ruling{
			goal: s.goals[closest.goal], verdict: finding.Always, fit: closest.fit, model: s.model, end: closest.run, jointly: true, shortage: s.impossible,
		}
	}
	if s.cast.joint() {
		return s.jointRulings(rulings, doomed)
	}
	return rulings
}

// jointRulings keeps only what the groups could not find apart: that no packing exists, or that none was found.
func (s *search) jointRulings(rulings []ruling, doomed bool) []ruling {
	switch {
	case s.seen.won || s.seen.closest == nil:
		return nil
	case doomed:
		return rulings[s.seen.closest.goal:][:1]
	}
	goal := s.goals[s.seen.closest.goal]
	return []ruling{{goal: goal, verdict: finding.Undecided, fit: goal.want, jointly: true}}
}
