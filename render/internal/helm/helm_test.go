package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/speclint/speclint/render/internal/tree"
	"github.com/speclint/speclint/render/manifest"
)

// files are the content of a repository, by path.
type files map[string]string

func parseFiles(archive string) files {
	f := files{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		f[file.Name] = string(file.Data)
	}
	return f
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func chartFile(name, rest string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + rest
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

// packed returns files as a packaged chart.
func packed(t testing.TB, f files) string {
	t.Helper()
	var data bytes.Buffer
	zipper := gzip.NewWriter(&data)
	archive := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		must(t, archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(f[name])), Mode: 0o644}))
		_, err := archive.Write([]byte(f[name]))
		must(t, err)
	}
	must(t, archive.Close())
	must(t, zipper.Close())
	return data.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// request writes a repository, and asks for its chart shop with the values in prod.yaml, if it has that file. Charts
// are pulled into pulled.
func (f files) request(t testing.TB) Request {
	t.Helper()
	root := filepath.Join(t.TempDir(), "repo")
	var charts []string
	for name, content := range (files{"shop/Chart.yaml": chartFile("shop", "")}).with(f) {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, []byte(content), 0o644))
		if path.Base(name) == "Chart.yaml" && strings.Count(name, "/") == 1 {
			charts = append(charts, filepath.Dir(file))
		}
	}
	repository := &tree.Tree{Dir: root, Root: root}
	r := Request{
		Chart: "shop", Tree: repository,
		Index: NewIndex(repository, []string{filepath.Join(root, "pulled")}, func() []string { return charts }),
	}
	if _, ok := f["prod.yaml"]; ok {
		r.Values = []Values{{File: "prod.yaml"}}
	}
	return r
}

func at(span manifest.Span) string {
	return fmt.Sprintf("%s:%d:%d", span.File, span.Line, span.Column)
}

// summary renders, and lists the objects' names, then the problems, then the skips.
func summary(t *testing.T, r Request) string {
	t.Helper()
	unit, skips := Render(t.Context(), r)
	if unit == nil {
		unit = &manifest.Unit{}
	}
	var lines []string
	for _, object := range unit.Objects {
		lines = append(lines, object.Name)
	}
	for _, problem := range unit.Problems {
		line := fmt.Sprintf("%s %s: %s", problem.Rule, at(problem.At), problem.Message)
		for _, via := range problem.Via {
			line += " < " + at(via)
		}
		lines = append(lines, line)
	}
	for _, skip := range skips {
		lines = append(lines, fmt.Sprintf("skip %s unchecked=%t", skip.Path, skip.Unchecked))
	}
	return strings.Join(lines, "\n")
}

// A scenario is a repository and the summary that it gives. In want, … stands for any text.
type scenario struct {
	name   string
	files  files
	change func(*Request)
	want   string
}

func play(t *testing.T, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := s.files.request(t)
			if s.change != nil {
				s.change(&r)
			}
			expectSummary(t, r, s.want)
			compareWithHelm(t, r)
		})
	}
}

