package scenario

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// This file models the rolling updates of Kubernetes 1.34's Deployment controller (pkg/controller/deployment/rolling.go) and
// StatefulSet controller (pkg/controller/statefulset/stateful_set_control.go). The order in which old pods leave is the
// ReplicaSet controller's.

// A rollout is one workload's change of revision, with the controller's numbers worked out.
type rollout struct {
	*workloadState
	// old and next are the pod types of the two revisions.
	old, next int
	// surge is how many pods there may be above the replicas, and unavailable how many may be missing.
	surge, unavailable int
	// updated is how many replicas get the new revision.
	updated int
	// from is the revision that runs now, if it differs from the linted one.
	from *workload.Workload
}

// scaled returns a count, or a percentage of total rounded up or down. Admission has reported one that is not valid.
func scaled(value intstr.IntOrString, total int, up bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(&value, total, up)
	return max(0, n)
}

func (g *group) newRollout(i int) rollout {
	w := g.workloads[i]
	r := rollout{
		workloadState: w,
		old:           i,
		next:          len(g.workloads),
		updated:       w.want,
		unavailable:   scaled(w.Strategy.MaxUnavailable, w.want, false),
	}
	switch {
	case w.Strategy.Type == workload.Recreate:
		r.unavailable = w.want
	case w.Controller == workload.StatefulSet: // it deletes a pod, then makes it again
		r.unavailable, r.updated = max(1, r.unavailable), max(0, w.want-w.Strategy.Partition)
	default:
		r.surge = scaled(w.Strategy.MaxSurge, w.want, true)
		if r.surge == 0 && r.unavailable == 0 {
			r.unavailable = 1 // as the controller does, when both percentages round to nothing
		}
	}
	r.unavailable = min(r.unavailable, w.want)
	return r
}

// extra returns how many pods beyond the replicas must run at once for the rollout to make progress.
func (r rollout) extra() int {
	switch {
	case r.Strategy.KeepsOld:
		return r.want - r.unavailable
	case r.Strategy.SurgesFully:
		return scaled(r.Strategy.MaxSurge, r.want, true)
	case r.unavailable == 0:
		return 1
	}
	return 0
}

func (g *group) rollOut() {
	rolls := func(w *workloadState) bool { return w.scales() && w.want > 0 && w.Strategy.Type != workload.NoRollout }
	for _, i := range g.applicable(finding.Rollout, rolls) {
		r, w := g.newRollout(i), g.workloads[i]
		// If each new pod can take the place of an old one, the pods of other groups are never in its way.
		if g.joint() && (r.extra() == 0 && w.pod.TakesAnyPlace() || g.sim.options.Focus != nil && w.Workload != g.sim.options.Focus) {
			continue
		}
		room := g.sim.quotaRoom(w)
		r.surge = min(r.surge, room.pods)
		if r.surge < r.extra() {
			w.noteQuotaDeadlock(room)
			continue
		}
		if old := w.previous; old != nil && changed(old, w.Workload) {
			actual := r
			actual.from = old
			if g.simulateRollout(actual) {
				continue
			}
		}
		if !g.simulateRollout(r) && !g.joint() {
			g.checkAttachment(r)
		}
	}
}

func changed(a, b *workload.Workload) bool {
	return !maps.Equal(a.Pod.Labels, b.Pod.Labels) || !equality.Semantic.DeepEqual(a.Pod.Spec, b.Pod.Spec)
}

// simulateRollout records the outcome of a rollout, and reports whether it is a failure.
func (g *group) simulateRollout(r rollout) (failed bool) {
	for _, decision := range g.decide(g.rolloutQuery(r)) {
		g.report(finding.Rollout, decision, func(f *Fault, ce *counterexample) { r.describe(f, decision, ce) })
		failed = decision.failed()
	}
	return failed
}

