// Package needs finds the smallest cluster on which the scenarios hold, by simulating them on larger and smaller ones.
package needs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/resize"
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
	Unmet   string
}

// mostNodes bounds the clusters that are tried.
const mostNodes = 20_000

// Find returns the cluster with the fewest nodes that meets a goal. It is made of the pools of the input's cluster, if
// the input has one. If not, it has the fewest zones for that number of nodes, and nodes as small as they can then be.
func Find(ctx context.Context, w checker.Input, goal Goal) (Answer, error) {
	s := &search{ctx: ctx, input: w, goal: goal, workloads: w.Admit().Placed()}
	var smallest *cluster.Cluster
	if w.Cluster == nil {
		smallest = s.design()
	} else {
		smallest = s.inPools()
	}
	if smallest == nil {
		return Answer{Unmet: cmp.Or(s.obstacle, "no pool of the inventory takes these pods")}, s.err
	}
	return Answer{Cluster: smallest}, s.err
}

type search struct {
	ctx       context.Context // a search lives for one call of Find
	input     checker.Input
	goal      Goal
	workloads []*workload.Workload
	// obstacle is what went wrong on the last cluster that was tried.
	obstacle string
	err      error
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
		return false
	}
	if slices.Contains(s.goal.Scenarios, finding.ZoneLoss) && len(c.Zones()) < 2 {
		s.obstacle = "the pools have no second zone"
		return false
	}
	w := s.input
	w.Cluster = c
	run, played := w.Admit(), append([]finding.Scenario{finding.Install}, s.goal.Scenarios...)
	if s.err = run.Simulate(s.ctx, scenario.Options{Only: played}); s.err != nil {
		return false
	}
	obstacle := s.obstacleIn(run, played)
	s.obstacle = cmp.Or(obstacle, s.obstacle)
	return obstacle == ""
}

func (s *search) obstacleIn(run *checker.Result, played []finding.Scenario) string {
	tell := func(f scenario.Fault) string {
		return fmt.Sprintf("%s/%s: %s", f.Object.Kind, f.Object.Name, f.Message)
	}
	for _, outcome := range run.Outcomes {
		if outcome.Verdict == finding.Holds || !slices.Contains(played, outcome.Scenario) {
			continue
		}
		for _, f := range run.Faults {
			if f.Workload == outcome.Workload && f.Scenario == outcome.Scenario {
				return tell(f)
			}
		}
		return fmt.Sprintf("%s: its %s does not hold", outcome.Workload, outcome.Scenario)
	}
	for _, f := range run.Faults {
		concentrated := (f.Rule == fault.SingleZone || f.Rule == fault.SingleNode) && f.Certainty == finding.Always
		if f.Rule == fault.Preempts || concentrated && s.goal.Spread {
			return tell(f)
		}
	}
	return ""
}

// A sizedPool is a pool whose size the search sets.
type sizedPool struct {
	pool *cluster.Pool
	// floor is the least size.
	floor int
}

// fewestNodes grows all pools alike until the goal is met, then shrinks each as far as it goes. It returns nil if no
// size will do.
func (s *search) fewestNodes(c *cluster.Cluster, pools []sizedPool) *cluster.Cluster {
	grown := func(perZone int) *cluster.Cluster {
		all := c
		for _, d := range pools {
			all = resize.Count(all, d.pool.Name, d.floor+perZone*zoneCount(d.pool))
		}
		return all
	}
	// No scenario needs more than a node for each pod and its successor, and a spare.
	most, step := 1, 0
	for _, w := range s.workloads {
		most += 2 * mostReplicas(w)
	}
	for _, d := range pools {
		step += zoneCount(d.pool)
	}
	perZone, ok := resize.Least(1, min(most, mostNodes/max(step, 1)), func(n int) bool { return s.meets(grown(n)) })
	if !ok {
		return nil
	}
	c = grown(perZone)
	for shrunk := true; shrunk; {
		shrunk = false
		for _, d := range pools {
			size := resize.Size(c, d.pool.Name)
			if fewer, ok := leastCount(d.floor, size-1, func(n int) bool { return s.meets(resize.Count(c, d.pool.Name, n)) }); ok {
				c, shrunk = resize.Count(c, d.pool.Name, fewer), true
			}
		}
	}
	return c
}

// leastCount tries each of the first few counts, because one more node can unbalance a spread that held without it.
func leastCount(first, last int, enough func(n int) bool) (int, bool) {
	const few = 12
	for n := first; n <= min(last, first+few); n++ {
		if enough(n) {
			return n, true
		}
	}
	return resize.Least(first+few+1, last, enough)
}

func zoneCount(pool *cluster.Pool) int { return max(1, len(resize.Zones(pool))) }

func mostReplicas(w *workload.Workload) int {
	if w.Autoscaler != nil {
		return max(w.Replicas, w.Autoscaler.Max)
	}
	return w.Replicas
}
