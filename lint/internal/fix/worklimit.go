package fix

import (
	"context"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/scenario"
)

// Work is counted in units of about one step of the checker's search, so that what gets a fix does not depend on the machine.
const (
	// A subject's errors and warnings share baseWork, which takes about a second, and each adds findingWork to that.
	// Its notes share noteWork.
	baseWork, findingWork, noteWork = 3_000_000, 100_000, 1_000_000
	// They also get wholeSimulations times the cost of simulating the subject itself, but at most twice baseWork.
	wholeSimulations = 3
	// perRender is what it takes to render one template of a chart again.
	perRender = 3000
	// What it takes to admit an object, to run the rules on one, to simulate a workload, and to lay out a node or a pod.
	perObject, perJudged, perWorkload, perPod = 100, 1000, 400, 4
	// mostTrials bounds the simulations that are run for one finding.
	mostTrials = 200
)

// A workLimit keeps the search for a subject's fixes within bounds.
type workLimit struct {
	spent, allowed int
	// wholeCost is what it took to simulate the whole subject.
	wholeCost int
	onNotes   bool
	// exhausted is set once a simulation has been refused for want of work.
	exhausted bool
	// trials counts the simulations for the present finding.
	trials int
	// err is the first error. Nothing is simulated after it.
	err error
}

func newWorkLimit(whole *checker.Result) *workLimit {
	return &workLimit{wholeCost: workOf(whole) + whole.Steps}
}

// allowFor sets the bound for the next finding, and reports whether any work is left for it.
func (m *workLimit) allowFor(severity finding.Severity) bool {
	switch {
	case severity.AtLeast(finding.Warning):
		m.allowed = max(m.allowed, baseWork+min(wholeSimulations*m.wholeCost, 2*baseWork)) + findingWork
	case !m.onNotes:
		m.allowed, m.onNotes = m.spent+noteWork, true
	}
	// An error or a warning may overdraw the allowance, so that the first findings of a very large subject get their fixes.
	m.trials, m.exhausted = 0, m.spent > m.allowed || m.onNotes && m.spent+m.wholeCost > m.allowed
	return !m.exhausted && m.err == nil
}

// mayTry counts a trial, unless there have been enough.
func (m *workLimit) mayTry() bool {
	m.trials++
	m.exhausted = m.spent > m.allowed
	return !m.exhausted && m.trials <= mostTrials
}

// simulate runs the scenarios, and counts the work. It reports false if there was an error.
func (m *workLimit) simulate(ctx context.Context, run *checker.Result, opts scenario.Options) bool {
	if m.err == nil {
		m.err = run.Simulate(ctx, opts)
		m.spent += workOf(run) + run.Steps
	}
	return m.err == nil
}

func workOf(run *checker.Result) int {
	work := perObject*run.Objects + perPod*(len(run.Cluster.Nodes)+len(run.Cluster.Pods))
	for _, w := range run.Set.Workloads {
		work += perWorkload + len(run.Cluster.Nodes) + perPod*w.Replicas
	}
	return work
}
