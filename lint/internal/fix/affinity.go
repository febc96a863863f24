package fix

import (
	"maps"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload"
)

// affinityConstraints lists the pod's required affinity and anti-affinity terms, and the anti-affinity terms of other
// workloads that select it.
func (p *problem) affinityConstraints() []constraint {
	w := p.fault.Workload
	var constraints []constraint
	for i, term := range affinityOf(w) {
		at := p.spec("affinity", "podAffinity", required, strconv.Itoa(i))
		constraints = append(constraints, p.constraintAt(at, "ties the pod to others", func() []remedy {
			return p.affinityRemedies(at, term)
		})...)
	}
	for i, term := range antiAffinityOf(w) {
		at := p.spec("affinity", "podAntiAffinity", required, strconv.Itoa(i))
		constraints = append(constraints, p.constraintAt(at, "keeps pods apart", func() []remedy {
			return p.antiAffinityRemedies(at, term)
		})...)
	}
	for _, other := range p.current.run.Placed() {
		for i, term := range antiAffinityOf(other) {
			if other == w || !selectsPods(term.LabelSelector, w) {
				continue
			}
			at := p.current.fieldOf(other.Field("", "affinity", "podAntiAffinity", required, strconv.Itoa(i)))
			constraints = append(constraints, p.constraintAt(at, "keeps "+w.String()+" away", func() []remedy {
				return remediesOn(at, propose(loosens, makePreferred(at),
					"make the anti-affinity of %s on %s preferred, not required", other, term.TopologyKey))
			})...)
		}
	}
	return constraints
}

func affinityOf(w *workload.Workload) []corev1.PodAffinityTerm {
	if affinity := w.Pod.Spec.Affinity; affinity != nil && affinity.PodAffinity != nil {
		return affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func antiAffinityOf(w *workload.Workload) []corev1.PodAffinityTerm {
	if affinity := w.Pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		return affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func selectsPods(selector *metav1.LabelSelector, w *workload.Workload) bool {
	s, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && s.Matches(labels.Set(w.Pod.Labels))
}

func (p *problem) affinityRemedies(at field, term corev1.PodAffinityTerm) []remedy {
	candidates := p.rekey(at, term.TopologyKey)
	if term.LabelSelector != nil {
		for _, key := range slices.Sorted(maps.Keys(term.LabelSelector.MatchLabels)) {
			candidates = append(candidates,
				relabel(at.child("labelSelector", "matchLabels", key), term.LabelSelector.MatchLabels[key], p.podLabels())...)
		}
	}
	return remediesOn(at, append(candidates, propose(loosens, makePreferred(at),
		"make the pod affinity on %s preferred, not required", term.TopologyKey))...)
}

func (p *problem) antiAffinityRemedies(at field, term corev1.PodAffinityTerm) []remedy {
	var candidates []candidate
	if selectsPods(term.LabelSelector, p.fault.Workload) {
		candidates = p.byRevision(at, term.MatchLabelKeys, "anti-affinity on "+term.TopologyKey)
		// A spread counts only the pod's own namespace.
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			candidates = append(candidates, p.lettingMembersShare(p.spreadInstead(at, term)))
		}
	}
	soft := propose(loosens, makePreferred(at), "make the anti-affinity on %s preferred, not required", term.TopologyKey)
	if selectsPods(term.LabelSelector, p.fault.Workload) {
		soft = p.lettingMembersShare(soft)
	}
	return remediesOn(at, append(candidates, soft)...)
}

// lettingMembersShare marks a candidate that stops keeping a workload's own pods apart, if they are a StatefulSet's.
func (p *problem) lettingMembersShare(c candidate) candidate {
	if p.fault.Workload.Controller != workload.StatefulSet {
		return c
	}
	c.rank = shares
	return c.noting("members can then share a node, and be lost together")
}

// spreadInstead proposes a spread in place of an anti-affinity term: one per domain while there are domains enough,
// and evenly beyond that.
func (p *problem) spreadInstead(at field, term corev1.PodAffinityTerm) candidate {
	if p.spreadOn(term.TopologyKey, corev1.DoNotSchedule) >= 0 {
		return propose(keeps, at.remove(), "remove the anti-affinity on %s, and leave it to the spread on that key", term.TopologyKey)
	}
	spread := evenSpread(term.TopologyKey, term.LabelSelector)
	spread.MatchLabelKeys = term.MatchLabelKeys
	swap := inOrder(p.addSpread(spread, at.child("labelSelector")), at.remove())
	return propose(keeps, swap, "spread on %s instead, with maxSkew: 1 and nodeTaintsPolicy: Honor", term.TopologyKey)
}

// byRevision proposes that a term or a spread count only the pods of its own revision, for a rollout's sake.
func (p *problem) byRevision(at field, keys []string, what string) []candidate {
	const hash = appsv1.DefaultDeploymentUniqueLabelKey
	if p.fault.Scenario != finding.Rollout || p.fault.Workload.Object.Kind != "Deployment" || slices.Contains(keys, hash) {
		return nil
	}
	return []candidate{propose(keeps, at.child("matchLabelKeys").add(hash),
		"add matchLabelKeys: [%s] to the %s", hash, what).automaticIf(true)}
}

// makePreferred makes a required term a preferred one. It copies what was written, which may hold placeholders.
func makePreferred(at field) edit {
	return func(d edited) edited {
		// An operator's switch for a required term leaves a preferred one when it is removed.
		if term := at.in(d); term != nil && term.Kind == yaml.MappingNode {
			list := at.parent().parent().child(preferred)
			added := list.next(d)
			d = inOrder(added.child("weight").set(fullWeight), added.child("podAffinityTerm").set(term))(list.add(struct{}{})(d))
		}
		return at.remove()(d)
	}
}
