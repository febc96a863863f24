package fix

import (
	"context"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/scenario"
)

// Work is counted in units of about one step of the checker's search, so that what gets a fix does not depend on the machine.
const (
	// baseWork, about a second's, is allowed for a subject's errors and warnings, and on top of it wholePlays times what
	// the subject itself cost, up to twice as much again. Its notes get noteWork.
	baseWork, wholePlays, noteWork = 3_000_000, 3, 1_000_000
	// What it takes to admit an object, to run the rules on one, to play a workload, and to lay out a node or a pod.
	perObject, perJudged, perWorkload, perPod = 100, 1000, 400, 4
	// mostTrials bounds the drafts that are played for one finding.
	mostTrials = 200
)

// A meter keeps the search for a subject's fixes within bounds.
type meter struct {
	spent, allowed int
	onNotes        bool
	// exhausted is set once a play has been refused for want of work.
	exhausted bool
	// count is that of the drafts that have been played for the present finding.
	count int
	// err is the first error. Nothing is played after it.
	err error
}

// allow sets the bound for the next finding, and reports whether that leaves enough to verify a fix on the whole run.
func (m *meter) allow(whole *checker.Result, severity finding.Severity) bool {
	cost := workOf(whole) + whole.Steps
	if severity.AtLeast(finding.Warning) {
		m.allowed = baseWork + min(wholePlays*cost, 2*baseWork)
	} else if !m.onNotes {
		m.allowed, m.onNotes = m.spent+noteWork, true
	}
	m.exhausted = m.spent+cost > m.allowed
	return !m.exhausted
}

// mayTry counts a trial, unless there have been enough.
func (m *meter) mayTry() bool {
	m.count++
	m.exhausted = m.spent > m.allowed
	return !m.exhausted && m.count <= mostTrials
}

// playRun plays a run, and counts the work. It reports whether all is well.
func (m *meter) playRun(ctx context.Context, run *checker.Result, opts scenario.Options) bool {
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
