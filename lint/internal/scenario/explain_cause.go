package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// refusals returns the reasons, of nodes and of autoscalers, that matter to the failure. The nodes that passed the most
// filters come first. Taints are left out if other nodes got further, since most clusters have nodes that are meant to
// refuse.
func (ce *counterexample) refusals() []placement.NodesRefusing {
	refusals := slices.Clone(ce.why.Refusals)
	for _, p := range ce.why.Pools {
		if p.Reason != placement.Fits &&
			!slices.ContainsFunc(refusals, func(r placement.NodesRefusing) bool { return r.Refusal == p.Refusal }) {
			refusals = append(refusals, p.NodesRefusing)
		}
	}
	slices.SortStableFunc(refusals, placement.Closer)
	further := len(refusals) > 0 && refusals[0].Reason >= placement.PortTaken || len(ce.limits()) > 0
	return slices.DeleteFunc(refusals, func(r placement.NodesRefusing) bool {
		return r.Reason == placement.PreFilterExcluded || r.Condition != placement.Ready ||
			r.Reason == placement.UntoleratedTaint && (further || !r.Chosen && len(refusals) > 1)
	})
}

// causes returns the fields of the pod that keep it Pending.
func (ce *counterexample) causes() []fault.Cause {
	var causes []fault.Cause
	for _, r := range ce.refusals() {
		cause, _ := ce.blame(r)
		if !slices.ContainsFunc(causes, func(c fault.Cause) bool { return c.Object == cause.Object && slices.Equal(c.Path, cause.Path) }) {
			causes = append(causes, cause)
		}
		// A hook is usually repelled because it has copied the labels of the release's pods.
		if r.Reason == placement.ExistingAntiAffinity && ce.pending.Phase != workload.Release && cause.Object != ce.pending.Object {
			causes = append(causes, ce.pending.labelsCause())
		}
	}
	return causes
}

// because returns the end of a message, which says in parentheses what keeps the pod Pending.
func (ce *counterexample) because() string {
	var parts []string
	if refusals := ce.refusals(); len(refusals) > 0 {
		_, phrase := ce.blame(refusals[0])
		parts = append(parts, phrase)
	}
	if at := slices.IndexFunc(ce.why.Pools, func(p placement.PoolRefusing) bool { return p.Reason == placement.Fits }); at >= 0 {
		parts = append(parts, describeLimit(ce.why.Pools[at]))
	}
	text := ""
	if ce.decision.jointly {
		text = beside(ce.group.competingWith(ce.group.workloads[ce.decision.workload], ce.decision.shortage))
	}
	if len(parts) > 0 {
		text += " (" + strings.Join(parts, "; ") + ")"
	}
	return text
}

// blame returns the field behind a refusal, and a phrase that names it.
func (ce *counterexample) blame(r placement.NodesRefusing) (fault.Cause, string) {
	w := ce.pending
	switch r.Reason {
	case placement.Cordoned:
		return fault.Cause{At: r.Example.At, Label: "is cordoned"}, r.Example.Name + " is cordoned"
	case placement.WrongName:
		return w.Field("leaves one node, if it exists", "nodeName"), "nodeName is " + w.Pod.Spec.NodeName
	case placement.UntoleratedTaint:
		taint, _ := w.pod.Untolerated(r.Example.Taints)
		return w.Field("does not tolerate "+taint.ToString(), "tolerations"), "taint " + taint.ToString()
	case placement.SelectorMismatch:
		key := w.pod.Unmet(r.Example)
		return w.Field(ce.rulesOut(r), "nodeSelector", key), fmt.Sprintf("nodeSelector %s=%s", key, w.Pod.Spec.NodeSelector[key])
	case placement.NodeAffinityMismatch:
		return w.Field(ce.rulesOut(r), "affinity", "nodeAffinity", required), "node affinity"
	case placement.IgnoredByKarpenter:
		return w.nodeSelectionCause("selects nodes by name, so Karpenter ignores the pod"),
			"Karpenter ignores a pod that selects nodes by name"
	case placement.TooFewInstanceTypes:
		cause := w.nodeSelectionCause("leaves too few instance types for the NodePool's minValues")
		if !stated(cause) {
			cause = labelled(w.requestCause("requests", corev1.ResourceCPU), "%s", cause.Label)
		}
		return cause, "minValues on " + r.Key
	case placement.PortTaken:
		return w.portCause()
	case placement.Insufficient:
		return w.shortageCause(r)
	case placement.VolumeInUse, placement.VolumeElsewhere, placement.NoVolume:
		return w.volumeCause(r)
	case placement.MissingLabel:
		return w.Field("is not a label of "+plural(max(1, r.Nodes), "node"), "topologySpreadConstraints", strconv.Itoa(r.Index),
			"topologyKey"), "no label " + r.Key
	case placement.MaxSkewExceeded:
		return w.spreadCause(r)
	case placement.PodAffinityMismatch:
		return w.Field("needs a matching pod in the same "+r.Key, "affinity", "podAffinity", required), "pod affinity on " + r.Key
	case placement.AntiAffinityMismatch:
		label := "keeps it from each " + r.Key + " that has a matching pod"
		if apart, _ := ce.group.snapshot.SelfSpreadKeys(w.pod); slices.Contains(apart, r.Key) {
			label = "allows one per " + r.Key
		}
		return w.Field(label, "affinity", "podAntiAffinity", required), "anti-affinity on " + r.Key
	default:
		return ce.repelledCause(r), "another pod's anti-affinity on " + r.Key
	}
}

