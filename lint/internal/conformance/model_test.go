package conformance

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/speclint/speclint/render/manifest"
)

// A model is a case as the exhaustive search sees it. It covers what the generator draws, in one namespace.
type model struct {
	// nodes ends with the spare ones, of which an autoscaler may add as many as growth.
	nodes              []corev1.Node
	firstSpare, growth int
	workloads          []*modelWorkload
	budgets            []budget
	quota              corev1.ResourceList
	// volumes counts the local volumes of each node. With zonal, volumes are made on demand and stay in their zone.
	volumes map[string]int
	zonal   bool
}

// A modelWorkload is a Deployment, StatefulSet or DaemonSet, or a pod of the inventory.
type modelWorkload struct {
	kind, name            string
	replicas, maxReplicas int
	template              corev1.PodTemplateSpec
	cpu                   int64
	hostPort              int32
	ordered, claims       bool
	recreate              bool
	maxSurge, unavailable intstr.IntOrString
	// selected says of each node whether the pod's node selector and node affinity allow it.
	selected []bool
	// rules are the pod's constraints in its old and its new revision.
	rules [2]rules
}

type rules struct {
	affinity, antiAffinity []term
	spreads                []spread
}

// A selection says of each workload and revision whether a selector matches its pods.
type selection [maxWorkloads][2]bool

// A term has the domain of each node, which is noDomain for a node that lacks the key.
type term struct {
	domains []int
	selects selection
}

const noDomain = -1

type spread struct {
	term
	maxSkew, minDomains          int
	honorsAffinity, honorsTaints bool
}

type budget struct {
	policyv1.PodDisruptionBudgetSpec
	selects selection
}

func newModel(tb testing.TB, c testCase) *model {
	tb.Helper()
	m := &model{nodes: c.nodes(tb), volumes: map[string]int{}}
	m.addSpares(c.pools(tb))
	objects := slices.Concat(c.inventory, c.app)
	for _, object := range objects {
		m.addWorkload(tb, object)
	}
	for _, object := range objects {
		m.addCondition(tb, object)
	}
	for _, w := range m.workloads {
		for n := range m.nodes {
			selected, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: w.template.Spec}).Match(&m.nodes[n])
			must(tb, err)
			w.selected = append(w.selected, selected)
		}
		for revision := range w.rules {
			w.rules[revision] = m.rulesOf(tb, w, revision)
		}
	}
	return m
}

// addSpares takes one pool that can grow, and gives it enough spare nodes to do so in any one zone.
func (m *model) addSpares(pools []pool) {
	m.firstSpare = len(m.nodes)
	for _, p := range pools {
		if p.Max > p.Count {
			m.growth = p.Max - p.Count
			for i := range m.growth * max(1, len(p.Zones)) {
				m.nodes = append(m.nodes, p.node(p.Count+i))
			}
		}
	}
}

func (m *model) exists(s *state, node int) bool { return node < m.firstSpare || s.added[node] }

