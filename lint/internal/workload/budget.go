package workload

import (
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/speclint/speclint/lint/internal/workload/schema"
)

type podLabel struct{ namespace, key, value string }

// attachBudgets finds the workloads that each PodDisruptionBudget selects, as the disruption controller does
// (pkg/controller/disruption).
func (b *builder) attachBudgets() {
	var index map[podLabel][]*Workload
	for _, e := range b.entries {
		pdb, ok := e.value.(*policyv1.PodDisruptionBudget)
		if !ok || e.refused {
			continue
		}
		if i := slices.IndexFunc(e.placeholders,
			func(u placeholder) bool { return u.Kind == schema.Placeholder && u.Path[0] == "spec" }); i >= 0 {
			b.notePlaceholder(e.Object, "left out of drains", e.placeholders[i])
			continue
		}
		if index == nil {
			index = indexByLabel(b.set.Workloads)
		}
		budget := &Budget{Object: e.Object, MinAvailable: pdb.Spec.MinAvailable, MaxUnavailable: pdb.Spec.MaxUnavailable}
		// An empty selector selects every pod of the namespace in policy/v1, and none before it.
		if selector := pdb.Spec.Selector; selector != nil && (!e.lax || selector.Size() > 0) {
			budget.Selects = selected(index, e.namespace, selector)
		}
		b.set.Budgets = append(b.set.Budgets, budget)
	}
}

// indexByLabel lists the workloads under each of their pods' labels, and under their namespace alone.
func indexByLabel(workloads []*Workload) map[podLabel][]*Workload {
	index := map[podLabel][]*Workload{}
	for _, w := range workloads {
		all := podLabel{namespace: w.Pod.Namespace}
		index[all] = append(index[all], w)
		for key, value := range w.Pod.Labels {
			label := podLabel{w.Pod.Namespace, key, value}
			index[label] = append(index[label], w)
		}
	}
	return index
}

func selected(index map[podLabel][]*Workload, namespace string, stated *metav1.LabelSelector) []*Workload {
	symbolizeSelector(stated)
	selector, err := metav1.LabelSelectorAsSelector(stated)
	if err != nil {
		return nil
	}
	candidates := index[podLabel{namespace: namespace}]
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if values := r.ValuesUnsorted(); len(values) == 1 && (r.Operator() == selection.In || r.Operator() == selection.Equals) {
			if fewer := index[podLabel{namespace, r.Key(), values[0]}]; len(fewer) < len(candidates) {
				candidates = fewer
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(w *Workload) bool { return !selector.Matches(labels.Set(w.Pod.Labels)) })
}
