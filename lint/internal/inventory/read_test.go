package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory"
)

func TestReleasedFormatKeepsItsMeaning(t *testing.T) {
	c, notes := read(t, "", "v1.yaml")
	const worker = "!dedicated=web:NoSchedule !slow:PreferNoSchedule cpu=2 example.com/dongle=1 memory=8Gi pods=110"
	const arm = "cpu=3920m memory=13622Mi pods=32"
	expect(t, "nodes", each(c.Nodes, func(n cluster.Node) string {
		return fmt.Sprint(n.Name, " in ", n.Pool.Name, ": ", describe(n.Shape))
	}),
		"workers-1 in workers: disktype=ssd zone=zone-a "+worker,
		"workers-2 in workers: disktype=ssd zone=zone-b "+worker,
		"workers-3 in workers: disktype=ssd zone=zone-c "+worker,
		"workers-4 in workers: disktype=ssd zone=zone-a "+worker,
		"arm-1 in arm: arch=arm64 instance-type=t2a-standard-4 rack=r1 zone=zone-a "+arm,
		"arm-2 in arm: arch=arm64 instance-type=t2a-standard-4 rack=r2 zone=zone-b "+arm,
		"arm-3 in arm: arch=arm64 instance-type=t2a-standard-4 rack=r2 zone=zone-b "+arm,
		"bertha in workers: !node.kubernetes.io/unschedulable:NoSchedule cpu=1 ephemeral-storage=20Gi memory=4Gi pods=110")
	expect(t, "unknown labels", distinct(c.Nodes, func(n cluster.Node) string { return fmt.Sprint(n.Unknown) }),
		"[example.com/row]", "[node.kubernetes.io/instance-type topology.kubernetes.io/region]")
	expect(t, "pools", each(c.Pools, func(p *cluster.Pool) string {
		return fmt.Sprintln(p.Name, p.Autoscaler == cluster.ClusterAutoscaler, p.Max, len(p.Offers), p.At.Line, p.CountAt.Line)
	}), "workers true 10 3 15 16\n", "arm false 0 2 22 23\n")
	expect(t, "pods", each(c.Pods, func(p cluster.BoundPod) string {
		return fmt.Sprintln(p.Node, p.Namespace, p.Owner, p.Priority, amounts(p.Requests))
	}),
		"bertha kube-system {DaemonSet agent} 0 cpu=50m pods=1\n", "arm-1 kube-system {DaemonSet agent} 0 cpu=50m pods=1\n",
		"arm-2 kube-system {DaemonSet agent} 0 cpu=50m pods=1\n", "arm-3 kube-system {DaemonSet agent} 0 cpu=50m pods=1\n",
		"workers-2 default { } 2000000000 memory=1Gi pods=1\n")
	s := c.Sidecars[0]
	expect(t, "settings", []string{fmt.Sprintln(c.Kubernetes, c.Schedulers, c.PodSecurity, c.SystemPrioritiesNeedQuota, s.Namespaces,
		s.NamespaceLabels, s.PodLabels)},
		"1.34 [volcano] baseline true [shop] map[istio-injection:enabled] map[mesh:true]\n")
	if bertha := c.Nodes[7]; !bertha.Cordoned || bertha.Capacity["cpu"] != 2000 || bertha.Labels["kubernetes.io/hostname"] != "bertha" ||
		len(notes) > 0 {
		t.Errorf("got %+v and the notes %v", bertha, notes)
	}
}

func TestUnquotedVersionKeepsItsZero(t *testing.T) {
	if c, _ := read(t, header+"kubernetes: 1.30\npools: [{name: a, count: 1, instanceType: t3.small}]"); c.Kubernetes != "1.30" {
		t.Errorf("got %q", c.Kubernetes)
	}
}

