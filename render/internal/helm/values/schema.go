package values

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A SchemaResult is what the charts' values schemas say of the values.
type SchemaResult struct {
	Violations []Violation
	// Partial names the schemas that refer to others, which were not fetched.
	Partial []string
}

// A Violation is a value that a schema does not allow.
type Violation struct {
	Error
	Schema string
}

// Validate checks values against each chart's schema. Its error is a *yamlfile.Error, for a schema that cannot be used.
func (s *Stack) Validate(values map[string]any, limits yamlfile.Limits) (SchemaResult, error) {
	var result SchemaResult
	err := result.add(s.Root, values, nil, limits)
	slices.SortFunc(result.Violations, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Key, b.Key), strings.Compare(a.Message, b.Message))
	})
	return result, err
}

func (v *SchemaResult) add(c *Chart, values table, prefix []string, limits yamlfile.Limits) error {
	if c.Schema != nil {
		if err := v.check(c, values, prefix, limits); err != nil {
			return err
		}
	}
	for _, sub := range c.Subcharts {
		section, _ := tableAt(values, sub.Name)
		if err := v.add(sub, section, slices.Concat(prefix, []string{sub.Name}), limits); err != nil {
			return err
		}
	}
	return nil
}

func (v *SchemaResult) check(c *Chart, values table, prefix []string, limits yamlfile.Limits) (err error) {
	name := path.Join(c.Dir, "values.schema.json")
	defer func() {
		if cause := recover(); cause != nil {
			err = yamlfile.FileError(name, fmt.Sprint(cause))
		}
	}()
	document, err := readSchema(name, yamlfile.Text(c.Schema))
	if err != nil {
		return err
	}
	if dropRemote(document, identifiers(document, nil), limits.OrDefaults().Depth) {
		v.Partial = append(v.Partial, name)
	}
	schema, err := compile(document)
	if err != nil {
		return yamlfile.FileError(name, "Helm does not accept this schema: "+strings.ReplaceAll(err.Error(), schemaURL, ""))
	}
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
		for _, cause := range explain(invalid, prefix) {
			v.Violations = append(v.Violations, Violation{cause, name})
		}
	}
	return nil
}

func readSchema(name, text string) (any, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		return document, nil
	}
	offset := len(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = int(syntax.Offset)
	}
	line, column := trace.NewDocument(text).Position(max(0, offset-1))
	return nil, &yamlfile.Error{
		Span: yamlfile.Span{File: name, Line: line, Column: column}, Cause: "the schema is not JSON: " + err.Error(),
	}
}

const (
	schemaURL = "file:///values.schema.json"
	// maxChecks bounds a validation, since a few lines of allOf and $ref can ask for any number of checks.
	maxChecks = 1_000_000
)

func compile(document any) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // it has no scheme, so it loads nothing
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(schemaURL)
	if err == nil {
		meter(schema, new(int), map[*jsonschema.Schema]bool{})
	}
	return schema, err
}

// meter makes each use of a schema count. The format is the one hook that runs before the schemas below it.
func meter(s *jsonschema.Schema, checks *int, seen map[*jsonschema.Schema]bool) {
	if s == nil || seen[s] {
		return
	}
	seen[s] = true
	format := cmp.Or(s.Format, &jsonschema.Format{Validate: func(any) error { return nil }})
	s.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		*checks++
		if *checks > maxChecks {
			panic(fmt.Sprintf("the schema asks for more than the limit of %d checks", maxChecks))
		}
		return format.Validate(value)
	}}
	for _, sub := range subschemas(s) {
		meter(sub, checks, seen)
	}
}

func subschemas(s *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, s.PrefixItems, []*jsonschema.Schema{
		s.Ref, s.RecursiveRef, s.Not, s.If, s.Then, s.Else, s.PropertyNames, s.UnevaluatedProperties,
		s.Contains, s.Items2020, s.UnevaluatedItems, s.ContentSchema,
	})
	if s.DynamicRef != nil {
		all = append(all, s.DynamicRef.Ref)
	}
	all = slices.AppendSeq(all, maps.Values(s.Properties))
	all = slices.AppendSeq(all, maps.Values(s.PatternProperties))
	all = slices.AppendSeq(all, maps.Values(s.DependentSchemas))
	for _, loose := range slices.AppendSeq([]any{s.AdditionalProperties, s.Items, s.AdditionalItems}, maps.Values(s.Dependencies)) {
		switch loose := loose.(type) {
		case *jsonschema.Schema:
			all = append(all, loose)
		case []*jsonschema.Schema:
			all = append(all, loose...)
		}
	}
	return all
}

// identifiers returns the $id of each schema that a document holds.
func identifiers(data any, found []string) []string {
	if t, ok := data.(table); ok {
		if id, ok := t["$id"].(string); ok {
			found = append(found, strings.TrimSuffix(id, "#"))
		}
	}
	for _, inner := range members(data) {
		found = identifiers(inner, found)
	}
	return found
}

// dropRemote removes the references to what a document does not hold, so that they allow anything, and reports whether
// there were any.
func dropRemote(data any, identifiers []string, depth int) (dropped bool) {
	if depth < 0 {
		panic("the schema is nested deeper than the limit for a document")
	}
	if t, ok := data.(table); ok {
		ref, _ := t["$ref"].(string)
		file, _, _ := strings.Cut(ref, "#")
		identifies := func(id string) bool { return strings.HasSuffix(id, file) }
		if file != "" && !slices.ContainsFunc(identifiers, identifies) {
			delete(t, "$ref")
			dropped = true
		}
		if draft, ok := t["$schema"].(string); ok && !strings.Contains(draft, "//json-schema.org/") {
			delete(t, "$schema")
		}
	}
	for _, inner := range members(data) {
		dropped = dropRemote(inner, identifiers, depth-1) || dropped
	}
	return dropped
}

func members(data any) []any {
	if t, ok := data.(table); ok {
		return slices.Collect(maps.Values(t))
	}
	list, _ := data.([]any)
	return list
}

// explain returns the innermost causes of a failure. A choice of schemas is one cause, as no one of them is to blame.
func explain(err *jsonschema.ValidationError, prefix []string) []Error {
	key := slices.Concat(prefix, err.InstanceLocation)
	var reasons []string
	switch failure := err.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		var causes []Error
		for _, name := range failure.Properties {
			extra := slices.Concat(key, []string{name})
			causes = append(causes, Error{extra, yamlfile.Dotted(extra) + " is not a key that the chart's schema allows"})
		}
		return causes
	case *kind.AnyOf, *kind.OneOf:
		reasons = leafReasons(err)
		slices.Sort(reasons)
		reasons = slices.Compact(reasons)
	default:
		var causes []Error
		for _, cause := range err.Causes {
			causes = append(causes, explain(cause, prefix)...)
		}
		if len(causes) > 0 {
			return causes
		}
		reasons = leafReasons(err)
	}
	subject := cmp.Or(yamlfile.Dotted(key), "the top of the values")
	return []Error{{
		key, fmt.Sprintf("%s does not meet the chart's schema: %s", subject, strings.Join(reasons[:min(len(reasons), 4)], "; or ")),
	}}
}

func leafReasons(err *jsonschema.ValidationError) []string {
	if len(err.Causes) == 0 {
		if extra, ok := err.ErrorKind.(*kind.AdditionalProperties); ok {
			slices.Sort(extra.Properties)
		}
		return []string{err.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
	}
	var reasons []string
	for _, cause := range err.Causes {
		reasons = append(reasons, leafReasons(cause)...)
	}
	return reasons
}
