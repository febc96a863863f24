package cluster_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/cluster"
)

func podOf(t *testing.T, spec string) *cluster.Pod {
	t.Helper()
	pod := &cluster.Pod{Spec: &corev1.PodSpec{}}
	if err := yaml.UnmarshalStrict([]byte(spec), pod.Spec); err != nil {
		t.Fatal(err)
	}
	pod.Requests = cluster.RequestsOf(pod.Spec)
	return pod
}

func requiring(terms string) string {
	return fmt.Sprintf("{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%s]}}}}", terms)
}

func TestAssumedNodesSatisfyThePod(t *testing.T) {
	three := []string{"zone-a", "zone-b", "zone-c"}
	tests := []struct {
		name, spec string
		zones      []string
	}{
		{"no selector", `{}`, three},
		{"a selector", `{nodeSelector: {disk: ssd, kubernetes.io/os: windows}}`, three},
		{"named zones", requiring(`{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b, a]}]}`),
			[]string{"a", "b"}},
		{"a zone in each term", requiring(`{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]},
			{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}`), []string{"a", "b"}},
		{"every operator", requiring(`{matchExpressions: [{key: a, operator: Exists}, {key: a, operator: NotIn, values: ["true"]},
			{key: b, operator: Gt, values: ["4"]}, {key: b, operator: Lt, values: ["6"]}, {key: c, operator: DoesNotExist},
			{key: kubernetes.io/arch, operator: NotIn, values: [amd64]}]}`), three},
		{"a hostname", `{nodeSelector: {kubernetes.io/hostname: db}}`, []string{"zone-a"}},
		{"a name", requiring(`{matchFields: [{key: metadata.name, operator: In, values: [db]}]}`), []string{"zone-a"}},
		{"a contradiction gets no node", requiring(`{matchExpressions: [{key: a, operator: Exists}, {key: a, operator: DoesNotExist}]}`),
			nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			pod := podOf(t, test.spec)
			var zones []string
			for _, node := range cluster.Assume([]*cluster.Pod{pod, pod}).Nodes {
				matches, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: *pod.Spec}).
					Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}})
				if err != nil {
					t.Fatal(err)
				}
				if matches {
					zones = append(zones, node.Labels[corev1.LabelTopologyZone])
				}
			}
			slices.Sort(zones)
			if !slices.Equal(zones, test.zones) {
				t.Errorf("the pod's nodes are in %v, want %v", zones, test.zones)
			}
		})
	}
}

func TestAssumedNodesHaveWhateverIsAskedFor(t *testing.T) {
	c := cluster.Assume([]*cluster.Pod{podOf(t, `{nodeName: db, topologySpreadConstraints: [{topologyKey: rack}],
		containers: [{resources: {requests: {nvidia.com/gpu: 8}}}]}`)})
	node := c.Nodes[0]
	if node.Name != "db" || node.Allocatable["nvidia.com/gpu"] != cluster.Unlimited || !slices.Contains(node.Unknown, "rack") {
		t.Errorf("got %+v, want db, with GPUs and a rack", node)
	}
	if !c.Assumed || node.Pool.Autoscaler != cluster.Karpenter {
		t.Errorf("got %+v, want an assumed pool that grows", node.Pool)
	}
}
