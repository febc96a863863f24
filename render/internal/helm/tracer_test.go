package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/manifest"
)

func tracedChart(t testing.TB) files {
	t.Helper()
	archive, err := os.ReadFile("testdata/traced.txtar")
	must(t, err)
	return parseFiles(string(archive))
}

// withPackagedDatabase returns the traced chart with its dependency vendored as a package.
func withPackagedDatabase(t testing.TB) files {
	t.Helper()
	f := tracedChart(t)
	return f.with(files{"shop/charts/db-1.0.0.tgz": packed(t, files{
		"Chart.yaml": f["db/Chart.yaml"], "values.yaml": f["db/values.yaml"], "templates/db.yaml": f["db/templates/db.yaml"],
	})})
}

// fieldOf finds a field written as NAME.PATH, in which pod stands for spec.template.spec.
func fieldOf(t *testing.T, unit *manifest.Unit, name string) (*manifest.Object, manifest.Path) {
	t.Helper()
	path := strings.Split(strings.Replace(name, ".pod", ".spec.template.spec", 1), ".")
	for _, object := range unit.Objects {
		if object.Name == path[0] {
			return object, path[1:]
		}
	}
	t.Fatalf("no object for %s; problems: %v", name, unit.Problems)
	return nil, nil
}

// describeOrigin gives the layer, the line and the text of the span, and the lines that the value passed through.
func describeOrigin(f files, origin manifest.Origin) string {
	line := []rune(strings.Split(yamlfile.Text([]byte(f[origin.File])), "\n")[origin.Line-1])
	text := fmt.Sprintf("%s %s:%d %s", []string{"base", "defaults", "override"}[origin.Layer], origin.File, origin.Line,
		string(line[origin.Column-1:origin.EndColumn-1]))
	for _, via := range origin.Via {
		text += fmt.Sprintf(" < %s:%d", filepath.Base(via.File), via.Line)
	}
	return text
}

