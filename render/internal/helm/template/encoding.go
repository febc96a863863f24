package template

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/BurntSushi/toml"
	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// Helm's functions for YAML, JSON and TOML do not fail: one that writes returns nothing, and one that reads returns
// the error in place of the data.

func encodingFunctions() map[string]any {
	return map[string]any{
		"toYaml":        toYAML,
		"toYamlPretty":  toPrettyYAML,
		"toToml":        toTOML,
		"fromJson":      func(text string) map[string]any { return readMap(json.Unmarshal, text) },
		"fromJsonArray": func(text string) []any { return readList(json.Unmarshal, text) },
		"fromToml":      func(text string) map[string]any { return readMap(toml.Unmarshal, text) },
	}
}

func decodingNatives() map[string]*function {
	return map[string]*function{
		"fromYaml": native(1, 1, func(r *run, args []trace.Value) trace.Value {
			return r.Call(readMap(r.readYAML, r.string(args[0])), trace.Decodes, args)
		}),
		"fromYamlArray": native(1, 1, func(r *run, args []trace.Value) trace.Value {
			return r.Call(readList(r.readYAML, r.string(args[0])), trace.Decodes, args)
		}),
	}
}

func readMap(unmarshal func([]byte, any) error, text string) map[string]any {
	table := map[string]any{}
	if err := unmarshal([]byte(text), &table); err != nil {
		table["Error"] = err.Error()
	}
	return table
}

func readList(unmarshal func([]byte, any) error, text string) []any {
	list := []any{}
	if err := unmarshal([]byte(text), &list); err != nil {
		return []any{err.Error()}
	}
	return list
}

// readYAML weighs what aliases expand to before they are spelt out as JSON.
func (r *run) readYAML(text []byte, into any) error {
	r.spend(len(text) / 8)
	r.produce(len(text))
	if bytes.ContainsRune(text, '&') && bytes.ContainsRune(text, '*') {
		var shared any
		if yamlv2.Unmarshal(text, &shared) == nil {
			r.produce(r.weigh(shared))
		}
	}
	return yaml.Unmarshal(text, into)
}

func toYAML(data any) string {
	text, _ := mustToYAML(data)
	return text
}

func mustToYAML(data any) (string, error) {
	text, err := yaml.Marshal(data)
	return strings.TrimSuffix(string(text), "\n"), err
}

func toPrettyYAML(data any) string {
	var text strings.Builder
	encoder := yamlv3.NewEncoder(&text)
	encoder.SetIndent(2)
	if encoder.Encode(data) != nil {
		return ""
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func toTOML(data any) string {
	text, err := toml.Marshal(data)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
