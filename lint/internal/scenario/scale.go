package scenario

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
)

func (w *workloadState) autoscaled() bool { return w.Autoscaler != nil && w.Autoscaler.Max > w.want }

// most returns the number of pods at the autoscaler's maximum, if there is one.
func (w *workloadState) most() int {
	if w.autoscaled() {
		return w.Autoscaler.Max
	}
	return w.want
}

// scaleOut takes each workload with a HorizontalPodAutoscaler to maxReplicas, or as far as its quotas allow.
func (g *group) scaleOut() {
	applicable := g.applicable(finding.Scale, (*workloadState).autoscaled)
	want := g.running()
	for _, i := range applicable {
		w := g.workloads[i]
		want[i] = min(w.Autoscaler.Max, w.want+g.sim.quotaRoom(w).pods)
	}
	q := g.growTo(g.running(), want, applicable)
	q.scenario, q.transitions.Gradual = finding.Scale, true
	for _, d := range g.decide(q) {
		w := g.workloads[d.workload]
		d.want = w.Autoscaler.Max
		if d.verdict != finding.Always && want[d.workload] < d.want && !g.joint() {
			w.noteQuotaCeiling(g.sim.quotaRoom(w), nil)
			continue
		}
		g.report(finding.Scale, d, func(f *Fault, ce *counterexample) {
			f.Message = fmt.Sprintf("%s of the %d replicas that its autoscaler may ask for can be scheduled%s", d.most(), d.want,
				ce.because())
			if d.verdict == finding.Possible {
				f.Message = fmt.Sprintf("a scale-out may stop at %d of %d replicas: the next pod cannot be scheduled%s", d.fit,
					d.want, ce.because())
			}
			if d.fit > 0 {
				f.Causes = slices.Insert(f.Causes, 0, w.maxCause())
			}
		})
	}
}
