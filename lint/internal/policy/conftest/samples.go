package conftest

import (
	"fmt"
	"path"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/fault"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/policy/rego"
)

// samples are the YAML and JSON files in the directories of policies, by name. conftest's functions read no others.
type samples struct {
	files  map[string][]byte
	limits yamlfile.Limits
}

// Functions returns the functions that conftest adds to Rego.
func Functions(loader *policy.Loader) rego.Functions {
	s := samples{files: loader.Sources.Samples, limits: loader.Options.Limits}
	functions := rego.Functions{}
	add := func(name string, call func(dir string, args []*ast.Term) (*ast.Term, error), args ...types.Type) {
		evaluate := func(ctx topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
			result, err := call(path.Dir(ctx.Location.File), args)
			if err != nil {
				return topdown.Halt{Err: fault.ErrorAt(rego.SpanOf(ctx.Location), "%s: %w", name, err)}
			}
			if result == nil {
				return nil
			}
			return yield(result)
		}
		functions[name] = &topdown.Builtin{Decl: &ast.Builtin{Name: name, Decl: types.NewFunction(args, types.A)}, Func: evaluate}
	}
	add("parse_config", s.parseConfig, types.S, types.S)
	add("parse_config_file", s.parseFile, types.S)
	add("parse_combined_config_files", s.parseCombined, types.NewArray(nil, types.S))
	return functions
}

// parseConfig is undefined for text that does not parse, as in conftest, where policies test text by that.
func (s samples) parseConfig(_ string, args []*ast.Term) (*ast.Term, error) {
	if format := rego.Text(args[0]); format != "yaml" && format != "json" {
		return nil, fmt.Errorf("the format is %v; speclint reads yaml and json", args[0])
	}
	if documents, err := s.parse("", []byte(rego.Text(args[1]))); err == nil {
		return oneOrList(documents), nil
	}
	return nil, nil // undefined
}

func (s samples) parseFile(dir string, args []*ast.Term) (*ast.Term, error) {
	documents, err := s.documents(path.Join(dir, rego.Text(args[0])))
	return oneOrList(documents), err
}

func (s samples) parseCombined(dir string, args []*ast.Term) (*ast.Term, error) {
	var entries []*ast.Term
	for _, name := range rego.Items(args[0]) {
		file := path.Join(dir, rego.Text(name))
		documents, err := s.documents(file)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			entries = append(entries, combinedEntry(file, document))
		}
	}
	return combinedInput(entries), nil
}

func (s samples) documents(name string) ([]*ast.Term, error) {
	data, ok := s.files[name]
	if !ok {
		return nil, fmt.Errorf("%s is not a YAML or JSON file in a directory of policies, and no other may be read", name)
	}
	return s.parse(name, data)
}

func (s samples) parse(name string, data []byte) ([]*ast.Term, error) {
	documents, err := yamlfile.Parse(name, data, s.limits)
	terms := make([]*ast.Term, len(documents))
	for i, d := range documents {
		terms[i] = rego.TermOf(d.Root, rego.KeepNulls)
	}
	return terms, err
}

func oneOrList(documents []*ast.Term) *ast.Term {
	if len(documents) == 1 {
		return documents[0]
	}
	return ast.ArrayTerm(documents...)
}
