package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/scenario"
)

func strategy(surge, unavailable string) string {
	return "strategy: {rollingUpdate: {maxSurge: " + surge + ", maxUnavailable: " + unavailable + "}}"
}

func blueGreen(replicas int, fields, pod string) string {
	text := app{kind: "Rollout", replicas: replicas, pod: pod, spec: "strategy: {blueGreen: {" + fields + "}}"}.String()
	return strings.Replace(text, "apps/v1", "argoproj.io/v1alpha1", 1)
}

func surging(pod string) app {
	return app{
		kind: "DaemonSet",
		name: "agent",
		cpu:  "400m",
		pod:  pod,
		spec: "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}",
	}
}

func TestRollout(t *testing.T) {
	apart, volume := avoids("web", host), claim("data", "any", "ReadWriteOnce")
	high := object("scheduling.k8s.io/v1", "PriorityClass", "high", "value: 100")
	check(t, []string{"rollout-deadlock", "daemonset-starved"}, []row{
		{
			name:      "both percentages come to 0, so one pod may go",
			inventory: pools("count: 3"),
			objects:   []any{app{replicas: 3, pod: apart, spec: strategy("0%", "10%")}},
		},
		{
			name: "a DaemonSet's surge pod needs room beside the replicas", inventory: pools("count: 2"),
			objects: []any{surging(""), app{replicas: 2, cpu: "1500m", spec: strategy("0", "1")}},
			want:    []string{"rollout-deadlock agent error always 0/2"}, says: "beside Deployment/web",
		},
		{
			name: "a DaemonSet's surge pod preempts the replicas", inventory: pools("count: 2") + high,
			objects: []any{surging("priorityClassName: high"), app{replicas: 2, cpu: "1500m", spec: strategy("0", "1")}},
		},
		{name: "blue-green fits twice over", inventory: pools("count: 4"), objects: []any{blueGreen(2, "", apart)}},
		{
			name: "blue-green keeps every old pod", inventory: pools("count: 3"), objects: []any{blueGreen(2, "", apart)},
			want: []string{"rollout-deadlock web error always 1/2"}, says: "needs room for 2, and 2 more",
		},
		{
			name: "blue-green frees no pod for maxUnavailable", inventory: pools("count: 3"),
			objects: []any{blueGreen(2, "maxUnavailable: 1", apart)}, want: []string{"rollout-deadlock web error always 1/2"},
		},
		{
			name: "blue-green is bounded without a search", inventory: pools("count: 900"), objects: []any{blueGreen(500, "", apart)},
			want: []string{"rollout-deadlock web error always 400/500"},
		},
		{
			name:      "blue-green needs quota twice over",
			inventory: pools("count: 4") + object("v1", "ResourceQuota", "team", "spec: {hard: {pods: 3}}"),
			objects: []any{
				blueGreen(2, "", ""),
			}, want: []string{"rollout-deadlock web error always 1/2"}, says: "all the new pods beside the old",
		},
		{
			name: "the rounding is shown", inventory: pools("count: 3"), objects: []any{app{replicas: 3, pod: apart}},
			want: []string{"rollout-deadlock web error always 0/3"}, says: "defaults to 25%, and 25% of 3 rounds down to 0",
		},
		{
			name: "an unrelated workload takes the surge pod's room", inventory: pools("count: 1"),
			objects: []any{app{replicas: 1, cpu: "1"}, app{name: "db", kind: "StatefulSet", replicas: 1, cpu: "1"}},
			want:    []string{"rollout-deadlock web error always 0/1"}, says: "beside StatefulSet/db",
		},
		{
			name: "the surge pod preempts a workload that it outranks", inventory: pools("count: 1") + high,
			objects: []any{
				app{replicas: 1, cpu: "1", pod: "priorityClassName: high"},
				app{name: "db", kind: "StatefulSet", replicas: 1, cpu: "1"},
			},
		},
		{
			name: "the surge pod preempts a DaemonSet that it outranks", inventory: pools("count: 1") + high,
			objects: []any{app{replicas: 1, cpu: "1", pod: "priorityClassName: high"}, app{name: "agent", kind: "DaemonSet"}},
		},
		{
			name: "the old pod holds a ReadWriteOnce volume", inventory: pools("count: 2"),
			objects: []any{volume, app{replicas: 1, pod: mounts("data")}}, want: []string{"rollout-deadlock web warning possible 0/1"},
		},
		{
			name:      "on one node the volume is shared",
			inventory: pools("count: 1"),
			objects:   []any{volume, app{replicas: 1, pod: mounts("data")}},
		},
		{
			name:      "Recreate frees the volume",
			inventory: pools("count: 2"),
			objects:   []any{volume, app{replicas: 1, pod: mounts("data"), spec: "strategy: {type: Recreate}"}},
		},
		{
			name: "running pods keep their anti-affinity", inventory: pools("count: 3"),
			previous: []any{app{replicas: 3, pod: apart}}, objects: []any{app{replicas: 3}},
			want: []string{"rollout-deadlock web error always 0/3"}, says: "the rollout of this change",
		},
		{
			name:      "a StatefulSet's new pod goes back to its volume",
			inventory: pools("count: 2, labels: {disk: old}", "count: 2, labels: {disk: new}") + volumesOn(host, "pool0-1", "pool1-1"),
			previous:  []any{app{kind: "StatefulSet", replicas: 1, spec: claimTemplate("local"), pod: "nodeSelector: {disk: old}"}},
			objects:   []any{app{kind: "StatefulSet", replicas: 1, spec: claimTemplate("local"), pod: "nodeSelector: {disk: new}"}},
			want:      []string{"rollout-deadlock web error always 0/1"}, says: "didn't match PersistentVolume's node affinity",
		},
		{
			name: "a DaemonSet's surge pod needs room", inventory: pools("count: 2", "count: 1, allocatable: {cpu: 4}"),
			objects: []any{app{kind: "DaemonSet", cpu: "1500m", spec: "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"}},
			want:    []string{"rollout-deadlock web error always 1/3"},
		},
		{
			name: "replicas can starve a DaemonSet", inventory: pools("count: 9"),
			objects: []any{
				app{replicas: 4, cpu: "500m"},
				app{kind: "DaemonSet", name: "agent"},
			}, want: []string{"daemonset-starved agent note"},
		},
		{
			name:      "spread replicas cannot",
			inventory: pools("count: 9"),
			objects:   []any{app{replicas: 4, cpu: "500m", pod: apart}, app{kind: "DaemonSet", name: "agent"}},
		},
	})
}

