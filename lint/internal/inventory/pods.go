package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
	"github.com/speclint/speclint/lint/internal/podspec"
)

func readPod(o source.Object) (step, error) {
	var pod corev1.Pod
	if err := cmp.Or(o.DecodeChecked(&pod), o.CheckRequests(&pod.Spec, "spec")); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(pod.OwnerReferences, func(ref metav1.OwnerReference) bool { return ref.Kind == "" || ref.Name == "" }) {
		return nil, source.ErrorAt(o.Span("metadata", "ownerReferences"), "%s: an owner needs a kind and a name", o.ID)
	}
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed || pod.DeletionTimestamp != nil {
		return func(*builder) error { return nil }, nil
	}
	bound := cluster.BoundPod{Name: pod.Name, Node: pod.Spec.NodeName, Owner: ownerOf(&pod)}
	daemon := bound.Owner.Kind == "DaemonSet"
	if affinity := pod.Spec.Affinity; daemon && affinity != nil {
		// The controller has replaced the node affinity with the name of the pod's node.
		affinity.NodeAffinity = nil
		if *affinity == (corev1.Affinity{}) {
			pod.Spec.Affinity = nil
		}
	}
	candidate := newCandidatePod(o.ID.Namespace, pod.Labels, pod.Spec, daemon)
	return func(b *builder) error {
		bound.Pod = b.pods.share(candidate)
		b.Pods = append(b.Pods, bound)
		return nil
	}, nil
}

func readDaemonSet(o source.Object) (step, error) {
	var set appsv1.DaemonSet
	if err := cmp.Or(o.DecodeChecked(&set), o.CheckRequests(&set.Spec.Template.Spec, "spec", "template", "spec")); err != nil {
		return nil, err
	}
	at, spec := o.Span("metadata", "name"), set.Spec.Template.Spec
	if len(spec.Containers) == 0 {
		return nil, source.ErrorAt(at, "%s has no spec.template.spec.containers", o.ID)
	}
	candidate := newCandidatePod(o.ID.Namespace, set.Spec.Template.Labels, spec, true)
	return func(b *builder) error {
		b.DaemonSets = append(b.DaemonSets, cluster.DaemonSet{Pod: b.pods.share(candidate), Name: set.Name, At: at})
		return nil
	}, nil
}

// cronSuffix matches the minutes since 1970, with which a CronJob's Jobs are named. A date starts with 20, and does not.
var cronSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-(2[6-9]|[3-9]\d)\d{6}$`) })

// ownerOf returns the workload behind a pod. A dump has no ReplicaSets or Jobs, but their names give their owners away.
func ownerOf(pod *corev1.Pod) cluster.Owner {
	if len(pod.OwnerReferences) == 0 {
		return cluster.Owner{}
	}
	ref := cmp.Or(metav1.GetControllerOfNoCopy(pod), &pod.OwnerReferences[0])
	switch ref.Kind {
	case "ReplicaSet":
		if name, ok := strings.CutSuffix(ref.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); ok {
			return cluster.Owner{Kind: "Deployment", Name: name}
		}
		if name, ok := strings.CutSuffix(ref.Name, "-"+pod.Labels["rollouts-pod-template-hash"]); ok {
			return cluster.Owner{Kind: "Rollout", Name: name}
		}
	case "Job":
		if suffix := cronSuffix().FindStringIndex(ref.Name); suffix != nil {
			return cluster.Owner{Kind: "CronJob", Name: ref.Name[:suffix[0]]}
		}
	case "Node":
		// A static pod is named for its file and its node. Without the node, those of all nodes are alike.
		return cluster.Owner{Kind: "Node", Name: strings.TrimSuffix(pod.Name, "-"+ref.Name)}
	}
	return cluster.Owner{Kind: ref.Kind, Name: ref.Name}
}

// A candidatePod is a pod that has been read, with the keys by which podStore finds an identical one.
type candidatePod struct {
	cluster.Pod
	specKey, key string
}

// newCandidatePod gives a spec its defaults, and takes out what differs between replicas without mattering.
func newCandidatePod(namespace string, labels map[string]string, spec corev1.PodSpec, daemon bool) candidatePod {
	podspec.Default(&spec)
	if daemon {
		podspec.AddDaemonSetTolerations(&spec)
	}
	podspec.AddDefaultTolerations(&spec)
	spec.NodeName = ""
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim == nil })
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			containers[i].Ports = slices.DeleteFunc(containers[i].Ports, func(p corev1.ContainerPort) bool { return p.HostPort == 0 })
		}
	}
	specKey, _ := spec.Marshal() // a decoded spec always has a protobuf form
	return candidatePod{
		Pod:     cluster.Pod{Namespace: namespace, Labels: labels, Spec: &spec},
		specKey: string(specKey),
		key:     namespace + fmt.Sprint(labels),
	}
}

// A podStore keeps one Pod for all the replicas that are alike, and one spec for all the Pods that are.
type podStore struct {
	specs map[string]*corev1.PodSpec
	pods  map[podKey]*cluster.Pod
}

type podKey struct {
	spec *corev1.PodSpec
	rest string
}

func newPodStore() podStore {
	return podStore{specs: map[string]*corev1.PodSpec{}, pods: map[podKey]*cluster.Pod{}}
}

func (s podStore) share(d candidatePod) *cluster.Pod {
	if s.specs[d.specKey] == nil {
		s.specs[d.specKey] = d.Spec
	}
	key := podKey{s.specs[d.specKey], d.key}
	if s.pods[key] == nil {
		s.pods[key] = &cluster.Pod{Namespace: d.Namespace, Labels: d.Labels, Spec: key.spec}
	}
	return s.pods[key]
}

// bindPods leaves out the pods that are on no known node, and works out what the others take.
func (b *builder) bindPods() {
	known := make(map[string]bool, len(b.Nodes))
	for _, node := range b.Nodes {
		known[node.Name] = true
	}
	b.Pods = slices.DeleteFunc(b.Pods, func(pod cluster.BoundPod) bool {
		id := source.Identity{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
		if pod.Node == "" {
			b.notes.Ignore(b.seen[id], id.String(), "a pod without spec.nodeName takes no room")
		} else if !known[pod.Node] {
			b.notes.Ignore(b.seen[id], id.String(), "spec.nodeName names no node of the inventory")
		}
		return !known[pod.Node]
	})
	requests := make(map[*corev1.PodSpec]cluster.Resources, len(b.pods.specs))
	for _, spec := range b.pods.specs {
		b.admit(spec)
		requests[spec] = cluster.RequestsOf(spec)
	}
	for _, pod := range b.pods.pods {
		pod.Requests, pod.Priority = requests[pod.Spec], b.priorityOf(pod.Spec)
	}
}

// admit gives a template, or a pod that a person wrote, the overhead of its RuntimeClass.
func (b *builder) admit(spec *corev1.PodSpec) {
	if spec.RuntimeClassName == nil || spec.Overhead != nil {
		return
	}
	for _, class := range b.RuntimeClasses {
		if class.Value.Name == *spec.RuntimeClassName && class.Value.Overhead != nil {
			spec.Overhead = class.Value.Overhead.PodFixed
		}
	}
}

func (b *builder) priorityOf(spec *corev1.PodSpec) int32 {
	if spec.Priority != nil {
		return *spec.Priority
	}
	if priority, ok := podspec.SystemPriority(spec.PriorityClassName); ok {
		return priority
	}
	for _, class := range b.PriorityClasses {
		if class.Value.Name == spec.PriorityClassName || class.Value.GlobalDefault && spec.PriorityClassName == "" {
			return class.Value.Value
		}
	}
	return 0
}
