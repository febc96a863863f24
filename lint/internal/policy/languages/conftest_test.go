package languages

import (
	"testing"

	"github.com/speclint/speclint/lint/internal/policy"
)

func TestConftest(t *testing.T) {
	twoPackages := files{
		"policy/main.rego":  "package main\ndeny contains \"a\" if input.kind == \"Service\"",
		"policy/other.rego": "package team.b\ndeny contains \"b\" if input.kind == \"Service\"",
	}
	for _, test := range []struct {
		name   string
		files  files
		change func(*policy.Options)
		want   []string
	}{
		{name: "levels, suffixes and both forms of result", files: files{"policy/p.rego": `package main
			deny_replicas contains sprintf("%d", [input.spec.replicas])
			violation contains {"msg": "object", "details": {}} if input.kind == "Service"
			warn contains "soft" if input.kind == "Service"
			denying contains "no rule"
			warn_threshold := 5
			deny_ports := [22]
			deny_options := {"strict": true}
			deny_helper(x) := x`},
			want: []string{"error conftest/main/deny_replicas web: 3", "error conftest/main/violation front: object",
				"warning conftest/main/warn front: soft"}},
		{name: "Rego v0 beside v1, with a byte order mark", files: files{
			"policy/p.rego": "\ufeffpackage main\r\nimport data.lib\r\ndeny[msg] { lib.is_service; re_match(`^f`, " +
				"input.metadata.name); msg = \"old\" }",
			"policy/lib.rego": "package lib\nis_service if input.kind == \"Service\""},
			want: []string{"error conftest/main/deny front: old"}},
		{name: "null fields are kept",
			files: files{"policy/p.rego": "package main\ndeny contains \"null\" if input.metadata.annotations == null"},
			want:  []string{"error conftest/main/deny web: null"}},
		{name: "an exception waives one rule for one object", files: files{"policy/p.rego": `package main
			deny_root contains "root"
			deny contains "plain" if input.kind == "Service"
			exception contains ["root"] if input.kind == "Service"`},
			want: []string{"error conftest/main/deny_root web: root", "error conftest/main/deny front: plain"}},
		{name: "data and the file", files: files{
			"policy/p.rego": "package main\ndeny contains concat(\" \", [data.teams[1], data.conftest.file.dir, " +
				"data.conftest.file.name]) if input.spec",
			"data/t.yaml": "teams: [a, b]"},
			change: func(o *policy.Options) { o.Data = []string{"data"} },
			want:   []string{"error conftest/main/deny web: b apps shop.yaml"}},
		{name: "combined",
			files:  files{"policy/p.rego": "package main\ndeny contains sprintf(\"%s %s\", [input[1].path, input[1].contents.kind])"},
			change: func(o *policy.Options) { o.Combine = true },
			want:   []string{"error conftest/main/deny policy/p.rego:2:1: apps/shop.yaml Service"}},
		{name: "main alone by default", files: twoPackages, want: []string{
			"error conftest/main/deny front: a",
			"note policy-not-run policy/other.rego:2:1: package team.b is not run: as in conftest, only main is, unless " +
				"namespaces are named"}},
		{name: "a named namespace", files: twoPackages, change: func(o *policy.Options) { o.Namespaces = []string{"team.b"} },
			want: []string{"error conftest/team.b/deny front: b"}},
		{name: "all namespaces", files: twoPackages, change: func(o *policy.Options) { o.Namespaces = []string{"*"} },
			want: []string{"error conftest/main/deny front: a", "error conftest/team.b/deny front: b"}},
		{name: "Rego v0 with the keywords of v1", files: files{
			"policy/p.rego": "package main\nimport future.keywords\ndeny contains \"old\" if re_match(`^f`, input.metadata.name)"},
			want: []string{"error conftest/main/deny front: old"}},
		{name: "data in a subdirectory",
			files:  files{"policy/p.rego": "package main\ndeny contains data.eu.teams[0] if input.spec", "data/eu/teams/t.yaml": "[a]"},
			change: func(o *policy.Options) { o.Data = []string{"data"} },
			want:   []string{"error conftest/main/deny web: a"}},
		{name: "its functions", files: files{"policy/samples/s.yaml": "a: 1\n---\na: 2", "policy/p.rego": `package main
			deny contains json.marshal([parse_config("yaml", "b: [c]"), parse_config_file("samples/s.yaml"),
				parse_combined_config_files(["samples/s.yaml"])[1]]) if {
				input.spec
				not parse_config("json", "{")
			}`},
			want: []string{`error conftest/main/deny web: [{"b":["c"]},[{"a":1},{"a":2}],{"contents":{"a":2},` +
				`"path":"policy/samples/s.yaml"}]`}},
		{name: "a file outside the policies",
			files: files{"other.yaml": "a: b", "policy/p.rego": "package main\ndeny contains parse_config_file(\"../other.yaml\").a"},
			want: []string{"error policy-failed web: rule conftest/main/deny could not be run: policy/p.rego:2:15: " +
				"parse_config_file: other.yaml is not a YAML or JSON file in a directory of policies, and no other may be read"}},
		{name: "a deny that is no set", files: files{"policy/p.rego": "package main\ndeny if input.spec"},
			want: []string{`error policy-failed web: rule conftest/main/deny could not be run: its result is true, which is not a ` +
				`set; write "deny contains ... if"`}},
		{name: "a message that is no string", files: files{"policy/p.rego": "package main\ndeny_x contains {\"msg\": 5}"},
			want: []string{`error policy-failed web: rule conftest/main/deny_x could not be run: it gave {"msg": 5}, which is no ` +
				`message, and has none as "msg"`}},
		{name: "no rule at all", files: files{"policy/p.rego": "package main\nallow := true"},
			want: []string{`warning policy-not-run policy/p.rego:1:1: no policy is run: no package is speclint.rules["ID"], and ` +
				`none has a deny, violation or warn rule`}},
	} {
		t.Run(test.name, func(t *testing.T) {
			opts := test.files.options(t)
			if test.change != nil {
				test.change(&opts)
			}
			all := objects(t, shop)
			expect(t, mustLoad(t, opts), policy.Input{Objects: all, Combined: all}, test.want...)
		})
	}
}
