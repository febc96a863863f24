//go:build bench && unix

package bench_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"text/template"
)

// inputs generates a row's files. Each method returns the absolute path of what it made.
type inputs struct {
	t         *testing.T
	dir       string
	manifests *template.Template
}

func newInputs(t *testing.T, row string) inputs {
	dir := t.TempDir()
	if *keepFlag != "" {
		dir = filepath.Join(fromRoot(*keepFlag), row)
	}
	return inputs{t, dir, must(template.ParseFiles("testdata/manifests.tmpl"))}
}

func (in inputs) write(name string, data []byte) string {
	path := filepath.Join(in.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		in.t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		in.t.Fatal(err)
	}
	return path
}

func (in inputs) policy() string {
	return filepath.Dir(in.write("policy/main.rego", must(os.ReadFile("testdata/policy/main.rego"))))
}

// inventory has nodes of 8 and 16 CPUs in three zones.
func (in inputs) inventory(nodes, pools int) string {
	text := []byte("apiVersion: speclint/v1\nkind: Inventory\npools:\n")
	for i := range pools {
		text = fmt.Appendf(text, "- {name: pool%[1]d, count: %[2]d, zones: [a, b, c], allocatable: {cpu: %[3]d, memory: 32Gi}, labels: "+
			"{pool: pool%[1]d}}\n",
			i, (nodes+i)/pools, 8<<(i%2))
	}
	return in.write(fmt.Sprintf("inventory-%d.yaml", nodes), text)
}

func (in inputs) givenCharts() string {
	if *chartsFlag != "" {
		return fromRoot(*chartsFlag)
	}
	return in.charts(scaled(45))
}

// charts are alike but for their names, which are in each template so that no cache takes one for another.
func (in inputs) charts(count int) string {
	dir := fmt.Sprintf("charts-%d", count)
	files := append(must(filepath.Glob("testdata/chart/*.yaml")), must(filepath.Glob("testdata/chart/templates/*"))...)
	for i := range count {
		name := fmt.Sprintf("service%d", i)
		for _, file := range files {
			text := bytes.ReplaceAll(must(os.ReadFile(file)), []byte("service"), []byte(name))
			in.write(filepath.Join(dir, name, must(filepath.Rel("testdata/chart", file))), text)
		}
	}
	return filepath.Join(in.dir, dir)
}

// An app fills in the templates of manifests.tmpl.
type app struct {
	Name, Tag, Pool                 string
	Replicas, MaxReplicas, MilliCPU int
	Spread                          bool
}

// apps writes a file for each.
func (in inputs) apps(dir, template string, count int, appOf func(i int) app) string {
	for i := range count {
		var text bytes.Buffer
		if err := in.manifests.ExecuteTemplate(&text, template, appOf(i)); err != nil {
			in.t.Fatal(err)
		}
		in.write(fmt.Sprintf("%s/%d.yaml", dir, i), text.Bytes())
	}
	return filepath.Join(in.dir, dir)
}

// objects are Deployments, each with a Service. Some break the policy.
func (in inputs) objects(count, broken int) string {
	return in.apps(fmt.Sprintf("objects-%d", count), "served", (count+1)/2, func(i int) app {
		a := app{Name: fmt.Sprintf("app%d", i), Tag: "1.0", Replicas: 1, MilliCPU: 100}
		if i < broken {
			a.Tag = "latest"
		}
		return a
	})
}

// workloads have zone spread, host anti-affinity, an autoscaler and a budget, so every scenario is played. Every other
// one selects a pool. 1,000 of 100 replicas ask for half the CPU of 5,000 nodes, and for 60% at their maximum.
func (in inputs) workloads(count, replicas, pools int) string {
	return in.apps(fmt.Sprintf("workloads-%d", replicas), "scaled", count, func(i int) app {
		a := app{
			Name: fmt.Sprintf("app%d", i), Tag: "1.0", Replicas: replicas, MaxReplicas: replicas * 6 / 5, MilliCPU: 200 + 100*(i%3),
			Spread: true,
		}
		if i%2 == 0 {
			a.Pool = fmt.Sprintf("pool%d", i/2%pools)
		}
		return a
	})
}
