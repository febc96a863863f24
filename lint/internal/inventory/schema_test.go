package inventory

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/lint/internal/inventory/internal/format"
)

const schemaFile = "../../../schemas/inventory.schema.json"

type objectSchema struct {
	Properties map[string]struct{ Description string }
	Defs       map[string]objectSchema `json:"$defs"`
}

func TestSchemaDescribesEachField(t *testing.T) {
	var root objectSchema
	if data, err := os.ReadFile(schemaFile); err != nil || json.Unmarshal(data, &root) != nil {
		t.Fatalf("cannot read the schema: %v", err)
	}
	for structure, schema := range map[reflect.Type]objectSchema{
		reflect.TypeFor[format.Document](): root, reflect.TypeFor[format.Pool](): root.Defs["pool"],
		reflect.TypeFor[format.Sidecar](): root.Defs["sidecar"], reflect.TypeFor[format.Running](): root.Defs["running"],
	} {
		var fields []string
		for field := range structure.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, name)
			if schema.Properties[name].Description == "" {
				t.Errorf("the schema does not describe %s of %s", name, structure)
			}
		}
		if properties := slices.Sorted(maps.Keys(schema.Properties)); len(properties) != len(fields) {
			t.Errorf("%s has %v, but its schema has %v", structure, fields, properties)
		}
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, file := range []string{"testdata/v1.yaml", "testdata/folded.yaml"} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(data))
	}
	for _, pool := range []string{
		"max: 1, instanceType: t3.small", "instanceType: t3.small", "count: 1", "count: -1, instanceType: t3.small",
		"count: 1, allocatable: {cpu: 0.5}", "count: 1, allocatable: {memory: 8GB}", "count: 1, allocatable: {gpu: 1}",
		"count: 1, instanceType: t3.small, taints: ['a:NoExecute']", "count: 1, instanceType: t3.small, taints: [a=b]",
	} {
		texts = append(texts, "{apiVersion: speclint/v1, kind: Inventory, pools: [{name: a, "+pool+"}]}")
	}
	for _, text := range texts {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		_, _, readErr := Read(t.Context(), []string{"-"}, Options{Stdin: strings.NewReader(text)})
		if schemaErr := schema.Validate(value); (schemaErr == nil) != (readErr == nil) {
			t.Errorf("of %s\nthe schema says %v\nand the reader %v", text, schemaErr, readErr)
		}
	}
}
