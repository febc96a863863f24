package lint_test

import (
	"context"
	"fmt"
	"log"

	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
	"github.com/speclint/speclint/render"
)

func ExampleLint() {
	ctx := context.Background()
	const dir = "../examples"
	inventory, err := lint.ReadInventory(ctx, []string{"clusters/prod.yaml"}, lint.InventoryOptions{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	// A chart may render differently for each version of Kubernetes, so it is given the cluster's.
	rendered, err := render.Render(ctx, []string{"charts/shop"}, render.Options{Dir: dir, KubeVersion: inventory.Kubernetes()})
	if err != nil {
		log.Fatal(err)
	}
	report, err := lint.Lint(ctx, rendered.Units, lint.Options{Dir: dir, Inventory: inventory, Skipped: rendered.Skipped})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			fmt.Printf("%s:%d: %s, %d of %d\n", f.File, f.Line, f.Rule, *f.Fit, *f.Want)
			fmt.Println(f.Fixes[0].Description)
		}
	}
	// Output:
	// charts/shop/values.yaml:4: unschedulable, 3 of 5
	// set replicaCount: 3 and rollingUpdate.maxUnavailable: 1 in charts/shop/values.yaml, to lower replicas from 5 to 3
}

func ExamplePlan() {
	ctx := context.Background()
	rendered, err := render.Render(ctx, []string{"../examples/charts/shop"}, render.Options{})
	if err != nil {
		log.Fatal(err)
	}
	inventory, err := lint.ReadInventory(ctx, []string{"../examples/clusters/prod.yaml"}, lint.InventoryOptions{})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := lint.Plan(ctx, rendered.Units, lint.Options{Inventory: inventory})
	if err != nil {
		log.Fatal(err)
	}
	for _, pods := range plan.Layouts[0].Pending {
		fmt.Println(pods.Count, "pods of a", pods.Object.Kind, "stay Pending")
	}
	// Output: 2 pods of a Deployment stay Pending
}

func ExampleNeeds() {
	ctx := context.Background()
	rendered, err := render.Render(ctx, []string{"../examples/charts/shop"}, render.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := lint.Needs(ctx, rendered.Units, lint.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, need := range report.Sizings[0].Scenarios {
		fmt.Printf("%s: %d nodes\n", need.Scenario, need.Nodes)
	}
	// Output:
	// install: 5 nodes
	// rollout: 6 nodes
	// scale: 5 nodes
	// drain: 5 nodes
	// node-loss: 6 nodes
	// zone-loss: 8 nodes
}
