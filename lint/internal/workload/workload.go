// Package workload turns objects into pod templates with counts, as they are after defaults and admission.
package workload

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload/operator"
	"github.com/speclint/speclint/render/manifest"
)

// A Set is what the objects of one unit, or one target, ask of a cluster.
type Set struct {
	Workloads []*Workload
	Budgets   []*Budget
	Quotas    []*Quota
	// NamespaceLabels has the labels of each namespace that the objects or the inventory declare.
	NamespaceLabels map[string]map[string]string
	// Faults are what the API server would refuse, and notes on what is not checked.
	Faults []fault.Fault
	// Cluster is the cluster that was given, with the devices and volume attachments that the workloads ask for as
	// resources of its nodes. It is nil if they ask for none.
	Cluster *cluster.Cluster
}

// A Controller is the way in which a workload makes and replaces its pods. A custom resource takes the nearest.
type Controller int

// The controllers.
const (
	Deployment Controller = iota
	StatefulSet
	DaemonSet
	ReplicaSet // and ReplicationController
	Job
	Pod
)

// A Phase says when a workload's pods run.
type Phase int

// The phases.
const (
	Release    Phase = iota // together, for as long as the release stands
	PreInstall              // alone, before the release's pods: a pre-install hook
	Beside                  // one workload at a time, beside the release's pods: other hooks, and CronJobs
)

// A Workload is an object that makes pods.
type Workload struct {
	Object     *manifest.Object
	Controller Controller
	Phase      Phase
	// UpgradeHook marks a hook that runs beside the old revision's pods, before an upgrade.
	UpgradeHook bool
	// Pod has the labels and tolerations that controllers add, apart from revision hashes and per-replica names.
	// Its matchLabelKeys are not merged into selectors.
	Pod *cluster.Pod
	// Replicas is the count at install: the autoscaler's minimum if there is one, and 0 for a DaemonSet.
	Replicas   int
	Autoscaler *Autoscaler
	Strategy   Strategy
	// Ordered marks a StatefulSet that makes each pod only once the one before it runs.
	Ordered bool
	Volumes []Volume
	// Unplaced says why the checker leaves the workload out: admission refuses it, it has another scheduler, it is a
	// test hook or suspended, or a value that placement needs is unknown. It is empty for a workload that is placed.
	Unplaced string
	// PriorityUnknown is set when the pod names a PriorityClass that nothing declares.
	PriorityUnknown bool
	// NeverPreempts is set by preemptionPolicy: Never.
	NeverPreempts bool
	// ReplicasCause is the field that gives Replicas, which may be the autoscaler's.
	ReplicasCause fault.Cause
	// SpecPath is where Object holds the pod's spec. A custom resource keeps some fields elsewhere: see Field.
	SpecPath manifest.Path
	// Owner is what the workload's running pods name as theirs. For a custom resource it is what the operator makes.
	Owner cluster.Owner
	// OtherOwners are those of the inventory's pods that the workload replaces too: an operator makes up names.
	OtherOwners []cluster.Owner
	// Group tells the workload from the others that Object makes. It is empty for most.
	Group string
	// Parent is the custom resource whose settings Object inherits, if any.
	Parent *manifest.Object
	// Assumes has a sentence for each thing that was taken to be true, and that every verdict that holds rests on.
	Assumes []string
	// ReplicaSetQuota is set for a Deployment whose next ReplicaSet a ResourceQuota would refuse.
	ReplicaSetQuota *Quota

	origins []fieldOrigin
	// mapped is the template of a custom resource's pods, which knows where each of its fields comes from.
	mapped *operator.Value
	// freeVolumes are the claims that are taken to put no limit on placement, and so are not in Volumes.
	freeVolumes []Volume
}

// A fieldOrigin says where a part of the pod's spec was written, if not at its own place under SpecPath.
type fieldOrigin struct {
	from manifest.Path
	to   fault.Cause
	// whole is set when the part is made from the field, and is no copy of it.
	whole bool
}

// Field returns the cause that is the given field of the pod's spec. It is in the inventory for an injected sidecar.
func (w *Workload) Field(label string, path ...string) fault.Cause {
	cause, _ := w.locate(path)
	cause.Label = label
	return cause
}

// EditableField is Field for a change. If the workload's object only has a setting from which the field is derived, and
// which has another form, it returns a place that the object does not have.
func (w *Workload) EditableField(path ...string) fault.Cause {
	cause, derived := w.locate(path)
	if derived && (cause.Object == w.Object || cause.Object == w.Parent && w.Parent != nil) {
		return fault.Cause{Object: w.Object, Path: w.SpecPath.Field(path...)}
	}
	return cause
}

