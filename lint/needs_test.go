package lint_test

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/speclint/speclint/internal/cases"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render/manifest"
)

type schedulingCase struct{ inventory, app string }

func (c schedulingCase) load(t *testing.T) ([]*manifest.Unit, lint.Options) {
	t.Helper()
	opts := lint.Options{Policies: placementOnly(), NoFixes: true}
	objects, err := manifest.Parse("app.yaml", []byte(c.app))
	check(t, err)
	if c.inventory != "" {
		opts.Inventory, err = lint.ReadInventory(t.Context(), []string{"-"}, lint.InventoryOptions{Stdin: strings.NewReader(c.inventory)})
		check(t, err)
	}
	return []*manifest.Unit{{Name: "app.yaml", Kind: manifest.Manifests, Objects: objects}}, opts
}

var placementOnly = sync.OnceValue(func() *lint.Policies { return only("preempts").Policies })

func (c schedulingCase) sizing(t *testing.T) lint.Sizing {
	t.Helper()
	units, opts := c.load(t)
	report, err := lint.Needs(t.Context(), units, opts)
	check(t, err)
	if len(report.Sizings) == 0 || len(report.Skipped) > 0 {
		return lint.Sizing{}
	}
	return report.Sizings[0]
}

// holds lints the case on an inventory, and reports whether the scenario and the install before it hold.
func (c schedulingCase) holds(t *testing.T, inventory string, scenario finding.Scenario) bool {
	t.Helper()
	c.inventory = inventory
	units, opts := c.load(t)
	report, err := lint.Lint(t.Context(), units, opts)
	check(t, err)
	for _, w := range report.Workloads {
		for _, outcome := range w.Outcomes {
			if (outcome.Scenario == finding.Install || outcome.Scenario == scenario) && outcome.Verdict != finding.Holds {
				return false
			}
		}
	}
	preempts := slices.ContainsFunc(report.Findings, func(f finding.Finding) bool { return f.Rule == "preempts" })
	// With one domain a loss is not played, which is not to survive it.
	size := report.Summary.Clusters[0]
	return !preempts && (scenario != finding.ZoneLoss || size.Zones > 1) && (scenario != finding.NodeLoss || size.Nodes > 1)
}

var allCases = flag.Bool("all", false, "size the generated cases too, and design a cluster for every case")

func TestNeedsIsEnoughAndOneNodeFewerIsNot(t *testing.T) {
	count, checked := regexp.MustCompile(`count"?: ?\d+`), 0
	written, err := cases.Written("../testdata/cases")
	check(t, err)
	if *allCases {
		generated, err := cases.Generated("../testdata/cases")
		check(t, err)
		written = append(written, generated...)
	}
	for i, from := range written {
		if len(count.FindAllString(from.Inventory, -1)) != 1 {
			continue
		}
		inventories := []string{from.Inventory}
		if *allCases || i%4 == 0 {
			inventories = append(inventories, "") // To design a cluster takes longer.
		}
		for _, inventory := range inventories {
			c := schedulingCase{inventory, from.App}
			sizing := c.sizing(t)
			for _, need := range sizing.Scenarios {
				if need.Unmet != "" {
					continue
				}
				checked++
				if !c.holds(t, need.Inventory, need.Scenario) {
					t.Errorf("%s: the %s fails on\n%s", from.Name, need.Scenario, need.Inventory)
				}
				// A node that runs the inventory's own pods cannot be taken away.
				last := fmt.Sprintf("%s-%d", need.Pools[0].Name, need.Nodes)
				if len(need.Pools) > 1 || need.Nodes == 1 || strings.Contains(c.inventory, "nodeName: "+last) {
					continue
				}
				if fewer := count.ReplaceAllString(need.Inventory, fmt.Sprint("count: ", need.Nodes-1)); c.holds(t, fewer, need.Scenario) {
					t.Errorf("%s: the %s holds with a node fewer than\n%s", from.Name, need.Scenario, need.Inventory)
				}
			}
		}
	}
	t.Logf("%d answers were checked", checked)
	if checked < 250 {
		t.Errorf("only %d answers were checked", checked)
	}
}

func TestNeeds(t *testing.T) {
	three := strings.Replace(apart, "replicas: 5", "replicas: 3", 1)
	const nodePool = `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}
spec:
  template:
    spec:
      requirements:
      - {key: node.kubernetes.io/instance-type, operator: In, values: [t3.small, m6i.large, m6i.4xlarge]}
      - {key: topology.kubernetes.io/zone, operator: In, values: [a, b, c]}
`
	for _, test := range []struct{ name, inventory, app, want string }{
		{"a node each, and a spare", "", three,
			"install 3/1 rollout 4/1 scale 3/1 drain 3/1 node-loss 4/1 zone-loss 5/3 all 5/3 workers=5 100m 128Mi"},
		{"a zone each, and a fourth", "", strings.Replace(three, "kubernetes.io/hostname", "topology.kubernetes.io/zone", 1),
			"install 3/3 rollout 4/4 scale 3/3 drain 3/3 node-loss 6/3 zone-loss 4/4 all 4/4 workers=4 100m 128Mi"},
		{"in the inventory's pool", strings.TrimPrefix(threeNodes, "-- inventory.yaml --"), three,
			"install 3/3 rollout 4/3 scale 3/3 drain 3/3 node-loss 4/3 zone-loss 5/3 all 5/3 workers=5 2 8Gi"},
		{"the smallest type of a NodePool", nodePool, strings.Replace(three, "memory: 64Mi", "memory: 4Gi", 1),
			"install 3/3 rollout 4/3 scale 3/3 drain 3/3 node-loss 4/3 zone-loss 5/3 all 5/3 default=5 1930m"},
		{"the bound to raise", strings.Replace(nodePool, "spec:\n  template", "spec:\n  limits: {cpu: 8, memory: 1Ti}\n  template", 1),
			three,
			"install 3/3 rollout 4/3 scale 3/3 drain 3/3 node-loss 4/3 zone-loss 5/3 all 5/3 default=5 1930m 1418Mi t3.small " +
				"map[limits.cpu:10]"},
		{"a label whose value is unknown", strings.TrimPrefix(threeNodes, "-- inventory.yaml --"),
			three + "      nodeSelector: {topology.kubernetes.io/region: eu}\n",
			"install 3/3"},
		{"no pool will do", strings.TrimPrefix(threeNodes, "-- inventory.yaml --"), strings.Replace(three, "cpu: 100m", "cpu: 3", 1),
			"install unmet rollout unmet scale unmet drain unmet node-loss unmet zone-loss unmet all unmet"},
	} {
		t.Run(test.name, func(t *testing.T) {
			sizing := schedulingCase{inventory: test.inventory, app: test.app}.sizing(t)
			sizing.All.Scenario = "all"
			var words []string
			for _, need := range append(sizing.Scenarios, sizing.All) {
				if need.Unmet != "" {
					words = append(words, fmt.Sprint(need.Scenario, " unmet"))
				} else {
					words = append(words, fmt.Sprintf("%s %d/%d", need.Scenario, need.Nodes, need.Zones))
				}
			}
			for _, pool := range sizing.All.Pools {
				words = append(words, fmt.Sprintf("%s=%d %s %s %s %v", pool.Name, pool.Count, pool.Allocatable["cpu"],
					pool.Allocatable["memory"], pool.InstanceType, pool.Raise))
			}
			if got := strings.Join(words, " "); !strings.HasPrefix(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
