package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// NodeTerms returns the pod's node selector and required node affinity as terms, of which a node must meet any one.
func (p *Pod) NodeTerms() []corev1.NodeSelectorTerm {
	var selector []corev1.NodeSelectorRequirement
	for _, key := range slices.Sorted(maps.Keys(p.Spec.NodeSelector)) {
		selector = append(selector,
			corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{p.Spec.NodeSelector[key]}})
	}
	affinity := p.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return []corev1.NodeSelectorTerm{{MatchExpressions: selector}}
	}
	terms := slices.Clone(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms)
	for i := range terms {
		terms[i].MatchExpressions = slices.Concat(selector, terms[i].MatchExpressions)
	}
	return terms
}

// TopologyKeys returns the node labels by which the pod's spread and required pod affinities make domains.
func (p *Pod) TopologyKeys() []string {
	var keys []string
	for _, constraint := range p.Spec.TopologySpreadConstraints {
		keys = append(keys, constraint.TopologyKey)
	}
	var terms []corev1.PodAffinityTerm
	if affinity := p.Spec.Affinity; affinity != nil && affinity.PodAffinity != nil {
		terms = append(terms, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	if affinity := p.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		terms = append(terms, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	for _, term := range terms {
		keys = append(keys, term.TopologyKey)
	}
	return keys
}

// NodeLabelsRead returns the keys of the node labels that decide where any of the pods may run.
func NodeLabelsRead(pods []*Pod) map[string]bool {
	keys := map[string]bool{}
	for _, pod := range pods {
		for _, term := range pod.NodeTerms() {
			for _, requirement := range term.MatchExpressions {
				keys[requirement.Key] = true
			}
		}
		for _, key := range pod.TopologyKeys() {
			keys[key] = true
		}
	}
	return keys
}

// UsualZones is the number of zones that most regions have.
const UsualZones = 3

// AssumeZones returns the known zones and those that the pods ask for, with made-up ones to bring them to UsualZones.
func AssumeZones(pods []*Pod, known ...string) []string {
	named := map[string]bool{}
	for _, zone := range known {
		named[zone] = true
	}
	for _, pod := range pods {
		for _, term := range pod.NodeTerms() {
			for _, requirement := range term.MatchExpressions {
				if requirement.Key == corev1.LabelTopologyZone && requirement.Operator == corev1.NodeSelectorOpIn {
					for _, zone := range requirement.Values {
						named[zone] = true
					}
				}
			}
		}
	}
	for _, zone := range []string{"zone-a", "zone-b", "zone-c"} {
		if len(named) < UsualZones {
			named[zone] = true
		}
	}
	return slices.Sorted(maps.Keys(named))
}

// DaemonSetPods returns the pod of each DaemonSet.
func (c *Cluster) DaemonSetPods() []*Pod {
	pods := make([]*Pod, len(c.DaemonSets))
	for i, set := range c.DaemonSets {
		pods[i] = set.Pod
	}
	return pods
}
