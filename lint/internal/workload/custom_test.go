package workload_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/workload"
)

func custom(apiVersion, kind, spec string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: main}, spec: {" + spec + "}}"
}

func rollout(spec string) string    { return custom("argoproj.io/v1alpha1", "Rollout", spec) }
func prometheus(spec string) string { return custom("monitoring.coreos.com/v1", "Prometheus", spec) }
func postgres(spec string) string   { return custom("postgresql.cnpg.io/v1", "Cluster", spec) }
func collector(spec string) string {
	return custom("opentelemetry.io/v1beta1", "OpenTelemetryCollector", spec)
}

func TestCustomResources(t *testing.T) {
	const template = "template: " + podTemplate + ", "
	run(t, each(func(w *workload.Workload) string {
		return fmt.Sprintf("%s/%s %d, %s, %s", w.Owner.Kind, w.Owner.Name, w.Replicas, describeRequests(w), describeStrategy(w))
	}), []row{
		{name: "a canary", objects: []string{rollout(template + "replicas: 4, strategy: {canary: {maxSurge: 2}}")},
			want: "Rollout/main 4, 0m 0Mi, +2 -25% at spec.strategy.canary"},
		{name: "blue-green doubles", objects: []string{rollout(template + "strategy: {blueGreen: {}}")},
			want: "Rollout/main 1, 0m 0Mi, +100% -0 at spec.strategy.blueGreen"},
		{name: "a Rollout takes over a Deployment", objects: []string{"container {resources: {requests: {cpu: 1}}}",
			rollout("workloadRef: {kind: Deployment, name: web, scaleDown: onsuccess}")},
			want: "Deployment/web 0, 1000m 0Mi, +25% -25% at spec.strategy.rollingUpdate; Rollout/main 1, 1000m 0Mi, " +
				"+25% -25% at spec.strategy.canary"},
		{name: "whose template is elsewhere", objects: []string{rollout("workloadRef: {kind: Deployment, name: web}")},
			want: "its pod template is elsewhere", faults: []string{"not-checked at spec.workloadRef"}},
		{name: "shards, with a sidecar and a patch",
			want: "StatefulSet/prometheus-main 2, 2110m 51Mi, +0 -1 at spec.updateStrategy.rollingUpdate; " +
				"StatefulSet/prometheus-main-shard-1 2, " +
				"2110m 51Mi, +0 -1 at spec.updateStrategy.rollingUpdate",
			objects: []string{prometheus(`replicas: 2, shards: 2, retention: 1d, resources: {requests: {cpu: 1, memory: 1Mi}},
				thanos: {resources: {requests: {cpu: 100m}}},
  containers: [{name: prometheus, resources: {requests: {cpu: 2}}}]`)}},
		{name: "shards share their faults", objects: []string{prometheus("shards: 2, resources: {requests: {memory: 1GB}}")},
			want:   "the API server refuses it; the API server refuses it",
			faults: []string{"invalid-manifest at spec.resources.requests.memory"}},
		{name: "Alertmanager", objects: []string{custom("monitoring.coreos.com/v1", "Alertmanager", "replicas: 3")},
			want: "StatefulSet/alertmanager-main 3, 10m 250Mi, +0 -1 at spec.updateStrategy.rollingUpdate"},
		{name: "a collector's autoscaler",
			objects: []string{collector("autoscaler: {minReplicas: 2, maxReplicas: 4}, deploymentUpdateStrategy: {type: Recreate}")},
			want:    "Deployment/main-collector 2, 0m 0Mi, recreate"},
		{name: "a collector on each node", objects: []string{collector("mode: daemonset, replicas: 3")},
			want: "DaemonSet/main-collector 0, 0m 0Mi, +0 -1 at spec.daemonSetUpdateStrategy.rollingUpdate"},
		{name: "a collector as a sidecar", objects: []string{collector("mode: sidecar")}},
		{name: "unknown instances", objects: []string{postgres(`instances: "${N}"`)}, want: "spec.instances holds ${N}",
			faults: []string{"not-checked"}},
		{name: "another group's Cluster", objects: []string{custom("cluster.x-k8s.io/v1beta1", "Cluster", "")}},
	})
}

func TestFieldsMapBack(t *testing.T) {
	const required = "affinity podAntiAffinity requiredDuringSchedulingIgnoredDuringExecution "
	const anti = "affinity: {podAntiAffinityType: required, additionalPodAntiAffinity: {REQUIRED: [{topologyKey: rack}]}}"
	tests := []struct{ object, field, want string }{
		{prometheus(""), "containers 0 resources requests cpu", "spec.resources.requests.cpu"},
		{prometheus("containers: [{name: a}, {name: b, resources: {limits: {cpu: 1}}}]"), "containers 2 resources",
			"spec.containers[1].resources"},
		{prometheus(""), "tolerations", "spec.tolerations"},
		{postgres(""), "nodeSelector disk", "spec.affinity.nodeSelector.disk"},
		{postgres(anti), required + "0 topologyKey",
			"spec.affinity.additionalPodAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey"},
		{postgres(anti), required + "1 topologyKey", "spec.affinity.topologyKey"},
		{postgres(anti), strings.TrimSpace(required), "spec.affinity.podAntiAffinityType"},
		{collector("ports: [{port: 1, hostPort: 1}]"), "containers 0 ports 0 hostPort", "spec.ports[0].hostPort"},
	}
	for _, test := range tests {
		w := workload.Build(objectsOf(t, test.object), nil, workload.Options{}).Workloads[0]
		if got := w.Field("", strings.Fields(test.field)...).Path.String(); got != test.want {
			t.Errorf("%s of %s is at %s, want %s", test.field, w, got, test.want)
		}
	}
}

func TestOperatorsSelectors(t *testing.T) {
	set := workload.Build(objectsOf(t,
		postgres("affinity: {podAntiAffinityType: required}"), "PodDisruptionBudget {selector: {matchLabels: {cnpg.io/cluster: main}}}",
		prometheus("topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, "+
			"additionalLabelSelectors: OnResource}]"),
	), nil, workload.Options{})
	if len(set.Faults) > 0 || fmt.Sprint(set.Budgets[0].Selects) != "[Cluster/main]" {
		t.Errorf("the faults are %+v, and the budget selects %v", set.Faults, set.Budgets[0].Selects)
	}
	term := set.Workloads[0].Pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	if term.TopologyKey != "kubernetes.io/hostname" {
		t.Errorf("instances keep apart on %q", term.TopologyKey)
	}
	selector := set.Workloads[1].Pod.Spec.TopologySpreadConstraints[0].LabelSelector
	if selector.MatchLabels["app.kubernetes.io/instance"] != "main" {
		t.Errorf("the spread selects %v", selector)
	}
}
