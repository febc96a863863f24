package conformance

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/lint/finding"
)

var maxStates = flag.Int("states", 2000, "the most states that the exhaustive search visits in a case; a larger case is passed over")

// A search plays every run of choices of a model, and reworkloads nothing but the states that it has seen.
type search struct {
	*model
	// left is the number of states that may still be visited. Once it is negative, no answer means anything.
	left int
	// layouts are the ways in which the install can end.
	layouts []state
}

func newSearch(tb testing.TB, c testCase) *search {
	tb.Helper()
	s := &search{model: newModel(tb, c), left: *maxStates}
	var standing state
	for i, w := range s.workloads {
		for n, node := range s.nodes {
			if w.template.Spec.NodeName == node.Name {
				standing.pods[i][0] = pod{phase: running, node: uint8(n)}
			}
		}
	}
	daemons := s.newRun()
	daemons.daemonsOnly = true
	s.layouts = s.ends(s.newRun(), s.ends(daemons, []state{standing}))
	return s
}

func (s *search) newRun() *run {
	r := &run{model: s.model, rolling: nobody, draining: nobody}
	for i, w := range s.workloads {
		r.want[i] = w.replicas
		for n := range s.nodes {
			if w.kind == "DaemonSet" && w.selected[n] && r.tolerates(i, n) {
				r.want[i]++
			}
		}
	}
	return r
}

// ends returns the states from which no step leads on, of all that can be reached from starts.
func (s *search) ends(r *run, starts []state) (ends []state) {
	seen := map[state]bool{}
	for stack := slices.Clone(starts); len(stack) > 0 && s.left >= 0; {
		current := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[current] {
			continue
		}
		seen[current] = true
		s.left--
		next := r.next(current)
		stack = append(stack, next...)
		if len(next) == 0 {
			ends = append(ends, current)
		}
	}
	return ends
}

// succeeded reports whether a run that ends in s has done what it was for.
func (r *run) succeeded(s state) bool {
	for i, w := range r.workloads {
		current := s.pods[i].count(func(p pod) bool { return isRunning(p) && p.revision == r.revision(i) })
		left := s.pods[i].count(func(p pod) bool { return isRunning(p) && int(p.node) == r.draining && w.kind != "DaemonSet" })
		if left > 0 || r.draining == nobody && current < r.want[i] {
			return false
		}
	}
	return true
}

func verdictOf(someFail, allFail bool) finding.Verdict {
	switch {
	case !someFail:
		return finding.Holds
	case allFail:
		return finding.Always
	}
	return finding.Possible
}

func (r *run) verdict(ends []state) finding.Verdict {
	return verdictOf(slices.ContainsFunc(ends, func(s state) bool { return !r.succeeded(s) }), !slices.ContainsFunc(ends, r.succeeded))
}

func (s *search) install() finding.Verdict { return s.newRun().verdict(s.layouts) }

// placed lists the counts that a workload can end the install with.
func (s *search) placed(workload int) []int {
	counts := map[int]bool{}
	for _, layout := range s.layouts {
		counts[layout.pods[workload].count(isRunning)] = true
	}
	return slices.Sorted(maps.Keys(counts))
}

func (s *search) rollout(workload int) finding.Verdict {
	r := s.newRun()
	r.rolling = workload
	return r.verdict(s.ends(r, s.layouts))
}

func (s *search) scale() finding.Verdict {
	r := s.newRun()
	for i, w := range s.workloads {
		r.want[i] = max(r.want[i], w.maxReplicas)
	}
	return r.verdict(s.ends(r, s.layouts))
}

// disrupt plays a drain or a loss. A run is a layout with choices for each domain, and fails if any one domain does.
func (s *search) disrupt(name finding.Scenario) finding.Verdict {
	key, _ := disruption(name)
	domains := s.domains(key)
	distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(domains))),
		func(domain int) bool { return domain == noDomain })
	if len(distinct) < 2 && name != finding.Drain {
		return finding.Holds
	}
	someFail, allFail := false, true
	for _, layout := range s.layouts {
		doomed := false
		for _, domain := range distinct {
			r, start := s.newRun(), layout
			for n := range s.nodes {
				r.gone[n] = domains[n] == domain
			}
			if name == finding.Drain {
				r.draining = domain
			} else {
				start = r.withoutLost(layout)
			}
			verdict := r.verdict(s.ends(r, []state{start}))
			someFail, doomed = someFail || verdict != finding.Holds, doomed || verdict == finding.Always
		}
		allFail = allFail && doomed
	}
	return verdictOf(someFail, allFail)
}

// withoutLost deletes the pods of the nodes that are gone. A DaemonSet's tolerate that, and stay.
func (r *run) withoutLost(s state) state {
	for i, w := range r.workloads {
		for w.kind != "DaemonSet" {
			slot := slices.IndexFunc(s.pods[i][:], func(p pod) bool { return isRunning(p) && r.gone[p.node] })
			if slot < 0 {
				break
			}
			s = r.without(s, i, slot)
		}
	}
	return s
}

// verdicts has the verdict of each workload's rollout under its name, or that of another scenario under "".
type verdicts map[string]finding.Verdict

func (all verdicts) worst() finding.Verdict {
	worst := finding.Holds
	for _, verdict := range all {
		worst = worse(worst, verdict)
	}
	return worst
}

func worse(a, b finding.Verdict) finding.Verdict {
	order := []finding.Verdict{finding.Holds, finding.Undecided, finding.Possible, finding.Always}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// searchAll plays a case's scenario, unless the case is too large, or may not get through the install that comes first.
func searchAll(tb testing.TB, c testCase) (verdicts, bool) {
	tb.Helper()
	s := newSearch(tb, c)
	if c.scenario != finding.Install && s.install() != finding.Holds {
		return nil, false
	}
	found := s.play(c.scenario)
	return found, s.left >= 0
}

func (s *search) play(name finding.Scenario) verdicts {
	switch name {
	case finding.Install:
		return verdicts{"": s.install()}
	case finding.Scale:
		return verdicts{"": s.scale()}
	case finding.Rollout:
		each := verdicts{}
		for i, w := range s.workloads {
			if w.kind != "Pod" {
				each[w.name] = s.rollout(i)
			}
		}
		return each
	default:
		return verdicts{"": s.disrupt(name)}
	}
}

func TestSearchAgreesWithRecordedCases(t *testing.T) {
	all, compared := recordedCases(t, cases.Generated), 0
	for _, c := range all {
		s := newSearch(t, c.testCase)
		found := s.play(c.scenario)
		if s.left < 0 {
			continue
		}
		compared++
		recorded := finding.Holds
		for _, finding := range c.Findings {
			recorded = worse(recorded, finding.Certainty)
		}
		if found.worst() != recorded {
			t.Errorf("%s: the search says %s, and the record %s", c.name, found.worst(), recorded)
		}
		for i, w := range s.workloads {
			if want, ok := c.Placed[w.kind+"/"+w.name]; ok && !slices.Equal(s.placed(i), want) {
				t.Errorf("%s: the search can end with %v of %s, and the record with %v", c.name, s.placed(i), w.name, want)
			}
		}
	}
	if t.Logf("compared %d of %d cases", compared, len(all)); compared < len(all)/2 {
		t.Error("too many cases were too large to search")
	}
}
