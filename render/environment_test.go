package render_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/speclint/speclint/render"
)

func addEnvironmentFlags(flags *flag.FlagSet, opts *render.Options) {
	for name, add := range map[string]func(string){
		"env":     func(name string) { opts.Environments = append(opts.Environments, name) },
		"changed": func(file string) { opts.Changed = append(opts.Changed, file) },
		"source": func(mapping string) {
			url, path, _ := strings.Cut(mapping, "=")
			opts.Sources = append(opts.Sources, render.Source{URL: url, Path: path})
		},
		"cluster": func(description string) {
			fields := strings.Split(description, ",")
			cluster := render.Cluster{Name: fields[0], Labels: map[string]string{}}
			for _, field := range fields[1:] {
				switch key, value, _ := strings.Cut(field, "="); key {
				case "match":
					cluster.Match = append(cluster.Match, value)
				case "version":
					cluster.KubeVersion = value
				default:
					cluster.Labels[key] = value
				}
			}
			opts.Clusters = append(opts.Clusters, cluster)
		},
	} {
		flags.Func(name, "", func(value string) error {
			add(value)
			return nil
		})
	}
	flags.BoolVar(&opts.NoEnvironments, "no-environments", false, "")
}

func describeEnvironments(result *render.Result) string {
	var lines []string
	for _, environment := range result.Environments {
		line := environment.Name + ":"
		if environment.Omitted {
			line += " omitted"
		}
		for _, release := range environment.Releases {
			line += " " + strings.TrimPrefix(release.Name, "Application/")
			if !release.Checked {
				line += "?"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func describeAssumptions(result *render.Result) string {
	var lines []string
	for _, unit := range result.Units {
		if unit.Release != "" {
			lines = append(lines, fmt.Sprintf("%s in %s, pinned %t %q", unit.Release, unit.Namespace, unit.Pinned, unit.Assumes))
		}
	}
	return strings.Join(lines, "\n")
}

const echoChart = `
-- chart/Chart.yaml --
@Chart echo
-- chart/templates/a.yaml --
@ConfigMap {{ .Release.Name }}
`

func applicationSet(spec string) string {
	return "-- set.yaml --\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: set}\nspec:\n" + spec + "\n"
}

func TestAGeneratorPastItsLimitFailsOnlyItsOwnRelease(t *testing.T) {
	list := func(key string) string {
		return "{list: {elements: [" + repeated(100, func(i int) string { return fmt.Sprintf("{%s: '%d'},", key, i) }) + "]}}"
	}
	spec := fmt.Sprintf("  generators: [{matrix: {generators: [%s, %s]}}]\n", list("a"), list("b")) +
		"  template: {metadata: {name: 'x-{{a}}-{{b}}'}, spec: {source: {path: chart}}}"
	expect(t, describe(mustRender(t, render.Options{Dir: layout(t, applicationSet(spec)+echoChart)})), `
manifests .: set
chart chart: release-name
manifests set.yaml (ApplicationSet/set in root):
render-failed set.yaml:5:17 ApplicationSet/set: its generators yield more than the limit of 5000 Applications`)
}

func TestATemplateThatNeverEndsFailsOnlyItsOwnRelease(t *testing.T) {
	spec := "  goTemplate: true\n  generators: [{list: {elements: [{a: b}]}}]\n" +
		"  template: {metadata: {name: '{{ range 1000000000 }}{{ end }}'}}"
	opts := render.Options{Dir: layout(t, applicationSet(spec)+echoChart), Limits: render.Limits{Time: time.Second}}
	expect(t, describe(mustRender(t, opts)), `
manifests .: set
chart chart: release-name
manifests set.yaml (ApplicationSet/set in root):
render-failed set.yaml:7:31 ApplicationSet/set: its template fails: the templates do more work than the render time limit…`)
}

func TestReleasesThatAreAlikeShareTheirObjects(t *testing.T) {
	spec := "  generators: [{list: {elements: [{to: east}, {to: west}]}}]\n" +
		"  template: {metadata: {name: 'x-{{to}}'}, spec: {destination: {name: '{{to}}'}, source: {path: chart, helm: {releaseName: x}}}}"
	units := mustRender(t, render.Options{Dir: layout(t, applicationSet(spec)+echoChart)}, "set.yaml").Units
	if len(units) != 3 || units[0].Environment != "east" || units[1].Environment != "west" || units[0].Objects[0] != units[1].Objects[0] {
		t.Errorf("the two releases were not rendered once: %v", units)
	}
}

func TestAValuesFileMayLieInsideAPackagedChart(t *testing.T) {
	root := layout(t, `
-- app.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app}
spec: {source: {repoURL: "https://charts.example", chart: echo, helm: {valueFiles: [values-ha.yaml]}}}
-- pulled/README --
`)
	echo := &chart.Chart{
		Metadata:  &chart.Metadata{APIVersion: "v2", Name: "echo", Version: "1.0.0"},
		Templates: []*chart.File{{Name: "templates/a.yaml", Data: []byte(expand("@ConfigMap {{ .Values.name }}\n"))}},
		Files:     []*chart.File{{Name: "values-ha.yaml", Data: []byte("name: packaged")}},
	}
	if _, err := chartutil.Save(echo, filepath.Join(root, "pulled")); err != nil {
		t.Fatal(err)
	}
	expect(t, describe(mustRender(t, render.Options{Dir: root, ChartDirs: []string{"pulled"}}, "app.yaml")), `
manifests app.yaml: app
chart pulled/echo-1.0.0.tgz (Application/app in root): packaged`)
}

func TestAChartsDefaultsAreIncompleteIfAReleaseAddsToThem(t *testing.T) {
	application := "-- app.yaml --\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: app}\nspec: {source: {path: " +
		"chart}}"
	for files, want := range map[string]bool{echoChart: false, application + echoChart: true} {
		for _, unit := range mustRender(t, render.Options{Dir: layout(t, files)}).Units {
			if unit.Incomplete != (want && unit.Name == "chart") {
				t.Errorf("%s: Incomplete is %t", unit.Name, unit.Incomplete)
			}
		}
	}
}

func FuzzApplicationSet(f *testing.F) {
	const template = `
  template: {metadata: {name: "a-{{name}}"}, spec: {source: {path: chart, helm: {values: "a: {{name}}"}}, destination: {name: x}}}`
	for _, seed := range []string{
		"  generators: [{list: {elements: [{name: b, values: {c: d}}], elementsYaml: '[{name: c}]'}}]" + template,
		"  generators: [{merge: {mergeKeys: [name], generators: [{clusters: {values: {a: '{{name}}'}}}, {list: {elements: [{name: " +
			"b}]}}]}}]" +
			template,
		"  generators: [{matrix: {generators: [{git: {directories: [{path: '*'}]}}, {git: {files: [{path: '{{path}}/Chart.yaml'}]}}]}}]" +
			template,
		"  goTemplate: true\n  generators: [{clusters: {flatList: true}, selector: {matchExpressions: [{key: a, operator: NotIn}]}}]\n" +
			"  template: {metadata: {name: '{{ len .clusters | print | slugify 3 }}'}}\n" +
			"  templatePatch: 'spec: {source: {path: chart, kustomize: {images: [a=b], replicas: [{name: a, count: \"1\"}]}}}'",
	} {
		f.Add(seed)
	}
	root := layout(f, applicationSet("")+echoChart)
	f.Fuzz(func(t *testing.T, spec string) {
		content := strings.TrimPrefix(applicationSet(spec), "-- set.yaml --\n")
		if err := os.WriteFile(filepath.Join(root, "set.yaml"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		result := mustRender(t, render.Options{Dir: root, Limits: render.Limits{Time: time.Second, OutputBytes: 1 << 20}})
		if text := describe(result); strings.Contains(text, "speclint crashed") {
			t.Fatal(text)
		}
	})
}
