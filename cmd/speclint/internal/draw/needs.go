package draw

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

// Needs draws a table for each sizing, with a row for each scenario and one for them all.
func Needs(w io.Writer, needs *lint.NeedsReport, opts Options) error {
	c := &canvas{Options: opts}
	if len(needs.Sizings) == 0 {
		c.paragraph(noWorkloads)
	}
	for _, sizing := range needs.Sizings {
		c.paragraph(c.title(sizing.Target, sizing.Units) + " needs at least")
		rows := [][]string{paintAll(c.Palette, term.Bold, []string{"scenario", "nodes", "zones", "pools"})}
		var unmet []lint.Need
		var above []lint.Pool
		for _, need := range slices.Concat(sizing.Scenarios, []lint.Need{sizing.All}) {
			rows, above = append(rows, c.need(need, above)...), need.Pools
			if need.Unmet != "" && !slices.ContainsFunc(unmet, func(n lint.Need) bool { return n.Unmet == need.Unmet }) {
				unmet = append(unmet, need)
			}
		}
		c.paragraph(term.Table(rows)...)
		// The last row is what the user will act on, so it gets the reason.
		because := sizing.All.Because
		if unmet != nil || because != "" {
			c.print("")
		}
		if because != "" {
			c.hanging("with one node fewer: ", because)
		}
		for _, need := range unmet {
			c.hanging(symbol(finding.Always, "", c.Palette)+" "+scenarioName(need)+": ", need.Unmet)
		}
	}
	return c.finish(w, needs.Skipped)
}

func scenarioName(need lint.Need) string { return cmp.Or(string(need.Scenario), "all") }

// need returns a row for each of a need's pools, or one row if they are those of the scenario above.
func (c *canvas) need(need lint.Need, above []lint.Pool) [][]string {
	if need.Unmet != "" {
		return [][]string{{scenarioName(need), symbol(finding.Always, "", c.Palette), "", "no cluster will do"}}
	}
	rows := [][]string{{scenarioName(need), strconv.Itoa(need.Nodes), strconv.Itoa(need.Zones), ""}}
	if need.Scenario == "" {
		rows[0] = paintAll(c.Palette, term.Bold, rows[0])
	} else if len(above) > 0 && reflect.DeepEqual(need.Pools, above) {
		rows[0][3] = c.paint(term.Faint, "the same")
		return rows
	}
	for i, pool := range need.Pools {
		if i > 0 {
			rows = append(rows, make([]string, 4))
		}
		rows[i][3] = c.pool(pool)
	}
	return rows
}

// pool describes a pool of the inventory by how it must change, and a pool that was made up by its nodes.
func (c *canvas) pool(pool lint.Pool) string {
	name := fmt.Sprintf("%d × %s", pool.Count, term.Escape(pool.Name))
	if pool.InstanceType != "" {
		name += " of " + pool.InstanceType
	}
	if pool.Current == nil {
		traits := slices.Concat(pairs(pool.Allocatable, " "), pairs(pool.Labels, "="), pool.Taints)
		return name + c.paint(term.Faint, " ("+term.Escape(strings.Join(traits, ", "))+")")
	}
	style, change := term.Faint, ""
	switch {
	case *pool.Current >= pool.Count:
	case len(pool.Raise) > 0:
		style, change = term.Yellow, ": raise "+term.Escape(strings.Join(pairs(pool.Raise, " to "), " and "))
	case pool.Autoscaled:
		change = ", and can grow"
	default:
		style, change = term.Yellow, fmt.Sprint(": add ", pool.Count-*pool.Current)
	}
	return name + c.paint(style, fmt.Sprintf(" (has %d%s)", *pool.Current, change))
}

func pairs(m map[string]string, separator string) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		list = append(list, key+separator+m[key])
	}
	return list
}
