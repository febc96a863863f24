package scenario

import (
	"cmp"
	"slices"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/placement"
)

// A joint group succeeds if any one trace does. For many workloads, that trace is looked for by greedy packing, which takes
// time in proportion to the pods. If every packing fails, a Shortage may prove that all must. Otherwise the failure is possible.

// Up to searchedWorkloads and searchedPods, a joint group is searched and not packed. Up to exactPods, it is still searched
// when the packings fail, since the search may then be complete.
const searchedWorkloads, searchedPods, exactPods = 8, 150, 64

// strategies are the ways to pack, in the order in which they are tried.
var strategies = [...]placement.Strategy{{Tight: true}, {}, {Tight: true, SmallNodes: true}, {SmallNodes: true}}

// A packedInstall is the install of a joint group by one strategy.
type packedInstall struct {
	packing *placement.Packing
	parts   []*placement.Part
	// pods has the pod of each workload that was installed.
	pods []*placement.Pod
	// group, running and strategy say what was installed, and how.
	group    *group
	running  []int
	strategy int
}

// A packer decides one query of a joint group.
type packer struct {
	group *group
	query *query
	limit *placement.StepLimit
	// targetsOf has the query's targets, by pod type.
	targetsOf map[int]target
	// closest is the failure that lacks the fewest pods, and missing is how many.
	closest *decision
	missing int
	// shortage proves that every trace fails. soughtShortage says that it has been looked for.
	shortage       *placement.Shortage
	soughtShortage bool
}

// decideByPacking returns what a joint group's search would, and false if that search should be run after all.
func (g *group) decideByPacking(q *query) ([]decision, bool) {
	pods := 0
	for _, d := range q.demands {
		pods += d.Most
	}
	method := g.sim.options.method
	if method == searchOnly || method == cheapestFirst && len(g.workloads) <= searchedWorkloads && pods <= searchedPods {
		return nil, false
	}
	p := &packer{group: g, query: q, limit: g.sim.stepLimit(), targetsOf: map[int]target{}}
	for _, t := range q.targets {
		p.targetsOf[t.podType] = t
	}
	for i, strategy := range strategies {
		if strategy.SmallNodes && !g.snapshot.HasNodePools() || g.sim.ctx.Err() != nil {
			break
		}
		if p.succeeds(i) {
			return nil, true
		}
		if p.shortage != nil {
			break
		}
	}
	switch {
	case p.closest == nil: // no install was found, which has its own finding
		return nil, true
	case p.shortage != nil:
		p.closest.verdict, p.closest.shortage = finding.Always, p.shortage
	case pods <= exactPods && method == cheapestFirst:
		return nil, false
	}
	return []decision{*p.closest}, true
}

// succeeds reports whether the query does with one of the strategies.
func (p *packer) succeeds(strategy int) bool {
	g, q := p.group, p.query
	if q.scenario == finding.Scale {
		// Each part scales out right after its install. That loses no packing, and the most restricted parts get their room first.
		install := g.packInstall(strategy, q.demands, p.limit, func(part *placement.Part) {
			if p.installed(part) {
				part.Run(q.transitions, p.limit)
			}
		})
		return p.started(install.parts) && p.judge(slices.DeleteFunc(install.parts,
			func(part *placement.Part) bool { return !p.installed(part) }))
	}
	install := cmp.Or(g.before, g).packedInstall(strategy, p.limit)
	if q.installed == nil {
		return p.judge(install.parts)
	}
	defer install.packing.Rollback(install.packing.Mark())
	parts, changed := p.partsFor(install)
	if !p.started(parts) {
		return false
	}
	if q.outage == placement.Ready {
		return p.judge(p.run(changed))
	}
	parts = slices.DeleteFunc(parts, func(part *placement.Part) bool { return !p.installed(part) })
	partsOn := install.packing.PartsOn(parts)
	for _, nodes := range install.packing.Outages(q.outage) {
		affected := affectedParts(parts, partsOn, nodes)
		mark := install.packing.Mark()
		install.packing.Disrupt(nodes, q.outage)
		if !p.judge(p.run(affected)) {
			return false
		}
		install.packing.Rollback(mark)
	}
	return true
}

// affectedParts returns the parts that have a pod on one of some nodes, in their order.
func affectedParts(parts []*placement.Part, partsOn [][]int, nodes []int) []*placement.Part {
	var indices []int
	for _, n := range nodes {
		indices = append(indices, partsOn[n]...)
	}
	slices.Sort(indices)
	var affected []*placement.Part
	for _, i := range slices.Compact(indices) {
		affected = append(affected, parts[i])
	}
	return affected
}

// packedInstall returns the group's install by a strategy. The scenarios, and the tiers of priority, often have the same one.
func (g *group) packedInstall(strategy int, limit *placement.StepLimit) *packedInstall {
	running := g.running()
	for _, known := range g.sim.installs {
		if known.strategy == strategy && known.group.snapshot == g.snapshot && slices.Equal(known.group.workloads, g.workloads) &&
			slices.Equal(known.running, running) && slices.EqualFunc(known.group.parts, g.parts, slices.Equal) {
			return known
		}
	}
	install := g.packInstall(strategy, g.demands(running), limit, func(*placement.Part) {})
	install.group, install.running, install.strategy = new(*g), running, strategy
	g.sim.installs = append(g.sim.installs, install)
	return install
}

