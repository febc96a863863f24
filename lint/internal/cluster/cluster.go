// Package cluster describes nodes, pools and what already runs on them, as plain data.
package cluster

import (
	"sync"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/speclint/speclint/render/manifest"
)

// A Cluster is all that the inventory says. It is shared between units, and never changed once read.
type Cluster struct {
	// Assumed marks the cluster that stands in when there is no inventory.
	Assumed bool
	// Kubernetes is the version, such as 1.34, or empty if it is unknown.
	Kubernetes string
	// Schedulers run beside default-scheduler.
	Schedulers []string
	// PodSecurity is the level for namespaces that state none.
	PodSecurity string
	// NodePortRange is the API server's --service-node-port-range, or empty for its default.
	NodePortRange string
	// Platform is eks, gke or aks, or empty for any other.
	Platform string
	// ToleratesExtendedResources is set where admission lets a pod that asks for a GPU tolerate the taint of that name.
	ToleratesExtendedResources bool
	// SystemPrioritiesNeedQuota is set on GKE, which admits system-* priorities only under a quota scoped to them.
	SystemPrioritiesNeedQuota bool
	Sidecars                  []Sidecar

	// Guesses are the sizes of nodes that rest on a setting which the inventory does not state.
	Guesses []Guess

	Nodes []Node
	Pools []*Pool
	// Pods are bound to Nodes and have not finished. They include the pods of DaemonSets, where a dump lists them.
	Pods []BoundPod
	// DaemonSets have a pod on each eligible node, whether or not Pods lists it.
	DaemonSets []DaemonSet

	PriorityClasses []Located[schedulingv1.PriorityClass]
	RuntimeClasses  []Located[nodev1.RuntimeClass]
	StorageClasses  []Located[storagev1.StorageClass]
	Volumes         []Located[corev1.PersistentVolume]
	Claims          []Located[corev1.PersistentVolumeClaim]
	Namespaces      []Located[corev1.Namespace]
	LimitRanges     []Located[corev1.LimitRange]
	Quotas          []Located[corev1.ResourceQuota]
	CSINodes        []Located[storagev1.CSINode]

	DeviceClasses        []Located[resourcev1.DeviceClass]
	DeviceSlices         []Located[resourcev1.ResourceSlice]
	DeviceClaims         []Located[resourcev1.ResourceClaim]
	DeviceClaimTemplates []Located[resourcev1.ResourceClaimTemplate]
	// DeviceCache keeps what has been worked out from DeviceSlices, for all copies of the cluster. It may be nil.
	DeviceCache *sync.Map

	// Admission has the CustomResourceDefinitions and the admission policies, with their bindings and params.
	Admission []*manifest.Object
}

// Located is an inventory object with its place in its file.
type Located[T any] struct {
	Value T
	At    manifest.Span
}

// A Sidecar is a container that a mesh injects into the pods that match all of its conditions.
type Sidecar struct {
	Name                       string
	Namespaces                 []string
	NamespaceLabels, PodLabels map[string]string
	Resources                  corev1.ResourceRequirements
	At                         manifest.Span
}

// A Guess says that the nodes of a pool that have the Taken resources may really have the Other.
type Guess struct {
	Pool         string
	Taken, Other Resources
	// Text says what is assumed, in a sentence.
	Text string
}

// ClaimUserAnnotation is put on one of DeviceClaims. It has the Kind/name of the workload whose pods the claim is reserved
// for, since an inventory that has been written again no longer has the names of pods.
const ClaimUserAnnotation = "speclint/user"
