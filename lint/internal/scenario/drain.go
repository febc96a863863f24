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

// This file models kubectl drain and the Eviction API of Kubernetes 1.34 (pkg/registry/core/pod/storage/eviction.go).

// drain simulates the drain of each node: it is cordoned, and its pods are evicted as fast as their PDBs allow.
func (sim *simulation) drain() {
	if !sim.simulates(finding.Drain) {
		return
	}
	for _, w := range sim.where(func(w *workloadState) bool {
		return w.Phase == workload.Release && !w.failed && w.want > 0 && w.Controller != workload.DaemonSet
	}) {
		w.noteUnbudgetedDrain()
	}
	pdbs := sim.pdbs()
	pdbsOf := map[*workloadState][]*pdb{}
	for _, b := range pdbs {
		for _, w := range b.workloads {
			pdbsOf[w] = append(pdbsOf[w], b)
		}
	}
	pdbOf := map[*workloadState]*pdb{}
	for _, b := range pdbs {
		if !sim.refusesAll(b, pdbsOf) {
			for _, w := range b.workloads {
				pdbOf[w] = b
			}
		}
	}
	groups := sim.groups(func(workloads []*workloadState, partition placement.Partition) {
		first := map[*pdb]int{}
		for i, w := range workloads {
			if b := pdbOf[w]; b != nil {
				if _, ok := first[b]; !ok {
					first[b] = i
				}
				partition.Join(first[b], i)
			}
		}
	})
	sim.each(sim.focused(groups), func(g *group) {
		g.preemptFor(func(w *workloadState) bool { return w.preempts })
		g.drain(pdbOf)
	})
	if len(pdbOf) > 0 {
		for _, g := range sim.contentionOf(groups).tiers() {
			g.drain(pdbOf)
		}
	}
}

// noteUnbudgetedDrain records the outcome of a drain before any PDB is considered.
func (w *workloadState) noteUnbudgetedDrain() {
	w.note(Outcome{Scenario: finding.Drain, Verdict: finding.Holds, Fit: w.want, Want: w.want}, nil)
	if w.Controller == workload.Pod {
		f := w.fault(fault.DrainBlocked, finding.Drain, finding.Note,
			"kubectl drain refuses to evict a pod that no controller would replace",
			fault.Cause{Object: w.Object, Path: []string{"kind"}, Label: "has no controller"})
		f.Certainty, f.Event = finding.Always, "cannot delete Pods that declare no controller (use --force to override)"
		w.note(Outcome{Scenario: finding.Drain, Verdict: finding.Always, Want: w.want}, f)
		return
	}
	if i := slices.IndexFunc(w.Pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil }); i >= 0 {
		f := w.fault(fault.DrainBlocked, finding.Drain, finding.Note, "kubectl drain evicts its pods only with --delete-emptydir-data",
			w.Field("is lost with the pod", "volumes", fmt.Sprint(i), "emptyDir"))
		w.advice = append(w.advice, *f)
	}
}

// refusesAll reports whether a PDB allows no eviction even when all its pods run. If so, it records the fault.
func (sim *simulation) refusesAll(b *pdb, pdbsOf map[*workloadState][]*pdb) bool {
	evicted := slices.DeleteFunc(slices.Clone(b.workloads), func(w *workloadState) bool { return w.Controller == workload.DaemonSet })
	if len(evicted) == 0 {
		return true
	}
	f := b.fault(evicted[0], "allows no eviction, so no node that runs "+names(evicted)+" can be drained")
	f.Certainty, f.Severity = finding.Always, finding.Warning
	switch shared := slices.IndexFunc(evicted, func(w *workloadState) bool { return len(pdbsOf[w]) > 1 }); {
	case shared >= 0:
		w := evicted[shared]
		other := pdbsOf[w][0]
		if other == b { // the later PDB has the finding
			return true
		}
		evicted, f.Workload = []*workloadState{w}, w.Workload
		f.Message = fmt.Sprintf(
			"selects the pods of %s, as does %s, and a pod under two budgets cannot be evicted", w,
			other.title())
		f.Event = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support"
		f.Causes = []fault.Cause{
			b.selectorCause("selects the pods"),
			other.selectorCause("selects them too"),
		}
	case b.unscalable != nil:
		f.Details = append(
			f.Details,
			fmt.Sprintf("it selects the pods of %s, which has no scale; only a whole number for minAvailable works with those",
				b.unscalable),
		)
		f.Causes = append(f.Causes,
			b.selectorCause("selects "+b.unscalable.String()))
	case b.allowed() > 0:
		return false
	case b.MinAvailable != nil:
		f.Causes = append(f.Causes, labelled(evicted[0].ReplicasCause, "runs %d", evicted[0].want))
	}
	for _, w := range evicted {
		if w.Controller != workload.Pod {
			w.note(Outcome{Scenario: finding.Drain, Verdict: finding.Always, Want: w.want}, nil)
		}
	}
	sim.pdbFaults = append(sim.pdbFaults, *f)
	return true
}

const evictionRefused = "Cannot evict pod as it would violate the pod's disruption budget"

func (b *pdb) fault(w *workloadState, message string) *Fault {
	f := w.fault(fault.DrainBlocked, finding.Drain, "", message, b.cause())
	f.Object, f.Budget, f.Event = b.Object, b.Budget, evictionRefused
	if b.Setting != nil {
		f.Message = "the PodDisruptionBudget that its operator makes " + message
	}
	return f
}

