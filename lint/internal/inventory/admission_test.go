package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	sigsyaml "sigs.k8s.io/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/cluster"
	"github.com/speclint/speclint/lint/internal/inventory"
	"github.com/speclint/speclint/lint/internal/inventory/write"
)

// A long List is trimmed of keys such as env and images while it is read. A schema and a policy's params keep them.
func TestDefinitionsPoliciesAndParamsAreKeptWhole(t *testing.T) {
	var items []string
	for i := range 3000 {
		items = append(items, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node-%d"},
			"status": {"allocatable": {"cpu": "2"}, "images": [{"names": ["a"]}]}}`, i))
	}
	items = append(items,
		`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "a", "uid": "1"},
			"spec": {"names": {"kind": "Pod"}, "versions": [{"schema": {"env": {"type": "array"}}}]}, "status": {}}`,
		`{"apiVersion": "example.com/v1", "kind": "Allowed", "metadata": {"name": "b"}, "spec": {"images": ["x"]}}`,
		`{"apiVersion": "example.com/v1", "kind": "Other", "metadata": {"name": "c"}}`,
		`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "not-named"}}`,
		`{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "d"},
			"spec": {"paramKind": {"kind": "Allowed"}}}`)
	asJSON := `{"apiVersion": "v1", "items": [` + strings.Join(items, ",") + `], "kind": "List"}`
	asYAML, err := sigsyaml.JSONToYAML([]byte(asJSON))
	if err != nil {
		t.Fatal(err)
	}
	read := func(text string) (*cluster.Cluster, string) {
		c, _, err := inventory.Read(t.Context(), []string{"-"}, inventory.Options{Stdin: strings.NewReader(text)})
		if err != nil {
			t.Fatal(err)
		}
		var kept []string
		for _, object := range c.Admission {
			spec := "null"
			if node := object.Lookup("spec"); node != nil {
				spec = string(yamlfile.AppendJSON(nil, node))
			}
			kept = append(kept, object.Name+" "+spec)
		}
		slices.Sort(kept)
		return c, strings.Join(kept, "\n")
	}
	const want = `a {"names":{"kind":"Pod"},"versions":[{"schema":{"env":{"type":"array"}}}]}
b {"images":["x"]}
d {"paramKind":{"kind":"Allowed"}}`
	for _, text := range []string{asJSON, string(asYAML)} {
		c, got := read(text)
		if got != want+"\nnot-named null" {
			t.Errorf("got\n%s", got)
		}
		written, err := write.Inventory(c)
		if err != nil {
			t.Fatal(err)
		}
		if _, got := read(string(written)); got != want {
			t.Errorf("once written, got\n%s", got)
		}
	}
}
