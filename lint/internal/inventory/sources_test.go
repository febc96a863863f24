package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory"
)

const (
	eksctl  = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: prod, region: us-east-1}\n"
	zoneKey = "topology.kubernetes.io/zone"
	typeKey = "node.kubernetes.io/instance-type"
	small   = "{key: " + typeKey + ", operator: In, values: [t3.small]}"
	inZoneA = "{key: " + zoneKey + ", operator: In, values: [a]}"
)

// nodePool returns a NodePool that ends in its spec, so that more can be added there or in its template.
func nodePool(requirements string) string {
	return "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: np}\nspec:\n  template:\n    spec:\n" +
		"      requirements: [" + requirements + "]\n"
}

func labelOf(key string) func(cluster.Offer) string {
	return func(o cluster.Offer) string { return o.Labels[key] }
}

func TestDump(t *testing.T) {
	c, notes := read(t, "", "eks.yaml", "karpenter.yaml")
	expect(t, "pods", distinct(c.Pods, func(p cluster.BoundPod) string { return fmt.Sprint(p.Owner, " ", amounts(p.Requests)) }),
		"{CronJob report} cpu=500m memory=256Mi pods=1", "{DaemonSet agent} cpu=100m memory=256Mi pods=1",
		"{Deployment web} cpu=1300m memory=384Mi pods=1", "{StatefulSet db} cpu=1 memory=256Mi pods=1")
	expect(t, "nodes", each(c.Nodes, func(n cluster.Node) string { return fmt.Sprint(n.Pool.Name, " ", len(n.Taints), n.Cordoned) }),
		"general 0 false", "general 0 false", "general 0 false", "general 0 false", "general 0 false", "general 1 true", "burst 1 false")
	expect(t, "notes", each(notes, func(n string) string { return strings.SplitN(n, ", ", 2)[0] }),
		"inventory-ignored 731: Service: left out",
		"transient-taint 138: Node/ip-10-0-2-21.eu-west-1.compute.internal: the taint node.kubernetes.io/not-ready marks a passing "+
			"condition",
		"transient-taint 263: Node/ip-10-0-2-40.eu-west-1.compute.internal: the taint example.com/warming marks a passing condition",
		"inventory-assumption 20: NodePool/burst: no requirement on topology.kubernetes.io/zone gives the zones",
		"inventory-ignored 373: Pod/web-6d4cf56db6-b5n8w: left out",
		"inventory-assumption 297: Namespace/shop: all pods here have istio-proxy")
	expect(t, "the rest", []string{
		fmt.Sprintln(c.Kubernetes, c.Platform, c.ToleratesExtendedResources, c.SystemPrioritiesNeedQuota, c.Sidecars[0].Namespaces,
			c.DaemonSets[0].Priority),
		fmt.Sprint(len(c.Namespaces), len(c.Quotas), len(c.LimitRanges), len(c.PriorityClasses), len(c.RuntimeClasses),
			len(c.StorageClasses), len(c.Volumes), len(c.Claims)),
		amounts(poolNamed(t, c, "burst").Used),
	}, "1.33 eks true false [shop] 2000001000\n", "1 1 1 1 1 1 1 1", "cpu=4 memory=15917928Ki")
}

func TestListOfTheAPIServerAndPlatforms(t *testing.T) {
	list := func(labels, kubelet string) string {
		return fmt.Sprintf(`{"kind": "NodeList", "items": [{"metadata": {"name": "n", "labels": {%s}},
			"status": {"capacity": {"cpu": "2"}, "nodeInfo": {"kubeletVersion": %q}}}]}`, labels, kubelet)
	}
	if c, _ := read(t, list("", "v1.32.4-gke.1415000")); !c.SystemPrioritiesNeedQuota || c.Kubernetes != "1.32" ||
		c.Nodes[0].Allocatable["cpu"] != 2000 {
		t.Errorf("GKE: got %+v", c)
	}
	if c, _ := read(t, list(`"eks.amazonaws.com/compute-type": "fargate"`, "")); !c.Nodes[0].NoDaemonSets || c.Platform != "eks" {
		t.Errorf("Fargate: got %+v", c)
	}
	if c, _ := read(t, list("", "v1.34.1+k3s1")); c.Platform != "" || c.ToleratesExtendedResources || c.Nodes[0].NoDaemonSets {
		t.Errorf("k3s: got %+v", c)
	}
}

