// Package fix proposes remedies for the checker's findings, and keeps those that it has seen to work.
//
// For each fault it first finds the constraints that are to blame, such as one anti-affinity term. It then tries the
// remedies for those constraints, and those that suit the scenario, starting with the one that keeps most of the
// author's intent. To try a remedy, it edits a copy of the objects and the cluster and simulates the scenarios again.
// The search runs on a subset of the objects, which is quick, and each fix is then verified once on all of them.
//
// A fix for what a chart renders is then turned into values, and checked again on what the chart renders with those.
package fix

import (
	"context"
	"slices"

	"github.com/speclint/speclint/internal/writeback"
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
	// Scope, if set, says which files the fixes for a fault may edit.
	Scope func(f fault.Fault) writeback.Scope
	// Severity says how much a fault matters. placement is set for the checker's.
	Severity func(f fault.Fault, placement *scenario.Fault) finding.Severity
}

func (s Subject) scopeOf(f fault.Fault) writeback.Scope {
	if s.Scope == nil {
		return writeback.Scope{}
	}
	return s.Scope(f)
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
	return findWithin(ctx, s, faults, newWorkLimit(s.Run))
}

func findWithin(ctx context.Context, s Subject, faults []*scenario.Fault, limit *workLimit) ([]Result, error) {
	whole := newFinder(ctx, s, limit)
	results := make([]Result, len(faults))
	var pending []pendingFix
	for i, f := range faults {
		if !hasRemedies(f) {
			continue
		}
		p := whole.problemOf(f)
		p.defers = whole.large()
		results[i] = p.findFixes()
		for _, d := range p.deferred {
			pending = append(pending, pendingFix{problem: p, result: i, edited: d})
		}
	}
	failed := whole.verifyTogether(pending)
	for i, f := range faults {
		if failed[i] {
			results[i] = whole.problemOf(f).findFixes()
		}
	}
	return results, whole.work.err
}

// hasRemedies reports whether a fault is one that an edit could clear.
func hasRemedies(f *scenario.Fault) bool {
	return f.Workload != nil && f.Object != nil && f.Rule != fault.Undecided && (f.Scenario != finding.Drain || !isAdvisory(f.Fault))
}

// findFixes searches on a subset of the objects. If the other workloads turn out to matter, as they do where the nodes
// are nearly full, it searches again on all objects.
func (p *problem) findFixes() Result {
	work := p.finder.work
	if !work.allowFor(p.finder.subject.Severity(p.fault.Fault, p.fault)) {
		return Result{CutShort: true}
	}
	var result Result
	part := p.subset()
	if part != nil {
		result = part.part.search(p, part.verify)
	}
	if part == nil || part.misleads {
		deferred := p.deferred
		p.deferred = nil
		again := p.search(p, func(solved verified) (edited, bool) { return solved.edited, true })
		if len(again.Fixes) >= len(result.Fixes) {
			result = again
		} else { // the work ran out before the second search got as far as the first
			p.deferred = deferred
		}
	}
	result.CutShort = work.exhausted
	return result
}

// search tries the remedies in order. verify accepts or rejects each one that works, and returns all of the subject's
// objects with its edits made. whole is the same problem among all of those.
func (p *problem) search(whole *problem, verify func(verified) (edited, bool)) Result {
	p.finder.work.trials, p.offered = 0, map[string]bool{}
	remedies, blame := p.remedies()
	inChart := isFromChart(p.fault.Workload.Object)
	sortRemedies(remedies, inChart)
	var found []verified
	for _, r := range remedies {
		best := orderOf(r.rank, inChart)
		if p.offered[r.topic] || len(found) >= mostFixes && best >= found[mostFixes-1].order() || r.rank == drops && enough(found) {
			continue
		}
		solved, ok := p.solve(r, mostFollowUps)
		if ok {
			solved.whole, ok = verify(solved)
		}
		if ok {
			solved.topic, solved.writing = r.topic, whole.writeBack(solved.whole)
			// A fix that the chart can express may yet be found on the same topic.
			p.offered[r.topic] = !solved.writing.needsTemplate
			found = withFix(found, solved)
			p.finder.work.hasFix = p.finder.work.hasFix || !solved.writing.needsTemplate
		}
	}
	result := Result{Blame: blame}
	for i, solved := range found {
		if len(result.Fixes) < mostFixes && (solved.rank != drops || !enough(found[:i])) {
			result.Fixes, result.edited = append(result.Fixes, p.present(solved, whole)), append(result.edited, solved.writing.rendered)
		}
	}
	return result
}

// writeBack works out how the user would make an edit. If a chart renders something else with the values that it finds, that
// must be a fix too.
func (p *problem) writeBack(wanted edited) writing {
	w := p.finder.writeBack(wanted, p.finder.subject.scopeOf(p.fault.Fault))
	if !slices.Equal(w.rendered.objects, wanted.objects) && !p.isCleanAfter(func(edited) edited { return w.rendered }) {
		return writing{needsTemplate: true, rendered: wanted}
	}
	return w
}

// present turns a verified candidate into the fix that is reported.
func (p *problem) present(solved verified, whole *problem) finding.Fix {
	fix := solved.asFix()
	if caveat := p.rolloutCaveat(solved, whole); caveat != "" {
		fix.Description, fix.Automatic = fix.Description+"; "+caveat, false
	}
	return fix
}

func (v verified) asFix() finding.Fix {
	return finding.Fix{
		Description: v.writing.describe(v.candidate), Checked: true,
		Edits: v.writing.edits, Automatic: v.automatic && len(v.writing.edits) > 0,
	}
}

// isAdvisory reports whether a fault is only advice, such as a note on emptyDir, and not the failure of a scenario.
func isAdvisory(f fault.Fault) bool { return f.Certainty == "" }
