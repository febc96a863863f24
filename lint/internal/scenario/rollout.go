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

// A rollout is one member's change of revision, with the controller's numbers worked out.
type rollout struct {
	*member
	// old and next are the kinds of the two revisions.
	old, next int
	// surge is how many pods there may be above the replicas, and unavailable how many may be missing.
	surge, unavailable int
	// updated is how many replicas get the new revision.
	updated int
	// from is the revision that runs now, if it is not like the member's own.
	from *workload.Workload
}

// scaled returns a count, or a percentage of total rounded up or down. Admission has reported one that is not valid.
func scaled(value intstr.IntOrString, total int, up bool) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(&value, total, up)
	return max(0, n)
}

func (c *cast) newRollout(i int) rollout {
	m := c.members[i]
	r := rollout{member: m, old: i, next: len(c.members), updated: m.want, unavailable: scaled(m.Strategy.MaxUnavailable, m.want, false)}
	switch {
	case m.Strategy.Type == workload.Recreate:
		r.unavailable = m.want
	case m.Controller == workload.StatefulSet: // it deletes a pod, then makes it again
		r.unavailable, r.updated = max(1, r.unavailable), max(0, m.want-m.Strategy.Partition)
	default:
		if r.surge = scaled(m.Strategy.MaxSurge, m.want, true); r.surge == 0 && r.unavailable == 0 {
			r.unavailable = 1 // as the controller does, when both percentages round to nothing
		}
	}
	r.unavailable = min(r.unavailable, m.want)
	return r
}

// extra returns how many pods above the replicas the rollout cannot do without.
func (r rollout) extra() int {
	switch {
	case r.Strategy.KeepsOld:
		return r.want - r.unavailable
	case r.unavailable == 0:
		return 1
	}
	return 0
}

func (c *cast) rollOut() {
	for _, i := range c.judged(finding.Rollout, func(m *member) bool { return m.scales() && m.want > 0 && m.Strategy.Type != workload.NoRollout }) {
		r, m := c.newRollout(i), c.members[i]
		// If each new pod can take the place of an old one, the pods of other groups are never in its way.
		if c.joint() && (r.extra() == 0 && m.pod.TakesAnyPlace() || c.options.Focus != nil && m.Workload != c.options.Focus) {
			continue
		}
		room := c.quotaRoom(m)
		if r.surge = min(r.surge, room.pods); r.surge < r.extra() {
			m.noteQuotaDeadlock(room)
			continue
		}
		if old := m.previous; old != nil && changed(old, m.Workload) {
			actual := r
			if actual.from = old; c.playRollout(actual) {
				continue
			}
		}
		if !c.playRollout(r) && !c.joint() {
			c.checkAttachment(r)
		}
	}
}

func changed(a, b *workload.Workload) bool {
	return !maps.Equal(a.Pod.Labels, b.Pod.Labels) || !equality.Semantic.DeepEqual(a.Pod.Spec, b.Pod.Spec)
}

// playRollout notes the outcome, and reports whether it is a failure.
func (c *cast) playRollout(r rollout) (failed bool) {
	for _, ruling := range c.decide(c.rolloutTrial(r)) {
		c.report(finding.Rollout, ruling, func(f *Fault, s *story) { r.describe(f, ruling, s) })
		failed = ruling.failed()
	}
	return failed
}

func (c *cast) rolloutTrial(r rollout) *trial {
	installed := c.running()
	t := &trial{
		demands:   append(c.demands(installed), placement.Demand{Pod: revision(r.Workload, "next"), Most: r.want, Owner: r.old}),
		goals:     []goal{{r.old, r.next, r.updated}},
		installed: installed, fit: placed,
		game:  placement.Transitions{Moves: r.moves, Length: r.updated},
		holds: func(model *placement.Model, _ goal, calm bool) bool { return r.holds(model, c.crowd(installed), calm) },
		bound: func(model *placement.Model, _ goal) int { return r.bound(model) },
	}
	if r.from != nil {
		installed[r.old], t.partial = r.from.Replicas, true
		t.demands[r.old].Pod, t.demands[r.old].Most = revision(r.from, "previous"), r.from.Replicas
	}
	if r.extra() > 0 && r.from == nil {
		t.shortage = func() (placement.Shortage, bool) {
			demands := c.demands(installed)
			demands[r.old].Most += r.extra()
			return c.board.Overcommitted(demands)
		}
	}
	// When the new pods cannot see the old, it is all the same when those go, and the search need not track them.
	if r.Strategy.Type == workload.Recreate || r.unseen(c, t) {
		t.events = func(model *placement.Model, start *placement.Trace) []*placement.Trace {
			return []*placement.Trace{model.Clear(start, r.old)}
		}
		t.game.Merged = true
	}
	return t
}

func (r rollout) unseen(c *cast, t *trial) bool {
	keyed := slices.ContainsFunc(r.Pod.Spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool { return len(c.MatchLabelKeys) > 0 })
	return keyed && r.updated == r.want && !c.joint() &&
		c.compile(c.board, t.demands, placement.Options{Grow: c.board.CanGrow()}).Unseen(r.old)
}

