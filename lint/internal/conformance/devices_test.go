package conformance

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/checker"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/inventory/write"
	"github.com/speclint/speclint/lint/internal/scenario"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
)

// A deviceCase is a cluster with devices or attach limits, a release, and the number of its pods that get a node.
type deviceCase struct {
	testCase
	runs int
}

const deviceNodes = `{apiVersion: speclint/v1, kind: Inventory, pools: [{name: w, count: 2, allocatable: {cpu: 64, memory: 64Gi}}]}`

func deviceClass(name, fields string) string {
	return object("resource.k8s.io/v1", "DeviceClass", name, "selectors: [{cel: {expression: \"device.driver == 'gpu.example.com'\"}}]",
		fields)
}

// gpus returns the slice of a node, with a device for each of the given sets of fields.
func gpus(node string, devices ...string) string {
	for i, fields := range devices {
		devices[i] = "{" + join(fmt.Sprintf("name: gpu-%d", i), fields) + "}"
	}
	return object("resource.k8s.io/v1", "ResourceSlice", node, "driver: gpu.example.com", "nodeName: "+node,
		"pool: {name: "+node+", generation: 1, resourceSliceCount: 1}", "devices: ["+join(devices...)+"]")
}

func claimTemplate(name string, devices ...string) string {
	return object("resource.k8s.io/v1", "ResourceClaimTemplate", name, "spec: {devices: {"+join(devices...)+"}}")
}

func exactly(fields ...string) string {
	return "requests: [{name: r, exactly: {" + join(append(fields, "deviceClassName: gpu")...) + "}}]"
}

func selecting(expression string) string {
	return fmt.Sprintf("selectors: [{cel: {expression: %q}}]", strings.ReplaceAll(expression, "GPU", "['gpu.example.com']"))
}

// podsOf returns a workload whose pods have the given fields, and whose container has the given resources.
func podsOf(kind, name string, replicas int, pod, resources string, spec ...string) string {
	template := fmt.Sprintf("template: {metadata: {labels: {app: %s}}, spec: {%s}}",
		name, join(pod, "containers: [{name: c, image: c, resources: {"+resources+"}}]"))
	return object("apps/v1", kind, name,
		append(spec, fmt.Sprint("replicas: ", replicas), "selector: {matchLabels: {app: "+name+"}}", template)...)
}

func claiming(name string, replicas int, template string) string {
	return podsOf("Deployment", name, replicas, "resourceClaims: [{name: g, resourceClaimTemplateName: "+template+"}]", "")
}

func attachLimit(node string, count int) string {
	return object("storage.k8s.io/v1", "CSINode", node,
		fmt.Sprintf("drivers: [{name: disk.example.com, nodeID: %s, allocatable: {count: %d}}]", node, count))
}

// disks returns a class, and volumes enough for every case.
func disks() []string {
	all := []string{"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com}"}
	for i := range 12 {
		all = append(all, object("v1", "PersistentVolume", fmt.Sprint("disk-", i), "storageClassName: disk", "accessModes: [ReadWriteOnce]",
			"capacity: {storage: 1Gi}", fmt.Sprintf("csi: {driver: disk.example.com, volumeHandle: disk-%d}", i)))
	}
	return all
}

func withDisks(name string, replicas int, claims ...string) string {
	for i, claim := range claims {
		claims[i] = "{metadata: {name: " + claim + "}, spec: {storageClassName: disk, accessModes: [ReadWriteOnce], " +
			"resources: {requests: {storage: 1Gi}}}}"
	}
	return podsOf("StatefulSet", name, replicas, "", "", "podManagementPolicy: Parallel", "volumeClaimTemplates: ["+join(claims...)+"]")
}

