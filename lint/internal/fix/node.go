package fix

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
)

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
	// fullWeight is the strongest that a preference can be.
	fullWeight = 100
)

// nodeConstraints lists the pod's node name, each entry of its node selector, and its required node affinity.
func (p *problem) nodeConstraints() []constraint {
	spec := p.fault.Workload.Pod.Spec
	constraints := p.constraintAt(p.spec("nodeName"), "names the only node that will do", func() []remedy {
		return p.nodeNameRemedies(spec.NodeName)
	})
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		entry, value := p.spec("nodeSelector", key), spec.NodeSelector[key]
		constraints = append(constraints, p.constraintAt(entry, "leaves out the other nodes", func() []remedy {
			remove := propose(drops, entry.remove(), "remove %s: %s from the nodeSelector", key, value)
			candidates := append(relabel(entry, value, p.nodeLabels()), remove)
			return append(remediesOn(entry, candidates...), p.labelPoolRemedies(key, value)...)
		})...)
	}
	affinity := spec.Affinity
	if affinity != nil && affinity.NodeAffinity != nil && affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		at := p.spec("affinity", "nodeAffinity", required)
		constraints = append(constraints, p.constraintAt(at, "leaves out the other nodes", func() []remedy {
			return p.nodeAffinityRemedies(at, affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms)
		})...)
	}
	return constraints
}

func (p *problem) nodeNameRemedies(name string) []remedy {
	at := p.spec("nodeName")
	candidates := []candidate{propose(drops, at.remove(), "remove nodeName, and let the scheduler pick")}
	var names []string
	for _, node := range p.current.run.Cluster.Nodes {
		names = append(names, node.Name)
	}
	if nearest, ok := suggest.Nearest(name, names); ok && nearest != name {
		candidates = append(candidates, propose(loosens, at.set(nearest), "name the node %s in place of %s", nearest, name))
	}
	return remediesOn(at, candidates...)
}

func (p *problem) nodeAffinityRemedies(at field, terms []corev1.NodeSelectorTerm) []remedy {
	var candidates []candidate
	soften, in := at.remove(), p.nodeLabels()
	for i, term := range terms {
		soften = inOrder(at.parent().child(preferred).add(corev1.PreferredSchedulingTerm{Weight: fullWeight, Preference: term}), soften)
		for j, wanted := range term.MatchExpressions {
			expression := at.child("nodeSelectorTerms").item(i).child("matchExpressions").item(j)
			// Where the affinity picks out some nodes, a value that none has is an alternative, unless it is a typo.
			candidates = append(candidates, slices.DeleteFunc(respell(expression, wanted, in), func(r candidate) bool {
				return r.rank > corrects && p.hasUsableNode()
			})...)
			if len(term.MatchExpressions) > 1 {
				candidates = append(candidates, propose(loosens, expression.remove(),
					"remove the condition on %s from the node affinity", wanted.Key))
			}
		}
	}
	return remediesOn(at, append(candidates, propose(loosens, soften, "make the node affinity preferred, not required"),
		propose(drops, at.remove(), "remove the required node affinity"))...)
}

// respell proposes what an expression of a node affinity may have been meant to ask for.
func respell(expression field, wanted corev1.NodeSelectorRequirement, in labelsInUse) []candidate {
	if key, ok := in.meantKey(wanted.Key); ok {
		return []candidate{propose(corrects, expression.child("key").set(key),
			"ask for the label %s in place of %s", key, wanted.Key).automaticIf(true)}
	}
	if wanted.Operator != corev1.NodeSelectorOpIn {
		return nil
	}
	var candidates []candidate
	for i, value := range wanted.Values {
		for _, g := range in.meant(wanted.Key, value) {
			if g.key == wanted.Key && !slices.Contains(wanted.Values, g.value) {
				candidates = append(candidates, g.propose(expression.child("values").item(i).set(g.value),
					"ask for %s: %s in place of %s", g.key, g.value, value))
			}
		}
	}
	return candidates
}

// labelPoolRemedies give a pool a label that no node has, or let a NodePool launch another type of capacity.
func (p *problem) labelPoolRemedies(key, value string) []remedy {
	switch {
	case p.current.cluster == nil:
		return nil
	case key == cluster.CapacityTypeLabel:
		return p.capacityRemedies(value)
	case statesFact(key) || p.nodeLabels()[key] != nil:
		return nil
	}
	var remedies []remedy
	for _, pool := range p.current.cluster.Pools[:min(len(p.current.cluster.Pools), mostPools)] {
		label := p.reshape(pool, func(shape cluster.Shape) cluster.Shape { return resize.Labelled(shape, key, value) })
		remedies = append(remedies, propose(grows, label,
			"label the nodes of pool %q with %s: %s", pool.Name, key, value).remedy(clusterTopic))
	}
	return remedies
}

// statesFact reports whether a label is one by which Kubernetes or a cloud describes a node, and so is not to be given.
func statesFact(key string) bool {
	domain, _, _ := strings.Cut(key, "/")
	owners := []string{"kubernetes.io", "k8s.", "karpenter.", "amazonaws.com", "google.com", "azure.com"}
	return slices.ContainsFunc(owners, func(owner string) bool { return strings.Contains(domain, owner) })
}

func (p *problem) capacityRemedies(capacity string) []remedy {
	var remedies []remedy
	for _, pool := range p.current.cluster.Pools {
		if pool.Autoscaler == cluster.Karpenter && len(remedies) < mostPools && (capacity == "spot" || capacity == "on-demand") {
			allow := changeCluster(func(c *cluster.Cluster) *cluster.Cluster {
				return resize.Offer(c, pool.Name, cluster.CapacityTypeLabel, capacity)
			})
			remedies = append(remedies, propose(grows, allow, "let pool %q launch %s nodes too", pool.Name, capacity).remedy(clusterTopic))
		}
	}
	return remedies
}
