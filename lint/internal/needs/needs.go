// Package needs finds the smallest cluster on which the scenarios hold, by simulating them on larger and smaller ones.
package needs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload"
)

// A Goal is what must hold, beside the install.
type Goal struct {
	Scenarios []finding.Scenario
	// Spread asks that replicas which mean to be apart cannot be bound to end in one zone or on one node.
	Spread bool
}

// An Answer is the smallest cluster that meets a goal, or else the reason why none does.
type Answer struct {
	Cluster *cluster.Cluster
	// Because says what goes wrong with one node fewer. It is empty if no node can be taken away.
	Because string
	Unmet   string
}

const (
	// mostNodes bounds the clusters that are tried.
	mostNodes = 20_000
	// stepShare divides the checker's default step limit. A search for the smallest cluster spends its time just where the
	// proofs end, and a cluster on which a verdict is undecided only counts as too small.
	stepShare = 50
)

// A Finder finds the smallest clusters for one input. Each answer is a starting point for the goals that include its own.
type Finder struct {
	input     checker.Input
	workloads []*workload.Workload
	answered  []answered
	// types caches bestTypes, by pool.
	types map[string][][]cluster.Offer
	// failed has the goals that each cluster has been seen to miss, by its layoutKey.
	failed map[string][]failedGoal
}

type failedGoal struct {
	Goal
	failure
}

type answered struct {
	Goal
	Answer
}

// NewFinder returns a Finder that has answered nothing yet.
func NewFinder(input checker.Input) *Finder {
	input.Steps = cmp.Or(input.Steps, scenario.DefaultSteps/stepShare)
	input = input.ForSearch()
	return &Finder{
		input: input, workloads: input.Admit().Placed(),
		types: map[string][][]cluster.Offer{}, failed: map[string][]failedGoal{},
	}
}

// Find returns the cluster with the fewest nodes that meets a goal. It is made of the pools of the input's cluster, if
// the input has one. If not, it has the fewest zones for that number of nodes, and nodes as small as they can then be.
func (f *Finder) Find(ctx context.Context, goal Goal) (Answer, error) {
	s := &search{Finder: f, ctx: ctx, goal: goal}
	for _, earlier := range f.answered {
		switch {
		case !goal.includes(earlier.Goal):
		case earlier.Cluster == nil:
			return earlier.Answer, nil
		default:
			s.lesser = append(s.lesser, earlier.Answer)
		}
	}
	var answer Answer
	if f.input.Cluster == nil {
		answer = s.design()
	} else {
		answer = s.inPools()
	}
	if answer.Cluster == nil {
		answer = Answer{Unmet: cmp.Or(s.fullObstacle(), "no pool of the inventory takes these pods")}
	}
	f.answered = append(f.answered, answered{goal, answer})
	return answer, s.err
}

// includes reports whether each cluster that meets g also meets other.
func (g Goal) includes(other Goal) bool {
	return (g.Spread || !other.Spread) && !slices.ContainsFunc(other.Scenarios, func(name finding.Scenario) bool {
		return name != finding.Install && !slices.Contains(g.Scenarios, name)
	})
}

type search struct {
	*Finder
	ctx  context.Context // a search lives for one call of Find
	goal Goal
	// lesser has the answers to goals that this one includes.
	lesser []Answer
	// last is the latest cluster that did not meet the goal.
	last failure
	err  error
}

// A failure is why a cluster does not meet the goal.
type failure struct {
	cluster  *cluster.Cluster
	obstacle string
	// missed is the least goal that the cluster is known to miss.
	missed Goal
	// suspect is the workload that failed, and pods is scenario.Result.FailedPods.
	suspect string
	pods    int
}

func (s *search) pods() []*cluster.Pod {
	pods := make([]*cluster.Pod, len(s.workloads))
	for i, w := range s.workloads {
		pods[i] = w.Pod
	}
	return pods
}

