package scenario

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
)

// concentrate looks for installs that leave all the replicas of a member that asks to be spread in one zone, or on one node.
func (c *cast) concentrate() {
	if c.joint() || c.cluster.Assumed {
		return
	}
	for i, m := range c.members {
		if m.failed || !m.replaced() || m.want < 2 {
			continue
		}
		if required, preferred := c.board.KeepsApart(m.pod); len(required)+len(preferred) > 0 {
			if len(c.zones) > 0 {
				c.concentrateOn(i, corev1.LabelTopologyZone, required, preferred)
			}
			c.concentrateOn(i, corev1.LabelHostname, required, preferred)
		}
	}
}

func (c *cast) concentrateOn(i int, key string, required, preferred []string) {
	m, byNode := c.members[i], key == corev1.LabelHostname
	for _, r := range c.decideOn(c.board, c.concentrationTrial(i, byNode)) {
		rule, where := fault.SingleZone, "in one zone"
		if byNode {
			rule, where = fault.SingleNode, "on one node"
		}
		if r.verdict == finding.Holds || r.verdict != finding.Always && slices.Contains(preferred, key) {
			continue
		}
		if r.verdict == finding.Undecided {
			m.advice = append(m.advice, *c.undecided(m, finding.Install, "whether all replicas can end "+where))
			continue
		}
		s := c.tell(r)
		f := m.fault(rule, finding.Install, finding.Note, fmt.Sprintf("all %d replicas may end %s", m.want, where), m.apartCause(key))
		if f.Certainty = r.verdict; r.verdict == finding.Always {
			node := s.layout.Node(s.layout.Placed(i)[0])
			f.Message = fmt.Sprintf("all %d replicas will end %s (%s)", m.want, where, node.Labels[key])
			if slices.Contains(required, key) || slices.Contains(preferred, key) {
				f.Severity = finding.Warning
			}
			if node.Pool != nil {
				f.Causes = append(f.Causes, s.poolCauses(node.Pool, node.Pool.At, "is where they run")...)
			}
		}
		m.advice = append(m.advice, *f)
	}
}

// concentrationTrial is an install that is won as soon as member i's pods are apart.
func (c *cast) concentrationTrial(i int, byNode bool) *trial {
	counts := c.running()
	game := c.fill(counts, !byNode)
	install := game.Moves
	game.Moves = func(moves []placement.Move, p *placement.CycleState) []placement.Move {
		if !p.Confined(i, byNode) {
			return moves
		}
		return install(moves, p)
	}
	return &trial{
		demands: c.demands(counts), zones: true, goals: []goal{{i, i, 1}}, game: game,
		holds: func(model *placement.Model, _ goal, calm bool) bool {
			return !calm && model.Separates(i, counts[i], byNode)
		},
		fit: func(model *placement.Model, end *placement.Trace, _ goal) int {
			switch {
			case !model.At(end).Confined(i, byNode):
				return 1
			case end.Count(i) < counts[i]: // that is a failed install, which has its own finding
				return -1
			}
			return 0
		},
	}
}

// apartCause returns the constraint that asks for the replicas to be apart: on key, if there is one.
func (m *member) apartCause(key string) fault.Cause {
	constraints := m.Pod.Spec.TopologySpreadConstraints
	if i := slices.IndexFunc(constraints, func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == key }); i >= 0 {
		return m.Field("spreads only over the domains that the pods can use", "topologySpreadConstraints", fmt.Sprint(i))
	}
	if affinity := m.Pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		return m.Field("does not keep them apart by "+key, "affinity", "podAntiAffinity")
	}
	return m.Field("does not spread them by "+key, "topologySpreadConstraints")
}