func (g *group) rolloutQuery(r rollout) *query {
	installed := g.running()
	q := &query{
		demands: append(g.demands(installed),
			placement.Demand{Pod: revision(r.Workload, "next"), Most: r.want, Owner: r.old, OneByOne: r.Ordered}),
		targets:  []target{{r.old, r.next, r.updated}},
		scenario: finding.Rollout, installed: installed, fit: placed,
		transitions: placement.Transitions{Moves: r.moves, Length: r.updated},
		holds: func(model *placement.Model, _ target, neverPending bool) bool {
			return r.holds(model, g.competitors(installed), neverPending)
		},
		bound: func(model *placement.Model, _ target) int { return r.bound(model) },
	}
	if r.from != nil {
		installed[r.old], q.partial = r.from.Replicas, true
		q.demands[r.old].Pod, q.demands[r.old].Most = revision(r.from, "previous"), r.from.Replicas
	}
	if r.extra() > 0 && r.from == nil {
		q.shortage = func() (placement.Shortage, bool) {
			demands := g.demands(installed)
			demands[r.old].Most += r.extra()
			return g.snapshot.Overcommitted(demands)
		}
	}
	// If the old pods cannot affect the new ones, it does not matter when they go, so the search deletes them all first.
	if r.Strategy.Type == workload.Recreate || r.oldPodsInconsequential(g, q) {
		q.events = func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return []*placement.Trace{model.Clear(start, r.old)}
		}
		q.transitions.Merged = true
	}
	return q
}

func (r rollout) oldPodsInconsequential(g *group, q *query) bool {
	keyed := slices.ContainsFunc(r.Pod.Spec.TopologySpreadConstraints,
		func(spread corev1.TopologySpreadConstraint) bool { return len(spread.MatchLabelKeys) > 0 })
	return keyed && r.updated == r.want && !g.joint() &&
		g.sim.compile(g.snapshot, q.demands, placement.Options{Grow: g.snapshot.CanGrow()}).Inconsequential(r.old)
}

// moves gives the controller's moves. It may create a new pod while within maxSurge, and delete an old one while within
// maxUnavailable. Either may come first, as pods take time to be scheduled and to become ready.
func (r rollout) moves(moves []placement.Move, cycle *placement.CycleState) []placement.Move {
	old, next := cycle.Count(r.old), cycle.Count(r.next)
	if pending := min(r.updated, r.want+r.surge-old) - next; pending > 0 {
		moves = cycle.Placements(moves, r.next, pending)
	}
	switch {
	case next == r.updated || old <= r.want-r.updated || old+next <= r.want-r.unavailable:
		return moves
	case r.Strategy.KeepsOld && old <= r.want-r.unavailable:
		return moves
	case r.Strategy.SurgesFully && old+next < r.want+r.surge:
		return moves
	case r.Controller == workload.StatefulSet: // by ordinal, which may be on any node
		return cycle.Removals(moves, r.old)
	}
	return cycle.Removals(moves, r.old, r.old, r.next)
}

func (r rollout) holds(model *placement.Model, installed placement.Competitors, neverPending bool) bool {
	oneByOne := r.surge == 0 && r.unavailable == 1 && model.Alike(r.old, r.next)
	switch {
	case r.updated == 0:
		return true
	case neverPending && !installsWithoutPending(model, installed):
		return false
	case oneByOne && model.KeepsBalance(r.next):
		return true
	case r.extra() == 0 && (r.surge == 0 || !neverPending) && model.Alike(r.old, r.next) && model.RefillsPlaces(r.next):
		return true
	}
	// A rollout hangs only once no old pod may be deleted, so only the pods that must stay available compete.
	competitors := placement.Competitors{
		Pods:      slices.Clone(installed.Pods),
		SureToRun: slices.Clone(installed.SureToRun),
		Installed: slices.Clone(installed.Installed),
		Displaced: true,
		Balanced:  oneByOne,
	}
	competitors.Pods[r.old], competitors.SureToRun[r.old] = r.want-1+r.extra(), false
	if r.from != nil { // the rollout may start from an install that fell short
		clear(competitors.Installed)
	}
	competitors.Surge = max(installed.Pods[r.old], r.want+r.surge-1) - competitors.Pods[r.old]
	if neverPending {
		competitors.Pods[r.old], competitors.Surge = competitors.Pods[r.old]+competitors.Surge, 0
	}
	return model.NeverStuck(model.Start(), r.next, competitors)
}

// bound returns an upper bound on the updated replicas. If the cluster cannot hold the extra pods, that is the room that the
// old pods leave.
func (r rollout) bound(model *placement.Model) int {
	if r.extra() > 0 && r.from == nil && model.Alike(r.old, r.next) {
		if most := model.Bound(model.Start(), r.old); most < r.want+r.extra() {
			return max(0, most-(r.want-r.unavailable))
		}
	}
	return model.Bound(model.Start(), r.next)
}

