package workload_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/workload"
	"github.com/speclint/speclint/render/manifest"
)

const refused = "admission refuses its pods"

func describeRequests(w *workload.Workload) string {
	return fmt.Sprintf("%dm %dMi", w.Pod.Requests["cpu"], w.Pod.Requests["memory"]>>20)
}

func TestLimitRanges(t *testing.T) {
	const small = "container {resources: {requests: {cpu: 100m}}}"
	limits := func(item string) string { return "LimitRange {limits: [{" + item + "}]}" }
	run(t, each(describeRequests), []row{
		{name: "a default request", objects: []string{small, limits("type: Container, defaultRequest: {cpu: 1, memory: 64Mi}")},
			want: "100m 64Mi"},
		{name: "a maximum is the default limit, and that the default request",
			objects: []string{"pod {}", limits("type: Container, max: {cpu: 2}, min: {cpu: 1, memory: 8Mi}")}, want: "2000m 8Mi"},
		{name: "a pod's own limit comes before the default request", objects: []string{"container {resources: {limits: {cpu: 2}}}",
			limits("type: Container, defaultRequest: {cpu: 1}")}, want: "2000m 0Mi"},
		{name: "a default limit below the request", objects: []string{small, limits("type: Container, default: {cpu: 50m}")}, want: refused,
			faults: []string{"limit-range at containers[0].resources.requests.cpu: container app has a cpu request of 100m, " +
				"above the default limit of 50m"}},
		{name: "below the minimum", objects: []string{small, limits("type: Container, min: {cpu: 200m}")}, want: refused,
			faults: []string{"needs at least 200m"}},
		{name: "above the ratio",
			objects: []string{small, limits("type: Container, default: {cpu: 201m}, maxLimitRequestRatio: {cpu: 2}")}, want: refused,
			faults: []string{"at most 2 times"}},
		{name: "at the ratio", objects: []string{small, limits("type: Container, default: {cpu: 200m}, maxLimitRequestRatio: {cpu: 2}")},
			want: "100m 0Mi"},
		{name: "a pod's maximum needs a limit", objects: []string{small, limits("type: Pod, max: {cpu: 1}")}, want: refused,
			faults: []string{"the pod has no cpu limit"}},
		{name: "a default that is a placeholder",
			objects: []string{"pod {}", limits(`type: Container, defaultRequest: {cpu: "${CPU}"}`), "ResourceQuota {hard: {cpu: 1}}"},
			want:    "spec.limits[0].defaultRequest.cpu holds ${CPU}", faults: []string{"not-checked"}},
		{name: "no pod, no refusal", objects: []string{"Deployment {replicas: 0}", limits("type: Pod, max: {cpu: 1}")}, want: "0m 0Mi"},
		{name: "a hook runs before the release's LimitRange exists",
			objects: []string{job("helm.sh/hook: pre-install", ""), limits("type: Pod, max: {cpu: 1}")}, want: "0m 0Mi"},
		{name: "a claim above the maximum", objects: []string{
			"PersistentVolumeClaim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}",
			limits("type: PersistentVolumeClaim, max: {storage: 1Gi}")},
			faults: []string{"limit-range at spec.resources.requests.storage"}},
		{name: "another namespace's", objects: []string{small}, want: "100m 0Mi", cluster: &cluster.Cluster{
			LimitRanges: listed[corev1.LimitRange](t,
				"{apiVersion: v1, kind: LimitRange, metadata: {name: l, namespace: x}, spec: {limits: [{type: Container, "+
					"min: {cpu: 1}}]}}")}},
	})
}

func TestPodSecurity(t *testing.T) {
	const privileged = "container {securityContext: {privileged: true}}"
	namespace := func(labels string) string {
		return "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {" + labels + "}}}"
	}
	baseline := &cluster.Cluster{PodSecurity: "baseline"}
	run(t, each(describeRequests), []row{
		{name: "the cluster's default", cluster: baseline, objects: []string{privileged}, want: refused,
			faults: []string{"pod-security at containers[0].securityContext.privileged"}},
		{name: "a namespace's own level", cluster: baseline,
			objects: []string{privileged, namespace("pod-security.kubernetes.io/enforce: privileged")}, want: "0m 0Mi"},
		{name: "kube-system is exempt from the default", cluster: baseline, want: "0m 0Mi",
			objects: []string{"{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: kube-system}, spec: {hostPID: true, " +
				"containers: [{name: a, image: a}]}}"}},
		{name: "a level that does not exist", objects: []string{privileged, namespace("pod-security.kubernetes.io/enforce: Restricted")},
			want:   "0m 0Mi",
			faults: []string{`is "Restricted"; did you mean restricted?`}},
		{name: "a warning level refuses nothing", objects: []string{privileged, namespace("pod-security.kubernetes.io/warn: restricted")},
			want: "0m 0Mi"},
		{name: "an apply keeps the labels that the namespace has", objects: []string{"pod {hostPID: true}", namespace("team: a")},
			want: refused, faults: []string{"at hostPID"},
			cluster: &cluster.Cluster{Namespaces: listed[corev1.Namespace](t, namespace("pod-security.kubernetes.io/enforce: baseline"))}},
		{name: "the volume at fault", cluster: baseline, objects: []string{"pod {volumes: [{name: a}, {name: b, hostPath: {path: /}}]}"},
			want: refused, faults: []string{"at volumes[1]"}},
		{name: "a check that came after the cluster's version", cluster: &cluster.Cluster{PodSecurity: "baseline", Kubernetes: "1.33"},
			objects: []string{"container {livenessProbe: {httpGet: {host: a, port: 80}}}"}, want: "0m 0Mi"},
	})
}

