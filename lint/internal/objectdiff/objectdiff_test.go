package objectdiff

import (
	"strings"
	"testing"

	"github.com/speclint/speclint/render/manifest"
)

func describe(t *testing.T, before, after, others string) string {
	t.Helper()
	const head = "apiVersion: v1\nmetadata: {name: a}\n"
	objects, err := manifest.Parse("a.yaml", []byte(head+before+"\n---\n"+head+after+"\n---\n"+others))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, f := range Fields(objects[0].Node(), objects[1].Node(), SecretsOf(objects)) {
		line := f.Path
		if f.Before != nil {
			line += " -" + *f.Before
		}
		if f.After != nil {
			line += " +" + *f.After
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestFields(t *testing.T) {
	// aHVudGVyMjI= is hunter22.
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: aHVudGVyMjI=},
		stringData: {file: "user=bob\nkey=def\n", dsn: "me/s3cr3t@db.example"}}`
	for _, test := range []struct{ name, before, after, want string }{
		{"a scalar", "a: {b: 1}", "a: {b: 2}", "a.b -1 +2"},
		{"the order of keys", "a: {b: 1, c: 2}", "a: {c: 2, b: 1}", ""},
		{"null is absent", "a: null", "", ""},
		{"an empty map", "", "emptyDir: {}", "emptyDir +{}"},
		{"a type", "a: 80", `a: "80"`, `a -80 +"80"`},
		{"a scalar becomes a map", "a: 1", "a: {b: 1}", "a -1; a.b +1"},
		{"a key with dots", "a: {x.io/y: 1}", "a: {}", "a[x.io/y] -1"},
		{"items by name", "l: [{name: a, v: 1}]", "l: [{name: b}, {name: a, v: 2}]", "l[b].name +b; l[a].v -1 +2"},
		{"named items in another order", "l: [{name: a}, {name: b}]", "l: [{name: b}, {name: a}]",
			"l -in the order a, b +in the order b, a"},
		{"an inserted item", "l: [a, b, c]", "l: [a, x, b, c]", "l[1] +x"},
		{"lines of text", `t: "one\ntwo\nsix\n"`, `t: "one\nten\nsix\n"`, "t -two\n +ten\n"},
		{"YAML in text", `t: "a: 1\nb: 2\n"`, `t: "a: 1\nb: 3\n"`, "t.b -2 +3"},
		{"a comment in such YAML", `t: "a: 1\n# x\n"`, `t: "a: 1\n# y\n"`, "t -# x\n +# y\n"},

		{"a Secret inside values", "v: {kind: Secret, stringData: {k: a}}", "v: {kind: Secret, stringData: {k: b}}",
			"v.stringData.k -(hidden) +(hidden)"},
		{"a Secret's value elsewhere", "url: a", "url: db/hunter22", "url -a +db/(hidden)"},
		{"a password", "db: {adminPassword: a}", "db: {adminPassword: 1234}", "db.adminPassword -(hidden) +(hidden)"},
		{"a password in YAML in text", `t: "u: a\ntoken: a\n"`, `t: "u: a\ntoken: b\n"`, "t.token -(hidden) +(hidden)"},
		{"a variable", "env: [{name: API_KEY, value: a}]", "env: [{name: API_KEY, value: b}]", "env[API_KEY].value -(hidden) +(hidden)"},
		{"a flag", "args: [--token=a]", "args: [--token=b]", "args[0] ---token=(hidden) +--token=(hidden)"},
		{"the argument after a flag", "args: [--password, a]", "args: [--password, b]", "args[1] -(hidden) +(hidden)"},
		{"a URL", "u: a", "u: postgres://me:pw@db/x", "u -a +postgres://me:(hidden)@db/x"},
		{"a Secret's file elsewhere", `t: "user=bob\nkey=abc\n"`, `t: "user=bob\nkey=def\n"`, "t -(hidden) +(hidden)"},
		{"a chart's value that goes into a Secret", "values: {pw: old}", "values: {pw: s3cr3t}", "values.pw -(hidden) +(hidden)"},
		{"the same text outside values", "host: a", "host: db.example", "host -a +db.example"},
		{"a short name", "env: [{name: DB_PASS, value: a}]", "env: [{name: DB_PASS, value: b}]", "env[DB_PASS].value -(hidden) +(hidden)"},
		{"the name of a Secret", "secretName: a", "secretName: b", "secretName -a +b"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := describe(t, "kind: A\n"+test.before, "kind: A\n"+test.after, secret); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestSecretShowsOnlyItsKeys(t *testing.T) {
	got := describe(t, "kind: Secret\ndata: {a: eA==, b: eQ==}", "kind: Secret\ndata: {a: eg==}\nstringData: {c: \"k: v\\nl: w\"}", "")
	if want := "data.a -(hidden) +(hidden); data.b -(hidden); stringData.c +(hidden)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
