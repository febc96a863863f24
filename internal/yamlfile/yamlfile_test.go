package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	kubeyaml "sigs.k8s.io/yaml"
)

func mustParse(t *testing.T, text string) []Document {
	t.Helper()
	documents, err := Parse("f.yaml", []byte(text), Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func utf16LE(text string) string { return string(encodeLike([]byte{0xff, 0xfe}, byteOrderMark+text)) }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean, want = "a: é\nb:\n- 1\n", `{"a":"é","b":[1]}`
	for name, text := range map[string]string{
		"clean":                 clean,
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                    strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":       byteOrderMark + clean,
		"mark after a marker":   "---\n" + byteOrderMark + clean,
		"UTF-16 LE":             utf16LE(clean),
		"UTF-16 BE":             string(encodeLike([]byte{0xfe, 0xff}, byteOrderMark+clean)),
		"UTF-16 without a mark": utf16LE(clean)[2:],
		"empty documents":       "---\n---\n# only a comment\n---\nnull\n---\n" + clean + "---\n",
		"comment on a marker":   "--- # comment\n" + clean + "... # end\n",
		"directive":             "%YAML 1.2\n---\n" + clean,
		"content on a marker":   "--- {a: é, b: [1]}",
		"JSON with tabs":        "{\n\t\"a\": \"\\u00e9\",\n\t\"b\": [1]\n}",
		"anchors and merges":    "<<: [{a: &x é}, {a: lost, b: [1]}]\na: *x\n",
	} {
		documents := mustParse(t, text)
		if len(documents) != 1 || string(AppendJSON(nil, documents[0].Root)) != want || documents[0].Duplicates != nil {
			t.Errorf("%s: got %+v, want %s", name, documents, want)
		}
	}
}

func TestStreamOfJSON(t *testing.T) {
	documents := mustParse(t, "{\"a\":\"\\ud83d\\ude00\"}\n{\"a\":2}")
	if len(documents) != 2 || String(documents[0].Root, "a") != "😀" || documents[1].Locate("a").Line != 2 {
		t.Errorf("got %+v", documents)
	}
}

func TestReadsAsKubernetesDoes(t *testing.T) {
	for _, text := range []string{
		"[yes, No, on, OFF, y, n, 'yes', yEs, ~, Null, '']",
		"[0644, 0o17, 0x1F, 0b11, 1_000, +1, -0, 08, 1e3, 3.0, .5, 1.10, 1:30, 1Gi, 0x1p3, -inf, 18446744073709551615]",
		"[2024-01-02, 2024-01-02T03:04:05Z, !!str 1, !!int '2', !!binary aGk=, !custom x]",
		"{on: 1, 2: b, 0x10: c}",
		"{a: 1, a: 2}",
		"{k: 0, <<: {k: 1}}",
		"{'<<': 1, a: &n 5, *n : 2}",
	} {
		want, err := kubeyaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		root := mustParse(t, text)[0].Root
		if !Equal(root, mustParse(t, string(want))[0].Root) {
			t.Errorf("%s: got %s, want %s", text, AppendJSON(nil, root), want)
		}
		if again := Format(root); !Equal(root, mustParse(t, again)[0].Root) {
			t.Errorf("%s is written as %s", text, again)
		}
	}
}

func TestLocate(t *testing.T) {
	const text = `first: 1
---
base: &base
  cpu: &n 0x10 # comment
é: {ü: "a\"b", z: yes}
merged:
  <<: *base
  own: |
    text
list:
- name: a  # comment
- *n
empty:
odd: {a: "x` + "\u2028" + `y", b: 1}
last: 1
`
	document := mustParse(t, text)[1]
	for path, want := range map[string]string{
		"base":           "3:1-5",
		"base.cpu":       "4:11-15",
		"é.ü":            "5:8-14",
		"é.z":            "5:19-22",
		"merged.cpu":     "4:11-15",
		"merged.own":     "8:3-6",
		"merged.missing": "6:1-7",
		"list.0":         "11:3-10",
		"list.0.name.x":  "11:3-7",
		"list.1":         "4:11-15",
		"list.7":         "10:1-5",
		"empty":          "13:1-6",
		"odd.b":          "14:20-21",
		"last":           "15:7-8",
		"missing":        "3:1-12",
	} {
		span := document.Locate(strings.Split(path, ".")...)
		if got := fmt.Sprintf("%d:%d-%d", span.Line, span.Column, span.EndColumn); got != want || span.EndLine != span.Line {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestDuplicateKeys(t *testing.T) {
	document := mustParse(t, "s:\n  a: 1\n  b: 1\n  a: 2\n")[0]
	want := Duplicate{Key: "a", At: Span{"f.yaml", 4, 3, 4, 4}, Earlier: Span{"f.yaml", 2, 3, 2, 4}}
	if len(document.Duplicates) != 1 || document.Duplicates[0] != want || document.Locate("s", "a").Line != 4 {
		t.Errorf("got %+v", document.Duplicates)
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 70; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func TestErrors(t *testing.T) {
	tests := []struct {
		text   string
		limits Limits
		want   string
	}{
		{text: "a: 1\n---\ns:\n  a: 1\n  c:\n    d: 1\n   b: 2\n",
			want: "f.yaml:7:4: invalid YAML: did not find expected key; check the indentation"},
		{text: "a: b: c\n", want: "f.yaml:1:5: invalid YAML: mapping values are not allowed"},
		{text: "a: 1\nb: \"x\nc: 1\n", want: "f.yaml:2:4: invalid YAML: found unexpected end of stream; this quote is never closed"},
		{text: "a: 1\nb: [1, 2\nc: 1\n", want: "f.yaml:2:4: invalid YAML: did not find expected ',' or ']'"},
		{text: "a: 1\nb\nc: 1\n", want: "f.yaml:2:1: invalid YAML: could not find expected ':'"},
		{text: "a:\n\tb: 1\n", want: "f.yaml:2:1: invalid YAML: found character that cannot start any token; indent with spaces"},
		{text: "a: &x 1\n---\nb: *x\n", want: "f.yaml:3:4: invalid YAML: unknown anchor 'x'"},
		{text: "a: 1\n# caf\xe9\n", want: "f.yaml:2:6: byte 0xE9 is not UTF-8"},
		{text: "a: \x1b\n", want: "f.yaml:1:4: YAML does not allow the control character U+001B"},
		{text: "a: {{ b }}\n", want: "f.yaml:1:5: a key must be a string"},
		{text: "<<: 1\n", want: "f.yaml:1:5: << merges a mapping"},
		{text: "a: !!int x\n", want: `f.yaml:1:10: "x" is not a valid !!int`},
		{text: "a: &x [*x]\n", want: "f.yaml:1:8: the alias *x is inside its own anchor"},
		{text: "```yaml\na: 1\n```\n",
			want: "f.yaml:1:1: invalid YAML: found character that cannot start any token; remove the Markdown fence"},
		{text: "a:\u00a01\nb: 2\n", want: "line 1 has a no-break space"},
		{text: "// note\n{\"a\": 1}\n", want: "remove the // comment on line 1"},
		{text: strings.Join(strings.Split(aliasBomb(), "\n")[:12], "\n"),
			want: "f.yaml:1:1: aliases expand the document to more than the limit of 100 times"},
		{text: aliasBomb(), want: "more than the limit of 1000000 nodes"},
		{text: "a: &x " + strings.Repeat("x", 600) + "\nb: *x\n", limits: Limits{DocumentBytes: 1024},
			want: "aliases expanded, the document is larger than the limit of 1 KiB"},
		{text: strings.Repeat("[", 300) + strings.Repeat("]", 300), want: "deeper than the limit of 200 levels"},
		{text: "a: &x [[1]]\nb: [*x]\n", limits: Limits{Depth: 4}, want: "f.yaml:2:5: the document is nested deeper than the limit of 4"},
		{text: "a: 1\n", limits: Limits{FileBytes: 4}, want: "f.yaml: the file is larger than the limit of 4 bytes"},
		{text: "a: 1\n---\nb: 12345\n", limits: Limits{DocumentBytes: 8},
			want: "f.yaml:2:1: the document is larger than the limit of 8 bytes"},
	}
	for _, test := range tests {
		_, err := Parse("f.yaml", []byte(test.text), test.limits)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.40q: got %v, want %s", test.text, err, test.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"a: 1\n---\nb: [1, {c: 'x'}]\n", "a: &x {k: 1}\nb:\n  <<: *x\n", "l:\n- a: |\n    x\n-\n- !!str 1\n", `{"a": [1, "\n"]} 2`,
		"? a\n: b\n", utf16LE("a: é\r\n"), "a: \"x\u2028y\"\n", aliasBomb(),
	} {
		f.Add(seed, "a")
	}
	f.Fuzz(func(t *testing.T, text, dotted string) {
		documents, err := Parse("f.yaml", []byte(text), Limits{DocumentNodes: 1000})
		if err != nil {
			return
		}
		path := strings.Split(dotted, ".")
		for _, document := range documents {
			if span := document.Locate(path...); span.Line < 1 || span.Column < 1 || span.EndColumn < span.Column {
				t.Errorf("bad span %+v", span)
			}
			if again, err := Parse("f.yaml", []byte(Format(document.Root)), Limits{}); err != nil || len(again) != 1 ||
				!Equal(again[0].Root, document.Root) {
				t.Errorf("%q does not read back: %v", Format(document.Root), err)
			}
			for _, value := range []any{nil, 1, map[string]any{"k": []string{"v"}}} {
				if edit, ok := document.Edit(path, value); ok {
					if _, err := Apply([]byte(text), []Edit{edit}); err != nil {
						t.Error(err)
					}
				}
			}
		}
	})
}