func expectSummary(t *testing.T, r Request, want string) {
	t.Helper()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$"
	if got := summary(t, r); !regexp.MustCompile(pattern).MatchString(got) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// named returns a chart of one ConfigMap, whose name is a template.
func named(name string) files { return files{"shop/templates/a.yaml": configMap(name)} }

func TestWhatTemplatesSee(t *testing.T) {
	const version = `{{ .Capabilities.KubeVersion }}`
	const apis = `x{{ range list "policy/v1/PodDisruptionBudget" "policy/v1beta1" "example.com/v1" }}-{{ ` +
		`$.Capabilities.APIVersions.Has . }}{{ end }}`
	play(t, []scenario{
		{name: "the default release", files: named("{{ .Release.Name }}.{{ .Release.Namespace }}"), want: "release-name.default"},
		{name: "a current version", files: named(version), want: "v1.34.0"},
		{name: "a provider's version", files: named(version), change: func(r *Request) { r.KubeVersion = "v1.30.2-eks-1" },
			want: "v1.30.2"},
		{name: "the nearest version that the chart takes",
			files: named(version).with(files{"shop/Chart.yaml": chartFile("shop", "kubeVersion: <1.25\n")}), want: "v1.24.0"},
		{
			name: "a stated version that it does not take", files: files{"shop/Chart.yaml": chartFile("shop", "kubeVersion: <1.25\n")},
			change: func(r *Request) { r.KubeVersion = "1.30" },
			want:   "render-failed shop/Chart.yaml:4:14: the chart needs Kubernetes <1.25, and the cluster has v1.30.0",
		},
		{name: "the APIs of today", files: named(apis), want: "x-true-false-false"},
		{
			name: "the APIs of an old cluster, and added ones", files: named(apis),
			change: func(r *Request) { r.KubeVersion, r.APIVersions = "1.20", []string{"example.com/v1/Thing"} }, want: "x-false-true-true",
		},
		{
			name: "flags over files over defaults",
			files: named("{{ .Values.a }}-{{ .Values.b }}-{{ kindOf .Values.c }}-{{ kindOf .Values.d }}").with(files{
				"shop/values.yaml": "a: own\nb: own", "prod.yaml": "b: file\nc: file",
			}),
			change: func(r *Request) { r.Set, r.SetString = []string{"c=1"}, []string{"d=1"} }, want: "own-file-int64-string",
		},
		{
			name: "values as Windows saves them",
			files: named("{{ .Values.a }}-{{ .Values.b }}").with(files{"shop/values.yaml": "\ufeffa: yes\r\n",
				"prod.yaml": "\xff\xfeb\x00:\x00 \x000\x001\x000\x00\r\x00\n\x00"}), want: "true-8",
		},
		{name: "values in several documents",
			files: named("{{ .Values.a }}{{ .Values.b }}").with(files{"prod.yaml": "---\na: p\nb: p\n--- # next\nb: q\n---\n"}),
			want:  "pq\nunused-value prod.yaml:5:1: Helm 3 reads only the first document…"},
		{name: "values that are only comments", files: named("a").with(files{"shop/values.yaml": "# none\n", "prod.yaml": ""}), want: "a"},
		{name: "a chart for Helm 4",
			files: named("{{ mustToYaml .Chart.AppVersion }}").with(files{"shop/Chart.yaml": "apiVersion: v3\nname: shop\nversion: " +
				"1\nappVersion: 2.5\n"}), want: "2.5\nneeds-helm-4 …"},
	})
}

func TestWhatBecomesAnObject(t *testing.T) {
	definition := files{
		"shop/crds/thing.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: '{{ things }}'}\n",
	}
	play(t, []scenario{
		{name: "hooks and tests, but not notes or helpers", want: "hook", files: files{
			"shop/templates/tests/a.yaml": configMap("hook") + "  annotations: {helm.sh/hook: test}\n",
			"shop/templates/NOTES.txt":    "Enjoy: {", "shop/templates/_b.tpl": configMap("helper"), "shop/templates/.c.yaml.swp": "{{",
		}},
		{name: "markers that only Helm takes", files: files{"shop/templates/a.yaml": "---\n{{- /**/ -}}\n" + configMap("a") + "---\n  " +
			configMap("b") + "---\n# none\n"}, want: "a\nb"},
		{name: "what .helmignore lists is left out", want: "a", files: named("a{{ .Files.Get `x.txt` }}").with(files{
			"shop/.helmignore": "*.txt\r\nold/\r\n", "shop/x.txt": "x", "shop/templates/old/b.yaml": "{{",
		})},
		{name: "crds are not templates", files: definition, want: "{{ things }}"},
		{name: "crds can be left out", files: definition, change: func(r *Request) { r.SkipCRDs = true }, want: ""},
		{
			name: "a library cannot be installed", files: files{"shop/Chart.yaml": chartFile("shop", "type: library\n")},
			change: func(r *Request) { r.At = wholeFile("app.yaml") },
			want:   "render-failed app.yaml:1:1: shop is a library chart, which Helm does not install",
		},
		{name: "a library has none", files: named("a").with(files{"shop/Chart.yaml": chartFile("shop", "type: library\n")}),
			want: "skip shop unchecked=false"},
		{
			name: "a packaged chart", files: files{
				"shop.tgz": packed(t, files{"Chart.yaml": chartFile("shop", ""), "templates/a.yaml": configMap("a")}),
			},
			change: func(r *Request) { r.Chart = "shop.tgz" }, want: "a",
		},
	})
}

func TestDependencies(t *testing.T) {
	needs := func(entries ...string) files {
		return files{"shop/Chart.yaml": chartFile("shop", "dependencies:\n- {"+strings.Join(entries, "}\n- {")+"}\n")}
	}
	const remote = "name: db, version: ^1, repository: 'https://charts.example'"
	db := func(from string) files {
		return files{"Chart.yaml": chartFile("db", ""), "templates/a.yaml": configMap("{{ .Chart.Name }}-" + from)}
	}
	in := func(dir string, f files) files {
		moved := files{}
		for name, content := range f {
			moved[dir+"/"+name] = content
		}
		return moved
	}
	built := needs("name: db, repository: 'file://../db'").with(files{"shop/charts/db-1.0.0.tgz": packed(t, db("package"))})
	const leftOut = `missing-dependency shop/Chart.yaml:5:10: dependency "db" is not vendored, so it was left out`
	const unchecked = "\nskip shop/Chart.yaml unchecked=true"
	play(t, []scenario{
		{name: "a vendored one comes first",
			files: needs(remote).with(in("shop/charts/db", db("vendored"))).with(in("db", db("repository"))), want: "db-vendored"},
		{name: "a vendored one need not be listed", files: files{"shop/charts/db-1.0.0.tgz": packed(t, db("package"))}, want: "db-package"},
		{name: "file://", files: needs("name: db, repository: 'file://../lib/db'").with(in("lib/db", db("path"))), want: "db-path"},
		{name: "a package that is what its file:// source gives", files: built.with(in("db", db("package"))), want: "db-package"},
		{
			name: "a package that is older than its source", files: built.with(in("db", db("path"))),
			want: "db-package\nmissing-dependency …is linted from shop/charts/db-1.0.0.tgz, as Helm would install it, but db has " +
				"changed since…" + unchecked,
		},
		{name: "a package that git ignores gives way to its source",
			files: built.with(in("db", db("path"))).with(files{".gitignore": "*.tgz"}), want: "db-path"},
		{name: "so does one in a directory that git ignores",
			files: built.with(in("db", db("path"))).with(files{"shop/.gitignore": "charts/"}), want: "db-path"},
		{
			name:  "file:// of another version",
			files: needs("name: db, version: 2.0.0, repository: 'file://../db'").with(in("db", db("path"))),
			want:  "db-path\nmissing-dependency …asks for version 2.0.0, but db is 1.0.0, so `helm dependency build` fails",
		},
		{
			name: "a file:// path that is wrong", files: needs("name: db, repository: 'file://../dbb'").with(in("db", db("path"))),
			want: "db-path\nmissing-dependency …is not a chart of the repository at file://../dbb, so db was used in its place; " +
				"correct the path",
		},
		{name: "a pulled one before the repository's", files: needs(remote).with(files{"pulled/db-1.0.0.tgz": packed(t,
			db("pulled"))}).with(in("db", db("repository"))), want: "db-pulled"},
		{name: "the repository's", files: needs(remote).with(in("database", db("repository"))), want: "db-repository"},
		{
			name: "the repository's, of another version", files: needs("name: db, version: 2.0.0").with(in("db", db("repository"))),
			want: "db-repository\n" +
				`missing-dependency shop/Chart.yaml:5:10: dependency "db" asks for version 2.0.0, but db, which was used in its ` +
				`place, is 1.0.0`,
		},
		{
			name:  "another version that does not render is left out",
			files: needs("name: db, version: 2.0.0").with(named("a")).with(in("db", db("{{ fail `old` }}"))),
			want: "a\nmissing-dependency …is at hand only in version 1.0.0, with which the chart does not render, so it was left " +
				"out…\nskip shop/Chart.yaml unchecked=true",
		},
		{
			name:  "another version does not excuse the chart's own fault",
			files: needs("name: db, version: 2.0.0").with(named("{{ fail `own` }}")).with(in("db", db("old"))),
			want:  "missing-dependency …which was used in its place…\nrender-failed shop/templates/a.yaml:4:12: …says: own…",
		},
		{name: "a wrapper of the same name is not it", files: needs(remote).with(files{"db/Chart.yaml": chartFile("db",
			"dependencies: [{name: db}]")}), want: leftOut + "…" + unchecked},
		{
			name:  "an absent one is noted once",
			files: needs(remote+", alias: a", remote+", alias: b").with(named("a{{ .Values.b.size }}")),
			want:  leftOut + ", with the templates that need it (templates/a.yaml); run `speclint pull`" + unchecked,
		},
		{name: "an absent one that is off is not",
			files: needs(remote + ", alias: a, condition: a.enabled").with(files{"prod.yaml": "a: {enabled: false}"}), want: ""},
		{
			name: "templates that need an absent one go with it",
			files: needs(remote + ", condition: db.enabled").with(named("a")).with(files{
				"shop/templates/b.yaml": configMap(`{{ include "db.name" . }}`),
				"shop/templates/c.yaml": configMap("{{ .Values.db.service.port }}"),
			}),
			want: "a\n" + leftOut + ", with the templates that need it (templates/b.yaml, templates/c.yaml); …" + unchecked,
		},
		{
			name:  "its templates need not bear its name",
			files: needs(remote).with(named(`{{ include "postgres.name" . }}`)).with(files{"shop/values.yaml": "db: {}"}),
			want:  leftOut + ", with the templates that need it (templates/a.yaml); …\nskip shop/Chart.yaml unchecked=true",
		},
		{
			name: "an absent library", files: needs(remote).with(named(`{{ include "db.name" . }}`)),
			want: leftOut + "…\n" + `render-failed shop/templates/a.yaml:4:12: template "db.name" is not defined, and the ` +
				`library chart "db" is not at hand; run ` +
				"`speclint pull` < shop/Chart.yaml:5:10" + unchecked,
		},
		{
			name: "aliases, conditions and tags",
			files: needs(remote+", alias: a, tags: [x]", remote+", alias: b, tags: [x], condition: b.use",
				remote+", alias: c").with(in("db", db("x"))).with(files{"prod.yaml": "tags: {x: false}\nb: {use: true}"}),
			want: "b-x\nc-x",
		},
		{
			name:  "requirements.yaml",
			files: files{"shop/Chart.yaml": "name: shop\nversion: 1.0.0\n", "shop/requirements.yaml": "dependencies:\n- name: db\n"},
			want:  "missing-dependency shop/requirements.yaml:2:9: …\nskip shop/requirements.yaml unchecked=true",
		},
		{
			name: "a cycle", files: needs("name: db, repository: 'file://../db'").with(files{
				"db/Chart.yaml": chartFile("db", "dependencies: [{name: shop, repository: 'file://../shop'}]"),
			}),
			want: `render-failed db/Chart.yaml:4:23: dependency "shop" leads back to a chart that depends on it`,
		},
	})
}

func TestFailuresSayWhereAndWhatToDo(t *testing.T) {
	const failed = "render-failed shop/templates/a.yaml:"
	play(t, []scenario{
		{name: "a nil pointer", files: named("{{ .Values.image.tag }}"),
			want: failed + "4:12: cannot read .Values.image.tag because image is not set; set it in values.yaml or with -f"},
		{
			name: "a nil pointer in a helper", files: named(`{{ include "tag" .Values.web }}`).with(files{
				"shop/templates/_h.tpl": `{{ define "tag" }}{{ .image.tag }}{{ end }}`, "shop/values.yaml": "web: {}",
			}),
			want: "render-failed shop/templates/_h.tpl:1:22: cannot read .image.tag because web.image is not set; … < " +
				"shop/values.yaml:1:1 < shop/templates/a.yaml:4:9",
		},
		{
			name: "a scalar for a map", files: named("{{ .Values.image.tag }}").with(files{"prod.yaml": "image: web"}),
			want: failed + "4:12: cannot read .Values.image.tag because image is a string, not a map < prod.yaml:1:1",
		},
		{
			name: "required", files: named(`{{ required "Give a host." .Values.host }}`).with(files{"shop/values.yaml": "host: ''"}),
			want: failed + "4:12: the chart requires host, and says: Give a host; set it in values.yaml or with -f < shop/values.yaml:1:1",
		},
		{name: "fail", files: named(`{{ fail "Pick\n  one" }}`),
			want: failed + "4:12: the chart refuses these values, and says: Pick one; change them in values.yaml or with -f"},
		{name: "a missing argument", files: named("{{ .Values.a | upper }}"),
			want: failed + "4:24: upper needs a string, but is given nothing, because a is not set; set it in values.yaml or with -f"},
		{name: "a misspelt function", files: named("{{ qoute 1 }}"),
			want: failed + `4:12: there is no function "qoute"; did you mean quote?`},
		{name: "a misspelt template", files: named(`{{ define "shop.name" }}{{ end }}{{ template "shop.nmae" }}`),
			want: failed + `4:…did you mean "shop.name"?`},
		{name: "an unclosed action", files: named("{{ .Values.a\n\n"), want: failed + "4:9: unclosed action"},
		{name: "an error within tpl", files: named("{{ tpl .Values.a . }}").with(files{"prod.yaml": "a: '{{ if }}'"}),
			want: failed + "4:12: tpl cannot parse its text: missing value for if (the value of a) < prod.yaml:1:1"},
		{name: "broken YAML", files: files{"shop/templates/a.yaml": "{{/*\n\n*/ -}}\n" + configMap("a") + "   labels: {}\n"},
			want: failed + `8:…; the template printed "labels: {}"`},
		{name: "YAML that a value breaks", files: named("{{ .Values.a }}").with(files{"prod.yaml": "a: 'b: c'"}),
			want: failed + `4:…; the template printed "name: b: c"…`},
		{name: "broken values", files: files{"prod.yaml": "a: 1\n b: 2\n"}, want: "render-failed prod.yaml:2:…"},
		{name: "values that are a list", files: files{"prod.yaml": "- a\n"},
			want: "render-failed prod.yaml:1:1: values must be a map of keys to values"},
		{name: "values that are not there", change: func(r *Request) { r.Values = []Values{{File: "x.yaml"}} },
			want: "render-failed x.yaml:…cannot read this file…"},
		{name: "a bad --set", change: func(r *Request) { r.Set = []string{"a"} },
			want: `render-failed shop/Chart.yaml:2:7: --set a: key "a" has no value`},
		{name: "a bad version", files: files{"shop/Chart.yaml": "name: shop\nversion: new\n"},
			want: `render-failed shop/Chart.yaml:2:10: Helm does not accept this chart: version "new" is invalid`},
		{
			name: "within a package", files: files{
				"shop/charts/db.tgz": packed(t, files{"Chart.yaml": chartFile("db", ""), "templates/a.yaml": "\n{{ .Values.a.b }}"}),
			},
			want: "render-failed shop/Chart.yaml:2:7: cannot read .Values.a.b because db.a is not set; … (in " +
				"shop/charts/db.tgz/templates/a.yaml:2)",
		},
		{
			name: "a key that values and template both set", files: named("a\n  labels:\n    app: a\n    {{- toYaml .Values.labels | " +
				"nindent 4 }}").with(files{"prod.yaml": "labels:\n  app: b\n"}),
			want: "a\n" + `duplicate-key prod.yaml:2:8: the key "app" is set twice… < shop/templates/a.yaml:6:5 < ` +
				`shop/templates/a.yaml:7:5`,
		},
		{name: "a key twice in values", files: files{"prod.yaml": "a: 1\na: 2\n"},
			want: `duplicate-key prod.yaml:2:1: the key "a" is set twice… < prod.yaml:1:1`},
	})
}

func TestValuesSchemas(t *testing.T) {
	schema := func(text, values string) files {
		return named("a").with(files{"shop/values.schema.json": text, "prod.yaml": values})
	}
	const strict = `{"additionalProperties": false, "properties": {"count": {"type": "integer"}}}`
	var forks strings.Builder
	for i := range 40 {
		fmt.Fprintf(&forks, `"%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]},`, i, i+1)
	}
	play(t, []scenario{
		{name: "met", files: schema(strict, "count: 1"), want: "a"},
		{name: "not met", files: schema(strict, "count: many\nsize: 1"), want: "render-failed prod.yaml:1:8: count does not meet the " +
			"chart's schema: got string, want integer < shop/values.schema.json:1:1\n" +
			"render-failed prod.yaml:2:7: size is not a key that the chart's schema allows < shop/values.schema.json:1:1"},
		{
			name: "other files are not read",
			files: schema(`{"properties": {"a": {"$ref": "other.json#/x"}, "b": {"$ref": "file:///other.json"}}}`,
				"a: 1\nb: 1").with(files{"shop/other.json": `{"x": false}`}),
			want: "a\nskip shop/values.schema.json unchecked=false",
		},
		{name: "a schema that it embeds is",
			files: schema(`{"properties": {"a": {"$ref": "urn:a"}}, "$defs": {"a": {"$id": "urn:a", "type": "string"}}}`, "a: 1"),
			want:  "render-failed prod.yaml:1:4: …want string…"},
		{name: "not JSON", files: schema("{\n  \"a\": 1,\n}", ""),
			want: "render-failed shop/values.schema.json:3:1: the schema is not JSON…"},
		{name: "checks without end", files: schema(`{"$ref": "#/$defs/0", "$defs": {`+forks.String()+`"40": {}}}`, ""),
			want: "render-failed shop/values.schema.json:…limit of … checks"},
	})
}

func TestSchemaIsNotFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }))
	defer server.Close()
	for _, keyword := range []string{"$ref", "$schema", "$dynamicRef"} {
		summary(t, files{"shop/values.schema.json": fmt.Sprintf(`{%q: %q}`, keyword, server.URL)}.request(t))
	}
}

