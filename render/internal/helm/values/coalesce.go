package values

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// A coalescer is chartutil.CoalesceValues, or its like for Helm 4.
type coalescer func(*chart.Chart, map[string]any) (chartutil.Values, error)

// coalesce returns given with the defaults of the charts filled in, and with globals handed down.
func (s *Stack) coalesce(given table) (table, error) {
	dropHelmWarnings()
	if len(given) == 0 && len(s.Root.Subcharts) == 0 && !s.helm4 {
		return cloneTable(s.Root.defaults), nil // Helm would only copy them, and it copies slowly, by reflection
	}
	coalesce := coalescer(chartutil.CoalesceValues)
	if s.helm4 {
		coalesce = coalesceAsHelm4
	}
	all, err := coalesce(s.Root.helmChart(), given)
	if err != nil {
		return all, s.Root.sectionError(all)
	}
	for _, key := range s.dropped {
		if section, ok := tableAt(all, key[:len(key)-1]...); ok && section[key[len(key)-1]] == nil {
			delete(section, key[len(key)-1])
		}
	}
	return all, nil
}

// helmChart returns what Helm needs of a chart to work out its values. Each dependency is under its alias already, and is
// the version to use, whichever was asked for.
func (c *Chart) helmChart() *chart.Chart {
	const anyVersion = "1.0.0"
	result := &chart.Chart{Metadata: &chart.Metadata{Name: c.Name, Version: anyVersion}, Values: c.defaults}
	for _, sub := range c.Subcharts {
		result.AddDependency(sub.helmChart())
		if sub.Requirement != nil {
			requirement := *sub.Requirement
			requirement.Name, requirement.Alias, requirement.Version = sub.Name, "", anyVersion
			result.Metadata.Dependencies = append(result.Metadata.Dependencies, &requirement)
		}
	}
	return result
}

// processDependencies has Helm decide which subcharts conditions and tags switch off, and what import-values brings up.
func (s *Stack) processDependencies() error {
	dropHelmWarnings()
	processed := s.Root.helmChart()
	if chartutil.ProcessDependenciesWithMerge(processed, s.given) == nil {
		s.Root.adopt(processed)
		return nil
	}
	// Helm fails only on a subchart's section that is not a map, in the given values or else in the defaults alone.
	if _, err := s.Values(); err != nil {
		return err
	}
	defaults, _ := chartutil.MergeValues(s.Root.helmChart(), nil)
	return s.Root.sectionError(defaults)
}

// adopt takes over what Helm has made of the chart.
func (c *Chart) adopt(processed *chart.Chart) {
	c.defaults = processed.Values
	var kept []*Chart
	for _, sub := range c.Subcharts {
		i := slices.IndexFunc(processed.Dependencies(), func(d *chart.Chart) bool { return d.Name() == sub.Name })
		if i < 0 {
			c.disabled = append(c.disabled, sub)
			continue
		}
		sub.adopt(processed.Dependencies()[i])
		kept = append(kept, sub)
		for _, m := range sub.exports() {
			if _, ok := tableAt(c.defaults, m.child...); ok {
				c.imports = append(c.imports, m)
			}
		}
	}
	c.Subcharts = kept
}

func (c *Chart) sectionError(values table) error {
	key := c.badSection(values)
	return &Error{Key: key, Message: fmt.Sprintf("%s holds the values of a subchart, so it must be a map", strings.Join(key, "."))}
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
