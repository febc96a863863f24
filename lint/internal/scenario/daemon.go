package scenario

import (
	"fmt"
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// This file models the DaemonSet controller of Kubernetes 1.34 (pkg/controller/daemon).

func (sim *simulation) daemons() []*workloadState {
	return sim.where(func(w *workloadState) bool { return w.placedFirst() && !w.refused })
}

// installDaemons adds the DaemonSets' pods to the snapshot, from the highest priority to the lowest.
func (sim *simulation) installDaemons() {
	for _, w := range sim.daemons() {
		if w.want > 0 {
			g := &group{sim: sim, snapshot: sim.snapshot, workloads: []*workloadState{w}}
			g.install()
			model := sim.compile(g.snapshot, g.demands([]int{w.want}), placement.Options{})
			w.nodes = model.NewLayout(g.sampleInstall(model, placement.LeastAllocated), false).Placed(0)
			sim.snapshot = g.snapshot
		} else if _, onNew := sim.snapshot.Wanted(w.pod); !onNew && !sim.cluster.Assumed {
			w.advice = append(w.advice, *sim.noEligibleNode(w))
		}
		sim.snapshot = sim.snapshot.WithDaemon(w.pod, w.nodes)
	}
}

func (sim *simulation) noEligibleNode(w *workloadState) *Fault {
	field := "tolerations"
	if len(w.Pod.Spec.NodeSelector) > 0 {
		field = "nodeSelector"
	} else if affinity := w.Pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		field = "affinity"
	}
	return w.fault(fault.DaemonSetNoNodes, finding.Install, finding.Note, "no node is eligible, so it runs no pod",
		w.Field("leaves no node", field))
}

// rollOutDaemons simulates the rollouts of DaemonSets. With no surge, each new pod takes the place of the old. With it, each
// node must hold both.
func (sim *simulation) rollOutDaemons(groups []*group) {
	for _, w := range sim.daemons() {
		if !sim.simulates(finding.Rollout) || w.failed || w.want == 0 || w.Strategy.Type != workload.RollingUpdate {
			continue
		}
		w.note(Outcome{Scenario: finding.Rollout, Verdict: finding.Holds, Fit: w.want, Want: w.want}, nil)
		if scaled(w.Strategy.MaxSurge, w.want, true) == 0 {
			continue
		}
		if room := sim.quotaRoom(w); room.pods == 0 {
			w.noteQuotaDeadlock(room)
			continue
		}
		priority := w.Pod.Priority
		if w.NeverPreempts {
			priority = math.MinInt32
		}
		sim.merged(notBelow(sim.coupledGroups(groups, []*workloadState{w})[0], priority)).surge(w)
		if c := sim.contentionOf(groups); c.all != nil && w.verdict(finding.Rollout) != finding.Always {
			c.tier(priority).surge(w)
		}
	}
}

// surge starts a second pod of a DaemonSet on each of its nodes, once the group is installed.
func (g *group) surge(w *workloadState) {
	with, q := g.withPostInstallPod(w, false)
	q.scenario = finding.Rollout
	q.demands[len(g.workloads)].Pod = revision(w.Workload, "next")
	for _, d := range with.decide(q) {
		with.report(finding.Rollout, d, func(f *Fault, ce *counterexample) {
			f.Message = fmt.Sprintf("the next rollout %s hang: on %d of %s the surge pod cannot start next to the old one%s",
				d.will(), d.want-d.fit, plural(d.want, "node"), ce.because())
			f.Causes = slices.Insert(f.Causes, 0, w.strategyCause("maxSurge", "starts the new pod before the old one stops"))
		})
	}
}

// starveDaemons looks for a way in which replicas fill a node while a DaemonSet has no pod there: as it is added or
// updated. A DaemonSet that outranks them would preempt.
func (sim *simulation) starveDaemons(groups []*group) {
	if sim.cluster.Assumed || sim.options.NoAdvice || !sim.simulates(finding.Rollout) {
		return
	}
	daemons := sim.daemons()
	for _, daemon := range daemons {
		if daemon.failed || daemon.PriorityUnknown || len(daemon.nodes) == 0 {
			continue
		}
		snapshot := sim.withoutOwnPods.Clone()
		for _, other := range daemons {
			if other != daemon {
				snapshot = snapshot.WithDaemon(other.pod, other.nodes)
			}
		}
		if _, crowded := snapshot.NodeWithoutRoom(daemon.pod); !crowded {
			sim.starve(daemon, snapshot, groups)
		}
	}
}

func (sim *simulation) starve(daemon *workloadState, snapshot *placement.Snapshot, groups []*group) {
	var packed []*workloadState
	for _, g := range groups {
		if slices.ContainsFunc(g.workloads, func(w *workloadState) bool {
			return w.failed || w.Pod.Priority < daemon.Pod.Priority && !daemon.NeverPreempts
		}) {
			continue
		}
		counts := g.counts((*workloadState).most)
		model := sim.compile(snapshot, g.demands(counts), placement.Options{})
		layout := model.NewLayout(model.Sample(model.Start(), g.fill(counts, false), placement.MostAllocated, sim.stepLimit()), false)
		snapshot.Occupy(layout)
		packed = append(packed, g.workloads...)
		if node, crowded := snapshot.NodeWithoutRoom(daemon.pod); crowded {
			slices.Reverse(packed)
			f := daemon.fault(
				fault.DaemonSetStarved,
				finding.Rollout,
				finding.Note,
				fmt.Sprintf("replicas of %s can fill a node, such as %s, so that its pod cannot be added or updated there",
					names(packed), node.Name),
				daemon.Field("does not outrank them", "priorityClassName"),
			)
			f.Details = []string{"give it a higher priority, such as priorityClassName: system-node-critical, and it will preempt them"}
			daemon.advice = append(daemon.advice, *f)
			return
		}
	}
}
