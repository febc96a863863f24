package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
)

// mostFollowUps bounds the remedies that are added to a fix, for the faults that it brings to light.
const mostFollowUps = 2

// A problem is the search for the fixes of one fault. current is the simulation that has the fault: the original one,
// or for a follow-up, the one after the earlier remedies.
type problem struct {
	finder  *finder
	current *simulated
	fault   *scenario.Fault
	// scenarios are those that confirm a fix.
	scenarios []finding.Scenario
	// cleared has the faults that earlier remedies of the same fix have cleared, which must not come back.
	cleared []faultKey
	// topics are those of the earlier remedies, and offered has those of the fixes that have been found.
	topics  []string
	offered map[string]bool
	// clusterAsSeen caches, for shapes, the cluster with the node labels that this pod reads.
	clusterAsSeen *cluster.Cluster
	// before and after, if set, are made before and after each edit that clears tests.
	before, after edit
	// defers is set if self-contained fixes are to be verified later, together with those of other faults. deferred has them.
	defers   bool
	deferred []edited
}

// problemOf returns the problem of one of the subject's faults. Node and zone losses cost most to simulate, so they are
// left out where they cannot lead to a warning or an error.
func (t *finder) problemOf(f *scenario.Fault) *problem {
	p := &problem{finder: t, current: t.original, fault: f}
	p.scenarios = []finding.Scenario{f.Scenario, finding.Rollout, finding.Scale, finding.Drain}
	if t.subject.LossMatters {
		p.scenarios = append(p.scenarios, finding.NodeLoss, finding.ZoneLoss)
	}
	return p
}

// verified is a candidate that has been seen to work, with any follow-ups that it needed, and the simulation that
// showed it.
type verified struct {
	candidate
	*simulated
	// whole has all of the subject's objects with the edits made, including those that a subset leaves out.
	whole edited
	// topic is that of its remedy, and writing says how the user would make it.
	topic   string
	writing writing
}

// remedies returns all that is worth trying, the best first, and the constraints that are to blame.
func (p *problem) remedies() ([]remedy, []fault.Cause) {
	remedies := slices.Concat(p.strategyRemedies(), p.limitRemedies(), p.budgetRemedies(), p.concentrationRemedies(), p.priorityRemedies())
	var causes []fault.Cause
	for i, blamed := range p.blame() {
		remedies = append(remedies, jointRemedies(blamed)...)
		for _, c := range blamed {
			if i == 0 {
				causes = append(causes, c.cause)
			}
		}
	}
	remedies = slices.Concat(remedies, p.quotaRemedies(), p.clusterRemedies(), p.replicaRemedies())
	slices.SortStableFunc(remedies, func(a, b remedy) int { return cmp.Compare(a.rank, b.rank) })
	return remedies, causes
}

// solve tries a remedy. If the fault is then gone but another shows, it follows up with a remedy for that one: a
// workload that could not be installed has had no rollout or drain simulated, and may fail those next.
func (p *problem) solve(r remedy, followUps int) (verified, bool) {
	var first *verified
	var firstNew *scenario.Fault
	for proposed := range r.candidates(p) {
		after := p.confirm(proposed.edit)
		if after == nil {
			continue
		}
		newFault, clean := p.judge(after, nil)
		if clean {
			if first != nil && first.size != "" && first.size != proposed.size {
				proposed = proposed.noting(fmt.Sprintf("with %s, %s", first.size, consequence(firstNew)))
			}
			return verified{candidate: proposed, simulated: after}, true
		}
		if first == nil && newFault != nil {
			first, firstNew = &verified{candidate: proposed, simulated: after}, newFault
		}
	}
	if first == nil || followUps == 0 || firstNew.Workload == nil {
		return verified{}, false
	}
	next := &problem{
		finder: p.finder, current: first.simulated, fault: firstNew, offered: p.offered, scenarios: p.scenarios,
		cleared: append(slices.Clone(p.cleared), p.current.keyOf(p.fault.Fault)), topics: append(slices.Clone(p.topics), r.topic),
	}
	remedies, _ := next.remedies()
	for _, followUp := range remedies {
		// Nobody would pay twice: for a larger quota, say, where that is a fix on its own.
		redundant := followUp.rank > keeps && p.offered[followUp.topic]
		if redundant || followUp.rank > max(grows, first.rank) || slices.Contains(next.topics, followUp.topic) {
			continue
		}
		if solved, ok := next.solve(followUp, followUps-1); ok {
			other := next.workloadIndex()
			if other != p.workloadIndex() && strings.HasPrefix(followUp.topic, field{object: other}.topic()) {
				solved.text = "for " + firstNew.Workload.String() + " " + solved.text
			}
			solved.candidate = both(first.candidate, solved.candidate)
			return solved, true
		}
	}
	return verified{}, false
}

// consequence says in a few words what a fault is.
func consequence(f *scenario.Fault) string {
	switch {
	case f.Rule == fault.Preempts:
		return "other pods would be evicted"
	case f.Rule == fault.SingleZone:
		return "all could end in one zone"
	case f.Rule == fault.SingleNode:
		return "all could end on one node"
	case f.Rule == fault.DaemonSetStarved:
		return "a DaemonSet could be starved"
	case f.Scenario == finding.Rollout:
		return "a rollout could hang"
	case f.Scenario == finding.Drain:
		return "a drain could hang"
	case f.Scenario == finding.Scale:
		return "a scale-out could stall"
	case f.Quota != nil:
		return "a quota would refuse pods"
	}
	return "pods could stay Pending"
}

// workloadIndex returns the index of the object whose workload has the fault.
func (p *problem) workloadIndex() int { return p.current.index[p.fault.Workload.Object] }

// concentrated reports whether the fault is that replicas end up together.
func (p *problem) concentrated() bool {
	return p.fault.Rule == fault.SingleZone || p.fault.Rule == fault.SingleNode
}