// packInstall installs one part after another, and calls then after each. The most restricted parts go first. The group
// already has the largest pods first.
func (g *group) packInstall(strategy int, demands []placement.Demand, limit *placement.StepLimit,
	then func(*placement.Part)) *packedInstall {
	install := &packedInstall{packing: g.snapshot.NewPacking(strategies[strategy]), pods: podsOf(g.workloads)}
	for _, types := range g.parts {
		if len(types) > 0 {
			part := install.packing.NewPart(demands, types)
			g.sim.steps.Add(int64(part.Cost()))
			install.parts = append(install.parts, part)
		}
	}
	slices.SortStableFunc(install.parts, func(a, b *placement.Part) int { return cmp.Compare(a.Freedom(), b.Freedom()) })
	fill := g.fill(g.running(), false)
	for _, part := range install.parts {
		part.Run(fill, limit)
		then(part)
		install.packing.Commit()
	}
	return install
}

// partsFor returns the parts of an install for the query. Where the query has other pod types than the install, such as a
// new revision or a hook, the parts that those relate to are installed again as one. changed has just that part.
func (p *packer) partsFor(install *packedInstall) (all, changed []*placement.Part) {
	g, q := p.group, p.query
	var types []int
	for k, d := range q.demands {
		if k >= len(install.pods) || d.Pod != install.pods[k] || q.installed[k] != g.workloads[k].running {
			types = append(types, k)
		}
	}
	if len(types) == 0 {
		return slices.Clone(install.parts), nil
	}
	related := func(k int) bool {
		return slices.ContainsFunc(types, func(j int) bool {
			if owner := q.demands[j].Owner; owner != j {
				return owner == k // a new revision relates to the same pods as its owner, and those are in the owner's part
			}
			return j == k || g.snapshot.Linked(q.demands[j].Pod, q.demands[k].Pod)
		})
	}
	merged := slices.Clone(types)
	for _, part := range install.parts {
		if slices.ContainsFunc(part.Types, related) {
			part.Release()
			merged = append(merged, part.Types...)
		} else {
			all = append(all, part)
		}
	}
	slices.Sort(merged)
	part := install.packing.NewPart(q.demands, slices.Compact(merged))
	g.sim.steps.Add(int64(part.Cost()))
	part.Run(g.fill(q.installed, false), p.limit)
	if p.installed(part) {
		changed = append(changed, part)
	}
	return append(all, part), changed
}

// installed reports whether a part has the pods that the query starts from.
func (p *packer) installed(part *placement.Part) bool {
	for i, k := range part.Types {
		if k < len(p.query.installed) && part.Count(i) < p.query.installed[k] && !p.query.partial {
			return false
		}
	}
	return true
}

// started reports whether the query can start from an install. A part may lack pods if its own install can fail.
func (p *packer) started(parts []*placement.Part) bool {
	return !slices.ContainsFunc(parts, func(part *placement.Part) bool {
		return !p.installed(part) && !slices.ContainsFunc(part.Types, func(k int) bool {
			return k < len(p.group.workloads) && p.group.workloads[k].verdict(finding.Install) != finding.Holds
		})
	})
}

func (p *packer) run(parts []*placement.Part) []*placement.Part {
	for _, part := range parts {
		part.Run(p.query.transitions, p.limit)
	}
	return parts
}

// judge reports whether some parts have met their targets, and keeps the failure if it is the closest so far. A workload
// that can fail alone has its own finding, and counts only if there is a Shortage.
func (p *packer) judge(parts []*placement.Part) bool {
	var (
		blamed     *decision
		blamedPart *placement.Part
		missing    int
	)
	for _, part := range parts {
		for i, k := range part.Types {
			t, ok := p.targetsOf[k]
			if !ok {
				continue
			}
			fit := p.query.fit(nil, part.End(), target{t.workload, i, t.want})
			if fit >= t.want || p.group.workloads[t.workload].verdict(p.query.scenario) != finding.Holds && !p.hasShortage() {
				continue
			}
			missing += t.want - fit
			if blamed == nil || p.blames(t, blamed.target) {
				blamed, blamedPart = &decision{target: t, verdict: finding.Possible, fit: fit, jointly: true, podTypes: part.Types}, part
			}
		}
	}
	if blamed != nil {
		p.hasShortage()
	}
	if blamed != nil && (p.closest == nil || missing < p.missing) {
		blamed.model, blamed.end = blamedPart.Replay()
		p.closest, p.missing = blamed, missing
	}
	return blamed == nil
}

// blames reports whether target a should get the finding rather than b: it has a part in the shortage, or a lower priority.
// Failing that, the later workload does.
func (p *packer) blames(a, b target) bool {
	if p.hasShortage() {
		if inA, inB := slices.Contains(p.shortage.PodTypes, a.workload), slices.Contains(p.shortage.PodTypes, b.workload); inA != inB {
			return inA
		}
	}
	return cmp.Or(cmp.Compare(p.group.workloads[a.workload].Pod.Priority, p.group.workloads[b.workload].Pod.Priority),
		b.workload-a.workload) < 0
}

func (p *packer) hasShortage() bool {
	if !p.soughtShortage && p.query.shortage != nil {
		p.soughtShortage = true
		if shortage, ok := p.query.shortage(); ok {
			p.shortage = &shortage
		}
	}
	return p.shortage != nil
}