func TestOverlappingDumpsCountANodeOnce(t *testing.T) {
	c, notes := read(t, "{apiVersion: v1, kind: Node, metadata: {name: ip-10-0-1-11.eu-west-1.compute.internal}, "+
		"status: {capacity: {cpu: 9}}}", "eks.yaml", "./eks.yaml")
	if len(c.Nodes) != 7 || c.Nodes[0].Allocatable["cpu"] != 9000 || !strings.Contains(notes[0], "listed the same before") {
		t.Errorf("got %d nodes and the notes %v", len(c.Nodes), notes)
	}
}

func TestNodePoolOffers(t *testing.T) {
	const class = "      nodeClassRef: {kind: EC2NodeClass, name: c}\n---\napiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\n" +
		"metadata: {name: c}\n"
	room := func(o cluster.Offer) string { return amounts(o.Allocatable) }
	tests := []struct {
		name, text string
		show       func(cluster.Offer) string
		want       []string
	}{
		{"Karpenter's defaults", nodePool(small), room, []string{"cpu=1930m memory=1418Mi pods=11"}},
		{"limits count capacity", nodePool(small), func(o cluster.Offer) string { return amounts(o.Capacity) },
			[]string{"cpu=2 memory=1894Mi pods=11"}},
		{"the node class's kubelet and disk",
			nodePool(small) + class + "spec: {kubelet: {maxPods: 20, systemReserved: {cpu: 1}, evictionHard: {memory.available: 200Mi}}}",
			room, []string{"cpu=930m ephemeral-storage=17Gi memory=1318Mi pods=20"}},
		{"Bottlerocket's data disk", nodePool(small) + class +
			`spec: {amiSelectorTerms: [{alias: bottlerocket@latest}], blockDeviceMappings: [
			{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}}, {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}]}`,
			room, []string{"cpu=1930m ephemeral-storage=89Gi memory=1418Mi pods=11"}},
		{"v1beta1 has the kubelet in the NodePool", strings.Replace(nodePool(small), "/v1", "/v1beta1",
			1) + "      kubelet: {maxPods: 5}", room, []string{"cpu=1930m memory=1418Mi pods=5"}},
		{"Azure", nodePool("{key: karpenter.azure.com/sku-name, operator: In, values: [Standard_D2s_v5]}"), room,
			[]string{"cpu=1900m memory=4984Mi pods=250"}},
		{"both capacity types unless one is required", nodePool(small), labelOf("karpenter.sh/capacity-type"),
			[]string{"on-demand", "spot"}},
		{"NotIn", nodePool(small + ", {key: karpenter.sh/capacity-type, operator: NotIn, values: [spot]}"),
			labelOf("karpenter.sh/capacity-type"), []string{"on-demand"}},
		{"a label of the NodePool's own", nodePool(small + ", {key: team, operator: In, values: [a, b]}"), labelOf("team"),
			[]string{"a", "b"}},
		{"Exists takes any value", nodePool(small + ", {key: team, operator: Exists}, {key: no-team, operator: DoesNotExist}"),
			func(o cluster.Offer) string {
				return fmt.Sprint(slices.Contains(o.Unknown, "team"), slices.Contains(o.Unknown, "no-team"))
			}, []string{"true false"}},
		{"zones from the subnets", nodePool(small) + class + "status: {subnets: [{zone: a}, {zone: b}, {zone: a}]}", labelOf(zoneKey),
			[]string{"a", "b"}},
		{"zones from other pools",
			nodePool(small) + "---\n" + header + "pools: [{name: a, max: 1, zones: [p, q, r, s], instanceType: t3.small}]",
			labelOf(zoneKey), []string{"p", "q", "r", "s"}},
		{"another pool in one zone does not confine it",
			nodePool(small) + "---\n" + header + "pools: [{name: a, max: 1, zones: [p], instanceType: t3.small}]", labelOf(zoneKey),
			[]string{"p", "zone-a", "zone-b"}},
		{"zones under their old key", nodePool(small + ", {key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}"),
			labelOf(zoneKey), []string{"a"}},
		{"three zones where nothing says", nodePool(small), labelOf(zoneKey), []string{"zone-a", "zone-b", "zone-c"}},
		{"comparisons", nodePool(`{key: karpenter.k8s.aws/instance-family, operator: In, values: [m6a]},
			{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ['2']},
			{key: karpenter.k8s.aws/instance-cpu, operator: Lte, values: ['8']}`),
			func(o cluster.Offer) string { return o.InstanceType }, []string{"m6a.2xlarge", "m6a.xlarge"}},
		{"a label that only some types have", nodePool("{key: karpenter.k8s.aws/instance-gpu-name, operator: In, values: [t4]}"),
			func(o cluster.Offer) string { return o.InstanceType[:4] }, []string{"g4dn"}},
		{"EKS Auto Mode's labels",
			nodePool("{key: eks.amazonaws.com/instance-family, operator: In, "+
				"values: [m7g]}") + "      nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}",
			labelOf("kubernetes.io/arch"), []string{"arm64"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c, _ := read(t, test.text)
			expect(t, "offers", distinct(poolNamed(t, c, "np").Offers, test.show), test.want...)
		})
	}
}

