package scenario

import (
	"fmt"
	"math"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/lint/internal/workload"
)

func (p *play) daemons() []*member {
	return p.where(func(m *member) bool { return m.placedFirst() && !m.refused })
}

// installDaemons puts the DaemonSets on the board, those of the highest priority first.
func (p *play) installDaemons() {
	for _, m := range p.daemons() {
		if m.want > 0 {
			c := &cast{play: p, board: p.board, members: []*member{m}}
			c.install()
			model := p.compile(c.board, c.demands([]int{m.want}), placement.Options{})
			m.nodes = model.Lay(c.sampleInstall(model, placement.LeastAllocated), false).Placed(0)
			p.board = c.board
		} else if _, onNew := p.board.Wanted(m.pod); !onNew && !p.cluster.Assumed {
			m.advice = append(m.advice, *p.noEligibleNode(m))
		}
		p.board = p.board.WithDaemon(m.pod, m.nodes)
	}
}

func (p *play) noEligibleNode(m *member) *Fault {
	field := "tolerations"
	if len(m.Pod.Spec.NodeSelector) > 0 {
		field = "nodeSelector"
	} else if affinity := m.Pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		field = "affinity"
	}
	return m.fault(fault.DaemonSetNoNodes, finding.Install, finding.Note, "no node is eligible, so it runs no pod", m.Field("leaves no node", field))
}

// rollOutDaemons plays the rollouts of DaemonSets. With no surge, each new pod takes the place of the old. With it, each
// node must hold both.
func (p *play) rollOutDaemons(casts []*cast) {
	for _, m := range p.daemons() {
		if !p.plays(finding.Rollout) || m.failed || m.want == 0 || m.Strategy.Type != workload.RollingUpdate {
			continue
		}
		m.note(Outcome{Scenario: finding.Rollout, Verdict: finding.Holds, Fit: m.want, Want: m.want}, nil)
		if scaled(m.Strategy.MaxSurge, m.want, true) == 0 {
			continue
		}
		if room := p.quotaRoom(m); room.pods == 0 {
			m.noteQuotaDeadlock(room)
			continue
		}
		priority := m.Pod.Priority
		if m.NeverPreempts {
			priority = math.MinInt32
		}
		p.merged(notBelow(p.bearing(casts, []*member{m})[0], priority)).surge(m)
		if all := p.together(casts); all.cast != nil && m.verdict(finding.Rollout) != finding.Always {
			all.tier(priority).surge(m)
		}
	}
}

// surge starts a second pod of a DaemonSet on each of its nodes, once the cast is installed.
func (c *cast) surge(m *member) {
	with, t := c.joinedBy(m, false)
	t.demands[len(c.members)].Pod = revision(m.Workload, "next")
	for _, r := range with.decide(t) {
		with.report(finding.Rollout, r, func(f *Fault, s *story) {
			f.Message = fmt.Sprintf("the next rollout %s hang: on %d of %s the surge pod cannot start next to the old one%s",
				r.will(), r.want-r.fit, plural(r.want, "node"), s.because())
			f.Causes = slices.Insert(f.Causes, 0, m.strategyCause("maxSurge", "starts the new pod before the old one stops"))
		})
	}
}

// starveDaemons looks for a way in which replicas fill a node while a DaemonSet has no pod there: as it is added or
// updated. A DaemonSet that outranks them would preempt.
func (p *play) starveDaemons(casts []*cast) {
	if p.cluster.Assumed || !p.plays(finding.Rollout) {
		return
	}
	daemons := p.daemons()
	for _, daemon := range daemons {
		if daemon.failed || daemon.PriorityUnknown || len(daemon.nodes) == 0 {
			continue
		}
		board := p.bare.Clone()
		for _, other := range daemons {
			if other != daemon {
				board = board.WithDaemon(other.pod, other.nodes)
			}
		}
		if _, crowded := board.Crowded(daemon.pod); !crowded {
			p.starve(daemon, board, casts)
		}
	}
}

func (p *play) starve(daemon *member, board *placement.Snapshot, casts []*cast) {
	var piled []*member
	for _, c := range casts {
		if slices.ContainsFunc(c.members, func(m *member) bool {
			return m.failed || m.Pod.Priority < daemon.Pod.Priority && !daemon.NeverPreempts
		}) {
			continue
		}
		counts := c.counts((*member).most)
		model := p.compile(board, c.demands(counts), placement.Options{})
		layout := model.Lay(model.Sample(model.Start(), c.fill(counts, false), placement.MostAllocated, p.budget()), false)
		board.Occupy(layout)
		piled = append(piled, c.members...)
		if node, crowded := board.Crowded(daemon.pod); crowded {
			slices.Reverse(piled)
			f := daemon.fault(fault.DaemonSetStarved, finding.Rollout, finding.Note,
				fmt.Sprintf("replicas of %s can fill a node, such as %s, so that its pod cannot be added or updated there", names(piled), node.Name),
				daemon.Field("does not outrank them", "priorityClassName"))
			f.Details = []string{"give it a higher priority, such as priorityClassName: system-node-critical, and it will preempt them"}
			daemon.advice = append(daemon.advice, *f)
			return
		}
	}
}
