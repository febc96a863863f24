package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload"
)

// installHooks places each Helm hook and CronJob by itself: before the release if it is a pre-install hook, and otherwise
// beside the release's pods.
func (sim *simulation) installHooks(groups []*group) {
	hooks := sim.where(func(w *workloadState) bool { return w.Phase != workload.Release && !w.refused && w.want > 0 })
	if len(hooks) == 0 {
		return
	}
	coupled := sim.coupledGroups(groups, hooks)
	contention := sim.contentionOf(groups, slices.Concat(coupled...)...)
	for h, hook := range hooks {
		if hook.Phase == workload.PreInstall {
			(&group{sim: sim, snapshot: sim.withoutOwnPods, workloads: []*workloadState{hook}}).install()
			if hook.failed || !hook.UpgradeHook || sim.options.Previous == nil {
				continue
			}
		}
		near := sim.merged(coupled[h])
		near.installBeside(hook)
		if contention.all != nil && !hook.failed && len(contention.all.workloads) > len(near.workloads) {
			contention.all.installBeside(hook)
		}
	}
}

// installBeside places a hook once the group is installed. Before an upgrade, that is with the pods that run now.
func (g *group) installBeside(hook *workloadState) {
	with, q := g.withPostInstallPod(hook, hook.UpgradeHook)
	for _, d := range with.decide(q) {
		if d.verdict != finding.Holds || d.preempts {
			with.noteInstall(d)
		}
	}
}
