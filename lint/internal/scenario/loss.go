package scenario

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// This file models the node lifecycle and taint eviction controllers of Kubernetes 1.34, which taint a node that stops
// responding and then delete its pods.

// lossOf returns the condition of the nodes that are lost in a scenario.
func lossOf(name finding.Scenario) placement.Condition {
	if name == finding.ZoneLoss {
		return placement.LostWithZone
	}
	return placement.Lost
}

// lose simulates the loss of each zone, or of each node: its pods are deleted, and their controllers make new ones.
func (g *group) lose(name finding.Scenario) {
	applicable := g.applicable(name, func(w *workloadState) bool { return w.scales() && w.want > 0 })
	if len(applicable) == 0 || !g.sim.canLose(name) {
		return
	}
	installed, want := g.running(), make([]int, len(g.workloads))
	for i, w := range g.workloads {
		if slices.Contains(applicable, i) || w.replaced() && !g.joint() ||
			w.scales() && g.bystanders[w] && w.verdict(name) == finding.Holds {
			want[i] = w.running
		}
	}
	condition := lossOf(name)
	q := &query{
		scenario: name, outage: condition,
		demands: g.demands(installed), zones: name == finding.ZoneLoss, targets: targetsOf(applicable, want),
		installed: installed, transitions: g.fill(want, name == finding.ZoneLoss), fit: placed,
		events: func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return model.EachNode(start, placement.Lost)
		},
		holds: func(model *placement.Model, t target, neverPending bool) bool {
			return g.survivesOutages(model, condition, t.podType, neverPending)
		},
		bound: func(model *placement.Model, t target) int {
			bound := t.want
			if name == finding.ZoneLoss {
				bound = model.BoundAfterZoneLoss(t.podType, t.want)
			}
			for _, outage := range model.Outages(condition) {
				bound = min(bound, model.Bound(outage, t.podType))
			}
			return bound
		},
	}
	if name == finding.ZoneLoss {
		q.events = (*placement.Model).EachZone
	}
	q.shortage = func() (placement.Shortage, bool) {
		needed := slices.Clone(want)
		for i := range needed {
			if !g.joint() && !slices.Contains(applicable, i) { // a Job's pod is replaced too, but may be the one to wait
				needed[i] = 0
			}
		}
		_, shortage, ok := g.snapshot.OvercommittedWithout(g.demands(needed), condition)
		return shortage, ok
	}
	for _, d := range g.decide(q) {
		g.report(name, d, func(f *Fault, ce *counterexample) {
			w := g.workloads[d.workload]
			f.Message = fmt.Sprintf("with %s lost, %s of %s can run%s", ce.outage, d.most(), w.pods(d.want), ce.because())
			if d.want == 1 && d.verdict == finding.Always {
				f.Message = fmt.Sprintf("with %s lost, its pod cannot be replaced%s", ce.outage, ce.because())
			} else if d.verdict == finding.Possible {
				f.Message = fmt.Sprintf("with %s lost, it may be left with %d of %s%s", ce.outage, d.fit, w.pods(d.want), ce.because())
			}
			f.Causes = slices.Insert(f.Causes, min(1, len(f.Causes)), labelled(w.ReplicasCause, "asks for %d", d.want))
		})
	}
}

// canLose reports whether the cluster has a second zone or node, so that the loss of one can be simulated.
func (sim *simulation) canLose(name finding.Scenario) bool {
	if name == finding.ZoneLoss {
		return !sim.cluster.Assumed && len(sim.zones) > 1
	}
	return !sim.cluster.Assumed && (len(sim.cluster.Nodes) > 1 || sim.snapshot.CanGrow())
}

// survivesOutages proves that every pod of workload i finds a node, whichever node or zone is drained or lost.
func (g *group) survivesOutages(model *placement.Model, condition placement.Condition, i int, neverPending bool) bool {
	competitors := g.competitors(g.running())
	if neverPending && !installsWithoutPending(model, competitors) {
		return false
	}
	competitors.Displaced, competitors.Outage, competitors.Balanced = true, true, condition != placement.LostWithZone
	outages := model.Outages(condition)
	// The node that goes may be one that was added, which leaves the others as they are. A lost zone already includes such nodes.
	if model.Grows() && condition != placement.LostWithZone {
		outages = append(outages, model.Start())
	}
	survives := func(j int) bool {
		return !slices.ContainsFunc(outages, func(outage *placement.Trace) bool { return !neverStuck(model, outage, j, competitors) })
	}
	if g.workloads[i].pod.HasPodAffinity() {
		for j, w := range g.workloads {
			competitors.SureToRun[j] = competitors.SureToRun[j] && w.replaced() && !w.pod.HasPodAffinity() && survives(j)
		}
	}
	return survives(i)
}
