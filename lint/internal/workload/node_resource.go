package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/resize"
	"github.com/speclint/speclint/render/manifest"
)

// addNodeResource gives the set's cluster one more resource. onNode returns what a node has. onOffer returns what a node
// that is yet to be added has, given the least that its pool's nodes have, if it has any.
func (b *builder) addNodeResource(
	name corev1.ResourceName,
	onNode func(*cluster.Node) int64,
	onOffer func(pool *cluster.Pool, offer cluster.Shape, least int64, known bool) int64,
) {
	c := *cmp.Or(b.set.Cluster, b.cluster)
	c.Nodes, c.Pools = slices.Clone(c.Nodes), slices.Clone(c.Pools)
	with := func(shape cluster.Shape, amount int64) cluster.Shape { return resize.WithRoom(shape, name, amount) }
	least := map[*cluster.Pool]int64{}
	for i := range c.Nodes {
		node := &c.Nodes[i]
		amount := onNode(node)
		if earlier, seen := least[node.Pool]; !seen || amount < earlier {
			least[node.Pool] = amount
		}
		node.Shape = with(node.Shape, amount)
	}
	copies := map[*cluster.Pool]*cluster.Pool{}
	for i, pool := range c.Pools {
		amount, known := least[pool]
		reshaped := func(offers []cluster.Offer) []cluster.Offer {
			offers = slices.Clone(offers)
			for j, offer := range offers {
				offers[j].Shape = with(offer.Shape, onOffer(pool, offer.Shape, amount, known))
			}
			return offers
		}
		changed := *pool
		changed.Offers = reshaped(pool.Offers)
		if pool.Catalog != nil {
			changed.Catalog = new(*pool.Catalog)
			changed.Catalog.Types = reshaped(pool.Catalog.Types)
		}
		c.Pools[i], copies[pool] = &changed, &changed
	}
	for i := range c.Nodes {
		c.Nodes[i].Pool = copies[c.Nodes[i].Pool]
	}
	b.set.Cluster = &c
}

// request makes each pod ask for more of a resource that no container states. A shortage of it is blamed on cause.
func (d *pendingWorkload) request(name corev1.ResourceName, amount int64, cause fault.Cause) {
	d.Pod.Requests.Add(cluster.Resources{name: amount})
	for _, holder := range []manifest.Path{nil, {"containers", "0"}} {
		d.origins = append(d.origins, fieldOrigin{from: holder.Field("resources", "requests", string(name)), to: cause, whole: true})
	}
}
