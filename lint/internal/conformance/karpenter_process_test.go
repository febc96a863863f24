//go:build conformance

package conformance

import (
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

const (
	karpenterAPI = "karpenter.sh/v1"
	kwokAPI      = "karpenter.kwok.sh/v1alpha1"
	// bootTime is how long a new node is registered but not ready.
	bootTime = 2 * time.Second
)

// A karpenter is Karpenter's program with its simulated provider, kwok, on a control plane. The test boots its nodes.
type karpenter struct {
	client  *client
	dir     string
	running *exec.Cmd
	// registered has the time at which each node was first seen.
	registered map[types.UID]time.Time
}

func newKarpenter(t *testing.T) *karpenter {
	t.Helper()
	crds := karpenterCRDs(t)
	c := startCluster(t, "--feature-gates=MutatingAdmissionPolicy=true", "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	k := &karpenter{client: c, dir: t.TempDir(), registered: map[types.UID]time.Time{}}
	for _, object := range slices.Concat(crds, workloadtest.Parse(t, trueSizePolicies(t)...)) {
		c.do(http.MethodPost, collection(object.APIVersion, object.Kind, ""), object)
	}
	c.warmUp()
	must(t, os.WriteFile(filepath.Join(k.dir, "types.json"), kwokInstanceTypes(t), 0o600))
	t.Cleanup(k.stop)
	return k
}

// karpenterCRDs reads the CRDs of the program on PATH from the Go module that it was built from.
func karpenterCRDs(t *testing.T) (crds []*manifest.Object) {
	t.Helper()
	program, err := exec.LookPath("karpenter")
	must(t, err)
	built, err := buildinfo.ReadFile(program)
	must(t, err)
	if built.Path != "sigs.k8s.io/karpenter/kwok" {
		t.Fatalf("%s is %s; only the simulated provider, sigs.k8s.io/karpenter/kwok, is safe to run", program, built.Path)
	}
	t.Log("Karpenter", built.Main.Version)
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
	must(t, err)
	source := filepath.Join(strings.TrimSpace(string(cache)), built.Main.Path+"@"+built.Main.Version)
	paths, err := filepath.Glob(filepath.Join(source, "*", "apis", "crds", "*.yaml"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("%s has no CRDs; run: go mod download %s@%s", source, built.Main.Path, built.Main.Version)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		crds = append(crds, workloadtest.Parse(t, string(text))...)
	}
	return crds
}

// An instanceType is one of the AWS types that the cases use, with its vendor's figures.
type instanceType struct {
	name                  string
	cpus, gib, pods, gpus int
}

func instanceTypes() []instanceType {
	all := []instanceType{{"g4dn.xlarge", 4, 16, 29, 1}, {"g4dn.2xlarge", 8, 32, 29, 1}}
	for _, family := range []instanceType{{name: "c5", gib: 2}, {name: "m5", gib: 4}, {name: "r5", gib: 8}, {name: "m6g", gib: 4}} {
		for _, size := range []instanceType{{"large", 2, 0, 29, 0}, {"xlarge", 4, 0, 58, 0}, {"2xlarge", 8, 0, 58, 0},
			{"4xlarge", 16, 0, 234, 0}} {
			all = append(all, instanceType{family.name + "." + size.name, size.cpus, size.cpus * family.gib, size.pods, 0})
		}
	}
	return all
}

func (it instanceType) arm() bool { return strings.HasPrefix(it.name, "m6g.") }

// capacity takes from the memory what Karpenter's AWS provider expects the virtual machine to keep.
func (it instanceType) capacity() map[string]string {
	mib := float64(it.gib * 1024)
	if it.arm() {
		mib -= 64
	}
	capacity := map[string]string{
		"cpu": fmt.Sprint(it.cpus), "memory": fmt.Sprintf("%.0fMi", mib-math.Ceil(mib*0.075)), "pods": fmt.Sprint(it.pods),
		"ephemeral-storage": "20Gi",
	}
	if it.gpus > 0 {
		capacity["nvidia.com/gpu"] = fmt.Sprint(it.gpus)
	}
	return capacity
}

// kwokInstanceTypes returns the types in the form of kwok's --instance-types-file-path, at about AWS's prices.
func kwokInstanceTypes(t *testing.T) []byte {
	t.Helper()
	type offering struct {
		Price        float64
		Requirements []corev1.NodeSelectorRequirement
	}
	type described struct {
		Name             string            `json:"name"`
		Architecture     string            `json:"architecture"`
		OperatingSystems []string          `json:"operatingSystems"`
		Resources        map[string]string `json:"resources"`
		Offerings        []offering        `json:"offerings"`
	}
	var all []described
	for _, it := range instanceTypes() {
		d := described{Name: it.name, Architecture: "amd64", OperatingSystems: []string{"linux"}, Resources: it.capacity()}
		price := 0.035*float64(it.cpus) + 0.00325*float64(it.gib) + 0.33*float64(it.gpus)
		if it.arm() {
			d.Architecture, price = "arm64", 0.8*price
		}
		for _, zone := range []string{"zone-a", "zone-b", "zone-c"} {
			for capacityType, share := range map[string]float64{"on-demand": 1, "spot": 0.4} {
				o := offering{Price: price * share}
				for key, value := range map[string]string{
					corev1.LabelTopologyZone: zone, "karpenter.sh/capacity-type": capacityType,
					"karpenter.k8s.aws/instance-category": it.name[:1], "karpenter.k8s.aws/instance-generation": it.name[1:2],
				} {
					o.Requirements = append(o.Requirements,
						corev1.NodeSelectorRequirement{Key: key, Operator: "In", Values: []string{value}})
				}
				d.Offerings = append(d.Offerings, o)
			}
		}
		all = append(all, d)
	}
	text, err := json.Marshal(all)
	must(t, err)
	return text
}

// trueSizePolicies returns admission policies that give nodes and NodeClaims the capacity of their type, and make a new node
// not ready. kwok would give a node its pods' requests as its capacity, which defeats a NodePool's limits.
func trueSizePolicies(t *testing.T) (documents []string) {
	t.Helper()
	capacities := map[string]map[string]string{}
	for _, it := range instanceTypes() {
		capacities[it.name] = it.capacity()
	}
	table, err := json.Marshal(capacities)
	must(t, err)
	size := fmt.Sprintf(`JSONPatch{op: "add", path: "/status/capacity", value: %s[object.metadata.labels[%q]]}`, table,
		corev1.LabelInstanceTypeStable)
	booting := fmt.Sprintf(`JSONPatch{op: "add", path: "/spec/taints/-", value: {"key": %q, "effect": "NoSchedule"}}`,
		corev1.TaintNodeNotReady)
	launched := fmt.Sprintf(`has(object.status) && has(object.status.allocatable) && has(object.metadata.labels) && `+
		`%q in object.metadata.labels && "kwok.x-k8s.io/node" in object.metadata.labels`, corev1.LabelInstanceTypeStable)
	for _, p := range []struct{ name, group, resource, operation, patches string }{
		{"nodes", "", "nodes", "CREATE", size + ", " + booting},
		{"claims", "karpenter.sh", "nodeclaims/status", "UPDATE", size},
	} {
		const api = "admissionregistration.k8s.io/v1beta1"
		documents = append(documents, object(api, "MutatingAdmissionPolicy", p.name, "reinvocationPolicy: Never",
			fmt.Sprintf("matchConstraints: {resourceRules: [{apiGroups: [%q], apiVersions: [v1], resources: [%s], operations: [%s]}]}",
				p.group, p.resource, p.operation),
			fmt.Sprintf("matchConditions: [{name: launched, expression: %q}]", launched),
			fmt.Sprintf("mutations: [{patchType: JSONPatch, jsonPatch: {expression: %q}}]", "["+p.patches+"]")),
			object(api, "MutatingAdmissionPolicyBinding", p.name, "policyName: "+p.name))
	}
	return documents
}

func (k *karpenter) stop() {
	if k.running != nil {
		_ = k.running.Process.Kill() // it may have ended with the test's context
		_ = k.running.Wait()
		k.running = nil
	}
}

// restart empties the cluster, creates an inventory's NodePools, and starts a Karpenter that has judged them. It returns the
// rest of the inventory.
func (k *karpenter) restart(c *client, inventory []*manifest.Object) (rest []*manifest.Object) {
	k.stop()
	for _, kind := range [][2]string{{karpenterAPI, "NodePool"}, {karpenterAPI, "NodeClaim"}, {kwokAPI, "KWOKNodeClass"}} {
		c.deleteAll(kind[0], kind[1])
	}
	c.wipe()
	for _, o := range inventory {
		switch o.Kind {
		case "EC2NodeClass":
			c.do(http.MethodPost, collection(kwokAPI, "KWOKNodeClass", ""),
				workloadtest.Parse(c.t, object(kwokAPI, "KWOKNodeClass", o.Name))[0])
		case "NodePool":
			class := manifest.Path{"spec", "template", "spec", "nodeClassRef"}
			o = forKwok(c.t, o).With(class.Field("group"), "karpenter.kwok.sh").With(class.Field("kind"), "KWOKNodeClass")
			c.do(http.MethodPost, collection(karpenterAPI, "NodePool", ""),
				o.With(manifest.Path{"spec", "disruption", "consolidateAfter"}, "Never"))
		default:
			rest = append(rest, o)
		}
	}

	log, err := os.Create(filepath.Join(k.dir, "karpenter.log"))
	must(c.t, err)
	defer log.Close()
	// The longer wait for a batch lets a busy machine create all of a Deployment's pods in time.
	k.running = exec.CommandContext(k.client.t.Context(), "karpenter", "--disable-leader-election=true", "--batch-idle-duration=2s",
		"--instance-types-file-path="+filepath.Join(k.dir, "types.json"))
	k.running.Dir, k.running.Env, k.running.Stdout, k.running.Stderr = k.dir, []string{"KUBECONFIG=" + c.kubeconfig}, log, log
	must(c.t, k.running.Start())

	type nodePool struct {
		Status struct{ Conditions []metav1.Condition }
	}
	unjudged := func(p nodePool) bool {
		return meta.FindStatusCondition(p.Status.Conditions, "Ready") == nil ||
			meta.IsStatusConditionPresentAndEqual(p.Status.Conditions, "Ready", metav1.ConditionUnknown)
	}
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		if !slices.ContainsFunc(list[nodePool](c, collection(karpenterAPI, "NodePool", "")), unjudged) {
			return rest
		}
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name()) // the test fails either way
			c.t.Fatalf("Karpenter did not start:\n%s", said[max(0, len(said)-2000):])
		}
	}
}