func TestUnusedValues(t *testing.T) {
	shop := parseFiles(`
-- shop/values.yaml --
web: {replicaCount: 1, tolerations: []}
worker: {enabled: false, tolerations: []}
pod: {}
-- shop/templates/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  web: {{ list .Values.web.replicaCount .Values.web.tolerations .Values.pod (index .Values.web "priorityClassName"
    | default "low") | toJson | quote }}
  {{- if .Values.worker.enabled }}
  worker: {{ .Values.worker.tolerations | toJson | quote }}
  {{- end }}
`)
	given := func(values string) files { return shop.with(files{"prod.yaml": values}) }
	const unread = ` changes nothing: chart "shop" does not read it`
	withLogs := func(block string) files {
		return given("logs: {levl: debug}").with(files{
			"shop/values.yaml":         "web: {}\nworker: {}\nlogs: {level: info}",
			"shop/templates/NOTES.txt": "{{ " + block + " }}{{ end }}",
		})
	}
	const misspeltLevel = "a\nunused-value prod.yaml:1:8: logs.levl" + unread + "; did you mean logs.level?"
	play(t, []scenario{
		{name: "misspelt", files: given("web:\n  toleratoins: [{key: a}]"),
			want: "a\nunused-value prod.yaml:2:3: web.toleratoins" + unread + "; did you mean web.tolerations?"},
		{name: "misplaced", files: given("tolerations: [{key: a}]"),
			want: "a\nunused-value prod.yaml:1:1: tolerations" + unread + "; did you mean web.tolerations?"},
		{name: "another chart's word", files: given("web: {replicas: 3}"),
			want: "a\nunused-value prod.yaml:1:7: web.replicas" + unread + "; did you mean web.replicaCount?"},
		{
			name: "known only to a subchart, under another section",
			files: given("nodeSelector: {a: b}\nredisCache: {nodeSelector: {a: b}}").with(files{
				"shop/charts/cache/Chart.yaml":          chartFile("the-redis-cache", ""),
				"shop/charts/cache/templates/NOTES.txt": "{{ .Values.nodeSelector }}",
				"shop/templates/NOTES.txt":              "{{ .Values.server.nodeSelector }}",
				"shop/values.yaml":                      "server: {}\nweb: {}\nworker: {}",
			}),
			want: "a\nunused-value prod.yaml:1:1: nodeSelector changes nothing…\nunused-value prod.yaml:2:14: …did you mean " +
				"the-redis-cache.nodeSelector?",
		},
		{
			name: "a global that an absent dependency may read, and one that is misspelt",
			files: given("global: {tolerations: [{key: a}], toleratoins: [{key: a}]}").with(files{
				"shop/Chart.yaml": chartFile("shop", "dependencies: [{name: db}]"),
			}),
			want: "a\nunused-value prod.yaml:1:35: global.toleratoins …\nmissing-dependency …\nskip …",
		},
		{name: "not offered at all", files: given("nodeSelector: {a: b}"), want: "a\nunused-value prod.yaml:1:1: nodeSelector" + unread},
		{name: "used", files: given("web: {tolerations: [{key: a}], replicaCount: 1}"), want: "a"},
		{name: "passed through", files: given("pod: {nodeSelector: {a: b}}"), want: "a"},
		{name: "the same as the template's default", files: given("web: {priorityClassName: low}"), want: "a"},
		{name: "of a component that is off", files: given("worker: {tolerations: [{key: a}], nodeSelectr: {a: b}}"), want: "a"},
		{name: "a misspelt switch", files: given("worker: {enable: true}"),
			want: "a\nunused-value prod.yaml:1:10: worker.enable" + unread + "; did you mean worker.enabled?"},
		{name: "misspelt below a key that is only tested", files: withLogs("if .Values.logs }}{{ .Values.logs.level"), want: misspeltLevel},
		{name: "misspelt in a with", files: withLogs("with .Values.logs }}{{ if .level }}{{ .level }}{{ end"), want: misspeltLevel},
		{name: "in a with that may print it", want: "a",
			files: withLogs("with .Values.logs }}{{ if .level }}{{ .level }}{{ else }}{{ toYaml . }}{{ end")},
		{name: "empty", files: given("tolerations: []"), want: "a"},
		{name: "not about scheduling", files: given("colour: red"), want: "a"},
		{name: "of an absent dependency", files: given("db: {replicas: 3}").with(files{"shop/Chart.yaml": chartFile("shop",
			"dependencies: [{name: db}]")}), want: "a\nmissing-dependency …\nskip …"},
	})
}

