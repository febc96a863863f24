package report

import (
	"fmt"
	"slices"

	"github.com/speclint/speclint/cmd/speclint/internal/draw"
	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
)

// clusters returns the end of the tally, with the size of each cluster. Where there are many, those of one size share an entry.
func (r *Run) clusters() string {
	const mostApart = 4
	var sizes []string
	var names [][]string
	for _, cluster := range r.Summary.Clusters {
		name := "cluster"
		if cluster.Target != "" {
			name = term.Escape(cluster.Target)
		}
		size := draw.Cluster(cluster)
		i := slices.Index(sizes, size)
		if i < 0 || len(r.Summary.Clusters) <= mostApart {
			i, sizes, names = len(sizes), append(sizes, size), append(names, nil)
		}
		names[i] = append(names[i], name)
	}
	text := ""
	for i, size := range sizes {
		text += "; " + firstFew(names[i]) + ": " + size
	}
	return text
}

// inventoryAdvice says where an inventory is missing or is shared, and how to give one.
func (r *Run) inventoryAdvice() []string {
	const ownInventory = "add to .speclint.yaml: targets: [{name: NAME, inventory: FILE}]"
	environments := r.Summary.Environments
	var lines, sharing []string
	for _, environment := range environments {
		if environment.SharedInventory {
			sharing = append(sharing, term.Escape(environment.Name))
		}
	}
	if len(sharing) > 0 {
		lines = append(lines, "one inventory stands for several environments: "+firstFew(sharing)+"; to give each its own, "+ownInventory)
	}
	// What is linted alone beside the environments is not deployed, so its lack of an inventory is not worth a line.
	lacksOne := func(cluster lint.Cluster) bool {
		return cluster.Assumed && (len(environments) == 0 || cluster.Target != "")
	}
	switch {
	case len(r.Workloads) == 0 || !slices.ContainsFunc(r.Summary.Clusters, lacksOne):
	case len(environments) > 1:
		lines = append(lines, "with no inventory, nodes were assumed; to check an environment's, "+ownInventory)
	case slices.ContainsFunc(r.Summary.Clusters, func(cluster lint.Cluster) bool { return !cluster.Assumed }):
		// -i would be bad advice here, since it replaces the inventories that the targets have.
		lines = append(lines, "nodes were assumed for what has no inventory; to give it one, add to .speclint.yaml: inventory: FILE")
	default:
		lines = append(lines, "with no inventory, nodes were assumed; "+
			"to check yours: kubectl get nodes -o yaml > nodes.yaml, then add -i nodes.yaml")
	}
	return lines
}

// releases returns the line that says how many releases were checked, unless there are none.
func (r *Run) releases() []string {
	environments := r.Summary.Environments
	if len(environments) == 0 {
		return nil
	}
	releases, checked := 0, 0
	for _, environment := range environments {
		releases += environment.Releases
		checked += environment.Checked
	}
	where := term.Count(len(environments), "environment")
	if len(environments) == 1 {
		where = "environment " + term.Escape(environments[0].Name)
	}
	return []string{fmt.Sprintf("checked %d of %s in %s", checked, term.Count(releases, "release"), where)}
}
