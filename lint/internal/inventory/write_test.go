package inventory_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory/write"
)

func written(t *testing.T, c *cluster.Cluster) string {
	t.Helper()
	text, err := write.Inventory(c)
	must(t, err)
	return string(text)
}

// outline describes what a scheduler sees of each node and offer, without the names and IDs that folding changes.
func outline(c *cluster.Cluster) []string {
	shape := func(s cluster.Shape) string {
		s.Allocatable = cluster.Resources{"cpu": s.Allocatable["cpu"], "MiB": s.Allocatable["memory"] >> 20, "pods": s.Allocatable["pods"]}
		words := slices.DeleteFunc(strings.Fields(describe(s)), func(word string) bool {
			return strings.HasPrefix(word, "instance-id=") || strings.HasPrefix(word, "cloud-provider-aws=")
		})
		return fmt.Sprint(words, s.Unknown, s.NoDaemonSets)
	}
	lines := each(c.Nodes, func(n cluster.Node) string {
		pods := slices.DeleteFunc(slices.Clone(c.Pods), func(p cluster.BoundPod) bool { return p.Node != n.Name })
		shown := each(pods, func(p cluster.BoundPod) string {
			return fmt.Sprint(p.Namespace, p.Owner, p.Labels, p.Priority, p.Requests, p.Spec)
		})
		return fmt.Sprint(n.Pool.Name, n.Cordoned, shape(n.Shape), slices.Sorted(slices.Values(shown)))
	})
	for _, p := range c.Pools {
		lines = append(lines, fmt.Sprint(p.Name, p.Autoscaler, p.Max, p.Limits, p.Used, distinct(p.Offers, func(o cluster.Offer) string {
			return shape(o.Shape)
		})))
	}
	for _, set := range c.DaemonSets {
		lines = append(lines, fmt.Sprint(set.Name, set.Labels, set.Spec))
	}
	slices.Sort(lines)
	return append(lines, fmt.Sprint(c.Kubernetes, c.Platform, c.Schedulers, c.PodSecurity, len(c.Sidecars), len(c.Quotas), len(c.Volumes)))
}

func TestFoldedInventoryIsTheSameCluster(t *testing.T) {
	sources := [][]string{{"v1.yaml"}, {"eks.yaml"}, {"eksctl.yaml"}, {"karpenter.yaml"}, {"eks.yaml", "karpenter.yaml", "eksctl.yaml"}}
	cases, err := filepath.Glob("../../../testdata/cases/*/inventory.yaml")
	must(t, err)
	if len(cases) == 0 {
		t.Fatal("found no cases")
	}
	for _, file := range cases {
		sources = append(sources, []string{"../" + file})
	}
	for _, files := range sources {
		source, _ := read(t, "", files...)
		text := written(t, source)
		folded, _ := read(t, text)
		expect(t, fmt.Sprint(files, " folded"), outline(folded), outline(source)...)
		if again := written(t, folded); again != text {
			t.Errorf("%v folds to\n%s\nand that to\n%s", files, text, again)
		}
	}
}

func TestFoldedDump(t *testing.T) {
	c, _ := read(t, "", "eks.yaml", "karpenter.yaml")
	want, err := os.ReadFile("testdata/folded.yaml")
	must(t, err)
	if written(t, c) != string(want) {
		t.Errorf("got\n%s\nwant\n%s", written(t, c), want)
	}
}

func TestFoldedNodesStillJoinTheirNodePool(t *testing.T) {
	nodes, _ := read(t, "", "eks.yaml")
	c, _ := read(t, written(t, nodes), "karpenter.yaml")
	expect(t, "used", []string{amounts(poolNamed(t, c, "burst").Used)}, "cpu=4 memory=15917928Ki")
}

func TestFoldingKeepsNamesThatPeopleChose(t *testing.T) {
	var dump string
	for _, hostname := range []string{"nodes-2", "10.0.0.1", "db.example", "10.0.0.2"} {
		name := strings.TrimSuffix(hostname, ".example")
		dump += fmt.Sprintf("---\n{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/hostname: %s}}, "+
			"status: {capacity: {cpu: 2}}}\n", name, hostname)
	}
	source, _ := read(t, dump)
	c, _ := read(t, written(t, source))
	names := distinct(c.Nodes, func(n cluster.Node) string { return n.Name + "=" + n.Labels["kubernetes.io/hostname"] })
	if len(names) != 4 || !slices.Contains(names, "nodes-2=nodes-2") || !slices.Contains(names, "db=db.example") {
		t.Errorf("the nodes are %v", names)
	}
}

func TestManyWorkloadsFoldIntoSeveralDocuments(t *testing.T) {
	text := header + "pools: [{name: a, count: 1, allocatable: {cpu: 2}}]\nrunning:\n"
	for i := range 700 {
		text += fmt.Sprintf("- {owner: Deployment/d%d, nodes: [a-1]}\n", i)
	}
	source, _ := read(t, text)
	text = written(t, source)
	if c, _ := read(t, text); strings.Count(text, header) != 2 || len(c.Pods) != 700 || len(c.Nodes) != 1 {
		t.Errorf("%d documents hold %d pods on %d nodes", strings.Count(text, header), len(c.Pods), len(c.Nodes))
	}
}