// nodeSelectionCause returns the field by which the pod selects nodes.
func (w *workloadState) nodeSelectionCause(label string) fault.Cause {
	if affinity := w.Field(label, "affinity", "nodeAffinity", required); stated(affinity) {
		return affinity
	}
	if w.Pod.Spec.NodeName != "" {
		return w.Field(label, "nodeName")
	}
	return w.Field(label, "nodeSelector")
}

func (ce *counterexample) rulesOut(r placement.NodesRefusing) string {
	if r.Nodes == 0 || r.Nodes == ce.why.Nodes {
		return "matches no node"
	}
	return "rules out " + plural(r.Nodes, "node")
}

// repelledCause returns the anti-affinity of the linted workload that excludes the pod. If it is an existing pod that
// excludes it, the cause is the pod's own labels.
func (ce *counterexample) repelledCause(r placement.NodesRefusing) fault.Cause {
	for _, other := range ce.group.sim.workloads {
		if other != ce.pending && ce.group.snapshot.AntiAffinityExcludes(other.pod, ce.pending.pod, r.Key) {
			return other.Field(fmt.Sprintf("%s keeps it from each %s that it runs in", other, r.Key), "affinity", "podAntiAffinity",
				required)
		}
	}
	for _, other := range ce.group.sim.workloads {
		old := other.previous
		if old != nil && changed(old, other.Workload) &&
			ce.group.snapshot.AntiAffinityExcludes(revision(old, "previous"), ce.pending.pod, r.Key) {
			label := fmt.Sprintf("the pods of %s that run now keep the anti-affinity that they were made with", other)
			return other.Field(label, "affinity", "podAntiAffinity")
		}
	}
	return ce.pending.labelsCause()
}

func (w *workloadState) labelsCause() fault.Cause {
	path := w.SpecPath[:max(0, len(w.SpecPath)-1)].Field("metadata", "labels")
	return fault.Cause{Object: w.Object, Path: path, Label: "are selected by the anti-affinity of a pod that runs"}
}

func (w *workloadState) spreadCause(r placement.NodesRefusing) (fault.Cause, string) {
	c := w.Pod.Spec.TopologySpreadConstraints[r.Index]
	if r.FewDomains {
		label := fmt.Sprintf("holds each %s to %s while there are fewer than %d of them", r.Key, plural(int(c.MaxSkew), "pod"),
			*c.MinDomains)
		return w.Field(label, "topologySpreadConstraints", strconv.Itoa(r.Index),
			"minDomains"), fmt.Sprintf("minDomains %d on %s", *c.MinDomains, r.Key)
	}
	label := fmt.Sprintf("keeps each %s within %d of the emptiest, even if that one takes no pod", r.Key, c.MaxSkew)
	return w.Field(label, "topologySpreadConstraints", strconv.Itoa(r.Index), "maxSkew"), fmt.Sprintf("maxSkew %d on %s", c.MaxSkew, r.Key)
}