func (m *model) addWorkload(tb testing.TB, object *manifest.Object) {
	tb.Helper()
	w := &modelWorkload{kind: object.Kind, name: object.Name}
	switch object.Kind {
	case "Deployment":
		spec := decode[appsv1.DeploymentSpec](tb, object, "spec")
		bounds := valueOr(spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		w.template, w.replicas, w.recreate = spec.Template, int(
			valueOr(spec.Replicas, 1)), spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType
		w.maxSurge, w.unavailable = valueOr(bounds.MaxSurge, intstr.FromString("25%")), valueOr(bounds.MaxUnavailable,
			intstr.FromString("25%"))
	case "StatefulSet":
		spec := decode[appsv1.StatefulSetSpec](tb, object, "spec")
		w.template, w.replicas = spec.Template, int(valueOr(spec.Replicas, 1))
		w.ordered, w.claims = spec.PodManagementPolicy != appsv1.ParallelPodManagement, len(spec.VolumeClaimTemplates) > 0
	case "DaemonSet":
		spec := decode[appsv1.DaemonSetSpec](tb, object, "spec")
		bounds := valueOr(spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		w.template, w.maxSurge, w.unavailable = spec.Template, valueOr(bounds.MaxSurge, intstr.FromInt32(0)), valueOr(
			bounds.MaxUnavailable, intstr.FromInt32(1))
	case "Pod":
		w.template, w.replicas = decode[corev1.PodTemplateSpec](tb, object), 1
	default:
		return
	}
	for _, container := range w.template.Spec.Containers {
		w.cpu += container.Resources.Requests.Cpu().MilliValue()
		for _, port := range container.Ports {
			w.hostPort = port.HostPort
		}
	}
	m.workloads = append(m.workloads, w)
}

func (m *model) addCondition(tb testing.TB, object *manifest.Object) {
	tb.Helper()
	switch object.Kind {
	case "HorizontalPodAutoscaler":
		spec := decode[autoscalingv2.HorizontalPodAutoscalerSpec](tb, object, "spec")
		for _, w := range m.workloads {
			if w.name == spec.ScaleTargetRef.Name {
				w.replicas, w.maxReplicas = int(valueOr(spec.MinReplicas, 1)), int(spec.MaxReplicas)
			}
		}
	case "PodDisruptionBudget":
		spec := decode[policyv1.PodDisruptionBudgetSpec](tb, object, "spec")
		m.budgets = append(m.budgets, budget{spec, m.selection(tb, spec.Selector)})
	case "ResourceQuota":
		m.quota = decode[corev1.ResourceList](tb, object, "spec", "hard")
	case "StorageClass":
		m.zonal = decode[storagev1.StorageClass](tb, object).Provisioner != "kubernetes.io/no-provisioner"
	case "PersistentVolume":
		terms := decode[corev1.PersistentVolumeSpec](tb, object, "spec").NodeAffinity.Required.NodeSelectorTerms
		m.volumes[terms[0].MatchExpressions[0].Values[0]]++
	}
}

// labels adds the hash that a controller gives the pods of each revision.
func (w *modelWorkload) labels(revision int) labels.Set {
	set := labels.Set{}
	maps.Copy(set, w.template.Labels)
	switch hash := fmt.Sprint(w.name, revision); w.kind {
	case "Deployment":
		set[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	case "StatefulSet", "DaemonSet":
		set[appsv1.ControllerRevisionHashLabelKey] = hash
	}
	return set
}

func (m *model) selection(tb testing.TB, stated *metav1.LabelSelector) (selects selection) {
	tb.Helper()
	selector, err := metav1.LabelSelectorAsSelector(stated)
	must(tb, err)
	for i, w := range m.workloads {
		selects[i] = [2]bool{selector.Matches(w.labels(0)), selector.Matches(w.labels(1))}
	}
	return selects
}

// withKeys merges the pod's own values for keys into a selector, as the API server does.
func withKeys(selector *metav1.LabelSelector, own labels.Set, operator metav1.LabelSelectorOperator, keys []string) *metav1.LabelSelector {
	selector = selector.DeepCopy()
	for _, key := range keys {
		if value, ok := own[key]; ok {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
	return selector
}

// domains numbers each node's domain by its first node.
func (m *model) domains(key string) []int {
	domains := make([]int, len(m.nodes))
	for n, node := range m.nodes {
		value, labelled := node.Labels[key]
		domains[n] = slices.IndexFunc(m.nodes, func(other corev1.Node) bool { return labelled && other.Labels[key] == value })
	}
	return domains
}

func (m *model) rulesOf(tb testing.TB, w *modelWorkload, revision int) (r rules) {
	tb.Helper()
	own := w.labels(revision)
	terms := func(stated []corev1.PodAffinityTerm) (all []term) {
		for _, t := range stated {
			selector := withKeys(withKeys(t.LabelSelector, own, metav1.LabelSelectorOpIn, t.MatchLabelKeys), own,
				metav1.LabelSelectorOpNotIn, t.MismatchLabelKeys)
			all = append(all, term{m.domains(t.TopologyKey), m.selection(tb, selector)})
		}
		return all
	}
	affinity := valueOr(w.template.Spec.Affinity, corev1.Affinity{})
	r.affinity = terms(valueOr(affinity.PodAffinity, corev1.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution)
	r.antiAffinity = terms(valueOr(affinity.PodAntiAffinity, corev1.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution)
	for _, c := range w.template.Spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			r.spreads = append(r.spreads, spread{
				term: term{
					m.domains(c.TopologyKey),
					m.selection(tb, withKeys(c.LabelSelector, own, metav1.LabelSelectorOpIn, c.MatchLabelKeys)),
				},
				maxSkew: int(c.MaxSkew), minDomains: int(valueOr(c.MinDomains, 1)),
				honorsAffinity: valueOr(c.NodeAffinityPolicy, "") != corev1.NodeInclusionPolicyIgnore,
				honorsTaints:   valueOr(c.NodeTaintsPolicy, "") == corev1.NodeInclusionPolicyHonor,
			})
		}
	}
	return r
}