func TestPriorities(t *testing.T) {
	class := func(name, fields string) string {
		return "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + name + "}, " + fields + "}"
	}
	known := &cluster.Cluster{PriorityClasses: listed[schedulingv1.PriorityClass](t,
		class("high", "value: 100, preemptionPolicy: Never"), class("usual", "value: 5, globalDefault: true"))}
	gke := &cluster.Cluster{SystemPrioritiesNeedQuota: true}
	const critical = "pod {priorityClassName: system-node-critical}"
	run(t, each(func(w *workload.Workload) string {
		return fmt.Sprintf("%d unknown=%t never=%t", w.Pod.Priority, w.PriorityUnknown, w.NeverPreempts)
	}), []row{
		{name: "a listed class", cluster: known, objects: []string{"pod {priorityClassName: high}"}, want: "100 unknown=false never=true"},
		{name: "the default class", cluster: known, objects: []string{"pod {}"}, want: "5 unknown=false never=false"},
		{name: "the unit's own class", cluster: known, objects: []string{"pod {priorityClassName: own}", class("own", "value: 7")},
			want: "7 unknown=false never=false"},
		{name: "a system class", cluster: known, objects: []string{critical}, want: "2000001000 unknown=false never=false"},
		{name: "a missing class", cluster: known, objects: []string{"pod {priorityClassName: hihg}"}, want: refused,
			faults: []string{`missing-reference at priorityClassName: the cluster has no PriorityClass "hihg"; did you mean high?`}},
		{name: "unknown when the inventory lists none", objects: []string{"pod {priorityClassName: high}", class("own", "value: 7")},
			want: "0 unknown=true never=false"},
		{name: "a placeholder", cluster: known, objects: []string{`pod {priorityClassName: "${P}"}`}, want: "0 unknown=true never=false"},
		{name: "a stated number", cluster: known, objects: []string{"pod {priority: 9}"}, want: refused,
			faults: []string{"invalid-manifest at priority"}},
		{name: "GKE without a quota", cluster: gke, objects: []string{critical}, want: refused,
			faults: []string{"quota-exceeded at priorityClassName"}},
		{name: "GKE with one", cluster: gke, want: "2000001000 unknown=false never=false", objects: []string{critical,
			"ResourceQuota {hard: {pods: 9}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, " +
				"values: [system-node-critical]}]}}"}},
	})
}

func TestAdditions(t *testing.T) {
	sandbox := &cluster.Cluster{RuntimeClasses: listed[nodev1.RuntimeClass](t, `{apiVersion: node.k8s.io/v1, kind: RuntimeClass,
		metadata: {name: kata},
  overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {runtime: kata}, tolerations: [{key: kata, operator: Exists}]}}`)}
	const steered = `{apiVersion: v1, kind: Namespace, metadata: {name: default, annotations: {
  scheduler.alpha.kubernetes.io/node-selector: pool=a, scheduler.alpha.kubernetes.io/defaultTolerations: '[{"operator": "Exists"}]'}}}`
	mesh := &cluster.Cluster{Sidecars: []cluster.Sidecar{{
		Name: "proxy", PodLabels: map[string]string{"app": "web"}, At: manifest.Span{File: "inventory.yaml", Line: 9},
		Resources: corev1.ResourceRequirements{Limits: corev1.ResourceList{"cpu": resource.MustParse("100m")}},
	}}}
	run(t, each(func(w *workload.Workload) string {
		return fmt.Sprint(describeRequests(w), " ", w.Pod.Spec.NodeSelector, " ", len(w.Pod.Spec.Tolerations))
	}), []row{
		{name: "a RuntimeClass", cluster: sandbox, objects: []string{"pod {runtimeClassName: kata}"}, want: "250m 0Mi map[runtime:kata] 3"},
		{name: "one that selects other nodes", cluster: sandbox,
			objects: []string{"pod {runtimeClassName: kata, nodeSelector: {runtime: runc}}"}, want: refused,
			faults: []string{"at nodeSelector.runtime"}},
		{name: "a missing one", cluster: sandbox, objects: []string{"pod {runtimeClassName: gvisor}"}, want: refused,
			faults: []string{"it has kata"}},
		{name: "a namespace's tolerations", objects: []string{"pod {}", steered}, want: "0m 0Mi map[] 3"},
		{name: "and on AKS its selector", cluster: &cluster.Cluster{Platform: "aks"}, objects: []string{"pod {}", steered},
			want: "0m 0Mi map[pool:a] 3"},
		{name: "a sidecar", cluster: mesh, objects: []string{"pod {}"}, want: "100m 0Mi map[] 2"},
		{name: "none on the host's network", cluster: mesh, objects: []string{"pod {hostNetwork: true}"}, want: "0m 0Mi map[] 2"},
		{name: "a sidecar's faults are in the inventory", cluster: mesh, want: refused,
			faults:  []string{"limit-range at inventory.yaml:9: container proxy"},
			objects: []string{"pod {}", "LimitRange {limits: [{type: Container, max: {cpu: 50m}}]}"}},
	})
}

