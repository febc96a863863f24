package scenario

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// DefaultSteps is the step limit of a search when Options give none. It is about a second's work.
const DefaultSteps = 3_000_000

// A Simulator runs simulations on one cluster, whose snapshot it builds only once. It is safe for concurrent use.
type Simulator struct {
	cluster  *cluster.Cluster
	snapshot func() *placement.Snapshot
}

// NewSimulator returns the simulator of a cluster.
func NewSimulator(c *cluster.Cluster) *Simulator {
	return &Simulator{c, sync.OnceValue(func() *placement.Snapshot { return placement.NewSnapshot(c) })}
}

// Simulate runs the scenarios for a set of workloads. It fails only if ctx is done.
func (s *Simulator) Simulate(ctx context.Context, set *workload.Set, options Options) (*Result, error) {
	if len(set.Workloads) == 0 && !options.Layout {
		return &Result{}, nil
	}
	options.Steps = cmp.Or(options.Steps, DefaultSteps)
	sim := &simulation{ctx: ctx, set: set, options: options, preempted: map[preemption]*placement.Snapshot{}}
	sim.jointSteps = sim.stepLimit().Part(1, jointShare)
	sim.removeOwnPods(s)
	sim.addWorkloads()
	sim.admit()
	sim.installDaemons()
	sim.scarce = sync.OnceValue(sim.findScarce)
	groups := sim.groups(nil)
	sim.trySuspect(groups)
	for _, step := range []func(){
		func() { sim.each(groups, (*group).install) },
		func() { sim.contentionOf(groups).install() },
		func() { sim.installHooks(groups) },
		func() { sim.each(sim.focused(groups), (*group).afterInstall) },
		func() { sim.rollOutDaemons(groups) },
		sim.drain,
		func() { sim.contentionOf(groups).afterInstall() },
		sim.scaleQuotas,
		func() { sim.starveDaemons(groups) },
		sim.checkReplicaSetQuotas,
		sim.checkFargate,
	} {
		if !sim.options.FailFast || !slices.ContainsFunc(sim.workloads, (*workloadState).hasFailure) {
			step()
		}
	}

	result := sim.result()
	if options.Layout {
		result.Layout = sim.layout(groups)
	}
	result.Steps, result.OutOfSteps, result.FailedPods = int(sim.steps.Load()), sim.outOfSteps.Load(), sim.failedPods
	return result, ctx.Err()
}

// A simulation holds the state of one call of Simulate.
type simulation struct {
	ctx     context.Context
	set     *workload.Set
	options Options
	cluster *cluster.Cluster
	zones   []string
	// withoutOwnPods is the cluster without the running pods of the linted workloads. snapshot adds the linted DaemonSets.
	withoutOwnPods, snapshot *placement.Snapshot
	// workloads has the workloads that are placed, in an order that does not depend on the order of the documents.
	workloads []*workloadState
	stateOf   map[*workload.Workload]*workloadState
	// quotaUsed is what the release's pods take of each quota once it is installed.
	quotaUsed quotaUse
	steps     atomic.Int64
	// outOfSteps is Result.OutOfSteps.
	outOfSteps atomic.Bool
	// scarce caches findScarce.
	scarce func() []corev1.ResourceName
	// preempted caches withoutBelow.
	preempted     map[preemption]*placement.Snapshot
	preemptedLock sync.Mutex
	// installs caches packedInstall. Joint groups are decided one at a time.
	installs []*packedInstall
	// All joint searches after the install share this limit.
	jointSteps *placement.StepLimit
	// failedPods is Result.FailedPods.
	failedPods int
	// pdbFaults are the faults of PodDisruptionBudgets that allow no eviction.
	pdbFaults []Fault
}

