package rules_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/lint"
)

var update = flag.Bool("update", false, "write docs/rules.md")

// categories are in the order of the docs.
var categories = []struct{ name, heading string }{
	{"scheduling", "Scheduling"},
	{"availability", "Availability"},
	{"resources", "Resources"},
	{"admission", "Admission"},
	{"references", "References"},
	{"practice", "Practice"},
	{"security", "Security"},
	{"rendering", "Rendering"},
	{"speclint", "speclint itself"},
}

func TestEveryRuleIsDescribed(t *testing.T) {
	policies := allRules(t)
	for _, rule := range policies.Rules() {
		page, err := policies.Explain(rule.ID)
		switch {
		case err != nil:
			t.Error(err)
		case rule.Title == "" || strings.HasSuffix(rule.Title, "."):
			t.Errorf("rules/%s: the title must be one sentence with no full stop", rule.ID)
		case !slices.ContainsFunc(categories, func(c struct{ name, heading string }) bool { return c.name == rule.Category }):
			t.Errorf("rules/%s: there is no category %q", rule.ID, rule.Category)
		case (rule.Category == "security") != (rule.SecuritySeverity > 0):
			t.Errorf("rules/%s: security rules, and no others, have a security-severity", rule.ID)
		case !strings.Contains(page.Text, "\n\n"):
			t.Errorf("rules/%s/README.md must have a paragraph on what breaks, and one on how to fix it", rule.ID)
		}
	}
}

const introduction = "<!-- Generated from rules/ by: go test ./rules -run Page -update -->\n" + `# Rules

On by default is what breaks, or surely does not do what its author meant. Matters of taste are notes, which the text
report only counts, or are off. ` + "`speclint explain RULE`" + ` prints a rule's page, most with a bad and a good example.

| Preset | Rules that are on |
|---|---|
| none | those marked "always", without which something could go unchecked in silence; and your own |
| recommended | the default: those above, and those marked "recommended" |
| security | those above, and those marked "security" |
| all | every rule |

A rule's severity is that of its usual finding; its section says when one is higher or lower.
[Configuration](configuration.md) can turn a rule on or off, and set its severity and parameters.
[Writing policies](policies.md) adds your own.

One cause gives one finding. A rule that *yields to* another is silent on the object, container or constraint for which
that one has a finding at least as severe, even an ignored one.

A unit *may make pods that speclint does not see* if it has a custom resource that an operator may act on, if a part of
it was not rendered, or if a pod's label is a ` + "`${VAR}`" + ` that another tool fills in. A reference that has such a
placeholder is not reported.
`

func TestPageIsCurrent(t *testing.T) {
	policies := allRules(t)
	var index, sections strings.Builder
	for _, category := range categories {
		fmt.Fprintf(&index, "\n### %s\n\n| Rule | Finds | Severity | Preset |\n|---|---|---|---|\n", category.heading)
		for _, rule := range policies.Rules() {
			if rule.Category == category.name {
				preset := strings.Replace(rule.Preset, "none", "always", 1)
				fmt.Fprintf(&index, "| [%s](#%s) | %s | %s | %s |\n", rule.ID, rule.ID, rule.Title, rule.Severity, preset)
			}
		}
	}
	for _, rule := range policies.Rules() {
		sections.WriteString(section(t, policies, rule))
	}
	page := introduction + "\n## By category\n" + index.String() + "\n## By name\n" + sections.String()
	const file = "../docs/rules.md"
	if *update {
		if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if current, err := os.ReadFile(file); err != nil || string(current) != page {
		t.Errorf("docs/rules.md is stale; run go test ./rules -run Page -update")
	}
}

func section(t *testing.T, policies *lint.Policies, rule lint.Rule) string {
	t.Helper()
	page, err := policies.Explain(rule.ID)
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("\n### %s\n\n**%s.**\n%s", rule.ID, rule.Title, page.Text)
	var links, defaults []string
	for _, id := range rule.YieldsTo {
		if _, err := policies.Explain(id); err != nil {
			t.Errorf("rules/%s: yields-to: %v", rule.ID, err)
		}
		links = append(links, fmt.Sprintf("[%s](#%[1]s)", id))
	}
	if len(links) > 0 {
		text += "\nYields to " + strings.Join(links, ", ") + ".\n"
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Parameters)) {
		value, err := json.Marshal(rule.Parameters[name])
		if err != nil {
			t.Fatal(err)
		}
		defaults = append(defaults, fmt.Sprintf("`%s: %s`", name, value))
	}
	if len(defaults) > 0 {
		text += "\nDefaults: " + strings.Join(defaults, ", ") + ".\n"
	}
	return text
}

// The page on migrating is written by hand, but must agree with the mapping by which kube-linter's ignores are honoured.
func TestMigratingAgreesWithTheCatalogue(t *testing.T) {
	data, err := os.ReadFile("../docs/migrating.md")
	if err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`\[([\w-]+)\]\(rules\.md#([\w-]+)\)`)
	policies := allRules(t)
	for _, match := range link.FindAllStringSubmatch(string(data), -1) {
		if _, err := policies.Explain(match[2]); err != nil || match[1] != match[2] {
			t.Errorf("%s leads to no rule of that name", match[0])
		}
	}
	var documented, mapped []string
	// A row starts with a rule, and its next cell has kube-linter's checks.
	row, check := regexp.MustCompile(`(?m)^\| \[([\w-]+)\][^|]*\|([^|]*)\|`), regexp.MustCompile(`[\w-]+`)
	for _, cells := range row.FindAllStringSubmatch(string(data), -1) {
		for _, name := range check.FindAllString(cells[2], -1) {
			documented = append(documented, name+" is "+cells[1])
		}
	}
	for _, rule := range policies.Rules() {
		for _, check := range rule.KubeLinter {
			mapped = append(mapped, check+" is "+rule.ID)
		}
	}
	for _, pair := range slices.Concat(documented, mapped) {
		if inDocs, inCatalogue := slices.Contains(documented, pair), slices.Contains(mapped, pair); inDocs != inCatalogue {
			t.Errorf("%s: in the docs, %t; in the catalogue, %t", pair, inDocs, inCatalogue)
		}
	}
}
