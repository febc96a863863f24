package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/render/manifest"
)

// BenchmarkFixes lints a unit in which every workload is unschedulable. The time must not grow faster than the unit.
func BenchmarkFixes(b *testing.B) {
	const pools = "{apiVersion: speclint/v1, kind: Inventory, pools: [{name: workers, count: 3, zones: [a, b, c], allocatable: " +
		"{cpu: 4000, pods: 10000}}]}"
	inventory, err := lint.ReadInventory(b.Context(), []string{"-"}, lint.InventoryOptions{Stdin: strings.NewReader(pools)})
	if err != nil {
		b.Fatal(err)
	}
	for _, workloads := range []int{10, 100, 1000} {
		var text strings.Builder
		for i := range workloads {
			text.WriteString("---\n" + strings.ReplaceAll(onePerHost(5, "maxSurge: 1", ""), "web", fmt.Sprint("web", i)))
		}
		objects, err := manifest.Parse("app.yaml", []byte(text.String()))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			for b.Loop() {
				report, err := lint.Lint(b.Context(), []*manifest.Unit{{Name: "app.yaml", Objects: objects}},
					lint.Options{Inventory: inventory})
				if err != nil {
					b.Fatal(err)
				}
				fixed := 0
				for _, f := range report.Findings {
					fixed += min(1, len(f.Fixes))
				}
				b.ReportMetric(float64(fixed), "findings-with-a-fix")
			}
		})
	}
}
