// Package values works out a chart's values as Helm does, and finds the line that supplied each of them.
//
// Helm's chartutil coalesces the values, and decides which subcharts are switched on. This package keeps the layers that the
// values came from, and checks the values schemas itself, because Helm's check fetches what a schema refers to.
package values

import (
	"maps"
	"slices"
	"strconv"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
	"github.com/speclint/speclint/render/manifest"
)

// A Chart is one use of a chart in a unit: the root, or a dependency under its name or alias.
type Chart struct {
	*load.Chart
	Name string
	// Requirement is the parent's entry for the chart, if it has one, and At is where that is.
	Requirement *chart.Dependency
	At          manifest.Span
	// Remote is where a dependency is pulled from. It is the zero value for one that needs no pulling.
	Remote manifest.Remote
	// RequestedAt is set if the chart is packaged or pulled, and so read-only. It is the line that asks for the chart.
	RequestedAt manifest.Span
	Subcharts   []*Chart
	// Absent is set for a dependency that was not found, which an empty chart stands in for.
	Absent bool
	// Shared is set for a dependency that lies outside its parent, and that other charts may use too.
	Shared bool

	// defaults are the chart's own values, and in the end what it imports too. They are never changed in place.
	defaults table
	// imports say where in the chart's values the imported ones lie, and where they came from.
	imports []mapping
	// disabled are the subcharts that are switched off.
	disabled []*Chart
}

type table = map[string]any

type mapping struct{ parent, child []string }

// All returns the chart and all below it, each before its own subcharts.
func (c *Chart) All() []*Chart {
	all := []*Chart{c}
	for _, sub := range c.Subcharts {
		all = append(all, sub.All()...)
	}
	return all
}

func (c *Chart) subchart(name string) *Chart {
	if i := slices.IndexFunc(c.Subcharts, func(sub *Chart) bool { return sub.Name == name }); i >= 0 {
		return c.Subcharts[i]
	}
	return nil
}

// decode returns a node's data with the types that Helm gives templates: every number is a float64.
func decode(node *yaml.Node) any {
	switch node.Tag {
	case yaml.NodeTagMap:
		t := make(table, len(node.Content)/2)
		for key, value := range yamlfile.Fields(node) {
			t[key.Value] = decode(value)
		}
		return t
	case yaml.NodeTagSeq:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = decode(item)
		}
		return list
	case yaml.NodeTagInt, yaml.NodeTagFloat:
		number, _ := strconv.ParseFloat(node.Value, 64) // yamlfile has spelt it as JSON does
		return number
	case yaml.NodeTagBool:
		return node.Value == "true"
	case yaml.NodeTagNull:
		return nil
	default:
		return node.Value
	}
}

func clone(data any) any {
	switch data := data.(type) {
	case table:
		return cloneTable(data)
	case []any:
		list := slices.Clone(data)
		for i, item := range list {
			list[i] = clone(item)
		}
		return list
	default:
		return data
	}
}

func cloneTable(t table) table {
	if t == nil {
		return table{}
	}
	copied := maps.Clone(t)
	for key, value := range t {
		switch value.(type) {
		case table, []any:
			copied[key] = clone(value)
		}
	}
	return copied
}

// lookup returns what lies at a path of keys and indices, or nil.
func lookup(data any, path []string) any {
	for _, step := range path {
		list, _ := data.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			data = list[i]
		} else {
			t, _ := data.(table)
			data = t[step]
		}
	}
	return data
}

func tableAt(t table, path ...string) (table, bool) {
	found, ok := lookup(t, path).(table)
	return found, ok
}

// nest returns data below a path of keys.
func nest(path []string, data any) any {
	for _, key := range slices.Backward(path) {
		data = table{key: data}
	}
	return data
}

// override lays over on t, as a later -f file lies on an earlier one.
func override(t, over table) {
	for key, value := range over {
		lower, isTable := t[key].(table)
		if upper, ok := value.(table); ok && isTable {
			override(lower, upper)
		} else {
			t[key] = value
		}
	}
}
