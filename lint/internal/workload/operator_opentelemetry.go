package workload

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/render/manifest"
)

// collector adds an OpenTelemetryCollector. As a sidecar it has no pods of its own.
func (b *builder) collector(e *entry) {
	var kind string
	m := Mapping{
		Replicas: dotted("spec.replicas"), Labels: dotted("metadata.labels"), Resources: dotted("spec.resources"),
		Fields: underSpec("affinity", "hostNetwork", "nodeSelector", "priorityClassName", "tolerations", "topologySpreadConstraints",
			"volumes"),
	}
	switch e.text("spec", "mode") {
	case "", "deployment":
		kind, m.Controller = "Deployment", Deployment
	case "statefulset":
		kind, m.Controller = "StatefulSet", StatefulSet
	case "daemonset":
		kind, m.Controller = "DaemonSet", DaemonSet
		delete(m.Fields, "topologySpreadConstraints")
	case "sidecar":
		return
	default:
		b.notChecked(e.Object, "", "not placed: its mode is unknown", e.field("", "spec", "mode"))
		return
	}
	d := b.mapped(e, m)
	spec, labels := d.Pod.Spec, d.Pod.Labels
	d.Owner = cluster.Owner{Kind: kind, Name: e.Name + "-collector"}
	maps.Copy(labels, map[string]string{
		"app.kubernetes.io/name":      cmp.Or(labels["app.kubernetes.io/name"], d.Owner.Name),
		"app.kubernetes.io/instance":  e.namespace + "." + e.Name,
		"app.kubernetes.io/component": "opentelemetry-collector", "app.kubernetes.io/part-of": "opentelemetry",
		"app.kubernetes.io/managed-by": "opentelemetry-operator",
	})
	spec.Containers[0].Name = "otc-container"
	b.addContainers(d, dotted("spec.additionalContainers"), "containers", &spec.Containers)
	b.addContainers(d, dotted("spec.initContainers"), "initContainers", &spec.InitContainers)
	b.collectorPorts(d)
	b.collectorController(d)
	if e.has("spec", "autoscaler", "maxReplicas") && d.Controller != DaemonSet {
		least := int32(min(d.Replicas, DefaultMaxReplicas))
		b.autoscale(d, b.readRange(scaleRange{e, least, least, dotted("spec.autoscaler.minReplicas"),
			dotted("spec.autoscaler.maxReplicas")}))
	}
}

func (b *builder) collectorPorts(d *pendingWorkload) {
	var ports []struct {
		corev1.ServicePort `json:",inline"`
		HostPort           int32 `json:"hostPort"`
	}
	b.readPodField(d, dotted("spec.ports"), dotted("containers.0.ports"), &ports)
	main := &d.Pod.Spec.Containers[0]
	for _, port := range ports {
		if port.Port > 0 {
			main.Ports = append(main.Ports,
				corev1.ContainerPort{ContainerPort: port.Port, HostPort: port.HostPort, Protocol: port.Protocol})
		}
	}
}

// collectorController reads the fields that belong to one mode.
func (b *builder) collectorController(d *pendingWorkload) {
	e, role := d.entry, manifest.Path{"strategy"}
	switch d.Controller {
	case Deployment:
		var stated appsv1.DeploymentStrategy
		path := dotted("spec.deploymentUpdateStrategy")
		b.decode(e, path, role, &stated)
		d.Strategy = deploymentStrategy(stated, path)
	case DaemonSet:
		var stated appsv1.DaemonSetUpdateStrategy
		path := dotted("spec.daemonSetUpdateStrategy")
		b.decode(e, path, role, &stated)
		d.Strategy = daemonSetStrategy(stated, path)
	default:
		var templates []corev1.PersistentVolumeClaim
		path := dotted("spec.volumeClaimTemplates")
		b.decode(e, path, path[1:], &templates)
		d.addClaimTemplates(templates, path)
		d.Ordered = e.text("spec", "podManagementPolicy") == string(appsv1.OrderedReadyPodManagement)
	}
}
