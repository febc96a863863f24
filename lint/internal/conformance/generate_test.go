package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
)

func scenarios() []finding.Scenario {
	return []finding.Scenario{finding.Install, finding.Rollout, finding.Scale, finding.Drain, finding.ZoneLoss, finding.NodeLoss}
}

// A generator draws a small case, as YAML in flow style.
type generator struct {
	*rand.Rand
	scenario finding.Scenario
	// live leaves out what a control plane with no provisioner and no node autoscaler cannot play.
	live           bool
	nodes, apps    []string
	class          string
	grows          bool
	inventory, app []string
}

// generate returns the case of a seed, with the search's verdicts. Seeds go round the scenarios, and round the verdicts
// that they hope for, since a case drawn blindly seldom installs and then fails.
func generate(tb testing.TB, seed int, live bool) (testCase, verdicts) {
	tb.Helper()
	const patience = 8
	random, name := rand.New(rand.NewPCG(uint64(seed), 0)), scenarios()[seed%len(scenarios())]
	hope := []finding.Verdict{finding.Holds, finding.Always, finding.Possible}[seed/len(scenarios())%3]
	for tries := 0; ; {
		c := (&generator{Rand: random, scenario: name, live: live}).draw(tb)
		if found, ok := searchAll(tb, c); ok {
			tries++
			if found.worst() == hope || tries == patience {
				c.name = fmt.Sprint("seed-", seed)
				return c, found
			}
		}
	}
}

