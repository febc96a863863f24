package template

import (
	"context"
	"maps"
	"reflect"
	"strings"
	"sync"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// An ApplicationSet runs the Go templates in the fields of one of Argo CD's ApplicationSets. They have Sprig's functions and a few
// more, and their dot is a generator's parameters.
// See https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/GoTemplate/.
type ApplicationSet struct {
	// MissingKey is text/template's option of that name: "error", "zero", or anything else for the default.
	MissingKey string
	Budget     *Budget

	parsed map[string]parsedText
}

type parsedText struct {
	source *trace.Source
	parsing
}

// Run returns what a template prints, as a string. Its trails name the keys of parameters as they name those of a chart's values.
func (s *ApplicationSet) Run(ctx context.Context, text string, parameters map[string]any) (out trace.Value, _ *trace.Recorder, err *Error) {
	r := &run{ctx: ctx, Recorder: &trace.Recorder{}, budget: s.Budget, templates: map[string]template{}, applicationSet: s}
	parsed, known := s.parsed[text]
	if !known {
		parsed.source = &trace.Source{Name: "template", Text: text}
		parsed.parsing = parseWith(parsed.source, r.functionNames())
		if s.parsed == nil {
			s.parsed = map[string]parsedText{}
		}
		s.parsed[text] = parsed
	}
	if parsed.err != nil {
		return out, nil, parsed.err
	}
	r.frame, r.fileName = frame{source: parsed.source}, text
	defer func() {
		if cause := recover(); cause != nil {
			err = r.asError(cause)
		}
	}()
	parsed.define(r.templates, tplName, parsed.source)
	scope := r.Scope(map[string]any{"Values": parameters}, nil, nil)
	return r.capture(r.templates[tplName], r.Field(parameters, scope, []string{"Values"}, r.pos())), r.Recorder, nil
}

// applicationSetTable is built on first use, as table is.
var applicationSetTable struct {
	once      sync.Once
	functions map[string]*function
	names     map[string]any
}

func buildApplicationSetTable() {
	all, names := maps.Clone(functions()), maps.Clone(functionNames())
	all["normalize"], all["slugify"] = &function{plain: NormalizeName}, native(1, 3, (*run).slugify)
	names["normalize"], names["slugify"] = true, true
	applicationSetTable.functions, applicationSetTable.names = all, names
}

// NormalizeName makes a DNS subdomain of a name, as an ApplicationSet's function normalize does.
func NormalizeName(name string) string {
	const longest = 253
	normal := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(normal[:min(len(normal), longest)], "-.")
}

// slugify takes an optional length, then optionally whether to cut only between words, and last a name.
func (r *run) slugify(args []trace.Value) trace.Value {
	longest, wholeWords := 50, true
	if len(args) > 1 {
		longest = r.int(args[0])
	}
	if len(args) > 2 {
		wholeWords = truth(args[1].Data)
	}
	words := strings.FieldsFunc(NormalizeName(r.string(args[len(args)-1])), func(r rune) bool { return r == '-' || r == '.' })
	slug := strings.Join(words, "-")
	if longest > 0 && len(slug) > longest {
		end := strings.LastIndexByte(slug[:longest+1], '-')
		if !wholeWords || end < 0 {
			end = longest
		}
		slug = slug[:end]
	}
	return r.Call(slug, trace.Respells, args[len(args)-1:])
}

// missingParameter applies the missingkey option before a key is read from data. It reports true if the key, and all that the
// template would read from it, is nothing.
func (r *run) missingParameter(data any, names []string) bool {
	if reflect.ValueOf(data).Kind() != reflect.Map || hasKey(data, names[len(names)-1]) {
		return false
	}
	if r.applicationSet.MissingKey == "error" {
		r.fail(Unset, "the generator gives no parameter .%.200s", strings.Join(names, "."))
	}
	return r.applicationSet.MissingKey != "zero"
}
