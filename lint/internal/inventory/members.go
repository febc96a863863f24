package inventory

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// poolName returns the name of the pool that a node's labels say it is in, or "".
func poolName(labels map[string]string) string {
	return cmp.Or(labels[cluster.NodePoolLabel], labels[cluster.ManagedNodeGroupLabel], labels[cluster.EksctlNodeGroupLabel],
		labels["cloud.google.com/gke-nodepool"],
		labels["kubernetes.azure.com/agentpool"], labels["agentpool"], labels["kops.k8s.io/instancegroup"],
		labels["doks.digitalocean.com/node-pool"])
}

// poolsByName holds pools, and refuses a second pool of one name.
type poolsByName map[string]*cluster.Pool

func (d poolsByName) add(pool *cluster.Pool) error {
	if earlier, ok := d[pool.Name]; ok {
		return source.ErrorAt(pool.At, "there is another pool named %q, at %s", pool.Name, source.Where(earlier.At))
	}
	d[pool.Name] = pool
	return nil
}

// addNodes makes the cluster's pools and nodes, and settles which node is in which pool.
func (b *builder) addNodes() error {
	pools, err := b.addPools()
	if err != nil {
		return err
	}
	filled := map[*cluster.Pool]bool{}
	for i := range b.dumped {
		node := &b.dumped[i].Node
		node.Pool = pools[poolName(node.Labels)]
		b.dropTransientTaints(node)
		filled[node.Pool] = true
	}
	owners := make([]*cluster.Pool, len(b.declared))
	for i, p := range b.declared {
		if owners[i], err = p.owner(pools); err != nil {
			return err
		}
		filled[owners[i]] = filled[owners[i]] || owners[i] != p.pool
	}
	for i, p := range b.declared {
		if !p.nodeGroup || !filled[p.pool] {
			if err := b.addDeclaredNodes(p, owners[i]); err != nil {
				return err
			}
		}
	}
	for _, node := range b.dumped {
		b.Nodes = append(b.Nodes, node.Node)
	}
	return b.checkNodeNames()
}

// addPools adds the pools that stand on their own. An Inventory's pool does not if its labels name a NodePool or a node
// group: that is a folded dump beside the file that manages its nodes.
func (b *builder) addPools() (poolsByName, error) {
	managed, own := poolsByName{}, poolsByName{}
	var errs []error
	for _, np := range b.nodePools {
		errs = append(errs, managed.add(np.Pool))
	}
	for _, p := range b.declared {
		p.pool.Offers, p.pool.Selectors = p.Offers(), p.FargateSelectors
		if p.Max != nil && *p.Max > 0 {
			p.pool.Autoscaler, p.pool.Max = cluster.ClusterAutoscaler, *p.Max
		}
		if p.nodeGroup {
			errs = append(errs, managed.add(p.pool))
		}
	}
	for _, p := range b.declared {
		if name := poolName(p.Labels); !p.nodeGroup && p.PartOf == "" && p.Max == nil && managed[name] != nil {
			p.PartOf = name
		}
		if !p.nodeGroup {
			errs = append(errs, own.add(p.pool))
		}
	}
	for _, p := range b.declared {
		if p.PartOf == "" {
			b.Pools = append(b.Pools, p.pool)
			if !p.nodeGroup {
				errs = append(errs, managed.add(p.pool))
			}
		}
	}
	for _, np := range b.nodePools {
		b.Pools = append(b.Pools, np.Pool)
	}
	return managed, cmp.Or(errs...)
}

// owner returns the pool that p's nodes are in.
func (p *declaredPool) owner(pools poolsByName) (*cluster.Pool, error) {
	if p.PartOf == "" {
		return p.pool, nil
	}
	if pool, ok := pools[p.PartOf]; ok {
		return pool, nil
	}
	return nil, source.ErrorAt(p.pool.At, "pool %q is part of %q, but no pool of that name stands on its own%s", p.Name, p.PartOf,
		didYouMean(p.PartOf, pools))
}

