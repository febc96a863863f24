package gatekeeper

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/suggest"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// noteUnknownParameters reports the keys under path that a template's schema does not have. Its Rego will not read them,
// and most templates then pass everything.
func noteUnknownParameters(loader *policy.Loader, d yamlfile.Document, path manifest.Path, schema *yaml.Node) {
	value := yamlfile.Lookup(d.Root, path...)
	for i := range yamlfile.Items(value) {
		noteUnknownParameters(loader, d, path.Index(i), yamlfile.Lookup(schema, "items"))
	}
	var known []string
	for key := range yamlfile.Fields(yamlfile.Lookup(schema, "properties")) {
		known = append(known, key.Value)
	}
	open := len(known) == 0 || yamlfile.Lookup(schema, "additionalProperties") != nil ||
		yamlfile.String(schema, "x-kubernetes-preserve-unknown-fields") == "true"
	for key := range yamlfile.Fields(value) {
		if slices.Contains(known, key.Value) {
			noteUnknownParameters(loader, d, path.Field(key.Value), yamlfile.Lookup(schema, "properties", key.Value))
		} else if !open {
			advice := "it has " + strings.Join(known, ", ")
			if nearest, ok := suggest.Nearest(key.Value, known); ok {
				advice = "did you mean " + nearest + "?"
			}
			loader.NotRun("", manifest.Span(d.Locate(path.Field(key.Value)...)),
				"the template for %s has no parameter %q; %s", yamlfile.String(d.Root, "kind"), key.Value, advice)
		}
	}
}

// withDefaults fills in the defaults of an OpenAPI schema, as the API server does when it stores a constraint.
func withDefaults(value, schema *yaml.Node) *yaml.Node {
	for key, property := range yamlfile.Fields(yamlfile.Lookup(schema, "properties")) {
		child := cmp.Or(yamlfile.Lookup(value, key.Value), yamlfile.Lookup(property, "default"))
		if child != nil && value.Kind == yaml.MappingNode {
			value = yamlfile.With(value, []string{key.Value}, withDefaults(child, property))
		}
	}
	if itemSchema := yamlfile.Lookup(schema, "items"); itemSchema != nil {
		for i, child := range yamlfile.Items(value) {
			value = yamlfile.With(value, []string{strconv.Itoa(i)}, withDefaults(child, itemSchema))
		}
	}
	return value
}
