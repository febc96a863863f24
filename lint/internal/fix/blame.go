package fix

import (
	"slices"

	"github.com/speclint/speclint/lint/internal/fault"
)

// A constraint is something in a manifest that keeps pods off nodes.
type constraint struct {
	cause fault.Cause
	// drop takes the constraint out of the way.
	drop edit
	// remedies are worked out only for a constraint that is to blame.
	remedies func() []remedy
}

// constraints lists what may keep the fault's pods off nodes. Items of one list come in their order.
func (p *problem) constraints() []constraint {
	constraints := slices.Concat(p.nodeConstraints(), p.taintConstraints())
	// Concentration is reported because a pod asks to be spread. Not to ask would hide it, and mend nothing.
	if !p.concentrated() {
		constraints = slices.Concat(constraints, p.affinityConstraints(), p.spreadConstraints())
	}
	return slices.Concat(constraints, p.portConstraints(), p.requestConstraints())
}

// blame returns least sets of constraints without which the fault is gone: each constraint that is such a set on its
// own, or failing that, one set of several.
func (p *problem) blame() [][]constraint {
	all := p.constraints()
	var sets [][]constraint
	for _, c := range all {
		if p.clears(c.drop) {
			sets = append(sets, []constraint{c})
		}
	}
	if len(sets) > 0 || len(all) < 2 || !p.clears(dropAll(all)) {
		return sets
	}
	// The last are spared first. They are the requests, which an author is least free to change.
	for i := len(all) - 1; i >= 0 && len(all) > 2; i-- {
		if fewer := slices.Delete(slices.Clone(all), i, i+1); p.clears(dropAll(fewer)) {
			all = fewer
		}
	}
	return [][]constraint{all}
}

// dropAll drops the last constraint first, so that the indices of the others stay right.
func dropAll(constraints []constraint) edit {
	var edits []edit
	for _, c := range slices.Backward(constraints) {
		edits = append(edits, c.drop)
	}
	return inOrder(edits...)
}

// spec returns a field of the pod's spec, in the workload that has the fault.
func (p *problem) spec(path ...string) field {
	return p.current.fieldOf(p.fault.Workload.EditableField(path...))
}

// constraintAt returns the constraint that a field is, or none if the author did not write it: admission adds some.
func (p *problem) constraintAt(f field, label string, remedies func() []remedy) []constraint {
	if f.in(p.current.edited) == nil {
		return nil
	}
	return []constraint{{cause: p.causeAt(f, label), drop: f.remove(), remedies: remedies}}
}

func (p *problem) causeAt(f field, label string) fault.Cause {
	return fault.Cause{Object: p.current.objects[f.object], Path: f.path, Label: label}
}

// remediesOn returns remedies that are all on the topic of one field.
func remediesOn(f field, candidates ...candidate) []remedy {
	remedies := make([]remedy, len(candidates))
	for i, proposed := range candidates {
		remedies[i] = proposed.remedy(f.topic())
	}
	return remedies
}