func TestUntrustedCharts(t *testing.T) {
	small := func(r *Request) { r.Limits.Unpacked = 1 << 20 }
	const tooLarge = "render-failed …larger than the limit of 1 MiB for a chart…"
	nested, aliases := packed(t, files{"Chart.yaml": chartFile("db", "")}), files{}
	for i := range 22 {
		nested = packed(t, files{"Chart.yaml": chartFile("db", ""), "charts/db.tgz": nested})
		entry := fmt.Sprintf("name: c%d, repository: 'file://../c%[1]d'", i+1)
		aliases[fmt.Sprintf("c%d/Chart.yaml", i)] = chartFile(fmt.Sprint("c", i),
			"dependencies: [{alias: a, "+entry+"}, {alias: b, "+entry+"}]")
	}
	play(t, []scenario{
		{name: "an archive bomb", files: files{"shop/charts/db.tgz": packed(t, files{"zeros": strings.Repeat("0", 2<<20)})}, change: small,
			want: tooLarge},
		{name: "packages in packages", files: files{"shop/charts/db.tgz": nested},
			want: "render-failed …nest more than the limit of 20 deep"},
		{name: "an archive that climbs", files: files{"shop/charts/db.tgz": packed(t, files{"../../x": ""})},
			want: "render-failed shop/charts/db.tgz:…lies outside its chart"},
		{name: "no archive", files: files{"shop/charts/db.tgz": "version https://git-lfs"},
			want: "render-failed shop/charts/db.tgz:…not a packaged chart…"},
		{name: "aliases of aliases", files: aliases, change: func(r *Request) { r.Chart, r.Limits.Unpacked = "c0", 1<<20 }, want: tooLarge},
		{name: "an alias bomb in values", files: files{"shop/values.yaml": "a: &a [1,1,1,1]\nb: &b [*a,*a,*a,*a]\nc: [*b,*b,*b,*b]"},
			change: func(r *Request) { r.Tree.Limits.DocumentNodes = 50 }, want: "render-failed shop/values.yaml:3:…limit of 50 nodes"},
		{name: "a loop without end", files: named("{{ range 9000000000000 }}a{{ end }}"),
			change: func(r *Request) { r.Limits.Output = 1 << 10 },
			want:   "render-failed shop/templates/a.yaml:4:…render output limit of 1 KiB"},
		{
			name: "a little text that is many objects", files: files{
				"shop/templates/a.yaml": "{{ range 2000 }}\n---\n{apiVersion: v1, kind: A}{{ end }}",
			},
			change: func(r *Request) { r.Limits.Output = 1 << 20 },
			want:   "render-failed shop/templates/a.yaml:1:1: …more objects than fit in the render output limit of 1 MiB",
		},
		{name: "the environment", files: named(`{{ env "HOME" }}`),
			want: "render-failed shop/templates/a.yaml:4:12: …Helm gives templates no environment"},
		{name: "DNS and the cluster", files: named(`a{{ getHostByName "localhost" }}{{ len (lookup "v1" "Secret" "" "") }}`), want: "a0"},
		{
			name: "file:// outside the repository",
			files: files{
				"shop/Chart.yaml":  chartFile("shop", "dependencies: [{name: db, repository: 'file://../../db'}]"),
				"../db/Chart.yaml": chartFile("db", ""), "../db/templates/a.yaml": configMap("a"),
			},
			want: "missing-dependency …is not a chart of the repository at file://../../db…\nskip …",
		},
	})
}

