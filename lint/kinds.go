package lint

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/workload"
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
	controllers := map[string]workload.Controller{
		LikeDeployment: workload.Deployment, LikeStatefulSet: workload.StatefulSet, LikeDaemonSet: workload.DaemonSet,
		LikeReplicaSet: workload.ReplicaSet, LikeJob: workload.Job, LikePod: workload.Pod,
	}
	controller, ok := controllers[cmp.Or(k.Like, LikeDeployment)]
	if !ok {
		valid := strings.Join(slices.Sorted(maps.Keys(controllers)), ", ")
		return workload.Mapping{}, fmt.Errorf("it cannot be like %q; use one of %s", k.Like, valid)
	}
	mapping := workload.Mapping{
		Group: k.Group, Kind: k.Kind, Controller: controller, Replicas: undotted(k.Replicas), Template: undotted(k.Template),
		Labels: undotted(k.Labels), Resources: undotted(k.Resources), Fields: map[string]manifest.Path{},
	}
	for _, name := range slices.Sorted(maps.Keys(k.Fields)) {
		if !slices.Contains(workload.MappableFields(), name) {
			return mapping, fmt.Errorf("the field %q cannot be mapped; use one of %s", name, strings.Join(workload.MappableFields(), ", "))
		}
		if path := undotted(k.Fields[name]); path != nil {
			mapping.Fields[name] = path
		}
	}
	return mapping, nil
}

func undotted(path string) manifest.Path {
	if path == "" {
		return nil
	}
	return strings.Split(strings.TrimPrefix(path, "."), ".")
}
