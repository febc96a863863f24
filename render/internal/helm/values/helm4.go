package values

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// coalesceAsHelm4 is a coalescer. Helm 4 differs from Helm 3 in dropping the nulls among a chart's defaults. Which of them it
// drops depends on what the chart is handed by its parent, so Helm 3's function is called for one chart at a time.
func coalesceAsHelm4(c *chart.Chart, given map[string]any) (chartutil.Values, error) {
	alone := &chart.Chart{Metadata: c.Metadata, Values: table{}}
	isSubchart := map[string]bool{}
	for _, sub := range c.Dependencies() {
		alone.AddDependency(&chart.Chart{Metadata: sub.Metadata})
		isSubchart[sub.Name()] = true
	}
	for key, value := range c.Values {
		_, isGiven := given[key]
		switch {
		case isGiven && isSubchart[key]: // these nulls go on to remove the subchart's own defaults
			alone.Values[key] = value
		case isGiven || value != nil:
			alone.Values[key] = withoutNulls(value)
		}
	}
	all, err := chartutil.CoalesceValues(alone, given)
	for _, sub := range c.Dependencies() {
		if err != nil {
			break
		}
		section, _ := all[sub.Name()].(table)
		section, err = coalesceAsHelm4(sub, section)
		all[sub.Name()] = section
	}
	return all, err
}

// withoutNulls returns a map without its null values, at any depth. It returns a list or a scalar as it is.
func withoutNulls(data any) any {
	t, ok := data.(table)
	if !ok {
		return data
	}
	kept := table{}
	for key, value := range t {
		if value != nil {
			kept[key] = withoutNulls(value)
		}
	}
	return kept
}
