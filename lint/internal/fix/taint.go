package fix

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// taintConstraints has the pod's lack of tolerations as a constraint, if any node has a taint that keeps it off.
func (p *problem) taintConstraints() []constraint {
	tainted := p.taintedShapes()
	if len(tainted) == 0 {
		return nil
	}
	at := p.spec("tolerations")
	var all []edit
	for _, shape := range tainted {
		all = append(all, tolerate(at, p.fault.Workload.Pod.Untolerated(shape)))
	}
	return []constraint{{
		cause: p.causeAt(at, "has no toleration for the taints of other nodes"),
		drop:  inOrder(all...),
		remedies: func() []remedy {
			var candidates []candidate
			for _, shape := range tainted[:min(len(tainted), mostPools)] {
				candidates = append(candidates, p.toleration(at, shape, len(tainted) == 1))
			}
			return remediesOn(at, candidates...)
		},
	}}
}

// taintedShapes returns a shape for each set of taints that the pod could tolerate and does not. Those that the pod
// selects come first.
func (p *problem) taintedShapes() []cluster.Shape {
	var selected, others []cluster.Shape
	pod, seen, hasHome := p.fault.Workload.Pod, map[string]bool{}, p.hasUsableNode()
	onlyReserved := !p.anyShape(func(shape cluster.Shape) bool { return !isReserved(shape, pod.Untolerated(shape)) })
	for shape := range p.shapes() {
		taints := pod.Untolerated(shape)
		text := describeTaints(taints)
		// The node controller's taints describe a node's state, and are not meant to be tolerated.
		if len(taints) == 0 || seen[text] || hasKeyIn(taints, "node.kubernetes.io/") {
			continue
		}
		if isReserved(shape, taints) && !onlyReserved && (hasHome || !p.asksFor(shape)) {
			continue
		}
		seen[text] = true
		if pod.Selects(shape) {
			selected = append(selected, shape)
		} else {
			others = append(others, shape)
		}
	}
	return append(selected, others...)
}

// isReserved reports whether taints keep a node for the control plane, for add-ons, or for the pods that use its devices.
func isReserved(shape cluster.Shape, taints []corev1.Taint) bool {
	return hasKeyIn(taints, "node-role.kubernetes.io/") || hasKeyIn(taints, "CriticalAddonsOnly") ||
		slices.ContainsFunc(taints, func(t corev1.Taint) bool { return shape.Allocatable[corev1.ResourceName(t.Key)] > 0 })
}

func hasKeyIn(taints []corev1.Taint, prefix string) bool {
	return slices.ContainsFunc(taints, func(t corev1.Taint) bool { return strings.HasPrefix(t.Key, prefix) })
}

// toleration proposes to let the pod on to nodes of a shape. Whoever tainted them meant to keep some pods off, so this
// is a plain correction only for a pod that asks for those nodes, or whose only choice they are.
func (p *problem) toleration(at field, shape cluster.Shape, only bool) candidate {
	taints := p.fault.Workload.Pod.Untolerated(shape)
	proposed := propose(drops, tolerate(at, taints), "tolerate %s", describeTaints(taints))
	switch {
	case p.asksFor(shape), only && !isReserved(shape, taints) && !p.anyShape(p.fault.Workload.Pod.MayUse):
		proposed.rank, proposed.automatic = corrects, true
	case !p.hasUsableNode():
		proposed.rank = loosens
	}
	return proposed
}

// asksFor reports whether the pod has no node that it could run on, and picks out the shape by a label or a device.
// Nearly every chart selects an operating system, which picks out nothing.
func (p *problem) asksFor(shape cluster.Shape) bool {
	pod := p.fault.Workload.Pod
	if !pod.Selects(shape) || p.hasUsableNode() {
		return false
	}
	for name := range pod.Requests {
		if strings.Contains(string(name), "/") && pod.Fits(shape) {
			return true
		}
	}
	return !p.anyShape(pod.MayUse) && slices.ContainsFunc(pod.NodeTerms(), func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key != corev1.LabelOSStable && r.Key != corev1.LabelArchStable && r.Key != corev1.LabelTopologyZone
		})
	})
}

// hasUsableNode reports whether there is a node that the pod selects and tolerates, and that is large enough.
func (p *problem) hasUsableNode() bool {
	pod := p.fault.Workload.Pod
	return p.anyShape(func(shape cluster.Shape) bool { return pod.Fits(shape) && pod.MayUse(shape) })
}

func (p *problem) anyShape(is func(cluster.Shape) bool) bool {
	for shape := range p.shapes() {
		if is(shape) {
			return true
		}
	}
	return false
}

func tolerate(tolerations field, taints []corev1.Taint) edit {
	var edits []edit
	for _, taint := range taints {
		toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect}
		if taint.Value == "" {
			toleration.Operator = corev1.TolerationOpExists
		}
		edits = append(edits, tolerations.add(toleration))
	}
	return inOrder(edits...)
}

func describeTaints(taints []corev1.Taint) string {
	texts := make([]string, len(taints))
	for i := range taints {
		texts[i] = taints[i].ToString()
	}
	return strings.Join(texts, " and ")
}
