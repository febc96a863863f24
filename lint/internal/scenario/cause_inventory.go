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
func (s *story) inventoryCauses() []fault.Cause {
	var causes []fault.Cause
	for _, limit := range s.limits() {
		at := limit.Pool.MaxAt
		if limit.Resource != "" {
			at = limit.Pool.LimitsAt[limit.Resource]
		}
		causes = append(causes, fault.Cause{At: at, Label: "stops the pool's growth"})
	}
	if refusals := s.refusals(); len(causes) == 0 && len(refusals) > 0 {
		causes = s.closestPoolCauses(refusals[0])
	}
	return slices.DeleteFunc(causes, func(c fault.Cause) bool { return c.At.File == "" })
}

// closestPoolCauses returns the pool of the nodes that give a refusal, if it has a part in that.
func (s *story) closestPoolCauses(r placement.NodesRefusing) []fault.Cause {
	pool := r.Example.Pool
	if pool == nil {
		return nil
	}
	nodes := 0
	for _, node := range s.cast.cluster.Nodes {
		if node.Pool == pool {
			nodes++
		}
	}
	switch r.Reason {
	case placement.UntoleratedTaint:
		return s.poolCauses(pool, pool.At, "has the taint")
	case placement.MissingLabel:
		return s.poolCauses(pool, pool.At, "lacks the label")
	case placement.Insufficient:
		return s.poolCauses(pool, pool.CountAt, "has "+plural(nodes, "node")+", with too little room")
	case placement.PortTaken, placement.MaxSkewExceeded, placement.AntiAffinityMismatch, placement.ExistingAntiAffinity:
		if !s.pending.placedFirst() { // a DaemonSet wants a pod on each node, however many there are
			return s.poolCauses(pool, pool.CountAt, "has "+plural(nodes, "node"))
		}
	}
	return nil
}

// poolCauses returns a field of a pool, or the pool if the inventory does not state that field.
func (s *story) poolCauses(pool *cluster.Pool, at manifest.Span, label string) []fault.Cause {
	if at = cmp.Or(at, pool.At); at.File == "" || s.cast.cluster.Assumed {
		return nil
	}
	return []fault.Cause{{At: at, Label: fmt.Sprintf("pool %q %s", pool.Name, label)}}
}
