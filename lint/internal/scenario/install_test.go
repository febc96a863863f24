package scenario_test

import (
	"fmt"
	"strings"
	"testing"
)

var installRules = []string{"unschedulable", "quota-exceeded", "preempts", "daemonset-no-nodes"}

func running(name, node, cpu, rest string) string {
	return app{kind: "Pod", name: name, cpu: cpu, pod: "nodeName: " + node + ", " + rest}.String()
}

func TestNodeFilters(t *testing.T) {
	byName := func(operator string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: " +
			"[{key: metadata.name, operator: " + operator + ", values: [pool0-2]}]}]}}}"
	}
	port := func(fields string) string { return "ports: [{containerPort: 80, hostPort: 80, " + fields + "}]" }
	check(t, installRules, []row{
		{
			name:      "nodeName passes a NoSchedule taint",
			inventory: pools("count: 2, taints: ['a:NoSchedule']"),
			objects:   []any{app{replicas: 1, pod: "nodeName: pool0-1"}},
		},
		{
			name: "nodeName does not pass a NoExecute taint", inventory: pools("count: 2, taints: ['a:NoExecute']"),
			objects: []any{app{replicas: 1, pod: "nodeName: pool0-1"}}, want: []string{"unschedulable web error always 0/1"},
		},
		{
			name: "nodeName needs room on its node", inventory: pools("count: 2"),
			objects: []any{app{replicas: 3, cpu: "1", pod: "nodeName: pool0-2"}}, want: []string{"unschedulable web error always 2/3"},
		},
		{
			name: "matchFields tells like nodes apart", inventory: pools("count: 3"),
			objects: []any{app{replicas: 5, cpu: "1", pod: byName("NotIn")}}, want: []string{"unschedulable web error always 4/5"},
			says: "0/3 nodes are available: 1 node(s) didn't match Pod's node affinity/selector, 2 Insufficient cpu",
		},
		{
			name:      "the taint of the nodes that are selected is blamed",
			inventory: pools("count: 3", "count: 1, labels: {gpu: 'yes'}, taints: ['gpu:NoSchedule']"),
			objects: []any{
				app{replicas: 1, pod: "nodeSelector: {gpu: 'yes'}"},
			}, want: []string{"unschedulable web error always 0/1"}, says: "does not tolerate gpu:NoSchedule",
		},
		{
			name:      "an unknown label is taken to match",
			inventory: pools("count: 1"),
			objects:   []any{app{replicas: 1, pod: "nodeSelector: {topology.kubernetes.io/region: north}"}},
		},
		{
			name:      "a spread on an unknown label is taken to be met",
			inventory: pools("count: 1"),
			objects:   []any{app{replicas: 3, pod: spreads("web", "topology.kubernetes.io/region")}},
		},
		{
			name: "ports on two addresses do not clash", inventory: pools("count: 1"),
			objects: []any{
				app{replicas: 1, container: port("hostIP: 10.0.0.1")},
				app{name: "api", replicas: 1, container: port("hostIP: 10.0.0.2")},
			},
		},
		{
			name: "a port on all addresses clashes with any", inventory: pools("count: 1"),
			objects: []any{app{replicas: 1, container: port("hostIP: 10.0.0.1")}, app{name: "api", replicas: 1, container: port("")}},
			want:    []string{"unschedulable web error always 0/1"}, says: "beside Deployment/api",
		},
		{
			name: "a DaemonSet with no eligible node is a note", inventory: pools("count: 1"),
			objects: []any{app{kind: "DaemonSet", pod: "nodeSelector: {gpu: 'yes'}"}}, want: []string{"daemonset-no-nodes web note"},
		},
	})
}