func TestScale(t *testing.T) {
	both := []any{app{replicas: 1, cpu: "1"}, autoscaler("web", 1, 3), app{name: "api", replicas: 1, cpu: "1"}, autoscaler("api", 1, 2)}
	keda := object("keda.sh/v1alpha1", "ScaledObject", "web", "spec: {scaleTargetRef: {name: web}, minReplicaCount: 0, maxReplicaCount: 5}")
	check(t, []string{"scale-out-blocked"}, []row{
		{
			name:      "from zero",
			inventory: pools("count: 2"),
			objects:   []any{app{replicas: 1, cpu: "1"}, keda},
			want:      []string{"scale-out-blocked web warning always 4/5"},
		},
		{
			name:      "all at once, on the nodes",
			inventory: pools("count: 2"),
			objects:   both,
			want:      []string{"scale-out-blocked web warning always 2/3"},
		},
		{
			name:      "all at once, in the quota",
			inventory: pools("count: 9") + object("v1", "ResourceQuota", "team", "spec: {hard: {pods: 4}}"),
			objects:   both, want: []string{"scale-out-blocked web warning always 2/3"}, says: "ResourceQuota/team",
		},
	})
}

func TestDrain(t *testing.T) {
	shared := object("policy/v1", "PodDisruptionBudget", "all", "spec: {selector: {}, maxUnavailable: 1}")
	check(t, []string{"drain-blocked"}, []row{
		{
			name:      "a bare pod",
			inventory: pools("count: 2"),
			objects:   []any{app{kind: "Pod"}},
			want:      []string{"drain-blocked web note always"},
		},
		{
			name:      "emptyDir is a note",
			inventory: pools("count: 2"),
			objects:   []any{app{replicas: 1, pod: "volumes: [{name: tmp, emptyDir: {}}]"}},
			want:      []string{"drain-blocked web note"},
		},
		{
			name:      "a budget over two workloads",
			inventory: pools("count: 1"),
			objects:   []any{app{replicas: 1}, app{name: "api", replicas: 1}, shared},
			want:      []string{"drain-blocked all warning always"},
		},
		{
			name:      "a budget over DaemonSet pods only",
			inventory: pools("count: 2"),
			objects:   []any{app{kind: "DaemonSet"}, budget("web", "maxUnavailable: 0")},
		},
		{
			name:      "a whole minAvailable counts a Job's pod",
			inventory: pools("count: 2"),
			objects:   []any{app{kind: "Job"}, budget("web", "minAvailable: 0")},
		},
		{
			name:      "local volumes keep replacements on the node",
			inventory: pools("count: 3") + volumesOn(host, "pool0-1", "pool0-1", "pool0-2"),
			objects:   []any{app{kind: "StatefulSet", replicas: 2, spec: claimTemplate("local")}, budget("web", "maxUnavailable: 1")},
			want:      []string{"drain-blocked web note possible"}, says: "a drain of node pool0-1 may hang",
		},
		{
			name:      "an autoscaler makes room",
			inventory: pools("count: 1, max: 2"),
			objects:   []any{app{replicas: 2}, budget("web", "maxUnavailable: 1")},
		},
	})
}

