package scenario

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A counterexample is a failed trace, replayed on named nodes so that it can be described.
type counterexample struct {
	group    *group
	decision decision
	layout   *placement.Layout
	// pending is the workload whose next pod stays Pending, and why has each node's reason.
	pending *workloadState
	why     placement.Explanation
	// outage names the zone that was lost, or the node that was lost or drained.
	outage string
}

func (g *group) newCounterexample(d decision) *counterexample {
	ce := &counterexample{group: g, decision: d, layout: d.model.NewLayout(d.end, false)}
	ce.pending, ce.why = ce.workloadOf(d.podType), ce.layout.Explain(d.inModel(d.podType))
	if at := slices.IndexFunc(ce.layout.Steps, func(step placement.Step) bool { return step.Action == placement.Disrupt }); at >= 0 {
		node := ce.layout.Node(ce.layout.Steps[at].Nodes[0])
		ce.outage = "node " + node.Name
		if ce.layout.Steps[at].Condition == placement.LostWithZone {
			ce.outage = "zone " + node.Labels[corev1.LabelTopologyZone]
		}
	}
	return ce
}

// workloadOf returns the workload of a pod type. A pod type past the group's workloads is the new revision in a rollout.
func (ce *counterexample) workloadOf(podType int) *workloadState {
	if podType < len(ce.group.workloads) {
		return ce.group.workloads[podType]
	}
	return ce.group.workloads[ce.decision.workload]
}

// details returns a sentence for each autoscaled pool, which says why it adds no node.
func (ce *counterexample) details() []string {
	if ce.group.sim.cluster.Assumed { // its pools are not the user's
		return nil
	}
	var details []string
	for _, p := range ce.why.Pools {
		switch {
		case p.Reason == placement.Fits:
			details = append(details, "another node would take the pod, but "+describeLimit(p))
		case p.Detail != "":
			details = append(details, fmt.Sprintf("pool %q adds no node: %s", p.Pool.Name, p.Detail))
		case p.Reason != placement.PreFilterExcluded:
			details = append(details, fmt.Sprintf("pool %q adds no node, as it would not help: %s", p.Pool.Name, p.Event()))
		}
	}
	if ce.decision.otherSizesHelp {
		details = append(details, "other nodes within the limits would do, "+
			"but Karpenter launches the cheapest for the pods that wait at the time")
	}
	return details
}

func describeLimit(p placement.PoolRefusing) string {
	if p.Limit == "" {
		return fmt.Sprintf("pool %q is at its max of %d", p.Pool.Name, p.Pool.Max)
	}
	return fmt.Sprintf("pool %q is at its limits.%s of %s", p.Pool.Name, p.Limit, cluster.Format(p.Limit, p.Pool.Limits[p.Limit]))
}

func (ce *counterexample) limits() []Limit {
	var limits []Limit
	for _, p := range ce.why.Pools {
		if p.Reason == placement.Fits {
			limits = append(limits, Limit{p.Pool, p.Limit})
		}
	}
	return limits
}

// steps describes the trace, with one line for each series of similar moves.
func (ce *counterexample) steps() []string {
	lines := ce.moves()
	return append(lines, fmt.Sprintf("the next pod of %s stays Pending: %s", ce.pending, ce.why.Event()))
}

// summary describes the trace in one line.
func (ce *counterexample) summary() string {
	const most = 4
	lines := ce.moves()
	if len(lines) > most {
		lines = slices.Concat(lines[:1], []string{plural(len(lines)-most+1, "more step")}, lines[len(lines)-most+2:])
	}
	if len(lines) == 0 {
		return "its pod comes first"
	}
	return strings.Join(lines, "; ")
}

func (ce *counterexample) moves() []string {
	var lines []string
	for steps := ce.layout.Steps; len(steps) > 0; {
		first := steps[0]
		n := slices.IndexFunc(steps, func(step placement.Step) bool { return step.Action != first.Action || step.PodType != first.PodType })
		if n < 0 {
			n = len(steps)
		}
		lines, steps = append(lines, ce.describeSteps(steps[:n])), steps[n:]
	}
	return lines
}

func (ce *counterexample) describeSteps(steps []placement.Step) string {
	first := steps[0]
	if first.Action == placement.Disrupt && first.Condition == placement.Draining {
		return ce.outage + " is cordoned"
	} else if first.Action == placement.Disrupt {
		return ce.outage + " is lost"
	}
	var order []int
	times := map[int]int{}
	for _, step := range steps {
		for _, n := range step.Nodes {
			times[n]++
			if times[n] == 1 {
				order = append(order, n)
			}
		}
	}
	nodes := make([]string, len(order))
	for i, n := range order {
		nodes[i] = ce.layout.Node(n).Name
		if times[n] > 1 {
			nodes[i] += fmt.Sprintf(" (%d)", times[n])
		}
	}
	if first.Action == placement.Launch {
		for i, n := range order {
			nodes[i] += " (" + ce.layout.InstanceType(n) + ")"
		}
		return "Karpenter launches " + suggest.AllOf(nodes, 6)
	}
	podType := ce.decision.inQuery(first.PodType)
	who := ce.workloadOf(podType).String()
	if podType >= len(ce.group.workloads) {
		who = "new " + who
	} else if ce.decision.podType >= len(ce.group.workloads) && podType == ce.decision.workload {
		who = "old " + who
	}
	if first.Action == placement.Remove {
		return fmt.Sprintf("%s leaves %s", who, suggest.AllOf(nodes, 6))
	}
	return fmt.Sprintf("%s starts on %s", who, suggest.AllOf(nodes, 6))
}
