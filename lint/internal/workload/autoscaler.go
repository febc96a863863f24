package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/render/manifest"
)

// A scaleRange is the bounds of an autoscaler, with the fields of its object that give them.
type scaleRange struct {
	entry               *entry
	least, most         int32
	leastPath, mostPath manifest.Path
}

// An objectKey names an object, as a reference to it does.
type objectKey struct{ namespace, kind, name string }

func (e *entry) key() objectKey { return objectKey{e.namespace, e.Kind, e.Name} }

// attachAutoscalers gives workloads the bounds of their HorizontalPodAutoscalers (pkg/controller/podautoscaler) and of
// KEDA's ScaledObjects.
func (b *builder) attachAutoscalers() {
	targets := map[objectKey][]*pendingWorkload{}
	for _, d := range b.workloads {
		if d.Controller != DaemonSet && d.Controller != Job && d.Controller != Pod && d.Group == "" {
			targets[d.entry.key()] = append(targets[d.entry.key()], d)
		}
	}
	for _, e := range b.entries {
		r, ok := b.scaleRangeOf(e)
		if !ok {
			continue
		}
		// A ScaledObject that is paused with no count in paused-replicas leaves its workload as it is.
		byKEDA, hasPausedCount := e.Kind == "ScaledObject", r.leastPath[0] == "metadata"
		paused := byKEDA && e.text("metadata", "annotations", "autoscaling.keda.sh/paused") == "true"
		if e.refused || paused && !hasPausedCount {
			continue
		}
		kind := cmp.Or(e.text("spec", "scaleTargetRef", "kind"), "Deployment")
		for _, d := range targets[objectKey{e.namespace, kind, e.text("spec", "scaleTargetRef", "name")}] {
			// A HorizontalPodAutoscaler leaves alone a workload that has been scaled to 0.
			if byKEDA || d.Replicas > 0 || r.least == 0 {
				b.autoscale(d, r)
			}
		}
	}
}

func (b *builder) scaleRangeOf(e *entry) (scaleRange, bool) {
	horizontal := func(least *int32, most int32) (scaleRange, bool) {
		return scaleRange{e, ptr.Deref(least, 1), most, dotted("spec.minReplicas"), dotted("spec.maxReplicas")}, true
	}
	switch o := e.value.(type) {
	case *autoscalingv1.HorizontalPodAutoscaler:
		return horizontal(o.Spec.MinReplicas, o.Spec.MaxReplicas)
	case *autoscalingv2.HorizontalPodAutoscaler:
		return horizontal(o.Spec.MinReplicas, o.Spec.MaxReplicas)
	}
	if e.Kind != "ScaledObject" || e.group() != "keda.sh" {
		return scaleRange{}, false
	}
	// KEDA holds a paused workload at the given count, and deletes its HorizontalPodAutoscaler.
	paused := manifest.Path{"metadata", "annotations", "autoscaling.keda.sh/paused-replicas"}
	if count, err := strconv.ParseInt(e.text(paused...), 10, 32); err == nil {
		return scaleRange{e, int32(count), int32(count), paused, paused}, true
	}
	const kedaDefaultMax = 100
	return b.readRange(scaleRange{e, 0, kedaDefaultMax, dotted("spec.minReplicaCount"), dotted("spec.maxReplicaCount")}), true
}

// readRange reads the bounds of a custom resource over their defaults.
func (b *builder) readRange(r scaleRange) scaleRange {
	b.decode(r.entry, r.leastPath, manifest.Path{"minReplicas"}, &r.least)
	b.decode(r.entry, r.mostPath, manifest.Path{"maxReplicas"}, &r.most)
	return r
}

func (b *builder) autoscale(d *pendingWorkload, r scaleRange) {
	// Of two autoscalers the one with the higher maximum counts, so that their order does not.
	if d.Autoscaler != nil && cmp.Or(cmp.Compare(d.Autoscaler.Max, int(r.most)), cmp.Compare(d.Replicas, int(r.least))) >= 0 {
		return
	}
	if u, ok := r.entry.placeholderAt(r.leastPath); ok {
		b.leaveOut(d, u)
		return
	}
	d.entry.placeholders = slices.DeleteFunc(d.entry.placeholders, func(u placeholder) bool {
		return slices.Equal(u.Path, d.ReplicasCause.Path)
	})
	d.Replicas = max(0, int(r.least))
	d.ReplicasCause = r.entry.field(fmt.Sprintf("asks for at least %d", d.Replicas), r.leastPath...)
	if u, ok := r.entry.placeholderAt(r.mostPath); ok {
		b.notePlaceholder(d.Object, "not scaled out", u)
		return
	}
	d.Autoscaler = &Autoscaler{Max: max(d.Replicas, int(r.most)),
		MaxCause: r.entry.field(fmt.Sprintf("allows up to %d", r.most), r.mostPath...)}
}
