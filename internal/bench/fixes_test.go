//go:build bench && unix

package bench_test

import (
	"fmt"
	"regexp"
	"strings"
)

// fixBudgets returns the command that works out the fixes for some disruption budgets, each of which allows no eviction.
// It prints them as a patch, so that every run has the same work.
func (in inputs) fixBudgets(count int) command {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app%[1]d}
spec:
  replicas: 2
  selector: {matchLabels: {app: app%[1]d}}
  template:
    metadata: {labels: {app: app%[1]d}}
    spec: {containers: [{name: app, image: "registry.example/app:1.0", resources: {requests: {cpu: 10m}}}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app%[1]d}
spec:
  selector: {matchLabels: {app: app%[1]d}}
  maxUnavailable: 0
`, i)
	}
	c := speclint(in.write(fmt.Sprintf("budgets-%d/all.yaml", count), []byte(text.String())), "-i", in.inventory(30, 1), "--diff")
	c.counting, c.finding = nil, regexp.MustCompile(`^\+  maxUnavailable: 1`)
	c.finished = regexp.MustCompile(fmt.Sprintf(`^ metadata: {name: app%d}`, count-1)) // the patch reaches the last budget
	return c
}
