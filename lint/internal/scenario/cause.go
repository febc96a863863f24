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
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// refusals returns those of the nodes and of the autoscalers that have a part in the failure, the closest first.
// Taints have none when other nodes got further: most clusters have nodes that are meant to refuse.
func (s *story) refusals() []placement.NodesRefusing {
	refusals := slices.Clone(s.why.Refusals)
	for _, p := range s.why.Pools {
		if p.Reason != placement.Fits && !slices.ContainsFunc(refusals, func(r placement.NodesRefusing) bool { return r.Refusal == p.Refusal }) {
			refusals = append(refusals, p.NodesRefusing)
		}
	}
	slices.SortStableFunc(refusals, placement.Closer)
	further := len(refusals) > 0 && refusals[0].Reason >= placement.PortTaken || len(s.limits()) > 0
	return slices.DeleteFunc(refusals, func(r placement.NodesRefusing) bool {
		return r.Reason == placement.PreFilterExcluded || r.Condition != placement.Ready ||
			r.Reason == placement.UntoleratedTaint && (further || !r.Chosen && len(refusals) > 1)
	})
}

// causes returns the fields of the pod that keep it Pending.
func (s *story) causes() []fault.Cause {
	var causes []fault.Cause
	for _, r := range s.refusals() {
		cause, _ := s.blame(r)
		if !slices.ContainsFunc(causes, func(c fault.Cause) bool { return c.Object == cause.Object && slices.Equal(c.Path, cause.Path) }) {
			causes = append(causes, cause)
		}
	}
	return causes
}

// because returns what stops the pod, to follow a statement that it is stopped.
func (s *story) because() string {
	var parts []string
	if refusals := s.refusals(); len(refusals) > 0 {
		_, phrase := s.blame(refusals[0])
		parts = append(parts, phrase)
	}
	if at := slices.IndexFunc(s.why.Pools, func(p placement.PoolRefusing) bool { return p.Reason == placement.Fits }); at >= 0 {
		parts = append(parts, describeLimit(s.why.Pools[at]))
	}
	text := ""
	if s.ruling.jointly {
		text = beside(s.cast.rivals(s.cast.members[s.ruling.member], s.ruling.shortage))
	}
	if len(parts) > 0 {
		text += " (" + strings.Join(parts, "; ") + ")"
	}
	return text
}

// blame returns the field behind a refusal, and a phrase that names it.
func (s *story) blame(r placement.NodesRefusing) (fault.Cause, string) {
	m := s.pending
	switch r.Reason {
	case placement.Cordoned:
		return fault.Cause{At: r.Example.At, Label: "is cordoned"}, r.Example.Name + " is cordoned"
	case placement.WrongName:
		return m.Field("leaves one node, if it exists", "nodeName"), "nodeName is " + m.Pod.Spec.NodeName
	case placement.UntoleratedTaint:
		taint, _ := m.pod.Untolerated(r.Example.Taints)
		return m.Field("does not tolerate "+taint.ToString(), "tolerations"), "taint " + taint.ToString()
	case placement.SelectorMismatch:
		key := m.pod.Unmet(r.Example)
		return m.Field(s.rulesOut(r), "nodeSelector", key), fmt.Sprintf("nodeSelector %s=%s", key, m.Pod.Spec.NodeSelector[key])
	case placement.NodeAffinityMismatch:
		return m.Field(s.rulesOut(r), "affinity", "nodeAffinity", required), "node affinity"
	case placement.PortTaken:
		return m.portCause()
	case placement.Insufficient:
		return m.shortageCause(r)
	case placement.VolumeInUse, placement.VolumeElsewhere, placement.NoVolume:
		return m.volumeCause(r)
	case placement.MissingLabel:
		return m.Field("is not a label of "+plural(max(1, r.Nodes), "node"), "topologySpreadConstraints", strconv.Itoa(r.Index), "topologyKey"), "no label " + r.Key
	case placement.MaxSkewExceeded:
		return m.spreadCause(r)
	case placement.PodAffinityMismatch:
		return m.Field("needs a matching pod in the same "+r.Key, "affinity", "podAffinity", required), "pod affinity on " + r.Key
	case placement.AntiAffinityMismatch:
		label := "keeps it from each " + r.Key + " that has a matching pod"
		if apart, _ := s.cast.board.KeepsApart(m.pod); slices.Contains(apart, r.Key) {
			label = "allows one per " + r.Key
		}
		return m.Field(label, "affinity", "podAntiAffinity", required), "anti-affinity on " + r.Key
	default:
		return s.repelledCause(r), "another pod's anti-affinity on " + r.Key
	}
}

func (s *story) rulesOut(r placement.NodesRefusing) string {
	if r.Nodes == 0 || r.Nodes == s.why.Nodes {
		return "matches no node"
	}
	return "rules out " + plural(r.Nodes, "node")
}

