package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/speclint/speclint/cmd/speclint/internal/term"
	"github.com/speclint/speclint/lint"
	"github.com/speclint/speclint/lint/finding"
)

const (
	// mostFields are shown of one object, and mostLines of one value, unless all are asked for. A new version of a chart may
	// change thousands in a CustomResourceDefinition.
	mostFields, mostLines = 25, 12
	// longestLine is the number of characters that are shown of one line of a value.
	longestLine = 160
)

// DiffText writes what a change does, for a terminal. With verbose, no field is left out.
func DiffText(w io.Writer, diff *lint.DiffReport, palette term.Palette, verbose bool) error {
	var out bytes.Buffer
	styles := map[byte]term.Style{'+': term.Green, '-': term.Red, '!': term.BoldRed, '~': term.Bold}
	for _, d := range diff.Diffs {
		fmt.Fprintln(&out, palette.Paint(term.BoldCyan, term.Escape(diffTitle(d, verbose))))
		for _, line := range diffLines(d, verbose) {
			fmt.Fprintln(&out, palette.Paint(styles[line[0]], line))
		}
		for _, line := range diffEffects(d) {
			fmt.Fprintln(&out, "= "+term.Escape(line))
		}
		fmt.Fprintln(&out)
	}
	for _, skip := range diff.Skipped {
		fmt.Fprintln(&out, "not compared: "+term.Escape(skip.Path+": "+skip.Reason))
	}
	fmt.Fprintln(&out, diffTally(diff))
	_, err := out.WriteTo(w)
	return err
}

// DiffMarkdown writes what a change does, for a job summary or a comment. Each environment is folded, and what a removal
// loses stands above them.
func DiffMarkdown(w io.Writer, diff *lint.DiffReport) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## What this change deploys\n\n%s\n", diffTally(diff))
	losses := section{what: "removal"}
	folded := section{what: "group"}
	for _, d := range diff.Diffs {
		for _, object := range d.Objects {
			if object.Loses != "" {
				loss := fmt.Sprintf("%s is removed from %s, which loses %s.", objectTitle(object.Object), diffTitle(d, false), object.Loses)
				losses.add("> - " + markdownText(loss) + "\n")
			}
		}
		folded.add(foldedDiff(d))
	}
	if losses.count > 0 {
		fmt.Fprintf(&out, "\n> [!CAUTION]\n%s", &losses)
	}
	out.WriteString(folded.String())
	if len(diff.Skipped) > 0 {
		fmt.Fprintf(&out, "\n<details><summary>Not compared: %d</summary>\n\n%s\n</details>\n", len(diff.Skipped), skipTable(diff.Skipped))
	}
	_, err := out.WriteTo(w)
	return err
}

func foldedDiff(d lint.Difference) string {
	var b strings.Builder
	fmt.Fprintf(&b, "\n<details><summary><b>%s</b>: %s</summary>\n\n", htmlText(diffTitle(d, false)), countObjects(d))
	for _, line := range diffEffects(d) {
		fmt.Fprintf(&b, "- %s\n", markdownText(line))
	}
	lines := section{what: "line", limit: markdownSectionSize / 4}
	fence := "```"
	for _, line := range diffLines(d, false) {
		lines.add(line + "\n")
		for strings.Contains(line, fence) {
			fence += "`"
		}
	}
	fmt.Fprintf(&b, "\n%sdiff\n%s%[1]s\n\n</details>\n", fence, &lines)
	return b.String()
}

func diffTitle(d lint.Difference, all bool) string {
	names := append(append([]string(nil), d.Environments...), d.Units...)
	if all {
		return strings.Join(names, ", ")
	}
	return firstFew(names)
}

func objectTitle(object finding.Object) string {
	if object.Namespace == "" {
		return object.Kind + "/" + object.Name
	}
	return object.Kind + "/" + object.Name + " (" + object.Namespace + ")"
}

