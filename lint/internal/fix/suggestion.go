package fix

import (
	"context"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

// CanSuggest reports whether Suggest may have a fix for a fault that no scenario found.
func CanSuggest(f fault.Fault) bool {
	return f.Object != nil && (len(f.Suggestions) > 0 || f.Rule == sharedClaim)
}

// Suggest returns a Result for each of some faults of admission or of the rules. It keeps the suggestions that clear the fault
// and bring no new warning or error.
func Suggest(ctx context.Context, s Subject, faults []fault.Fault) ([]Result, error) {
	t := newFinder(ctx, s, newWorkLimit(s.Run))
	results := make([]Result, len(faults))
	for i, f := range faults {
		if t.work.allowFor(s.Severity(f, nil)) {
			results[i].Fixes = t.checkSuggestions(f)
		}
		results[i].CutShort = t.work.exhausted
		if t.work.err != nil {
			return nil, t.work.err
		}
	}
	return results, nil
}

func (t *finder) checkSuggestions(f fault.Fault) []finding.Fix {
	suggestions := f.Suggestions
	if f.Rule == sharedClaim {
		suggestions = t.sharedClaimSuggestions(f)
	}
	var found []verified
	for _, suggestion := range suggestions {
		c := t.candidateOf(suggestion)
		wanted := c.edit(t.original.edited)
		if len(found) == mostFixes || !t.work.mayTry() || !t.clearsSuggested(f, wanted) {
			continue
		}
		w := t.writeBack(wanted, t.subject.scopeOf(f))
		if !slices.Equal(w.rendered.objects, wanted.objects) && !t.clearsSuggested(f, w.rendered) {
			continue
		}
		found = append(found, verified{candidate: c, writing: w})
	}
	sortByOrder(found)
	fixes := make([]finding.Fix, len(found))
	for i, solved := range found {
		fixes[i] = solved.asFix()
	}
	return fixes
}

func (t *finder) candidateOf(suggestion fault.Suggestion) candidate {
	var edits []edit
	for _, change := range suggestion.Changes {
		index, known := t.original.index[change.Object]
		switch at := (field{index, change.Path}); {
		case !known:
		case change.Value == nil:
			edits = append(edits, at.remove())
		default:
			edits = append(edits, at.set(change.Value))
		}
	}
	return propose(keeps, inOrder(edits...), "%s", suggestion.Text).automaticIf(suggestion.Automatic)
}

// clearsSuggested reports whether an edited copy is rid of a fault, and has no new warning or error. In a large subject it
// compares only the objects that seem related, if they have the fault among themselves.
func (t *finder) clearsSuggested(f fault.Fault, wanted edited) bool {
	before, key := t.original, t.original.keyOf(f)
	counts := t.known
	if t.large() {
		part := t.onlyRelated(f, wanted)
		if simulated, partCounts := t.check(part(t.original.edited)); partCounts[key].count > 0 {
			before, counts, wanted = simulated, partCounts, part(wanted)
		}
	}
	after, now := t.check(wanted)
	if after == nil || now[key].count >= max(1, counts[key].count) {
		return false
	}
	// Pods that admission refused have never been placed. What stands in their way next is not the fix's doing.
	refused := before.workloadAt(key.object)
	for k, count := range now {
		revealed := k.object == key.object && (refused == nil || refused.Unplaced != "") && after.faults[k]
		if was := counts[k]; !revealed && (count.count > was.count || !was.severity.AtLeast(count.severity)) {
			return false
		}
	}
	return true
}

// check takes an edited copy through admission, the scenarios and the rules, and counts its warnings and errors.
func (t *finder) check(d edited) (*simulated, map[faultKey]severityCount) {
	s := t.prepare(d)
	run := s.input.Admit()
	if !t.work.simulate(t.ctx, run, scenario.Options{Previous: t.subject.Previous}) {
		return nil, nil
	}
	s.setRun(run)
	var fromRules []fault.Fault
	if t.subject.Policies != nil {
		t.work.spent += perJudged * len(s.input.Objects)
		fromRules, t.work.err = t.subject.Policies(t.ctx, s.input, run, nil)
	}
	return s, t.countAll(s, fromRules)
}

// onlyRelated returns the edit that removes every object but those that a fault or its fix names, and those that admission reads.
func (t *finder) onlyRelated(f fault.Fault, wanted edited) edit {
	named := map[*manifest.Object]bool{f.Object: true}
	for _, cause := range f.Causes {
		named[cause.Object] = true
	}
	return func(d edited) edited {
		d.objects = slices.Clone(d.objects)
		for i, object := range t.original.objects {
			if !named[object] && object == wanted.objects[i] && !workload.SetsConditions(object) {
				d.objects[i] = nil
			}
		}
		return d
	}
}
