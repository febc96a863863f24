package fix

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/resize"
)

// A poolLimit is a pool's max or, if resource is set, one of a NodePool's limits. It is raised in steps of a round
// size, and by at most last steps.
type poolLimit struct {
	resource  corev1.ResourceName
	now, step int64
	last      int
}

func (b poolLimit) at(steps int) int64 {
	if steps == 0 {
		return b.now
	}
	return (b.now/b.step + int64(steps)) * b.step
}

func (p *problem) limitsOf(pool *cluster.Pool) []poolLimit {
	nodes := p.mostNewNodes(pool)
	var bounds []poolLimit
	if pool.Max > 0 {
		bounds = append(bounds, poolLimit{now: int64(pool.Max), step: 1, last: nodes})
	}
	for _, name := range slices.Sorted(maps.Keys(pool.Limits)) {
		// Nodes come in whole CPUs and gibibytes.
		step, largest := resize.Step(name, cluster.Unlimited), int64(0)
		for _, offer := range pool.Offers {
			largest = max(largest, offer.Capacity[name])
		}
		bounds = append(bounds, poolLimit{resource: name, now: pool.Limits[name], step: step, last: nodes * int(largest/step+1)})
	}
	return bounds
}

// limitRemedies let an autoscaler grow the pools whose bounds stopped it. That is what an autoscaled pool is for, so
// they rank with those that keep the intent.
func (p *problem) limitRemedies() []remedy {
	var remedies []remedy
	seen := map[string]bool{}
	for _, limit := range p.fault.Limits {
		if p.current.cluster != nil && !seen[limit.Pool.Name] && len(seen) < mostPools {
			seen[limit.Pool.Name], remedies = true, append(remedies, raiseLimitsRemedy(limit.Pool, p.limitsOf(limit.Pool)))
		}
	}
	return remedies
}

// raiseLimitsRemedy lifts all of a pool's bounds, since to raise one may only be to meet the next, and then brings each down as far
// as it will go.
func raiseLimitsRemedy(pool *cluster.Pool, bounds []poolLimit) remedy {
	return remedy{topic: clusterTopic, rank: keeps, candidates: func(p *problem) iter.Seq[candidate] {
		return func(yield func(candidate) bool) {
			// The least that clears the fault may leave no room for a surge pod, which is the next thing to go wrong.
			for _, enough := range []func(edit) bool{p.clears, p.isCleanAfter} {
				steps, ok := leastSteps(bounds, func(steps []int) bool { return enough(raise(pool, bounds, steps).edit) })
				if !ok || !yield(raise(pool, bounds, steps)) {
					return
				}
			}
		}
	}}
}

func leastSteps(bounds []poolLimit, enough func(steps []int) bool) ([]int, bool) {
	steps := make([]int, len(bounds))
	for i, b := range bounds {
		steps[i] = b.last
	}
	if !enough(steps) {
		return nil, false
	}
	for i, b := range bounds {
		least, ok := resize.Least(0, b.last, func(n int) bool {
			steps[i] = n
			return enough(steps)
		})
		if !ok {
			return nil, false
		}
		steps[i] = least
	}
	return steps, true
}

func raise(pool *cluster.Pool, bounds []poolLimit, steps []int) candidate {
	most, limits := pool.Max, maps.Clone(pool.Limits)
	var raised []limitChange
	for i, b := range bounds {
		switch value := b.at(steps[i]); {
		case steps[i] == 0:
		case b.resource == "":
			most, raised = int(value), append(raised, limitChange{"max", amountChange{fmt.Sprint(b.now), fmt.Sprint(value)}})
		default:
			limits[b.resource] = value
			raised = append(raised, limitChange{"limits." + string(b.resource), amountChangeOf(b.resource, b.now, value)})
		}
	}
	return proposeLimitChanges(keeps, raised, fmt.Sprintf("pool %q", pool.Name), changeCluster(func(c *cluster.Cluster) *cluster.Cluster {
		return resize.Change(c, pool.Name, func(pool *cluster.Pool) { pool.Max, pool.Limits = most, limits })
	}))
}

// A limitChange describes, for a fix's text, an increase of a pool's or a quota's limit.
type limitChange struct {
	name string
	amountChange
}

func proposeLimitChanges(r rank, raised []limitChange, owner string, e edit) candidate {
	var texts, sizes []string
	for _, one := range raised {
		texts, sizes = append(texts, one.name+" "+one.String()), append(sizes, one.to)
	}
	return propose(r, e, "raise %s in %s", strings.Join(texts, " and "), owner).sized(strings.Join(sizes, " and "))
}
