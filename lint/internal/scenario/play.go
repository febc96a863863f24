package scenario

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

// DefaultSteps is the budget of a search when Options give none. It is about a second's work.
const DefaultSteps = 3_000_000

// A Simulator is a cluster laid out once, for any number of plays. It is safe for concurrent use.
type Simulator struct {
	cluster *cluster.Cluster
	board   func() *placement.Snapshot
}

// NewSimulator returns the stage of a cluster.
func NewSimulator(c *cluster.Cluster) *Simulator {
	return &Simulator{c, sync.OnceValue(func() *placement.Snapshot { return placement.NewSnapshot(c) })}
}

// Simulate plays the scenarios for a set of workloads. The error is ctx's.
func (s *Simulator) Simulate(ctx context.Context, set *workload.Set, options Options) (*Result, error) {
	if len(set.Workloads) == 0 && !options.Layout {
		return &Result{}, nil
	}
	options.Steps = cmp.Or(options.Steps, DefaultSteps)
	p := &play{ctx: ctx, set: set, options: options}
	p.jointExact, p.jointSeeded = p.share(jointShare), p.share(jointShare)
	p.setStage(s)
	p.enrol()
	p.admit()
	p.installDaemons()
	p.scarce = sync.OnceValue(p.findScarce)
	casts := p.casts(nil)
	p.each(casts, (*cast).install)
	p.together(casts).install()
	p.installHooks(casts)
	p.each(p.focused(casts), (*cast).later)
	p.rollOutDaemons(casts)
	p.drain()
	p.together(casts).later()
	p.scaleQuotas()
	p.starveDaemons(casts)

	result := p.result()
	if options.Layout {
		result.Layout = p.layout(casts)
	}
	result.Steps = int(p.steps.Load())
	return result, ctx.Err()
}

// A play is the work on one set.
type play struct {
	ctx     context.Context
	set     *workload.Set
	options Options
	cluster *cluster.Cluster
	zones   []string
	// bare is the cluster without the set's own pods, and board has its DaemonSets on it.
	bare, board *placement.Snapshot
	// members are the workloads that are placed, in an order that does not depend on that of the documents.
	members  []*member
	memberOf map[*workload.Workload]*member
	// quotaUsed is what the release's pods take of each quota once it is installed.
	quotaUsed quotaUse
	steps     atomic.Int64
	// scarce is findScarce, worked out once.
	scarce func() []corev1.ResourceName
	// jointExact and jointSeeded are shared by the searches of all groups together that follow the install.
	jointExact, jointSeeded *placement.StepLimit
	// budgetFaults are those that belong to no one workload.
	budgetFaults []Fault
}

func (p *play) setStage(s *Simulator) {
	var pods []*cluster.Pod
	replaced := map[identity]bool{}
	for _, w := range p.set.Workloads {
		if w.Pod != nil {
			pods = append(pods, w.Pod)
			replaced[identity{namespace: w.Pod.Namespace, owner: w.Owner}] = true
		}
	}
	if p.cluster = s.cluster.For(pods); p.cluster != s.cluster {
		s = NewSimulator(p.cluster)
	}
	p.bare = s.board().WithNamespaces(p.set.NamespaceLabels).Without(func(pod *cluster.Pod, owner cluster.Owner) bool {
		return replaced[identity{namespace: pod.Namespace, owner: owner}]
	})
	p.board, p.zones = p.bare, p.bare.Zones()
}

// budget returns that of one search.
func (p *play) budget() *placement.StepLimit { return p.share(1) }

// share returns one of so many parts of a search's budget.
func (p *play) share(parts int) *placement.StepLimit {
	return placement.NewStepLimit(p.ctx, p.options.Steps/parts, &p.steps)
}

// compile makes a model, and counts that among the play's steps.
func (p *play) compile(board *placement.Snapshot, demands []placement.Demand, options placement.Options) *placement.Model {
	model := board.Compile(demands, options)
	p.steps.Add(int64(model.Cost()))
	return model
}

func (p *play) plays(name finding.Scenario) bool {
	return len(p.options.Only) == 0 || slices.Contains(p.options.Only, name)
}

// casts sorts the release's members into groups that only compete for room. join may couple more of them.
func (p *play) casts(join func(members []*member, groups placement.Partition)) []*cast {
	members := p.where(func(m *member) bool {
		return m.Phase == workload.Release && !m.refused && !m.placedFirst() && (m.want > 0 || m.autoscaled())
	})
	groups := placement.NewPartition(len(members))
	p.board.Links(podsOf(members), groups.Join)
	if join != nil {
		join(members, groups)
	}
	var casts []*cast
	for _, group := range groups.Sets() {
		c := &cast{play: p, board: p.board}
		for _, i := range group {
			c.members = append(c.members, members[i])
		}
		casts = append(casts, c)
	}
	return casts
}

func (p *play) where(keep func(*member) bool) []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return !keep(m) })
}

func (p *play) focused(casts []*cast) []*cast {
	if p.options.Focus == nil {
		return casts
	}
	return slices.DeleteFunc(slices.Clone(casts), func(c *cast) bool { return !slices.Contains(c.members, p.memberOf[p.options.Focus]) })
}

// each runs f on casts at once, which is safe as a cast changes only its own members.
func (p *play) each(casts []*cast, f func(*cast)) {
	parallel.Map(casts, func(c *cast) struct{} {
		if p.ctx.Err() == nil {
			f(c)
		}
		return struct{}{}
	})
}

// later plays what follows an install, but for the drain, in which budgets join casts.
func (c *cast) later() {
	c.rollOut()
	c.scaleOut()
	c.lose(finding.ZoneLoss)
	c.lose(finding.NodeLoss)
	c.concentrate()
}

func (p *play) result() *Result {
	result := &Result{Faults: p.budgetFaults}
	for _, m := range p.members {
		for _, name := range finding.Scenarios() {
			if r := m.records[name]; r != nil {
				result.Outcomes = append(result.Outcomes, r.Outcome)
				if r.fault != nil {
					result.Faults = append(result.Faults, *r.fault)
				}
			}
		}
		result.Faults = append(result.Faults, m.advice...)
	}
	return result
}
