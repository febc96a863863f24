package validate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	requiredTerms  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredTerms = "preferredDuringSchedulingIgnoredDuringExecution"
)

func affinity(f *field, a *corev1.Affinity, podLabels map[string]string) {
	if a == nil {
		return
	}
	if a.NodeAffinity != nil {
		nodeAffinity(f.child("nodeAffinity"), a.NodeAffinity)
	}
	eachAffinityTerm(f, a, func(at *field, term *corev1.PodAffinityTerm) { podAffinityTerm(at, term, podLabels) })
	eachPodAffinity(f, a, func(at *field, terms *corev1.PodAffinity) {
		for i, term := range terms.PreferredDuringSchedulingIgnoredDuringExecution {
			weight(at.child(preferredTerms).index(i), term.Weight)
		}
	})
}

// eachPodAffinity visits the affinity to pods, and the anti-affinity, which has the same fields.
func eachPodAffinity(f *field, a *corev1.Affinity, visit func(*field, *corev1.PodAffinity)) {
	if a != nil {
		ifSet(f, "podAffinity", a.PodAffinity, visit)
		ifSet(f, "podAntiAffinity", (*corev1.PodAffinity)(a.PodAntiAffinity), visit)
	}
}

func eachAffinityTerm(f *field, a *corev1.Affinity, visit func(*field, *corev1.PodAffinityTerm)) {
	eachPodAffinity(f, a, func(at *field, terms *corev1.PodAffinity) {
		each(at.child(requiredTerms), terms.RequiredDuringSchedulingIgnoredDuringExecution, visit)
		weighted := terms.PreferredDuringSchedulingIgnoredDuringExecution
		for i := range weighted {
			visit(at.child(preferredTerms).index(i).child("podAffinityTerm"), &weighted[i].PodAffinityTerm)
		}
	})
}

func nodeAffinity(f *field, a *corev1.NodeAffinity) {
	nodeSelector(f.child(requiredTerms), a.RequiredDuringSchedulingIgnoredDuringExecution)
	for i, term := range a.PreferredDuringSchedulingIgnoredDuringExecution {
		at := f.child(preferredTerms).index(i)
		weight(at, term.Weight)
		nodeSelectorTerm(at.child("preference"), term.Preference)
	}
}

func nodeSelector(f *field, selector *corev1.NodeSelector) {
	if selector == nil {
		return
	}
	terms := f.child("nodeSelectorTerms")
	if len(selector.NodeSelectorTerms) == 0 {
		terms.refuse("needs at least one term")
	}
	for i, term := range selector.NodeSelectorTerms {
		nodeSelectorTerm(terms.index(i), term)
		// Only a required term has its values checked.
		for j, r := range term.MatchExpressions {
			labelValues(terms.index(i).child("matchExpressions").index(j).child("values"), r.Values)
		}
	}
}

func nodeSelectorTerm(f *field, term corev1.NodeSelectorTerm) {
	for i, r := range term.MatchExpressions {
		at := f.child("matchExpressions").index(i)
		enum(at.child("operator"), r.Operator)
		requirement(at, r.Key, string(r.Operator), r.Values)
	}
	for i, r := range term.MatchFields {
		at := f.child("matchFields").index(i)
		oneOf(at.child("operator"), r.Operator, "In", "NotIn")
		if surelyNot(r.Key, metav1.ObjectNameField) {
			at.child("key").refuse("is %q, but only %s can be matched", r.Key, metav1.ObjectNameField)
		}
		if len(r.Values) != 1 {
			at.child("values").refuse("has %d values, but matchFields takes one", len(r.Values))
		}
		each(at.child("values"), r.Values, func(at *field, node *string) { required(at, *node, dnsSubdomain) })
	}
}

func weight(term *field, value int32) {
	if value == 0 {
		term.child("weight").refuse("is missing or 0, but must be from 1 to 100")
		return
	}
	between(term.child("weight"), &value, 1, 100)
}

