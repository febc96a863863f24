package placement

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// This file models what Karpenter 1.14 reads from a pod and from a NodePool before it launches nodes. The files named here
// are in its pkg/controllers/provisioning/scheduling. karpenter_batch.go has its scheduling loop.

// estimatedPrice orders instance types as a cloud's price list does. speclint has no prices, so it uses the usual rates:
// one CPU costs as much as 11 GiB, a GPU as much as 9 CPUs, and ARM is a fifth cheaper.
func estimatedPrice(offer *cluster.Offer) float64 {
	const perCPU, perGiB, perAccelerator, armShare = 35, 3.25, 330, 0.8
	price := perCPU*float64(offer.Capacity[corev1.ResourceCPU])/1000 + perGiB*float64(offer.Capacity[corev1.ResourceMemory])/(1<<30)
	if offer.Labels[corev1.LabelArchStable] == "arm64" {
		price *= armShare
	}
	accelerators := int64(0)
	for name, amount := range offer.Capacity {
		if strings.HasSuffix(string(name), "/gpu") || strings.HasSuffix(string(name), "/neuron") {
			accelerators += amount
		}
	}
	return price + perAccelerator*float64(accelerators)
}

// preferences are the soft constraints of a pod. kube-scheduler only scores by them, but Karpenter obeys them for as long
// as it can. The lists with weights go from the heaviest to the lightest.
type preferences struct {
	nodeTerms              []corev1.NodeSelectorTerm
	affinity, antiAffinity []term
	spreads                []spread
}

