package inventory_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/inventory"
)

const header = "apiVersion: speclint/v1\nkind: Inventory\n"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// tryRead reads text, unless it is empty, and then files of testdata.
func tryRead(t *testing.T, text string, files ...string) (*cluster.Cluster, []fault.Fault, error) {
	if text != "" {
		files = append([]string{"-"}, files...)
	}
	return inventory.Read(t.Context(), files, inventory.Options{Dir: "testdata", Stdin: strings.NewReader(text)})
}

// read returns the cluster, and its notes as "rule line: message".
func read(t *testing.T, text string, files ...string) (*cluster.Cluster, []string) {
	t.Helper()
	c, faults, err := tryRead(t, text, files...)
	must(t, err)
	var notes []string
	for _, f := range faults {
		notes = append(notes, fmt.Sprintf("%s %d: %s", f.Rule, f.Causes[0].At.Line, f.Message))
	}
	return c, notes
}

func amounts(r cluster.Resources) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if r[name] < cluster.Unlimited {
			parts = append(parts, string(name)+"="+cluster.Format(name, r[name]))
		}
	}
	return strings.Join(parts, " ")
}

// describe prints a shape without the labels that nearly all have, and the domains of the others.
func describe(s cluster.Shape) string {
	var labels []string
	for key, value := range s.Labels {
		if pair := key[strings.LastIndex(key, "/")+1:] + "=" + value; !strings.HasPrefix(pair, "hostname=") && pair != "os=linux" &&
			pair != "arch=amd64" {
			labels = append(labels, pair)
		}
	}
	slices.Sort(labels)
	for _, taint := range s.Taints {
		labels = append(labels, "!"+taint.ToString())
	}
	return strings.TrimSpace(strings.Join(slices.Compact(labels), " ") + " " + amounts(s.Allocatable))
}

func each[T any](items []T, show func(T) string) []string {
	shown := make([]string, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}

func distinct[T any](items []T, show func(T) string) []string {
	return slices.Compact(slices.Sorted(slices.Values(each(items, show))))
}

func expect(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n\t%s\nwant:\n\t%s", what, strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func poolNamed(t *testing.T, c *cluster.Cluster, name string) *cluster.Pool {
	t.Helper()
	i := slices.IndexFunc(c.Pools, func(p *cluster.Pool) bool { return p.Name == name })
	if i < 0 {
		t.Fatalf("no pool named %s", name)
	}
	return c.Pools[i]
}

// podOf returns a pod with the given spec.
func podOf(t *testing.T, text string) *cluster.Pod {
	t.Helper()
	var spec corev1.PodSpec
	must(t, yaml.UnmarshalStrict([]byte(text), &spec))
	return &cluster.Pod{Spec: &spec, Requests: cluster.RequestsOf(&spec)}
}
