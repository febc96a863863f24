package render_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/speclint/speclint/render"
	"github.com/speclint/speclint/render/manifest"
)

func TestNothingIsFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	const builtin = `"{apiVersion: builtin, metadata: {name: p}, `
	for _, entry := range []string{
		"resources: [URL]", "Resources: [URL]", "bases: [URL]", "components: [URL]", "resources: [git::URL]",
		"patches: [{path: URL}]", "patchesStrategicMerge: [URL]", "patchesJson6902: [{path: URL}]",
		"configMapGenerator: [{name: a, files: [key=URL]}]", "secretGenerator: [{name: a, env: URL}]",
		"replacements: [{path: URL}]", "configurations: [URL]", "crds: [URL]", "openapi: {path: URL}",
		"generators: [URL]", "transformers: [URL]", "validators: [URL]", "transformers: [../made]",
		"helmCharts: [{name: a, repo: URL, valuesFile: URL}]",
		"transformers: [" + builtin + `kind: PatchTransformer, PATH: URL}"]`,
		"transformers: [" + builtin + `kind: PatchStrategicMergeTransformer, paths: [URL]}"]`,
		"transformers: [" + builtin + `kind: ReplacementTransformer, replacements: [{path: URL}]}"]`,
		"transformers: [" + builtin + `kind: ValueAddTransformer, targetFilePath: URL}"]`,
		"generators: [" + builtin + `kind: ConfigMapGenerator, envs: [URL]}"]`,
	} {
		// The plugin's configuration in "made" gets its address only when that is built.
		root := layout(t, strings.ReplaceAll(`-- app/kustomization.yaml --
`+entry+`
-- made/kustomization.yaml --
resources: [plugin.yaml]
patches: [{target: {name: p}, patch: '[{"op": "add", "path": "/path", "value": "URL"}]'}]
-- made/plugin.yaml --
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}}
`, "URL", server.URL+"/org/repo/a.yaml"))
		got := describe(mustRender(t, render.Options{Dir: root}, "app"))
		if !strings.Contains(got, server.URL+"/org/repo/a.yaml is remote") || requests.Load() != 0 {
			t.Errorf("%s: %d requests, and\n%s", entry, requests.Load(), got)
		}
	}
}

func TestWhatIsLocalIsLintedBesideARemoteBase(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	root := layout(t, `-- kustomization.yaml --
resources: [`+server.URL+`/org/repo, local.yaml]
patchesStrategicMerge: [patch.yaml]
-- local.yaml --
@ConfigMap local
-- patch.yaml --
@ConfigMap remote
---
@ConfigMap local
data: {patched: "true"}
`)
	result := mustRender(t, render.Options{Dir: root})
	expect(t, describe(result), "kustomization .: local\nmissing-dependency kustomization.yaml:1:13 the resource http…\nunchecked …")
	expect(t, show(objectNamed(t, result, "local"), manifest.Path{"data"}), `{"patched":"true"}`)
}

func repeated(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i))
	}
	return text.String()
}

func TestBombsAreRefusedAndOtherUnitsStillRender(t *testing.T) {
	aliases := "@ConfigMap bomb\na0: &a0 [x, x]\n" + repeated(40, func(i int) string {
		return fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	})
	const base = "-- bad/web.yaml --\n@ConfigMap web\ndata: {a: x}\n-- bad/kustomization.yaml --\nresources: [web.yaml]\n"
	tests := []struct {
		name, files string
		limits      render.Limits
		want        string
	}{
		{name: "aliases in a manifest", files: "-- bad/a.yaml --\n" + aliases, want: "limit of 1000000 nodes"},
		{name: "aliases in a patch", files: base + "patches: [{path: a.yaml}]\n-- bad/a.yaml --\n" + aliases,
			want: "limit of 1000000 nodes"},
		{name: "aliases in an inline patch", files: base + fmt.Sprintf("patches: [{patch: %q}]\n", expand(aliases)),
			want: "limit of 1000000 nodes"},
		{name: "aliases in a resource", files: "-- bad/kustomization.yaml --\nresources: [a.yaml]\n-- bad/a.yaml --\n" + aliases,
			want: "limit of 1000000 nodes"},
		{
			name: "bases that double",
			files: "-- bad/kustomization.yaml --\nresources: [../0]\n-- 40/kustomization.yaml --\nresources: []\n" +
				repeated(40, func(i int) string {
					return fmt.Sprintf("-- %d/kustomization.yaml --\nresources: [../%d, ../%[2]d]\n", i, i+1)
				}),
			want: "larger than the limit of 128 MiB for a unit",
		},
		{
			name: "copies that double",
			files: base + "patches:\n- target: {name: web}\n  patch: |\n" +
				repeated(40, func(i int) string { return fmt.Sprintf("    - {op: copy, from: /data, path: /data/k%d}\n", i) }),
			want: "beyond the limit of 4096 times its size",
		},
		{
			name: "replacements that double",
			files: base + "replacements:\n" + repeated(40, func(int) string {
				return "- {source: {name: web, fieldPath: data.a}, targets: [{select: {name: web}, fieldPaths: [data.a], options: " +
					"{delimiter: ',', index: -1}}]}\n"
			}),
			want: "beyond the limit of 4096 times its size",
		},
		{
			name: "a large file", files: "-- bad/a.yaml --\n@ConfigMap a\n#" + strings.Repeat("x", 1024) + "\n",
			limits: render.Limits{Limits: manifest.Limits{FileBytes: 1024}}, want: "larger than the limit of 1 KiB for a file",
		},
		{
			name:   "a large file for a generator",
			files:  base + "configMapGenerator: [{name: a, files: [a]}]\n-- bad/a --\n" + strings.Repeat("x", 1024) + "\n",
			limits: render.Limits{Limits: manifest.Limits{FileBytes: 1024}}, want: "larger than the limit of 1 KiB for a file",
		},
		{name: "a slow build", files: base, limits: render.Limits{Time: time.Nanosecond}, want: "longer than the limit of 1ns for a unit"},
		{name: "a crash in kustomize", files: base + "openapi: {path: schema.json}\npatches: [{path: web.yaml}]\n-- bad/schema.json " +
			"--\n{\"definitions\": 1}\n", want: "kustomize crashed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			root := layout(t, test.files+"-- good/a.yaml --\n@ConfigMap good\n")
			result := mustRender(t, render.Options{Dir: root, Limits: test.limits}, "bad", "good")
			bad := result.Units[0]
			if len(bad.Problems) != 1 || bad.Problems[0].Rule != manifest.RenderFailed ||
				!strings.Contains(bad.Problems[0].Message, test.want) {
				t.Errorf("got\n%s\nwant %s", describe(result), test.want)
			}
			objectNamed(t, result, "good")
		})
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := render.Render(ctx, nil, render.Options{Dir: layout(t, "-- a.yaml --\n@ConfigMap a\n")}); !errors.Is(err,
		context.Canceled) {
		t.Errorf("got %v", err)
	}
}