func TestBadInventory(t *testing.T) {
	pool := func(fields string) string {
		return header + "pools:\n- name: a\n  " + strings.ReplaceAll(fields, "; ", "\n  ")
	}
	const sized, node = "allocatable: {cpu: 2}; ", "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 2}}}\n"
	tests := []struct{ name, text, want string }{
		{"a misspelt key", pool("cuont: 3"), `<stdin>:5:3: unknown key "cuont" in pools[0]; did you mean "count"?`},
		{"a later version", "apiVersion: speclint/v2\nkind: Inventory\nracks: 1",
			`<stdin>:1:13: apiVersion is "speclint/v2"; use speclint/v1`},
		{"a misspelt kind", "apiVersion: speclint/v1\nkind: Inventroy", `<stdin>:2:7: kind is "Inventroy"; use Inventory`},
		{"no kind", "pools: []", "<stdin>:1:1: kind is missing; start with apiVersion: speclint/v1 and kind: Inventory"},
		{"no count", pool(sized), `<stdin>:4:3: pool "a" has no count`},
		{"a negative count", pool(sized + "count: -1"), "<stdin>:6:10: count is -1"},
		{"too many nodes", pool(sized + "count: 9223372036854775807"),
			"<stdin>:6:10: the inventory has more than the limit of 20000 nodes"},
		{"max below count", pool(sized + "count: 3; max: 2"), "<stdin>:7:8: max is 2, which is less than the count of 3"},
		{"no size", pool("count: 1"), `<stdin>:4:3: pool "a" has no size`},
		{"an unknown type", pool("count: 1; instanceType: m6i.lrage"),
			`<stdin>:6:17: unknown instance type "m6i.lrage"; did you mean "m6i.large"? If not, ` +
				`give the pool's cpu and memory in allocatable`},
		{"a misspelt resource", pool("count: 1; allocatable: {memroy: 8Gi}"), `unknown resource "memroy"; did you mean "memory"?`},
		{"gigabytes", pool("count: 1; allocatable: {memory: 8GB}"), "write 8G or 8Gi"},
		{"memory with no unit", pool("count: 1; allocatable: {memory: 8}"), "<stdin>:6:25: memory is 8, which is less than a mebibyte"},
		{"no amount", pool("count: 1; allocatable: {cpu: }"), "cpu has no amount"},
		{"a taint with no effect", pool(sized + "count: 1; taints: [a=b]"),
			`<stdin>:7:12: pools[0].taints[0] is "a=b"; a taint needs one of the effects`},
		{"a taint with a space", pool(sized + "count: 1; taints: [a=b: NoSchedule]"), "with no space after the colon"},
		{"a label with =", pool(sized + "count: 1; labels: {disk=ssd}"), `"disk=ssd" is not a valid key for a label`},
		{"zones in one string", pool(sized + "count: 1; zones: ['a, b']"), `<stdin>:7:11: "a, b" is not a valid value for zones`},
		{"zone counts that do not add up", pool(sized + "count: 3; zones: [a, b]; zoneCounts: [1, 1]"),
			"<stdin>:8:3: zoneCounts must share the count of 3"},
		{"an unknown owner", pool(sized + "count: 1; partOf: b"), `pool "a" is part of "b", but no pool of that name`},
		{"a pool twice", pool(sized+"count: 1") + "\n- {name: a, count: 1, allocatable: {cpu: 1}}",
			`<stdin>:7:10: there is another pool named "a", at <stdin>:4`},
		{"a key twice", pool(sized + "count: 1; count: 2"), `<stdin>:7:3: "count" is set a second time`},
		{"a bad version", header + "kubernetes: latest", `<stdin>:3:13: kubernetes is "latest"`},
		{"a bad level", header + "podSecurity: strict", `<stdin>:3:14: podSecurity is "strict"; use privileged, baseline or restricted`},
		{"files that disagree", header + "kubernetes: 1.33\n---\n" + header + "kubernetes: 1.34",
			`<stdin>:7:13: kubernetes is "1.34", but <stdin>:3 says "1.33"`},
		{"pods on no node", pool(sized+"count: 1") + "\nrunning: [{name: p, nodes: [a-2]}]",
			`<stdin>:7:29: there is no node named "a-2"; did you mean "a-1"?`},
		{"a node twice", node + "---\n" + node, "<stdin>:3:47: Node/n1 is also at <stdin>:1"},
		{"a node named as a pool's", pool(sized+"count: 1") + "\n---\n" + strings.Replace(node, "n1", "a-1", 1),
			`there is another node named "a-1"`},
		{"a node with no size", "{apiVersion: v1, kind: Node, metadata: {name: n1}}", "Node/n1 has no status.allocatable"},
		{"a slip in a Node", "{apiVersion: v1, kind: Node, metadata: {name: n1}, spec: {later: 1, unschedulabel: true}}",
			`did you mean "unschedulable"?`},
		{"a mistyped field of a Pod", "{apiVersion: v1, kind: Pod, metadata: {name: p},\n spec: {priority: high}}",
			"<stdin>:2:19: Pod/p: spec.priority is"},
		{"a negative request", "{apiVersion: v1, kind: Pod, metadata: {name: p},\n" +
			" spec: {containers: [{resources: {requests: {cpu: -1}}}]}}", "<stdin>:2:23: a request or a limit cannot be negative"},
		{"a bad label on a Node", strings.Replace(node, "n1", "n1, labels: {rack: 'a b'}", 1), `"a b" is not a valid value for rack`},
		{"a kind in lower case", strings.Replace(node, "Node", "node", 1), `unknown kind "node"; did you mean "Node"?`},
		{"a kind with a space", strings.Replace(node, "Node", "' Node '", 1), `<stdin>:1:24: kind is " Node "`},
		{"kubectl's table", "NAME STATUS\nn1 Ready", "<stdin>:1:1: this is kubectl's table; add -o yaml"},
		{"a List that is cut short", "apiVersion: v1\nitems:\n- " + node, "the list has no kind; is the file cut short?"},
		{"broken YAML", header + "pools: [\n", "<stdin>:"},
		{"only comments", "# to do", "<stdin>: the inventory is empty"},
		{"no nodes", "{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "<stdin>: the inventory has no nodes"},
		{"an unknown type in a NodePool", nodePool("{key: node.kubernetes.io/instance-type, operator: In, values: [t3.smal]}"),
			`did you mean "t3.small"?`},
		{"a NodePool that no type meets", nodePool("{key: karpenter.k8s.aws/instance-cpu, operator: In, values: ['3']}"),
			"no instance type that speclint knows meets"},
		{"a NodePool that contradicts itself", nodePool("{key: a, operator: In, values: [b]}, {key: a, operator: DoesNotExist}"),
			"contradict each other"},
		{"a bad operator", nodePool("{key: a, operator: in, values: [b]}"), `operator is "in"; use In, NotIn`},
		{"a slip in a NodePool", nodePool("") + "  disruption: {}\n  limit: {cpu: 8}", `did you mean "limits"?`},
		{"a node group above its maxSize", eksctl + "nodeGroups: [{name: a, desiredCapacity: 3, maxSize: 2}]",
			`node group "a" starts with 3 nodes`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if _, _, err := tryRead(t, test.text); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v\nwant %s", err, test.want)
			}
		})
	}
}

