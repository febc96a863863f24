package rego

import (
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// A clusterDocument is what rules see of one cluster.
type clusterDocument struct {
	of *cluster.Cluster
	// public is data.speclint.cluster. internal is what only the built-in rules may rely on.
	public, internal Tree
}

// describe keeps the last cluster's document, since units share a cluster.
func (l *Language) describe(c *cluster.Cluster) *clusterDocument {
	switch {
	case c == nil:
		return describeCluster(&cluster.Cluster{Assumed: true})
	case c.Assumed:
		// Its nodes are made to fit the pods, and say nothing that a rule could use.
		return describeCluster(&cluster.Cluster{Assumed: true, Kubernetes: c.Kubernetes})
	}
	last := l.lastCluster.Load()
	if last == nil || last.of != c {
		last = describeCluster(c)
		l.lastCluster.Store(last)
	}
	return last
}

func describeCluster(c *cluster.Cluster) *clusterDocument {
	public := Tree{
		"assumed":    constant(ast.Boolean(c.Assumed)),
		"schedulers": constant(stringsTerm(c.Schedulers).Value),
		"nodes":      Lazy(func() ast.Value { return nodesOf(c) }),
		"shapes":     Lazy(func() ast.Value { return shapesOf(c) }),
	}
	if c.Kubernetes != "" {
		public["kubernetes"] = constant(ast.String(c.Kubernetes))
	}
	limited := make([]string, len(c.LimitRanges))
	for i, limitRange := range c.LimitRanges {
		limited[i] = limitRange.Value.Namespace
	}
	return &clusterDocument{of: c, public: public, internal: Tree{
		"pod_labels":         Lazy(func() ast.Value { return podLabelsOf(c) }),
		"limited_namespaces": constant(stringsTerm(limited).Value),
	}}
}

func nodesOf(c *cluster.Cluster) ast.Value {
	nodes := make([]*ast.Term, len(c.Nodes))
	for i, node := range c.Nodes {
		nodes[i] = shapeTerm(node.Shape, node.Pool,
			Item("name", ast.StringTerm(node.Name)), Item("cordoned", ast.InternedTerm(node.Cordoned)))
	}
	return ast.NewArray(nodes...)
}

// shapesOf lists each shape of node that exists or that an autoscaler may add, with the number that exist. There are
// few, however large the cluster, but a NodePool has one for each size in each zone.
func shapesOf(c *cluster.Cluster) ast.Value {
	type identity struct {
		pool         *cluster.Pool
		labels, size string
	}
	type countedShape struct {
		fields [][2]*ast.Term
		count  int
	}
	var counted []*countedShape
	known, labelTerms, sizeTerms := map[identity]*countedShape{}, map[string][][2]*ast.Term{}, map[string][2]*ast.Term{}
	add := func(shape cluster.Shape, pool *cluster.Pool, count int) {
		id := identity{pool, labelKey(shape), shape.Allocatable.Key()}
		if labelTerms[id.labels] == nil {
			shape.Labels, shape.Unknown = maps.Clone(shape.Labels), append([]string{corev1.LabelHostname}, shape.Unknown...)
			delete(shape.Labels, corev1.LabelHostname)
			labelTerms[id.labels] = labelFields(shape)
		}
		if _, ok := sizeTerms[id.size]; !ok {
			sizeTerms[id.size] = allocatableField(shape)
		}
		if known[id] == nil {
			known[id] = &countedShape{fields: append(slices.Concat(poolField(pool), labelTerms[id.labels]), sizeTerms[id.size])}
			counted = append(counted, known[id])
		}
		known[id].count += count
	}
	for _, node := range c.Nodes {
		add(node.Shape, node.Pool, 1)
	}
	for _, pool := range c.Pools {
		if pool.Autoscaler != cluster.NoAutoscaler {
			for _, offer := range pool.Offers {
				add(offer.Shape, pool, 0)
			}
		}
	}
	shapes := make([]*ast.Term, len(counted))
	for i, s := range counted {
		shapes[i] = ast.ObjectTerm(append(s.fields, Item("count", ast.InternedTerm(s.count)))...)
	}
	return ast.NewArray(shapes...)
}

// labelKey returns a text that is the same for shapes with equal labelFields, apart from the hostname.
func labelKey(shape cluster.Shape) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(shape.Labels)) {
		if name != corev1.LabelHostname {
			parts = append(parts, name, shape.Labels[name])
		}
	}
	parts = append(append(append(parts, "\x01"), shape.Unknown...), "\x01")
	for _, taint := range shape.Taints {
		parts = append(parts, taint.Key, taint.Value, string(taint.Effect))
	}
	return strings.Join(parts, "\x00")
}

func shapeTerm(shape cluster.Shape, pool *cluster.Pool, fields ...[2]*ast.Term) *ast.Term {
	return ast.ObjectTerm(append(slices.Concat(fields, poolField(pool), labelFields(shape)), allocatableField(shape))...)
}

// poolField is empty for a node that is in no pool.
func poolField(pool *cluster.Pool) [][2]*ast.Term {
	if pool == nil {
		return nil
	}
	return [][2]*ast.Term{Item("pool", ast.StringTerm(pool.Name))}
}

func labelFields(shape cluster.Shape) [][2]*ast.Term {
	return [][2]*ast.Term{
		Item("labels", StringMapTerm(shape.Labels)),
		Item("unknownLabels", stringsTerm(shape.Unknown)),
		Item("taints", taintsTerm(shape.Taints)),
	}
}

func allocatableField(shape cluster.Shape) [2]*ast.Term {
	allocatable := map[string]string{}
	for name, amount := range shape.Allocatable {
		if amount != cluster.Unlimited {
			allocatable[string(name)] = cluster.Format(name, amount)
		}
	}
	return Item("allocatable", StringMapTerm(allocatable))
}

func taintsTerm(taints []corev1.Taint) *ast.Term {
	terms := make([]*ast.Term, len(taints))
	for i, taint := range taints {
		terms[i] = StringMapTerm(map[string]string{"key": taint.Key, "value": taint.Value, "effect": string(taint.Effect)})
	}
	return ast.ArrayTerm(terms...)
}

// podLabelsOf gives the distinct sets of labels that the inventory's pods have, by namespace.
func podLabelsOf(c *cluster.Cluster) ast.Value {
	namespaces := ast.NewObject()
	seen := map[*cluster.Pod]bool{}
	labels := map[string]ast.Set{}
	add := func(pod *cluster.Pod) {
		if seen[pod] {
			return
		}
		seen[pod] = true
		if labels[pod.Namespace] == nil {
			labels[pod.Namespace] = ast.NewSet()
		}
		labels[pod.Namespace].Add(StringMapTerm(pod.Labels))
	}
	for _, bound := range c.Pods {
		add(bound.Pod)
	}
	for _, daemonSet := range c.DaemonSets {
		add(daemonSet.Pod)
	}
	for namespace, set := range labels {
		namespaces.Insert(ast.StringTerm(namespace), ast.NewTerm(set))
	}
	return namespaces
}
