// Package write stores a cluster in the inventory format, with its nodes grouped into pools.
package write

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/lint/internal/podspec"
)

// Inventory returns the cluster as a kind: Inventory, followed by the objects that pools cannot express. Reading it gives a
// cluster that is the same to a scheduler.
func Inventory(c *cluster.Cluster) ([]byte, error) {
	f := groupIntoPools(c)
	inventories := f.documents(c)
	var documents []string
	for _, value := range slices.Concat(inventories, daemonSets(c), listed(c)) {
		node, err := yamlfile.NodeOf(value)
		if err != nil {
			return nil, err
		}
		renameNodes(node, f.renamed)
		text, err := source.Print(node)
		if err != nil {
			return nil, err
		}
		documents = append(documents, text)
	}
	documents = append(documents, admission(c)...)
	var karpenter []string
	for _, pool := range c.Pools {
		for _, text := range pool.Manifests {
			if !slices.Contains(karpenter, text) {
				karpenter = append(karpenter, text)
			}
		}
	}
	return []byte(strings.Join(slices.Insert(documents, len(inventories), karpenter...), "---\n")), nil
}

// itemsPerDocument keeps the pools and pods of a large cluster within the limits of a document.
const itemsPerDocument = 500

// documents returns the cluster's kind: Inventory, and more of them for the pools and pods that it cannot hold.
func (f *poolGrouping) documents(c *cluster.Cluster) []any {
	d := format.Document{Kubernetes: c.Kubernetes, Platform: c.Platform, Schedulers: c.Schedulers, PodSecurity: c.PodSecurity}
	d.NodePortRange = c.NodePortRange
	for _, s := range c.Sidecars {
		d.Sidecars = append(d.Sidecars, format.Sidecar{
			Name: s.Name, Namespaces: s.Namespaces, NamespaceLabels: s.NamespaceLabels, PodLabels: s.PodLabels, Resources: s.Resources,
		})
	}
	var documents []any
	pools, running := f.pools, f.running(c.Pods)
	for len(documents) == 0 || len(pools)+len(running) > 0 {
		d.APIVersion, d.Kind = format.APIVersion, format.Kind
		d.Pools = pools[:min(len(pools), itemsPerDocument)]
		d.Running = running[:min(len(running), itemsPerDocument-len(d.Pools))]
		documents, pools, running = append(documents, d), pools[len(d.Pools):], running[len(d.Running):]
		d = format.Document{} // only the first has the settings
	}
	return documents
}

func daemonSets(c *cluster.Cluster) []any {
	var sets []any
	for _, set := range c.DaemonSets {
		written := &appsv1.DaemonSet{}
		written.Name, written.Namespace = set.Name, set.Namespace
		written.Spec.Template.Labels, written.Spec.Template.Spec = set.Labels, withoutAdditions(set.Spec, true)
		sets = append(sets, asKind("apps/v1", "DaemonSet", written))
	}
	return sets
}

// listed returns the objects that the cluster holds as they were read.
func listed(c *cluster.Cluster) []any {
	return slices.Concat(
		objectsOf("v1", "Namespace", c.Namespaces),
		objectsOf("v1", "ResourceQuota", c.Quotas),
		objectsOf("v1", "LimitRange", c.LimitRanges),
		objectsOf("scheduling.k8s.io/v1", "PriorityClass", c.PriorityClasses),
		objectsOf("node.k8s.io/v1", "RuntimeClass", c.RuntimeClasses),
		objectsOf("storage.k8s.io/v1", "StorageClass", c.StorageClasses),
		objectsOf("v1", "PersistentVolume", c.Volumes),
		objectsOf("v1", "PersistentVolumeClaim", c.Claims),
		objectsOf("storage.k8s.io/v1", "CSINode", c.CSINodes),
		objectsOf("resource.k8s.io/v1", "DeviceClass", c.DeviceClasses),
		objectsOf("resource.k8s.io/v1", "ResourceSlice", c.DeviceSlices),
		objectsOf("resource.k8s.io/v1", "ResourceClaim", c.DeviceClaims),
		objectsOf("resource.k8s.io/v1", "ResourceClaimTemplate", c.DeviceClaimTemplates),
	)
}