func (w *Workload) locate(path manifest.Path) (cause fault.Cause, derived bool) {
	best := fieldOrigin{to: fault.Cause{Object: w.Object, Path: w.SpecPath}}
	for _, m := range w.origins {
		if yamlfile.HasPrefix(path, m.from) && len(m.from) >= len(best.from) {
			best = m
		}
	}
	if w.mapped != nil && best.from == nil {
		if at := w.mapped.Locate(manifest.Path{"spec"}.Field(path...)...); at.Object != nil {
			return fault.Cause{Object: at.Object, Path: at.Path}, at.Derived
		}
	}
	if best.whole {
		return below(best.to, ""), true
	}
	return below(best.to, "", path[len(best.from):]...), false
}

// Owns reports whether a pod of the inventory is one of the workload's, which it replaces.
func (w *Workload) Owns(pod cluster.BoundPod) bool {
	if w.Controller == Pod {
		return pod.Namespace == w.Pod.Namespace && pod.Name == w.Object.Name
	}
	return pod.Namespace == w.Pod.Namespace && (pod.Owner == w.Owner || slices.Contains(w.OtherOwners, pod.Owner))
}

// String returns the workload's Kind/name.
func (w *Workload) String() string { return w.Object.Kind + "/" + w.Object.Name }

// An Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	Max      int
	MaxCause fault.Cause
}

// A Strategy is how a new revision replaces the old, with its defaults filled in.
type Strategy struct {
	Type                     StrategyType
	MaxSurge, MaxUnavailable intstr.IntOrString
	// KeepsOld marks a blue-green rollout, in which no old pod goes until all new ones run.
	KeepsOld bool
	// SurgesFully marks a rollout in which an old pod goes only while all of MaxSurge runs beside the replicas.
	SurgesFully bool
	// Partition is the number of a StatefulSet's replicas that keep the old revision.
	Partition int
	// Path is where Object holds the strategy, or would.
	Path manifest.Path
	// BoundsPath is the parent of maxSurge and maxUnavailable.
	BoundsPath manifest.Path
}

// A StrategyType is a kind of Strategy.
type StrategyType int

// The strategy types.
const (
	NoRollout StrategyType = iota // OnDelete, and controllers that do not replace pods
	RollingUpdate
	Recreate
)

// A Budget is a PodDisruptionBudget.
type Budget struct {
	Object                       *manifest.Object
	MinAvailable, MaxUnavailable *intstr.IntOrString
	// Selects lists the workloads whose pods the budget selects.
	Selects []*Workload
	// Setting is set for a budget that an operator makes. It is the field of Object, a custom resource, that decides it.
	Setting *fault.Cause
}

// A Quota is a ResourceQuota, with what each pod in its scope costs. Its resources have the quota's names.
type Quota struct {
	Name string
	// Hard is the bound, and Used what others take: pods of the inventory that the set does not replace.
	Hard, Used cluster.Resources
	// Cost is that of one pod, with the claims that it has to itself, for each workload in the quota's namespace and scopes.
	Cost map[*Workload]cluster.Resources
	// Causes has the place of each bound.
	Causes map[corev1.ResourceName]fault.Cause
}

// A Volume is a claim that limits where pods can run.
type Volume struct {
	// Claim is namespace/name for a claim that all pods naming it share, and empty for one that each replica has to itself.
	Claim string
	Mode  corev1.PersistentVolumeAccessMode
	// Supplies are what the claim can bind to. With none, it never binds; a claim that binds anywhere has one, with no Nodes.
	Supplies []*Supply
	// AllBound marks a claim template whose replicas all have their volumes already. Supplies then has only those.
	AllBound bool
	// Immediate marks a claim that binds before its pod is scheduled, with no regard for where the pod may run.
	Immediate bool
	// Ephemeral marks a claim that is deleted with its pod, and so does not hold the replacement to a place.
	Ephemeral bool
	// Missing says why a claim with no Supplies has none.
	Missing string
	Cause   fault.Cause
}

// A Supply is a set of interchangeable PersistentVolumes, or a StorageClass that makes them on demand. Claims that
// compete for the same volumes share one Supply.
type Supply struct {
	// Nodes selects where a volume can be used; nil is anywhere.
	Nodes *corev1.NodeSelector
	// Count is the number of volumes, or Provisioned.
	Count int
	// Zonal marks provisioned volumes that stay in the zone where they were made.
	Zonal bool
	// MayBeZonal is set if the inventory does not show whether they do. It says what is assumed, in a sentence.
	MayBeZonal string
}

// Provisioned is the Count of a Supply that makes volumes on demand.
const Provisioned = -1

// ReplicaSetCount is the name under which a quota bounds ReplicaSets.
const ReplicaSetCount corev1.ResourceName = "count/replicasets.apps"
