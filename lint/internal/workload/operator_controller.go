package workload

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/operator"
	"github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// This file reads what an operator does with a group of pods, other than fill in their template.

func (b *builder) readOperatorCounts(d *pendingWorkload, g *operator.Group) {
	if d.Controller == DaemonSet {
		return
	}
	var replicas, most *int32
	b.decodeMapped(d.entry, g, g.Replicas, manifest.Path{"replicas"}, &replicas)
	d.Replicas = max(0, int(ptr.Deref(replicas, 1)))
	d.ReplicasCause = below(causeOf(g, g.Replicas.Origin), fmt.Sprintf("asks for %d", d.Replicas))

	known := len(d.entry.placeholders)
	b.decodeMapped(d.entry, g, g.MaxReplicas, manifest.Path{"maxReplicas"}, &most)
	if len(d.entry.placeholders) > known {
		b.notePlaceholder(d.Object, "not scaled out", d.entry.placeholders[known])
	}
	if most != nil && int(*most) > d.Replicas {
		d.Autoscaler = &Autoscaler{Max: int(*most),
			MaxCause: below(causeOf(g, g.MaxReplicas.Origin), fmt.Sprintf("allows up to %d", *most))}
	}
}

// An operatorStrategy has the fields of the strategies of a Deployment, a StatefulSet and a DaemonSet.
type operatorStrategy struct {
	Type          string `json:"type"`
	RollingUpdate struct {
		MaxSurge       *intstr.IntOrString `json:"maxSurge"`
		MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`
		Partition      *int32              `json:"partition"`
	} `json:"rollingUpdate"`
}

func (b *builder) readOperatorStrategy(d *pendingWorkload, g *operator.Group) {
	var stated operatorStrategy
	b.decodeMapped(d.entry, g, g.Strategy, manifest.Path{"strategy"}, &stated)
	pathOf := func(keys ...string) manifest.Path {
		if at := g.Strategy.Locate(keys...); at.Object == d.Object {
			return at.Path
		}
		return nil
	}
	path := pathOf()
	if path == nil {
		path = g.At.Path
	}
	s, bounds := &d.Strategy, stated.RollingUpdate
	switch d.Controller {
	case Deployment:
		*s = deploymentStrategy(appsv1.DeploymentStrategy{}, path)
	case StatefulSet:
		*s = statefulSetStrategy(appsv1.StatefulSetUpdateStrategy{}, path)
	case DaemonSet:
		*s = daemonSetStrategy(appsv1.DaemonSetUpdateStrategy{}, path)
	default:
		return
	}
	s.MaxSurge, s.MaxUnavailable = ptr.Deref(bounds.MaxSurge, s.MaxSurge), ptr.Deref(bounds.MaxUnavailable, s.MaxUnavailable)
	s.Partition = int(ptr.Deref(bounds.Partition, 0))
	if at := pathOf("rollingUpdate"); at != nil {
		s.BoundsPath = at
	}
	switch stated.Type {
	case "Recreate":
		s.Type = Recreate
	case "OnDelete":
		s.Type = NoRollout
	case "BlueGreen":
		if at := pathOf("type"); at != nil {
			path = at
		}
		*s = blueGreen(path)
	}
}

func (b *builder) readOperatorClaims(d *pendingWorkload, g *operator.Group) {
	for _, stated := range g.Claims {
		var spec corev1.PersistentVolumeClaimSpec
		b.decodeMapped(d.entry, g, stated.Spec, manifest.Path{"volumeClaimTemplates"}, &spec)
		if len(spec.AccessModes) == 0 {
			spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
		}
		c := newClaim(&metav1.ObjectMeta{Name: stated.Name}, spec, causeOf(g, stated.Spec.Origin))
		c.classAt = causeOf(g, stated.Spec.Locate("storageClassName"))
		c.prefix, c.suffix, _ = strings.Cut(stated.Names, "*")
		c.anyOrdinal = d.Owner.Kind != "StatefulSet"
		d.claims = append(d.claims, c)
	}
}

// An operatorBudget is a PodDisruptionBudget that an operator makes, before its pods are known.
type operatorBudget struct {
	namespace string
	spec      policyv1.PodDisruptionBudgetSpec
	setting   fault.Cause
	// own is the workload whose pods it selects, if the spec has no selector.
	own *Workload
}

func (b *builder) readOperatorBudgets(d *pendingWorkload, g *operator.Group) {
	for _, stated := range g.Budgets {
		budget := operatorBudget{namespace: d.Pod.Namespace, setting: d.ReplicasCause, own: d.Workload}
		own := *d.entry
		own.placeholders = nil
		b.decodeMapped(&own, g, stated, manifest.Path{"budget"}, &budget.spec)
		if i := slices.IndexFunc(own.placeholders, func(u placeholder) bool { return u.Kind == schema.Placeholder }); i >= 0 {
			b.notePlaceholder(d.Object, "left out of drains", own.placeholders[i])
			continue
		}
		for _, key := range []string{"minAvailable", "maxUnavailable"} {
			if bound := stated.Get(key); !bound.IsAbsent() && bound.Object != nil && bound.Object.Lookup(bound.Path...) != nil {
				budget.setting = causeOf(g, bound.Origin)
			}
		}
		if budget.spec.Selector == nil && len(g.Selector) > 0 {
			budget.spec.Selector = &metav1.LabelSelector{MatchLabels: maps.Clone(g.Selector)}
		}
		b.operatorBudgets = append(b.operatorBudgets, budget)
	}
}

// attachOperatorBudgets adds the operators' budgets to the set. Groups that give the same selector share one.
func (b *builder) attachOperatorBudgets() {
	if len(b.operatorBudgets) == 0 {
		return
	}
	index, seen := indexByLabel(b.set.Workloads), map[[2]string]bool{}
	for _, stated := range b.operatorBudgets {
		budget := &Budget{
			Object: stated.setting.Object, Setting: &stated.setting, Selects: []*Workload{stated.own},
			MinAvailable: stated.spec.MinAvailable, MaxUnavailable: stated.spec.MaxUnavailable,
		}
		if selector := stated.spec.Selector; selector != nil {
			key := [2]string{stated.namespace, selector.String()}
			if seen[key] {
				continue
			}
			seen[key], budget.Selects = true, selected(index, stated.namespace, selector)
		}
		b.set.Budgets = append(b.set.Budgets, budget)
	}
}