func TestLinks(t *testing.T) {
	const refused = "render-failed shop/link:0:0: this link does not lead to a file of the repository…"
	for target, want := range map[string]string{
		"../shared.txt": "ashared", "../../secret.txt": refused, "../.git/config": refused, "nowhere": refused,
		".": "render-failed shop/link:0:0: this link leads back to a directory that holds it",
	} {
		t.Run(target, func(t *testing.T) {
			r := named(`a{{ .Files.Get "link" }}`).with(files{"shared.txt": "shared", "../secret.txt": "secret",
				".git/config": "token"}).request(t)
			if err := os.Symlink(target, filepath.Join(r.Tree.Root, "shop", "link")); err != nil {
				t.Skip(err)
			}
			expectSummary(t, r, want)
		})
	}
}

func TestUnitListsItsFiles(t *testing.T) {
	r := named("a").with(files{
		"shop/Chart.yaml": chartFile("shop", "dependencies: [{name: db}]"), "prod.yaml": "", "db/Chart.yaml": chartFile("db", ""),
		"shop/charts/cache.tgz": packed(t, files{"Chart.yaml": chartFile("cache", "")}),
	}).request(t)
	unit, _ := Render(t.Context(), r)
	if want := []string{"db/Chart.yaml", "prod.yaml", "shop/Chart.yaml", "shop/charts/cache.tgz",
		"shop/templates/a.yaml"}; !slices.Equal(unit.Files, want) {
		t.Errorf("got %q, want %q", unit.Files, want)
	}
}
