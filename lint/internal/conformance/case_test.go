package conformance

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/lint/internal/workload/workloadtest"
	"github.com/speclint/speclint/render/manifest"
)

// A testCase is a cluster, the manifests to apply to it, and the scenario to play.
type testCase struct {
	name           string
	scenario       finding.Scenario
	inventory, app []*manifest.Object
}

func (c testCase) String() string {
	return fmt.Sprintf("# %s: %s\n-- inventory.yaml --\n%s-- app.yaml --\n%s", c.name, c.scenario, documents(c.inventory), documents(c.app))
}

func documents(objects []*manifest.Object) string {
	var text strings.Builder
	for _, object := range objects {
		fmt.Fprintf(&text, "---\n%s\n", yamlfile.AppendJSON(nil, object.Node()))
	}
	return text.String()
}

func decode[T any](tb testing.TB, object *manifest.Object, path ...string) T {
	tb.Helper()
	var value T
	must(tb, object.Decode(&value, path...))
	return value
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func valueOr[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}

type pool struct {
	Name        string              `json:"name"`
	Count       int                 `json:"count"`
	Max         int                 `json:"max"`
	Zones       []string            `json:"zones"`
	Allocatable corev1.ResourceList `json:"allocatable"`
	Labels      map[string]string   `json:"labels"`
	Taints      []string            `json:"taints"`
}

func (c testCase) pools(tb testing.TB) (pools []pool) {
	tb.Helper()
	for _, object := range c.inventory {
		pools = append(pools, decode[[]pool](tb, object, "pools")...)
	}
	return pools
}

func (c testCase) nodes(tb testing.TB) (nodes []corev1.Node) {
	tb.Helper()
	for _, p := range c.pools(tb) {
		for i := range p.Count {
			nodes = append(nodes, p.node(i))
		}
	}
	return nodes
}

func (p pool) node(i int) corev1.Node {
	node := corev1.Node{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Node"}}
	node.Name = fmt.Sprintf("%s-%d", p.Name, i+1)
	node.Labels = map[string]string{corev1.LabelHostname: node.Name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64"}
	if len(p.Zones) > 0 {
		node.Labels[corev1.LabelTopologyZone] = p.Zones[i%len(p.Zones)]
	}
	maps.Copy(node.Labels, p.Labels)
	for _, text := range p.Taints {
		pair, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(pair, "=")
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	room := corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")}
	maps.Copy(room, p.Allocatable)
	node.Status = corev1.NodeStatus{
		Capacity:    room,
		Allocatable: room,
		Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
	}
	return node
}

// disruption returns the node label whose domains a scenario takes away one at a time, and the taints that they get.
func disruption(name finding.Scenario) (key string, taints []corev1.Taint) {
	if name == finding.Drain {
		return corev1.LabelHostname, []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}
	}
	taints = []corev1.Taint{
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	}
	if name == finding.ZoneLoss {
		return corev1.LabelTopologyZone, taints
	}
	return corev1.LabelHostname, taints
}

// A recordedCase is one of testdata/cases, with what is expected of it.
type recordedCase struct {
	testCase
	Scenario finding.Scenario
	Findings []struct{ Certainty finding.Verdict }
	// Placed lists the counts that each workload can end an install with.
	Placed map[string][]int
}

func recordedCases(tb testing.TB, load func(dir string) ([]cases.Case, error)) []recordedCase {
	tb.Helper()
	loaded, err := load("../../../testdata/cases")
	must(tb, err)
	all := make([]recordedCase, len(loaded))
	for i, c := range loaded {
		must(tb, yaml.Unmarshal([]byte(c.Expect), &all[i]))
		all[i].testCase = testCase{c.Name, all[i].Scenario, workloadtest.Parse(tb, c.Inventory), workloadtest.Parse(tb, c.App)}
	}
	return all
}
