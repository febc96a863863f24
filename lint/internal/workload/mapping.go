package workload

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/render/manifest"
)

// A Mapping says where a custom resource keeps the parts of its pods. A path may be nil, and a field absent.
type Mapping struct {
	// Group is the kind's API group. If it is empty, the kind is mapped in every group.
	Group, Kind string
	// Controller is the one that the operator is most like. Its default strategy applies.
	Controller Controller
	Replicas   manifest.Path
	// Template is a whole pod template, with metadata and spec.
	Template manifest.Path
	// Labels are the pod's, and Resources those of its main container.
	Labels, Resources manifest.Path
	// Fields has the path of each field of the pod's spec that MappableFields names.
	Fields map[string]manifest.Path
}

// MappableFields lists the fields of a pod's spec that a Mapping can give on their own.
func MappableFields() []string { return slices.Sorted(maps.Keys(specFields(&corev1.PodSpec{}))) }

func specFields(spec *corev1.PodSpec) map[string]any {
	return map[string]any{
		"affinity": &spec.Affinity, "containers": &spec.Containers, "hostNetwork": &spec.HostNetwork,
		"initContainers": &spec.InitContainers, "nodeSelector": &spec.NodeSelector, "priorityClassName": &spec.PriorityClassName,
		"runtimeClassName": &spec.RuntimeClassName, "schedulerName": &spec.SchedulerName, "tolerations": &spec.Tolerations,
		"topologySpreadConstraints": &spec.TopologySpreadConstraints, "volumes": &spec.Volumes,
	}
}

// underSpec maps fields that a custom resource has directly under its spec, by the names that a pod has for them.
func underSpec(names ...string) map[string]manifest.Path {
	fields := map[string]manifest.Path{}
	for _, name := range names {
		fields[name] = manifest.Path{"spec", name}
	}
	return fields
}

// custom adds the workloads of a kind that is not built in, if it is known to carry pods.
func (b *builder) custom(e *entry) {
	for _, m := range b.Mappings {
		if m.Kind == e.Kind && (m.Group == "" || m.Group == e.group()) {
			b.mapped(e, m)
			return
		}
	}
	switch e.Kind + "." + e.group() {
	case "Rollout.argoproj.io":
		b.argoRollout(e)
	case "Prometheus.monitoring.coreos.com":
		b.prometheus(e)
	case "Alertmanager.monitoring.coreos.com":
		b.alertmanager(e)
	case "OpenTelemetryCollector.opentelemetry.io":
		b.collector(e)
	case "Cluster.postgresql.cnpg.io":
		b.postgres(e)
	default:
		if path := templateSpecPath().Field("containers"); !e.refused && e.has(path...) {
			b.notChecked(e.Object, "", "not placed: its kind is not known; map it under kinds in the configuration", e.field("", "kind"))
		}
	}
}

func (b *builder) mapped(e *entry, m Mapping) *pendingWorkload {
	template, specPath := &corev1.PodTemplateSpec{}, manifest.Path{"spec"}
	if m.Template != nil {
		b.decode(e, m.Template, manifest.Path{"template"}, template)
		specPath = m.Template.Field("spec")
	}
	if m.Labels != nil {
		b.decode(e, m.Labels, dotted("template.metadata.labels"), &template.Labels)
	}
	d := b.addWorkload(e, m.Controller, template, specPath)
	d.partial, d.Strategy = m.Template == nil, defaultStrategy(m.Controller)
	fields := specFields(&template.Spec)
	for _, name := range slices.Sorted(maps.Keys(m.Fields)) {
		if into, ok := fields[name]; ok {
			b.readPodField(d, m.Fields[name], manifest.Path{name}, into)
		}
	}
	if d.partial && len(template.Spec.Containers) == 0 {
		template.Spec.Containers = []corev1.Container{{Name: "main"}}
	}
	if m.Resources != nil && len(template.Spec.Containers) > 0 {
		b.readPodField(d, m.Resources, dotted("containers.0.resources"), &template.Spec.Containers[0].Resources)
	}
	if m.Replicas != nil && m.Controller != DaemonSet {
		var replicas *int32
		b.decode(e, m.Replicas, manifest.Path{"replicas"}, &replicas)
		d.setReplicas(replicas, m.Replicas...)
	}
	return d
}

// readPodField reads the field at path as the part of the pod's spec at role.
func (b *builder) readPodField(d *pendingWorkload, path, role manifest.Path, into any) {
	b.decode(d.entry, path, role, into)
	d.origins = append(d.origins, fieldOrigin{from: role, to: fault.Cause{Object: d.Object, Path: path}})
}

// defaultStrategy is that of a custom resource that has no field for it.
func defaultStrategy(controller Controller) Strategy {
	path := manifest.Path{"spec"}
	switch controller {
	case Deployment:
		return deploymentStrategy(appsv1.DeploymentStrategy{}, path)
	case StatefulSet:
		return statefulSetStrategy(appsv1.StatefulSetUpdateStrategy{}, path)
	case DaemonSet:
		return daemonSetStrategy(appsv1.DaemonSetUpdateStrategy{}, path)
	default:
		return Strategy{}
	}
}

// addContainers appends the containers that a custom resource lists beside its operator's own. One that has the main
// container's name patches it. One that asks for nothing is left out: it may patch another whose defaults are unknown.
func (b *builder) addContainers(d *pendingWorkload, path manifest.Path, role string, to *[]corev1.Container) {
	var listed []corev1.Container
	b.decode(d.entry, path, manifest.Path{role}, &listed)
	main := &d.Pod.Spec.Containers
	for i, c := range listed {
		at := fault.Cause{Object: d.Object, Path: path.Index(i)}
		switch asks := len(c.Resources.Requests)+len(c.Resources.Limits) > 0; {
		case !asks:
		case c.Name == (*main)[0].Name:
			own := &(*main)[0].Resources
			own.Requests, own.Limits = withDefaults(c.Resources.Requests, own.Requests), withDefaults(c.Resources.Limits, own.Limits)
			d.origins = append(d.origins, fieldOrigin{from: dotted("containers.0.resources"), to: below(at, "", "resources")})
		default:
			d.origins = append(d.origins, fieldOrigin{from: manifest.Path{role}.Index(len(*to)), to: at})
			*to = append(*to, c)
		}
	}
}
