package scenario_test

import (
	"fmt"
	"testing"

	"github.com/speclint/speclint/lint/internal/scenario"
)

func benchmarkPlay(b *testing.B, inventory string, objects ...any) {
	b.Helper()
	c := readCluster(b, inventory)
	set := build(b, c, objects...)
	b.ReportAllocs()
	for b.Loop() {
		for _, f := range play(b, c, set, scenario.Options{}).Faults {
			if f.Rule == "undecided" {
				b.Fatal(f.Message)
			}
		}
	}
}

func BenchmarkSmallChart(b *testing.B) {
	benchmarkPlay(b, pools("count: 6, zones: [a, b, c]"),
		app{replicas: 3, pod: spreads("web", zone, host)}, budget("web", "maxUnavailable: 1"), autoscaler("web", 3, 10),
		app{name: "db", kind: "StatefulSet", replicas: 3, pod: avoids("db", host)}, app{name: "agent", kind: "DaemonSet"})
}

func BenchmarkThousandReplicas(b *testing.B) {
	benchmarkPlay(b, pools("count: 300, zones: [a, b, c], allocatable: {cpu: 64}"), app{replicas: 1000, pod: spreads("web", zone, host)})
}

func BenchmarkThousandWorkloads(b *testing.B) {
	var (
		fields  []string
		objects []any
	)
	for i := range 20 {
		fields = append(fields, fmt.Sprintf("count: 250, zones: [a, b, c], labels: {pool: p%d}, allocatable: {cpu: %d}", i, 4+4*(i%5)))
	}
	for i := range 1000 {
		name := fmt.Sprint("app", i)
		objects = append(objects, app{name: name, replicas: 100, pod: spreads(name, zone) + ", " + avoids(name, host)},
			budget(name, "maxUnavailable: 1"))
	}
	benchmarkPlay(b, pools(fields...), objects...)
}
