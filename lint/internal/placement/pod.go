package placement

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A Pod is a pod template with its constraints parsed.
type Pod struct {
	*cluster.Pod
	volumes []workload.Volume
	// daemon marks a DaemonSet's pod, of which each eligible node wants one.
	daemon bool

	nodes                  nodeChoice
	ports                  []hostPort
	spreads                []spread
	affinity, antiAffinity []term
	// terms has the terms of those three: all that select other pods.
	terms []term
	// preferences are parsed only if Karpenter needs them.
	preferences func() preferences
}

// NewPod parses the constraints of a pod.
func NewPod(template *cluster.Pod, volumes []workload.Volume, daemon bool) *Pod {
	p := &Pod{Pod: template, volumes: volumes, daemon: daemon, nodes: nodeChoiceOf(template.Spec), ports: hostPortsOf(template.Spec)}
	p.preferences = sync.OnceValue(func() preferences { return preferencesOf(template) })
	if template.Spec.NodeName == "" { // such a pod goes straight to its kubelet, which knows nothing of other nodes
		p.spreads = spreadsOf(template)
	}
	if affinity := template.Spec.Affinity; affinity != nil {
		if affinity.PodAffinity != nil && template.Spec.NodeName == "" {
			p.affinity = termsOf(template, affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
		if affinity.PodAntiAffinity != nil {
			p.antiAffinity = termsOf(template, affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		}
	}
	p.terms = slices.Concat(p.affinity, p.antiAffinity)
	for _, s := range p.spreads {
		p.terms = append(p.terms, s.term)
	}
	return p
}

// HasPodAffinity reports whether the pod has a required pod affinity.
func (p *Pod) HasPodAffinity() bool { return len(p.affinity) > 0 }

// TakesAnyPlace reports whether the pod always fits on a node that a pod like it has just left. With a spread constraint or
// a pod affinity it may not.
func (p *Pod) TakesAnyPlace() bool { return len(p.spreads)+len(p.affinity) == 0 }

// A term selects pods, and names the node label whose values are the domains in which they are counted.
type term struct {
	index             int // in its list in the pod's spec
	key               string
	selector          labels.Selector
	namespaces        []string
	namespaceSelector labels.Selector // nil selects none
}

func termsOf(owner *cluster.Pod, terms []corev1.PodAffinityTerm) []term {
	parsed := make([]term, len(terms))
	for i, t := range terms {
		selector := withOwnLabels(selectorOf(t.LabelSelector), owner, t.MatchLabelKeys, selection.In)
		parsed[i] = term{
			index: i, key: t.TopologyKey, namespaces: t.Namespaces,
			selector: withOwnLabels(selector, owner, t.MismatchLabelKeys, selection.NotIn),
		}
		if t.NamespaceSelector != nil {
			parsed[i].namespaceSelector = selectorOf(t.NamespaceSelector)
		} else if len(t.Namespaces) == 0 {
			parsed[i].namespaces = []string{owner.Namespace}
		}
	}
	return parsed
}

// selectorOf converts a selector. Admission has already reported one that is not valid.
func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// withOwnLabels narrows a selector by the owner's values for keys. Keys that the owner lacks are ignored.
func withOwnLabels(selector labels.Selector, owner *cluster.Pod, keys []string, operator selection.Operator) labels.Selector {
	for _, key := range keys {
		if value, ok := owner.Labels[key]; ok {
			if requirement, err := labels.NewRequirement(key, operator, []string{value}); err == nil {
				selector = selector.Add(*requirement)
			}
		}
	}
	return selector
}

// namespaces holds the labels of the namespaces that are declared.
type namespaces map[string]map[string]string

func (t *term) selects(p *Pod, known namespaces) bool {
	if !slices.Contains(t.namespaces, p.Namespace) {
		if t.namespaceSelector == nil {
			return false
		}
		if !t.namespaceSelector.Matches(labels.Merge(known[p.Namespace], labels.Set{corev1.LabelMetadataName: p.Namespace})) {
			return false
		}
	}
	return t.selector.Matches(labels.Set(p.Labels))
}

// SelfSpreadKeys returns the topology keys of the spread constraints and anti-affinity terms by which a pod selects its
// own replicas: the required ones, and the preferred.
func (s *Snapshot) SelfSpreadKeys(p *Pod) (required, preferred []string) {
	selfSelecting := func(keys []string, t term) []string {
		if t.selects(p, s.namespaces) {
			return append(keys, t.key)
		}
		return keys
	}
	for i, c := range p.Spec.TopologySpreadConstraints {
		if one := spreadOf(p.Pod, i); c.WhenUnsatisfiable == corev1.ScheduleAnyway {
			preferred = selfSelecting(preferred, one.term)
		} else {
			required = selfSelecting(required, one.term)
		}
	}
	for _, t := range p.antiAffinity {
		required = selfSelecting(required, t)
	}
	if affinity := p.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		for _, weighted := range affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			preferred = selfSelecting(preferred, termsOf(p.Pod, []corev1.PodAffinityTerm{weighted.PodAffinityTerm})[0])
		}
	}
	return required, preferred
}
