package fix

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload"
)

// budgetRemedies let a budget allow an eviction.
func (p *problem) budgetRemedies() []remedy {
	if p.fault.Scenario != finding.Drain {
		return nil
	}
	var budgets []*workload.Budget
	for _, budget := range p.current.run.Set.Budgets {
		if budget == p.fault.Budget || slices.Contains(budget.Selects, p.fault.Workload) {
			budgets = append(budgets, budget)
		}
	}
	var remedies []remedy
	for _, budget := range budgets {
		spec := field{p.current.index[budget.Object], []string{"spec"}}
		if len(budgets) > 1 {
			remedies = append(remedies, remediesOn(spec, propose(keeps, spec.removeObject(),
				"remove PodDisruptionBudget/%s, so that no pod is under two budgets", budget.Object.Name))...)
		}
		remedies = append(remedies, loosenBudget(spec, budget)...)
	}
	if cause := p.fault.Workload.ReplicasCause; len(budgets) == 1 && budgets[0].MinAvailable != nil &&
		isCount(cause, p.fault.Workload.Replicas) {
		// More than this many is no longer the same deployment with a spare.
		const mostSpares = 3
		at, now := p.current.fieldOf(cause), p.fault.Workload.Replicas
		remedies = append(remedies, sizedRemedy(at.topic(), grows, now+1, now+mostSpares, func(n int) candidate {
			return propose(grows, at.setCount(n),
				"raise %s of %s/%s from %d to %d", at.name(), cause.Object.Kind, cause.Object.Name, now, n).sized(n)
		}))
	}
	return remedies
}

// loosenBudget lets one pod of a budget go, or as few more as will do.
func loosenBudget(spec field, budget *workload.Budget) []remedy {
	pods := 0
	for _, w := range budget.Selects {
		pods += w.Replicas
	}
	// A budget that lets several pods go is weaker than most would want, and one that lets all go guards nothing.
	letGo := func(n int, e edit, format string, args ...any) candidate {
		if n > 1 || n >= pods {
			return propose(loosens, e, format, args...)
		}
		return propose(keeps, e, format, args...).automaticIf(true)
	}
	name := "PodDisruptionBudget/" + budget.Object.Name
	minAvailable, maxUnavailable := spec.child("minAvailable"), spec.child("maxUnavailable")
	byMax := sizedRemedy(spec.topic(), keeps, 1, max(1, pods-1), func(n int) candidate {
		if budget.MinAvailable == nil {
			return letGo(n, maxUnavailable.set(n), "set maxUnavailable: %d in %s", n, name)
		}
		return letGo(n, inOrder(maxUnavailable.set(n), minAvailable.remove()),
			"set maxUnavailable: %d in %s, in place of minAvailable: %s", n, name, budget.MinAvailable)
	})
	// A whole minAvailable is the only form that works for pods whose controller has no scale, such as a Job's.
	byMin := sizedRemedy(spec.topic(), keeps, 1, pods-1, func(n int) candidate {
		if budget.MinAvailable == nil {
			return letGo(n, inOrder(minAvailable.set(pods-n), maxUnavailable.remove()),
				"set minAvailable: %d in %s, in place of maxUnavailable", pods-n, name)
		}
		return letGo(n, minAvailable.set(pods-n), "lower minAvailable from %s to %d in %s", budget.MinAvailable, pods-n, name)
	})
	if budget.MinAvailable != nil && budget.MinAvailable.Type == intstr.Int {
		return []remedy{byMin, byMax}
	}
	return []remedy{byMax, byMin}
}
