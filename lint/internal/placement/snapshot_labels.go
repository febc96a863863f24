package placement

import (
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// A labelIndex finds the pods that a selector may match, so that selectors are not tried on every pod.
type labelIndex struct {
	all     []int
	byLabel map[label][]int
}

type label struct{ key, value string }

// add indexes the next pod, whose number is the count of those before it.
func (x *labelIndex) add(podLabels map[string]string) {
	if x.byLabel == nil {
		x.byLabel = map[label][]int{}
	}
	for key, value := range podLabels {
		x.byLabel[label{key, value}] = append(x.byLabel[label{key, value}], len(x.all))
	}
	x.all = append(x.all, len(x.all))
}

// candidates returns the pods that meet the selector's narrowest requirement for a value.
func (x *labelIndex) candidates(selector labels.Selector) []int {
	requirements, selectable := selector.Requirements()
	if !selectable {
		return nil
	}
	fewest := x.all
	for _, r := range requirements {
		if r.Operator() != selection.Equals && r.Operator() != selection.In {
			continue
		}
		var having []int
		for _, value := range r.ValuesUnsorted() {
			if pods := x.byLabel[label{r.Key(), value}]; having == nil {
				having = pods[:len(pods):len(pods)]
			} else {
				having = append(having, pods...)
			}
		}
		if len(having) < len(fewest) {
			fewest = having
		}
	}
	return fewest
}
