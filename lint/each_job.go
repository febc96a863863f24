package lint

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/render/manifest"
)

// forEachJob is what Plan and Needs share. It returns do's result for each job that has a workload, and
// lists what could not be rendered or placed.
func forEachJob[T any](
	ctx context.Context, units []*manifest.Unit, opts Options, do func(context.Context, *job, *checker.Result) (T, error),
) ([]T, []manifest.Skip, error) {
	jobs, err := jobsOf(units, opts.Targets, opts.Inventory, opts)
	if err != nil {
		return nil, nil, err
	}
	type outcome struct {
		values  []T
		skipped []manifest.Skip
	}
	outcomes, err := inParallel(ctx, jobs, opts.Progress, func(ctx context.Context, j *job) (o outcome, err error) {
		o.skipped = unrendered(j)
		if err = guarded(func() error {
			run := j.input.Admit()
			o.skipped = append(o.skipped, unplaced(run)...)
			if len(run.Set.Workloads) == 0 {
				return nil
			}
			value, err := do(ctx, j, run)
			o.values = []T{value}
			return err
		}); err != nil {
			err = fmt.Errorf("%s: %w", j.name(), err)
		}
		return o, err
	})
	values, skipped := []T{}, slices.Clone(opts.Skipped)
	for _, o := range outcomes {
		values, skipped = append(values, o.values...), append(skipped, o.skipped...)
	}
	return values, sortedSkips(skipped), err
}

func unrendered(j *job) []manifest.Skip {
	var skips []manifest.Skip
	for _, unit := range j.units {
		for _, problem := range unit.Problems {
			if problem.Rule == manifest.RenderFailed {
				skips = append(skips, manifest.Skip{Path: cmp.Or(problem.At.File, unit.Name), Reason: problem.Message, Unchecked: true})
			}
		}
	}
	return skips
}
