package lint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
)

func TestPlan(t *testing.T) {
	r := newRepo(t, threeNodes+chart()+"-- broken/Chart.yaml --\napiVersion: v2\nname: broken\nversion: 1.0.0\n"+
		"-- broken/templates/a.yaml --\n{{ .Values.a.b }}\n-- config.yaml --\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}\n")
	plan, err := lint.Plan(t.Context(), r.units(), r.options(lint.Options{}))
	check(t, err)
	if len(plan.Layouts) != 1 || len(plan.Skipped) != 1 {
		t.Fatalf("got %+v, want a layout for the one unit with pods, and the broken chart skipped", plan)
	}
	equal(t, "what was skipped", plan.Skipped[0].Path, "broken/templates/a.yaml")

	layout := plan.Layouts[0]
	var nodes []string
	for _, zone := range layout.Zones {
		for _, node := range zone.Nodes {
			nodes = append(nodes, fmt.Sprintf("%s/%s:%d", zone.Name, node.Name, node.Pods[0].Count))
		}
	}
	equal(t, "the nodes", strings.Join(nodes, " "), "zone-a/workers-1:1 zone-b/workers-2:1 zone-c/workers-3:1")
	equal(t, "the first usage", layout.Zones[0].Nodes[0].Usage[0],
		lint.Usage{Resource: "cpu", Requested: "100m", Allocatable: "2", Percent: 5})
	equal(t, "the pending count", layout.Pending[0].Count, 2)
	if reason := layout.Pending[0].Reason; !strings.Contains(reason, "anti-affinity") {
		t.Errorf("pods are pending because %q, want the anti-affinity", reason)
	}
	equal(t, "the outcomes", fmt.Sprint(layout.Workloads[0].Outcomes), "[{install always 3 5 [] []}]")
}
