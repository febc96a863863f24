package fix

import (
	"slices"

	"github.com/speclint/speclint/internal/writeback"
	"github.com/speclint/speclint/internal/yamlfile"
)

// This file verifies many fixes with one simulation of the whole subject, so that the work grows with the number of findings
// and not with its square. That is sound only for fixes that cannot help or harm each other.

// isSelfContained reports whether an edit changes only disruption budgets and rollout strategies. Such an edit frees no room
// and takes none, so how it fares does not depend on the fixes for other workloads.
func (p *problem) isSelfContained(d edited) bool {
	original := p.finder.original
	if d.cluster != original.cluster || len(d.objects) != len(original.objects) {
		return false
	}
	for i, object := range d.objects {
		switch was := original.objects[i]; {
		case object == was:
		case object == nil:
			return false
		case object.Kind == "PodDisruptionBudget":
		case i != p.workloadIndex() || len(p.fault.Workload.Strategy.Path) == 0:
			return false
		default:
			for _, difference := range writeback.Differences(nil, was.Node(), object.Node()) {
				if !yamlfile.HasPrefix(difference.Path, p.fault.Workload.Strategy.Path) {
					return false
				}
			}
		}
	}
	return true
}

// A pendingFix is a self-contained fix that has worked on a subset, and is yet to be verified on the whole subject.
type pendingFix struct {
	problem *problem
	// result is the index of its fault among those that Find was given.
	result int
	edited edited
}

// verifyTogether verifies pending fixes, and returns the indices of the results that have one which fails.
func (t *finder) verifyTogether(pending []pendingFix) map[int]bool {
	failed := map[int]bool{}
	for len(pending) > 0 && t.work.err == nil {
		var batch []pendingFix
		batch, pending = t.takeBatch(pending)
		t.verifyBatch(batch, failed)
	}
	return failed
}

// takeBatch splits off fixes that are for different workloads and that edit different objects.
func (t *finder) takeBatch(pending []pendingFix) (batch, rest []pendingFix) {
	taken := map[int]bool{}
	for _, fix := range pending {
		objects := append(t.changedIn(fix.edited), fix.problem.workloadIndex())
		if slices.ContainsFunc(objects, func(i int) bool { return taken[i] }) {
			rest = append(rest, fix)
			continue
		}
		batch = append(batch, fix)
		for _, i := range objects {
			taken[i] = true
		}
	}
	return batch, rest
}

func (t *finder) changedIn(d edited) []int {
	var changed []int
	for i, object := range t.original.objects {
		if d.objects[i] != object {
			changed = append(changed, i)
		}
	}
	return changed
}

// verifyBatch makes all of a batch's edits and checks the whole subject once. A fix fails if its fault is still there, or if
// one of its objects has a new one. A new fault that belongs to no fix fails them all.
func (t *finder) verifyBatch(batch []pendingFix, failed map[int]bool) {
	all := t.original.edited
	all.objects = slices.Clone(all.objects)
	owners := map[int]int{}
	for _, fix := range batch {
		owners[fix.problem.workloadIndex()] = fix.result
		for _, i := range t.changedIn(fix.edited) {
			all.objects[i], owners[i] = fix.edited.objects[i], fix.result
		}
	}
	after, counts := t.check(all)
	failAll := after == nil
	for k, now := range counts {
		if was := t.known[k]; now.count > was.count || !was.severity.AtLeast(now.severity) {
			owner, owned := owners[k.object]
			failed[owner], failAll = failed[owner] || owned, failAll || !owned
		}
	}
	for _, fix := range batch {
		if failAll || !fix.problem.goneFrom(after) {
			failed[fix.result] = true
		}
	}
}
