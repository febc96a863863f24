package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/placement"
	"github.com/speclint/speclint/render/manifest"
)

// inventoryCauses returns the limits that stopped an autoscaler, or else the pool whose nodes came closest.
func (ce *counterexample) inventoryCauses() []fault.Cause {
	var causes []fault.Cause
	for _, limit := range ce.limits() {
		at := limit.Pool.MaxAt
		if limit.Resource != "" {
			at = limit.Pool.LimitsAt[limit.Resource]
		}
		causes = append(causes, fault.Cause{At: at, Label: "stops the pool's growth"})
	}
	if refusals := ce.refusals(); len(causes) == 0 && len(refusals) > 0 {
		causes = ce.closestPoolCauses(refusals[0])
	}
	return slices.DeleteFunc(causes, func(c fault.Cause) bool { return c.At.File == "" })
}

// closestPoolCauses returns the pool of the nodes that give a refusal, if a change to the pool could help.
func (ce *counterexample) closestPoolCauses(r placement.NodesRefusing) []fault.Cause {
	pool := r.Example.Pool
	if pool == nil {
		return nil
	}
	nodes := 0
	for _, node := range ce.group.sim.cluster.Nodes {
		if node.Pool == pool {
			nodes++
		}
	}
	switch r.Reason {
	case placement.UntoleratedTaint:
		return ce.poolCauses(pool, pool.At, "has the taint")
	case placement.MissingLabel:
		return ce.poolCauses(pool, pool.At, "lacks the label")
	case placement.Insufficient:
		return ce.poolCauses(pool, pool.CountAt, "has "+plural(nodes, "node")+", with too little room")
	case placement.PortTaken, placement.MaxSkewExceeded, placement.AntiAffinityMismatch, placement.ExistingAntiAffinity:
		if !ce.pending.placedFirst() { // a DaemonSet wants a pod on each node, however many there are
			return ce.poolCauses(pool, pool.CountAt, "has "+plural(nodes, "node"))
		}
	}
	return nil
}

// poolCauses returns a field of a pool, or the pool if the inventory does not state that field.
func (ce *counterexample) poolCauses(pool *cluster.Pool, at manifest.Span, label string) []fault.Cause {
	at = cmp.Or(at, pool.At)
	if at.File == "" || ce.group.sim.cluster.Assumed {
		return nil
	}
	return []fault.Cause{{At: at, Label: fmt.Sprintf("pool %q %s", pool.Name, label)}}
}
