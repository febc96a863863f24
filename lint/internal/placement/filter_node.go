package placement

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corehelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models the plugins of kube-scheduler 1.34 that read only the node: NodeUnschedulable, NodeName, TaintToleration
// and NodeAffinity.

// nodeChoice is a pod's nodeSelector and required node affinity.
type nodeChoice struct {
	selector map[string]string
	affinity *nodeSelector
}

func nodeChoiceOf(spec *corev1.PodSpec) nodeChoice {
	choice := nodeChoice{selector: spec.NodeSelector}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		choice.affinity = nodeSelectorOf(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
	}
	return choice
}

func (c nodeChoice) refusal(n *cluster.Node) Reason {
	for key, want := range c.selector {
		if !hasLabel(n, key, want) {
			return SelectorMismatch
		}
	}
	if !c.affinity.matches(n) {
		return NodeAffinityMismatch
	}
	return Fits
}

func hasLabel(n *cluster.Node, key, want string) bool {
	value, ok := n.Labels[key]
	return ok && value == want || slices.Contains(n.Unknown, key)
}

// Unmet returns the first key of the pod's nodeSelector that a node does not meet.
func (p *Pod) Unmet(n *cluster.Node) string {
	for _, key := range slices.Sorted(maps.Keys(p.nodes.selector)) {
		if !hasLabel(n, key, p.nodes.selector[key]) {
			return key
		}
	}
	return ""
}

// A nodeSelector is a parsed required node affinity, of a pod or of a volume. A nil one matches every node.
type nodeSelector struct {
	source *corev1.NodeSelector
	parsed *nodeaffinity.LazyErrorNodeSelector
	keys   []string // with the fields that it reads
}

func nodeSelectorOf(source *corev1.NodeSelector) *nodeSelector {
	if source == nil {
		return nil
	}
	keys := map[string]bool{}
	for _, t := range source.NodeSelectorTerms {
		for _, r := range slices.Concat(t.MatchExpressions, t.MatchFields) {
			keys[r.Key] = true
		}
	}
	return &nodeSelector{source, nodeaffinity.NewLazyErrorNodeSelector(source), slices.Collect(maps.Keys(keys))}
}

func (s *nodeSelector) reads(keys ...string) bool {
	return s != nil && slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(s.keys, key) })
}

// namesNodes reports whether the selector can tell apart nodes of one shape.
func (s *nodeSelector) namesNodes() bool {
	return s.reads(corev1.LabelHostname, metav1.ObjectNameField)
}

func (s *nodeSelector) matches(n *cluster.Node) bool {
	if s == nil {
		return true
	}
	parsed := s.parsed
	if s.reads(n.Unknown...) {
		parsed = nodeaffinity.NewLazyErrorNodeSelector(withUnknownLabelsMet(s.source, n.Unknown))
	}
	// A term that cannot be parsed matches no node, for the scheduler too.
	matches, _ := parsed.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: n.Name, Labels: n.Labels}})
	return matches
}

// withUnknownLabelsMet rewrites a selector so that its requirements on unknown labels, which are absent from a node's, are met.
func withUnknownLabelsMet(selector *corev1.NodeSelector, unknown []string) *corev1.NodeSelector {
	selector = selector.DeepCopy()
	for _, t := range selector.NodeSelectorTerms {
		for i, r := range t.MatchExpressions {
			if slices.Contains(unknown, r.Key) {
				t.MatchExpressions[i] = corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOpDoesNotExist}
			}
		}
	}
	return selector
}

// namesNodes reports whether the pod can tell apart nodes of one shape.
func (p *Pod) namesNodes() bool {
	_, byHostname := p.nodes.selector[corev1.LabelHostname]
	return byHostname || p.Spec.NodeName != "" || p.nodes.affinity.namesNodes()
}

// The taints that the node lifecycle controller puts on a node that is cordoned, and on one that is lost.
var (
	cordonTaints = []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	lossTaints   = []corev1.Taint{
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	}
)

func (p *Pod) tolerates(taints []corev1.Taint) bool {
	_, refused := p.Untolerated(taints)
	return !refused
}

// Untolerated returns the first taint that keeps the pod off a node. A kubelet heeds only NoExecute.
func (p *Pod) Untolerated(taints []corev1.Taint) (corev1.Taint, bool) {
	scheduled := p.Spec.NodeName == "" || p.daemon
	return p.untolerated(taints, func(t *corev1.Taint) bool {
		return t.Effect == corev1.TaintEffectNoExecute || scheduled && t.Effect == corev1.TaintEffectNoSchedule
	})
}

func (p *Pod) untolerated(taints []corev1.Taint, matters func(*corev1.Taint) bool) (corev1.Taint, bool) {
	return corehelpers.FindMatchingUntoleratedTaint(klog.Logger{}, taints, p.Spec.Tolerations, matters, true)
}

// ToleratesCordon reports whether the pod can go back to the node that it was drained from.
func (p *Pod) ToleratesCordon() bool { return p.tolerates(cordonTaints) }

// nodeRefusal runs the filters that read nothing but the node. For a DaemonSet's pod, they also decide on which nodes the
// DaemonSet controller creates one.
func (s *Snapshot) nodeRefusal(p *Pod, n *cluster.Node) Reason {
	switch {
	case p.daemon && n.NoDaemonSets:
		return PreFilterExcluded
	case n.Cordoned && !p.ToleratesCordon():
		return Cordoned
	case p.Spec.NodeName != "" && p.Spec.NodeName != n.Name && !s.cluster.Assumed:
		return WrongName
	case !p.tolerates(n.Taints):
		return UntoleratedTaint
	}
	return p.nodes.refusal(n)
}

// nodeRefusals returns nodeRefusal as a function of a node's number. It caches the answer for each shape, unless the pod
// selects nodes by name.
func (s *Snapshot) nodeRefusals(p *Pod) func(node int) Reason {
	if p.namesNodes() {
		return func(node int) Reason { return s.nodeRefusal(p, s.nodes[node].Node) }
	}
	known, reasons := make([]bool, s.shapes), make([]Reason, s.shapes)
	return func(node int) Reason {
		n := &s.nodes[node]
		if !known[n.shape] {
			known[n.shape], reasons[n.shape] = true, s.nodeRefusal(p, n.Node)
		}
		return reasons[n.shape]
	}
}

// eligible lists the nodes and offers that pass nodeRefusal.
func (s *Snapshot) eligible(p *Pod) []int {
	var nodes []int
	refusal := s.nodeRefusals(p)
	for n := range s.nodes {
		if refusal(n) == Fits {
			nodes = append(nodes, n)
		}
	}
	return nodes
}
