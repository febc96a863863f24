package instance

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// Kubelet is the part of a kubelet's configuration that decides what is allocatable. Karpenter also takes CEL for amounts.
type Kubelet struct {
	MaxPods        *intstr.IntOrString            `json:"maxPods"`
	PodsPerCore    int64                          `json:"podsPerCore"`
	KubeReserved   map[corev1.ResourceName]Scalar `json:"kubeReserved"`
	SystemReserved map[corev1.ResourceName]Scalar `json:"systemReserved"`
	EvictionHard   map[string]Scalar              `json:"evictionHard"`
	// EvictionSoft takes nothing from allocatable. It is here so as not to be taken for a slip.
	EvictionSoft map[string]Scalar `json:"evictionSoft"`
}

// A Scalar is a string or a number, as text.
type Scalar string

// UnmarshalText keeps the text as it is written.
func (s *Scalar) UnmarshalText(text []byte) error {
	*s = Scalar(text)
	return nil
}

// Apply puts the configuration into settings, and returns the fields that it could not read.
func (k *Kubelet) Apply(settings *Settings) (unread []string) {
	amount := func(field string, name corev1.ResourceName, text Scalar) (int64, bool) {
		quantity, err := resource.ParseQuantity(string(text))
		if err != nil {
			unread = append(unread, field+"."+string(name))
		}
		return cluster.Amount(name, quantity), err == nil
	}
	reserved := func(field string, stated map[corev1.ResourceName]Scalar) cluster.Resources {
		amounts := cluster.Resources{}
		for _, name := range slices.Sorted(maps.Keys(stated)) {
			if n, ok := amount(field, name, stated[name]); ok {
				amounts[name] = n
			}
		}
		return amounts
	}
	if k.MaxPods != nil {
		settings.MaxPods = cmp.Or(int64(k.MaxPods.IntValue()), settings.MaxPods)
		if k.MaxPods.IntValue() == 0 {
			unread = append(unread, "maxPods")
		}
	}
	settings.PodsPerCore = k.PodsPerCore
	settings.KubeReserved, settings.SystemReserved = reserved("kubeReserved", k.KubeReserved), reserved("systemReserved", k.SystemReserved)
	settings.Eviction = map[corev1.ResourceName]Threshold{}
	threshold := func(signal string, name corev1.ResourceName) {
		text, stated := k.EvictionHard[signal]
		if percent, ok := percentage(string(text)); ok {
			settings.Eviction[name] = Threshold{Percent: percent}
		} else if stated {
			if n, ok := amount("evictionHard", name, text); ok {
				settings.Eviction[name] = Threshold{Amount: n}
			}
		}
	}
	threshold("memory.available", corev1.ResourceMemory)
	threshold("nodefs.available", corev1.ResourceEphemeralStorage)
	return unread
}

// percentage reads a threshold such as 5%. The kubelet takes 100% to turn the threshold off.
func percentage(text string) (float64, bool) {
	number, ok := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if percent == 100 {
		percent = 0
	}
	return percent, ok && err == nil && percent >= 0 && percent < 100
}
