package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// runningPods is an item of an Inventory's running.
type runningPods struct {
	*format.Running
	at source.Object
}

// maxRunningPods keeps a few lines that name large pools from filling the memory. Kubernetes supports 150,000.
const maxRunningPods = 5_000_000

func runningOwner(r *format.Running) cluster.Owner {
	kind, name, _ := strings.Cut(r.Owner, "/")
	return cluster.Owner{Kind: kind, Name: name}
}

func checkRunning(r *format.Running, at source.Object) error {
	owner := runningOwner(r)
	switch {
	case r.Name == "" && r.Owner == "":
		return at.Errorf("the pods have no owner, such as Deployment/web, and no name")
	case r.Owner != "" && (owner.Kind == "" || owner.Name == ""):
		return source.ErrorAt(at.Span("owner"), "owner is %q; write it as Kind/name", r.Owner)
	case len(r.Nodes) == 0 && len(r.Pools) == 0:
		return at.Errorf("the pods have no nodes and no pools to run on")
	}
	return at.CheckRequests(&r.Spec, "spec")
}

// addRunning makes a pod on each node that an item of running names, alone or by its pool.
func (b *builder) addRunning() error {
	pools, nodes := map[string][]string{}, map[string]bool{}
	for _, p := range b.declared {
		pools[p.Name] = p.nodes
	}
	for _, node := range b.Nodes {
		nodes[node.Name] = true
	}
	for _, r := range b.running {
		on, err := r.places(pools, nodes, maxRunningPods-len(b.Pods))
		if err != nil {
			return err
		}
		pod := b.pods.share(newCandidatePod(cmp.Or(r.Namespace, corev1.NamespaceDefault), r.Labels, r.Spec,
			runningOwner(r.Running).Kind == "DaemonSet"))
		for _, node := range on {
			name := r.Name
			if name == "" || len(on) > 1 {
				name = cmp.Or(name, runningOwner(r.Running).Name) + "-" + node + "-" + strconv.Itoa(len(b.Pods))
			}
			b.Pods = append(b.Pods, cluster.BoundPod{Pod: pod, Name: name, Node: node, Owner: runningOwner(r.Running)})
		}
	}
	return nil
}

// places returns the node of each pod.
func (r runningPods) places(pools map[string][]string, nodes map[string]bool, limit int) ([]string, error) {
	for i, name := range r.Nodes {
		if !nodes[name] {
			return nil, source.ErrorAt(r.at.Span("nodes", strconv.Itoa(i)), "there is no node named %q%s", name, didYouMean(name, nodes))
		}
	}
	on := slices.Clone(r.Nodes)
	for i, name := range r.Pools {
		members, ok := pools[name]
		if !ok {
			return nil, source.ErrorAt(r.at.Span("pools", strconv.Itoa(i)), "there is no pool named %q%s", name, didYouMean(name, pools))
		}
		on = append(on, members...)
		if len(on) > limit {
			return nil, r.at.Errorf("the inventory has more than %d running pods", maxRunningPods)
		}
	}
	return on, nil
}