func deviceCases(tb testing.TB) []deviceCase {
	tb.Helper()
	const large, small = "capacity: {memory: {value: 80Gi}}", "capacity: {memory: {value: 16Gi}}"
	const left, right = "attributes: {numa: {int: 0}}", "attributes: {numa: {int: 1}}"
	const tainted = "taints: [{key: broken, effect: NoSchedule}]"
	const sliced = "allowMultipleAllocations: true, capacity: {memory: {value: 40Gi}}"
	class, one := deviceClass("gpu", "extendedResourceName: example.com/gpu"), claimTemplate("one", exactly())
	threeAndOne := []string{class, gpus("w-1", "", "", ""), gpus("w-2", "")}
	bySize := []string{class, gpus("w-1", large, small), gpus("w-2", small, small)}
	needsLarge := claimTemplate("large", exactly(selecting("device.capacityGPU.memory.compareTo(quantity('40Gi')) >= 0")))
	extended := func(name string, replicas int, resource string) string {
		return podsOf("Deployment", name, replicas, "", "limits: {"+resource+": 1}")
	}
	limits := append(disks(), attachLimit("w-1", 3), attachLimit("w-2", 2))

	var cases []deviceCase
	add := func(name string, runs int, inventory []string, app ...string) {
		cases = append(cases, deviceCase{runs: runs, testCase: testCase{
			name: name, scenario: finding.Install,
			inventory: workloadtest.Parse(tb, append([]string{deviceNodes}, inventory...)...), app: workloadtest.Parse(tb, app...),
		}})
	}
	add("a device for each pod", 4, threeAndOne, one, claiming("a", 4, "one"))
	add("one device too few", 4, threeAndOne, one, claiming("a", 5, "one"))
	add("a pair must be on one node", 1, threeAndOne, claimTemplate("two", exactly("count: 2")), claiming("a", 2, "two"))
	add("all the devices of a node", 2, threeAndOne, claimTemplate("all", exactly("allocationMode: All")), claiming("a", 3, "all"))
	add("a tainted device is passed over", 0, []string{class, gpus("w-1", tainted)}, one, claiming("a", 1, "one"))
	add("a toleration of a device's taint", 2, []string{class, gpus("w-1", tainted, "")},
		claimTemplate("any", exactly("tolerations: [{key: broken, operator: Exists}]")), claiming("a", 3, "any"))
	add("a selector on capacity", 1, bySize, needsLarge, claiming("a", 2, "large"))
	add("selectors that share no device", 4, bySize, needsLarge, claiming("a", 1, "large"), claiming("b", 4, "small"),
		claimTemplate("small", exactly(selecting("device.capacityGPU.memory.isLessThan(quantity('40Gi'))"))))
	add("two templates compete for the same devices", 4, threeAndOne, one, claimTemplate("other", exactly(selecting("true"))),
		claiming("a", 3, "one"), claiming("b", 2, "other"))
	add("a constraint on an attribute", 1, []string{class, gpus("w-1", left, left, right), gpus("w-2", left, right)},
		claimTemplate("near", exactly("count: 2"), "constraints: [{matchAttribute: gpu.example.com/numa}]"), claiming("a", 2, "near"))
	add("the first alternative that is available", 2, threeAndOne, claiming("a", 3, "either"), claimTemplate("either",
		"requests: [{name: r, firstAvailable: [{name: three, deviceClassName: gpu, count: 3}, {name: one, deviceClassName: gpu}]}]"))
	add("a device's capacity is shared out", 2, []string{class, gpus("w-1", sliced)},
		claimTemplate("part", exactly("capacity: {requests: {memory: 16Gi}}")), claiming("a", 3, "part"))
	add("pods that share a claim stay on its node", 2, threeAndOne,
		object("resource.k8s.io/v1", "ResourceClaim", "shared", "devices: {"+exactly()+"}"),
		podsOf("Deployment", "a", 3, "resourceClaims: [{name: g, resourceClaimName: shared}]", "requests: {cpu: 30}"))
	add("a class serves an extended resource", 4, threeAndOne, extended("a", 5, "example.com/gpu"))
	add("a class serves the name that every class has", 4, threeAndOne, extended("a", 5, "deviceclass.resource.kubernetes.io/gpu"))
	add("extended resources and claims compete", 4, threeAndOne, one, claiming("a", 3, "one"), extended("b", 2, "example.com/gpu"))
	add("a volume for each pod, within the limits", 5, limits, withDisks("a", 5, "data"))
	add("one attachment too few", 5, limits, withDisks("a", 6, "data"))
	add("two volumes for each pod", 2, limits, withDisks("a", 3, "data", "log"))
	add("workloads compete for attachments", 5, limits, withDisks("a", 3, "data"), withDisks("b", 3, "data"))
	add("a node with no CSINode has no limit", 6, append(disks(), attachLimit("w-1", 1)), withDisks("a", 6, "data"))
	return cases
}

// TestDevicesOnControlPlane holds the same numbers against the real scheduler.
func TestDevicesAndAttachLimits(t *testing.T) {
	for _, c := range deviceCases(t) {
		t.Run(c.name, func(t *testing.T) {
			nodes, _, err := inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(documents(c.inventory))})
			must(t, err)
			// The inventory is written and read again, since that must lose nothing.
			text, err := write.Inventory(nodes)
			must(t, err)
			nodes, _, err = inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: bytes.NewReader(text)})
			must(t, err)
			run := checker.Input{Objects: c.app, Namespaces: make([]string, len(c.app)), Cluster: nodes}.Admit()
			must(t, run.Simulate(t.Context(), scenario.Options{Only: []finding.Scenario{finding.Install}}))
			runs := 0
			for _, outcome := range run.Outcomes {
				runs += outcome.Fit
			}
			if runs != c.runs || len(run.Set.Faults) > 0 {
				t.Errorf("%d pods run, want %d; the faults are %+v", runs, c.runs, run.Set.Faults)
			}
		})
	}
}
