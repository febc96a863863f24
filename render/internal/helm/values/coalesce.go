package values

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// A coalescer is chartutil.CoalesceValues, in which a null removes the default below it, or chartutil.MergeValues,
// which keeps the null.
type coalescer func(*chart.Chart, map[string]any) (chartutil.Values, error)

// coalesce returns given with the defaults of the chart and its subcharts filled in, and with globals handed down.
// prefix is the path of the chart's values within the root chart's.
func (c *Chart) coalesce(given table, with coalescer, prefix []string) (table, error) {
	if len(given) == 0 && len(c.Subcharts) == 0 {
		return cloneTable(c.defaults), nil // Helm would only copy them, and it copies slowly, by reflection
	}
	dropHelmWarnings()
	all, err := with(c.helmChart(), given)
	if err == nil {
		return all, nil
	}
	key := slices.Concat(prefix, c.badSection(all))
	return all, &Error{Key: key, Message: fmt.Sprintf("%s holds the values of a subchart, so it must be a map", strings.Join(key, "."))}
}

// helmChart returns what Helm needs of a chart to coalesce its values.
func (c *Chart) helmChart() *chart.Chart {
	result := &chart.Chart{Metadata: &chart.Metadata{Name: c.Name}, Values: c.defaults}
	for _, sub := range c.Subcharts {
		result.AddDependency(sub.helmChart())
	}
	return result
}

// badSection returns the key of the first subchart whose values are not a map. Helm's error has only its last part.
func (c *Chart) badSection(values table) []string {
	for _, sub := range c.Subcharts {
		section, ok := values[sub.Name].(table)
		if !ok {
			return []string{sub.Name}
		}
		if below := sub.badSection(section); below != nil {
			return slices.Concat([]string{sub.Name}, below)
		}
	}
	return nil
}

// fill adds to values a copy of what they lack of defaults. It does nothing unless defaults are a map.
func fill(values table, defaults any) {
	if lower, ok := defaults.(table); ok {
		dropHelmWarnings()
		chartutil.MergeTables(values, cloneTable(lower))
	}
}

// prune removes the subcharts that conditions and tags switch off. all holds the root's values.
func (c *Chart) prune(all table, prefix []string, inheritedTags table) {
	tags := cloneTable(inheritedTags)
	fill(tags, c.defaults["tags"])
	var kept []*Chart
	for _, sub := range c.Subcharts {
		if sub.Requirement != nil && !enabled(sub.Requirement, all, prefix, tags) {
			c.disabled = append(c.disabled, sub)
			continue
		}
		sub.prune(all, slices.Concat(prefix, []string{sub.Name}), tags)
		kept = append(kept, sub)
	}
	c.Subcharts = kept
}

// enabled decides by the first condition that is a boolean, and failing that by tags, of which one true is enough.
func enabled(requirement *chart.Dependency, all table, prefix []string, tags table) bool {
	for condition := range strings.SplitSeq(strings.TrimSpace(requirement.Condition), ",") {
		data := lookup(all, slices.Concat(prefix, strings.Split(condition, ".")))
		if on, ok := data.(bool); ok {
			return on
		}
	}
	is := func(state bool) bool {
		return slices.ContainsFunc(requirement.Tags, func(tag string) bool { return tags[tag] == state })
	}
	return is(true) || !is(false)
}

// importValues gives each chart with dependencies the defaults of its subcharts, and what it imports from them.
func (c *Chart) importValues(prefix []string) error {
	for _, sub := range c.Subcharts {
		if err := sub.importValues(slices.Concat(prefix, []string{sub.Name})); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(c.Subcharts, func(sub *Chart) bool { return sub.Requirement != nil }) {
		return nil
	}
	merged, err := c.coalesce(nil, chartutil.MergeValues, prefix)
	if err != nil {
		return err
	}
	imported := table{}
	for _, sub := range c.Subcharts {
		for _, m := range sub.exports() {
			if exported, ok := tableAt(merged, m.child...); ok {
				fill(imported, nest(m.parent, exported))
				c.imports = append(c.imports, m)
			}
		}
	}
	c.defaults = cloneTable(merged)
	fill(c.defaults, imported)
	return nil
}

// exports returns the import-values of the chart's requirement, as paths in its parent's values.
func (c *Chart) exports() []mapping {
	if c.Requirement == nil {
		return nil
	}
	var mappings []mapping
	for _, entry := range c.Requirement.ImportValues {
		child, parent := fmt.Sprint("exports.", entry), "."
		if pair, ok := entry.(table); ok {
			child, parent = fmt.Sprint(pair["child"]), fmt.Sprint(pair["parent"])
		}
		m := mapping{child: slices.Concat([]string{c.Name}, strings.Split(child, "."))}
		if parent != "." {
			m.parent = strings.Split(parent, ".")
		}
		mappings = append(mappings, m)
	}
	return mappings
}
