package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/render/manifest"
)

// A dumpedNode is a Node object.
type dumpedNode struct {
	cluster.Node
	kubelet string
}

func readNode(o source.Object) (step, error) {
	var n corev1.Node
	if err := cmp.Or(o.DecodeChecked(&n), o.CheckResources(n.Status.Allocatable, "status", "allocatable")); err != nil {
		return nil, err
	}
	if o.HandWritten() {
		if err := o.Part("metadata").CheckLabels(n.Labels, "labels"); err != nil {
			return nil, err
		}
	}
	// The API server defaults allocatable to capacity.
	if n.Status.Allocatable == nil {
		n.Status.Allocatable = n.Status.Capacity
	}
	at := o.Span("metadata", "name")
	if len(n.Status.Allocatable) == 0 && !slices.ContainsFunc(n.Spec.Taints, isTransient) {
		return nil, source.ErrorAt(at, "%s has no status.allocatable, such as {cpu: 2, memory: 8Gi}", o.ID)
	}
	for i, t := range n.Spec.Taints {
		if err := source.CheckTaint(t); err != nil {
			return nil, source.ErrorAt(o.Span("spec", "taints", strconv.Itoa(i)), "%s: %v", o.ID, err)
		}
	}
	node := dumpedNode{Node: nodeOf(&n, at), kubelet: n.Status.NodeInfo.KubeletVersion}
	return func(b *builder) error {
		if len(n.Status.Allocatable) == 0 {
			b.notes.Ignore(at, "Node/"+node.Name, "a node that has not reported its size yet takes no pod")
			return nil
		}
		b.dumped = append(b.dumped, node)
		return source.CheckNodeCount(len(b.dumped), b.maxNodes, at)
	}, nil
}

func nodeOf(n *corev1.Node, at manifest.Span) cluster.Node {
	node := cluster.Node{Name: n.Name, At: at}
	node.Labels = cluster.DefaultLabels()
	node.Labels[corev1.LabelHostname] = n.Name
	maps.Copy(node.Labels, n.Labels)
	node.Taints, node.NoDaemonSets = n.Spec.Taints, cluster.IsFargate(n.Labels)
	node.Allocatable = cluster.WithDefaultRoom(usable(n.Status.Allocatable))
	node.Capacity = cluster.WithoutUnlimited(node.Allocatable)
	maps.Copy(node.Capacity, usable(n.Status.Capacity))
	// The taint trails spec.unschedulable, in either direction.
	node.Taints = cluster.WithoutCordon(node.Taints)
	if n.Spec.Unschedulable {
		cordon(&node)
	}
	return node
}

// usable leaves out what no pod can ask a node for, such as huge pages of which it has none.
func usable(list corev1.ResourceList) cluster.Resources {
	room := cluster.ResourcesOf(list)
	maps.DeleteFunc(room, func(name corev1.ResourceName, amount int64) bool {
		return amount == 0 && !slices.Contains(source.StandardResources(), string(name)) || !source.IsResourceName(name) ||
			strings.HasPrefix(string(name), corev1.ResourceAttachableVolumesPrefix)
	})
	return room
}

func cordon(node *cluster.Node) {
	node.Cordoned = true
	node.Taints = append(cluster.WithoutCordon(node.Taints),
		corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
}

// isTransient reports whether a taint only marks a node that is starting, in trouble for now, or on its way out.
func isTransient(t corev1.Taint) bool {
	switch t.Key {
	case corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable, corev1.TaintNodeNetworkUnavailable,
		corev1.TaintNodeMemoryPressure, corev1.TaintNodeDiskPressure, corev1.TaintNodePIDPressure,
		"node.cloudprovider.kubernetes.io/uninitialized", "karpenter.sh/unregistered", "karpenter.sh/disrupted", "karpenter.sh/disruption",
		"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler":
		return true
	}
	domain, name, _ := strings.Cut(t.Key, "/")
	return name == "agent-not-ready" || domain == "readiness.k8s.io" ||
		domain == "startup-taint.cluster-autoscaler.kubernetes.io" || domain == "ignore-taint.cluster-autoscaler.kubernetes.io"
}

// dropTransientTaints takes the node as it will be once it has started or recovered.
func (b *builder) dropTransientTaints(node *cluster.Node) {
	var startup []corev1.Taint
	for _, np := range b.nodePools {
		if np.Pool == node.Pool {
			startup = np.Spec.Template.Spec.StartupTaints
		}
	}
	node.Taints = slices.DeleteFunc(node.Taints, func(t corev1.Taint) bool {
		transient := isTransient(t) || slices.ContainsFunc(startup, func(s corev1.Taint) bool { return s.MatchTaint(&t) })
		if transient {
			b.notes.Add(fault.TransientTaint, node.At, "Node/"+node.Name,
				"the taint "+t.Key+" marks a passing condition, so it is left out")
		}
		return transient
	})
}
