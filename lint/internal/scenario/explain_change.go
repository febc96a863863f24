package scenario

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
)

// competitorGrowthCauses returns the fields in which other workloads have grown since the previous revision, in a resource
// that the Pending pod lacks.
func (ce *counterexample) competitorGrowthCauses() []fault.Cause {
	at := slices.IndexFunc(ce.why.Refusals, func(r placement.NodesRefusing) bool { return r.Reason == placement.Insufficient })
	if at < 0 {
		return nil
	}
	others := ce.group.sim.where(func(w *workloadState) bool {
		return w != ce.pending && (w.placedFirst() || slices.Contains(ce.group.workloads, w))
	})
	return ce.group.sim.growthCauses(others, ce.why.Refusals[at].Resource)
}

// growthCauses returns the fields by which workloads ask for more of a resource than in the previous revision, if that is known.
func (sim *simulation) growthCauses(workloads []*workloadState, name corev1.ResourceName) []fault.Cause {
	const most = 3
	var causes []fault.Cause
	for _, w := range workloads {
		request := w.Pod.Requests[name]
		switch old := w.previous; {
		case sim.options.Previous == nil || request == 0 || len(causes) == most:
		case name != corev1.ResourcePods && (old == nil || old.Pod.Requests[name] < request):
			causes = append(causes,
				labelled(w.requestCause("requests", name), "each pod of %s now takes %s", w, cluster.Format(name, request)))
		case old == nil || old.Replicas < w.Replicas:
			causes = append(causes, labelled(w.ReplicasCause, "%s now has %s", w, w.pods(w.want)))
		}
	}
	return causes
}
