package cluster

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Assume returns the cluster that stands in when there is no inventory. Each distinct node selector and term of required
// node affinity gets a pool that satisfies it, with a node in each of its zones. The nodes have room for anything, and
// the pools grow on demand.
func Assume(pods []*Pod) *Cluster {
	a := assumption{
		Cluster: &Cluster{Assumed: true},
		zones:   AssumeZones(pods),
		room:    WithDefaultRoom(Resources{corev1.ResourcePods: Unlimited}),
		unknown: DefaultUnknownLabels(),
		seen:    map[string]bool{},
	}
	for _, pod := range pods {
		for name := range pod.Requests {
			a.room[name] = Unlimited
		}
		// Without an inventory nothing says that a rack label, say, is missing.
		a.unknown = append(a.unknown, pod.TopologyKeys()...)
	}
	a.unknown = Unstated(a.unknown, nil)
	for _, pod := range pods {
		for _, term := range pod.NodeTerms() {
			if pod.Spec.NodeName != "" {
				term.MatchFields = []corev1.NodeSelectorRequirement{In(metav1.ObjectNameField, pod.Spec.NodeName)}
			}
			a.satisfy(term)
		}
	}
	if len(a.Pools) == 0 {
		a.satisfy(corev1.NodeSelectorTerm{})
	}
	return a.Cluster
}

type assumption struct {
	*Cluster
	zones, unknown []string
	room           Resources
	// seen has the label sets of the pools, and the names of the nodes, made so far.
	seen map[string]bool
}

// satisfy adds a pool for the term, unless there is one, or the term contradicts itself.
func (a *assumption) satisfy(term corev1.NodeSelectorTerm) {
	wanted := Requirements(slices.Concat(term.MatchExpressions, term.MatchFields))
	names := slices.Concat(wanted.Named(metav1.ObjectNameField), wanted.Named(corev1.LabelHostname))
	choices := a.choices(wanted)
	identity := fmt.Sprint(choices, names)
	if choices == nil || a.seen[identity] {
		return
	}
	a.seen[identity] = true

	pool := &Pool{Name: "assumed", Autoscaler: Karpenter}
	if len(a.Pools) > 0 {
		pool.Name = fmt.Sprintf("assumed%d", len(a.Pools)+1)
	}
	a.Pools = append(a.Pools, pool)
	for _, labels := range Combinations(choices) {
		pool.Offers = append(pool.Offers, Offer{Shape: Shape{Labels: labels, Unknown: Unstated(a.unknown, labels), Allocatable: a.room}})
	}
	if len(names) == 0 {
		names = NodeNames(pool.Name, len(choices[corev1.LabelTopologyZone]))
	}
	for i, name := range names {
		if !a.seen[name] {
			a.seen[name] = true
			a.Nodes = append(a.Nodes, NewNode(name, pool, pool.Offers[i%len(pool.Offers)]))
		}
	}
}

// choices returns the values that each label may have under the requirements, or nil if no node can meet them.
func (a *assumption) choices(wanted Requirements) map[string][]string {
	usual := map[string][]string{
		corev1.LabelOSStable:     {"linux", "windows"},
		corev1.LabelArchStable:   {"amd64", "arm64"},
		corev1.LabelTopologyZone: a.zones,
	}
	choices := map[string][]string{}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(usual)), wanted.Keys()) {
		if key == corev1.LabelHostname || key == metav1.ObjectNameField {
			continue
		}
		values := wanted.Named(key)
		if len(values) == 0 {
			values = wanted.Filter(key, usual[key])
			if key != corev1.LabelTopologyZone {
				values = values[:min(1, len(values))]
			}
		}
		if len(values) == 0 && !wanted.AllowsAbsent(key) {
			values = wanted.Example(key)
			if len(values) == 0 {
				return nil
			}
		}
		if len(values) > 0 {
			choices[key] = values
		}
	}
	return choices
}
