package helmfile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/helm/trace"
	"github.com/speclint/speclint/render/internal/tracing"
	"github.com/speclint/speclint/render/manifest"
)

// A scope is what a template is run with.
type scope struct {
	*reading
	// dir is where the template's relative paths start, and where its helpers lie.
	dir         string
	environment environment
	// builtins are the fields of the top-level object other than the environment and its values.
	builtins map[string]any
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

// run runs a template. locate returns the span for a position in it, for errors and guesses.
func (s scope) run(out *printout, locate func(trace.Pos) manifest.Span) error {
	helpers, err := s.helpers()
	if err != nil {
		return err
	}
	out.values = s.environment.merged()
	request := template.Helmfile{
		Source: out.source, Helpers: helpers, Values: out.values.Map(), EnvironmentValues: s.environment.values.Map(),
		Environment: map[string]any{
			"Name": s.environmentName, "KubeContext": s.environment.context, "Defaults": s.environment.defaults.Map(),
		},
		Builtins: s.builtins, Incomplete: s.environment.incomplete, Files: templateFiles{s.reading, s.dir},
	}
	result, failed := request.Run(s.ctx, s.budget)
	for _, guess := range result.Guesses {
		// A missing key follows from a file that is not at hand, and that file's own gap says whether it is optional.
		s.lackIf(guess.Kind == template.UnknownValue && len(s.gaps) > 0, locate(guess.At), "%s, which is taken to be empty", guess.Unknown)
	}
	if failed != nil {
		if failed.Cause == template.Unset || failed.Cause == template.Required {
			s.lackCommandLine(locate(failed.At))
		}
		err := failure(locate(failed.At), "%s", failed.Message)
		if failed.Cause == template.OverLimit {
			*s.loads = maxLoads + 1 // the budget is spent, so nothing more can be read
			return limitError{err}
		}
		return err
	}
	out.HelmfileResult = result
	out.text, _ = result.Output.Data.(string)
	return nil
}

// lackCommandLine excuses a state value that is not set, if the helmfile does not declare the environment, or if that is the
// default one. Such a helmfile is given its state values on the command line, or by a helmfile in another repository.
func (s scope) lackCommandLine(at manifest.Span) {
	if !s.environment.declared || s.environmentName == defaultEnvironment {
		s.lack(at, "the state values that are given on helmfile's command line")
	}
}

// helpers returns the files of definitions that helmfile loads beside a template.
func (s scope) helpers() ([]*trace.Source, error) {
	var helpers []*trace.Source
	for _, file := range s.glob(s.dir, "_*.tpl") {
		text, err := s.readText(file, manifest.Span{File: s.tree.Rel(file)})
		if err != nil {
			return nil, err
		}
		helpers = append(helpers, &trace.Source{Name: s.tree.Rel(file), Text: text})
	}
	return helpers, nil
}

// print runs a stretch of a file as a template.
func (s scope) print(chunk yamlfile.Chunk) (*printout, error) {
	out := &printout{source: &trace.Source{Name: chunk.File, Text: chunk.Text}, firstLine: chunk.Line}
	return out, s.run(out, out.action)
}

// render runs a stretch of a file as a template, and returns the documents that it prints.
func (s scope) render(chunk yamlfile.Chunk) ([]tracing.Value, error) {
	if !isTemplate(chunk.Text) {
		return s.parse(chunk)
	}
	out, err := s.print(chunk)
	if err != nil {
		return nil, err
	}
	return s.parsePrintout(out, out.text)
}

// parsePrintout parses text, which is the printout or a copy of it with some lines blanked.
func (s scope) parsePrintout(out *printout, text string) ([]tracing.Value, error) {
	documents, err := yamlfile.Parse(out.source.Name, []byte(text), yamlfile.Limits(s.tree.Limits))
	if err != nil {
		located := yamlfile.AsError(err)
		from, _ := out.offsets(manifest.Span(located.Span))
		from = max(0, min(from, len(text)-1))
		at := out.written(from, from+1)
		if unknown, ok := template.FindUnknown(text); ok {
			s.lack(at, "%s", unknown)
		}
		return nil, &yamlfile.Error{Span: yamlfile.Span(at), Cause: "in what this template prints, " + located.Cause}
	}
	values := make([]tracing.Value, len(documents))
	for i, document := range documents {
		values[i] = tracing.Value{Node: withStringsAsWritten(document), Tracer: printedDocument{out, document}}
	}
	return values, nil
}

// parse returns the documents in a stretch of a file that is no template.
func (r *reading) parse(chunk yamlfile.Chunk) ([]tracing.Value, error) {
	pieces, err := yamlfile.Split(chunk.File, chunk.Text, yamlfile.Limits(r.tree.Limits))
	if err != nil {
		return nil, err
	}
	var values []tracing.Value
	for _, piece := range pieces {
		piece.Line += chunk.Line - 1
		parsed := r.documents.Get(piece, func() (parsed parsedChunk) {
			documents, err := piece.Parse(yamlfile.Limits(r.tree.Limits))
			for _, document := range documents {
				value := tracing.Value{Node: withStringsAsWritten(document), Tracer: tracing.Override(document)}
				parsed.values = append(parsed.values, value)
				parsed.duplicates = append(parsed.duplicates, document.Duplicates...)
			}
			parsed.err = err
			return parsed
		})
		if parsed.err != nil {
			return nil, parsed.err
		}
		values = append(values, parsed.values...)
		r.duplicates = append(r.duplicates, parsed.duplicates...)
	}
	return values, nil
}

type parsedChunk struct {
	values     []tracing.Value
	duplicates []yamlfile.Duplicate
	err        error
}

// withStringsAsWritten returns a document in which the settings that helmfile reads as strings are spelt as in the file,
// so that the version 1.10 is not the number 1.1. A document that is no helmfile is returned as it is.
func withStringsAsWritten(document yamlfile.Document) *yaml.Node {
	root := document.Root
	if yamlfile.Lookup(root, "releases") == nil && yamlfile.Lookup(root, "templates") == nil {
		return root
	}
	keep := func(path manifest.Path) {
		var text string
		node := yamlfile.Lookup(root, path...)
		if node != nil && node.Tag == yaml.NodeTagFloat && document.At(path...).Decode(&text) == nil {
			root = yamlfile.With(root, path, yaml.NewStringRNode(text).YNode())
		}
	}
	var releases []manifest.Path
	for i := range yamlfile.Items(yamlfile.Lookup(root, "releases")) {
		releases = append(releases, manifest.Path{"releases"}.Index(i))
	}
	for name := range yamlfile.Fields(yamlfile.Lookup(root, "templates")) {
		releases = append(releases, manifest.Path{"templates", name.Value})
	}
	keep(manifest.Path{"kubeVersion"})
	for _, release := range releases {
		keep(release.Field("version"))
		keep(release.Field("kubeVersion"))
		for _, list := range []string{"set", "setString", "setTemplate"} {
			for i := range yamlfile.Items(yamlfile.Lookup(root, release.Field(list)...)) {
				keep(release.Field(list, strconv.Itoa(i), "value"))
			}
		}
	}
	return root
}

// expand runs a string of a release as a template.
func (s scope) expand(field tracing.Value) (tracing.Value, error) {
	if !isTemplate(field.Text()) {
		return field, nil
	}
	out := &printout{source: &trace.Source{Name: "a string of a release", Text: field.Text()}, firstLine: 1}
	err := s.run(out, func(at trace.Pos) manifest.Span {
		if at.Source == out.source {
			return field.Span()
		}
		return out.action(at)
	})
	if err != nil {
		return field, err
	}
	return tracing.Value{Node: yaml.NewStringRNode(out.text).YNode(), Tracer: printedString{out, field}}, nil
}

// expandAll runs each string in a value as a template.
func (s scope) expandAll(value tracing.Value) (tracing.Value, error) {
	var first error
	expanded := value.ChangeStrings(isTemplate, func(field tracing.Value) tracing.Value {
		result, err := s.expand(field)
		first = cmp.Or(first, err)
		return result
	})
	return expanded, first
}

// readValues returns the documents of a values file, which is a template if its name says so. at is the line that names it.
func (s scope) readValues(file string, at manifest.Span) ([]tracing.Value, error) {
	text, err := s.readText(file, at)
	if err != nil {
		return nil, err
	}
	chunk := yamlfile.Chunk{File: s.tree.Rel(file), Text: text, Line: 1}
	if !strings.HasSuffix(file, templateSuffix) {
		return s.parse(chunk)
	}
	s.dir = filepath.Dir(file)
	return s.render(chunk)
}

func failure(at manifest.Span, format string, args ...any) error {
	return &yamlfile.Error{Span: yamlfile.Span(at), Cause: fmt.Sprintf(format, args...)}
}
