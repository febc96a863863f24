package scenario

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A pdb is a PodDisruptionBudget with the status that the disruption controller of Kubernetes 1.34 would compute for it
// (pkg/controller/disruption).
type pdb struct {
	*workload.Budget
	workloads []*workloadState
	// healthy is status.currentHealthy after the install, and desired is status.desiredHealthy.
	healthy, desired int
	// unscalable is a selected workload with no scale subresource, if the controller needs one. The PDB then allows no
	// eviction.
	unscalable *workloadState
}

// pdbs returns the PodDisruptionBudgets whose selected workloads are all simulated, and can all be installed.
func (sim *simulation) pdbs() []*pdb {
	var pdbs []*pdb
	for _, source := range sim.set.Budgets {
		b, known := &pdb{Budget: source}, true
		for _, w := range source.Selects {
			switch m := sim.stateOf[w]; {
			case w.Phase != workload.Release:
			case m == nil:
				known = known && w.Controller == workload.Job // a suspended one has no pod
			case m.failed:
				known = false
			case m.want > 0:
				b.workloads = append(b.workloads, m)
			}
		}
		if known && len(b.workloads) > 0 {
			b.count()
			pdbs = append(pdbs, b)
		}
	}
	return pdbs
}

// byScale reports whether the controller needs the scale of the pods' owners, as it does for all but a plain minAvailable.
func (b *pdb) byScale() bool {
	return b.MaxUnavailable != nil || b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
}

func (b *pdb) count() {
	expected := 0
	for _, w := range b.workloads {
		b.healthy += w.want
		switch {
		case !b.byScale() || w.scales():
			expected += w.want
		case w.Controller != workload.Pod: // a bare pod is only left out of the sum
			b.unscalable = w
		}
	}
	switch {
	case b.unscalable != nil || expected == 0 || b.MaxUnavailable == nil && b.MinAvailable == nil:
		b.desired = b.healthy
	case b.MaxUnavailable != nil:
		b.desired = max(0, expected-scaled(*b.MaxUnavailable, expected, true))
	default:
		b.desired = scaled(*b.MinAvailable, expected, true)
	}
}

func (b *pdb) allowed() int { return max(0, b.healthy-b.desired) }

func (b *pdb) selects(w *workloadState) bool { return slices.Contains(b.workloads, w) }

// cause returns the PDB's minAvailable or maxUnavailable, labelled with the number of pods that it keeps running.
func (b *pdb) cause() fault.Cause {
	cause := fault.Cause{Object: b.Object, Path: []string{"spec"}, Label: "sets neither minAvailable nor maxUnavailable"}
	value := b.MinAvailable
	if b.MaxUnavailable != nil {
		value, cause.Path = b.MaxUnavailable, cause.Path.Field("maxUnavailable")
	} else if value != nil {
		cause.Path = cause.Path.Field("minAvailable")
	}
	switch {
	case value == nil:
	case b.unscalable != nil:
		cause.Label = "needs the scale of every owner of its pods"
	case value.Type == intstr.String && value == b.MinAvailable:
		cause.Label = fmt.Sprintf("%s of %d rounds up to %d", value.StrVal, b.healthy, b.desired)
	default:
		cause.Label = fmt.Sprintf("keeps %d of %s running", b.desired, plural(b.healthy, "pod"))
	}
	if b.Setting != nil {
		return labelled(*b.Setting, "the operator makes a PodDisruptionBudget that %s", cause.Label)
	}
	return cause
}

// title names the PDB in a message.
func (b *pdb) title() string {
	if b.Setting != nil {
		return "the PodDisruptionBudget that is made for " + b.Object.Kind + "/" + b.Object.Name
	}
	return "PodDisruptionBudget/" + b.Object.Name
}

// selectorCause returns the field that decides which pods the PDB selects.
func (b *pdb) selectorCause(label string) fault.Cause {
	if b.Setting != nil {
		return labelled(*b.Setting, "the operator makes a PodDisruptionBudget that %s", label)
	}
	return fault.Cause{Object: b.Object, Path: []string{"spec", "selector"}, Label: label}
}
