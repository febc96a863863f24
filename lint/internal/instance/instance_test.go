package instance

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
)

func TestRoom(t *testing.T) {
	tests := []struct {
		name, instanceType string
		settings           Settings
		want               map[corev1.ResourceName]string
	}{
		{"Karpenter's defaults", "m6a.2xlarge", Settings{},
			map[corev1.ResourceName]string{"cpu": "7910m", "memory": "29317Mi", "pods": "58"}},
		{"a burstable type", "t3.small", Settings{}, map[corev1.ResourceName]string{"cpu": "1930m", "memory": "1418Mi", "pods": "11"}},
		{"a GPU and the default disk", "g5.xlarge", Settings{Disk: 20 * gi},
			map[corev1.ResourceName]string{"memory": "14162Mi", "nvidia.com/gpu": "1", "ephemeral-storage": "17Gi"}},
		{"Neuron devices", "inf2.xlarge", Settings{},
			map[corev1.ResourceName]string{"aws.amazon.com/neuron": "1", "aws.amazon.com/neuroncore": "2"}},
		{"Amazon Linux reserves as much whatever maxPods is", "t3.small", Settings{MaxPods: 20},
			map[corev1.ResourceName]string{"memory": "1418Mi", "pods": "20"}},
		{"Bottlerocket reserves 11Mi for each", "t3.small", Settings{MaxPods: 20, ReservesByMaxPods: true},
			map[corev1.ResourceName]string{"memory": "1319Mi"}},
		{"podsPerCore only lowers the bound", "t3.small", Settings{PodsPerCore: 4}, map[corev1.ResourceName]string{"pods": "8"}},
		{"stated reservations", "t3.small", Settings{
			KubeReserved: cluster.Resources{"cpu": 200}, SystemReserved: cluster.Resources{"cpu": 100},
			Eviction: map[corev1.ResourceName]Threshold{"memory": {Percent: 50}},
		}, map[corev1.ResourceName]string{"cpu": "1700m", "memory": "571Mi"}},
		{"GKE", "e2-standard-4", Settings{}, map[corev1.ResourceName]string{"cpu": "3920m", "memory": "13622Mi", "pods": "110"}},
		{"GKE's shared cores", "e2-medium", Settings{}, map[corev1.ResourceName]string{"cpu": "940m", "memory": "2972Mi"}},
		{"GKE's GPUs", "g2-standard-24", Settings{}, map[corev1.ResourceName]string{"nvidia.com/gpu": "2"}},
		{"AKS reserves for each pod", "Standard_D2s_v5", Settings{MaxPods: 30},
			map[corev1.ResourceName]string{"cpu": "1900m", "memory": "7442Mi"}},
		{"AKS reserves a quarter at most", "standard_d2s_v5", Settings{}, map[corev1.ResourceName]string{"memory": "6044Mi"}},
		{"a constrained size has the vCPUs after its dash", "Standard_E8-4s_v5", Settings{},
			map[corev1.ResourceName]string{"cpu": "3860m"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			_, allocatable := Find(test.instanceType).Room(test.settings)
			for name, want := range test.want {
				if got := cluster.Format(name, allocatable[name]); got != want {
					t.Errorf("%s of %s is %s, want %s", name, test.instanceType, got, want)
				}
			}
		})
	}
}

func TestEveryTypeIsWhole(t *testing.T) {
	for cloud := range tables {
		seen := map[string]bool{}
		for _, it := range All(cloud) {
			labels := it.KarpenterLabels("")
			if seen[it.Name] || CloudOf(it.Name) != cloud || it.CPUs < 1 || it.MemoryMiB < 512 || labels["family"] == "" {
				t.Errorf("repeated or incomplete: %+v", it)
			}
			if cloud == AWS && (number(it.fact("pods")) == 0 || labels["generation"] == "") {
				t.Errorf("no pod limit or generation: %+v", it)
			}
			seen[it.Name] = true
		}
	}
}

func TestKarpenterLabels(t *testing.T) {
	for name, want := range map[string]map[string]string{
		"m7i-flex.large":           {"category": "m", "generation": "7", "family": "m7i-flex", "size": "large", "capability-flex": "true"},
		"u-6tb1.56xlarge":          {"category": "u", "generation": "1"},
		"m7g.large":                {"kubernetes.io/arch": "arm64", "memory": "8192"},
		"Standard_NC24ads_A100_v4": {"family": "N", "version": "4", "gpu-name": "A100", "gpu-count": "1"},
		"Standard_B2s":             {"family": "B", "version": "1", "series": "Bs"},
	} {
		got := Find(name).KarpenterLabels("")
		for key, value := range want {
			if got[key] != value {
				t.Errorf("%s of %s is %q, want %q", key, name, got[key], value)
			}
		}
	}
}

func TestNearest(t *testing.T) {
	for name, want := range map[string]string{"m6i.lrage": "m6i.large", "m6i-large": "m6i.large", "n2-standrd-4": "n2-standard-4",
		"D4s_v5": "Standard_D4s_v5"} {
		if got := Nearest(name); got != want {
			t.Errorf("nearest to %s is %s, want %s", name, got, want)
		}
	}
}
