package helm

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
)

// nullishValues returns JSON with few keys and many nulls, so that layers often meet. sections are the subcharts' keys.
func nullishValues(random *rand.Rand, depth int, sections ...string) map[string]any {
	values := map[string]any{}
	for _, key := range []string{"a", "b", "global"} {
		switch choice := random.IntN(6); {
		case choice < 2 && depth > 0:
			values[key] = nullishValues(random, depth-1)
		case choice < 5 && key != "global":
			values[key] = []any{nil, nil, random.IntN(9), []any{nil}}[random.IntN(4)]
		}
	}
	if len(sections) > 0 && random.IntN(3) > 0 {
		values[sections[0]] = nullishValues(random, depth, sections[1:]...)
	}
	return values
}

func TestGeneratedValuesAgreeWithHelm4(t *testing.T) {
	if *helm4Program == "" {
		t.Skip("needs -helm4")
	}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(sections ...string) string {
		text, _ := json.Marshal(nullishValues(random, 2, sections...))
		return string(text)
	}
	const objects = "data:\n  values: {{ toJson .Values | quote }}\n  chart: {{ mustToYaml .Chart | quote }}\n" +
		"  kube: {{ with .Capabilities.KubeVersion }}{{ . }} {{ .Version }} {{ .GitVersion }} {{ .Minor }}{{ end }}\n" +
		"  more: {{ print (typeOf .Values) .Chart.Absent (mustToToml (dict `a` 1)) | quote }}\n  kept: |+\n    text\n\n\n"
	const charts = 200
	rendered := 0
	for i := range charts {
		listed := []string{"", "dependencies: [{name: db, version: 1.0.0}]\nkeywords: [a]\nmaintainers: [{name: b}]\n"}[i%2]
		chart := files{
			"shop/Chart.yaml": chartFile("shop", listed), "shop/values.yaml": draw("db", "cache"), "prod.yaml": draw("db", "cache"),
			"shop/charts/db/Chart.yaml": chartFile("db", ""), "shop/charts/db/values.yaml": draw("cache"),
			"shop/charts/db/charts/cache/Chart.yaml": chartFile("cache", ""), "shop/charts/db/charts/cache/values.yaml": draw(),
			"shop/templates/a.yaml": configMap("a") + objects + "---\n" + configMap("b") + objects,
			"shop/templates/c.yaml": configMap("c"),
		}
		if compareWithHelm4(t, chart.request(t)) {
			rendered++
		}
		if t.Failed() {
			t.Fatal(chart)
		}
	}
	if rendered < charts/2 {
		t.Errorf("only %d of %d charts render", rendered, charts)
	}
	t.Logf("both rendered %d of %d charts", rendered, charts)
}
