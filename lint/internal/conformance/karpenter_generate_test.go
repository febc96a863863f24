//go:build conformance

package conformance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
)

// kwokNodeClass reserves what kwok does.
const kwokNodeClass = `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: default},
 spec: {amiSelectorTerms: [{alias: al2023@latest}],
  kubelet: {kubeReserved: {cpu: 100m, memory: 10Mi}, evictionHard: {memory.available: 0Mi}}},
 status: {subnets: [{id: a, zone: zone-a}, {id: b, zone: zone-b}, {id: c, zone: zone-c}]}}`

// generateForKarpenter returns a case whose verdicts a run can contradict. Two seeds in three get the lowest limit at which
// speclint says that all holds, and the third gets the highest at which it says always.
func generateForKarpenter(tb testing.TB, seed int) testCase {
	tb.Helper()
	random := rand.New(rand.NewPCG(uint64(seed), 2))
	name := []finding.Scenario{finding.Install, finding.Rollout, finding.Install, finding.Scale, finding.Drain}[seed%5]
	hope, limits := finding.Holds, []int{2, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48}
	if seed%3 == 2 {
		hope, limits = finding.Always, []int{48, 24, 16, 12, 10, 8, 6, 4}
	}
	for {
		g := &generator{Rand: random, scenario: name, live: true}
		g.nodePools()
		g.karpenterWorkloads()
		for _, limit := range limits {
			inventory := strings.ReplaceAll(strings.Join(g.inventory, "\n---\n"), "LIMIT", fmt.Sprint(limit))
			c := testCase{fmt.Sprint("seed-", seed), name, workloadtest.Parse(tb, inventory), workloadtest.Parse(tb, g.app...)}
			p, valid := predict(tb, c)
			if valid && !p.refused && p.verdicts.worst() == hope && (name == finding.Install || p.install == finding.Holds) {
				return c
			}
		}
	}
}

func requirement(key, operator, values string, more ...string) string {
	return "{" + join(append([]string{"key: " + key, "operator: " + operator, "values: [" + values + "]"}, more...)...) + "}"
}

func (g *generator) nodePools() {
	const sizes = "large, xlarge, 2xlarge, 4xlarge"
	nodePool := func(name, limit, weight, taints string) {
		types := requirement("karpenter.k8s.aws/instance-family", "In", "c5, m5, r5", g.maybe(25, "minValues: 2")) + ", " +
			requirement("karpenter.k8s.aws/instance-size", "In", pick(g, sizes, sizes, "large, xlarge", "xlarge, 2xlarge"))
		if g.chance(50) {
			types = requirement(corev1.LabelInstanceTypeStable, "In",
				pick(g, "m5.large", "m5.large, m5.xlarge, m5.2xlarge, m5.4xlarge", "m5.large, m5.2xlarge", "c5.xlarge, r5.large"))
		}
		requirements := join(types, requirement("karpenter.sh/capacity-type", "In", pick(g, "on-demand", "on-demand", "on-demand, spot")),
			g.maybe(30, "%s", requirement(corev1.LabelTopologyZone, "In", pick(g, "zone-a, zone-b", "zone-a, zone-b", "zone-c"))))
		g.inventory = append(g.inventory, object("karpenter.sh/v1", "NodePool", name, "limits: {cpu: "+limit+"}", weight,
			"template: {spec: {"+join("nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}",
				"requirements: ["+requirements+"]", taints)+"}}"))
	}
	nodePool("default", "LIMIT", "", "")
	if g.chance(30) {
		nodePool(pick(g, "batch", "other"), pick(g, "2", "4", "8"), g.maybe(50, "weight: 10"),
			g.maybe(50, "taints: [{key: dedicated, value: x, effect: %s}]", pick(g, "NoSchedule", "NoSchedule", "PreferNoSchedule")))
	}
	g.inventory = append(g.inventory, kwokNodeClass)
	if g.chance(25) {
		g.inventory = append(g.inventory, "{apiVersion: speclint/v1, kind: Inventory, pools: [{"+join(
			"name: system, allocatable: {cpu: 2, memory: 8Gi}, labels: {node.kubernetes.io/instance-type: t3.large}",
			pick(g, "count: 3, zones: [zone-a, zone-b, zone-c]", "count: 1, zones: [zone-a]"),
			g.maybe(60, `taints: ["CriticalAddonsOnly=true:NoSchedule"]`))+"}]}")
	}
	if g.chance(30) {
		g.inventory = append(g.inventory, object("apps/v1", "DaemonSet", "agent", "selector: {matchLabels: {app: agent}}",
			"template: {metadata: {labels: {app: agent}}, spec: {"+join("priorityClassName: system-node-critical, "+
				"tolerations: [{operator: Exists}]",
				g.maybe(30, "nodeSelector: {karpenter.sh/capacity-type: spot}"),
				"containers: [{name: main, image: registry.example/main:1, resources: {requests: {cpu: 300m}}}]")+"}}"))
	}
}