// moves are the controller's: it may make a new pod while there is room to surge, and delete an old one while enough
// are available. Which of the two comes first is free, as pods take their time to be scheduled and to become ready.
func (r rollout) moves(moves []placement.Move, p *placement.CycleState) []placement.Move {
	old, next := p.Count(r.old), p.Count(r.next)
	if next < r.updated && old+next < r.want+r.surge {
		moves = p.Placements(moves, r.next)
	}
	switch {
	case next == r.updated || old <= r.want-r.updated || old+next <= r.want-r.unavailable:
		return moves
	case r.Strategy.KeepsOld && old <= r.want-r.unavailable:
		return moves
	case r.Controller == workload.StatefulSet: // by ordinal, which may be on any node
		return p.Removals(moves, r.old)
	}
	return p.Removals(moves, r.old, r.old, r.next)
}

func (r rollout) holds(model *placement.Model, installed placement.Competitors, calm bool) bool {
	oneByOne := r.surge == 0 && r.unavailable == 1 && model.Alike(r.old, r.next)
	switch {
	case r.updated == 0:
		return true
	case calm && !installsCalmly(model, installed):
		return false
	case oneByOne && len(installed.Pods) == 1 && model.KeepsBalance(r.next):
		return true
	}
	// A rollout hangs only once no old pod may leave: at the least that must be available, or when none is left.
	crowd := placement.Competitors{Pods: slices.Clone(installed.Pods), Lasting: slices.Clone(installed.Lasting), Displaced: true, Balanced: oneByOne}
	crowd.Pods[r.old], crowd.Lasting[r.old] = r.want-1+r.extra(), false
	if calm {
		crowd.Pods[r.old] = max(installed.Pods[r.old], r.want+r.surge-1)
	}
	return model.NeverStuck(model.Start(), r.next, crowd)
}

// bound is what the old pods leave of the most that can ever run, if that is too little for any to be let go.
func (r rollout) bound(model *placement.Model) int {
	if r.extra() > 0 && r.from == nil && model.Alike(r.old, r.next) {
		if most := model.Bound(model.Start(), r.old); most < r.want+r.extra() {
			return max(0, most-(r.want-r.unavailable))
		}
	}
	return model.Bound(model.Start(), r.next)
}

func (r rollout) describe(f *Fault, ruling ruling, s *story) {
	which, will := "the next rollout", ruling.will()
	if r.from != nil {
		which = "the rollout of this change"
		f.Details = append(f.Details, "the pods that run now keep the constraints that they were made with")
	}
	switch {
	case r.unavailable == 0 && ruling.fit == 0 && !r.Strategy.KeepsOld:
		f.Message = fmt.Sprintf("%s %s hang: the surge pod cannot be scheduled%s, and maxUnavailable is 0", which, will, s.because())
	default:
		f.Message = fmt.Sprintf("%s %s hang at %d of %d updated replicas: the next pod cannot be scheduled%s", which, will, ruling.fit, ruling.want, s.because())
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

func (m *member) strategyCause(field, label string) fault.Cause {
	return fault.Cause{Object: m.Object, Path: m.Strategy.BoundsPath.Field(field), Label: label}
}

// checkAttachment fails a rollout whose surge pod can be scheduled away from a volume that only one node can mount.
// The scheduler does not look at that; the pod then waits for the volume, and the old pod for the new.
func (c *cast) checkAttachment(r rollout) {
	at := slices.IndexFunc(r.Volumes, func(v workload.Volume) bool { return v.Claim != "" && v.Mode == corev1.ReadWriteOnce })
	if at < 0 || r.unavailable > 0 {
		return
	}
	t := c.rolloutTrial(r)
	model := c.compile(c.board, t.demands, placement.Options{Grow: c.board.CanGrow()})
	for seed := range firstSeeds {
		start := model.Sample(model.Start(), c.fill(t.installed, false), seed, c.budget())
		if start.Count(r.old) < r.want || !slices.ContainsFunc(model.At(start).Placements(nil, r.next), func(move placement.Move) bool { return !move.Joins(r.old) }) {
			continue
		}
		f := r.fault(fault.RolloutDeadlock, finding.Rollout, finding.Warning,
			"the next rollout may hang: the surge pod can be scheduled on another node, while the old pod holds its ReadWriteOnce volume, and maxUnavailable is 0",
			r.cause(), labelled(r.Volumes[at].Cause, "can be mounted on one node at a time"))
		f.Certainty, f.Fit, f.Want = finding.Possible, new(0), new(r.want)
		f.Event = "Multi-Attach error for volume: Volume is already used by pod(s)"
		steps := []string{"the new pod is scheduled on a node that has no old pod", "it waits for the volume, and the old pod waits for it"}
		r.note(Outcome{Scenario: finding.Rollout, Verdict: finding.Possible, Want: r.want, Steps: steps}, f)
		return
	}
}
