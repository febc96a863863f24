package render_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

func TestStandardInput(t *testing.T) {
	result := mustRender(t, render.Options{Stdin: strings.NewReader(expand("@ConfigMap a\n---\nnot: an object\n"))}, "-", "-")
	expect(t, describe(result), "manifests <stdin>: a\nrender-failed <stdin>:6:1 this document is not a Kubernetes object…")

	// A command that failed before the pipe must not pass for a clean result.
	if _, err := render.Render(t.Context(), []string{"-"}, render.Options{Stdin: strings.NewReader("\n")}); !errors.Is(err,
		render.ErrNothingToLint) {
		t.Errorf("empty input gave %v", err)
	}
}

const overlay = `-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
@ConfigMap web
data: {a: é, quoted: yes}
-- prod/kustomization.yaml --
resources: [../base]
patches: [{path: patch.yaml}]
-- prod/patch.yaml --
%YAML 1.1
--- # the patch
@ConfigMap web
data: {b: é}
`

func TestKustomizationSavedByPowerShell(t *testing.T) {
	root := layout(t, overlay)
	files, _ := filepath.Glob(filepath.Join(root, "*", "*.yaml"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"))) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		if err := os.WriteFile(file, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	web := objectNamed(t, mustRender(t, render.Options{Dir: root}), "web")
	// kustomize reads yes as a string, and quotes it for the cluster.
	expect(t, show(web, manifest.Path{"data"}), `{"a":"é","b":"é","quoted":"yes"}`)
	expect(t, position(web.Locate(manifest.Path{"data", "b"}).Span), "prod/patch.yaml:7:11")
}

func TestBlockAtTheVeryEndGainsNoLineBreak(t *testing.T) {
	root := layout(t, "-- kustomization.yaml --\nresources: [web.yaml]\n")
	if err := os.WriteFile(filepath.Join(root, "web.yaml"), []byte(expand("@ConfigMap web\ndata:\n  a: |\n    x")), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(t, show(objectNamed(t, mustRender(t, render.Options{Dir: root}), "web"), manifest.Path{"data", "a"}), `"x"`)
}

func TestOverlayFindsItsBaseOutsideARepository(t *testing.T) {
	root := layout(t, overlay)
	if err := os.RemoveAll(filepath.Join(root, ".git")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{".", "patch.yaml"} {
		unit := mustRender(t, render.Options{Dir: filepath.Join(root, "prod")}, path).Units[0]
		want := []string{"../base/kustomization.yaml", "../base/web.yaml", "kustomization.yaml", "patch.yaml"}
		if len(unit.Objects) != 1 || !slices.Equal(unit.Files, want) {
			t.Errorf("%s: got %+v", path, unit)
		}
	}
}

func largeDefinition() string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: |
          Two

          paragraphs.
        properties:
` + repeated(500, func(i int) string { return fmt.Sprintf("          field%d: {type: string}\n", i) }) + "    served: true\n"
}

func TestLargeSchemasAreWholeThoughParsedLate(t *testing.T) {
	documents, err := yamlfile.Parse("crd.yaml", []byte(largeDefinition()), yamlfile.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	field := manifest.Path{"spec", "versions", "0", "schema", "openAPIV3Schema", "properties", "field7", "type"}
	root := layout(t, "-- crd.yaml --\n"+largeDefinition()+`-- built/kustomization.yaml --
resources: [../crd.yaml]
-- patched/kustomization.yaml --
resources: [../built]
components: [../component]
-- component/kustomization.yaml --
kind: Component
patches: [{target: {name: widgets.*}, patch: '[{"op": "replace", "path": "/`+strings.Join(field, "/")+`", "value": "integer"}]'}]
`)
	piped := mustRender(t, render.Options{Stdin: strings.NewReader(largeDefinition())}, "-").Units[0].Objects[0]
	built := mustRender(t, render.Options{Dir: root}, "built").Units[0].Objects[0]
	for _, object := range []*manifest.Object{piped, built} {
		if !yamlfile.Equal(object.Node(), documents[0].Root) || object.Locate(field).Line != 23 ||
			object.Locate(manifest.Path{"spec", "group"}).Line != 6 {
			t.Errorf("%s: located at %+v in\n%.600s", object.File, object.Locate(field), object.YAML())
		}
	}
	expect(t, show(mustRender(t, render.Options{Dir: root}, "patched").Units[0].Objects[0], field), `"integer"`)
}

// A custom schema is kustomize's for the whole process, and must not reach the builds that run beside it.
func TestCustomSchemaStaysInItsUnit(t *testing.T) {
	const files = `-- NAME/widget.yaml --
apiVersion: example.com/v1
kind: Widget
metadata: {name: NAME}
parts: [{name: a}]
-- NAME/kustomization.yaml --
resources: [widget.yaml]
patches: [{patch: "{apiVersion: example.com/v1, kind: Widget, metadata: {name: NAME}, parts: [{name: b}]}"}]
`
	root := layout(t, strings.ReplaceAll(files, "NAME", "custom")+`openapi: {path: schema.json}
-- custom/schema.json --
{"definitions": {"Widget": {
  "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
  "properties": {"parts": {"type": "array", "items": {"type": "object"},
    "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}}}}}
`+strings.ReplaceAll(files, "NAME", "after")+strings.ReplaceAll(files, "NAME", "plain"))
	result := mustRender(t, render.Options{Dir: root})
	for name, want := range map[string]string{"custom": `[{"name":"b"},{"name":"a"}]`, "after": `[{"name":"b"}]`,
		"plain": `[{"name":"b"}]`} {
		expect(t, show(objectNamed(t, result, name), manifest.Path{"parts"}), want)
	}
}

func TestAValueForOneChartIsNotUnusedByAnother(t *testing.T) {
	root := layout(t, `-- a/Chart.yaml --
@Chart a
-- a/templates/a.yaml --
@Pod a
spec: {nodeSelector: {{ toJson .Values.nodeSelector }}}
-- b/Chart.yaml --
@Chart b
-- b/templates/b.yaml --
@Pod b
-- values.yaml --
nodeSelector: {disk: ssd}
tolerations: [{key: spot}]
`)
	expect(t, describe(mustRender(t, render.Options{Dir: root, Values: []string{"values.yaml"}})), `
chart a: a
unused-value values.yaml:2:…
chart b: b
unused-value values.yaml:2:…`)
}

func TestOverlayStandsInForFiles(t *testing.T) {
	root := layout(t, overlay+"-- chart/Chart.yaml --\n@Chart a\n-- chart/templates/a.yaml --\n@Pod old\n-- pod.yaml --\n@Pod old\n")
	root, _ = filepath.EvalSymlinks(root)
	edited := map[string][]byte{}
	for file, object := range map[string]string{"base/web.yaml": "@ConfigMap base", "chart/templates/a.yaml": "@Pod template",
		"pod.yaml": "@Pod plain"} {
		edited[filepath.Join(root, file)] = []byte(expand(object))
	}
	expect(t, describe(mustRender(t, render.Options{Dir: root, Overlay: edited}, "base", "chart", "pod.yaml")),
		"kustomization base: base\nchart chart: template\nmanifests pod.yaml: plain")
}

func TestValuesFromAPipeReachEveryChart(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	pipe := fmt.Sprint("/dev/fd/", reader.Fd())
	if _, err := os.Stat(pipe); err != nil {
		t.Skip("this system names no pipes:", err)
	}
	fmt.Fprintln(writer, "name: piped")
	writer.Close()
	const chart = "-- NAME/Chart.yaml --\n@Chart NAME\n-- NAME/templates/a.yaml --\n@Pod {{.Values.name}}\n"
	root := layout(t, strings.ReplaceAll(chart, "NAME", "a")+strings.ReplaceAll(chart, "NAME", "b"))
	expect(t, describe(mustRender(t, render.Options{Dir: root, Values: []string{pipe}})), "chart a: piped\nchart b: piped")
}

func TestFilesNamedFromOneDirectoryAreOneUnit(t *testing.T) {
	root := layout(t, "-- k8s/a.yaml --\n@Pod a\n-- k8s/b.yaml --\n@Pod b\n-- k8s/c.yaml --\n@Pod a\n-- other/d.yaml --\n@Pod d\n")
	expect(t, describe(mustRender(t, render.Options{Dir: root}, "k8s/b.yaml", "other/d.yaml", "k8s/a.yaml", "k8s/b.yaml")),
		"manifests k8s: a b\nmanifests other/d.yaml: d")
	expect(t, describe(mustRender(t, render.Options{Dir: root}, "k8s/a.yaml", "k8s/c.yaml")),
		"manifests k8s/a.yaml: a\nmanifests k8s/c.yaml: a\n"+
			"skipped k8s: its files are checked one by one, and not together, since k8s/a.yaml and k8s/c.yaml both hold Pod/a")
}

func TestProgressCountsEveryUnit(t *testing.T) {
	var calls []string
	progress := func(done, total int) { calls = append(calls, fmt.Sprint(done, "/", total)) }
	mustRender(t, render.Options{Dir: layout(t, overlay), Progress: progress}, "base", "prod")
	expect(t, strings.Join(calls, " "), "1/2 2/2")
}

func FuzzKustomization(f *testing.F) {
	f.Add("patches: [{path: patch.yaml}]", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: b}]}}",
		"spec.containers.1.name")
	f.Add("patches: [{path: patch.yaml, target: {kind: Pod}}]", "- {op: add, path: /spec/containers/-, value: {name: b}}",
		"spec.containers.1")
	f.Add("images: [{name: a, newTag: b}]\nlabels: [{pairs: {a: b}}]\nnamespace: a", "", "spec.containers.0.image")
	f.Add("transformers: [patch.yaml]", "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}, labels: {a: b}}",
		"metadata.labels.a")
	f.Add("replacements: [{path: patch.yaml}]",
		"{source: {kind: Pod}, targets: [{select: {}, fieldPaths: ['spec.containers.[name=a].image']}]}", "spec.containers.0.image")
	f.Fuzz(func(t *testing.T, kustomization, patch, field string) {
		root := layout(t, "-- web.yaml --\n@Pod web\nspec: {containers: [{name: a, image: a}]}\n")
		for name, text := range map[string]string{"kustomization.yaml": "resources: [web.yaml]\n" + kustomization, "patch.yaml": patch} {
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		result, err := render.Render(t.Context(), nil, render.Options{Dir: root})
		if err != nil {
			return
		}
		if got := describe(result); strings.Contains(got, "speclint crashed") {
			t.Fatal(got)
		}
		for _, unit := range result.Units {
			for _, object := range unit.Objects {
				path := strings.Split(field, ".")
				if origin := object.Locate(path); origin.File == "" || origin.Line < 1 {
					t.Errorf("located at %+v", origin)
				}
				object.Edit(path, 1)
				object.Edit(path, nil)
			}
		}
	})
}

func BenchmarkPlainObjects(b *testing.B) {
	root := layout(b, repeated(100, func(file int) string {
		return fmt.Sprintf("-- %d.yaml --\n", file) + repeated(100, func(i int) string {
			return fmt.Sprintf("---\n@Pod web-%d-%d\n  labels:\n    app: web\nspec:\n  containers:\n  - name: app\n    image: "+
				"registry.example/web:1\n"+
				"    resources:\n      requests:\n        cpu: 100m\n        memory: 128Mi\n", file, i)
		})
	}))
	b.ReportAllocs()
	for b.Loop() {
		mustRender(b, render.Options{Dir: root})
	}
}