func (sim *simulation) removeOwnPods(s *Simulator) {
	var pods []*cluster.Pod
	replaced := map[identity]bool{}
	for _, w := range sim.set.Workloads {
		if w.Pod != nil {
			pods = append(pods, w.Pod)
			replaced[identity{namespace: w.Pod.Namespace, owner: w.Owner}] = true
			for _, owner := range w.OtherOwners {
				replaced[identity{namespace: w.Pod.Namespace, owner: owner}] = true
			}
		}
	}
	sim.cluster = s.cluster.For(pods)
	if sim.cluster != s.cluster {
		s = NewSimulator(sim.cluster)
	}
	sim.withoutOwnPods = s.snapshot().WithNamespaces(sim.set.NamespaceLabels).Without(func(pod *cluster.Pod, owner cluster.Owner) bool {
		return replaced[identity{namespace: pod.Namespace, owner: owner}]
	})
	sim.snapshot, sim.zones = sim.withoutOwnPods, sim.withoutOwnPods.Zones()
}

// stepLimit returns a new limit of Options.Steps, for one verdict.
func (sim *simulation) stepLimit() *placement.StepLimit {
	return placement.NewStepLimit(sim.ctx, sim.options.Steps, &sim.steps)
}

// compile builds a model, and adds its cost to the simulation's steps.
func (sim *simulation) compile(snapshot *placement.Snapshot, demands []placement.Demand, options placement.Options) *placement.Model {
	model := snapshot.Compile(demands, options)
	sim.steps.Add(int64(model.Cost()))
	return model
}

func (sim *simulation) simulates(name finding.Scenario) bool {
	return len(sim.options.Only) == 0 || slices.Contains(sim.options.Only, name)
}

// groups sorts the release's workloads into groups that share nothing but node resources. join, if set, may merge more.
func (sim *simulation) groups(join func(workloads []*workloadState, partition placement.Partition)) []*group {
	workloads := sim.where(func(w *workloadState) bool {
		return w.Phase == workload.Release && !w.refused && !w.placedFirst() && (w.want > 0 || w.autoscaled())
	})
	partition := placement.NewPartition(len(workloads))
	sim.snapshot.Links(podsOf(workloads), partition.Join)
	if join != nil {
		join(workloads, partition)
	}
	var groups []*group
	for _, set := range partition.Sets() {
		g := &group{sim: sim, snapshot: sim.snapshot}
		for _, i := range set {
			g.workloads = append(g.workloads, workloads[i])
		}
		groups = append(groups, g)
	}
	return groups
}

func (sim *simulation) where(keep func(*workloadState) bool) []*workloadState {
	return slices.DeleteFunc(slices.Clone(sim.workloads), func(w *workloadState) bool { return !keep(w) })
}

func (sim *simulation) focused(groups []*group) []*group {
	if sim.options.Focus == nil {
		return groups
	}
	return slices.DeleteFunc(slices.Clone(groups),
		func(g *group) bool { return !slices.Contains(g.workloads, sim.stateOf[sim.options.Focus]) })
}

// each calls f on the groups in parallel. That is safe because a group changes only its own workloads.
func (sim *simulation) each(groups []*group, f func(*group)) {
	if sim.options.FailFast {
		sim.eachUntilFailure(groups, f)
		return
	}
	parallel.Map(groups, func(g *group) struct{} {
		if sim.ctx.Err() == nil {
			f(g)
		}
		return struct{}{}
	})
}

// afterInstall simulates the scenarios that follow the install. The drain is apart, because a PDB can merge groups.
func (g *group) afterInstall() {
	g.rollOut()
	g.scaleOut()
	g.lose(finding.ZoneLoss)
	g.lose(finding.NodeLoss)
	g.concentrate()
}

func (sim *simulation) result() *Result {
	result := &Result{Faults: sim.pdbFaults}
	for _, w := range sim.workloads {
		for _, name := range finding.Scenarios() {
			if r := w.records[name]; r != nil {
				result.Outcomes = append(result.Outcomes, r.Outcome)
				if r.fault != nil {
					result.Faults = append(result.Faults, *r.fault)
				}
			}
		}
		result.Faults = append(result.Faults, w.advice...)
	}
	return result
}