// drain simulates the drains in which a PDB makes an eviction wait for an earlier pod's replacement.
func (g *group) drain(pdbOf map[*workloadState]*pdb) {
	// A pod that tolerates the cordon can be replaced on the same node, which kubectl drain does not look at again.
	leaves := func(w *workloadState) bool { return w.replaced() && !w.pod.ToleratesCordon() }
	applicable := g.applicable(finding.Drain, func(w *workloadState) bool { return leaves(w) && pdbOf[w] != nil && pdbOf[w].desired > 0 })
	counts := g.running()
	q := &query{
		scenario: finding.Drain, outage: placement.Draining, demands: g.demands(counts), targets: targetsOf(applicable, counts),
		installed: counts,
		events: func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return model.EachNode(start, placement.Draining)
		},
		fit: func(_ *placement.Model, end *placement.Trace, t target) int {
			return t.want - end.LeftOnDrainedNode(t.podType)
		},
		holds: func(model *placement.Model, t target, neverPending bool) bool {
			return g.drains(model, pdbOf[g.workloads[t.workload]], neverPending)
		},
	}
	q.sharedPDB = slices.ContainsFunc(g.workloads, func(w *workloadState) bool { return pdbOf[w] != nil && len(pdbOf[w].workloads) > 1 })
	selected := g.selectedBy(pdbOf)
	q.transitions.Moves = g.inTurn(func(moves []placement.Move, cycle *placement.CycleState, i int) []placement.Move {
		w := g.workloads[i]
		_, isApplicable := slices.BinarySearch(applicable, i)
		if !leaves(w) || g.joint() && !isApplicable {
			return moves
		}
		if move, ok := cycle.Eviction(i); ok && (pdbOf[w] == nil || g.missing(selected[pdbOf[w]], cycle) < pdbOf[w].allowed()) {
			moves = append(moves, move)
		}
		if pending := counts[i] - cycle.Count(i); pending > 0 {
			moves = cycle.Placements(moves, i, pending)
		}
		return moves
	})
	g.reportDrains(g.decide(q), pdbOf)
}

// selectedBy returns, for the PDB of each of the group's workloads, the indices of all the workloads that it selects.
func (g *group) selectedBy(pdbOf map[*workloadState]*pdb) map[*pdb][]int {
	indexOf := make(map[*workloadState]int, len(g.workloads))
	for i, w := range g.workloads {
		indexOf[w] = i
	}
	selected := map[*pdb][]int{}
	for _, w := range g.workloads {
		b := pdbOf[w]
		if b == nil || selected[b] != nil {
			continue
		}
		for _, member := range b.workloads {
			if i, ok := indexOf[member]; ok {
				selected[b] = append(selected[b], i)
			}
		}
	}
	return selected
}

// missing returns how many pods of some workloads do not run.
func (g *group) missing(workloads []int, cycle *placement.CycleState) int {
	missing := 0
	for _, i := range workloads {
		missing += g.workloads[i].running - cycle.Count(i)
	}
	return missing
}

// drains proves that a PDB blocks no drain: no node holds more pods than may be evicted, or every replacement finds a node.
func (g *group) drains(model *placement.Model, b *pdb, neverPending bool) bool {
	perNode, replaced := 0, true
	for i, w := range g.workloads {
		if b.selects(w) && w.replaced() {
			perNode += model.PerNode(i)
		}
	}
	if perNode <= b.allowed() && !neverPending {
		return true
	}
	for i, w := range g.workloads {
		replaced = replaced && (!b.selects(w) || !w.replaced() || g.survivesOutages(model, placement.Draining, i, neverPending))
	}
	return replaced
}

// reportDrains records each workload's outcome. Each PDB gets one finding, for the workload with the worst verdict.
func (g *group) reportDrains(decisions []decision, pdbOf map[*workloadState]*pdb) {
	worst := map[*pdb]*decision{}
	for n := range decisions {
		d := &decisions[n]
		if b := pdbOf[g.workloads[d.workload]]; worst[b] == nil || worst[b].betterThan(d) {
			worst[b] = d
		}
	}
	for n, d := range decisions {
		w := g.workloads[d.workload]
		b := pdbOf[w]
		d.reportedElsewhere = d.reportedElsewhere || worst[b] != &decisions[n]
		if d.failed() {
			d.podType = g.waiting(b, &d)
		}
		g.report(finding.Drain, d, func(f *Fault, ce *counterexample) {
			f.Object, f.Budget, f.Fit, f.Want = b.Object, b.Budget, nil, nil
			f.Message = fmt.Sprintf(
				"a drain of %s %s hang: it holds more pods of %s than the %d that may be evicted, and a replacement cannot be scheduled%s",
				ce.outage, d.will(), names(b.workloads), b.allowed(), ce.because())
			f.Causes, f.Details = slices.Insert(f.Causes, 0, b.cause()), slices.Insert(f.Details, 0, evictionRefused)
		})
	}
}

// waiting returns the index of a PDB's workload whose replacement pod is Pending at the end of a drain that hangs.
func (g *group) waiting(b *pdb, d *decision) int {
	for i, w := range g.workloads {
		if b.selects(w) && d.end.Count(d.inModel(i)) < w.running {
			return i
		}
	}
	return slices.IndexFunc(g.workloads, b.selects)
}
