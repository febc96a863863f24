package workload

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// argoRollout models the controller of Argo Rollouts 1.9.1 (rollout/bluegreen.go, utils/replicaset/canary.go). It is no
// data file, because a Rollout can take its template from a Deployment, and its strategy depends on its steps.
func (b *builder) argoRollout(e *entry) {
	var template corev1.PodTemplateSpec
	var replicas *int32
	b.decode(e, dotted("spec.template"), manifest.Path{"template"}, &template)
	b.decode(e, dotted("spec.replicas"), manifest.Path{"replicas"}, &replicas)
	d := b.replicated(e, Deployment, replicas, &template)
	path, quarter := dotted("spec.strategy.canary"), intstr.FromString("25%")
	s := rolling(path, quarter, quarter)
	switch routed := e.has(path.Field("trafficRouting")...); {
	case e.has("spec", "strategy", "blueGreen"): // its maxUnavailable is only for restarts
		s = blueGreen(dotted("spec.strategy.blueGreen"))
	case routed && e.text(path.Field("dynamicStableScale")...) == "true":
		s = rolling(path, intstr.FromInt32(1), intstr.FromInt32(0))
		s.SurgesFully = true // sizeCanarySteps sets the surge
	case routed:
		s = blueGreen(path)
	default:
		b.decode(e, path.Field("maxSurge"), manifest.Path{"strategy"}, &s.MaxSurge)
		b.decode(e, path.Field("maxUnavailable"), manifest.Path{"strategy"}, &s.MaxUnavailable)
	}
	s.BoundsPath = s.Path
	d.Strategy = s
	d.addRevisionAntiAffinity()
}

// sizeCanarySteps sets the surge of each canary with dynamicStableScale, once autoscalers have settled its replicas.
func (b *builder) sizeCanarySteps() {
	for _, d := range b.workloads {
		if d.Strategy.SurgesFully {
			d.Strategy.MaxSurge = intstr.FromInt(b.largestStep(d.entry, d.Replicas))
		}
	}
}

// largestStep returns the most pods beyond the replicas that a canary with dynamicStableScale runs at once. A step scales
// the canary up first, and the stable pods down only once traffic has moved. Both counts are rounded up.
func (b *builder) largestStep(e *entry, replicas int) int {
	canary, role := dotted("spec.strategy.canary"), manifest.Path{"strategy"}
	whole, weights := 100, []int{}
	b.decode(e, canary.Field("trafficRouting", "maxTrafficWeight"), role, &whole)
	whole = max(1, whole)
	for i := range yamlfile.Items(e.Lookup(canary.Field("steps")...)) {
		weight := -1
		b.decode(e, canary.Field("steps").Index(i).Field("setWeight"), role, &weight)
		if weight >= 0 {
			weights = append(weights, min(weight, whole))
		}
	}
	share := func(weight int) int { return (replicas*weight + whole - 1) / whole }
	largest, before := 1, 0
	for _, weight := range append(weights, whole) {
		largest, before = max(largest, share(weight)+share(whole-before)-replicas), weight
	}
	return largest
}

// addRevisionAntiAffinity keeps a new revision's pods off the nodes of the stable one, if the strategy requires it
// (GenerateReplicaSetAffinity in utils/replicaset/replicaset.go).
func (d *pendingWorkload) addRevisionAntiAffinity() {
	const required, hashLabel = "requiredDuringSchedulingIgnoredDuringExecution", "rollouts-pod-template-hash"
	path := d.Strategy.Path.Field("antiAffinity")
	if !d.entry.has(path.Field(required)...) {
		return
	}
	spec := d.Pod.Spec
	spec.Affinity = cmp.Or(spec.Affinity, &corev1.Affinity{})
	spec.Affinity.PodAntiAffinity = cmp.Or(spec.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	terms, from := &spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		dotted("affinity.podAntiAffinity."+required)
	if len(*terms) > 0 {
		from = from.Index(len(*terms))
	}
	d.origins = append(d.origins, fieldOrigin{from: from, to: d.entry.field("", path...), whole: true})
	// The controller selects by the stable revision's hash. A label of this Rollout's own, with any other hash, is the same.
	const ownLabel = "speclint/rollout"
	d.Pod.Labels[ownLabel] = schema.Symbol(strings.TrimRight(d.Object.Name[:min(len(d.Object.Name), 63)], "-."))
	*terms = append(*terms, corev1.PodAffinityTerm{
		TopologyKey: corev1.LabelHostname, MismatchLabelKeys: []string{hashLabel},
		LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{ownLabel: d.Pod.Labels[ownLabel]}},
	})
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
	d.template.Labels = merged(d.template.Labels, nil)
	d.Pod.Labels = d.template.Labels
	d.origins = append(d.origins, fieldOrigin{to: fault.Cause{Object: source.Object, Path: source.SpecPath}})
	d.addRevisionAntiAffinity()
	if source.entry.refused || slices.ContainsFunc(source.entry.placeholders, placeholder.bearsOnPlacement) {
		d.leaveUnplaced("its pod template cannot be read")
	}
	if scaleDown := d.entry.text("spec", "workloadRef", "scaleDown"); scaleDown != "" && scaleDown != "never" {
		source.Replicas = 0
	}
}