// forKwok renames the labels of instance types that kwok knows by other names than AWS's provider.
func forKwok(t *testing.T, o *manifest.Object) *manifest.Object {
	t.Helper()
	text := documents([]*manifest.Object{o})
	for _, label := range []string{"family", "size", "cpu"} {
		text = strings.ReplaceAll(text, `"karpenter.k8s.aws/instance-`+label+`"`, `"karpenter.kwok.sh/instance-`+label+`"`)
	}
	return workloadtest.Parse(t, text)[0]
}

// boot makes each node ready a while after Karpenter has registered it. It returns a text that changes when nodes come or go.
func (k *karpenter) boot(c *client) string {
	time.Sleep(300 * time.Millisecond) // nothing here happens faster than that
	type nodeClaim struct {
		Metadata metav1.ObjectMeta
		Spec     struct{ StartupTaints []corev1.Taint }
	}
	state, startup := map[string]int{}, map[string]bool{corev1.TaintNodeNotReady: true}
	for _, claim := range list[nodeClaim](c, collection(karpenterAPI, "NodeClaim", "")) {
		state[claim.Metadata.Name] = 0
		for _, taint := range claim.Spec.StartupTaints {
			startup[taint.Key] = true
		}
	}
	for _, node := range list[corev1.Node](c, nodesURL) {
		state[node.Name] = len(node.Spec.Taints)
		taints := slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool { return startup[taint.Key] })
		if node.Labels["karpenter.sh/registered"] == "" || len(taints) == len(node.Spec.Taints) {
			continue
		}
		if _, seen := k.registered[node.UID]; !seen {
			k.registered[node.UID] = time.Now()
		}
		if time.Since(k.registered[node.UID]) > bootTime {
			c.try(http.MethodPatch, nodesURL+"/"+node.Name+"/status", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
			c.try(http.MethodPatch, nodesURL+"/"+node.Name, map[string]map[string][]corev1.Taint{"spec": {"taints": taints}})
		}
	}
	return fmt.Sprint(state)
}
