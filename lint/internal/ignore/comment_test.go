package ignore

import (
	"fmt"
	"strings"
	"testing"
)

func TestComments(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"after a field", "a: 1\nb: 2 # speclint:ignore r why\nc: 3\n", "[r] 2-2"},
		{"above a field, with what is nested", "a: 1\n# speclint:ignore r\nb:\n  c: 1\n\n  d: 2\ne: 3\n", "[r] 2-6"},
		{"a list at its key's indentation", "a: # speclint:ignore r\n- x\n- y\nb: 1\n", "[r] 1-3"},
		{"one item of a list", "a:\n# speclint:ignore r\n- x: 1\n  y: 2\n- x: 2\n", "[r] 2-4"},
		{"several rules", "a: 1 #speclint:ignore r,s, t because, you see\n", "[r s t] 1-1"},
		{"a colon before the reason", "a: 1 # speclint:ignore r: because\n", "[r] 1-1"},
		{"no rule", "a: 1 # speclint:ignore\n", "[] 1-1"},
		{"above apiVersion", "a: 1\n---\n# speclint:ignore r\napiVersion: v1\nkind: Pod\n---\nb: 1\n", "[r] 2-5 document"},
		{"before the first separator", "# speclint:ignore r\n---\napiVersion: v1\nkind: Pod\n---\nb: 1\n", "[r] 1-4 document"},
		{"on the separator", "a: 1\n--- # speclint:ignore r\nb: 1\nc: 1\n", "[r] 2-4 document"},
		{"on kind", "apiVersion: v1\nkind: Pod # speclint:ignore r\nspec: {}\n", "[r] 1-3 document"},
		{"above the first value", "# speclint:ignore r\nreplicas: 1\nimage: x\n", "[r] 1-2"},
		{"apart at the head of values", "# speclint:ignore r\n\nreplicas: 1\nimage: x\n", "[r] 1-4 document"},
		{"at the end of a document", "a: 1\n# speclint:ignore r\n---\nb: 1\n", "[r] 2-2"},
		{"a template's comment", "a:\n  {{- /* speclint:ignore r why */}}\n  b: 1\n  c: 1\n", "[r] 2-3"},
		{"a template's comment of several lines", "a:\n  {{- /* speclint:ignore r\n why\n\n  */}}\n  b: 1\n  c: 1\n", "[r] 2-6"},
		{"within a template's comment", "a:\n  {{/*\n  speclint:ignore r\n  */}}\n  b: 1\n  c: 1 # speclint:ignore s\n", "[r] 3-5 [s] 6-6"},
		{"a space after the colon", "a: 1 # speclint: ignore r\n", "[r] 1-1"},
		{"in an inline patch", "- patch: |-\n    # speclint:ignore r\n    - op: add\n      value: 1\n    - op: add\n", "[r] 2-4"},
		{"past control actions", "a:\n  # speclint:ignore r\n{{- with .Values.b }}\n  b:\n{{ toYaml . | indent 4 }}\n{{- end }}\n  c: 1\n",
			"[r] 2-5"},
		{"above an include", "a:\n  # speclint:ignore r\n  {{- include \"x\" . }}\n  c: 1\n", "[r] 2-3"},
		{"CRLF", "a: 1 # speclint:ignore r\r\nb: 2\r\n", "[r] 1-1"},
		{"after an apostrophe", "a: it's # speclint:ignore r\n", "[r] 1-1"},
		{"in quotes", "a: \"x \\\" # speclint:ignore r\"\nb: 'y # speclint:ignore r'\n", ""},
		{"in a block scalar", "a: |\n  # speclint:ignore r\n\n  x\nb: 1 # speclint:ignore s\n", "[s] 5-5"},
		{"in prose", "# use speclint:ignore r to silence it\na: 1 # speclint:ignored r\n", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var got []string
			for _, c := range Comments("f.yaml", []byte(test.text)) {
				got = append(got, fmt.Sprintf("%v %d-%d", c.Rules, c.First, c.Last))
				if c.Document {
					got = append(got, "document")
				}
			}
			if got := strings.Join(got, " "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestCommentColumnsCountCodePoints(t *testing.T) {
	at := Comments("f.yaml", []byte("é: 1 # speclint:ignore r\n"))[0].At
	if at.Column != 6 || at.EndColumn != 25 {
		t.Errorf("got columns %d to %d, want 6 to 25", at.Column, at.EndColumn)
	}
}

func FuzzCommentCoversItself(f *testing.F) {
	f.Add("a: |\n  x\n--- # speclint:ignore r\n{{/* speclint:ignore s */}}\n- 'b")
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range Comments("f.yaml", []byte(text)) {
			if !c.Covers(c.At) {
				t.Errorf("%+v does not cover its own line", c)
			}
		}
	})
}
