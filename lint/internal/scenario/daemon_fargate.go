package scenario

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
)

// checkFargate fails the install of each DaemonSet that tolerates the taint of Fargate's nodes. The DaemonSet controller
// makes a pod for each such node, but a Fargate node runs only the pod that it was started for.
func (sim *simulation) checkFargate() {
	for _, w := range sim.daemons() {
		toleration := w.Pod.FargateToleration()
		if toleration < 0 || w.failed {
			continue
		}
		wanted := func(shape cluster.Shape) bool { return shape.NoDaemonSets && w.Pod.MayUse(shape) }
		pending := 0
		for _, node := range sim.cluster.Nodes {
			if wanted(node.Shape) {
				pending++
			}
		}
		f := w.fault(fault.Unschedulable, finding.Install, finding.Warning, "its pod will stay Pending on any Fargate node that is started",
			w.Field("tolerates Fargate's taint", "tolerations", strconv.Itoa(toleration)))
		f.Certainty = finding.Possible
		f.Details = []string{"keep it off them with a required node affinity: " + cluster.ComputeTypeLabel + " NotIn [fargate]"}
		if pending > 0 {
			f.Severity, f.Certainty, f.Event = finding.Error, finding.Always, "Too many pods"
			f.Message = fmt.Sprintf("%s of %s can be scheduled: a Fargate node takes no second pod", only(w.want), w.pods(w.want+pending))
			clear(w.records)
		} else if !slices.ContainsFunc(sim.cluster.Pools, func(pool *cluster.Pool) bool {
			return pool.Autoscaler != cluster.NoAutoscaler && len(pool.Offers) > 0 && wanted(pool.Offers[0].Shape)
		}) {
			continue
		}
		f.Fit, f.Want = new(w.want), new(w.want+max(1, pending))
		w.note(Outcome{Scenario: finding.Install, Verdict: f.Certainty, Fit: *f.Fit, Want: *f.Want}, f)
	}
}
