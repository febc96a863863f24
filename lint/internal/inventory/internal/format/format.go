// Package format defines the stored format, kind: Inventory, and what its pools mean.
package format

import (
	"encoding/json"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/internal/source"
)

// The names of the format. Files in it are committed, so a field is never removed or given another meaning.
const (
	APIVersion = "speclint/v1"
	Kind       = "Inventory"
)

// A Document is a kind: Inventory. schemas/inventory.schema.json describes its fields.
type Document struct {
	APIVersion    string    `json:"apiVersion"`
	Kind          string    `json:"kind"`
	Kubernetes    string    `json:"kubernetes,omitempty"`
	Platform      string    `json:"platform,omitempty"`
	Schedulers    []string  `json:"schedulers,omitempty"`
	PodSecurity   string    `json:"podSecurity,omitempty"`
	NodePortRange string    `json:"nodePortRange,omitempty"`
	Sidecars      []Sidecar `json:"sidecars,omitempty"`
	Pools         []Pool    `json:"pools,omitempty"`
	Running       []Running `json:"running,omitempty"`
}

// A Pool is an item of pools: nodes that are alike, apart from their zone.
type Pool struct {
	Name          string              `json:"name"`
	PartOf        string              `json:"partOf,omitempty"`
	Count         *int                `json:"count,omitempty"`
	Max           *int                `json:"max,omitempty"`
	Names         []string            `json:"names,omitempty"`
	Cordoned      bool                `json:"cordoned,omitempty"`
	Zones         []string            `json:"zones,omitempty"`
	ZoneCounts    []int               `json:"zoneCounts,omitempty"`
	InstanceType  string              `json:"instanceType,omitempty"`
	Allocatable   corev1.ResourceList `json:"allocatable,omitempty"`
	Capacity      corev1.ResourceList `json:"capacity,omitempty"`
	Labels        map[string]string   `json:"labels,omitempty"`
	ZoneLabels    map[string][]string `json:"zoneLabels,omitempty"`
	UnknownLabels *[]string           `json:"unknownLabels,omitempty"`
	Taints        []Taint             `json:"taints,omitempty"`

	FargateSelectors []cluster.FargateSelector `json:"fargateSelectors,omitempty"`
}

// A Sidecar is an item of sidecars: a container that a service mesh injects.
type Sidecar struct {
	Name            string                      `json:"name"`
	Namespaces      []string                    `json:"namespaces,omitempty"`
	NamespaceLabels map[string]string           `json:"namespaceLabels,omitempty"`
	PodLabels       map[string]string           `json:"podLabels,omitempty"`
	Resources       corev1.ResourceRequirements `json:"resources"`
}

// A Running is an item of running: identical pods that are already on nodes.
type Running struct {
	Name      string            `json:"name,omitempty"`
	Owner     string            `json:"owner,omitempty"`
	Namespace string            `json:"namespace,omitempty"`
	Pools     []string          `json:"pools,omitempty"`
	Nodes     []string          `json:"nodes,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Spec      corev1.PodSpec    `json:"spec"`
}

// A Taint is written as kubectl taint takes it, key=value:Effect, and is also read as a Node has it.
type Taint corev1.Taint

// MarshalText writes key=value:Effect.
func (t Taint) MarshalText() ([]byte, error) {
	return []byte((*corev1.Taint)(&t).ToString()), nil
}

// UnmarshalJSON reads either form, and checks the taint.
func (t *Taint) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		pair, effect, _ := strings.Cut(text, ":")
		t.Key, t.Value, _ = strings.Cut(pair, "=")
		t.Effect = corev1.TaintEffect(effect)
		return source.CheckTaint(corev1.Taint(*t))
	}
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.DisallowUnknownFields()
	if decoder.Decode((*corev1.Taint)(t)) != nil {
		return errors.New("write a taint as key=value:NoSchedule, with no space after the colon")
	}
	return source.CheckTaint(corev1.Taint(*t))
}

// DefaultMaxNodes is the most nodes that an inventory may have, unless the user raises the limit.
const DefaultMaxNodes = 20_000
