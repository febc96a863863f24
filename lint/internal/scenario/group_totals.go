package scenario

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// packGreedily looks for a packing by placing one group after another. If it finds none, it looks for a Shortage.
func (c *contention) packGreedily() {
	g := c.tooManyToSearch
	var best packing
	for _, seed := range []int{placement.MostAllocated, placement.LeastAllocated} {
		best = g.sim.pack(g.snapshot, c.groups, seed)
		if best.missing == 0 {
			return
		}
	}
	demands := g.demands(g.running())
	if shortage, ok := g.snapshot.Overcommitted(demands); ok {
		blamed := g.workloads[shortage.PodTypes[len(shortage.PodTypes)-1]]
		for _, i := range shortage.PodTypes {
			if w := g.workloads[i]; len(best.nodes[w]) < w.running {
				blamed = w
			}
		}
		g.noteShortage(finding.Install, blamed, shortage, "cannot all be scheduled", min(len(best.nodes[blamed]), blamed.want-1),
			blamed.want)
		blamed.failed, blamed.running = true, len(best.nodes[blamed])
		return
	}
	lacksPods := func(w *workloadState) bool { return !w.failed && len(best.nodes[w]) < w.running }
	if at := slices.IndexFunc(g.workloads, lacksPods); at >= 0 {
		want := g.workloads[at].want
		g.report(finding.Install, decision{target: target{at, at, want}, verdict: finding.Undecided, fit: want, jointly: true}, nil)
	}
}

// checkTotalRequests compares the sum of all requests with the cluster: with every HorizontalPodAutoscaler at its maximum,
// and with each zone or node lost.
func (q *contention) checkTotalRequests() {
	g := q.tooManyToSearch
	blame := func(name finding.Scenario, shortage placement.Shortage, applicable []int, what string, want func(*workloadState) int) {
		for _, i := range slices.Backward(shortage.PodTypes) {
			if w := g.workloads[i]; slices.Contains(applicable, i) {
				g.noteShortage(name, w, shortage, what, -1, want(w))
				return
			}
		}
	}
	if applicable := g.applicable(finding.Scale, (*workloadState).autoscaled); len(applicable) > 0 {
		want := g.running()
		for _, i := range applicable {
			want[i] = g.workloads[i].Autoscaler.Max
		}
		if shortage, ok := g.snapshot.Overcommitted(g.demands(want)); ok {
			blame(finding.Scale, shortage, applicable, "cannot all be scheduled at their autoscalers' maximum",
				func(w *workloadState) int { return w.Autoscaler.Max })
		}
	}
	for _, name := range []finding.Scenario{finding.ZoneLoss, finding.NodeLoss} {
		applicable, want := g.applicable(name, (*workloadState).scales), make([]int, len(g.workloads))
		if len(applicable) == 0 || !g.sim.canLose(name) {
			continue
		}
		for _, i := range applicable {
			want[i] = g.workloads[i].running
		}
		if lost, shortage, ok := g.snapshot.OvercommittedWithout(g.demands(want), lossOf(name)); ok {
			blame(name, shortage, applicable, "cannot all run with "+lost+" lost", func(w *workloadState) int { return w.want })
		}
	}
}

// noteShortage records a shortage as the fault of one workload. There is no trace to show. A negative fit means unknown.
func (g *group) noteShortage(name finding.Scenario, w *workloadState, shortage placement.Shortage, what string, fit, want int) {
	f := w.fault(ruleOf[name], name, severityOf(name, finding.Always),
		fmt.Sprintf("its pods and those of %s %s", names(g.competingWith(w, &shortage)), what),
		labelled(w.ReplicasCause, "adds to the total"))
	f.Certainty, f.Details = finding.Always, []string{describeShortage(shortage)}
	if fit >= 0 {
		f.Fit, f.Want = &fit, &want
	}
	w.note(Outcome{Scenario: name, Verdict: finding.Always, Fit: max(0, fit), Want: want}, f)
}
