package placement

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/cluster"
)

// testPod makes a pod of labels and a spec in YAML's flow style.
func testPod(t *testing.T, namespace, labels, spec string) *cluster.Pod {
	t.Helper()
	pod := &cluster.Pod{Namespace: namespace, Spec: &corev1.PodSpec{}}
	if err := yaml.UnmarshalStrict([]byte("{"+labels+"}"), &pod.Labels); err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte("{"+spec+"}"), pod.Spec); err != nil {
		t.Fatal(err)
	}
	pod.Requests = cluster.RequestsOf(pod.Spec)
	return pod
}

// fourNodes has a1 and a2 in zone a, b1 in zone b, and x in none.
func fourNodes() *cluster.Cluster {
	c := &cluster.Cluster{}
	for _, name := range []string{"a1", "a2", "b1", "x"} {
		labels := map[string]string{corev1.LabelHostname: name}
		if name != "x" {
			labels["zone"] = name[:1]
		}
		c.Nodes = append(c.Nodes,
			cluster.Node{Name: name, Shape: cluster.Shape{Labels: labels, Allocatable: cluster.Resources{"pods": 10, "cpu": 1000}}})
	}
	return c
}

// takers returns the nodes that take the first pod of a pod type.
func takers(b *Snapshot, pod *cluster.Pod) string {
	m := b.Compile([]Demand{{Pod: NewPod(pod, nil, false), Most: 1}}, Options{})
	var names []string
	for _, move := range m.At(m.Start()).Placements(nil, 0, 1) {
		for _, n := range slices.Concat(move.from.class.nodeSets...) {
			names = append(names, b.nodes[n].Name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestFilters(t *testing.T) {
	type existingPod struct{ node, namespace, labels, spec string }
	required := func(kind string, terms ...string) string {
		return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}", kind, strings.Join(terms, "}, {"))
	}
	spread := func(fields ...string) string {
		return "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + strings.Join(fields,
			"}, {maxSkew: 1, whenUnsatisfiable: DoNotSchedule, ") + "}]"
	}
	const (
		web  = "topologyKey: zone, labelSelector: {matchLabels: {app: web}}"
		db   = "topologyKey: zone, labelSelector: {matchLabels: {app: db}}"
		port = "name: c, ports: [{containerPort: 80, hostPort: 80}]"
	)
	webOnA, dbOnA := []existingPod{{"a1", "shop", "app: web, rev: old", ""}}, []existingPod{{"a1", "shop", "app: db", ""}}
	elsewhere := []existingPod{{"a1", "other", "app: web", ""}}
	for _, test := range []struct {
		name         string
		existingPods []existingPod
		spec         string
		want         string
	}{
		{"anti-affinity spares a node without the key", webOnA, required("podAntiAffinity", web), "b1 x"},
		{"anti-affinity looks in its own namespace", elsewhere, required("podAntiAffinity", web), "a1 a2 b1 x"},
		{"anti-affinity looks in the namespaces that it lists", elsewhere, required("podAntiAffinity", web+", namespaces: [other]"),
			"b1 x"},
		{"a listed namespace replaces its own", webOnA, required("podAntiAffinity", web+", namespaces: [other]"), "a1 a2 b1 x"},
		{"an empty namespaceSelector selects all", elsewhere, required("podAntiAffinity", web+", namespaceSelector: {}"), "b1 x"},
		{"namespaceSelector reads labels", elsewhere, required("podAntiAffinity", web+", namespaceSelector: {matchLabels: {team: x}}"),
			"b1 x"},
		{"namespaceSelector reads the name", elsewhere,
			required("podAntiAffinity", web+", namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}"), "a1 a2 b1 x"},
		{"matchLabelKeys spares another revision", webOnA, required("podAntiAffinity", web+", matchLabelKeys: [rev]"), "a1 a2 b1 x"},
		{"mismatchLabelKeys avoids another revision", webOnA, required("podAntiAffinity", web+", mismatchLabelKeys: [rev]"), "b1 x"},
		{"a term with no selector selects nothing", webOnA, required("podAntiAffinity", "topologyKey: zone"), "a1 a2 b1 x"},
		{"an existing pod's anti-affinity is heeded", []existingPod{{"b1", "shop", "", required("podAntiAffinity", web)}}, "", "a1 a2 x"},
		{"affinity follows its partner", dbOnA, required("podAffinity", db), "a1 a2"},
		{"the first of its own group needs only the key", nil, required("podAffinity", web), "a1 a2 b1"},
		{"the second of its own group follows", webOnA, required("podAffinity", web), "a1 a2"},
		{"one partner must meet all terms", slices.Concat(webOnA, dbOnA), required("podAffinity", web, db), ""},
		{"spread needs the key, and the emptiest zone", webOnA, spread(web), "b1"},
		{"spread counts its own namespace", elsewhere, spread(web), "a1 a2 b1"},
		{"spread by another's pods allows maxSkew of them", dbOnA, spread(db), "a1 a2 b1"},
		{"spread with matchLabelKeys counts one revision", webOnA, spread(web + ", matchLabelKeys: [rev]"), "a1 a2 b1"},
		{"spread with an empty selector counts nothing", webOnA, spread("topologyKey: zone, labelSelector: {}"), "a1 a2 b1"},
		{"spread leaves out zones that are not selected", webOnA, spread(web) + ", nodeSelector: {zone: a}", "a1 a2"},
		{"spread counts them when told to", webOnA, spread(web+", nodeAffinityPolicy: Ignore") + ", nodeSelector: {zone: a}", ""},
		{
			"a node that lacks one key is a domain of no constraint",
			[]existingPod{{"a1", "shop", "app: web", ""}, {"a2", "shop", "app: web", ""}, {"b1", "shop", "app: web", ""}},
			spread(web, "topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}"), "b1",
		},
		{"a sidecar holds its port", []existingPod{{"x", "other", "", "initContainers: [{restartPolicy: Always, " + port + "}]"}},
			"containers: [{" + port + "}]", "a1 a2 b1"},
		{"an init container does not", []existingPod{{"x", "other", "", "initContainers: [{" + port + "}]"}},
			"containers: [{" + port + "}]", "a1 a2 b1 x"},
		{"a pod that asks for no CPU fits a node that is overcommitted", []existingPod{{"x", "other", "", "overhead: {cpu: 2}"}}, "",
			"a1 a2 b1 x"},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := fourNodes()
			for _, r := range test.existingPods {
				c.Pods = append(c.Pods, cluster.BoundPod{Pod: testPod(t, r.namespace, r.labels, r.spec), Node: r.node})
			}
			snapshot := NewSnapshot(c).WithNamespaces(map[string]map[string]string{"other": {"team": "x"}})
			if got := takers(snapshot, testPod(t, "shop", "app: web, rev: new", test.spec)); got != test.want {
				t.Errorf("taken by %q, want %q", got, test.want)
			}
		})
	}
}

func TestStatesDoNotGrowWithTheCluster(t *testing.T) {
	pod := NewPod(testPod(t, "shop", "app: web", "overhead: {cpu: 300m}"), nil, false)
	transitions := Transitions{Moves: func(moves []Move, p *CycleState) []Move {
		if p.Count(0) == 4 {
			return moves
		}
		return p.Placements(moves, 0, 4-p.Count(0))
	}}
	for _, nodes := range []int{4, 4000} {
		c := &cluster.Cluster{Nodes: slices.Repeat(fourNodes().Nodes[:1], nodes)}
		m, ends := NewSnapshot(c).Compile([]Demand{{Pod: pod, Most: 4}}, Options{}), 0
		m.NewExplorer(transitions, NewStepLimit(t.Context(), 1000, new(atomic.Int64))).
			Explore(m.Start(), func(*Trace) bool { ends++; return true })
		if ends != 4 { // 3+1, 2+2, 2+1+1 and 1+1+1+1
			t.Errorf("%d nodes settle in %d ways, want 4", nodes, ends)
		}
	}
}