func TestNodePoolBounds(t *testing.T) {
	c, _ := read(t, nodePool(small+","+inZoneA)+"  weight: 5\n  limits: {cpu: 8, nodes: 3}")
	if p := c.Pools[0]; p.Autoscaler != cluster.Karpenter || p.Weight != 5 || p.Max != 3 || amounts(p.Limits) != "cpu=8" ||
		p.LimitsAt["cpu"].Line != 9 {
		t.Errorf("got %+v", p)
	}
	c, _ = read(t, nodePool(small+","+inZoneA)+"  replicas: 2")
	if len(c.Nodes) != 2 || c.Pools[0].Autoscaler != cluster.NoAutoscaler {
		t.Errorf("a static NodePool has %d nodes, and %+v", len(c.Nodes), c.Pools[0])
	}
}

func TestOffersAreDrawnForWhatPodsRead(t *testing.T) {
	const family = "karpenter.k8s.aws/instance-family"
	c, _ := read(t, "", "eks.yaml", "karpenter.yaml")
	if c.For([]*cluster.Pod{podOf(t, "{nodeSelector: {team: batch}}")}) != c {
		t.Error("a pod that reads nothing of the type has had the cluster copied")
	}
	exact := c.For([]*cluster.Pod{podOf(t, "{nodeSelector: {"+family+": m7a}}")})
	before, after := poolNamed(t, c, "burst"), poolNamed(t, exact, "burst")
	families := distinct(after.Offers, labelOf(family))
	if !slices.Contains(before.Offers[0].Unknown, family) || slices.Contains(after.Offers[0].Unknown, family) ||
		len(before.Offers) >= len(after.Offers) {
		t.Errorf("%d offers like %+v became %d like %+v", len(before.Offers), before.Offers[0], len(after.Offers), after.Offers[0])
	}
	if !slices.Contains(families, "m7a") || !slices.Contains(families, "m6a") || slices.Contains(families, "m5") {
		t.Errorf("the families are %v", families)
	}
	if exact.Nodes[6].Pool != after || c.Nodes[6].Pool != before {
		t.Error("each cluster's nodes must be in its own pools")
	}

	c, _ = read(t, nodePool(small))
	expect(t, "unknown zones", distinct(c.For([]*cluster.Pod{podOf(t, "{nodeSelector: {"+zoneKey+": us-east-1d}}")}).Pools[0].Offers,
		labelOf(zoneKey)),
		"us-east-1d", "zone-a", "zone-b")
}

