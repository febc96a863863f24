// Package scenario simulates a set of workloads on a cluster: an install, then a rollout, a scale-out, a drain and a loss.
package scenario

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
)

// Options tune Simulate. The zero value simulates every scenario with DefaultSteps.
type Options struct {
	// Steps is the step limit of each search.
	Steps int
	// Only, if set, limits the scenarios. The install is always simulated.
	Only []finding.Scenario
	// Focus, if set, limits the later scenarios to this workload and those coupled with it.
	Focus *workload.Workload
	// Previous is the revision that runs now. A rollout starts from its pods where it has the same workload.
	Previous *workload.Set
	// Layout asks for Result.Layout and for the Steps of outcomes.
	Layout bool
	// NoAdvice leaves out the findings that are no scenario's outcome, such as single-zone.
	NoAdvice bool
	// AnyFailure is for a caller that only asks whether scenarios hold. A search then ends at the first trace that fails, so
	// a failure is Possible unless a bound shows that it is Always.
	AnyFailure bool
	// FailFast ends the simulation after the first group that has an outcome which does not hold. The other outcomes then
	// mean nothing. The group of Suspect, a Workload's String, goes first.
	FailFast bool
	Suspect  string

	// method is set only by the tests that hold one way to a verdict against another.
	method method
}

type method int

const (
	cheapestFirst method = iota
	searchOnly
	packAlways
)

// A Result is what Simulate found.
type Result struct {
	// Outcomes has an entry for each workload and each scenario that applies to it.
	Outcomes []Outcome
	// Faults are all that is to be reported: the failed outcomes, and advice such as single-zone.
	Faults []Fault
	Layout *Layout
	// Steps is what the searches and their models cost, which is the same on any machine.
	Steps int
	// OutOfSteps says that some search reached its step limit, so a higher limit could change a verdict.
	OutOfSteps bool
	// FailedPods is set with FailFast if a group fails by itself. It is the most pods that the group's workloads have.
	FailedPods int
}

// An Outcome is the verdict on one workload in one scenario.
type Outcome struct {
	Workload  *workload.Workload
	Scenario  finding.Scenario
	Verdict   finding.Verdict
	Fit, Want int
	// Steps lead to the failure of a Possible verdict, in words.
	Steps []string
	// Assumes is left to the caller, who knows what the inventory does not say.
	Assumes []string
}

// A Fault is a fault together with what the search for a fix needs to know about it.
type Fault struct {
	fault.Fault
	Workload *workload.Workload
	// Scenario is the scenario to simulate to see the fault again.
	Scenario finding.Scenario
	// Budget is set when a PodDisruptionBudget is the fault's object.
	Budget *workload.Budget
	// Quota is set when a quota refused the pod.
	Quota *workload.Quota
	// Limits are what stopped an autoscaler from adding a node that would have helped.
	Limits []Limit
}

// A Limit is a pool's max, or with Resource one of its limits.
type Limit struct {
	Pool     *cluster.Pool
	Resource corev1.ResourceName
}

// A Layout is one way in which the install can settle.
type Layout struct {
	Nodes   []LayoutNode
	Pending map[*workload.Workload]int
}

// A LayoutNode is a node with what runs on it.
type LayoutNode struct {
	Node cluster.Node
	// Added marks a node that an autoscaler added.
	Added bool
	Pods  map[*workload.Workload]int
	// Others counts the inventory's pods, and Requested sums the requests of all.
	Others    int
	Requested cluster.Resources
}