// diffLines returns the objects and their fields, escaped, with a mark in the first column as a unified diff has.
func diffLines(d lint.Difference, verbose bool) []string {
	marks := map[lint.DiffAction]string{lint.DiffAdded: "+ ", lint.DiffRemoved: "- ", lint.DiffChanged: "~ "}
	var lines []string
	for _, object := range d.Objects {
		title := term.Escape(objectTitle(object.Object))
		switch {
		case object.Loses != "":
			lines = append(lines, "! "+title+" is removed, which loses "+object.Loses)
		case object.Restarts:
			lines = append(lines, marks[object.Action]+title+", whose pods restart")
		default:
			lines = append(lines, marks[object.Action]+title)
		}
		for i, field := range object.Fields {
			if i == mostFields && !verbose {
				lines = append(lines, "      and "+term.Count(len(object.Fields)-i, "more field"))
				break
			}
			lines = append(lines, valueLines("-", field.Path, field.Before, verbose)...)
			lines = append(lines, valueLines("+", field.Path, field.After, verbose)...)
		}
	}
	return lines
}

func valueLines(mark, path string, value *string, verbose bool) []string {
	if value == nil {
		return nil
	}
	show := func(text string) string {
		if letters := []rune(text); len(letters) > longestLine && !verbose {
			text = string(letters[:longestLine]) + "…"
		}
		return term.Escape(text)
	}
	head := mark + "     " + term.Escape(path) + ":"
	switch {
	case *value == "":
		return []string{head + ` ""`}
	case !strings.Contains(*value, "\n"):
		return []string{head + " " + show(*value)}
	}
	lines := []string{head}
	all := strings.Split(strings.TrimSuffix(*value, "\n"), "\n")
	for i, line := range all {
		if i == mostLines && !verbose {
			return append(lines, mark+"       and "+term.Count(len(all)-i, "more line"))
		}
		lines = append(lines, mark+"       "+show(line))
	}
	return lines
}

// diffEffects says what the change does to the cluster: its restarts, its requests and its nodes.
func diffEffects(d lint.Difference) []string {
	var restarts, pools, effects []string
	for _, object := range d.Objects {
		if object.Restarts {
			restarts = append(restarts, object.Object.Kind+"/"+object.Object.Name)
		}
	}
	for _, pool := range d.Pools {
		pools = append(pools, fmt.Sprintf("%+d in pool %q", pool.Nodes, pool.Pool))
	}
	add := func(what string, parts []string) {
		if len(parts) > 0 {
			effects = append(effects, what+": "+firstFew(parts))
		}
	}
	add("restarts", restarts)
	add("requests", describeRequests(d.Requests))
	add("requests of DaemonSets, on each node", describeRequests(d.NodeRequests))
	add("nodes", pools)
	return effects
}

func describeRequests(requests []lint.RequestDiff) []string {
	var parts []string
	for _, request := range requests {
		parts = append(parts, request.Change+" "+request.Resource)
	}
	return parts
}

func countObjects(d lint.Difference) string {
	counts, restarts := map[lint.DiffAction]int{}, 0
	for _, object := range d.Objects {
		counts[object.Action]++
		if object.Restarts {
			restarts++
		}
	}
	var parts []string
	for _, action := range []lint.DiffAction{lint.DiffAdded, lint.DiffRemoved, lint.DiffChanged} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[action], action))
		}
	}
	if restarts > 0 {
		parts = append(parts, term.Count(restarts, "restart"))
	}
	return strings.Join(parts, ", ")
}

// diffTally counts each object once for each environment or unit in which it changes.
func diffTally(diff *lint.DiffReport) string {
	var all lint.Difference
	environments, units := 0, 0
	for _, d := range diff.Diffs {
		environments, units = environments+len(d.Environments), units+len(d.Units)
		for range len(d.Environments) + len(d.Units) {
			all.Objects = append(all.Objects, d.Objects...)
		}
	}
	var places []string
	if environments > 0 {
		places = append(places, term.Count(environments, "environment"))
	}
	if units > 0 {
		places = append(places, term.Count(units, "unit"))
	}
	switch {
	case len(places) > 0:
		return "Objects: " + countObjects(all) + ", in " + strings.Join(places, " and ")
	case len(diff.Skipped) > 0:
		return "No object changes, among those that could be compared"
	}
	return "No object changes"
}
