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

// A story is a failed run, on particular nodes.
type story struct {
	cast   *cast
	ruling ruling
	layout *placement.Layout
	// pending is the member whose next pod has no node, and why the reasons.
	pending *member
	why     placement.Explanation
	// outage names the zone that was lost, or the node that was lost or drained.
	outage string
}

func (c *cast) tell(r ruling) *story {
	s := &story{cast: c, ruling: r, layout: r.model.Lay(r.end, false)}
	s.pending, s.why = s.memberOf(r.kind), s.layout.Explain(r.kind)
	if at := slices.IndexFunc(s.layout.Steps, func(step placement.Step) bool { return step.Action == placement.Disrupt }); at >= 0 {
		node := s.layout.Node(s.layout.Steps[at].Nodes[0])
		if s.outage = "node " + node.Name; s.layout.Steps[at].Condition == placement.LostWithZone {
			s.outage = "zone " + node.Labels[corev1.LabelTopologyZone]
		}
	}
	return s
}

// memberOf returns the member that a kind is of. A kind beyond the cast is the next revision in a rollout.
func (s *story) memberOf(kind int) *member {
	if kind < len(s.cast.members) {
		return s.cast.members[kind]
	}
	return s.cast.members[s.ruling.member]
}

// details say what each autoscaler makes of the pod.
func (s *story) details() []string {
	if s.cast.cluster.Assumed { // its pools are not the user's
		return nil
	}
	var details []string
	for _, p := range s.why.Pools {
		if p.Reason == placement.Fits {
			details = append(details, "another node would take the pod, but "+describeLimit(p))
		} else if p.Reason != placement.PreFilterExcluded {
			details = append(details, fmt.Sprintf("pool %q adds no node, as it would not help: %s", p.Pool.Name, p.Event()))
		}
	}
	return details
}

func describeLimit(p placement.PoolRefusing) string {
	if p.Limit == "" {
		return fmt.Sprintf("pool %q is at its max of %d", p.Pool.Name, p.Pool.Max)
	}
	return fmt.Sprintf("pool %q is at its limits.%s of %s", p.Pool.Name, p.Limit, cluster.Format(p.Limit, p.Pool.Limits[p.Limit]))
}

func (s *story) limits() []Limit {
	var limits []Limit
	for _, p := range s.why.Pools {
		if p.Reason == placement.Fits {
			limits = append(limits, Limit{p.Pool, p.Limit})
		}
	}
	return limits
}

// steps tells the run, a line for each stretch of like moves.
func (s *story) steps() []string {
	lines := s.moves()
	return append(lines, fmt.Sprintf("the next pod of %s stays Pending: %s", s.pending, s.why.Event()))
}

// summary tells the run in one line.
func (s *story) summary() string {
	const most = 4
	lines := s.moves()
	if len(lines) > most {
		lines = slices.Concat(lines[:1], []string{plural(len(lines)-most+1, "more step")}, lines[len(lines)-most+2:])
	}
	if len(lines) == 0 {
		return "its pod comes first"
	}
	return strings.Join(lines, "; ")
}

func (s *story) moves() []string {
	var lines []string
	for steps := s.layout.Steps; len(steps) > 0; {
		first := steps[0]
		n := slices.IndexFunc(steps, func(step placement.Step) bool { return step.Action != first.Action || step.Kind != first.Kind })
		if n < 0 {
			n = len(steps)
		}
		lines, steps = append(lines, s.stretch(steps[:n])), steps[n:]
	}
	return lines
}

func (s *story) stretch(steps []placement.Step) string {
	first := steps[0]
	if first.Action == placement.Disrupt && first.Condition == placement.Draining {
		return s.outage + " is cordoned"
	} else if first.Action == placement.Disrupt {
		return s.outage + " is lost"
	}
	var order []int
	times := map[int]int{}
	for _, step := range steps {
		for _, n := range step.Nodes {
			if times[n]++; times[n] == 1 {
				order = append(order, n)
			}
		}
	}
	nodes := make([]string, len(order))
	for i, n := range order {
		if nodes[i] = s.layout.Node(n).Name; times[n] > 1 {
			nodes[i] += fmt.Sprintf(" (%d)", times[n])
		}
	}
	who := s.memberOf(first.Kind).String()
	if first.Kind >= len(s.cast.members) {
		who = "new " + who
	} else if s.ruling.kind >= len(s.cast.members) && first.Kind == s.ruling.member {
		who = "old " + who
	}
	if first.Action == placement.Remove {
		return fmt.Sprintf("%s leaves %s", who, suggest.AllOf(nodes, 6))
	}
	return fmt.Sprintf("%s starts on %s", who, suggest.AllOf(nodes, 6))
}
