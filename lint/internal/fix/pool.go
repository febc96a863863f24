package fix

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/resize"
)

const (
	clusterTopic = "cluster"
	// mostPools bounds the pools, and the sets of taints, on which a remedy is tried.
	mostPools = 3
)

// clusterRemedies change the inventory. The assumed cluster has none: it grows as it is.
func (p *problem) clusterRemedies() []remedy {
	if p.current.cluster == nil {
		return nil
	}
	remedies, pools := p.uncordonRemedies(), p.poolsInReach()
	// The likelier remedy is tried on every pool before the next is tried on any.
	for _, remediesFor := range []func(*cluster.Pool) []remedy{p.countRemedies, p.roomRemedies, p.zoneRemedies} {
		for _, pool := range pools {
			remedies = append(remedies, remediesFor(pool)...)
		}
	}
	return remedies
}

// poolsInReach returns the first few pools that the pod may run in. Those in which a new node would land in the
// emptiest zone come first.
func (p *problem) poolsInReach() []*cluster.Pool {
	inZone := map[string]int{}
	for _, node := range p.current.cluster.Nodes {
		if p.fault.Workload.Pod.MayUse(node.Shape) {
			inZone[node.Labels[corev1.LabelTopologyZone]]++
		}
	}
	var pools []*cluster.Pool
	crowding := map[*cluster.Pool]int{}
	for _, pool := range p.current.cluster.For([]*cluster.Pod{p.fault.Workload.Pod}).Pools {
		if i := slices.IndexFunc(pool.Offers, func(offer cluster.Offer) bool { return p.fault.Workload.Pod.MayUse(offer.Shape) }); i >= 0 {
			pools, crowding[pool] = append(pools, pool), inZone[pool.Offers[i].Labels[corev1.LabelTopologyZone]]
		}
	}
	slices.SortStableFunc(pools, func(a, b *cluster.Pool) int { return crowding[a] - crowding[b] })
	return pools[:min(len(pools), mostPools)]
}

func (p *problem) uncordonRemedies() []remedy {
	var names []string
	for _, node := range p.current.cluster.Nodes {
		if node.Cordoned {
			names = append(names, node.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	uncordon := changeCluster(func(c *cluster.Cluster) *cluster.Cluster {
		changed := *c
		changed.Nodes = slices.Clone(c.Nodes)
		for i, node := range c.Nodes {
			changed.Nodes[i].Cordoned = false
			changed.Nodes[i].Taints = slices.DeleteFunc(slices.Clone(node.Taints), func(t corev1.Taint) bool {
				return t.Key == corev1.TaintNodeUnschedulable
			})
		}
		return &changed
	})
	if len(names) > mostPools {
		names = []string{fmt.Sprintf("the %d nodes that are cordoned", len(names))}
	}
	return []remedy{propose(grows, uncordon, "uncordon %s", strings.Join(names, " and ")).remedy("cordon")}
}

// mostNewNodes is a node for each pod and a spare, in each of the pool's zones, as the pods may be held to one.
func (p *problem) mostNewNodes(pool *cluster.Pool) int {
	return (p.wanted() + 1) * max(1, len(resize.Zones(pool)))
}

func (p *problem) countRemedies(pool *cluster.Pool) []remedy {
	if pool.Autoscaler != cluster.NoAutoscaler {
		return nil
	}
	now := resize.Size(p.current.cluster, pool.Name)
	return []remedy{sizedRemedy(clusterTopic, grows, now+1, now+p.mostNewNodes(pool), func(n int) candidate {
		grow := changeCluster(func(c *cluster.Cluster) *cluster.Cluster { return resize.Count(c, pool.Name, n) })
		return propose(grows, grow, "grow pool %q from %d to %d nodes", pool.Name, now, n).sized(n)
	})}
}

// roomRemedies give the pool larger nodes.
func (p *problem) roomRemedies(pool *cluster.Pool) []remedy {
	if pool.Catalog != nil {
		return nil
	}
	var remedies []remedy
	requests := p.fault.Workload.Pod.Requests
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		now := pool.Offers[0].Allocatable[name]
		most := now + requests[name]*int64(p.wanted()+1)
		if now >= cluster.Unlimited || requests[name] == 0 {
			continue
		}
		step := resize.Step(name, max(now, requests[name]))
		enlarge := func(amount int64) edit {
			return p.reshape(pool, func(shape cluster.Shape) cluster.Shape { return resize.WithRoom(shape, name, amount) })
		}
		remedies = append(remedies, onlyIf(enlarge(most+step),
			sizedRemedy(clusterTopic, grows, int(now/step)+1, int(most/step)+1, func(n int) candidate {
				room := amountChangeOf(name, now, int64(n)*step)
				return propose(grows, enlarge(int64(n)*step),
					"give pool %q larger nodes, raising allocatable %s %s", pool.Name, name, room).sized(room.to)
			})))
	}
	return remedies
}

// zoneRemedies take the pool to one more zone.
func (p *problem) zoneRemedies(pool *cluster.Pool) []remedy {
	zones := resize.Zones(pool)
	zonal := p.fault.Rule == fault.SingleZone || p.fault.Scenario == finding.ZoneLoss ||
		slices.Contains(p.fault.Workload.Pod.TopologyKeys(), corev1.LabelTopologyZone)
	if len(zones) == 0 || !zonal || p.fault.Rule == fault.SingleNode {
		return nil
	}
	const unnamed = "another-zone"
	zone := unnamed
	for _, other := range slices.Backward(slices.Sorted(maps.Keys(p.nodeLabels()[corev1.LabelTopologyZone]))) {
		if !slices.Contains(zones, other) {
			zone = other
		}
	}
	extend := func(nodes int) edit {
		return changeCluster(func(c *cluster.Cluster) *cluster.Cluster {
			return resize.Count(resize.Offer(c, pool.Name, corev1.LabelTopologyZone, zone), pool.Name, resize.Size(c, pool.Name)+nodes)
		})
	}
	where := strings.Replace(zone, unnamed, "another zone", 1)
	if pool.Autoscaler == cluster.Karpenter {
		return []remedy{propose(grows, extend(0), "let pool %q use %s too", pool.Name, where).remedy(clusterTopic)}
	}
	now := resize.Size(p.current.cluster, pool.Name)
	return []remedy{sizedRemedy(clusterTopic, grows, 1, p.wanted()+1, func(n int) candidate {
		return propose(grows, extend(n),
			"extend pool %q to %s, growing it from %d to %d nodes", pool.Name, where, now, now+n).sized(now + n)
	})}
}

func (p *problem) reshape(pool *cluster.Pool, reshape func(cluster.Shape) cluster.Shape) edit {
	return changeCluster(func(c *cluster.Cluster) *cluster.Cluster { return resize.Reshape(c, pool.Name, reshape) })
}

// shapes yields the shape of each node, and of each that an autoscaler could add, with the labels that the pod reads.
func (p *problem) shapes() iter.Seq[cluster.Shape] {
	if p.clusterAsSeen == nil {
		p.clusterAsSeen = p.current.run.Cluster.For([]*cluster.Pod{p.fault.Workload.Pod})
	}
	c := p.clusterAsSeen
	return func(yield func(cluster.Shape) bool) {
		for _, node := range c.Nodes {
			if !yield(node.Shape) {
				return
			}
		}
		for _, pool := range c.Pools {
			for _, offer := range pool.Offers {
				if pool.Autoscaler != cluster.NoAutoscaler && !yield(offer.Shape) {
					return
				}
			}
		}
	}
}
