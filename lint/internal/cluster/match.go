package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// Selects reports whether the pod's node selector and required node affinity match a shape. An unknown label matches.
func (p *Pod) Selects(shape Shape) bool {
	node := &corev1.Node{}
	node.Name, node.Labels = shape.Labels[corev1.LabelHostname], shape.Labels
	return slices.ContainsFunc(p.NodeTerms(), func(term corev1.NodeSelectorTerm) bool {
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return slices.Contains(shape.Unknown, r.Key)
		})
		if len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			return true
		}
		// A term that cannot be parsed matches no node, for the scheduler too.
		selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
		matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(node)
		return matches
	})
}

// Fits reports whether an empty node of a shape has room for the pod.
func (p *Pod) Fits(shape Shape) bool {
	for name, amount := range p.Requests {
		if amount > shape.Allocatable[name] {
			return false
		}
	}
	return true
}

// Untolerated returns the taints of a shape that keep the pod off it.
func (p *Pod) Untolerated(shape Shape) []corev1.Taint {
	var taints []corev1.Taint
	for _, taint := range shape.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, p.Spec.Tolerations, &taint, false) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// MayUse reports whether the pod selects a shape and tolerates its taints.
func (p *Pod) MayUse(shape Shape) bool { return len(p.Untolerated(shape)) == 0 && p.Selects(shape) }

// Pool returns the pool of a name, or nil.
func (c *Cluster) Pool(name string) *Pool {
	if i := slices.IndexFunc(c.Pools, func(pool *Pool) bool { return pool.Name == name }); i >= 0 {
		return c.Pools[i]
	}
	return nil
}

// Zones returns the zones that have a node, in order of name.
func (c *Cluster) Zones() []string {
	zones := map[string]bool{}
	for _, node := range c.Nodes {
		zones[node.Labels[corev1.LabelTopologyZone]] = true
	}
	delete(zones, "")
	return slices.Sorted(maps.Keys(zones))
}

// FargateToleration returns the index of the pod's first toleration of Fargate's taint, or -1.
func (p *Pod) FargateToleration() int {
	taint := FargateTaint()
	return slices.IndexFunc(p.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) })
}