func (w *workloadState) volumeCause(r placement.NodesRefusing) (fault.Cause, string) {
	switch volume := w.Volumes[r.Index]; {
	case r.Reason == placement.VolumeInUse:
		return labelled(volume.Cause, "is ReadWriteOncePod, so one pod can use it"), "its ReadWriteOncePod volume is in use"
	case r.Reason == placement.VolumeElsewhere:
		return labelled(volume.Cause, "holds the pod to where its volume is"), "its volume is elsewhere"
	case volume.Missing != "":
		return labelled(volume.Cause, "%s", volume.Missing), "its claim cannot be bound"
	default:
		return labelled(volume.Cause, "finds no volume to bind"), "no volume is left to bind"
	}
}

// eachContainer calls f with each container of the pod, and its path below the spec.
func (w *workloadState) eachContainer(f func(c *corev1.Container, path ...string)) {
	for i := range w.Pod.Spec.Containers {
		f(&w.Pod.Spec.Containers[i], "containers", strconv.Itoa(i))
	}
	for i := range w.Pod.Spec.InitContainers {
		f(&w.Pod.Spec.InitContainers[i], "initContainers", strconv.Itoa(i))
	}
}

// stated reports whether a field is written in the object, rather than added by a default or by admission.
func stated(cause fault.Cause) bool {
	return cause.Object != nil && cause.Object.Lookup(cause.Path...) != nil
}

func (w *workloadState) portCause() (cause fault.Cause, phrase string) {
	number := w.pod.HostPort()
	label := fmt.Sprintf("needs port %d of its node", number)
	cause = w.Field(label, "hostNetwork")
	w.eachContainer(func(c *corev1.Container, path ...string) {
		if i := slices.IndexFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort == number }); i >= 0 {
			if port := w.Field(label, append(path, "ports", strconv.Itoa(i), "hostPort")...); stated(port) {
				cause = port
			}
		}
	})
	return cause, fmt.Sprintf("hostPort %d is taken", number)
}

func (w *workloadState) shortageCause(r placement.NodesRefusing) (fault.Cause, string) {
	if r.Resource == corev1.ResourcePods {
		return fault.Cause{
			At:    r.Example.At,
			Label: fmt.Sprintf("runs at most %d pods on a node", r.Example.Allocatable[r.Resource]),
		}, r.Event()
	}
	asked := cluster.Format(r.Resource, w.Pod.Requests[r.Resource])
	cause := w.requestCause("requests", r.Resource)
	cause.Label = fmt.Sprintf("the pod requests %s %s, and no node that it can use has more than %s left", asked, r.Resource,
		cluster.Format(r.Resource, r.MostFree))
	if r.MostFree == 0 {
		cause.Label = fmt.Sprintf("the pod requests %s %s, and %s has none left", asked, r.Resource, r.Example.Name)
	}
	return cause, r.Event()
}

// requestCause returns the field of the container with the largest request or limit of a resource. list is "requests" or
// "limits". If the request is defaulted from a limit, it returns the limit.
func (w *workloadState) requestCause(list string, name corev1.ResourceName) fault.Cause {
	var largest []string
	most := int64(-1)
	weigh := func(resources *corev1.ResourceRequirements, path ...string) {
		amounts := resources.Requests
		if list == "limits" {
			amounts = resources.Limits
		}
		if amount := cluster.Amount(name, amounts[name]); amount > most {
			most, largest = amount, path
		}
	}
	if w.Pod.Spec.Resources != nil {
		weigh(w.Pod.Spec.Resources)
	}
	w.eachContainer(func(c *corev1.Container, path ...string) { weigh(&c.Resources, path...) })
	cause := w.Field("", slices.Concat(largest, []string{"resources", list, string(name)})...)
	if limit := w.Field("", slices.Concat(largest, []string{"resources", "limits", string(name)})...); !stated(cause) && stated(limit) {
		return limit
	}
	return cause
}

// quotaCostCause returns the request or limit that a quota counts, if it counts more than pods.
func (w *workloadState) quotaCostCause(room quotaRoom) (fault.Cause, bool) {
	list, name := room.counted()
	return labelled(w.requestCause(list, name), "each pod takes %s", cluster.Format(room.resource, room.cost)), name != corev1.ResourcePods
}
