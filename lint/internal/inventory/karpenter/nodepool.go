// Package karpenter reads Karpenter's NodePools and node classes, and works out which nodes they can launch.
package karpenter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/instance"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/render/manifest"
)

// A NodePool is Karpenter's NodePool, in v1 or v1beta1.
type NodePool struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Template struct {
			Metadata metav1.ObjectMeta `json:"metadata"`
			Spec     nodeClaimSpec     `json:"spec"`
		} `json:"template"`
		Limits   corev1.ResourceList `json:"limits"`
		Weight   int                 `json:"weight"`
		Replicas *int                `json:"replicas"`
	} `json:"spec"`

	Pool *cluster.Pool
	// wanted has the requirements and the labels, which are requirements too.
	wanted         cluster.Requirements
	requirementsAt manifest.Span
}

type nodeClaimSpec struct {
	Requirements []struct {
		corev1.NodeSelectorRequirement
		MinValues int `json:"minValues"`
	} `json:"requirements"`
	Taints        []corev1.Taint `json:"taints"`
	StartupTaints []corev1.Taint `json:"startupTaints"`
	NodeClassRef  struct {
		Group      string `json:"group"`
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Name       string `json:"name"`
	} `json:"nodeClassRef"`
	// Kubelet is here in v1beta1. Since v1 it is in the node class.
	Kubelet *instance.Kubelet `json:"kubelet"`
}

// nodesLimit is the one key of limits that is not a resource of nodes.
const nodesLimit corev1.ResourceName = "nodes"

// ReadNodePool decodes and checks a NodePool. Its offers are added later, by Inventory.AddOffers.
func ReadNodePool(o source.Object) (*NodePool, error) {
	np := &NodePool{}
	if err := o.DecodeChecked(np); err != nil {
		return nil, err
	}
	if err := np.readRequirements(o); err != nil {
		return nil, err
	}
	for i, t := range np.Spec.Template.Spec.Taints {
		if err := source.CheckTaint(t); err != nil {
			return nil, source.ErrorAt(o.Span("spec", "template", "spec", "taints", strconv.Itoa(i)), "%s: %v", o.ID, err)
		}
	}
	if np.Spec.Replicas != nil && *np.Spec.Replicas < 0 {
		return nil, source.ErrorAt(o.Span("spec", "replicas"), "replicas is %d; it cannot be negative", *np.Spec.Replicas)
	}
	text, err := source.Print(o.Trimmed)
	if err = cmp.Or(err, np.newPool(o)); err != nil {
		return nil, err
	}
	np.Pool.Manifests = []string{text}
	return np, nil
}

func (np *NodePool) newPool(o source.Object) error {
	np.Pool = &cluster.Pool{
		Name: o.ID.Name, Autoscaler: cluster.Karpenter, Weight: np.Spec.Weight,
		At: o.Span("metadata", "name"), CountAt: o.Span("spec", "replicas"), MaxAt: o.Span("spec", "limits", string(nodesLimit)),
	}
	limits := np.Spec.Limits
	if nodes, ok := limits[nodesLimit]; ok {
		delete(limits, nodesLimit)
		np.Pool.Max = int(max(0, cluster.Amount(nodesLimit, nodes)))
		if np.Pool.Max == 0 {
			np.Pool.Autoscaler = cluster.NoAutoscaler
		}
	}
	if np.Spec.Replicas != nil {
		np.Pool.Autoscaler = cluster.NoAutoscaler
	}
	if len(limits) > 0 {
		np.Pool.Limits, np.Pool.Used = cluster.ResourcesOf(limits), cluster.Resources{}
		np.Pool.LimitsAt = map[corev1.ResourceName]manifest.Span{}
		for name := range limits {
			np.Pool.LimitsAt[name] = o.Span("spec", "limits", string(name))
		}
	}
	return o.CheckResources(limits, "spec", "limits")
}

func (np *NodePool) readRequirements(o source.Object) error {
	np.requirementsAt = o.Span("spec", "template", "spec", "requirements")
	for i, r := range np.Spec.Template.Spec.Requirements {
		at := o.Part("spec", "template", "spec", "requirements", strconv.Itoa(i))
		if err := cmp.Or(at.Requires("requirement", "key"),
			at.OneOf("operator", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte")); err != nil {
			return err
		}
		comparison := slices.Contains([]corev1.NodeSelectorOperator{corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt, cluster.OpGte,
			cluster.OpLte}, r.Operator)
		if _, ok := cluster.ComparedWith(r.NodeSelectorRequirement); comparison && !ok {
			return source.ErrorAt(at.Span("values"), "%s takes one whole number in values", r.Operator)
		}
		r.Key = stableKey(r.Key)
		np.wanted = append(np.wanted, r.NodeSelectorRequirement)
	}
	for key, value := range np.Spec.Template.Metadata.Labels {
		np.wanted = append(np.wanted, cluster.In(stableKey(key), value))
	}
	return nil
}

// stableKey returns the key that Karpenter reads a requirement's as.
func stableKey(key string) string {
	if key == cluster.EBSZoneLabel {
		return corev1.LabelTopologyZone
	}
	return cmp.Or(cluster.BetaLabels()[key], key)
}

// provider returns the cloud whose types the NodePool launches, and the prefix of the labels that describe them.
func (np *NodePool) provider() (cloud instance.Cloud, prefix string, known bool) {
	ref := np.Spec.Template.Spec.NodeClassRef
	switch {
	case cmp.Or(ref.Group, source.GroupOf(ref.APIVersion)) == "eks.amazonaws.com":
		return instance.AWS, instance.EKSAutoMode, true
	case ref.Kind == "EC2NodeClass":
		return instance.AWS, instance.KarpenterAWS, true
	case ref.Kind == "AKSNodeClass" || np.mentions(instance.KarpenterAzure):
		return instance.Azure, instance.KarpenterAzure, true
	case ref.Kind == "GCENodeClass" || np.mentions(instance.KarpenterGCP):
		return instance.GCP, instance.KarpenterGCP, true
	}
	if names, _ := np.wanted.Listed(corev1.LabelInstanceTypeStable); len(names) > 0 {
		cloud = instance.CloudOf(names[0])
		return cloud, [...]string{instance.AWS: instance.KarpenterAWS, instance.GCP: instance.KarpenterGCP,
			instance.Azure: instance.KarpenterAzure}[cloud], true
	}
	return instance.AWS, instance.KarpenterAWS, ref.Kind == ""
}

func (np *NodePool) mentions(prefix string) bool {
	return slices.ContainsFunc(np.wanted, func(r corev1.NodeSelectorRequirement) bool { return strings.HasPrefix(r.Key, prefix) })
}

// String returns NodePool/name.
func (np *NodePool) String() string { return "NodePool/" + np.Pool.Name }
