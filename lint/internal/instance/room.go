package instance

import (
	"cmp"
	"maps"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

const (
	mi = 1 << 20
	gi = 1 << 30

	// vmOverhead is the share of a machine's memory that Karpenter expects the hypervisor and the kernel to keep.
	vmOverhead = 0.075
)

// Settings are what a node's image and its kubelet's configuration change. The zero value is each provider's default.
type Settings struct {
	MaxPods, PodsPerCore int64
	// KubeReserved replaces the provider's formula, resource by resource. SystemReserved comes on top.
	KubeReserved, SystemReserved cluster.Resources
	// Eviction has the hard thresholds, for memory and ephemeral storage.
	Eviction map[corev1.ResourceName]Threshold
	// Disk is the size of the kubelet's disk in bytes, or 0 if it is unknown.
	Disk int64
	// LocalDisks gives the kubelet the machine's NVMe disks in place of Disk, where it has any.
	LocalDisks bool
	// ReservesByMaxPods is set for Bottlerocket and Windows. Amazon Linux reserves memory for as many pods as the
	// network interfaces allow, whatever MaxPods is.
	ReservesByMaxPods bool
	// ManagedNodeGroup is set for a managed node group of EKS, which caps the pods that network interfaces allow.
	ManagedNodeGroup bool
	// Karpenter selects its estimates on Azure, where they are lower than what AKS documents.
	Karpenter bool
}

// A Threshold is an amount, or else a percentage of capacity.
type Threshold struct {
	Amount  int64
	Percent float64
}

func (t Threshold) of(capacity int64) int64 {
	return t.Amount + int64(math.Ceil(float64(capacity)*t.Percent/100))
}

// Room returns the capacity of a node of this type, and the part of it that pods may request.
func (t *Type) Room(s Settings) (capacity, allocatable cluster.Resources) {
	capacity = t.capacity(s)
	reserved := t.kubeReserved(s, capacity[corev1.ResourcePods])
	maps.Copy(reserved, s.KubeReserved)
	eviction := map[corev1.ResourceName]Threshold{
		corev1.ResourceMemory:           {Amount: 100 * mi},
		corev1.ResourceEphemeralStorage: {Percent: 10},
	}
	if t.Cloud == Azure && s.Karpenter {
		eviction[corev1.ResourceMemory] = Threshold{Amount: 750 * mi}
	}
	maps.Copy(eviction, s.Eviction)

	allocatable = cluster.Resources{corev1.ResourceEphemeralStorage: cluster.Unlimited}
	for name, amount := range capacity {
		allocatable[name] = max(0, amount-reserved[name]-s.SystemReserved[name]-eviction[name].of(amount))
	}
	return capacity, allocatable
}

func (t *Type) capacity(s Settings) cluster.Resources {
	capacity := t.devices()
	capacity[corev1.ResourceCPU] = t.CPUs * 1000
	capacity[corev1.ResourceMemory] = t.memory(s) * mi
	capacity[corev1.ResourcePods] = cmp.Or(s.MaxPods, number(t.fact("pods")), cluster.DefaultMaxPods)
	if s.ManagedNodeGroup && s.MaxPods == 0 {
		capacity[corev1.ResourcePods] = min(capacity[corev1.ResourcePods], t.managedMaxPods())
	}
	if s.PodsPerCore > 0 {
		capacity[corev1.ResourcePods] = min(capacity[corev1.ResourcePods], s.PodsPerCore*t.CPUs)
	}
	if gigabytes := number(t.fact("nvme")); s.LocalDisks && gigabytes > 0 {
		capacity[corev1.ResourceEphemeralStorage] = gigabytes * 1e9
	} else if s.Disk > 0 {
		capacity[corev1.ResourceEphemeralStorage] = s.Disk
	}
	return capacity
}

// managedMaxPods is the cap that EKS puts on the pods of a managed node.
func (t *Type) managedMaxPods() int64 {
	const largeCPUs, largeMaxPods = 30, 250
	if t.CPUs < largeCPUs {
		return cluster.DefaultMaxPods
	}
	return largeMaxPods
}

// memory returns the MiB that the kubelet sees.
func (t *Type) memory(s Settings) int64 {
	memory := t.MemoryMiB
	if t.Cloud == AWS && t.Arch() == "arm64" {
		memory -= 64 // Graviton sets this aside for contiguous allocations.
	}
	if t.Cloud == AWS || t.Cloud == Azure && s.Karpenter {
		memory -= int64(math.Ceil(float64(memory) * vmOverhead))
	}
	return memory
}

// A bracket takes a share, in ten-thousandths, of what lies between the bracket before it and its own bound.
type bracket struct{ upTo, share int64 }

// The brackets are in thousandths of a CPU, and in MiB. EKS reserves CPU as GKE does, and Karpenter on Azure
// reserves memory as GKE does.
var (
	gkeCPU    = []bracket{{1000, 600}, {2000, 100}, {4000, 50}, {math.MaxInt64, 25}}
	aksCPU    = []bracket{{1000, 600}, {2000, 400}, {4000, 200}, {math.MaxInt64, 100}}
	gkeMemory = []bracket{{4 << 10, 2500}, {8 << 10, 2000}, {16 << 10, 1000}, {128 << 10, 600}, {math.MaxInt64, 200}}
)

func reserve(amount int64, brackets []bracket) int64 {
	var sum, from int64
	for _, b := range brackets {
		sum += max(0, min(amount, b.upTo)-from) * b.share
		from = b.upTo
	}
	return sum / 10000
}

func (t *Type) kubeReserved(s Settings, pods int64) cluster.Resources {
	cpu, memory := reserve(t.CPUs*1000, gkeCPU), reserve(t.MemoryMiB, gkeMemory)
	switch t.Cloud {
	case AWS:
		if !s.ReservesByMaxPods {
			pods = number(t.fact("pods"))
		}
		memory = 11*pods + 255
	case GCP:
		if t.fact("shared") != "" {
			cpu = 1060
		}
	case Azure:
		cpu = reserve(t.CPUs*1000, aksCPU)
		if !s.Karpenter {
			memory = min(20*pods+50, t.MemoryMiB/4)
		}
	}
	return cluster.Resources{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory * mi, corev1.ResourceEphemeralStorage: gi}
}
