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

// A problem is a fault of one draft.
type problem struct {
	*trials
	*played
	fault *scenario.Fault
	// scenarios are those that confirm a fix.
	scenarios []finding.Scenario
	// settled has the faults that earlier remedies of the same fix have cleared, which must not come back.
	settled []key
	// topics are those of the earlier remedies, and offered has those of the fixes that have been found.
	topics  []string
	offered map[string]bool
	// seen is set by shapes.
	seen *cluster.Cluster
	// before and after, if set, go round each edit that is screened.
	before, after edit
}

// problemOf returns the problem of one of the subject's faults. The losses are the dearest scenarios to play, and are
// left out where they have no say.
func (t *trials) problemOf(f *scenario.Fault) *problem {
	p := &problem{trials: t, played: t.start, fault: f, scenarios: []finding.Scenario{f.Scenario, finding.Rollout, finding.Scale, finding.Drain}}
	if t.subject.LossMatters {
		p.scenarios = append(p.scenarios, finding.NodeLoss, finding.ZoneLoss)
	}
	return p
}

// A solution is a remedy, with any that had to follow it, and the draft that they lead to.
type solution struct {
	proposal
	*played
	// whole is the draft with the objects that an excerpt leaves out.
	whole draft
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
// workload that could not be installed has had no rollout or drain played, and may fail those next.
func (p *problem) solve(r remedy, followUps int) (solution, bool) {
	var first *solution
	var firstNew *scenario.Fault
	for proposed := range r.proposals(p) {
		after := p.confirm(proposed.edit)
		if after == nil {
			continue
		}
		newFault, clean := p.judge(after, nil)
		if clean {
			if first != nil && first.size != "" && first.size != proposed.size {
				proposed.text += fmt.Sprintf(" (with %s, %s)", first.size, consequence(firstNew))
			}
			return solution{proposal: proposed, played: after}, true
		}
		if first == nil && newFault != nil {
			first, firstNew = &solution{proposal: proposed, played: after}, newFault
		}
	}
	if first == nil || followUps == 0 || firstNew.Workload == nil {
		return solution{}, false
	}
	next := &problem{
		trials: p.trials, played: first.played, fault: firstNew, offered: p.offered, scenarios: p.scenarios,
		settled: append(slices.Clone(p.settled), p.keyOf(p.fault.Fault)), topics: append(slices.Clone(p.topics), r.topic),
	}
	remedies, _ := next.remedies()
	for _, followUp := range remedies {
		// Nobody would pay twice: for a larger quota, say, where that is a fix on its own.
		redundant := followUp.rank > keeps && p.offered[followUp.topic]
		if redundant || followUp.rank > max(grows, first.rank) || slices.Contains(next.topics, followUp.topic) {
			continue
		}
		if solved, ok := next.solve(followUp, followUps-1); ok {
			if other := next.subjectIndex(); other != p.subjectIndex() && strings.HasPrefix(followUp.topic, field{object: other}.topic()) {
				solved.text = "for " + firstNew.Workload.String() + " " + solved.text
			}
			solved.proposal = both(first.proposal, solved.proposal)
			return solved, true
		}
	}
	return solution{}, false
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

// subjectIndex returns the index of the object whose workload has the fault.
func (p *problem) subjectIndex() int { return p.index[p.fault.Workload.Object] }

// concentrated reports whether the fault is that replicas end up together.
func (p *problem) concentrated() bool {
	return p.fault.Rule == fault.SingleZone || p.fault.Rule == fault.SingleNode
}