func TestLoss(t *testing.T) {
	database := app{kind: "StatefulSet", replicas: 3, spec: claimTemplate("ebs"), pod: spreads("web", zone+", nodeTaintsPolicy: Honor")}
	check(t, []string{"zone-loss", "node-loss"}, []row{
		{
			name:      "a volume pins its replica to the lost zone",
			inventory: pools("count: 6, zones: [a, b, c]") + zonalClass("WaitForFirstConsumer"),
			objects:   []any{database}, want: []string{"zone-loss web note always 2/3"}, says: "its volume is elsewhere",
		},
		{
			name: "a DaemonSet's pod stays on a lost node, and counts", inventory: pools("count: 2, zones: [a, b]"),
			objects: []any{
				app{kind: "DaemonSet", name: "agent"},
				app{replicas: 1, pod: strings.Replace(spreads("web", host), "matchLabels: {app: web}",
					"matchExpressions: [{key: app, operator: Exists}]", 1)},
			},
		},
		{name: "a volume of an unknown class pins nothing", inventory: pools("count: 6, zones: [a, b, c]"), objects: []any{database}},
		{
			name: "unrelated workloads need room together", inventory: pools("count: 4, zones: [a, b]"),
			objects: []any{
				app{replicas: 3, cpu: "1"},
				app{name: "api", replicas: 3, cpu: "1"},
			}, want: []string{"zone-loss web note always 1/3"},
		},
		{
			name: "a zone that was added stays a domain", inventory: nodePool(100, "m6i.large"),
			objects: []any{app{replicas: 6, pod: spreads("web", zone+", minDomains: 3")}}, want: []string{"zone-loss web note always 4/6"},
		},
	})
}

func TestManyWorkloadsOnATightClusterAreDecidedCheaply(t *testing.T) {
	c := readCluster(t, pools("count: 3, allocatable: {cpu: 1}"))
	var objects []any
	for i := range 50 { // the first 20 ask for 2,390m in all
		objects = append(objects, app{name: fmt.Sprint("app", i), replicas: 1, cpu: fmt.Sprintf("%dm", min(1, max(0, 20-i))*(110+i))})
	}
	result := play(t, c, build(t, c, objects...), scenario.Options{})
	if len(result.Faults) != 1 || result.Faults[0].Rule != "node-loss" || result.Faults[0].Certainty != finding.Always {
		t.Errorf("got %v, want one certain node-loss", result.Faults)
	}
	if result.Steps > scenario.DefaultSteps/4 {
		t.Errorf("it took %d steps", result.Steps)
	}
}

func TestASpreadBesideLargeFollowersIsProved(t *testing.T) {
	c := readCluster(t, pools("count: 6, zones: [a, b, c], allocatable: {cpu: 4}", "count: 12, zones: [a, b, c], allocatable: {cpu: 8}"))
	set := build(t, c, app{replicas: 3, pod: spreads("web", zone, host)},
		app{name: "db", replicas: 20, cpu: "1", pod: follows("web", zone)})
	for _, outcome := range play(t, c, set, scenario.Options{Steps: 1000, Only: []finding.Scenario{finding.Install}}).Outcomes {
		if outcome.Verdict != finding.Holds {
			t.Errorf("%s: got %s, want holds", outcome.Workload, outcome.Verdict)
		}
	}
}

func TestAThousandReplicasGetEveryVerdict(t *testing.T) {
	const roomy = ", allocatable: {cpu: 64, memory: 256Gi}"
	objects := []any{
		app{replicas: 1000, pod: spreads("web", zone, host)},
		budget("web", "maxUnavailable: 1"),
		autoscaler("web", 1000, 1500),
	}
	check(t, scenario.Rules(), []row{
		{
			name: "on equal zones", inventory: pools("count: 300, zones: [a, b, c]" + roomy), objects: objects,
			want: []string{
				"rollout-deadlock web warning possible 839/1000",
				"drain-blocked web warning always",
				"node-loss web note always 996/1000",
				"zone-loss web note always 666/1000",
			},
		},
		{
			name:      "on zones of 101, 100 and 99",
			inventory: pools("count: 101, zones: [a]"+roomy, "count: 100, zones: [b]"+roomy, "count: 99, zones: [c]"+roomy),
			objects:   objects, want: []string{"unschedulable web error always 299/1000"},
		},
	})
}
