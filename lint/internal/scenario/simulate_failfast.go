package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
)

// hasFailure reports whether any of the workload's outcomes so far does not hold.
func (w *workloadState) hasFailure() bool {
	for _, r := range w.records {
		if r.Verdict != finding.Holds {
			return true
		}
	}
	return false
}

func (g *group) hasSuspect() bool {
	return slices.ContainsFunc(g.workloads, func(w *workloadState) bool { return w.Workload.String() == g.sim.options.Suspect })
}

// trySuspect takes the group of Options.Suspect through its own scenarios, before any other group is installed.
func (sim *simulation) trySuspect(groups []*group) {
	if at := slices.IndexFunc(groups, (*group).hasSuspect); at >= 0 && sim.options.FailFast {
		sim.eachUntilFailure(groups[at:at+1], func(g *group) {
			g.install()
			if !slices.ContainsFunc(g.workloads, (*workloadState).hasFailure) {
				g.afterInstall()
			}
		})
	}
}

// eachUntilFailure calls f on one group after another, the suspect first, until one has a failure.
func (sim *simulation) eachUntilFailure(groups []*group, f func(*group)) {
	if at := slices.IndexFunc(groups, (*group).hasSuspect); at > 0 {
		groups = slices.Concat(groups[at:at+1], groups[:at], groups[at+1:])
	}
	for _, g := range groups {
		if sim.ctx.Err() != nil {
			return
		}
		f(g)
		if slices.ContainsFunc(g.workloads, (*workloadState).hasFailure) {
			sim.failedPods = sum(g.counts((*workloadState).most))
			return
		}
	}
}
