package lint

import (
	"cmp"
	"errors"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/podmap"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/lint/internal/workload/operator"
	"github.com/speclint/speclint/render/manifest"
)

// The values of CustomKind.Like.
const (
	LikeDeployment  = "Deployment"
	LikeStatefulSet = "StatefulSet"
	LikeDaemonSet   = "DaemonSet"
	LikeReplicaSet  = "ReplicaSet"
	LikeJob         = "Job"
	LikePod         = "Pod"
)

// A CustomKind says where a custom resource keeps the parts of its pods, so that it is checked as a workload.
// Paths are dotted, as in spec.template, and any may be empty.
type CustomKind struct {
	// Group is the API group. If it is empty, the kind is mapped in every group.
	Group, Kind string
	// Like is the controller that the operator is most like. Empty is LikeDeployment.
	Like     string
	Replicas string
	// Template is a whole pod template, with metadata and spec.
	Template string
	// Labels are the pod's, and Resources those of its main container.
	Labels, Resources string
	// Fields has the paths of single fields of the pod's spec, such as nodeSelector, by their names there.
	Fields map[string]string
	// Entry is an entry of kinds as the configuration has it, with any of its keys. If it is set, it replaces the fields above.
	Entry *yaml.Node
	// At is where the kind is written, for errors.
	At manifest.Span
}

func mappingsOf(kinds []CustomKind) ([]workload.Mapping, error) {
	mappings := make([]workload.Mapping, len(kinds))
	for i, kind := range kinds {
		var err error
		if mappings[i], err = kind.mapping(); err != nil {
			return nil, fault.ErrorAt(kind.At, "kind %s: %w", kind.Kind, err)
		}
	}
	return mappings, nil
}

func (k CustomKind) mapping() (workload.Mapping, error) {
	var mapping workload.Mapping
	if k.Entry == nil {
		mapping.Group, mapping.Kind = k.Group, k.Kind
		mapping.Pods = podmap.Pods{
			Like: k.Like, Replicas: k.Replicas, Template: k.Template, Labels: k.Labels, Resources: k.Resources, Fields: k.Fields,
		}
		return mapping, operator.Check(&mapping)
	}
	documents, err := yamlfile.Parse("entry", yamlfile.AppendJSON(nil, k.Entry), yamlfile.Limits{})
	if err != nil || len(documents) == 0 {
		return mapping, cmp.Or(err, errors.New("the entry is empty"))
	}
	if err := documents[0].Decode(&mapping); err != nil {
		return mapping, errors.New(yamlfile.AsError(err).Cause)
	}
	return mapping, operator.Check(&mapping)
}
