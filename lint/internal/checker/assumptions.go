package checker

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
)

// FindAssumptions sets Assumes on the outcomes of Simulate, which had the same options. Where the inventory leaves a fact
// open, it simulates again with the other answer, and marks the outcomes whose verdict then differs.
func (r *Result) FindAssumptions(ctx context.Context, opts scenario.Options) error {
	if r.Cluster.Assumed { // the report says that all of it is
		return nil
	}
	opts.Steps, opts.Layout = cmp.Or(r.steps, scenario.DefaultSteps)/alternativeShare, false
	for i, o := range r.Outcomes {
		if o.Verdict == finding.Holds {
			r.Outcomes[i].Assumes = slices.Clone(o.Workload.Assumes)
		}
	}
	for _, guess := range r.Cluster.Guesses {
		if err := r.tryOtherSize(ctx, opts, guess); err != nil {
			return err
		}
	}
	return r.tryZonalVolumes(ctx, opts)
}

// alternativeShare divides the step limit for a second simulation. A search that runs out counts as a different verdict.
const alternativeShare = 10

// An outcomeKey names an outcome across simulations, by the index of its workload in the set.
type outcomeKey struct {
	workload int
	scenario finding.Scenario
}

// differing returns the outcomes of r, in the scenarios that were simulated again, for which another result has another
// verdict or none. Both sets have the same workloads in the same order.
func (r *Result) differing(set *workload.Set, other *scenario.Result, only []finding.Scenario) []*scenario.Outcome {
	index := map[*workload.Workload]int{}
	for i, w := range set.Workloads {
		index[w], index[r.Set.Workloads[i]] = i, i
	}
	verdicts := map[outcomeKey]finding.Verdict{}
	for _, o := range other.Outcomes {
		verdicts[outcomeKey{index[o.Workload], o.Scenario}] = o.Verdict
	}
	var changed []*scenario.Outcome
	for i, o := range r.Outcomes {
		verdict := verdicts[outcomeKey{index[o.Workload], o.Scenario}]
		open := o.Verdict == finding.Undecided || verdict == finding.Undecided && o.Verdict != finding.Holds
		if verdict != o.Verdict && !open && (only == nil || slices.Contains(only, o.Scenario)) {
			changed = append(changed, &r.Outcomes[i])
		}
	}
	return changed
}

func (r *Result) tryOtherSize(ctx context.Context, opts scenario.Options, guess cluster.Guess) error {
	if r.Cluster.Pool(guess.Pool) == nil {
		return nil
	}
	other := resize.Reshape(r.Cluster, guess.Pool, func(shape cluster.Shape) cluster.Shape {
		for name, amount := range guess.Taken {
			if shape.Allocatable[name] != amount {
				return shape
			}
		}
		shape.Allocatable = maps.Clone(shape.Allocatable)
		maps.Copy(shape.Allocatable, guess.Other)
		return shape
	})
	result, err := scenario.NewSimulator(other).Simulate(ctx, r.Set, opts)
	if err != nil {
		return err
	}
	for _, o := range r.differing(r.Set, result, opts.Only) {
		o.Assumes = append(o.Assumes, guess.Text)
		for i := range r.Faults {
			// What fails only under a guess is no error.
			if f := &r.Faults[i]; f.Workload == o.Workload && f.Scenario == o.Scenario && f.Certainty != "" {
				f.Details = append(f.Details, "this assumes that "+guess.Text)
				if f.Severity == finding.Error {
					f.Severity = finding.Warning
				}
			}
		}
	}
	return nil
}

// tryZonalVolumes simulates the scenarios in which pods move, with every volume that may stay in its zone doing so.
func (r *Result) tryZonalVolumes(ctx context.Context, opts scenario.Options) error {
	set, assumed := r.Set.WithZonalVolumes()
	if len(assumed) == 0 || !slices.ContainsFunc(r.Outcomes, func(o scenario.Outcome) bool { return o.Scenario == finding.ZoneLoss }) {
		return nil
	}
	opts.Only = []finding.Scenario{finding.Drain, finding.ZoneLoss, finding.NodeLoss}
	result, err := r.simulator.Simulate(ctx, set, opts)
	if err != nil {
		return err
	}
	for _, o := range r.differing(set, result, opts.Only) {
		if o.Verdict == finding.Holds {
			o.Assumes = append(o.Assumes, assumed[o.Workload]...)
		}
	}
	return nil
}
