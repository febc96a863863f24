package scenario

import (
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A query asks whether one scenario succeeds for one group of workloads. It gives the start states, the allowed moves, and
// the replicas that each workload must reach.
type query struct {
	scenario finding.Scenario
	demands  []placement.Demand
	// zones says that the scenario depends on the zone of a node, even if no pod does.
	zones   bool
	targets []target

	// installed is each workload's number of pods when the scenario starts. It is nil if the scenario is the install itself.
	installed []int
	// partial lets the scenario also start from an install that placed fewer pods than installed.
	partial bool
	// events, if set, extends an install by each event that can start the scenario, such as the loss of each zone. The
	// scenario succeeds only if it does after every one of them.
	events func(*placement.Model, *placement.Trace) []*placement.Trace
	// outage is the condition in which the events leave nodes, if they drain or lose any.
	outage      placement.Condition
	transitions placement.Transitions
	// fit returns how many of a target's pods run at the end of a trace. It is negative if the trace must be ignored.
	fit func(model *placement.Model, end *placement.Trace, t target) int

	// holds proves, with no search, that every trace meets a target. With neverPending, it must also prove that no pod is
	// ever Pending, even briefly, since that could make an autoscaler add a node.
	//
	// bound returns an upper bound on fit. Either function may be nil.
	holds func(model *placement.Model, t target, neverPending bool) bool
	bound func(model *placement.Model, t target) int
	// shortage proves that no trace meets all targets. It may be nil.
	shortage func() (placement.Shortage, bool)
	// bootOrder says that the result can depend on which of Karpenter's new nodes is ready first.
	bootOrder bool
	// onlyCertain says that a possible failure would not be reported, so one success settles the query.
	onlyCertain bool
	// sharedPDB says that a PodDisruptionBudget makes the evictions of some workloads wait for each other.
	sharedPDB bool
}

// A target is the number of pods that one workload must reach. workload is an index into the group, and podType is the
// model's type for those pods: the same index, except for the new revision in a rollout.
type target struct{ workload, podType, want int }

func targetsOf(applicable, want []int) []target {
	targets := make([]target, len(applicable))
	for n, i := range applicable {
		targets[n] = target{i, i, want[i]}
	}
	return targets
}

func placed(_ *placement.Model, end *placement.Trace, t target) int { return end.Count(t.podType) }

// A decision is the verdict on one target, with the evidence for it.
type decision struct {
	target
	verdict finding.Verdict
	fit     int
	// limit is an upper bound on fit. It is set with Always if the search stopped before it found the best trace.
	limit int
	// end is a trace of model that fails.
	model *placement.Model
	end   *placement.Trace
	// podTypes is set if model has only some of the query's pod types. It lists them.
	podTypes []int
	// jointly says that the workload can succeed alone, but not together with all the others. shortage may say why.
	jointly  bool
	shortage *placement.Shortage
	// reportedElsewhere marks a failure that another workload's finding accounts for.
	reportedElsewhere bool
	// preempts says that the verdict assumes that pods of a lower priority are preempted. mightPreempt says that the pod's
	// priority is unknown, and that a high one would improve the verdict.
	preempts, mightPreempt bool
	// otherSizesHelp says that every trace that was seen fails, but that one with other nodes than Karpenter's succeeds.
	otherSizesHelp bool
}

func (d *decision) failed() bool { return d.verdict == finding.Always || d.verdict == finding.Possible }

// inModel returns the model's index for one of the query's pod types, or -1 if it lacks that type.
func (d *decision) inModel(podType int) int {
	if d.podTypes == nil {
		return podType
	}
	return slices.Index(d.podTypes, podType)
}

// inQuery is the inverse of inModel.
func (d *decision) inQuery(podType int) int {
	if d.podTypes == nil {
		return podType
	}
	return d.podTypes[podType]
}

func (d *decision) betterThan(other *decision) bool {
	order := []finding.Verdict{finding.Always, finding.Possible, finding.Undecided, finding.Holds}
	mine, theirs := slices.Index(order, d.verdict), slices.Index(order, other.verdict)
	return mine > theirs || d.verdict == finding.Always && other.verdict == finding.Always && d.fit > other.fit
}

// decide returns a decision for each target of a query, or nothing if no install reaches the query's start. A target that
// fails is tried again without the existing pods of a lower priority, which models the DefaultPreemption plugin.
func (g *group) decide(q *query) []decision {
	if len(q.targets) == 0 {
		return nil
	}
	decisions := g.decideOn(g.snapshot, q)
	byPriority := map[int32][]decision{}
	for n := range decisions {
		d, w := &decisions[n], g.workloads[decisions[n].workload]
		if !d.failed() || w.NeverPreempts {
			continue
		}
		if g.joint() { // its snapshot already lacks the pods that it can preempt
			d.mightPreempt = w.PriorityUnknown && (q.installed != nil || len(g.sim.cluster.Pods) > 0)
			continue
		}
		priority := w.Pod.Priority
		if w.PriorityUnknown {
			priority = math.MaxInt32
		}
		if _, ok := byPriority[priority]; !ok {
			byPriority[priority] = nil
			if snapshot := g.sim.withoutBelow(g.snapshot, priority, q.installed == nil); snapshot != g.snapshot {
				byPriority[priority] = g.decideOn(snapshot, q)
			}
		}
		switch afterPreemption := byPriority[priority]; {
		case afterPreemption == nil || !afterPreemption[n].betterThan(d):
		case w.PriorityUnknown:
			d.mightPreempt = true
		default:
			*d = afterPreemption[n]
			d.preempts = true
		}
	}
	return decisions
}

// decideOn tries the cheapest method first: a proof with no new node, a proof with new nodes, then the search.
func (g *group) decideOn(snapshot *placement.Snapshot, q *query) []decision {
	if g.joint() {
		if decisions, ok := g.decideByPacking(q); ok {
			return decisions
		}
	}
	options := placement.Options{Zones: q.zones}
	if snapshot.CanGrow() && q.holds != nil && !g.joint() {
		if s := g.newSearch(q, snapshot, options); s.prove(true) {
			return s.decisions()
		}
	}
	options.Grow = snapshot.CanGrow()
	return g.newSearch(q, snapshot, options).run()
}
