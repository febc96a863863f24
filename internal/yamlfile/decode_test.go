package yamlfile_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/speclint/speclint/internal/yamlfile"
)

func onlyDocument(t *testing.T, text string) yamlfile.Document {
	t.Helper()
	documents, err := yamlfile.Parse("file.yaml", []byte(text), yamlfile.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return documents[0]
}

func TestDecodeOwnDocument(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a version is a string as it is written", "version: 1.30", "1.30 0"},
		{"a quantity", "size: 1Gi", " 1073741824"},
		{"an unknown key has the nearest", "count: 1\nvesrion: a", `file.yaml:2:1: unknown key "vesrion"; did you mean "version"?`},
		{"a mistyped value has its line", "version: a\ncount: many", `file.yaml:2:8: count is "many"; it must be a whole number`},
		{"a wrong unit", "size: 1GB", `file.yaml:1:7: size is "1GB"; it is not a quantity; write 1G or 1Gi`},
		{"a vast exponent", `size: "1e999999999"`, `file.yaml:1:7: size is "1e999999999"; it is out of range for a quantity`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var into struct {
				Version string            `json:"version"`
				Count   int               `json:"count"`
				Size    resource.Quantity `json:"size"`
			}
			err := onlyDocument(t, test.text).Decode(&into)
			got := fmt.Sprint(into.Version, " ", into.Size.Value())
			if err != nil {
				got = err.Error()
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestDecodeObjectAndStrict(t *testing.T) {
	root := onlyDocument(t, "{naem: a, absent: null, args: [null, b], resources: {limits: {cpu: null, memory: lots, pods: 1}}}").Root
	describe := func(c corev1.Container, mismatches []yamlfile.Mismatch) string {
		words := []string{fmt.Sprintf("%q, %d limit", c.Args, len(c.Resources.Limits))}
		for _, m := range mismatches {
			words = append(words, yamlfile.Dotted(m.Path)+" "+m.Complaint)
		}
		return strings.Join(words, "\n")
	}
	const memory = `resources.limits.memory is "lots"; it must be a quantity, such as 500m, 2 or 1Gi`
	var lenient, strict corev1.Container
	passedOver, refused := yamlfile.DecodeObject(root, nil, &lenient), yamlfile.DecodeStrict(root, &strict)
	if got, want := describe(lenient, passedOver), `["" "b"], 1 limit`+"\n"+memory; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got, want := describe(strict, refused),
		`["b"], 1 limit`+"\nnaem is not a field of Container; did you mean name?\n"+memory; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
