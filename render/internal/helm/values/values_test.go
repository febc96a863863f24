package values

import (
	"encoding/json"
	"io"
	"log"
	"reflect"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"pgregory.net/rapid"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/load"
)

// drawTable draws values from few keys, so that they often meet.
func drawTable(t *rapid.T, keys []string, depth int) table {
	drawn := table{}
	for _, key := range keys {
		switch choice := rapid.IntRange(0, 6).Draw(t, key); {
		case choice <= 1:
		case key == "db" || key == "cache":
			drawn[key] = drawTable(t, []string{"a", "enabled", "global", "cache"}[:2+min(depth, 2)], depth-1)
		case key == "global" || key == "tags" || choice >= 5 && depth > 0 && key != "enabled":
			drawn[key] = drawTable(t, []string{"a", "b"}, min(depth-1, 1))
		default:
			drawn[key] = rapid.SampledFrom([]any{nil, true, false, 1.0, "text", []any{"item"}}).Draw(t, "scalar")
		}
	}
	return drawn
}

func documentOf(t *rapid.T, values table) yamlfile.Document {
	text, _ := json.Marshal(values)
	documents, err := yamlfile.Parse("values.yaml", text, yamlfile.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

// drawCharts returns a line of charts, each the dependency of the one before, in our form and in Helm's.
func drawCharts(t *rapid.T, names ...string) (*Chart, *chart.Chart) {
	defaults := drawTable(t, append([]string{"a", "b", "enabled", "global"}, names[1:min(2, len(names))]...), 2)
	ours := &Chart{Name: names[0], Chart: &load.Chart{Values: []yamlfile.Document{documentOf(t, defaults)}}}
	helms := &chart.Chart{Metadata: &chart.Metadata{Name: names[0], Version: "1.0.0"}, Values: defaults}
	if len(names) > 1 {
		requirement := chart.Dependency{
			Name: names[1], Version: "1.0.0",
			Condition: rapid.SampledFrom([]string{"", names[1] + ".enabled", "b," + names[1] + ".enabled"}).Draw(t, "condition"),
			Tags:      rapid.SampledFrom([][]string{nil, {"a"}, {"a", "b"}}).Draw(t, "tags"),
			ImportValues: rapid.SampledFrom([][]any{nil, {table{"child": "a", "parent": "b"}},
				{table{"child": "a", "parent": "."}}}).Draw(t, "imports"),
		}
		sub, helmSub := drawCharts(t, names[1:]...)
		sub.Requirement, ours.Subcharts = new(requirement), []*Chart{sub}
		helms.Metadata.Dependencies = []*chart.Dependency{&requirement}
		helms.AddDependency(helmSub)
	}
	return ours, helms
}

func TestValuesAreCoalescedAsInHelm(t *testing.T) {
	log.SetOutput(io.Discard)
	rapid.Check(t, func(t *rapid.T) {
		ours, helms := drawCharts(t, "shop", "db", "cache")
		given := drawTable(t, []string{"a", "b", "global", "tags", "db"}, 2)
		stack, err := Coalesce(ours, []Layer{FileLayer(documentOf(t, given))}, Flags{}, false)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := stack.Values()
		if err := chartutil.ProcessDependenciesWithMerge(helms, given); err != nil {
			t.Fatal(err)
		}
		if want, _ := chartutil.CoalesceValues(helms, given); !reflect.DeepEqual(got, table(want)) {
			t.Fatalf("given %v\n got %v\nwant %v", given, got, want)
		}
	})
}