// repelledCause is the anti-affinity of the linted workload that keeps the pod away, or else the labels that it selects.
func (s *story) repelledCause(r placement.NodesRefusing) fault.Cause {
	for _, other := range s.cast.play.members {
		if other != s.pending && s.cast.board.Repels(other.pod, s.pending.pod, r.Key) {
			return other.Field(fmt.Sprintf("%s keeps it from each %s that it runs in", other, r.Key), "affinity", "podAntiAffinity", required)
		}
	}
	path := s.pending.SpecPath[:max(0, len(s.pending.SpecPath)-1)].Field("metadata", "labels")
	return fault.Cause{Object: s.pending.Object, Path: path, Label: "are selected by the anti-affinity of a pod that runs"}
}

func (m *member) spreadCause(r placement.NodesRefusing) (fault.Cause, string) {
	c := m.Pod.Spec.TopologySpreadConstraints[r.Index]
	if r.FewDomains {
		label := fmt.Sprintf("holds each %s to %s while there are fewer than %d of them", r.Key, plural(int(c.MaxSkew), "pod"), *c.MinDomains)
		return m.Field(label, "topologySpreadConstraints", strconv.Itoa(r.Index), "minDomains"), fmt.Sprintf("minDomains %d on %s", *c.MinDomains, r.Key)
	}
	label := fmt.Sprintf("keeps each %s within %d of the emptiest, even if that one takes no pod", r.Key, c.MaxSkew)
	return m.Field(label, "topologySpreadConstraints", strconv.Itoa(r.Index), "maxSkew"), fmt.Sprintf("maxSkew %d on %s", c.MaxSkew, r.Key)
}

func (m *member) volumeCause(r placement.NodesRefusing) (fault.Cause, string) {
	switch volume := m.Volumes[r.Index]; {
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
func (m *member) eachContainer(f func(c *corev1.Container, path ...string)) {
	for i := range m.Pod.Spec.Containers {
		f(&m.Pod.Spec.Containers[i], "containers", strconv.Itoa(i))
	}
	for i := range m.Pod.Spec.InitContainers {
		f(&m.Pod.Spec.InitContainers[i], "initContainers", strconv.Itoa(i))
	}
}

// stated reports whether the object itself has a field, which defaults and admission may have given the pod.
func stated(cause fault.Cause) bool {
	return cause.Object != nil && cause.Object.Lookup(cause.Path...) != nil
}

func (m *member) portCause() (cause fault.Cause, phrase string) {
	number := m.pod.HostPort()
	label := fmt.Sprintf("needs port %d of its node", number)
	cause = m.Field(label, "hostNetwork")
	m.eachContainer(func(c *corev1.Container, path ...string) {
		if i := slices.IndexFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort == number }); i >= 0 {
			if port := m.Field(label, append(path, "ports", strconv.Itoa(i), "hostPort")...); stated(port) {
				cause = port
			}
		}
	})
	return cause, fmt.Sprintf("hostPort %d is taken", number)
}

func (m *member) shortageCause(r placement.NodesRefusing) (fault.Cause, string) {
	if r.Resource == corev1.ResourcePods {
		return fault.Cause{At: r.Example.At, Label: fmt.Sprintf("runs at most %d pods on a node", r.Example.Allocatable[r.Resource])}, r.Event()
	}
	asked := cluster.Format(r.Resource, m.Pod.Requests[r.Resource])
	cause := m.requestCause("requests", r.Resource)
	cause.Label = fmt.Sprintf("the pod requests %s %s, and no node that it can use has more than %s left", asked, r.Resource, cluster.Format(r.Resource, r.MostFree))
	if r.MostFree == 0 {
		cause.Label = fmt.Sprintf("the pod requests %s %s, and %s has none left", asked, r.Resource, r.Example.Name)
	}
	return cause, r.Event()
}

// requestCause returns the largest part of a pod's requests or limits for a resource, or the limit that stands for it.
func (m *member) requestCause(list string, name corev1.ResourceName) fault.Cause {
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
	if m.Pod.Spec.Resources != nil {
		weigh(m.Pod.Spec.Resources)
	}
	m.eachContainer(func(c *corev1.Container, path ...string) { weigh(&c.Resources, path...) })
	cause := m.Field("", slices.Concat(largest, []string{"resources", list, string(name)})...)
	if limit := m.Field("", slices.Concat(largest, []string{"resources", "limits", string(name)})...); !stated(cause) && stated(limit) {
		return limit
	}
	return cause
}

// quotaCostCause returns the request or limit that a quota counts, if it counts more than pods.
func (m *member) quotaCostCause(room quotaRoom) (fault.Cause, bool) {
	list, name := room.counted()
	return labelled(m.requestCause(list, name), "each pod takes %s", cluster.Format(room.resource, room.cost)), name != corev1.ResourcePods
}