func (g *generator) draw(tb testing.TB) testCase {
	tb.Helper()
	g.apps = []string{"web", "api", "db"}[:pick(g, 1, 1, 1, 1, 2, 2, 2, 3)]
	g.pools()
	g.storage()
	for _, name := range g.apps {
		g.workload(name)
	}
	g.surroundings()
	return testCase{scenario: g.scenario, inventory: workloadtest.Parse(tb, g.inventory...), app: workloadtest.Parse(tb, g.app...)}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// maybe returns a field with the given chance in a hundred, and otherwise nothing.
func (g *generator) maybe(percent int, format string, args ...any) string {
	if g.IntN(100) >= percent {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func (g *generator) chance(percent int) bool { return g.maybe(percent, "yes") != "" }

func join(fields ...string) string {
	return strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), ", ")
}

func object(apiVersion, kind, name string, spec ...string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", apiVersion, kind, name, join(spec...))
}

func (g *generator) pools() {
	var pools []string
	for i := range pick(g, 1, 1, 2, 2, 3) {
		name, count := fmt.Sprint("pool", i), min(pick(g, 1, 2, 2, 3, 3, 4), 6-len(g.nodes))
		if count == 0 {
			break
		}
		for n := range count {
			g.nodes = append(g.nodes, fmt.Sprintf("%s-%d", name, n+1))
		}
		most := ""
		if !g.live && !g.grows && g.chance(12) {
			g.grows, most = true, fmt.Sprint("max: ", count+pick(g, 1, 1, 2))
		}
		pools = append(pools, "{"+join(
			"name: "+name,
			fmt.Sprint("count: ", count),
			most,
			g.maybe(95, "zones: [%s]", pick(g, "za, zb, zc", "za, zb, zc", "za, zb", "zb, zc", "za", "zc")),
			fmt.Sprintf("allocatable: {%s}",
				join(fmt.Sprint("cpu: ", pick(g, 1, 2, 2, 4)), "memory: 8Gi", g.maybe(10, "pods: %d", pick(g, 2, 3)))),
			fmt.Sprintf("labels: {%s}", join("tier: "+pick(g, "front", "front", "back"), g.maybe(85, "rack: %s", pick(g, "r1", "r2")))),
			g.maybe(min(i, 1)*35, `taints: ["dedicated=x:%s"]`, pick(g, "NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule")),
		)+"}")
	}
	g.inventory = append(g.inventory, "{apiVersion: speclint/v1, kind: Inventory, pools: ["+join(pools...)+"]}")
}

// storage may give the cluster a class for StatefulSets to claim from: of local volumes, or of zonal disks.
func (g *generator) storage() {
	const class = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: %s, " +
		"volumeBindingMode: WaitForFirstConsumer}"
	switch {
	case g.chance(30):
		g.class = fmt.Sprintf(class, "kubernetes.io/no-provisioner")
		for i := range 2 + g.IntN(4) {
			g.inventory = append(g.inventory, object(
				"v1",
				"PersistentVolume",
				fmt.Sprint("disk", i),
				"storageClassName: disk, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /disk}",
				"nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, "+
					"operator: In, values: ["+pick(
					g,
					g.nodes...)+"]}]}]}}",
			))
		}
	case g.chance(25) && !g.live && strings.Count(g.inventory[0], "zones") == strings.Count(g.inventory[0], "count"):
		g.class = fmt.Sprintf(class, "ebs.csi.aws.com")
	default:
		return
	}
	g.inventory = append(g.inventory, g.class)
}

func (g *generator) workload(name string) {
	replicas := 1 + g.IntN(6-len(g.apps))
	kind, own := "Deployment", g.deploymentStrategy()
	if g.chance(30) {
		kind, own = "StatefulSet", join("serviceName: "+name, g.maybe(50, "podManagementPolicy: Parallel"))
		if g.class != "" {
			own = join(
				own,
				"volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], "+
					"resources: {requests: {storage: 1Gi}}}}]",
			)
		}
	}
	if g.scenario == finding.Scale && name == g.apps[0] {
		replicas = min(replicas, 2)
		g.app = append(g.app, object(
			"autoscaling/v2",
			"HorizontalPodAutoscaler",
			name,
			fmt.Sprintf("scaleTargetRef: {apiVersion: apps/v1, kind: %s, name: %s}, minReplicas: %d, maxReplicas: %d", kind, name,
				replicas, replicas+1+g.IntN(4)),
		))
	}
	template := g.template(name, pick(g, "10m", "10m", "10m", "400m", "600m", "1"), g.affinity(name, kind), g.spreads(name, kind))
	g.app = append(g.app, object("apps/v1", kind, name, fmt.Sprint("replicas: ", replicas), own, template))
	if g.scenario == finding.Drain && g.chance(85) {
		g.app = append(g.app, object("policy/v1", "PodDisruptionBudget", name, "selector: "+g.selector(name),
			pick(g, "maxUnavailable: 1", "maxUnavailable: 1", "maxUnavailable: 2", "maxUnavailable: 30%", "maxUnavailable: 0",
				"minAvailable: 1", "minAvailable: 1", "minAvailable: 2", "minAvailable: 50%", "minAvailable: 60%")))
	}
}

func (g *generator) deploymentStrategy() string {
	if g.scenario != finding.Rollout {
		return ""
	}
	bounds := pick(g, "maxSurge: 1, maxUnavailable: 0", "maxSurge: 1, maxUnavailable: 0", "maxSurge: 0, maxUnavailable: 1",
		"maxSurge: 1, maxUnavailable: 1", "maxSurge: 2, maxUnavailable: 0", "maxSurge: 0, maxUnavailable: 10%",
		"maxSurge: 50%, maxUnavailable: 50%", "maxSurge: 100%", "")
	return pick(g, "strategy: {type: Recreate}", "", "strategy: {rollingUpdate: {"+bounds+"}}",
		"strategy: {rollingUpdate: {"+bounds+"}}", "strategy: {rollingUpdate: {"+bounds+"}}")
}

func (g *generator) template(name, cpu string, fields ...string) string {
	container := join("name: main, image: registry.example/main:1, resources: {requests: {cpu: "+cpu+"}}",
		g.maybe(10, "ports: [{containerPort: 80, hostPort: %d}]", pick(g, 80, 80, 81)))
	return fmt.Sprintf(
		"selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s, release: shop}}, spec: {%s}}",
		name,
		join(append(fields, g.maybe(12, "nodeSelector: {tier: front}"),
			g.maybe(30, "tolerations: [{key: dedicated, operator: Exists}]"), "containers: [{"+container+"}]")...),
	)
}

// selector mostly selects the workload's own pods, and sometimes another's or everyone's.
func (g *generator) selector(name string) string {
	return "{matchLabels: {" + pick(g, "app: "+name, "app: "+name, "app: "+name, "app: "+name, "app: "+pick(g, g.apps...),
		"release: shop") + "}}"
}

func (g *generator) topologyKey() string {
	return pick(g, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone,
		corev1.LabelTopologyZone, "rack")
}

func (g *generator) revisionKeys(field, kind string, percent int) string {
	if kind == "StatefulSet" {
		return g.maybe(percent, "%s: [controller-revision-hash]", field)
	}
	return g.maybe(percent, "%s: [pod-template-hash]", field)
}

func (g *generator) affinity(name, kind string) string {
	term := func(selector string) string {
		keys := pick(g, "matchLabelKeys", "matchLabelKeys", "matchLabelKeys", "mismatchLabelKeys")
		return "{" + join("topologyKey: "+g.topologyKey(), "labelSelector: "+selector, g.revisionKeys(keys, kind, 15)) + "}"
	}
	return "affinity: {" + join(
		g.maybe(10,
			"nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: %s}]}]}}",
			pick(g, "In, values: [za, zb]", "NotIn, values: [zc]", "Exists")),
		g.maybe(12, "podAffinity: {REQUIRED: [%s]}",
			join(term("{matchLabels: {app: "+pick(g, g.apps...)+"}}"), g.maybe(15, "%s", term(g.selector(name))))),
		g.maybe(28, "podAntiAffinity: {REQUIRED: [%s]}", join(term(g.selector(name)), g.maybe(15, "%s", term(g.selector(name))))),
	) + "}"
}

func (g *generator) spreads(name, kind string) string {
	keys := []string{corev1.LabelHostname, corev1.LabelTopologyZone, pick(g, "rack", "tier")}
	if g.chance(30) {
		keys[1], keys[2] = keys[2], keys[1]
	}
	if g.chance(50) {
		keys[0], keys[1] = keys[1], keys[0]
	}
	var constraints []string
	for _, key := range keys[:pick(g, 0, 0, 1, 1, 1, 2, 2)] {
		when := "whenUnsatisfiable: ScheduleAnyway"
		if g.chance(92) {
			when = join("whenUnsatisfiable: DoNotSchedule", g.maybe(12, "minDomains: %d", pick(g, 2, 3, 4)))
		}
		constraints = append(constraints, "{"+join(fmt.Sprint("maxSkew: ", pick(g, 1, 1, 1, 2)), "topologyKey: "+key, when,
			"labelSelector: "+g.selector(name), g.revisionKeys("matchLabelKeys", kind, 20),
			g.maybe(12, "nodeAffinityPolicy: Ignore"), g.maybe(30, "nodeTaintsPolicy: Honor"))+"}")
	}
	return "topologySpreadConstraints: [" + join(constraints...) + "]"
}

// surroundings adds what takes room from the workloads: a DaemonSet, a quota, a pod that already runs.
func (g *generator) surroundings() {
	if !g.grows && g.chance(20) {
		strategy := g.maybe(50, "updateStrategy: {rollingUpdate: {%s}}", pick(g, "maxSurge: 1, maxUnavailable: 0", "maxUnavailable: 2"))
		g.app = append(g.app, object("apps/v1", "DaemonSet", "agent", strategy, g.template("agent", pick(g, "10m", "300m", "600m"))))
	}
	if g.chance(15) {
		g.app = append(
			g.app,
			object("v1", "ResourceQuota", "team",
				"hard: {"+pick(g, fmt.Sprint("pods: ", 3+g.IntN(5)), fmt.Sprint("requests.cpu: ", 1+g.IntN(4)))+"}"),
		)
	}
	if disruptive := g.scenario == finding.Drain || g.scenario == finding.ZoneLoss || g.scenario == finding.NodeLoss; !disruptive &&
		g.chance(20) {
		g.inventory = append(
			g.inventory,
			fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: old, labels: {release: shop}}, spec: {%s}}", join(
				"nodeName: "+pick(
					g,
					g.nodes...),
				"containers: [{name: main, image: registry.example/main:1, resources: {requests: {cpu: "+pick(g, "10m", "500m")+"}}}]",
				g.maybe(30,
					"affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: %s, labelSelector: {matchLabels: {app: web}}}]}}",
					g.topologyKey()),
			)),
		)
	}
}