func TestQuotas(t *testing.T) {
	const asks = "container {resources: {requests: {cpu: 100m}, limits: {cpu: 1}}}"
	pod := func(owner string) cluster.BoundPod {
		w := workload.Build(objectsOf(t, asks), nil, workload.Options{}).Workloads[0]
		return cluster.BoundPod{Pod: w.Pod, Owner: cluster.Owner{Kind: "Deployment", Name: owner}}
	}
	service := func(name, spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: " + name + "}, spec: {" + spec + "}}"
	}
	run(t, func(set *workload.Set) string {
		var all []string
		for _, q := range set.Quotas {
			all = append(all, fmt.Sprint("hard ", q.Hard, " used ", q.Used, " cost ", q.Cost[set.Workloads[0]]))
		}
		return strings.ReplaceAll(strings.Join(all, "; "), "map", "")
	}, []row{
		{name: "under the quota's names", objects: []string{asks, "ResourceQuota {hard: {cpu: 1, limits.cpu: 2, secrets: 3}}"},
			want: "hard [cpu:1000 limits.cpu:2000] used [cpu:0 limits.cpu:0] cost [cpu:100 limits.cpu:1000]"},
		{name: "a workload replaces its own pods", cluster: &cluster.Cluster{Pods: []cluster.BoundPod{pod("web"), pod("other")}},
			objects: []string{asks, "ResourceQuota {hard: {pods: 3}}"}, want: "hard [pods:3] used [pods:1] cost [pods:1]"},
		{name: "out of scope", objects: []string{asks, "ResourceQuota {hard: {pods: 0}, scopes: [BestEffort]}"}},
		{name: "in scope", objects: []string{asks, "ResourceQuota {hard: {pods: 0}, scopes: [NotBestEffort, NotTerminating]}"},
			want: "hard [pods:0] used [pods:0] cost [pods:1]"},
		{name: "a missing limit", objects: []string{asks, "ResourceQuota {hard: {limits.memory: 1Gi, requests.memory: 1Gi}}"},
			faults: []string{"container app must specify limits.memory and requests.memory (always, 0 of 1)"}},
		{name: "a DaemonSet wants a pod on each eligible node", objects: []string{"DaemonSet {}", "ResourceQuota {hard: {cpu: 1}}"},
			faults: []string{"0 of 2"},
			cluster: &cluster.Cluster{Nodes: []cluster.Node{{}, {},
				{Shape: cluster.Shape{Taints: []corev1.Taint{{Key: "a", Effect: "NoSchedule"}}}}}}},
		{name: "a replica's claims cost storage",
			want: "hard [requests.storage:5000] used [requests.storage:1000] cost [requests.storage:2000]", objects: []string{
				"StatefulSet {volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], " +
					"resources: {requests: {storage: 2k}}}}]}",
				"PersistentVolumeClaim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1k}}}",
				"ResourceQuota {hard: {requests.storage: 5k}}"}},
		{name: "a Deployment makes a ReplicaSet", objects: []string{"pod {}", "ResourceQuota {hard: {count/replicasets.apps: 0}}"},
			faults: []string{"count/replicasets.apps would be 1, and is limited to 0"}},
		{name: "a bound that is a placeholder", objects: []string{"pod {}", `ResourceQuota {hard: {pods: "${PODS}"}}`},
			faults: []string{"not enforced: spec.hard.pods holds ${PODS}"}},
		{name: "too many objects", faults: []string{"services would be 2, and is limited to 1 (always, 1 of 2)", "at spec.type"},
			objects: []string{service("a", "ports: [{port: 80}]"), service("b", "type: NodePort, ports: [{port: 80}]"),
				"ResourceQuota {hard: {services: 1, services.nodeports: 0}}"}},
		{name: "any kind can be counted", objects: []string{"Deployment {}", "ResourceQuota {hard: {count/deployments.apps: 0}}"},
			faults: []string{"count/deployments.apps"}},
	})
}
