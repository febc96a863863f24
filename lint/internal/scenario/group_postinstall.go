package scenario

import (
	"slices"

	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// coupledGroups returns, for each of postInstall, the groups that it shares a selector, a host port or a volume with.
// postInstall has workloads whose pods are created after the install, such as hooks and a DaemonSet's surge pods.
func (sim *simulation) coupledGroups(groups []*group, postInstall []*workloadState) [][]*group {
	var release []*placement.Pod
	var groupOf []*group
	for _, g := range groups {
		for _, w := range g.workloads {
			release, groupOf = append(release, w.pod), append(groupOf, g)
			// A pre-upgrade hook meets the pods that run now, whatever the change does to their constraints.
			if w.previous != nil && changed(w.previous, w.Workload) {
				release, groupOf = append(release, revision(w.previous, "previous")), append(groupOf, g)
			}
		}
	}
	coupled := make([][]*group, len(postInstall))
	sim.snapshot.Links(slices.Concat(release, podsOf(postInstall)), func(a, b int) {
		a, b = min(a, b), max(a, b)-len(release)
		if a < len(release) && b >= 0 && !slices.Contains(coupled[b], groupOf[a]) {
			coupled[b] = append(coupled[b], groupOf[a])
		}
	})
	return coupled
}

// merged returns one group with the workloads of several.
func (sim *simulation) merged(groups []*group) *group {
	all := &group{sim: sim, snapshot: sim.snapshot}
	for _, g := range groups {
		all.workloads = append(all.workloads, g.workloads...)
	}
	all.preemptFor(func(w *workloadState) bool { return w.preempts })
	return all
}

// withPostInstallPod returns a copy of the group with one more workload at its end, and the query in which that workload's
// pods are created after the others are installed. With previous, the others are in the revision that runs now.
func (g *group) withPostInstallPod(postInstall *workloadState, previous bool) (*group, *query) {
	with := &group{sim: g.sim, snapshot: g.snapshot, workloads: append(slices.Clone(g.workloads), postInstall)}
	last := len(g.workloads)
	if g.joint() {
		with.parts = append(slices.Clone(g.parts), []int{last})
		with.before = g
	}
	want := with.running()
	installed := append(slices.Clone(want[:last]), 0)
	t := with.growTo(installed, want, []int{last})
	for i, w := range g.workloads {
		if old := w.previous; previous && old != nil && w.Controller != workload.DaemonSet {
			want[i], installed[i], t.partial = old.Replicas, old.Replicas, true
			t.demands[i].Pod, t.demands[i].Most = revision(old, "previous"), old.Replicas
		}
	}
	return with, t
}
