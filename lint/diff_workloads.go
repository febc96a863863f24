package lint

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/validate"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// restarted returns the objects whose controller replaces their pods. changed has the earlier self of each object that differs.
func restarted(before, now *checker.Result, changed map[*manifest.Object]*manifest.Object) []*manifest.Object {
	type group struct {
		object *manifest.Object
		name   string
	}
	earlier := map[group]*workload.Workload{}
	for _, w := range before.Set.Workloads {
		earlier[group{w.Object, w.Group}] = w
	}
	var objects []*manifest.Object
	for _, w := range now.Set.Workloads {
		old := earlier[group{changed[w.Object], w.Group}]
		rolls := w.Controller == workload.Deployment || w.Controller == workload.StatefulSet || w.Controller == workload.DaemonSet
		hasPods := w.Controller == workload.DaemonSet || w.Replicas > 0 || w.Unplaced != ""
		if old != nil && rolls && hasPods && w.Strategy.Type != workload.NoRollout && templateDiffers(old, w) {
			objects = append(objects, w.Object)
		}
	}
	return objects
}

// templateDiffers compares the pod templates as the API server stores them or, for an operator's pods,
// as the operator would make them.
func templateDiffers(before, now *workload.Workload) bool {
	if path := (manifest.Path{"spec", "template"}); yamlfile.HasPrefix(now.SpecPath, path) {
		was, wasRead := storedTemplate(before.Object.Lookup(path...))
		is, isRead := storedTemplate(now.Object.Lookup(path...))
		if wasRead && isRead && now.Object.APIVersion == "apps/v1" {
			return !equality.Semantic.DeepEqual(was, is)
		}
		return !yamlfile.Equal(before.Object.Lookup(path...), now.Object.Lookup(path...))
	}
	if before.Pod == nil || now.Pod == nil {
		return false
	}
	return !maps.Equal(before.Pod.Labels, now.Pod.Labels) || !equality.Semantic.DeepEqual(before.Pod.Spec, now.Pod.Spec)
}

// storedTemplate returns a pod template with its defaults, so that spelling one out, or writing 1000m as 1, is no change.
// It reports false if some field could not be read.
func storedTemplate(written *yaml.Node) (corev1.PodTemplateSpec, bool) {
	var stored corev1.PodTemplate
	mismatches := schema.Decode(written, &stored.Template)
	validate.Default(&stored)
	isLost := func(m schema.Mismatch) bool { return m.Kind != schema.PlaceholderInText }
	return stored.Template, !slices.ContainsFunc(mismatches, isLost)
}

// requestDiffs returns the change in what the long-running pods request: those of DaemonSets on one node, or else all others.
func requestDiffs(before, now *checker.Result, daemonSets bool) []RequestDiff {
	change := cluster.Resources{}
	for sign, run := range map[int64]*checker.Result{-1: before, 1: now} {
		for _, w := range run.Set.Workloads {
			isDaemonSet := w.Controller == workload.DaemonSet
			if w.Pod == nil || w.Phase != workload.Release || w.Controller == workload.Job || isDaemonSet != daemonSets {
				continue
			}
			pods := int64(w.Replicas)
			if isDaemonSet {
				pods = 1
			}
			for name, amount := range w.Pod.Requests {
				change[name] += sign * pods * amount
			}
		}
	}
	var diffs []RequestDiff
	for _, name := range slices.Sorted(maps.Keys(change)) {
		switch amount := change[name]; {
		case name == corev1.ResourcePods || amount == 0:
		case amount > 0:
			diffs = append(diffs, RequestDiff{string(name), "+" + cluster.Format(name, amount)})
		default:
			diffs = append(diffs, RequestDiff{string(name), "-" + cluster.Format(name, -amount)})
		}
	}
	return diffs
}

// poolDiffs installs both revisions, and compares the nodes that autoscalers add.
func poolDiffs(ctx context.Context, before, now *checker.Result) ([]PoolDiff, error) {
	if !slices.ContainsFunc(now.Cluster.Pools, func(pool *cluster.Pool) bool { return pool.Autoscaler != cluster.NoAutoscaler }) {
		return nil, nil
	}
	change := map[string]int{}
	for sign, run := range map[int]*checker.Result{-1: before, 1: now} {
		if err := run.Simulate(ctx, scenario.Options{Only: []finding.Scenario{finding.Install}, Layout: true}); err != nil {
			return nil, err
		}
		if run.Layout == nil {
			continue
		}
		for _, node := range run.Layout.Nodes {
			if node.Added && node.Node.Pool != nil {
				change[node.Node.Pool.Name] += sign
			}
		}
	}
	var diffs []PoolDiff
	for _, pool := range slices.Sorted(maps.Keys(change)) {
		if change[pool] != 0 {
			diffs = append(diffs, PoolDiff{pool, change[pool]})
		}
	}
	return diffs, nil
}
