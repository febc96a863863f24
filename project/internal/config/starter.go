package config

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Survey is what was found in a repository that has no configuration yet. Its paths are relative to the root.
type Survey struct {
	// Paths are the entries of the root that hold something to lint.
	Paths []string
	// Inventories are files of kind Inventory, and Nodes are manifests of Nodes and NodePools.
	Inventories, Nodes []string
	Environments       []Environment
	Policies           []string
}

// An Environment is a values file that seems to be for one.
type Environment struct{ Name, Chart, Values string }

// Starter returns a commented file for the repository. What is only a guess is commented out, and is right once it is not.
func (s Survey) Starter() []byte {
	var b strings.Builder
	section := func(about string, active bool, lines ...string) {
		fmt.Fprintf(&b, "\n## %s\n", strings.ReplaceAll(about, "\n", "\n## "))
		for _, line := range lines {
			if !active {
				line = "# " + line
			}
			b.WriteString(line + "\n")
		}
	}
	b.WriteString("## The configuration of speclint, whose docs/configuration.md has every key.\n## Paths are relative to this file.\n")
	section("What to lint when the command line names nothing. The default is everything.", false, list("paths", s.Paths, "charts")...)
	if len(s.Inventories) == 1 {
		section("The cluster to check against.", true, list("inventory", s.Inventories, "")...)
	} else {
		section("The cluster to check against. Without one, nodes are assumed. To make one:\n"+inventoryCommand, false,
			list("inventory", slices.Concat(s.Inventories, s.Nodes), "cluster.yaml")...)
	}
	section("Environments. The units of a target are checked together, on its cluster.", false, s.targets()...)
	section("The rules that are on: recommended, security, all or none.", true, "preset: recommended")
	section("Single rules: error, warning, note, on or off. `speclint rules` lists them.", false, "rules:", "  zone-loss: error")
	section("Your own policies: Rego rules, conftest policies or Gatekeeper templates.", false, list("policies", s.Policies, "policies")...)
	section("Findings not to report.", false,
		"ignore:", "- rules: [single-zone]", "  name: preview-*", "  reason: previews need not survive an outage")
	section("The least severity that fails a run: error, warning, note or never.", true, "fail-on: error")
	return []byte(b.String())
}

// Advice returns the lines that tell the user what to do once the file is written.
func (s Survey) Advice() []string {
	switch {
	case len(s.Inventories) == 1:
		return []string{fmt.Sprintf("It checks against the inventory in %s. Now run speclint.", s.Inventories[0])}
	case len(s.Inventories)+len(s.Nodes) > 0:
		return []string{
			`Some files here describe nodes. They are listed under "inventory"; uncomment those of your cluster, and run speclint.`,
		}
	}
	return []string{
		"speclint checks against your cluster once it has an inventory. To make one:", "", inventoryCommand, "",
		`Then name it under "inventory", and run speclint.`,
	}
}

// inventoryCommand makes an inventory of the cluster that kubectl points at.
const inventoryCommand = "  kubectl get nodes,daemonsets,priorityclasses -A -o yaml | speclint inventory > cluster.yaml"

func list(key string, items []string, example string) []string {
	if len(items) == 0 {
		items = []string{example}
	}
	lines := []string{key + ":"}
	for _, item := range items {
		lines = append(lines, "- "+quote(item))
	}
	return lines
}

func (s Survey) targets() []string {
	environments := slices.Clone(s.Environments)
	slices.SortStableFunc(environments, func(a, b Environment) int { return strings.Compare(a.Name, b.Name) })
	if len(environments) == 0 {
		environments = []Environment{{"prod", "charts/app", "charts/app/values-prod.yaml"}}
	}
	lines := []string{"targets:"}
	for i, e := range environments {
		if i == 0 || e.Name != environments[i-1].Name {
			lines = append(lines, "- name: "+quote(e.Name), "  charts:")
		}
		lines = append(lines, "  - path: "+quote(e.Chart), "    values: "+quote(e.Values))
	}
	return lines
}

// quote leaves a name bare only where YAML cannot read it as anything else.
func quote(name string) string {
	isWord := regexp.MustCompile(`^[A-Za-z][\w./-]*$`).MatchString(name)
	isKeyword := regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`).MatchString(name)
	if isWord && !isKeyword {
		return name
	}
	return strconv.Quote(name)
}
