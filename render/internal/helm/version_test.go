package helm

import (
	"flag"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/speclint/speclint/render/internal/helm/reference"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

var helm4Program = flag.String("helm4", "", "the path of Helm 4, to compare with")

func withHelm(version int) func(*Request) {
	return func(r *Request) { r.HelmVersion, r.KubeVersion = version, "v1.33.2-gke.100" }
}

func TestHelmVersions(t *testing.T) {
	nullDefault := named("a").with(files{
		"shop/values.yaml": "port: null\n", "shop/values.schema.json": `{"properties": {"port": {"type": "integer"}}}`,
	})
	const refused = "shop/values.yaml:1:7: …port…"
	kubeVersion := named("{{ .Capabilities.KubeVersion.Version }}.{{ .Capabilities.KubeVersion }}.{{ .Capabilities.HelmVersion.Version }}")
	twoDocuments := named("{{ .Values.a }}{{ .Values.b }}").with(files{
		"shop/values.yaml": "a: p\n---\na: q", "prod.yaml": "b: p\n---\nb: q",
	})
	play(t, []scenario{
		{name: "a null default in Helm 3", files: nullDefault, change: withHelm(3), want: "render-failed " + refused},
		{name: "a null default in Helm 4", files: nullDefault, change: withHelm(4), want: "a"},
		{name: "a null default in either", files: nullDefault, want: "a\nneeds-helm-4 " + refused},
		{name: "a null that is given", files: nullDefault.with(files{"shop/values.yaml": "", "prod.yaml": "port: null"}),
			want: "render-failed prod.yaml:1:7: …"},
		{name: "a version in Helm 3", files: kubeVersion, change: withHelm(3), want: "v1.33.2.v1.33.2.v3.22.1"},
		{name: "a version in Helm 4", files: kubeVersion, change: withHelm(4), want: "v1.33.2-gke.100.v1.33.2.v4.2.0"},
		{name: "a suffix is no prerelease to kubeVersion", change: withHelm(4), want: "a",
			files: named("a").with(files{"shop/Chart.yaml": chartFile("shop", "kubeVersion: '>=1.30.0'")})},
		{name: "a new function in Helm 3, though it is not called", files: named("a{{ if false }}{{ mustToToml . }}{{ end }}"),
			change: withHelm(3), want: `render-failed shop/templates/a.yaml:4:…: there is no function "mustToToml"; it came with Helm 4`},
		{name: "a new function in tpl", files: named(`{{ tpl "{{ mustToYaml 1 }}" . }}a`), want: "1a\nneeds-helm-4 …"},
		{name: "a chart that fails in both", files: named("{{ mustToToml 1 | fail }}"), want: `render-failed …there is no function…`},
		{name: ".Chart is a map in Helm 4", files: named("{{ .Chart.Absent | default .Chart.Name }}"), change: withHelm(4), want: "shop"},
		{name: "several documents in Helm 4", files: twoDocuments, change: withHelm(4), want: "qq"},
		{name: "several documents in Helm 3", files: twoDocuments, change: withHelm(3),
			want: "pp\nunused-value shop/values.yaml:3:1: Helm 3 reads only the first…\nunused-value prod.yaml:3:1: …"},
	})
}

func TestARangeOverASubchartsNullDefault(t *testing.T) {
	chart := files{
		"shop/Chart.yaml":                 chartFile("shop", "dependencies: [{name: db}]"),
		"shop/values.yaml":                "db: {env: {a: given}}",
		"shop/charts/db/Chart.yaml":       chartFile("db", ""),
		"shop/charts/db/values.yaml":      "env: {a: null, b: null}",
		"shop/charts/db/templates/a.yaml": configMap("{{ range $key, $_ := .Values.env }}{{ $key }}{{ end }}"),
	}
	request := chart.request(t)
	expectSummary(t, request, "a\nskip shop/charts/db/values.yaml unchecked=false")
	request.HelmVersion = 3
	expectSummary(t, request, "ab")

	guarded := configMap("{{ range $key, $value := .Values.env }}{{ if $value }}{{ $key }}{{ end }}{{ end }}")
	expectSummary(t, chart.with(files{"shop/charts/db/templates/a.yaml": guarded}).request(t), "a")
}

func TestHelm4KeepsTheBlankLinesAtTheEndOfAFile(t *testing.T) {
	for version, want := range map[int]string{3: "text\n", 4: "text\n\n\n"} {
		request := files{"shop/templates/a.yaml": configMap("a") + "data:\n  kept: |+\n    text\n\n"}.request(t)
		request.HelmVersion = version
		unit, _ := Render(t.Context(), request)
		if got := unit.Objects[0].Lookup("data", "kept").Value; got != want {
			t.Errorf("in Helm %d the string is %q, want %q", version, got, want)
		}
	}
}

func TestEveryKindOfSetFlag(t *testing.T) {
	printed := named(`{{ .Values | toJson | quote }}`).with(files{"text.txt": "one,\ntwo"})
	play(t, []scenario{
		{name: "each in its syntax", files: printed, want: `{"a":[1,{"b":null}],"c":{"d":true,"e":"one,\ntwo","f":"x,y=\\z"}}`,
			change: func(r *Request) {
				r.SetJSON = []string{`a=[1,{"b":null}]`, `{"c":{"d":true}}`}
				r.SetFile, r.SetLiteral = []string{"c.e=text.txt"}, []string{`c.f=x,y=\z`}
			}},
		{name: "in Helm's order", files: printed, want: `{"a":"json","b":"set","c":"string","d":"one,\ntwo","e":"literal"}`,
			change: func(r *Request) {
				r.SetJSON, r.Set = []string{`a="json",b="json"`}, []string{"b=set,c=set"}
				r.SetString = []string{"c=string,d=string"}
				r.SetFile, r.SetLiteral = []string{"d=text.txt,e=text.txt"}, []string{"e=literal"}
			}},
	})
}

func TestVerifyFindsWhatDiffers(t *testing.T) {
	for text, want := range map[string]string{
		`{{ randAlpha 8 | lower }}-{{ now | date "2006-01-02" }}`: "",
		`a{{ now | date "2006" }}`:                                "",
		// These are among the documented differences.
		`{{ typeOf .Files }}`: `ConfigMap/template.files: metadata.name is "template.files", and in Helm's it is "engine.files"`,
		`{{ if typeIs "engine.files" .Files }}{{ fail "no" }}{{ end }}a`:                 "speclint renders it, but Helm says: ",
		`{{ if typeIs "engine.files" .Files }}a{{ else }}{{ fail "no" }}{{ end }}`:       "Helm renders it, but speclint says: ",
		"a\n{{ if typeIs \"engine.files\" .Files }}---\n" + configMap("b") + "{{ end }}": "only Helm makes ConfigMap/b",
	} {
		var got []Verification
		request := named(text).request(t)
		request.Verify = func(v Verification) { got = append(got, v) }
		Render(t.Context(), request)
		if len(got) != 1 || got[0].NotCompared != "" || len(got[0].Differences) != min(1, len(want)) ||
			!strings.HasPrefix(strings.Join(got[0].Differences, ""), want) {
			t.Errorf("%s gives %+v, want %q", text, got, want)
		}
	}
}

// compareWithHelm4 fails unless `helm template` of Helm 4 gives the same objects, or fails too. It reports whether both rendered.
func compareWithHelm4(t *testing.T, request Request) bool {
	t.Helper()
	withHelm(4)(&request)
	request.SkipCRDs, request.servedAPIs = true, nil
	args := []string{"template", "release-name", request.abs(request.Chart), "-n", "default", "--kube-version", request.KubeVersion}
	for _, layer := range request.Values {
		args = append(args, "--values", request.abs(layer.File))
	}
	run := func() ([]any, error) {
		command := exec.Command(*helm4Program, args...)
		command.Env = []string{"HOME=" + t.TempDir()}
		output, err := command.Output()
		objects, _ := manifest.Read("output", string(output), manifest.Limits{})
		return inOrderOfName(objects), err
	}
	unit, _ := Render(t.Context(), request)
	helms, err := run()
	if failed := unitlog.Failed(unit.Problems); failed || err != nil {
		if failed != (err != nil) {
			t.Errorf("our problems are %v, and Helm's error is %v", unit.Problems, err)
		}
		return false
	}
	for _, difference := range reference.Compare(inOrderOfName(unit.Objects), helms) {
		t.Error(difference.Sentence)
	}
	return true
}

func inOrderOfName(objects []*manifest.Object) []any {
	return plainObjects(slices.SortedStableFunc(slices.Values(objects), func(a, b *manifest.Object) int {
		return strings.Compare(a.Kind+"/"+a.Name, b.Kind+"/"+b.Name)
	}))
}
