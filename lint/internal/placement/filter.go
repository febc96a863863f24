package placement

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A Reason says why a node does not take a pod. Reasons are numbered in the order in which kube-scheduler runs its Filter
// plugins, so a higher one means that the node passed more of them.
type Reason int

// The reasons.
const (
	Fits Reason = iota
	PreFilterExcluded
	Cordoned
	WrongName
	UntoleratedTaint
	SelectorMismatch
	NodeAffinityMismatch
	PortTaken
	Insufficient
	// IgnoredByKarpenter and TooFewInstanceTypes are reasons of a NodePool, and never of a node.
	IgnoredByKarpenter
	TooFewInstanceTypes
	VolumeInUse
	VolumeElsewhere
	NoVolume
	MissingLabel
	MaxSkewExceeded
	PodAffinityMismatch
	AntiAffinityMismatch
	ExistingAntiAffinity
)

// A Refusal is a Reason together with the part of the pod's spec that causes it.
type Refusal struct {
	Reason Reason
	// Index is the position of the spread constraint, affinity term or volume in the spec, and Key is its topology key.
	Index int
	Key   string
	// Resource is the one that is Insufficient.
	Resource corev1.ResourceName
	// FewDomains says that MaxSkewExceeded arose because there are fewer domains than minDomains.
	FewDomains bool
}

// Event returns the words of a FailedScheduling event, which follow a count of nodes.
func (r Refusal) Event() string {
	switch {
	case r.Reason != Insufficient:
		return eventWords[r.Reason]
	case r.Resource == corev1.ResourcePods:
		return "Too many pods"
	case strings.HasPrefix(string(r.Resource), cluster.DevicePrefix):
		return "cannot allocate all claims"
	case strings.HasPrefix(string(r.Resource), cluster.AttachmentPrefix):
		return "node(s) exceed max volume count"
	}
	return "Insufficient " + string(r.Resource)
}

var eventWords = [...]string{
	PreFilterExcluded:    "node(s) didn't satisfy plugin(s) [NodeAffinity]",
	Cordoned:             "node(s) were unschedulable",
	WrongName:            "node(s) didn't match the requested node name",
	UntoleratedTaint:     "node(s) had untolerated taint(s)",
	SelectorMismatch:     "node(s) didn't match Pod's node affinity/selector",
	NodeAffinityMismatch: "node(s) didn't match Pod's node affinity/selector",
	PortTaken:            "node(s) didn't have free ports for the requested pod ports",
	IgnoredByKarpenter:   "ignoring pod",
	TooFewInstanceTypes:  "minValues requirement is not met",
	VolumeInUse:          "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode",
	VolumeElsewhere:      "node(s) didn't match PersistentVolume's node affinity",
	NoVolume:             "node(s) didn't find available persistent volumes to bind",
	MissingLabel:         "node(s) didn't match pod topology spread constraints (missing required label)",
	MaxSkewExceeded:      "node(s) didn't match pod topology spread constraints",
	PodAffinityMismatch:  "node(s) didn't match pod affinity rules",
	AntiAffinityMismatch: "node(s) didn't match pod anti-affinity rules",
	ExistingAntiAffinity: "node(s) didn't satisfy existing pods anti-affinity rules",
}

// A filter is a Filter plugin whose answer depends on the pods of other nodes, or on a node's domain. The plugins that read
// one node alone need no filter: their answers are stored in labelView.usable and nodeState.podsThatFit.
type filter interface {
	// refusal says why the node does not take the pod; its Reason is Fits if it does.
	refusal(p *CycleState, s *nodeState) Refusal
	// reads returns the counters on which the answer depends.
	reads() []*counter
}