func objectsOf[T any, P interface {
	*T
	runtime.Object
}](apiVersion, kind string, list []cluster.Located[T]) []any {
	objects := make([]any, len(list))
	for i, located := range list {
		objects[i] = asKind(apiVersion, kind, P(&located.Value))
	}
	return objects
}

func asKind(apiVersion, kind string, object runtime.Object) runtime.Object {
	object.GetObjectKind().SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	return object
}

// withoutAdditions returns the spec without the tolerations that reading it adds again.
func withoutAdditions(spec *corev1.PodSpec, daemon bool) corev1.PodSpec {
	added := corev1.PodSpec{HostNetwork: spec.HostNetwork}
	if daemon {
		podspec.AddDaemonSetTolerations(&added)
	}
	podspec.AddDefaultTolerations(&added)
	short := *spec
	short.Tolerations = slices.DeleteFunc(slices.Clone(spec.Tolerations), func(t corev1.Toleration) bool {
		return slices.ContainsFunc(added.Tolerations, func(other corev1.Toleration) bool { return equality.Semantic.DeepEqual(t, other) })
	})
	return short
}

// running returns an item for each set of like pods.
func (f *poolGrouping) running(pods []cluster.BoundPod) []format.Running {
	type likePods struct {
		pod   *cluster.Pod
		owner cluster.Owner
		name  string
	}
	keyOf := func(pod cluster.BoundPod) likePods {
		if pod.Owner.Kind == "" || pod.Owner.Kind == "StatefulSet" {
			return likePods{pod.Pod, pod.Owner, pod.Name}
		}
		return likePods{pod.Pod, pod.Owner, ""} // The name is a random one.
	}
	var specs []format.Running
	for _, group := range cluster.GroupBy(pods, keyOf) {
		first := group[0]
		spec := format.Running{
			Name: keyOf(first).name, Namespace: first.Namespace, Labels: first.Labels,
			Spec: withoutAdditions(first.Spec, first.Owner.Kind == "DaemonSet"),
		}
		if first.Owner.Kind != "" {
			spec.Owner = first.Owner.Kind + "/" + first.Owner.Name
		}
		spec.Pools, spec.Nodes = f.places(group)
		specs = append(specs, spec)
	}
	slices.SortStableFunc(specs, func(a, b format.Running) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Name, b.Name))
	})
	return specs
}

// places returns the pools on whose every node one of the pods runs, and the nodes of the other pods.
func (f *poolGrouping) places(pods []cluster.BoundPod) (pools, nodes []string) {
	slices.SortFunc(pods, func(a, b cluster.BoundPod) int {
		at, bt := f.slots[a.Node], f.slots[b.Node]
		return cmp.Or(at.pool-bt.pool, at.index-bt.index)
	})
	for _, inPool := range cluster.GroupBy(pods, func(pod cluster.BoundPod) int { return f.slots[pod.Node].pool }) {
		pool := f.pools[f.slots[inPool[0].Node].pool]
		byNode := cluster.GroupBy(inPool, func(pod cluster.BoundPod) string { return pod.Node })
		everywhere := len(byNode) == pool.Size() && pool.Size() > 1
		if everywhere {
			pools = append(pools, pool.Name)
		}
		for _, onNode := range byNode {
			for i, pod := range onNode {
				if i > 0 || !everywhere {
					nodes = append(nodes, pod.Node)
				}
			}
		}
	}
	return pools, nodes
}

// renameNodes replaces the names of nodes wherever they stand: in lists of nodes, in affinities, and in labels.
func renameNodes(node *yaml.Node, names map[string]string) {
	if name, ok := names[node.Value]; ok && node.Kind == yaml.ScalarNode {
		node.Value = name
	}
	for _, child := range node.Content {
		renameNodes(child, names)
	}
}
