package karpenter

import (
	"fmt"
	"strconv"

	"github.com/speclint/speclint/render/manifest"
)

// An AutoModePool is a NodePool that EKS Auto Mode makes by itself.
type AutoModePool struct {
	Name  string
	Zones []string
	// At is the setting that turns Auto Mode on.
	At manifest.Span
}

const autoModeNodePool = `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: %s}
spec:
  template:
    spec:
      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}
      taints: [%s]
      requirements:
      - {key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}
      - {key: eks.amazonaws.com/instance-category, operator: In, values: [c, m, r]}
      - {key: eks.amazonaws.com/instance-generation, operator: Gt, values: ["4"]}
      - {key: kubernetes.io/arch, operator: In, values: [%s]}
      - {key: topology.kubernetes.io/zone, operator: In, values: [%s]}`

// Manifest returns the NodePool as YAML.
func (p AutoModePool) Manifest() []byte {
	taints, architectures := "", "amd64"
	if p.Name == "system" {
		taints, architectures = "{key: CriticalAddonsOnly, effect: NoSchedule}", "amd64, arm64"
	}
	var zones []byte
	for _, zone := range p.Zones {
		zones = append(strconv.AppendQuote(zones, zone), ',')
	}
	return fmt.Appendf(nil, autoModeNodePool, p.Name, taints, architectures, zones)
}

// MoveTo makes findings about a NodePool that is in no file point at the given place.
func (np *NodePool) MoveTo(at manifest.Span) {
	np.requirementsAt, np.Pool.At, np.Pool.CountAt, np.Pool.MaxAt = at, at, at, at
}
