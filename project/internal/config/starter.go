package config

import (
	"fmt"
	"path"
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

// An Environment is a cluster that the repository deploys to. Releases is 0 if only a chart's values file names it.
type Environment struct {
	Name     string
	Releases int
}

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
	b.WriteString("## speclint's configuration. Its docs/configuration.md lists every key.\n## Paths are relative to this file.\n")
	section("What to lint when the command line names nothing. The default is everything.", false, list("paths", s.Paths, "charts")...)
	if len(s.Inventories) == 1 {
		section("The cluster to check against.", true, list("inventory", s.Inventories, "")...)
	} else {
		section("The cluster to check against. Without one, nodes are assumed. To make one:\n"+inventoryCommand, false,
			list("inventory", slices.Concat(s.Inventories, s.Nodes), "cluster.yaml")...)
	}
	if len(s.Environments) > 0 {
		section("The environments that were found. Each is checked already, on assumed nodes or on the inventory above.\n"+
			"To give one its own inventory, uncomment \"targets\" and its line.", false, s.targets()...)
	} else {
		section("To check charts and manifests together on one cluster, put them in a target.", false,
			"targets:", "- {name: prod, paths: [charts]}")
	}
	section("The rules that are on: recommended, security, all or none.", true, "preset: recommended")
	section("Single rules: error, warning, note, on or off. `speclint rules` lists them.", false, "rules:", "  zone-loss: error")
	section("Your own policies: Rego rules, conftest policies, Gatekeeper templates or admission policies.", false,
		list("policies", s.Policies, "policies")...)
	section("Findings not to report.", false,
		"ignore:", "- rules: [single-zone]", "  name: preview-*", "  reason: previews need not survive an outage")
	section("The least severity that fails a run: error, warning, note or never.", true, "fail-on: error")
	return []byte(b.String())
}

// Advice returns the lines that tell the user what to do once the file is written.
func (s Survey) Advice() []string {
	switch {
	case len(s.Environments) > 1:
		return s.environmentAdvice()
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
const inventoryCommand = "  kubectl get nodes,pods,ds,ns,quota,limits,pc,runtimeclass,sc,csinode,pv,pvc -A -o yaml" +
	" | speclint inventory > cluster.yaml"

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
	lines := []string{"targets:"}
	for _, e := range s.Environments {
		lines = append(lines, fmt.Sprintf("- {name: %s, inventory: %s}", quote(e.Name), quote(s.inventoryFor(e))))
	}
	return lines
}

// inventoryFor returns an inventory that is named for an environment, or else a name for one.
func (s Survey) inventoryFor(e Environment) string {
	for _, file := range s.Inventories {
		if slices.Contains(strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/"), e.Name) {
			return file
		}
	}
	_, name, isURL := strings.Cut(e.Name, "://")
	if !isURL {
		name = e.Name
	}
	return "inventories/" + regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(name, "-") + ".yaml"
}

func (s Survey) environmentAdvice() []string {
	lines := []string{fmt.Sprintf("It has %d environments:", len(s.Environments)), ""}
	for _, e := range s.Environments {
		switch e.Releases {
		case 0:
			lines = append(lines, "  "+e.Name)
		case 1:
			lines = append(lines, "  "+e.Name+": 1 release")
		default:
			lines = append(lines, fmt.Sprintf("  %s: %d releases", e.Name, e.Releases))
		}
	}
	file := s.inventoryFor(s.Environments[0])
	return append(lines, "", "speclint checks each against its cluster once it has an inventory. To make one:", "",
		"  mkdir -p "+path.Dir(file), strings.Replace(inventoryCommand, "cluster.yaml", file, 1), "",
		`Then uncomment "targets" and that environment's line, and run speclint.`)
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