func (r rollout) describe(f *Fault, decision decision, ce *counterexample) {
	which, will := "the next rollout", decision.will()
	if r.from != nil {
		which = "the rollout of this change"
		f.Details = append(f.Details, "the pods that run now keep the constraints that they were made with")
	}
	switch {
	case r.unavailable == 0 && decision.fit == 0 && !r.Strategy.KeepsOld && !r.Strategy.SurgesFully:
		f.Message = fmt.Sprintf("%s %s hang: the surge pod cannot be scheduled%s, and maxUnavailable is 0", which, will, ce.because())
	default:
		f.Message = fmt.Sprintf("%s %s hang at %d of %d updated replicas: the next pod cannot be scheduled%s", which, will,
			decision.fit, decision.want, ce.because())
	}
	f.Causes = slices.Insert(f.Causes, 0, r.cause())
	if r.extra() > 0 && r.want > 1 {
		f.Causes = append(f.Causes, labelled(r.ReplicasCause, "needs room for %d, and %d more", r.want, r.extra()))
	}
}

func (r rollout) cause() fault.Cause {
	switch limit := r.Strategy.MaxUnavailable; {
	case r.Strategy.Type == workload.Recreate:
		return fault.Cause{Object: r.Object, Path: r.Strategy.Path, Label: "deletes all old pods first"}
	case r.Strategy.KeepsOld:
		return fault.Cause{Object: r.Object, Path: r.Strategy.Path, Label: "keeps the old pods until all the new ones run"}
	case r.Strategy.SurgesFully:
		label := fmt.Sprintf("its largest step starts %s before an old one goes", plural(r.extra(), "new pod"))
		return fault.Cause{Object: r.Object, Path: r.Strategy.Path, Label: label}
	case r.unavailable > 0:
		return r.strategyCause("maxUnavailable", fmt.Sprintf("lets %s go before a new one runs", plural(r.unavailable, "old pod")))
	case limit.Type == intstr.String:
		cause := r.strategyCause("maxUnavailable", fmt.Sprintf("%s of %d rounds down to 0", limit.StrVal, r.want))
		if !stated(cause) {
			cause.Label = fmt.Sprintf("maxUnavailable defaults to %s, and %s", limit.StrVal, cause.Label)
		}
		return cause
	}
	return r.strategyCause("maxUnavailable", "lets no old pod go before a new one runs")
}

func (w *workloadState) strategyCause(field, label string) fault.Cause {
	return fault.Cause{Object: w.Object, Path: w.Strategy.BoundsPath.Field(field), Label: label}
}

// checkAttachment fails a rollout whose surge pod can be scheduled away from a volume that only one node can mount.
// The scheduler does not look at that; the pod then waits for the volume, and the old pod for the new.
func (g *group) checkAttachment(r rollout) {
	at := slices.IndexFunc(r.Volumes, func(v workload.Volume) bool { return v.Claim != "" && v.Mode == corev1.ReadWriteOnce })
	if at < 0 || r.unavailable > 0 {
		return
	}
	q := g.rolloutQuery(r)
	model := g.sim.compile(g.snapshot, q.demands, placement.Options{Grow: g.snapshot.CanGrow()})
	for seed := range firstSeeds {
		start := model.Sample(model.Start(), g.fill(q.installed, false), seed, g.sim.stepLimit())
		if start.Count(r.old) < r.want ||
			!slices.ContainsFunc(model.At(start).Placements(nil, r.next, 1), func(move placement.Move) bool { return !move.Joins(r.old) }) {
			continue
		}
		f := r.fault(
			fault.RolloutDeadlock,
			finding.Rollout,
			finding.Warning,
			"the next rollout may hang: the surge pod can be scheduled on another node, "+
				"while the old pod holds its ReadWriteOnce volume, and maxUnavailable is 0",
			r.cause(),
			labelled(r.Volumes[at].Cause, "can be mounted on one node at a time"),
		)
		f.Certainty, f.Fit, f.Want = finding.Possible, new(0), new(r.want)
		f.Event = "Multi-Attach error for volume: Volume is already used by pod(s)"
		steps := []string{"the new pod is scheduled on a node that has no old pod", "it waits for the volume, and the old pod waits for it"}
		r.note(Outcome{Scenario: finding.Rollout, Verdict: finding.Possible, Want: r.want, Steps: steps}, f)
		return
	}
}