func TestOtherPods(t *testing.T) {
	priority := object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100")
	hook := func(event string) app {
		return app{kind: "Job", name: "migrate", cpu: "1500m", meta: "annotations: {helm.sh/hook: " + event + "}"}
	}
	check(t, installRules, []row{
		{
			name:      "a running pod's anti-affinity repels",
			inventory: pools("count: 2, zones: [a]") + running("db", "pool0-1", "0", avoids("web", zone)),
			objects: []any{
				app{replicas: 1},
			}, want: []string{"unschedulable web error always 0/1"}, says: "didn't satisfy existing pods anti-affinity rules",
		},
		{
			name:      "a pod replaces itself",
			inventory: pools("count: 1") + running("web", "pool0-1", "2", ""),
			objects:   []any{app{kind: "Pod", cpu: "2"}},
		},
		{
			name: "a partner may run where the inventory lists no pods", inventory: pools("count: 2"),
			objects: []any{app{replicas: 1, pod: follows("db", host)}}, want: []string{"unschedulable web warning always 0/1"},
		},
		{
			name:      "a partner is missing where the inventory lists pods",
			inventory: pools("count: 2") + running("cache", "pool0-1", "0", ""),
			objects:   []any{app{replicas: 1, pod: follows("db", host)}}, want: []string{"unschedulable web error always 0/1"},
		},
		{
			name:      "a DaemonSet waits for its partners",
			inventory: pools("count: 2, zones: [a]"),
			objects:   []any{app{kind: "DaemonSet", name: "agent", pod: follows("web", zone)}, app{replicas: 1}},
		},
		{
			name: "an unknown priority might preempt", inventory: pools("count: 1") + running("batch", "pool0-1", "2", ""),
			objects: []any{app{replicas: 1, pod: "priorityClassName: high"}}, want: []string{"unschedulable web warning always 0/1"},
		},
		{
			name: "preemption makes only so much room", inventory: pools("count: 1") + priority + running("batch", "pool0-1", "2", ""),
			objects: []any{
				app{replicas: 3, cpu: "1", pod: "priorityClassName: high"},
			}, want: []string{"unschedulable web error always 2/3"},
		},
		{
			name: "the lower priority is blamed", inventory: pools("count: 1") + priority,
			objects: []any{app{replicas: 1, cpu: "2", pod: "priorityClassName: high"}, app{name: "batch", replicas: 1, cpu: "1"}},
			want:    []string{"unschedulable batch error always 0/1"},
		},
		{
			name:      "bad luck in packing is not reported",
			inventory: pools("count: 2"),
			objects:   []any{app{replicas: 2, cpu: "1"}, app{name: "api", replicas: 1, cpu: "2"}},
		},
		{
			name: "a hook finds a partner that competes for nothing", inventory: pools("count: 2"),
			objects: []any{
				app{replicas: 2, cpu: "1"}, app{name: "api", replicas: 1, cpu: "500m"}, app{name: "cache", replicas: 1, cpu: "0"},
				app{kind: "Job", name: "warm", meta: "annotations: {helm.sh/hook: post-install}", pod: follows("cache", host)},
			},
		},
		{
			name: "too few domains blame minDomains", inventory: pools("count: 4, zones: [a, b]"),
			objects: []any{
				app{replicas: 3, pod: spreads("web", zone+", minDomains: 3")},
			}, want: []string{"unschedulable web error always 2/3"},
			says: "minDomains: holds each " + zone + " to 1 pod while there are fewer than 3",
		},
		{
			name: "large pods are counted, though their sum fits", inventory: pools("count: 3"),
			objects: []any{
				app{replicas: 2, cpu: "1200m"},
				app{name: "api", replicas: 2, cpu: "1200m"},
			}, want: []string{"unschedulable web error always 1/2"},
			says: "4 pods that each request at least 1200m cpu, and the nodes that they can use have room for 3",
		},
		{
			name:      "a DaemonSet's spread sees one node",
			inventory: pools("count: 3, zones: [a]", "count: 1, zones: [b]"),
			objects:   []any{app{kind: "DaemonSet", pod: spreads("web", zone)}},
		},
		{
			name: "a DaemonSet's spread that ignores affinity sees all", inventory: pools("count: 3, zones: [a]", "count: 1, zones: [b]"),
			objects: []any{
				app{kind: "DaemonSet", pod: spreads("web", zone+", nodeAffinityPolicy: Ignore")},
			}, want: []string{"unschedulable web error always 3/4"},
		},
		{
			name: "a Job whose pods can take turns is no error", inventory: pools("count: 1"),
			objects: []any{
				app{kind: "Job", replicas: 3, cpu: "1"},
			}, want: []string{"unschedulable web warning always 2/3"}, says: "start as these finish",
		},
		{
			name: "nor is it under a quota", inventory: pools("count: 3") +
				object("v1", "ResourceQuota", "team", "spec: {hard: {pods: 2}}"),
			objects: []any{app{kind: "Job", replicas: 3}}, want: []string{"quota-exceeded web warning always 2/3"},
		},
		{
			name: "a namesake is told apart by its namespace", inventory: pools("count: 1"),
			objects: []any{app{replicas: 1, cpu: "2", meta: "namespace: a"}, app{replicas: 1, cpu: "2", meta: "namespace: b"}},
			want:    []string{"unschedulable web error always 0/1"}, says: "beside Deployment/web in a",
		},
		{
			name: "shards are told apart by their StatefulSets", inventory: pools("count: 1"),
			objects: []any{object("monitoring.coreos.com/v1", "Prometheus", "a", "spec: {shards: 2, resources: {requests: {cpu: 1500m}}}")},
			want:    []string{"unschedulable a error always 0/1"}, says: "beside StatefulSet/prometheus-a ",
		},
		{
			name: "another workload's new replicas are a cause", inventory: pools("count: 1"),
			objects:  []any{app{replicas: 1, cpu: "500m"}, app{name: "api", replicas: 2, cpu: "1"}},
			previous: []any{app{replicas: 1, cpu: "500m"}, app{name: "api", replicas: 1, cpu: "1"}},
			want:     []string{"unschedulable web error always 0/1"}, says: "spec.replicas: Deployment/api now has 2 replicas",
		},
		{
			name: "a new DaemonSet's request is a cause", inventory: pools("count: 1"),
			objects: []any{app{replicas: 1, cpu: "2"}, app{kind: "DaemonSet", name: "agent"}}, previous: []any{app{replicas: 1, cpu: "2"}},
			want: []string{"unschedulable web error always 0/1"}, says: "requests.cpu: each pod of DaemonSet/agent now takes 100m",
		},
		{
			name:      "another workload's larger share of a quota is a cause",
			inventory: pools("count: 3") + object("v1", "ResourceQuota", "team", "spec: {hard: {requests.cpu: 2}}"),
			objects:   []any{app{replicas: 3, cpu: "500m"}, app{name: "api", replicas: 1, cpu: "1"}},
			previous:  []any{app{replicas: 3, cpu: "500m"}, app{name: "api", replicas: 1, cpu: "500m"}},
			want:      []string{"quota-exceeded web error always 2/3"}, says: "each pod of Deployment/api now takes",
		},
		{
			name:      "a pre-install hook runs alone",
			inventory: pools("count: 1"),
			objects:   []any{app{replicas: 1, cpu: "1"}, hook("pre-install")},
		},
		{
			name: "a post-install hook runs beside the release", inventory: pools("count: 1"),
			objects: []any{app{replicas: 1, cpu: "1"}, hook("post-install")}, want: []string{"unschedulable migrate error always 0/1"},
		},
		{
			name:      "a quota that holds each but not both blames the larger",
			inventory: pools("count: 3") + object("v1", "ResourceQuota", "team", "spec: {hard: {cpu: 2}}"),
			objects: []any{
				app{replicas: 3, cpu: "500m"},
				app{name: "api", replicas: 1, cpu: "1"},
			}, want: []string{"quota-exceeded web error always 2/3"}, says: "beside Deployment/api",
		},
		{
			name:      "a DaemonSet that a quota admits in part still takes that part",
			inventory: pools("count: 2") + object("v1", "ResourceQuota", "team", "spec: {hard: {cpu: 1}}"),
			objects:   []any{app{kind: "DaemonSet", name: "agent", cpu: "600m"}, app{replicas: 2, cpu: "1"}},
			want:      []string{"quota-exceeded agent error always 1/2", "quota-exceeded web error always 0/2"},
		},
	})
}