func preferencesOf(pod *cluster.Pod) preferences {
	var p preferences
	for i, c := range pod.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.ScheduleAnyway {
			p.spreads = append(p.spreads, spreadOf(pod, i))
		}
	}
	affinity := pod.Spec.Affinity
	if affinity == nil {
		return p
	}
	if affinity.NodeAffinity != nil {
		terms := slices.Clone(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		slices.SortStableFunc(terms, func(a, b corev1.PreferredSchedulingTerm) int { return cmp.Compare(b.Weight, a.Weight) })
		for _, t := range terms {
			p.nodeTerms = append(p.nodeTerms, t.Preference)
		}
	}
	if affinity.PodAffinity != nil {
		p.affinity = heaviestFirst(pod, affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if affinity.PodAntiAffinity != nil {
		p.antiAffinity = heaviestFirst(pod, affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return p
}

func heaviestFirst(pod *cluster.Pod, weighted []corev1.WeightedPodAffinityTerm) []term {
	weighted = slices.Clone(weighted)
	slices.SortStableFunc(weighted, func(a, b corev1.WeightedPodAffinityTerm) int { return cmp.Compare(b.Weight, a.Weight) })
	terms := make([]corev1.PodAffinityTerm, len(weighted))
	for i, t := range weighted {
		terms[i] = t.PodAffinityTerm
	}
	return termsOf(pod, terms)
}

// terms returns the preferences that select other pods.
func (p preferences) terms() []term {
	terms := slices.Concat(p.affinity, p.antiAffinity)
	for _, s := range p.spreads {
		terms = append(terms, s.term)
	}
	return terms
}

// ignoredByKarpenter reports whether Provisioner.Validate refuses the pod, which it does if the pod selects nodes by name.
func (p *Pod) ignoredByKarpenter() bool { return p.namesNodes() }

// A topologyRule is a spread constraint, a pod affinity term or an anti-affinity term, as Karpenter's TopologyGroup sees it.
type topologyRule struct {
	counter *counter
	// spread is set for a spread constraint, and attracts for a pod affinity. self says that the pod matches that affinity.
	spread         *spreadFilter
	attracts, self bool
	why            Refusal
	// By domain: registered says that some NodePool has it, and selected that the pod's node affinity allows its name.
	registered, selected []bool
}

// A relaxation is one attempt of Karpenter's to place a pod. Each attempt gives up one more preference (preferences.go).
type relaxation struct {
	// allowed says, by site, that the labels and taints meet what is left of the pod's requirements.
	allowed []bool
	rules   []topologyRule
}

// softRules are the topology rules of a pod's preferences.
type softRules struct{ affinity, antiAffinity, spreads []topologyRule }

// addPreferences adds a counter for each preference that selects pods. No filter reads those counters.
func (m *Model) addPreferences(k *podType) {
	counterOf := func(t term) *counter {
		c := m.addCounter(m.labelTopology(t.key), func(p *Pod) bool { return t.selects(p, m.snapshot.namespaces) })
		c.soft = true
		return c
	}
	preferred := k.preferences()
	for _, t := range preferred.affinity {
		if m.snapshot.knows(t.key) {
			rule := topologyRule{counter: counterOf(t), attracts: true, self: t.selects(k.Pod, m.snapshot.namespaces)}
			k.soft.affinity = append(k.soft.affinity, rule)
		}
	}
	for _, t := range preferred.antiAffinity {
		if m.snapshot.knows(t.key) {
			c := counterOf(t)
			c.excludes = true
			k.soft.antiAffinity = append(k.soft.antiAffinity, topologyRule{counter: c})
		}
	}
	for i := range preferred.spreads {
		if s := &preferred.spreads[i]; m.snapshot.knows(s.key) {
			f := &spreadFilter{spread: s, pod: k.Pod, matching: counterOf(s.term)}
			f.matching.spread = f
			f.matching.eligible = func(n *cluster.Node) bool { return f.eligible(n, []string{s.key}) }
			k.soft.spreads = append(k.soft.spreads, topologyRule{counter: f.matching, spread: f})
		}
	}
}

// hardRules returns the topology rules of a pod type's filters. Karpenter does not look at ReadWriteOncePod.
func (k *podType) hardRules() []topologyRule {
	var rules []topologyRule
	for _, f := range k.filters {
		switch f := f.(type) {
		case *spreadFilter:
			why := Refusal{Reason: MaxSkewExceeded, Index: f.index, Key: f.key}
			rules = append(rules, topologyRule{counter: f.matching, spread: f, why: why})
		case *affinityFilter:
			for i, c := range f.matching {
				why := Refusal{Reason: PodAffinityMismatch, Index: f.terms[i].index, Key: f.terms[i].key}
				rules = append(rules, topologyRule{counter: c, attracts: true, self: f.matchesItself, why: why})
			}
		case *antiAffinityFilter:
			if f.why.Reason != VolumeInUse {
				rules = append(rules, topologyRule{counter: f.matching, why: f.why})
			}
		}
	}
	return rules
}

// relaxationsOf lists Karpenter's attempts for pod type i, in the order of Preferences.Relax.
func (m *Model) relaxationsOf(i int) []relaxation {
	k := m.podTypes[i]
	if k.relaxations != nil {
		return k.relaxations
	}
	required, nodeTerms, soft, hard := k.NodeTerms(), k.preferences().nodeTerms, k.soft, k.hardRules()
	avoidsTaints := slices.ContainsFunc(m.sites, func(s *site) bool { return k.prefersOff(m.nodeOf(s)) })
	for len(required) > 0 {
		wanted := required[0].MatchExpressions
		r := relaxation{rules: slices.Concat(hard, soft.affinity, soft.antiAffinity, soft.spreads)}
		for j := range r.rules {
			m.findDomains(&r.rules[j], wanted)
		}
		if len(nodeTerms) > 0 { // only the heaviest counts
			wanted = slices.Concat(wanted, nodeTerms[0].MatchExpressions)
		}
		var selector *nodeSelector
		if len(wanted) > 0 && len(k.NodeTerms())+len(nodeTerms) > 1 { // labelView.usable covers a single term
			selector = nodeSelectorOf(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: wanted}}})
		}
		for _, s := range m.sites {
			node := m.nodeOf(s)
			r.allowed = append(r.allowed, s.takes[i] && selector.matches(node) && (!avoidsTaints || !k.prefersOff(node)))
		}
		k.relaxations = append(k.relaxations, r)

		switch {
		case len(required) > 1:
			required = required[1:]
		case len(soft.affinity) > 0:
			soft.affinity = soft.affinity[1:]
		case len(soft.antiAffinity) > 0:
			soft.antiAffinity = soft.antiAffinity[1:]
		case len(nodeTerms) > 0:
			nodeTerms = nodeTerms[1:]
		case len(soft.spreads) > 0:
			soft.spreads = soft.spreads[1:]
		case avoidsTaints:
			avoidsTaints = false
		default:
			required = nil
		}
	}
	return k.relaxations
}

// prefersOff reports whether a node has a PreferNoSchedule taint that the pod does not tolerate.
func (p *Pod) prefersOff(n *cluster.Node) bool {
	return slices.ContainsFunc(n.Taints, func(taint corev1.Taint) bool {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule {
			return false
		}
		_, untolerated := p.untolerated([]corev1.Taint{taint}, func(*corev1.Taint) bool { return true })
		return untolerated
	})
}

// findDomains sets a rule's registered and selected. As in buildDomainGroups (topology.go), every NodePool registers its
// domains, even one that the pod's node selector rules out. Only nodeTaintsPolicy: Honor leaves a NodePool out.
func (m *Model) findDomains(rule *topologyRule, wanted cluster.Requirements) {
	t := rule.counter.topology
	if t.perNode {
		return
	}
	rule.registered, rule.selected = make([]bool, t.domains), make([]bool, t.domains)
	for domain, value := range t.values {
		rule.selected[domain] = wanted.Allows(t.key, value)
	}
	for _, s := range m.sites {
		domain := s.view.domain[t.number]
		if s.pool.batches && domain != none && (rule.spread == nil || rule.spread.admits(m.nodeOf(s).Taints)) {
			rule.registered[domain] = true
		}
	}
}

// reserveForDaemons sets the reserved resources and ports of Karpenter's sites. Karpenter works out the overhead of
// DaemonSets for each NodePool and instance type (buildDaemonOverheadGroups in scheduler.go). So a DaemonSet for spot nodes
// also counts against an on-demand node of the same type. So does one that the pod could preempt.
func (m *Model) reserveForDaemons() {
	type instanceTypes struct {
		pool  *pool
		first string
	}
	typesOf := func(s *site) instanceTypes {
		return instanceTypes{s.pool, m.snapshot.nodes[s.offers[0]].offer.InstanceType}
	}
	for _, daemon := range slices.Concat(m.snapshot.existing.daemonSets, m.snapshot.daemons) {
		evicted := m.snapshot.evicted[daemon]
		if !evicted && len(daemon.Pod.nodes.selector) == 0 && daemon.Pod.nodes.affinity == nil {
			continue
		}
		runs, counted := make([]bool, len(m.sites)), map[instanceTypes]bool{}
		for i, s := range m.sites {
			runs[i] = m.snapshot.nodeRefusal(daemon.Pod, m.nodeOf(s)) == Fits
			counted[typesOf(s)] = counted[typesOf(s)] || runs[i]
		}
		for i, s := range m.sites {
			if !s.pool.batches || !counted[typesOf(s)] || runs[i] && !evicted {
				continue
			}
			for r, name := range m.resources {
				s.reserved[r] += daemon.Requests[name]
			}
			for j, k := range m.podTypes {
				s.portReserved[j] = s.portReserved[j] || portsClash(k.Pod, daemon.Pod)
			}
		}
	}
}

// unmetMinValues returns a label of which a NodePool's minValues asks for more values than are left, among the instance
// types of some sites that have room for requests and cost no more than limit. limit may be nil.
func (m *Model) unmetMinValues(sites []*site, requests, limit []int64) (key string, unmet bool) {
	if len(sites) == 0 || sites[0].pool.Catalog == nil {
		return "", false
	}
	for _, wanted := range sites[0].pool.Catalog.MinValues {
		values := map[string]bool{}
		for _, s := range sites {
			for _, n := range s.offers {
				if len(values) >= wanted.Count || !m.offerFits(s, n, requests, limit) {
					continue
				}
				for _, labels := range m.snapshot.nodes[n].offer.StandsFor {
					if value, ok := labels[wanted.Key]; ok {
						values[value] = true
					}
				}
			}
		}
		if len(values) < wanted.Count {
			return wanted.Key, true
		}
	}
	return "", false
}
