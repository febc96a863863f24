package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models the Filter of kube-scheduler 1.34's PodTopologySpread plugin (podtopologyspread/filtering.go).

// A spread is a topology spread constraint.
type spread struct {
	term
	maxSkew, minDomains          int
	honorsAffinity, honorsTaints bool
	// self is 1 if the pod matches its own selector, and else 0.
	self int
}

func spreadsOf(owner *cluster.Pod) []spread {
	var spreads []spread
	for i, c := range owner.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable != corev1.ScheduleAnyway {
			spreads = append(spreads, spreadOf(owner, i))
		}
	}
	return spreads
}

func spreadOf(owner *cluster.Pod, i int) spread {
	c := &owner.Spec.TopologySpreadConstraints[i]
	selector := withOwnLabels(selectorOf(c.LabelSelector), owner, c.MatchLabelKeys, selection.In)
	s := spread{
		term:           term{index: i, key: c.TopologyKey, selector: selector, namespaces: []string{owner.Namespace}},
		maxSkew:        int(c.MaxSkew),
		minDomains:     int(ptr.Deref(c.MinDomains, 1)),
		honorsAffinity: ptr.Deref(c.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor,
		honorsTaints:   ptr.Deref(c.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor,
	}
	if selector.Matches(labels.Set(owner.Labels)) {
		s.self = 1
	}
	if selector.Empty() { // the scheduler counts no pod for an empty selector, though it matches all
		s.selector = labels.Nothing()
	}
	return s
}

type spreadFilter struct {
	*spread
	pod      *Pod
	matching *counter
}

func (m *Model) addSpreads(k *podType) {
	var keys []string
	for i := range k.spreads {
		s := &k.spreads[i]
		if !m.snapshot.knows(s.key) {
			continue
		}
		keys = append(keys, s.key)
		f := &spreadFilter{spread: s, pod: k.Pod}
		f.matching = m.addCounter(m.labelTopology(s.key), func(p *Pod) bool {
			// A DaemonSet's pod is tied to its node by affinity. Where that is honoured, it leaves one domain and no skew.
			return (!k.daemon || !s.honorsAffinity) && s.selects(p, m.snapshot.namespaces)
		})
		f.matching.spread = f
		f.matching.eligible = func(n *cluster.Node) bool { return f.eligible(n, keys) }
		k.needs = append(k.needs, f.matching.topology)
		k.filters = append(k.filters, f)
	}
}

// eligible reports whether a node, and the pods on it, count toward the skew. As in the scheduler, the node must have the
// topology keys of all the pod's constraints, not only of this one.
func (f *spreadFilter) eligible(n *cluster.Node, keys []string) bool {
	lacks := func(key string) bool { _, ok := n.Labels[key]; return !ok }
	return !slices.ContainsFunc(keys, lacks) &&
		(!f.honorsAffinity || f.pod.nodes.refusal(n) == Fits) &&
		f.admits(n.Taints) && (!n.Cordoned || f.admits(cordonTaints))
}

// admits reports whether nodeTaintsPolicy lets a node with these taints count.
func (f *spreadFilter) admits(taints []corev1.Taint) bool {
	return !f.honorsTaints || f.pod.tolerates(taints)
}

func (f *spreadFilter) reads() []*counter { return []*counter{f.matching} }

func (f *spreadFilter) refusal(cycle *CycleState, s *nodeState) Refusal {
	if !f.matching.topology.has(s.class) {
		return Refusal{Reason: MissingLabel, Index: f.index, Key: f.key}
	}
	t := cycle.countsOf(f.matching)
	least, few := t.globalMin, t.domains < f.minDomains
	if few {
		least = 0
	}
	if cycle.countInDomain(f.matching, s)+f.self-least > f.maxSkew {
		return Refusal{Reason: MaxSkewExceeded, Index: f.index, Key: f.key, FewDomains: few && f.minDomains > 1}
	}
	return Refusal{}
}
