package yamlfile

import (
	"strings"
	"testing"
)

func TestEdit(t *testing.T) {
	type spread struct {
		MaxSkew int    `json:"maxSkew"`
		Key     string `json:"key"`
	}
	const refused = "refused"
	tests := []struct {
		name, text, path string
		value            any
		want             string
	}{
		{"scalar keeps its comment", "a: 1  # one\nb: 2\n", "a", 3, "a: 3  # one\nb: 2\n"},
		{"scalar keeps its quotes", "a: 'x'\nb: \"y\"\n", "a", "it's", "a: 'it''s'\nb: \"y\"\n"},
		{"string that reads as a boolean is quoted", "a: x\n", "a", "on", "a: \"on\"\n"},
		{"empty value", "a:\nb: 2\n", "a", 1, "a: 1\nb: 2\n"},
		{"block scalar", "a: |\n  one\n  two\nb: 2\n", "a", 1, "a: 1\nb: 2\n"},
		{"after non-ASCII text", "{é: ü, a: 1}\n", "a", 2, "{é: ü, a: 2}\n"},
		{"later document", "a: 1\n---\na: 1\n", "a", 2, "a: 1\n---\na: 2\n"},
		{"new key goes last", "s:\n    a: 1 # one\n\n# next\nt: 2\n", "s.b", 2, "s:\n    a: 1 # one\n    b: 2\n\n# next\nt: 2\n"},
		{"new key without a last line break", "a: 1", "b", 2, "a: 1\nb: 2"},
		{"new key after a block scalar", "a: |\n  x\n", "b", 2, "a: |\n  x\nb: 2\n"},
		{"new key before a block scalar that ends the file", "s:\n  a: 1\n  c: |\n    x", "s.b", 2, "s:\n  a: 1\n  b: 2\n  c: |\n    x"},
		{"new key before a block scalar that keeps blank lines", "a: |+\n  x\n\n", "b", 2, "b: 2\na: |+\n  x\n\n"},
		{"new key after an empty value", "s:\n  a:\nt: 1\n", "s.b", 2, "s:\n  a:\n  b: 2\nt: 1\n"},
		{"missing parents", "a: 1\n", "s.l.0", spread{1, "zone"}, "a: 1\ns:\n  l:\n  - maxSkew: 1\n    key: zone\n"},
		{"empty mapping opens", "r: {}  # none\nb: 1\n", "r.cpu", 1, "r:  # none\n  cpu: 1\nb: 1\n"},
		{"empty list opens", "l: []\n", "l.0", "x", "l:\n  - x\n"},
		{"null opens", "r: null\n", "r.cpu", 1, "r:\n  cpu: 1\n"},
		{"append to an indented list", "l:\n  - a: 1\n    b: 2\nz: 1\n", "l.1", spread{1, "k"},
			"l:\n  - a: 1\n    b: 2\n  - maxSkew: 1\n    key: k\nz: 1\n"},
		{"new key in a list item", "l:\n- a: 1\n- a: 2\n", "l.0.b", 2, "l:\n- a: 1\n  b: 2\n- a: 2\n"},
		{"list item replaced", "l:\n- a: 1\n  b: 1\n- x\n", "l.0", spread{1, "k"}, "l:\n- maxSkew: 1\n  key: k\n- x\n"},
		{"mapping replaced", "s:\n    a: 1\nt: 1\n", "s", spread{1, "k"}, "s:\n    maxSkew: 1\n    key: k\nt: 1\n"},
		{"flow mapping grows", "s: {a: 1} # c\n", "s.b", []int{1}, "s: {a: 1, b: [1]} # c\n"},
		{"flow list grows", "l: [a]\n", "l.1", "b, c", "l: [a, 'b, c']\n"},
		{"comma in a flow scalar", "l: [a]\n", "l.0", "b, c", "l: ['b, c']\n"},
		{"JSON stays JSON", "{\n\t\"a\": 1\n}\n", "b.c", "x", "{\n\t\"a\": 1,\n\t\"b\": {\"c\":\"x\"}\n}\n"},
		{"key removed", "a: 1\nb:\n  c: 1 # c\nd: 1\n", "b", nil, "a: 1\nd: 1\n"},
		{"first key of an item removed", "l:\n- a: 1\n  b: 2\n", "l.0.a", nil, "l:\n- b: 2\n"},
		{"item removed", "l:\n- a: 1\n- b\n", "l.0", nil, "l:\n- b\n"},
		{"only key removed", "s:\n  a: 1\nt: 1\n", "s.a", nil, "s: {}\nt: 1\n"},
		{"flow entries removed", "s: {a: 1, b: 2}\n", "s.b", nil, "s: {a: 1}\n"},
		{"absent key removed", "a: 1\n", "b", nil, "a: 1\n"},
		{"alias replaced", "a: &x 1\nb: *x\n", "b", 2, "a: &x 1\nb: 2\n"},
		{"merged key overridden", "a: &x {k: 1}\nb:\n  <<: *x\n", "b.k", 2, "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n"},
		{"shared anchor", "a: &x {k: 1}\nb: *x\n", "a.k", 2, refused},
		{"merged key removed", "a: &x {k: 1}\nb:\n  <<: *x\n", "b.k", nil, refused},
		{"CRLF and mark", "\ufeffa: 1\r\nb: 2\r\n", "c.d", 1, "\ufeffa: 1\r\nb: 2\r\nc:\r\n  d: 1\r\n"},
		{"UTF-16", utf16LE("é: 1\r\n"), "b", 2, utf16LE("é: 1\r\nb: 2\r\n")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			documents := mustParse(t, test.text)
			got := refused
			if edit, ok := documents[len(documents)-1].Edit(strings.Split(test.path, "."), test.value); ok {
				data, err := Apply([]byte(test.text), []Edit{edit})
				if err != nil {
					t.Fatal(err)
				}
				got = string(data)
			}
			if got != test.want {
				t.Errorf("got\n%s\nwant\n%s", got, test.want)
			}
		})
	}
}

func TestApplyRefusesWhatItCannotMake(t *testing.T) {
	at := func(line, from, to int) Edit {
		return Edit{Span: Span{File: "f.yaml", Line: line, Column: from, EndLine: line, EndColumn: to}, Text: "x"}
	}
	for want, edits := range map[string][]Edit{
		"f.yaml:1:2: the edit overlaps another":                             {at(1, 2, 4), at(1, 1, 3)},
		"f.yaml:9:1: the edit lies outside the file; has the file changed?": {at(9, 1, 1)},
	} {
		if _, err := Apply([]byte("a: 1\n"), edits); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if got, err := Apply([]byte("a: 1\n"), []Edit{at(1, 4, 5), at(1, 4, 5)}); err != nil || string(got) != "a: x\n" {
		t.Errorf("equal edits gave %q, %v", got, err)
	}
}
