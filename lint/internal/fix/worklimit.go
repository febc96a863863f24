package fix

import (
	"context"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/scenario"
)

// Work is counted in units of about one step of the checker's search, so that what gets a fix does not depend on the machine.
const (
	// The first fixes of a subject's errors and warnings share baseWork, which takes about two seconds, and each adds findingWork.
	baseWork, findingWork = 6_000_000, 100_000
	// Each also adds wholeSimulations times the cost of simulating the subject itself, until that comes to three times baseWork.
	wholeSimulations = 2
	// Further fixes for a finding are looked for only while the simulations so far are within choiceWork, and findingWork for
	// each finding. The notes then share noteWork.
	choiceWork, noteWork = 1_000_000, 1_000_000
	// trialSteps is the step limit with which an edit is tried.
	trialSteps = scenario.DefaultSteps / 20
	// perRender is what it takes to render one template of a chart again.
	perRender = 3000
	// What it takes to admit an object, to run the rules on one, to simulate a workload, and to lay out a node or a pod.
	perObject, perJudged, perWorkload, perPod = 100, 1000, 400, 4
	// mostTrials bounds the simulations that are run for one finding.
	mostTrials = 200
)

// A workLimit keeps the search for a subject's fixes within bounds.
type workLimit struct {
	// base is baseWork, unless a test needs to reach the bound sooner.
	base           int
	spent, allowed int
	// simulated is the part of spent that went to simulations.
	simulated int
	// findings counts the errors and warnings so far. hasFix says that the present finding has a fix.
	findings int
	hasFix   bool
	// wholeCost is what it took to simulate the whole subject.
	wholeCost int
	onNotes   bool
	// exhausted is set once a simulation has been refused for want of work.
	exhausted bool
	// passedOver is set if the latest trial was given up because it needed more than trialSteps.
	passedOver bool
	// trials counts the simulations for the present finding.
	trials int
	// err is the first error. Nothing is simulated after it.
	err error
}

func newWorkLimit(whole *checker.Result) *workLimit {
	return &workLimit{base: baseWork, wholeCost: workOf(whole) + whole.Steps}
}

// allowFor sets the bound for the next finding, and reports whether any work is left for it.
func (m *workLimit) allowFor(severity finding.Severity) bool {
	m.hasFix = false
	switch {
	case severity.AtLeast(finding.Warning):
		m.findings++
		m.allowed = m.base + m.findings*findingWork + min(m.findings*wholeSimulations*m.wholeCost, 3*m.base)
	case !m.onNotes:
		m.allowed, m.onNotes = m.spent+noteWork, true
	}
	// An error or a warning may overdraw the allowance, so that the first findings of a very large subject get their fixes.
	m.trials, m.exhausted = 0, m.left() < 0 || m.onNotes && m.left() < m.wholeCost
	return !m.exhausted && m.err == nil
}

func (m *workLimit) left() int {
	if !m.hasFix || m.onNotes {
		return m.allowed - m.spent
	}
	return min(m.allowed-m.spent, choiceWork+m.findings*findingWork-m.simulated)
}

// stepsForRetry returns the step limit with which to repeat a trial that ran out of trialSteps, or false if it is not worth
// that. An error or a warning gets the subject's own limit, which is 0 here, and a note what its allowance has left.
func (m *workLimit) stepsForRetry() (steps int, ok bool) {
	if m.onNotes {
		return m.left(), !m.hasFix && m.left() > trialSteps
	}
	return 0, !m.hasFix
}

// mayTry counts a trial, unless there have been enough.
func (m *workLimit) mayTry() bool {
	m.trials++
	m.exhausted, m.passedOver = m.left() < 0, false
	return !m.exhausted && m.trials <= mostTrials
}

// simulate runs the scenarios, and counts the work. It reports false if there was an error.
func (m *workLimit) simulate(ctx context.Context, run *checker.Result, opts scenario.Options) bool {
	if m.err == nil {
		m.err = run.Simulate(ctx, opts)
		work := workOf(run) + run.Steps
		m.spent, m.simulated = m.spent+work, m.simulated+work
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