func podAffinityTerm(f *field, term *corev1.PodAffinityTerm, podLabels map[string]string) {
	labelKey(f.child("topologyKey"), term.TopologyKey)
	labelSelector(f.child("labelSelector"), term.LabelSelector)
	labelSelector(f.child("namespaceSelector"), term.NamespaceSelector)
	for i, name := range term.Namespaces {
		if !dnsLabel.accepts(name) && known(name) {
			f.child("namespaces").index(i).refuse("is %q, which is not the name of a namespace", name)
		}
	}
	matchLabelKeys(f, term.MatchLabelKeys, term.LabelSelector, podLabels)
	labelKeys(f.child("mismatchLabelKeys"), term.MismatchLabelKeys, term.LabelSelector)
	for i, key := range term.MatchLabelKeys {
		if slices.Contains(term.MismatchLabelKeys, key) {
			f.child("matchLabelKeys").index(i).refuse("is %s, which is in mismatchLabelKeys too", key)
		}
	}
}

func labelKeys(f *field, keys []string, selector *metav1.LabelSelector) {
	if len(keys) > 0 && selector == nil {
		f.refuse("needs a labelSelector beside it")
	}
	for i, key := range keys {
		labelKey(f.index(i), key)
	}
}

// matchLabelKeys refuses a key that the selector would have twice, once the pod's own value is merged into it.
func matchLabelKeys(term *field, keys []string, selector *metav1.LabelSelector, podLabels map[string]string) {
	f := term.child("matchLabelKeys")
	labelKeys(f, keys, selector)
	for i, key := range keys {
		if _, merged := podLabels[key]; !merged || selector == nil {
			continue
		}
		if selects(selector, key) {
			f.index(i).refuse("is %s, which is in the labelSelector too; remove one of them", key)
		} else if slices.Contains(keys[:i], key) {
			f.index(i).refuse("is %s, which is already in the list", key)
		}
	}
}

func spreads(f *field, constraints []corev1.TopologySpreadConstraint, podLabels map[string]string) {
	seen := map[[2]string]bool{}
	for i, c := range constraints {
		spread(f.index(i), c, podLabels)
		pair := [2]string{c.TopologyKey, string(c.WhenUnsatisfiable)}
		if seen[pair] {
			f.index(i).child("topologyKey").refuse("repeats an earlier constraint on %s with %s", pair[0], pair[1])
		}
		seen[pair] = true
	}
}

func spread(f *field, c corev1.TopologySpreadConstraint, podLabels map[string]string) {
	atLeast(f.child("maxSkew"), &c.MaxSkew, 1)
	present(f.child("topologyKey"), c.TopologyKey)
	enum(f.child("whenUnsatisfiable"), c.WhenUnsatisfiable)
	atLeast(f.child("minDomains"), c.MinDomains, 1)
	if c.MinDomains != nil && c.WhenUnsatisfiable == corev1.ScheduleAnyway {
		f.child("minDomains").refuse("is only allowed with whenUnsatisfiable: DoNotSchedule")
	}
	enumIfSet(f, "nodeAffinityPolicy", c.NodeAffinityPolicy)
	enumIfSet(f, "nodeTaintsPolicy", c.NodeTaintsPolicy)
	labelSelector(f.child("labelSelector"), c.LabelSelector)
	matchLabelKeys(f, c.MatchLabelKeys, c.LabelSelector, podLabels)
}

func toleration(f *field, t *corev1.Toleration) {
	enumIfGiven(f.child("effect"), t.Effect)
	if t.Key != "" {
		labelKey(f.child("key"), t.Key)
	}
	switch t.Operator {
	case "", corev1.TolerationOpEqual:
		labelValue(f.child("value"), t.Value)
		if t.Key == "" {
			f.child("operator").refuse("must be Exists when there is no key")
		}
	case corev1.TolerationOpExists:
		if surelyNot(t.Value, "") {
			f.child("value").refuse("is %q, but the operator Exists takes no value", t.Value)
		}
	case corev1.TolerationOpLt, corev1.TolerationOpGt:
		refuseBefore(f.child("operator"), never, string(t.Operator))
		required(f.child("value"), t.Value, format{"a whole number, since the operator compares it", content.IsDecimalInteger})
	default:
		oneOf(f.child("operator"), t.Operator, "Equal", "Exists")
	}
	if t.TolerationSeconds != nil && surelyNot(t.Effect, corev1.TaintEffectNoExecute) {
		f.child("tolerationSeconds").refuse("is only allowed with effect: NoExecute")
	}
}
