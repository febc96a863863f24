// Package fix proposes remedies for the checker's findings, and keeps those that it has seen to work.
//
// It first finds the constraints that are to blame. Their remedies, and those that suit the scenario, are then tried
// from the one that keeps most of the author's intent to the one that keeps least. Each is tried on a draft, a changed
// copy of the objects and the cluster, by playing the scenarios again: on an excerpt while it is worked out, and once
// on the whole.
package fix

import (
	"cmp"
	"context"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// mostFixes are offered for a finding. One that gives up an intent is offered only to reach leastFixes.
const mostFixes, leastFixes = 3, 2

// A Subject is a world in which faults were found.
type Subject struct {
	Input checker.Input
	Run   *checker.Result
	// Previous is what runs in the cluster now, if that is known to differ from Run.
	Previous *workload.Set
	// PolicyFaults are what Policies finds in World.
	PolicyFaults []fault.Fault
	// Policies, if set, checks the given objects of a world, or all if there are none.
	Policies func(ctx context.Context, w checker.Input, run *checker.Result, only []*manifest.Object) ([]fault.Fault, error)
	// LossMatters is set if a lost node or zone can bring a warning or an error about, and not just a note.
	LossMatters bool
	// Severity says how much a fault matters. placement is set for the checker's.
	Severity func(f fault.Fault, placement *scenario.Fault) finding.Severity
}

// Result is what Find has to say about a fault.
type Result struct {
	// Fixes are checked, and the best comes first.
	Fixes []finding.Fix
	// Blame is a least set of constraints without which the fault is gone.
	Blame []fault.Cause
	// CutShort is set if the search was not finished, because earlier faults had used up the work that is allowed.
	CutShort bool

	// drafts has what each of Fixes leads to.
	drafts []draft
}

// Find returns advice on each of some faults of s.Run. The work is bounded, so those that matter most should come first.
func Find(ctx context.Context, s Subject, faults []*scenario.Fault) ([]Result, error) {
	whole := newTrials(ctx, s, &meter{})
	advice := make([]Result, len(faults))
	for i, f := range faults {
		if f.Workload == nil || f.Object == nil || f.Rule == fault.Undecided || f.Scenario == finding.Drain && f.Certainty == "" {
			continue
		}
		if whole.allow(s.Run, s.Severity(f.Fault, f)) {
			advice[i] = whole.problemOf(f).advise()
		}
		if advice[i].CutShort = whole.exhausted; whole.err != nil {
			return nil, whole.err
		}
	}
	return advice, nil
}

// advise works on an excerpt, unless the other workloads turn out to matter, which they do where room is short.
func (p *problem) advise() Result {
	if e := p.excerpt(); e != nil {
		if advice := e.search(e.verify); !e.misleads {
			return advice
		}
	}
	return p.search(func(solved solution) (draft, bool) { return solved.draft, true })
}

// search tries the remedies in order. verify has the last word on each, and gives its draft of the whole subject.
func (p *problem) search(verify func(solution) (draft, bool)) Result {
	p.count, p.offered = 0, map[string]bool{}
	remedies, blame := p.remedies()
	var found []solution
	for _, r := range remedies {
		if p.offered[r.topic] || len(found) >= mostFixes && r.rank >= found[mostFixes-1].rank {
			continue
		}
		if r.rank == drops && enough(found) {
			break
		}
		solved, ok := p.solve(r, mostFollowUps)
		if ok {
			solved.whole, ok = verify(solved)
		}
		if ok {
			p.offered[r.topic], found = true, append(found, solved)
			slices.SortStableFunc(found, func(a, b solution) int { return cmp.Compare(a.rank, b.rank) })
		}
	}
	advice := Result{Blame: blame}
	for i, solved := range found {
		if i < mostFixes && (solved.rank < drops || !enough(found[:i])) {
			advice.Fixes, advice.drafts = append(advice.Fixes, p.present(solved)), append(advice.drafts, solved.whole)
		}
	}
	return advice
}

// enough reports whether the best solutions leave no call for one that gives up an intent.
func enough(best []solution) bool {
	return len(best) >= leastFixes || len(best) > 0 && best[0].automatic
}

// present turns a solution into a fix.
func (p *problem) present(solved solution) finding.Fix {
	fix := finding.Fix{Description: solved.text, Checked: true}
	caveat := p.wayIn(solved.played)
	if caveat != "" {
		fix.Description += "; " + caveat
	}
	fix.Edits = editsBetween(p.start.draft, solved.draft)
	fix.Automatic = len(fix.Edits) > 0 && solved.automatic && caveat == ""
	return fix
}
