package config

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/kustomize/kyaml/yaml"
	plainyaml "sigs.k8s.io/yaml"
)

var update = flag.Bool("update", false, "write the JSON Schema")

const schemaFile = "../../../schemas/config.schema.json"

type schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        any                `json:"type,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     int                `json:"minimum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Additional  any                `json:"additionalProperties,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
}

func schemaOf(t reflect.Type) *schema {
	switch value := reflect.Zero(t).Interface().(type) {
	case Strings:
		return &schema{Type: []string{"string", "array"}, Items: &schema{Type: "string"}}
	case Size:
		return &schema{Type: []string{"string", "integer"}, Pattern: SizePattern, Minimum: 1}
	case Count:
		return &schema{Type: "integer", Minimum: 1}
	case time.Duration:
		return &schema{Type: "string", Pattern: `^([0-9.]+(ns|us|ms|s|m|h))+$`}
	case *yaml.Node:
		return &schema{AnyOf: []*schema{schemaOf(reflect.TypeFor[Severity]()), schemaOf(reflect.TypeFor[Rule]())}}
	case interface{ Choices() []string }:
		s := &schema{}
		for _, choice := range value.Choices() {
			s.Enum = append(s.Enum, choice)
		}
		if t == reflect.TypeFor[Severity]() {
			s.Enum = append(s.Enum, true, false) // on and off, to an editor that reads YAML 1.1
		}
		return s
	}
	switch t.Kind() {
	case reflect.Struct:
		return schemaOfStruct(t)
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: "object", Additional: schemaOf(t.Elem())}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.String:
		return &schema{Type: "string"}
	}
	return &schema{}
}

func schemaOfStruct(t reflect.Type) *schema {
	s := &schema{Type: "object", Additional: false, Properties: map[string]*schema{}}
	for _, field := range reflect.VisibleFields(t) {
		if key := field.Tag.Get("json"); key != "" && key != "-" {
			s.Properties[key] = schemaOf(field.Type)
			if field.Tag.Get("schema") == "any" {
				s.Properties[key] = &schema{}
			}
			s.Properties[key].Description = field.Tag.Get("doc")
			if field.Tag.Get("required") != "" {
				s.Required = append(s.Required, key)
			}
		}
	}
	return s
}

func TestSchemaIsInStep(t *testing.T) {
	s := schemaOf(reflect.TypeFor[Config]())
	s.Draft, s.Title = "http://json-schema.org/draft-07/schema#", "speclint configuration"
	want, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(schemaFile); !bytes.Equal(got, want) {
		t.Error("the schema is stale; run: go test ./project/internal/config -update")
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	frozen, err := os.ReadFile("testdata/v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for text, valid := range map[string]bool{
		string(frozen): true, string(Survey{}.Starter()): true,
		"fail-on: warn": false, "targets: [{paths: a}]": false, "rules: {a: {severity: high}}": false,
		"limits: {file-size: 1GB}": false, "path: a": false,
	} {
		var value any
		if err := plainyaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, readErr := load(t, text)
		if schemaErr := compiled.Validate(value); (schemaErr == nil) != valid || (readErr == nil) != valid {
			t.Errorf("%s\nthe schema says %v; the reader says %v", text, schemaErr, readErr)
		}
	}
}

func TestDocsNameEveryKey(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(*schema)
	visit = func(s *schema) {
		for key, below := range s.Properties {
			if !bytes.Contains(page, []byte("`"+key+"`")) {
				t.Errorf("docs/configuration.md does not name `%s`", key)
			}
			visit(below)
		}
		if s.Items != nil {
			visit(s.Items)
		}
	}
	visit(schemaOf(reflect.TypeFor[Config]()))
}