func expectOrigins(t *testing.T, f files, r Request, origins map[string]string) {
	t.Helper()
	unit, _ := Render(t.Context(), r)
	for name, want := range origins {
		object, path := fieldOf(t, unit, name)
		if got := describeOrigin(f, object.Locate(path)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestFieldsAreLocated(t *testing.T) {
	const required = "web.pod.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution"
	origins := map[string]string{
		"web.kind":                 "base shop/templates/web.yaml:9 Deployment",
		"web.spec.replicas":        "defaults shop/values.yaml:2 2 < web.yaml:13",
		"web.spec.minReadySeconds": "base shop/templates/web.yaml:14 5",
		"web.spec.strategy":        "base shop/templates/web.yaml:15 strategy",
		"web.spec.strategy.rollingUpdate.maxUnavailable": "base shop/templates/web.yaml:17 0",
		"web.pod.securityContext.runAsUser":              "base shop/templates/_helpers.tpl:12 0 < web.yaml:20",
		"web.pod.nodeSelector":                           "defaults shop/values.yaml:9 nodeSelector < web.yaml:24",
		"web.pod.nodeSelector.disk":                      "defaults shop/values.yaml:10 ssd < web.yaml:24",
		"web.pod.tolerations":                            "defaults shop/values.yaml:11 tolerations < web.yaml:26",
		"web.pod.tolerations.0.operator":                 "defaults shop/values.yaml:12 Exists < web.yaml:26",
		"web.pod.tolerations.1.key":                      `defaults shop/values.yaml:13 "{{ .Release.Name }}" < web.yaml:26`,
		"web.pod.affinity":                               "defaults shop/values.yaml:14 affinity < web.yaml:28",
		required: "defaults shop/values.yaml:16 " +
			"requiredDuringSchedulingIgnoredDuringExecution: < web.yaml:28",
		required + ".0.topologyKey":                         "defaults shop/values.yaml:17 kubernetes.io/hostname < web.yaml:28",
		"web.pod.topologySpreadConstraints.0":               "defaults shop/values.yaml:19 maxSkew: 1 < web.yaml:31",
		"web.pod.topologySpreadConstraints.0.labelSelector": "base shop/templates/web.yaml:32 labelSelector",
		"web.pod.containers.0.image":                        `override prod.yaml:3 "2.0" < web.yaml:36`,
		"web.pod.containers.0.resources":                    "override prod.yaml:4 resources < web.yaml:38",
		"web.pod.containers.0.resources.limits.memory":      "override prod.yaml:6 1Gi < web.yaml:38",
		"web.pod.containers.0.resources.requests.cpu":       "defaults shop/values.yaml:6 100m < web.yaml:38",
		"web.pod.containers.0.ports.1.containerPort":        "defaults shop/values.yaml:21 80 < web.yaml:41",
		"web.pod.containers.1.resources.requests.cpu":       "defaults shop/values.yaml:22 250 < web.yaml:46",

		"web.pod.containers.0.resources.requests.memory": "defaults shop/values.yaml:5 requests < web.yaml:38",
		"web.pod.containers.0.livenessProbe":             "base shop/templates/web.yaml:35 name",
		"web.pod.serviceAccountName":                     "base shop/templates/web.yaml:19 spec",
		"web.status":                                     "base shop/templates/web.yaml:8 apiVersion",

		"worker.spec.replicas":                              "defaults shop/values.yaml:24 4 < _helpers.tpl:18",
		"worker.pod.nodeSelector.disk":                      "defaults shop/values.yaml:10 ssd < _helpers.tpl:18",
		"worker.pod.tolerations.0.key":                      "defaults shop/values.yaml:34 everyone < _helpers.tpl:18",
		"worker.pod.tolerations.1.key":                      "defaults shop/values.yaml:27 batch < _helpers.tpl:18",
		"worker.pod.containers.0.resources.requests.cpu":    "defaults shop/values.yaml:37 1 < _helpers.tpl:18",
		"worker.pod.containers.0.resources.requests.memory": "defaults shop/values.yaml:31 2Gi < _helpers.tpl:18",

		"config.data.port": "defaults db/values.yaml:4 5432 < web.yaml:6",
		"config.data.mode": "base shop/files/config.yaml:2 fixed < web.yaml:6",

		"db.spec.replicas":                           "override prod.yaml:8 3 < db.yaml:6",
		"db.pod.priorityClassName":                   "override prod.yaml:10 high < db.yaml:9",
		"db.pod.nodeSelector.pool":                   "override shop/values.yaml:41 data < db.yaml:10",
		"db.pod.containers.0.resources.requests.cpu": "defaults db/values.yaml:7 2 < db.yaml:14",
	}
	f := tracedChart(t)
	expectOrigins(t, f, f.request(t), origins)
	for name, content := range f {
		f[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	expectOrigins(t, f, f.request(t), origins)
}

func TestPackagedFieldsAreLocatedWhereTheUserCanEdit(t *testing.T) {
	f := withPackagedDatabase(t)
	expectOrigins(t, f, f.request(t), map[string]string{
		"db.spec.replicas":                           "override prod.yaml:8 3 < Chart.yaml:5",
		"db.pod.hostNetwork":                         "base shop/Chart.yaml:5 db",
		"db.pod.containers.0.resources.requests.cpu": "base shop/Chart.yaml:5 db",
	})
}

func TestAFlagsValueIsLocatedInTheTemplate(t *testing.T) {
	f := tracedChart(t)
	r := f.request(t)
	r.Set = []string{"web.replicaCount=9"}
	expectOrigins(t, f, r, map[string]string{"web.spec.replicas": "base shop/templates/web.yaml:13 {{ $web.replicaCount | default 1 }}"})
}

func TestInlineValuesAreLocatedByTheirTracer(t *testing.T) {
	f := tracedChart(t).with(files{"release.yaml": "apiVersion: v1\nkind: Release\nweb: {replicaCount: 7}\n"})
	holders, err := manifest.Parse("release.yaml", []byte(f["release.yaml"]))
	must(t, err)
	r := f.request(t)
	r.Values = append(r.Values, Values{Node: holders[0].Node(), Tracer: holders[0]})
	expectOrigins(t, f, r, map[string]string{"web.spec.replicas": "override release.yaml:3 7 < web.yaml:13"})
}

func TestTracedChartMatchesHelm(t *testing.T) {
	if !compareWithHelm(t, tracedChart(t).request(t)) {
		t.Error("it did not render")
	}
}

func TestChangesAreLocated(t *testing.T) {
	var total tally
	total.experiment(t, tracedChart(t).request(t), t.Errorf)
	if want := 16; total.tried != want {
		t.Errorf("%d changes reached an object, want %d", total.tried, want)
	}
}

func TestEditsGiveTheObjectThatWasAskedFor(t *testing.T) {
	toleration := map[string]string{"key": "new"}
	for _, test := range []struct {
		field    string
		value    any
		packaged bool
		// file is the one to edit, or none if no plain edit will do.
		file string
	}{
		{field: "web.spec.replicas", value: 3, file: "shop/values.yaml"},
		{field: "db.spec.replicas", value: 5, file: "prod.yaml"},
		{field: "web.pod.containers.0.resources.limits.cpu", value: "2", file: "prod.yaml"},
		{field: "web.pod.containers.0.resources.requests.cpu", file: "shop/values.yaml"},
		{field: "web.pod.tolerations.2", value: toleration, file: "shop/values.yaml"},
		{field: "web.pod.topologySpreadConstraints.0.maxSkew", value: 2, file: "shop/values.yaml"},
		{field: "web.pod.topologySpreadConstraints.0.nodeTaintsPolicy", value: "Honor", file: "shop/values.yaml"},
		{field: "worker.pod.topologySpreadConstraints.0", value: map[string]int{"maxSkew": 1}, file: "shop/values.yaml"},
		{field: "web.spec.strategy.rollingUpdate.maxUnavailable", value: 1, file: "shop/templates/web.yaml"},
		{field: "web.spec.strategy.rollingUpdate.maxSurge", value: 0, file: "shop/templates/web.yaml"},
		{field: "web.pod.securityContext.runAsUser", value: 1000, file: "shop/templates/_helpers.tpl"},
		{field: "db.pod.containers.0.resources.requests.cpu", value: 1, packaged: true, file: "prod.yaml"},

		{field: "db.pod.hostNetwork", value: false, packaged: true},
		{field: "web.pod.containers.0.resources.limits.memory"}, // the default would show through
		{field: "web.pod.containers.0.ports.0.containerPort", value: 9000},
		{field: "web.pod.containers.0.image", value: "web:3"},
		{field: "web.pod.containers.1.resources.requests.cpu", value: "1"},
		{field: "web.pod.serviceAccountName", value: "web"},
		{field: "web.spec.replicas"},
	} {
		t.Run(fmt.Sprint(test.field, "=", test.value), func(t *testing.T) {
			f := tracedChart(t)
			if test.packaged {
				f = withPackagedDatabase(t)
			}
			r := f.request(t)
			unit, _ := Render(t.Context(), r)
			object, path := fieldOf(t, unit, test.field)
			edits, ok := object.Edit(path, test.value)
			if ok != (test.file != "") || ok && edits[0].File != test.file {
				t.Fatalf("got %v, want an edit of %q", edits, test.file)
			} else if !ok {
				return
			}
			edited, err := yamlfile.Apply([]byte(f[test.file]), []yamlfile.Edit{{Span: yamlfile.Span(edits[0].Span), Text: edits[0].Text}})
			must(t, err)
			must(t, os.WriteFile(filepath.Join(r.Tree.Root, test.file), edited, 0o644))
			unit, _ = Render(t.Context(), r)
			got, _ := fieldOf(t, unit, test.field)
			if want := object.With(path, test.value); !yamlfile.Equal(got.Node(), want.Node()) {
				t.Errorf("got:\n%s\nwant:\n%s", got.YAML(), want.YAML())
			}
		})
	}
}

// FuzzTracer checks that whatever a template and its values are, each field is located on a line that exists.
func FuzzTracer(f *testing.F) {
	chart := tracedChart(f)
	f.Add(chart["shop/templates/web.yaml"], chart["prod.yaml"])
	f.Add(chart["shop/templates/worker.yaml"], "worker: {tolerations: [{key: \"a\\nb\"}]}")
	f.Add("apiVersion: v1\nkind: List\nitems: {{ toJson .Values.items }}", "items: [{apiVersion: v1, kind: Pod, a: &a [], b: *a}]")
	f.Add("apiVersion: v1\nkind: Pod\na: {{ .Values.a }}\nb: |\n  {{ tpl .Values.b . }}\nc:", "a: \"\\r\\u2028\"\nb: |\n  {{ .Values.x }}")
	f.Add("kind: a\n{{ toYaml .Values.a }}\nkind: {{ $_ := set .Values `a` .Values.a }}[", "a: {kind: b}")
	r := chart.request(f)
	r.Limits = Limits{Output: 1 << 18, Time: 1e9}
	f.Fuzz(func(t *testing.T, template, values string) {
		written := chart.with(files{"shop/templates/web.yaml": template, "prod.yaml": values})
		for _, name := range []string{"shop/templates/web.yaml", "prod.yaml"} {
			must(t, os.WriteFile(filepath.Join(r.Tree.Root, name), []byte(written[name]), 0o644))
		}
		unit, _ := Render(t.Context(), r)
		for _, object := range unit.Objects {
			visitScalars(object.Node(), nil, func(path manifest.Path, _ *yaml.Node) {
				object.Edit(path, 1)
				for _, origin := range []manifest.Origin{object.Locate(path), object.Locate(path[:len(path)-1])} {
					lines := strings.Count(yamlfile.Text([]byte(written[origin.File])), "\n") + 1
					if _, ok := written[origin.File]; !ok || origin.Line < 1 || origin.Line > lines || origin.Column < 1 {
						t.Errorf("%s is at %s", path, at(origin.Span))
					}
				}
			})
		}
	})
}
