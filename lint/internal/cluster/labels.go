package cluster

import corev1 "k8s.io/api/core/v1"

// Labels that autoscalers and cloud providers put on nodes.
const (
	NodePoolLabel         = "karpenter.sh/nodepool"
	ManagedNodeGroupLabel = "eks.amazonaws.com/nodegroup"
	EksctlNodeGroupLabel  = "alpha.eksctl.io/nodegroup-name"
	ComputeTypeLabel      = "eks.amazonaws.com/compute-type"
	EBSZoneLabel          = "topology.ebs.csi.aws.com/zone"
	ZoneIDLabel           = "topology.k8s.aws/zone-id"
)

// BetaLabels maps the labels that nodes still get under their old names to the new.
func BetaLabels() map[string]string {
	return map[string]string{
		"beta.kubernetes.io/arch":           corev1.LabelArchStable,
		"beta.kubernetes.io/os":             corev1.LabelOSStable,
		corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
		corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
		corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	}
}

// IsFargate reports whether a node with these labels runs on AWS Fargate.
func IsFargate(labels map[string]string) bool {
	return labels[ComputeTypeLabel] == "fargate"
}

// FargateTaint returns the taint that every Fargate node has.
func FargateTaint() corev1.Taint {
	return corev1.Taint{Key: ComputeTypeLabel, Value: "fargate", Effect: corev1.TaintEffectNoSchedule}
}
