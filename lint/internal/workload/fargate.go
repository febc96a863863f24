package workload

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
)

// applyFargateProfiles models the webhook of EKS that sends a pod to Fargate if a profile selects it. Any other pod is kept
// off Fargate, whatever it tolerates. A DaemonSet's pods are bound to their nodes, and are left as they are.
func (b *builder) applyFargateProfiles(d *pendingWorkload) {
	i := slices.IndexFunc(b.cluster.Pools, func(pool *cluster.Pool) bool { return len(pool.Selectors) > 0 })
	if i < 0 || d.Controller == DaemonSet {
		return
	}
	spec, pool, taint := d.Pod.Spec, b.cluster.Pools[i], cluster.FargateTaint()
	profile := fault.Cause{At: pool.At}
	optsOut := d.template.Annotations[taint.Key] == "ec2"
	switch {
	case !optsOut && slices.ContainsFunc(pool.Selectors, func(s cluster.FargateSelector) bool { return selectsForFargate(s, d.Pod) }):
		spec.Tolerations = append(spec.Tolerations, corev1.Toleration{Key: taint.Key, Value: taint.Value, Effect: taint.Effect})
		b.mergeSelector(d, map[string]string{taint.Key: taint.Value}, "a Fargate profile", profile)
	case d.Pod.FargateToleration() >= 0:
		notFargate := corev1.NodeSelectorRequirement{Key: taint.Key, Operator: corev1.NodeSelectorOpNotIn, Values: []string{taint.Value}}
		spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
		spec.Affinity.NodeAffinity = cmp.Or(spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
		required := &spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		if *required == nil {
			*required = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{}}}
			d.origins = append(d.origins, fieldOrigin{from: dotted("affinity.nodeAffinity"), to: profile, whole: true})
		}
		for i := range (*required).NodeSelectorTerms {
			term := &(*required).NodeSelectorTerms[i]
			term.MatchExpressions = append(term.MatchExpressions, notFargate)
		}
	}
}

func selectsForFargate(s cluster.FargateSelector, pod *cluster.Pod) bool {
	// path.Match has the same two wildcards, but they do not match the slash that a label's key may have.
	matches := func(pattern, text string) bool {
		ok, _ := path.Match(strings.ReplaceAll(pattern, "/", ":"), strings.ReplaceAll(text, "/", ":"))
		return ok
	}
	for wantKey, wantValue := range s.Labels {
		found := false
		for key, value := range pod.Labels {
			found = found || matches(wantKey, key) && matches(wantValue, value)
		}
		if !found {
			return false
		}
	}
	return matches(s.Namespace, pod.Namespace)
}