func TestManyUnrelatedWorkloadsCompeteForRoom(t *testing.T) {
	var objects []any
	for i := range 70 {
		objects = append(objects, app{name: fmt.Sprintf("app%02d", i), replicas: 2, cpu: "1"})
	}
	check(t, append(installRules, "zone-loss"), []row{
		{name: "with room to spare", inventory: pools("count: 105, zones: [a, b, c]"), objects: objects},
		{
			name:      "with none for a lost zone",
			inventory: pools("count: 70, zones: [a, b]"),
			objects:   objects,
			want:      []string{"zone-loss app69 note always 1/2"},
			says:      "request 140 cpu",
		},
		{
			name:      "with too little",
			inventory: pools("count: 69"),
			objects:   objects,
			want:      []string{"unschedulable app69 error always 0/2"},
			says:      "have 138 free",
		},
	})
}

func volumesOn(key string, values ...string) string {
	text := object("storage.k8s.io/v1", "StorageClass", "local",
		"provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer")
	for i, value := range values {
		text += object(
			"v1",
			"PersistentVolume",
			fmt.Sprint("disk", i),
			fmt.Sprintf("spec: {storageClassName: local, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], "+
				"local: {path: /d}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %s, operator: In, "+
				"values: [%s]}]}]}}}", key, value),
		)
	}
	return text
}

