package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

func (b *builder) argoRollout(e *entry) {
	d := b.mapped(e, Mapping{Controller: Deployment, Replicas: dotted("spec.replicas"), Template: dotted("spec.template")})
	path, quarter := dotted("spec.strategy.canary"), intstr.FromString("25%")
	s := rolling(path, quarter, quarter)
	switch {
	case e.has("spec", "strategy", "blueGreen"):
		s = rolling(dotted("spec.strategy.blueGreen"), intstr.FromString("100%"), intstr.FromInt32(0))
		s.KeepsOld = true
		b.decode(e, s.Path.Field("maxUnavailable"), manifest.Path{"strategy"}, &s.MaxUnavailable)
	case e.has(path.Field("trafficRouting")...) && e.text(path.Field("dynamicStableScale")...) != "true":
		s = rolling(path, intstr.FromString("100%"), intstr.FromInt32(0))
		s.KeepsOld = true
	default:
		b.decode(e, path.Field("maxSurge"), manifest.Path{"strategy"}, &s.MaxSurge)
		b.decode(e, path.Field("maxUnavailable"), manifest.Path{"strategy"}, &s.MaxUnavailable)
	}
	s.BoundsPath = s.Path
	d.Strategy = s
	d.translateHashLabel()
}

// translateHashLabel puts a Deployment's label for the revision in place of Argo's, since that is the one that the
// checker gives pods. A Rollout's pods do not have it, so where it was written it must match nothing.
func (d *pendingWorkload) translateHashLabel() {
	const argo = "rollouts-pod-template-hash"
	swap := func(keys []string) {
		for i, key := range keys {
			switch key {
			case argo:
				keys[i] = appsv1.DefaultDeploymentUniqueLabelKey
			case appsv1.DefaultDeploymentUniqueLabelKey:
				keys[i] = argo
			}
		}
	}
	for _, term := range affinityTerms(d.Pod.Spec) {
		swap(term.MatchLabelKeys)
		swap(term.MismatchLabelKeys)
	}
	for _, spread := range d.Pod.Spec.TopologySpreadConstraints {
		swap(spread.MatchLabelKeys)
	}
}

// resolveReferences gives each Rollout with a workloadRef the template of the Deployment that it names.
func (b *builder) resolveReferences() {
	deployments := map[objectKey]*pendingWorkload{}
	for _, d := range b.workloads {
		if d.entry.Kind != "Rollout" {
			deployments[d.entry.key()] = d
		}
	}
	for _, d := range b.workloads {
		e := d.entry
		if e.Kind != "Rollout" || !e.has("spec", "workloadRef") {
			continue
		}
		ref := objectKey{e.namespace, e.text("spec", "workloadRef", "kind"), e.text("spec", "workloadRef", "name")}
		if source := deployments[ref]; source != nil {
			d.borrowTemplate(source)
			continue
		}
		b.notChecked(d.Object, "", "not placed: its pod template is in "+ref.kind+"/"+ref.name+", which is not linted with it",
			e.field("", "spec", "workloadRef"))
		d.leaveUnplaced("its pod template is elsewhere")
	}
}

func (d *pendingWorkload) borrowTemplate(source *pendingWorkload) {
	*d.template = *source.template.DeepCopy()
	d.Pod.Labels = d.template.Labels
	d.origins = append(d.origins, fieldOrigin{to: fault.Cause{Object: source.Object, Path: source.SpecPath}})
	d.translateHashLabel()
	if source.entry.refused || slices.ContainsFunc(source.entry.placeholders, placeholder.bearsOnPlacement) {
		d.leaveUnplaced("its pod template cannot be read")
	}
	if scaleDown := d.entry.text("spec", "workloadRef", "scaleDown"); scaleDown != "" && scaleDown != "never" {
		source.Replicas = 0
	}
}
