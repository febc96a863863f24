package fix

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/fault"
)

// spreadConstraints lists the pod's DoNotSchedule spreads.
func (p *problem) spreadConstraints() []constraint {
	var constraints []constraint
	for i, spread := range p.fault.Workload.Pod.Spec.TopologySpreadConstraints {
		if at := p.spread(i); spread.WhenUnsatisfiable == corev1.DoNotSchedule {
			constraints = append(constraints, p.constraintAt(at, "bounds the skew", func() []remedy {
				return p.spreadRemedies(at, spread)
			})...)
		}
	}
	return constraints
}

func (p *problem) spreadRemedies(at field, spread corev1.TopologySpreadConstraint) []remedy {
	what := "spread on " + spread.TopologyKey
	candidates := p.rekey(at, spread.TopologyKey)
	honour := func(policy string) candidate {
		return propose(corrects, at.child(policy).set(corev1.NodeInclusionPolicyHonor),
			"set %s: Honor on the %s", policy, what).automaticIf(true)
	}
	if policy := spread.NodeTaintsPolicy; policy == nil || *policy != corev1.NodeInclusionPolicyHonor {
		candidates = append(candidates, honour("nodeTaintsPolicy"))
	}
	if policy := spread.NodeAffinityPolicy; policy != nil && *policy != corev1.NodeInclusionPolicyHonor {
		candidates = append(candidates, honour("nodeAffinityPolicy"))
	}
	remedies := remediesOn(at, append(candidates, p.byRevision(at, spread.MatchLabelKeys, what)...)...)

	// Only a spread that is DoNotSchedule may have minDomains.
	minDomains := at.child("minDomains")
	if spread.MinDomains != nil {
		now := int(*spread.MinDomains)
		remedies = append(remedies, sizedRemedy(at.topic(), loosens, 1, now-1, func(n int) candidate {
			if now-n == 1 {
				return propose(loosens, minDomains.remove(), "remove minDomains from the %s", what)
			}
			return propose(loosens, minDomains.set(now-n), "lower minDomains from %d to %d on the %s", now, now-n, what)
		}))
	}
	// A skew as large as the replicas bounds nothing, and should not pass for a bound.
	const mostExtraSkew = 4
	now := int(spread.MaxSkew)
	remedies = append(remedies, sizedRemedy(at.topic(), loosens, now+1, min(now+mostExtraSkew, p.wanted()-1), func(n int) candidate {
		return propose(loosens, at.child("maxSkew").set(n), "raise maxSkew from %d to %d on the %s", now, n, what)
	}))
	soft := inOrder(at.child("whenUnsatisfiable").set(corev1.ScheduleAnyway), minDomains.remove())
	return append(remedies, remediesOn(at, propose(loosens, soft, "set whenUnsatisfiable: ScheduleAnyway on the %s", what))...)
}

// concentrationRemedies make a spread binding, or add one, on the key where replicas end up together.
func (p *problem) concentrationRemedies() []remedy {
	key, ok := map[string]string{fault.SingleZone: corev1.LabelTopologyZone, fault.SingleNode: corev1.LabelHostname}[p.fault.Rule]
	if !ok {
		return nil
	}
	spreads := p.spec("topologySpreadConstraints")
	if i := p.spreadOn(key, corev1.DoNotSchedule); i >= 0 {
		return remediesOn(spreads, p.tighten(i)...)
	}
	if i := p.spreadOn(key, corev1.ScheduleAnyway); i >= 0 {
		return remediesOn(spreads, p.tighten(i)...)
	}
	var selector metav1.LabelSelector
	if err := p.fault.Workload.Object.Decode(&selector, "spec", "selector"); err != nil || selector.Size() == 0 {
		return nil
	}
	even, inTwo := evenSpread(key, &selector), evenSpread(key, &selector)
	inTwo.MinDomains = new(int32(2))
	return remediesOn(spreads,
		propose(keeps, spreads.add(even), "spread on %s too, with maxSkew: 1 and nodeTaintsPolicy: Honor", key),
		propose(keeps, spreads.add(inTwo), "spread on %s too, with maxSkew: 1, minDomains: 2 and nodeTaintsPolicy: Honor", key))
}

// tighten proposes the settings that make a spread keep its pods apart, the fewest first. minDomains is for an autoscaled
// pool, where a domain that has no node yet does not count.
func (p *problem) tighten(i int) []candidate {
	type setting struct {
		name  string
		value any
	}
	spread := p.fault.Workload.Pod.Spec.TopologySpreadConstraints[i]
	choices := [][]setting{nil}
	orWith := func(s setting) {
		for _, choice := range choices {
			choices = append(choices, append(slices.Clone(choice), s))
		}
	}
	if spread.WhenUnsatisfiable != corev1.DoNotSchedule {
		choices[0] = []setting{{"whenUnsatisfiable", corev1.DoNotSchedule}}
	}
	if spread.MaxSkew > 1 {
		orWith(setting{"maxSkew", 1})
	}
	if ptr.Deref(spread.MinDomains, 1) < 2 {
		orWith(setting{"minDomains", 2})
	}
	var candidates []candidate
	for _, choice := range choices {
		var (
			edits []edit
			texts []string
		)
		for _, s := range choice {
			edits, texts = append(edits, p.spread(i).child(s.name).set(s.value)), append(texts, fmt.Sprintf("%s: %v", s.name, s.value))
		}
		if len(choice) > 0 {
			candidates = append(candidates,
				propose(keeps, inOrder(edits...), "set %s on the spread on %s", suggest.AllOf(texts, len(texts)), spread.TopologyKey))
		}
	}
	return candidates
}

func (p *problem) spread(i int) field { return p.spec("topologySpreadConstraints", strconv.Itoa(i)) }

// spreadOn returns the index of the pod's spread on a key, or -1.
func (p *problem) spreadOn(key string, when corev1.UnsatisfiableConstraintAction) int {
	return slices.IndexFunc(p.fault.Workload.Pod.Spec.TopologySpreadConstraints, func(spread corev1.TopologySpreadConstraint) bool {
		return spread.TopologyKey == key && spread.WhenUnsatisfiable == when
	})
}

// addSpread adds a spread. Its selector is copied from a field if that is there, since it may hold placeholders.
func (p *problem) addSpread(spread corev1.TopologySpreadConstraint, selector field) edit {
	spreads := p.spec("topologySpreadConstraints")
	return func(d edited) edited {
		added := spreads.next(d)
		d = added.set(spread)(d)
		if selector.in(d) != nil {
			d = added.child("labelSelector").set(selector.in(d))(d)
		}
		return d
	}
}

// evenSpread returns the spread that is least likely to stall: nodes that are cordoned, lost or kept for others do not
// count as empty domains.
func evenSpread(key string, selector *metav1.LabelSelector) corev1.TopologySpreadConstraint {
	return corev1.TopologySpreadConstraint{
		MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: selector,
		NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
	}
}