func claimSpec(class, mode string) string {
	return fmt.Sprintf("spec: {storageClassName: %s, accessModes: [%s], resources: {requests: {storage: 1Gi}}}", class, mode)
}

func claimTemplate(class string) string {
	return "volumeClaimTemplates: [{metadata: {name: data}, " + claimSpec(class, "ReadWriteOnce") + "}]"
}

func claim(name, class, mode string) string {
	return object("v1", "PersistentVolumeClaim", name, claimSpec(class, mode))
}

func mounts(name string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + name + "}}]"
}

func zonalClass(mode string) string {
	return object("storage.k8s.io/v1", "StorageClass", "ebs", "provisioner: ebs.csi.aws.com, volumeBindingMode: "+mode)
}

func TestVolumes(t *testing.T) {
	threeZones := pools("count: 3, zones: [a, b, c]")
	check(t, installRules, []row{
		{
			name:      "two volumes on one node serve one pod that wants a node to itself",
			inventory: threeZones + volumesOn(host, "pool0-1", "pool0-1", "pool0-2"),
			objects: []any{
				app{kind: "StatefulSet", replicas: 3, pod: avoids("web", host), spec: claimTemplate("local")},
			}, want: []string{"unschedulable web error always 2/3"},
		},
		{
			name: "claims compete for a stock", inventory: threeZones + volumesOn(zone, "a"),
			objects: []any{
				claim("one", "local", "ReadWriteOnce"),
				claim("two", "local", "ReadWriteOnce"),
				app{replicas: 1, pod: mounts("one")},
				app{name: "api", replicas: 1, pod: mounts("two")},
			},
			want: []string{"unschedulable web error always 0/1"}, says: "didn't find available persistent volumes to bind",
		},
		{
			name: "a shared claim holds all replicas to the first one's zone", inventory: threeZones + zonalClass("WaitForFirstConsumer"),
			objects: []any{
				claim("data", "ebs", "ReadWriteOnce"),
				app{replicas: 2, pod: mounts("data") + ", " + avoids("web", host)},
			}, want: []string{"unschedulable web error always 1/2"},
		},
		{
			name: "ReadWriteOncePod allows one pod", inventory: threeZones,
			objects: []any{
				claim("data", "any", "ReadWriteOncePod"),
				app{replicas: 2, pod: mounts("data")},
			}, want: []string{"unschedulable web error always 1/2"}, says: "ReadWriteOncePod",
		},
		{
			name: "a claim that binds at once can land out of reach", inventory: threeZones + zonalClass("Immediate"),
			objects: []any{
				claim("data", "ebs", "ReadWriteOnce"),
				app{replicas: 1, pod: mounts("data") + ", nodeSelector: {" + zone + ": a}"},
			},
			want: []string{"unschedulable web warning possible 0/1"}, says: "bound in b",
		},
		{
			name: "a claim that waits follows its pod", inventory: threeZones + zonalClass("WaitForFirstConsumer"),
			objects: []any{
				claim("data", "ebs", "ReadWriteOnce"),
				app{replicas: 1, pod: mounts("data") + ", nodeSelector: {" + zone + ": a}"},
			},
		},
	})
}