func didYouMean[V any](name string, known map[string]V) string {
	names := make([]string, 0, len(known))
	for other := range known {
		names = append(names, other)
	}
	if nearest, ok := suggest.Nearest(name, names); ok {
		return `; did you mean "` + nearest + `"?`
	}
	return ""
}

func (b *builder) addDeclaredNodes(p *declaredPool, owner *cluster.Pool) error {
	if err := source.CheckNodeCount(len(b.Nodes)+len(b.dumped)+min(p.Size(), b.maxNodes+1), b.maxNodes, p.pool.CountAt); err != nil {
		return err
	}
	if guess, ok := p.Guess(); ok {
		guess.Pool = owner.Name
		b.Guesses = append(b.Guesses, guess)
	}
	p.nodes = p.Names
	if len(p.nodes) == 0 {
		p.nodes = cluster.NodeNames(p.Name, p.Size())
	}
	for i, zone := range format.AssignZones(p.Size(), len(p.pool.Offers), p.ZoneCounts) {
		node := cluster.NewNode(p.nodes[i], owner, p.pool.Offers[zone])
		node.At = p.pool.At
		if hostname, ok := p.Labels[corev1.LabelHostname]; ok {
			node.Labels[corev1.LabelHostname] = hostname
		}
		if p.Cordoned {
			cordon(&node)
		}
		b.Nodes = append(b.Nodes, node)
	}
	return nil
}

func (b *builder) checkNodeNames() error {
	first := make(map[string]int, len(b.Nodes))
	for i, node := range b.Nodes {
		if earlier, ok := first[node.Name]; ok {
			return source.ErrorAt(node.At, "there is another node named %q, from %s", node.Name, source.Where(b.Nodes[earlier].At))
		}
		first[node.Name] = i
	}
	return nil
}

// poolLooseNodes makes a pool of each set of like nodes that belong to none, so that a larger one can be tried.
func (b *builder) poolLooseNodes() {
	var loose []*cluster.Node
	for i := range b.Nodes {
		if b.Nodes[i].Pool == nil {
			loose = append(loose, &b.Nodes[i])
		}
	}
	if len(loose) == 0 {
		return
	}
	names, like := cluster.NewPoolNames(b.Pools), cluster.NewNodeEquivalence(b.Cluster)
	for _, nodes := range cluster.GroupBy(loose, func(node *cluster.Node) string { return like.KeyInAnyZone(node.Shape) }) {
		first := nodes[0]
		pool := &cluster.Pool{Name: names.Fresh(nameFor(first.Labels)), Offers: like.Offers(nodes), At: first.At, CountAt: first.At,
			MaxAt: first.At}
		for _, node := range nodes {
			node.Pool = pool
		}
		b.Pools = append(b.Pools, pool)
	}
}

// nameFor returns the most telling name that the labels give for a pool.
func nameFor(labels map[string]string) string {
	var roles []string
	for key := range labels {
		if role, ok := strings.CutPrefix(key, "node-role.kubernetes.io/"); ok {
			roles = append(roles, role)
		}
	}
	slices.Sort(roles)
	return cmp.Or(poolName(labels), cmp.Or(roles...), labels[cluster.ComputeTypeLabel], labels[corev1.LabelInstanceTypeStable], "nodes")
}

// countUsed sums the capacity that each pool's limits count.
func (b *builder) countUsed() {
	for _, node := range b.Nodes {
		for name := range node.Pool.Limits {
			node.Pool.Used[name] += node.Capacity[name]
		}
	}
}

// A declaredPool is a pool of an Inventory, or a node group of eksctl.
type declaredPool struct {
	format.Pool
	pool *cluster.Pool
	// nodeGroup marks one of eksctl's. Its count is only what the group started with, so a dump's nodes replace it.
	nodeGroup bool
	// nodes has the names of the nodes that it declares.
	nodes []string
}
