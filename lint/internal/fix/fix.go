// Package fix proposes remedies for the checker's findings, and keeps those that it has seen to work.
//
// For each fault it first finds the constraints that are to blame, such as one anti-affinity term. It then tries the
// remedies for those constraints, and those that suit the scenario, starting with the one that keeps most of the
// author's intent. To try a remedy, it edits a copy of the objects and the cluster and simulates the scenarios again.
// The search runs on a subset of the objects, which is quick, and each fix is then verified once on all of them.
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

// A finding gets at most mostFixes fixes. A fix that gives up a constraint or replicas is offered only if the finding
// would otherwise have fewer than leastFixes.
const mostFixes, leastFixes = 3, 2

// A Subject is what Find works on: the objects and cluster that were checked, and the result of checking them.
type Subject struct {
	Input checker.Input
	Run   *checker.Result
	// Previous is what runs in the cluster now, if that is known to differ from Run.
	Previous *workload.Set
	// PolicyFaults are what Policies finds in Input.
	PolicyFaults []fault.Fault
	// Policies, if set, runs the rules on the objects in only, or on all objects if only is empty.
	Policies func(ctx context.Context, w checker.Input, run *checker.Result, only []*manifest.Object) ([]fault.Fault, error)
	// LossMatters is set if a lost node or zone can bring a warning or an error about, and not just a note.
	LossMatters bool
	// Severity says how much a fault matters. placement is set for the checker's.
	Severity func(f fault.Fault, placement *scenario.Fault) finding.Severity
}

// A Result holds the fixes for one fault, and the constraints that cause it.
type Result struct {
	// Fixes are checked, and the best comes first.
	Fixes []finding.Fix
	// Blame is a least set of constraints without which the fault is gone.
	Blame []fault.Cause
	// CutShort is set if the search was not finished, because earlier faults had used up the work that is allowed.
	CutShort bool

	// edited[i] is the objects and the cluster after Fixes[i].
	edited []edited
}

// Find returns a Result for each of the given faults of s.Run. The work is bounded, so the faults that matter most
// should come first.
func Find(ctx context.Context, s Subject, faults []*scenario.Fault) ([]Result, error) {
	whole := newFinder(ctx, s, &workLimit{})
	results := make([]Result, len(faults))
	for i, f := range faults {
		if f.Workload == nil || f.Object == nil || f.Rule == fault.Undecided || f.Scenario == finding.Drain && isAdvisory(f.Fault) {
			continue
		}
		if whole.work.allow(s.Run, s.Severity(f.Fault, f)) {
			results[i] = whole.problemOf(f).findFixes()
		}
		results[i].CutShort = whole.work.exhausted
		if whole.work.err != nil {
			return nil, whole.work.err
		}
	}
	return results, nil
}

// findFixes searches on a subset of the objects. If the other workloads turn out to matter, as they do where the nodes
// are nearly full, it searches again on all objects.
func (p *problem) findFixes() Result {
	if e := p.subset(); e != nil {
		if result := e.part.search(e.verify); !e.misleads {
			return result
		}
	}
	return p.search(func(solved verified) (edited, bool) { return solved.edited, true })
}

// search tries the remedies in order. verify accepts or rejects each one that works, and returns all of the subject's
// objects with its edits made.
func (p *problem) search(verify func(verified) (edited, bool)) Result {
	p.finder.work.trials, p.offered = 0, map[string]bool{}
	remedies, blame := p.remedies()
	var found []verified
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
			slices.SortStableFunc(found, func(a, b verified) int { return cmp.Compare(a.rank, b.rank) })
		}
	}
	result := Result{Blame: blame}
	for i, solved := range found {
		if i < mostFixes && (solved.rank < drops || !enough(found[:i])) {
			result.Fixes, result.edited = append(result.Fixes, p.present(solved)), append(result.edited, solved.whole)
		}
	}
	return result
}

// enough reports whether there are enough good fixes that none is needed which gives up a constraint.
func enough(best []verified) bool {
	return len(best) >= leastFixes || len(best) > 0 && best[0].automatic
}

// present turns a verified candidate into the fix that is reported.
func (p *problem) present(solved verified) finding.Fix {
	fix := finding.Fix{Description: solved.text, Checked: true}
	caveat := p.rolloutCaveat(solved.simulated)
	if caveat != "" {
		fix.Description += "; " + caveat
	}
	fix.Edits = editsBetween(p.finder.original.edited, solved.edited)
	fix.Automatic = len(fix.Edits) > 0 && solved.automatic && caveat == ""
	return fix
}

// isAdvisory reports whether a fault is only advice, such as a note on emptyDir, and not the failure of a scenario.
func isAdvisory(f fault.Fault) bool { return f.Certainty == "" }