func nodePool(limit int, types ...string) string {
	return object("karpenter.sh/v1", "NodePool", "default", fmt.Sprintf("spec: {limits: {cpu: %d}, template: {spec: {requirements: ["+
		"{key: %s, operator: In, values: [a, b, c]}, {key: node.kubernetes.io/instance-type, operator: In, values: [%s]}]}}}", limit,
		zone, strings.Join(types, ", ")))
}

func TestGrowth(t *testing.T) {
	looseSpread := strings.Replace(spreads("web", zone), "maxSkew: 1", "maxSkew: 2", 1)
	check(t, append(installRules, "single-zone"), []row{
		{name: "a pool starts at zero", inventory: pools("count: 0, max: 2"), objects: []any{app{replicas: 4, cpu: "1"}}},
		{
			name: "a new node has its DaemonSets first", inventory: pools("count: 0, max: 2"),
			objects: []any{
				app{replicas: 4, cpu: "1"},
				app{kind: "DaemonSet", name: "agent"},
			}, want: []string{"unschedulable web error always 2/4"}, says: "at its max of 2",
		},
		{
			name: "no node is added that would not help", inventory: pools("count: 0, max: 9"),
			objects: []any{
				app{replicas: 1, cpu: "3"},
			}, want: []string{"unschedulable web error always 0/1"}, says: "would not help: Insufficient cpu",
		},
		{
			name: "a zone with no node is no domain", inventory: pools("count: 1, max: 9, zones: [a, b, c]"),
			objects: []any{app{replicas: 3, pod: spreads("web", zone)}}, want: []string{"single-zone web warning always"},
		},
		{
			name:      "minDomains opens the empty zones",
			inventory: pools("count: 1, max: 9, zones: [a, b, c]"),
			objects:   []any{app{replicas: 9, pod: spreads("web", zone+", minDomains: 3")}},
		},
		{
			name:      "Karpenter fills an empty zone first",
			inventory: nodePool(100, "m6i.large"),
			objects:   []any{app{replicas: 2, cpu: "1500m", pod: spreads("web", zone)}},
		},
		{
			name:      "Karpenter gets the size that goes furthest",
			inventory: nodePool(8, "m6i.large", "m6i.2xlarge"),
			objects:   []any{app{replicas: 7, cpu: "1"}},
		},
		{
			name: "no size passes the limit", inventory: nodePool(8, "m6i.large", "m6i.2xlarge"),
			objects: []any{app{replicas: 8, cpu: "1"}}, want: []string{"unschedulable web error always 7/8"}, says: "limits.cpu of 8",
		},
		{
			name: "a small pod takes the node that was launched for a large one", inventory: nodePool(10, "m6i.large", "m6i.xlarge"),
			objects: []any{app{replicas: 2, cpu: "3100m"}, app{name: "small", replicas: 1, cpu: "1"}},
			want:    []string{"unschedulable web warning possible 1/2"}, says: "limits.cpu of 10",
		},
		{
			name: "Karpenter puts two replicas on one node", inventory: nodePool(100, "m6i.large"),
			objects: []any{app{replicas: 2, pod: looseSpread}}, want: []string{"single-zone web warning always"},
		},
		{
			name: "unless it has launched nodes for other workloads", inventory: nodePool(100, "m6i.large"),
			objects: []any{app{replicas: 2, pod: looseSpread}, app{name: "api", replicas: 6, cpu: "1"}},
			want:    []string{"single-zone web note possible"},
		},
	})
}