func (g *generator) karpenterWorkloads() {
	g.apps = []string{"web", "api"}[:pick(g, 1, 1, 1, 2)]
	for i, name := range g.apps {
		replicas, kind, own := 1+g.IntN(9-3*len(g.apps)+2), "Deployment", g.deploymentStrategy()
		if g.chance(20) {
			replicas, kind, own = min(replicas, 4), "StatefulSet", join("serviceName: "+name, g.maybe(30, "podManagementPolicy: Parallel"))
		}
		if g.scenario == finding.Scale && i == 0 {
			replicas = min(replicas, 3)
			g.app = append(g.app, object("autoscaling/v2", "HorizontalPodAutoscaler", name, fmt.Sprintf(
				"scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: %s}, minReplicas: %d, maxReplicas: %d", kind, name, replicas,
				replicas+1+g.IntN(5))))
		}
		container := fmt.Sprintf("containers: [{name: main, image: registry.example/main:1, resources: {requests: {cpu: %s, memory: %s}}}]",
			pick(g, "100m", "500m", "1", "1", "1700m", "3"), pick(g, "128Mi", "128Mi", "1500Mi", "5Gi"))
		g.app = append(g.app, object("apps/v1", kind, name, fmt.Sprint("replicas: ", replicas), own,
			"selector: {matchLabels: {app: "+name+"}}",
			"template: {metadata: {labels: {app: "+name+"}}, spec: {"+join(container, g.karpenterConstraints(name, kind))+"}}"))
		if g.scenario == finding.Drain {
			g.app = append(g.app, object("policy/v1", "PodDisruptionBudget", name, "selector: {matchLabels: {app: "+name+"}}",
				"maxUnavailable: 1"))
		}
	}
}

func (g *generator) karpenterConstraints(name, kind string) string {
	const required, preferred = "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"
	term := func(app string) string {
		return fmt.Sprintf("topologyKey: %s, labelSelector: {matchLabels: {app: %s}}",
			pick(g, corev1.LabelHostname, corev1.LabelTopologyZone), app)
	}
	node := "{matchExpressions: [" + pick(g, requirement(corev1.LabelTopologyZone, "In", "zone-a"),
		requirement(corev1.LabelTopologyZone, "NotIn", "zone-a"),
		requirement(corev1.LabelInstanceTypeStable, "In", "m5.xlarge, m5.2xlarge"),
		requirement("karpenter.sh/capacity-type", "In", "on-demand")) + "]}"
	affinity := join(
		pick(g, "", "", "", "", "podAntiAffinity: {"+required+": [{"+term(name)+"}]}",
			"podAntiAffinity: {"+preferred+": [{weight: 100, podAffinityTerm: {"+term(name)+"}}]}"),
		g.maybe(15, "podAffinity: {%s: [{%s}]}", required, term(pick(g, g.apps...))),
		g.maybe(25, "nodeAffinity: {%s}", pick(g, required+": {nodeSelectorTerms: ["+node+"]}",
			preferred+": [{weight: 10, preference: "+node+"}]")))
	spread := join(term(name), fmt.Sprint("maxSkew: ", pick(g, 1, 1, 2)), g.revisionKeys("matchLabelKeys", kind, 25),
		g.maybe(25, "nodeTaintsPolicy: Honor"),
		pick(g, "whenUnsatisfiable: DoNotSchedule", "whenUnsatisfiable: DoNotSchedule", "whenUnsatisfiable: DoNotSchedule, minDomains: 3",
			"whenUnsatisfiable: ScheduleAnyway"))
	return join("affinity: {"+affinity+"}", g.maybe(50, "topologySpreadConstraints: [{%s}]", spread),
		g.maybe(15, "tolerations: [{key: dedicated, operator: Exists}]"))
}
