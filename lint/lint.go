// Package lint checks rendered manifests against rules and against a cluster.
//
// Lint reports findings, Plan shows where the pods go, and Needs gives the smallest cluster that would do. All three
// take the units that package render makes, and return plain data.
//
// Cluster, Zone, Node, Pool, Workload and Pods are rows of those reports, and not inputs. A cluster is given as an Inventory.
package lint

import (
	"context"
	"slices"

	"github.com/speclint/speclint/lint/internal/ignore"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/validate/custom"
	"github.com/speclint/speclint/render/manifest"
)

// Lint checks each unit alone, and each of opts.Targets as a whole.
//
// What is wrong with a unit is a finding. An error means that Lint could not run: a policy does not compile, an ignore
// names no known rule, or ctx is done. The same input gives the same report.
func Lint(ctx context.Context, units []*manifest.Unit, opts Options) (*Report, error) {
	jobs, err := jobsOf(units, opts.Targets, opts.Inventory, opts)
	if err != nil {
		return nil, err
	}
	l, err := newLinter(ctx, jobs, opts)
	if err != nil {
		return nil, err
	}
	results, err := inParallel(ctx, jobs, opts.Progress, l.lint)
	if err != nil {
		return nil, err
	}
	report := summarize(results, slices.Concat(opts.Skipped, l.ignores.Unread(), unvalidated(results)))
	report.Summary.Environments = describeEnvironments(opts)
	entries := l.filter(results, report)
	if !opts.NoFixes {
		if err := l.addFixes(ctx, results, entries); err != nil {
			return nil, err
		}
	}
	report.setFindings(entries)
	return report, nil
}

// A linter holds what the jobs of one call to Lint share.
type linter struct {
	Options
	engine  *policy.Engine
	ignores *ignore.Set
	crds    *custom.Registry
	// admits and simulates say whether any rule that is on needs admission, and the scenarios.
	admits, simulates bool
	// previous has the jobs of Options.Since, by name.
	previous map[string]*job
	// overlapping has the units that share a file with another, and so may have the same findings.
	overlapping map[*manifest.Unit]bool
}

func newLinter(ctx context.Context, jobs []*job, opts Options) (*linter, error) {
	if opts.Policies == nil {
		var err error
		if opts.Policies, err = LoadPolicies(ctx, PolicyOptions{}); err != nil {
			return nil, err
		}
	}
	l := &linter{Options: opts, engine: opts.Policies.engine, crds: newCRDRegistry(jobs, opts), overlapping: overlappingUnits(jobs)}
	l.admits, l.simulates = checkerWanted(l.engine)
	var err error
	if l.previous, err = previousJobs(opts); err != nil {
		return nil, err
	}
	l.ignores, err = newIgnores(l.engine.Catalog, opts)
	return l, err
}

// filter returns the entries that are to be reported, and counts in the report those that are not.
func (l *linter) filter(results []*result, report *Report) []*entry {
	entries := l.inputEntries(results)
	for _, r := range results {
		entries = append(entries, r.entries...)
	}
	entries, report.Summary.Ignored = without(entries, func(e *entry) bool { return l.ignores.Silences(e.forIgnores()) })
	entries = append(entries, l.unusedIgnores(results)...)
	l.setFingerprints(entries)

	report.known = baselineEntries(entries)
	if l.Baseline != nil {
		known, stale := l.Baseline.match(entries, l.Prefix)
		if !l.Partial && l.Since == nil {
			report.Summary.StaleBaseline = stale
		}
		entries, report.Summary.Baselined = without(entries, func(e *entry) bool { return known[e] })
	}
	if l.Since != nil {
		entries, report.Summary.Unchanged = without(entries, l.isOld)
	}
	return merge(entries)
}

// without returns the entries for which drop is false, and the number of findings that the others make. What environments
// share counts once, as it would be listed.
func without(entries []*entry, drop func(*entry) bool) ([]*entry, int) {
	var dropped []*entry
	kept := slices.DeleteFunc(entries, func(e *entry) bool {
		if !drop(e) {
			return false
		}
		dropped = append(dropped, e)
		return true
	})
	if slices.ContainsFunc(dropped, func(e *entry) bool { return e.from.deployment.hasReleases }) {
		return kept, len(joinByCause(groupAcrossUnits(dropped)))
	}
	return kept, len(dropped)
}