func sizes(c *cluster.Cluster) []string {
	return each(c.Pools, func(p *cluster.Pool) string {
		count := len(slices.DeleteFunc(slices.Clone(c.Nodes), func(n cluster.Node) bool { return n.Pool != p }))
		return fmt.Sprintf("%s %d..%d %s %v", p.Name, count, p.Max, p.Offers[0].InstanceType, distinct(p.Offers, labelOf(zoneKey)))
	})
}

func TestEksctl(t *testing.T) {
	c, notes := read(t, "", "eksctl.yaml")
	const all = " [eu-west-1a eu-west-1b eu-west-1c]"
	expect(t, "pools", sizes(c), "gpu 2..0 g5.xlarge [eu-west-1b]", "general 3..10 m5.large"+all, "spot 0..4 c6i.xlarge"+all)
	expect(t, "a node", []string{describe(c.Nodes[0].Shape), c.Kubernetes, fmt.Sprint(notes)},
		"accelerator=true cluster-name=prod instance-type=g5.xlarge nodegroup-name=gpu region=eu-west-1 zone=eu-west-1b "+
			"!nvidia.com/gpu=present:NoSchedule "+
			"cpu=3620m ephemeral-storage=89Gi memory=14162Mi nvidia.com/gpu=1 pods=20 vpc.amazonaws.com/pod-eni=4", "1.30", "[]")

	c, _ = read(t, "", "eksctl.yaml", "eks.yaml")
	expect(t, "a dump's nodes replace the group's", sizes(c)[1:2], "general 6..10 m5.large"+all)

	c, notes = read(t, eksctl+`vpc: {subnets: {private: {us-east-1d: {id: s1}, two: {id: s2, az: us-east-1f}}}}
nodeGroups: [{name: plain}, {name: one, subnets: [two], instanceSelector: {vCPUs: 2, memory: 4GiB, cpuArchitecture: arm64}}]
fargateProfiles: [{name: shop, selectors: [{namespace: shop}]}]`)
	expect(t, "defaults, subnets and Fargate", sizes(c),
		"plain 2..0 m5.large [us-east-1d us-east-1f]", "one 2..0 a1.large [us-east-1f]", "fargate 0..20000  [us-east-1d us-east-1f]")
	if len(notes) != 0 || !c.Pools[2].Offers[0].NoDaemonSets || c.Pools[2].Selectors[0].Namespace != "shop" {
		t.Errorf("Fargate is %+v, with the notes %v", c.Pools[2].Offers[0], notes)
	}
}

func TestEksctlAutoMode(t *testing.T) {
	const auto = eksctl + "availabilityZones: [a, b]\nautoModeConfig: {enabled: true}\n"
	show := func(p *cluster.Pool) string {
		return fmt.Sprint(p.Name, p.At.Line, distinct(p.Offers, labelOf("kubernetes.io/arch")), distinct(p.Offers, labelOf(zoneKey)),
			len(p.Offers[0].Taints))
	}
	c, _ := read(t, auto)
	expect(t, "pools", each(c.Pools, show), "general-purpose5 [amd64] [a b] 0", "system5 [amd64 arm64] [a b] 1")
	c, _ = read(t, auto+"---\n"+strings.Replace(nodePool(small+","+inZoneA), "name: np", "name: system", 1))
	expect(t, "with the real one", each(c.Pools, show), "system9 [amd64] [a] 0", "general-purpose5 [amd64] [a b] 0")
}

// BenchmarkReadNodePool reads a NodePool that allows every type.
func BenchmarkReadNodePool(b *testing.B) {
	for b.Loop() {
		_, _, err := inventory.Read(b.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(nodePool(""))})
		must(b, err)
	}
}
