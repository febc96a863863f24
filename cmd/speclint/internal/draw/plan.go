package draw

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

// Plan draws each layout: its zones and nodes, what stays Pending, and the table of workloads by scenarios.
func Plan(w io.Writer, plan *lint.PlanReport, opts Options) error {
	c := &canvas{Options: opts}
	if len(plan.Layouts) == 0 {
		c.paragraph(noWorkloads)
	}
	tables := false
	for _, layout := range plan.Layouts {
		if len(layout.Workloads) == 0 {
			c.paragraph(c.title(layout.Target, layout.Units) + " has no workloads")
			continue
		}
		cluster := Cluster(layout.Cluster)
		if layout.Cluster.Assumed {
			cluster = "an assumed cluster (-i gives yours)"
		}
		c.paragraph(c.title(layout.Target, layout.Units) + " on " + cluster)
		c.zones(&layout)
		c.pending(layout.Pending)
		c.paragraph(term.Table(Scenarios(layout.Workloads, c.Palette))...)
		for _, line := range Assumptions(layout.Workloads) {
			c.paragraph(term.Hang("", line, 2, c.Columns))
		}
		c.stories(layout.Workloads)
		tables = true
	}
	if tables {
		c.paragraph(term.Hang("", Legend(c.Palette), 2, c.Columns))
	}
	return c.finish(w, plan.Skipped)
}

// A row is a node, and stands for the others in its zone that are like it.
type row struct {
	lint.Node
	alike int
}

func (c *canvas) zones(layout *lint.Layout) {
	zones := make([][]row, len(layout.Zones))
	var cells [][]string
	for i, zone := range layout.Zones {
		zones[i] = c.fold(zone.Nodes)
		for _, r := range zones[i] {
			cells = append(cells, c.gauges(r))
		}
	}
	if cells == nil {
		return
	}
	gauges := term.Table(cells)
	width := 0
	for _, line := range gauges {
		width = max(width, term.Width(line))
	}

	colours := podColours(layout.Workloads)
	side, corner := c.paint(term.Faint, "│ "), "╭─ "
	c.print("")
	for i, zone := range layout.Zones {
		name := term.Escape(cmp.Or(zone.Name, "no zone"))
		border := strings.Repeat("─", max(0, width-term.Width(name)-2))
		c.print(c.paint(term.Faint, corner) + c.paint(term.Bold, name) + c.paint(term.Faint, " "+border))
		for _, r := range zones[i] {
			c.print(side + gauges[0])
			gauges = gauges[1:]
			for _, line := range term.Wrap(c.contents(&r.Node, colours), "  ", c.width()-4) {
				c.print(side + "  " + line)
			}
		}
		corner = "├─ "
	}
	c.print(c.paint(term.Faint, "╰"+strings.Repeat("─", width+1)))
}

// fold gives like nodes one row, once a zone has too many to read.
func (c *canvas) fold(nodes []lint.Node) []row {
	const readable = 4
	var rows []row
	first := map[string]int{}
	for _, node := range nodes {
		unnamed := node
		unnamed.Name = ""
		likeness := fmt.Sprint(unnamed)
		if i, seen := first[likeness]; seen && !c.Verbose && len(nodes) > readable {
			rows[i].alike++
			continue
		}
		first[likeness] = len(rows)
		rows = append(rows, row{Node: node})
	}
	return rows
}

// gauges returns a row's name, and how full it is of each resource.
func (c *canvas) gauges(r row) []string {
	name := term.Escape(r.Name)
	if r.alike > 0 {
		name += c.paint(term.Faint, fmt.Sprintf(" and %d alike", r.alike))
	}
	cells := []string{name}
	for _, usage := range r.Usage {
		// The pod count is seldom what fills a node.
		if usage.Resource != "pods" || usage.Percent >= nearlyFull {
			cells = append(cells, c.gauge(usage))
		}
	}
	return cells
}

const nearlyFull = 80 // per cent

func (c *canvas) gauge(u lint.Usage) string {
	const cells = 10
	filled, style := min(cells, (u.Percent*cells+50)/100), term.Green
	if u.Percent > 0 {
		filled = max(filled, 1)
	}
	if u.Percent >= nearlyFull {
		style = term.Yellow
	}
	bar := c.paint(style, strings.Repeat("█", filled)) + c.paint(term.Faint, strings.Repeat("░", cells-filled))
	return fmt.Sprintf("%s %s %3d%% %s", term.Escape(u.Resource), bar, u.Percent, c.paint(term.Faint, "of "+roughly(u.Allocatable)))
}

// roughly rounds an amount that a kubelet gives in KiB, which nobody can read at a glance.
func roughly(amount string) string {
	if digits, ok := strings.CutSuffix(amount, "Ki"); ok {
		if kibibytes, err := strconv.ParseFloat(digits, 64); err == nil {
			return fmt.Sprintf("%.1fGi", kibibytes/(1<<20))
		}
	}
	return amount
}

// podColours gives each workload a colour to tell its pods by. Red and yellow are kept for trouble.
func podColours(workloads []lint.Workload) map[finding.Object]term.Style {
	styles := []term.Style{term.Cyan, term.Magenta, term.Green, term.Blue}
	colours := map[finding.Object]term.Style{}
	for i, w := range workloads {
		colours[w.Object] = styles[i%len(styles)]
	}
	return colours
}

// contents returns what runs on a node, and what keeps pods off it.
func (c *canvas) contents(node *lint.Node, colours map[finding.Object]term.Style) []string {
	var items []string
	for _, pods := range node.Pods {
		items = append(items, c.paint(colours[pods.Object], dots("●", pods.Count))+" "+term.Escape(pods.Object.Name))
	}
	if node.OtherPods > 0 {
		items = append(items, c.paint(term.Faint, term.Count(node.OtherPods, "other pod")))
	}
	if node.Added {
		items = append(items, c.paint(term.Green, "added by the autoscaler"))
	}
	if node.Cordoned {
		items = append(items, c.paint(term.Yellow, "cordoned"))
	}
	for _, taint := range node.Taints {
		items = append(items, c.paint(term.Faint, "taint "+term.Escape(taint)))
	}
	return items
}

// dots draws n pods, or one with their number if they are too many to count at a glance.
func dots(dot string, n int) string {
	if n > 5 {
		return fmt.Sprintf("%s×%d", dot, n)
	}
	return strings.Repeat(dot, n)
}

func (c *canvas) pending(pending []lint.Pods) {
	if len(pending) == 0 {
		return
	}
	c.paragraph(c.paint(term.BoldRed, "Pending"))
	for _, pods := range pending {
		c.print("  " + c.paint(term.Red, dots("○", pods.Count)) + " " + objectName(pods.Object))
		c.hanging("    ", pods.Reason)
	}
}

// stories tells how each possible failure comes about, and why a workload was not placed.
func (c *canvas) stories(workloads []lint.Workload) {
	for _, w := range workloads {
		if w.Unplaced != "" {
			c.paragraph(objectName(w.Object) + " is not placed:")
			c.hanging("  ", w.Unplaced)
		}
		for _, o := range w.Outcomes {
			if len(o.Steps) == 0 {
				continue
			}
			c.paragraph(fmt.Sprintf("%s %s, %s:", symbol(o.Verdict, "", c.Palette), objectName(w.Object), o.Scenario))
			for i, step := range o.Steps {
				c.hanging(fmt.Sprintf("%3d. ", i+1), step)
			}
		}
	}
}