// meets reports whether the goal is met on a cluster, whatever the scheduler picks.
func (s *search) meets(c *cluster.Cluster) bool {
	if s.err != nil || len(c.Nodes) == 0 {
		return false
	}
	// With one domain its loss is not simulated, which is not to survive it.
	if slices.Contains(s.goal.Scenarios, finding.NodeLoss) && len(c.Nodes) < 2 {
		s.last = failure{obstacle: "no node is left once one is lost"}
		return false
	}
	if slices.Contains(s.goal.Scenarios, finding.ZoneLoss) && len(c.Zones()) < 2 {
		s.last = failure{obstacle: "the pools have no second zone"}
		return false
	}
	key := layoutKey(c)
	if at := slices.IndexFunc(s.failed[key], func(f failedGoal) bool { return s.goal.includes(f.Goal) }); at >= 0 {
		s.last = s.failed[key][at].failure
		return false
	}
	found := s.simulate(c, scenario.Options{AnyFailure: true, FailFast: true, Suspect: s.last.suspect})
	if found.obstacle != "" {
		s.last = found
		// Made-up pools have the same names whatever their nodes are like, so layoutKey does not tell them apart.
		if s.input.Cluster != nil {
			s.failed[key] = append(s.failed[key], failedGoal{found.missed, found})
		}
	}
	return s.err == nil && found.obstacle == ""
}

// layoutKey returns a text that tells apart the clusters that are made from one inventory's pools.
func layoutKey(c *cluster.Cluster) string {
	var key strings.Builder
	for _, node := range c.Nodes {
		for _, part := range []string{node.Name, node.Labels[corev1.LabelTopologyZone], node.Labels[corev1.LabelInstanceTypeStable]} {
			key.WriteString(part)
			key.WriteByte(0)
		}
	}
	return key.String()
}

// simulate runs the goal's scenarios on a cluster, and returns the first failure.
func (s *search) simulate(c *cluster.Cluster, options scenario.Options) failure {
	input := s.input
	input.Cluster = c
	result := input.Admit()
	options.Only, options.NoAdvice = append([]finding.Scenario{finding.Install}, s.goal.Scenarios...), !s.goal.Spread
	s.err = result.Simulate(s.ctx, options)
	if s.err != nil {
		return failure{}
	}
	found := failure{cluster: c, pods: result.FailedPods, missed: s.goal}
	blame := func(f scenario.Fault) failure {
		found.obstacle, found.suspect = fmt.Sprintf("%s/%s: %s", f.Object.Kind, f.Object.Name, f.Message), f.Workload.String()
		return found
	}
	// A search that ends at one workload's failure leaves the others of its group undecided, so those come last.
	for _, verdicts := range [][]finding.Verdict{{finding.Always, finding.Possible}, {finding.Undecided}} {
		for _, outcome := range result.Outcomes {
			if !slices.Contains(verdicts, outcome.Verdict) || !slices.Contains(options.Only, outcome.Scenario) {
				continue
			}
			found.missed = Goal{Scenarios: []finding.Scenario{outcome.Scenario}}
			for _, f := range result.Faults {
				if f.Workload == outcome.Workload && f.Scenario == outcome.Scenario {
					return blame(f)
				}
			}
			found.obstacle, found.suspect = fmt.Sprintf("%s: its %s does not hold", outcome.Workload, outcome.Scenario),
				outcome.Workload.String()
			return found
		}
	}
	for _, f := range result.Faults {
		concentrated := (f.Rule == fault.SingleZone || f.Rule == fault.SingleNode) && f.Certainty == finding.Always
		if f.Rule == fault.Preempts || concentrated && s.goal.Spread {
			return blame(f)
		}
	}
	return failure{}
}

// fullObstacle returns what went wrong on the last cluster that was tried. It simulates that again, to learn whether the
// failure is certain.
func (s *search) fullObstacle() string {
	if s.last.cluster == nil || s.err != nil {
		return s.last.obstacle
	}
	return cmp.Or(s.simulate(s.last.cluster, scenario.Options{FailFast: true, Suspect: s.last.suspect}).obstacle, s.last.obstacle)
}
