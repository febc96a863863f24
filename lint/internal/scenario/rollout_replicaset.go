package scenario

import (
	"fmt"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// checkReplicaSetQuotas fails the rollout of each Deployment whose next ReplicaSet a ResourceQuota has no room for. The
// controller makes the new ReplicaSet first, whatever the strategy, and deletes old ones only once a rollout is complete
// (getNewReplicaSet and cleanupDeployment in pkg/controller/deployment/sync.go).
func (sim *simulation) checkReplicaSetQuotas() {
	for _, w := range sim.workloads {
		quota := w.ReplicaSetQuota
		if quota == nil || w.verdict(finding.Rollout) == "" {
			continue
		}
		const name = workload.ReplicaSetCount
		message := fmt.Sprintf("the next rollout will hang: ResourceQuota/%s has no room for its new ReplicaSet", quota.Name)
		f := w.fault(fault.RolloutDeadlock, finding.Rollout, finding.Error, message, quota.Causes[name],
			fault.Cause{Object: w.Object, Path: []string{"kind"}, Label: "makes a ReplicaSet for each revision"})
		f.Certainty, f.Fit, f.Want, f.Quota = finding.Always, new(0), new(w.want), quota
		f.Event = fmt.Sprintf("exceeded quota: %s, requested: %s=1, used: %[2]s=%d, limited: %[2]s=%[4]d",
			quota.Name, name, quota.Used[name], quota.Hard[name])
		f.Details = []string{"a Deployment needs one ReplicaSet more during a rollout, " +
			"and keeps as many old ones as revisionHistoryLimit says"}
		w.note(Outcome{Scenario: finding.Rollout, Verdict: finding.Always, Want: w.want}, f)
	}
}
