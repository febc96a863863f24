package scenario

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// concentrate looks for installs that leave all replicas of a workload in one zone, or on one node, although the workload
// has a spread constraint or an anti-affinity that selects its own pods.
func (g *group) concentrate() {
	if g.joint() || g.sim.cluster.Assumed || g.sim.options.NoAdvice {
		return
	}
	for i, w := range g.workloads {
		if w.failed || !w.replaced() || w.want < 2 {
			continue
		}
		if required, preferred := g.snapshot.SelfSpreadKeys(w.pod); len(required)+len(preferred) > 0 {
			if len(g.sim.zones) > 0 {
				g.concentrateOn(i, corev1.LabelTopologyZone, required, preferred)
			}
			g.concentrateOn(i, corev1.LabelHostname, required, preferred)
		}
	}
}

func (g *group) concentrateOn(i int, key string, required, preferred []string) {
	w, byNode := g.workloads[i], key == corev1.LabelHostname
	q := g.concentrationQuery(i, byNode)
	q.onlyCertain = slices.Contains(preferred, key)
	for _, d := range g.decideOn(g.snapshot, q) {
		rule, where := fault.SingleZone, "in one zone"
		if byNode {
			rule, where = fault.SingleNode, "on one node"
		}
		if d.verdict == finding.Always && d.model.LaunchesInSeveral(i, byNode) && g.sharesNodePool(w) {
			d.verdict = finding.Possible // the nodes that Karpenter launches for other groups can take its pods too
		}
		if d.verdict == finding.Holds || d.verdict != finding.Always && q.onlyCertain {
			continue
		}
		if d.verdict == finding.Undecided {
			w.advice = append(w.advice, *g.sim.undecided(w, finding.Install, "whether all replicas can end "+where))
			continue
		}
		ce := g.newCounterexample(d)
		f := w.fault(rule, finding.Install, finding.Note, fmt.Sprintf("all %d replicas may end %s", w.want, where), w.apartCause(key))
		f.Certainty = d.verdict
		if d.verdict == finding.Always {
			node := ce.layout.Node(ce.layout.Placed(i)[0])
			f.Message = fmt.Sprintf("all %d replicas will end %s (%s)", w.want, where, node.Labels[key])
			if slices.Contains(required, key) || slices.Contains(preferred, key) {
				f.Severity = finding.Warning
			}
			if node.Pool != nil {
				f.Causes = append(f.Causes, ce.poolCauses(node.Pool, node.Pool.At, "is where they run")...)
			}
		}
		w.advice = append(w.advice, *f)
	}
}

// sharesNodePool reports whether Karpenter could launch a node that suits w for a workload outside the group.
func (g *group) sharesNodePool(w *workloadState) bool {
	others := g.sim.where(func(other *workloadState) bool {
		return other.Phase == workload.Release && other.Controller != workload.DaemonSet && !other.refused && other.want > 0 &&
			!slices.Contains(g.workloads, other)
	})
	return g.snapshot.ShareNodePool(w.pod, podsOf(others))
}

// concentrationQuery returns an install that succeeds as soon as the pods of workload i are in two zones, or on two nodes.
func (g *group) concentrationQuery(i int, byNode bool) *query {
	counts := g.running()
	transitions := g.fill(counts, !byNode)
	install := transitions.Moves
	transitions.Moves = func(moves []placement.Move, cycle *placement.CycleState) []placement.Move {
		if !cycle.Confined(i, byNode) {
			return moves
		}
		return install(moves, cycle)
	}
	return &query{
		demands: g.demands(counts), zones: true, targets: []target{{i, i, 1}}, transitions: transitions, bootOrder: true,
		holds: func(model *placement.Model, _ target, neverPending bool) bool {
			return !neverPending && model.Separates(i, counts[i], byNode)
		},
		fit: func(model *placement.Model, end *placement.Trace, _ target) int {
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
func (w *workloadState) apartCause(key string) fault.Cause {
	constraints := w.Pod.Spec.TopologySpreadConstraints
	if i := slices.IndexFunc(constraints, func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == key }); i >= 0 {
		return w.Field("spreads only over the domains that the pods can use", "topologySpreadConstraints", fmt.Sprint(i))
	}
	if affinity := w.Pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		return w.Field("does not keep them apart by "+key, "affinity", "podAntiAffinity")
	}
	return w.Field("does not spread them by "+key, "topologySpreadConstraints")
}