func TestUnreadableFile(t *testing.T) {
	for file, want := range map[string]string{"missing.yaml": "missing.yaml: cannot read the inventory: ",
		".": ".: cannot read the inventory: "} {
		if _, _, err := tryRead(t, "", file); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	endless := func() io.Reader { return strings.NewReader("a: " + strings.Repeat("b", 1<<20)) }
	for want, opts := range map[string]inventory.Options{
		"larger than the limit of 1 KiB for an inventory": {Stdin: endless(), Limits: yamlfile.Limits{FileBytes: 1 << 10}},
		"larger than the limit of 1 KiB for a document":   {Stdin: endless(), Limits: yamlfile.Limits{DocumentBytes: 1 << 10}},
		"more than the limit of 1 nodes":                  {Stdin: dump(t, syntaxes(t)[0], 2), MaxNodes: 1},
	} {
		if _, _, err := inventory.Read(t.Context(), []string{"-"}, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := inventory.Read(ctx, []string{"testdata/v1.yaml"}, inventory.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Whatever a file holds, reading it ends in an error or in a cluster whose folded form can be read.
func FuzzRead(f *testing.F) {
	for _, file := range []string{"v1.yaml", "eksctl.yaml", "karpenter.yaml", "folded.yaml"} {
		data, err := os.ReadFile("testdata/" + file)
		must(f, err)
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, _, err := tryRead(t, text); err == nil {
			read(t, written(t, c))
		}
	})
}
